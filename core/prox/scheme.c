/* Forward–backward, x ← J_{γA(ξ)}(x − γB(ξ, x)), and the methods that are cases of it. They differ
 * in which terms go where and are drawn (choose.c), and in what surrounds the step (MwVariant).
 *
 * Without noise it converges for γ < 2/L when B is a gradient, and FISTA's value is within
 * 2‖x₀ − x*‖²/γ(n + 1)² of the least for γ ≤ 1/L. Tseng's variant needs only a monotone B. With
 * noise, the step-weighted average converges when Σγ = ∞ and Σγ² < ∞. */
#include "core/prox/scheme.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/linalg/vector.h"
#include "core/prox/inclusion.h"
#include "core/prox/methods.h"
#include "core/prox/prox_kernels.h"

/* --- Life --- */

static void release(void *state)
{
    MwScheme *s = state;
    mw_free(s->units);
    mw_free(s->pending);
    mw_free(s->room.block);
    mw_free(s->dual_room.block);
    mw_lazy_free(&s->lazy);
    mw_free(s);
}

static void *clone(const void *state, MwError *err)
{
    const MwScheme *from = state;
    MwScheme *s = mw_duplicate(from, 1, sizeof *s, err);
    if (!s)
        return NULL;
    s->pending = NULL;
    s->pending_capacity = 0;
    s->units = mw_duplicate(from->units, s->unit_count, sizeof *s->units, err);
    bool ok = mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err);
    if (s->equations)
        ok &= mw_room_clone(&s->dual_room, s->dual_vectors, MW_COUNT(s->dual_vectors), err);
    ok &= mw_lazy_clone(&s->lazy, err);
    return MW_KEEP_IF(ok && s->units, s, release);
}

/* Gives the size of SAGA's table, and the steps that outweigh a test: one for each row, and a few
 * for each case, which a test takes one by one. */
static bool find_units(MwScheme *s, const MwSummands *terms, size_t *table, size_t *spacing,
                       MwError *err)
{
    if (!(s->units = mw_alloc(terms->count, sizeof *s->units, err)))
        return false;
    for (size_t k = 0; k < terms->count; k++) {
        const MwSummand *term = &terms->at[k];
        bool drawn = mw_problem_draws(s->p, term);
        if (term->side == MW_BACKWARD && !drawn)
            continue;
        MwUnit *unit = &s->units[s->unit_count++];
        *unit = (MwUnit){term, .table = *table};
        if (drawn && term->map && !(unit->rows = mw_map_transposed(term->map, err)))
            return false;
        size_t count = !drawn ? 0 : term->map ? term->map->rows : term->whole->count;
        *spacing += term->map ? count : 8 * count;
        if (s->variant == MW_TABLED)
            *table += term->map ? count : count * s->n;
        s->is_noisy |= drawn;
    }
    s->is_noisy |= mw_problem_has(s->p, MW_HAS_SAMPLER);
    return true;
}

static bool looks_ahead(const MwScheme *s)
{
    return s->variant == MW_MOMENTUM || s->variant == MW_RESTARTED || mw_scheme_corrects(s);
}

static bool carve(MwScheme *s, const MwSummands *terms, size_t table, MwError *err)
{
    size_t n = s->n, m = terms->longest;
    size_t lengths[] = {n, n, n, n, n, n, n, n, n, n, n, n, n, table, terms->duals, m, m};
    if (!mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err))
        return false;
    /* The first touch of a long vector is slow. It comes here, where Ctrl-C has no answer to make.
     */
    double *always_used[] = {s->x, s->next, s->v, s->slope, s->total, s->average};
    for (size_t k = 0; k < MW_COUNT(always_used); k++)
        if (!mw_vector_clear(always_used[k], n, err))
            return false;
    memcpy(s->x, s->p->shape.at, n * sizeof *s->x);
    if (looks_ahead(s))
        memcpy(s->ahead, s->x, n * sizeof *s->x);
    return mw_interrupt_check(err);
}

static bool try_lazy(MwScheme *s, MwError *err)
{
    const MwConvexProblem *p = s->p;
    if (s->variant == MW_MULTIPLIED || p->kind != &mw_minimize_kind)
        return true;
    return mw_lazy_init(&s->lazy, &p->drawn, s->n, err);
}

static void make_plan(const MwScheme *s, size_t spacing, MwPlan *plan)
{
    const MwConvexProblem *p = s->p;
    mw_problem_plan(p, plan);
    if (s->is_noisy || p->drift.at) {
        plan->spacing = spacing + (s->lazy.term ? s->n : 0);
        plan->most_steps = p->goal == MW_GOAL_NONE ? 100000 : mw_size_max(1000000, 100 * spacing);
    }
    if (p->horizon_steps)
        plan->most_steps = p->horizon_steps;
}

static void *start(const MwConvexProblem *p, MwVariant variant, MwPlan *plan, MwError *err)
{
    MwScheme *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s =
        (MwScheme){p, variant, p->shape.n, .random = mw_random_shared(), .momentum = 1, .moved = 1};
    s->bid = variant == MW_CORRECTED ? mw_complementarity_first_bid(p) : (MwBid){.due = SIZE_MAX};
    const MwSummands *terms = p->is_stochastic ? &p->drawn : &p->terms;
    size_t table = 0, spacing = 0;
    bool ok = find_units(s, terms, &table, &spacing, err) && carve(s, terms, table, err) &&
              (!p->is_stochastic || !p->constraint || !p->constraint->map ||
               mw_scheme_meet(s, p->constraint->map, err)) &&
              (mw_schedule_is_given(&p->step) || mw_scheme_choose_steps(s, err)) &&
              (variant != MW_TABLED || mw_scheme_fill_table(s, err)) && try_lazy(s, err);
    if (ok)
        make_plan(s, spacing, plan);
    return MW_KEEP_IF(ok, s, release);
}

/* --- One step --- */

static bool evaluate(MwScheme *s, const double *x, double *g, MwError *err)
{
    memset(g, 0, s->n * sizeof *g);
    return mw_scheme_forward(s, x, 1, g, err);
}

/* Follows the forward half, which led from `from` to s->v. */
static bool step_back(MwScheme *s, const double *from, MwError *err)
{
    size_t i = s->shown.entry = s->shown.next_entry;
    s->shown.from = from[i];
    s->shown.forward = s->v[i];
    return mw_scheme_backward(s, s->gamma, err);
}

static bool step_along(MwScheme *s, const double *from, const double *g, MwError *err)
{
    mw_proximal.mix(s->v, 1, from, -s->gamma, g, s->n);
    return step_back(s, from, err);
}

static double distance(const MwScheme *s, const double *a, const double *b)
{
    return mw_point_distance(a, b, s->n, s->spare);
}

/* Leaves B at both ends in g and h. A search halves the step until B changes slowly enough on it.
 */
static bool step_and_look(MwScheme *s, const double *from, MwError *err)
{
    enum { MOST_HALVINGS = 100 };
    const double allowed = mw_scheme_corrects(s) ? 0.9 : 1.001;
    if (!evaluate(s, from, s->g, err))
        return false;
    double rounding = 1e-14 * mw_vector_norm2(s->g, s->n);
    for (int k = 0; k < MOST_HALVINGS; k++) {
        if (!step_along(s, from, s->g, err) || !evaluate(s, s->next, s->h, err))
            return false;
        if (!s->searches)
            return true;
        double change = s->gamma * (distance(s, s->h, s->g) - rounding);
        double move = allowed * distance(s, s->next, from);
        if (change <= move) {
            s->base = s->gamma * (1.2 * change < move && s->gamma < 1e100 ? 1.1 : 1);
            return true;
        }
        s->gamma /= 2;
    }
    return true;
}

static void add_momentum(MwScheme *s)
{
    double uphill = 0;
    for (size_t i = 0; s->variant == MW_RESTARTED && i < s->n; i++)
        uphill += (s->ahead[i] - s->next[i]) * (s->next[i] - s->x[i]);
    double before = uphill > 0 ? 1 : s->momentum;
    s->momentum = (1 + sqrt(1 + 4 * before * before)) / 2;
    double beta = (before - 1) / s->momentum;
    for (size_t i = 0; i < s->n; i++)
        s->ahead[i] = s->next[i] + beta * (s->next[i] - s->x[i]);
}

/* Points that circle a zero have their mean near it. So a lap ends at the better of the mean and
 * the last point, once that has a fifth of the error, or has stopped gaining, or the lap is long
 * (Applegate, Hinder, Lu and Lubin). */
static bool review_lap(MwScheme *s, MwError *err)
{
    double gamma = s->gamma, base = s->base, *centre = s->last;
    mw_vector_scale(centre, 1 / (double)s->lap.steps, s->mean, s->n);
    bool ok = step_and_look(s, centre, err);
    double at_centre = distance(s, s->next, centre) / s->gamma, error = fmin(at_centre, s->error);
    s->gamma = gamma;
    s->base = base;
    if (!ok)
        return false;
    bool has_stalled = error < 0.8 * s->lap.first_error && error > s->lap.error;
    s->lap.error = error;
    if (!(error < 0.2 * s->lap.first_error || has_stalled || 3 * s->lap.steps > s->steps))
        return true;
    if (at_centre < s->error)
        memcpy(s->ahead, centre, s->n * sizeof *centre);
    memset(s->mean, 0, s->n * sizeof *s->mean);
    s->lap.steps = 0;
    s->lap.first_error = error;
    s->lap.error = INFINITY;
    return true;
}

static void correct(MwScheme *s)
{
    bool is_judged = s->variant == MW_RECENTRED || s->steps + 1 >= s->bid.due;
    s->error = is_judged ? distance(s, s->next, s->ahead) / s->gamma : 0;
    for (size_t i = 0; i < s->n; i++)
        s->ahead[i] = s->next[i] - s->gamma * (s->h[i] - s->g[i]);
    if (s->variant != MW_RECENTRED)
        return;
    mw_vector_axpy(s->mean, 1, s->ahead, s->n);
    s->lap.steps++;
}

/* Writes s->next. */
static bool move(MwScheme *s, MwError *err)
{
    enum { REVIEW = 32 };
    if (s->lap.steps && s->lap.steps % REVIEW == 0 && !review_lap(s, err))
        return false;
    MwVariant variant = s->variant;
    bool has_momentum = variant == MW_MOMENTUM || variant == MW_RESTARTED;
    const double *from = looks_ahead(s) ? s->ahead : s->x;
    if (s->searches || mw_scheme_corrects(s) || variant == MW_MIDPOINT) {
        if (!step_and_look(s, from, err))
            return false;
    } else {
        mw_proximal.mix(s->v, 1, from, 0, from, s->n);
        if (!mw_scheme_forward(s, from, -s->gamma, s->v, err) || !step_back(s, from, err))
            return false;
    }
    if (has_momentum) {
        add_momentum(s);
    } else if (mw_scheme_corrects(s)) {
        correct(s);
    } else if (variant == MW_MIDPOINT) {
        mw_proximal.mix(s->g, 0.5, s->g, 0.5, s->h, s->n);
        return step_along(s, from, s->g, err);
    }
    return true;
}

/* Makes s->next the iterate, unless it has diverged. */
static void accept(MwScheme *s)
{
    const MwResolver *fixed = &s->p->backward;
    if (!s->steps)
        s->limit = mw_problem_limit(s->p, s->next);
    if ((s->diverged = !mw_proximal.admit(s->total, s->gamma, s->next, s->limit, s->n)))
        return;
    if (fixed->count > fixed->chained)
        s->moved = distance(s, s->next, s->x) / mw_vector_norm2(s->next, s->n);
    if (mw_problem_turns_gaze(s->steps))
        s->shown.next_entry = mw_problem_telling_entry(s->x, s->next, s->n);
    mw_room_swap(&s->x, &s->next);
    for (size_t i = 0; i < s->equations; i++) {
        s->lambda[i] += s->gamma * s->lambda_rate[i] * s->excess[i];
        s->lambda_total[i] += s->gamma * s->lambda[i];
    }
}

static MwLazyVectors lazy_vectors(const MwScheme *s)
{
    bool tabled = s->variant == MW_TABLED;
    return (MwLazyVectors){s->x, s->total, tabled ? s->mean : NULL, tabled ? s->table : NULL};
}

static bool step(MwScheme *s, MwError *err)
{
    const MwSchedule *given = &s->p->step;
    if (!mw_schedule_is_given(given))
        s->gamma = s->decreases ? s->base * pow(1 + (double)(s->steps + 1) / 10, -0.6) : s->base;
    else if (!mw_schedule_read(given, s->steps + 1, &s->gamma, err))
        return false;
    if (s->lazy.term && s->steps && mw_lazy_ready(&s->lazy, lazy_vectors(s), s->gamma)) {
        s->diverged = !mw_lazy_step(&s->lazy, lazy_vectors(s), s->gamma, s->limit, s->random);
        return true;
    }
    bool ok = move(s, err);
    if (s->pending_count)
        mw_scheme_forget(s);
    if (ok)
        accept(s);
    return ok;
}

/* `auto` leaves Tseng's path as it is for a while, since a short one is there to be looked at. */
static bool is_due_for_restarts(const MwScheme *s, const MwBatch *batch)
{
    enum { PATIENCE = 500 };
    return s->variant == MW_CORRECTED && s->p->is_auto && s->steps >= PATIENCE && batch->eps > 0;
}

static bool turn_to_restarts(const MwScheme *s, MwBatch *batch, MwError *err)
{
    MwScheme *heir = batch->heir_state = clone(s, err);
    if (heir) {
        heir->variant = MW_RECENTRED;
        batch->heir = &mw_restarted_tseng;
    }
    return heir != NULL;
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    MwScheme *s = state;
    const MwConvexProblem *p = s->p;
    MwRandom before = *s->random;
    while (batch->done < batch->count && !s->diverged && !batch->test) {
        if (is_due_for_restarts(s, batch))
            return turn_to_restarts(s, batch, err);
        if (s->steps >= s->bid.due && batch->eps > 0)
            return mw_complementarity_bid(
                p, &(MwTsengPoint){s->x, s->steps, s->t, s->steps ? s->gamma : s->base, s->error},
                &s->bid, batch, err);
        if (!mw_interrupt_check(err) || !step(s, err))
            return false;
        if (s->diverged)
            break;
        batch->done++;
        s->steps++;
        s->t = p->step.constant > 0 ? s->gamma * (double)s->steps : s->t + s->gamma;
        batch->test = s->steps == 1 && !s->is_noisy;
    }
    if (p->drift.at && memcmp(&before, s->random, sizeof before) != 0)
        s->is_noisy = true;
    if (s->diverged) {
        batch->finished = batch->test = true;
        batch->warning = mw_problem_divergence(p);
    }
    return true;
}

/* --- What a run shows --- */

static const double *current(MwScheme *s)
{
    if (!s->lazy.term)
        return s->x;
    mw_lazy_read(&s->lazy, lazy_vectors(s), s->last, s->average);
    return s->last;
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    MwScheme *s = state;
    const MwConvexProblem *p = s->p;
    const double *last = current(s), *total = s->lazy.term ? s->average : s->total;
    for (size_t i = 0; i < s->n; i++)
        s->average[i] = s->steps ? total[i] / s->t : last[i];
    for (size_t i = 0; s->steps && i < s->equations; i++)
        s->lambda_mean[i] = s->lambda_total[i] / s->t;
    bool averages = s->variant == MW_MULTIPLIED ||
                    (s->variant == MW_PLAIN && s->is_noisy && p->step.constant > 0);
    s->answer = (MwConvexAnswer){
        .x = averages && !s->diverged ? s->average : last,
        .last = last,
        .average = s->average,
        .duals = p->is_stochastic && mw_problem_has(p, MW_HAS_CASES) ? NULL : s->duals,
        .multipliers = s->lambda_mean,
        .multiplier_count = s->equations,
        .step = s->gamma,
        .diverged = s->diverged,
    };
    return &s->answer;
}

static double time_of(const MwScheme *s)
{
    const MwConvexProblem *p = s->p;
    return p->horizon_steps ? p->horizon * ((double)s->steps / (double)p->horizon_steps) : s->t;
}

static void iterate(void *state, MwFrame *out)
{
    MwScheme *s = state;
    mw_problem_show_path(s->p,
                         s->lazy.term ? ((const MwConvexAnswer *)answer(s, NULL))->last : s->x,
                         time_of(s), out);
}

static MwWorking working_of(const MwScheme *s)
{
    size_t i = s->shown.entry;
    double slope = (s->shown.from - s->shown.forward) / s->gamma;
    MwWorking w = {"x[{point}] ← prox({} − {}·{}) = {}",
                   {(double)i, s->shown.from, s->gamma, slope, s->x[i], s->ahead[i]}};
    const MwConvexProblem *p = s->p;
    bool goes_back = p->backward.count || s->x[i] != s->shown.forward;
    if (p->drift.at) {
        w.text = "x[{point}] ← {} + {}·{} = {}";
        w.numbers[3] = -slope;
    } else if (s->equations) {
        w.text = "x[{point}] ← prox({} − {}·{}) = {}, λ[1] ← {}";
        w.numbers[5] = s->lambda[0];
    } else if (s->variant == MW_MOMENTUM || s->variant == MW_RESTARTED) {
        w.text = "x[{point}] ← prox({} − {}·{}) = {}, y ← {}";
    } else if (mw_scheme_corrects(s)) {
        w.text = "x[{point}] ← J({} − {}·{}) = {}, z ← {}";
    } else if (!goes_back) {
        w.text = "x[{point}] ← {} − {}·{} = {}";
    } else if (p->kind != &mw_minimize_kind) {
        w.text = "x[{point}] ← J({} − {}·{}) = {}";
    }
    return w;
}

static void frame(void *state, MwFrame *out)
{
    MwScheme *s = state;
    mw_frame_vector(out, "point", s->answer.last, s->n, NULL);
    if (s->is_noisy || s->p->kind == &mw_findzero_kind)
        mw_frame_vector(out, "average", s->average, s->n, NULL);
    if (s->equations)
        mw_frame_vector(out, "λ", s->lambda, s->equations, NULL);
    mw_frame_number(out, "t", time_of(s));
    mw_frame_number(out, "γ", s->gamma);
    if (s->lazy.now)
        out->working = (MwWorking){"x ← prox(x + {}·(row {})), with γ = {}",
                                   {s->lazy.along, (double)s->lazy.row + 1, s->gamma}};
    else if (s->steps && !s->diverged)
        out->working = working_of(s);
}

/* Momentum and Tseng's correction follow other dynamics. */
static MwMatrix reference(void *state)
{
    const MwScheme *s = state;
    bool follows = s->variant == MW_PLAIN || s->variant == MW_TABLED;
    double step = s->p->step.constant > 0 ? s->p->step.constant : s->base;
    return follows ? mw_problem_inclusion(s->p, fmax(2 * s->t, 16 * step)) : (MwMatrix){0};
}

static void *start_from(const MwConvexProblem *p, MwVariant variant, const double *x, double t,
                        MwError *err)
{
    MwScheme *s = start(p, variant, &(MwPlan){0}, err);
    if (s) {
        memcpy(s->x, x, s->n * sizeof *x);
        memcpy(s->ahead, x, s->n * sizeof *x);
        mw_vector_scale(s->total, t, x, s->n);
        s->t = t;
    }
    return s;
}

void *mw_restarted_fista_from(const MwConvexProblem *p, const double *x, double t, MwError *err)
{
    return start_from(p, MW_RESTARTED, x, t, err);
}

void *mw_restarted_tseng_from(const MwConvexProblem *p, const double *x, double t, MwError *err)
{
    return start_from(p, MW_RECENTRED, x, t, err);
}

#define METHOD(id, variant, update) MW_CONVEX_METHOD(id, update, variant, .reference = reference)

METHOD(gradient, MW_PLAIN, "x ← x − γ∇f(x)");
METHOD(prox_gradient, MW_PLAIN, "x ← prox_γg(x − γ∇f(x))");
METHOD(fista, MW_MOMENTUM, "x⁺ = prox_γg(y − γ∇f(y)), y ← x⁺ + β(x⁺ − x)");
METHOD(restarted_fista, MW_RESTARTED,
       "x⁺ = prox_γg(y − γ∇f(y)), y ← x⁺ + β(x⁺ − x); β = 0 after a step uphill");
METHOD(sgd, MW_PLAIN, "x ← x − γ∇f(ξ, x)");
METHOD(stochastic_prox, MW_PLAIN, "x ← prox_γg(ξ)(x − γ∇f(ξ, x))");
METHOD(saga, MW_TABLED, "x ← prox_γg(x − γ(∇fᵢ(x) − αᵢ + mean(α))), αᵢ ← ∇fᵢ(x)");
METHOD(primal_dual, MW_MULTIPLIED,
       "x⁺ = prox_γg(ξ)(x − γ(∇f(ξ, x) + M(ξ)'λ)), λ ← λ + γ(M(ξ)x − p(ξ))");
METHOD(forward_backward, MW_PLAIN, "x ← J_γA(ξ)(x − γB(ξ, x))");
METHOD(tseng, MW_CORRECTED, "x = J_γA(z − γB(z)), z ← x − γ(B(x) − B(z))");
METHOD(restarted_tseng, MW_RECENTRED,
       "x = J_γA(z − γB(z)), z ← x − γ(B(x) − B(z)); now and then z ← its mean");
METHOD(general_scheme, MW_PLAIN, "x ← x + γ·h(x, γ)");
METHOD(heun, MW_MIDPOINT, "z = J_γA(x − γB(x)), x ← J_γA(x − γ(B(x) + B(z))/2)");
