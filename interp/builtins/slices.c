#include "interp/builtins/slices.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/number.h"
#include "core/linalg/dense.h"
#include "interp/lang/algebra.h"

MwSlice mw_slice_whole(MwValue array)
{
    if (mw_is_dense(array))
        return (MwSlice){mw_as_array(array)->data, mw_as_array(array)->count, 0};
    const MwSparse *a = mw_as_sparse(array);
    return (MwSlice){a->value, mw_sparse_count(a), a->rows * a->cols - mw_sparse_count(a)};
}

static MwSlice column_slice(MwValue array, size_t j)
{
    if (mw_is_dense(array))
        return (MwSlice){mw_matrix_column(mw_as_matrix(array), j), mw_as_array(array)->rows, 0};
    const MwSparse *a = mw_as_sparse(array);
    size_t count = a->start[j + 1] - a->start[j];
    return (MwSlice){a->value + a->start[j], count, a->rows - count};
}

static bool check_numbers(const MwArray *list, MwError *err)
{
    size_t i =
        list->object.kind == MW_LIST ? mw_leading_scalars(list->items, list->count) : list->count;
    if (i == list->count)
        return true;
    mw_error_set(err, "needs numbers, but item %zu is %s", i + 1, MW_DESCRIBE(list->items[i]));
    if (mw_is_array(list->items[i]))
        mw_error_hint(err, "stack(xs) makes a matrix with these as its columns");
    return false;
}

MwValue mw_numbers_of(MwValue xs, MwError *err)
{
    if (mw_has_entries(xs))
        return mw_retain(xs);
    MwValue items = mw_is_array(xs) ? mw_retain(xs) : mw_collect(xs, err);
    bool ok = !mw_failed(items) && check_numbers(mw_as_array(items), err);
    MwValue numbers = ok ? mw_to_dense(items, err) : MW_FAILED;
    mw_release(items);
    return numbers;
}

bool mw_check_mapping(const char *caller, MwValue f, MwValue xs, MwError *err)
{
    if (mw_is_callable(f))
        return true;
    mw_error_set(err, "takes a collection, or a function and a collection, but got %s and %s",
                 MW_DESCRIBE(f), MW_DESCRIBE(xs));
    bool extreme = strcmp(caller, "minimum") == 0 || strcmp(caller, "maximum") == 0;
    if (mw_is_callable(xs))
        return mw_fail_hint(err, "the function comes first: %s(f, xs)", caller);
    if (!mw_is_scalar(f) && mw_is_number(xs) && (xs.number == 1 || xs.number == 2))
        return mw_fail_hint(err, "name the dimension: %s(A, dims=%s)", caller,
                            MW_DIGITS(xs.number));
    if (extreme)
        return mw_fail_hint(err, "%.3s(a, b) compares two numbers, and %.3s.(a, b) two arrays",
                            caller, caller);
    return mw_fail_hint(err, "put the values in brackets: %s([a, b])", caller);
}

MwValue mw_images_of(const char *caller, MwValue f, MwValue xs, MwError *err)
{
    if (!mw_check_mapping(caller, f, xs, err))
        return MW_FAILED;
    MwValue items = mw_is_array(xs) || mw_has_entries(xs) ? mw_retain(xs) : mw_collect(xs, err);
    MwValue images = mw_failed(items) ? items : mw_broadcast_call(f, &items, 1, err);
    mw_release(items);
    return images;
}

bool mw_check_square(MwValue array, MwError *err)
{
    return mw_layout_of(array).rows == mw_layout_of(array).cols ||
           mw_fail(err, "needs a square matrix, but got %s", MW_DESCRIBE(array));
}

bool mw_read_dims(MwValue dims, MwValue array, bool *along_rows, MwError *err)
{
    *along_rows = mw_is_number(dims) && dims.number == 2;
    if (mw_is_nothing(dims) && !mw_has_kind(array, MW_VECTOR))
        mw_error_set(err, "%s needs the keyword dims", MW_DESCRIBE(array));
    else if (!mw_is_nothing(dims) && dims.number != 1 && dims.number != 2)
        mw_error_set(err, "dims must be 1 or 2, not %s", MW_DIGITS(dims.number));
    else
        return true;
    return mw_fail_hint(err, "dims=1 works down each column, and dims=2 along each row");
}

/* The array itself, or its transpose, so that the slices are columns. */
static MwValue by_columns(MwValue array, bool along_rows, MwError *err)
{
    return along_rows ? mw_algebra_transpose(array, err) : mw_retain(array);
}

static MwValue reduce_along(MwSliceReducer *reduce, double option, MwValue array, MwValue dims,
                            MwError *err)
{
    bool along_rows = false;
    MwValue columns = mw_read_dims(dims, array, &along_rows, err)
                          ? by_columns(array, along_rows, err)
                          : MW_FAILED;
    if (mw_failed(columns))
        return columns;
    size_t count = mw_layout_of(columns).cols;
    MwMatrix results;
    bool ok = mw_matrix_new(&results, along_rows ? count : 1, along_rows ? 1 : count, err);
    for (size_t j = 0; j < count && ok; j++)
        ok = mw_interrupt_check(err) &&
             reduce(column_slice(columns, j), option, &results.data[j], err);
    mw_release(columns);
    mw_matrix_keep_if(ok, &results);
    return mw_dense_value(mw_has_kind(array, MW_VECTOR) ? MW_VECTOR : MW_MATRIX, results, err);
}

MwValue mw_reduce_slices(MwSliceReducer *reduce, double option, MwValue xs, MwValue dims,
                         MwError *err)
{
    MwValue array = mw_numbers_of(xs, err), result = MW_FAILED;
    double number = 0;
    if (mw_failed(array))
        return array;
    if (!mw_is_nothing(dims))
        result = reduce_along(reduce, option, array, dims, err);
    else if (reduce(mw_slice_whole(array), option, &number, err))
        result = mw_number(number);
    mw_release(array);
    return result;
}

MwValue mw_fold_columns(MwOp op, MwValue matrix, MwError *err)
{
    MwMatrix a = mw_as_matrix(matrix);
    MwValue totals = mw_vector_of(a.data, a.rows, err);
    if (mw_failed(totals))
        return totals;
    double *total = mw_as_array(totals)->data;
    for (size_t j = 1; j < a.cols && !mw_interrupted; j++)
        mw_entrywise.run[op][MW_RUN_RUN](total, total, mw_matrix_column(a, j), a.rows);
    mw_as_object(totals)->kind = MW_MATRIX;
    return mw_array_finish(mw_as_array(totals), mw_interrupt_check(err));
}

MwValue mw_map_slices(MwSliceMapper *map, const void *options, MwValue array, MwValue dims,
                      MwError *err)
{
    bool along_rows = false;
    MwKind kind = mw_kind(array);
    MwMatrix a = {0}, result = {0};
    if (!mw_read_dims(dims, array, &along_rows, err))
        return MW_FAILED;
    if (along_rows)
        mw_matrix_transpose(mw_as_matrix(array), &a, err);
    else
        a = mw_matrix_share(mw_as_matrix(array));
    bool ok = a.data && mw_matrix_own(&a, err);
    for (size_t j = 0; j < a.cols && ok; j++)
        ok = mw_interrupt_check(err) && map(mw_matrix_column(a, j), a.rows, options, err);
    if (ok && along_rows)
        mw_matrix_transpose(a, &result, err);
    else if (ok)
        result = mw_matrix_share(a);
    mw_matrix_release(&a);
    return mw_dense_value(kind, result, err);
}

MwValue mw_operate_on_items(MwOp op, MwValue a, MwValue b, MwError *err)
{
    MwValue result = mw_operate(op, a, b, err);
    /* The operands have no text of their own for a hint to quote. */
    if (mw_failed(result) && strpbrk(err->hint, MW_LEFT MW_RIGHT))
        mw_error_hint(
            err, "%s",
            mw_has_kind(b, MW_STRING)
                ? "join(xs) joins strings, parse.(xs) reads numbers from them, and values(r) lists a record's values"
                : "");
    return result;
}

typedef struct {
    MwJoin *join;
    MwValue total;
    size_t count;
} Fold;

static inline MwValue join_item(void *context, MwValue item, MwError *err)
{
    Fold *fold = context;
    MwValue before = fold->total;
    fold->total = mw_is(before, MW_UNDEFINED) ? mw_retain(item) : fold->join(before, item, err);
    fold->count++;
    mw_release(before);
    mw_release(item);
    return mw_failed(fold->total) ? MW_FAILED : MW_NIL;
}

bool mw_fold_items(MwJoin *join, MwValue f, MwValue xs, MwValue init, MwValue *total, size_t *count,
                   MwError *err)
{
    Fold fold = {.join = join, .total = mw_retain(init)};
    bool ok = mw_pour_images(f, xs, (MwSink){join_item, &fold}, err);
    *total = ok ? fold.total : MW_FAILED;
    if (!ok)
        mw_release(fold.total);
    *count = fold.count;
    return ok;
}
