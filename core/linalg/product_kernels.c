/* An entry of a product is computed by the same operations wherever it falls in a block, so the
 * way that threads share the matrix does not show in the result. */
#include <string.h>

#include "core/linalg/lanes.h"
#include "core/linalg/line.h"
#include "core/linalg/product.h"

enum { GROUP = 8, FEW_ROWS = 4, LONG_COLUMN = 1000 };

/* y ← y + the first `count` columns times x, in one pass over y. */
MW_INLINE void add_columns(const double *a, size_t rows, size_t stride, size_t count,
                           const double *x, double *y)
{
    MwLanes xs[GROUP];
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++)
        xs[k] = mw_lanes_fill(x[k]);
    size_t i = 0;
    for (; i + MW_LANES <= rows; i += MW_LANES) {
        MwLanes sum = mw_lanes_load(y + i);
#pragma GCC unroll 8
        for (size_t k = 0; k < count; k++)
            sum = mw_lanes_madd(mw_lanes_load(a + i + k * stride), xs[k], sum);
        mw_lanes_store(y + i, sum);
    }
    for (; i < rows; i++) {
        double sum = y[i];
#pragma GCC unroll 8
        for (size_t k = 0; k < count; k++)
            sum = mw_madd(a[i + k * stride], x[k], sum);
        y[i] = sum;
    }
}

/* A column fits in a register, and several sums run at once. So few rows are never shared out. */
static void few_rows_times(const MwBlock *a, const double *x, double *y)
{
    MwLanes sums[4] = {{0}};
    for (size_t j = 0; j < a->cols; j += 4) {
        __builtin_prefetch(a->data + mw_size_min(j + 128, a->cols) * a->stride);
        __builtin_prefetch(a->data + mw_size_min(j + 130, a->cols) * a->stride);
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++)
            if (j + k < a->cols)
                sums[k] =
                    mw_lanes_madd(mw_lanes_load_first(a->data + (j + k) * a->stride, a->rows, 0),
                                  mw_lanes_fill(x[j + k]), sums[k]);
    }
    mw_lanes_store_first(y, a->rows, (sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static void times(const MwBlock *a, const double *x, double *y)
{
    if (a->rows <= FEW_ROWS && a->cols <= GROUP) {
        for (size_t i = 0; i < a->rows; i++) {
            double sum = 0;
            for (size_t j = 0; j < a->cols; j++)
                sum = mw_madd(a->data[i + j * a->stride], x[j], sum);
            y[i] = sum;
        }
        return;
    }
    if (a->rows <= mw_size_min(FEW_ROWS, MW_LANES)) {
        few_rows_times(a, x, y);
        return;
    }
    memset(y, 0, a->rows * sizeof *y);
    size_t j = 0;
    for (; j + GROUP <= a->cols; j += GROUP)
        add_columns(a->data + j * a->stride, a->rows, a->stride, GROUP, x + j, y);
    for (; j + 2 <= a->cols; j += 2)
        add_columns(a->data + j * a->stride, a->rows, a->stride, 2, x + j, y);
    if (j < a->cols)
        add_columns(a->data + j * a->stride, a->rows, a->stride, 1, x + j, y);
}

/* The dot products of x with the first `count` columns, in one pass over x. */
MW_INLINE void dot_columns(const double *a, size_t rows, size_t stride, size_t count,
                           const double *x, double *y)
{
    MwLanes sums[GROUP] = {{0}};
    size_t i = 0;
    for (; i + MW_LANES <= rows; i += MW_LANES) {
        MwLanes xs = mw_lanes_load(x + i);
#pragma GCC unroll 8
        for (size_t k = 0; k < count; k++)
            sums[k] = mw_lanes_madd(mw_lanes_load(a + i + k * stride), xs, sums[k]);
    }
    if (i < rows) {
        MwLanes xs = mw_lanes_load_first(x + i, rows - i, 0);
#pragma GCC unroll 8
        for (size_t k = 0; k < count; k++)
            sums[k] =
                mw_lanes_madd(mw_lanes_load_first(a + i + k * stride, rows - i, 0), xs, sums[k]);
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++)
        y[k] = mw_lanes_sum(sums[k]);
}

MW_INLINE void dot_short_columns(const double *a, size_t rows, size_t stride, size_t cols,
                                 const double *x, double *y)
{
    double xs[FEW_ROWS] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < FEW_ROWS; i++)
        xs[i] = i < rows ? x[i] : 0;
#pragma omp simd
    for (size_t j = 0; j < cols; j++) {
        double sum = 0;
#pragma GCC unroll 4
        for (size_t i = 0; i < FEW_ROWS; i++)
            if (i < rows)
                sum = mw_madd(a[i + j * stride], xs[i], sum);
        y[j] = sum;
    }
}

/* Where the compiler knows the stride, it gives each column a lane. */
static void few_rows_transposed_times(const MwBlock *a, const double *x, double *y)
{
    size_t packed = a->stride == a->rows && a->cols > GROUP ? a->rows : 0;
    if (packed == 2)
        dot_short_columns(a->data, 2, 2, a->cols, x, y);
    else if (packed == 3)
        dot_short_columns(a->data, 3, 3, a->cols, x, y);
    else if (packed == 4)
        dot_short_columns(a->data, 4, 4, a->cols, x, y);
    else
        dot_short_columns(a->data, a->rows, a->stride, a->cols, x, y);
}

static void transposed_times(const MwBlock *a, const double *x, double *y)
{
    if (a->rows <= FEW_ROWS) {
        few_rows_transposed_times(a, x, y);
        return;
    }
    /* Long columns go last to first: after A x, the end of A is still in the cache. */
    size_t j = a->cols / GROUP * GROUP;
    for (size_t done = 0; done < j; done += GROUP) {
        size_t at = a->rows >= LONG_COLUMN ? j - GROUP - done : done;
        dot_columns(a->data + at * a->stride, a->rows, a->stride, GROUP, x, y + at);
    }
    for (; j + 2 <= a->cols; j += 2)
        dot_columns(a->data + j * a->stride, a->rows, a->stride, 2, x, y + j);
    if (j < a->cols)
        dot_columns(a->data + j * a->stride, a->rows, a->stride, 1, x, y + j);
}

static void sparse_times(const MwSparse *a, const double *x, double *y)
{
    const MwSparse own = *a;
    memset(y, 0, own.rows * sizeof *y);
    for (size_t j = 0; j < own.cols; j++)
        mw_line_scatter(y, x[j], NULL, mw_sparse_line(&own, j));
}

static void sparse_transposed_times(const MwSparse *a, size_t first, size_t end, const double *x,
                                    double *y)
{
    const MwSparse own = *a;
    for (size_t j = first; j < end; j++)
        y[j] = mw_line_gather(mw_sparse_line(&own, j), x);
}

static void times_sparse(MwMatrix a, const MwSparse *b, bool transpose, size_t first, size_t end,
                         MwMatrix c)
{
    enum { AHEAD = 8 };
    size_t rows = a.rows, whole = rows - rows % MW_LANES, count = b->start[end];
    const double *scattered = transpose ? c.data : a.data;
    for (size_t j = first; j < end; j++)
        for (size_t k = b->start[j], stop = b->start[j + 1]; k < stop; k++) {
            const double *x = mw_matrix_column(a, transpose ? j : b->row[k]);
            double *y = mw_matrix_column(c, transpose ? b->row[k] : j), factor = b->value[k];
            const double *next = scattered + rows * b->row[k + AHEAD < count ? k + AHEAD : k];
            for (size_t i = 0; i < whole; i += MW_LANES) {
                __builtin_prefetch(next + i);
                mw_lanes_store(y + i, mw_lanes_madd(mw_lanes_load(x + i), mw_lanes_fill(factor),
                                                    mw_lanes_load(y + i)));
            }
            for (size_t i = whole; i < rows; i++)
                y[i] = mw_madd(x[i], factor, y[i]);
        }
}

MW_KERNELS(MwProductKernels, mw_product, .times = times, .transposed_times = transposed_times,
           .sparse_times = sparse_times, .sparse_transposed_times = sparse_transposed_times,
           .times_sparse = times_sparse);
