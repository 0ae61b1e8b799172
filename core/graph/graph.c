#include "core/graph/graph.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/graph/sets.h"
#include "core/table/tally.h"

/* --- Making --- */

static bool check_count(size_t count, const char *what, MwError *err)
{
    return count <= MW_GRAPH_MOST ||
           mw_fail(err, "a graph has at most %zu %s", MW_GRAPH_MOST, what);
}

MwGraph *mw_graph_new(size_t nodes, bool directed, MwError *err)
{
    MwGraph *graph = check_count(nodes, "nodes", err) ? mw_alloc(1, sizeof *graph, err) : NULL;
    if (!graph)
        return NULL;
    *graph = (MwGraph){.owners = 1,
                       .nodes = nodes,
                       .directed = directed,
                       .source = MW_NO_NODE,
                       .sink = MW_NO_NODE,
                       .weights = mw_buffer_new(0, err)};
    return mw_graph_finish(graph, graph->weights && mw_graph_reserve(graph, 8, err));
}

static bool resize_ends(uint32_t **ends, size_t count, MwError *err)
{
    uint32_t *resized = mw_realloc(*ends, count, sizeof *resized, err);
    if (resized)
        *ends = resized;
    return resized;
}

bool mw_graph_reserve(MwGraph *graph, size_t edges, MwError *err)
{
    if (edges <= graph->room)
        return true;
    if (!check_count(edges, "edges", err) || !resize_ends(&graph->from, edges, err) ||
        !resize_ends(&graph->to, edges, err) ||
        !mw_buffer_move(&graph->weights, graph->edges, edges, err))
        return false;
    graph->room = edges;
    return true;
}

bool mw_graph_check_weight(double weight, const char *what, MwError *err)
{
    if (weight >= 0 && weight < INFINITY)
        return true;
    return mw_fail(err, "the %s %s is %s", what, MW_DIGITS(weight),
                   weight < 0 ? "negative" : "not a finite number");
}

bool mw_graph_add(MwGraph *graph, size_t from, size_t to, double weight, MwError *err)
{
    size_t e = graph->edges;
    if (e == graph->room &&
        !mw_graph_reserve(graph, mw_size_max(e + 1, mw_size_min(2 * e, MW_GRAPH_MOST)), err))
        return false;
    mw_graph_put(graph, from, to, weight);
    return mw_interrupt_check(err);
}

MwGraphColumn *mw_graph_add_column(MwGraph *graph, const char *name, size_t length, MwError *err)
{
    MwGraphColumn *columns =
        mw_realloc(graph->columns, graph->column_count + 1, sizeof *columns, err);
    if (!columns)
        return NULL;
    graph->columns = columns;
    MwGraphColumn *column = &columns[graph->column_count++];
    *column = (MwGraphColumn){.name = mw_strndup(name, length, err)};
    return column->name && (column->values = mw_buffer_new(0, err)) ? column : NULL;
}

bool mw_graph_column_put(MwGraphColumn *column, size_t i, double value, MwError *err)
{
    if (i == mw_buffer_header(column->values)->capacity &&
        !mw_buffer_move(&column->values, i, 2 * i + 8, err))
        return false;
    column->values[i] = value;
    return true;
}

MwGraph *mw_graph_finish(MwGraph *graph, bool ok)
{
    if (ok)
        return graph;
    mw_graph_release(graph);
    return NULL;
}

static void free_adjacency(MwAdjacency *adjacency)
{
    mw_free(adjacency->start);
    mw_free(adjacency->arcs);
    *adjacency = (MwAdjacency){0};
}

void mw_graph_release(MwGraph *graph)
{
    if (!graph || --graph->owners)
        return;
    for (size_t j = 0; j < graph->column_count; j++) {
        mw_free(graph->columns[j].name);
        mw_buffer_release(graph->columns[j].values);
        mw_words_release(graph->columns[j].words);
    }
    for (size_t i = 0; i < MW_COUNT(graph->adjacency); i++)
        free_adjacency(&graph->adjacency[i]);
    mw_free(graph->columns);
    mw_free(graph->from);
    mw_free(graph->to);
    mw_buffer_release(graph->weights);
    mw_buffer_release(graph->ids);
    mw_words_release(graph->names);
    mw_matrix_release(&graph->ends);
    for (size_t k = 0; k < 2 * MW_COUNT(graph->degrees); k++)
        mw_matrix_release(&graph->degrees[k / 2][k % 2]);
    mw_free(graph);
}

/* --- What is built on first use --- */

/* A counting sort. `start` has a spare entry, so that its cursors end where they belong. */
static bool fill_adjacency(const MwGraph *graph, MwDirection direction, MwAdjacency *adjacency,
                           MwError *err)
{
    bool outward = direction != MW_INWARD, inward = direction != MW_OUTWARD;
    uint32_t *start = adjacency->start, *cursor = start + 1;
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++) {
        start[graph->from[e] + 2] += outward;
        start[graph->to[e] + 2] += inward;
    }
    for (size_t v = 0; v < graph->nodes; v++)
        start[v + 2] += start[v + 1];
    for (uint32_t e = 0; e < graph->edges && !mw_interrupted; e++) {
        if (outward)
            adjacency->arcs[cursor[graph->from[e]]++] = (MwArc){graph->to[e], 2 * e};
        if (inward)
            adjacency->arcs[cursor[graph->to[e]]++] = (MwArc){graph->from[e], 2 * e + 1};
    }
    return mw_interrupt_check(err);
}

const MwAdjacency *mw_graph_arcs(const MwGraph *graph, MwDirection direction, MwError *err)
{
    if (!graph->directed)
        direction = MW_EITHER_WAY;
    MwAdjacency *adjacency = (MwAdjacency *)&graph->adjacency[direction];
    if (adjacency->start)
        return adjacency;
    size_t count = direction == MW_EITHER_WAY ? 2 * graph->edges : graph->edges;
    if ((adjacency->start = mw_alloc(graph->nodes + 2, sizeof(uint32_t), err)) &&
        (adjacency->arcs = mw_alloc_aligned(count, sizeof(MwArc), err)) &&
        fill_adjacency(graph, direction, adjacency, err))
        return adjacency;
    free_adjacency(adjacency);
    return NULL;
}

MwMatrix mw_graph_ends(const MwGraph *graph, MwError *err)
{
    MwMatrix *ends = (MwMatrix *)&graph->ends;
    if (ends->data)
        return mw_matrix_share(*ends);
    if (!mw_matrix_new(ends, graph->edges, 2, err))
        return *ends;
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++) {
        ends->data[e] = graph->from[e] + 1;
        ends->data[e + graph->edges] = graph->to[e] + 1;
    }
    if (mw_interrupt_check(err))
        return mw_matrix_share(*ends);
    mw_matrix_release(ends);
    return *ends;
}

static void add_ends(double *degrees, const uint32_t *ends, const double *weights, size_t count)
{
    enum { STRETCH = 1 << 16 };
    for (size_t e = 0; e < count && !mw_interrupted;)
        for (size_t stop = mw_size_min(e + STRETCH, count); e < stop; e++)
            degrees[ends[e]] += weights ? weights[e] : 1;
}

MwMatrix mw_graph_degrees(const MwGraph *graph, MwDirection direction, bool weighted, MwError *err)
{
    MwMatrix *degrees = (MwMatrix *)&graph->degrees[direction][weighted];
    if (degrees->data)
        return mw_matrix_share(*degrees);
    if (!mw_matrix_filled(degrees, graph->nodes, 1, 0, err))
        return *degrees;
    const double *weights = weighted ? graph->weights : NULL;
    if (direction != MW_INWARD)
        add_ends(degrees->data, graph->from, weights, graph->edges);
    if (direction != MW_OUTWARD)
        add_ends(degrees->data, graph->to, weights, graph->edges);
    if (mw_interrupt_check(err))
        return mw_matrix_share(*degrees);
    mw_matrix_release(degrees);
    return *degrees;
}

static double end_of(const void *graph, size_t edge, size_t side)
{
    return mw_way_tail(graph, (uint32_t)(2 * edge + side)) + 1;
}

MwFrameTable mw_graph_frame_table(const MwGraph *graph)
{
    return (MwFrameTable){
        .name = "edges", .rows = graph->edges, .cols = 2, .source = graph, .entry = end_of};
}

/* --- Nodes --- */

const char *mw_graph_id(const MwGraph *graph, size_t node, char room[static MW_NUMBER_SIZE])
{
    if (graph->names)
        return mw_words_at(graph->names, node);
    return mw_number_string(graph->ids ? graph->ids[node] : (double)node + 1, room);
}

static bool is_node_number(const MwGraph *graph, double number)
{
    return number >= 1 && number <= (double)graph->nodes && number == floor(number);
}

uint32_t mw_graph_find_number(const MwGraph *graph, double id)
{
    if (!graph->ids)
        return is_node_number(graph, id) ? (uint32_t)id - 1 : MW_NO_NODE;
    size_t node = mw_tally_find(graph->ids, graph->nodes, id);
    return node < graph->nodes ? (uint32_t)node : MW_NO_NODE;
}

uint32_t mw_graph_find(const MwGraph *graph, const char *id, size_t length)
{
    double number;
    if (graph->names)
        return (uint32_t)mw_words_find(graph->names, id, length);
    return mw_number_parse(id, length, &number) ? mw_graph_find_number(graph, number) : MW_NO_NODE;
}

bool mw_graph_node(const MwGraph *graph, double number, const char *what, uint32_t *node,
                   MwError *err)
{
    if (is_node_number(graph, number)) {
        *node = (uint32_t)number - 1;
        return true;
    }
    if (!graph->nodes)
        return mw_fail(err, "%s is %s, and the graph has no nodes", what, MW_DIGITS(number));
    mw_error_set(err, "%s is %s, and the graph's nodes are 1 to %zu", what, MW_DIGITS(number),
                 graph->nodes);
    if (graph->ids || graph->names)
        mw_error_hint(err, "node(g, id) gives the node that has one of the file's own ids");
    return false;
}

/* A leader is never above its node, so one pass numbers the sets. */
bool mw_graph_components(const MwGraph *graph, uint32_t *component, size_t *count, MwError *err)
{
    mw_sets_reset(component, graph->nodes);
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++)
        mw_sets_merge(component, graph->from[e], graph->to[e]);
    *count = 0;
    for (uint32_t v = 0; v < graph->nodes && !mw_interrupted; v++)
        component[v] = component[v] == v ? (uint32_t)(*count)++ : component[component[v]];
    return mw_interrupt_check(err);
}
