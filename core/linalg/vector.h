/* Vectors, as runs of doubles. Long ones are shared among threads in blocks that depend only on
 * the length, so no result depends on the number of threads. */
#ifndef MW_LINALG_VECTOR_H
#define MW_LINALG_VECTOR_H

#include <math.h>
#include <stdbool.h>

#include "core/base/error.h"
#include "core/base/macros.h"

/* A reduction of x. One that needs no second vector y, or no number c, ignores them. */
typedef double MwReduction(const double *x, const double *y, double c, size_t n);

/* One thread's loops, for the functions below. */
typedef struct {
    MwReduction *sum, *dot;
    MwReduction *sum_abs;      /* Σ |x| */
    MwReduction *sum_squares;  /* Σ (x − c)² */
    MwReduction *sum_gaps;     /* Σ (x − y)² */
    MwReduction *sum_products; /* Σ x y, with each product rounded as if it were stored. */
    MwReduction *sum_scaled;   /* Σ (c x)² */
    MwReduction *sum_zeroed;   /* Σ 0 x, which is zero unless an entry is NaN or infinite. */
    MwReduction *min, *max, *max_abs;
    size_t (*find)(const double *x, double wanted, size_t n);
    void (*axpy)(double *y, double a, const double *x, size_t n);
    void (*scale)(double *y, double a, const double *x, size_t n);
} MwVectorKernels;

extern MwVectorKernels mw_vector;

enum {
    MW_VECTOR_SHORT = 16,      /* Below this length a plain loop beats a call. */
    MW_VECTOR_BLOCK = 1 << 15, /* Up to this length a vector is one block. */
};

/* Reduces each block by `kernel`, and then the blocks' results by `join`. */
double mw_vector_reduce_long(MwReduction *kernel, MwReduction *join, const double *x,
                             const double *y, double c, size_t n);

MW_INLINE double mw_vector_reduce(MwReduction *kernel, MwReduction *join, const double *x,
                                  const double *y, double c, size_t n)
{
    return n <= MW_VECTOR_BLOCK ? kernel(x, y, c, n)
                                : mw_vector_reduce_long(kernel, join, x, y, c, n);
}

MW_INLINE double mw_vector_sum(const double *x, size_t n)
{
    if (n >= MW_VECTOR_SHORT)
        return mw_vector_reduce(mw_vector.sum, mw_vector.sum, x, x, 0, n);
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

MW_INLINE double mw_vector_dot(const double *x, const double *y, size_t n)
{
    if (n >= MW_VECTOR_SHORT)
        return mw_vector_reduce(mw_vector.dot, mw_vector.sum, x, y, 0, n);
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* The least and the greatest entry: NaN if there is one, and ±Inf for an empty vector. */
MW_INLINE double mw_vector_min(const double *x, size_t n)
{
    return mw_vector_reduce(mw_vector.min, mw_vector.min, x, x, 0, n);
}

MW_INLINE double mw_vector_max(const double *x, size_t n)
{
    return mw_vector_reduce(mw_vector.max, mw_vector.max, x, x, 0, n);
}

/* The lowest index, from 0, of the least or the greatest of n ≥ 1 entries, or of the first NaN. */
size_t mw_vector_argmin(const double *x, size_t n);
size_t mw_vector_argmax(const double *x, size_t n);

/* The 2-norm neither overflows nor underflows on the way. */
double mw_vector_norm1(const double *x, size_t n);
double mw_vector_norm2(const double *x, size_t n);
double mw_vector_norm_inf(const double *x, size_t n);

/* Σ (x − centre)² */
MW_INLINE double mw_vector_sum_squares(const double *x, double centre, size_t n)
{
    if (n >= MW_VECTOR_SHORT / 2)
        return mw_vector_reduce(mw_vector.sum_squares, mw_vector.sum, x, x, centre, n);
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (x[i] - centre) * (x[i] - centre);
    return sum;
}

/* The index of the first entry that is NaN or infinite, or n if all are finite. */
size_t mw_vector_find_nonfinite(const double *x, size_t n);

/* y ← y + a x */
void mw_vector_axpy(double *y, double a, const double *x, size_t n);

/* y ← a x, where y may be x. */
void mw_vector_scale(double *y, double a, const double *x, size_t n);

/* x ← 0. Fresh memory is slow to touch, so it looks for Ctrl-C as it goes. */
bool mw_vector_clear(double *x, size_t n, MwError *err);

#endif
