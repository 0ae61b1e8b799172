/* The Newton system H·d = −g, for H = I + Σ h·x·x' with no identity on the intercept.
 *
 * With few features H is factored, from all the examples where that is cheap and otherwise from a
 * sample, which then preconditions conjugate gradients. With many, its diagonal does, until a solve
 * has cost as much as a factor would, by the features or by the examples. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/learn/woodbury.h"
#include "core/linalg/conjugate_gradients.h"
#include "core/linalg/vector.h"

enum { SHORT_ROW = 32, SAMPLE_PER_FEATURE = 12, MOST_ITERATIONS = 400, GRACE = 5 };

typedef struct {
    const MwFit *fit;
    MwCurvature curvature;
    MwPreconditioner preconditioner;
    MwWoodbury woodbury; /* In its place, if it has a factor. */
    size_t products;
} System;

/* The number of examples that the factor is made from. */
static size_t sample_size(const MwCurvature *c)
{
    size_t length = c->x->entries / c->x->rows;
    size_t size = mw_size_max(SAMPLE_PER_FEATURE * (c->x->cols + 1), 4 * c->count / (length + 1));
    bool cheap = length <= SHORT_ROW || c->count * length * length <= 1 << 24;
    return cheap || 2 * size >= c->count ? c->count : size;
}

static double weigh_by_curvature(void *context, size_t first, size_t count, double *scores)
{
    const double *h = ((const MwCurvature *)context)->h + first;
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        scores[k] *= h[k];
    return 0;
}

static bool multiply(MwCurvature *s, const double *p, double *product, MwError *err)
{
    MwSweep sweep = {.rows = s->rows,
                     .count = s->count,
                     .plane = p,
                     .weigh = weigh_by_curvature,
                     .context = s,
                     .sum = product};
    if (!mw_interrupt_check(err) || !mw_examples_sweep(s->x, &sweep, NULL, err))
        return false;
    mw_vector_axpy(product, 1, p, s->x->cols);
    product[s->x->cols] += s->ridge * p[s->x->cols];
    return true;
}

/* Rough solutions are the quickest way while they work, but where a few eigenvalues dwarf the rest
 * they never reach those. So the tolerance falls with each step that gains little. */
static double care_of(const MwFit *fit)
{
    return ldexp(1, -(int)mw_size_min(mw_size_max(fit->slow_steps, GRACE) - GRACE, 20));
}

static void precondition(const System *s, const double *r, double *z)
{
    if (s->woodbury.factor)
        mw_woodbury_solve(&s->woodbury, r, z);
    else
        mw_precondition(&s->preconditioner, mw_fit_width(s->fit), r, z);
}

/* Solves H·d = g. One vector holds in turn the product and the preconditioned residual. */
static bool iterate(System *s, const double *g, double enough, double *d, MwError *err)
{
    size_t n = mw_fit_width(s->fit);
    double *r = mw_alloc_aligned(3 * n, sizeof *r, err);
    if (!r)
        return false;
    double *q = r + n, care = care_of(s->fit);
    MwGradients cg = {n, d, memcpy(r, g, n * sizeof *r), .d = q + n};
    mw_gradients_start(&cg);
    precondition(s, r, q);
    double size = mw_gradients_turn(&cg, q);
    double goal = (s->preconditioner.factored || s->woodbury.factor ? 0.01 : 0.1) * size * care;
    double plain_goal = mw_vector_dot(g, g, n) * care / 4;
    bool ok = true;
    for (; s->products < MOST_ITERATIONS && size > 0; s->products++) {
        if (!(ok = multiply(&s->curvature, cg.d, q, err)) || !mw_gradients_move(&cg, q))
            break;
        precondition(s, r, q);
        size = mw_gradients_turn(&cg, q);
        /* The gap feels the plain residual, which the preconditioned one hides in large columns. */
        if (size <= fmax(goal, enough) &&
            mw_vector_dot(r, r, n) <= (size <= goal ? plain_goal : fmin(enough, plain_goal)))
            break;
    }
    mw_free(r);
    return ok;
}

/* Of a factor by the features. */
static double cost_of_factor(const System *s)
{
    const MwCurvature *c = &s->curvature;
    return mw_curvature_may_factor(s->fit->training) ? mw_factor_cost(c->x, sample_size(c))
                                                     : INFINITY;
}

/* Most eigenvalues of a wide H are exactly 1, and the plain diagonal would scatter them, so it is
 * taken at a fraction of its strength. */
static bool prepare(System *s, MwError *err)
{
    const double strength = 0.1;
    const MwCurvature *c = &s->curvature;
    double by_features = cost_of_factor(s), by_examples = mw_woodbury_cost(c);
    if (!s->fit->factors || isinf(fmin(by_features, by_examples)))
        return mw_preconditioner_diagonal(&s->preconditioner, c, strength, err);
    if (by_examples + 4 * (double)c->count / (double)c->x->rows < by_features - 1)
        return mw_woodbury_make(&s->woodbury, c, err);
    return mw_preconditioner_factor(&s->preconditioner, c, sample_size(c), err);
}

bool mw_hessian_solve(MwFit *fit, double enough, double *direction, MwError *err)
{
    System s = {.fit = fit};
    const MwCurvature *c = &s.curvature;
    bool ok = mw_curvature_find(&s.curvature, fit, err) && prepare(&s, err);
    if (ok && s.preconditioner.factored && sample_size(c) == c->count)
        precondition(&s, fit->gradient, direction);
    else
        ok = ok && iterate(&s, fit->gradient, enough, direction, err);
    double sweeps = (double)(s.products * c->count) / (double)c->x->rows;
    fit->factors |= ok && sweeps > 0.7 * fmin(cost_of_factor(&s), mw_woodbury_cost(c));
    mw_vector_scale(direction, -1, direction, mw_fit_width(fit));
    mw_curvature_free(&s.curvature);
    mw_woodbury_free(&s.woodbury);
    mw_free(s.preconditioner.numbers);
    return ok;
}
