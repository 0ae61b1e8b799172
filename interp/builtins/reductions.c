/* Sums, products and means, and the reductions of booleans. */
#include <fenv.h>

#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "interp/builtins/items.h"
#include "interp/builtins/slices.h"
#include "interp/lang/mask.h"
#include "interp/lang/vm/lifted.h"

enum {
    LEAST_BROADCAST = 16, /* From this length f is applied to a whole array at once. */
    PRODUCTS = 256,
};

static bool sum_slice(MwSlice slice, double averaged, double *result, MW_UNUSED MwError *err)
{
    *result = mw_vector_sum(slice.x, slice.n) / (averaged ? (double)(slice.n + slice.zeros) : 1);
    return true;
}

/* Multiplies in another order, with many products under way. It tells whether none of them left
 * the range of numbers, as those of [1e200, 1e-200, 1e200, …] would, though the whole does not. */
static bool multiply_at_once(const double *x, size_t n, double *product)
{
    MwEntrywiseKernel *times = mw_entrywise.run[MW_MULTIPLY][MW_RUN_RUN];
    _Alignas(64) double parts[PRODUCTS];
    feclearexcept(FE_OVERFLOW | FE_UNDERFLOW);
    times(parts, x, x + PRODUCTS, PRODUCTS);
    for (size_t at = 2 * PRODUCTS; at < n; at += PRODUCTS)
        times(parts, parts, x + at, mw_size_min(PRODUCTS, n - at));
    for (size_t half = PRODUCTS / 2; half; half /= 2)
        times(parts, parts, parts + half, half);
    *product = parts[0];
    return !fetestexcept(FE_OVERFLOW | FE_UNDERFLOW);
}

static bool prod_slice(MwSlice slice, MW_UNUSED double option, double *result,
                       MW_UNUSED MwError *err)
{
    if (!slice.zeros && slice.n >= 2 * PRODUCTS && multiply_at_once(slice.x, slice.n, result))
        return true;
    double product = slice.zeros ? 0 : 1;
    for (size_t i = 0; i < slice.n; i++)
        product *= slice.x[i];
    *result = slice.zeros ? product + 0.0 : product;
    return true;
}

static MwValue add(MwValue a, MwValue b, MwError *err)
{
    if (mw_is_scalar(a) && mw_is_scalar(b))
        return mw_number(mw_as_scalar(a) + mw_as_scalar(b));
    return mw_operate_on_items(MW_ADD, a, b, err);
}

static MwValue multiply(MwValue a, MwValue b, MwError *err)
{
    if (mw_is_scalar(a) && mw_is_scalar(b))
        return mw_number(mw_as_scalar(a) * mw_as_scalar(b));
    return mw_operate_on_items(MW_MULTIPLY, a, b, err);
}

/* The same for a running product, which a string may grow in. */
static MwValue multiply_onto(MwValue product, MwValue x, MwError *err)
{
    return mw_has_kind(product, MW_STRING) && mw_has_kind(x, MW_STRING)
               ? mw_string_append(product, x, mw_as_object(product)->owners == 1, err)
               : multiply(product, x, err);
}

typedef enum { SUM, PROD, MEAN } Total;

static const char *const names[] = {"sum", "prod", "mean"};

/* Items of any kind that can be added or multiplied, in constant memory. */
static MwValue total_items(Total kind, MwValue f, MwValue xs, MwValue init, MwError *err)
{
    MwValue total = MW_FAILED, start = mw_is_nothing(init) ? MW_UNDEFINED : init;
    size_t count = 0;
    if (!mw_fold_items(kind == PROD ? multiply_onto : add, f, xs, start, &total, &count, err))
        return MW_FAILED;
    if (mw_is(total, MW_UNDEFINED) || mw_is_scalar(total))
        total = mw_number(mw_is_scalar(total) ? mw_as_scalar(total) : kind == PROD);
    else if (count == 1 && kind == SUM && mw_has_kind(total, MW_STRING)) {
        mw_release(total);
        return mw_raise(err, "needs numbers or arrays, but got a string");
    }
    if (kind != MEAN)
        return total;
    MwValue mean = mw_operate(MW_DIVIDE, total, mw_number((double)count), err);
    mw_release(total);
    return mean;
}

/* The sums of the rows or the columns are a product with a vector of ones. */
static MwValue sum_along(MwValue array, bool rows, bool averaged, MwError *err)
{
    MwLayout shape = mw_layout_of(array);
    size_t length = rows ? shape.cols : shape.rows;
    MwMatrix ones = {0}, sums = {0};
    if (mw_matrix_filled(&ones, length, 1, 1, err) &&
        mw_matrix_new(&sums, rows ? shape.rows : 1, rows ? 1 : shape.cols, err)) {
        if (!mw_is_dense(array))
            mw_sparse_times(mw_as_sparse(array), ones.data, sums.data);
        else
            (rows ? mw_matrix_times : mw_matrix_transposed_times)(mw_as_matrix(array), ones.data,
                                                                  sums.data);
        if (averaged)
            mw_entrywise.run[MW_DIVIDE][MW_RUN_ONE](sums.data, sums.data, &(double){(double)length},
                                                    sums.rows * sums.cols);
    }
    mw_matrix_release(&ones);
    return mw_dense_value(MW_MATRIX, sums, err);
}

MwValue mw_sums_along(MwValue array, MwValue dims, bool averaged, MwError *err)
{
    bool dense = mw_has_kind(array, MW_MATRIX);
    if ((dense || mw_has_kind(array, MW_SPARSE)) && mw_is(dims, mw_number(2)))
        return sum_along(array, true, averaged, err);
    if (dense && mw_is(dims, mw_number(1)) && mw_as_array(array)->rows < MW_VECTOR_SHORT)
        return sum_along(array, false, averaged, err);
    return mw_reduce_slices(sum_slice, averaged, array, dims, err);
}

static double count_packed(MwValue mask)
{
    return (double)mw_bits.count(mw_array_words(mw_array_as_is(mask)), mw_array_as_is(mask)->count);
}

static MwValue total_numbers(Total kind, MwValue xs, MwValue dims, MwError *err)
{
    if (mw_is_packed(xs) && kind != PROD && mw_is_nothing(dims))
        return mw_number(count_packed(xs) / (kind == MEAN ? (double)mw_array_as_is(xs)->count : 1));
    size_t n = mw_range_length(xs);
    if (n && kind != PROD && mw_is_nothing(dims)) {
        double middle = mw_range_entry(xs, 0) / 2 + mw_range_entry(xs, n - 1) / 2;
        return mw_number(kind == MEAN ? middle : middle * (double)n);
    }
    if (kind != PROD)
        return mw_sums_along(xs, dims, kind == MEAN, err);
    return mw_folds_by_columns(xs, dims) ? mw_fold_columns(MW_MULTIPLY, xs, err)
                                         : mw_reduce_slices(prod_slice, 0, xs, dims, err);
}

static MwValue total(Total kind, MwValue xs, MwValue dims, MwValue init, MwError *err)
{
    if (mw_is_nothing(dims) && !mw_has_entries(xs) && !(mw_range_length(xs) && kind != PROD))
        return total_items(kind, MW_NIL, xs, init, err);
    MwValue result = total_numbers(kind, xs, dims, err);
    if (mw_failed(result) || mw_is_nothing(init))
        return result;
    MwValue joined = (kind == PROD ? multiply : add)(init, result, err);
    mw_release(result);
    return joined;
}

static bool is_long_array(MwValue xs)
{
    return mw_has_kind(xs, MW_SPARSE) ||
           (mw_is_dense(xs) && mw_as_array(xs)->count >= LEAST_BROADCAST);
}

static MwValue total_of(Total kind, const MwValue *args, MwValue init, MwError *err)
{
    MwValue f = args[0], xs = args[1], dims = args[2];
    if (mw_is_nothing(dims) && !is_long_array(xs))
        return mw_check_mapping(names[kind], f, xs, err) ? total_items(kind, f, xs, init, err)
                                                         : MW_FAILED;
    MwValue images = mw_images_of(names[kind], f, xs, err);
    MwValue result = mw_failed(images) ? images : total(kind, images, dims, init, err);
    mw_release(images);
    return result;
}

static MwValue call_sum(const MwValue *args, MwError *err)
{
    if (mw_is_dense(args[0]) && !mw_is_packed(args[0]) && mw_is_nothing(args[1]) &&
        mw_is_nothing(args[2]))
        return mw_number(mw_vector_sum(mw_as_array(args[0])->data, mw_as_array(args[0])->count));
    return total(SUM, args[0], args[1], args[2], err);
}

static MwValue call_sum_of(const MwValue *args, MwError *err)
{
    bool plain = mw_is_dense(args[1]) && mw_is_nothing(args[2]) && mw_is_nothing(args[3]);
    MwValue quick = plain ? mw_sum_lifted(args[0], args[1], err) : MW_UNDEFINED;
    return mw_is(quick, MW_UNDEFINED) ? total_of(SUM, args, args[3], err) : quick;
}

static MwValue call_prod(const MwValue *args, MwError *err)
{
    return total(PROD, args[0], args[1], args[2], err);
}

static MwValue call_prod_of(const MwValue *args, MwError *err)
{
    return total_of(PROD, args, args[3], err);
}

static MwValue call_mean(const MwValue *args, MwError *err)
{
    return total(MEAN, args[0], args[1], MW_NIL, err);
}

static MwValue call_mean_of(const MwValue *args, MwError *err)
{
    return total_of(MEAN, args, MW_NIL, err);
}

typedef enum { ANY, ALL, COUNT } Test;

static const char *const test_names[] = {"any", "all", "count"};

static bool test_slice(MwSlice slice, double test, double *result, MW_UNUSED MwError *err)
{
    if (test == COUNT)
        *result = mw_vector_sum(slice.x, slice.n);
    else if (test == ANY)
        *result = mw_vector.find(slice.x, 1, slice.n) < slice.n;
    else
        *result = !slice.zeros && mw_vector.find(slice.x, 0, slice.n) == slice.n;
    return true;
}

static MwValue refuse_test(Test test, MwValue culprit, bool mapped, MwError *err)
{
    if (mapped)
        return mw_raise(err, "the function must give true or false, but gave %s",
                        MW_DESCRIBE(culprit));
    mw_error_set(err, "needs booleans, but got %s", MW_DESCRIBE(culprit));
    return mw_raise_hint(err, "compare first, as in %s(v .!= 0)%s", test_names[test],
                         test == COUNT ? "; length(v) counts all the items" : "");
}

typedef struct {
    Test test;
    bool mapped, decided;
    size_t count;
} Tally;

/* `any` and `all` stop at the first item that settles the answer. */
static inline MwValue tally_item(void *context, MwValue item, MwError *err)
{
    Tally *tally = context;
    if (!mw_is_boolean(item)) {
        refuse_test(tally->test, item, tally->mapped, err);
        mw_release(item);
        return MW_FAILED;
    }
    tally->count += mw_is(item, MW_TRUE);
    tally->decided = tally->test != COUNT && mw_is(item, mw_boolean(tally->test == ANY));
    return tally->decided ? MW_UNDEFINED : MW_NIL;
}

static MwValue test_items(Test test, MwValue f, MwValue xs, MwError *err)
{
    Tally tally = {.test = test, .mapped = !mw_is_nothing(f)};
    if (!mw_pour_images(f, xs, (MwSink){tally_item, &tally}, err))
        return MW_FAILED;
    return test == COUNT ? mw_number((double)tally.count)
                         : mw_boolean(tally.decided == (test == ANY));
}

static MwValue test_packed(Test test, MwValue xs)
{
    if (test == COUNT)
        return mw_number(count_packed(xs));
    const MwArray *mask = mw_array_as_is(xs);
    bool decided = mw_bits.first(mw_array_words(mask), test == ANY, mask->count) < mask->count;
    return mw_boolean(decided == (test == ANY));
}

static MwValue test_all(Test test, MwValue xs, MwValue dims, bool mapped, MwError *err)
{
    if (mw_is_packed(xs) && mw_is_nothing(dims))
        return test_packed(test, xs);
    if (mw_is_packed(xs) && test != COUNT && mw_folds_by_columns(xs, dims))
        return mw_mask_fold_columns(test == ANY ? MW_OR : MW_AND, mw_array_as_is(xs), err);
    if (mw_is_packed(xs) && test == COUNT && mw_is(dims, mw_number(1)) &&
        mw_has_kind(xs, MW_MATRIX))
        return mw_mask_count_columns(mw_array_as_is(xs), err);
    if (mw_is_nothing(dims) && !mw_has_entries(xs))
        return test_items(test, MW_NIL, xs, err);
    MwValue array = mw_numbers_of(xs, err), result = MW_FAILED;
    if (mw_failed(array))
        return array;
    if (mw_holds_booleans(array) && mw_folds_by_columns(array, dims))
        result = mw_typed(mw_fold_columns(test == ANY   ? MW_MAX
                                          : test == ALL ? MW_MIN
                                                        : MW_ADD,
                                          array, err),
                          test != COUNT);
    else if (mw_holds_booleans(array) || mw_layout_of(array).rows * mw_layout_of(array).cols == 0)
        result = mw_typed(mw_reduce_slices(test_slice, test, array, dims, err), test != COUNT);
    else
        refuse_test(test, array, mapped, err);
    mw_release(array);
    return result;
}

static MwValue test_of(Test test, const MwValue *args, MwError *err)
{
    MwValue f = args[0], xs = args[1], dims = args[2];
    bool may_stop = test != COUNT && mw_is_nothing(dims) && mw_is_callable(f);
    if (may_stop && mw_has_kind(xs, MW_SPARSE)) {
        MwValue sample = mw_sparse_sample(xs, err);
        MwValue verdict =
            mw_failed(sample) ? sample : test_of(test, (MwValue[]){f, sample, dims}, err);
        mw_release(sample);
        return verdict;
    }
    MwValue place = may_stop ? mw_items_seek(f, xs, test == ANY, err) : MW_UNDEFINED;
    if (mw_is_number(place))
        return mw_boolean((mw_as_count(place) < mw_array_as_is(xs)->count) == (test == ANY));
    if (mw_failed(place))
        return place;
    bool whole = mw_has_kind(xs, MW_SPARSE) ||
                 ((test == COUNT || mw_has_kind(f, MW_NATIVE)) && is_long_array(xs));
    if (mw_is_nothing(dims) && !whole)
        return mw_check_mapping(test_names[test], f, xs, err) ? test_items(test, f, xs, err)
                                                              : MW_FAILED;
    MwValue images = mw_images_of(test_names[test], f, xs, err);
    MwValue result = mw_failed(images) ? images : test_all(test, images, dims, true, err);
    mw_release(images);
    return result;
}

static MwValue call_any(const MwValue *args, MwError *err)
{
    return test_all(ANY, args[0], args[1], false, err);
}

static MwValue call_any_of(const MwValue *args, MwError *err)
{
    return test_of(ANY, args, err);
}

static MwValue call_all(const MwValue *args, MwError *err)
{
    return test_all(ALL, args[0], args[1], false, err);
}

static MwValue call_all_of(const MwValue *args, MwError *err)
{
    return test_of(ALL, args, err);
}

static MwValue call_count(const MwValue *args, MwError *err)
{
    return test_all(COUNT, args[0], args[1], false, err);
}

static MwValue call_count_of(const MwValue *args, MwError *err)
{
    return test_of(COUNT, args, err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "sum(xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The sum of the items, which may be arrays. With dims=1 it sums each column, "
                "and with dims=2 each row.",
        .example = "sum([1 2; 3 4], dims=1)  # expect: [4 6]",
        .call = call_sum,
    },
    {
        .signature = "sum(f, xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The sum of f(x) over the items.",
        .example = "sum(abs, [1, -2, 3])  # expect: 6",
        .call = call_sum_of,
    },
    {
        .signature = "prod(xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The product of the items.",
        .example = "prod(1:5)  # expect: 120",
        .call = call_prod,
    },
    {
        .signature = "prod(f, xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The product of f(x) over the items.",
        .example = "prod(x -> x + 1, [1, 2, 3])  # expect: 24",
        .call = call_prod_of,
    },
    {
        .signature = "mean(xs: iterable; dims: integer = nothing)",
        .help = "The average of the items, which may be arrays.",
        .example = "mean([1, 2, 6])  # expect: 3",
        .call = call_mean,
    },
    {
        .signature = "mean(f, xs: iterable; dims: integer = nothing)",
        .help = "The average of f(x) over the items.",
        .example = "mean(abs, [-1, 3])  # expect: 2",
        .call = call_mean_of,
    },
    {
        .signature = "any(xs: iterable; dims: integer = nothing)",
        .help = "Whether at least one of some booleans is true.",
        .example = "any([1, 5] .> 4)  # expect: true",
        .call = call_any,
    },
    {
        .signature = "any(f, xs: iterable; dims: integer = nothing)",
        .help = "Whether f(x) is true for some item. It stops at the first.",
        .example = "any(isnan, [1, NaN])  # expect: true",
        .call = call_any_of,
    },
    {
        .signature = "all(xs: iterable; dims: integer = nothing)",
        .help = "Whether every one of some booleans is true.",
        .example = "all([1, 5] .> 4)  # expect: false",
        .call = call_all,
    },
    {
        .signature = "all(f, xs: iterable; dims: integer = nothing)",
        .help = "Whether f(x) is true for every item. It stops at the first that fails.",
        .example = "all(x -> x > 0, [1, 5])  # expect: true",
        .call = call_all_of,
    },
    {
        .signature = "count(xs: iterable; dims: integer = nothing)",
        .help = "How many of some booleans are true.",
        .example = "count([1, 5, 7] .> 4)  # expect: 2",
        .call = call_count,
    },
    {
        .signature = "count(f, xs: iterable; dims: integer = nothing)",
        .help = "For how many items f(x) is true.",
        .example = "count(x -> x % 2 == 0, 1:9)  # expect: 4",
        .call = call_count_of,
    },
};

MW_TOPIC("Reductions and statistics", builtins);
