/* Graphs. Nodes and edges are numbered from 0, and edges keep the order in which they came. Edges
 * may repeat; only a directed graph has loops. A graph is counted and shared, and changes only
 * while it is being made. Only the main thread shares it, releases it or asks for its arcs. */
#ifndef MW_GRAPH_GRAPH_H
#define MW_GRAPH_GRAPH_H

#include <stdint.h>

#include "core/base/number.h"
#include "core/linalg/matrix.h"
#include "core/run/frame.h"
#include "core/table/words.h"

#define MW_GRAPH_MOST ((size_t)INT32_MAX) /* Of nodes, and of edges. */
#define MW_NO_NODE UINT32_MAX

/* One end's view of an edge. */
typedef struct {
    uint32_t node; /* The other end. */
    uint32_t way;  /* Twice the edge's number, plus one if this end is the edge's `to`. */
} MwArc;

/* Compressed adjacency: node v has the arcs from start[v] up to start[v + 1], in edge order. */
typedef struct {
    uint32_t *start;
    MwArc *arcs;
} MwAdjacency;

/* Which edges a node sees. In an undirected graph all three mean MW_EITHER_WAY. */
typedef enum { MW_OUTWARD, MW_INWARD, MW_EITHER_WAY } MwDirection;

/* Another column of a file. */
typedef struct {
    char *name;
    bool by_node;
    double *values; /* A buffer, with an entry for each edge or for each node. NaN is missing. */
    MwWords *words; /* What the values are the numbers of, or NULL. */
} MwGraphColumn;

typedef struct {
    size_t owners;
    size_t nodes, edges;
    bool directed;
    bool weighted;   /* Some weight is not 1. */
    bool capacities; /* The file's weights are capacities, and would mislead as lengths. */
    uint32_t *from, *to;
    double *weights; /* A buffer. Each is finite and at least 0. */

    /* A file's own ids: a buffer of ascending numbers, or texts, or neither where they are 1…n. */
    double *ids;
    MwWords *names;

    uint32_t source, sink; /* Of a max-flow file, or MW_NO_NODE. */
    uint32_t zones;        /* A route may start or end below this node, and not pass through. */
    size_t loops_dropped, mirrors_dropped;

    MwGraphColumn *columns;
    size_t column_count;

    /* The rest is private. */
    size_t room;
    MwAdjacency adjacency[3];
    MwMatrix ends, degrees[3][2];
} MwGraph;

/* --- Making --- */

/* A graph with no edges yet. Its maker may change `nodes` until the arcs are first asked for. */
MwGraph *mw_graph_new(size_t nodes, bool directed, MwError *err);

/* Makes room for this many edges in all, ahead of mw_graph_add. */
bool mw_graph_reserve(MwGraph *graph, size_t edges, MwError *err);

/* Fails unless a weight is finite and at least 0. `what` is "weight", "capacity" or the like. */
bool mw_graph_check_weight(double weight, const char *what, MwError *err);

/* Adds an edge for which there is room, and whose weight was checked. An undirected graph drops a
 * loop. */
MW_INLINE void mw_graph_put(MwGraph *graph, size_t from, size_t to, double weight)
{
    if (from == to && !graph->directed) {
        graph->loops_dropped++;
        return;
    }
    size_t e = graph->edges++;
    graph->from[e] = (uint32_t)from;
    graph->to[e] = (uint32_t)to;
    graph->weights[e] = weight;
    graph->weighted |= weight != 1;
}

/* The same, but it makes room and looks for Ctrl-C. */
bool mw_graph_add(MwGraph *graph, size_t from, size_t to, double weight, MwError *err);

/* Adds a column with no values yet. It lasts until the next one is added. */
MwGraphColumn *mw_graph_add_column(MwGraph *graph, const char *name, size_t length, MwError *err);

/* Sets entry i of a column that has all those before it. */
bool mw_graph_column_put(MwGraphColumn *column, size_t i, double value, MwError *err);

/* Ends a maker: gives the graph back if all went well, and otherwise releases it. */
MwGraph *mw_graph_finish(MwGraph *graph, bool ok);

static inline MwGraph *mw_graph_share(MwGraph *graph)
{
    graph->owners++;
    return graph;
}

/* Accepts NULL. */
void mw_graph_release(MwGraph *graph);

/* --- Reading --- */

/* The adjacency, which is built on first use and lasts as long as the graph. */
const MwAdjacency *mw_graph_arcs(const MwGraph *graph, MwDirection direction, MwError *err);

static inline uint32_t mw_way_edge(uint32_t way)
{
    return way >> 1;
}

/* +1 for an arc that runs from the edge's `from` to its `to`, and otherwise −1. */
static inline double mw_way_sign(uint32_t way)
{
    return 1 - 2 * (double)(way & 1);
}

/* The node whose arc this is. */
static inline uint32_t mw_way_tail(const MwGraph *graph, uint32_t way)
{
    return (way & 1 ? graph->to : graph->from)[way >> 1];
}

/* A share of the edges×2 matrix of the ends, numbered from 1. On failure its `data` is NULL. */
MwMatrix mw_graph_ends(const MwGraph *graph, MwError *err);

/* Likewise of the number of edges at each node, or of their weight. */
MwMatrix mw_graph_degrees(const MwGraph *graph, MwDirection direction, bool weighted, MwError *err);

/* The same as the table "edges" of a frame. */
MwFrameTable mw_graph_frame_table(const MwGraph *graph);

/* A node's id as its file has it. The text lives in the graph or in `room`. */
const char *mw_graph_id(const MwGraph *graph, size_t node, char room[static MW_NUMBER_SIZE]);

/* The node with this id, or MW_NO_NODE. */
uint32_t mw_graph_find(const MwGraph *graph, const char *id, size_t length);

/* The same in a graph that has no `names`. */
uint32_t mw_graph_find_number(const MwGraph *graph, double id);

/* Reads a user's node number, from 1, as a node. `what` names it in the message: "the source". */
bool mw_graph_node(const MwGraph *graph, double number, const char *what, uint32_t *node,
                   MwError *err);

/* Numbers each node's component from 0, in the order of their lowest nodes, whatever the
 * directions. Gives their count in *count. */
bool mw_graph_components(const MwGraph *graph, uint32_t *component, size_t *count, MwError *err);

#endif
