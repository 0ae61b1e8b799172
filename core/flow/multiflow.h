/* Multicommodity flow: demands between pairs of nodes share the capacities c of a graph's edges. In
 * an undirected graph both directions share one capacity. Any lengths l ≥ 0 bound the optimum:
 *
 *     concurrent   the largest multiple of all the demands   ≤  c·l / Σ d·dist
 *     total        the most that is routed, each up to d     ≤  c·l + Σ d·max(0, 1 − dist)
 *
 * where dist is the length of a demand's shortest route. */
#ifndef MW_FLOW_MULTIFLOW_H
#define MW_FLOW_MULTIFLOW_H

#include "core/graph/shortest.h"
#include "core/run/method.h"

typedef struct {
    MwGraph *given;
    MwMatrix table; /* The user's rows [from to amount]. */

    /* One tree serves all the demands of an origin. So those for a few destinations are routed
     * backward, and their destinations count as origins here. A directed graph is then reversed. */
    bool *is_backward; /* By row. */
    MwGraph *graph;
    bool total;

    /* The demands that need a route and have one, grouped by origin: origin o has those from
     * first[o] up to first[o + 1]. A concurrent flow with a stranded demand has none. */
    size_t count, origin_count;
    uint32_t *origins, *first;
    uint32_t *to, *row;
    double *amount;

    size_t stranded;   /* The number of demands with no route. */
    char warning[160]; /* Names the first of them. */
} MwMultiflow;

/* Shares the graph and the table, which it checks. */
MwMultiflow *mw_multiflow_new(MwGraph *graph, MwMatrix table, bool total, MwError *err);

/* Accepts NULL. */
void mw_multiflow_free(MwMultiflow *problem);

/* Where a row's route starts, or else ends, in `graph`. */
uint32_t mw_multiflow_end(const MwMultiflow *problem, size_t row, bool start);

/* Grows the tree of one origin as far as its demands. An edge of no capacity has infinite length.
 */
bool mw_multiflow_tree(const MwMultiflow *problem, MwTree *tree, size_t origin,
                       const double *lengths, MwError *err);

/* --- The answer, and its certificate --- */

enum { MW_GROVE = 64 };

/* A method's answer. It is a feasible flow and the best lengths so far. `lengths`, `flow` and
 * `load` are buffers, which the result of an ended run shares. */
typedef struct {
    const MwMultiflow *problem;

    /* The method sets these. `add_flow` adds the flow of one origin, by edge, with a minus sign
     * where it runs against an undirected edge. It lists the edges that it changed and gives their
     * count, or else gives the number of edges, which stands for them all. */
    double *served; /* By demand. */
    size_t (*add_flow)(const void *state, size_t origin, double *flow, uint32_t *changed);
    const void *state;

    /* Only mw_routing_bound sets these. */
    double *lengths;
    double upper;

    /* The certificate sets these, by edge: all the flow, and its share of the capacity. */
    double *flow, *load;

    MwTree *trees[MW_GROVE]; /* Scratch. The first is always there, and methods may use it too. */
    double *dist, *edge_room, *node_room;
    uint32_t *changed; /* Room for the list. */
} MwRouting;

/* An empty flow, or with `from` a copy of its lengths. Free it even after a failure. */
bool mw_routing_init(MwRouting *routing, const MwMultiflow *problem, const MwRouting *from,
                     MwError *err);
void mw_routing_free(MwRouting *routing);

/* Sees each origin's tree, in their order and on the caller's thread. */
typedef bool MwTreeVisitor(void *state, size_t origin, const MwTree *tree, MwError *err);

/* The dual half of the certificate. Finds the bound that some lengths prove at their best scale,
 * from the problem's own data, and keeps them if it is the least so far. It costs a tree for each
 * origin, so it runs when a method has new lengths, and shows it the trees unless `visit` is NULL.
 */
bool mw_routing_bound(MwRouting *routing, const double *lengths, MwTreeVisitor *visit, void *state,
                      MwError *err);

/* The objective of what is said to be served. */
double mw_routing_value(const MwRouting *routing);

/* For MwMethod.iterate: adds the flow by edge. */
void mw_routing_iterate(const MwRouting *routing, MwFrame *frame);

/* Ends a batch at once if there is nothing to route, and passes on the problem's warning. */
bool mw_multiflow_is_void(const MwMultiflow *problem, MwBatch *batch);

extern const MwProblemKind mw_multiflow_kind;
extern const MwMethod mw_multiflow_auto, mw_multiflow_mw;

#endif
