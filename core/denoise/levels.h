/* The exact flows of total variation, by minimum cuts that start from flows near them. */
#ifndef MW_DENOISE_LEVELS_H
#define MW_DENOISE_LEVELS_H

#include "core/denoise/edges.h"

/* `edges` are all those of the graph, and x = y − incidence'·flow. If it is done within so many
 * visits to nodes, it replaces the flows and sets `is_exact`. Otherwise, and after a failure,
 * they stay as they were. */
bool mw_levels_solve(const MwGraph *graph, const MwEdges *edges, const double *x, double visits,
                     bool *is_exact, MwError *err);

#endif
