/* What the slow paths share. */
#ifndef MW_VM_SLOW_H
#define MW_VM_SLOW_H

#include "interp/lang/eager.h"
#include "interp/lang/resizing.h"
#include "interp/lang/vm/quick.h"

/* A pass over this many entries takes no time that Ctrl-C or threads could cut short. */
enum { LONGEST_UNCUT = 1 << 19 };

#define READ_A mw_register_read(&R[ip->a], ip->flags &MW_TAKE_A)
#define READ_B mw_register_read(&R[ip->b], ip->flags &MW_TAKE_B)
#define READ_C mw_register_read(&R[ip->c], ip->flags &MW_TAKE_C)
#define READ_D mw_register_read(&R[ip->d], ip->flags &MW_TAKE_D)

MW_INLINE void release_all(const MwValue *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mw_release(values[i]);
}

MW_INLINE bool put(const MwInstruction *ip, MwValue *R, MwValue result)
{
    if (MW_UNLIKELY(mw_failed(result)))
        return false;
    mw_register_put(&R[ip->a], result);
    return true;
}

/* Whether the array that a result is about to replace can hold that result, as in `total += r`.
 * That saves freeing one array and making another. */
MW_INLINE bool fits_result(MwValue old, MwKind kind, size_t rows, size_t cols)
{
    const MwArray *array = mw_array_as_is(old);
    return mw_has_kind(old, kind) && array->rows == rows && array->cols == cols && mw_is_spare(old);
}

/* Whether nothing will hold the object in R[b] once the instruction's result is stored. */
bool mw_operand_is_replaced(const MwInstruction *ip, const MwValue *R, bool temporary);

/* builder(run), in place if the first of the run is replaced, and otherwise MW_UNDEFINED. */
MW_INLINE MwValue join_onto_first(MwBuilder *builder, const MwInstruction *ip, const MwValue *R,
                                  MwError *err)
{
    return ip->c > 1 && mw_is_worth_resizing(R[ip->b]) && mw_operand_is_replaced(ip, R, true)
               ? mw_join_in_place(builder, &R[ip->b], (size_t)ip->c, err)
               : MW_UNDEFINED;
}

/* Calls whatever now has the name of an intrinsic, taking the arguments. */
MwValue mw_intrinsic_call(unsigned intrinsic, MwValue *args, size_t count, bool dotted,
                          MwError *err);

#endif
