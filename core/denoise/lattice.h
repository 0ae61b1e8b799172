/* Edge-wise ascent on a grid, whose edges fall into classes that share no node and so can move a
 * register at a time. */
#ifndef MW_DENOISE_LATTICE_H
#define MW_DENOISE_LATTICE_H

#include "core/graph/graph.h"

/* A column holds its even rows and then its odd rows, in `half` entries each, padded with zeros.
 * The flows from a pixel downward and rightward are laid out like x, in the same block, and then
 * their weights if they have any. A grid of short columns is turned, so that the runs are long. */
typedef struct {
    size_t rows, cols, half;
    bool is_turned, is_weighted;
    double *x;
} MwLattice;

/* The rows of the mw_graph_grid that has these edges in this order, or 0. A path has one column. */
size_t mw_lattice_rows(const MwGraph *graph);

/* The columns of such a grid, or 0 for a path or another graph. */
size_t mw_lattice_columns(const MwGraph *graph);

/* The entries of x. The block has three times as many, and the weights. */
static inline size_t mw_lattice_size(const MwLattice *lattice)
{
    return 2 * lattice->half * lattice->cols;
}

/* Free `x` when done. */
bool mw_lattice_init(MwLattice *lattice, const MwGraph *graph, size_t rows, MwError *err);

/* Copy from and to arrays by node and by edge of the graph. */
void mw_lattice_load(MwLattice *lattice, const double *x, const double *flow);
void mw_lattice_store(const MwLattice *lattice, double *x, double *flow);

/* Passes over the memory, each of which makes up to MW_LATTICE_SWEEPS sweeps with its own ω. */
enum { MW_LATTICE_SWEEPS = 8, MW_LATTICE_PASSES = 136 };
typedef struct {
    size_t count, sweeps;
    double omegas[MW_LATTICE_PASSES];
} MwLatticePasses;

/* Ctrl-C cuts it short, and x still agrees with the flows. */
void mw_lattice_sweep(MwLattice *lattice, const MwLatticePasses *passes, double bound);

/* For a strip: gives each edge along it the flow that would be best if each cross-section were
 * flat, which it is for a large λ, and moves x with them. The flows must be 0, and stay so
 * where λ is too small for that to help. */
bool mw_lattice_seed(const MwGraph *graph, size_t rows, double lambda, double *x, double *flow,
                     MwError *err);

#endif
