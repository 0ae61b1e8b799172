/* Each level set of the minimiser is a minimum cut (Hochbaum 2001; Chambolle and Darbon 2009). A
 * group of nodes is cut at its mean: flow goes from the nodes above it to those below, for as long
 * as there is a way. Either all then have the mean, or full edges part the group into a high side
 * and a low one, which are groups in their turn.
 *
 * The flow goes in waves. One searches back from every deficit, and pushes all excess down those
 * distances, from the farthest. Nodes that it does not reach are on the high side for good. With
 * the signs turned, a wave moves the deficits and finds nodes of the low side. */
#include "core/denoise/levels.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"

/* The distances of a node that the search has yet to reach, and of one that is not in the wave. */
#define UNREACHED UINT32_MAX
#define OUTSIDE (UINT32_MAX - 1)

typedef struct {
    const uint32_t *start;
    const MwArc *arcs;
    MwEdges edges;
    double *excess; /* Over the mean of the node's group. */
    uint32_t *distance, *queue;
    double sign;     /* −1 where the wave moves deficits. */
    uint32_t *nodes; /* Those of the wave, in ascending order. */
    size_t count;
} Wave;

/* What more could pass this way. */
MW_INLINE double room_on(const Wave *w, uint32_t way)
{
    uint32_t e = mw_way_edge(way);
    return mw_edges_bound(&w->edges, e) - w->sign * mw_way_sign(way) * w->edges.flow[e];
}

/* Lists the nodes that can reach a deficit, from the nearest, and counts them. */
MW_INLINE size_t search(const Wave *w)
{
    uint32_t *distance = w->distance, *queue = w->queue;
    size_t end = 0;
    for (size_t i = 0; i < w->count; i++) {
        uint32_t v = queue[end] = w->nodes[i];
        bool lacks = w->sign * w->excess[v] < 0;
        distance[v] = lacks ? 0 : UNREACHED;
        end += lacks;
    }
    for (size_t i = 0; i < end && end < w->count && !mw_interrupted; i++) {
        if (i + 8 < end) {
            __builtin_prefetch(w->start + queue[i + 8]);
            __builtin_prefetch(w->arcs + w->start[queue[i + 4]]);
        }
        uint32_t v = queue[i], further = distance[v] + 1;
        for (uint32_t k = w->start[v], last = w->start[v + 1]; k < last; k++) {
            MwArc arc = w->arcs[k];
            if (distance[arc.node] == UNREACHED && room_on(w, arc.way ^ 1) > 0) {
                distance[arc.node] = further;
                queue[end++] = arc.node;
            }
        }
    }
    return end;
}

/* The nodes that wait with an excess. */
typedef struct {
    size_t first, count;
} Ring;

MW_INLINE void enqueue(const Wave *w, Ring *ring, uint32_t v)
{
    size_t place = ring->first + ring->count++;
    w->queue[place < w->count ? place : place - w->count] = v;
}

/* Gives v's excess to nearer nodes, which join the ring if there is one. If some is left, it tells
 * the least distance of a neighbour that could take it, and otherwise OUTSIDE. */
MW_INLINE uint32_t push(const Wave *w, uint32_t v, Ring *ring)
{
    double left = w->sign * w->excess[v];
    uint32_t own = w->distance[v], least = OUTSIDE;
    for (uint32_t k = w->start[v], last = w->start[v + 1]; k < last && left > 0; k++) {
        MwArc arc = w->arcs[k];
        uint32_t distance = w->distance[arc.node], e = mw_way_edge(arc.way);
        double room = ring || distance < own ? room_on(w, arc.way) : 0;
        if (!(room > 0))
            continue;
        if (distance >= own) {
            least = distance < least ? distance : least;
            continue;
        }
        double amount = mw_lesser(left, room), had = w->sign * w->excess[arc.node];
        double sign = w->sign * mw_way_sign(arc.way);
        w->edges.flow[e] =
            room <= left ? sign * mw_edges_bound(&w->edges, e) : w->edges.flow[e] + sign * amount;
        w->excess[arc.node] = w->sign * (had + amount);
        left -= amount;
        if (ring && had <= 0 && had + amount > 0)
            enqueue(w, ring, arc.node);
    }
    w->excess[v] = w->sign * left;
    return left > 0 ? least : OUTSIDE;
}

/* Push and relabel (Goldberg and Tarjan) takes what was left over around small obstacles. */
MW_INLINE size_t go_around(const Wave *w, size_t most)
{
    Ring ring = {0};
    for (size_t i = 0; i < w->count; i++)
        if (w->sign * w->excess[w->nodes[i]] > 0 && w->distance[w->nodes[i]] != UNREACHED)
            enqueue(w, &ring, w->nodes[i]);
    size_t visits = 0;
    for (; ring.count && visits < most && !mw_interrupted; visits++) {
        uint32_t v = w->queue[ring.first];
        ring = (Ring){ring.first + 1 < w->count ? ring.first + 1 : 0, ring.count - 1};
        uint32_t least = push(w, v, &ring);
        if (least < OUTSIDE) {
            w->distance[v] = least + 1;
            enqueue(w, &ring, v);
        }
    }
    return visits;
}

/* Those that were not reached leave the wave: the high side goes after it, and the low before. */
static void drop_unreached(Wave *w, size_t reached)
{
    size_t dropped = w->count - reached, places[] = {0, reached};
    if (w->sign < 0)
        places[0] = dropped, places[1] = 0;
    for (size_t i = 0; i < w->count; i++) {
        uint32_t v = w->nodes[i];
        bool is_dropped = w->distance[v] == UNREACHED;
        w->queue[places[is_dropped]++] = v;
        w->distance[v] = is_dropped ? OUTSIDE : w->distance[v];
    }
    memcpy(w->nodes, w->queue, w->count * sizeof *w->nodes);
    w->nodes += w->sign < 0 ? dropped : 0;
    w->count = reached;
}

/* Gives the number of visits. */
static size_t send(Wave *wave)
{
    const Wave w = *wave;
    size_t reached = search(&w);
    for (size_t i = reached; i-- > 0 && w.distance[w.queue[i]] && !mw_interrupted;)
        push(&w, w.queue[i], NULL);
    size_t visits = w.count + go_around(&w, reached * 2 / 5);
    if (reached < w.count)
        drop_unreached(wave, reached);
    return visits;
}

/* Many nodes' amounts merge on their way to a few, so the commoner sign is the one to move. */
static double commoner_sign(const Wave *w)
{
    ptrdiff_t balance = 0;
    for (size_t i = 0; i < w->count; i++)
        balance += (w->excess[w->nodes[i]] > 0) - (w->excess[w->nodes[i]] < 0);
    return balance < 0 ? -1 : 1;
}

/* Puts the group's low side first, and gives its size. */
static size_t cut_at_mean(Wave w, double *visits)
{
    const uint32_t *first = w.nodes;
    double sum = 0;
    for (size_t i = 0; i < w.count; i++)
        sum += w.excess[w.nodes[i]];
    for (size_t i = 0; i < w.count; i++)
        w.excess[w.nodes[i]] -= sum / (double)w.count;
    for (size_t wave = 0; w.count && *visits >= 0 && !mw_interrupted; wave++) {
        w.sign = wave % 3 == 1 ? -w.sign : commoner_sign(&w);
        *visits -= (double)send(&w);
    }
    return (size_t)(w.nodes - first);
}

/* `ends` is a stack: the groups that wait lie one after another. */
static bool cut_all(Wave w, size_t n, uint32_t *ends, double visits)
{
    uint32_t *order = w.nodes;
    size_t first = 0, waiting = 0;
    for (ends[waiting++] = (uint32_t)n; waiting && visits >= 0 && !mw_interrupted;) {
        w.nodes = order + first;
        w.count = ends[waiting - 1] - first;
        size_t low = w.count > 1 ? cut_at_mean(w, &visits) : 0;
        if (low > 0 && low < w.count)
            ends[waiting++] = (uint32_t)(first + low);
        else
            first = ends[--waiting];
    }
    return visits >= 0 && !mw_interrupted;
}

bool mw_levels_solve(const MwGraph *graph, const MwEdges *edges, const double *x, double visits,
                     bool *is_exact, MwError *err)
{
    size_t n = graph->nodes, m = edges->count;
    const MwAdjacency *adjacency = mw_graph_arcs(graph, MW_EITHER_WAY, err);
    double *block = adjacency ? mw_alloc_aligned(m + 3 * n, sizeof *block, err) : NULL;
    if (!block)
        return false;
    uint32_t *lists = (uint32_t *)(block + m + n);
    Wave w = {adjacency->start,
              adjacency->arcs,
              *edges,
              memcpy(block + m, x, n * sizeof *x),
              .distance = lists,
              .queue = lists + n,
              .nodes = lists + 2 * n};
    w.edges.flow = memcpy(block, edges->flow, m * sizeof *block);
    for (uint32_t v = 0; v < n; v++) {
        w.distance[v] = OUTSIDE;
        w.nodes[v] = v;
    }
    if ((*is_exact = cut_all(w, n, lists + 3 * n, visits)))
        memcpy(edges->flow, block, m * sizeof *block);
    mw_free(block);
    return *is_exact || mw_interrupt_check(err);
}
