/* Two methods that learn the curvature from s = x⁺ − x and y = ∇f(x⁺) − ∇f(x), and need no values.
 *
 * L-BFGS     x ← x − t·H∇f(x), where H fits the last pairs (s, y), and a line search finds t.
 * Spectral   x ← prox_{γg}(x − γ∇f(x)), with Barzilai and Borwein's γ = s's/s'y. A step is taken
 *            again, shorter, unless it ends below the highest of the last few values.
 *
 * Values are judged from the slopes at a step's two ends, which is exact for a quadratic. Others
 * may bend early and then run straight, so a spectral step that is the longest yet is judged by its
 * last slope alone. Whenever progress stalls, only steps that are still downhill at their end
 * count, which ensures descent.
 *
 * A prox that is not exact is iterated from its last multipliers, until it is off by a small part
 * of the step. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/linalg/lbfgs.h"
#include "core/linalg/sort.h"
#include "core/linalg/vector.h"
#include "core/prox/algebra.h"
#include "core/prox/functions.h"
#include "core/prox/line_search.h"
#include "core/prox/secant.h"

/* --- L-BFGS --- */

/* d ← −Hg */
static void find_direction(MwSecant *s)
{
    MwLbfgsPairs pairs = {s->moves, s->turns, s->curves, s->n, s->kept, s->pairs};
    double shares[MW_SECANT_MOST_PAIRS];
    mw_vector_scale(s->d, -1, s->g, s->n);
    mw_lbfgs_unwind(&pairs, s->d, shares);
    for (size_t i = 0; i < s->n; i++)
        s->d[i] *= s->pairs ? s->diagonal[i] : s->gamma * s->first_diagonal[i];
    mw_lbfgs_rewind(&pairs, shares, s->d);
}

static bool slope_at(void *context, double t, double *slope, MwError *err)
{
    MwSecant *s = context;
    const MwSummands *terms = &s->p->terms;
    mw_proximal.mix(s->next, 1, s->x, t, s->d, s->n);
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        if (term->map)
            mw_proximal.mix(s->ends + term->offset, 1, s->images + term->offset, t,
                            s->changes + term->offset, term->shape.n);
    return mw_secant_differentiate(s, slope, err);
}

/* H starts from a diagonal, which takes the diagonal of each update (Gilbert and Lemaréchal), and
 * so learns the scales of the variables. */
static void update_diagonal(MwSecant *s, const double *move, const double *turn, double curve)
{
    double *diagonal = s->diagonal, along = 0;
    for (size_t i = 0; !s->pairs && i < s->n; i++)
        diagonal[i] = s->gamma * s->first_diagonal[i];
    double factor = mw_proximal.weighted_dot(diagonal, turn, turn, s->n) / curve;
#pragma omp simd reduction(+ : along)
    for (size_t i = 0; i < s->n; i++)
        along += move[i] / diagonal[i] * move[i];
#pragma omp simd
    for (size_t i = 0; i < s->n; i++) {
        double left = 1 - move[i] / diagonal[i] * move[i] / along;
        diagonal[i] /=
            factor * (left > 1e-8 ? left : 1e-8) + diagonal[i] * turn[i] * turn[i] / curve;
    }
}

static void remember(MwSecant *s, double t)
{
    size_t n = s->n, k = s->pairs % s->kept;
    mw_proximal.mix(s->spare, 1, s->h, -1, s->g, n);
    double curve = t * mw_vector_dot(s->d, s->spare, n), turn = mw_vector_norm2(s->spare, n);
    double gamma = curve / turn / turn;
    if (!(gamma > 0 && isfinite(gamma))) {
        s->gamma *= t;
        return;
    }
    mw_vector_scale(s->moves + k * n, t, s->d, n);
    memcpy(s->turns + k * n, s->spare, n * sizeof *s->turns);
    s->curves[k] = curve;
    s->gamma = gamma;
    update_diagonal(s, s->moves + k * n, s->spare, curve);
    s->pairs++;
}

/* A user's function may have a domain, which a leap would leave. So a step is at most a few times
 * as long as the longest so far. Shortens d and its slope, and gives the greatest t. */
static double rein_in(MwSecant *s, double *slope)
{
    double longest = 4 * s->stride / mw_vector_norm2(s->d, s->n);
    if (!(longest < 1))
        return fmin(longest, 1e12);
    mw_vector_scale(s->d, longest, s->d, s->n);
    *slope *= longest;
    return 1;
}

static bool move_by_pairs(MwSecant *s, bool *moved, MwError *err)
{
    bool is_strict = s->stalled >= MW_SECANT_PATIENCE && s->stalled % 2;
    find_direction(s);
    MwLineSearch search = {slope_at, s, mw_vector_dot(s->g, s->d, s->n), 0.9, 0.7, 1e12};
    if (s->searches_freely || !s->pairs)
        search.down = search.up = 0.2;
    search.up = is_strict ? 0 : search.up;
    double t = 0;
    if (mw_problem_has(s->p, MW_HAS_GUEST))
        search.longest = rein_in(s, &search.first_slope);
    mw_secant_find_images(s, s->d, true, s->changes);
    if (search.first_slope < 0 && !mw_search_by_slope(&search, &t, err))
        return false;
    if (!(*moved = t > 0))
        return true;
    mw_secant_gather_gradient(s, false);
    size_t i = s->shown;
    s->working =
        (MwWorking){"x[{point}] ← {} − {}·{} = {}", {(double)i, s->x[i], t, -s->d[i], s->next[i]}};
    s->t += t;
    s->stride = fmax(s->stride, t * mw_vector_norm2(s->d, s->n));
    remember(s, t);
    s->slope = mw_vector_norm2(s->h, s->n);
    return true;
}

/* --- Spectral steps --- */

static bool find_next(MwSecant *s, MwError *err)
{
    enum { MOST_INNER_STEPS = 100, MOST_SWEPT_STEPS = 20 };
    MwResolver rough = s->p->backward;
    if (s->has_shares) {
        rough.shares = s->first_diagonal;
        rough.share_room = s->d;
        memcpy(s->spare, s->x, s->n * sizeof *s->x);
        mw_proximal.weighted_axpy(s->spare, -s->gamma, s->first_diagonal, s->g, s->n);
    } else {
        mw_proximal.mix(s->spare, 1, s->x, -s->gamma, s->g, s->n);
    }
    MwEffort effort = {.steps = rough.graph ? MOST_SWEPT_STEPS : MOST_INNER_STEPS};
    double unit = s->inner_work > 0 ? 2 * mw_vector_norm2(s->spare, s->n) / s->gamma : 0;
    effort.tolerance = fmax(0.03 * fmin(s->slope, s->least_slope) / unit, 1e-15);
    bool ok = mw_resolver_prox(&rough, s->spare, s->gamma, s->next, s->duals, &effort, err);
    s->doubt = effort.reached * unit;
    s->is_unsettled = effort.reached > 30 * effort.tolerance;
    s->work += s->inner_work * (double)effort.made;
    return ok;
}

/* Gives ‖d‖²/γ, by which the objective falls at first along d, and the growth of f's slope. */
static bool try_step(MwSecant *s, double *fall, double *curve, MwError *err)
{
    if (!mw_interrupt_check(err) || !find_next(s, err))
        return false;
    mw_proximal.mix(s->d, 1, s->next, -1, s->x, s->n);
    mw_secant_find_images(s, s->d, true,
                          s->changes); /* A difference of images would lose half the digits. */
    mw_proximal.mix(s->ends, 1, s->images, 1, s->changes, s->p->terms.duals);
    if (!mw_secant_differentiate(s, curve, err))
        return false;
    for (size_t j = 0; s->has_shares && j < s->n; j++)
        s->spare[j] = s->d[j] / sqrt(s->first_diagonal[j]);
    double length = mw_vector_norm2(s->has_shares ? s->spare : s->d, s->n);
    *fall = length * (length / s->gamma);
    *curve -= mw_vector_dot(s->g, s->d, s->n);
    return true;
}

static void note_level(MwSecant *s, double rise)
{
    for (size_t k = 0; k < MW_SECANT_LEVELS; k++)
        s->levels[k] -= rise;
    s->levels[s->steps % MW_SECANT_LEVELS] = 0;
}

static bool move_spectrally(MwSecant *s, bool *moved, MwError *err)
{
    enum { MOST_TRIES = 60 };
    bool is_strict = s->stalled >= MW_SECANT_PATIENCE &&
                     s->stalled % MW_SECANT_PATIENCE < MW_SECANT_PATIENCE / 2;
    double fall = 0, curve = 0, bend = 0, length = 0;
    double room = fmax(0, mw_vector_max(s->levels, MW_SECANT_LEVELS));
    *moved = false;
    for (int k = 0; k < MOST_TRIES && !*moved; k++) {
        if (k)
            s->gamma *= isfinite(curve) ? fmin(0.5, fmax(fall / curve, 1e-3)) : 0.1;
        if (!try_step(s, &fall, &curve, err))
            return false;
        length = mw_vector_norm2(s->d, s->n);
        bend = length > s->stride && !s->is_quadratic ? curve : curve / 2;
        *moved = isfinite(curve) && (is_strict ? curve <= fall : bend - 0.99 * fall <= room);
    }
    if (!*moved)
        return true;
    note_level(s, bend - fall);
    s->stride = fmax(s->stride, length);
    mw_secant_gather_gradient(s, false);
    size_t i = s->shown;
    s->working =
        (MwWorking){"x[{point}] ← prox({} − {}·{}) = {}",
                    {(double)i, s->x[i], s->gamma * s->first_diagonal[i], s->g[i], s->next[i]}};
    for (size_t j = 0; j < s->n; j++)
        s->spare[j] = s->h[j] - s->g[j] -
                      (s->has_shares ? s->d[j] / (s->gamma * s->first_diagonal[j])
                                     : s->d[j] * (1 / s->gamma));
    s->slope = mw_vector_norm2(s->spare, s->n) + s->doubt;
    s->t += s->gamma;
    /* A longer step would magnify the error of a prox that has not settled. */
    double most = s->is_unsettled ? 1 : 1e3;
    if (fall > 0)
        s->gamma = fmin(1e300, s->gamma * (curve * most > fall ? fall / curve : most));
    return true;
}

/* --- What they share --- */

/* Images that are added to keep the rounding of their greatest size, so they are renewed. */
static void accept(MwSecant *s)
{
    if (mw_problem_turns_gaze(s->steps))
        s->shown = mw_problem_telling_entry(s->x, s->next, s->n);
    mw_room_swap(&s->x, &s->next);
    mw_room_swap(&s->g, &s->h);
    mw_room_swap(&s->images, &s->ends);
    double length = mw_vector_norm2(s->x, s->n);
    s->longest = fmax(s->longest, length);
    bool is_due = (s->steps + 1) % MW_SECANT_RENEWAL == 0 || s->longest > 100 * length;
    if (is_due && !s->coarse) {
        mw_secant_find_images(s, s->x, true, s->images);
        s->longest = length;
    }
    s->stalled = s->slope < s->least_slope ? 0 : s->stalled + 1;
    s->least_slope = fmin(s->least_slope, s->slope);
}

/* The guess may be off by a good factor, so a test that fails waits for a third of its error. */
static bool seems_solved(MwSecant *s, double eps, bool *seems, MwError *err)
{
    const MwConvexProblem *p = s->p;
    double value = p->magnitude, length = mw_vector_norm2(s->x, s->n);
    double error = mw_problem_guess_error(p, s->slope, length, value);
    if (p->goal == MW_GOAL_RELATIVE && (error <= 100 * eps || value == 0)) {
        if (!mw_secant_guess_value(s, &value, err))
            return false;
        error = mw_problem_guess_error(p, s->slope, length, value);
    }
    *seems = error <= eps && error <= s->tested / 3;
    s->tested = *seems ? error : s->tested;
    return true;
}

static bool step(void *state, MwBatch *batch, MwError *err)
{
    MwSecant *s = state;
    bool moved;
    if (s->patience.spent >= s->patience.limit && batch->eps > 0)
        return mw_convex_interior_bid(s->p, &(MwConvexAnswer){.x = s->x, .duals = s->duals}, s->t,
                                      &s->patience, batch, err);
    s->work = 0;
    if ((s->coarse && !mw_secant_mend_coarse_errors(s, batch->eps, err)) ||
        !(s->is_spectral ? move_spectrally : move_by_pairs)(s, &moved, err))
        return false;
    if (!moved && s->coarse) {
        s->stalled = MW_SECANT_PATIENCE; /* The step is taken again, with the true matrix. */
        return true;
    }
    if (moved && !s->steps)
        s->limit = mw_problem_limit(s->p, s->next);
    s->diverged = moved ? !(mw_vector_norm1(s->next, s->n) <= s->limit) : !isfinite(s->slope);
    if (s->diverged && s->inner_work > 0 && s->p->heir.method)
        return mw_relay_hand_over(&s->p->heir, s->p, s->p->shape.at, s->t, batch, err);
    bool is_stuck = !moved && (s->is_spectral || !s->pairs);
    if (moved && !s->diverged)
        accept(s);
    s->pairs = moved ? s->pairs : 0;
    s->steps++;
    batch->done++;
    batch->finished = s->diverged || (is_stuck && batch->eps > 0);
    batch->warning = s->diverged ? mw_problem_divergence(s->p) : NULL;
    if (!seems_solved(s, batch->eps, &batch->test, err))
        return false;
    s->work += s->coarse ? 0.6 : 1;
    /* These steps often end well within the interior-point method's time, so they count in part. */
    if (s->p->backward.graph)
        s->patience.spent += s->work * mw_summands_nanoseconds(&s->p->terms) * 0.1;
    bool is_due = mw_relay_is_due(&s->relay, &s->p->heir, s->work, s->slope) ||
                  (is_stuck && s->p->heir.method);
    batch->test |= batch->finished || (s->p->ray && mw_problem_turns_gaze(s->steps));
    return !is_due || s->diverged || mw_relay_hand_over(&s->p->heir, s->p, s->x, s->t, batch, err);
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    return mw_batch_fill(batch, step, state, err);
}

static void release(void *state)
{
    mw_free(((MwSecant *)state)->room.block);
    mw_free(state);
}

bool mw_secant_wants_shares(const MwConvexProblem *p)
{
    return p->first_loss && mw_map_is_uneven(p->first_loss->map, 3);
}

/* The inverse of the Hessian's diagonal, with a tenth of the loss's greatest curvature. The shorter
 * columns of a wide matrix are all given one length: its rows leave most directions to the ridge,
 * whose even curvature is worth keeping. */
static bool guess_diagonal(MwSecant *s, MwError *err)
{
    const MwSummand *loss = s->p->first_loss;
    double *h = s->first_diagonal, ridge = mw_round_curvature(&s->p->terms);
    for (size_t j = 0; j < s->n; j++)
        h[j] = 1;
    if (!mw_resolver_takes_shares(&s->p->backward) || !mw_secant_wants_shares(s->p))
        return true;
    s->has_shares = s->is_spectral;
    double gain = 0.1 * loss->scale * mw_convex_unshifted(loss->f)->kind->curvature;
    for (size_t j = 0; j < s->n; j++)
        h[j] = s->spare[j] = loss->map->lengths[j] * loss->map->lengths[j];
    size_t most = loss->map->rows / 4, shortest = s->n > most ? s->n - 1 - most : 0;
    if (!mw_sort_select(s->spare, s->n, shortest, err))
        return false;
    const double widest = 1e6; /* Longer steps in short columns would throw x far away. */
    double top = ridge + gain * loss->map->longest * loss->map->longest;
    for (size_t j = 0; j < s->n; j++) {
        double own = ridge + gain * fmax(h[j], s->spare[shortest]);
        h[j] = own > top / widest ? top / own : widest;
    }
    return true;
}

/* A first step on a user's function is timid, since nothing tells how far it is defined. */
static bool begin(MwSecant *s, MwError *err)
{
    const MwConvexProblem *p = s->p;
    memcpy(s->x, p->shape.at, s->n * sizeof *s->x);
    if (!mw_secant_look_exactly(s, err))
        return false;
    s->coarse = p->is_coarse;
    if (!guess_diagonal(s, err))
        return false;
    s->slope = mw_vector_norm2(s->g, s->n);
    s->gamma = (mw_problem_has(p, MW_HAS_GUEST) ? 1e-2 : 1) * p->length / s->slope;
    s->gamma = s->gamma > 0 && isfinite(s->gamma) ? s->gamma : 1;
    s->stride = p->length / 16;
    if (p->backward.chained < p->backward.count && !p->backward.is_sliced)
        s->inner_work = mw_summands_rough_share(&p->terms);
    s->patience = p->backward.graph ? mw_convex_interior_patience(p) : (MwPatience){0, INFINITY};
    s->searches_freely = !mw_problem_has(p, MW_HAS_GUEST);
    s->is_quadratic = true;
    bool is_round = mw_round_curvature(&p->terms) > 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        s->searches_freely &= !term->f->map;
        s->is_quadratic &= term->side != MW_FORWARD || mw_summand_is_quadratic(term);
        is_round &= term->side != MW_FORWARD || mw_summand_is_round(term);
    }
    if (is_round)
        s->gamma = 1 / mw_round_curvature(&p->terms); /* One step then solves it. */
    return true;
}

static void *start(const MwConvexProblem *p, bool is_spectral, MwPlan *plan, MwError *err)
{
    MwSecant *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (MwSecant){p, p->shape.n, .is_spectral = is_spectral, .least_slope = INFINITY,
                    .tested = INFINITY};
    double affordable = (mw_problem_work(p) + 2e4) / (8.0 * p->shape.n);
    s->kept = (size_t)fmin(MW_SECANT_MOST_PAIRS,
                           fmax(mw_problem_has(p, MW_HAS_GUEST) ? 10 : 5, affordable));
    if (mw_problem_has(p, MW_HAS_GUEST) && s->n <= 2000)
        s->kept = MW_SECANT_MOST_PAIRS;
    size_t n = s->n, m = p->terms.duals, kept = is_spectral ? 0 : s->kept * n;
    size_t rows = p->is_coarse ? p->first_loss->shape.n : 0;
    size_t lengths[] = {n, n, n, n, n, n, m, m, m, m, kept, kept, n, n, rows, n, rows};
    mw_problem_plan_sparingly(p, plan);
    bool ok = mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err) && begin(s, err);
    return MW_KEEP_IF(ok, s, release);
}

static void *clone(const void *state, MwError *err)
{
    MwSecant *s = mw_duplicate(state, 1, sizeof *s, err);
    return MW_KEEP_IF(s && mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err), s,
                      release);
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    MwSecant *s = state;
    s->answer = (MwConvexAnswer){.x = s->x, .step = s->gamma, .diverged = s->diverged};
    s->answer.duals = s->p->backward.chained < s->p->backward.count ? s->duals : NULL;
    s->answer.image = s->coarse ? s->images + s->p->first_loss->offset : NULL;
    return &s->answer;
}

static void iterate(void *state, MwFrame *out)
{
    const MwSecant *s = state;
    mw_problem_show_path(s->p, s->x, s->t, out);
}

static void frame(void *state, MwFrame *out)
{
    const MwSecant *s = state;
    mw_problem_show_step(s->p, s->x, s->t, s->gamma, out);
    out->working = s->working;
}

MW_CONVEX_METHOD(lbfgs, "x ← x − t·H∇f(x), where H fits the last changes of x and of ∇f", false);
MW_CONVEX_METHOD(spectral, "x ← prox_γg(x − γ∇f(x)), γ ← Δx'Δx / Δx'Δ∇f", true);
