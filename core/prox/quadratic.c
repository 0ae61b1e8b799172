/* Quadratic functions and affine operators. */
#include "core/prox/quadratic.h"

#include "core/base/interrupt.h"
#include "core/linalg/dense.h"
#include "core/linalg/product.h"
#include "core/linalg/solve.h"
#include "core/linalg/sparse_pattern.h"
#include "core/linalg/vector.h"
#include "core/prox/functions.h"
#include "core/prox/prox_kernels.h"
#include "core/prox/semidefinite.h"
#include "core/prox/system.h"

/* One of the three ways to undo I + γH. */
typedef struct {
    double gamma;
    MwSystem *system;
    double *slope; /* ∇f(0), which serves the system for any γ. */
    MwMatrix inverse;
    MwSparseFactors *sparse;
} Factors;

static void clear(Factors *factors)
{
    mw_system_free(factors->system);
    mw_matrix_release(&factors->inverse);
    mw_sparse_factors_free(factors->sparse);
    *factors = (Factors){.slope = factors->slope};
}

void mw_quadratic_forget(void *cache)
{
    clear(cache);
    mw_buffer_release(((Factors *)cache)->slope);
    mw_free(cache);
}

/* The cache, emptied unless it is for this γ. */
static Factors *factors_of(const MwConvex *f, double gamma, MwError *err)
{
    Factors *factors = f->cache ? f->cache : mw_alloc(1, sizeof *factors, err);
    ((MwConvex *)f)->cache = factors;
    if (factors && factors->gamma != gamma) {
        clear(factors);
        factors->gamma = gamma;
    }
    return factors;
}

static bool find_slope(const MwConvex *f, MwPoint shape, Factors *factors, MwError *err)
{
    double *zero = mw_alloc(shape.n, sizeof *zero, err);
    double *slope = zero ? mw_buffer_new(shape.n, err) : NULL;
    if (slope && mw_convex_grad(f, mw_point_like(shape, zero), slope, err))
        factors->slope = slope;
    else
        mw_buffer_release(slope);
    mw_free(zero);
    return factors->slope != NULL;
}

/* p = (I + γH)⁻¹(x − γ∇f(0)). */
bool mw_quadratic_prox(const MwConvex *f, bool is_symmetric, MwPoint x, double gamma, double *p,
                       MwError *err)
{
    Factors *factors = factors_of(f, gamma, err);
    if (factors && !factors->system)
        factors->system =
            mw_system_new(x.n, 1, &(MwHessianPart){f->map, gamma, is_symmetric}, 1, err);
    if (!factors || !factors->system || !(factors->slope || find_slope(f, x, factors, err)))
        return false;
    mw_proximal.mix(p, 1, x.at, -gamma, factors->slope, x.n);
    return mw_system_solve(factors->system, p, 1e-15, err);
}

static bool apply(const MwConvex *f, MwPoint x, double *g, MW_UNUSED MwError *err)
{
    mw_map_times(f->map, x.at, g);
    for (size_t i = 0; i < x.n; i++)
        g[i] += mw_data_at(f->a, i);
    return true;
}

static bool quadratic_value(const MwConvex *f, MwPoint x, double *value, MwError *err)
{
    double *g = mw_buffer_new(x.n, err);
    if (!g)
        return false;
    mw_map_times(f->map, x.at, g);
    *value = 0;
    for (size_t i = 0; i < x.n; i++)
        *value += x.at[i] * (g[i] / 2 + mw_data_at(f->a, i));
    mw_buffer_release(g);
    return true;
}

static bool quadratic_prox(const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    return mw_quadratic_prox(f, true, x, gamma, p, err);
}

const MwConvexKind mw_quadratic_kind = {"quadratic",     MW_SMOOTH | MW_IS_QUADRATIC,
                                        quadratic_value, apply,
                                        quadratic_prox,  .free_cache = mw_quadratic_forget};

/* αI + βM + δM' */
static MwSparse *sparse_blend(const MwSparse *m, double alpha, double beta, double delta,
                              MwError *err)
{
    MwTriplets triplets;
    if (!mw_triplets_new(&triplets, 2 * mw_sparse_count(m) + m->cols, err))
        return NULL;
    for (size_t j = 0; j < m->cols; j++) {
        mw_triplets_add(&triplets, j, j, alpha);
        for (size_t k = m->start[j]; k < m->start[j + 1]; k++) {
            mw_triplets_add(&triplets, m->row[k], j, beta * m->value[k]);
            mw_triplets_add(&triplets, j, m->row[k], delta * m->value[k]);
        }
    }
    return mw_triplets_finish(&triplets, m->rows, m->cols, err);
}

static bool dense_blend(const MwMap *map, double alpha, double beta, double delta, MwMatrix *out,
                        MwError *err)
{
    size_t n = map->rows;
    MwMatrix m = {0};
    bool ok = mw_map_dense(map, &m, err) && mw_matrix_new(out, n, n, err);
    for (size_t j = 0; ok && j < n && (ok = mw_interrupt_check(err)); j++)
        for (size_t i = 0; i < n; i++)
            out->data[i + j * n] =
                alpha * (i == j) + beta * m.data[i + j * n] + delta * m.data[j + i * n];
    mw_matrix_release(&m);
    return mw_matrix_keep_if(ok, out);
}

/* Monotonicity keeps the inverse of I + γM within norm 1, so it is safe to form. */
static bool invert(const MwMap *map, Factors *factors, MwError *err)
{
    enum { SMALL = 200 };
    if (map->sparse && map->rows > SMALL) {
        MwSparse *shifted = sparse_blend(map->sparse, 1, factors->gamma, 0, err);
        factors->sparse = shifted ? mw_sparse_factors_new(shifted, false, err) : NULL;
        mw_sparse_release(shifted);
        return factors->sparse != NULL;
    }
    MwMatrix shifted = {0};
    bool ok = dense_blend(map, 1, factors->gamma, 0, &shifted, err) &&
              mw_matrix_inverse(shifted, &factors->inverse, err);
    mw_matrix_release(&shifted);
    return ok;
}

static bool resolve(const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    Factors *factors = factors_of(f, gamma, err);
    if (!factors || !(factors->inverse.data || factors->sparse || invert(f->map, factors, err)))
        return false;
    double *rhs = factors->sparse ? p : mw_buffer_new(x.n, err);
    if (!rhs)
        return false;
    mw_data_mix(rhs, 1, x.at, -gamma, f->a, x.n);
    if (factors->sparse)
        return mw_sparse_factors_solve(factors->sparse, p, err);
    mw_matrix_times(factors->inverse, rhs, p);
    mw_buffer_release(rhs);
    return true;
}

const MwConvexKind mw_matrix_operator_kind = {
    .name = "Mx + b",
    .traits = MW_SMOOTH | MW_IS_OPERATOR | MW_LACKS_VALUE,
    .grad = apply,
    .prox = resolve,
    .free_cache = mw_quadratic_forget,
};

/* (M + M')/2, which is all that x'Mx sees. */
static MwMap *symmetric_part(MwMap *M, MwError *err)
{
    if (mw_map_is_symmetric(M))
        return mw_map_share(M);
    MwMatrix dense = {0};
    MwSparse *sparse = M->sparse ? sparse_blend(M->sparse, 0, 0.5, 0.5, err) : NULL;
    if (!M->sparse)
        dense_blend(M, 0, 0.5, 0.5, &dense, err);
    return mw_map_new(dense, sparse, err);
}

static MwConvex *with_square(const MwConvexKind *kind, MwMap *map, MwData c, MwError *err)
{
    bool is_function = kind == &mw_quadratic_kind, monotone;
    MwConvex *f = mw_convex_new(kind, err);
    if (!f)
        return NULL;
    f->size = map->rows;
    MwMap *part = NULL;
    bool ok = map->rows == map->cols ||
              mw_fail(err, "the matrix must be square, and is %zu×%zu", map->rows, map->cols);
    ok = ok && mw_convex_hold(f, &f->a, c, is_function ? "c" : "b", false, err) &&
         (part = symmetric_part(map, err));
    if (ok) {
        f->map = mw_map_share(is_function ? part : map);
        ok = mw_is_semidefinite(part, f->map, &monotone, err);
    }
    mw_map_release(part);
    if (ok && !monotone) {
        mw_error_set(err, is_function
                              ? "Q is not positive semidefinite, so the function is not convex"
                              : "the operator is not monotone: x'Mx is negative for some x");
        ok = mw_fail_hint(err,
                          "iterate runs a scheme that needs neither convexity nor monotonicity");
    }
    return mw_convex_keep_if(ok, f);
}

MwConvex *mw_operator_matrix(MwMap *M, MwData c, MwError *err)
{
    return with_square(&mw_matrix_operator_kind, M, c, err);
}

MwConvex *mw_function_quadratic(MwMap *Q, MwData c, MwError *err)
{
    return with_square(&mw_quadratic_kind, Q, c, err);
}
