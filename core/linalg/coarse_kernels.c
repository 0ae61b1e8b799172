#include <math.h>
#include <string.h>

#include "core/linalg/coarse.h"
#include "core/linalg/lanes_single.h"

enum { WIDTH = MW_SINGLES, PAIRS = MW_COARSE_PAIRS };

typedef int32_t Words __attribute__((vector_size(4 * WIDTH), may_alias));
typedef uint32_t Bits __attribute__((vector_size(4 * WIDTH)));

/* The nearest whole number, for |x| < 2⁵¹. */
MW_INLINE int32_t nearest(double x)
{
    return (int32_t)((x + 0x1.8p52) - 0x1.8p52);
}

static void pack(int32_t *words, const double *column, double per_unit, bool odd, size_t n)
{
    if (!odd) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            words[i] = nearest(column[i] * per_unit * 0x1p-16) & 0xffff;
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        words[i] += nearest((column[i] * per_unit - words[i]) * 0x1p-16) * 0x10000;
}

static void narrow(float *to, const double *from, const double *unit, size_t n)
{
    /* Subnormal numbers would slow every multiplication. */
    const double negligible = 1e-36;
    if (unit) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            to[i] = (float)(fabs(from[i] * unit[i]) > negligible ? from[i] * unit[i] : 0);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        to[i] = (float)(fabs(from[i]) > negligible ? from[i] : 0);
}

static void widen(double *to, const float *from, const double *unit, size_t n)
{
    if (unit) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            to[i] = from[i] * unit[i];
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        to[i] = from[i];
}

MW_INLINE MwSingles even_of(Words words)
{
    return __builtin_convertvector((Words)((Bits)words << 16), MwSingles);
}

MW_INLINE MwSingles odd_of(Words words)
{
    return __builtin_convertvector(words, MwSingles);
}

MW_INLINE float sum_of(MwSingles x)
{
#if MW_LANES == 8
    return _mm512_reduce_add_ps(x);
#elif MW_LANES == 4
    __m128 half = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    return (half[0] + half[2]) + (half[1] + half[3]);
#else
    return (x[0] + x[2]) + (x[1] + x[3]);
#endif
}

static void add_pairs(const MwCoarse *a, const size_t pairs[PAIRS], size_t count, size_t first,
                      size_t end)
{
    const int32_t *words[PAIRS];
    MwSingles even[PAIRS], odd[PAIRS];
#pragma GCC unroll 4
    for (size_t k = 0; k < PAIRS; k++) {
        words[k] = a->words + pairs[k] * a->stride;
        even[k] = (k < count ? a->column_room[2 * pairs[k]] : 0) - (MwSingles){0};
        odd[k] = (k < count ? a->column_room[2 * pairs[k] + 1] : 0) - (MwSingles){0};
    }
    float *out = a->row_room;
    for (size_t i = first; i < end; i += WIDTH) {
        MwSingles sum = *(MwSingles *)(out + i);
#pragma GCC unroll 4
        for (size_t k = 0; k < PAIRS; k++) {
            Words word = *(const Words *)(words[k] + i);
            sum =
                mw_singles_madd(odd_of(word), odd[k], mw_singles_madd(even_of(word), even[k], sum));
        }
        *(MwSingles *)(out + i) = sum;
    }
}

/* Pairs that have no weight are not read. */
static void times(const MwCoarse *a, size_t first, size_t end)
{
    size_t pairs[PAIRS] = {0}, count = 0;
    memset(a->row_room + first, 0, (end - first) * sizeof(float));
    for (size_t pair = 0; pair < a->pairs; pair++) {
        pairs[count] = pair;
        count += (a->column_room[2 * pair] != 0) | (a->column_room[2 * pair + 1] != 0);
        if (count == PAIRS) {
            add_pairs(a, pairs, count, first, end);
            count = 0;
        }
    }
    if (count)
        add_pairs(a, pairs, count, first, end);
}

static void transposed_times(const MwCoarse *a, size_t first, size_t end)
{
    size_t stride = a->stride;
    for (size_t done = 0; done < end - first; done += PAIRS) {
        size_t pair = a->backward ? end - PAIRS - done : first + done;
        const int32_t *words = a->words + pair * stride;
        MwSingles even[PAIRS] = {0}, odd[PAIRS] = {0};
        for (size_t i = 0; i < stride; i += WIDTH) {
            MwSingles x = *(const MwSingles *)(a->row_room + i);
#pragma GCC unroll 4
            for (size_t k = 0; k < PAIRS; k++) {
                Words word = *(const Words *)(words + k * stride + i);
                even[k] = mw_singles_madd(even_of(word), x, even[k]);
                odd[k] = mw_singles_madd(odd_of(word), x, odd[k]);
            }
        }
#pragma GCC unroll 4
        for (size_t k = 0; k < PAIRS; k++) {
            a->column_room[2 * (pair + k)] = sum_of(even[k]);
            a->column_room[2 * (pair + k) + 1] = sum_of(odd[k]);
        }
    }
}

static double weigh(double *out, const double *column, double centre, double scale,
                    const double *weights, double *squares, size_t n)
{
    if (!squares) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            out[i] = (column[i] - centre) * scale * weights[i];
        return 0;
    }
    MwLanes sum = {0};
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES) {
        MwLanes entry = (mw_lanes_load(column + i) - centre) * scale * mw_lanes_load(weights + i);
        mw_lanes_store(out + i, entry);
        mw_lanes_store(squares + i, mw_lanes_load(squares + i) + entry * entry);
        sum += entry * entry;
    }
    for (; i < n; i++) {
        out[i] = (column[i] - centre) * scale * weights[i];
        squares[i] += out[i] * out[i];
        sum[0] += out[i] * out[i];
    }
    return mw_lanes_sum(sum);
}

MW_KERNELS(MwCoarseKernels, mw_coarse_kernels, .pack = pack, .narrow = narrow, .widen = widen,
           .times = times, .transposed_times = transposed_times, .weigh = weigh);
