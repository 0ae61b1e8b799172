#include "core/prox/variation.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/denoise/edges.h"
#include "core/denoise/tv.h"
#include "core/graph/generate.h"
#include "core/prox/algebra.h"
#include "core/prox/chain.h"
#include "core/prox/functions.h"

static bool denoise(const MwGraph *graph, MwPoint x, double gamma, double *p, MwError *err)
{
    return graph && mw_tv_solve(graph, x.at, gamma, 1e-13, p, err);
}

/* --- Along the columns, the rows, or both --- */

enum { COLUMNS = 1, ROWS = 2 };

static const MwConvexKind columns_kind, rows_kind;

static unsigned ways_of(const MwConvex *f)
{
    return f->kind == &columns_kind ? COLUMNS : f->kind == &rows_kind ? ROWS : COLUMNS | ROWS;
}

bool mw_tv_is_chains(const MwConvex *f)
{
    return f->kind == &mw_tv_kind || mw_tv_is_part(f) || f->kind == &mw_ordered_kind;
}

bool mw_tv_is_part(const MwConvex *f)
{
    return f->kind == &columns_kind || f->kind == &rows_kind;
}

size_t mw_tv_gap_before(const MwConvex *f, MwPoint shape, size_t i)
{
    return f->kind == &rows_kind ? (i >= shape.rows ? shape.rows : 0) : i % shape.rows != 0;
}

/* Adds up |x[i] − x[i − gap]| from `first` up to `end`, and its subgradient unless g is NULL. */
static double add_jumps(const double *x, size_t first, size_t end, size_t gap, double *g)
{
    double sum = 0;
    for (size_t i = first + gap; i < end; i++)
        sum += fabs(x[i] - x[i - gap]);
    for (size_t i = first + gap; g && i < end; i++) {
        double sign = (x[i] > x[i - gap]) - (x[i] < x[i - gap]);
        g[i] += sign;
        g[i - gap] -= sign;
    }
    return sum;
}

static double vary(const MwConvex *f, MwPoint x, double *g)
{
    double sum = ways_of(f) & ROWS ? add_jumps(x.at, 0, x.n, x.rows, g) : 0;
    for (size_t first = 0; ways_of(f) & COLUMNS && first < x.n; first += x.rows)
        sum += add_jumps(x.at, first, first + x.rows, 1, g);
    return sum;
}

static bool tv_value(const MwConvex *f, MwPoint x, double *value, MW_UNUSED MwError *err)
{
    *value = vary(f, x, NULL);
    return true;
}

static bool tv_grad(const MwConvex *f, MwPoint x, double *g, MW_UNUSED MwError *err)
{
    memset(g, 0, x.n * sizeof *g);
    vary(f, x, g);
    return true;
}

static bool columns_prox(MW_UNUSED const MwConvex *f, MwPoint x, double gamma, double *p,
                         MwError *err)
{
    double *work = mw_buffer_new(mw_chain_work(x.rows), err);
    if (!work)
        return false;
    bool ok = true;
    for (size_t first = 0; ok && first < x.n; first += x.rows)
        ok = mw_chain_prox_long(x.rows, x.at + first, NULL, gamma, p + first, work, err) &&
             mw_interrupt_check(err);
    mw_buffer_release(work);
    return ok;
}

static bool rows_prox(MW_UNUSED const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    size_t rows = x.rows, cols = x.n / rows;
    double *row = mw_buffer_new(cols + mw_chain_work(cols), err);
    if (!row)
        return false;
    for (size_t i = 0; i < rows && !mw_interrupted; i++) {
        for (size_t j = 0; j < cols; j++)
            row[j] = x.at[i + j * rows];
        mw_chain_prox(cols, row, NULL, gamma, row, row + cols);
        for (size_t j = 0; j < cols; j++)
            p[i + j * rows] = row[j];
    }
    mw_buffer_release(row);
    return mw_interrupt_check(err);
}

static bool tv_prox(const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    if (x.rows == x.n)
        return columns_prox(f, x, gamma, p, err);
    MwGraph *grid = mw_graph_grid(x.rows, x.n / x.rows, err);
    bool ok = denoise(grid, x, gamma, p, err);
    mw_graph_release(grid);
    return ok;
}

static bool tv_open(MW_UNUSED const MwConvex *f, MwPoint shape, MwConvex **pieces, MwError *err)
{
    if (shape.rows == shape.n)
        return true;
    MwConvex *columns = mw_convex_new(&columns_kind, err), *rows = mw_convex_new(&rows_kind, err);
    *pieces = columns && rows ? mw_convex_add(columns, rows, err) : NULL;
    mw_convex_release(columns);
    mw_convex_release(rows);
    return *pieces != NULL;
}

static const MwConvexKind columns_kind = {"tv", MW_NORM, tv_value, tv_grad, .prox = columns_prox};
static const MwConvexKind rows_kind = {"tv", MW_NORM, tv_value, tv_grad, .prox = rows_prox};
const MwConvexKind mw_tv_kind = {"tv", MW_NORM, tv_value, tv_grad, tv_prox, .open = tv_open};

/* --- Entries in order: `number` is 1 if they rise, and −1 if they fall. --- */

static bool ordered_value(const MwConvex *f, MwPoint x, double *value, MW_UNUSED MwError *err)
{
    bool holds = true;
    for (size_t i = 1; i < x.n; i++)
        holds &= f->number * (x.at[i] - x.at[i - 1]) >= 0;
    *value = holds ? 0 : INFINITY;
    return true;
}

/* Pools adjacent violators (Ayer and others, 1955). The pools' means are stacked in p. */
static bool ordered_project(const MwConvex *f, MwPoint x, MW_UNUSED double gamma, double *p,
                            MwError *err)
{
    double *sizes = mw_buffer_new(x.n, err);
    if (!sizes)
        return false;
    size_t pools = 0;
    for (size_t i = 0; i < x.n; i++) {
        double mean = f->number * x.at[i], size = 1;
        for (; pools && p[pools - 1] >= mean; pools--) {
            double share = sizes[pools - 1] / (size + sizes[pools - 1]);
            size += sizes[pools - 1];
            mean += share * p[pools - 1] - share * mean;
        }
        p[pools] = mean;
        sizes[pools++] = size;
    }
    for (size_t end = x.n; pools-- > 0;) {
        double mean = f->number * p[pools];
        for (size_t first = end - (size_t)sizes[pools]; end > first;)
            p[--end] = mean;
    }
    mw_buffer_release(sizes);
    return true;
}

const MwConvexKind mw_ordered_kind = {"the order",
                                      MW_IS_SET | MW_IS_NONNEGATIVE | MW_IS_HOMOGENEOUS,
                                      ordered_value, .prox = ordered_project};

MwConvex *mw_set_ordered(bool rises, MwError *err)
{
    MwConvex *f = mw_convex_new(&mw_ordered_kind, err);
    if (f)
        f->number = rises ? 1 : -1;
    return f;
}

/* --- On a graph. Methods see l1 or sqnorm of the weighted differences. --- */

/* A row for each edge, and at least one. A node's arcs are in the order of their edges. */
static MwMap *differences(const MwGraph *graph, bool roots, MwError *err)
{
    const MwAdjacency *arcs = mw_graph_arcs(graph, MW_EITHER_WAY, err);
    MwSparse *d =
        arcs ? mw_sparse_new(mw_size_max(graph->edges, 1), graph->nodes, 2 * graph->edges, err)
             : NULL;
    size_t count = 0;
    for (size_t v = 0; d && v < graph->nodes && !mw_interrupted; d->start[++v] = count)
        for (size_t k = arcs->start[v]; k < arcs->start[v + 1]; k++) {
            MwArc arc = arcs->arcs[k];
            double weight = graph->weighted ? graph->weights[mw_way_edge(arc.way)] : 1;
            d->row[count] = mw_way_edge(arc.way);
            d->value[count] = mw_way_sign(arc.way) * (roots ? sqrt(weight) : weight);
            count += arc.node != v && weight > 0;
        }
    return mw_map_new((MwMatrix){0}, d ? mw_sparse_finish(d, err) : NULL, err);
}

/* The matrix costs as much as dozens of values, so it is made on first use. It is borrowed. */
static const MwConvex *composition_of(const MwConvex *f, MwError *err)
{
    MwOnGraph *on = f->cache;
    if (on->composition)
        return on->composition;
    bool squares = f->kind == &mw_dirichlet_kind;
    MwMap *map = differences(on->graph, squares, err);
    MwConvex *outer = map ? mw_convex_new(squares ? &mw_sqdist_kind : &mw_l1_kind, err) : NULL;
    if (outer && mw_matrix_filled(&outer->a, 1, 1, 0, err) &&
        (on->composition = mw_convex_compose(outer, map, NULL, err)))
        on->composition->name = f->kind->name;
    mw_convex_release(outer);
    mw_map_release(map);
    return on->composition;
}

/* The composition scales before it subtracts, so it may still have a value where a jump overflows.
 */
static bool graph_value(const MwConvex *f, MwPoint x, double *value, MwError *err)
{
    MwEdges edges = mw_edges_of(mw_convex_graph(f), 1, NULL);
    bool squares = f->kind == &mw_dirichlet_kind;
    *value = mw_edge_kernels.vary(&edges, x.at, squares) / (squares ? 2 : 1);
    if (isfinite(*value))
        return true;
    const MwConvex *composition = composition_of(f, err);
    return composition && mw_convex_value(composition, x, value, err);
}

static bool graph_grad(const MwConvex *f, MwPoint x, double *g, MwError *err)
{
    const MwConvex *composition = composition_of(f, err);
    return composition && mw_convex_grad(composition, x, g, err);
}

static bool graph_tv_prox(const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    return denoise(mw_convex_graph(f), x, gamma, p, err);
}

static bool dirichlet_prox(const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    const MwConvex *composition = composition_of(f, err);
    return composition && mw_convex_prox(composition, x, gamma, p, err);
}

static bool graph_open(const MwConvex *f, MW_UNUSED MwPoint shape, MwConvex **pieces, MwError *err)
{
    const MwConvex *composition = composition_of(f, err);
    return composition && (*pieces = mw_convex_share(composition));
}

static void leave_graph(void *cache)
{
    MwOnGraph *on = cache;
    mw_graph_release(on->graph);
    mw_convex_release(on->composition);
    mw_pool_give(on, sizeof *on);
}

const MwConvexKind mw_graph_tv_kind = {"tv",
                                       MW_NORM,
                                       graph_value,
                                       graph_grad,
                                       graph_tv_prox,
                                       .open = graph_open,
                                       .free_cache = leave_graph};
const MwConvexKind mw_dirichlet_kind = {"dirichlet",
                                        MW_SMOOTH | MW_IS_QUADRATIC | MW_IS_NONNEGATIVE,
                                        graph_value,
                                        graph_grad,
                                        dirichlet_prox,
                                        .open = graph_open,
                                        .free_cache = leave_graph};

MwConvex *mw_function_on_graph(const MwConvexKind *kind, MwGraph *graph, MwError *err)
{
    MwConvex *f =
        graph->nodes || mw_fail(err, "the graph has no nodes") ? mw_convex_new(kind, err) : NULL;
    MwOnGraph *on = f ? mw_pool_take(sizeof *on, err) : NULL;
    if (on) {
        *on = (MwOnGraph){mw_graph_share(graph), NULL};
        f->cache = on;
        f->size = graph->nodes;
    }
    return mw_convex_keep_if(on != NULL, f);
}
