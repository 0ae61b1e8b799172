#include "core/graph/generate.h"

#include <math.h>

#include "core/base/interrupt.h"
#include "core/base/random.h"

/* A graph with room for about this many edges, so that one too large is refused at once. */
static MwGraph *with_room(double nodes, double edges, bool directed, MwError *err)
{
    const double too_many = 2.0 * MW_GRAPH_MOST;
    MwGraph *graph = mw_graph_new((size_t)fmin(nodes, too_many), directed, err);
    return mw_graph_finish(graph,
                           graph && mw_graph_reserve(graph, (size_t)fmin(edges, too_many), err));
}

MwGraph *mw_graph_path(size_t nodes, bool directed, MwError *err)
{
    MwGraph *graph = with_room((double)nodes, (double)nodes, directed, err);
    bool ok = graph;
    for (size_t v = 1; ok && v < nodes; v++)
        ok = mw_graph_add(graph, v - 1, v, 1, err);
    return mw_graph_finish(graph, ok);
}

/* Two undirected nodes are joined once. */
MwGraph *mw_graph_cycle(size_t nodes, bool directed, MwError *err)
{
    MwGraph *graph = mw_graph_path(nodes, directed, err);
    if (!graph || nodes < (directed ? 1 : 3))
        return graph;
    return mw_graph_finish(graph, mw_graph_add(graph, nodes - 1, 0, 1, err));
}

MwGraph *mw_graph_grid(size_t rows, size_t cols, MwError *err)
{
    double cells = (double)rows * (double)cols;
    MwGraph *graph = with_room(cells, 2 * cells, false, err);
    if (!graph)
        return NULL;
    MwGraph grid = *graph; /* Its count of edges can then stay in a register. */
    for (size_t top = 0; top < grid.nodes; top += rows)
        for (size_t v = top; v < top + rows && !mw_interrupted; v++) {
            if (v + 1 < top + rows)
                mw_graph_put(&grid, v, v + 1, 1);
            if (v + rows < grid.nodes)
                mw_graph_put(&grid, v, v + rows, 1);
        }
    graph->edges = grid.edges;
    return mw_graph_finish(graph, mw_interrupt_check(err));
}

/* --- Random graphs --- */

/* The possible edges from one run of nodes to another, row by row, and a place among them. */
typedef struct {
    MwGraph *graph;
    size_t from, from_end, to, to_end;
    size_t offset; /* Within the row of `from`. */
} Pairs;

static bool is_square(const Pairs *pairs)
{
    return pairs->from_end == pairs->to_end && pairs->to <= pairs->from;
}

static size_t row_length(const Pairs *pairs)
{
    if (!is_square(pairs))
        return pairs->to_end - pairs->to;
    return pairs->to_end - (pairs->graph->directed ? pairs->to : pairs->from) - 1;
}

/* Passes over some pairs, and tells whether another is left. */
static bool skip(Pairs *pairs, size_t count)
{
    pairs->offset += count;
    for (; pairs->from < pairs->from_end && pairs->offset >= row_length(pairs); pairs->from++)
        pairs->offset -= row_length(pairs);
    return pairs->from < pairs->from_end;
}

static bool take(Pairs *pairs, MwError *err)
{
    size_t to = pairs->to + pairs->offset++;
    if (is_square(pairs))
        to += pairs->graph->directed ? to >= pairs->from : pairs->from + 1 - pairs->to;
    return mw_graph_add(pairs->graph, pairs->from, to, 1, err);
}

/* The gaps between edges are geometric (Batagelj and Brandes, 2005). */
static bool take_each_with(Pairs pairs, double p, MwError *err)
{
    double rate = log1p(-p);
    while (p > 0) {
        double gap = p < 1 ? log1p(-mw_random_uniform(mw_random_shared())) / rate : 0;
        if (!skip(&pairs, (size_t)fmin(gap, 0x1p62)))
            break;
        if (!take(&pairs, err))
            return false;
    }
    return mw_interrupt_check(err);
}

MwGraph *mw_graph_blocks(const double *sizes, MwMatrix p, bool directed, MwError *err)
{
    double nodes = 0, expected = 0;
    for (size_t a = 0; a < p.rows; a++) {
        nodes += sizes[a];
        for (size_t b = 0; b < p.rows; b++)
            expected += sizes[a] * sizes[b] * mw_matrix_column(p, b)[a] / (directed ? 1 : 2);
    }
    MwGraph *graph = with_room(nodes, expected + 5 * sqrt(expected), directed, err);
    bool ok = graph;
    for (size_t a = 0, from = 0; ok && a < p.rows; from += (size_t)sizes[a++])
        for (size_t b = 0, to = 0; ok && b < p.rows; to += (size_t)sizes[b++]) {
            Pairs pairs = {graph, from, from + (size_t)sizes[a], to, to + (size_t)sizes[b], 0};
            if (directed || a <= b)
                ok = take_each_with(pairs, mw_matrix_column(p, b)[a], err);
        }
    return mw_graph_finish(graph, ok);
}

/* Draws a few more edges than wanted, each by itself, and keeps a uniform choice among them. */
MwGraph *mw_graph_uniform(size_t nodes, size_t edges, bool directed, MwError *err)
{
    double pairs = (double)nodes * ((double)nodes - 1) / (directed ? 1 : 2);
    if ((double)edges > pairs) {
        mw_error_set(err, "%zu nodes have at most %.0f edges, not %zu", nodes, fabs(pairs), edges);
        return NULL;
    }
    double ample = (double)edges + 4 * sqrt((double)edges) + 4;
    MwGraph *graph = with_room((double)nodes, ample, directed, err);
    bool ok = graph;
    while (ok && graph->edges < edges) {
        graph->edges = 0;
        ok = take_each_with((Pairs){graph, 0, nodes, 0, nodes, 0}, fmin(1, ample / pairs), err);
    }
    size_t kept = 0;
    for (size_t e = 0; ok && kept < edges && (ok = mw_interrupt_check(err)); e++)
        if (mw_random_below(mw_random_shared(), graph->edges - e) < edges - kept) {
            graph->from[kept] = graph->from[e];
            graph->to[kept++] = graph->to[e];
        }
    if (ok)
        graph->edges = kept;
    return mw_graph_finish(graph, ok);
}

MwGraph *mw_graph_karate(MwError *err)
{
    static const uint8_t ties[][2] = {
        {1, 2},   {1, 3},   {1, 4},   {1, 5},   {1, 6},   {1, 7},   {1, 8},   {1, 9},   {1, 11},
        {1, 12},  {1, 13},  {1, 14},  {1, 18},  {1, 20},  {1, 22},  {1, 32},  {2, 3},   {2, 4},
        {2, 8},   {2, 14},  {2, 18},  {2, 20},  {2, 22},  {2, 31},  {3, 4},   {3, 8},   {3, 9},
        {3, 10},  {3, 14},  {3, 28},  {3, 29},  {3, 33},  {4, 8},   {4, 13},  {4, 14},  {5, 7},
        {5, 11},  {6, 7},   {6, 11},  {6, 17},  {7, 17},  {9, 31},  {9, 33},  {9, 34},  {10, 34},
        {14, 34}, {15, 33}, {15, 34}, {16, 33}, {16, 34}, {19, 33}, {19, 34}, {20, 34}, {21, 33},
        {21, 34}, {23, 33}, {23, 34}, {24, 26}, {24, 28}, {24, 30}, {24, 33}, {24, 34}, {25, 26},
        {25, 28}, {25, 32}, {26, 32}, {27, 30}, {27, 34}, {28, 34}, {29, 32}, {29, 34}, {30, 33},
        {30, 34}, {31, 33}, {31, 34}, {32, 33}, {32, 34}, {33, 34}};
    MwGraph *graph = mw_graph_new(34, false, err);
    bool ok = graph;
    for (size_t e = 0; ok && e < MW_COUNT(ties); e++)
        ok = mw_graph_add(graph, ties[e][0] - 1, ties[e][1] - 1, 1, err);
    return mw_graph_finish(graph, ok);
}
