/* Penalties on the differences between neighbours. */
#ifndef MW_PROX_VARIATION_H
#define MW_PROX_VARIATION_H

#include "core/graph/graph.h"
#include "core/prox/convex.h"

/* The total variation along a vector, or along the rows and columns of a matrix. */
extern const MwConvexKind mw_tv_kind;

/* The vectors whose entries never fall, or never rise. */
extern const MwConvexKind mw_ordered_kind;
MwConvex *mw_set_ordered(bool rises, MwError *err);

/* Whether f is either of those on a vector, or one of the two that the variation opens into at a
 * matrix. For those: how far back the neighbour of entry i is, or 0 at the start of a chain. */
bool mw_tv_is_chains(const MwConvex *f);
size_t mw_tv_gap_before(const MwConvex *f, MwPoint shape, size_t i);

/* Whether it is one of the two that a matrix's tv opens into. */
bool mw_tv_is_part(const MwConvex *f);

/* Σ w|xᵤ − xᵥ| and ½ Σ w(xᵤ − xᵥ)², over the edges of a graph. */
extern const MwConvexKind mw_graph_tv_kind, mw_dirichlet_kind;
MwConvex *mw_function_on_graph(const MwConvexKind *kind, MwGraph *graph, MwError *err);

/* The cache of one of those two. */
typedef struct {
    MwGraph *graph;
    MwConvex *composition; /* What it opens into, or NULL until that is needed. */
} MwOnGraph;

static inline MwGraph *mw_convex_graph(const MwConvex *f)
{
    return ((const MwOnGraph *)f->cache)->graph;
}

#endif
