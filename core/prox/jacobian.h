/* The matrix M of a sum of monotone terms, which need not be symmetric, and the systems D + M of
 * implicit steps, for a positive diagonal D. An infinite entry of D holds its unknown at 0. */
#ifndef MW_PROX_JACOBIAN_H
#define MW_PROX_JACOBIAN_H

#include "core/linalg/solve.h"
#include "core/prox/summands.h"

/* Whether a term's gradient or value is Mx + b. */
bool mw_summand_is_affine(const MwSummand *term);

/* The sum of the smooth terms at x. `room` has three times the terms' `longest`. */
bool mw_summands_slope(const MwSummands *terms, MwPoint x, double *slope, double *room,
                       MwError *err);

/* The M of the affine terms. */
MwMap *mw_jacobian_of_affine(const MwSummands *terms, size_t n, MwError *err);

/* In nanoseconds as modelled, so that runs repeat. They are infinite if memory would not do. */
typedef struct {
    double factors, solution;
} MwShiftedCost;

MwShiftedCost mw_shifted_dense_cost(size_t n);
bool mw_shifted_cost(const MwSummands *terms, size_t n, MwShiftedCost *cost, MwError *err);

/* The factors of D + M. Start from {0}. */
typedef struct {
    MwLu dense;
    size_t *free; /* The entries that the dense factors are of, and then n. */
    MwSparseFactors *sparse;
} MwShifted;

/* Replaces the factors. Where there are none to working precision, it fails as it does for want of
 * memory, and leaves none. */
bool mw_shifted_factorise(MwShifted *system, const MwMap *M, const double *diagonal, MwError *err);

static inline bool mw_shifted_is_ready(const MwShifted *system)
{
    return system->sparse || system->free;
}

/* x ← (D + M)⁻¹x */
bool mw_shifted_solve(MwShifted *system, double *x, MwError *err);

/* Leaves {0}. */
void mw_shifted_clear(MwShifted *system);

#endif
