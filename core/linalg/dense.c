#include "core/linalg/dense.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/number.h"
#include "core/base/threads.h"
#include "core/linalg/blas.h"
#include "core/linalg/pick.h"
#include "core/linalg/product.h"
#include "core/linalg/transpose.h"
#include "core/linalg/vector.h"

enum {
    TILE = 128,
    MIRRORED_WIDTH = 16,
    TINY_PRODUCT = 1024, /* Multiplications that take less time than a call to BLAS. */
};

bool mw_matrix_transpose(MwMatrix a, MwMatrix *transpose, MwError *err)
{
    if (a.rows <= 1 || a.cols <= 1) {
        *transpose = (MwMatrix){a.cols, a.rows, mw_buffer_share(a.data)};
        return true;
    }
    if (!mw_matrix_new(transpose, a.cols, a.rows, err))
        return false;
    MwBlock from = mw_block_of(a), to = mw_block_of(*transpose);
    int threads = mw_threads_for(0.3 * (double)(a.rows * a.cols));
    if (threads == 1 && a.rows <= TILE) {
        mw_transposing.rows(from, to, 0, a.rows);
        return true;
    }
#pragma omp parallel for num_threads(threads)
    for (size_t i = 0; i < a.rows; i += TILE)
        if (!mw_interrupted)
            mw_transposing.rows(from, to, i, mw_size_min(i + TILE, a.rows));
    return mw_matrix_keep_if(mw_interrupt_check(err), transpose);
}

void mw_matrix_mirror_lower(MwMatrix c)
{
    for (size_t first = 0; first < c.rows && !mw_interrupted; first += TILE) {
        size_t end = mw_size_min(first + TILE, c.rows);
        mw_transposing.rows(mw_block_part(mw_block_of(c), 0, 0, end, first), mw_block_of(c), first,
                            end);
        for (size_t i = first; i < end; i++)
            for (size_t j = first; j < i; j++)
                c.data[j + i * c.rows] = c.data[i + j * c.rows];
    }
}

static void times_vector(MwMatrix a, bool transpose, const double *x, double *y)
{
    (transpose ? mw_matrix_transposed_times : mw_matrix_times)(a, x, y);
}

bool mw_matrix_multiply(MwMatrix a, bool transpose_a, MwMatrix b, bool transpose_b,
                        MwMatrix *product, MwError *err)
{
    size_t m = transpose_a ? a.cols : a.rows, k = transpose_a ? a.rows : a.cols;
    size_t n = transpose_b ? b.rows : b.cols;
    if (k == 0 || m == 0)
        return mw_matrix_filled(product, m, n, 0, err);
    if (!mw_matrix_new(product, m, n, err))
        return false;
    if (n == 1 || (!transpose_b && m * n * k <= TINY_PRODUCT)) {
        for (size_t j = 0; j < n; j++)
            times_vector(a, transpose_a, b.data + j * k, mw_matrix_column(*product, j));
        return true;
    }
    if (m == 1) {
        times_vector(b, !transpose_b, a.data, product->data);
        return true;
    }
    MwBlock c = mw_block_of(*product);
    if (a.data != b.data || a.rows != b.rows || a.cols != b.cols || transpose_a == transpose_b)
        return mw_matrix_keep_if(
            mw_blas_gemm(1, mw_block_of(a), transpose_a, mw_block_of(b), transpose_b, 0, c, err),
            product);
    /* A' A takes half the work, and comes out exactly symmetric. */
    if (!mw_blas_syrk(1, mw_block_of(a), transpose_a, 0, c, err))
        return mw_matrix_keep_if(false, product);
    mw_matrix_mirror_lower(*product);
    return mw_matrix_keep_if(mw_interrupt_check(err), product);
}

bool mw_matrix_identity(MwMatrix *identity, size_t rows, size_t cols, MwError *err)
{
    if (!mw_matrix_filled(identity, rows, cols, 0, err))
        return false;
    for (size_t i = 0; i < rows && i < cols; i++)
        identity->data[i + i * rows] = 1;
    return true;
}

bool mw_matrix_triangle(MwMatrix a, bool upper, ptrdiff_t offset, MwMatrix *triangle, MwError *err)
{
    if (!mw_matrix_new(triangle, a.rows, a.cols, err))
        return false;
    for (size_t j = 0; j < a.cols && !mw_interrupted; j++) {
        ptrdiff_t edge = (ptrdiff_t)j - offset + upper;
        size_t top = edge < 0 ? 0 : mw_size_min((size_t)edge, a.rows), rest = a.rows - top;
        double *from = mw_matrix_column(a, j), *to = mw_matrix_column(*triangle, j);
        memcpy(upper ? to : to + top, upper ? from : from + top, (upper ? top : rest) * sizeof *to);
        memset(upper ? to + top : to, 0, (upper ? rest : top) * sizeof *to);
    }
    return mw_matrix_keep_if(mw_interrupt_check(err), triangle);
}

bool mw_matrix_kron(MwMatrix a, MwMatrix b, MwMatrix *product, MwError *err)
{
    *product = (MwMatrix){0};
    if (!mw_memory_check(8.0 * (double)(a.rows * a.cols) * (double)(b.rows * b.cols), err) ||
        !mw_matrix_new(product, a.rows * b.rows, a.cols * b.cols, err))
        return false;
    for (size_t j = 0; j < product->cols; j++) {
        const double *x = mw_matrix_column(a, j / b.cols), *y = mw_matrix_column(b, j % b.cols);
        double *out = mw_matrix_column(*product, j);
        for (size_t i = 0; i < a.rows && !mw_interrupted; i++)
#pragma omp simd
            for (size_t k = 0; k < b.rows; k++)
                out[i * b.rows + k] = x[i] * y[k] + 0.0; /* Zero times −1 shows as 0. */
    }
    return mw_matrix_keep_if(mw_interrupt_check(err), product);
}

static bool is_mirrored(MwMatrix a, size_t i, size_t j, double tolerance)
{
    const double *x = mw_matrix_column(a, i), *y = mw_matrix_column(a, j);
    return x[j] == y[i] ||
           fabs(x[j] - y[i]) < tolerance * (fabs(x[j]) + sqrt(fabs(x[i])) * sqrt(fabs(y[j])));
}

/* Compares a tile with its mirror image, which is turned first so that both are read by columns. */
static bool is_tile_mirrored(MwMatrix a, size_t top, size_t left, double tolerance)
{
    double entries[TILE * MIRRORED_WIDTH];
    size_t rows = mw_size_min(TILE, a.rows - top),
           cols = mw_size_min(MIRRORED_WIDTH, a.cols - left);
    MwBlock image = mw_block_part(mw_block_of(a), left, top, cols, rows);
    mw_transposing.rows(image, mw_block(entries, rows, cols), 0, cols);
    for (size_t j = 0; j < cols; j++) {
        const double *x = mw_matrix_column(a, left + j) + top;
        for (size_t i = mw_pick.first_unequal(x, entries + j * rows, rows); i < rows; i++)
            if (!is_mirrored(a, top + i, left + j, tolerance))
                return false;
    }
    return true;
}

bool mw_matrix_is_symmetric(MwMatrix a, double tolerance)
{
    /* Most matrices that are not symmetric show it at once. */
    if (a.rows != a.cols || (a.rows > 1 && !is_mirrored(a, 1, 0, tolerance)))
        return false;
    for (size_t top = 0; top < a.rows && !mw_interrupted; top += TILE)
        for (size_t left = 0; left < mw_size_min(top + TILE, a.cols); left += MIRRORED_WIDTH)
            if (!is_tile_mirrored(a, top, left, tolerance))
                return false;
    return true;
}

bool mw_matrix_refuse_entry(size_t i, size_t j, double x, MwError *err)
{
    return mw_fail(err, "the matrix must be finite, but its entry [%zu, %zu] is %s", i + 1, j + 1,
                   MW_DIGITS(x));
}

bool mw_matrix_check_finite(MwMatrix a, MwError *err)
{
    size_t k = mw_vector_find_nonfinite(a.data, a.rows * a.cols);
    return k == a.rows * a.cols || mw_matrix_refuse_entry(k % a.rows, k / a.rows, a.data[k], err);
}
