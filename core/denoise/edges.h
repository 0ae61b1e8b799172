/* Edges that carry flows, and ascent on one edge's flow at a time. */
#ifndef MW_DENOISE_EDGES_H
#define MW_DENOISE_EDGES_H

#include "core/base/clamp.h"
#include "core/graph/graph.h"

/* A view of all the edges of a graph, or of a copy of some. Each has |flow| ≤ λ·weight. */
typedef struct {
    size_t count;
    const uint32_t *from, *to;
    const double *weights; /* NULL for ones. */
    double lambda;
    double *flow;
    double *velocity; /* Each flow's change in the last sweep, or NULL where none is kept. */
} MwEdges;

static inline MwEdges mw_edges_of(const MwGraph *graph, double lambda, double *flow)
{
    const double *weights = graph->weighted ? graph->weights : NULL;
    return (MwEdges){graph->edges, graph->from, graph->to, weights, lambda, flow, NULL};
}

MW_INLINE double mw_edges_bound(const MwEdges *edges, size_t e)
{
    return edges->weights ? edges->lambda * edges->weights[e] : edges->lambda;
}

/* Brings the flows from `first` up to `end` within their bounds, and moves x by them. */
static inline void mw_edges_apply(const MwEdges *edges, size_t first, size_t end, double *x)
{
    for (size_t e = first; e < end; e++) {
        double flow = edges->flow[e] = mw_clamp_size(edges->flow[e], mw_edges_bound(edges, e));
        x[edges->from[e]] -= flow;
        x[edges->to[e]] += flow;
    }
}

/* Lists the edges that moved or are not pressed against their bound by more than `margin`. */
typedef struct {
    double margin;
    uint32_t *chosen; /* With room for every edge. */
    size_t count;
} MwScreen;

typedef struct {
    /* Moves each flow by ω/2·(xᵤ − xᵥ), within its bound, and x with it. Each starts from
     * flow + β·velocity, which x must reflect already. `screen` may be NULL. Ctrl-C cuts it
     * short, and x then still reflects the velocities of the edges that were left. */
    void (*sweep)(const MwEdges *edges, double omega, double beta, double *x, MwScreen *screen);

    /* Σ bound·|xᵤ − xᵥ| − flow·(xᵤ − xᵥ): the edges' part of the duality gap. */
    double (*slack)(const MwEdges *edges, const double *x);

    /* Σ weight·|xᵤ − xᵥ|, or Σ weight·(xᵤ − xᵥ)². */
    double (*vary)(const MwEdges *edges, const double *x, bool squares);

    /* Adds incidence'·flow to `outflow`, for the flows brought within their bounds, and gives
     * Σ weight·|xᵤ − xᵥ|. */
    double (*spread)(const MwEdges *edges, const double *x, double *outflow);

    /* The same for the flows weight·(xᵤ − xᵥ), giving Σ weight·(xᵤ − xᵥ)². */
    double (*pull)(const MwEdges *edges, const double *x, double *outflow);

    /* The same on a grid without weights, where it writes `outflow`. */
    double (*pull_on_grid)(size_t rows, size_t cols, const double *x, double *outflow);

    /* x ← 0 where `held`. */
    void (*clear)(double *x, const bool *held, size_t n);
} MwEdgeKernels;

extern MwEdgeKernels mw_edge_kernels;

#endif
