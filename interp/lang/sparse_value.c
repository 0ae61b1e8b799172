/* Sparse matrices under entry-wise operations, which run the dense kernels on the stored values. */
#include "interp/lang/sparse_value.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/sparse_pattern.h"
#include "interp/lang/algebra_shape.h"
#include "interp/lang/operations.h"
#include "interp/lang/relations.h"
#include "interp/lang/vm/lifted.h"

MwValue mw_sparse_wrap(MwSparse *matrix, MwError *err)
{
    MwSparseValue *value = matrix ? mw_pool_take(sizeof *value, err) : NULL;
    if (!value) {
        mw_sparse_release(matrix);
        return MW_FAILED;
    }
    *value = (MwSparseValue){.object = {.owners = 1, .kind = MW_SPARSE}, .matrix = matrix};
    return mw_value(value);
}

static MwValue densely(MwOp op, MwValue a, MwValue b, MwError *err)
{
    MwValue left = mw_has_kind(a, MW_SPARSE) ? mw_to_dense(a, err) : mw_retain(a);
    if (mw_failed(left))
        return left;
    MwValue right = mw_has_kind(b, MW_SPARSE) ? mw_to_dense(b, err) : mw_retain(b);
    MwValue result = mw_failed(right) ? right : mw_broadcast(op, left, right, err);
    mw_release(left);
    mw_release(right);
    return result;
}

/* Takes C, and gives it the values op(a, b) at the places of the entries of S, which may be C. */
static MwSparse *apply(MwOp op, MwOperands operands, MwSparse *c, const MwSparse *s,
                       const double *a, const double *b, MwError *err)
{
    enum { STRIDE = 1 << 20 };
    size_t count = mw_sparse_count(s), a_step = operands != MW_ONE_RUN;
    size_t b_step = operands != MW_RUN_ONE;
    bool ok = true;
    for (size_t at = 0; ok && at < count; at += STRIDE) {
        const double *x = a + at * a_step, *y = b + at * b_step;
        size_t n = mw_size_min(STRIDE, count - at);
        size_t done = mw_entrywise.run[op][operands](c->value + at, x, y, n);
        ok = done == n ? mw_interrupt_check(err)
                       : mw_op_refuse(op, x[done * a_step], y[done * b_step], err);
    }
    if (ok)
        mw_sparse_take_pattern(c, s);
    if (ok && mw_sparse_resize(c, mw_sparse_count(c), err))
        return c;
    mw_sparse_release(c);
    return NULL;
}

MwSparse *mw_sparse_combine(MwOp op, const MwSparse *a, const MwSparse *b, MwError *err)
{
    double *other = NULL;
    MwSparse *c = mw_sparse_align(a, b, &other, err);
    if (c)
        c = apply(op, MW_RUN_RUN, c, c, c->value, other, err);
    mw_free(other);
    return c;
}

static MwSparse *with_sparse(MwOp op, MwValue a, MwValue b, MwLayout shape, MwError *err)
{
    MwSparse *left = mw_sparse_spread(mw_as_sparse(a), shape.rows, shape.cols, err);
    MwSparse *right = left ? mw_sparse_spread(mw_as_sparse(b), shape.rows, shape.cols, err) : NULL;
    MwSparse *c = right ? mw_sparse_combine(op, left, right, err) : NULL;
    mw_sparse_release(left);
    mw_sparse_release(right);
    return c;
}

static MwSparse *with_scalar(MwOp op, const MwSparse *s, double x, bool sparse_first, MwError *err)
{
    MwSparse *c = mw_sparse_new(s->rows, s->cols, mw_sparse_count(s), err);
    if (!c || !mw_op_is_binary(op))
        return c ? apply(op, MW_RUN_RUN, c, s, s->value, s->value, err) : NULL;
    return sparse_first ? apply(op, MW_RUN_ONE, c, s, s->value, &x, err)
                        : apply(op, MW_ONE_RUN, c, s, &x, s->value, err);
}

/* The entries of S, with a stored zero wherever `extra` has one, both spread to the shape. */
static MwSparse *widened(MwSparse *s, MwSparse *extra, MwLayout shape, MwError *err)
{
    double *unused = NULL;
    MwSparse *left = mw_sparse_spread(s, shape.rows, shape.cols, err);
    MwSparse *right = left ? mw_sparse_spread(extra, shape.rows, shape.cols, err) : NULL;
    MwSparse *c = NULL;
    if (right)
        c = mw_sparse_count(right) ? mw_sparse_align(left, right, &unused, err)
                                   : mw_sparse_copy(left, err);
    mw_free(unused);
    mw_sparse_release(left);
    mw_sparse_release(right);
    return c;
}

/* `background` is what the operation makes of D and zero. */
static MwSparse *with_dense(MwOp op, MwSparse *s, MwMatrix d, MwMatrix background,
                            bool sparse_first, MwLayout shape, MwError *err)
{
    MwSparse *extra = mw_sparse_from_dense(background, err);
    MwSparse *c = extra ? widened(s, extra, shape, err) : NULL;
    mw_sparse_release(extra);
    double *other = c ? mw_alloc_aligned(mw_sparse_count(c), sizeof *other, err) : NULL;
    if (!other) {
        mw_sparse_release(c);
        return NULL;
    }
    for (size_t j = 0; j < c->cols; j++) {
        const double *column = mw_matrix_column(d, d.cols == 1 ? 0 : j);
        for (size_t k = c->start[j]; k < c->start[j + 1]; k++)
            other[k] = column[d.rows == 1 ? 0 : c->row[k]];
    }
    c = apply(op, MW_RUN_RUN, c, c, sparse_first ? c->value : other,
              sparse_first ? other : c->value, err);
    mw_free(other);
    return c;
}

/* A NaN among zeros, as from dividing an empty row by its sum, does not make the result dense. */
static bool is_blank(MwValue background)
{
    if (mw_is_scalar(background))
        return mw_as_scalar(background) == 0;
    const MwArray *array = mw_as_array(background);
    for (size_t k = 0; k < array->count; k++)
        if (fabs(array->data[k]) > 0)
            return false;
    return true;
}

static MwLayout broadcast_shape(MwValue a, MwValue b)
{
    MwLayout left = mw_layout_of(a), right = mw_layout_of(b);
    return (MwLayout){left.rows == 1 ? right.rows : left.rows,
                      left.cols == 1 ? right.cols : left.cols, MW_MATRIX};
}

/* A sparse row or column that scales a matrix would fill it if it were spread. */
static bool only_scales(MwOp op, MwValue factor, MwValue other)
{
    if (!mw_op_is_binary(op) || !mw_has_kind(factor, MW_SPARSE) || !mw_has_kind(other, MW_SPARSE))
        return false;
    MwLayout own = mw_layout_of(factor), shape = broadcast_shape(factor, other);
    return (op == MW_MULTIPLY || op == MW_DIVIDE || op == MW_AND) &&
           (own.rows != shape.rows || own.cols != shape.cols);
}

static MwValue scale_by_thin(MwOp op, MwValue a, MwValue b, bool thin_first, MwError *err)
{
    MwValue thin = mw_to_dense(thin_first ? a : b, err);
    MwValue result = mw_failed(thin) ? thin
                                     : mw_sparse_broadcast(op, thin_first ? thin : a,
                                                           thin_first ? b : thin, err);
    mw_release(thin);
    return result;
}

static MwValue zero_or_itself(MwValue operand)
{
    return mw_has_kind(operand, MW_SPARSE) ? mw_typed_like(mw_number(0), operand) : operand;
}

/* S ± D and D ± S for one shape: the background is right wherever S stores nothing. It takes that.
 */
static MwValue add_stored(MwOp op, MwValue a, MwValue b, MwValue background)
{
    bool sparse_first = mw_has_kind(a, MW_SPARSE);
    const MwSparse *s = mw_as_sparse(sparse_first ? a : b);
    double sign = op == MW_SUBTRACT && !sparse_first ? -1 : 1;
    for (size_t j = 0; j < s->cols; j++)
        for (size_t k = s->start[j]; k < s->start[j + 1]; k++)
            mw_matrix_column(mw_as_matrix(background), j)[s->row[k]] += sign * s->value[k];
    return background;
}

MwValue mw_sparse_broadcast(MwOp op, MwValue a, MwValue b, MwError *err)
{
    if (only_scales(op, a, b) || only_scales(op, b, a))
        return scale_by_thin(op, a, b, !only_scales(op, b, a), err);
    b = mw_op_is_binary(op) ? b : MW_FALSE;
    MwValue background = mw_broadcast(op, zero_or_itself(a), zero_or_itself(b), err);
    if (mw_failed(background) || !is_blank(background)) {
        MwLayout x = mw_layout_of(a), y = mw_layout_of(b);
        if (op <= MW_SUBTRACT && mw_has_kind(background, MW_MATRIX) && x.rows == y.rows &&
            x.cols == y.cols)
            return add_stored(op, a, b, background);
        mw_release(background);
        return densely(op, a, b, err);
    }
    bool sparse_first = mw_has_kind(a, MW_SPARSE);
    MwSparse *s = mw_as_sparse(sparse_first ? a : b), *c = NULL;
    MwValue other = sparse_first ? b : a;
    if (mw_is_scalar(other))
        c = with_scalar(op, s, mw_as_scalar(other), sparse_first, err);
    else if (mw_has_kind(other, MW_SPARSE))
        c = with_sparse(op, a, b, broadcast_shape(a, b), err);
    else
        c = with_dense(op, s, mw_as_matrix(other), mw_as_matrix(background), sparse_first,
                       broadcast_shape(a, b), err);
    MwValue result = mw_typed_like(mw_sparse_wrap(c, err), background);
    mw_release(background);
    return result;
}

MwValue mw_sparse_with_values(const MwSparse *pattern, MwValue values, MwError *err)
{
    size_t count = mw_sparse_count(pattern);
    MwSparse *c = NULL;
    if (mw_is_dense(values) && mw_as_array(values)->count == count)
        c = mw_sparse_new(pattern->rows, pattern->cols, count, err);
    else if (!mw_failed(values))
        mw_error_set(err, "a function on a sparse matrix must give a number for each entry");
    if (c) {
        memcpy(c->value, mw_as_array(values)->data, count * sizeof(double));
        mw_sparse_take_pattern(c, pattern);
    }
    mw_release(values);
    return mw_sparse_wrap(c, err);
}

/* The places at which any of the matrices has an entry. */
static MwSparse *joint_pattern(const MwValue *args, size_t count, MwError *err)
{
    MwSparse *joint = NULL;
    for (size_t k = 0; k < count; k++) {
        if (!mw_has_kind(args[k], MW_SPARSE))
            continue;
        MwSparse *own = mw_as_sparse(args[k]), *before = joint;
        joint = before ? widened(before, own, mw_layout_of(args[k]), err) : mw_sparse_share(own);
        mw_sparse_release(before);
        if (!joint)
            break;
    }
    return joint;
}

/* A matrix's entries at those places, as a vector; or a scalar itself. */
static MwValue entries_at(const MwSparse *joint, MwValue operand, MwError *err)
{
    if (!mw_has_kind(operand, MW_SPARSE))
        return operand;
    const MwSparse *own = mw_as_sparse(operand);
    double *spread = NULL;
    MwSparse *aligned = own == joint ? NULL : mw_sparse_align(joint, own, &spread, err);
    MwValue entries = own == joint || aligned
                          ? mw_vector_of(aligned ? spread : own->value, mw_sparse_count(joint), err)
                          : MW_FAILED;
    mw_free(spread);
    mw_sparse_release(aligned);
    return mw_typed_like(entries, operand);
}

enum { MOST_MAPPED = 4 };

static MwValue map_stored(MwValue f, const MwValue *args, size_t count, MwError *err)
{
    MwSparse *joint = joint_pattern(args, count, err);
    MwValue entries[MOST_MAPPED];
    size_t made = 0;
    while (joint && made < count && !mw_failed(entries[made] = entries_at(joint, args[made], err)))
        made++;
    MwValue result =
        joint && made == count
            ? mw_sparse_with_values(joint, mw_broadcast_call(f, entries, count, err), err)
            : MW_FAILED;
    while (made)
        mw_release(entries[--made]);
    mw_sparse_release(joint);
    return result;
}

/* Takes the background, which is f of the zeros. */
static MwValue map_if_blank(MwValue f, const MwValue *args, size_t count, MwValue background,
                            MwError *err)
{
    if (!mw_is_object(background) && !mw_is_scalar(background))
        return mw_failed(background) ? background : MW_UNDEFINED;
    bool blank = mw_is_scalar(background) && mw_as_scalar(background) == 0;
    MwValue result =
        blank ? mw_typed_like(map_stored(f, args, count, err), background) : MW_UNDEFINED;
    mw_release(background);
    return result;
}

MwValue mw_sparse_map(MwValue f, MwValue sparse, MwError *err)
{
    MwValue zero = zero_or_itself(sparse);
    return map_if_blank(f, &sparse, 1, mw_call(f, &zero, 1, err), err);
}

MwValue mw_sparse_lifted(MwValue f, const MwValue *args, size_t count, MwError *err)
{
    size_t matrices = 0;
    for (size_t k = 0; k < count; k++) {
        if (k == MOST_MAPPED || !(mw_is_scalar(args[k]) || mw_has_kind(args[k], MW_SPARSE)))
            return MW_UNDEFINED;
        matrices += !mw_is_scalar(args[k]);
    }
    if (!matrices || !mw_layout_common(args, count, &(MwLayout){0}))
        return MW_UNDEFINED;
    static const double none[MW_FEWEST_LIFTED];
    MwValue zeros[MOST_MAPPED];
    bool ok = true;
    for (size_t k = 0; k < count; k++) {
        zeros[k] = !ok || mw_is_scalar(args[k])
                       ? zero_or_itself(args[k])
                       : mw_typed_like(mw_vector_of(none, MW_COUNT(none), err), args[k]);
        ok &= !mw_failed(zeros[k]);
    }
    MwValue images = ok ? mw_call_lifted(f, zeros, count, err) : MW_FAILED;
    MwValue background = mw_is_object(images) ? mw_array_item(mw_array_as_is(images), 0) : images;
    mw_release(images);
    for (size_t k = 0; k < count; k++)
        mw_release(zeros[k]);
    return map_if_blank(f, args, count, background, err);
}

MwValue mw_sparse_sample(MwValue sparse, MwError *err)
{
    const MwSparse *s = mw_as_sparse(sparse);
    size_t count = mw_sparse_count(s), gap = 0;
    for (size_t j = 0; j < s->cols && gap == j * s->rows; j++)
        while (gap < s->start[j + 1] && s->row[gap] == gap - s->start[j])
            gap++;
    bool has_gap = count < s->rows * s->cols;
    MwArray *entries = mw_array_new(MW_VECTOR, count + has_gap, 1, err);
    if (!entries)
        return MW_FAILED;
    memcpy(entries->data, s->value, gap * sizeof(double));
    memcpy(entries->data + gap + has_gap, s->value + gap, (count - gap) * sizeof(double));
    if (has_gap)
        entries->data[gap] = 0;
    return mw_typed_like(mw_value(entries), sparse);
}

static bool differ(double x, double y, bool nan_is_equal)
{
    return x != y && !(nan_is_equal && isnan(x) && isnan(y));
}

static bool equals_dense(const MwSparse *s, MwMatrix d, bool nan_is_equal)
{
    for (size_t j = 0; j < s->cols; j++)
        for (size_t i = 0, k = s->start[j]; i < s->rows; i++) {
            bool stored = k < s->start[j + 1] && s->row[k] == i;
            if (differ(mw_matrix_column(d, j)[i], stored ? s->value[k++] : 0, nan_is_equal))
                return false;
        }
    return true;
}

/* Whether each stored entry of A is in B too. */
static bool is_within(const MwSparse *a, const MwSparse *b, bool nan_is_equal)
{
    for (size_t j = 0; j < a->cols; j++)
        for (size_t p = a->start[j], q = b->start[j], end = b->start[j + 1]; p < a->start[j + 1];
             p++) {
            while (q < end && b->row[q] < a->row[p])
                q++;
            if (differ(a->value[p], q < end && b->row[q] == a->row[p] ? b->value[q] : 0,
                       nan_is_equal))
                return false;
        }
    return true;
}

bool mw_sparse_equal(MwValue a, MwValue b, bool nan_is_equal)
{
    if (!mw_has_kind(a, MW_SPARSE))
        return equals_dense(mw_as_sparse(b), mw_as_matrix(a), nan_is_equal);
    if (!mw_has_kind(b, MW_SPARSE))
        return equals_dense(mw_as_sparse(a), mw_as_matrix(b), nan_is_equal);
    const MwSparse *x = mw_as_sparse(a), *y = mw_as_sparse(b);
    size_t count = mw_sparse_count(x);
    if (memcmp(x->start, y->start, (x->cols + 1) * sizeof *x->start) == 0 &&
        memcmp(x->row, y->row, count * sizeof *x->row) == 0)
        return mw_entries_equal(x->value, y->value, count, nan_is_equal);
    return is_within(x, y, nan_is_equal) && is_within(y, x, nan_is_equal);
}
