/* The inverse of a Hessian that has fewer examples than features, through those examples. */
#ifndef MW_LEARN_WOODBURY_H
#define MW_LEARN_WOODBURY_H

#include "core/learn/curvature.h"

typedef struct {
    const MwCurvature *curvature;
    double *factor; /* One block with the vectors, which are by example. */
    double *roots, *lean, *room;
    double stiffness; /* Of the intercept. */
} MwWoodbury;

/* What it costs to make, in sweeps; or infinity where the examples are sparse or too many. */
double mw_woodbury_cost(const MwCurvature *curvature);

/* Borrows the curvature, which lists its rows. Free it even after a failure. */
bool mw_woodbury_make(MwWoodbury *w, const MwCurvature *curvature, MwError *err);
void mw_woodbury_free(MwWoodbury *w);

/* z ≈ H⁻¹r. It loses as many digits as H has above the identity. */
void mw_woodbury_solve(const MwWoodbury *w, const double *r, double *z);

#endif
