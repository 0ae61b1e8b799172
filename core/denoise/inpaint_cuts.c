/* Total variation, exactly. Some minimiser takes only known values, and each of its level sets is a
 * minimum cut. In a group of nodes, a maximum flow goes from the known nodes above their mean to
 * the other known ones. Whatever it can still reach is one new group, and the rest another, until a
 * group knows only one value. The flows add up to the certificate.
 *
 * A step is as many phases of Dinic's algorithm as make one pass over the nodes. */
#include <math.h>
#include <string.h>

#include "core/base/clamp.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/denoise/inpaint.h"

#define UNREACHED UINT32_MAX
#define OUTSIDE (UINT32_MAX - 1)

typedef struct {
    uint32_t depth; /* From the sources. Between phases it is OUTSIDE. */
    uint32_t arc;   /* The next to try. */
} Node;

/* Groups lie one after another in `order`, each in ascending order. */
typedef struct {
    size_t column;
    size_t first;   /* Where the current group begins. */
    size_t waiting; /* The depth of the stack `ends`, or 0 before a column starts. */
    size_t visits;  /* Within this step. */
} Place;

typedef struct {
    const MwInpaint *problem;
    const MwAdjacency *adjacency;
    MwInpaintAnswer answer; /* One block. */
    Node *nodes;
    uint32_t *order, *ends; /* With `list`, one block. */
    uint32_t *list;         /* The queue of a search, or the ways of a path. */
    Place at;
    double threshold;
    size_t paths; /* Those of the last step, and the flow that they carried. */
    double sent;
} State;

typedef struct {
    uint32_t *nodes;
    size_t count;
} Group;

static size_t block_size(const MwInpaint *problem)
{
    return (problem->graph->nodes + problem->graph->edges) * problem->start.cols;
}

static void release(void *data)
{
    State *state = data;
    mw_free(state->answer.x);
    mw_free(state->nodes);
    mw_free(state->order);
    mw_free(state);
}

static void *start(const void *data, MwPlan *plan, MwError *err)
{
    const MwInpaint *problem = data;
    size_t n = problem->graph->nodes, cols = problem->start.cols;
    State *state = mw_alloc(1, sizeof *state, err);
    if (!state)
        return NULL;
    if (!(state->adjacency = mw_graph_arcs(problem->graph, MW_EITHER_WAY, err)) ||
        !(state->answer.x = mw_alloc(block_size(problem), sizeof(double), err)) ||
        !(state->nodes = mw_alloc_aligned(n, sizeof *state->nodes, err)) ||
        !(state->order = mw_alloc(3 * n + 2, sizeof *state->order, err))) {
        release(state);
        return NULL;
    }
    state->problem = problem;
    state->answer.flow = state->answer.x + n * cols;
    state->ends = state->order + n;
    state->list = state->ends + n + 1;
    for (size_t v = 0; v < n; v++)
        state->nodes[v] = (Node){.depth = OUTSIDE};
    memcpy(state->answer.x, problem->start.data, n * cols * sizeof(double));
    plan->cuttable = true;
    plan->spacing = 8 * cols;
    return state;
}

static void *clone(const void *data, MwError *err)
{
    const State *state = data;
    State *copy = start(state->problem, &(MwPlan){0}, err);
    if (!copy)
        return NULL;
    memcpy(copy->answer.x, state->answer.x, block_size(state->problem) * sizeof(double));
    memcpy(copy->order, state->order,
           (state->problem->graph->nodes + state->at.waiting) * sizeof *state->order);
    copy->at = state->at;
    return copy;
}

static double *values(const State *state)
{
    return state->answer.x + state->at.column * state->problem->graph->nodes;
}

static double *flows(const State *state)
{
    return state->answer.flow + state->at.column * state->problem->graph->edges;
}

MW_INLINE double room_on(const State *state, uint32_t way)
{
    uint32_t e = mw_way_edge(way);
    return state->problem->graph->weights[e] - mw_way_sign(way) * flows(state)[e];
}

/* Sets the depths, and tells whether a sink was reached. */
static bool search(State *state, Group group)
{
    const MwAdjacency *adjacency = state->adjacency;
    const bool *fixed = state->problem->fixed;
    const double *x = values(state);
    Node *nodes = state->nodes;
    uint32_t *queue = state->list;
    size_t end = 0;
    bool found = false;
    for (size_t i = 0; i < group.count; i++) {
        uint32_t v = queue[end] = group.nodes[i];
        bool is_source = fixed[v] & (x[v] > state->threshold);
        nodes[v] = (Node){is_source ? 0 : UNREACHED, adjacency->start[v]};
        end += is_source;
    }
    for (size_t i = 0; i < end && !mw_interrupted; i++) {
        uint32_t v = queue[i];
        for (uint32_t k = adjacency->start[v]; k < adjacency->start[v + 1]; k++) {
            MwArc arc = adjacency->arcs[k];
            if (nodes[arc.node].depth != UNREACHED || !(room_on(state, arc.way) > 0))
                continue;
            nodes[arc.node].depth = nodes[v].depth + 1;
            found |= fixed[arc.node];
            if (!fixed[arc.node])
                queue[end++] = arc.node;
        }
    }
    return found;
}

/* Fills the path, and gives the place of its first full edge. */
static size_t augment(State *state, size_t length)
{
    double amount = INFINITY;
    size_t full = 0;
    for (size_t i = 0; i < length; i++) {
        double room = room_on(state, state->list[i]);
        full = room < amount ? i : full;
        amount = room < amount ? room : amount;
    }
    for (size_t i = 0; i < length; i++) {
        uint32_t way = state->list[i], e = mw_way_edge(way);
        double sign = mw_way_sign(way), weight = state->problem->graph->weights[e];
        bool fills = room_on(state, way) <= amount;
        flows(state)[e] = fills ? sign * weight : flows(state)[e] + sign * amount;
    }
    state->paths++;
    state->sent += amount;
    return full;
}

/* Sends flow from a source to any sink along rising depths, until it is blocked. */
static void send(State *state, uint32_t source)
{
    const MwGraph *graph = state->problem->graph;
    const MwAdjacency *adjacency = state->adjacency;
    Node *nodes = state->nodes;
    size_t length = 0;
    for (uint32_t v = source; !mw_interrupted;) {
        if (nodes[v].arc == adjacency->start[v + 1]) {
            if (!length)
                return;
            v = mw_way_tail(graph, state->list[--length]);
            nodes[v].arc++;
            continue;
        }
        MwArc arc = adjacency->arcs[nodes[v].arc];
        uint32_t depth = nodes[arc.node].depth;
        bool is_sink = depth && depth != OUTSIDE && state->problem->fixed[arc.node];
        if ((!is_sink && depth != nodes[v].depth + 1) || !(room_on(state, arc.way) > 0)) {
            nodes[v].arc++;
            continue;
        }
        state->list[length++] = arc.way;
        v = arc.node;
        if (is_sink) {
            length = augment(state, length);
            v = mw_way_tail(graph, state->list[length]);
        }
    }
}

/* Brings the group within its known values. Tells whether those differ, and then sets the
 * threshold. */
static bool narrow(State *state, Group group)
{
    double *x = values(state), least = INFINITY, most = -INFINITY, sum = 0, known = 0;
    for (size_t i = 0; i < group.count; i++) {
        uint32_t v = group.nodes[i];
        if (!state->problem->fixed[v])
            continue;
        least = mw_lesser(x[v], least);
        most = mw_greater(x[v], most);
        sum += x[v];
        known++;
    }
    for (size_t i = 0; i < group.count; i++)
        x[group.nodes[i]] = mw_within(x[group.nodes[i]], least, most);
    state->threshold = least < sum / known && sum / known < most ? sum / known : least;
    return least < most;
}

/* The nodes that were not reached come first, and are the next group. */
static void split(State *state, Group group)
{
    size_t low = 0, high = 0;
    for (size_t i = 0; i < group.count; i++) {
        uint32_t v = group.nodes[low] = state->list[high] = group.nodes[i];
        low += state->nodes[v].depth == UNREACHED;
        high += state->nodes[v].depth != UNREACHED;
    }
    memcpy(group.nodes + low, state->list, high * sizeof *group.nodes);
    state->ends[state->at.waiting++] = (uint32_t)(state->at.first + low);
}

static void run_phase(State *state, Group group)
{
    bool found = search(state, group);
    for (size_t i = 0; found && i < group.count; i++)
        if (state->nodes[group.nodes[i]].depth == 0)
            send(state, group.nodes[i]);
    if (!found && !mw_interrupted)
        split(state, group);
    for (size_t i = 0; i < group.count; i++)
        state->nodes[group.nodes[i]].depth = OUTSIDE;
}

static bool step(State *state, MwError *err)
{
    size_t n = state->problem->graph->nodes;
    Place *at = &state->at;
    if (!at->waiting) {
        for (uint32_t v = 0; v < n; v++)
            state->order[v] = v;
        state->ends[at->waiting++] = (uint32_t)n;
    }
    while (at->waiting && (at->visits < n || !n)) {
        Group group = {state->order + at->first, state->ends[at->waiting - 1] - at->first};
        if (narrow(state, group))
            run_phase(state, group);
        else
            at->first = state->ends[--at->waiting];
        if (at->waiting && !mw_interrupt_check(err))
            return false;
        at->visits += group.count;
    }
    *at = at->waiting ? (Place){at->column, at->first, at->waiting, 0}
                      : (Place){.column = at->column + 1};
    return true;
}

static bool advance(void *data, MwBatch *batch, MwError *err)
{
    State *state = data;
    size_t cols = state->problem->start.cols;
    for (; batch->done < batch->count && state->at.column < cols; batch->done++) {
        state->paths = 0;
        state->sent = 0;
        if (!step(state, err))
            return false;
    }
    batch->test = batch->finished = state->at.column == cols;
    return true;
}

static const void *answer(void *data, MW_UNUSED MwError *err)
{
    return &((State *)data)->answer;
}

static void iterate(void *data, MwFrame *frame)
{
    State *state = data;
    mw_inpaint_frame(state->problem, "path", state->answer.x, frame);
}

static void show(void *data, MwFrame *frame)
{
    const State *state = data;
    if (state->paths)
        frame->working = (MwWorking){"flow ← flow + {} along {} shortest paths; the cut is at {}",
                                     {state->sent, (double)state->paths, state->threshold}};
    else
        frame->working =
            (MwWorking){"no path is left, so the cut at {} is least", {state->threshold}};
}

const MwMethod mw_inpaint_cuts = {
    .name = "auto",
    .rule = "a minimum cut between the high and low known values, then within each side",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = show,
    .clone = clone,
    .free = release,
};
