/* A grid is swept with growing over-relaxation, at first in single precision. Any other graph is
 * swept with Nesterov's momentum, and only a round's first sweep takes every edge; the others take
 * those that may still move. */
#include "core/denoise/sweeps.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/denoise/seed.h"
#include "core/linalg/vector.h"
#include "core/prox/prox_kernels.h"

/* An edge of a grid in single precision, beside one of a general sweep. */
static const double lattice_edge_cost = 0.06;

/* The over-relaxation of a general sweep without momentum. */
static const double plain_omega = 1.5;

double mw_sweeps_energy(MwTv *tv)
{
    return tv->lattice.block ? mw_lattice_renew(&tv->lattice)
                             : mw_vector_dot(tv->x, tv->x, tv->graph->nodes) / 2;
}

void mw_sweeps_apply_flows(MwTv *tv)
{
    enum { BLOCK = 4096 };
    const MwEdges *all = &tv->all;
    mw_proximal.line(tv->x, 1, tv->y, -tv->centre, tv->graph->nodes);
    for (size_t e = 0; e < all->count && (tv->rows || !mw_interrupted); e += BLOCK)
        mw_edges_apply(all, e, mw_size_min(e + BLOCK, all->count), tv->x);
    tv->is_parted = mw_interrupted && !tv->rows;
}

void mw_sweeps_store(MwTv *tv)
{
    if (tv->stored)
        return;
    mw_lattice_store(&tv->lattice, tv->x, tv->all.flow);
    if (tv->lattice.is_single)
        mw_sweeps_apply_flows(tv);
    tv->stored = true;
}

void mw_sweeps_leave_lattice(MwTv *tv)
{
    mw_sweeps_store(tv);
    mw_free(tv->lattice.block);
    tv->lattice.block = NULL;
}

/* --- Grids --- */

/* The best ω for a region of width d is about 2/(1 + π/d), and a run that has gone on for k sweeps
 * is held up by regions whose width is in proportion to k. */
static double relaxation(const MwTv *tv)
{
    return 2 / (1 + 40 / ((double)tv->sweeps + 80));
}

/* The gains fall as the cube of the sweeps, so the first rounds foretell a long run. */
static bool needs_halving(const MwTv *tv)
{
    return tv->may_halve && tv->sweeps >= 16 && tv->sweeps <= 80 &&
           tv->gain * pow((double)tv->sweeps, 3) > 40 * mw_sweeps_value(tv);
}

/* Ctrl-C gives this up for good, or a run of short turns would never get past it. */
static bool start_from_half(MwTv *tv, MwError *err)
{
    tv->may_halve = false;
    mw_sweeps_leave_lattice(tv);
    MwMatrix y = {.data = (double *)tv->y, .rows = tv->rows, .cols = tv->graph->nodes / tv->rows};
    if (!mw_seed_halved(y, tv->all.lambda, tv->all.flow, err))
        return false;
    mw_sweeps_apply_flows(tv);
    tv->sweeps = 0;
    return true;
}

/* Floats serve until their rounding would hide the gains. */
static bool prepare_lattice(MwTv *tv, MwError *err)
{
    if (tv->wants_seed &&
        !mw_seed_strip(tv->graph, tv->rows, tv->all.lambda, tv->x, tv->all.flow, err))
        return false;
    tv->wants_seed = false;
    if (needs_halving(tv) && !start_from_half(tv, err))
        return false;
    if (tv->is_rough && tv->sweeps && !(tv->gain > 1e-9 * mw_sweeps_value(tv))) {
        tv->is_rough = false;
        mw_sweeps_leave_lattice(tv);
    }
    if (tv->lattice.block)
        return true;
    bool ok = mw_lattice_init(&tv->lattice, &tv->all, tv->graph->nodes, tv->rows, tv->x,
                              tv->is_rough, err);
    if (!ok)
        mw_sweeps_leave_lattice(tv);
    tv->energy = mw_sweeps_energy(tv);
    return ok;
}

static bool sweep_lattice(MwTv *tv, MwError *err)
{
    MwLatticePasses passes = {.sweeps = mw_lattice_pass_length(&tv->lattice)};
    size_t end =
        tv->sweeps < 16 ? tv->sweeps + 8 : tv->sweeps + 16 + mw_size_min(tv->sweeps / 8, 512);
    tv->stored = false;
    for (; tv->sweeps < end && passes.count < MW_LATTICE_PASSES; tv->sweeps += passes.sweeps)
        passes.omegas[passes.count++] = relaxation(tv);
    mw_lattice_sweep(&tv->lattice, &passes);
    tv->work += (tv->is_rough ? 1 : 2) * lattice_edge_cost *
                (double)(passes.count * passes.sweeps * tv->all.count);
    return mw_interrupt_check(err);
}

/* --- Other graphs --- */

bool mw_sweeps_copy_edges(MwTv *tv, size_t count, MwError *err)
{
    const MwEdges *all = &tv->all;
    MwEdgeCopies *copies = &tv->copies;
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
    double energy = mw_sweeps_energy(tv);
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
    mw_sweeps_apply_flows(tv);
    if (!mw_interrupt_check(err))
        return false;
    tv->all.velocity = NULL;
    return true;
}

static bool sweep_graph(MwTv *tv, MwError *err)
{
    if ((tv->is_parted || (tv->was_cut && tv->all.velocity)) && !mend_cut(tv, err))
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
    if (!mw_interrupted && 5 * screen.count < 3 * edges &&
        !mw_sweeps_copy_edges(tv, screen.count, err))
        return false;

    size_t sweeps = mw_size_min(2 * edges / (tv->live.count + 1) + tv->sweeps / 8,
                                3 + mw_size_min(tv->sweeps / 2, 256));
    for (size_t k = 0; k < sweeps && !mw_interrupted; k++)
        sweep(tv, NULL);
    if (mw_sweeps_have_copies(tv))
        return_copies(tv);
    return mw_interrupt_check(err);
}

/* --- Either --- */

bool mw_sweeps_round(MwTv *tv, MwError *err)
{
    if (!(tv->rows ? prepare_lattice(tv, err) && sweep_lattice(tv, err) : sweep_graph(tv, err)))
        return false;
    double before = tv->energy;
    tv->energy = mw_sweeps_energy(tv);
    tv->gain = before - tv->energy;
    return true;
}

double mw_sweeps_omega(const MwTv *tv)
{
    return tv->rows ? relaxation(tv) : tv->all.velocity ? 1 : plain_omega;
}
