/* l1 and a box that is the same for all entries may follow the variation. Their proxes keep the
 * entries in order, and so keep its subgradient (Friedman and others, 2007). */
#include "core/prox/swept.h"

#include <string.h>

#include "core/denoise/relax.h"
#include "core/graph/generate.h"
#include "core/linalg/vector.h"
#include "core/prox/functions.h"
#include "core/prox/graph_terms.h"
#include "core/prox/sets.h"
#include "core/prox/variation.h"

bool mw_swept_follows(const MwSummand *term, MW_UNUSED const void *context)
{
    const MwConvex *f = term->whole;
    return f->kind == &mw_l1_kind || (f->kind == &mw_box_kind && !f->size);
}

/* Sweeps crawl round a hub, whose edges each undo the one before. The columns of the differences
 * have an entry for each of a node's edges. */
static bool has_hub(const MwSparse *differences)
{
    enum { MOST_EDGES = 48 };
    size_t most = 0;
    for (size_t v = 0; v < differences->cols; v++)
        most = mw_size_max(most, differences->start[v + 1] - differences->start[v]);
    return most > MOST_EDGES ||
           most * differences->cols > 4 * (differences->cols + mw_sparse_count(differences));
}

const MwSummand *mw_swept_variation(const MwResolver *resolver, const MwConvex *objective)
{
    enum { FEWEST_NODES = 200 };
    if (!objective || resolver->shape.n < FEWEST_NODES)
        return NULL;
    const MwConvex *on_graph = mw_sum_find(objective, &mw_graph_tv_kind);
    const MwConvex *opened = on_graph ? ((const MwOnGraph *)on_graph->cache)->composition : NULL;
    const MwSummand *first = NULL;
    size_t parts = 0, boxes = 0, norms = 0;
    for (size_t k = 0; k < resolver->count; k++) {
        const MwSummand *term = resolver->terms[k];
        if (on_graph ? term->whole == opened : mw_tv_is_part(term->whole))
            first = !parts++ || term < first ? term : first;
        else if (mw_swept_follows(term, NULL))
            ++*(term->whole->kind == &mw_box_kind ? &boxes : &norms);
        else
            return NULL;
    }
    bool fits = first && parts == (on_graph ? 1 : 2) && boxes <= 1 && norms <= 1;
    return fits && !(first->map && has_hub(first->map->sparse)) ? first : NULL;
}

MwGraph *mw_swept_graph(const MwConvex *objective, MwPoint shape, MwError *err)
{
    const MwConvex *on_graph = mw_sum_find(objective, &mw_graph_tv_kind);
    return on_graph ? mw_graph_share(mw_convex_graph(on_graph))
                    : mw_graph_grid(shape.rows, shape.n / shape.rows, err);
}

/* A matrix's duals are what each entry sends along its column, and along its row. */
void mw_swept_duals(const MwSummand *term, const MwGraph *graph, double factor, const double *flow,
                    double *duals)
{
    duals += term->offset;
    if (term->map) {
        mw_vector_scale(duals, factor, flow, graph->edges);
        mw_flows_to_duals(graph, duals);
        return;
    }
    size_t n = graph->nodes, rows = term->shape.rows;
    double *along_rows = memset(duals + n, 0, rows * sizeof *duals);
    for (size_t top = 0; top < n; top += rows) {
        double above = 0;
        for (size_t v = top; v < top + rows; v++) {
            double down = v + 1 < top + rows ? factor * *flow++ : 0;
            duals[v] = down - above;
            above = down;
            if (v + rows < n) {
                along_rows[v] += factor * *flow;
                along_rows[v + rows] = -factor * *flow++;
            }
        }
    }
}

/* `carried` has room for a column. */
static void read_flows(const MwSummand *term, MwEdges edges, size_t n, double gamma,
                       const double *duals, double *carried)
{
    double *flow = edges.flow;
    duals += term->offset;
    if (term->map) {
        for (size_t e = 0; e < edges.count; e++)
            flow[e] = gamma * duals[e] * (edges.weights ? edges.weights[e] : 1);
        return;
    }
    size_t rows = term->shape.rows;
    for (size_t top = 0; top < n; top += rows) {
        double down = 0;
        for (size_t i = 0; i < rows; i++) {
            carried[i] = (top ? carried[i] : 0) + gamma * duals[n + top + i];
            down += gamma * duals[top + i];
            if (i + 1 < rows)
                *flow++ = down;
            if (top + rows < n)
                *flow++ = carried[i];
        }
    }
}

bool mw_swept_prox(const MwResolver *resolver, const double *x, double gamma, double *p,
                   double *duals, MwEffort *effort, MwError *err)
{
    const MwResolver *r = resolver;
    const MwSummand *term = r->terms[r->chained];
    size_t n = r->shape.n;
    double *denoised = r->room + n, *flow = denoised + n;
    MwEdges edges = mw_edges_of(r->graph, gamma * term->scale, flow);
    read_flows(term, edges, n, gamma, duals, denoised);
    mw_edges_apply(&edges, 0, edges.count, memcpy(denoised, x, n * sizeof *x));

    /* A step of the general iteration is worth so many sweeps, and moves the flows less far. */
    const double leeway = 3;
    double worth = r->grid_rows ? 16 : 3, length = mw_vector_norm2(x, n);
    MwRelaxing task = {effort->tolerance * length * leeway, .most = (size_t)worth * effort->steps,
                       .rounding = 1e-11 * length};
    if (!mw_relax(edges, n, r->grid_rows, denoised, flow + edges.count, &task, err))
        return false;
    effort->reached = task.moved == 0 ? 0 : task.moved / length / leeway;
    effort->made = 1 + task.sweeps / (size_t)worth;
    mw_swept_duals(term, r->graph, 1 / gamma, flow, duals);
    return mw_resolver_chain(r, denoised, gamma, p, duals, err);
}
