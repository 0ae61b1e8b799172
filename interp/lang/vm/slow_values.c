/* The slow paths of the instructions that read, write and build values. */
#include <string.h>

#include "interp/lang/globals.h"
#include "interp/lang/indexing.h"
#include "interp/lang/operations.h"
#include "interp/lang/vm/slow.h"

/* Reads what is indexed and then its indices, and returns how many indices there are. */
MW_INLINE size_t read_place(const MwInstruction *ip, MwValue *R, MwValue parts[static 3])
{
    bool two = ip->opcode != OP_GET_ENTRY_K && ip->op == 2;
    parts[0] = READ_B;
    parts[1] = ip->opcode == OP_GET_ENTRY_K ? mw_number((double)ip->offset + 1) : READ_C;
    parts[2] = two ? READ_D : MW_NIL;
    return 1 + two;
}

static bool refuse_change(MwValue handle, MwError *err)
{
    mw_error_set(err, "%s cannot be changed", MW_DESCRIBE(handle));
    return mw_fail_hint(err, "put the part in a variable of your own, and change that");
}

/* A[:, j] and A[i, :], which loops read once a pass. */
MW_INLINE bool read_line(const MwInstruction *ip, MwValue *R, bool is_column, size_t place,
                         MwError *err)
{
    const MwArray *matrix = mw_as_array(R[ip->b]);
    size_t count = is_column ? matrix->rows : matrix->cols, stride = is_column ? 1 : matrix->rows;
    const double *from = matrix->data + place * (is_column ? matrix->rows : 1);
    bool reuses = fits_result(R[ip->a], MW_VECTOR, count, 1);
    MwArray *line = reuses ? mw_as_array(R[ip->a]) : mw_eager_array(MW_VECTOR, count, 1, err);
    if (!line)
        return false;
    line->object.boolean = matrix->object.boolean;
    if (is_column && count > 8)
        memcpy(line->data, from, count * sizeof *from);
    else
        for (size_t i = 0; i < count; i++)
            line->data[i] = from[i * stride];
    if (ip->flags & MW_TAKE_B)
        mw_register_clear(&R[ip->b]);
    return reuses || put(ip, R, mw_value(line));
}

bool mw_slow_get_entry_2(MwInstruction *ip, MwValue *R, MwError *err)
{
    const MwArray *matrix = mw_as_array(R[ip->b]);
    if (mw_has_kind(R[ip->b], MW_MATRIX)) {
        size_t i = place_of(R[ip->c]), j = place_of(R[ip->d]);
        if (mw_is(R[ip->c], MW_ALL) && j < matrix->cols && matrix->rows <= LONGEST_UNCUT)
            return read_line(ip, R, true, j, err);
        if (mw_is(R[ip->d], MW_ALL) && i < matrix->rows && matrix->cols <= LONGEST_UNCUT)
            return read_line(ip, R, false, i, err);
    }
    return mw_slow_get_entry(ip, R, err);
}

static bool is_cut_from_replaced(const MwInstruction *ip, const MwValue *R)
{
    return mw_has_kind(R[ip->c], MW_RANGE) && mw_is_worth_resizing(R[ip->b]) &&
           mw_operand_is_replaced(ip, R, ip->flags & MW_TAKE_B);
}

bool mw_slow_get_entry(MwInstruction *ip, MwValue *R, MwError *err)
{
    if ((ip->flags & MW_TO_CHANGE) && mw_has_kind(R[ip->b], MW_HANDLE))
        return refuse_change(R[ip->b], err);
    if (!ip->flags && ip->opcode != OP_GET_ENTRY_K && ip->op == 1 &&
        !mw_has_kind(R[ip->b], MW_HANDLE))
        return put(ip, R, mw_index(R[ip->b], &R[ip->c], 1, err));
    bool replaced = ip->opcode != OP_GET_ENTRY_K && ip->op == 1 && is_cut_from_replaced(ip, R);
    MwValue parts[3];
    size_t count = read_place(ip, R, parts);
    MwValue result = replaced ? mw_slice_in_place(parts[0], parts[1]) : MW_UNDEFINED;
    if (mw_is(result, MW_UNDEFINED))
        result = mw_index(parts[0], parts + 1, count, err);
    release_all(parts, 3);
    return put(ip, R, result);
}

bool mw_slow_set_entry(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue parts[4] = {[3] = mw_retain(R[ip->a])};
    size_t count = read_place(ip, R, parts);
    bool ok = (ip->flags & MW_DOTTED ? mw_index_fill : mw_index_assign)(parts[0], parts + 1, count,
                                                                        parts[3], err);
    release_all(parts, 4);
    if (ip->flags & MW_TAKE_A)
        mw_register_clear(&R[ip->a]);
    return ok;
}

bool mw_slow_fill(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue array = READ_B;
    bool ok = mw_fill(array, READ_A, err);
    mw_release(array);
    return ok;
}

bool mw_slow_last_index(MwInstruction *ip, MwValue *R, MwError *err)
{
    return put(ip, R, mw_last_index(R[ip->b], ip->c, err));
}

/* Notes where the field is, and lets the record's key be the one that the instruction knows. */
static void remember_field(MwInstruction *ip, MwValue holder)
{
    if (!mw_has_kind(holder, MW_RECORD))
        return;
    MwKeys *keys = mw_record_as_is(holder)->keys;
    MwString *name = mw_as_string(ip->constant);
    size_t place = mw_keys_find(keys, name);
    if (place > INT16_MAX)
        return;
    ip->c = (int16_t)place;
    name->object.owners++;
    mw_release(mw_value(keys->names[place]));
    keys->names[place] = name;
}

bool mw_slow_get_field(MwInstruction *ip, MwValue *R, MwError *err)
{
    if ((ip->flags & MW_TO_CHANGE) && mw_has_kind(R[ip->b], MW_HANDLE))
        return refuse_change(R[ip->b], err);
    MwValue holder = READ_B;
    MwValue result = (ip->flags & MW_TO_INDEX ? mw_field_to_index
                                              : mw_field)(holder, mw_as_string(ip->constant), err);
    remember_field(ip, holder);
    mw_release(holder);
    return put(ip, R, result);
}

bool mw_slow_set_field(MwInstruction *ip, MwValue *R, MwError *err)
{
    if (mw_has_kind(R[ip->b], MW_HANDLE))
        return refuse_change(R[ip->b], err);
    if (!mw_has_kind(R[ip->b], MW_RECORD)) {
        mw_error_set(err, "only a record has fields to set, and this is %s", MW_DESCRIBE(R[ip->b]));
        return mw_fail_hint(err, "start from record(), or from (name=value,)");
    }
    MwValue holder = READ_B;
    bool ok = mw_record_store(mw_record_as_is(holder), mw_as_string(ip->constant), READ_A, err);
    remember_field(ip, holder);
    mw_release(holder);
    return ok;
}

bool mw_slow_length(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue value = READ_B;
    if (mw_intrinsic_hidden[MW_INTRINSIC_LENGTH] ||
        !(mw_is_array(value) || mw_has_kind(value, MW_STRING)))
        return put(ip, R, mw_intrinsic_call(MW_INTRINSIC_LENGTH, &value, 1, false, err));
    size_t length =
        mw_is_array(value) ? mw_array_as_is(value)->count : mw_as_string(value)->characters;
    mw_release(value);
    return put(ip, R, mw_number((double)(int64_t)length));
}

bool mw_slow_push(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue args[] = {READ_B, READ_C};
    if (!mw_intrinsic_hidden[MW_INTRINSIC_PUSH] &&
        (mw_has_kind(args[0], MW_VECTOR) || mw_has_kind(args[0], MW_LIST))) {
        bool ok = mw_array_push(mw_as_array(args[0]), args[1], err);
        mw_release(args[0]);
        return ok;
    }
    MwValue result = mw_intrinsic_call(MW_INTRINSIC_PUSH, args, 2, false, err);
    mw_release(result);
    return !mw_failed(result);
}

static bool spread_fields(MwRecord *record, MwValue source, MwError *err)
{
    if (!mw_has_kind(source, MW_RECORD))
        return mw_fail(err, "only a record spreads into names and values, not %s",
                       MW_DESCRIBE(source));
    return mw_record_merge(record, mw_as_record(source), err);
}

bool mw_slow_append(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue holder = R[ip->a], item = READ_B;
    if (!(ip->flags & MW_SPREAD))
        return mw_array_push(mw_as_array(holder), item, err);
    MwCursor cursor = mw_cursor_start(item);
    bool ok = mw_has_kind(holder, MW_RECORD) ? spread_fields(mw_as_record(holder), item, err)
                                             : mw_cursor_drain(&cursor, mw_as_array(holder), err);
    mw_release(item);
    return ok;
}

bool mw_slow_build(MwInstruction *ip, MwValue *R, MwError *err)
{
    const MwArray *list = ip->flags & MW_SPREAD ? mw_as_array(R[ip->b]) : NULL;
    MwValue result = list ? ip->builder(list->items, list->count, err)
                          : join_onto_first(ip->builder, ip, R, err);
    if (mw_is(result, MW_UNDEFINED))
        result = ip->builder(&R[ip->b], (size_t)ip->c, err);
    mw_registers_clear(&R[ip->b], ip->c);
    return put(ip, R, result);
}

bool mw_slow_load_array(MwInstruction *ip, MwValue *R, MwError *err)
{
    return put(ip, R, mw_copy(ip->constant, err));
}

/* A record unpacks into its values, as Julia's named tuples do. */
static bool unpack(MwValue source, MwValue *to, size_t count, bool gathers, MwError *err)
{
    size_t plain = count - gathers, got = 0;
    if (mw_has_kind(source, MW_RECORD) && !gathers) {
        for (; got < mw_size_min(plain, mw_as_record(source)->count); got++)
            mw_register_put(&to[got], mw_retain(mw_as_record(source)->values[got]));
    } else if (mw_is_iterable(source)) {
        MwCursor cursor = mw_cursor_start(source);
        for (MwValue item; got < plain && mw_cursor_next(&cursor, &item, err); got++)
            mw_register_put(&to[got], item);
        if (gathers && got == plain) {
            MwArray *rest = mw_array_new(MW_VECTOR, 0, 1, err);
            mw_register_put(&to[got], mw_value(rest));
            cursor.failed = !rest || !mw_cursor_drain(&cursor, rest, err);
        }
        if (!mw_cursor_finish(&cursor))
            return false;
    }
    return got == plain ||
           mw_fail(err, "cannot unpack %s into %zu values", MW_DESCRIBE(source), plain);
}

bool mw_slow_unpack(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue source = READ_A, *to = &R[ip->b];
    size_t count = (size_t)ip->c;
    bool gathers = ip->flags & MW_SPREAD, ok = true;
    if (mw_has_kind(source, MW_LIST) && mw_as_array(source)->count >= count && !gathers) {
        for (size_t i = 0; i < count; i++)
            mw_register_put(&to[i], mw_retain(mw_as_array(source)->items[i]));
    } else {
        ok = unpack(source, to, count, gathers, err);
    }
    mw_release(source);
    return ok;
}
