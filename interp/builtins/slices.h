/* What the reductions share: reading their numbers, and running along a dimension. */
#ifndef MW_BUILTINS_SLICES_H
#define MW_BUILTINS_SLICES_H

#include "interp/lang/algebra_shape.h"
#include "interp/lang/builtin.h"
#include "interp/lang/operations.h"
#include "interp/lang/range.h"

/* The numbers of an array, or of one of its rows or columns. */
typedef struct {
    const double *x;
    size_t n;
    size_t zeros; /* Those that a sparse matrix does not store. */
} MwSlice;

/* Gives the number that a slice reduces to. `option` is the caller's own. */
typedef bool MwSliceReducer(MwSlice slice, double option, double *result, MwError *err);

/* All of a dense array or a sparse matrix. */
MwSlice mw_slice_whole(MwValue array);

/* The items of a collection as a dense array, or as a sparse matrix if it is one. They must be
 * numbers; a lone number gives a vector of one. */
MwValue mw_numbers_of(MwValue xs, MwError *err);

/* f of each item: an array of the same shape, or a list. It checks that f is a function, and names
 * the `caller` in the hint. */
MwValue mw_images_of(const char *caller, MwValue f, MwValue xs, MwError *err);
bool mw_check_mapping(const char *caller, MwValue f, MwValue xs, MwError *err);

bool mw_check_square(MwValue array, MwError *err);

/* Reads `dims`, which is 1 or 2. Left out, it is an error unless the array is a vector. */
bool mw_read_dims(MwValue dims, MwValue array, bool *along_rows, MwError *err);

/* Reduces the numbers of xs to one, or with `dims` each column or row to one. */
MwValue mw_reduce_slices(MwSliceReducer *reduce, double option, MwValue xs, MwValue dims,
                         MwError *err);

/* sum or mean, and minimum or maximum, of numbers with any `dims`. */
MwValue mw_sums_along(MwValue array, MwValue dims, bool averaged, MwError *err);
MwValue mw_extremes_along(MwValue xs, MwValue dims, bool greatest, MwError *err);

/* Whether the rows of a dense matrix are to be reduced, which folding whole columns does fastest.
 */
MW_INLINE bool mw_folds_by_columns(MwValue xs, MwValue dims)
{
    return mw_has_kind(xs, MW_MATRIX) && mw_array_as_is(xs)->cols && mw_is(dims, mw_number(2));
}

MwValue mw_fold_columns(MwOp op, MwValue matrix, MwError *err);

/* Changes n numbers in place. */
typedef bool MwSliceMapper(double *x, size_t n, const void *options, MwError *err);

/* A new array like a dense one, with each column or row changed. */
MwValue mw_map_slices(MwSliceMapper *map, const void *options, MwValue array, MwValue dims,
                      MwError *err);

/* a op b for two items of a collection. */
MwValue mw_operate_on_items(MwOp op, MwValue a, MwValue b, MwError *err);

/* Joins the items of any collection, or f of them unless f is nothing, one at a time from the left.
 * *total starts as `init`, or MW_UNDEFINED to start from the first item, and is the caller's after
 * success. *count tells how many items there were. */
typedef MwValue MwJoin(MwValue total, MwValue item, MwError *err);
bool mw_fold_items(MwJoin *join, MwValue f, MwValue xs, MwValue init, MwValue *total, size_t *count,
                   MwError *err);

/* Gives a sink the items of any collection, or f of them unless f is nothing. */
MW_INLINE bool mw_pour_images(MwValue f, MwValue xs, MwSink sink, MwError *err)
{
    MwCursor cursor = mw_cursor_start(xs);
    if (mw_is_nothing(f))
        return mw_cursor_pour(&cursor, &sink, err);
    MwValue verdict = MW_NIL;
    for (MwValue item; mw_is(verdict, MW_NIL) && mw_cursor_next(&cursor, &item, err);) {
        MwValue image = mw_call(f, &item, 1, err);
        mw_release(item);
        verdict = mw_failed(image) ? image : sink.take(sink.context, image, err);
    }
    return mw_cursor_finish(&cursor) && !mw_failed(verdict);
}

/* Takes an array that is being made, or NULL, and gives it back if `ok`. */
MW_INLINE MwValue mw_array_finish(MwArray *array, bool ok)
{
    if (!ok)
        mw_release(mw_value(array));
    return ok ? mw_value(array) : MW_FAILED;
}

/* A number of a range, from 0. */
MW_INLINE double mw_range_entry(MwValue range, size_t i)
{
    return mw_range_at(mw_as_array(range), i);
}

/* The length of a range, or 0 for any other value. */
MW_INLINE size_t mw_range_length(MwValue value)
{
    return mw_has_kind(value, MW_RANGE) ? mw_as_array(value)->count : 0;
}

#endif
