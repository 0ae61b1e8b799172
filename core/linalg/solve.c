#include "core/linalg/solve.h"

#include <float.h>

#include "core/linalg/blas.h"
#include "core/linalg/decompose.h"
#include "core/linalg/dense.h"
#include "core/linalg/units.h"
#include "core/linalg/vector.h"

/* Below this order LU is as fast, and with no square roots it keeps simple answers exact. */
enum { LEAST_CHOLESKY = 64 };

bool mw_solve_refuse_singular(size_t n, MwError *err)
{
    mw_error_set(err, "this %zu×%zu matrix is singular, to working precision", n, n);
    return mw_fail_hint(err, "its columns are linearly dependent: see rank(A); pinv(A) * b is the "
                             "least-squares solution of least norm");
}

static bool is_triangular(MwMatrix a, bool upper)
{
    for (size_t j = 0; j < a.cols; j++) {
        const double *column = mw_matrix_column(a, j);
        if (mw_vector_norm1(upper ? column + j + 1 : column, upper ? a.rows - j - 1 : j) != 0)
            return false;
    }
    return true;
}

static bool substitute(MwMatrix a, bool upper, MwMatrix x, MwError *err)
{
    for (size_t i = 0; i < a.rows; i++)
        if (a.data[i + i * a.rows] == 0)
            return mw_solve_refuse_singular(a.rows, err);
    return mw_blas_triangular_solve(mw_block_of(a), upper ? MW_TRIANGLE_UPPER : MW_TRIANGLE_LOWER,
                                    mw_block_of(x), err);
}

/* A pivot is lost when it is no more than the rounding error of the sum that made it. This does not
 * depend on the units of the rows and columns, as a condition number would. */
static bool is_lost(double pivot, double terms, size_t n)
{
    return fabs(pivot) <= 2 * (double)n * DBL_EPSILON * terms;
}

static bool has_lost_pivot(MwMatrix lu)
{
    for (size_t k = 0, n = lu.rows; k < n; k++) {
        const double *u = mw_matrix_column(lu, k);
        /* No entry of L exceeds 1, so its row, which is slow to read, is seldom needed. */
        if (!is_lost(u[k], mw_vector_norm1(u, k), n))
            continue;
        double terms = 0;
        for (size_t j = 0; j < k; j++)
            terms += fabs(lu.data[k + j * n] * u[j]);
        if (is_lost(u[k], terms, n))
            return true;
    }
    return false;
}

static bool try_cholesky(MwMatrix a, MwMatrix x, bool *solved, MwError *err)
{
    MwMatrix l = mw_matrix_share(a);
    bool ok = mw_matrix_own(&l, err) && mw_blas_cholesky(mw_block_of(l), solved, err);
    for (size_t k = 0, n = a.rows; k < n && ok && *solved; k++)
        *solved = !is_lost(l.data[k + k * n] * l.data[k + k * n], a.data[k + k * n], n);
    ok = ok && (!*solved || mw_blas_cholesky_solve(mw_block_of(l), mw_block_of(x), err));
    mw_matrix_release(&l);
    return ok;
}

static bool factorise(MwMatrix a, MwLu *factors, MwError *err)
{
    bool regular = false;
    *factors = (MwLu){mw_matrix_share(a), mw_alloc(a.rows, sizeof(int), err)};
    return factors->pivots && mw_matrix_own(&factors->lu, err) &&
           mw_blas_lu(mw_block_of(factors->lu), factors->pivots, &regular, err);
}

bool mw_lu_regular(MwMatrix a, MwLu *factors, MwError *err)
{
    return factorise(a, factors, err) &&
           (!has_lost_pivot(factors->lu) || mw_solve_refuse_singular(a.rows, err));
}

void mw_lu_free(MwLu *factors)
{
    mw_matrix_release(&factors->lu);
    mw_free(factors->pivots);
}

/* An equation in large units would win every pivot, and drown the others. X is not shared. */
static bool eliminate(MwMatrix a, MwMatrix x, bool is_identity, MwError *err)
{
    MwLu factors = {0};
    MwMatrix even = mw_matrix_share(a), units = {0};
    bool ok = mw_units_find(a, true, 1e4, &units, err) &&
              (!units.data ||
               (mw_units_apply(&even, true, units, err) && mw_units_apply(&x, true, units, err))) &&
              mw_lu_regular(even, &factors, err);
    MwBlock lu = mw_block_of(factors.lu);
    ok = ok && (is_identity && !units.data
                    ? mw_blas_lu_invert(lu, factors.pivots, mw_block_of(x), err)
                    : mw_blas_lu_solve(lu, factors.pivots, false, mw_block_of(x), err));
    mw_lu_free(&factors);
    mw_matrix_release(&even);
    mw_matrix_release(&units);
    return ok;
}

static bool solve_in_place(MwMatrix a, MwMatrix x, bool is_identity, MwError *err)
{
    bool upper = is_triangular(a, true), solved = false;
    if (upper || is_triangular(a, false))
        return substitute(a, upper, x, err);
    if (a.rows >= LEAST_CHOLESKY && a.data[0] > 0 && mw_matrix_is_symmetric(a, 0) &&
        !try_cholesky(a, x, &solved, err))
        return false;
    return solved || eliminate(a, x, is_identity, err);
}

bool mw_matrix_solve(MwMatrix a, MwMatrix b, MwMatrix *x, MwError *err)
{
    if (a.rows != a.cols)
        return mw_matrix_least_squares(a, b, x, err);
    *x = mw_matrix_share(b);
    return mw_matrix_keep_if(mw_matrix_check_finite(a, err) && mw_matrix_own(x, err) &&
                                 solve_in_place(a, *x, false, err),
                             x);
}

bool mw_matrix_inverse(MwMatrix a, MwMatrix *inverse, MwError *err)
{
    return mw_matrix_check_finite(a, err) && mw_matrix_identity(inverse, a.rows, a.rows, err) &&
           mw_matrix_keep_if(solve_in_place(a, *inverse, true, err), inverse);
}

bool mw_matrix_determinant(MwMatrix a, double *fraction, double *exponent, MwError *err)
{
    MwLu factors = {0};
    bool triangular = is_triangular(a, true) || is_triangular(a, false);
    bool ok = triangular || factorise(a, &factors, err);
    const double *entries = triangular ? a.data : factors.lu.data;
    *fraction = 1;
    *exponent = 0;
    for (size_t k = 0; k < a.rows && ok; k++) {
        bool exchanged = !triangular && (size_t)factors.pivots[k] != k + 1;
        int own = 0, carried = 0;
        double pivot = frexp(entries[k + k * a.rows], &own);
        *fraction = frexp(*fraction * (exchanged ? -pivot : pivot), &carried) + 0.0;
        *exponent += own + carried;
    }
    mw_lu_free(&factors);
    return ok;
}
