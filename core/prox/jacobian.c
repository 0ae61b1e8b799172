#include "core/prox/jacobian.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/dense.h"
#include "core/linalg/sparse_pattern.h"
#include "core/lp/supernodes.h"
#include "core/prox/functions.h"
#include "core/prox/hessian.h"

/* Up to this order a matrix is taken as dense. */
enum { SMALL = 100 };

bool mw_summand_is_affine(const MwSummand *term)
{
    return mw_summand_is_quadratic(term) || term->whole->kind == &mw_matrix_operator_kind;
}

bool mw_summands_slope(const MwSummands *terms, MwPoint x, double *slope, double *room,
                       MwError *err)
{
    double *own = room + terms->longest, *pulled = own + terms->longest;
    memset(slope, 0, x.n * sizeof *slope);
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++) {
        if (!mw_convex_is(term->f, MW_IS_SMOOTH))
            continue;
        if (!mw_convex_grad(term->f, mw_summand_image(term, x.at, room), own, err))
            return false;
        mw_summand_pull_back(term, term->scale, own, slope, x.n, pulled);
    }
    return true;
}

/* --- M --- */

/* An operator's matrix is a part as it stands, just as a symmetric one is. */
static MwHessianPart *list_parts(const MwSummands *terms, size_t n, MwHessian *h, bool *is_sparse,
                                 MwError *err)
{
    MwHessianPart *parts = mw_alloc(terms->count + 1, sizeof *parts, err);
    if (!parts)
        return NULL;
    *h = (MwHessian){n, mw_round_curvature(terms), parts,
                     .count = mw_hessian_list_parts(terms, parts)};
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        if (term->whole->kind == &mw_matrix_operator_kind)
            parts[h->count++] = (MwHessianPart){term->whole->map, term->scale, true};
    *is_sparse = n > SMALL;
    for (size_t k = 0; k < h->count && *is_sparse; k++)
        if (!mw_hessian_stays_sparse(parts[k], is_sparse, err)) {
            mw_free(parts);
            return NULL;
        }
    return parts;
}

static MwMatrix form_dense(const MwHessian *h, MwError *err)
{
    MwMatrix sum = {0};
    bool ok = mw_matrix_filled(&sum, h->n, h->n, 0, err);
    for (size_t i = 0; ok && i < h->n; i++)
        sum.data[i * (h->n + 1)] = h->alpha;
    for (const MwHessianPart *part = h->parts; ok && part < h->parts + h->count; part++)
        ok = part->is_symmetric || mw_hessian_add_dense(part, true, sum, err);
    if (ok)
        mw_matrix_mirror_lower(sum);
    for (const MwHessianPart *part = h->parts; ok && part < h->parts + h->count; part++)
        ok = !part->is_symmetric || mw_hessian_add_dense(part, true, sum, err);
    mw_matrix_keep_if(ok, &sum);
    return sum;
}

MwMap *mw_jacobian_of_affine(const MwSummands *terms, size_t n, MwError *err)
{
    MwHessian h;
    bool is_sparse;
    MwHessianPart *parts = list_parts(terms, n, &h, &is_sparse, err);
    MwSparse *sparse = parts && is_sparse ? mw_hessian_form(&h, err) : NULL;
    MwMatrix dense = parts && !is_sparse ? form_dense(&h, err) : (MwMatrix){0};
    mw_free(parts);
    return sparse || dense.data ? mw_map_new(dense, sparse, err) : NULL;
}

/* --- Costs --- */

static MwShiftedCost cost_of(double entries, double factors, double solution)
{
    bool fits = 40 * entries < (double)mw_memory_budget();
    return fits ? (MwShiftedCost){factors, solution} : (MwShiftedCost){INFINITY, INFINITY};
}

MwShiftedCost mw_shifted_dense_cost(size_t n)
{
    double entries = (double)n * (double)n;
    return cost_of(entries, 1000 + entries * (5 + 0.012 * (double)n), 100 + 0.3 * entries);
}

/* L and U have about the entries of Cholesky's factor for M + M'. */
static bool find_sparse_cost(const MwHessian *h, MwShiftedCost *cost, MwError *err)
{
    double *other = NULL, n = (double)h->n;
    MwSupernodes plan = {0};
    MwSparse *m = mw_hessian_form(h, err), *turned = m ? mw_sparse_transpose(m, err) : NULL;
    MwSparse *pattern = turned ? mw_sparse_align(m, turned, &other, err) : NULL;
    bool ok = pattern && mw_supernodes_order(&plan, pattern, err);
    *cost = cost_of(plan.entries, 50 * n + 40 * plan.entries + 0.1 * plan.multiplications,
                    10 * n + 3 * plan.entries);
    mw_supernodes_free(&plan);
    mw_free(other);
    mw_sparse_release(pattern);
    mw_sparse_release(turned);
    mw_sparse_release(m);
    return ok;
}

bool mw_shifted_cost(const MwSummands *terms, size_t n, MwShiftedCost *cost, MwError *err)
{
    MwHessian h;
    bool is_sparse;
    MwHessianPart *parts = list_parts(terms, n, &h, &is_sparse, err);
    *cost = mw_shifted_dense_cost(n);
    bool ok = parts && (!is_sparse || find_sparse_cost(&h, cost, err));
    mw_free(parts);
    return ok;
}

/* --- D + M --- */

void mw_shifted_clear(MwShifted *system)
{
    mw_lu_free(&system->dense);
    mw_free(system->free);
    mw_sparse_factors_free(system->sparse);
    *system = (MwShifted){0};
}

/* M stores its whole diagonal. */
static bool factorise_sparse(MwShifted *system, const MwMap *M, const double *diagonal,
                             MwError *err)
{
    const MwSparse *m = M->sparse;
    MwSparse *shifted = mw_sparse_copy(m, err);
    for (size_t j = 0; shifted && j < m->cols; j++)
        shifted->value[mw_sparse_search(m, j, j)] +=
            isinf(diagonal[j]) ? 1e30 * M->longest : diagonal[j];
    system->sparse = shifted ? mw_sparse_factors_new(shifted, false, err) : NULL;
    mw_sparse_release(shifted);
    return system->sparse != NULL;
}

/* D may range over many powers of ten, so no estimate of the condition is asked for. */
static bool factorise_dense(MwShifted *system, MwMatrix m, const double *diagonal, MwError *err)
{
    size_t n = 0, *free = system->free = mw_alloc(m.rows + 1, sizeof *free, err);
    if (!free)
        return false;
    for (size_t i = 0; i <= m.rows; i++)
        if (i == m.rows || !isinf(diagonal[i]))
            free[n++] = i;
    MwLu *factors = &system->dense;
    if (!mw_matrix_new(&factors->lu, n - 1, n - 1, err) ||
        !(factors->pivots = mw_alloc(n--, sizeof(int), err)))
        return false;
    for (size_t j = 0; j < n && !mw_interrupted; j++) {
        double *column = mw_matrix_column(factors->lu, j);
        for (size_t i = 0; i < n; i++)
            column[i] = mw_matrix_column(m, free[j])[free[i]];
        column[j] += diagonal[free[j]];
    }
    bool is_regular = true;
    return mw_interrupt_check(err) &&
           (!n || mw_blas_lu(mw_block_of(factors->lu), factors->pivots, &is_regular, err)) &&
           (is_regular || mw_solve_refuse_singular(n, err));
}

bool mw_shifted_factorise(MwShifted *system, const MwMap *M, const double *diagonal, MwError *err)
{
    mw_shifted_clear(system);
    bool ok = M->sparse ? factorise_sparse(system, M, diagonal, err)
                        : factorise_dense(system, M->dense, diagonal, err);
    if (!ok)
        mw_shifted_clear(system);
    return ok;
}

bool mw_shifted_solve(MwShifted *system, double *x, MwError *err)
{
    if (system->sparse)
        return mw_sparse_factors_solve(system->sparse, x, err);
    const MwLu *dense = &system->dense;
    size_t n = dense->lu.rows, *free = system->free;
    for (size_t k = 0; k < n; k++)
        x[k] = x[free[k]];
    if (n &&
        !mw_blas_lu_solve(mw_block_of(dense->lu), dense->pivots, false, mw_block(x, n, 1), err))
        return false;
    for (size_t i = free[n]; i-- > 0;)
        x[i] = n && free[n - 1] == i ? x[--n] : 0;
    return true;
}
