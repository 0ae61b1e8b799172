#include "core/denoise/seed.h"

#include <math.h>

#include "core/base/clamp.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/denoise/tv.h"
#include "core/graph/generate.h"
#include "core/prox/chain.h"

/* --- Strips --- */

typedef struct {
    size_t rows;
    bool runs_down; /* It is as long as a column. */
} Strip;

static size_t section_of(Strip strip, uint32_t node)
{
    return strip.runs_down ? node % (uint32_t)strip.rows : node / (uint32_t)strip.rows;
}

static bool is_along(Strip strip, const MwGraph *graph, size_t e)
{
    return (graph->to[e] - graph->from[e] == 1) == strip.runs_down;
}

/* By a sample: whether some stretch of edges has no jump that could fill an edge. Where all do, the
 * flat pieces are short, and sweeps settle them sooner than a chain is solved. */
static bool has_calm_stretch(const MwGraph *graph, double lambda, const double *x)
{
    enum { SAMPLES = 500, STRETCH = 32 };
    for (size_t first = 0; first < graph->edges; first += STRETCH + graph->edges / SAMPLES) {
        bool is_calm = true;
        for (size_t e = first; is_calm && e < mw_size_min(first + STRETCH, graph->edges); e++)
            is_calm = fabs(x[graph->from[e]] - x[graph->to[e]]) <= 2 * lambda;
        if (is_calm)
            return true;
    }
    return false;
}

bool mw_seed_strip(const MwGraph *graph, size_t rows, double lambda, double *x, double *flow,
                   MwError *err)
{
    if (!graph->weighted && !has_calm_stretch(graph, lambda, x))
        return true;
    size_t cols = graph->nodes / rows, n = mw_size_max(rows, cols);
    Strip strip = {rows, rows > cols};
    double *mean = mw_alloc(4 * n + mw_chain_work(n), sizeof *mean, err);
    if (!mean)
        return false;
    double *weights = mean + n, *level = weights + n, *flows = level + n;
    double share = 1 / (double)mw_size_min(rows, cols);
    for (uint32_t v = 0; v < graph->nodes && !mw_interrupted; v++)
        mean[section_of(strip, v)] += share * x[v];
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++)
        if (is_along(strip, graph, e))
            weights[section_of(strip, graph->from[e])] += share * graph->weights[e];
    bool ok = mw_chain_prox_long(n, mean, weights, lambda, level, flows + n, err) &&
              mw_chain_flows(n, mean, weights, lambda, level, flows, err);
    for (size_t e = 0; ok && e < graph->edges; e++) {
        size_t k = section_of(strip, graph->from[e]);
        if (!is_along(strip, graph, e) || weights[k] == 0)
            continue;
        double weight = graph->weights[e];
        flow[e] = mw_clamp_size(flows[k] * (weight / weights[k]), lambda * weight);
        x[graph->from[e]] -= flow[e];
        x[graph->to[e]] += flow[e];
    }
    mw_free(mean);
    return ok;
}

/* --- Halved images --- */

/* The means of blocks of 2×2. An odd last row or column is left out. */
static void halve(MwMatrix y, MwMatrix half)
{
    for (size_t j = 0; j < half.cols && !mw_interrupted; j++) {
        const double *left = mw_matrix_column(y, 2 * j), *right = left + y.rows;
        for (size_t i = 0; i < half.rows; i++)
            half.data[i + j * half.rows] =
                (left[2 * i] + left[2 * i + 1] + right[2 * i] + right[2 * i + 1]) / 4;
    }
}

/* The flow down from pixel (i, j), or rightward, or 0 if the grid has no such edge. */
MW_INLINE double flow_from(MwMatrix grid, const double *flow, size_t i, size_t j, bool is_down)
{
    bool has_down = i + 1 < grid.rows, has_right = j + 1 < grid.cols;
    if (i >= grid.rows || j >= grid.cols || !(is_down ? has_down : has_right))
        return 0;
    return flow[j * (2 * grid.rows - 1) + (has_right ? 2 * i : i) + (!is_down && has_down)];
}

/* A block weighs four pixels, and two edges lead to the next. So each of those gets twice the
 * coarse flow, and an edge within a block gets the mean of the two in line with it. */
static void spread(MwMatrix y, MwMatrix half, const double *coarse, double *flow)
{
    for (size_t j = 0; j < y.cols; j++)
        for (size_t i = 0; i < y.rows; i++) {
            size_t row = mw_size_min(i / 2, half.rows - 1), col = mw_size_min(j / 2, half.cols - 1);
            if (i + 1 < y.rows)
                *flow++ = flow_from(half, coarse, i / 2, col, true) +
                          flow_from(half, coarse, (i - 1) / 2, col, true);
            if (j + 1 < y.cols)
                *flow++ = flow_from(half, coarse, row, j / 2, false) +
                          flow_from(half, coarse, row, (j - 1) / 2, false);
        }
}

bool mw_seed_halved(MwMatrix y, double lambda, double *flow, MwError *err)
{
    MwMatrix half = {0};
    MwGraph *grid = mw_graph_grid(y.rows / 2, y.cols / 2, err);
    bool ok = grid && mw_matrix_new(&half, y.rows / 2, y.cols / 2, err);
    if (ok)
        halve(y, half);
    MwTv *tv = ok && mw_interrupt_check(err) ? mw_tv_new(grid, half.data, lambda / 2, err) : NULL;
    const double *coarse = tv ? mw_tv_rough_flows(tv, err) : NULL;
    if (coarse)
        spread(y, half, coarse, flow);
    mw_tv_free(tv);
    mw_matrix_release(&half);
    mw_graph_release(grid);
    return coarse;
}
