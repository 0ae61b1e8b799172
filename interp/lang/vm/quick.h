/* The usual cases of instructions, which the dispatch loop handles without a call. */
#ifndef MW_VM_QUICK_H
#define MW_VM_QUICK_H

#include "interp/lang/eager.h"
#include "interp/lang/globals.h"
#include "interp/lang/lifetime.h"
#include "interp/lang/vm/machine.h"

/* A counting loop keeps whole numbers in its registers, shifted so that none looks like an object.
 */
static const uint64_t bias = UINT64_C(1) << 61;

/* The place from 0 for an index from 1, or else a place beyond any array. Adding 2^52 leaves a
 * whole number in the low bits. */
MW_INLINE size_t place_of(MwValue index)
{
    const MwValue first = {.number = 0x1p52 + 1}, shifted = {.number = index.number + 0x1p52};
    return MW_LIKELY(shifted.number - 0x1p52 == index.number) ? shifted.bits - first.bits
                                                              : SIZE_MAX;
}

/* The array in a register if it stores its entries, and otherwise NULL. */
MW_INLINE MwArray *stored_array(MwValue value)
{
    bool stored = mw_is_object(value) && mw_as_object(value)->kind <= MW_LIST;
    return MW_LIKELY(stored) ? mw_array_as_is(value) : NULL;
}

MW_INLINE MwValue item_at(const MwArray *array, size_t place)
{
    if (array->object.kind == MW_LIST)
        return mw_retain(array->items[place]);
    return mw_dense_item(array, place);
}

/* Whether this is a string of one-byte characters that reaches a place from 0. */
MW_INLINE bool has_byte_character(MwValue value, size_t place)
{
    const MwString *string = mw_as_string(value);
    return mw_has_kind(value, MW_STRING) && place < string->length &&
           string->characters == string->length;
}

/* Stores a value, unless that needs more than a write. The value stays the caller's. */
MW_INLINE bool store_item(MwArray *array, size_t place, MwValue value)
{
    if (array->object.kind == MW_LIST) {
        if (mw_is_container(value) && !(array->object.marks & MW_SUSPECT))
            return false;
        mw_register_put(&array->items[place], mw_retain(value));
        return true;
    }
    if (MW_UNLIKELY(mw_buffer_is_shared(array->data)))
        return false;
    if (MW_LIKELY(mw_is_number(value) && !array->object.boolean))
        array->items[place] = value;
    else if (!mw_is_boolean(value))
        return false;
    else if (array->object.packed)
        mw_bits_put(mw_array_words(array), place, mw_is(value, MW_TRUE));
    else
        array->data[place] = mw_as_scalar(value);
    return true;
}

/* The slot of the field that an instruction names, if it is where it was last time. */
MW_INLINE MwValue *remembered_field(MwValue value, const MwInstruction *ip)
{
    if (MW_UNLIKELY(!mw_has_kind(value, MW_RECORD)))
        return NULL;
    MwRecord *record = mw_record_as_is(value);
    size_t place = (uint16_t)ip->c;
    bool found = place < record->count && record->keys->names[place] == mw_as_string(ip->constant);
    return MW_LIKELY(found) ? &record->values[place] : NULL;
}

MW_INLINE bool is_whole(double x)
{
    return fabs(x) < 0x1p53 && x == (double)(int64_t)x;
}

/* Sets up a loop over whole numbers: the number before the first, the step, and the count. */
MW_INLINE bool start_counting(MwValue *loop)
{
    if (!is_whole(loop[0].number) || !is_whole(loop[1].number) || !is_whole(loop[2].number))
        return false;
    int64_t first = (int64_t)loop[0].number, step = (int64_t)loop[1].number;
    int64_t span = (int64_t)loop[2].number - first + step;
    if (step == 0)
        return false;
    int64_t count = step == 1 ? span : span / step;
    loop[0].bits = bias + (uint64_t)(first - step);
    loop[1].bits = bias + (uint64_t)step;
    loop[2].bits = count > 0 ? (uint64_t)count : 0;
    return true;
}

/* An entry as a number, or NaN where it is not one or the instruction must do more. */
MW_INLINE double number_at(const MwArray *array, size_t place)
{
    return MW_LIKELY(array && place < array->count && !array->object.boolean) ? array->data[place]
                                                                              : NAN;
}

MW_INLINE size_t place_in(const MwArray *array, MwValue row, MwValue column)
{
    size_t i = place_of(row), j = place_of(column);
    return MW_LIKELY(array && i < array->rows && j < array->cols) ? i + j * array->rows : SIZE_MAX;
}

MW_INLINE double field_number(MwValue record, const MwInstruction *ip)
{
    const MwValue *field = remembered_field(record, ip);
    return MW_LIKELY(field) ? field->number : NAN;
}

/* Whether a comparison of two numbers that are not NaN makes a jump of this opcode. */
MW_INLINE bool jumps(unsigned comparison, double x, double y)
{
    switch (MW_EQUAL + comparison) {
    case MW_EQUAL:
        return x == y;
    case MW_UNEQUAL:
        return x != y;
    default:
        break;
    }
    if (MW_EQUAL + comparison <= MW_LESS_EQUAL)
        return MW_EQUAL + comparison == MW_LESS ? x < y : x <= y;
    return MW_EQUAL + comparison == MW_GREATER ? x > y : x >= y;
}

MW_INLINE MwValue scalar_result(MwOp op, MwValue a, MwValue b)
{
    return mw_intrinsic_hidden[op] ? MW_UNDEFINED : mw_scalar_result(op, a, b);
}

/* Whether a value equals a constant that is a string or nothing, or MW_UNDEFINED for another one.
 */
MW_INLINE MwValue equals_constant(MwValue value, MwValue constant)
{
    if (mw_is_scalar(constant))
        return MW_UNDEFINED;
    if (mw_is(value, constant))
        return MW_TRUE;
    return mw_boolean(mw_has_kind(value, MW_STRING) && mw_is_object(constant) &&
                      *mw_chars(value) == *mw_chars(constant) &&
                      mw_string_equal(mw_as_string(value), mw_as_string(constant)));
}

/* Where a call last went. It is read anew, although the compiler knows another name for it. */
MW_INLINE MwInstruction *last_entry(const MwInstruction *call)
{
    return *(MwInstruction *const volatile *)&call[1].entry;
}

#endif
