/* Ascent on the dual: over flows with |flow| ≤ λw, minimise ½‖x‖² for x = y − incidence'·flow.
 *
 * A round sweeps the edges some times, moving each flow on its own. Sweeps soon come near the
 * optimum and are slow to reach it, so a long run ends with exact cuts. A graph that is nearly a
 * forest takes one exact step on that forest, and a path is solved at once. */
#include "core/denoise/tv.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/denoise/levels.h"
#include "core/denoise/sweeps.h"
#include "core/denoise/tree.h"
#include "core/linalg/vector.h"
#include "core/prox/chain.h"
#include "core/prox/prox_kernels.h"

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

static void pose(MwTv *tv, const double *y, double lambda)
{
    size_t n = tv->graph->nodes;
    tv->y = y;
    tv->centre = tv->is_path ? 0 : mw_chain_centre(mw_vector_min(y, n), mw_vector_max(y, n));
    mw_proximal.line(tv->x, 1, y, -tv->centre, n);
    tv->gain = tv->energy = tv->first_energy = mw_sweeps_energy(tv);
    tv->all.lambda = tv->live.lambda = lambda;
    size_t width = tv->rows ? mw_size_min(tv->rows, n / tv->rows) : 0;
    tv->wants_seed = width && n >= 8 * width * width;
    tv->is_rough = tv->rows && n >= 1024;
    tv->may_halve = !tv->all.weights && width >= 128;
    tv->wants_forest = tv->all.count < n + n / 1000 && !tv->rows;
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
    if (!own.copies.edge || !mw_sweeps_have_copies(tv))
        return copy;
    memcpy(own.copies.edge, tv->copies.edge, tv->live.count * sizeof(uint32_t));
    if (mw_sweeps_copy_edges(copy, tv->live.count, err))
        return copy;
    mw_tv_free(copy);
    return NULL;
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

/* After a step that changed the flows by other means than a sweep. */
static void adopt_flows(MwTv *tv)
{
    tv->is_rough = tv->may_halve = false;
    tv->all.velocity = NULL;
    tv->live = tv->all;
    tv->energy = mw_sweeps_energy(tv);
}

/* It costs about 200 sweeps, and waits for a few in case those are enough. */
static bool forest_is_due(const MwTv *tv)
{
    return tv->wants_forest && tv->work > 48 * (double)tv->graph->nodes;
}

static bool step_on_forest(MwTv *tv, MwError *err)
{
    if (!mw_tree_step(tv->graph, &tv->all, tv->x, err))
        return false;
    tv->wants_forest = false;
    adopt_flows(tv);
    return true;
}

/* How often the cuts could have visited each node, for the work of the sweeps so far. */
static double visits_spent(const MwTv *tv)
{
    return tv->work / (4 * (double)(tv->graph->nodes + tv->all.count));
}

/* They take about 25 visits a node once the sweeps gain little, and a few times that before. */
static bool cuts_are_due(const MwTv *tv)
{
    double least = tv->gain < 2e-8 * mw_sweeps_value(tv) ? 10 : 40;
    return visits_spent(tv) > least && tv->work > 4 * tv->cuts_tried_at;
}

/* Where they take too long, or there is no memory for them, the sweeps go on. */
static bool try_cuts(MwTv *tv, bool *is_exact, MwError *err)
{
    double visits = (100 + 6 * visits_spent(tv)) * (double)tv->graph->nodes;
    tv->cuts_tried_at = tv->work;
    mw_sweeps_store(tv);
    if (!mw_levels_solve(tv->graph, &tv->all, tv->x, visits, is_exact, err))
        return err->kind == MW_ERROR_FAULT;
    if (*is_exact) {
        mw_sweeps_leave_lattice(tv);
        mw_sweeps_apply_flows(tv);
        adopt_flows(tv);
    }
    return true;
}

static void fuse(MwTv *tv)
{
    const double usual_eps = 1e-6; /* The user's own must not change the answer of a round. */
    if (tv->fused)
        return;
    mw_sweeps_store(tv);
    /* Resting edges may have come to cross, and looking costs little where edges are few. */
    const MwEdges *edges = tv->all.count <= 2 * tv->graph->nodes ? &tv->all : &tv->live;
    tv->gap = mw_fuse(&tv->fusion, edges, tv->x, usual_eps * mw_sweeps_value(tv));
    tv->fused = !(isnan(tv->gap) && mw_interrupted);
    for (size_t v = 0; tv->fused && tv->centre != 0 && v < tv->graph->nodes; v++)
        tv->fusion.point[v] += tv->centre;
}

static double allowed_gap(const MwTv *tv, double eps)
{
    return eps * mw_sweeps_value(tv) + 16 * DBL_EPSILON * tv->first_energy;
}

/* Tells whether the dual seems to be within eps. */
static bool ascend(MwTv *tv, double eps, bool *close, MwError *err)
{
    double last_gain = tv->gain;
    if (!mw_sweeps_round(tv, err) || (forest_is_due(tv) && !step_on_forest(tv, err)))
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
    tv->fused = *close = false;
    if (!tv->was_cut && cuts_are_due(tv) && !try_cuts(tv, close, err))
        return false;
    if (!*close && !ascend(tv, eps, close, err))
        return false;
    if (*close) {
        fuse(tv);
        *close = tv->gap <= allowed_gap(tv, eps);
    }
    return mw_interrupt_check(err);
}

const double *mw_tv_rough_flows(MwTv *tv, MwError *err)
{
    enum { MOST_ROUNDS = 36 };
    bool close = false;
    for (size_t round = 0; round < MOST_ROUNDS && !close; round++)
        if (!ascend(tv, 1e-6, &close, err))
            return NULL;
    mw_sweeps_store(tv);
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
    mw_sweeps_store(tv);
    for (size_t v = 0; tv->centre != 0 && v < tv->graph->nodes; v++)
        tv->fusion.point[v] = tv->x[v] + tv->centre;
    return (MwTvAnswer){tv->centre != 0 ? tv->fusion.point : tv->x, tv->all.flow};
}

MwWorking mw_tv_working(MwTv *tv)
{
    const MwEdges *all = &tv->all;
    double omega = mw_sweeps_omega(tv), most = -1;
    MwWorking working = {0};
    mw_sweeps_store(tv);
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
        if (!mw_sweeps_have_copies(tv))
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
