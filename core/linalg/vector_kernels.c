/* Each reduction keeps four registers of partial results, to hide the latency of an addition. */
#include "core/linalg/lanes.h"
#include "core/linalg/vector.h"

enum { WAYS = 4, STEP = WAYS * MW_LANES };

/* Register k takes the entries at i + k gap, for i from 0 to `end` by `step`. */
typedef struct {
    size_t gap, step, end;
} Ways;

/* Each register takes a quarter of a long run that is read alone, since memory delivers several
 * runs faster than one. */
MW_INLINE Ways ways_for(size_t n, bool alone)
{
    enum { LONG = 4096 };
    size_t part = n / STEP * MW_LANES;
    return alone && n >= LONG ? (Ways){part, MW_LANES, part} : (Ways){MW_LANES, STEP, part * WAYS};
}

typedef enum { SUM, DOT, SUM_PRODUCTS, SUM_GAPS, SUM_ABS, SUM_SQUARES, SUM_SCALED, SUM_ZEROED } Sum;

MW_INLINE MwLanes add_term(Sum kind, MwLanes sum, MwLanes x, MwLanes y, MwLanes c)
{
    switch (kind) {
    case SUM:
        return sum + x;
    case DOT:
        return mw_lanes_madd(x, y, sum);
    case SUM_PRODUCTS:
        return sum + x * y;
    case SUM_GAPS:
        return mw_lanes_madd(x - y, x - y, sum);
    case SUM_ABS:
        return sum + mw_lanes_abs(x);
    case SUM_SQUARES:
        return mw_lanes_madd(x - c, x - c, sum);
    case SUM_SCALED:
        return mw_lanes_madd(x * c, x * c, sum);
    default:
        return mw_lanes_madd(x, c, sum);
    }
}

MW_INLINE double add_terms(Sum kind, const double *x, const double *y, double c, size_t n)
{
    MwLanes sums[WAYS] = {{0}}, cs = mw_lanes_fill(c);
    Ways ways = ways_for(n, kind != DOT && kind != SUM_PRODUCTS && kind != SUM_GAPS);
    for (size_t i = 0; i < ways.end; i += ways.step)
#pragma GCC unroll 4
        for (size_t k = 0; k < WAYS; k++)
            sums[k] = add_term(kind, sums[k], mw_lanes_load(x + i + k * ways.gap),
                               mw_lanes_load(y + i + k * ways.gap), cs);
    size_t i = n - n % STEP;
    for (; i + MW_LANES <= n; i += MW_LANES)
        sums[0] = add_term(kind, sums[0], mw_lanes_load(x + i), mw_lanes_load(y + i), cs);
    if (i < n) {
        double padding = kind == SUM_SQUARES ? c : 0;
        MwLanes last = mw_lanes_load_first(x + i, n - i, isfinite(padding) ? padding : 0);
        sums[1] = add_term(kind, sums[1], last, mw_lanes_load_first(y + i, n - i, 0), cs);
    }
    return mw_lanes_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

typedef enum { MIN, MAX, MAX_ABS } Extreme;

MW_INLINE MwLanes better(Extreme kind, MwLanes x, MwLanes best)
{
    return kind == MIN ? mw_lanes_min(x, best)
                       : mw_lanes_max(kind == MAX ? x : mw_lanes_abs(x), best);
}

static size_t find(const double *x, double wanted, size_t n)
{
    size_t i = 0;
    if (isnan(wanted)) {
        while (i < n && !isnan(x[i]))
            i++;
        return i;
    }
    for (; i + MW_LANES <= n; i += MW_LANES) {
        unsigned found = mw_lanes_bits(mw_lanes_load(x + i) == wanted);
        if (found)
            return i + (size_t)__builtin_ctz(found);
    }
    while (i < n && x[i] != wanted)
        i++;
    return i;
}

/* The processor's min and max drop a NaN, so a running sum watches for one. */
MW_INLINE double find_extreme(Extreme kind, const double *x, size_t n)
{
    double result = kind == MIN ? INFINITY : kind == MAX ? -INFINITY : 0;
    MwLanes start = mw_lanes_fill(result), best[WAYS] = {start, start, start, start};
    MwLanes sums[WAYS] = {{0}};
    Ways ways = ways_for(n, true);
    for (size_t i = 0; i < ways.end; i += ways.step)
#pragma GCC unroll 4
        for (size_t k = 0; k < WAYS; k++) {
            MwLanes next = mw_lanes_load(x + i + k * ways.gap);
            best[k] = better(kind, next, best[k]);
            sums[k] += next;
        }
    for (size_t i = n - n % STEP; i < n; i += MW_LANES) {
        MwLanes next =
            i + MW_LANES <= n ? mw_lanes_load(x + i) : mw_lanes_load_first(x + i, n - i, x[i]);
        best[0] = better(kind, next, best[0]);
        sums[0] += next;
    }
    MwLanes sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    if (MW_UNLIKELY(mw_lanes_bits(mw_lanes_abs(sum) >= 0) != (1U << MW_LANES) - 1) &&
        find(x, NAN, n) < n)
        return NAN;
    MwLanes all = better(kind, better(kind, best[0], best[1]), better(kind, best[2], best[3]));
#pragma GCC unroll 8
    for (size_t k = 0; k < MW_LANES; k++)
        result = (kind == MIN ? all[k] < result : all[k] > result) ? all[k] : result;
    return result;
}

#define REDUCTION(name, body)                                                                    \
    static double name(const double *x, MW_UNUSED const double *y, MW_UNUSED double c, size_t n) \
    {                                                                                            \
        return body;                                                                             \
    }

REDUCTION(sum, add_terms(SUM, x, x, 0, n))
REDUCTION(dot, add_terms(DOT, x, y, 0, n))
REDUCTION(sum_products, add_terms(SUM_PRODUCTS, x, y, 0, n))
REDUCTION(sum_gaps, add_terms(SUM_GAPS, x, y, 0, n))
REDUCTION(sum_abs, add_terms(SUM_ABS, x, x, 0, n))
REDUCTION(sum_squares, add_terms(SUM_SQUARES, x, x, c, n))
REDUCTION(sum_scaled, add_terms(SUM_SCALED, x, x, c, n))
REDUCTION(sum_zeroed, add_terms(SUM_ZEROED, x, x, 0, n))
REDUCTION(min, find_extreme(MIN, x, n))
REDUCTION(max, find_extreme(MAX, x, n))
REDUCTION(max_abs, find_extreme(MAX_ABS, x, n))

static void axpy(double *y, double a, const double *x, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        y[i] = mw_madd(a, x[i], y[i]);
}

static void scale(double *y, double a, const double *x, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        y[i] = a * x[i];
}

MW_KERNELS(MwVectorKernels, mw_vector, .sum = sum, .dot = dot, .sum_products = sum_products,
           .sum_gaps = sum_gaps, .sum_abs = sum_abs, .sum_squares = sum_squares,
           .sum_scaled = sum_scaled, .sum_zeroed = sum_zeroed, .min = min, .max = max,
           .max_abs = max_abs, .find = find, .axpy = axpy, .scale = scale);
