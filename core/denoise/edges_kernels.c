#include <float.h>
#include <math.h>

#include "core/base/interrupt.h"
#include "core/denoise/edges.h"
#include "core/linalg/lanes.h"

/* Neighbours in the list tend to share a node, and would wait for each other. So the loops take a
 * block at a time, and go by turns along its stretches. A stretch is an odd number of cache lines.
 */
enum { STRETCHES = 8, STRETCH = 16 * 33, BLOCK = STRETCHES * STRETCH };

/* The processor cannot foresee that order, so each turn asks for its share of the next block. */
MW_INLINE void fetch_ahead(const MwEdges *edges, size_t next, size_t turn)
{
    size_t e = mw_size_min(next + STRETCHES * turn, edges->count - 1);
    __builtin_prefetch(edges->from + e, 0, 2);
    __builtin_prefetch(edges->to + e, 0, 2);
    if (edges->flow)
        __builtin_prefetch(edges->flow + e, 0, 2);
    if (edges->weights)
        __builtin_prefetch(edges->weights + e, 0, 2);
    if (edges->velocity)
        __builtin_prefetch(edges->velocity + e, 0, 2);
}

/* Compilers turn the plain form into branches, which cannot be predicted here. */
MW_INLINE double within(double flow, double bound)
{
#ifdef __x86_64__
    __m128d below = _mm_min_pd(_mm_set1_pd(flow), _mm_set1_pd(bound));
    return _mm_cvtsd_f64(_mm_max_pd(below, _mm_set1_pd(-bound)));
#else
    return fmax(fmin(flow, bound), -bound);
#endif
}

typedef struct {
    double rate, beta;
    double *x;
} Sweep;

MW_INLINE void relax(const MwEdges *edges, size_t e, Sweep s, MwScreen *screen)
{
    size_t u = edges->from[e], v = edges->to[e];
    double bound = mw_edges_bound(edges, e), old = edges->flow[e];
    double start = edges->velocity ? mw_madd(s.beta, edges->velocity[e], old) : old;
    double from = s.x[u], to = s.x[v];
    double wish = mw_madd(s.rate, from - to, start), flow = within(wish, bound);
    s.x[u] = from - (flow - start);
    s.x[v] = to + (flow - start); /* A loop's flow stays 0, so the two writes agree. */
    edges->flow[e] = flow;
    if (edges->velocity)
        edges->velocity[e] = flow - old;
    if (screen) {
        screen->chosen[screen->count] = (uint32_t)e;
        screen->count +=
            (fabs(wish) <= bound + screen->margin) | (edges->velocity && fabs(flow - old) > 0);
    }
}

/* A stride near the golden section that meets every block. Edges tend to come sorted by community,
 * and values spread between communities much faster if a sweep keeps changing among them. */
static size_t stride_for(size_t blocks)
{
    for (size_t stride = 1 + (size_t)(0.382 * (double)blocks);; stride++) {
        size_t a = stride;
        for (size_t b = blocks, rest; b; a = b, b = rest)
            rest = a % b;
        if (a == 1)
            return stride;
    }
}

MW_INLINE void relax_all(const MwEdges edges, Sweep s, MwScreen *screen)
{
    size_t blocks = (edges.count + BLOCK - 1) / BLOCK, stride = stride_for(blocks);
    for (size_t k = 0, block = 0, next; k < blocks && !mw_interrupted; k++, block = next) {
        size_t end = mw_size_min(block + BLOCK, edges.count);
        size_t length = (end - block + STRETCHES - 1) / STRETCHES;
        next = (k + 1) * stride % blocks * BLOCK;
        for (size_t turn = 0; turn < length; turn++) {
            fetch_ahead(&edges, next, turn);
            if (end == block + BLOCK)
#pragma GCC unroll 8
                for (size_t i = 0; i < STRETCHES; i++)
                    relax(&edges, block + turn + i * STRETCH, s, screen);
            else
                for (size_t e = block + turn; e < end; e += length)
                    relax(&edges, e, s, screen);
        }
    }
}

/* The branches are alike on purpose: in each, the compiler knows which arrays there are. */
MW_INLINE void relax_by_kind(const MwEdges edges, Sweep s, MwScreen *screen)
{
    /* NOLINTBEGIN(bugprone-branch-clone) */
    if (edges.weights && edges.velocity)
        relax_all(edges, s, screen);
    else if (edges.weights)
        relax_all(edges, s, screen);
    else if (edges.velocity)
        relax_all(edges, s, screen);
    else
        relax_all(edges, s, screen);
    /* NOLINTEND(bugprone-branch-clone) */
}

static void sweep(const MwEdges *edges, double omega, double beta, double *x, MwScreen *screen)
{
    if (!screen) {
        relax_by_kind(*edges, (Sweep){omega / 2, beta, x}, NULL);
        return;
    }
    MwScreen local = {screen->margin, screen->chosen, 0};
    relax_by_kind(*edges, (Sweep){omega / 2, beta, x}, &local);
    screen->count = local.count;
}

/* Term by term, so that an edge whose flow is right adds exactly 0. */
static double slack(const MwEdges *shared, const double *x)
{
    const MwEdges edges = *shared;
    double total = 0;
    for (size_t e = 0; e < edges.count; e++) {
        double jump = x[edges.from[e]] - x[edges.to[e]];
        double bound = edges.weights ? within(mw_edges_bound(&edges, e), DBL_MAX) : edges.lambda;
        total += bound * fabs(jump) - edges.flow[e] * jump;
    }
    return total;
}

enum { RUN = 32 };

/* Whether both ends go up by one from each of these edges to the next, as on a path or a band. */
MW_INLINE bool is_run(const uint32_t *from, const uint32_t *to)
{
    uint32_t strays = 0;
    if (from[RUN - 1] - from[0] != RUN - 1)
        return false;
#pragma omp simd reduction(| : strays)
    for (uint32_t k = 0; k < RUN; k++)
        strays |= (from[k] - from[0] - k) | (to[k] - to[0] - k);
    return !strays;
}

MW_INLINE double vary_all(const MwEdges edges, const double *x, bool squares)
{
    MwLanes sums[2] = {{0}};
    double total = 0;
    for (size_t first = 0; first < edges.count; first += RUN) {
        const uint32_t *from = edges.from + first, *to = edges.to + first;
        const double *weights = edges.weights ? edges.weights + first : NULL;
        size_t count = mw_size_min(RUN, edges.count - first);
        if (count == RUN && is_run(from, to)) {
#pragma GCC unroll 4
            for (size_t k = 0; k < RUN; k += MW_LANES) {
                MwLanes jump = mw_lanes_load(x + from[0] + k) - mw_lanes_load(x + to[0] + k);
                MwLanes weighted = jump * (weights ? mw_lanes_load(weights + k) : mw_lanes_fill(1));
                if (squares)
                    sums[k / MW_LANES % 2] += weighted * jump;
                else
                    sums[k / MW_LANES % 2] += mw_lanes_abs(weighted);
            }
            continue;
        }
        double part = 0;
        for (size_t k = 0; k < count; k++) {
            double jump = x[from[k]] - x[to[k]], weighted = weights ? weights[k] * jump : jump;
            part += squares ? weighted * jump : fabs(weighted);
        }
        total += part;
    }
    return total + mw_lanes_sum(sums[0] + sums[1]);
}

static double vary(const MwEdges *edges, const double *x, bool squares)
{
    return squares ? vary_all(*edges, x, true) : vary_all(*edges, x, false);
}

MW_INLINE double spread_one(const MwEdges *edges, size_t e, const double *x, double *outflow,
                            bool elastic)
{
    size_t u = edges->from[e], v = edges->to[e];
    double jump = x[u] - x[v], weighted = edges->weights ? edges->weights[e] * jump : jump;
    double flow = elastic ? weighted : within(edges->flow[e], mw_edges_bound(edges, e));
    outflow[u] += flow;
    outflow[v] -= flow;
    return elastic ? weighted * jump : fabs(weighted);
}

MW_INLINE double spread_all(const MwEdges edges, const double *x, double *outflow, bool elastic)
{
    double total = 0;
    for (size_t block = 0; block < edges.count; block += BLOCK) {
        size_t end = mw_size_min(block + BLOCK, edges.count);
        size_t length = (end - block + STRETCHES - 1) / STRETCHES;
        for (size_t turn = 0; turn < length; turn++) {
            double part = 0;
            fetch_ahead(&edges, end, turn);
            for (size_t e = block + turn; e < end; e += length)
                part += spread_one(&edges, e, x, outflow, elastic);
            total += part;
        }
    }
    return total;
}

static double spread(const MwEdges *edges, const double *x, double *outflow)
{
    return spread_all(*edges, x, outflow, false);
}

static double pull(const MwEdges *edges, const double *x, double *outflow)
{
    return spread_all(*edges, x, outflow, true);
}

/* A pixel on the border stands in for its missing neighbour. */
static double pull_on_grid(size_t rows, size_t cols, const double *x, double *outflow)
{
    double total = 0;
    for (size_t j = 0; j < cols; j++, x += rows, outflow += rows) {
        const double *left = j ? x - rows : x, *right = j + 1 < cols ? x + rows : x;
        double part = 0;
#pragma omp simd reduction(+ : part)
        for (size_t i = 1; i < rows - 1; i++) {
            double down = x[i] - x[i + 1], across = x[i] - right[i];
            outflow[i] = (down + (x[i] - x[i - 1])) + (across + (x[i] - left[i]));
            part += down * down + across * across;
        }
        for (size_t i = 0; i < rows; i += rows - 1) {
            double along = x[i] - x[i ? i - 1 : 1], across = x[i] - right[i];
            outflow[i] = along + (across + (x[i] - left[i]));
            part += (i ? 0 : along * along) + across * across;
        }
        total += part;
    }
    return total;
}

static void clear(double *x, const bool *held, size_t n)
{
    const uint8_t *marks = (const uint8_t *)held;
#pragma omp simd
    for (size_t v = 0; v < n; v++)
        x[v] *= 1 - marks[v];
}

MW_KERNELS(MwEdgeKernels, mw_edge_kernels, .sweep = sweep, .slack = slack, .vary = vary,
           .spread = spread, .pull = pull, .pull_on_grid = pull_on_grid, .clear = clear);
