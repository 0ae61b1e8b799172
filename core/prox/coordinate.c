/* Coordinate descent for s·loss(Ax) + Σ λⱼ|xⱼ| + μⱼxⱼ²/2 in a box. A step reads all of A once, to
 * choose a working set: the entries in use, and as many again of those that would gain most. It
 * then takes proximal Newton steps on those columns alone. For least squares one is exact.
 * Where the columns are few and long, the steps work on their Gram matrix (Friedman, Hastie and
 * Tibshirani's covariance updates). */
#include <string.h>

#include "core/base/keep.h"
#include "core/linalg/sort.h"
#include "core/linalg/vector.h"
#include "core/prox/functions.h"
#include "core/prox/gram_model.h"
#include "core/prox/loss_model.h"
#include "core/prox/methods.h"
#include "core/prox/prox_kernels.h"
#include "core/prox/relay.h"
#include "core/prox/room.h"
#include "core/prox/working_set.h"

typedef struct {
    const MwConvexProblem *p;
    const MwSummand *loss;
    MwElasticNet penalty;
    bool is_uneven;
    size_t n, m, count; /* The working set has `count` columns. */
    size_t *columns;    /* Then room for as many places. */
    size_t gainers;     /* The entries that are in use, or would gain from it. */
    double value, steepest, finest;
    double caution;   /* See loss_model.h. */
    bool is_surveyed; /* The rates are those of x. */
    bool is_exact;    /* The last working set was solved as far as eps asks. */
    size_t steps;
    size_t idle; /* Steps in a row that lowered neither the value nor the steepest rate. */

    MwWorking working;
    MwRelay relay;
    bool has_formed; /* A'WA, for some model. */
    double work;     /* Of the last step, in entries read. */
    double passes;   /* Over its columns, that the last model took or would have taken. */

    MwRoom room;
    union {
        struct {
            double *x, *rates, *trial, *model_room;
            double *own_lasso, *own_ridge, *duals;         /* If the penalty is uneven. */
            double *image, *slope, *weights, *end, *spare; /* Ax, r, W and A·trial. */
        };
        double *vectors[12];
    };
    MwConvexAnswer answer;
} Descent;

bool mw_coordinate_fits(const MwSummands *terms)
{
    return mw_net_read(terms, &(const MwSummand *){0}, &(MwElasticNet){0}, &(bool){0});
}

static bool is_linear(const Descent *s)
{
    return s->loss->f->kind == &mw_sqdist_kind;
}

static bool find_slopes(Descent *s, MwError *err)
{
    const MwSummand *loss = s->loss;
    if (!mw_convex_grad(loss->f, mw_point(s->image, s->m), s->slope, err))
        return false;
    if (!is_linear(s))
        mw_loss_weigh(loss, s->image, s->slope, loss->scale, s->caution, s->weights);
    mw_vector_scale(s->slope, loss->scale, s->slope, s->m);
    return true;
}

/* Each entry's rate of descent, from the whole matrix. One that is in use counts as infinite. */
static bool survey(Descent *s, MwError *err)
{
    if (!find_slopes(s, err))
        return false;
    if (s->p->first_loss == s->loss && mw_vector_norm_inf(s->x, s->n) == 0)
        mw_vector_scale(s->rates, s->loss->scale, s->p->first_gradient, s->n);
    else
        mw_map_transposed_times(s->loss->map, s->slope, s->rates);
    s->is_surveyed = true;
    s->steepest = 0;
    s->gainers = 0;
    for (size_t j = 0; j < s->n; j++) {
        double rate = mw_net_descent(&s->penalty, j, s->x[j], s->rates[j]);
        s->steepest = rate > s->steepest ? rate : s->steepest;
        s->gainers += rate > 0 || s->x[j] != 0;
        s->rates[j] = s->x[j] != 0 ? INFINITY : isnan(rate) ? -INFINITY : rate;
    }
    return true;
}

static bool choose_columns(Descent *s, MwError *err)
{
    enum { FEWEST = 200 };
    size_t used = 0;
    for (size_t j = 0; j < s->n; j++)
        used += s->x[j] != 0;
    size_t wanted = s->penalty.lasso > 0 || s->penalty.box || s->is_uneven
                        ? mw_size_max(FEWEST, 2 * used)
                        : s->n;
    wanted = mw_size_max(wanted, mw_size_min(2 * s->gainers, mw_size_min(s->n / 10, s->m / 4)));
    double least = -INFINITY;
    if (wanted < s->n) {
        memcpy(s->trial, s->rates, s->n * sizeof *s->trial);
        if (!mw_sort_select(s->trial, s->n, s->n - wanted, err))
            return false;
        least = s->trial[s->n - wanted];
    }
    s->count = 0;
    for (size_t j = 0; j < s->n; j++) {
        s->columns[s->count] = j;
        s->count += s->rates[j] > least || (s->rates[j] == least && least > 0);
    }
    return true;
}

/* The objective at x + t·d, where x + d is `trial`. Leaves A(x + t·d) in `spare`. */
static bool value_along(Descent *s, double t, double *value, MwError *err)
{
    mw_proximal.mix(s->spare, 1 - t, s->image, t, s->end, s->m);
    if (!mw_convex_value(s->loss->f, mw_point(s->spare, s->m), value, err))
        return false;
    *value *= s->loss->scale;
    for (size_t k = 0; k < s->count; k++) {
        double x = s->x[s->columns[k]] + t * (s->trial[k] - s->x[s->columns[k]]);
        *value += mw_net_value(&s->penalty, s->columns[k], x);
    }
    return true;
}

/* Halves the step until the value does not rise by more than its rounding. */
static bool take_step(Descent *s, MwError *err)
{
    enum { MOST_HALVINGS = 60 };
    memset(s->end, 0, s->m * sizeof *s->end);
    for (size_t k = 0; k < s->count; k++)
        if (s->trial[k] != 0)
            mw_line_add(s->end, s->trial[k], mw_map_column(s->loss->map, s->columns[k]));
    double t = 1, value;
    for (int k = 0; k < MOST_HALVINGS; k++) {
        if (!value_along(s, t, &value, err))
            return false;
        if (is_linear(s) || value <= s->value * (1 + 1e-13))
            break;
        t /= 2;
    }
    if (!isfinite(value))
        return true;
    for (size_t k = 0; k < s->count; k++) {
        double *x = &s->x[s->columns[k]];
        *x = t == 1 ? s->trial[k] : *x + t * (s->trial[k] - *x);
    }
    mw_room_swap(&s->image, &s->spare);
    s->value = value;
    s->caution = mw_loss_caution(s->caution, t);
    return true;
}

static double steepest_in_set(const Descent *s, double *work)
{
    double steepest = 0;
    for (size_t k = 0; k < s->count; k++) {
        size_t j = s->columns[k];
        MwLine a = mw_map_column(s->loss->map, j);
        double rate = mw_net_descent(&s->penalty, j, s->x[j], mw_line_dot(a, s->slope));
        steepest = rate > steepest ? rate : steepest;
        *work += (double)a.count;
    }
    return steepest;
}

/* The rate that leaves a relative gap of about eps. A residual hides the columns that are short, so
 * it is brought far below eps, which costs little. */
static double rate_for(const Descent *s, double eps)
{
    double length = mw_vector_norm1(s->x, s->n);
    double rate = s->p->force / sqrt((double)s->n);
    if (s->p->goal == MW_GOAL_RESIDUAL)
        return fmax(1e-4 * eps, 1e-15) * rate;
    return fmax(eps, 1e-15) * fmin(rate, s->value / length);
}

/* The rates to which a model must be solved; should be while that is cheap; and need never be. */
typedef struct {
    double needed, enough, finest;
} Rates;

/* A'WA is formed once sweeps over the columns have cost as much, in this model or the last. */
static bool solve_model(Descent *s, MwLocalModel *model, Rates rates, MwError *err)
{
    double entries = mw_gram_model_entries(model);
    double cost = mw_gram_model_cost(model, entries, !s->has_formed);
    if (!(s->passes * entries > cost)) {
        double before = model->work;
        model->limit = before + cost;
        if (!mw_local_model_solve(model, rates.needed, rates.enough,
                                  (double)mw_map_entries(model->map), err))
            return false;
        s->passes = 2 * (model->work - before) / fmax(entries, 1);
        if (model->work < model->limit)
            return true;
    }
    model->work += cost;
    s->has_formed = true;
    return mw_gram_model_solve(model, rates.finest, err);
}

/* The set is solved to the needed rate, and further while that is cheap beside a survey. */
static bool descend(Descent *s, double eps, double needed, MwError *err)
{
    enum { MOST_NEWTON_STEPS = 8 };
    MwMap *map = s->loss->map;
    MwLocalModel model = {map,
                          s->penalty,
                          is_linear(s) ? NULL : s->weights,
                          s->loss->scale,
                          s->columns,
                          s->count,
                          s->trial,
                          s->slope,
                          s->spare,
                          s->model_room,
                          s->columns + s->n,
                          .working = &s->working};
    double steepest = s->steepest, budget = (double)mw_map_entries(map);
    for (int k = 0; k < MOST_NEWTON_STEPS; k++) {
        double enough = fmin(rate_for(s, eps) / 4, needed);
        for (size_t c = 0; c < s->count; c++)
            s->trial[c] = s->x[s->columns[c]];
        model.slope = s->slope;
        model.image = s->spare;
        Rates rates = is_linear(s) ? (Rates){needed, enough, enough}
                                   : (Rates){steepest / 3, fmax(enough, steepest / 30),
                                             fmax(enough, steepest / 1000)};
        if (!solve_model(s, &model, rates, err) || !take_step(s, err))
            return false;
        s->is_exact = is_linear(s) && model.is_exact;
        /* To test a set that is much of the matrix costs as much as the next survey. */
        if (is_linear(s) || 2 * mw_gram_model_entries(&model) > budget)
            break;
        if (!find_slopes(s, err))
            return false;
        model.work += 40 * (double)s->m;
        steepest = steepest_in_set(s, &model.work);
        if (steepest <= (model.work < budget ? enough : needed))
            break;
    }
    s->work = model.work;
    return true;
}

/* With more columns than rows, a small λ met at once lets in more entries than the rows can tell
 * apart, and they are slow to leave. So λ falls by stages, from near the steepest rate. */
static bool descend_by_stage(Descent *s, double eps, MwError *err)
{
    double lasso = s->penalty.lasso, stage = (s->steepest + lasso) / 6;
    if (s->gainers <= s->m || lasso == 0 || stage <= 2 * lasso || !isfinite(stage))
        return descend(s, eps, s->steepest / 5, err);
    s->value += (stage - lasso) * mw_vector_norm1(s->x, s->n);
    s->penalty.lasso = stage;
    bool ok = descend(s, fmax(eps, 0.05), stage / 20, err);
    s->value -= (stage - lasso) * mw_vector_norm1(s->x, s->n);
    s->penalty.lasso = lasso;
    s->is_exact = false;
    return ok;
}

/* A set that held every gainer and was solved exactly has most likely given the answer, so the
 * certificate's pass over the matrix comes before another survey. */
static bool advance(void *state, MwBatch *batch, MwError *err)
{
    enum { MOST_IDLE = 8 };
    Descent *s = state;
    double before = s->value;
    if (!(s->is_surveyed || survey(s, err)) || !choose_columns(s, err))
        return false;
    s->is_surveyed = false;
    if (!descend_by_stage(s, batch->eps, err))
        return false;
    bool seems_done = s->is_exact && s->count >= s->gainers;
    if (!seems_done && !survey(s, err))
        return false;
    s->idle = s->value < before * (1 - 1e-15) || s->steepest < s->finest ? 0 : s->idle + 1;
    s->finest = fmin(s->finest, s->steepest);
    s->steps++;
    batch->done = 1;
    batch->test = seems_done || s->steepest <= 4 * rate_for(s, batch->eps) || s->idle;
    batch->finished = batch->eps > 0 && s->idle >= MOST_IDLE;
    double gradients = 0.5 + s->work / (2 * mw_problem_work(s->p));
    bool is_due = !seems_done && mw_relay_is_due(&s->relay, &s->p->heir, gradients, s->steepest);
    return !(is_due || (batch->finished && s->p->heir.method)) ||
           mw_relay_hand_over(&s->p->heir, s->p, s->x, (double)s->steps, batch, err);
}

static void release(void *state)
{
    Descent *s = state;
    mw_free(s->columns);
    mw_free(s->room.block);
    mw_free(s);
}

static void point_at_own(Descent *s)
{
    s->penalty.own_lasso = s->is_uneven ? s->own_lasso : NULL;
    s->penalty.own_ridge = s->is_uneven ? s->own_ridge : NULL;
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwConvexProblem *p = problem;
    Descent *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (Descent){p, .n = p->shape.n, .finest = INFINITY};
    if (!mw_net_read(&p->terms, &s->loss, &s->penalty, &s->is_uneven))
        return MW_KEEP_IF(mw_fail(err, "coordinate does not fit these terms"), s, release);
    size_t n = s->n, m = s->m = s->loss->shape.n;
    size_t own = s->is_uneven ? n : 0, duals = s->is_uneven ? p->terms.duals : 0;
    size_t lengths[] = {n, n, n, MW_MODEL_VECTORS * n, own, own, duals, m, m, m, m, m};
    if (!mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err) ||
        !(s->columns = mw_alloc(2 * n, sizeof *s->columns, err)))
        return MW_KEEP_IF(false, s, release);
    mw_net_read_own(&p->terms, s->loss, s->own_lasso, s->own_ridge);
    point_at_own(s);
    s->caution = mw_loss_first_caution(s->loss);
    for (size_t j = 0; j < n; j++)
        s->x[j] = mw_net_clip(&s->penalty, j, p->shape.at[j]);
    mw_problem_plan(p, plan);
    plan->spacing = mw_problem_work(p) > 1e5 || p->goal == MW_GOAL_RESIDUAL ? 16 : 1;
    plan->most_steps = 2000;
    mw_map_times(s->loss->map, s->x, s->image);
    bool ok = survey(s, err) && value_along(s, 0, &s->value, err);
    s->relay = (MwRelay){s->steepest, s->steepest, 0};
    for (size_t j = 0; j < n; j++)
        s->value += mw_net_value(&s->penalty, j, s->x[j]);
    return MW_KEEP_IF(ok, s, release);
}

static void *clone(const void *state, MwError *err)
{
    Descent *s = mw_duplicate(state, 1, sizeof *s, err);
    if (!s)
        return NULL;
    s->columns = mw_alloc(2 * s->n, sizeof *s->columns, err);
    bool ok = mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err) && s->columns;
    point_at_own(s);
    return MW_KEEP_IF(ok, s, release);
}

/* The certificate finds the subgradients of terms without a matrix by itself. */
static const void *answer(void *state, MwError *err)
{
    Descent *s = state;
    s->answer = (MwConvexAnswer){.x = s->x};
    if (!s->is_uneven)
        return &s->answer;
    if (!mw_convex_grad(s->loss->f, mw_point(s->image, s->m), s->spare, err))
        return NULL;
    mw_vector_scale(s->spare, s->loss->scale, s->spare, s->m);
    mw_map_transposed_times(s->loss->map, s->spare, s->trial);
    mw_net_find_duals(&s->p->terms, &s->penalty, s->x, s->trial, s->duals);
    s->answer.duals = s->duals;
    return &s->answer;
}

static void iterate(void *state, MwFrame *out)
{
    const Descent *s = state;
    mw_problem_show_path(s->p, s->x, (double)s->steps, out); /* A Newton step counts as 1. */
}

static void frame(void *state, MwFrame *out)
{
    const Descent *s = state;
    mw_frame_number(out, "working set", (double)s->count);
    out->working = s->working;
}

const MwMethod mw_coordinate = {
    .name = "coordinate",
    .rule = "xⱼ ← shrink(xⱼ − ∂ⱼf/hⱼ, λ/hⱼ), for each j of a working set",
    .start = start,
    MW_CONVEX_MEMBERS,
};
