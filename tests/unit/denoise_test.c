#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/denoise/fuse.h"
#include "core/denoise/levels.h"
#include "core/denoise/tree.h"
#include "core/denoise/tv.h"
#include "core/denoise/walk.h"
#include "core/graph/generate.h"
#include "core/prox/chain.h"
#include "tests/unit/linalg_support.h"

enum { MOST = 600 };

static double y[MOST], x[MOST], weights[MOST], flow[4 * MOST], work[5 * MOST + 4];

/* Ties, and weights from none to overwhelming. */
static void draw_data(MwRandom *random, size_t n)
{
    static const double scales[] = {0, 1e-9, 0.3, 1, 1, 1, 4, 1e200};
    bool whole = mw_random_below(random, 2);
    for (size_t i = 0; i < n; i++) {
        y[i] = whole ? (double)mw_random_below(random, 4) : mw_random_normal(random);
        weights[i] = scales[mw_random_below(random, MW_COUNT(scales))];
    }
}

START_TEST(the_chain_proxes_meet_their_optimality_conditions)
{
    MwRandom random = seeded(1);
    size_t wrong = 0;
    for (size_t trial = 0; trial < 2000; trial++) {
        size_t n = 1 + mw_random_below(&random, 40);
        draw_data(&random, n);
        weights[n - 1] = 0;
        memcpy(x, y, n * sizeof *x);
        mw_chain_prox(n, x, weights, 0.7, x, work);
        double sum = 0;
        for (size_t i = 0; i < n; i++) {
            double bound = 0.7 * weights[i], jump = i + 1 < n ? x[i] - x[i + 1] : 0;
            sum += y[i] - x[i];
            wrong += !(fabs(sum) <= bound + 1e-10);
            wrong += fabs(jump) > 1e-10 && !(fabs(sum - copysign(bound, jump)) <= 1e-10);
        }
        mw_chain_smooth(n, y, weights, 0.7, x, work);
        sum = 0;
        for (size_t i = 0; i < n; i++) {
            double stiffness = 0.7 * weights[i], jump = i + 1 < n ? x[i] - x[i + 1] : 0;
            sum += y[i] - x[i];
            wrong += !(fabs(sum - stiffness * jump) <= 1e-12 * (1 + stiffness));
        }
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

/* A random tree, and then edges that may repeat or be loops. */
static MwGraph *draw_graph(MwRandom *random, size_t n, size_t extra, bool weighted)
{
    MwError err;
    MwGraph *graph = mw_graph_new(n, true, &err);
    for (size_t e = 1; e < n + extra; e++) {
        size_t u = e < n ? e : mw_random_below(random, n);
        size_t v = mw_random_below(random, mw_size_min(e, n));
        ck_assert(mw_graph_add(graph, u, v, weighted ? fmin(weights[e % n], 1e3) : 1, &err));
    }
    return graph;
}

static double relative_gap(const MwGraph *graph, double lambda, MwTvAnswer answer)
{
    double upper = 0, lower = 0, rest[MOST];
    memcpy(rest, y, sizeof rest);
    for (size_t e = 0; e < graph->edges; e++) {
        if (!(fabs(answer.flow[e]) <= lambda * graph->weights[e]))
            return INFINITY;
        upper +=
            lambda * graph->weights[e] * fabs(answer.x[graph->from[e]] - answer.x[graph->to[e]]);
        rest[graph->from[e]] -= answer.flow[e];
        rest[graph->to[e]] += answer.flow[e];
    }
    for (size_t v = 0; v < graph->nodes; v++) {
        upper += (answer.x[v] - y[v]) * (answer.x[v] - y[v]) / 2;
        lower += (y[v] * y[v] - rest[v] * rest[v]) / 2;
    }
    return (upper - lower) / (upper + 1e-3);
}

START_TEST(one_step_solves_a_tree)
{
    MwRandom random = seeded(2);
    MwError err;
    for (size_t trial = 0; trial < 300; trial++) {
        size_t n = 1 + mw_random_below(&random, 100);
        draw_data(&random, n);
        MwGraph *graph = draw_graph(&random, n, 0, trial % 2);
        MwEdges edges = mw_edges_of(graph, 0.5, memset(flow, 0, sizeof flow));
        ck_assert(mw_tree_step(graph, &edges, memcpy(x, y, sizeof x), &err));
        ck_assert_double_le(relative_gap(graph, 0.5, (MwTvAnswer){x, flow}), 1e-8);
        mw_graph_release(graph);
    }
}
END_TEST

static void apply_flows(const MwGraph *graph)
{
    memcpy(x, y, sizeof x);
    for (size_t e = 0; e < graph->edges; e++) {
        x[graph->from[e]] -= flow[e];
        x[graph->to[e]] += flow[e];
    }
}

START_TEST(cuts_are_exact_from_any_flows)
{
    MwRandom random = seeded(9);
    MwError err;
    for (size_t trial = 0; trial < 400; trial++) {
        size_t n = 2 + mw_random_below(&random, 150);
        draw_data(&random, n);
        MwGraph *graph = draw_graph(&random, n, mw_random_below(&random, 3 * n), trial % 2);
        MwEdges edges = mw_edges_of(graph, exp(2 * mw_random_normal(&random) - 1), flow);
        for (size_t e = 0; e < graph->edges; e++)
            flow[e] = mw_edges_bound(&edges, e) *
                      mw_clamp_size((double)(trial % 3) * mw_random_normal(&random), 1);
        apply_flows(graph);
        bool is_exact;
        double first = flow[0];
        ck_assert(mw_levels_solve(graph, &edges, x, 1, &is_exact, &err));
        ck_assert(!is_exact && flow[0] == first);
        ck_assert(mw_levels_solve(graph, &edges, x, 1000 * (double)n, &is_exact, &err) && is_exact);
        apply_flows(graph);
        uint32_t leader[MOST], size[MOST];
        mw_fuse(&(MwFusion){n, leader, size, work}, &edges, x, 0);
        ck_assert_double_le(relative_gap(graph, edges.lambda, (MwTvAnswer){work, flow}), 1e-8);
        mw_graph_release(graph);
    }
}
END_TEST

START_TEST(rounds_close_the_gap_on_graphs_and_grids)
{
    MwRandom random = seeded(3);
    MwError err;
    for (size_t trial = 0; trial < 150; trial++) {
        size_t rows = 1 + mw_random_below(&random, 40), cols = 1 + mw_random_below(&random, 14);
        size_t n = rows * cols;
        draw_data(&random, n);
        MwGraph *graph = trial % 3
                             ? draw_graph(&random, n, mw_random_below(&random, 3 * n), trial % 2)
                             : mw_graph_grid(rows, cols, &err);
        for (size_t k = 0; k < 3; k++) {
            double lambda = exp(2 * mw_random_normal(&random) - 1);
            draw_data(&random, n);
            MwTv *tv = mw_tv_new(graph, y, lambda, &err);
            MwBatch batch = {.count = MW_TV_MOST_ROUNDS, .eps = 1e-9};
            ck_assert(mw_tv_advance(tv, &batch, &err));
            ck_assert(mw_tv_solve(graph, y, lambda, 1e-9, x, &err));
            MwTvAnswer answer = {x, mw_tv_answer(tv).flow};
            ck_assert_double_le(relative_gap(graph, lambda, answer), 1e-8);
            mw_tv_free(tv);
        }
        mw_graph_release(graph);
    }
}
END_TEST

static bool is_on_path(const MwWalk *walk, size_t length, uint32_t node)
{
    for (size_t i = 0; i <= length; i++)
        if (walk->nodes[i] == node)
            return true;
    return false;
}

START_TEST(a_walk_is_cut_just_before_each_repeat)
{
    MwRandom random = seeded(4);
    MwError err;
    MwWalk walk;
    MwGraph *graph = draw_graph(&random, 12, 20, false);
    ck_assert(mw_walk_init(&walk, graph, 60, &err));
    size_t wrong = 0;
    for (size_t length = 1; length <= 60; length++) {
        size_t total = 0;
        mw_walk_start(&walk, length, &random);
        for (uint32_t cut = walk.next.way; mw_walk_next_path(&walk, &random); cut = walk.next.way) {
            wrong += walk.length == 0 || walk.ways[0] != cut;
            for (size_t i = 0; i < walk.length; i++)
                wrong += mw_way_tail(graph, walk.ways[i]) != walk.nodes[i] ||
                         mw_way_tail(graph, walk.ways[i] ^ 1) != walk.nodes[i + 1] ||
                         is_on_path(&walk, i, walk.nodes[i + 1]);
            total += walk.length;
            wrong += total < length && !is_on_path(&walk, walk.length, walk.next.node);
        }
        wrong += total != length;
    }
    ck_assert_uint_eq(wrong, 0);
    mw_walk_free(&walk);
    mw_graph_release(graph);
}
END_TEST

static double variation_on(const MwGraph *graph, size_t e)
{
    return graph->weights[e] * fabs(y[graph->from[e]] - y[graph->to[e]]);
}

/* E[TV(x, ξ)] = L/|E|·TV(x, G), within four standard errors, on a graph of uneven degrees. */
START_TEST(a_walk_has_its_share_of_the_variation)
{
    enum { LENGTH = 7, WALKS = 100000 };
    MwRandom random = seeded(5);
    MwError err;
    MwWalk walk;
    for (size_t v = 0; v < 15; v++) {
        y[v] = v ? mw_random_normal(&random) : 9;
        weights[v] = 1 + mw_random_uniform(&random);
    }
    MwGraph *graph = draw_graph(&random, 15, 8, true);
    ck_assert(mw_graph_add(graph, 3, 3, 1, &err) && mw_walk_init(&walk, graph, LENGTH, &err));
    double whole = 0, edges = 0, sum = 0, squares = 0;
    for (size_t e = 0; e < graph->edges; e++) {
        whole += variation_on(graph, e);
        edges += graph->from[e] != graph->to[e];
    }
    for (size_t k = 0; k < WALKS; k++) {
        double variation = 0;
        for (mw_walk_start(&walk, LENGTH, &random); mw_walk_next_path(&walk, &random);)
            for (size_t i = 0; i < walk.length; i++)
                variation += variation_on(graph, mw_way_edge(walk.ways[i]));
        sum += variation;
        squares += variation * variation;
    }
    double mean = sum / WALKS, error = sqrt((squares / WALKS - mean * mean) / WALKS);
    ck_assert_double_le(error, 0.003 * mean);
    ck_assert_double_eq_tol(mean, LENGTH / edges * whole, 4 * error);
    mw_walk_free(&walk);
    mw_graph_release(graph);
}
END_TEST

START_TEST(ctrl_c_stops_a_long_chain)
{
    MwError err;
    size_t n = (size_t)1 << 21;
    double *samples = mw_alloc(n + mw_chain_work(n), sizeof *samples, &err);
    samples[0] = 1;
    mw_interrupted = 1;
    ck_assert(!mw_chain_prox_long(n, samples, NULL, 1, samples, samples + n, &err));
    ck_assert_int_eq(err.kind, MW_ERROR_INTERRUPT);
    mw_interrupted = 0;
    mw_free(samples);
}
END_TEST

MW_SUITE("denoise", &ctrl_c_stops_a_long_chain, &the_chain_proxes_meet_their_optimality_conditions,
         &one_step_solves_a_tree, &cuts_are_exact_from_any_flows,
         &rounds_close_the_gap_on_graphs_and_grids, &a_walk_is_cut_just_before_each_repeat,
         &a_walk_has_its_share_of_the_variation);
