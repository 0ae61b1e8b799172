/* Multicommodity flow by multiplicative weights (Garg and Könemann, 1998; Fleischer, 2000), with
 * one shortest-path tree for all the demands of an origin (Karakostas, 2002).
 *
 * A step is a phase, in which each origin sends its demands along its tree, as much at a time as
 * fits, and each time l ← l·(1 + η·flow/c). A concurrent flow sends the multiple that the upper
 * bound allows. A total flow sends only demands whose routes are shorter than a threshold, which
 * rises with each phase. At a fixed η the mean flow is within O(η) of the optimum after
 * O(ln m / η²) phases, whatever the width. Here η falls with the root of the rewards' squares so
 * far, so that one run serves any eps, and phase t has the weight t² in the means of the flows and
 * of the lengths. */
#include <math.h>
#include <string.h>

#include "core/base/bytes.h"
#include "core/base/clamp.h"
#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/flow/lengths.h"
#include "core/flow/multiflow.h"
#include "core/linalg/bits.h"
#include "core/linalg/vector.h"

enum { PHASES_PER_BOUND = 4 };

/* How far a phase has come. One that Ctrl-C cuts goes on from there, since starting again would
 * send the first origins' demands more often than the others'. */
typedef struct {
    enum { BETWEEN, SENDING, BOUNDING } stage;
    size_t origin;
    double eta, first_squares;
} Progress;

typedef struct {
    const MwMultiflow *problem;
    MwRouting routing;
    MwLengths lengths;
    size_t phases;
    Progress progress;
    double squares;   /* Σ c·l·(flow/c)² over the updates so far. */
    double threshold; /* For a total flow, in the scale of the lengths. */
    double fit;       /* For the answer: scales the sums to a feasible flow. */

    /* One block, of `size` entries. The sums are weighted. */
    size_t size;
    double *flows;        /* By origin and then by edge: the sum of the flows. */
    double *sent;         /* By demand: the sum of the amounts. */
    double *mean_lengths; /* In any scale. */
    double *left;         /* By demand, within a phase. */
    double *through;      /* By node: what the tree carries to it and beyond. Zero between trees. */

    /* By origin, `words` words with a bit for each edge that has had flow. In a large network those
     * are few, and the answer visits no others. */
    MwWord *used;
    size_t words;
} Phases;

static void release(void *state)
{
    Phases *p = state;
    mw_routing_free(&p->routing);
    mw_lengths_free(&p->lengths);
    mw_free(p->flows);
    mw_free(p->used);
    mw_free(p);
}

static Phases *make(const MwMultiflow *problem, const Phases *from, MwError *err)
{
    const MwGraph *graph = problem->graph;
    Phases *p = mw_alloc(1, sizeof *p, err);
    if (!p)
        return NULL;
    p->problem = problem;
    p->words = mw_bits_words(graph->edges);
    p->size = (problem->origin_count + 1) * graph->edges + 2 * problem->count + graph->nodes;
    if (!mw_routing_init(&p->routing, problem, from ? &from->routing : NULL, err) ||
        !(from ? mw_lengths_copy(&p->lengths, &from->lengths, err)
               : mw_lengths_init(&p->lengths, graph->weights, graph->edges, err)) ||
        !(p->used = mw_alloc(problem->origin_count * p->words, sizeof *p->used, err)) ||
        !(p->flows = mw_alloc(p->size, sizeof(double), err))) {
        release(p);
        return NULL;
    }
    p->sent = p->flows + problem->origin_count * graph->edges;
    p->mean_lengths = p->sent + problem->count;
    p->left = p->mean_lengths + graph->edges;
    p->through = p->left + problem->count;
    /* The pages are touched here, since the end of a phase cannot look for Ctrl-C. */
    return MW_KEEP_IF(mw_vector_clear(p->mean_lengths, graph->edges, err), p, release);
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    plan->spacing = PHASES_PER_BOUND;
    plan->cuttable = true;
    return make(problem, NULL, err);
}

static size_t list_used(const Phases *p, size_t origin, uint32_t *edges)
{
    size_t count = 0;
    for (uint32_t w = 0; w < p->words; w++)
        for (MwWord bits = p->used[origin * p->words + w]; bits; bits &= bits - 1)
            edges[count++] = MW_WORD_BITS * w + (uint32_t)__builtin_ctzll(bits);
    return count;
}

/* The pages of edges that an origin has not used are left untouched, and so take no memory. */
static bool copy_flows(Phases *p, const Phases *from, MwError *err)
{
    size_t m = p->problem->graph->edges, origins = p->problem->origin_count;
    uint32_t *edges = p->routing.changed;
    for (size_t o = 0; o < origins && !mw_interrupted; o++)
        for (size_t i = list_used(from, o, edges); i-- && !mw_interrupted;) {
            p->flows[o * m + edges[i]] = from->flows[o * m + edges[i]];
            mw_bits_put(p->used + o * p->words, edges[i], true);
        }
    return mw_interrupt_check(err) &&
           mw_bytes_copy(p->sent, from->sent, (p->size - origins * m) * sizeof(double), err);
}

static void *clone(const void *state, MwError *err)
{
    const Phases *from = state;
    Phases *p = make(from->problem, from, err);
    if (!p)
        return NULL;
    p->phases = from->phases;
    p->progress = from->progress;
    p->squares = from->squares;
    p->threshold = from->threshold;
    return MW_KEEP_IF(copy_flows(p, from, err), p, release);
}

/* --- A phase --- */

/* Puts what is left of an origin's demands on its tree, and gives the worst load of an edge. */
static double load_tree(Phases *p, size_t origin)
{
    const MwMultiflow *problem = p->problem;
    const MwTree *tree = p->routing.trees[0];
    for (size_t k = problem->first[origin]; k < problem->first[origin + 1]; k++) {
        if (!(tree->dist[problem->to[k]] < p->threshold))
            p->left[k] = 0;
        p->through[problem->to[k]] += p->left[k];
    }
    double worst = 0;
    for (size_t i = tree->settled - 1; i > 0; i--) {
        uint32_t v = tree->order[i];
        double load = p->through[v] * p->lengths.inverse[mw_way_edge(tree->back[v].way)];
        p->through[tree->back[v].node] += p->through[v];
        worst = load > worst ? load : worst;
    }
    p->through[tree->order[0]] = 0;
    return worst;
}

static void send_share(Phases *p, size_t origin, double share, double weight)
{
    const MwMultiflow *problem = p->problem;
    const MwTree *tree = p->routing.trees[0];
    double *flow = p->flows + origin * problem->graph->edges;
    MwWord *used = p->used + origin * p->words;
    for (size_t i = 1; i < tree->settled; i++) {
        uint32_t v = tree->order[i], way = tree->back[v].way, e = mw_way_edge(way);
        if (p->through[v] == 0)
            continue;
        double amount = share * p->through[v];
        mw_bits_put(used, e, true);
        flow[e] += mw_way_sign(way) * weight * amount;
        p->lengths.load[e] = amount * p->lengths.inverse[e];
        p->squares += amount > 0 ? amount * p->lengths.lengths[e] * p->lengths.load[e] : 0;
        p->through[v] = 0;
    }
    for (size_t k = problem->first[origin]; k < problem->first[origin + 1]; k++) {
        p->sent[k] += weight * share * p->left[k];
        p->left[k] -= share * p->left[k];
    }
}

static bool send_origin(Phases *p, size_t origin, double eta, double weight, MwError *err)
{
    for (double worst = INFINITY; worst > 1;) {
        if (!mw_multiflow_tree(p->problem, p->routing.trees[0], origin, p->lengths.lengths, err))
            return false;
        worst = load_tree(p, origin);
        send_share(p, origin, 1 / fmax(worst, 1), weight);
        p->threshold /= mw_lengths_update(&p->lengths, eta, eta / 50);
    }
    return true;
}

/* The first bound tells how much a phase should send. */
static bool prepare(Phases *p, MwError *err)
{
    if (!mw_routing_bound(&p->routing, p->lengths.lengths, NULL, NULL, err))
        return false;
    p->threshold = p->problem->total ? 1 / p->routing.upper : INFINITY;
    return true;
}

static double rate(const Phases *p)
{
    return fmin(0.5, 1 / sqrt(p->squares + 0.01 * (double)p->phases));
}

static bool begin_phase(Phases *p, MwError *err)
{
    const MwMultiflow *problem = p->problem;
    if (!p->phases && !prepare(p, err))
        return false;
    double multiple = problem->total ? 1 : p->routing.upper;
    mw_vector_scale(p->left, multiple, problem->amount, problem->count);
    p->progress = (Progress){SENDING, .eta = rate(p), .first_squares = p->squares};
    return true;
}

static bool send_all(Phases *p, MwError *err)
{
    Progress *at = &p->progress;
    double t = (double)p->phases + 1, eta = at->eta, weight = t * t;
    for (; at->origin < p->problem->origin_count; at->origin++)
        if (!send_origin(p, at->origin, eta, weight, err))
            return false;
    /* The factor by which the length of a full edge has grown. */
    p->threshold *= exp(eta - eta * eta * fmin(p->squares - at->first_squares, 1) / 2);
    mw_vector_axpy(p->mean_lengths, weight, p->lengths.lengths, p->problem->graph->edges);
    at->stage = BOUNDING;
    return true;
}

static bool phase(Phases *p, MwError *err)
{
    if ((p->progress.stage == BETWEEN && !begin_phase(p, err)) ||
        (p->progress.stage == SENDING && !send_all(p, err)))
        return false;
    size_t t = p->phases + 1;
    const double *lengths = t / PHASES_PER_BOUND % 2 ? p->lengths.lengths : p->mean_lengths;
    if (t % PHASES_PER_BOUND == 0 && !mw_routing_bound(&p->routing, lengths, NULL, NULL, err))
        return false;
    p->phases = t;
    p->progress.stage = BETWEEN;
    return true;
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    Phases *p = state;
    if (mw_multiflow_is_void(p->problem, batch))
        return true;
    for (; batch->done < batch->count; batch->done++)
        if (!phase(p, err))
            return false;
    return true;
}

/* --- The answer --- */

static size_t add_flow(const void *state, size_t origin, double *flow, uint32_t *changed)
{
    const Phases *p = state;
    const double *own = p->flows + origin * p->problem->graph->edges;
    size_t count = list_used(p, origin, changed);
    for (size_t i = 0; i < count; i++)
        flow[changed[i]] += p->fit * own[changed[i]];
    return count;
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Phases *p = state;
    const MwMultiflow *problem = p->problem;
    size_t m = problem->graph->edges;
    double *sum = p->routing.edge_room, worst = 0;
    uint32_t *edges = p->routing.changed;
    memset(sum, 0, m * sizeof *sum);
    for (size_t o = 0; o < problem->origin_count; o++)
        for (size_t i = list_used(p, o, edges); i--;) {
            sum[edges[i]] += fabs(p->flows[o * m + edges[i]]);
            worst = mw_greater(sum[edges[i]] * p->lengths.inverse[edges[i]], worst);
        }
    for (size_t k = 0; problem->total && k < problem->count; k++)
        worst = fmax(worst, p->sent[k] / problem->amount[k]);
    p->fit = worst > 0 ? 1 / worst : 0;
    mw_vector_scale(p->routing.served, p->fit, p->sent, problem->count);
    p->routing.add_flow = add_flow;
    p->routing.state = p;
    return &p->routing;
}

static void iterate(void *state, MwFrame *frame)
{
    mw_routing_iterate(answer(state, NULL), frame);
}

static void add_frame(void *state, MwFrame *frame)
{
    const Phases *p = state;
    mw_lengths_frame(&p->lengths, frame);
}

const MwMethod mw_multiflow_mw = {
    .name = "mw",
    .rule = "l ← l·(1 + η·flow/capacity) along each origin's shortest paths",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = add_frame,
    .clone = clone,
    .free = release,
};
