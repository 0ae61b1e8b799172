/* The default for multicommodity flow: the method of multipliers (Hestenes; Powell), on routes that
 * shortest-path trees supply. With multipliers y, an edge of capacity c and flow f has the price
 *
 *     l = max(0, y + ρ·(f − μ·c))
 *
 * For a total flow μ is 1. For a concurrent flow all the demands are routed once, and μ is the
 * congestion at which c·l has a fixed size. A step prices every origin's tree, which proves an
 * upper bound and gives each demand its cheapest routes. Then flow moves to cheaper routes, as in
 * traffic assignment, and once little is to be gained by that, y ← l. Scaling the flow down to the
 * capacities gives the lower bound. */
#include <math.h>
#include <string.h>

#include "core/base/bytes.h"
#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/flow/multiflow.h"
#include "core/flow/routes.h"
#include "core/linalg/vector.h"

enum {
    VECTORS = 6,
    MOST_IDLE_ROUNDS = 2,
    MOST_PASSES = 12,
    MOST_UPDATES = 2,
    ROUNDS_PER_SUM = 16,
    EARLY_ROUNDS = 12
};

static const double least_stiffness = 1, first_stiffness = 4, most_stiffness = 64;

/* While the gap is wide, new routes do more than further passes. */
static const double wide_gap = 0.01, most_early_effort = 4, most_effort = 16;

/* What steers a run. */
typedef struct {
    size_t rounds;
    double effort;     /* Grows while the gap hardly falls, and buys more passes. */
    double congestion; /* μ */
    double volume;     /* c·l, chosen so that prices are near 1 in any units. */
    double typical;    /* The price of a typical edge that has one. */
    double stiffness;  /* An overload by the share 1/stiffness adds a typical price. */
    double rise;       /* An edge's slope times its capacity. */
    double gap;        /* The least relative gap so far. */
    double paid;       /* About what all the demands pay together. */
    double waste;      /* What they would save on the shortest routes of the last trees. */
} Course;

typedef struct {
    const MwMultiflow *problem;
    MwRouting routing;
    MwRoutes routes, next; /* `next` is being built from `routes`, and then takes its place. */
    const MwAdjacency *inward;
    MwTraffic traffic;
    double *multipliers, *lengths;
    uint32_t *live; /* The edges of the routes or with a multiplier. No other has a price. */
    size_t live_count;
    Course course;

    /* For the answer: the flow times `multiple`, or if `trimmed`, no more than each edge's `fit`.
     */
    double *fit;
    double multiple;
    bool trimmed;
} Equilibrium;

static void release(void *state)
{
    Equilibrium *q = state;
    mw_routing_free(&q->routing);
    mw_routes_free(&q->routes);
    mw_routes_free(&q->next);
    mw_free(q->traffic.flow);
    mw_free(q->traffic.marks);
    mw_free(q->traffic.room);
    mw_free(q->live);
    mw_free(q);
}

static Equilibrium *make(const MwMultiflow *problem, const MwRouting *routing, MwError *err)
{
    size_t m = problem->graph->edges;
    Equilibrium *q = mw_alloc(1, sizeof *q, err);
    if (!q)
        return NULL;
    if (!mw_routing_init(&q->routing, problem, routing, err) ||
        !(q->traffic.flow = mw_alloc_aligned(m, VECTORS * sizeof(double), err)) ||
        !mw_vector_clear(q->traffic.flow, m * VECTORS, err) ||
        !(q->inward = mw_graph_arcs(problem->graph, MW_INWARD, err)) ||
        !(q->live = mw_alloc_aligned(m + 1, sizeof *q->live, err)) ||
        !(q->traffic.marks = mw_alloc(m, 1, err)) ||
        !(q->traffic.room = mw_alloc(problem->graph->nodes, 2 * sizeof(uint32_t), err))) {
        release(q);
        return NULL;
    }
    q->problem = problem;
    q->traffic.level = q->traffic.flow + m;
    q->traffic.slope = q->traffic.level + m;
    q->multipliers = q->traffic.slope + m;
    q->lengths = q->multipliers + m;
    q->fit = q->lengths + m;
    return q;
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    Equilibrium *q = make(problem, NULL, err);
    if (!q)
        return NULL;
    const MwGraph *graph = q->problem->graph;
    for (size_t e = 0; e < graph->edges; e++)
        q->lengths[e] = graph->weights[e] > 0 ? 1 / graph->weights[e] : INFINITY;
    q->course = (Course){
        .congestion = 1, .typical = 1, .stiffness = first_stiffness, .gap = 1, .effort = 1};
    plan->most_steps = 20000;
    plan->cuttable = true;
    return q;
}

static void *clone(const void *state, MwError *err)
{
    const Equilibrium *from = state;
    Equilibrium *q = make(from->problem, &from->routing, err);
    if (!q)
        return NULL;
    q->course = from->course;
    size_t bytes = q->problem->graph->edges * VECTORS * sizeof(double);
    return MW_KEEP_IF(mw_bytes_copy(q->traffic.flow, from->traffic.flow, bytes, err) &&
                          mw_routes_copy(&q->routes, &from->routes, err),
                      q, release);
}

/* --- Routes --- */

/* A waste that hardly widens the gap. Most demands are small, and need not be routed with care. */
static double negligible(const Equilibrium *q)
{
    return 0.2 * q->course.gap * q->course.paid;
}

static bool first_routes(Equilibrium *q, size_t k, const MwTree *tree, MwError *err)
{
    const MwMultiflow *problem = q->problem;
    double amount = problem->amount[k];
    return (!problem->total || mw_routes_add(&q->next, (MwRoute){.flow = amount}, NULL, err)) &&
           mw_routes_trace(&q->next, tree, problem->to[k], problem->total ? 0 : amount, err);
}

/* Keeps the routes that were used lately, and adds some of the tree's if that is worth it. */
static bool renew_routes(Equilibrium *q, size_t k, const MwTree *tree, MwError *err)
{
    double least = INFINITY, dist = q->routing.dist[k];
    size_t used = 0;
    if (q->problem->total && dist > 1)
        dist = 1;
    for (size_t r = q->routes.first[k]; r < q->routes.first[k + 1]; r++) {
        MwRoute route = q->routes.routes[r];
        route.idle = route.flow > 0 || !route.length ? 0 : route.idle + 1;
        if (route.idle > MOST_IDLE_ROUNDS)
            continue;
        double price = mw_route_price(&q->routes, &route, q->lengths);
        least = price < least ? price : least;
        used += route.flow > 0;
        q->course.waste += mw_route_waste(&route, price - dist, &q->traffic);
        if (!mw_routes_add(&q->next, route, q->routes.ways, err))
            return false;
    }
    if ((least - dist) * q->problem->amount[k] <= negligible(q) / (double)q->problem->count)
        return true;
    MwFan fan = {tree,
                 q->inward,
                 q->lengths,
                 q->traffic.marks,
                 q->problem->to[k],
                 .most = 2 * used,
                 .price = least - 0.01 * (least - dist)};
    return mw_routes_fan(&q->next, &fan, err);
}

static bool take_routes(void *state, size_t origin, const MwTree *tree, MwError *err)
{
    Equilibrium *q = state;
    for (size_t k = q->problem->first[origin]; k < q->problem->first[origin + 1]; k++)
        if (!(q->routes.demand_count ? renew_routes : first_routes)(q, k, tree, err) ||
            !mw_routes_end(&q->next, err))
            return false;
    return true;
}

static bool find_routes(Equilibrium *q, MwError *err)
{
    q->next.demand_count = q->next.route_count = q->next.way_count = 0;
    if (!mw_routing_bound(&q->routing, q->lengths, take_routes, q, err))
        return false;
    MwRoutes old = q->routes;
    q->routes = q->next;
    q->next = old;
    return true;
}

/* Sums the routes' flows anew, which drops the rounding that moves leave behind. */
static void sum_flows(const Equilibrium *q, double *flow)
{
    memset(flow, 0, q->problem->graph->edges * sizeof *flow);
    for (size_t r = 0; r < q->routes.route_count; r++) {
        MwRoute route = q->routes.routes[r];
        for (size_t i = 0; route.flow > 0 && i < route.length; i++)
            flow[mw_way_edge(q->routes.ways[route.start + i])] += route.flow;
    }
}

static double worst_load(const Equilibrium *q)
{
    const double *capacity = q->problem->graph->weights, *flow = q->traffic.flow;
    double worst = 0;
    for (const uint32_t *e = q->live; e < q->live + q->live_count; e++)
        if (capacity[*e] > 0 && flow[*e] > worst * capacity[*e])
            worst = flow[*e] / capacity[*e];
    return worst;
}

/* --- Fitting the flow to the capacities --- */

/* Each route takes the least share that its edges allow. */
static double fitted_flow(const Equilibrium *q, MwRoute route)
{
    double fit = route.length && route.flow > 0 ? q->multiple : 0;
    for (size_t i = 0; q->trimmed && fit > 0 && i < route.length; i++) {
        double allowed = q->fit[mw_way_edge(q->routes.ways[route.start + i])];
        fit = allowed < fit ? allowed : fit;
    }
    return fit * route.flow;
}

/* Sets what each demand is served, and gives the value. */
static double serve(Equilibrium *q, double multiple, bool trimmed)
{
    const MwMultiflow *problem = q->problem;
    q->multiple = multiple;
    q->trimmed = trimmed;
    for (size_t k = 0; k < q->routes.demand_count; k++) {
        q->routing.served[k] = 0;
        for (size_t r = q->routes.first[k]; r < q->routes.first[k + 1]; r++)
            q->routing.served[k] += fitted_flow(q, q->routes.routes[r]);
    }
    return problem->count ? mw_routing_value(&q->routing) : 0;
}

/* A concurrent flow is scaled as a whole. But a trickle may overload a thin edge at almost no
 * price, so a run that drags on also tries trimming the routes one by one, as a total flow always
 * is. */
static double fit_to_capacities(Equilibrium *q, const double *flow)
{
    const MwGraph *graph = q->problem->graph;
    for (size_t e = 0; e < graph->edges; e++)
        q->fit[e] = flow[e] > 0 ? graph->weights[e] / flow[e] : INFINITY;
    if (q->problem->total)
        return serve(q, 1, true);
    double whole = mw_vector_min(q->fit, graph->edges);
    double trimmed = q->course.rounds < EARLY_ROUNDS ? 0 : serve(q, q->routing.upper, true);
    return trimmed > whole ? trimmed : serve(q, whole, false);
}

/* --- Prices. They only steer the run, so Ctrl-C may leave any of these loops half done. --- */

static double level_at(const Equilibrium *q, size_t e, double congestion)
{
    double overload = q->traffic.flow[e] - congestion * q->problem->graph->weights[e];
    return q->multipliers[e] + q->traffic.slope[e] * overload;
}

/* c·l is convex and falls as μ grows, so Newton's method climbs to the μ at which it is right. */
static double balanced_congestion(const Equilibrium *q)
{
    const MwGraph *graph = q->problem->graph;
    double congestion = q->course.congestion;
    for (int tries = 0; tries < 60; tries++) {
        double volume = 0, rate = 0;
        for (size_t i = 0; i < q->live_count && !mw_interrupted; i++) {
            size_t e = q->live[i];
            double level = level_at(q, e, congestion), c = level > 0 ? graph->weights[e] : 0;
            volume += c * level;
            rate += c * q->traffic.slope[e] * c;
        }
        if (mw_interrupted)
            break;
        congestion = rate > 0 ? congestion + (volume - q->course.volume) / rate : congestion / 2;
        if (fabs(volume - q->course.volume) < 1e-9 * q->course.volume)
            break;
    }
    return congestion;
}

static void set_levels(Equilibrium *q)
{
    if (!q->problem->total)
        q->course.congestion = balanced_congestion(q);
    for (size_t i = 0; i < q->live_count && !mw_interrupted; i++)
        q->traffic.level[q->live[i]] = level_at(q, q->live[i], q->course.congestion);
}

static double slope_of(const Equilibrium *q, size_t e)
{
    double capacity = q->problem->graph->weights[e];
    return capacity > 0 ? q->course.rise / capacity : 0;
}

static void set_slopes(Equilibrium *q)
{
    double load = q->problem->total ? 1 : worst_load(q);
    q->course.rise = q->course.stiffness * q->course.typical / load;
    for (size_t i = 0; i < q->live_count && !mw_interrupted; i++)
        q->traffic.slope[q->live[i]] = slope_of(q, q->live[i]);
    set_levels(q);
}

static void list_live_edges(Equilibrium *q)
{
    int8_t *marks = q->traffic.marks;
    for (size_t i = 0; i < q->routes.way_count; i++)
        marks[mw_way_edge(q->routes.ways[i])] = 1;
    q->live_count = 0;
    for (uint32_t e = 0; e < q->problem->graph->edges; e++) {
        q->live[q->live_count] = e;
        q->live_count += marks[e] || q->multipliers[e] > 0;
        q->traffic.level[e] = marks[e] = 0;
    }
    for (size_t i = 0; i < q->live_count; i++) {
        q->traffic.slope[q->live[i]] = slope_of(q, q->live[i]);
        q->traffic.level[q->live[i]] = level_at(q, q->live[i], q->course.congestion);
    }
}

/* The first prices of a concurrent flow fall on the edges with over a third of the worst load. */
static void guess_prices(Equilibrium *q)
{
    const MwGraph *graph = q->problem->graph;
    double worst = worst_load(q), overload = 0;
    q->course.congestion = worst / 3;
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++)
        overload += mw_price_at(q->traffic.flow[e] - q->course.congestion * graph->weights[e]);
    q->course.volume = q->course.stiffness * (overload / worst);
}

/* An edge that is too thin to matter has no price while it is idle, and would draw every tree. It
 * gets the greatest length that adds next to nothing to c·l. */
static void take_prices(Equilibrium *q)
{
    const MwGraph *graph = q->problem->graph;
    double spare = 1e-3 * q->course.gap * q->course.volume / (double)graph->edges;
    double thin = spare / q->course.typical, volume = 0, logs = 0;
    for (size_t e = 0; e < graph->edges && !mw_interrupted; e++) {
        double price = mw_price_at(q->traffic.level[e]);
        q->lengths[e] = graph->weights[e] > thin ? price
                        : graph->weights[e] > 0
                            ? fmin(fmax(price, spare / graph->weights[e]), 1e250)
                            : INFINITY;
        volume += graph->weights[e] * price;
        logs += price > 0 ? graph->weights[e] * price * log(price) : 0;
    }
    if (volume > 0)
        q->course.typical = exp(logs / volume);
}

/* Where most edges are free, trees wander among them and find routes that are soon congested. So a
 * run that drags on gives every edge an equal part of some more c·l. That loosens the bound by at
 * most half of the gap. */
static void spread_prices(Equilibrium *q)
{
    const MwGraph *graph = q->problem->graph;
    double share = fmin(0.5, 0.15 * ((double)q->course.rounds + 2 - EARLY_ROUNDS)), volume = 0;
    for (size_t e = 0; share > 0 && e < graph->edges; e++)
        volume += graph->weights[e] > 0 ? graph->weights[e] * q->lengths[e] : 0;
    double part = share * q->course.gap * volume / (double)graph->edges;
    for (size_t e = 0; part > 0 && e < graph->edges; e++)
        q->lengths[e] += graph->weights[e] > 0 ? fmin(part / graph->weights[e], 1e250) : 0;
}

/* Σ (l − y)²/ρ: what an update of the multipliers would gain, in the units of the waste. */
static double drift(const Equilibrium *q)
{
    double sum = 0;
    for (size_t i = 0; i < q->live_count && !mw_interrupted; i++) {
        size_t e = q->live[i];
        double change = mw_price_at(q->traffic.level[e]) - q->multipliers[e];
        sum += change == 0 ? 0 : change * (change / q->traffic.slope[e]);
    }
    return sum;
}

static void update_multipliers(Equilibrium *q)
{
    for (size_t i = 0; i < q->live_count && !mw_interrupted; i++)
        q->multipliers[q->live[i]] = mw_price_at(q->traffic.level[q->live[i]]);
    set_slopes(q);
}

/* --- A step --- */

/* Tells whether the flow is near enough to equilibrium for its prices to be trusted. Steeper prices
 * move the multipliers faster, and make the equilibrium harder to find. */
static bool steer(Equilibrium *q)
{
    if (!q->course.rounds) {
        if (!q->problem->total)
            guess_prices(q);
        set_slopes(q);
        return false;
    }
    double bearable = fmax(drift(q), (q->problem->total ? 1 : 2) * q->course.gap * q->course.paid);
    if (q->course.waste <= bearable / 2)
        q->course.stiffness = fmin(3 * q->course.stiffness, most_stiffness);
    if (q->course.waste <= 2 * bearable)
        return true;
    q->course.stiffness = fmax(q->course.stiffness / 1.2, least_stiffness);
    set_slopes(q);
    return false;
}

static bool pass_over_demands(Equilibrium *q, double *waste, MwError *err)
{
    const size_t *first = q->routes.first;
    *waste = 0;
    for (size_t k = 0; k < q->problem->count && !mw_interrupted; k++)
        if (first[k + 1] - first[k] > 1)
            *waste += mw_routes_balance(&q->routes, k, &q->traffic);
    set_levels(q);
    return mw_interrupt_check(err);
}

/* Passes until little waste is left among the known routes, with up to so many updates. */
static bool balance(Equilibrium *q, int updates, MwError *err)
{
    double waste, first = q->course.waste;
    q->traffic.tolerance = negligible(q) / 4 / (double)q->routes.route_count;
    for (int left = (int)(MOST_PASSES * q->course.effort); left > 0; left--) {
        if (!pass_over_demands(q, &waste, err))
            return false;
        first = fmax(first, waste);
        bool enough = waste <= first / (5 * q->course.effort);
        if (!updates && enough)
            break;
        if (updates && waste <= drift(q) / 2) {
            update_multipliers(q);
            updates--;
        } else if (updates && (enough || (left == 2 && updates == MOST_UPDATES))) {
            update_multipliers(q);
            updates = 0;
        }
    }
    return true;
}

static bool step(Equilibrium *q, MwError *err)
{
    q->course.waste = 0;
    q->traffic.unserved = q->routing.upper;
    if (!find_routes(q, err))
        return false;
    if (q->course.rounds % ROUNDS_PER_SUM == 0)
        sum_flows(q, q->traffic.flow);
    list_live_edges(q);
    if (!balance(q, steer(q) ? MOST_UPDATES : 0, err))
        return false;
    take_prices(q);
    spread_prices(q);
    if (!mw_interrupt_check(err))
        return false;
    double value = fit_to_capacities(q, q->traffic.flow);
    double gap = fmin(q->course.gap, fmax(1 - value / q->routing.upper, 1e-13));
    double growth = gap > 0.9 * q->course.gap && q->course.rounds >= EARLY_ROUNDS ? 1.2 : 0.8;
    q->course.effort =
        fmin(fmax(growth * q->course.effort, 1), gap > wide_gap ? most_early_effort : most_effort);
    q->course.gap = gap;
    q->course.paid = q->problem->total ? value : q->course.congestion * q->course.volume;
    q->course.rounds++;
    return true;
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    Equilibrium *q = state;
    if (mw_multiflow_is_void(q->problem, batch))
        return true;
    for (; batch->done < batch->count; batch->done++)
        if (!step(q, err))
            return false;
    return true;
}

/* --- The answer --- */

static size_t add_flow(const void *state, size_t origin, double *flow, uint32_t *changed)
{
    const Equilibrium *q = state;
    const uint32_t *demands = q->problem->first + origin;
    size_t m = q->problem->graph->edges, count = 0;
    if (!q->routes.demand_count)
        return 0;
    for (size_t r = q->routes.first[demands[0]]; r < q->routes.first[demands[1]]; r++) {
        MwRoute route = q->routes.routes[r];
        const uint32_t *ways = q->routes.ways + route.start;
        double amount = fitted_flow(q, route), signed_amount[] = {amount, -amount};
        for (size_t i = 0; amount > 0 && i < route.length; i++) {
            uint32_t e = changed[count] = mw_way_edge(ways[i]);
            count += (flow[e] == 0) & (count < m);
            flow[e] += signed_amount[ways[i] & 1];
        }
    }
    return count;
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Equilibrium *q = state;
    sum_flows(q, q->routing.edge_room);
    fit_to_capacities(q, q->routing.edge_room);
    q->routing.add_flow = add_flow;
    q->routing.state = q;
    return &q->routing;
}

static void iterate(void *state, MwFrame *frame)
{
    mw_routing_iterate(answer(state, NULL), frame);
}

/* Shows the price of the edge that counts for the most in the bound. */
static void add_frame(void *state, MwFrame *frame)
{
    const Equilibrium *q = state;
    const double *capacity = q->problem->graph->weights, *level = q->traffic.level;
    if (!q->course.rounds)
        return;
    size_t e = 0;
    for (size_t other = 1; other < q->problem->graph->edges; other++)
        e = capacity[other] * level[other] > capacity[e] * level[e] ? other : e;
    frame->working =
        (MwWorking){"edge {}: l = max(0, {} + {}·({} − {}·{})) = {}",
                    {(double)e + 1, q->multipliers[e], q->traffic.slope[e], q->traffic.flow[e],
                     q->course.congestion, capacity[e], mw_price_at(level[e])}};
}

const MwMethod mw_multiflow_auto = {
    .name = "auto",
    .rule = "l = max(0, y + ρ·(flow − μ·capacity)); take cheaper routes; y ← l",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = add_frame,
    .clone = clone,
    .free = release,
};
