/* Scales are taken at the origin, so that a start far away does not loosen the test. The start
 * serves where the origin tells nothing, or may lie outside a user's function. It may be too far or
 * too steep by any factor, so each test cuts such scales to what the curvature at x bears out. */
#include "core/prox/scales.h"

#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/prox/functions.h"
#include "core/prox/stiffness.h"

double mw_scales_fair_length(const MwConvexProblem *p, const double *g, double *room)
{
    for (size_t j = 0; p->fair && j < p->shape.n; j++)
        room[j] = p->fair[j] * g[j];
    return p->fair ? mw_vector_norm2(room, p->shape.n) : 0;
}

/* g ← x less its prox, which is a subgradient near x. */
static bool find_pull(const MwConvex *f, MwPoint x, double *g, MwError *err)
{
    if (!mw_convex_prox(f, x, 1, g, err))
        return false;
    mw_proximal.mix(g, 1, x.at, -1, g, x.n);
    return true;
}

/* The length of a subgradient at x, or near it. */
static bool find_force(const MwConvex *f, MwPoint x, double *g, double *force, MwError *err)
{
    bool by_gradient = mw_convex_is(f, MW_IS_FINITE | MW_LACKS_PROX);
    if (!(by_gradient ? mw_convex_grad : find_pull)(f, x, g, err))
        return false;
    *force = mw_vector_norm2(g, x.n);
    return true;
}

/* Whether the term's force came from the start, and only its prox can tell it elsewhere. */
static bool is_probed_by_prox(const MwSummand *term)
{
    return mw_summand_is_rough(term, NULL) && !term->map && !mw_convex_is(term->f, MW_IS_SET) &&
           (mw_convex_is(term->f, MW_HAS_GUEST) || !mw_convex_is(term->f, MW_IS_FINITE));
}

/* --- Before the run --- */

static void note_force(MwConvexProblem *p, const MwSummand *term, double force)
{
    p->force = fmax(p->force, force);
    if (is_probed_by_prox(term))
        p->prox_force = fmax(p->prox_force, force);
}

/* Also gives its gradient at the origin, and the length of that. */
static bool note_first_loss(MwConvexProblem *p, const MwSummand *term, double *g, double *force,
                            MwError *err)
{
    size_t m = term->shape.n;
    double *zero = mw_alloc(2 * m, sizeof *zero, err);
    bool ok = zero && mw_convex_grad(term->f, mw_point(zero, m), zero + m, err);
    p->first_loss = term;
    p->first_slope = ok ? mw_vector_norm2(zero + m, m) : 0;
    p->is_coarse &= mw_map_suits_coarse(term->map);
    if (ok && p->is_coarse)
        ok = mw_map_make_coarse(term->map, zero + m, g, err);
    else if (ok)
        mw_map_transposed_times(term->map, zero + m, g);
    memcpy(p->first_gradient, g, p->shape.n * sizeof *g);
    *force = mw_vector_norm2(g, p->shape.n);
    mw_free(zero);
    return ok;
}

static double finite_part(double x)
{
    return isfinite(x) ? x : 0;
}

/* A start next to the minimum has hardly any gradient, so there the curvature tells. */
static bool measure_guest(MwConvexProblem *p, const MwSummand *term, MwError *err)
{
    double force, stiffness = 0;
    if (!find_force(term->whole, p->shape, p->room + p->shape.n, &force, err) ||
        (p->length > 0 && mw_convex_is(term->whole, MW_IS_SMOOTH) &&
         !mw_stiffness_of_leaf(term->whole, p->shape, 1, &stiffness, err)))
        return false;
    note_force(p, term, term->scale * finite_part(fmax(force, 1e-6 * stiffness * p->length)));
    return true;
}

/* The subgradients of a norm are as long at the start as anywhere, so its force is firm too. */
static bool measure_term(MwConvexProblem *p, const MwSummand *term, bool at_start, MwError *err)
{
    const MwConvex *f = term->whole;
    MwPoint at = at_start ? p->shape : mw_point_like(p->shape, p->room);
    double *g = p->room + at.n, force = 0, value = 0;
    bool is_smooth = mw_convex_is(f, MW_IS_SMOOTH), is_finite = mw_convex_is(f, MW_IS_FINITE);
    if (!(term->map && is_smooth && !p->first_loss ? note_first_loss(p, term, g, &force, err)
                                                   : find_force(f, at, g, &force, err)) ||
        (mw_problem_has_values(p) && !mw_convex_value(f, at, &value, err)))
        return false;
    if (is_finite)
        p->fair_force = fmax(p->fair_force, term->scale * mw_scales_fair_length(p, g, g + at.n));
    bool cancels = !is_smooth && term->map && force < 16 * DBL_EPSILON * term->map->length;
    force = cancels ? 0 : term->scale * finite_part(force);
    note_force(p, term, force);
    if (!at_start || (is_finite && !is_smooth))
        p->firm_force = fmax(p->firm_force, force);
    p->magnitude += term->scale * fabs(finite_part(value));
    return true;
}

static bool measure_terms(MwConvexProblem *p, bool at_start, MwError *err)
{
    p->magnitude = 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        if (mw_convex_is(term->whole, MW_IS_SET))
            continue;
        if (mw_convex_is(term->whole, MW_HAS_GUEST) ? !at_start && !measure_guest(p, term, err)
                                                    : !measure_term(p, term, at_start, err))
            return false;
    }
    return true;
}

/* From the first matrix. A quadratic's diagonal has the squares of such lengths. */
static void find_fair_weights(MwConvexProblem *p, double *weights)
{
    const MwSummand *term = p->terms.at, *end = term + p->terms.count;
    while (term < end && !term->map && term->f->kind != &mw_quadratic_kind)
        term++;
    if (term == end || p->goal != MW_GOAL_RESIDUAL ||
        !mw_map_is_uneven(term->whole->map, MW_HIDING_RATIO))
        return;
    for (size_t j = 0; j < p->shape.n; j++) {
        weights[j] =
            term->map ? term->map->lengths[j] : sqrt(fabs(mw_map_diagonal(term->f->map, j)));
        weights[j] = weights[j] > 0 ? 1 / weights[j] : 0;
    }
    p->fair = weights;
}

/* About how far a first step from the origin would go, or 1. */
static double guess_length(const MwConvexProblem *p, double force)
{
    double curvature = 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++)
        if (term->whole->kind == &mw_quadratic_kind)
            curvature += term->scale * mw_map_typical_gain(term->f->map);
    double length = p->magnitude > 0 ? p->magnitude / force : force / curvature;
    return length > 0 && isfinite(length) ? length : 1;
}

/* The least length of a row or column that is not 0. */
static double shortest_line(const MwMap *map, double *squares)
{
    double least = 1;
    memset(squares, 0, map->rows * sizeof *squares);
    for (size_t j = 0; j < map->cols && !mw_interrupted; j++) {
        MwLine line = mw_map_column(map, j);
        for (size_t k = 0; k < line.count; k++) {
            double entry = line.value[k] / map->shortest;
            squares[line.index ? line.index[k] : k] += entry * entry;
        }
    }
    for (size_t i = 0; i < map->rows; i++)
        least = squares[i] > 0 ? fmin(least, squares[i]) : least;
    return map->shortest * sqrt(least);
}

/* A kink may hide all of a term's force, as that of tv does at a flat point. An entry of its
 * subgradient can still be as large as its factor. Only the weakest such force is a safe scale, and
 * a term without kinks may be weaker than any. */
static void note_kinks(MwConvexProblem *p)
{
    double force = INFINITY, fair_force = INFINITY;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        if (mw_convex_is(term->f, MW_IS_SET) || (term->map && term->map->length == 0))
            continue;
        if (!mw_convex_is(term->f, MW_IS_FINITE) ||
            mw_convex_is(term->f, MW_IS_SMOOTH | MW_HAS_GUEST))
            return;
        double own = term->scale * (term->map ? shortest_line(term->map, p->room) : 1);
        force = fmin(force, own);
        if (term->map)
            fair_force = fmin(fair_force, own / term->map->shortest);
    }
    p->firm_force = p->force = finite_part(force);
    p->fair_force = fmax(p->fair_force, finite_part(fair_force));
}

bool mw_scales_measure(MwConvexProblem *p, MwError *err)
{
    find_fair_weights(p, p->first_gradient + 2 * (size_t)p->shape.n);
    p->length = mw_vector_norm2(p->shape.at, p->shape.n);
    if (!measure_terms(p, false, err))
        return false;
    p->is_coarse &= p->first_loss != NULL;
    if (p->length == 0) {
        p->least_length = 1e-6 * (p->length = guess_length(p, p->force));
    } else {
        p->least_length = 1e-6 * fmin(p->length, guess_length(p, p->firm_force));
        p->has_start_values = p->force == 0;
    }
    if (p->has_start_values && !measure_terms(p, true, err))
        return false;
    if (p->force == 0)
        note_kinks(p);
    return mw_interrupt_check(err);
}

/* --- Near a point --- */

/* Finds the forces at the origin, and whether it minimises every term, which leaves the start as
 * the only scale there is. A user's function may fail there, and then it does not. */
static bool ask_origin(MwConvexProblem *p, double *room, MwError *err)
{
    size_t m = p->terms.longest;
    bool solves = true;
    p->origin_force = 0;
    memset(room, 0, m * sizeof *room);
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        bool is_whole = mw_convex_is(term->f, MW_IS_FINITE);
        double force = NAN;
        if (!find_force(is_whole ? term->whole : term->f,
                        mw_point_like(is_whole ? p->shape : term->shape, room), room + m, &force,
                        err) &&
            (err->kind != MW_ERROR_FAULT || !mw_convex_is(term->f, MW_HAS_GUEST)))
            return false;
        solves &= force == 0;
        if (!mw_convex_is(term->f, MW_IS_SET))
            p->origin_force = fmax(p->origin_force, isnan(force) ? INFINITY : term->scale * force);
    }
    p->origin = solves ? MW_ORIGIN_SOLVES : MW_ORIGIN_FAILS;
    return true;
}

/* How much the gradient of the terms that are not rough differs at `near`. `sum` arrives with the
 * one at x. */
static bool find_smooth_change(const MwConvexProblem *p, MwPoint near, double *sum, double *g,
                               double *change, MwError *err)
{
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        if (mw_summand_is_rough(term, NULL))
            continue;
        if (!mw_convex_grad(term->whole, near, g, err))
            return false;
        mw_vector_axpy(sum, -term->scale, g, near.n);
    }
    *change = mw_vector_norm2(sum, near.n);
    return true;
}

/* The most that a prox's pull differs between x and `near`. */
static bool find_prox_change(const MwConvexProblem *p, MwPoint x, MwPoint near, double *g,
                             double *change, MwError *err)
{
    *change = 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        if (!is_probed_by_prox(term))
            continue;
        if (!find_pull(term->f, x, g, err) || !find_pull(term->f, near, g + x.n, err))
            return false;
        *change = fmax(*change, term->scale * mw_point_distance(g, g + x.n, x.n, g));
    }
    return true;
}

/* The probe lies on the way to the start, and so within the domain. It stands for a move to the
 * start or, if that is far, for one as long as x. No start is far from a minimum at the origin, but
 * it can still be steep.
 *
 * A prox may be a projection, whose pull is a distance and no force, so it gives the scale only
 * where no gradient does. A probe cannot see its kinks, and serves only against a far start. */
bool mw_scales_near(const MwConvexProblem *p, const double *x, const double *gradient, double *room,
                    MwScales *scales, MwError *err)
{
    const double reach = 1e-5, far = 10, allowance = 100;
    size_t n = p->shape.n;
    double length = fmax(mw_vector_norm2(x, n), 1e-3 * p->least_length);
    double distance = mw_point_distance(x, p->shape.at, n, room), change;
    bool nears_origin = 1e3 * length < distance;
    *scales = (MwScales){p->force, p->magnitude};
    if (p->origin == MW_ORIGIN_UNASKED && mw_vector_norm2(p->shape.at, n) > 0 &&
        !ask_origin((MwConvexProblem *)p, room, err))
        return false;
    bool ends_at_origin = nears_origin && p->origin == MW_ORIGIN_SOLVES;
    bool is_far = distance > far * length && !ends_at_origin;
    if (is_far && p->has_start_values)
        scales->magnitude *= pow(far * length / distance, 2);
    if (p->goal != MW_GOAL_RESIDUAL || !(distance > 0))
        return true;
    double share = reach * (is_far ? length : fmax(distance, 1e-6 * p->length)) / distance;
    mw_proximal.mix(room, 1, p->shape.at, -1, x, n);
    mw_proximal.mix(room, 1, x, share, room, n);
    MwPoint near = mw_point_like(p->shape, room);
    if (!find_smooth_change(p, near, memcpy(room + n, gradient, n * sizeof *room), room + 2 * n,
                            &change, err) ||
        (change == 0 && is_far &&
         !find_prox_change(p, mw_point_like(near, x), near, room + n, &change, err)))
        return false;
    double local = (is_far ? far : allowance) * change / reach;
    /* The probe finds the greatest curvature, while x may still be far out where f is flat. So the
     * scale is no more than a start from the origin would have, down to what rounding allows. */
    if (p->origin != MW_ORIGIN_UNASKED && !ends_at_origin)
        local = fmin(local, fmax(p->origin_force, local * fmax(1e-6, p->least_length / length)));
    scales->force =
        fmin(p->force, fmax(p->firm_force, change == 0 && !is_far ? p->prox_force : local));
    return true;
}
