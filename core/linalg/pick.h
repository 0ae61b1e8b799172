/* Loops that look for entries, or pick some. A mask is true wherever it is not zero. */
#ifndef MW_LINALG_PICK_H
#define MW_LINALG_PICK_H

#include <stdbool.h>

#include "core/base/macros.h"

typedef struct {
    /* The first i at which x[i] == y[i] fails, or x[i] <= y[i] does; or else n. */
    size_t (*first_unequal)(const double *x, const double *y, size_t n);
    size_t (*first_above)(const double *x, const double *y, size_t n);

    /* Turns indices from 1 to `size` into places from 0, or tells that one is no such index. */
    bool (*read_places)(size_t *places, const double *indices, size_t n, size_t size);

    /* out[i] = mask[i] ? a[i] : b[i], where a stride of 0 repeats one number and 1 follows a run.
     */
    void (*choose)(double *out, const double *mask, const double *a, size_t a_stride,
                   const double *b, size_t b_stride, size_t n);

    void (*fill)(double *out, double x, size_t n);

    /* The entries of x in the opposite order, bit for bit. `out` may be x. */
    void (*reverse)(double *out, const double *x, size_t n);
} MwPickKernels;

extern MwPickKernels mw_pick;

/* A gather or a scatter reads its places a piece at a time. Its scattered accesses crowd out the
 * processor's own fetching ahead in the runs beside them, so each piece asks for a later one. */
enum { MW_PICK_PIECE = 64 };

MW_INLINE void mw_pick_prefetch(const double *run, size_t at, size_t n)
{
    if (at + 5 * MW_PICK_PIECE <= n)
#pragma GCC unroll 8
        for (size_t i = 0; i < MW_PICK_PIECE; i += 8)
            __builtin_prefetch(run + at + 4 * MW_PICK_PIECE + i);
}

#endif
