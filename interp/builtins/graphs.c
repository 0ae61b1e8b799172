/* Making a graph, and its basic functions. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/nearest.h"
#include "core/base/random.h"
#include "core/graph/matrices.h"
#include "core/io/input.h"
#include "core/linalg/sort.h"
#include "interp/builtins/graph_value.h"
#include "interp/lang/builtin.h"
#include "interp/lang/sparse_value.h"
#include "interp/tables/dataset.h"

static MwGraph *from_adjacency(MwValue a, bool directed, MwError *err)
{
    MwSparse *sparse = mw_has_kind(a, MW_SPARSE)
                           ? mw_sparse_share(mw_as_sparse(a))
                           : mw_sparse_from_dense(mw_as_array(a)->matrix, err);
    MwGraph *graph = sparse ? mw_graph_of_adjacency(sparse, directed, err) : NULL;
    mw_sparse_release(sparse);
    return graph;
}

/* Copies an item such as (u, v) or [u, v, weight] to row i. */
static bool read_item(MwValue item, MwMatrix rows, size_t i)
{
    const MwArray *edge = mw_is_array(item) ? mw_as_array(item) : NULL;
    if (!edge || edge->count < 2 || edge->count > 3)
        return false;
    for (size_t j = 0; j < 3; j++) {
        MwValue entry = j < edge->count ? mw_array_item(edge, j) : mw_number(1);
        if (!mw_is_number(entry))
            return false;
        mw_matrix_column(rows, j)[i] = entry.number;
    }
    return true;
}

static MwGraph *from_list(const MwArray *list, size_t nodes, bool directed, MwError *err)
{
    MwMatrix rows;
    bool ok = mw_matrix_new(&rows, list->count, 3, err);
    for (size_t i = 0; ok && i < list->count; i++)
        ok = read_item(list->items[i], rows, i) ||
             mw_fail(err, "edge %zu must be the numbers (u, v) or (u, v, weight), and is %s", i + 1,
                     MW_DESCRIBE(list->items[i]));
    MwGraph *graph = ok ? mw_graph_of_rows(rows, nodes, directed, err) : NULL;
    mw_matrix_release(&rows);
    return graph;
}

static MwValue call_graph(const MwValue *args, MwError *err)
{
    MwValue edges = args[0], adjacency = args[3];
    bool directed = mw_is(args[1], MW_TRUE);
    size_t nodes = mw_is_nothing(args[2]) ? SIZE_MAX : mw_as_count(args[2]);
    if (!mw_is_nothing(adjacency)) {
        if (!mw_is_nothing(edges) || nodes != SIZE_MAX)
            return mw_raise(err, "an adjacency matrix comes without edges or nodes");
        return mw_graph_wrap(from_adjacency(adjacency, directed, err), err);
    }
    if (mw_dataset_table(edges)) {
        mw_error_set(err, "`edges` must be a matrix or a list, not %s", MW_DESCRIBE(edges));
        return mw_raise_hint(err, "load(path, format=\"edges\") reads the file as a graph, and "
                                  "graph(matrix(d)) takes a table of nodes from 1");
    }
    if (mw_has_kind(edges, MW_LIST))
        return mw_graph_wrap(from_list(mw_as_array(edges), nodes, directed, err), err);
    MwMatrix rows = mw_is_nothing(edges) ? (MwMatrix){0} : mw_as_array(edges)->matrix;
    return mw_graph_wrap(mw_graph_of_rows(rows, nodes, directed, err), err);
}

static MwValue call_nv(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number((double)mw_as_graph(args[0])->nodes);
}

static MwValue call_ne(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number((double)mw_as_graph(args[0])->edges);
}

static MwValue node_with_id(const MwGraph *graph, MwValue id, MwError *err)
{
    char digits[MW_NUMBER_SIZE];
    uint32_t node = MW_NO_NODE;
    if (mw_is_number(id) && !graph->names) /* Such a number need not be written out. */
        node = mw_graph_find_number(graph, id.number);
    if (node != MW_NO_NODE)
        return mw_number(node + 1);
    if (!mw_is_number(id) && !mw_has_kind(id, MW_STRING))
        return mw_raise(err, "an id is a number or a string, not %s", MW_DESCRIBE(id));
    if (mw_is_number(id) && graph->names && (id.number >= 0x1p53 || id.number <= -0x1p53))
        return mw_raise(err, "a number as large as %s is not exact, so give the id as a string",
                        MW_DIGITS(id.number));
    const char *text = mw_is_number(id) ? mw_number_string(id.number, digits) : mw_chars(id);
    node = mw_graph_find(graph, text, strlen(text));
    if (node == MW_NO_NODE)
        return mw_raise(err, "no node has the id %s", MW_EXCERPT(text, strlen(text)));
    return mw_number(node + 1);
}

static MwValue call_node(const MwValue *args, MwError *err)
{
    const MwGraph *graph = mw_as_graph(args[0]);
    if (!mw_is_array(args[1]))
        return node_with_id(graph, args[1], err);
    const MwArray *ids = mw_as_array(args[1]);
    MwArray *nodes = mw_array_new(MW_VECTOR, ids->count, 1, err);
    for (size_t i = 0; nodes && i < ids->count; i++) {
        MwValue node = node_with_id(graph, mw_array_item(ids, i), err);
        if (mw_failed(node) || !mw_interrupt_check(err)) {
            mw_release(mw_value(nodes));
            return MW_FAILED;
        }
        nodes->data[i] = node.number;
    }
    return mw_value(nodes);
}

/* In the order of MwDirection. */
static const char *const directions[] = {"out", "in", "all"};

static bool read_direction(const MwGraph *graph, MwValue name, MwDirection *direction, MwError *err)
{
    size_t index;
    if (!mw_name_find(mw_chars(name), directions, MW_COUNT(directions), sizeof *directions,
                      "direction", &index, err))
        return false;
    *direction = graph->directed ? (MwDirection)index : MW_EITHER_WAY;
    return true;
}

static const char *direction_choice(const char *keyword, size_t i)
{
    return strcmp(keyword, "direction") == 0 && i < MW_COUNT(directions) ? directions[i] : NULL;
}

static MwValue call_degrees(const MwValue *args, MwError *err)
{
    const MwGraph *graph = mw_as_graph(args[0]);
    MwDirection direction;
    if (!read_direction(graph, args[1], &direction, err))
        return MW_FAILED;
    MwMatrix degrees = mw_graph_degrees(graph, direction, mw_is(args[2], MW_TRUE), err);
    return mw_value(mw_array_wrap(MW_VECTOR, degrees, err));
}

static MwValue call_neighbors(const MwValue *args, MwError *err)
{
    const MwGraph *graph = mw_as_graph(args[0]);
    const MwAdjacency *adjacency;
    MwDirection direction;
    MwMatrix nodes;
    uint32_t v;
    if (!mw_node_of(graph, args[1], "the node", &v, err) ||
        !read_direction(graph, args[2], &direction, err) ||
        !(adjacency = mw_graph_arcs(graph, direction, err)) ||
        !mw_matrix_new(&nodes, adjacency->start[v + 1] - adjacency->start[v], 1, err))
        return MW_FAILED;
    for (size_t i = 0; i < nodes.rows; i++)
        nodes.data[i] = adjacency->arcs[adjacency->start[v] + i].node + 1;
    mw_sort_plain(nodes.data, nodes.rows);
    size_t distinct = 0;
    for (size_t i = 0; i < nodes.rows; i++)
        if (!i || nodes.data[i] != nodes.data[i - 1])
            nodes.data[distinct++] = nodes.data[i];
    nodes.rows = distinct;
    return mw_value(mw_array_wrap(MW_VECTOR, nodes, err));
}

static MwValue call_adjacency(const MwValue *args, MwError *err)
{
    return mw_sparse_wrap(mw_graph_adjacency(mw_as_graph(args[0]), err), err);
}

static MwValue call_incidence(const MwValue *args, MwError *err)
{
    return mw_sparse_wrap(mw_graph_incidence(mw_as_graph(args[0]), err), err);
}

static MwValue call_laplacian(const MwValue *args, MwError *err)
{
    return mw_sparse_wrap(mw_graph_laplacian(mw_as_graph(args[0]), err), err);
}

static MwValue call_components(const MwValue *args, MwError *err)
{
    const MwGraph *graph = mw_as_graph(args[0]);
    size_t count;
    uint32_t *component = mw_alloc_aligned(graph->nodes, sizeof *component, err);
    bool ok = component && mw_graph_components(graph, component, &count, err);
    MwValue value = ok ? mw_numbered_from_one(component, graph->nodes, err) : MW_FAILED;
    mw_free(component);
    return value;
}

/* The tail of a uniform arc, from which a uniform step makes that a uniform oriented edge. */
static bool choose_start(const MwGraph *graph, MwValue start, uint32_t *node, MwError *err)
{
    if (!mw_is_nothing(start))
        return mw_node_of(graph, start, "the start", node, err);
    if (!graph->edges)
        return mw_fail(err, "the graph has no edge to walk on");
    uint32_t way = (uint32_t)mw_random_below(mw_random_shared(), 2 * graph->edges);
    *node = mw_way_tail(graph, graph->directed ? way & ~1u : way);
    return true;
}

static MwValue call_random_walk(const MwValue *args, MwError *err)
{
    const MwGraph *graph = mw_as_graph(args[0]);
    const MwAdjacency *adjacency = mw_graph_arcs(graph, MW_OUTWARD, err);
    size_t steps = mw_as_count(args[1]), count = 0;
    MwMatrix walk;
    uint32_t v;
    if (!adjacency || !choose_start(graph, args[2], &v, err) ||
        !mw_matrix_new(&walk, steps + 1, 1, err))
        return MW_FAILED;
    MwRandom *random = mw_random_shared();
    for (walk.data[count++] = v + 1; count <= steps && !mw_interrupted;
         walk.data[count++] = v + 1) {
        size_t first = adjacency->start[v], degree = adjacency->start[v + 1] - first;
        if (!degree)
            break;
        v = adjacency->arcs[first + mw_random_below(random, degree)].node;
    }
    walk.rows = count;
    if (!mw_interrupt_check(err))
        mw_matrix_release(&walk);
    return mw_value(mw_array_wrap(MW_VECTOR, walk, err));
}

static const MwBuiltin builtins[] = {
    {
        .signature =
            "graph(edges: matrix|list|dataset|nothing = nothing; directed: boolean = false, "
            "nodes: count|nothing = nothing, adjacency: matrix|sparse|nothing = nothing)",
        .help = "A graph on the nodes 1 to n, from rows [u v] or [u v weight], from a list of such "
                "pairs, or from an adjacency matrix. Edges may repeat, and only a directed graph "
                "keeps loops. Its fields are edges (m×2), weights, directed and ids; g[\"name\"] "
                "is another column of its file.",
        .example = "g = graph([1 2 0.5; 2 3 4], nodes=4)\n"
                   "g.weights  # expect: [0.5, 4]",
        .call = call_graph,
    },
    {
        .signature = "nv(g: graph)",
        .help = "The number of nodes.",
        .example = "nv(graph([1 2; 2 5]))  # expect: 5",
        .call = call_nv,
    },
    {
        .signature = "ne(g: graph)",
        .help = "The number of edges.",
        .example = "ne(graph([1 2; 2 5]))  # expect: 2",
        .call = call_ne,
    },
    {
        .signature = "node(g: graph, id: number|string|vector|list)",
        .help = "The node that has one of the file's own ids, or the nodes for several. It undoes "
                "g.ids.",
        .example = "save(\"roads.csv\", [10 30; 30 70])\n"
                   "node(load(\"roads.csv\", format=\"edges\"), 70)  # expect: 3",
        .call = call_node,
    },
    {
        .signature = "degrees(g: graph; direction: string = \"all\", weighted: boolean = false)",
        .help = "The number of edges at each node, or the sum of their weights. In a directed "
                "graph, direction may be \"out\" or \"in\".",
        .example = "degrees(graph([1 2; 2 3]))  # expect: [1, 2, 1]",
        .call = call_degrees,
        .choice = direction_choice,
    },
    {
        .signature = "neighbors(g: graph, v: number|string; direction: string = \"out\")",
        .help = "The nodes that an edge leads to from v, ascending and each once. In a directed "
                "graph, direction may be \"in\" or \"all\".",
        .example = "neighbors(graph([2 3; 1 2]), 2)  # expect: [1, 3]",
        .call = call_neighbors,
        .choice = direction_choice,
    },
    {
        .signature = "adjacency(g: graph)",
        .help = "The sparse matrix of the weights from node to node. Repeated edges add up.",
        .example = "adjacency(graph([1 2 5]))[2, 1]  # expect: 5",
        .call = call_adjacency,
    },
    {
        .signature = "incidence(g: graph)",
        .help = "The sparse matrix of edges by nodes, with 1 at each edge's first node and -1 at "
                "its second.",
        .example = "incidence(graph([1 2; 2 3])) * [7, 4, 5]  # expect: [3, -1]",
        .call = call_incidence,
    },
    {
        .signature = "laplacian(g: graph)",
        .help = "The sparse weighted Laplacian, which ignores directions and loops.",
        .example = "diag(laplacian(graph([1 2 2; 2 3 1])))  # expect: [2, 3, 1]",
        .call = call_laplacian,
    },
    {
        .signature = "components(g: graph)",
        .help = "The number of each node's connected component, whatever the directions. They are "
                "numbered in the order of their lowest nodes.",
        .example = "components(graph([1 3; 2 4], nodes=5))  # expect: [1, 2, 1, 2, 3]",
        .call = call_components,
    },
    {
        .signature = "random_walk(g: graph, L: count; start: number|string|nothing = nothing)",
        .help = "The L + 1 nodes of a walk of L edges, each drawn uniformly whatever its weight. "
                "Without a start, it begins with a uniform oriented edge. It ends early at a node "
                "that no edge leaves.",
        .example = "random_walk(graph([1 2]), 3, start=2)  # expect: [2, 1, 2, 1]",
        .call = call_random_walk,
    },
};

MW_TOPIC("Graphs", builtins);
