#include "interp/lang/globals.h"

#include <string.h>

#include "interp/lang/interpreter.h"
#include "interp/lang/native.h"

bool mw_intrinsic_hidden[MW_NOT_INTRINSIC + 1];

static MwRecord *numbers; /* The number of each name's slot. */
static MwValue *slots_end;

static const struct {
    const char *name;
    double value;
} constants[] = {{"pi", M_PI}, {"π", M_PI}, {"ℯ", M_E}, {"Inf", INFINITY}, {"NaN", NAN}};

const char *mw_intrinsic_name(unsigned intrinsic)
{
    static const char *const names[] = {"length", "push!", "sum", "minimum", "maximum",
                                        "count",  "all",   "any", "keys"};
    return intrinsic < MW_OP_COUNT ? mw_op_name(intrinsic) : names[intrinsic - MW_OP_COUNT];
}

unsigned mw_intrinsic_find(const char *name)
{
    if (name[0] < 'a' || name[0] > 'z')
        return MW_NOT_INTRINSIC;
    unsigned intrinsic = 0;
    while (intrinsic < MW_NOT_INTRINSIC && strcmp(name, mw_intrinsic_name(intrinsic)) != 0)
        intrinsic++;
    return intrinsic;
}

static MwValue *slot_at(size_t number)
{
    return slots_end - 1 - number;
}

/* What a name means until it is assigned, borrowed. */
static MwValue first_value(const char *name, MwError *err)
{
    for (size_t i = 0; i < MW_COUNT(constants); i++)
        if (strcmp(name, constants[i].name) == 0)
            return mw_number(constants[i].value);
    return mw_native_find(name, err);
}

bool mw_globals_start(MwValue *end, MwError *err)
{
    slots_end = end;
    return (numbers = mw_record_new(err)) != NULL;
}

void mw_globals_stop(void)
{
    for (size_t i = 0; numbers && i < numbers->count; i++)
        mw_release(*slot_at(i));
    mw_release(mw_value(numbers));
    numbers = NULL;
}

MwValue *mw_global_slot(const char *name, size_t *number, MwError *err)
{
    MwValue known = mw_record_get(numbers, name);
    *number = mw_is_number(known) ? (size_t)known.number : numbers->count;
    if (*number < numbers->count)
        return slot_at(*number);
    if (*number == MW_MOST_GLOBALS) {
        mw_error_set(err, "there can be at most %d global names", MW_MOST_GLOBALS);
        return NULL;
    }
    MwValue value = first_value(name, err);
    if (mw_failed(value) || !mw_record_set(numbers, name, mw_number((double)*number), err))
        return NULL;
    *slot_at(*number) = mw_retain(value);
    return slot_at(*number);
}

MwValue mw_global_get(const char *name)
{
    MwError err;
    MwValue known = mw_record_get(numbers, name);
    MwValue value = mw_is_number(known) ? *slot_at((size_t)known.number) : first_value(name, &err);
    return mw_failed(value) ? MW_UNDEFINED : value;
}

bool mw_global_set(const char *name, MwValue value, MwError *err)
{
    size_t number;
    MwValue *slot = mw_failed(value) ? NULL : mw_global_slot(name, &number, err);
    if (!slot) {
        mw_release(value);
        return false;
    }
    mw_intrinsic_hidden[mw_intrinsic_find(name)] = true;
    MwValue old = *slot;
    *slot = value;
    mw_release(old);
    return true;
}

void mw_globals_visit(void (*visitor)(const char *name, MwValue value, void *context),
                      void *context)
{
    for (size_t i = 0; i < numbers->count; i++) {
        MwError err;
        const char *name = mw_record_key(numbers, i)->bytes;
        MwValue value = *slot_at(i);
        if (!mw_is(value, first_value(name, &err)))
            visitor(name, value, context);
    }
}

static void offer(const char *name, MW_UNUSED MwValue value, void *nearest)
{
    mw_nearest_offer(nearest, name);
}

void mw_globals_offer(MwNearest *nearest)
{
    mw_globals_visit(offer, nearest);
    for (size_t i = 0; i < MW_COUNT(constants); i++)
        mw_nearest_offer(nearest, constants[i].name);
    mw_natives_offer(nearest);
}
