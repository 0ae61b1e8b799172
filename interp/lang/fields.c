/* Reading the fields of records and handles. */
#include <string.h>

#include "interp/lang/native.h"
#include "interp/lang/operations.h"
#include "interp/lang/syntax/habits.h"
#include "interp/lang/vm/machine.h"

enum { MOST_LISTED = 24 };

static const MwRecord *record_of(MwValue target)
{
    if (mw_has_kind(target, MW_HANDLE) && mw_as_handle(target)->class->record)
        target = mw_as_handle(target)->class->record(mw_as_handle(target)->data);
    return mw_has_kind(target, MW_RECORD) ? mw_as_record(target) : NULL;
}

static const MwField *table_of(MwValue target)
{
    static const MwField none = {NULL, NULL};
    const MwField *fields =
        mw_has_kind(target, MW_HANDLE) ? mw_as_handle(target)->class->fields : NULL;
    return fields ? fields : &none;
}

MwValue mw_field_names(MwValue target, MwError *err)
{
    MwArray *names = mw_list_new(0, err);
    bool ok = names != NULL;
    for (const MwField *field = table_of(target); ok && field->name; field++) {
        MwValue value = field->get(mw_as_handle(target)->data, err);
        if (!mw_is(value, MW_UNDEFINED))
            ok = mw_array_push(names, mw_string_of(field->name, err), err);
        mw_release(value);
    }
    const MwRecord *record = record_of(target);
    for (size_t i = 0; ok && record && i < record->count; i++)
        ok = mw_array_push(names, mw_retain(mw_value(mw_record_key(record, i))), err);
    if (!ok)
        mw_release(mw_value(names));
    return ok ? mw_value(names) : MW_FAILED;
}

static void suggest(const char *name, const MwArray *names, bool is_function, MwError *err)
{
    MwNearest nearest = {.wrong = name};
    MwText all = {0};
    for (size_t i = 0; i < names->count; i++) {
        mw_nearest_offer(&nearest, mw_chars(names->items[i]));
        if (i < MOST_LISTED)
            mw_text_printf(&all, "%s%s", i ? ", " : "", mw_chars(names->items[i]));
    }
    if (nearest.best)
        mw_error_hint(err, "did you mean `%s`?", nearest.best);
    else if (mw_habit_of_field(name) && (!names->count || !is_function))
        mw_error_hint(err, "%s", mw_habit_of_field(name));
    else if (is_function)
        mw_error_hint(err, "`%s` is a function: write %s(" MW_LEFT ")", name, name);
    else if (names->count)
        mw_error_hint(err, "it has %s%s", mw_text_string(&all),
                      names->count > MOST_LISTED ? ", …" : "");
    mw_text_free(&all);
}

MW_COLD static MwValue refuse(MwValue target, const char *name, MwError *err)
{
    /* A loop may try for each word of a dictionary, and should not pay for hints that nobody reads.
     */
    if (mw_machine.handler_count && mw_has_kind(target, MW_RECORD) &&
        mw_record_length(mw_record_as_is(target)) > 1000)
        return mw_raise(err, "this record has no field `%s`", name);
    bool is_function = mw_is_object(mw_native_find(name, err));
    MwValue names = mw_field_names(target, err);
    if (mw_failed(names))
        return names;
    if (record_of(target) || table_of(target)->name)
        mw_error_set(err, "this %s has no field `%s`", mw_kind_name(target), name);
    else
        mw_error_set(err, "%s has no field `%s`", MW_DESCRIBE(target), name);
    if (mw_is_scalar(target) || mw_is_callable(target))
        mw_error_hint(err, "a record of one field needs a comma: (%s=1,)", name);
    suggest(name, mw_as_array(names), is_function, err);
    mw_release(names);
    return MW_FAILED;
}

MwValue mw_field(MwValue target, MwString *name, MwError *err)
{
    MwValue value = MW_UNDEFINED;
    for (const MwField *field = table_of(target); field->name; field++)
        if (field->name[0] == name->bytes[0] && strcmp(field->name, name->bytes) == 0)
            value = field->get(mw_as_handle(target)->data, err);
    if (!mw_is(value, MW_UNDEFINED))
        return value;
    const MwRecord *record =
        mw_has_kind(target, MW_RECORD) ? mw_record_as_is(target) : record_of(target);
    if (!record || mw_is(value = mw_record_lookup(record, name), MW_UNDEFINED))
        return refuse(target, name->bytes, err);
    return mw_has_kind(target, MW_RECORD) ? mw_retain(value) : mw_deep_copy(value, err);
}

/* An array none of whose entries can be changed by whoever reads it. */
static bool is_flat(MwValue value)
{
    if (!mw_has_kind(value, MW_LIST))
        return mw_is_dense(value) || mw_has_kind(value, MW_SPARSE);
    const MwArray *list = mw_as_array(value);
    for (size_t i = 0; i < list->count; i++)
        if (mw_is_object(list->items[i]) && !mw_has_kind(list->items[i], MW_STRING))
            return false;
    return true;
}

MwValue mw_field_to_index(MwValue target, MwString *name, MwError *err)
{
    if (!mw_has_kind(target, MW_HANDLE) || mw_as_handle(target)->class->copy)
        return mw_field(target, name, err);
    MwHandle *handle = mw_as_handle(target);
    MwValue value = handle->indexed ? mw_record_lookup(handle->indexed, name) : MW_UNDEFINED;
    if (!mw_is(value, MW_UNDEFINED))
        return mw_retain(value);
    value = mw_field(target, name, err);
    if (mw_failed(value) || !is_flat(value))
        return value;
    if ((handle->indexed || (handle->indexed = mw_record_new(err))) &&
        mw_record_store(handle->indexed, name, mw_retain(value), err))
        return value;
    mw_release(value);
    return MW_FAILED;
}
