/* Each round is twice as long as the last, and over-relaxes as much as its length can damp again.
 */
#include "core/denoise/relax.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/denoise/lattice.h"
#include "core/linalg/vector.h"

static double relax_lattice(MwLattice *lattice, size_t sweeps, double omega)
{
    MwLatticePasses passes = {.sweeps = mw_lattice_pass_length(lattice)};
    while (passes.count * passes.sweeps < sweeps && passes.count < MW_LATTICE_PASSES)
        passes.omegas[passes.count++] = omega;
    mw_lattice_sweep(lattice, &passes);
    return mw_lattice_smooth(lattice);
}

static double relax_edges(MwEdges edges, double *x, double *changes, size_t sweeps, double omega)
{
    for (size_t k = 0; k < sweeps && !mw_interrupted; k++)
        mw_edge_kernels.sweep(&edges, omega, 0, x, NULL);
    edges.velocity = memset(changes, 0, edges.count * sizeof *changes);
    mw_edge_kernels.sweep(&edges, 1, 0, x, NULL);
    return mw_vector_norm2(changes, edges.count);
}

bool mw_relax(MwEdges edges, size_t nodes, size_t rows, double *x, double *room, MwRelaxing *task,
              MwError *err)
{
    enum { LONGEST = 256 };
    MwLattice lattice = {0};
    bool ok = !rows || mw_lattice_init(&lattice, &edges, nodes, rows, x, false, err);
    task->sweeps = 0;
    task->moved = INFINITY;
    for (size_t sweeps = rows ? 16 : 4; ok; sweeps = mw_size_min(2 * sweeps, LONGEST)) {
        double omega = 2 / (1 + 2.5 / ((double)sweeps + 2.5));
        double before = task->moved;
        task->moved = rows ? relax_lattice(&lattice, sweeps, omega)
                           : relax_edges(edges, x, room, sweeps, omega);
        task->sweeps += sweeps + 1;
        ok = mw_interrupt_check(err);
        bool has_stalled = task->moved < task->rounding && task->moved > before / 2;
        if (!(task->moved > task->enough) || has_stalled || task->sweeps >= task->most)
            break;
    }
    if (ok && rows)
        mw_lattice_store(&lattice, x, edges.flow);
    mw_free(lattice.block);
    return ok;
}
