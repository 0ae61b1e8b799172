/* The problem: its demands, checked and grouped by origin. */
#include "core/flow/multiflow.h"

#include <math.h>
#include <stdio.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"

static double cell(const MwMultiflow *problem, size_t row, size_t column)
{
    return mw_matrix_column(problem->table, column)[row];
}

static bool check_table(const MwMultiflow *problem, MwError *err)
{
    MwMatrix table = problem->table;
    if (table.rows && table.cols != 3)
        return mw_fail(err, "demands are rows [from to amount], and this matrix is %zu×%zu",
                       table.rows, table.cols);
    if (table.rows > MW_GRAPH_MOST)
        return mw_fail(err, "there may be at most %zu demands", MW_GRAPH_MOST);
    for (size_t i = 0; i < table.rows; i++) {
        uint32_t node;
        if (!mw_graph_node(problem->given, cell(problem, i, 0), "its origin", &node, err) ||
            !mw_graph_node(problem->given, cell(problem, i, 1), "its destination", &node, err) ||
            !mw_graph_check_weight(cell(problem, i, 2), "amount", err))
            return mw_fail_prefix(err, "demand %zu: ", i + 1);
    }
    return true;
}

static bool needs_route(const MwMultiflow *problem, size_t row)
{
    return cell(problem, row, 2) > 0 && cell(problem, row, 0) != cell(problem, row, 1);
}

uint32_t mw_multiflow_end(const MwMultiflow *problem, size_t row, bool start)
{
    return (uint32_t)cell(problem, row, start == problem->is_backward[row]) - 1;
}

static MwGraph *reverse(const MwGraph *graph, MwError *err)
{
    MwGraph *reversed = mw_graph_new(graph->nodes, true, err);
    bool ok = reversed && mw_graph_reserve(reversed, graph->edges, err);
    for (size_t e = 0; ok && e < graph->edges && !mw_interrupted; e++)
        mw_graph_put(reversed, graph->to[e], graph->from[e], graph->weights[e]);
    if (ok)
        reversed->zones = graph->zones;
    return mw_graph_finish(reversed, ok && mw_interrupt_check(err));
}

/* In an undirected graph each demand may start from its busier end. */
static bool choose_directions(MwMultiflow *problem, MwError *err)
{
    enum { GAIN = 4 };
    size_t rows = problem->table.rows, places[2] = {0};
    uint32_t(*demands)[2] = mw_alloc(problem->given->nodes + 1, sizeof *demands, err);
    if (!demands)
        return false;
    for (size_t i = 0; i < rows; i++)
        for (size_t end = 0; end < 2 && needs_route(problem, i); end++)
            places[end] += !demands[(size_t)cell(problem, i, end)][end]++;
    bool reverses = problem->given->directed && 2 * places[1] < places[0];
    for (size_t i = 0; i < rows; i++) {
        const uint32_t *from = demands[(size_t)cell(problem, i, 0)];
        const uint32_t *to = demands[(size_t)cell(problem, i, 1)];
        problem->is_backward[i] = problem->given->directed
                                      ? reverses
                                      : (size_t)to[0] + to[1] >= GAIN * ((size_t)from[0] + from[1]);
    }
    mw_free(demands);
    problem->graph = reverses ? reverse(problem->given, err) : mw_graph_share(problem->given);
    return problem->graph != NULL;
}

/* A counting sort. `first` has room for its cursors, which stand at the users' node numbers. */
static void group_by_origin(MwMultiflow *problem)
{
    uint32_t *first = problem->first;
    for (size_t i = 0; i < problem->table.rows; i++)
        first[mw_multiflow_end(problem, i, true) + 2] += needs_route(problem, i);
    for (size_t v = 0; v < problem->graph->nodes; v++)
        first[v + 2] += first[v + 1];
    for (uint32_t i = 0; i < problem->table.rows; i++)
        if (needs_route(problem, i)) {
            uint32_t k = first[mw_multiflow_end(problem, i, true) + 1]++;
            problem->to[k] = mw_multiflow_end(problem, i, false);
            problem->row[k] = i;
        }
}

static void strand(MwMultiflow *problem, size_t row)
{
    if (!problem->stranded++)
        snprintf(problem->warning, sizeof problem->warning,
                 "demand %zu has no route from node %.0f to node %.0f, so %s", row + 1,
                 cell(problem, row, 0), cell(problem, row, 1),
                 problem->total ? "it is not served" : "only 0 times the demands fits");
}

/* Finds which nodes can reach one hub, and which it can reach. Most demands have a route through
 * it, and then need no tree of their own to show that. */
static bool survey_hub(const MwMultiflow *problem, const double *lengths, uint8_t *links,
                       MwError *err)
{
    uint32_t hub =
        mw_size_max(mw_multiflow_end(problem, problem->row[0], true), problem->graph->zones);
    bool ok = true;
    for (MwDirection way = MW_OUTWARD; ok && hub < problem->graph->nodes && way <= MW_INWARD;
         way++) {
        MwTree *tree = mw_tree_new(problem->graph, way, err);
        ok = tree && mw_tree_grow(tree, hub, lengths, NULL, 0, err);
        for (size_t v = 0; ok && v < tree->nodes; v++)
            links[v] |= isfinite(tree->dist[v]) << way;
        mw_tree_free(tree);
    }
    return ok;
}

/* Keeps the demands that have a route, and the origins that still have demands. */
static bool keep_routable(MwMultiflow *problem, MwTree *tree, double *lengths, uint8_t *links,
                          MwError *err)
{
    enum { MANY_DEMANDS = 16 };
    const MwGraph *graph = problem->graph;
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++)
        lengths[e] = graph->weights[e] > 0 ? 0 : INFINITY;
    if (problem->first[graph->nodes] >= MANY_DEMANDS && !survey_hub(problem, lengths, links, err))
        return false;
    for (uint32_t v = 0, k = 0; v < graph->nodes; v++) {
        uint32_t end = problem->first[v + 1], before = (uint32_t)problem->count;
        bool by_hub = links[v] >> MW_INWARD & 1;
        for (uint32_t other = k; other < end; other++)
            by_hub &= links[problem->to[other]] >> MW_OUTWARD & 1;
        if (k < end && !by_hub && !mw_tree_grow(tree, v, lengths, problem->to + k, end - k, err))
            return false;
        for (; k < end; k++) {
            if (!by_hub && isinf(tree->dist[problem->to[k]])) {
                strand(problem, problem->row[k]);
                continue;
            }
            problem->to[problem->count] = problem->to[k];
            problem->row[problem->count] = problem->row[k];
            problem->amount[problem->count++] = cell(problem, problem->row[k], 2);
        }
        if (problem->count > before) {
            problem->origins[problem->origin_count++] = v;
            problem->first[problem->origin_count] = (uint32_t)problem->count;
        }
    }
    if (problem->stranded && !problem->total)
        problem->count = problem->origin_count = 0;
    return true;
}

static bool arrange(MwMultiflow *problem, MwError *err)
{
    size_t rows = problem->table.rows, n = problem->given->nodes;
    if (!(problem->is_backward = mw_alloc(rows, sizeof(bool), err)) ||
        !choose_directions(problem, err) ||
        !(problem->origins = mw_alloc(mw_size_min(rows, n), sizeof(uint32_t), err)) ||
        !(problem->first = mw_alloc(n + 2, sizeof(uint32_t), err)) ||
        !(problem->to = mw_alloc(rows, sizeof(uint32_t), err)) ||
        !(problem->row = mw_alloc(rows, sizeof(uint32_t), err)) ||
        !(problem->amount = mw_alloc(rows, sizeof(double), err)))
        return false;
    group_by_origin(problem);
    MwTree *tree = mw_tree_new(problem->graph, MW_OUTWARD, err);
    double *lengths = tree ? mw_alloc(problem->graph->edges, sizeof *lengths, err) : NULL;
    uint8_t *links = lengths ? mw_alloc(n, 1, err) : NULL;
    bool ok = links && keep_routable(problem, tree, lengths, links, err);
    mw_free(links);
    mw_free(lengths);
    mw_tree_free(tree);
    return ok;
}

MwMultiflow *mw_multiflow_new(MwGraph *graph, MwMatrix table, bool total, MwError *err)
{
    MwMultiflow *problem = mw_alloc(1, sizeof *problem, err);
    if (!problem)
        return NULL;
    problem->given = mw_graph_share(graph);
    problem->table = mw_matrix_share(table);
    problem->table.rows = table.cols ? table.rows : 0;
    problem->total = total;
    if (check_table(problem, err) && arrange(problem, err))
        return problem;
    mw_multiflow_free(problem);
    return NULL;
}

void mw_multiflow_free(MwMultiflow *problem)
{
    if (!problem)
        return;
    mw_graph_release(problem->given);
    mw_graph_release(problem->graph);
    mw_free(problem->is_backward);
    mw_matrix_release(&problem->table);
    mw_free(problem->origins);
    mw_free(problem->first);
    mw_free(problem->to);
    mw_free(problem->row);
    mw_free(problem->amount);
    mw_free(problem);
}

bool mw_multiflow_tree(const MwMultiflow *problem, MwTree *tree, size_t origin,
                       const double *lengths, MwError *err)
{
    size_t first = problem->first[origin], count = problem->first[origin + 1] - first;
    if (!mw_tree_grow(tree, problem->origins[origin], lengths, problem->to + first, count, err))
        return false;
    for (size_t k = first; k < first + count; k++)
        if (isinf(tree->dist[problem->to[k]])) {
            mw_error_set(err, "the length of demand %zu's route is too large for a number",
                         (size_t)problem->row[k] + 1);
            return mw_fail_hint(err, "bring the capacities and the amounts nearer to 1");
        }
    return true;
}

bool mw_multiflow_is_void(const MwMultiflow *problem, MwBatch *batch)
{
    if (problem->stranded)
        batch->warning = problem->warning;
    return batch->finished = !problem->count;
}
