/* The state of tv.h's solver, and its rounds of sweeps. */
#ifndef MW_DENOISE_SWEEPS_H
#define MW_DENOISE_SWEEPS_H

#include "core/denoise/fuse.h"
#include "core/denoise/lattice.h"
#include "core/denoise/tv.h"

/* A copy of the edges that may still move. */
typedef struct {
    uint32_t *edge; /* Their numbers in the graph. */
    double *block;  /* Their flows, weights and ends. */
    size_t room;
} MwEdgeCopies;

struct MwTv {
    const MwGraph *graph;
    const double *y;
    size_t rows; /* Of a grid, or 0. */
    bool is_path, finished;
    bool was_cut;   /* By Ctrl-C, in the last round. */
    bool is_parted; /* So x was left apart from the flows. */
    double centre;  /* Taken off y, where it would drown the differences. */
    double *x;
    MwEdges all, live;
    MwEdgeCopies copies;
    MwLattice lattice; /* If it has a block, that is current, and x and the flows when `stored`. */
    bool stored;
    bool wants_seed; /* It is a strip, and has yet to start from its cross-sections. */
    bool is_rough;   /* A grid's sweeps are in single precision. */
    bool may_halve;  /* It has yet to be seen whether they need a better start. */

    double *velocities, *previous; /* By edge, and x before the last sweep. */
    size_t streak;                 /* The sweeps since momentum last started from rest. */
    double least_energy;           /* Since it first did. */

    size_t sweeps;
    double first_energy, energy, gain; /* ½‖y‖², ½‖x‖², and its fall in the last round. */
    double work, cuts_tried_at;        /* In units of one edge of a general sweep. */
    bool wants_forest;

    MwFusion fusion;
    bool fused;
    double gap;
};

/* Sets `energy` and `gain`, and adds to `sweeps` and `work`. */
bool mw_sweeps_round(MwTv *tv, MwError *err);

/* The over-relaxation of the next sweep. */
double mw_sweeps_omega(const MwTv *tv);

/* ½‖x‖². */
double mw_sweeps_energy(MwTv *tv);

/* The objective of the dual. */
static inline double mw_sweeps_value(const MwTv *tv)
{
    return tv->first_energy - tv->energy;
}

/* Brings the flows within their bounds, and makes x anew from them. Ctrl-C cuts it short, except on
 * a grid. */
void mw_sweeps_apply_flows(MwTv *tv);

/* Brings x and the flows up to date with a grid's lattice. To change them, leave it. */
void mw_sweeps_store(MwTv *tv);
void mw_sweeps_leave_lattice(MwTv *tv);

/* Makes the first `count` of copies.edge the live edges. */
bool mw_sweeps_copy_edges(MwTv *tv, size_t count, MwError *err);

static inline bool mw_sweeps_have_copies(const MwTv *tv)
{
    return tv->live.flow != tv->all.flow;
}

#endif
