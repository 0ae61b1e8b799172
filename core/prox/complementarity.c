/* The zero of Mx + b in a box, for a monotone M. A few steps guess which bounds hold, and solve for
 * the other entries (Hintermüller, Ito and Kunisch's active-set method). That is often enough, and
 * with no bounds it is all there is.
 *
 * An interior-point method with Mehrotra's corrector follows (Wright, Primal–Dual Interior-Point
 * Methods). Each finite bound is a side, with a slack s and a multiplier z, and its steps aim at
 *
 *     Mx + b = z₋ − z₊,    s∘z = σμ.
 *
 * It takes over from Tseng's method, and gives the best point back to it if it gets nowhere, as
 * where there is no zero. */
#include <float.h>
#include <string.h>

#include "core/base/clamp.h"
#include "core/base/keep.h"
#include "core/linalg/banded.h"
#include "core/prox/auto.h"
#include "core/prox/functions.h"
#include "core/prox/jacobian.h"
#include "core/prox/methods.h"
#include "core/prox/room.h"
#include "core/prox/sets.h"

/* Entry i has the sides i and n + i. One that is absent has z = 0. */
typedef struct {
    const MwConvexProblem *p;
    MwMap *M;
    size_t n, sides, steps, idle;
    double t, gamma; /* Tseng's. */
    double mu, stride, length;
    double error, first_error; /* Those of the best point, and of Tseng's. */
    bool is_inside;            /* The guesses are over. */
    MwRoom room;
    union {
        struct {
            double *x, *best, *trial, *b, *f, *dx, *diagonal;
            double *bounds, *s, *z, *dz, *aims;
        };
        double *vectors[12];
    };
    MwConvexAnswer answer;
} Path;

static bool read_box(const MwSummands *terms, const MwConvex **box)
{
    *box = NULL;
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++) {
        if (mw_summand_is_affine(term))
            continue;
        if (*box || term->whole->kind != &mw_box_kind)
            return false;
        *box = term->whole;
    }
    return true;
}

/* What a unit move of entry i does to Mx. */
static double gain_of(const Path *s, size_t i)
{
    return fmax(s->M->lengths[i], 1e-8 * s->M->longest);
}

static double slack_change(const Path *s, size_t k)
{
    return k < s->n ? s->dx[k] : -s->dx[k - s->n];
}

static void find_value(Path *s, const double *x)
{
    mw_map_times(s->M, x, s->f);
    mw_vector_axpy(s->f, 1, s->b, s->n);
}

/* The length of the part of Mx + b that the bounds do not bear. It leaves the whole in f. */
static double error_at(Path *s, const double *x)
{
    find_value(s, x);
    for (size_t i = 0; i < s->n; i++)
        s->dx[i] = mw_clamp(s->f[i], gain_of(s, i) * (x[i] - s->bounds[s->n + i]),
                            gain_of(s, i) * (x[i] - s->bounds[i]));
    return mw_vector_norm2(s->dx, s->n);
}

/* Starts at this length within the bounds, with every s∘z about that times Mx + b. */
static void move_inside(Path *s, double length)
{
    size_t n = s->n;
    s->length = length;
    s->sides = 0;
    for (size_t i = 0; i < n; i++) {
        double lo = s->bounds[i], hi = s->bounds[n + i], margin = fmin(length, (hi - lo) / 4);
        s->x[i] = fmin(fmax(s->best[i], lo + margin), hi - margin);
    }
    find_value(s, s->x);
    double force = fmax(mw_vector_norm_inf(s->f, n), s->error);
    for (size_t k = 0; k < 2 * n; k++) {
        size_t i = k < n ? k : k - n;
        double slack = fabs(s->x[i] - s->bounds[k]), pressure = k < n ? s->f[i] : -s->f[i];
        bool is_side = slack > 0 && isfinite(slack);
        s->s[k] = is_side ? slack : INFINITY;
        s->z[k] = is_side ? fmax(pressure, 0) + force * fmin(1, length / slack) : 0;
        s->sides += is_side;
    }
}

/* --- Steps --- */

/* A faint proximal term keeps a singular M's steps short. It fades, so as to hide no slow mode. */
static double faint_weight(const Path *s)
{
    return s->M->longest * fmax(1e-9 * pow(0.01, (double)s->steps), 1e-17);
}

/* An entry is held at the bound that its own gradient step would pass. The second solution mends
 * the first. */
static bool guess_bounds(Path *s, MwShifted *system, MwError *err)
{
    size_t n = s->n;
    find_value(s, s->x);
    for (size_t i = 0; i < n; i++) {
        double wish = s->x[i] - s->f[i] / gain_of(s, i);
        bool is_held = wish <= s->bounds[i] || wish >= s->bounds[n + i];
        s->trial[i] = is_held ? mw_clamp(wish, s->bounds[i], s->bounds[n + i]) : s->x[i];
        s->diagonal[i] = is_held ? INFINITY : faint_weight(s);
    }
    if (!mw_shifted_factorise(system, s->M, s->diagonal, err))
        return false;
    for (int k = 0; k < 2; k++) {
        find_value(s, s->trial);
        if (!mw_shifted_solve(system, s->f, err))
            return false;
        for (size_t i = 0; i < n; i++)
            s->trial[i] -= isinf(s->diagonal[i]) ? 0 : s->f[i];
    }
    mw_room_swap(&s->x, &s->trial);
    return true;
}

static void weigh_sides(Path *s)
{
    double faint = faint_weight(s);
    for (size_t i = 0, n = s->n; i < n; i++)
        s->diagonal[i] = s->bounds[i] == s->bounds[n + i]
                             ? INFINITY
                             : faint + s->z[i] / s->s[i] + s->z[n + i] / s->s[n + i];
}

/* Newton's step toward s∘z = aims, and how far it can go. */
static bool find_direction(Path *s, MwShifted *system, double *reach, MwError *err)
{
    size_t n = s->n;
    for (size_t i = 0; i < n; i++)
        s->dx[i] = s->aims[i] / s->s[i] - s->aims[n + i] / s->s[n + i] - s->f[i];
    if (!mw_shifted_solve(system, s->dx, err))
        return false;
    double fastest = 0;
    for (size_t k = 0; k < 2 * n; k++) {
        double ds = slack_change(s, k);
        s->dz[k] = (s->aims[k] - s->z[k] * ds) / s->s[k] - s->z[k];
        if (s->z[k] > 0)
            fastest = fmax(fastest, fmax(-ds / s->s[k], -s->dz[k] / s->z[k]));
    }
    *reach = 1 / fastest;
    return true;
}

static double mean_product(const Path *s, double stride)
{
    double sum = 0;
    for (size_t k = 0; k < 2 * s->n; k++)
        if (s->z[k] > 0)
            sum += (s->s[k] + stride * slack_change(s, k)) * (s->z[k] + stride * s->dz[k]);
    return sum / (double)s->sides;
}

static bool predict_and_correct(Path *s, MwShifted *system, MwError *err)
{
    double reach;
    find_value(s, s->x);
    weigh_sides(s);
    memset(s->aims, 0, 2 * s->n * sizeof *s->aims);
    if (!mw_shifted_factorise(system, s->M, s->diagonal, err) ||
        !find_direction(s, system, &reach, err))
        return false;
    double stride = fmin(1, reach), mu = mean_product(s, 0);
    double aim = mu * pow(fmin(1, mean_product(s, stride) / mu), 3);
    for (size_t k = 0; k < 2 * s->n; k++)
        s->aims[k] = s->z[k] > 0 ? aim - stride * slack_change(s, k) * s->dz[k] : 0;
    if (!find_direction(s, system, &reach, err))
        return false;
    s->stride = fmin(1, 0.995 * reach);
    s->mu = mean_product(s, s->stride);
    for (size_t k = 0; k < 2 * s->n; k++)
        s->s[k] += s->z[k] > 0 ? s->stride * slack_change(s, k) : 0;
    mw_vector_axpy(s->z, s->stride, s->dz, 2 * s->n);
    mw_vector_axpy(s->x, s->stride, s->dx, s->n);

    /* From a start that is small beside the zero, the steps only creep. */
    double wanted = mw_vector_norm_inf(s->dx, s->n);
    if (s->stride < 0.1 && wanted > 10 * s->length)
        move_inside(s, 10 * wanted);
    return true;
}

/* An entry goes to a bound that presses harder than it is far. Where there is no zero the points
 * run away, and their rounding must not pass for a small error. */
static bool offer_point(Path *s)
{
    size_t n = s->n;
    double grain = 0;
    for (size_t i = 0; i < n; i++) {
        s->trial[i] = mw_clamp(s->x[i], s->bounds[i], s->bounds[n + i]);
        for (size_t k = i; k < 2 * n; k += n)
            s->trial[i] = s->z[k] > gain_of(s, i) * s->s[k] ? s->bounds[k] : s->trial[i];
        grain = fmax(grain, DBL_EPSILON * gain_of(s, i) * fabs(s->trial[i]));
    }
    double error = error_at(s, s->trial) + grain;
    bool is_clear = 1e6 * grain < error || error < 1e-6 * s->first_error;
    if (!(error < s->error / 2 && is_clear))
        return false;
    s->error = error;
    mw_room_swap(&s->best, &s->trial);
    return true;
}

/* It starts as far within as the best point is long, or as a gradient step would move it. */
static void end_guesses(Path *s)
{
    double length = mw_vector_norm_inf(s->best, s->n);
    error_at(s, s->best);
    for (size_t i = 0; i < s->n; i++)
        length = fmax(length, fabs(s->dx[i]) / gain_of(s, i));
    move_inside(s, length);
    s->is_inside = true;
    s->idle = s->sides ? 0 : SIZE_MAX;
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    enum { IDLE_GUESSES = 4, IDLE_STEPS = 40 };
    Path *s = state;
    if (!s->is_inside && s->idle >= IDLE_GUESSES)
        end_guesses(s);
    if (s->idle > IDLE_STEPS)
        return mw_batch_hand_over(batch, &mw_restarted_tseng,
                                  mw_restarted_tseng_from(s->p, s->best, s->t, err));
    MwShifted system = {0};
    bool moved = (s->is_inside ? predict_and_correct : guess_bounds)(s, &system, err);
    mw_shifted_clear(&system);
    if (!moved && err->kind != MW_ERROR_FAULT)
        return false;
    batch->test = moved && offer_point(s);
    s->idle = batch->test ? 0 : moved && isfinite(s->mu) ? s->idle + 1 : SIZE_MAX;
    s->steps++;
    batch->done = 1;
    return true;
}

/* --- Life --- */

static void release(void *state)
{
    Path *s = state;
    mw_map_release(s->M);
    mw_free(s->room.block);
    mw_free(s);
}

static bool begin(Path *s, const MwConvex *box, const double *x, MwError *err)
{
    const MwSummands *terms = &s->p->terms;
    size_t n = s->n, m = 2 * n, lengths[] = {n, n, n, n, n, n, n, m, m, m, m, m};
    double *room = mw_alloc(terms->longest, 3 * sizeof *room, err);
    bool ok = room && mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err) &&
              mw_summands_slope(terms, mw_point_like(s->p->shape, s->x), s->b, room, err) &&
              (s->M = mw_jacobian_of_affine(terms, n, err));
    mw_free(room);
    if (!ok)
        return false;
    for (size_t i = 0; i < n; i++) {
        s->bounds[i] = box ? mw_data_at(box->a, i) : -INFINITY;
        s->bounds[n + i] = box ? mw_data_at(box->b, i) : INFINITY;
    }
    memcpy(s->best, x, n * sizeof *x);
    s->error = s->first_error = error_at(s, x);
    memcpy(s->x, x, n * sizeof *x);
    s->is_inside = !(s->M->longest > 0 && s->error > 0);
    s->idle = s->is_inside ? SIZE_MAX : 0;
    return true;
}

static void *clone(const void *state, MwError *err)
{
    Path *s = mw_duplicate(state, 1, sizeof *s, err);
    if (s)
        mw_map_share(s->M);
    return MW_KEEP_IF(s && mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err), s,
                      release);
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Path *s = state;
    s->answer =
        (MwConvexAnswer){.x = s->best, .last = s->best, .average = s->best, .step = s->gamma};
    return &s->answer;
}

static void iterate(void *state, MwFrame *out)
{
    const Path *s = state;
    mw_problem_show_path(s->p, s->best, s->t, out);
}

static void frame(void *state, MwFrame *out)
{
    const Path *s = state;
    mw_problem_show_step(s->p, s->x, s->t, 0, out);
    if (!s->is_inside)
        out->working =
            (MwWorking){"solve for the entries off their bounds; {} is left", {s->error}};
    else
        out->working = (MwWorking){"x ← x + {}·dx, and s∘z is {} on average", {s->stride, s->mu}};
}

static const MwMethod complementarity = {
    .name = "complementarity",
    .rule = "guess which bounds hold; then Newton's steps toward Mx + b = z₋ − z₊, s∘z = σμ",
    MW_CONVEX_MEMBERS,
};

/* --- Taking over --- */

static bool is_band(const MwSummand *term)
{
    enum { WIDEST = 8 };
    const MwMap *map = term->whole->map;
    MwBanded band;
    return !map || (term->whole->kind == &mw_matrix_operator_kind && map->sparse &&
                    mw_banded_suits(&band, map->sparse) && band.below + band.above <= WIDEST);
}

/* One system then gives the zero, for the cost of a few steps. */
static bool is_long_band(const MwConvexProblem *p, const MwConvex *box)
{
    bool holds = !box && mw_problem_is_sparse(p) && !mw_auto_is_small(p);
    for (size_t k = 0; holds && k < p->terms.count; k++)
        holds = is_band(&p->terms.at[k]);
    return holds;
}

MwBid mw_complementarity_first_bid(const MwConvexProblem *p)
{
    const MwConvex *box;
    return (MwBid){.due =
                       p->is_auto && read_box(&p->terms, &box) ? !is_long_band(p, box) : SIZE_MAX};
}

/* A sparse matrix's bid takes an ordering, which is quick only if its columns are short. */
static size_t earliest_bid(const MwConvexProblem *p)
{
    bool is_tangled = mw_problem_is_sparse(p) && mw_problem_work(p) > 8.0 * p->shape.n;
    return mw_auto_is_small(p) ? 4096 : is_tangled ? 256 : 16;
}

/* At the pace since the last bid. */
static double steps_left(const MwBid *bid, const MwTsengPoint *at, double eps)
{
    double pace = log(bid->error / at->error) / (double)(at->steps - bid->steps);
    return pace > 0 ? fmax(log(at->error / (eps * bid->first_error)), 1) / pace : INFINITY;
}

/* Without the memory to find it, the cost is infinite. */
static bool find_cost(const MwConvexProblem *p, MwBid *bid, MwError *err)
{
    MwShiftedCost cost;
    double step = 0.5 * mw_problem_work(p) * (mw_problem_is_sparse(p) ? 5 : 1) + 5.0 * p->shape.n;
    bool is_known = mw_shifted_cost(&p->terms, p->shape.n, &cost, err);
    if (!is_known && err->kind != MW_ERROR_FAULT)
        return false;
    bid->factors = is_known ? cost.factors / step : INFINITY;
    return true;
}

bool mw_complementarity_bid(const MwConvexProblem *p, const MwTsengPoint *at, MwBid *bid,
                            MwBatch *batch, MwError *err)
{
    const double usual_factorisations = 10, usual_overhead = 200;
    const MwConvex *box;
    read_box(&p->terms, &box);
    double steps = (double)at->steps, left = steps_left(bid, at, batch->eps);
    bool is_slow = at->steps >= earliest_bid(p) && left > usual_overhead;
    if (is_slow && bid->factors == 0 && !find_cost(p, bid, err))
        return false;
    /* The less has been spent, the clearer the gain must be. */
    double cost = (box ? usual_factorisations : 1) * bid->factors;
    if (!bid->due ||
        (is_slow && 8 * steps >= bid->factors && left > cost * fmax(1, bid->factors / steps / 2))) {
        Path first = {p, .n = p->shape.n, .t = at->t, .gamma = at->gamma};
        Path *s = mw_duplicate(&first, 1, sizeof *s, err);
        return mw_batch_hand_over(batch, &complementarity,
                                  MW_KEEP_IF(s && begin(s, box, at->x, err), s, release));
    }
    *bid = (MwBid){2 * at->steps, at->steps, at->error, fmax(bid->first_error, at->error),
                   bid->factors};
    return true;
}
