/* The Hessian H = I + Σ h·x·x' of a fit's objective, with no identity on the intercept, and
 * preconditioners that stand in for it. */
#ifndef MW_LEARN_CURVATURE_H
#define MW_LEARN_CURVATURE_H

#include "core/learn/fit.h"

/* The examples whose curvature h matters. */
typedef struct {
    const MwExamples *x;
    uint32_t *rows; /* Or NULL for all. */
    double *h, total;
    size_t count;
    double ridge; /* On the intercept, for when no example holds it. */
} MwCurvature;

/* Free it even after a failure. */
bool mw_curvature_find(MwCurvature *curvature, const MwFit *fit, MwError *err);
void mw_curvature_free(MwCurvature *curvature);

/* Whether the Hessian is small enough to be factored from the start; and whether it may be once
 * conjugate gradients or secants have proved slow. */
bool mw_curvature_is_small(const MwExamples *x);
bool mw_curvature_may_factor(const MwTraining *t);

/* What a factor from so many examples costs, in sweeps. */
double mw_factor_cost(const MwExamples *x, size_t sample);

/* These replace a preconditioner: by a Cholesky factor from about `sample` examples, or by the
 * diagonal of the centred features, in which the examples count `strength` times. */
bool mw_preconditioner_factor(MwPreconditioner *p, const MwCurvature *curvature, size_t sample,
                              MwError *err);
bool mw_preconditioner_diagonal(MwPreconditioner *p, const MwCurvature *curvature, double strength,
                                MwError *err);

/* z ≈ H⁻¹r, where z may be r. */
void mw_precondition(const MwPreconditioner *p, size_t width, const double *r, double *z);

#endif
