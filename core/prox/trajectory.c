/* How a trajectory is followed. Heun's steps and the series cost in proportion to the fastest time
 * scale, and the implicit formulas about the same whatever it is. */
#include "core/prox/functions.h"
#include "core/prox/jacobian.h"
#include "core/prox/methods.h"
#include "core/prox/stiffness.h"

enum { ROWS = 1000 };

/* In nanoseconds as modelled. */
static double cost_of_slope(const MwConvexProblem *p)
{
    return 50 + mw_problem_work(p) * (mw_problem_is_sparse(p) ? 2 : 0.4);
}

/* Whether the path may circle, which takes the implicit formulas many strides a turn. */
static bool may_turn(const MwSummands *terms)
{
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        if (term->f->kind == &mw_matrix_operator_kind && !mw_map_is_symmetric(term->f->map))
            return true;
    return false;
}

/* A usual run has some thousand strides, a hundred factorisations and a few dozen Jacobians. A
 * user's function may have kinks. */
static bool beats_explicit(const MwConvexProblem *p, double slopes, bool *beats, MwError *err)
{
    const double least_gain = 2e6;
    const MwSummands *terms = &p->terms;
    bool is_affine = mw_series_fits(terms);
    double slope = cost_of_slope(p), budget = slopes * slope - least_gain;
    *beats = !mw_problem_has(p, MW_HAS_GUEST) && budget > 2000 * slope;
    for (size_t k = 0; k < terms->count; k++)
        *beats &= mw_convex_is(terms->at[k].f, MW_IS_SMOOTH);
    MwShiftedCost cost = mw_shifted_dense_cost(p->shape.n);
    if (*beats && is_affine && !mw_shifted_cost(terms, p->shape.n, &cost, err))
        return false;
    double jacobians = is_affine ? 0 : 30.0 * p->shape.n * slope;
    *beats &= 2000 * (slope + cost.solution) + 100 * cost.factors + jacobians < budget;
    return true;
}

/* Steps of a twentieth of the fastest time scale. Where that would take too long, the stiff terms
 * go backward, which is stable at any step. */
static void plan_heun(MwConvexProblem *p, double span)
{
    const double fewest = 1e4, most = 1e6;
    double steps = fewest * fmax(1, ceil(20 * span / fewest));
    for (size_t k = 0; steps > 20 * most && k < p->terms.count; k++)
        if (!mw_convex_is(p->terms.at[k].f, MW_LACKS_PROX))
            p->terms.at[k].side = MW_BACKWARD;
    p->horizon_steps = (size_t)(steps > 20 * most ? 10 * fewest : fmin(steps, most));
    p->step.constant = p->horizon / (double)p->horizon_steps;
}

bool mw_trajectory_plan(MwConvexProblem *p, MwError *err)
{
    double stiffness;
    if (!mw_stiffness_forward(&p->terms, p->shape, &stiffness, err))
        return false;
    double span = stiffness * p->horizon;
    bool has_series = mw_series_fits(&p->terms) && span <= 1e5, is_implicit = false;
    double slopes = has_series ? 12 * span : 2 * fmax(1e4, 20 * span);
    bool turns = may_turn(&p->terms);
    if (!p->is_explicit && !(span <= 1e5 && turns) && !beats_explicit(p, slopes, &is_implicit, err))
        return false;
    p->may_go_explicit = is_implicit && !(turns && mw_series_fits(&p->terms));
    if (is_implicit || has_series) {
        p->method = is_implicit ? mw_bdf : mw_series;
        p->horizon_steps = ROWS;
        p->step.constant = fmin(p->horizon, 2 / stiffness);
    } else {
        plan_heun(p, span);
    }
    return true;
}
