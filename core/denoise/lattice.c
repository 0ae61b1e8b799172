#include "core/denoise/lattice.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/threads.h"
#include "core/linalg/vector.h"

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

static const MwLatticeKernels *kernels_of(const MwLattice *lattice)
{
    return lattice->is_single ? &mw_lattice_singles : &mw_lattice_doubles;
}

static size_t doubles_in(const MwLattice *lattice)
{
    return (lattice->is_weighted ? 6 : 4) * mw_lattice_size(lattice) / (lattice->is_single ? 2 : 1);
}

bool mw_lattice_init(MwLattice *lattice, const MwEdges *edges, size_t nodes, size_t rows,
                     const double *x, bool is_single, MwError *err)
{
    const size_t line = is_single ? 16 : 8, short_column = 64;
    size_t cols = nodes / rows;
    bool turned = rows < short_column && rows < cols;
    int exponent = 0;
    if (is_single)
        frexp(fmax(mw_vector_norm_inf(x, nodes), 1e-300), &exponent);
    *lattice = (MwLattice){.rows = turned ? cols : rows,
                           .cols = turned ? rows : cols,
                           .is_turned = turned,
                           .is_weighted = edges->weights,
                           .is_single = is_single,
                           .unit = ldexp(1, exponent),
                           .per_unit = ldexp(1, -exponent),
                           .lambda = edges->lambda};
    lattice->half = (lattice->rows + 2 * line - 1) / (2 * line) * line;
    lattice->bound = mw_lattice_bound(lattice, 1);
    if (!(lattice->block = mw_alloc_aligned(doubles_in(lattice), sizeof(double), err)) ||
        !mw_vector_clear(lattice->block, doubles_in(lattice), err))
        return false;
    if (edges->weights)
        kernels_of(lattice)->copy(lattice, MW_LATTICE_WEIGH, NULL, (double *)edges->weights);
    if (!mw_interrupted)
        kernels_of(lattice)->copy(lattice, MW_LATTICE_LOAD, (double *)x, edges->flow);
    return mw_interrupt_check(err);
}

bool mw_lattice_clone(MwLattice *copy, const MwLattice *lattice, MwError *err)
{
    *copy = *lattice;
    if (!(copy->block = mw_alloc_aligned(doubles_in(lattice), sizeof(double), err)))
        return false;
    memcpy(copy->block, lattice->block, doubles_in(lattice) * sizeof(double));
    return true;
}

void mw_lattice_store(const MwLattice *lattice, double *x, double *flow)
{
    kernels_of(lattice)->copy(lattice, MW_LATTICE_STORE, x, flow);
}

double mw_lattice_renew(MwLattice *lattice)
{
    return kernels_of(lattice)->renew(lattice) / 2 * lattice->unit * lattice->unit;
}

double mw_lattice_smooth(MwLattice *lattice)
{
    double squares = 0;
    for (size_t j = 0; j < lattice->cols && !mw_interrupted; j++)
        squares += kernels_of(lattice)->smooth(lattice, j);
    return sqrt(squares) * lattice->unit;
}

size_t mw_lattice_pass_length(const MwLattice *lattice)
{
    return mw_size_max(
        2, mw_size_min(MW_LATTICE_SWEEPS, (lattice->is_single ? 32768 : 16384) / lattice->rows));
}

/* Each sweep of a pass follows a column behind the one before, so that all find their data in the
 * cache. */
static void advance_front(const MwLattice *lattice, size_t front, size_t sweeps, double omega)
{
    for (size_t k = 0; k < sweeps && k <= front; k++)
        if (front - k < lattice->cols)
            kernels_of(lattice)->sweep(lattice, front - k, omega);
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
void mw_lattice_sweep(MwLattice *lattice, const MwLatticePasses *passes)
{
    enum { STAGE = 2 * MW_LATTICE_SWEEPS };
    int count = (int)passes->count, stages = (int)((lattice->cols + passes->sweeps) / STAGE + 1);
    int threads = threads_for(lattice, passes, stages);
#pragma omp parallel for ordered(2) schedule(static, 1) num_threads(threads) if (threads > 1)
    for (int pass = 0; pass < count; pass++)
        for (int stage = 0; stage < stages; stage++) {
#pragma omp ordered depend(sink : pass - 1, stage) depend(sink : pass - 1, stage + 1)
            for (size_t k = 0; k < STAGE && !mw_interrupted; k++)
                advance_front(lattice, (size_t)stage * STAGE + k, passes->sweeps,
                              passes->omegas[pass]);
#pragma omp ordered depend(source)
        }
}
