/* The certificate of a convex problem. Each term f(Kx) gets a point z near Kx and a subgradient y
 * there, from its gradient or its prox, so that f ≥ f(z) + y'(· − z) whatever the method did.
 *
 * The residual is how far ΣK'y is from 0 and each z from Kx, relative to their parts. Short
 * columns of K would hide in it, so where there are any it is also taken in units of their lengths.
 *
 * The lower bound keeps one term g whole, the closer, and puts those planes for the others. The
 * minimum of that sum is c − g*(u), where c = Σ f(z) − y'z and u = −ΣK'y. It is finite if g has a
 * finite conjugate or is a bounded set. If g is a norm and no term is ever negative, the planes are
 * scaled by the s ≤ 1 that brings u within the dual ball, and the bound is s·c. With only the sets'
 * planes, a bound above 0 proves that the sets have no common point. */
#include <float.h>
#include <string.h>

#include "core/linalg/vector.h"
#include "core/prox/algebra.h"
#include "core/prox/functions.h"
#include "core/prox/graph_terms.h"
#include "core/prox/problem.h"
#include "core/prox/prox_kernels.h"
#include "core/prox/ray.h"
#include "core/prox/scales.h"
#include "core/prox/variation.h"

enum { BY_SETS = MW_CLOSERS, BOUNDS };

typedef struct {
    const MwSummand *closer;
    double *u, c;
    double curve; /* Σ‖y‖²/2L over the smooth terms, by which scaled planes gain s(1 − s). */
    double size;  /* Of what was added up in c. */
} Bound;

typedef struct {
    const MwConvexProblem *p;
    const MwConvexAnswer *answer;
    double *total, *pulled, *moved, *landed; /* ΣK'y, one K'y, and the chain's two ends. */
    double *smooth; /* The part of ΣK'y from the terms that are not rough. */
    double *image, *y, *z, *room, *duals;
    MwScales scales;
    Bound bounds[BOUNDS];
    double length; /* ‖x‖, but not quite 0. */
    double value, size, penalty, violation, mismatch, force, fair_force;
    double misfit;  /* The length of the first loss's gradient, as a share of that at the origin. */
    double doubt;   /* The most by which the true gradients' sum can differ from `total`. */
    double outside; /* The greatest distance from x to a set. */
    double noise;   /* As much of `size` as the rounding of x may have caused at kinks. */
    double kinks;   /* As much of `size` as they have beyond that. */
    double shrinkage; /* As much of that as draws entries to 0, which no offset can inflate. */
    double excess; /* How far the terms with kinks lie above their planes at x, beyond rounding. */
} Audit;

static bool value_at(const Audit *a, const MwSummand *term, const double *at, double *value,
                     MwError *err)
{
    *value = 0;
    if (!mw_problem_has_values(a->p) || mw_convex_is(term->f, MW_IS_SET))
        return true;
    bool ok = mw_convex_value(term->f, mw_point_like(term->shape, at), value, err);
    *value *= term->scale;
    return ok;
}

static double share(double part, double whole)
{
    return part == 0 ? 0 : part / whole;
}

/* Adds the plane through (z, value) with the slope a->y. With a matrix, a->pulled has K'y. */
static void add_pulled_plane(Audit *a, const MwSummand *term, const double *z, double value)
{
    size_t n = a->p->shape.n, m = term->shape.n;
    const double *pulled = term->map ? a->pulled : a->y;
    mw_vector_axpy(a->total, 1, pulled, n);
    a->force = fmax(a->force, mw_vector_norm2(pulled, n));
    a->fair_force = fmax(a->fair_force, mw_scales_fair_length(a->p, pulled, a->room));
    double slope = mw_vector_norm2(a->y, m), curvature = term->scale * term->f->kind->curvature;
    for (size_t k = 0; k < BOUNDS; k++) {
        Bound *b = &a->bounds[k];
        if (!b->closer || b->closer == term || (k == BY_SETS && !mw_convex_is(term->f, MW_IS_SET)))
            continue;
        mw_vector_axpy(b->u, -1, pulled, n);
        b->c += value - mw_vector_dot(a->y, z, m);
        b->curve += curvature > 0 ? slope * (slope / curvature) / 2 : 0;
        b->size += fabs(value) + slope * mw_vector_norm2(z, m);
    }
}

static void add_plane(Audit *a, const MwSummand *term, const double *z, double value)
{
    if (term->map)
        mw_map_transposed_times(term->map, a->y, a->pulled);
    add_pulled_plane(a, term, z, value);
}

static void add_value(Audit *a, double value)
{
    a->value += value;
    a->size += fabs(value);
}

/* A plane may touch the loss anywhere. At the method's own guess z of Kx its slope is known ahead,
 * so one pass over K gives both products. The residual is charged for the difference. */
static bool audit_at_guess(Audit *a, const MwSummand *term, MwError *err)
{
    MwPoint z = mw_point_like(term->shape, a->answer->image);
    double at_z, at_x;
    if (!mw_convex_grad(term->f, z, a->y, err))
        return false;
    a->misfit = mw_vector_norm2(a->y, z.n) / a->p->first_slope;
    mw_vector_scale(a->y, term->scale, a->y, z.n);
    if (!mw_map_times_both(term->map, a->answer->x, a->image, a->y, a->pulled, err) ||
        !mw_convex_grad(term->f, mw_point_like(z, a->image), a->z, err) ||
        !value_at(a, term, z.at, &at_z, err) || !value_at(a, term, a->image, &at_x, err))
        return false;
    mw_proximal.mix(a->z, term->scale, a->z, -1, a->y, z.n);
    a->doubt = term->map->length * mw_vector_norm2(a->z, z.n);
    add_pulled_plane(a, term, z.at, at_z);
    add_value(a, at_x);
    return true;
}

static bool audit_smooth(Audit *a, const MwSummand *term, MwError *err)
{
    if (term == a->p->first_loss && a->answer->image && !a->p->fair)
        return audit_at_guess(a, term, err);
    double value;
    MwPoint image = mw_summand_image(term, a->answer->x, a->image);
    if (!mw_convex_grad(term->f, image, a->y, err) || !value_at(a, term, image.at, &value, err))
        return false;
    if (term == a->p->first_loss)
        a->misfit = mw_vector_norm2(a->y, image.n) / a->p->first_slope;
    mw_vector_scale(a->y, term->scale, a->y, image.n);
    add_plane(a, term, image.at, value);
    add_value(a, value);
    return true;
}

/* At a kink the distance from Kx to z shows in full, times the term's factor, and so does the
 * rounding of an image of this length. */
static void audit_kink(Audit *a, const MwSummand *term, MwPoint image, const double *z,
                       double length, double at_x, double at_z)
{
    double rounding = 16 * DBL_EPSILON * term->scale * length;
    mw_proximal.mix(a->room, 1, image.at, -1, z, image.n);
    a->excess += fmax(0, at_x - at_z - mw_vector_dot(a->y, a->room, image.n) - rounding -
                             16 * DBL_EPSILON * fabs(at_x));
    a->noise += fmin(fabs(at_x), rounding);
    a->kinks += fmax(fabs(at_x) - rounding, 0);
    if (term->whole->kind == &mw_group_kind || term->whole->kind == &mw_l1_kind)
        a->shrinkage += fmax(at_x - rounding, 0);
}

/* The size of Kx if nothing cancelled in it. A long entry of x adds little in a short column. */
static double reach_of(Audit *a, const MwSummand *term, double norm)
{
    const MwMap *map = term->map;
    const double ratio = MW_HIDING_RATIO;
    double reach = norm * a->length;
    if (!map || !mw_map_is_uneven(map, ratio))
        return reach;
    for (size_t j = 0; j < map->cols; j++)
        a->room[j] = map->lengths[j] * a->answer->x[j];
    return fmin(reach,
                ratio * fmax(mw_vector_norm2(a->room, map->cols), map->shortest * a->length));
}

/* Kx may cancel so far that a small part of its length is many times the width of a bounded set.
 * Then that width, along the way out in a->room, sets the scale. Overwrites a->z and a->image. */
static bool narrow_to_width(Audit *a, const MwSummand *term, double *length, MwError *err)
{
    const double most = 1e4;
    const MwConvex *set = mw_convex_unshifted(term->f);
    MwPoint way = mw_point_like(term->shape, a->room);
    if (!term->map || !mw_convex_is_bounded(set))
        return true;
    if (!mw_convex_maximize(set, way, a->z, err))
        return false;
    mw_vector_scale(a->room, -1, a->room, way.n);
    if (!mw_convex_maximize(set, way, a->image, err))
        return false;
    double width = mw_point_distance(a->z, a->image, way.n, a->room);
    if (width > 0)
        *length = fmin(*length, fmax(most * width / 2, *length / most));
    return true;
}

/* A term that is infinite at Kx counts as it is at the nearest point known. The multiplier says how
 * much the optimum may exceed the value for that. */
static bool audit_rough(Audit *a, const MwSummand *term, MwPoint image, const double *z,
                        double norm, MwError *err)
{
    double at_z, at_x, length = fmax(reach_of(a, term, norm), mw_vector_norm2(z, image.n));
    double apart = mw_point_distance(image.at, z, image.n, a->room), outside = 0;
    a->mismatch = fmax(a->mismatch, share(apart, length));
    if (!value_at(a, term, z, &at_z, err) || !value_at(a, term, image.at, &at_x, err))
        return false;
    add_plane(a, term, z, at_z);
    if (mw_convex_is(term->f, MW_IS_SET)) {
        if (!mw_convex_prox(term->f, image, 1, a->room, err))
            return false;
        outside = mw_point_distance(image.at, a->room, image.n, a->room);
    } else if (at_x == INFINITY && !mw_convex_is(term->f, MW_IS_FINITE)) {
        outside = apart;
        at_x = at_z;
    }
    bool is_outside = outside > 4 * DBL_EPSILON * length;
    if (is_outside && !narrow_to_width(a, term, &length, err))
        return false;
    if (mw_convex_is(term->f, MW_IS_FINITE))
        audit_kink(a, term, image, z, length, at_x, at_z);
    else
        a->violation = fmax(a->violation, share(outside, length));
    a->outside = fmax(a->outside, outside / norm);
    if (is_outside)
        a->penalty += 2 * outside * mw_vector_norm2(a->y, image.n);
    add_value(a, at_x);
    return true;
}

/* The step at which a force of this size moves a point by its own length. */
static double natural_step(double length, double force)
{
    double step = length / force;
    return step > 0 && isfinite(step) ? step : 1;
}

static bool audit_dual(Audit *a, const MwSummand *term, MwError *err)
{
    const MwConvexAnswer *answer = a->answer;
    MwPoint image = mw_summand_image(term, answer->x, a->image);
    const double *given = term == a->p->equations && answer->multipliers ? answer->multipliers
                          : answer->duals ? answer->duals + term->offset
                                          : NULL;
    double norm = term->map ? mw_map_typical_gain(term->map) : 1;
    if (given)
        memcpy(a->y, given, image.n * sizeof *a->y);
    else
        memset(a->y, 0, image.n * sizeof *a->y);
    double force = fmax(mw_vector_norm2(a->y, image.n), a->scales.force / norm);
    if (!mw_summand_ascend(term, image.at, natural_step(norm * a->length, force), a->y, a->z,
                           a->room, err))
        return false;
    return audit_rough(a, term, image, a->z, norm, err);
}

/* One forward–backward step gives the chain the subgradients that best cancel the other terms. */
static bool audit_chain(Audit *a, MwError *err)
{
    const MwResolver *r = &a->p->rough;
    MwPoint x = mw_point_like(a->p->shape, a->answer->x);
    double gamma = natural_step(a->length, fmax(a->force, a->scales.force));
    mw_proximal.mix(a->moved, 1, x.at, -gamma, a->total, x.n);
    if (mw_vector_find_nonfinite(a->moved, x.n) < x.n)
        memcpy(a->moved, x.at, x.n * sizeof *x.at);
    if (!mw_resolver_chain(r, a->moved, gamma, a->landed, a->duals, err))
        return false;
    for (size_t k = 0; k < r->chained; k++) {
        memcpy(a->y, a->duals + r->terms[k]->offset, x.n * sizeof *a->y);
        if (!audit_rough(a, r->terms[k], x, a->landed, 1, err))
            return false;
    }
    return true;
}

static bool audit_terms(Audit *a, MwError *err)
{
    const MwConvexProblem *p = a->p;
    for (size_t k = 0; k < p->terms.count; k++)
        if (!mw_summand_is_rough(&p->terms.at[k], NULL) && !audit_smooth(a, &p->terms.at[k], err))
            return false;
    memcpy(a->smooth, a->total, p->shape.n * sizeof *a->total);
    for (size_t k = p->rough.chained; k < p->rough.count; k++)
        if (!audit_dual(a, p->rough.terms[k], err))
            return false;
    return !p->rough.chained || audit_chain(a, err);
}

/* --- Bounds --- */

/* Where every value is 0, the bound's size is taken from the forces, whose rounding is left in u.
 */
static bool close_bound(Audit *a, size_t sort, double *lower, MwError *err)
{
    Bound *b = &a->bounds[sort];
    const MwConvex *g = b->closer->f;
    MwPoint u = mw_point_like(a->p->shape, b->u);
    double scale = b->closer->scale, conjugate;
    if (sort == MW_BY_NORM) {
        if (!g->kind->dual_norm(g, u, &conjugate, err))
            return false;
        double s = conjugate <= scale ? 1 : scale / conjugate;
        *lower = s * b->c + s * (1 - s) * b->curve;
        return true;
    }
    if (sort == MW_BY_CONJUGATE) {
        mw_vector_scale(b->u, 1 / scale, b->u, u.n);
        if (!g->kind->conjugate(g, u, &conjugate, err))
            return false;
        conjugate *= scale;
        b->size += a->size == 0 ? 16 * DBL_EPSILON * a->force * (a->force / scale) : 0;
    } else {
        if (!mw_convex_maximize(g, u, a->moved, err))
            return false;
        conjugate = mw_vector_dot(b->u, a->moved, u.n);
        b->size += a->size == 0 && sort != BY_SETS ? a->force * mw_vector_norm2(a->moved, u.n) : 0;
    }
    *lower = b->c - conjugate;
    b->size += fabs(conjugate);
    return true;
}

static bool find_bounds(Audit *a, MwCertificate *c, MwError *err)
{
    const double nearly_feasible = 1e-5;
    double lower, size = 0;
    c->lower = a->p->is_nonnegative ? 0 : -INFINITY;
    for (size_t k = 0; k < MW_CLOSERS; k++) {
        if (!a->bounds[k].closer)
            continue;
        if (!close_bound(a, k, &lower, err))
            return false;
        if (lower > c->lower && isfinite(lower)) {
            c->lower = lower;
            size = a->bounds[k].size;
        }
    }
    c->lower = fmin(c->lower, c->value);
    if (!(a->violation > nearly_feasible))
        c->upper = c->value + (a->p->force > 0 || a->size > 0 ? a->penalty : 0);
    c->rounding = 16 * DBL_EPSILON * (a->size + size) + 1e-24 * a->scales.magnitude;
    /* Noise excuses a value that is nothing else, but never the gap of another term. */
    if (a->size - a->noise <= c->rounding)
        c->rounding += a->noise;
    return true;
}

static bool look_for_conflict(Audit *a, MwCertificate *c, MwError *err)
{
    const Bound *b = &a->bounds[BY_SETS];
    double excess;
    if (!b->closer || !(a->violation > 1e-7))
        return true;
    if (!close_bound(a, BY_SETS, &excess, err))
        return false;
    if (excess > 1e-9 * (b->size + a->length * fmax(a->force, a->scales.force))) {
        c->verdict = MW_INFEASIBLE;
        c->value = c->lower = c->upper = INFINITY;
    }
    return true;
}

/* With no minimum, the subgradients add up to ever nearly the same vector, opposite to a ray. And
 * x runs off along one. */
static bool look_for_ray(const Audit *a, MwCertificate *c, MwError *err)
{
    const MwConvexProblem *p = a->p;
    bool falls = false;
    if (!p->ray || !(a->outside <= 1e-3 * p->least_length + 1e-13 * a->length) ||
        !isfinite(a->value))
        return true;
    for (int k = 0; k < 2 && !falls; k++) {
        mw_vector_scale(p->ray, k ? 1 : -1, k ? a->answer->x : a->total, p->shape.n);
        if (!mw_ray_check(&p->terms, p->ray, p->shape.n, &falls, err))
            return false;
    }
    if (falls) {
        c->verdict = MW_UNBOUNDED;
        c->value = c->lower = c->upper = -INFINITY;
    }
    return true;
}

static Audit start_audit(const MwConvexProblem *p, const MwConvexAnswer *answer, MwScales scales)
{
    size_t n = p->shape.n, m = p->terms.longest;
    double *sums = p->room, *room = sums + (BOUNDS + 1) * n, *images = room + 4 * n;
    Audit a = {p,
               answer,
               .total = sums,
               .pulled = room,
               .moved = room + n,
               .landed = room + 2 * n,
               .smooth = room + 3 * n,
               .image = images,
               .y = images + m,
               .z = images + 2 * m,
               .room = images + 3 * m,
               .duals = images + 4 * m,
               .scales = scales,
               .violation = NAN};
    memset(sums, 0, (BOUNDS + 1) * n * sizeof *sums);
    for (size_t k = 0; k < BOUNDS; k++)
        a.bounds[k] =
            (Bound){p->closers[k == BY_SETS ? MW_BY_SUPPORT : k], .u = sums + (k + 1) * n};
    a.length = fmax(mw_vector_norm2(answer->x, n), p->least_length);
    return a;
}

/* Scales from the start are checked once they make x look good. They also set the steps of rough
 * terms, whose subgradients a step that is far too short would lose in rounding. */
static bool audit(Audit *a, MwError *err)
{
    const MwConvexProblem *p = a->p;
    if (!audit_terms(a, err))
        return false;
    double total = mw_vector_norm2(a->total, p->shape.n);
    bool is_loose = p->force > p->firm_force || p->has_start_values;
    bool looks_good = total < 0.1 * p->force && (total > 0 || p->rough.count);
    if (!is_loose || (!looks_good && p->goal == MW_GOAL_RESIDUAL))
        return true;
    if (!mw_scales_near(p, a->answer->x, a->smooth, a->image, &a->scales, err))
        return false;
    if (!p->rough.count || !(a->scales.force < 0.01 * p->force))
        return true;
    *a = start_audit(p, a->answer, a->scales);
    return audit_terms(a, err);
}

/* The gradient at the origin may be due to one great singular value, as it is for data that are not
 * centred. So its scale shrinks with the misfit, unless that is itself as good as 0. A penalty
 * that makes up much of the value shows that it is not, and then only rounding sets a limit. */
static double find_imbalance(const Audit *a)
{
    const MwConvexProblem *p = a->p;
    double force = fmax(a->force, a->scales.force);
    double fair_force =
        p->has_start_values ? p->fair_force * share(a->scales.force, p->force) : p->fair_force;
    double plain = share(mw_vector_norm2(a->total, p->shape.n) + a->doubt, force);
    double hidden =
        share(mw_scales_fair_length(p, a->total, a->room), fmax(a->fair_force, fair_force));
    double imbalance = hidden > plain ? hidden : plain;
    double most = fmax(a->misfit / imbalance, a->kinks > 1e-3 * a->size ? 1e5 : 1);
    if (a->misfit > 0 && a->misfit < 1)
        imbalance *= fmax(1, fmin(fmin(1 / a->misfit, force / a->force), most));
    return imbalance;
}

/* A heavy kink makes much of a short distance, so that is also taken in value. The work that the
 * forces do over the length of x grows with any offset in the data, and only serves a value of 0.
 */
static double find_mismatch(const Audit *a)
{
    double work = a->size + 1e-6 * fmax(a->force, a->scales.force) * a->length;
    return mw_problem_has_values(a->p) ? fmax(a->mismatch, share(a->excess, work)) : a->mismatch;
}

/* A light penalty pulls too weakly to show beside the loss's forces, however much it could gain. So
 * its pull is also taken in value: the work that it does if each entry goes to 0. Since that is
 * seldom so far, a hundredth counts. */
static double find_idle_work(const Audit *a)
{
    double work = -1e3 * DBL_EPSILON * fmax(a->force, a->scales.force) * a->length;
    for (size_t j = 0; a->shrinkage > 0 && j < a->p->shape.n; j++)
        work += fmax(0, a->total[j] * a->answer->x[j]);
    return work > 0 ? share(0.01 * fmin(work, a->shrinkage), a->size) : 0;
}

static bool certify(const void *problem, const void *offered, MwCertificate *c, MwError *err)
{
    const MwConvexProblem *p = problem;
    const MwConvexAnswer *answer = offered;
    if (answer->diverged)
        c->verdict = MW_DIVERGED;
    if (p->goal == MW_GOAL_NONE)
        return true;
    Audit a = start_audit(p, answer, (MwScales){p->force, p->magnitude});
    if (!audit(&a, err))
        return false;
    double imbalance = find_imbalance(&a), mismatch = find_mismatch(&a);
    c->residual = imbalance <= mismatch ? mismatch : imbalance;
    c->violation = a.violation;
    bool has_value = mw_problem_has_values(p) && p->kind == &mw_minimize_kind;
    c->value = has_value ? a.value : NAN;
    if (p->goal == MW_GOAL_RELATIVE) {
        if (!find_bounds(&a, c, err))
            return false;
    } else {
        c->rounding = 16 * DBL_EPSILON;
        double idle = find_idle_work(&a);
        c->residual = idle > c->residual ? idle : c->residual;
        if (has_value && !(a.violation > 1e-5))
            c->upper = c->value + a.penalty;
    }
    return look_for_ray(&a, c, err) && (answer->diverged || look_for_conflict(&a, c, err));
}

static void frame(const void *problem, const void *offered, MwFrame *out)
{
    const MwConvexProblem *p = problem;
    const MwConvex *penalty = p->objective ? mw_sum_find(p->objective, &mw_graph_tv_kind) : NULL;
    if (penalty)
        mw_frame_table(out, mw_graph_frame_table(mw_convex_graph(penalty)));
    mw_problem_show(p, "x", ((const MwConvexAnswer *)offered)->x, out);
}

const MwProblemKind mw_minimize_kind = {"minimize", MW_GOAL_RELATIVE, certify, .frame = frame};
const MwProblemKind mw_findzero_kind = {"findzero", MW_GOAL_RESIDUAL, certify, .frame = frame};
const MwProblemKind mw_iterate_kind = {"iterate", MW_GOAL_NONE, certify, .frame = frame};
const MwProblemKind mw_trajectory_kind = {"trajectory", MW_GOAL_NONE, certify, .frame = frame};

/* --- Before the run --- */

static bool covers_all(const MwConvex *norm, size_t n)
{
    return norm->kind != &mw_group_kind || norm->indices[norm->count] - norm->indices[0] == n;
}

/* Nothing proves that a user's function is convex, so it gives no bound. */
static void choose_goal(MwConvexProblem *p)
{
    bool bounded = mw_problem_has_values(p) && !mw_problem_has(p, MW_HAS_GUEST), only_sets = true;
    p->is_nonnegative = true;
    for (size_t k = 0; k < p->terms.count; k++) {
        p->is_nonnegative &= mw_convex_is(p->terms.at[k].f, MW_IS_NONNEGATIVE);
        only_sets &= mw_convex_is(p->terms.at[k].f, MW_IS_SET);
    }
    for (size_t k = 0; k < p->terms.count; k++) {
        const MwSummand *term = &p->terms.at[k];
        const MwConvex *f = term->whole;
        size_t sort = MW_CLOSERS;
        if (f->kind == &mw_sqdist_kind || f->kind == &mw_negentropy_kind)
            sort = MW_BY_CONJUGATE;
        else if (mw_convex_is_bounded(f))
            sort = MW_BY_SUPPORT;
        else if (f->kind->dual_norm && p->is_nonnegative && covers_all(f, p->shape.n))
            sort = MW_BY_NORM;
        if (sort < MW_CLOSERS && (!p->closers[sort] || term->scale > p->closers[sort]->scale))
            p->closers[sort] = term;
    }
    bool closes =
        p->closers[MW_BY_CONJUGATE] || p->closers[MW_BY_SUPPORT] || p->closers[MW_BY_NORM];
    p->goal = bounded && (closes || only_sets) && !p->wants_residual ? MW_GOAL_RELATIVE
                                                                     : MW_GOAL_RESIDUAL;
}

bool mw_certificate_prepare(MwConvexProblem *p, MwError *err)
{
    p->goal = p->kind->goal;
    if (p->goal == MW_GOAL_NONE || mw_problem_has(p, MW_HAS_SAMPLER)) {
        p->goal = MW_GOAL_NONE;
        return true;
    }
    choose_goal(p);
    size_t room = (BOUNDS + 5) * (size_t)p->shape.n + 4 * p->terms.longest + p->terms.duals;
    if (!mw_resolver_init(&p->rough, &p->terms, mw_summand_is_rough, NULL, p->shape, err) ||
        !(p->room = mw_alloc(room + 3 * (size_t)p->shape.n, sizeof *p->room, err)))
        return false;
    p->first_gradient = p->room + room;
    if (p->kind == &mw_minimize_kind && mw_ray_may_exist(&p->terms))
        p->ray = p->first_gradient + p->shape.n;
    return mw_scales_measure(p, err);
}
