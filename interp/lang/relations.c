#include "interp/lang/relations.h"

#include <string.h>

#include "core/base/bytes.h"
#include "core/base/interrupt.h"
#include "core/linalg/pick.h"
#include "core/linalg/vector.h"
#include "interp/lang/algebra.h"
#include "interp/lang/arithmetic.h"
#include "interp/lang/nesting.h"
#include "interp/lang/operations.h"
#include "interp/lang/range.h"
#include "interp/lang/sparse_value.h"

static MwValue negate(MwValue truth)
{
    return mw_failed(truth) ? truth : mw_boolean(mw_is(truth, MW_FALSE));
}

static MwValue too_deep(MwError *err)
{
    return mw_raise(err, "cannot compare values that hold themselves, or nest more than %d deep",
                    MW_DEEPEST_VALUE);
}

typedef struct {
    uint32_t depth;
    bool nan_is_equal;
} Walk;

static Walk deeper(Walk walk)
{
    walk.depth++;
    return walk;
}

static MwValue equal(MwValue a, MwValue b, Walk walk, MwError *err);

MW_INLINE bool is_string(MwValue value, const MwString *string)
{
    return mw_has_kind(value, MW_STRING) && mw_string_equal(mw_as_string(value), string);
}

bool mw_entries_equal(const double *x, const double *y, size_t n, bool nan_is_equal)
{
    for (size_t i = 0; (i += mw_pick.first_unequal(x + i, y + i, n - i)) < n; i++)
        if (!nan_is_equal || !isnan(x[i]) || !isnan(y[i]))
            return false;
    return true;
}

static bool same_steps(const MwRange *a, const MwRange *b)
{
    return a->first == b->first && a->step == b->step && a->divisor == b->divisor &&
           a->last == b->last;
}

static MwValue arrays_equal(const MwArray *a, const MwArray *b, Walk walk, MwError *err)
{
    MwKind x = a->object.kind, y = b->object.kind;
    if (x == MW_RANGE && y == MW_RANGE && same_steps(mw_range_of(a), mw_range_of(b)))
        return MW_TRUE;
    if (x <= MW_MATRIX && y <= MW_MATRIX)
        return mw_boolean(mw_entries_equal(a->data, b->data, a->count, walk.nan_is_equal));
    for (size_t i = 0; i < a->count; i++) {
        MwValue s = mw_array_item(a, i), t = mw_array_item(b, i);
        MwValue same = mw_has_kind(s, MW_STRING) ? mw_boolean(is_string(t, mw_as_string(s)))
                                                 : equal(s, t, deeper(walk), err);
        if (!mw_is(same, MW_TRUE))
            return same;
        if (!mw_interrupt_check(err))
            return MW_FAILED;
    }
    return MW_TRUE;
}

static MwValue records_equal(const MwRecord *a, const MwRecord *b, Walk walk, MwError *err)
{
    MwValue same = mw_boolean(a->count == b->count);
    for (size_t i = 0; i < a->count && mw_is(same, MW_TRUE); i++)
        same = equal(a->values[i], mw_record_lookup(b, mw_record_key(a, i)), deeper(walk), err);
    return mw_interrupt_check(err) ? same : MW_FAILED;
}

static MwValue equal(MwValue a, MwValue b, Walk walk, MwError *err)
{
    if (walk.nan_is_equal && mw_is(a, b))
        return MW_TRUE;
    if (mw_is_scalar(a) && mw_is_scalar(b))
        return mw_boolean(mw_as_scalar(a) == mw_as_scalar(b));
    if (!mw_is_object(a) || !mw_is_object(b))
        return mw_boolean(mw_is(a, b));
    if (mw_has_kind(a, MW_STRING) && mw_has_kind(b, MW_STRING))
        return mw_boolean(mw_string_equal(mw_as_string(a), mw_as_string(b)));
    if (mw_nests_too_deep(walk.depth))
        return too_deep(err);
    if (mw_has_kind(a, MW_RECORD) && mw_has_kind(b, MW_RECORD))
        return records_equal(mw_as_record(a), mw_as_record(b), walk, err);
    MwLayout x = mw_layout_of(a), y = mw_layout_of(b);
    if (x.kind == MW_NUMBER || y.kind == MW_NUMBER)
        return mw_boolean(mw_is(a, b));
    if (x.rows != y.rows || x.cols != y.cols || (x.kind == MW_VECTOR) != (y.kind == MW_VECTOR))
        return MW_FALSE;
    if (mw_has_kind(a, MW_SPARSE) || mw_has_kind(b, MW_SPARSE))
        return mw_boolean(mw_sparse_equal(a, b, walk.nan_is_equal));
    return arrays_equal(mw_as_array(a), mw_as_array(b), walk, err);
}

MwValue mw_equal(MwValue a, MwValue b, MwError *err)
{
    return equal(a, b, (Walk){0}, err);
}

MwValue mw_equal_or_nan(MwValue a, MwValue b, MwError *err)
{
    return equal(a, b, (Walk){.nan_is_equal = true}, err);
}

MW_COLD static MwValue refuse_order(MwOp op, MwValue a, MwValue b, MwError *err)
{
    mw_error_set(err, "cannot compare %s with %s by %s", MW_DESCRIBE(a), MW_DESCRIBE(b),
                 mw_op_name(op));
    if (mw_has_kind(a, MW_MATRIX) && mw_as_array(a)->count == 1)
        return mw_raise_hint(err, "index it by [1] to get its number; x' * y is a number for "
                                  "vectors, such as ones(n), but not for ones(n, 1)");
    if (mw_layout_of(a).kind != MW_NUMBER || mw_layout_of(b).kind != MW_NUMBER)
        return mw_raise_hint(err,
                             "entry by entry, write " MW_LEFT " .%s " MW_RIGHT
                             "; all(…) or any(…) makes one answer of that",
                             mw_op_name(op));
    if (mw_has_kind(a, MW_STRING) || mw_has_kind(b, MW_STRING))
        return mw_raise_hint(err, "parse(s) reads a number from a string");
    return MW_FAILED;
}

static MwValue order(MwOp op, MwValue a, MwValue b, uint32_t depth, MwError *err)
{
    if (mw_is_scalar(a) && mw_is_scalar(b))
        return mw_boolean(mw_op_apply(op, mw_as_scalar(a), mw_as_scalar(b)) != 0);
    if (mw_has_kind(a, MW_STRING) && mw_has_kind(b, MW_STRING))
        return mw_boolean(mw_op_apply(op, mw_string_compare(mw_as_string(a), mw_as_string(b)), 0) !=
                          0);
    if (!mw_has_kind(a, MW_LIST) || !mw_has_kind(b, MW_LIST))
        return refuse_order(op, a, b, err);
    if (mw_nests_too_deep(depth))
        return too_deep(err);

    const MwArray *x = mw_as_array(a), *y = mw_as_array(b);
    for (size_t i = 0; i < mw_size_min(x->count, y->count); i++) {
        MwValue same = equal(x->items[i], y->items[i], (Walk){depth + 1, false}, err);
        if (!mw_is(same, MW_TRUE))
            return mw_failed(same) ? same : order(op, x->items[i], y->items[i], depth + 1, err);
    }
    return mw_boolean(mw_op_apply(op, (double)x->count, (double)y->count) != 0);
}

MwValue mw_compare(MwOp op, MwValue a, MwValue b, MwError *err)
{
    if (op > MW_UNEQUAL)
        return order(op, a, b, 0, err);
    MwValue same = mw_equal(a, b, err);
    return op == MW_EQUAL ? same : negate(same);
}

MwValue mw_identical(MwValue a, MwValue b, MwError *err)
{
    return mw_has_kind(a, MW_STRING) ? mw_equal(a, b, err) : mw_boolean(mw_is(a, b));
}

MwValue mw_not_identical(MwValue a, MwValue b, MwError *err)
{
    return negate(mw_identical(a, b, err));
}

/* Takes a value, and gives its 2-norm. */
static MwValue take_norm(MwValue value, MwError *err)
{
    if (mw_is_scalar(value) || mw_failed(value))
        return mw_failed(value) ? value : mw_number(fabs(mw_as_scalar(value)));
    MwValue norm, dense = mw_has_kind(value, MW_SPARSE) ? MW_NIL : mw_to_dense(value, err);
    if (mw_is_nothing(dense))
        norm = mw_number(
            mw_vector_norm2(mw_as_sparse(value)->value, mw_sparse_count(mw_as_sparse(value))));
    else
        norm =
            mw_failed(dense)
                ? dense
                : mw_number(mw_vector_norm2(mw_as_array(dense)->data, mw_as_array(dense)->count));
    mw_release(dense);
    mw_release(value);
    return norm;
}

static MwValue items_near(const MwArray *a, const MwArray *b, double rtol, double atol,
                          MwError *err)
{
    static size_t depth;
    MwValue near = mw_nests_too_deep(++depth) ? too_deep(err) : MW_TRUE;
    for (size_t i = 0; i < a->count && mw_is(near, MW_TRUE); i++)
        near = mw_approx(mw_array_item(a, i), mw_array_item(b, i), rtol, atol, err);
    depth--;
    return near;
}

/* The test without storing a − b; or MW_UNDEFINED where its squares leave the doubles. */
static MwValue entries_near(const MwArray *a, const MwArray *b, double rtol, double atol)
{
    size_t n = a->count;
    double squares = mw_vector_reduce(mw_vector.sum_gaps, mw_vector.sum, a->data, b->data, 0, n);
    if (!(squares >= 0x1p-900 && squares < INFINITY))
        return squares == 0 && atol >= 0 && mw_entries_equal(a->data, b->data, n, false)
                   ? MW_TRUE
                   : MW_UNDEFINED;
    double distance = sqrt(squares);
    return mw_boolean(distance <= atol || distance <= rtol * mw_vector_norm2(a->data, n) ||
                      distance <= rtol * mw_vector_norm2(b->data, n));
}

static bool is_nested(MwValue value)
{
    return mw_has_kind(value, MW_LIST) && !mw_is_list_of_scalars(value);
}

MwValue mw_approx(MwValue a, MwValue b, double rtol, double atol, MwError *err)
{
    if (mw_is_scalar(a) && mw_is_scalar(b)) {
        double x = mw_as_scalar(a), y = mw_as_scalar(b);
        return mw_boolean(x == y || (isfinite(x - y) &&
                                     fabs(x - y) <= fmax(atol, rtol * fmax(fabs(x), fabs(y)))));
    }
    MwLayout s = mw_layout_of(a), t = mw_layout_of(b);
    if (s.kind == MW_NUMBER || t.kind == MW_NUMBER || s.rows != t.rows || s.cols != t.cols)
        return mw_raise(err, "≈ needs two numbers, or two arrays of one shape, not %s and %s",
                        MW_DESCRIBE(a), MW_DESCRIBE(b));
    bool stored = mw_is_array(a) && mw_is_array(b);
    if (stored && (is_nested(a) || is_nested(b)))
        return items_near(mw_as_array(a), mw_as_array(b), rtol, atol, err);

    MwValue plain = mw_is_dense(a) && mw_is_dense(b)
                        ? entries_near(mw_as_array(a), mw_as_array(b), rtol, atol)
                        : MW_UNDEFINED;
    if (!mw_is(plain, MW_UNDEFINED))
        return plain;
    MwValue distance = take_norm(mw_operate(MW_SUBTRACT, a, b, err), err);
    MwValue x = mw_failed(distance) ? distance : take_norm(mw_retain(a), err);
    MwValue y = mw_failed(x) ? x : take_norm(mw_retain(b), err);
    if (mw_failed(y))
        return y;
    if (isfinite(distance.number))
        return mw_boolean(distance.number <= fmax(atol, rtol * fmax(x.number, y.number)));
    return stored ? items_near(mw_as_array(a), mw_as_array(b), rtol, atol, err)
                  : mw_equal(a, b, err);
}

MwValue mw_near(MwValue a, MwValue b, MwError *err)
{
    return mw_approx(a, b, MW_NEAR_TOLERANCE, 0, err);
}

MwValue mw_not_near(MwValue a, MwValue b, MwError *err)
{
    return negate(mw_near(a, b, err));
}

static bool range_holds(const MwArray *array, double x)
{
    const MwRange *range = mw_range_of(array);
    double i = range->step == 0 ? 0 : round((x * range->divisor - range->first) / range->step);
    return i >= 0 && i < (double)array->count && mw_range_at(array, (size_t)i) == x;
}

static bool sparse_holds(const MwSparse *a, double x)
{
    size_t count = mw_sparse_count(a);
    return (x == 0 && count < a->rows * a->cols) ||
           (!isnan(x) && mw_vector.find(a->value, x, count) < count);
}

static MwValue list_holds(const MwArray *list, const MwString *string, MwError *err)
{
    for (size_t i = 0; i < list->count && !mw_interrupted; i++)
        if (is_string(list->items[i], string))
            return MW_TRUE;
    return mw_interrupt_check(err) ? MW_FALSE : MW_FAILED;
}

MwValue mw_contains(MwValue xs, MwValue x, MwError *err)
{
    if (mw_has_kind(xs, MW_RANGE))
        return mw_boolean(mw_is_scalar(x) && range_holds(mw_as_array(xs), mw_as_scalar(x)));
    if (mw_is_dense(xs)) {
        const MwArray *array = mw_as_array(xs);
        return mw_boolean(mw_is_scalar(x) && !isnan(mw_as_scalar(x)) &&
                          mw_vector.find(array->data, mw_as_scalar(x), array->count) <
                              array->count);
    }
    if (mw_has_kind(x, MW_STRING) && mw_has_kind(xs, MW_LIST))
        return list_holds(mw_as_array(xs), mw_as_string(x), err);
    if (mw_has_kind(x, MW_STRING) && mw_has_kind(xs, MW_RECORD))
        return mw_boolean(
            !mw_is(mw_record_lookup(mw_record_as_is(xs), mw_as_string(x)), MW_UNDEFINED));
    if (mw_has_kind(x, MW_STRING) && mw_has_kind(xs, MW_STRING))
        return mw_boolean(mw_bytes_find(mw_chars(xs), mw_as_string(xs)->length, mw_chars(x),
                                        mw_as_string(x)->length) != SIZE_MAX);
    if (mw_has_kind(xs, MW_SPARSE))
        return mw_boolean(mw_is_scalar(x) && sparse_holds(mw_as_sparse(xs), mw_as_scalar(x)));

    MwCursor cursor = mw_cursor_start(xs);
    MwValue found = MW_FALSE;
    for (MwValue item; mw_is(found, MW_FALSE) && mw_cursor_next(&cursor, &item, err);
         mw_release(item))
        found = mw_equal(item, x, err);
    return mw_cursor_finish(&cursor) ? found : MW_FAILED;
}

MwValue mw_member(MwValue a, MwValue b, MwError *err)
{
    return mw_contains(b, a, err);
}

MwValue mw_not_member(MwValue a, MwValue b, MwError *err)
{
    return negate(mw_contains(b, a, err));
}

MwValue mw_divide_into(MwValue a, MwValue b, MwError *err)
{
    if (mw_is_scalar(a))
        return mw_operate(MW_DIVIDE, b, a, err);
    MwValue left = mw_is_array(a) ? mw_to_dense(a, err) : mw_retain(a);
    MwValue solution = mw_failed(left) ? left : mw_algebra_solve(left, b, err);
    mw_release(left);
    return solution;
}
