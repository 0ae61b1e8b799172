/* Edge-wise ascent on a grid, whose edges fall into classes that share no node and so can move a
 * register at a time. */
#ifndef MW_DENOISE_LATTICE_H
#define MW_DENOISE_LATTICE_H

#include <float.h>

#include "core/base/clamp.h"
#include "core/denoise/edges.h"

/* A column holds its even rows and then its odd rows, in `half` entries each, padded with zeros.
 * The flows down to a pixel and rightward from it are laid out like x, in the same block, and then
 * y, and the flows' bounds if they differ. A grid of short columns is turned, so that the runs are
 * long. */
typedef struct {
    size_t rows, cols, half;
    bool is_turned, is_weighted;
    bool is_single;        /* The block holds floats, and not doubles. */
    double unit, per_unit; /* A power of two, and its inverse. */
    double lambda, bound;  /* As given, and as an edge of weight 1 has it here. */
    void *block;
} MwLattice;

/* The rows of the mw_graph_grid that has these edges in this order, or 0. A path has one column. */
size_t mw_lattice_rows(const MwGraph *graph);

/* The columns of such a grid, or 0 for a path or another graph. */
size_t mw_lattice_columns(const MwGraph *graph);

/* The entries of x. */
static inline size_t mw_lattice_size(const MwLattice *lattice)
{
    return 2 * lattice->half * lattice->cols;
}

/* A float's is rounded up, so that a flow at its bound is still there once it has been stored. */
MW_INLINE double mw_lattice_bound(const MwLattice *lattice, double weight)
{
    double bound = lattice->lambda * weight * lattice->per_unit;
    return lattice->is_single ? mw_lesser(bound * (1 + FLT_EPSILON), FLT_MAX) : bound;
}

/* Copies x and the flows of a grid with so many rows. Free `block` when done, after a failure too.
 */
bool mw_lattice_init(MwLattice *lattice, const MwEdges *edges, size_t nodes, size_t rows,
                     const double *x, bool is_single, MwError *err);
bool mw_lattice_clone(MwLattice *copy, const MwLattice *lattice, MwError *err);

/* Copies them back. From floats, a flow may pass its bound, and x agrees with the flows only to
 * their rounding. */
void mw_lattice_store(const MwLattice *lattice, double *x, double *flow);

/* Makes x anew from the flows, since rounding parts them, and gives ½‖x‖². */
double mw_lattice_renew(MwLattice *lattice);

/* Passes over the memory, each of which makes up to MW_LATTICE_SWEEPS sweeps with its own ω. */
enum { MW_LATTICE_SWEEPS = 8, MW_LATTICE_PASSES = 136 };
typedef struct {
    size_t count, sweeps;
    double omegas[MW_LATTICE_PASSES];
} MwLatticePasses;

/* The sweeps of a pass whose columns fit the cache. */
size_t mw_lattice_pass_length(const MwLattice *lattice);

/* Ctrl-C cuts it short, and x still agrees with the flows. */
void mw_lattice_sweep(MwLattice *lattice, const MwLatticePasses *passes);

/* One sweep with ω = 1. Gives the length of the flows' change. */
double mw_lattice_smooth(MwLattice *lattice);

typedef enum { MW_LATTICE_LOAD, MW_LATTICE_STORE, MW_LATTICE_WEIGH } MwLatticeCopy;

typedef struct {
    /* Relaxes the edges from column j to the next, and then those within it. */
    void (*sweep)(const MwLattice *lattice, size_t j, double omega);

    /* The same with ω = 1, giving the squares of the flows' changes in the lattice's unit. */
    double (*smooth)(const MwLattice *lattice, size_t j);

    /* Between the block and arrays by node and by edge. To weigh, `flow` has the weights. */
    void (*copy)(const MwLattice *lattice, MwLatticeCopy way, double *x, double *flow);

    /* Gives ‖x‖², in the lattice's unit. */
    double (*renew)(const MwLattice *lattice);
} MwLatticeKernels;

extern MwLatticeKernels mw_lattice_doubles, mw_lattice_singles;

#endif
