/* Joining and slicing in place, for a value that nobody will see again as it was, like the old v in
 * v = [v; x]. That makes a loop of such steps take linear time.
 *
 * Each borrows its arguments and gives what the usual operation would, or MW_UNDEFINED where it
 * does not apply. After that or a failure the value is unchanged. */
#ifndef MW_LANG_RESIZING_H
#define MW_LANG_RESIZING_H

#include "interp/lang/code.h"

/* A shorter string or array is copied just as quickly. */
enum { MW_SHORTEST_RESIZED = 32 };

MW_INLINE bool mw_is_worth_resizing(MwValue value)
{
    if (mw_has_kind(value, MW_STRING))
        return mw_as_string(value)->length >= MW_SHORTEST_RESIZED;
    return mw_is_object(value) && mw_as_object(value)->kind <= MW_LIST &&
           !mw_as_object(value)->packed && mw_array_as_is(value)->count >= MW_SHORTEST_RESIZED;
}

/* builder(values), by adding to the first of them. */
MwValue mw_join_in_place(MwBuilder *builder, const MwValue *values, size_t count, MwError *err);

/* target[index], by dropping items from its ends. */
MwValue mw_slice_in_place(MwValue target, MwValue index);

#endif
