/* The solution of ẋ = −F(x) for a smooth F, however stiff, by the backward differentiation formulas
 * of orders k = 1 to 5:
 *
 *     Σⱼ (1/j)·∇ʲx⁺ = −h·F(x⁺),    for j from 1 to k.
 *
 * It keeps the backward differences ∇ʲx at equal strides h, which give a guess at x⁺, the points in
 * between, and in ∇ᵏ⁺¹x⁺/(k + 1) the error (Shampine and Reichelt, The MATLAB ODE suite, 1997).
 * Newton's method mends the guess. A step goes to the next row of the path.
 *
 * The rounding of F must not pass for an error. It may be ε·h·‖J‖ of x or nothing at all, so it is
 * measured: it is what Newton's moves cannot get below. */
#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/number.h"
#include "core/linalg/dense.h"
#include "core/prox/jacobian.h"
#include "core/prox/methods.h"
#include "core/prox/room.h"

enum { MOST_ORDER = 5 };

typedef struct {
    const MwConvexProblem *p;
    size_t n, steps, strides, most_strides;
    size_t order, equal; /* The strides made since it or h last changed. */
    size_t stuck;        /* And those since h was last the longest yet. */
    double t, h, longest, stiffness;
    double size, largest; /* Errors are measured beside the first; the second is of all times. */
    double noise;         /* The moves that rounding has lately caused. */
    bool is_affine, is_fresh; /* J is F's own, or else was taken at this t. */
    double contraction;       /* Of Newton's moves. It is doubted more with each stride. */
    MwMap *J;
    MwShifted system; /* (Σ 1/j)/h + J, or none. */
    MwRoom room;
    union {
        struct {
            double *x, *differences, *guess, *past, *change, *move, *slope, *spare;
        };
        double *vectors[8];
    };
    MwConvexAnswer answer;
} Flow;

static double *difference(const Flow *s, size_t j)
{
    return s->differences + j * s->n;
}

static double harmonic(size_t k)
{
    return k ? 1 / (double)k + harmonic(k - 1) : 0;
}

/* The weight of ∇ʲx in the point at t + u·h. */
static double weight_at(double u, size_t j)
{
    return j ? weight_at(u, j - 1) * (u + (double)j - 1) / (double)j : 1;
}

/* New difference m is that of the points at t − i·ratio·h, and owes nothing to those below m. */
static void change_stride(Flow *s, double ratio)
{
    for (size_t m = 1; m <= s->order; m++)
        for (size_t j = m; j <= s->order; j++) {
            double weight = 0;
            for (size_t i = 1; i <= m; i++)
                weight += weight_at(-(double)m, i) * weight_at(-(double)i * ratio, j);
            mw_proximal.mix(difference(s, m), j > m, difference(s, m), weight, difference(s, j),
                            s->n);
        }
    s->h *= ratio;
    s->equal = 0;
    mw_shifted_clear(&s->system);
}

static double tolerance(const Flow *s)
{
    return 1e-11 * s->size + 4 * s->noise;
}

static double most_noise(const Flow *s)
{
    return 4 * DBL_EPSILON * s->largest * (1 + s->stiffness * s->h);
}

/* A longer one would be lost in the rounding of J. */
static double longest_stride(const Flow *s)
{
    return fmin(s->p->horizon, 0.01 / (DBL_EPSILON * s->stiffness));
}

/* --- The implicit equation --- */

static bool find_slope(Flow *s, const double *x, double *slope, MwError *err)
{
    return mw_interrupt_check(err) &&
           mw_summands_slope(&s->p->terms, mw_point_like(s->p->shape, x), slope, s->spare, err);
}

static bool differentiate(Flow *s, MwError *err)
{
    size_t n = s->n;
    MwMatrix J = {0};
    double *x = memcpy(s->guess, s->differences, n * sizeof *x), reach = 1e-8 * s->size;
    bool ok = mw_matrix_new(&J, n, n, err) && find_slope(s, x, s->slope, err);
    for (size_t j = 0; ok && j < n; j++) {
        double *column = mw_matrix_column(J, j);
        x[j] += reach;
        if ((ok = find_slope(s, x, column, err)))
            mw_proximal.mix(column, 1 / reach, column, -1 / reach, s->slope, n);
        x[j] = s->differences[j];
    }
    MwMap *map = mw_matrix_keep_if(ok, &J) ? mw_map_new(J, NULL, err) : NULL;
    if (!map)
        return false;
    mw_map_release(s->J);
    s->J = map;
    s->is_fresh = true;
    s->strides += n / 2;
    mw_shifted_clear(&s->system);
    return true;
}

/* For x⁺ = guess + change, the equation is rate·change + past + F(x⁺) = 0. */
static bool pose(Flow *s, double rate, MwError *err)
{
    size_t n = s->n;
    memcpy(s->guess, s->differences, n * sizeof *s->guess);
    memset(s->past, 0, n * sizeof *s->past);
    memset(s->change, 0, n * sizeof *s->change);
    for (size_t j = 1; j <= s->order; j++) {
        mw_vector_axpy(s->guess, 1, difference(s, j), n);
        mw_vector_axpy(s->past, harmonic(j) / s->h, difference(s, j), n);
    }
    if (mw_shifted_is_ready(&s->system))
        return true;
    for (size_t i = 0; i < n; i++)
        s->move[i] = rate;
    return mw_shifted_factorise(&s->system, s->J, s->move, err);
}

static bool correct(Flow *s, bool *converged, MwError *err)
{
    enum { MOST_MOVES = 4 };
    size_t n = s->n;
    double rate = harmonic(s->order) / s->h, last = INFINITY;
    if (!pose(s, rate, err))
        return false;
    bool is_clean = most_noise(s) < 1e-11 * s->size;
    *converged = false;
    for (int k = 0; k < MOST_MOVES && !*converged; k++) {
        if (!find_slope(s, s->guess, s->slope, err))
            return false;
        mw_proximal.mix(s->move, -rate, s->change, -1, s->past, n);
        mw_vector_axpy(s->move, -1, s->slope, n);
        if (!mw_shifted_solve(&s->system, s->move, err))
            return false;
        mw_vector_axpy(s->change, 1, s->move, n);
        mw_vector_axpy(s->guess, 1, s->move, n);
        double length = mw_vector_norm_inf(s->move, n);
        if (length > last / 4 && length <= most_noise(s) && s->is_fresh) {
            s->noise = fmax(s->noise, length);
            return *converged = true;
        }
        if (!(length < last))
            break;
        s->contraction = k ? fmax(length / last, s->contraction / 30) : fmin(2 * s->contraction, 1);
        *converged = is_clean ? s->is_affine || length * s->contraction <= 0.1 * tolerance(s)
                              : length <= tolerance(s) / 4;
        last = length;
    }
    return true;
}

/* --- A stride --- */

/* The factor on h that would bring the error of order k, as this ∇ᵏ⁺¹x shows it, within bounds. */
static double room_for(const Flow *s, const double *next_difference, size_t k)
{
    double error = mw_vector_norm_inf(next_difference, s->n) / (double)(k + 1);
    return pow(tolerance(s) / fmax(error, DBL_MIN), 1 / (double)(k + 1));
}

/* The higher orders can keep alive a fast turn that should have died, which then holds h down. The
 * first two cannot, so they get a spell whenever h has long been stuck. */
static size_t highest_order(const Flow *s)
{
    return s->stuck % 4096 < 3968 ? MOST_ORDER : 2;
}

/* A new stride costs a factorisation, so it must be well worth it. */
static void review_order(Flow *s)
{
    size_t top = mw_size_min(s->order + 1, highest_order(s)), best = top;
    double most = 0;
    for (size_t k = mw_size_min(mw_size_max(s->order, 2) - 1, top); k <= top; k++) {
        double room = room_for(s, difference(s, k + 1), k);
        best = room > most ? k : best;
        most = fmax(room, most);
    }
    if ((most < 2 || 2 * s->h > longest_stride(s)) && best >= s->order)
        return;
    s->order = best;
    change_stride(s, fmin(fmin(0.8 * most, 10), longest_stride(s) / s->h));
}

static void accept(Flow *s)
{
    size_t n = s->n, k = s->order;
    mw_proximal.mix(difference(s, k + 2), 1, s->change, -1, difference(s, k + 1), n);
    memcpy(difference(s, k + 1), s->change, n * sizeof *s->change);
    for (size_t j = k + 1; j-- > 0;)
        mw_vector_axpy(difference(s, j), 1, difference(s, j + 1), n);
    s->t += s->h;
    double size = mw_vector_norm_inf(s->differences, n);
    s->largest = fmax(s->largest, size);
    s->size = fmax(size, fmax(s->size / 2, 1e-9 * s->largest));
    s->noise *= 0.9;
    s->is_fresh = s->is_affine;
    s->equal++;
    s->stuck = s->h > s->longest ? 0 : s->stuck + 1;
    s->longest = fmax(s->longest, s->h);
}

static bool try_stride(Flow *s, MwError *err)
{
    bool converged;
    if (s->equal > s->order)
        review_order(s);
    if (!correct(s, &converged, err))
        return false;
    if (!converged && !s->is_fresh)
        return differentiate(s, err);
    double room = converged ? room_for(s, s->change, s->order) : 0.5;
    if (room >= 1)
        accept(s);
    else
        change_stride(s, fmax(0.2, 0.7 * room));
    s->strides++;
    return true;
}

static double time_at(const Flow *s, size_t steps)
{
    return s->p->horizon * ((double)steps / (double)s->p->horizon_steps);
}

static const char too_long[] = "the path turns too often to be followed up to T";

bool mw_bdf_gave_up(const MwError *err)
{
    return err->kind == MW_ERROR_FAULT && strstr(err->message, too_long);
}

static bool step(void *state, MwError *err)
{
    Flow *s = state;
    double t = time_at(s, s->steps + 1);
    while (s->t < t) {
        if (s->strides >= s->most_strides) {
            mw_error_set(err, "%s", too_long);
            return mw_fail_hint(err, "%zu strides have reached only t = %s", s->strides,
                                MW_DIGITS(s->t));
        }
        if (!try_stride(s, err))
            return false;
    }
    memcpy(s->x, s->differences, s->n * sizeof *s->x);
    for (size_t j = 1; j <= s->order; j++)
        mw_vector_axpy(s->x, weight_at((t - s->t) / s->h, j), difference(s, j), s->n);
    s->steps++;
    return true;
}

/* --- Life --- */

static void release(void *state)
{
    Flow *s = state;
    mw_shifted_clear(&s->system);
    mw_map_release(s->J);
    mw_free(s->room.block);
    mw_free(s);
}

/* The plan's step is the fastest time scale. Euler's step errs by the square of its share of that.
 */
static bool begin(Flow *s, MwError *err)
{
    const MwConvexProblem *p = s->p;
    size_t n = s->n;
    memcpy(s->x, p->shape.at, n * sizeof *s->x);
    memcpy(s->differences, s->x, n * sizeof *s->x);
    if (!find_slope(s, s->x, s->slope, err))
        return false;
    s->size = fmax(mw_vector_norm_inf(s->x, n), p->step.constant * mw_vector_norm_inf(s->slope, n));
    s->largest = s->size = fmax(s->size, 1e-280);
    mw_vector_scale(difference(s, 1), -s->h, s->slope, n);
    return s->is_affine ? (s->J = mw_jacobian_of_affine(&p->terms, n, err)) != NULL
                        : differentiate(s, err);
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwConvexProblem *p = problem;
    Flow *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (Flow){p,
                p->shape.n,
                .order = 1,
                .contraction = 1,
                .h = 1e-6 * p->step.constant,
                .stiffness = 1 / p->step.constant,
                .is_affine = mw_series_fits(&p->terms),
                .is_fresh = true};
    size_t n = s->n, lengths[] = {n, (MOST_ORDER + 3) * n, n, n, n, n, n, 3 * p->terms.longest};
    s->most_strides = (size_t)(1e5 + (p->may_go_explicit ? 0 : 4e9 / (200 + mw_problem_work(p))));
    mw_problem_plan(p, plan);
    return MW_KEEP_IF(mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err) &&
                          begin(s, err),
                      s, release);
}

static void *clone(const void *state, MwError *err)
{
    Flow *s = mw_duplicate(state, 1, sizeof *s, err);
    if (s) {
        mw_map_share(s->J);
        s->system = (MwShifted){0};
    }
    return MW_KEEP_IF(s && mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err), s,
                      release);
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Flow *s = state;
    s->answer = (MwConvexAnswer){.x = s->x, .step = s->h};
    return &s->answer;
}

static void iterate(void *state, MwFrame *out)
{
    const Flow *s = state;
    mw_problem_show_path(s->p, s->x, time_at(s, s->steps), out);
}

static void frame(void *state, MwFrame *out)
{
    const Flow *s = state;
    mw_problem_show_step(s->p, s->x, time_at(s, s->steps), 0, out);
    if (s->steps)
        out->working = (MwWorking){"x[1] = {}, by the order k = {} and the stride h = {}",
                                   {s->x[0], (double)s->order, s->h}};
}

const MwMethod mw_bdf = {
    .name = "bdf",
    .rule = "∇x⁺ + ∇²x⁺/2 + … + ∇ᵏx⁺/k = −h(A + B)(x⁺)",
    .start = start,
    .step = step,
    .answer = answer,
    .iterate = iterate,
    .frame = frame,
    .clone = clone,
    .free = release,
};
