/* The Dirichlet penalty: flexible conjugate gradients on the Laplacian of the free nodes. They are
 * preconditioned by its diagonal and, once that proves slow, by multigrid. Weights many orders of
 * magnitude apart can defeat that too, and then one step is a direct solve, once the steps have
 * cost about as much. */
#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/denoise/inpaint.h"
#include "core/denoise/multigrid.h"
#include "core/graph/matrices.h"
#include "core/linalg/solve.h"
#include "core/linalg/vector.h"
#include "core/lp/supernodes.h"
#include "core/prox/prox_kernels.h"

/* The residual is made anew this often, since its updates drift. */
enum { RENEWAL = 32, FIRST_DIRECT = 4 * RENEWAL, LAST_DIRECT = 48 * RENEWAL };

typedef struct {
    double energy, gain; /* Twice the penalty, and its fall in the last step. */
    double curve;        /* d'Ld for the last direction, or 0. */
} Column;

typedef struct {
    const MwInpaint *problem;
    MwMultigrid *grid; /* Made once it is slow, and again in a clone. */
    bool is_slow;
    double direct_cost; /* In steps; 0 until it is known, and infinite once it has been paid. */
    double tested;      /* The gain at the last test. */
    double gains[4];    /* Of the last steps. */
    size_t steps;
    Column *columns;
    double *x; /* One block with the next six. */
    MwInpaintAnswer answer;
    double *residual, *direction, *image; /* Shaped like x. */
    double *smoothed, *inverse_degree;
    size_t shown; /* The node that `working` is about. */
    MwWorking working;
} State;

static void release(void *data)
{
    State *state = data;
    mw_multigrid_free(state->grid);
    mw_free(state->columns);
    mw_free(state->x);
    mw_free(state);
}

static size_t block_size(const MwInpaint *problem)
{
    return (5 * problem->start.cols + 2) * problem->start.rows;
}

static void carve(State *state)
{
    size_t count = state->problem->start.rows * state->problem->start.cols;
    state->answer.x = state->x + count;
    state->residual = state->answer.x + count;
    state->direction = state->residual + count;
    state->image = state->direction + count;
    state->smoothed = state->image + count;
    state->inverse_degree = state->smoothed + state->problem->start.rows;
}

static bool find_degrees(State *state, MwError *err)
{
    const MwGraph *graph = state->problem->graph;
    double *degree = state->inverse_degree;
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++)
        if (graph->from[e] != graph->to[e]) {
            degree[graph->from[e]] += graph->weights[e];
            degree[graph->to[e]] += graph->weights[e];
        }
    for (size_t v = 0; v < graph->nodes && !mw_interrupted; v++)
        degree[v] = state->problem->fixed[v] ? 0 : 1 / degree[v];
    return mw_interrupt_check(err);
}

static void *start(const void *data, MwPlan *plan, MwError *err)
{
    const MwInpaint *problem = data;
    MwMatrix first = problem->start;
    State *state = mw_alloc(1, sizeof *state, err);
    bool ok = state && (state->columns = mw_alloc(first.cols, sizeof(Column), err)) &&
              (state->x = mw_alloc(block_size(problem), sizeof(double), err));
    if (ok) {
        state->problem = problem;
        state->tested = INFINITY;
        carve(state);
        memcpy(state->x, first.data, first.rows * first.cols * sizeof(double));
    }
    plan->spacing = problem->graph->edges <= 2000 ? 1 : 64;
    plan->most_steps = 2000;
    plan->cuttable = true;
    return MW_KEEP_IF(ok && find_degrees(state, err), state, release);
}

static void note_move(State *state, double length)
{
    if (!state->steps && state->problem->start.rows)
        state->shown = mw_vector_argmax(state->direction, state->problem->start.rows);
    size_t i = state->shown;
    double x = state->x[i], d = state->direction[i];
    state->working =
        (MwWorking){"x[{x}] ← {} − {}·{} = {}", {(double)i, x, length, d, x - length * d}};
}

/* d ← the preconditioned residual, made conjugate to the last d. Gives d'r. */
static double turn(State *state, size_t j)
{
    size_t n = state->problem->start.rows;
    const Column *column = &state->columns[j];
    const double *r = state->residual + j * n, *image = state->image + j * n;
    const double *scale = state->inverse_degree, *z = state->smoothed;
    double *d = state->direction + j * n, keep = 0, slope = 0;
    if (column->curve > 0)
        keep = (state->grid ? mw_vector_dot(z, image, n)
                            : mw_proximal.weighted_dot(scale, r, image, n)) /
               column->curve;
    if (state->grid) {
        mw_proximal.mix(d, 1, z, -keep, d, n);
        return mw_vector_dot(d, r, n);
    }
#pragma omp simd reduction(+ : slope)
    for (size_t v = 0; v < n; v++) {
        d[v] = scale[v] * r[v] - keep * d[v];
        slope += d[v] * r[v];
    }
    return slope;
}

static bool step_column(State *state, size_t j, MwError *err)
{
    size_t n = state->problem->start.rows;
    Column *column = &state->columns[j];
    double *x = state->x + j * n, *r = state->residual + j * n;
    double *d = state->direction + j * n, *image = state->image + j * n;
    if (state->steps % RENEWAL == 0)
        column->energy = mw_inpaint_pull(state->problem, x, r);
    if (state->grid)
        mw_multigrid_cycle(state->grid, r, state->smoothed);
    if (!mw_interrupt_check(err))
        return false;
    double slope = turn(state, j);
    column->curve = column->gain = 0;
    double curve = mw_inpaint_pull(state->problem, d, image), length = slope / curve;
    if (!isfinite(length)) {
        memset(d, 0, n * sizeof *d);
        return true;
    }
    if (j == 0)
        note_move(state, length);
    mw_vector_axpy(x, -length, d, n);
    mw_vector_axpy(r, -length, image, n);
    *column = (Column){column->energy - length * slope, length * slope, curve};
    return true;
}

/* The Laplacian of the free nodes, scaled to a diagonal of ones. A fixed node keeps only that 1. */
static MwSparse *scaled_laplacian(const State *state, MwError *err)
{
    const MwInpaint *problem = state->problem;
    MwSparse *laplacian = mw_graph_laplacian(problem->graph, err);
    if (!laplacian)
        return NULL;
    size_t n = laplacian->cols, count = 0;
    MwSparse *a = mw_sparse_new(n, n, mw_sparse_count(laplacian) + n, err);
    for (size_t v = 0; a && v < n; a->start[++v] = count) {
        if (problem->fixed[v]) {
            a->row[count] = (uint32_t)v;
            a->value[count++] = 1;
            continue;
        }
        for (size_t k = laplacian->start[v]; k < laplacian->start[v + 1]; k++) {
            uint32_t u = a->row[count] = laplacian->row[k];
            double scale = sqrt(state->inverse_degree[u]) * sqrt(state->inverse_degree[v]);
            a->value[count] = scale * laplacian->value[k];
            count += !problem->fixed[u];
        }
    }
    mw_sparse_release(laplacian);
    return a;
}

/* If the factors do not fit or are singular, the gradients just go on. */
static bool step_directly(State *state, MwError *err)
{
    size_t n = state->problem->start.rows, cols = state->problem->start.cols;
    MwMatrix b = {0}, change = {0};
    MwSparse *a = scaled_laplacian(state, err);
    bool ok = a && mw_matrix_new(&b, n, cols, err);
    for (size_t i = 0; ok && i < n * cols; i++)
        b.data[i] = sqrt(state->inverse_degree[i % n]) * state->residual[i];
    ok = ok && mw_sparse_solve(a, b, &change, err);
    for (size_t i = 0; ok && i < n * cols; i++)
        state->x[i] -= sqrt(state->inverse_degree[i % n]) * change.data[i];
    for (size_t j = 0; ok && j < cols; j++)
        state->columns[j] = (Column){
            mw_inpaint_pull(state->problem, state->x + j * n, state->residual + j * n), 0, 0};
    mw_sparse_release(a);
    mw_matrix_release(&b);
    mw_matrix_release(&change);
    return ok || err->kind == MW_ERROR_FAULT;
}

static bool estimate_direct_cost(State *state, MwError *err)
{
    const MwInpaint *problem = state->problem;
    MwSupernodes plan = {0};
    MwSparse *a = scaled_laplacian(state, err);
    bool ok = a && mw_supernodes_order(&plan, a, err);
    double step = 25 * (double)((problem->graph->edges + 1) * problem->start.cols);
    state->direct_cost = ok ? 1 + (10 * plan.entries + 0.03 * plan.multiplications) / step : 0;
    mw_supernodes_free(&plan);
    mw_sparse_release(a);
    return ok;
}

static bool step_directly_if_due(State *state, MwError *err)
{
    if (state->steps < FIRST_DIRECT || state->steps % RENEWAL || isinf(state->direct_cost))
        return true;
    if (state->direct_cost == 0 && !estimate_direct_cost(state, err))
        return false;
    if (state->steps < LAST_DIRECT && state->direct_cost > 2 * (double)state->steps)
        return true;
    if (!step_directly(state, err))
        return false;
    state->direct_cost = INFINITY;
    return true;
}

/* Multigrid costs as much as about a hundred plain steps. */
static bool advance(void *data, MwBatch *batch, MwError *err)
{
    State *state = data;
    const MwInpaint *problem = state->problem;
    double gain = 0, energy = 0, *earlier = &state->gains[state->steps % MW_COUNT(state->gains)];
    if (state->is_slow && !state->grid &&
        !(state->grid = mw_multigrid_new(problem->graph, problem->fixed, err)))
        return false;
    if (!step_directly_if_due(state, err))
        return false;
    for (size_t j = 0; j < state->problem->start.cols; j++) {
        if (!step_column(state, j, err))
            return false;
        gain += state->columns[j].gain;
        energy += state->columns[j].energy;
    }
    state->steps++;
    state->is_slow |= state->steps >= 64 || (state->steps >= 12 && gain > 0.4 * *earlier);
    *earlier = gain;
    batch->done = 1;
    /* The proof is looser than the gain suggests, so a test that fails waits for a good fall. */
    batch->test =
        (gain <= batch->eps * energy / 100 || !(energy > 0)) && !(gain > state->tested / 8);
    state->tested = batch->test ? gain : state->tested;
    return true;
}

/* Bringing x within the range of the known values can only lower its energy. */
static const void *answer(void *data, MW_UNUSED MwError *err)
{
    State *state = data;
    size_t n = state->problem->start.rows;
    for (size_t j = 0; j < state->problem->start.cols; j++) {
        const double *known = mw_matrix_column(state->problem->start, j);
        mw_proximal.clip(state->answer.x + j * n, state->x + j * n, mw_vector_min(known, n),
                         mw_vector_max(known, n), n);
    }
    return &state->answer;
}

static void iterate(void *data, MwFrame *frame)
{
    State *state = data;
    mw_inpaint_frame(state->problem, "path", state->x, frame);
}

static void show(void *data, MwFrame *frame)
{
    frame->working = ((const State *)data)->working;
}

static void *clone(const void *data, MwError *err)
{
    State *copy = mw_duplicate(data, 1, sizeof *copy, err);
    if (!copy)
        return NULL;
    bool ok = true;
    copy->grid = NULL;
    MW_CLONE_PART(ok, copy->columns,
                  mw_duplicate(copy->columns, copy->problem->start.cols, sizeof(Column), err));
    MW_CLONE_PART(ok, copy->x,
                  mw_duplicate(copy->x, block_size(copy->problem), sizeof(double), err));
    if (ok)
        carve(copy);
    return MW_KEEP_IF(ok, copy, release);
}

const MwMethod mw_inpaint_harmonic = {
    .name = "auto",
    .rule = "x ← x − α·d, along conjugate directions d, until Lx = 0 on the free nodes",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = show,
    .clone = clone,
    .free = release,
};
