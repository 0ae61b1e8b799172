/* Sweeps from flows that are nearly right, as those of the last prox are for the next. */
#ifndef MW_DENOISE_RELAX_H
#define MW_DENOISE_RELAX_H

#include "core/denoise/edges.h"

typedef struct {
    double enough;   /* It ends once a plain sweep moves the flows no further than this, */
    double rounding; /* or less than this, and no less than half as far as a round before, */
    size_t most;     /* or after about so many sweeps. */

    /* Set by the call. */
    double moved;
    size_t sweeps;
} MwRelaxing;

/* Moves the flows, which are within their bounds, and x = y − incidence'·flow with them. `rows` are
 * those of a grid, or 0. `room` has an entry for each edge. */
bool mw_relax(MwEdges edges, size_t nodes, size_t rows, double *x, double *room, MwRelaxing *task,
              MwError *err);

#endif
