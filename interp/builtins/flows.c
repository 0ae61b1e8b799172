/* maxflow, multiflow and paths. */
#include <string.h>

#include "core/base/memory.h"
#include "core/base/nearest.h"
#include "core/base/span.h"
#include "core/flow/decompose.h"
#include "core/flow/maxflow.h"
#include "core/flow/multiflow.h"
#include "interp/builtins/flow_text.h"
#include "interp/builtins/graph_value.h"
#include "interp/builtins/solver.h"
#include "interp/tables/dataset.h"

/* A problem lives in a handle that users never see. */
static bool show_nothing(MW_UNUSED void *self, MW_UNUSED MwText *out, MW_UNUSED MwError *err)
{
    return true;
}

/* --- maxflow --- */

static const MwMethod *const maxflow_methods[] = {&mw_maxflow_auto, &mw_maxflow_mw};

static void free_maxflow(void *self)
{
    mw_graph_release(((MwMaxflow *)self)->graph);
    mw_free(self);
}

static const MwClass maxflow_class = {
    .name = "maxflow", .show = show_nothing, .free = free_maxflow};

/* The nodes on the source's side, or the edges that leave it. */
static MwValue cut_of(const MwRun *run, bool edges, MwError *err)
{
    const MwMaxflow *problem = run->problem;
    const bool *side = ((const MwFlowCut *)run->answer)->side;
    size_t count = edges ? problem->graph->edges : problem->graph->nodes, found = 0;
    uint32_t *members = mw_alloc_aligned(count, sizeof *members, err);
    if (!members)
        return MW_FAILED;
    for (uint32_t i = 0; i < count; i++)
        if (edges ? mw_maxflow_crossing(problem, side, i) > 0 : side[i])
            members[found++] = i;
    MwValue cut = mw_numbered_from_one(members, found, err);
    mw_free(members);
    return cut;
}

static MwValue shared_vector(const double *buffer, size_t count, MwError *err)
{
    return mw_value(mw_array_wrap(MW_VECTOR, (MwMatrix){count, 1, mw_buffer_share(buffer)}, err));
}

static bool maxflow_fields(const MwRun *run, MwRecord *fields, MwError *err)
{
    const MwFlowCut *answer = run->answer;
    size_t m = ((const MwMaxflow *)run->problem)->graph->edges;
    return mw_record_set(fields, "flow", shared_vector(answer->flow, m, err), err) &&
           mw_record_set(fields, "loads", shared_vector(answer->load, m, err), err) &&
           mw_record_set(fields, "cut", cut_of(run, false, err), err) &&
           mw_record_set(fields, "cut_edges", cut_of(run, true, err), err);
}

static const MwSolver maxflow_solver = {.kind = &mw_maxflow_kind,
                                        .fields = maxflow_fields,
                                        .summarise = mw_maxflow_summarise,
                                        .explain = mw_maxflow_explain};

/* `node` starts as the file's own. */
static bool read_end(const MwGraph *graph, MwValue given, const char *what, uint32_t *node,
                     MwError *err)
{
    if (!mw_is_nothing(given))
        return mw_node_of(graph, given, what, node, err);
    return *node != MW_NO_NODE || mw_fail(err, "%s is missing: write maxflow(g, s, t)", what);
}

static MwValue call_maxflow(const MwValue *args, MwError *err)
{
    MwGraph *graph = mw_as_graph(args[0]);
    MwMaxflow given = {graph, graph->source, graph->sink};
    const MwMethod *method =
        mw_method_find(args[3], maxflow_methods, MW_COUNT(maxflow_methods), err);
    if (!method || !read_end(graph, args[1], "the source", &given.source, err) ||
        !read_end(graph, args[2], "the sink", &given.sink, err))
        return MW_FAILED;
    if (given.source == given.sink)
        return mw_raise(err, "the source and the sink are the same node, %u", given.sink + 1);
    MwMaxflow *problem = mw_duplicate(&given, 1, sizeof given, err);
    if (!problem)
        return MW_FAILED;
    mw_graph_share(graph);
    MwTask task = {&maxflow_solver, method, problem, mw_handle_new(&maxflow_class, problem, err),
                   .eps = method == &mw_maxflow_mw ? 0.01 : 1e-9};
    return mw_solve(&task, args + 3, err);
}

static const char *maxflow_choice(const char *keyword, size_t i)
{
    return mw_method_choice(keyword, i, maxflow_methods, MW_COUNT(maxflow_methods));
}

/* --- multiflow --- */

static const MwMethod *const multiflow_methods[] = {&mw_multiflow_auto, &mw_multiflow_mw};
static const char *const goals[] = {"concurrent", "total"};

static void free_multiflow(void *self)
{
    mw_multiflow_free(self);
}

static const MwClass multiflow_class = {
    .name = "multiflow", .show = show_nothing, .free = free_multiflow};

static MwValue served_by_row(const MwRouting *routing, MwError *err)
{
    const MwMultiflow *problem = routing->problem;
    MwMatrix served;
    mw_matrix_filled(&served, problem->table.rows, 1, 0, err);
    for (size_t k = 0; served.data && k < problem->count; k++)
        served.data[problem->row[k]] = routing->served[k];
    return mw_value(mw_array_wrap(MW_VECTOR, served, err));
}

static bool multiflow_fields(const MwRun *run, MwRecord *fields, MwError *err)
{
    const MwRouting *routing = run->answer;
    size_t m = routing->problem->graph->edges;
    return mw_record_set(fields, "flow", shared_vector(routing->flow, m, err), err) &&
           mw_record_set(fields, "loads", shared_vector(routing->load, m, err), err) &&
           mw_record_set(fields, "lengths", shared_vector(routing->lengths, m, err), err) &&
           mw_record_set(fields, "served", served_by_row(routing, err), err);
}

static const MwSolver multiflow_solver = {.kind = &mw_multiflow_kind,
                                          .fields = multiflow_fields,
                                          .summarise = mw_multiflow_summarise,
                                          .explain = mw_multiflow_explain};

/* The roles of three named columns: a telling name takes its own, and the others go in order. */
static void find_roles(const MwArray *names, size_t column_of[static 3])
{
    static const char *const words[] = {"from source src origin",
                                        "to target dst dest destination sink",
                                        "amount demand volume trips"};
    bool taken[3] = {0};
    for (size_t role = 0; role < 3; role++) {
        size_t j = 0;
        while (j < 3 && !mw_span_is(mw_span_of(mw_chars(names->items[j])), words[role]))
            j++;
        if ((column_of[role] = j) < 3)
            taken[j] = true;
    }
    for (size_t j = 0, role = 0; j < 3; j++) {
        while (role < 3 && column_of[role] < 3)
            role++;
        if (!taken[j] && role < 3)
            column_of[role] = j;
    }
}

static bool read_demand_table(MwValue dataset, MwMatrix *table, MwError *err)
{
    MwNamedMatrix named;
    bool ok = mw_dataset_matrix(dataset, &named, err);
    if (ok && (named.numbers.cols != 3 || mw_is_nothing(named.column_names))) {
        *table = mw_matrix_share(named.numbers);
    } else if (ok && (ok = mw_matrix_new(table, named.numbers.rows, 3, err))) {
        size_t column_of[3];
        find_roles(mw_as_array(named.column_names), column_of);
        for (size_t role = 0; role < 3; role++)
            memcpy(mw_matrix_column(*table, role), mw_matrix_column(named.numbers, column_of[role]),
                   table->rows * sizeof(double));
    }
    mw_named_matrix_release(&named);
    return ok;
}

/* The numbers of a matrix or a table, which the caller releases. A vector of three is one row. */
static bool read_demands(MwValue given, MwMatrix *table, MwError *err)
{
    if (mw_dataset_table(given))
        return read_demand_table(given, table, err);
    *table = mw_matrix_share(mw_as_array(given)->matrix);
    if (table->rows == 3 && table->cols == 1)
        *table = (MwMatrix){1, 3, table->data};
    return true;
}

static MwValue call_multiflow(const MwValue *args, MwError *err)
{
    const MwMethod *method =
        mw_method_find(args[3], multiflow_methods, MW_COUNT(multiflow_methods), err);
    MwMatrix table;
    size_t goal;
    if (!method ||
        !mw_name_find(mw_chars(args[2]), goals, MW_COUNT(goals), sizeof *goals, "goal", &goal,
                      err) ||
        !read_demands(args[1], &table, err))
        return MW_FAILED;
    MwMultiflow *problem = mw_multiflow_new(mw_as_graph(args[0]), table, goal == 1, err);
    mw_matrix_release(&table);
    MwTask task = {&multiflow_solver, method, problem,
                   mw_handle_new(&multiflow_class, problem, err), .eps = 0.01};
    return mw_solve(&task, args + 3, err);
}

static const char *multiflow_choice(const char *keyword, size_t i)
{
    if (strcmp(keyword, "goal") == 0)
        return i < MW_COUNT(goals) ? goals[i] : NULL;
    return mw_method_choice(keyword, i, multiflow_methods, MW_COUNT(multiflow_methods));
}

/* --- paths --- */

typedef struct {
    MwDecomposition parts;
    const MwGraph *given;
    MwArray *list;
} Collector;

static bool collect(void *context, const uint32_t *ways, size_t count, double amount, MwError *err)
{
    Collector *c = context;
    MwValue path =
        mw_route_record(c->parts.graph, c->parts.root, ways, count, "amount", amount, err);
    return mw_array_push(c->list, path, err);
}

/* A route that was found from its destination. */
static bool collect_backward(void *context, const uint32_t *ways, size_t count, double amount,
                             MwError *err)
{
    Collector *c = context;
    uint32_t *turned = mw_alloc(count, sizeof *turned, err);
    for (size_t i = 0; turned && i < count; i++)
        turned[i] = ways[count - 1 - i] ^ !c->given->directed;
    bool ok = turned && mw_array_push(c->list,
                                      mw_route_record(c->given, mw_way_tail(c->given, turned[0]),
                                                      turned, count, "amount", amount, err),
                                      err);
    mw_free(turned);
    return ok;
}

static bool collect_maxflow(Collector *c, const MwRun *run, MwValue row, MwError *err)
{
    const MwMaxflow *problem = run->problem;
    if (!mw_is_nothing(row) && row.number != 1)
        return mw_fail(err, "a maximum flow has one demand, so write paths(r)");
    if (!mw_decomposition_init(&c->parts, problem->graph, problem->source, err))
        return false;
    memcpy(c->parts.flow, ((const MwFlowCut *)run->answer)->flow,
           problem->graph->edges * sizeof(double));
    return mw_decomposition_take(&c->parts, problem->sink, run->certificate.value, collect, c, err);
}

/* The origin's earlier demands take their paths first, so that all the calls add up to the flow. */
static bool collect_demand(Collector *c, const MwRouting *routing, MwValue row, MwError *err)
{
    const MwMultiflow *problem = routing->problem;
    if (mw_is_nothing(row))
        return mw_fail(err, "name a row k of the demands, as in paths(r, k)");
    if (row.number < 1 || row.number > (double)problem->table.rows)
        return mw_fail(err, "there is no demand %s among the %zu", MW_DIGITS(row.number),
                       problem->table.rows);
    size_t i = mw_as_count(row) - 1, o = 0;
    while (o < problem->origin_count && problem->origins[o] != mw_multiflow_end(problem, i, true))
        o++;
    if (o == problem->origin_count)
        return true;
    if (!mw_decomposition_init(&c->parts, problem->graph, problem->origins[o], err))
        return false;
    MwPathVisitor *visit = problem->is_backward[i] ? collect_backward : collect;
    c->given = problem->given;
    routing->add_flow(routing->state, o, c->parts.flow, routing->changed);
    for (size_t k = problem->first[o]; k < problem->first[o + 1] && problem->row[k] <= i; k++)
        if (!mw_decomposition_take(&c->parts, problem->to[k], routing->served[k],
                                   problem->row[k] == i ? visit : NULL, c, err))
            return false;
    return true;
}

static MwValue call_paths(const MwValue *args, MwError *err)
{
    const MwRun *run = mw_result_run(args[0]);
    if (run->kind != &mw_maxflow_kind && run->kind != &mw_multiflow_kind)
        return mw_raise(err, "this is a result of %s, not of maxflow or multiflow",
                        run->kind->name);
    Collector c = {.list = mw_list_new(0, err)};
    bool ok =
        c.list && (run->kind == &mw_maxflow_kind ? collect_maxflow(&c, run, args[1], err)
                                                 : collect_demand(&c, run->answer, args[1], err));
    mw_decomposition_free(&c.parts);
    if (ok)
        return mw_value(c.list);
    mw_release(mw_value(c.list));
    return MW_FAILED;
}

static const MwBuiltin builtins[] = {
    {
        .signature = "maxflow(g: graph, s: number|string|nothing = nothing, "
                     "t: number|string|nothing = nothing; " MW_SOLVER_OPTIONS ")",
        .help = "The most that can flow from s to t, with the weights as capacities: value, and by "
                "edge flow (negative against an undirected edge) and loads. The proof is the cut: "
                "the nodes on the source's side, and the cut_edges that leave it. s and t default "
                "to a max-flow file's. The method auto is exact; mw is Garg–Könemann's, with a "
                "default eps of 0.01.",
        .example = "r = maxflow(graph([1 2 5; 2 3 2; 1 3 1], directed=true), 1, 3)\n"
                   "r.value  # expect: 3\n"
                   "r.cut  # expect: [1, 2]",
        .call = call_maxflow,
        .choice = maxflow_choice,
    },
    {
        .signature = "multiflow(g: graph, demands: array|dataset; "
                     "goal: string = \"concurrent\", " MW_SOLVER_OPTIONS ")",
        .help = "Routes demands, rows [from to amount], within the weights as capacities. The "
                "value is the largest multiple of them all that fits or, for goal=\"total\", the "
                "most that can be routed with each up to its amount. By edge it gives flow, loads "
                "and the lengths that prove the upper bound; by demand, what is served. The "
                "methods are auto and mw, and the default eps is 0.01.",
        .example = "g = graph([1 2 10; 2 3 10], directed=true)\n"
                   "round(multiflow(g, [1 3 2; 2 3 3]).value)  # expect: 2",
        .call = call_multiflow,
        .choice = multiflow_choice,
    },
    {
        .signature = "paths(r: result, k: integer|nothing = nothing)",
        .help = "The paths that carry row k of a multiflow's demands, or a maxflow's flow: a list "
                "of records with nodes, edges and amount.",
        .example = "r = multiflow(graph([1 2 10; 2 3 10]), [1 2 4; 3 1 1])\n"
                   "paths(r, 2)[1].nodes  # expect: [3, 2, 1]",
        .call = call_paths,
    },
};

MW_TOPIC("Flows", builtins);
