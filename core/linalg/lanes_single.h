/* A register of floats, for kernels. The operations are those of isa.h and lanes.h. */
#ifndef MW_LINALG_LANES_SINGLE_H
#define MW_LINALG_LANES_SINGLE_H

#include "core/linalg/lanes.h"

enum { MW_SINGLES = 2 * MW_LANES };

typedef float MwSingles __attribute__((vector_size(4 * MW_SINGLES), may_alias));

MW_INLINE MwSingles mw_singles_madd(MwSingles a, MwSingles b, MwSingles c)
{
#if MW_LANES == 8
    return _mm512_fmadd_ps(a, b, c);
#elif MW_LANES == 4
    return _mm256_fmadd_ps(a, b, c);
#else
    return a * b + c;
#endif
}

MW_INLINE MwSingles mw_singles_within(MwSingles x, MwSingles bound)
{
#if MW_LANES == 8
    return _mm512_range_ps(x, bound, 2);
#elif MW_LANES == 4
    return _mm256_max_ps(_mm256_min_ps(x, bound), -bound);
#elif defined(__x86_64__)
    return _mm_max_ps(_mm_min_ps(x, bound), -bound);
#else
    for (int k = 0; k < MW_SINGLES; k++)
        x[k] = __builtin_fmaxf(__builtin_fminf(x[k], bound[k]), -bound[k]);
    return x;
#endif
}

MW_INLINE MwSingles mw_singles_window(MwSingles a, MwSingles b, int first)
{
#if MW_LANES == 8
    __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    return _mm512_permutex2var_ps(a, _mm512_add_epi32(lanes, _mm512_set1_epi32(first)), b);
#elif MW_LANES == 4
    __m256i middle = (__m256i)_mm256_permute2f128_ps(a, b, 0x21);
    return (MwSingles)(first == 1 ? _mm256_alignr_epi8(middle, (__m256i)a, 4)
                                  : _mm256_alignr_epi8((__m256i)b, middle, 12));
#else
    return first == 1 ? (MwSingles){a[1], a[2], a[3], b[0]} : (MwSingles){a[3], b[0], b[1], b[2]};
#endif
}

#endif
