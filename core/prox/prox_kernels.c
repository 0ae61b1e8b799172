#include "core/prox/prox_kernels.h"

#include <math.h>
#include <string.h>

#include "core/base/clamp.h"
#include "core/linalg/lanes.h"

/* The last entries go one by one: a stochastic step reads at once what the one before it wrote, and
 * a processor cannot forward a masked store. */

MW_INLINE MwLanes clip_lanes(MwLanes x, double lo, double hi)
{
    return mw_lanes_min(mw_lanes_fill(hi), mw_lanes_max(mw_lanes_fill(lo), x));
}

MW_INLINE double clip_one(double x, double lo, double hi)
{
    return clip_lanes(mw_lanes_fill(x), lo, hi)[0];
}

static void shrink(double *p, const double *x, double t, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(p + i, mw_lanes_load(x + i) - clip_lanes(mw_lanes_load(x + i), -t, t));
    for (; i < n; i++)
        p[i] = x[i] - clip_one(x[i], -t, t);
}

static void clip(double *p, const double *x, double lo, double hi, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(p + i, clip_lanes(mw_lanes_load(x + i), lo, hi));
    for (; i < n; i++)
        p[i] = clip_one(x[i], lo, hi);
}

static void clip_each(double *p, const double *x, const double *lo, const double *hi, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(p + i,
                       mw_lanes_min(mw_lanes_load(hi + i),
                                    mw_lanes_max(mw_lanes_load(lo + i), mw_lanes_load(x + i))));
    for (; i < n; i++)
        p[i] = clip_one(x[i], lo[i], hi[i]);
}

static void line(double *z, double a, const double *x, double b, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(z + i, a * mw_lanes_load(x + i) + b);
    for (; i < n; i++)
        z[i] = a * x[i] + b;
}

static void mix(double *z, double a, const double *x, double b, const double *y, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(z + i, a * mw_lanes_load(x + i) + b * mw_lanes_load(y + i));
    for (; i < n; i++)
        z[i] = a * x[i] + b * y[i];
}

static double dot(const double *x, const double *y, size_t n)
{
    MwLanes sums = {0};
    double rest = 0;
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        sums += mw_lanes_load(x + i) * mw_lanes_load(y + i);
    for (; i < n; i++)
        rest += x[i] * y[i];
    return mw_lanes_sum(sums) + rest;
}

static double weighted_dot(const double *w, const double *x, const double *y, size_t n)
{
    MwLanes sums = {0};
    double rest = 0;
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        sums += mw_lanes_load(w + i) * mw_lanes_load(x + i) * mw_lanes_load(y + i);
    for (; i < n; i++)
        rest += w[i] * x[i] * y[i];
    return mw_lanes_sum(sums) + rest;
}

static void weighted_axpy(double *y, double a, const double *w, const double *x, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(y + i,
                       mw_lanes_load(y + i) + a * mw_lanes_load(w + i) * mw_lanes_load(x + i));
    for (; i < n; i++)
        y[i] += a * w[i] * x[i];
}

enum { GROUP = 8 };

/* For the first `count` columns: y gains their part of A x, and v gets theirs of A'u. */
MW_INLINE void use_columns(MwBlock a, size_t count, const double *x, double *y, const double *u,
                           double *v)
{
    MwLanes dots[GROUP] = {{0}};
    size_t i = 0;
    for (; i + MW_LANES <= a.rows; i += MW_LANES) {
        MwLanes sum = mw_lanes_load(y + i), weights = mw_lanes_load(u + i);
#pragma GCC unroll 8
        for (size_t k = 0; k < count; k++) {
            MwLanes entries = mw_lanes_load(a.data + i + k * a.stride);
            sum = mw_lanes_madd(entries, mw_lanes_fill(x[k]), sum);
            dots[k] = mw_lanes_madd(entries, weights, dots[k]);
        }
        mw_lanes_store(y + i, sum);
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++) {
        const double *rest = a.data + i + k * a.stride;
        v[k] = mw_lanes_sum(dots[k]) + dot(rest, u + i, a.rows - i);
        mix(y + i, 1, y + i, x[k], rest, a.rows - i);
    }
}

static void times_both(MwBlock a, const double *x, double *y, const double *u, double *v)
{
    size_t j = 0;
    memset(y, 0, a.rows * sizeof *y);
    for (; j + GROUP <= a.cols; j += GROUP)
        use_columns(mw_block_part(a, 0, j, a.rows, GROUP), GROUP, x + j, y, u, v + j);
    for (; j < a.cols; j++)
        use_columns(mw_block_part(a, 0, j, a.rows, 1), 1, x + j, y, u, v + j);
}

static bool admit(double *total, double a, const double *x, double limit, size_t n)
{
    MwLanes sums = {0};
    double rest = 0;
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        sums += mw_lanes_abs(mw_lanes_load(x + i));
    for (; i < n; i++)
        rest += fabs(x[i]);
    if (!(mw_lanes_sum(sums) + rest <= limit))
        return false;
    mix(total, 1, total, a, x, n);
    return true;
}

static size_t depths(double *d, const double *x, double top, double limit, bool mirrored, size_t n)
{
    size_t i = 0, count = 0;
    for (; i + MW_LANES <= n; i += MW_LANES) {
        MwLanes entries = mw_lanes_load(x + i);
        MwLanes depth = top - (mirrored ? mw_lanes_abs(entries) : entries);
        mw_lanes_store(d + count, mw_lanes_min(depth, mw_lanes_fill(limit)));
        count += mw_lanes_bits(depth < limit) ? MW_LANES : 0;
    }
    for (; i < n; i++) {
        d[count] = top - (mirrored ? fabs(x[i]) : x[i]);
        count += d[count] < limit;
    }
    return count;
}

MW_INLINE MwLanes height(MwLanes x, double top, double level, bool mirrored)
{
    MwLanes zero = {0};
    MwLanes above = mw_lanes_max(level - (top - (mirrored ? mw_lanes_abs(x) : x)), zero);
    return mirrored ? mw_lanes_select(x < 0, zero - above, above) : above;
}

static void heights(double *p, const double *x, double top, double level, bool mirrored, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(p + i, height(mw_lanes_load(x + i), top, level, mirrored));
    for (; i < n; i++)
        p[i] = height(mw_lanes_fill(x[i]), top, level, mirrored)[0];
}

/* A curvature that cancels is kept just above 0. */
static void pair_gains(double *gains, const MwPairGains *pair, size_t n)
{
    const MwPairGains p = *pair;
#pragma omp simd
    for (size_t j = 0; j < n; j++) {
        double fall = mw_greater(p.slope[j] - p.lower[j] - p.cost, 0);
        double both = p.curve[j] + p.own_curve;
        double curve = both - 2 * p.column[j];
        gains[j] = fall * fall / mw_greater(curve, 1e-14 * both + 1e-300);
    }
}

MW_KERNELS(MwProximalKernels, mw_proximal, .shrink = shrink, .clip = clip, .clip_each = clip_each,
           .line = line, .mix = mix, .dot = dot, .weighted_dot = weighted_dot,
           .weighted_axpy = weighted_axpy, .times_both = times_both, .admit = admit,
           .depths = depths, .heights = heights, .pair_gains = pair_gains);
