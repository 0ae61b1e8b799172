/* Broadcasting: a dimension of size 1 is repeated to match the other operands. */
#include <string.h>

#include "core/base/interrupt.h"
#include "interp/lang/arithmetic.h"
#include "interp/lang/deferred.h"
#include "interp/lang/native.h"
#include "interp/lang/nesting.h"
#include "interp/lang/operations.h"
#include "interp/lang/sparse_value.h"
#include "interp/lang/vm/lifted.h"

MwLayout mw_layout_of_other(MwValue value)
{
    MwKind kind = mw_kind(value);
    if (kind == MW_SPARSE)
        return (MwLayout){mw_sparse_as_is(value)->rows, mw_sparse_as_is(value)->cols, MW_MATRIX};
    if (kind == MW_DEFERRED)
        return (MwLayout){mw_as_deferred(value)->rows, mw_as_deferred(value)->cols,
                          mw_as_deferred(value)->kind};
    return (MwLayout){1, 1, MW_NUMBER};
}

static bool stretches(size_t a, size_t b)
{
    return a == b || a == 1 || b == 1;
}

MW_COLD static bool refuse_shapes(MwValue a, MwValue b, MwError *err)
{
    MwLayout x = mw_layout_of(a), y = mw_layout_of(b);
    mw_error_set(err, "cannot match %s with %s entry by entry", MW_DESCRIBE(a), MW_DESCRIBE(b));
    if (x.kind == MW_MATRIX && y.kind == MW_VECTOR && x.cols == y.rows)
        return mw_fail_hint(err,
                            "a vector runs down the columns; along the rows, write " MW_RIGHT "'");
    if (y.kind == MW_MATRIX && x.kind == MW_VECTOR && y.cols == x.rows)
        return mw_fail_hint(err,
                            "a vector runs down the columns; along the rows, write " MW_LEFT "'");
    return mw_fail_hint(err, "along each dimension the sizes must be equal, or one of them 1");
}

bool mw_layout_join(const MwValue *values, size_t count, MwLayout *shape, MwError *err)
{
    *shape = (MwLayout){1, 1, MW_NUMBER};
    for (size_t i = 0; i < count; i++) {
        MwLayout s = mw_layout_of(values[i]);
        for (size_t j = 0;
             j < i && !(stretches(shape->rows, s.rows) && stretches(shape->cols, s.cols)); j++) {
            MwLayout t = mw_layout_of(values[j]);
            if (!stretches(t.rows, s.rows) || !stretches(t.cols, s.cols))
                return refuse_shapes(values[j], values[i], err);
        }
        shape->rows = s.rows == 1 ? shape->rows : s.rows;
        shape->cols = s.cols == 1 ? shape->cols : s.cols;
        if (s.kind != MW_NUMBER)
            shape->kind = shape->kind == MW_NUMBER || shape->kind == s.kind ? s.kind : MW_MATRIX;
    }
    return true;
}

bool mw_layout_common(const MwValue *values, size_t count, MwLayout *shape)
{
    *shape = (MwLayout){.kind = MW_NUMBER};
    for (size_t i = 0; i < count; i++) {
        MwLayout own = mw_layout_of(values[i]);
        if (shape->kind == MW_NUMBER && own.kind != MW_NUMBER)
            *shape = own;
        if (own.kind != MW_NUMBER &&
            (own.kind != shape->kind || own.rows != shape->rows || own.cols != shape->cols))
            return false;
    }
    return true;
}

/* An operand's column j: a run, or one number. */
static const double *column_of(const MwArray *array, size_t j)
{
    return array->data + (array->cols == 1 ? 0 : j * array->rows);
}

static bool fill_columns(MwOp op, const MwArray *a, const MwArray *b, MwArray *out, MwError *err)
{
    enum { STRIDE = 1 << 18 };
    size_t rows = out->rows;
    bool a_runs = a->rows == rows, b_runs = b->rows == rows;
    MwEntrywiseKernel *kernel = mw_entrywise.run[op][!a_runs  ? MW_ONE_RUN
                                                     : b_runs ? MW_RUN_RUN
                                                              : MW_RUN_ONE];
    for (size_t j = 0; rows && j < out->cols; j++) {
        for (size_t at = 0; at < rows; at += STRIDE) {
            const double *x = column_of(a, j) + at * a_runs, *y = column_of(b, j) + at * b_runs;
            size_t n = mw_size_min(STRIDE, rows - at),
                   i = kernel(out->data + j * rows + at, x, y, n);
            if (i < n)
                return mw_op_refuse(op, x[i * a_runs], y[i * b_runs], err);
            if (!mw_interrupt_check(err))
                return false;
        }
    }
    return true;
}

MwValue mw_broadcast_dense(MwOp op, MwValue a, MwValue b, MwError *err)
{
    MwLayout shape;
    MwArray *out = mw_layout_join((MwValue[]){a, b}, 2, &shape, err)
                       ? mw_array_new(shape.kind, shape.rows, shape.cols, err)
                       : NULL;
    if (out && fill_columns(op, mw_as_array(a), mw_as_array(b), out, err)) {
        out->object.boolean = mw_op_gives_boolean(op);
        return mw_value(out);
    }
    mw_release(mw_value(out));
    return MW_FAILED;
}

void mw_array_take_shape(MwArray *items, MwLayout shape)
{
    if (items->object.kind != MW_VECTOR || items->count != shape.rows * shape.cols ||
        shape.kind == MW_NUMBER)
        return;
    items->object.kind = shape.kind;
    items->rows = shape.rows;
    items->cols = shape.cols;
}

static size_t depth; /* Of the item-by-item calls under way. */

typedef MwValue Action(void *context, const MwValue *items, size_t count, MwError *err);

/* The sources are copies, so that the action cannot change their shapes. */
MW_INLINE bool fill_items(Action *action, void *context, const MwArray *sources, MwLayout shape,
                          MwArray *out, MwError *err)
{
    size_t count = sources->count;
    MwValue *items = mw_pool_take((count + 1) * sizeof *items, err);
    bool ok = items != NULL;
    for (size_t j = 0; ok && shape.rows && j < shape.cols; j++) {
        for (size_t i = 0; ok && i < shape.rows; i++) {
            for (size_t k = 0; k < count; k++) {
                MwValue source = items[k] = sources->items[k];
                const MwArray *array = mw_array_as_is(source);
                if (mw_is_array(source))
                    items[k] = mw_array_item(array, (array->rows == 1 ? 0 : i) +
                                                        (array->cols == 1 ? 0 : j * array->rows));
            }
            ok = mw_interrupt_check(err) &&
                 mw_array_push(out, action(context, items, count, err), err);
        }
    }
    if (items)
        mw_pool_give(items, (count + 1) * sizeof *items);
    return ok;
}

static MwValue steady_source(MwValue value, MwError *err)
{
    if (mw_has_kind(value, MW_SPARSE))
        return mw_to_dense(value, err);
    if (mw_has_kind(value, MW_GENERATOR))
        return mw_collect(value, err);
    return mw_is_array(value) ? mw_copy(value, err) : mw_retain(value);
}

MW_INLINE MwValue apply_to_sources(Action *action, void *context, const MwArray *sources,
                                   MwError *err)
{
    MwLayout shape;
    if (!mw_layout_join(sources->items, sources->count, &shape, err))
        return MW_FAILED;
    if (shape.kind == MW_NUMBER)
        return action(context, sources->items, sources->count, err);
    MwArray *out = mw_array_new(MW_VECTOR, shape.rows, shape.cols, err);
    if (out) {
        out->rows = out->count = 0;
        out->cols = 1;
    }
    if (out && fill_items(action, context, sources, shape, out, err)) {
        mw_array_take_shape(out, shape);
        return mw_value(out);
    }
    mw_release(mw_value(out));
    return MW_FAILED;
}

MW_INLINE MwValue apply(Action *action, void *context, const MwValue *args, size_t count,
                        MwError *err)
{
    if (mw_nests_too_deep(depth + 1))
        return mw_raise(err, "lists or dotted calls nest more than %zu deep", depth);
    MwArray *sources = mw_list_new(count, err);
    bool ok = sources != NULL;
    for (size_t k = 0; ok && k < count; k++) {
        ok = !mw_failed(sources->items[k] = steady_source(args[k], err));
        sources->rows = ++sources->count;
    }
    depth++;
    MwValue result = ok ? apply_to_sources(action, context, sources, err) : MW_FAILED;
    depth--;
    mw_release(mw_value(sources));
    return result;
}

static MwValue operate(void *op, const MwValue *items, MW_UNUSED size_t count, MwError *err)
{
    return mw_operate(*(MwOp *)op, items[0], items[1], err);
}

MwValue mw_broadcast_items(MwOp op, MwValue a, MwValue b, MwError *err)
{
    return apply(operate, &op, (MwValue[]){a, b}, 2, err);
}

static MwValue call(void *f, const MwValue *items, size_t count, MwError *err)
{
    return mw_call(*(MwValue *)f, items, count, err);
}

static MwValue call_native(void *f, const MwValue *items, size_t count, MwError *err)
{
    return mw_native_call(*(MwValue *)f, items, count, NULL, err);
}

static MwValue map_densely(MwValue f, MwValue sparse, MwError *err)
{
    MwValue dense = mw_to_dense(sparse, err);
    MwValue result = mw_failed(dense) ? dense : mw_broadcast_call(f, &dense, 1, err);
    mw_release(dense);
    return result;
}

MwValue mw_broadcast_call(MwValue f, const MwValue *args, size_t count, MwError *err)
{
    MwValue whole = mw_has_kind(f, MW_NATIVE) ? mw_native_call_dotted(f, args, count, NULL, err)
                                              : mw_call_lifted(f, args, count, err);
    bool is_one_sparse = count == 1 && mw_has_kind(args[0], MW_SPARSE);
    if (mw_is(whole, MW_UNDEFINED))
        whole =
            is_one_sparse ? mw_sparse_map(f, args[0], err) : mw_sparse_lifted(f, args, count, err);
    if (!mw_is(whole, MW_UNDEFINED))
        return whole;
    if (is_one_sparse)
        return map_densely(f, args[0], err);
    return apply(mw_has_kind(f, MW_NATIVE) ? call_native : call, &f, args, count, err);
}
