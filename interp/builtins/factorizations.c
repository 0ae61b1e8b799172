/* What needs a factorization of a dense matrix. */
#include <float.h>

#include "core/linalg/blas.h"
#include "core/linalg/decompose.h"
#include "core/linalg/dense.h"
#include "core/linalg/solve.h"
#include "core/linalg/vector.h"
#include "interp/builtins/slices.h"
#include "interp/lang/algebra.h"
#include "interp/lang/algebra_factors.h"

static MwValue matrix_value(MwMatrix a, MwError *err)
{
    return mw_dense_value(MW_MATRIX, a, err);
}

static MwValue call_inv(const MwValue *args, MwError *err)
{
    MwMatrix inverse = {0};
    if (mw_is_number(args[0]))
        return mw_number(1 / args[0].number);
    if (!mw_check_square(args[0], err))
        return mw_raise_hint(err,
                             "pinv(A) is the pseudo-inverse, and A \\ b solves by least squares");
    mw_matrix_inverse(mw_as_matrix(args[0]), &inverse, err);
    return matrix_value(inverse, err);
}

static bool determinant(MwValue a, double *fraction, double *exponent, MwError *err)
{
    return mw_check_square(a, err) &&
           mw_matrix_determinant(mw_as_matrix(a), fraction, exponent, err);
}

static MwValue call_det(const MwValue *args, MwError *err)
{
    double fraction = 0, exponent = 0;
    return determinant(args[0], &fraction, &exponent, err)
               ? mw_number(scalbln(fraction, (long)exponent))
               : MW_FAILED;
}

static MwValue call_logdet(const MwValue *args, MwError *err)
{
    double fraction = 0, exponent = 0;
    if (!determinant(args[0], &fraction, &exponent, err))
        return MW_FAILED;
    if (fraction < 0)
        return mw_raise(err, "the determinant is negative, so it has no real logarithm");
    return mw_number(log(2 * fraction) + (exponent - 1) * M_LN2);
}

static MwValue call_eigvals(const MwValue *args, MwError *err)
{
    MwMatrix values = {0};
    if (!mw_check_square(args[0], err))
        return mw_raise_hint(err, "svdvals(A) gives the singular values");
    mw_matrix_eigen(mw_as_matrix(args[0]), &values, NULL, err);
    return mw_dense_value(MW_VECTOR, values, err);
}

static MwValue call_eigen(const MwValue *args, MwError *err)
{
    static const MwFactorsKind kind = {
        "eigenvalues and eigenvectors", {"values", "vectors"}, 2, NULL, NULL, false};
    MwMatrix values, vectors;
    if (!mw_check_square(args[0], err))
        return mw_raise_hint(err, "svd(A) decomposes any matrix");
    if (!mw_matrix_eigen(mw_as_matrix(args[0]), &values, &vectors, err))
        return MW_FAILED;
    return mw_factors_new(
        &kind, (MwValue[]){mw_dense_value(MW_VECTOR, values, err), matrix_value(vectors, err)},
        err);
}

static MwValue call_eigvecs(const MwValue *args, MwError *err)
{
    MwMatrix values = {0}, vectors = {0};
    if (mw_check_square(args[0], err))
        mw_matrix_eigen(mw_as_matrix(args[0]), &values, &vectors, err);
    mw_matrix_release(&values);
    return matrix_value(vectors, err);
}

static MwValue call_svdvals(const MwValue *args, MwError *err)
{
    MwMatrix values = {0};
    mw_matrix_svd(mw_as_matrix(args[0]), false, &values, NULL, NULL, err);
    return mw_dense_value(MW_VECTOR, values, err);
}

static MwValue call_svd(const MwValue *args, MwError *err)
{
    static const MwFactorsKind kind = {"singular value decomposition, A = U * diagm(S) * V'",
                                       {"U", "S", "V", "Vt"},
                                       3,
                                       NULL,
                                       NULL,
                                       false};
    MwMatrix values, u, vt, v = {0};
    if (!mw_matrix_svd(mw_as_matrix(args[0]), mw_is(args[1], MW_TRUE), &values, &u, &vt, err))
        return MW_FAILED;
    mw_matrix_transpose(vt, &v, err);
    return mw_factors_new(&kind,
                          (MwValue[]){matrix_value(u, err), mw_dense_value(MW_VECTOR, values, err),
                                      matrix_value(v, err), matrix_value(vt, err)},
                          err);
}

/* How many singular values pass the tolerances, which follow the matrix in the arguments. */
static size_t count_significant(MwMatrix values, const MwValue *args)
{
    MwLayout shape = mw_layout_of(args[0]);
    double atol = args[1].number;
    double rounding = DBL_EPSILON * (double)mw_size_max(shape.rows, shape.cols);
    double rtol = !mw_is_nothing(args[2]) ? args[2].number : atol > 0 ? 0 : rounding;
    size_t rank = 0;
    while (rank < values.rows && values.data[rank] > fmax(atol, rtol * values.data[0]))
        rank++;
    return rank;
}

static MwValue call_rank(const MwValue *args, MwError *err)
{
    MwMatrix values;
    if (!mw_matrix_svd(mw_as_matrix(args[0]), false, &values, NULL, NULL, err))
        return MW_FAILED;
    size_t rank = count_significant(values, args);
    mw_matrix_release(&values);
    return mw_number((double)rank);
}

static MwValue call_cond(const MwValue *args, MwError *err)
{
    MwMatrix values;
    if (!mw_matrix_svd(mw_as_matrix(args[0]), false, &values, NULL, NULL, err))
        return MW_FAILED;
    double least = values.rows ? values.data[values.rows - 1] : 0;
    double ratio = values.rows == 0 ? 0 : least == 0 ? INFINITY : values.data[0] / least;
    mw_matrix_release(&values);
    return mw_number(ratio);
}

static MwValue call_pinv(const MwValue *args, MwError *err)
{
    MwMatrix values, u, vt, inverse = {0};
    if (!mw_matrix_svd(mw_as_matrix(args[0]), false, &values, &u, &vt, err))
        return MW_FAILED;
    for (size_t j = 0, rank = count_significant(values, args); j < u.cols; j++) {
        double *column = mw_matrix_column(u, j);
        mw_vector_scale(column, j < rank ? 1 / values.data[j] : 0, column, u.rows);
    }
    mw_matrix_multiply(vt, true, u, true, &inverse, err);
    mw_matrix_release(&values);
    mw_matrix_release(&u);
    mw_matrix_release(&vt);
    return mw_dense_value(mw_has_kind(args[0], MW_VECTOR) ? MW_ROW : MW_MATRIX, inverse, err);
}

static MwValue call_nullspace(const MwValue *args, MwError *err)
{
    MwMatrix a = mw_as_matrix(args[0]), values, u, vt, basis;
    if (!mw_matrix_svd(a, a.rows < a.cols, &values, &u, &vt, err))
        return MW_FAILED;
    size_t rank = count_significant(values, args);
    if (mw_matrix_new(&basis, a.cols, a.cols - rank, err))
        for (size_t j = 0; j < basis.cols; j++)
            for (size_t i = 0; i < basis.rows; i++)
                basis.data[i + j * basis.rows] = vt.data[rank + j + i * vt.rows];
    mw_matrix_release(&values);
    mw_matrix_release(&u);
    mw_matrix_release(&vt);
    return matrix_value(basis, err);
}

/* second \ (first \ b), taking b. */
static MwValue solve_twice(MwValue first, MwValue second, MwValue b, MwError *err)
{
    MwValue y = mw_failed(b) ? b : mw_algebra_solve(first, b, err);
    MwValue x = mw_failed(y) ? y : mw_algebra_solve(second, y, err);
    mw_release(b);
    mw_release(y);
    return x;
}

static MwValue solve_cholesky(const MwValue *factors, MwValue b, MwError *err)
{
    return solve_twice(factors[0], factors[1], mw_retain(b), err);
}

/* Release L even after a failure. A difference from the transpose that is mere rounding passes. */
static bool factor_cholesky(MwMatrix a, MwMatrix *l, bool *symmetric, bool *definite, MwError *err)
{
    *l = (MwMatrix){0};
    *definite = false;
    *symmetric = mw_matrix_is_symmetric(a, 1e-13);
    return !*symmetric || (mw_matrix_triangle(a, false, 0, l, err) &&
                           mw_blas_cholesky(mw_block_of(*l), definite, err));
}

static MwValue dense_cholesky(MwValue matrix, MwError *err);

static const MwFactorsKind cholesky_kind = {
    "Cholesky factorization, A = L * U", {"L", "U"}, 2, solve_cholesky, dense_cholesky, true};

static MwValue dense_cholesky(MwValue matrix, MwError *err)
{
    MwMatrix a = mw_as_matrix(matrix), l = {0}, u = {0};
    bool symmetric = false, definite = false;
    bool ok = mw_check_square(matrix, err) && mw_matrix_check_finite(a, err) &&
              factor_cholesky(a, &l, &symmetric, &definite, err);
    if (ok && !definite) {
        mw_error_set(err, "the matrix is not %s", symmetric ? "positive definite" : "symmetric");
        mw_error_hint(err, "%s",
                      symmetric ? "minimum(eigvals(A)) must be above 0"
                                : "(A + A') / 2 is its symmetric part");
    }
    if (!mw_matrix_keep_if(ok && definite && mw_matrix_transpose(l, &u, err), &l))
        return MW_FAILED;
    return mw_factors_new(&cholesky_kind, (MwValue[]){matrix_value(l, err), matrix_value(u, err)},
                          err);
}

static MwValue call_cholesky(const MwValue *args, MwError *err)
{
    return mw_factors_of(&cholesky_kind, args[0], err);
}

static MwValue call_isposdef(const MwValue *args, MwError *err)
{
    MwMatrix l;
    bool symmetric = false, definite = false;
    bool ok = factor_cholesky(mw_as_matrix(args[0]), &l, &symmetric, &definite, err);
    mw_matrix_release(&l);
    return ok ? mw_boolean(definite) : MW_FAILED;
}

static MwValue solve_lu(const MwValue *factors, MwValue b, MwError *err)
{
    MwValue rows =
        mw_index(b, (MwValue[]){factors[2], MW_ALL}, mw_has_kind(b, MW_VECTOR) ? 1 : 2, err);
    return solve_twice(factors[0], factors[1], rows, err);
}

/* The order of the rows after these exchanges. */
static MwValue row_order(const int *pivots, size_t n, MwError *err)
{
    MwArray *order = mw_array_new(MW_VECTOR, n, 1, err);
    for (size_t i = 0; order && i < n; i++)
        order->data[i] = (double)i + 1;
    for (size_t i = 0; order && i < n; i++) {
        double moved = order->data[i];
        order->data[i] = order->data[pivots[i] - 1];
        order->data[pivots[i] - 1] = moved;
    }
    return mw_value(order);
}

static MwValue dense_lu(MwValue matrix, MwError *err);

static const MwFactorsKind lu_kind = {
    "LU factorization, A[p, :] = L * U", {"L", "U", "p"}, 3, solve_lu, dense_lu, false};

static MwValue dense_lu(MwValue matrix, MwError *err)
{
    MwLu factors = {0};
    MwMatrix a = mw_as_matrix(matrix), l = {0}, u = {0};
    bool ok = mw_check_square(matrix, err) && mw_matrix_check_finite(a, err) &&
              mw_lu_regular(a, &factors, err) &&
              mw_matrix_triangle(factors.lu, false, 0, &l, err) &&
              mw_matrix_keep_if(mw_matrix_triangle(factors.lu, true, 0, &u, err), &l);
    for (size_t i = 0; ok && i < a.rows; i++)
        l.data[i + i * a.rows] = 1;
    MwValue result = MW_FAILED;
    if (ok)
        result = mw_factors_new(&lu_kind,
                                (MwValue[]){matrix_value(l, err), matrix_value(u, err),
                                            row_order(factors.pivots, a.rows, err)},
                                err);
    mw_lu_free(&factors);
    return result;
}

static MwValue call_lu(const MwValue *args, MwError *err)
{
    return mw_factors_of(&lu_kind, args[0], err);
}

/* Whether some column of A adds no more than rounding to those before it. R then has a tiny number
 * on its diagonal, which substitution would take at its word. */
static bool has_dependent_column(MwMatrix r, size_t rows)
{
    double rounding = 2 * DBL_EPSILON * ((double)r.cols + sqrt((double)rows));
    for (size_t j = 0; j < r.cols; j++)
        if (fabs(r.data[j + j * r.rows]) <=
            rounding * mw_vector_norm2(mw_matrix_column(r, j), j + 1))
            return true;
    return false;
}

static MwValue solve_qr(const MwValue *factors, MwValue b, MwError *err)
{
    MwMatrix r = mw_as_matrix(factors[1]);
    if (r.rows == r.cols && has_dependent_column(r, mw_layout_of(b).rows)) {
        mw_error_set(
            err,
            "the columns of the factorized matrix are linearly dependent, to working precision");
        return mw_raise_hint(err, "pinv(A) * b is the least-squares solution of least norm");
    }
    MwValue y = mw_algebra_product((MwFactor){.value = factors[0], .transposed = true},
                                   (MwFactor){.value = b}, err);
    MwValue x = mw_failed(y) ? y : mw_algebra_solve(factors[1], y, err);
    mw_release(y);
    return x;
}

static MwValue call_qr(const MwValue *args, MwError *err)
{
    static const MwFactorsKind kind = {
        "QR factorization, A = Q * R", {"Q", "R"}, 2, solve_qr, NULL, false};
    MwMatrix q, r;
    if (!mw_matrix_qr(mw_as_matrix(args[0]), &q, &r, err))
        return MW_FAILED;
    return mw_factors_new(&kind, (MwValue[]){matrix_value(q, err), matrix_value(r, err)}, err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "inv(A: number|matrix)",
        .help = "The inverse of a square matrix. To solve a system, A \\ b is faster and more "
                "accurate.",
        .example = "inv([2 0; 0 4])  # expect: [0.5 0; 0 0.25]",
        .call = call_inv,
    },
    {
        .signature = "det(A: matrix)",
        .help = "The determinant.",
        .example = "det([1 2; 3 4])  # expect: -2",
        .call = call_det,
    },
    {
        .signature = "logdet(A: matrix)",
        .help = "The logarithm of the determinant, which stays finite where det overflows.",
        .example = "logdet(10 * eye(400)) ≈ 400 * log(10)  # expect: true",
        .call = call_logdet,
    },
    {
        .signature = "eigvals(A: matrix)",
        .help = "The eigenvalues, ascending. They must be real, as those of a symmetric matrix "
                "are.",
        .example = "eigvals([2 1; 1 2]) ≈ [1, 3]  # expect: true",
        .call = call_eigvals,
    },
    {
        .signature = "eigvecs(A: matrix)",
        .help = "The unit eigenvectors as columns, in the order of eigvals.",
        .example = "abs.(eigvecs([3 0; 0 1]))  # expect: [0 1; 1 0]",
        .call = call_eigvecs,
    },
    {
        .signature = "eigen(A: matrix)",
        .help = "The eigenvalues, ascending, and the unit eigenvectors: the fields values and "
                "vectors.",
        .example = "A = [2 1; 1 2]\n"
                   "λ, V = eigen(A)\n"
                   "A * V ≈ V * diagm(λ)  # expect: true",
        .call = call_eigen,
    },
    {
        .signature = "svdvals(A: array)",
        .help = "The singular values, descending.",
        .example = "svdvals([3 0; 0 -4])  # expect: [4, 3]",
        .call = call_svdvals,
    },
    {
        .signature = "svd(A: array; full: boolean = false)",
        .help = "The singular value decomposition: the fields U, S (descending), V and Vt. With "
                "full=true, U and V are square.",
        .example = "A = [1 2; 3 4; 5 6]\n"
                   "U, S, V = svd(A)\n"
                   "U * diagm(S) * V' ≈ A  # expect: true",
        .call = call_svd,
    },
    {
        .signature = "rank(A: array; atol: number = 0, rtol: number = nothing)",
        .help = "How many singular values exceed both atol and rtol times the greatest. By "
                "default only rounding error is left out.",
        .example = "rank([1 2; 2 4])  # expect: 1",
        .call = call_rank,
    },
    {
        .signature = "cond(A: matrix)",
        .help = "The condition number: the greatest singular value over the least.",
        .example = "cond([8 0; 0 2])  # expect: 4",
        .call = call_cond,
    },
    {
        .signature = "pinv(A: array; atol: number = 0, rtol: number = nothing)",
        .help = "The Moore–Penrose pseudo-inverse, with the tolerances of rank.",
        .example = "pinv([1 1; 1 1]) * [2, 2] ≈ [1, 1]  # expect: true",
        .call = call_pinv,
    },
    {
        .signature = "nullspace(A: array; atol: number = 0, rtol: number = nothing)",
        .help = "An orthonormal basis, as columns, of the solutions of A * x = 0, with the "
                "tolerances of rank.",
        .example = "size(nullspace([1 1 1]), 2)  # expect: 2",
        .call = call_nullspace,
    },
    {
        .signature = "cholesky(A: matrix|sparse)",
        .help = "The triangular factors L and U = L' of a positive definite matrix. F \\ b "
                "solves with them.",
        .example = "cholesky([4 2; 2 10]).L  # expect: [2 0; 1 3]",
        .call = call_cholesky,
    },
    {
        .signature = "isposdef(A: matrix)",
        .help = "Whether a matrix is symmetric and positive definite.",
        .example = "isposdef([1 2; 2 1])  # expect: false",
        .call = call_isposdef,
    },
    {
        .signature = "lu(A: matrix|sparse)",
        .help = "The triangular factors L and U of a square matrix, and the order p of its "
                "rows. F \\ b solves with them.",
        .example = "lu([0 2; 3 1]) \\ [4, 5]  # expect: [1, 2]",
        .call = call_lu,
    },
    {
        .signature = "qr(A: array)",
        .help = "Q with orthonormal columns and the upper triangular R, for which A = Q * R. F "
                "\\ b solves by least squares.",
        .example = "Q, R = qr([1 2; 3 4; 5 6])\n"
                   "Q' * Q ≈ eye(2)  # expect: true",
        .call = call_qr,
    },
};

MW_TOPIC("Linear algebra", builtins);
