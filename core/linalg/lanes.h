/* Operations across and within registers, for kernels. */
#ifndef MW_LINALG_LANES_H
#define MW_LINALG_LANES_H

#include <stdbool.h>

#include "core/base/isa.h"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

MW_INLINE double mw_lanes_sum(MwLanes x)
{
#if MW_LANES == 8
    return _mm512_reduce_add_pd(x);
#elif MW_LANES == 4
    return (x[0] + x[2]) + (x[1] + x[3]);
#else
    return x[0] + x[1];
#endif
}

/* a < b ? a : b and a > b ? a : b in each lane, so b where either is NaN. */
#if MW_LANES == 8
#define mw_lanes_min(a, b) ((MwLanes)_mm512_min_pd(a, b))
#define mw_lanes_max(a, b) ((MwLanes)_mm512_max_pd(a, b))
#elif MW_LANES == 4
#define mw_lanes_min(a, b) ((MwLanes)_mm256_min_pd(a, b))
#define mw_lanes_max(a, b) ((MwLanes)_mm256_max_pd(a, b))
#elif defined(__x86_64__)
#define mw_lanes_min(a, b) ((MwLanes)_mm_min_pd(a, b))
#define mw_lanes_max(a, b) ((MwLanes)_mm_max_pd(a, b))
#else
#define mw_lanes_min(a, b) mw_lanes_select((a) < (b), a, b)
#define mw_lanes_max(a, b) mw_lanes_select((a) > (b), a, b)
#endif

MW_INLINE MwLanes mw_lanes_abs(MwLanes x)
{
    return (MwLanes)((MwLaneMask)x & INT64_MAX);
}

/* x, brought within ±bound. */
MW_INLINE MwLanes mw_lanes_within(MwLanes x, MwLanes bound)
{
#if MW_LANES == 8
    return _mm512_range_pd(x, bound, 2);
#else
    return mw_lanes_max(mw_lanes_min(x, bound), -bound);
#endif
}

/* The lanes of a from `first` on, and then those of b. `first` is 1 or MW_LANES − 1. */
MW_INLINE MwLanes mw_lanes_window(MwLanes a, MwLanes b, int first)
{
#if MW_LANES == 8
    return _mm512_permutex2var_pd(a, (__m512i){0, 1, 2, 3, 4, 5, 6, 7} + first, b);
#elif MW_LANES == 4
    MwLanes middle = _mm256_permute2f128_pd(a, b, 0x21);
    return first == 1 ? _mm256_shuffle_pd(a, middle, 5) : _mm256_shuffle_pd(middle, b, 5);
#else
    return (MwLanes){a[first], b[first - 1]};
#endif
}

/* Bit i is set where lane i of a comparison is true. */
MW_INLINE unsigned mw_lanes_bits(MwLaneMask mask)
{
#if MW_LANES == 8
    return _mm512_movepi64_mask((__m512i)mask);
#elif MW_LANES == 4
    return (unsigned)_mm256_movemask_pd((__m256d)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

/* The first n ≤ MW_LANES entries, and `padding` in the other lanes. Nothing beyond is read. */
MW_INLINE MwLanes mw_lanes_load_first(const double *from, size_t n, double padding)
{
#if MW_LANES == 8
    return _mm512_mask_loadu_pd(mw_lanes_fill(padding), (__mmask8)((1U << n) - 1), from);
#elif MW_LANES == 4
    MwLaneMask mask = (MwLaneMask){0, 1, 2, 3} < (int64_t)n;
    return mw_lanes_select(mask, _mm256_maskload_pd(from, (__m256i)mask), mw_lanes_fill(padding));
#else
    return (MwLanes){n > 0 ? from[0] : padding, n > 1 ? from[1] : padding};
#endif
}

/* The same with zeros, by a plain load where n is MW_LANES. */
MW_INLINE MwLanes mw_lanes_load_some(const double *from, size_t n)
{
    return n == MW_LANES ? mw_lanes_load(from) : mw_lanes_load_first(from, n, 0);
}

/* Stores the first n ≤ MW_LANES lanes. */
MW_INLINE void mw_lanes_store_first(double *to, size_t n, MwLanes x)
{
#if MW_LANES == 8
    _mm512_mask_storeu_pd(to, (__mmask8)((1U << n) - 1), x);
#else
#pragma GCC unroll 4
    for (size_t i = 0; i < MW_LANES; i++)
        if (i < n)
            to[i] = x[i];
#endif
}

#endif
