#include "interp/lang/algebra.h"

#include <stdio.h>

#include "core/base/number.h"
#include "core/linalg/decompose.h"
#include "core/linalg/dense.h"
#include "core/linalg/product.h"
#include "core/linalg/solve.h"
#include "core/linalg/sparse_product.h"
#include "core/linalg/vector.h"
#include "interp/lang/algebra_factors.h"
#include "interp/lang/algebra_shape.h"
#include "interp/lang/operations.h"

static MwLayout factor_shape(MwFactor factor)
{
    MwLayout shape = mw_layout_of(factor.value);
    return factor.transposed ? (MwLayout){shape.cols, shape.rows, MW_MATRIX} : shape;
}

static const char *describe(MwFactor factor, char out[static MW_DESCRIPTION_SIZE])
{
    MwLayout shape = factor_shape(factor);
    if (!factor.transposed)
        return mw_describe(factor.value, out);
    snprintf(out, MW_DESCRIPTION_SIZE, "a %zu×%zu matrix", shape.rows, shape.cols);
    return out;
}

static MW_COLD MwValue refuse_product(MwFactor a, MwFactor b, MwError *err)
{
    char left_text[MW_DESCRIPTION_SIZE], right_text[MW_DESCRIPTION_SIZE];
    mw_error_set(err, "cannot multiply %s by %s", describe(a, left_text), describe(b, right_text));
    MwLayout left = factor_shape(a), right = factor_shape(b);
    MwKind first = mw_kind(a.value), second = mw_kind(b.value);
    bool same = left.rows == right.rows && left.cols == right.cols;
    const char *dotted = same ? ", and .* multiplies entry by entry" : "";
    if (first == MW_VECTOR && second == MW_VECTOR)
        return mw_raise_hint(err,
                             "write " MW_LEFT " .* " MW_RIGHT
                             " to multiply entry by entry, or dot(" MW_LEFT ", " MW_RIGHT
                             ") for the inner product%s",
                             same ? "" : "; both need equal lengths");
    if (left.rows == right.rows && left.rows != 1)
        return mw_raise_hint(err, "%s%s",
                             a.transposed || first == MW_ROW
                                 ? "it fits if the left side is not transposed"
                                 : MW_LEFT "' * " MW_RIGHT " fits",
                             dotted);
    if (left.cols == right.cols && left.cols != 1)
        return mw_raise_hint(err, "%s%s",
                             b.transposed || second == MW_ROW
                                 ? "it fits if the right side is not transposed"
                                 : MW_LEFT " * " MW_RIGHT "' fits",
                             dotted);
    if (first == MW_VECTOR && left.rows == right.cols)
        return mw_raise_hint(err, MW_RIGHT " * " MW_LEFT " fits");
    if (left.rows == right.cols && left.rows != 1)
        return mw_raise_hint(err, "it fits in the other order");
    return mw_raise_hint(err, "the left side has %zu column%s, so the right side needs %zu row%s",
                         left.cols, mw_plural(left.cols), left.cols, mw_plural(left.cols));
}

static MwSparse *oriented_sparse(MwFactor factor, MwError *err)
{
    MwSparse *a = mw_as_sparse(factor.value);
    return factor.transposed ? mw_sparse_transpose(a, err) : mw_sparse_share(a);
}

static MwValue sparse_product(MwFactor a, MwFactor b, MwError *err)
{
    MwSparse *left = oriented_sparse(a, err), *right = left ? oriented_sparse(b, err) : NULL;
    MwSparse *product = right ? mw_sparse_multiply(left, right, err) : NULL;
    mw_sparse_release(left);
    mw_sparse_release(right);
    return mw_sparse_wrap(product, err);
}

static MW_NOINLINE MwValue any_product(MwFactor a, MwFactor b, MwError *err)
{
    MwKind first = mw_kind(a.value), second = mw_kind(b.value);
    if (factor_shape(a).cols != factor_shape(b).rows || (first == MW_VECTOR && second == MW_VECTOR))
        return refuse_product(a, b, err);
    if (first == MW_SPARSE && second == MW_SPARSE)
        return sparse_product(a, b, err);
    MwMatrix c = {0};
    if (first == MW_SPARSE)
        mw_sparse_times_matrix(mw_as_sparse(a.value), a.transposed, mw_as_matrix(b.value),
                               b.transposed, &c, err);
    else if (second == MW_SPARSE)
        mw_matrix_times_sparse(mw_as_matrix(a.value), a.transposed, mw_as_sparse(b.value),
                               b.transposed, &c, err);
    else
        mw_matrix_multiply(mw_as_matrix(a.value), a.transposed, mw_as_matrix(b.value), b.transposed,
                           &c, err);
    return mw_dense_value(second == MW_VECTOR ? MW_VECTOR
                          : first == MW_ROW   ? MW_ROW
                                              : MW_MATRIX,
                          c, err);
}

/* Products with a vector come first, since loops over small ones spend their time here. */
MwValue mw_algebra_product(MwFactor a, MwFactor b, MwError *err)
{
    const MwArray *left = mw_as_array(a.value), *right = mw_as_array(b.value);
    if (right->object.kind != MW_VECTOR)
        return any_product(a, b, err);
    if (left->object.kind == MW_ROW && left->count == right->count)
        return mw_number(mw_vector_dot(left->data, right->data, left->count));
    if (left->object.kind != MW_MATRIX || (a.transposed ? left->rows : left->cols) != right->count)
        return any_product(a, b, err);
    MwMatrix y = {a.transposed ? left->cols : left->rows, 1, NULL};
    if (!(y.data = mw_buffer_new(y.rows, err)))
        return MW_FAILED;
    if (a.transposed)
        mw_matrix_transposed_times(left->matrix, right->data, y.data);
    else
        mw_matrix_times(left->matrix, right->data, y.data);
    return mw_dense_value(MW_VECTOR, y, err);
}

MwValue mw_algebra_transpose(MwValue a, MwError *err)
{
    if (mw_has_kind(a, MW_SPARSE))
        return mw_typed_like(mw_sparse_wrap(mw_sparse_transpose(mw_as_sparse(a), err), err), a);
    MwMatrix transpose = {0};
    mw_matrix_transpose(mw_as_matrix(a), &transpose, err);
    return mw_typed_like(mw_dense_value(MW_MATRIX, transpose, err), a);
}

static MwValue solve_dense_side(MwValue a, MwValue b, MwError *err)
{
    MwLayout shape = mw_layout_of(a);
    MwMatrix sides = mw_as_matrix(b), x = {0};
    if (shape.rows != sides.rows) {
        mw_error_set(err, "cannot solve A \\ b for %s and %s", MW_DESCRIBE(a), MW_DESCRIBE(b));
        if (shape.cols == sides.rows)
            return mw_raise_hint(err, MW_LEFT "' \\ " MW_RIGHT " fits");
        return mw_raise_hint(err, "the left side has %zu row%s, so the right side needs %zu too",
                             shape.rows, mw_plural(shape.rows), shape.rows);
    }
    if (!(mw_has_kind(a, MW_SPARSE) ? mw_sparse_solve(mw_as_sparse(a), sides, &x, err)
                                    : mw_matrix_solve(mw_as_matrix(a), sides, &x, err)))
        return MW_FAILED;
    if (!mw_has_kind(a, MW_VECTOR))
        return mw_dense_value(mw_has_kind(b, MW_VECTOR) ? MW_VECTOR : MW_MATRIX, x, err);
    if (!mw_has_kind(b, MW_VECTOR))
        return mw_dense_value(MW_ROW, x, err);
    MwValue multiple = mw_number(x.data[0]);
    mw_matrix_release(&x);
    return multiple;
}

MwValue mw_algebra_solve(MwValue a, MwValue b, MwError *err)
{
    if (mw_is_factors(a))
        return mw_factors_solve(a, b, err);
    if (!mw_has_entries(a) || !(mw_is_array(b) || mw_has_kind(b, MW_SPARSE)))
        return mw_raise(err, "A \\ b needs a matrix, and a vector or matrix, but got %s and %s",
                        MW_DESCRIBE(a), MW_DESCRIBE(b));
    MwValue sides = mw_to_dense(b, err);
    MwValue x = mw_failed(sides) ? sides : solve_dense_side(a, sides, err);
    mw_release(sides);
    return x;
}

static MwValue times(MwValue a, MwValue b, MwError *err)
{
    return mw_algebra_product((MwFactor){a, false}, (MwFactor){b, false}, err);
}

/* By repeated squaring, for an exponent of at least 1. */
static MwValue whole_power(MwValue a, double exponent, MwError *err)
{
    if (exponent == 1)
        return mw_has_kind(a, MW_SPARSE)
                   ? mw_sparse_wrap(mw_sparse_share(mw_as_sparse(a)), err)
                   : mw_dense_value(MW_MATRIX, mw_matrix_share(mw_as_matrix(a)), err);
    bool odd = fmod(exponent, 2) == 1;
    MwValue part = whole_power(a, odd ? exponent - 1 : exponent / 2, err);
    MwValue power = mw_failed(part) ? part : times(part, odd ? a : part, err);
    mw_release(part);
    return power;
}

static MwValue negative_power(MwMatrix a, double exponent, MwError *err)
{
    MwMatrix entries = {0};
    mw_matrix_inverse(a, &entries, err);
    MwValue inverse = mw_dense_value(MW_MATRIX, entries, err);
    MwValue power = mw_failed(inverse) ? inverse : whole_power(inverse, -exponent, err);
    mw_release(inverse);
    return power;
}

/* V Λ^exponent V', as W W' with W = V Λ^(exponent / 2). */
static MwValue fractional_power(MwMatrix a, double exponent, MwError *err)
{
    MwMatrix values = {0}, w = {0}, power = {0};
    bool fits = isfinite(exponent) && mw_matrix_is_symmetric(a, 1e-15);
    if (fits && !mw_matrix_eigen(a, &values, &w, err))
        return MW_FAILED;
    for (size_t j = 0; j < a.cols && fits; j++) {
        fits = values.data[j] >= -1e-15 * (double)a.cols * values.data[a.cols - 1];
        double *column = mw_matrix_column(w, j);
        mw_vector_scale(column, pow(fmax(values.data[j], 0), exponent / 2), column, a.rows);
    }
    if (fits) {
        mw_matrix_multiply(w, false, w, true, &power, err);
    } else {
        mw_error_set(err, "only a symmetric matrix with no negative eigenvalue has the power %s",
                     MW_DIGITS(exponent));
        mw_error_hint(err, "write " MW_LEFT " .^ %s to raise each entry", MW_DIGITS(exponent));
    }
    mw_matrix_release(&values);
    mw_matrix_release(&w);
    return mw_dense_value(MW_MATRIX, power, err);
}

MwValue mw_algebra_power(MwValue a, double exponent, MwError *err)
{
    bool sparse = mw_has_kind(a, MW_SPARSE),
         whole = isfinite(exponent) && exponent == floor(exponent);
    if (!(sparse || mw_has_kind(a, MW_MATRIX)) || mw_layout_of(a).rows != mw_layout_of(a).cols) {
        mw_error_set(err, "^ needs a number or a square matrix, but got %s", MW_DESCRIBE(a));
        return mw_raise_hint(err, "write " MW_LEFT " .^ %s to raise each entry",
                             MW_DIGITS(exponent));
    }
    size_t n = mw_layout_of(a).rows;
    if (whole && exponent > 0)
        return whole_power(a, exponent, err);
    if (exponent == 0 && sparse)
        return mw_sparse_wrap(mw_sparse_diagonal(NULL, n, 0, err), err);
    if (exponent == 0) {
        MwMatrix identity;
        mw_matrix_identity(&identity, n, n, err);
        return mw_dense_value(MW_MATRIX, identity, err);
    }
    MwValue dense = mw_to_dense(a, err);
    if (mw_failed(dense))
        return dense;
    MwValue power = (whole ? negative_power : fractional_power)(mw_as_matrix(dense), exponent, err);
    mw_release(dense);
    return power;
}
