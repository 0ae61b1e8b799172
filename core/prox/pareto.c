/* Root finding on the curve that trades g(x) against the misfit ρ = ‖Ax − b‖ (after van den Berg
 * and Friedlander). A step fits
 *
 *     x(μ) = argmin g(x) + μρ²/2,
 *
 * from the last x, by whichever method `auto` has for that. The fit solves g(x) with ρ ≤ r if
 * ρ = r, and g(x) + sρ if μρ = s. The multiplier is μ(Ax − b) in both.
 *
 * As μ grows, ρ falls and μρ rises. So the step to μ·ρ/r, or to s/ρ, never passes the root. A far
 * longer one comes from ρ² = a + c/μ², which is exact on each face of a polyhedral g.
 *
 * If the norm is 0 at the solution, μρ levels off below s and there is no root. Then b is shifted
 * by the last multiplier, which is the method of multipliers for Ax = b. */
#include <string.h>

#include "core/base/clamp.h"
#include "core/base/keep.h"
#include "core/prox/algebra.h"
#include "core/prox/functions.h"
#include "core/prox/methods.h"
#include "core/prox/room.h"
#include "core/prox/sets.h"
#include "core/prox/subproblem.h"

typedef struct {
    double mu, rho;
} Fit;

typedef struct {
    const MwConvexProblem *p;
    const MwSummand *misfit;
    bool is_bound; /* The misfit is a ball's, and not a norm's. */
    double level;  /* r or s */

    double mu, tolerance; /* Of the next fit. */
    double least_tolerance;
    Fit last;         /* Or {0}. */
    double low, high; /* They hold the root, as far as inexact fits can tell. */
    enum { UNSHIFTED, SHIFTED, NEVER_SHIFTED } shift;
    double least_shortfall; /* That keeps the shift. */
    size_t steps;
    double t;
    bool is_spent, is_stuck;
    bool is_far;      /* The last fit suggests that the ball is out of reach. */
    bool may_be_done; /* The start is within the ball, and has not been tested. */
    bool is_cut;      /* The next fit was interrupted at `partial`, and will start again. */
    MwWorking working;

    MwRoom room;
    union {
        struct {
            double *x, *duals, *b, *target; /* The target is b, less any shift. */
            double *partial;
        };
        double *vectors[5];
    };
    MwConvexAnswer answer;
} Pareto;

static bool is_misfit(const MwSummand *term)
{
    const MwConvex *f = mw_convex_unshifted(term->f);
    return f->kind == &mw_l2_kind || (f->kind == &mw_ball_kind && f->number > 0);
}

const MwSummand *mw_pareto_misfit(const MwConvexProblem *p)
{
    const MwSummand *found = NULL;
    size_t rivals = 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++)
        if (is_misfit(term) && (!found || (term->map && !found->map))) {
            found = term;
            rivals = 0;
        } else if (is_misfit(term)) {
            rivals += term->map || term->whole == found->whole;
        }
    return !rivals && !p->named && !mw_problem_has(p, MW_HAS_GUEST) ? found : NULL;
}

/* --- A fit --- */

static MwConvex *half_square(const Pareto *s, MwError *err)
{
    MwConvex *distance = mw_function_distance(mw_point_like(s->misfit->shape, s->target), err);
    if (!distance || !s->misfit->map)
        return distance;
    MwConvex *f = mw_convex_compose(distance, s->misfit->map, NULL, err);
    mw_convex_release(distance);
    return f;
}

/* f with the misfit replaced. The terms keep their order, and so their places among the duals. */
static MwConvex *add_replaced(MwConvex *sum, const Pareto *s, double scale, const MwConvex *f,
                              const MwConvex *square, MwError *err)
{
    if (f == s->misfit->whole)
        return mw_convex_extend(sum, s->mu, square, err);
    if (f->kind != &mw_sum_kind && f->kind != &mw_mean_kind)
        return mw_convex_extend(sum, scale, f, err);
    for (size_t k = 0; sum && k < f->count; k++)
        sum = add_replaced(sum, s, scale * f->a.data[k], f->parts[k], square, err);
    return sum;
}

static MwConvex *objective_of_fit(const Pareto *s, MwError *err)
{
    const MwConvexProblem *p = s->p;
    MwConvex *square = half_square(s, err), *sum = square ? mw_convex_new(&mw_sum_kind, err) : NULL;
    sum = sum ? add_replaced(sum, s, 1, p->objective, square, err) : NULL;
    mw_convex_release(square);
    return sum && p->equations ? mw_convex_extend(sum, 1, p->equations->whole, err) : sum;
}

/* Leaves Ax less the target in the misfit's place among the duals. */
static double measure_misfit(Pareto *s)
{
    double *y = s->duals + s->misfit->offset;
    return mw_point_distance(mw_summand_image(s->misfit, s->x, y).at, s->target, s->misfit->shape.n,
                             y);
}

static void take_fit(Pareto *s, const MwConvexAnswer *given, Fit *fit)
{
    memcpy(s->x, given->x, s->p->shape.n * sizeof *s->x);
    if (given->duals)
        memcpy(s->duals, given->duals, s->p->terms.duals * sizeof *s->duals);
    *fit = (Fit){s->mu, measure_misfit(s)};
    double *y = s->duals + s->misfit->offset;
    mw_vector_scale(y, s->mu, y, s->misfit->shape.n);
}

/* A fit that has stalled at rounding is still good, and no later one is asked for more. */
static bool is_good(Pareto *s, const MwRun *run)
{
    if (run->status != MW_STOPPED || !(run->certificate.residual <= 1e-9))
        return run->status == MW_SOLVED;
    s->least_tolerance = 4 * run->certificate.residual;
    return true;
}

/* ADMM would take about as long on the whole problem, unless it has already tried that. */
static bool is_too_slow(const Pareto *s, const MwRun *run)
{
    return s->p->is_auto && run->method == &mw_admm && run->status == MW_SOLVED &&
           run->steps >= (s->p->may_go_by_fits ? MW_STEPS_BEFORE_FITS / 4 : 60);
}

static void keep_partial(Pareto *s, const MwRun *run)
{
    MwError ignored;
    const MwConvexAnswer *given =
        run && run->steps ? run->method->answer(run->state, &ignored) : NULL;
    if (given)
        memcpy(s->partial, given->x, s->p->shape.n * sizeof *s->partial);
    s->is_cut |= given != NULL;
}

/* On a wide matrix with few rows, and a penalty that is curved, ADMM needs only a few hundred cheap
 * steps. So fits pay only while they are easy. */
static size_t steps_for_fit(const Pareto *s)
{
    const MwConvexProblem *p = s->p;
    const MwMap *map = s->misfit->map;
    bool is_curved = false;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++)
        is_curved |= term->whole->kind == &mw_group_kind || term->whole->kind == &mw_l2_kind;
    bool has_rival = p->is_auto && !p->may_go_by_fits && is_curved && map && !map->sparse &&
                     !mw_map_suits_coarse(map) && map->rows < mw_size_min(map->cols, 1000) &&
                     map->cols <= 10 * map->rows;
    return has_rival ? 40 : 1500;
}

/* A fit that is no good changes nothing, and is left as {0}. */
static bool make_fit(Pareto *s, Fit *fit, MwError *err)
{
    MwSubproblem inner = {.problem = {.objective = objective_of_fit(s, err), .keeps_terms = true}};
    bool ok = mw_subproblem_run(&inner, mw_point_like(s->p->shape, s->x),
                                fmax(s->tolerance, s->least_tolerance), steps_for_fit(s), err);
    if (ok && is_good(s, inner.run))
        take_fit(s, mw_subproblem_answer(&inner), fit);
    if (!ok && err->kind == MW_ERROR_INTERRUPT)
        keep_partial(s, inner.run);
    s->is_cut &= !ok;
    s->is_spent = ok && is_too_slow(s, inner.run);
    mw_subproblem_clear(&inner);
    return ok;
}

/* --- The root --- */

/* The factor on μ that is sure not to pass it. */
static double shortfall(const Pareto *s, Fit fit)
{
    return s->is_bound ? fit.rho / s->level : s->level / (fit.mu * fit.rho);
}

/* In units of the later fit, the curve through two is ρ² = 1 − c + c/μ². Exact fits have a c from 0
 * to 1. */
static double bend_of(Fit before, Fit now)
{
    double rho = before.rho / now.rho, mu = before.mu / now.mu;
    return (rho * rho - 1) / (1 / (mu * mu) - 1);
}

/* Each fit starts well only if μ has not moved far. */
static double factor_by_curve(const Pareto *s, double q, double c)
{
    const double most = 10;
    double factor =
        sqrt(s->is_bound ? c / fmax(1 / (q * q) - 1 + c, 0) : fmax(q * q - c, 0) / (1 - c));
    return mw_within(q > 1 ? fmax(factor, q) : fmin(factor, q), 1 / most, most);
}

/* Fits grow more exact as the root nears. So an old end of the bracket may be wrong, and one that
 * the safe step would pass is dropped. */
static double next_weight(Pareto *s, Fit fit, double q, double c)
{
    double safe = fit.mu * q, mu = fit.mu * factor_by_curve(s, q, mw_within(c, 0, 1));
    s->low = q > 1 ? fit.mu : s->low < safe ? s->low : 0;
    s->high = q <= 1 ? fit.mu : s->high > safe ? s->high : INFINITY;
    return mu > s->low && mu <= s->high ? mu : sqrt(s->low) * sqrt(s->high);
}

static void set_target(Pareto *s)
{
    mw_proximal.mix(s->target, 1, s->b, s->shift == SHIFTED ? -1 / s->mu : 0,
                    s->duals + s->misfit->offset, s->misfit->shape.n);
}

/* A multiplier that goes on growing shows that Ax = b has no solution, or none so cheap. */
static void move_shift(Pareto *s, double q, double eps)
{
    if (s->shift == UNSHIFTED)
        s->least_shortfall = fmax(1, 0.8 * q);
    s->shift = q > s->least_shortfall ? SHIFTED : NEVER_SHIFTED;
    s->mu *= 2;
    s->last = (Fit){0};
    s->tolerance = fmin(s->tolerance, fmax(s->tolerance / 30, 1e-4 * eps));
    set_target(s);
}

/* Whether ρ stays above r under a weight beside which g counts for nothing. */
static bool is_out_of_reach(const Pareto *s, Fit fit, double c)
{
    double gain = s->misfit->map ? s->misfit->map->shortest : 1;
    double pull = mw_round_curvature(&s->p->terms) * mw_vector_norm2(s->x, s->p->shape.n);
    return s->is_bound && fit.rho > 1.001 * s->level && fabs(c) < 1e-6 &&
           fit.mu * gain * fit.rho > 1e8 * fmax(s->p->force, pull);
}

static void move_weight(Pareto *s, Fit fit, double eps)
{
    double q = shortfall(s, fit), error = fabs(log(q));
    double c = s->last.mu > 0 ? bend_of(s->last, fit) : 0.5;
    bool levels_off = !s->is_bound && q > 1.02 && c > 0.9 && isinf(s->high);
    if (s->shift == SHIFTED || (s->shift == UNSHIFTED && levels_off)) {
        move_shift(s, q, eps);
        return;
    }
    bool is_slack = s->is_bound && q < 0.98 && c < 1e-3;
    s->is_far = is_out_of_reach(s, fit, c);
    s->is_stuck = s->is_far && s->tolerance < 1e-10 && fabs(c) < 1e-12;
    bool is_too_rough = is_slack || s->is_far || error < eps || !(c > -0.05 && c < 1.05);
    double share = fit.rho / mw_vector_norm2(s->b, s->misfit->shape.n);
    s->tolerance = fmin(s->tolerance / (is_too_rough ? 30 : 1.5),
                        1e-2 * fmin(fmax(error * sqrt(error), 10 * eps), share));
    s->mu = next_weight(s, fit, q, c);
    s->last = fit;
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Pareto *s = state;
    s->answer = (MwConvexAnswer){.x = s->is_cut ? s->partial : s->x, .duals = s->duals};
    return &s->answer;
}

/* Where the ball is out of reach, the multiplier has grown without bound. */
static bool give_way(Pareto *s, MwBatch *batch, MwError *err)
{
    MwConvexAnswer given = {.x = s->x, .duals = s->is_far ? NULL : s->duals};
    return mw_batch_hand_over(batch, &mw_admm, mw_admm_from_answer(s->p, &given, s->t, true, err));
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    enum { MOST_FITS = 40 };
    Pareto *s = state;
    Fit fit = {0};
    if ((batch->test = s->may_be_done)) {
        s->may_be_done = false;
        return true;
    }
    bool rests = batch->eps == 0 && s->tolerance < 1e-9; /* ADMM could only stray from here. */
    if (s->is_spent && s->p->is_auto && !rests)
        return give_way(s, batch, err);
    if (!s->is_spent && !make_fit(s, &fit, err))
        return false;
    if (fit.mu > 0)
        move_weight(s, fit, batch->eps);
    s->working = (MwWorking){"‖Ax − b‖ = {} at μ = {}, so μ ← {}", {fit.rho, fit.mu, s->mu}};
    s->is_spent |= ++s->steps >= MOST_FITS || fit.mu == 0 || s->is_stuck;
    s->t += 1;
    batch->done = 1;
    /* A residual lets x lie outside by a share of ‖Ax‖, which may be far more than r. */
    batch->test = s->p->goal == MW_GOAL_RELATIVE || !s->is_bound || s->is_spent ||
                  fit.rho <= s->level * (1 + batch->eps / 10);
    batch->finished = (s->is_stuck || (s->is_spent && !s->p->is_auto)) && batch->eps > 0;
    batch->warning =
        s->is_stuck ? "the ball seems to be out of reach, and x is the nearest found" : NULL;
    return true;
}

/* --- Life --- */

static void release(void *state)
{
    mw_free(((Pareto *)state)->room.block);
    mw_free(state);
}

static void read_misfit(Pareto *s)
{
    const MwConvex *f = s->misfit->f, *plain = mw_convex_unshifted(f);
    s->is_bound = plain->kind == &mw_ball_kind;
    s->level = s->is_bound ? plain->number : s->misfit->scale;
    for (size_t i = 0; i < s->misfit->shape.n; i++)
        s->b[i] =
            (plain != f ? mw_data_at(f->b, i) : 0) + (s->is_bound ? mw_data_at(plain->a, i) : 0);
}

/* The length of g's subgradient at b, which is at least that of the multiplier where A = I. */
static bool find_force_at_centre(Pareto *s, double *force, MwError *err)
{
    MwPoint b = mw_point_like(s->p->shape, s->b);
    double *g = s->duals + s->misfit->offset;
    *force = 0;
    for (const MwSummand *term = s->p->terms.at; term < s->p->terms.at + s->p->terms.count;
         term++) {
        if (term == s->misfit || !mw_convex_is(term->whole, MW_IS_FINITE))
            continue;
        if (!mw_convex_grad(term->whole, b, g, err))
            return false;
        *force = hypot(*force, term->scale * mw_vector_norm2(g, b.n));
    }
    return true;
}

/* The first fit is to be a cheap one: with a weak weight on a matrix, but near b without one. */
static bool choose_first_weight(Pareto *s, const double *duals, MwError *err)
{
    const MwSummand *misfit = s->misfit;
    double rho = measure_misfit(s), gain = misfit->map ? mw_map_typical_gain(misfit->map) : 1;
    double force = duals ? mw_vector_norm2(duals + misfit->offset, misfit->shape.n) : 0;
    if (force == 0 && s->is_bound && !misfit->map && !find_force_at_centre(s, &force, err))
        return false;
    double mu = !s->is_bound ? s->level / (rho > 0 ? rho : gain * s->p->length)
                : force > 0  ? force / s->level
                             : s->p->force / (gain * (rho > s->level ? rho : 1e3 * s->level));
    s->may_be_done = s->is_bound && rho <= s->level;
    s->mu = isnormal(mu) ? mu : 1;
    return true;
}

void *mw_pareto_from_answer(const MwConvexProblem *p, const MwConvexAnswer *given, double t,
                            MwError *err)
{
    const MwSummand *misfit = mw_pareto_misfit(p);
    if (!misfit) {
        mw_error_set(err, "pareto does not fit these terms");
        return NULL;
    }
    Pareto *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (Pareto){p, misfit, .tolerance = 1e-3, .least_tolerance = 1e-13, .high = INFINITY, .t = t};
    size_t m = s->misfit->shape.n, lengths[] = {p->shape.n, p->terms.duals, m, m, p->shape.n};
    if (!mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err))
        return MW_KEEP_IF(false, s, release);
    memcpy(s->x, given->x, p->shape.n * sizeof *s->x);
    read_misfit(s);
    set_target(s);
    bool ok = choose_first_weight(s, given->duals, err);
    memset(s->duals, 0, p->terms.duals * sizeof *s->duals);
    if (given->duals)
        memcpy(s->duals, given->duals, p->terms.duals * sizeof *s->duals);
    return MW_KEEP_IF(ok, s, release);
}

void *mw_pareto_from(const MwConvexProblem *p, const double *x, double t, MwError *err)
{
    return mw_pareto_from_answer(p, &(MwConvexAnswer){.x = x}, t, err);
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwConvexProblem *p = problem;
    mw_problem_plan_sparingly(p, plan);
    return mw_pareto_from(p, p->shape.at, 0, err);
}

static void *clone(const void *state, MwError *err)
{
    Pareto *s = mw_duplicate(state, 1, sizeof *s, err);
    return MW_KEEP_IF(s && mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err), s,
                      release);
}

static void iterate(void *state, MwFrame *out)
{
    const Pareto *s = state;
    mw_problem_show_path(s->p, s->x, s->t, out);
}

static void frame(void *state, MwFrame *out)
{
    const Pareto *s = state;
    mw_problem_show_step(s->p, s->x, s->t, 0, out);
    out->working = s->working;
}

const MwMethod mw_pareto = {
    .name = "pareto",
    .rule = "x ← argmin g(x) + μ/2‖Ax − b‖², then μ moves toward its root",
    .start = start,
    MW_CONVEX_MEMBERS,
};
