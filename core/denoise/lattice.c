#include "core/denoise/lattice.h"

#include <math.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/threads.h"
#include "core/denoise/edges.h"
#include "core/linalg/vector.h"
#include "core/prox/chain.h"

static bool is_edge(const MwGraph *graph, size_t e, size_t from, size_t to)
{
    return graph->from[e] == from && graph->to[e] == to;
}

size_t mw_lattice_rows(const MwGraph *graph)
{
    size_t n = graph->nodes, e = 0;
    size_t rows = graph->edges > 1 && graph->from[1] == 0 ? graph->to[1] : n;
    if (!rows || n % rows || graph->edges != 2 * n - rows - n / rows)
        return 0;
    for (size_t top = 0; top < n; top += rows)
        for (size_t v = top; v < top + rows; v++)
            if ((v + 1 < top + rows && !is_edge(graph, e++, v, v + 1)) ||
                (v + rows < n && !is_edge(graph, e++, v, v + rows)))
                return 0;
    return rows;
}

size_t mw_lattice_columns(const MwGraph *graph)
{
    size_t rows = mw_lattice_rows(graph);
    return rows > 1 && rows < graph->nodes ? graph->nodes / rows : 0;
}

MW_INLINE void copy(double *inner, double *outer, bool inward)
{
    if (inward)
        *inner = *outer;
    else
        *outer = *inner;
}

/* `flows` is the number of the block's array that gets those of the first direction. x may be NULL.
 */
MW_INLINE void copy_all(const MwLattice *lattice, double *x, double *flow, size_t flows,
                        bool inward)
{
    bool turned = lattice->is_turned;
    size_t size = mw_lattice_size(lattice), down = (flows + turned) * size;
    size_t right = (flows + !turned) * size;
    size_t rows = turned ? lattice->cols : lattice->rows,
           cols = turned ? lattice->rows : lattice->cols;
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++) {
            size_t row = turned ? j : i, col = turned ? i : j;
            double *pixel = lattice->x + (2 * col + row % 2) * lattice->half + row / 2;
            if (x)
                copy(pixel, x++, inward);
            if (i + 1 < rows)
                copy(pixel + down, flow++, inward);
            if (j + 1 < cols)
                copy(pixel + right, flow++, inward);
        }
}

bool mw_lattice_init(MwLattice *lattice, const MwGraph *graph, size_t rows, MwError *err)
{
    const size_t line = 8, short_column = 64;
    size_t cols = graph->nodes / rows;
    bool turned = rows < short_column && rows < cols;
    size_t half = ((turned ? cols : rows) + 1) / 2;
    *lattice = (MwLattice){turned ? cols : rows,
                           turned ? rows : cols,
                           half < line ? half : (half + line - 1) / line * line,
                           turned,
                           graph->weighted,
                           NULL};
    size_t size = (graph->weighted ? 5 : 3) * mw_lattice_size(lattice);
    if (!(lattice->x = mw_alloc_aligned(size, sizeof(double), err)) ||
        !mw_vector_clear(lattice->x, size, err))
        return false;
    if (graph->weighted && !mw_interrupted)
        copy_all(lattice, NULL, graph->weights, 3, true);
    return mw_interrupt_check(err);
}

void mw_lattice_load(MwLattice *lattice, const double *x, const double *flow)
{
    copy_all(lattice, (double *)x, (double *)flow, 1, true);
}

void mw_lattice_store(const MwLattice *lattice, double *x, double *flow)
{
    copy_all(lattice, x, flow, 1, false);
}

/* The edges within column j, and those to the next. */
static void sweep_column(const MwLattice *lattice, size_t j, double lambda, double omega)
{
    size_t size = mw_lattice_size(lattice), half = lattice->half;
    size_t weights = lattice->is_weighted ? 2 * size : 0;
    double *even = lattice->x + 2 * j * half, *odd = even + half;
    const MwPairs runs[] = {
        {even, odd + half, even + 2 * size, weights, j + 1 < lattice->cols ? 2 * half : 0},
        {even, odd, even + size, weights, lattice->rows / 2},
        {odd, even + 1, odd + size, weights, (lattice->rows - 1) / 2},
    };
    for (size_t k = 0; k < MW_COUNT(runs); k++)
        mw_edge_kernels.sweep_pairs(&runs[k], lambda, omega);
}

/* Each sweep of a pass follows a column behind the one before, so that all find their data in the
 * cache. */
static void advance_front(const MwLattice *lattice, size_t front, size_t sweeps, double bound,
                          double omega)
{
    for (size_t k = 0; k < sweeps && k <= front; k++)
        if (front - k < lattice->cols)
            sweep_column(lattice, front - k, bound, omega);
}

/* They wait for each other at every stage, so no work is long enough for a busy machine. */
static int threads_for(const MwLattice *lattice, const MwLatticePasses *passes, int stages)
{
    double work = (double)(passes->count * passes->sweeps * mw_lattice_size(lattice)) / 2;
    size_t most = mw_size_min(passes->count, (size_t)stages / 3);
    return most > 1 ? (int)mw_size_min(most, (size_t)mw_threads_for(fmin(work, 1e7))) : 1;
}

/* Likewise each pass follows a stage behind the one before, on the next thread. That changes no
 * result. */
void mw_lattice_sweep(MwLattice *lattice, const MwLatticePasses *passes, double bound)
{
    enum { STAGE = 2 * MW_LATTICE_SWEEPS };
    int count = (int)passes->count, stages = (int)((lattice->cols + passes->sweeps) / STAGE + 1);
    int threads = threads_for(lattice, passes, stages);
#pragma omp parallel for ordered(2) schedule(static, 1) num_threads(threads) if (threads > 1)
    for (int pass = 0; pass < count; pass++)
        for (int stage = 0; stage < stages; stage++) {
#pragma omp ordered depend(sink : pass - 1, stage) depend(sink : pass - 1, stage + 1)
            for (size_t k = 0; k < STAGE && !mw_interrupted; k++)
                advance_front(lattice, (size_t)stage * STAGE + k, passes->sweeps, bound,
                              passes->omegas[pass]);
#pragma omp ordered depend(source)
        }
}

/* --- Strips --- */

typedef struct {
    size_t rows;
    bool runs_down; /* It is as long as a column. */
} Strip;

static size_t section_of(Strip strip, uint32_t node)
{
    return strip.runs_down ? node % (uint32_t)strip.rows : node / (uint32_t)strip.rows;
}

static bool is_along(Strip strip, const MwGraph *graph, size_t e)
{
    return (graph->to[e] - graph->from[e] == 1) == strip.runs_down;
}

/* By a sample: whether some stretch of edges has no jump that could fill an edge. Where all do, the
 * flat pieces are short, and sweeps settle them sooner than a chain is solved. */
static bool has_calm_stretch(const MwGraph *graph, double lambda, const double *x)
{
    enum { SAMPLES = 500, STRETCH = 32 };
    for (size_t first = 0; first < graph->edges; first += STRETCH + graph->edges / SAMPLES) {
        bool is_calm = true;
        for (size_t e = first; is_calm && e < mw_size_min(first + STRETCH, graph->edges); e++)
            is_calm = fabs(x[graph->from[e]] - x[graph->to[e]]) <= 2 * lambda;
        if (is_calm)
            return true;
    }
    return false;
}

bool mw_lattice_seed(const MwGraph *graph, size_t rows, double lambda, double *x, double *flow,
                     MwError *err)
{
    if (!graph->weighted && !has_calm_stretch(graph, lambda, x))
        return true;
    size_t cols = graph->nodes / rows, n = mw_size_max(rows, cols);
    Strip strip = {rows, rows > cols};
    double *mean = mw_alloc(4 * n + mw_chain_work(n), sizeof *mean, err);
    if (!mean)
        return false;
    double *weights = mean + n, *level = weights + n, *flows = level + n;
    double share = 1 / (double)mw_size_min(rows, cols);
    for (uint32_t v = 0; v < graph->nodes && !mw_interrupted; v++)
        mean[section_of(strip, v)] += share * x[v];
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++)
        if (is_along(strip, graph, e))
            weights[section_of(strip, graph->from[e])] += share * graph->weights[e];
    bool ok = mw_chain_prox_long(n, mean, weights, lambda, level, flows + n, err) &&
              mw_chain_flows(n, mean, weights, lambda, level, flows, err);
    for (size_t e = 0; ok && e < graph->edges; e++) {
        size_t k = section_of(strip, graph->from[e]);
        if (!is_along(strip, graph, e) || weights[k] == 0)
            continue;
        double weight = graph->weights[e];
        flow[e] = mw_clamp_size(flows[k] * (weight / weights[k]), lambda * weight);
        x[graph->from[e]] -= flow[e];
        x[graph->to[e]] += flow[e];
    }
    mw_free(mean);
    return ok;
}
