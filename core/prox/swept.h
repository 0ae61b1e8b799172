/* The prox of total variation on a graph or a matrix, by the sweeps of core/denoise/. They start
 * from the last duals, and the resolver's chain follows. */
#ifndef MW_PROX_SWEPT_H
#define MW_PROX_SWEPT_H

#include "core/graph/graph.h"
#include "core/prox/resolver.h"

/* Whether a term's prox keeps the entries in order, so that it can follow that of the variation. */
MwSummandTest mw_swept_follows;

/* The first term of this objective's total variation, if all the resolver's others follow it and
 * sweeps suit its graph; or NULL. */
const MwSummand *mw_swept_variation(const MwResolver *resolver, const MwConvex *objective);

/* The graph of an objective's total variation, which the caller releases: that of tv(g), or else
 * the grid of this shape. */
MwGraph *mw_swept_graph(const MwConvex *objective, MwPoint shape, MwError *err);

/* Writes the duals of the variation's terms, of which this is the first, as `factor` times these
 * flows. A matrix's has two: along the columns, and then along the rows. */
void mw_swept_duals(const MwSummand *term, const MwGraph *graph, double factor, const double *flow,
                    double *duals);

/* As mw_resolver_prox, where the terms outside the chain are the variation. */
bool mw_swept_prox(const MwResolver *resolver, const double *x, double gamma, double *p,
                   double *duals, MwEffort *effort, MwError *err);

#endif
