/* What the built-ins for collections share. */
#ifndef MW_BUILTINS_ITEMS_H
#define MW_BUILTINS_ITEMS_H

#include "interp/lang/arithmetic.h"
#include "interp/lang/builtin.h"
#include "interp/lang/operations.h"

/* Takes a result that was being built, and gives it if all went well. */
static inline MwValue mw_result_if(bool ok, MwValue result)
{
    if (ok)
        return result;
    mw_release(result);
    return MW_FAILED;
}

/* An MwArray with the items of any iterable: an array itself, or else a new one. */
MwValue mw_items_of(MwValue xs, MwError *err);

/* An empty list if `source` is a list, and otherwise an empty vector, to push some of its items on.
 */
MwArray *mw_items_new_like(MwValue source, MwError *err);

/* The list (a, b), which takes both. */
MwValue mw_pair_new(MwValue a, MwValue b, MwError *err);

/* Reads f(x), which must be true or false. */
bool mw_item_test(MwValue f, MwValue x, bool *truth, MwError *err);

/* f.(xs), where that can be done at once, or on a sparse matrix's own entries, and gives booleans;
 * otherwise MW_UNDEFINED. */
MwValue mw_items_mask(MwValue f, MwValue xs, MwError *err);

/* Likewise the place, from 0, of the first item of a long array for which f gives `truth`, or the
 * array's length. It looks at most a few times as far as that. */
MwValue mw_items_seek(MwValue f, MwValue xs, bool truth, MwError *err);

/* Whether a value has two dimensions. */
static inline bool mw_is_table(MwValue value)
{
    MwKind kind = mw_kind(value);
    return kind == MW_MATRIX || kind == MW_ROW || kind == MW_SPARSE;
}

/* Reads a length, which a message calls `what`. */
bool mw_count_read(MwValue value, const char *what, size_t *count, MwError *err);

/* target[first:step:last] */
MwValue mw_slice(MwValue target, double first, double step, double last, MwError *err);

#endif
