#include "interp/builtins/flow_text.h"

#include "core/flow/maxflow.h"
#include "core/flow/multiflow.h"
#include "core/linalg/vector.h"
#include "interp/builtins/solver.h"
#include "interp/lang/display_layout.h"

enum { NAMED_EDGES = 3, LONGEST_ID = 16 };

/* How much an edge matters to a run's proof. */
typedef double Importance(const MwRun *run, uint32_t edge);

static void put_node(MwText *out, const MwGraph *graph, uint32_t node)
{
    char room[MW_NUMBER_SIZE];
    mw_show_text(out, mw_graph_id(graph, node, room), LONGEST_ID);
}

/* "5 edges: 1→2, 4→3, 7→9, …", the most important first, and by the file's own ids. */
static void put_edges(MwText *out, const MwRun *run, const MwGraph *graph, Importance *importance)
{
    uint32_t best[NAMED_EDGES + 1];
    size_t count = 0;
    for (uint32_t e = 0; e < graph->edges; e++) {
        double size = importance(run, e);
        if (!(size > 0))
            continue;
        size_t i = mw_size_min(count++, NAMED_EDGES);
        for (; i && importance(run, best[i - 1]) < size; i--)
            best[i] = best[i - 1];
        best[i] = e;
    }
    mw_text_printf(out, "%zu edge%s", count, mw_plural(count));
    for (size_t i = 0; i < mw_size_min(count, NAMED_EDGES); i++) {
        mw_text_put(out, i ? ", " : ": ");
        put_node(out, graph, graph->from[best[i]]);
        mw_text_put(out, graph->directed ? "→" : "–");
        put_node(out, graph, graph->to[best[i]]);
    }
    mw_text_put(out, count > NAMED_EDGES ? ", …" : "");
}

static void put_use(MwText *out, const MwGraph *graph, const double *load)
{
    size_t used = 0, full = 0;
    for (size_t e = 0; e < graph->edges; e++) {
        used += load[e] > 0;
        full += load[e] >= 0.99;
    }
    mw_text_printf(out, "%zu of %zu edge%s, %zu of them at least 99%% full", used, graph->edges,
                   mw_plural(graph->edges), full);
}

static void summarise_flow(MwText *out, const MwRun *run, const MwGraph *graph, const double *load)
{
    mw_summary_bounds(out, &run->certificate);
    mw_summary_label(out, "flow");
    mw_text_put(out, "on ");
    put_use(out, graph, load);
}

static void explain_flow(MwText *out, const MwRun *run, const MwGraph *graph, const double *load)
{
    mw_text_put(out, "The flow uses ");
    put_use(out, graph, load);
    mw_text_printf(
        out, ".\n  It keeps within every capacity and is conserved, up to a violation of %s.\n",
        MW_SHORT(run->certificate.violation));
    if (graph->zones)
        mw_text_printf(out, "  None of it passes through the zones 1 to %u.\n", graph->zones);
}

static void conclude(MwText *out, const MwRun *run)
{
    mw_text_printf(out, "So the optimum lies in [%s, %s].\n", MW_SHORT(run->certificate.lower),
                   MW_SHORT(run->certificate.upper));
}

/* --- maxflow --- */

static double crossing(const MwRun *run, uint32_t edge)
{
    return mw_maxflow_crossing(run->problem, ((const MwFlowCut *)run->answer)->side, edge);
}

void mw_maxflow_summarise(const MwRun *run, MwText *out)
{
    const MwGraph *graph = ((const MwMaxflow *)run->problem)->graph;
    summarise_flow(out, run, graph, ((const MwFlowCut *)run->answer)->load);
    mw_summary_label(out, "cut");
    put_edges(out, run, graph, crossing);
}

void mw_maxflow_explain(const MwRun *run, MwText *out)
{
    const MwMaxflow *problem = run->problem;
    const MwFlowCut *answer = run->answer;
    size_t inside = 0;
    for (size_t v = 0; v < problem->graph->nodes; v++)
        inside += answer->side[v];
    explain_flow(out, run, problem->graph, answer->load);
    mw_text_printf(out, "  It brings lower = %s from the source to the sink.\n",
                   MW_SHORT(run->certificate.lower));
    mw_text_printf(out,
                   "The cut has %zu of the %zu nodes, with the source and without the sink.\n"
                   "  Any flow must leave it, by ",
                   inside, problem->graph->nodes);
    put_edges(out, run, problem->graph, crossing);
    mw_text_printf(out, "\n  Their capacities add up to upper = %s.\n",
                   MW_SHORT(run->certificate.upper));
    conclude(out, run);
}

/* --- multiflow --- */

static double volume_of(const MwRun *run, uint32_t edge)
{
    const MwRouting *routing = run->answer;
    return routing->problem->graph->weights[edge] * routing->lengths[edge];
}

void mw_multiflow_summarise(const MwRun *run, MwText *out)
{
    const MwRouting *routing = run->answer;
    const MwMultiflow *problem = routing->problem;
    size_t rows = problem->table.rows;
    summarise_flow(out, run, problem->given, routing->load);
    mw_summary_label(out, "goal");
    mw_text_printf(out, "%s, for %zu demand%s", problem->total ? "total" : "concurrent", rows,
                   mw_plural(rows));
    if (problem->stranded)
        mw_text_printf(out, ", %zu with no route", problem->stranded);
    mw_summary_label(out, "lengths");
    mw_text_put(out, "on ");
    put_edges(out, run, problem->given, volume_of);
}

static void explain_lengths(MwText *out, const MwRun *run)
{
    const MwRouting *routing = run->answer;
    const MwGraph *graph = routing->problem->given;
    double volume = mw_vector_dot(graph->weights, routing->lengths, graph->edges);
    double upper = run->certificate.upper;
    mw_text_put(out, "The lengths fall on ");
    put_edges(out, run, graph, volume_of);
    mw_text_printf(out, "\n  The network has room for Σ capacity·length = %s.\n", MW_SHORT(volume));
    if (routing->problem->total)
        mw_text_printf(
            out,
            "  A unit routed takes at least 1 of that, less what its shortest route lacks of 1.\n"
            "  That comes to Σ amount·max(0, 1 − distance) = %s, and the sum is upper = %s.\n",
            MW_SHORT(upper - volume > run->certificate.rounding ? upper - volume : 0),
            MW_SHORT(upper));
    else
        mw_text_printf(out,
                       "  Even on their shortest routes the demands take Σ amount·distance = 1,\n"
                       "  so at most upper = %s times them fits.\n",
                       MW_SHORT(upper));
}

void mw_multiflow_explain(const MwRun *run, MwText *out)
{
    const MwRouting *routing = run->answer;
    const MwMultiflow *problem = routing->problem;
    if (problem->stranded)
        mw_text_printf(out, "In this network %s.\n", problem->warning);
    if (!problem->count) {
        if (!problem->stranded)
            mw_text_printf(out, "No demand needs a route, so %s.\n",
                           problem->total ? "nothing is routed" : "any multiple of them fits");
        return;
    }
    explain_flow(out, run, problem->given, routing->load);
    mw_text_printf(out,
                   problem->total ? "  It routes lower = %s, and no demand beyond its amount.\n"
                                  : "  It routes at least lower = %s times each demand.\n",
                   MW_SHORT(run->certificate.lower));
    if (isfinite(run->certificate.upper))
        explain_lengths(out, run);
    conclude(out, run);
}
