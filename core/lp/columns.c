#include "core/lp/columns.h"

#include <string.h>

#include "core/base/threads.h"

/* Dense data often have a few more entries at either end. */
double mw_column_dot_long(const MwSparse *a, size_t j, const double *y)
{
    const MwLine line = mw_sparse_line(a, j);
    const size_t end = 4, run = line.count - 2 * end;
    if (mw_column_is_full(a, j))
        return mw_vector_dot(line.value, y, line.count);
    if (line.index[end + run - 1] - line.index[end] != run - 1)
        return mw_line_gather(line, y);
    return mw_line_gather(mw_line_part(line, 0, end), y) +
           mw_vector_dot(line.value + end, y + line.index[end], run) +
           mw_line_gather(mw_line_part(line, end + run, end), y);
}

void mw_columns_combine(const MwSparse *a, const double *x, double *out)
{
    memset(out, 0, a->rows * sizeof *out);
    for (size_t j = 0; j < a->cols; j++)
        if (x[j] != 0)
            mw_column_add(a, j, x[j], out);
}

static void price_range(const MwSparse *a, const double *y, double *out, size_t from, size_t to)
{
    for (size_t j = from; j < to; j++)
        out[j] = mw_column_dot(a, j, y);
}

void mw_columns_price(const MwSparse *a, const double *y, double *out)
{
    const double nanoseconds_an_entry = 0.25;
    int threads = mw_threads_for(nanoseconds_an_entry * (double)mw_sparse_count(a));
    if (threads == 1) {
        price_range(a, y, out, 0, a->cols);
        return;
    }
#pragma omp parallel for num_threads(threads)
    for (int t = 0; t < threads; t++)
        price_range(a, y, out, a->cols * t / threads, a->cols * (t + 1) / threads);
}
