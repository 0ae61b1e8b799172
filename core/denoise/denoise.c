/* For any flow with |flow| ≤ λw, and s = incidence'·flow, the optimum is at least s'y − ½‖s‖². */
#include "core/denoise/denoise.h"

#include <float.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/denoise/edges.h"
#include "core/linalg/vector.h"

bool mw_signal_check(MwMatrix signal, const char *what, MwError *err)
{
    const double largest = 1e120;
    size_t count = signal.rows * signal.cols, i = mw_vector_find_nonfinite(signal.data, count);
    if (i < count && signal.cols == 1)
        return mw_fail(err, "%s[%zu] is %s, and must be finite", what, i + 1,
                       MW_DIGITS(signal.data[i]));
    if (i < count)
        return mw_fail(err, "%s[%zu, %zu] is %s, and must be finite", what, i % signal.rows + 1,
                       i / signal.rows + 1, MW_DIGITS(signal.data[i]));
    double size = count ? mw_vector_norm_inf(signal.data, count) : 0;
    if (size == 0 || (size <= largest && size >= 1 / largest))
        return true;
    mw_error_set(err,
                 "the largest entry of %s has size %s, which must lie between 1e-120 and 1e120",
                 what, MW_DIGITS(size));
    return mw_fail_hint(err, "choose other units");
}

/* s adds up to 0, so any constant may come off y. One from the data spares the digits. */
typedef struct {
    double level;
    double misfit, variation, lower, spread;
} Sums;

static void add_nodes(Sums *sums, const double *x, const double *y, const double *s, size_t n)
{
    double level = sums->level, misfit = 0, lower = 0, spread = 0;
#pragma omp simd reduction(+ : misfit, lower, spread)
    for (size_t v = 0; v < n; v++) {
        misfit += (x[v] - y[v]) * (x[v] - y[v]);
        lower += s[v] * (y[v] - level - s[v] / 2);
        spread += fabs(s[v] * (y[v] - level));
    }
    sums->misfit += misfit;
    sums->lower += lower;
    sums->spread += spread;
}

/* A piece at a time, which needs no memory. */
static void add_chain(Sums *sums, const MwDenoise *problem, const MwTvAnswer *answer, size_t n)
{
    enum { PIECE = 512 };
    double flow[PIECE + 1] = {0}, s[PIECE];
    for (size_t first = 0; first < n; first += PIECE) {
        size_t count = mw_size_min(PIECE, n - first), edges = mw_size_min(PIECE, n - 1 - first);
        const double *x = answer->x + first;
        double variation = 0;
        flow[0] = flow[PIECE];
        flow[count] = 0;
#pragma omp simd reduction(+ : variation)
        for (size_t e = 0; e < edges; e++) {
            flow[e + 1] = mw_clamp_size(answer->flow[first + e], problem->lambda);
            variation += fabs(x[e] - x[e + 1]);
        }
        for (size_t v = 0; v < count; v++)
            s[v] = flow[v + 1] - flow[v];
        sums->variation += variation;
        add_nodes(sums, x, problem->y.data + first, s, count);
    }
}

/* Adds an edge's variation, and gives its flow, brought within its bound. */
MW_INLINE double cross(const MwEdges *edges, size_t e, double jump, double *variation)
{
    *variation += edges->weights ? edges->weights[e] * fabs(jump) : fabs(jump);
    return mw_clamp_size(edges->flow[e], mw_edges_bound(edges, e));
}

/* A column at a time, with the edges in the order of mw_graph_grid. */
static bool add_grid(Sums *sums, const MwDenoise *problem, const MwTvAnswer *answer, size_t rows,
                     MwError *err)
{
    const MwGraph *graph = problem->graph;
    const MwEdges edges = mw_edges_of(graph, problem->lambda, (double *)answer->flow);
    double *s = mw_alloc(2 * rows, sizeof *s, err);
    if (!s)
        return false;
    double *from_left = s + rows;
    for (size_t top = 0, e = 0; top < graph->nodes; top += rows) {
        const double *x = answer->x + top;
        double from_above = 0, variation = 0;
        for (size_t i = 0; i < rows; i++) {
            double down = 0, right = 0;
            if (i + 1 < rows)
                down = cross(&edges, e++, x[i] - x[i + 1], &variation);
            if (top + rows < graph->nodes)
                right = cross(&edges, e++, x[i] - x[i + rows], &variation);
            s[i] = (down - from_above) + (right - from_left[i]);
            from_above = down;
            from_left[i] = right;
        }
        sums->variation += variation;
        add_nodes(sums, x, problem->y.data + top, s, rows);
    }
    mw_free(s);
    return true;
}

static bool add_graph(Sums *sums, const MwDenoise *problem, const MwTvAnswer *answer, MwError *err)
{
    enum { SHORTEST_COLUMN = 16 };
    size_t rows = problem->grid_cols ? problem->graph->nodes / problem->grid_cols : 0;
    if (rows >= SHORTEST_COLUMN)
        return add_grid(sums, problem, answer, rows, err);
    double *s = mw_alloc(problem->graph->nodes, sizeof *s, err);
    if (!s)
        return false;
    MwEdges edges = mw_edges_of(problem->graph, problem->lambda, (double *)answer->flow);
    sums->variation = mw_edge_kernels.spread(&edges, answer->x, s);
    add_nodes(sums, answer->x, problem->y.data, s, problem->graph->nodes);
    mw_free(s);
    return true;
}

/* The value alone, with a lower bound of 0. It only reads x, where the flows would scatter. */
static void add_hurriedly(Sums *sums, const MwDenoise *problem, const double *x)
{
    MwEdges edges = mw_edges_of(problem->graph, problem->lambda, NULL);
    const double *y = problem->y.data;
    sums->variation = mw_edge_kernels.vary(&edges, x, false);
    for (size_t v = 0; v < problem->graph->nodes; v++)
        sums->misfit += (x[v] - y[v]) * (x[v] - y[v]);
}

static bool certify(const void *data, const void *answer, MwCertificate *c, MwError *err)
{
    enum { MOST_EDGES_IN_HASTE = 6000000 };
    const MwDenoise *problem = data;
    const double *y = problem->y.data;
    size_t n = problem->y.rows * problem->y.cols, edges = mw_denoise_edges(problem);
    Sums sums = {.level = n ? y[0] : 0};
    if (!problem->graph)
        add_chain(&sums, problem, answer, n);
    else if (c->hurried && edges > MOST_EDGES_IN_HASTE && !problem->grid_cols)
        add_hurriedly(&sums, problem, ((const MwTvAnswer *)answer)->x);
    else if (!add_graph(&sums, problem, answer, err))
        return false;
    c->value = sums.misfit / 2 + problem->lambda * sums.variation;
    c->upper = isnan(c->value) ? INFINITY : c->value;
    c->lower = fmin(fmax(sums.lower, 0), c->upper);
    double grain = n ? DBL_EPSILON * mw_vector_norm_inf(y, n) : 0;
    c->rounding = DBL_EPSILON * (16 + sqrt((double)(n + edges))) * (c->lower + sums.spread) +
                  (double)n * grain * grain;
    if (!isfinite(sums.misfit))
        c->verdict = MW_DIVERGED;
    return true;
}

void mw_denoise_show(const MwDenoise *problem, const char *name, const double *x, MwFrame *frame)
{
    MwMatrix y = problem->y;
    size_t cols = problem->is_image ? y.cols : problem->grid_cols;
    mw_frame_add(frame, (MwFrameVector){name, x, y.rows * y.cols, cols, NULL});
}

static void add_frame(const void *data, const void *answer, MwFrame *frame)
{
    const MwDenoise *problem = data;
    if (problem->graph)
        mw_frame_table(frame, mw_graph_frame_table(problem->graph));
    mw_frame_table(frame, (MwFrameTable){.name = "signal",
                                         .rows = problem->y.rows * problem->y.cols,
                                         .cols = 1,
                                         .source = problem->y.data,
                                         .entry = mw_frame_column});
    mw_denoise_show(problem, "x", ((const MwTvAnswer *)answer)->x, frame);
}

const MwProblemKind mw_denoise_kind = {
    .name = "denoise",
    .goal = MW_GOAL_RELATIVE,
    .certify = certify,
    .frame = add_frame,
};

/* Either method's. */
typedef struct {
    const MwDenoise *problem;
    MwTv *tv;
    MwSnake *snake;
    double *x, *flow; /* Room for Snake's answer. */
    MwTvAnswer answer;
} State;

static void release(void *data)
{
    State *state = data;
    mw_tv_free(state->tv);
    mw_snake_free(state->snake);
    mw_free(state->x);
    mw_free(state);
}

/* Takes the one of `tv` and `snake` that is not NULL. With neither it fails. */
static State *new_state(const MwDenoise *problem, MwTv *tv, MwSnake *snake, MwError *err)
{
    const MwGraph *graph = problem->graph;
    double *x = snake ? mw_alloc(graph->nodes + graph->edges, sizeof *x, err) : NULL;
    State *state = tv || x ? mw_alloc(1, sizeof *state, err) : NULL;
    if (state) {
        *state = (State){problem, tv, snake, x, x ? x + graph->nodes : NULL, {0}};
        return state;
    }
    mw_tv_free(tv);
    mw_snake_free(snake);
    mw_free(x);
    return NULL;
}

static void *clone(const void *data, MwError *err)
{
    const State *state = data;
    return new_state(state->problem, state->tv ? mw_tv_clone(state->tv, err) : NULL,
                     state->snake ? mw_snake_clone(state->snake, err) : NULL, err);
}

static void *start_auto(const void *data, MwPlan *plan, MwError *err)
{
    const size_t small = 2000; /* Beyond this many edges, a certificate is worth sparing. */
    const MwDenoise *problem = data;
    MwTv *tv = mw_tv_new(problem->graph, problem->y.data, problem->lambda, err);
    plan->spacing = problem->graph->edges <= small ? 1 : 16;
    plan->cuttable = true;
    plan->most_steps = MW_TV_MOST_ROUNDS;
    return new_state(problem, tv, NULL, err);
}

static bool advance_auto(void *data, MwBatch *batch, MwError *err)
{
    return mw_tv_advance(((State *)data)->tv, batch, err);
}

static const void *answer_auto(void *data, MW_UNUSED MwError *err)
{
    State *state = data;
    state->answer = mw_tv_answer(state->tv);
    return &state->answer;
}

static void iterate_auto(void *data, MwFrame *frame)
{
    State *state = data;
    mw_denoise_show(state->problem, "path", mw_tv_answer(state->tv).x, frame);
}

static void show_auto(void *data, MwFrame *frame)
{
    frame->working = mw_tv_working(((State *)data)->tv);
}

const MwMethod mw_denoise_auto = {
    .name = "auto",
    .rule = MW_TV_RULE,
    .start = start_auto,
    .advance = advance_auto,
    .answer = answer_auto,
    .iterate = iterate_auto,
    .frame = show_auto,
    .clone = clone,
    .free = release,
};

static void *start_snake(const void *data, MwPlan *plan, MwError *err)
{
    const MwDenoise *problem = data;
    MwSnakeSetup setup = {
        .graph = problem->graph,
        .penalty = MW_PENALTY_TV,
        .lambda = problem->lambda,
        .length = problem->length,
        .step = problem->step,
        .curvature = 1,
        .centre = problem->y.data,
        .keeps_flows = true,
    };
    MwSnake *snake = mw_snake_new(&setup, problem->y.data, err);
    if (snake)
        mw_snake_plan(snake, plan);
    return new_state(problem, NULL, snake, err);
}

static bool step_snake(void *data, MwError *err)
{
    double gamma;
    return mw_snake_walk(((State *)data)->snake, &gamma, err);
}

static const void *answer_snake(void *data, MW_UNUSED MwError *err)
{
    State *state = data;
    mw_snake_answer(state->snake, state->x);
    mw_snake_flows(state->snake, state->flow);
    state->answer = (MwTvAnswer){state->x, state->flow};
    return &state->answer;
}

static void iterate_snake(void *data, MwFrame *frame)
{
    State *state = data;
    mw_snake_point(state->snake, state->x);
    mw_denoise_show(state->problem, "path", state->x, frame);
}

static void show_snake(void *data, MwFrame *frame)
{
    mw_snake_frame(((State *)data)->snake, frame);
}

const MwMethod mw_denoise_snake = {
    .name = "snake",
    .rule = MW_SNAKE_RULE,
    .start = start_snake,
    .step = step_snake,
    .answer = answer_snake,
    .iterate = iterate_snake,
    .frame = show_snake,
    .clone = clone,
    .free = release,
};
