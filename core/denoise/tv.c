/* Ascent on the dual: over flows with |flow| ≤ λw, minimise ½‖x‖² for x = y − incidence'·flow.
 *
 * A round sweeps the edges some times, moving each flow on its own. A grid is swept with growing
 * over-relaxation. Any other graph is swept with Nesterov's momentum, and only a round's first
 * sweep takes every edge; the others take those that may still move. When sweeps are slow to
 * settle, an exact step on a spanning forest carries flow across any distance. A path is solved at
 * once. */
#include "core/denoise/tv.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/denoise/fuse.h"
#include "core/denoise/lattice.h"
#include "core/denoise/seed.h"
#include "core/denoise/tree.h"
#include "core/linalg/vector.h"
#include "core/prox/chain.h"
#include "core/prox/prox_kernels.h"

/* Costs, in units of one edge of a general sweep. */
static const double lattice_edge_cost = 0.06, tree_node_cost = 200;

/* The over-relaxation of a general sweep without momentum. */
static const double plain_omega = 1.5;

/* A copy of the edges that may still move. */
typedef struct {
    uint32_t *edge; /* Their numbers in the graph. */
    double *block;  /* Their flows, weights and ends. */
    size_t room;
} Copies;

struct MwTv {
    const MwGraph *graph;
    const double *y;
    size_t rows; /* Of a grid, or 0. */
    bool is_path, finished;
    bool was_cut;  /* By Ctrl-C, in the last round. */
    double centre; /* Taken off y, where it would drown the differences. */
    double *x;
    MwEdges all, live;
    Copies copies;
    MwLattice lattice; /* If it has a block, that is current, and x and the flows when `stored`. */
    bool stored;
    bool is_rough;  /* A grid's sweeps are in single precision. */
    bool may_halve; /* It has yet to be seen whether they need a better start. */

    double *velocities, *previous; /* By edge, and x before the last sweep. */
    size_t streak;                 /* The sweeps since momentum last started from rest. */
    double least_energy;           /* Since it first did. */

    size_t sweeps;
    double first_energy, energy, gain; /* ½‖y‖², ½‖x‖², and its fall in the last round. */
    double work, tree_interval;        /* Since the last step on a forest, and up to the next. */

    MwFusion fusion;
    bool fused;
    double gap;
};

/* --- Life --- */

static bool allocate_sweeps(MwTv *tv, MwError *err)
{
    return (tv->copies.edge = mw_alloc_aligned(tv->graph->edges, sizeof(uint32_t), err)) &&
           (tv->velocities = mw_alloc_aligned(tv->graph->edges, sizeof(double), err)) &&
           (tv->previous = mw_alloc_aligned(tv->graph->nodes, sizeof(double), err));
}

static MwTv *allocate(const MwGraph *graph, size_t rows, MwError *err)
{
    size_t n = graph->nodes;
    MwTv *tv = mw_alloc(1, sizeof *tv, err);
    if (!tv)
        return NULL;
    *tv = (MwTv){
        .graph = graph, .rows = rows, .is_path = rows == n, .stored = true, .fusion.nodes = n};
    tv->all = tv->live = mw_edges_of(graph, 0, mw_buffer_new(graph->edges, err));
    bool ok = tv->all.flow && mw_vector_clear(tv->all.flow, graph->edges, err) &&
              (tv->x = mw_buffer_new(n, err)) && mw_vector_clear(tv->x, n, err);
    if (ok && !tv->is_path)
        ok = (tv->fusion.point = mw_buffer_new(n, err)) &&
             (tv->fusion.leader = mw_alloc_aligned(n, sizeof(uint32_t), err)) &&
             (tv->fusion.size = mw_alloc_aligned(n, sizeof(uint32_t), err)) &&
             (rows || allocate_sweeps(tv, err));
    if (ok)
        return tv;
    mw_tv_free(tv);
    return NULL;
}

static double energy_of(MwTv *tv)
{
    return tv->lattice.block ? mw_lattice_renew(&tv->lattice)
                             : mw_vector_dot(tv->x, tv->x, tv->graph->nodes) / 2;
}

static void pose(MwTv *tv, const double *y, double lambda)
{
    size_t n = tv->graph->nodes;
    tv->y = y;
    tv->centre = tv->is_path ? 0 : mw_chain_centre(mw_vector_min(y, n), mw_vector_max(y, n));
    mw_proximal.line(tv->x, 1, y, -tv->centre, n);
    tv->gain = tv->energy = tv->first_energy = energy_of(tv);
    tv->all.lambda = tv->live.lambda = lambda;
    tv->is_rough = tv->rows && n >= 1024;
    tv->may_halve = tv->rows && !tv->all.weights && mw_size_min(tv->rows, n / tv->rows) >= 128;
    tv->tree_interval = tree_node_cost * (double)n + 64 * (double)tv->all.count;
    tv->tree_interval *= tv->rows ? 8 : 1; /* A forest holds little of a wide grid. */
    if (tv->all.count < n + n / 1000 && !tv->rows)
        tv->tree_interval = 48 * (double)n; /* One step on a forest may be all that it takes. */
}

MwTv *mw_tv_new(const MwGraph *graph, const double *y, double lambda, MwError *err)
{
    size_t n = graph->nodes, rows = mw_lattice_rows(graph);
    size_t width = rows ? mw_size_min(rows, n / rows) : 0;
    MwTv *tv = allocate(graph, width == 1 ? n : rows, err);
    if (tv)
        pose(tv, y, lambda);
    return MW_KEEP_IF(tv && mw_interrupt_check(err), tv, mw_tv_free);
}

void mw_tv_free(MwTv *tv)
{
    if (!tv)
        return;
    mw_buffer_release(tv->all.flow);
    mw_free(tv->velocities);
    mw_free(tv->previous);
    mw_buffer_release(tv->x);
    mw_free(tv->copies.edge);
    mw_free(tv->copies.block);
    mw_free(tv->lattice.block);
    mw_buffer_release(tv->fusion.point);
    mw_free(tv->fusion.leader);
    mw_free(tv->fusion.size);
    mw_free(tv);
}

/* Makes the first `count` of copies.edge the live edges. */
static bool copy_edges(MwTv *tv, size_t count, MwError *err)
{
    const MwEdges *all = &tv->all;
    Copies *copies = &tv->copies;
    size_t needed = (all->weights ? 4 : 3) * count + 1;
    if (needed > copies->room) {
        mw_free(copies->block);
        copies->block = mw_alloc_aligned(needed, sizeof(double), err);
        copies->room = copies->block ? needed : 0;
    }
    if (!copies->block)
        return false;
    double *flow = copies->block, *weights = all->weights ? flow + 3 * count : NULL;
    double *velocity = all->velocity ? flow + 2 * count : NULL;
    uint32_t *from = (uint32_t *)(flow + count), *to = from + count;
    for (size_t i = 0; i < count; i++) {
        uint32_t e = copies->edge[i];
        from[i] = all->from[e];
        to[i] = all->to[e];
        flow[i] = all->flow[e];
        if (velocity)
            velocity[i] = all->velocity[e];
        if (weights)
            weights[i] = all->weights[e];
    }
    tv->live = (MwEdges){count, from, to, weights, all->lambda, flow, velocity};
    return true;
}

static bool has_copies(const MwTv *tv)
{
    return tv->live.flow != tv->all.flow;
}

MwTv *mw_tv_clone(const MwTv *tv, MwError *err)
{
    size_t n = tv->graph->nodes;
    MwTv *copy = allocate(tv->graph, tv->rows, err);
    if (!copy)
        return NULL;
    MwTv own = *copy;
    *copy = *tv;
    copy->x = memcpy(own.x, tv->x, n * sizeof *tv->x);
    copy->all.flow = memcpy(own.all.flow, tv->all.flow, tv->all.count * sizeof(double));
    copy->velocities = own.velocities;
    copy->previous = own.previous;
    if (own.velocities && tv->all.velocity) {
        copy->all.velocity = memcpy(own.velocities, tv->velocities, tv->all.count * sizeof(double));
        memcpy(own.previous, tv->previous, n * sizeof(double));
    }
    copy->live = copy->all;
    copy->copies = own.copies;
    copy->lattice = own.lattice;
    copy->fusion = own.fusion;
    copy->fused = false;
    if (tv->lattice.block)
        return MW_KEEP_IF(mw_lattice_clone(&copy->lattice, &tv->lattice, err), copy, mw_tv_free);
    if (!own.copies.edge || !has_copies(tv))
        return copy;
    memcpy(own.copies.edge, tv->copies.edge, tv->live.count * sizeof(uint32_t));
    if (copy_edges(copy, tv->live.count, err))
        return copy;
    mw_tv_free(copy);
    return NULL;
}

/* --- Data --- */

/* Brings the flows within their bounds, and makes x anew from them. */
static void apply_flows(MwTv *tv)
{
    const MwEdges *all = &tv->all;
    mw_proximal.line(tv->x, 1, tv->y, -tv->centre, tv->graph->nodes);
    for (size_t e = 0; e < all->count && (tv->rows || !mw_interrupted); e++) {
        double flow = all->flow[e] = mw_clamp_size(all->flow[e], mw_edges_bound(all, e));
        tv->x[all->from[e]] -= flow;
        tv->x[all->to[e]] += flow;
    }
}

static void store(MwTv *tv)
{
    if (tv->stored)
        return;
    mw_lattice_store(&tv->lattice, tv->x, tv->all.flow);
    if (tv->lattice.is_single)
        apply_flows(tv);
    tv->stored = true;
}

static void leave_lattice(MwTv *tv)
{
    store(tv);
    mw_free(tv->lattice.block);
    tv->lattice.block = NULL;
}

/* --- Rounds --- */

static bool solve_path(MwTv *tv, MwError *err)
{
    size_t n = tv->graph->nodes;
    const MwEdges *all = &tv->all;
    double *x = tv->x, *work = mw_alloc_aligned(mw_chain_work(n), sizeof *work, err);
    if (!work)
        return false;
    bool whole = mw_chain_prox_long(n, tv->y, all->weights, all->lambda, x, work, err);
    mw_free(work);
    if (!whole) {
        memcpy(x, tv->y, n * sizeof *x);
        return false;
    }
    if (!mw_chain_flows(n, tv->y, all->weights, all->lambda, x, all->flow, err))
        return false;
    return tv->finished = true;
}

/* The best ω for a region of width d is about 2/(1 + π/d), and a run that has gone on for k sweeps
 * is held up by regions whose width is in proportion to k. */
static double relaxation(const MwTv *tv)
{
    return 2 / (1 + 40 / ((double)tv->sweeps + 80));
}

/* The objective of the dual. */
static double value_of(const MwTv *tv)
{
    return tv->first_energy - tv->energy;
}

/* The gains fall as the cube of the sweeps, so the first rounds foretell a long run. */
static bool needs_halving(const MwTv *tv)
{
    return tv->may_halve && tv->sweeps >= 16 && tv->sweeps <= 80 &&
           tv->gain * pow((double)tv->sweeps, 3) > 40 * value_of(tv);
}

/* Ctrl-C gives this up for good, or a run of short turns would never get past it. */
static bool start_from_half(MwTv *tv, MwError *err)
{
    tv->may_halve = false;
    leave_lattice(tv);
    MwMatrix y = {.data = (double *)tv->y, .rows = tv->rows, .cols = tv->graph->nodes / tv->rows};
    if (!mw_seed_halved(y, tv->all.lambda, tv->all.flow, err))
        return false;
    apply_flows(tv);
    tv->sweeps = 0;
    return true;
}

/* Floats serve until their rounding would hide the gains. */
static bool prepare_lattice(MwTv *tv, MwError *err)
{
    size_t n = tv->graph->nodes, width = mw_size_min(tv->rows, n / tv->rows);
    if (!tv->sweeps && !tv->was_cut && n >= 8 * width * width &&
        !mw_seed_strip(tv->graph, tv->rows, tv->all.lambda, tv->x, tv->all.flow, err))
        return false;
    if (needs_halving(tv) && !start_from_half(tv, err))
        return false;
    if (tv->is_rough && tv->sweeps && !(tv->gain > 1e-9 * value_of(tv))) {
        tv->is_rough = false;
        leave_lattice(tv);
    }
    if (tv->lattice.block)
        return true;
    bool ok = mw_lattice_init(&tv->lattice, &tv->all, n, tv->rows, tv->x, tv->is_rough, err);
    if (!ok)
        leave_lattice(tv);
    tv->energy = energy_of(tv);
    return ok;
}

static bool sweep_lattice(MwTv *tv, MwError *err)
{
    MwLatticePasses passes = {
        .sweeps = mw_size_max(
            2, mw_size_min(MW_LATTICE_SWEEPS, (tv->is_rough ? 32768 : 16384) / tv->lattice.rows))};
    size_t end =
        tv->sweeps < 16 ? tv->sweeps + 8 : tv->sweeps + 16 + mw_size_min(tv->sweeps / 8, 512);
    tv->stored = false;
    for (; tv->sweeps < end && passes.count < MW_LATTICE_PASSES; tv->sweeps += passes.sweeps)
        passes.omegas[passes.count++] = relaxation(tv);
    mw_lattice_sweep(&tv->lattice, &passes);
    tv->work += lattice_edge_cost * (double)(passes.count * passes.sweeps * tv->all.count);
    return mw_interrupt_check(err);
}

/* Momentum starts again from rest unless the energy is the least yet, so it cannot run away. */
static void sweep_with_momentum(MwTv *tv, MwScreen *screen)
{
    double *x = tv->x, *previous = tv->previous;
    double beta = (double)tv->streak / ((double)tv->streak + 2);
#pragma omp simd
    for (size_t v = 0; v < tv->graph->nodes; v++) {
        double now = x[v];
        x[v] = now + beta * (now - previous[v]);
        previous[v] = now;
    }
    mw_edge_kernels.sweep(&tv->live, 1, beta, x, screen);
    double energy = energy_of(tv);
    tv->streak = energy < tv->least_energy ? tv->streak + 1 : 0;
    tv->least_energy = fmin(energy, tv->least_energy);
}

static void sweep(MwTv *tv, MwScreen *screen)
{
    if (tv->live.velocity)
        sweep_with_momentum(tv, screen);
    else
        mw_edge_kernels.sweep(&tv->live, plain_omega, 0, tv->x, screen);
    tv->sweeps++;
    tv->work += (double)tv->live.count;
}

static void start_momentum(MwTv *tv)
{
    tv->all.velocity = memset(tv->velocities, 0, tv->all.count * sizeof(double));
    memcpy(tv->previous, tv->x, tv->graph->nodes * sizeof(double));
    tv->streak = 0;
    tv->least_energy = tv->energy;
}

static void return_copies(MwTv *tv)
{
    for (size_t i = 0; i < tv->live.count; i++) {
        tv->all.flow[tv->copies.edge[i]] = tv->live.flow[i];
        if (tv->live.velocity)
            tv->all.velocity[tv->copies.edge[i]] = tv->live.velocity[i];
    }
}

/* Whether, by a sample, enough flows are at their bounds for a screen to pay. */
static bool many_rest(const MwEdges *edges)
{
    size_t seen = 0, resting = 0;
    for (size_t e = 0; e < edges->count; e += 1 + edges->count / 500, seen++)
        resting += fabs(edges->flow[e]) >= mw_edges_bound(edges, e);
    return 5 * resting > 2 * seen;
}

/* A sweep with momentum that was cut short leaves x apart from the flows, so x is made anew. */
static bool mend_cut(MwTv *tv, MwError *err)
{
    apply_flows(tv);
    if (!mw_interrupt_check(err))
        return false;
    tv->all.velocity = NULL;
    return true;
}

static bool sweep_graph(MwTv *tv, MwError *err)
{
    if (tv->was_cut && tv->all.velocity && !mend_cut(tv, err))
        return false;

    /* An easy problem is over before momentum pays, and it pays later once it outgrows the cache.
     */
    size_t edges = tv->all.count, plain_sweeps = edges < 500000 ? 8 : 16;
    if (!tv->all.velocity && tv->sweeps >= plain_sweeps)
        start_momentum(tv);

    /* The last gain is about half the square of the distance that x moved. */
    double moved = sqrt(2 * fmax(tv->gain, 0) / (double)tv->graph->nodes);
    MwScreen screen = {moved / 3, tv->copies.edge, edges};
    tv->live = tv->all;
    sweep(tv, many_rest(&tv->all) ? &screen : NULL);
    if (!mw_interrupted && 5 * screen.count < 3 * edges && !copy_edges(tv, screen.count, err))
        return false;

    size_t sweeps = mw_size_min(2 * edges / (tv->live.count + 1) + tv->sweeps / 8,
                                3 + mw_size_min(tv->sweeps / 2, 256));
    for (size_t k = 0; k < sweeps && !mw_interrupted; k++)
        sweep(tv, NULL);
    if (has_copies(tv))
        return_copies(tv);
    return mw_interrupt_check(err);
}

/* Comes four times as seldom each time that it gains less than sweeps of the same cost. */
static bool step_on_forest(MwTv *tv, double gain_per_work, MwError *err)
{
    leave_lattice(tv);
    tv->live = tv->all;
    if (!mw_tree_step(tv->graph, &tv->all, tv->x, err))
        return false;
    double cost = tree_node_cost * (double)tv->graph->nodes, energy = energy_of(tv);
    bool paid = tv->energy - energy > gain_per_work * cost;
    tv->tree_interval = paid ? cost : 4 * tv->tree_interval;
    tv->energy = energy;
    tv->streak = 0;
    tv->work = 0;
    return true;
}

static void fuse(MwTv *tv)
{
    const double usual_eps = 1e-6; /* The user's own must not change the answer of a round. */
    if (tv->fused)
        return;
    store(tv);
    /* Resting edges may have come to cross, and looking costs little where edges are few. */
    const MwEdges *edges = tv->all.count <= 2 * tv->graph->nodes ? &tv->all : &tv->live;
    tv->gap = mw_fuse(&tv->fusion, edges, tv->x, usual_eps * value_of(tv));
    tv->fused = !(isnan(tv->gap) && mw_interrupted);
    for (size_t v = 0; tv->fused && tv->centre != 0 && v < tv->graph->nodes; v++)
        tv->fusion.point[v] += tv->centre;
}

static double allowed_gap(const MwTv *tv, double eps)
{
    return eps * value_of(tv) + 16 * DBL_EPSILON * tv->first_energy;
}

/* Tells whether the dual seems to be within eps. */
static bool ascend(MwTv *tv, double eps, bool *close, MwError *err)
{
    tv->fused = false;
    if (tv->rows && !prepare_lattice(tv, err))
        return false;
    double work = tv->work, before = tv->energy;
    if (!(tv->rows ? sweep_lattice(tv, err) : sweep_graph(tv, err)))
        return false;
    double last_gain = tv->gain;
    tv->energy = energy_of(tv);
    tv->gain = before - tv->energy;
    if (tv->work > tv->tree_interval && !step_on_forest(tv, tv->gain / (tv->work - work), err))
        return false;

    /* If the gains go on falling at this rate, they add up to what the dual still lacks. A grid's
     * first fall is far steeper than any that follows. */
    double least_rate = tv->rows && tv->sweeps <= 16 ? 0.25 : 0;
    double rate = tv->gain < last_gain ? fmax(tv->gain / last_gain, least_rate) : 1;
    double lacking = tv->gain * fmin(rate / (1 - rate), 4);
    *close = lacking <= allowed_gap(tv, eps);
    return mw_interrupt_check(err);
}

static bool run_round(MwTv *tv, double eps, bool *close, MwError *err)
{
    *close = true;
    if (tv->is_path)
        return solve_path(tv, err);
    if (!ascend(tv, eps, close, err))
        return false;
    if (*close) {
        fuse(tv);
        *close = tv->gap <= allowed_gap(tv, eps);
    }
    return mw_interrupt_check(err);
}

const double *mw_tv_rough_flows(MwTv *tv, MwError *err)
{
    enum { MOST_ROUNDS = 60 };
    bool close = false;
    for (size_t round = 0; round < MOST_ROUNDS && !close; round++)
        if (!ascend(tv, 1e-6, &close, err))
            return NULL;
    store(tv);
    return tv->all.flow;
}

bool mw_tv_advance(MwTv *tv, MwBatch *batch, MwError *err)
{
    for (; batch->done < batch->count && !batch->test; batch->done++)
        if ((tv->was_cut = !run_round(tv, batch->eps, &batch->test, err)))
            return false;
    batch->finished = tv->finished;
    return true;
}

MwTvAnswer mw_tv_answer(MwTv *tv)
{
    if (tv->is_path)
        return (MwTvAnswer){tv->x, tv->all.flow};
    /* Flattening a large graph would keep Ctrl-C waiting. */
    if (tv->all.count <= 2000000 || (tv->sweeps && !tv->was_cut))
        fuse(tv);
    if (tv->fused)
        return (MwTvAnswer){tv->fusion.point, tv->all.flow};
    tv->was_cut = true;
    store(tv);
    for (size_t v = 0; tv->centre != 0 && v < tv->graph->nodes; v++)
        tv->fusion.point[v] = tv->x[v] + tv->centre;
    return (MwTvAnswer){tv->centre != 0 ? tv->fusion.point : tv->x, tv->all.flow};
}

MwWorking mw_tv_working(MwTv *tv)
{
    const MwEdges *all = &tv->all;
    double omega = tv->rows ? relaxation(tv) : all->velocity ? 1 : plain_omega, most = -1;
    MwWorking working = {0};
    store(tv);
    for (size_t e = 0; e < all->count; e += 1 + all->count / 500) {
        double jump = tv->x[all->from[e]] - tv->x[all->to[e]], bound = mw_edges_bound(all, e);
        double flow = all->flow[e], next = mw_clamp_size(flow + omega * jump / 2, bound);
        if (fabs(next - flow) > most)
            working =
                (MwWorking){"edge {}–{}: flow ← clamp({} + {}·{}/2, ±{}) = {}",
                            {all->from[e] + 1.0, all->to[e] + 1.0, flow, omega, jump, bound, next}};
        most = fmax(most, fabs(next - flow));
    }
    return working;
}

static bool settle(MwTv *tv, double eps, MwError *err)
{
    for (size_t round = 0; round < MW_TV_MOST_ROUNDS; round++) {
        bool close;
        if (!run_round(tv, eps, &close, err))
            return false;
        if (!close)
            continue;
        if (!has_copies(tv))
            break;
        /* The estimate has left out the edges that were at rest. */
        tv->live = tv->all;
        tv->fused = false;
        fuse(tv);
        if (tv->gap <= allowed_gap(tv, eps))
            break;
    }
    return true;
}

bool mw_tv_solve(const MwGraph *graph, const double *y, double lambda, double eps, double *x,
                 MwError *err)
{
    MwTv *tv = mw_tv_new(graph, y, lambda, err);
    bool ok = tv && settle(tv, eps, err);
    if (ok)
        memcpy(x, mw_tv_answer(tv).x, graph->nodes * sizeof *x);
    mw_tv_free(tv);
    return ok;
}
