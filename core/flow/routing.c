/* The certificate of a multicommodity flow; multiflow.h states the bounds. */
#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/threads.h"
#include "core/flow/multiflow.h"
#include "core/linalg/sort.h"
#include "core/linalg/vector.h"

/* An edge of no capacity costs the bound nothing, so it gets a length that no route would take. */
static void close_empty_edges(MwRouting *routing)
{
    const MwGraph *graph = routing->problem->graph;
    double sum = 0;
    for (size_t e = 0; e < graph->edges; e++)
        sum += graph->weights[e] > 0 ? routing->lengths[e] : 0;
    for (size_t e = 0; e < graph->edges; e++)
        if (graph->weights[e] == 0)
            routing->lengths[e] = 1 + sum;
}

/* Its pages are touched now, since the certificate after Ctrl-C has no time for that. */
static bool new_by_edge(double **buffer, size_t edges, MwError *err)
{
    return (*buffer = mw_buffer_new(edges, err)) && mw_vector_clear(*buffer, edges, err);
}

bool mw_routing_init(MwRouting *routing, const MwMultiflow *problem, const MwRouting *from,
                     MwError *err)
{
    size_t m = problem->graph->edges, count = problem->count;
    size_t room = m + 2 * count + problem->graph->nodes;
    *routing = (MwRouting){.problem = problem};
    if (!new_by_edge(&routing->lengths, m, err) || !new_by_edge(&routing->flow, m, err) ||
        !new_by_edge(&routing->load, m, err) ||
        !(routing->edge_room = mw_alloc_aligned(room, sizeof(double), err)) ||
        !mw_vector_clear(routing->edge_room, room, err) ||
        !(routing->changed = mw_alloc(m + 1, sizeof(uint32_t), err)) ||
        !(routing->trees[0] = mw_tree_new(problem->graph, MW_OUTWARD, err)))
        return false;
    routing->served = routing->edge_room + m;
    routing->dist = routing->served + count;
    routing->node_room = routing->dist + count;
    if (from) {
        memcpy(routing->lengths, from->lengths, m * sizeof(double));
        routing->upper = from->upper;
        return true;
    }
    /* What lengths of zero prove. */
    close_empty_edges(routing);
    routing->upper = problem->total      ? mw_vector_sum(problem->amount, count)
                     : problem->stranded ? 0
                                         : INFINITY;
    return true;
}

void mw_routing_free(MwRouting *routing)
{
    mw_buffer_release(routing->lengths);
    mw_buffer_release(routing->flow);
    mw_buffer_release(routing->load);
    mw_free(routing->edge_room);
    mw_free(routing->changed);
    for (size_t t = 0; t < MW_GROVE; t++)
        mw_tree_free(routing->trees[t]);
}

/* --- The dual --- */

/* The bound θ·volume + Σ d·max(0, 1 − θ·dist) is convex in θ, and least where its slope turns. */
static bool bound_total(const MwRouting *routing, double volume, double *scale, double *bound,
                        MwError *err)
{
    const MwMultiflow *problem = routing->problem;
    const double *dist = routing->dist;
    size_t *order = mw_alloc_aligned(problem->count, sizeof *order, err);
    bool ok = order && mw_sort_order(dist, problem->count, false, order, err);
    double slope = volume;
    *scale = 0;
    for (size_t i = 0; ok && i < problem->count && slope > 0; i++) {
        slope -= problem->amount[order[i]] * dist[order[i]];
        if (slope <= 0)
            *scale = 1 / dist[order[i]];
    }
    mw_free(order);
    *bound = *scale * volume;
    for (size_t k = 0; k < problem->count; k++)
        *bound += problem->amount[k] * (*scale * dist[k] >= 1 ? 0 : 1 - *scale * dist[k]);
    return ok;
}

/* Threads grow a grove of trees at a time: enough to even out their costs, within a few megabytes.
 * It has one tree if they would not pay. */
static size_t plan_grove(const MwMultiflow *problem, size_t left, int *threads)
{
    size_t edges = problem->graph->edges + 1, least = 2 * (size_t)omp_get_max_threads();
    size_t size = mw_size_min(mw_size_min(mw_size_max((1 << 19) / edges, least), MW_GROVE), left);
    *threads = size > 1 ? mw_threads_for(5 * (double)(size * edges)) : 1;
    return *threads > 1 ? size : 1;
}

/* Grows the trees of the origins from `first` on, and gives their count, or 0 after a failure. */
static size_t grow_grove(MwRouting *routing, size_t first, const double *lengths, MwError *err)
{
    const MwMultiflow *problem = routing->problem;
    int threads;
    size_t size = plan_grove(problem, problem->origin_count - first, &threads);
    if (size == 1)
        return mw_multiflow_tree(problem, routing->trees[0], first, lengths, err);
    for (size_t t = 0; t < size; t++)
        if (!routing->trees[t] &&
            !(routing->trees[t] = mw_tree_new(problem->graph, MW_OUTWARD, err)))
            return 0;
    bool ok = true;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(&& : ok)
    for (size_t t = 0; t < size; t++)
        ok = mw_multiflow_tree(problem, routing->trees[t], first + t, lengths, &(MwError){0}) && ok;
    /* One thread meets the first failure again, to describe it. */
    for (size_t t = 0; !ok && t < size; t++)
        if (!mw_multiflow_tree(problem, routing->trees[t], first + t, lengths, err))
            return 0;
    return size;
}

bool mw_routing_bound(MwRouting *routing, const double *lengths, MwTreeVisitor *visit, void *state,
                      MwError *err)
{
    const MwMultiflow *problem = routing->problem;
    const MwGraph *graph = problem->graph;
    for (size_t o = 0, first = 0, end = 0; o < problem->origin_count; o++) {
        if (o == end) {
            first = o;
            if ((end += grow_grove(routing, first, lengths, err)) == first)
                return false;
        }
        const MwTree *tree = routing->trees[o - first];
        for (size_t k = problem->first[o]; k < problem->first[o + 1]; k++)
            routing->dist[k] = tree->dist[problem->to[k]];
        if (visit && !visit(state, o, tree, err))
            return false;
    }
    double volume = 0;
    for (size_t e = 0; e < graph->edges; e++)
        volume += graph->weights[e] > 0 ? graph->weights[e] * lengths[e] : 0;
    if (!mw_interrupt_check(err))
        return false;
    double scale = 1 / mw_vector_dot(problem->amount, routing->dist, problem->count);
    double bound = scale * volume;
    if (problem->total && !bound_total(routing, volume, &scale, &bound, err))
        return false;
    /* Every demand has a route, so a bound of zero could only come from an overflow. */
    if (bound > 0 && bound < routing->upper) {
        routing->upper = bound;
        mw_vector_scale(routing->lengths, scale, lengths, graph->edges);
        close_empty_edges(routing);
    }
    return true;
}

/* --- The flow --- */

static double worse(double a, double b)
{
    return isnan(b) ? INFINITY : a > b ? a : b;
}

static double take_imbalance(double *net, uint32_t node, double stray)
{
    stray = worse(stray, fabs(net[node]));
    net[node] = 0;
    return stray;
}

/* Moves an origin's flow on one edge to the whole and to the nodes. Gives what breaks a rule. */
static double take_flow(const MwRouting *routing, uint32_t root, size_t e)
{
    const MwGraph *graph = routing->problem->graph;
    double flow = routing->edge_room[e];
    uint32_t tail = flow > 0 ? graph->from[e] : graph->to[e];
    routing->edge_room[e] = 0;
    routing->flow[e] += fabs(flow);
    routing->node_room[graph->from[e]] -= flow;
    routing->node_room[graph->to[e]] += flow;
    return (graph->directed && flow < 0) || (tail < graph->zones && tail != root) ? fabs(flow) : 0;
}

/* Adds one origin's flow to the whole. Gives how far it is from bringing each destination what it
 * is said to be served, as a share of all that it serves. It finds and leaves the rooms at zero. */
static double check_origin(const MwRouting *routing, size_t origin)
{
    const MwMultiflow *problem = routing->problem;
    const MwGraph *graph = problem->graph;
    double *net = routing->node_room, sent = 0, stray = 0;
    uint32_t root = problem->origins[origin], *changed = routing->changed;
    size_t count = routing->add_flow(routing->state, origin, routing->edge_room, changed);
    if (count == graph->edges) {
        count = 0;
        for (uint32_t e = 0; e < graph->edges; e++) {
            changed[count] = e;
            count += routing->edge_room[e] != 0;
        }
    }
    for (size_t i = 0; i < count; i++)
        stray += take_flow(routing, root, changed[i]);
    for (size_t k = problem->first[origin]; k < problem->first[origin + 1]; k++) {
        net[problem->to[k]] -= routing->served[k];
        sent += routing->served[k];
    }
    net[root] += sent;
    for (size_t i = 0; i < count; i++) {
        stray = take_imbalance(net, graph->from[changed[i]], stray);
        stray = take_imbalance(net, graph->to[changed[i]], stray);
    }
    for (size_t k = problem->first[origin]; k < problem->first[origin + 1]; k++)
        stray = take_imbalance(net, problem->to[k], stray);
    stray = take_imbalance(net, root, stray);
    return stray == 0 ? 0 : stray / sent;
}

/* Sets `flow` and `load`, and gives the violation. */
static double check_flow(const MwRouting *routing)
{
    const MwGraph *graph = routing->problem->graph;
    double violation = 0;
    memset(routing->edge_room, 0, graph->edges * sizeof(double));
    memset(routing->flow, 0, graph->edges * sizeof(double));
    for (size_t o = 0; o < routing->problem->origin_count; o++)
        violation = worse(violation, check_origin(routing, o));
    for (size_t e = 0; e < graph->edges; e++) {
        routing->load[e] = routing->flow[e] == 0 ? 0 : routing->flow[e] / graph->weights[e];
        violation = worse(violation, routing->load[e] - 1);
    }
    return violation;
}

double mw_routing_value(const MwRouting *routing)
{
    const MwMultiflow *problem = routing->problem;
    double value = problem->total || problem->stranded ? 0 : INFINITY;
    for (size_t k = 0; k < problem->count; k++)
        if (problem->total)
            value += fmin(routing->served[k], problem->amount[k]);
        else if (routing->served[k] < value * problem->amount[k])
            value = routing->served[k] / problem->amount[k];
    return value;
}

static bool certify(const void *given, const void *answer, MwCertificate *c, MW_UNUSED MwError *err)
{
    const MwMultiflow *problem = given;
    const MwRouting *routing = answer;
    c->violation = check_flow(routing);
    c->value = c->lower = mw_routing_value(routing);
    c->upper = routing->upper;
    c->rounding = 1e-12 * c->value;
    if (c->lower > c->upper && c->lower <= c->upper + c->rounding)
        c->upper = c->lower;
    if (!problem->count && isinf(c->value))
        c->verdict = MW_UNBOUNDED;
    return true;
}

void mw_routing_iterate(const MwRouting *routing, MwFrame *frame)
{
    check_flow(routing);
    mw_frame_vector(frame, "path", routing->flow, routing->problem->graph->edges, NULL);
}

static void add_frame(const void *problem, const void *answer, MwFrame *frame)
{
    const MwRouting *routing = answer;
    size_t m = ((const MwMultiflow *)problem)->graph->edges;
    mw_frame_table(frame, mw_graph_frame_table(((const MwMultiflow *)problem)->given));
    mw_frame_vector(frame, "loads", routing->load, m, NULL);
    mw_frame_vector(frame, "lengths", routing->lengths, m, NULL);
}

const MwProblemKind mw_multiflow_kind = {
    .name = "multiflow", .goal = MW_GOAL_RELATIVE, .certify = certify, .frame = add_frame};
