/* Gaussian elimination with partial pivoting, for a nucleus that has filled in. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/blas.h"
#include "core/linalg/vector.h"
#include "core/lp/lu.h"

enum {
    BLOCK = 16,     /* These columns stay in the cache while earlier pivots pass over them. */
    PANEL = 100000, /* So many entries fit there too, and gain nothing from BLAS. */
};

static void swap_rows(MwDenseRest *d, size_t i, size_t k)
{
    uint32_t row = d->row[i];
    d->row[i] = d->row[k];
    d->row[k] = row;
    for (double *c = d->entries; i != k && c < d->entries + d->cols * d->rows; c += d->rows) {
        double entry = c[i];
        c[i] = c[k];
        c[k] = entry;
    }
}

/* Applies pivot k, which stands in column k, to the columns from `first` up to `end`. */
static void apply_pivot(const MwDenseRest *d, size_t k, size_t first, size_t end)
{
    const double *below = d->entries + k * d->rows + k + 1;
    for (double *c = d->entries + first * d->rows; c < d->entries + end * d->rows; c += d->rows)
        if (c[k] != 0)
            mw_vector.axpy(c + k + 1, -c[k], below, d->rows - k - 1);
}

/* Makes column j pivot k, unless it depends on the earlier ones. */
static bool make_pivot(MwDenseRest *d, size_t j, size_t k)
{
    double *from = d->entries + j * d->rows, *column = d->entries + k * d->rows;
    double largest = mw_vector_norm_inf(from + k, d->rows - k);
    if (!(largest >= MW_LU_LEAST_PIVOT))
        return false;
    size_t i = k;
    while (fabs(from[i]) < largest)
        i++;
    memmove(column, from, d->rows * sizeof *column);
    d->slot[k] = d->slot[j];
    swap_rows(d, i, k);
    mw_vector.scale(column + k + 1, 1 / column[k], column + k + 1, d->rows - k - 1);
    return true;
}

static bool eliminate_panel(MwDenseRest *d, size_t first, size_t last, size_t *rank, MwError *err)
{
    for (size_t known = *rank; first < last; first += BLOCK) {
        size_t end = mw_size_min(first + BLOCK, last);
        for (size_t k = known; k < *rank; k++)
            apply_pivot(d, k, first, end);
        for (size_t j = first; j < end; j++)
            if (*rank < d->rows && make_pivot(d, j, *rank))
                apply_pivot(d, (*rank)++, j + 1, end);
        if (!mw_interrupt_check(err))
            return false;
    }
    return true;
}

/* Finds the pivots of the columns from `first` up to `end`, which have had the *rank earlier ones
 * applied. LAPACK's LU would not pass over a dependent column. */
static bool eliminate(MwDenseRest *d, size_t first, size_t end, size_t *rank, MwError *err)
{
    if (end - first <= BLOCK || (end - first) * d->rows <= PANEL)
        return eliminate_panel(d, first, end, rank, err);
    size_t middle = first + (end - first) / 2, k = *rank;
    if (!eliminate(d, first, middle, rank, err))
        return false;
    size_t found = *rank - k, left = d->rows - *rank, wide = end - middle;
    MwBlock all = {d->entries, d->rows, d->cols, d->rows};
    MwBlock u = mw_block_part(all, k, middle, found, wide);
    return mw_blas_triangular_solve(mw_block_part(all, k, k, found, found), MW_TRIANGLE_UNIT, u,
                                    err) &&
           mw_blas_gemm(-1, mw_block_part(all, *rank, k, left, found), false, u, false, 1,
                        mw_block_part(all, *rank, middle, left, wide), err) &&
           eliminate(d, middle, end, rank, err);
}

bool mw_eliminate_dense(MwElimination *e, MwDenseRest rest, MwError *err)
{
    size_t rank = 0, rows = rest.rows;
    if (!eliminate(&rest, 0, rest.cols, &rank, err))
        return false;
    for (size_t k = 0; k < rank; k++) {
        if (!mw_interrupt_check(err) || !mw_elimination_reserve(e, rows, err))
            return false;
        for (size_t i = k + 1; i < rows; i++)
            mw_elimination_add_l(e, rest.row[i], rest.entries[i + k * rows]);
        for (size_t j = k + 1; j < rank; j++)
            mw_elimination_add_u(e, rest.slot[j], rest.entries[k + j * rows]);
        mw_elimination_close(e, rest.row[k], rest.slot[k], rest.entries[k + k * rows]);
    }
    return true;
}
