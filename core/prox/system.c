/* Three ways: Cholesky of H; for one wide matrix, Cholesky of αI + wKK' and the identity
 * H⁻¹ = (I − wK'(αI + wKK')⁻¹K)/α; and for large sparse ones, the conjugate gradients of ladder.h.
 */
#include "core/prox/system.h"

#include "core/base/keep.h"
#include "core/linalg/blas.h"
#include "core/linalg/vector.h"
#include "core/prox/ladder.h"
#include "core/prox/prox_kernels.h"

struct MwSystem {
    size_t n, count;
    double alpha;
    MwHessianPart *parts;
    MwMatrix factor;  /* Of n rows, or of fewer for a wide matrix, or not made. */
    MwLadder *ladder; /* In its place. */
    double *image;    /* Room for K x, with a wide matrix. */
    double *room;     /* Three vectors for a ladder, and otherwise one. */
};

void mw_system_free(MwSystem *system)
{
    if (!system)
        return;
    mw_matrix_release(&system->factor);
    mw_ladder_release(system->ladder);
    mw_free(system->parts);
    mw_free(system->image);
    mw_free(system->room);
    mw_free(system);
}

/* Each diagonal entry grows by a few roundings, and by more if the factorisation needs it. */
static bool factorise(MwSystem *s, size_t order, MwError *err)
{
    enum { MOST_TRIES = 5 };
    bool definite = false;
    double growth = s->alpha > 0 ? 0 : 1e-13;
    for (int tries = 0; !definite && tries < MOST_TRIES; tries++) {
        mw_matrix_release(&s->factor);
        if (!mw_matrix_filled(&s->factor, order, order, 0, err))
            return false;
        for (size_t k = 0; k < s->count; k++)
            if (!mw_hessian_add_dense(&s->parts[k], s->count > 2, s->factor, err))
                return false;
        for (size_t i = 0; i < order; i++) {
            double *entry = &s->factor.data[i + i * order];
            *entry = *entry + s->alpha > 0 ? *entry * (1 + growth) + s->alpha : 1;
        }
        if (!mw_blas_cholesky(mw_block_of(s->factor), &definite, err))
            return false;
        growth = fmax(1e-13, 100 * growth);
    }
    return definite || mw_fail(err, "the quadratic terms are not convex");
}

MwSystem *mw_system_new(size_t n, double alpha, const MwHessianPart *parts, size_t count,
                        MwError *err)
{
    MwSystem *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (MwSystem){n, count, alpha, .parts = mw_duplicate(parts, count, sizeof *parts, err)};
    size_t rows = 0, entries = 0;
    for (size_t k = 0; k < count; k++) {
        rows = mw_size_max(rows, parts[k].map->rows);
        entries += mw_map_entries(parts[k].map);
    }
    size_t order = count == 1 && alpha > 0 && rows < n ? rows : n;

    /* A solve by the factors costs order² operations, and a dozen iterations 24 for each entry. */
    bool direct = count && (double)order * (double)order <= 1e5 + 24 * (double)entries &&
                  (order <= 4000 || order * order <= entries);
    bool climbs = count && !direct;
    bool ok = s->parts && (s->image = mw_alloc(order < n ? order : 0, sizeof *s->image, err)) &&
              (s->room = mw_alloc(climbs ? 3 * n : n, sizeof *s->room, err)) &&
              (!direct || factorise(s, order, err)) &&
              (!climbs ||
               (s->ladder = mw_ladder_new(&(MwHessian){n, alpha, parts, .count = count}, err)));
    return MW_KEEP_IF(ok, s, mw_system_free);
}

/* x ← (L L')⁻¹x. For one vector, two plain passes down the columns beat the library's call. */
static void substitute(MwMatrix l, double *x)
{
    size_t n = l.rows;
    for (size_t j = 0; j < n; j++) {
        const double *column = mw_matrix_column(l, j);
        x[j] /= column[j];
        mw_proximal.mix(x + j + 1, 1, x + j + 1, -x[j], column + j + 1, n - j - 1);
    }
    for (size_t j = n; j-- > 0;) {
        const double *column = mw_matrix_column(l, j);
        x[j] = (x[j] - mw_vector_dot(column + j + 1, x + j + 1, n - j - 1)) / column[j];
    }
}

bool mw_system_solve(MwSystem *system, double *x, double tolerance, MwError *err)
{
    const MwSystem *s = system;
    if (!s->count) {
        mw_vector_scale(x, s->alpha > 0 ? 1 / s->alpha : 1, x, s->n);
    } else if (s->ladder) {
        return mw_ladder_solve(s->ladder, x, tolerance, s->room, err);
    } else if (s->factor.rows == s->n) {
        substitute(s->factor, x);
    } else {
        mw_map_times(s->parts->map, x, s->image);
        substitute(s->factor, s->image);
        mw_map_transposed_times(s->parts->map, s->image, s->room);
        mw_proximal.mix(x, 1 / s->alpha, x, -s->parts->weight / s->alpha, s->room, s->n);
    }
    return true;
}
