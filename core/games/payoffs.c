#include "core/games/payoffs.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/number.h"
#include "core/games/payoff_kernels.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"

/* Entries that stay in the nearest cache between the passes of a survey. */
enum { SURVEY_RUN = 4096 };

/* A strategy is thin if it plays at most one action in this many, and at most THIN_MOST. */
enum { THIN_SHARE = 12, THIN_MOST = 512 };

static bool refuse_entry(const MwPayoffs *payoffs, const char *name, size_t place, MwError *err)
{
    const MwSparse *sparse = payoffs->sparse;
    size_t i = sparse ? sparse->row[place] : place % payoffs->rows;
    size_t j = sparse ? 0 : place / payoffs->rows;
    while (sparse && sparse->start[j + 1] <= place)
        j++;
    return mw_fail(err, "payoffs must be finite, but %s[%zu, %zu] is %s", name, i + 1, j + 1,
                   MW_DIGITS(mw_payoffs_entry(payoffs, i, j)));
}

bool mw_payoffs_survey(MwPayoffs *payoffs, const char *name, MwError *err)
{
    const MwSparse *sparse = payoffs->sparse;
    mw_payoffs_measure(payoffs);
    const double *entries = sparse ? sparse->value : payoffs->dense.data;
    size_t count = mw_payoffs_count(payoffs);
    bool has_zeros = count < payoffs->rows * payoffs->cols;
    payoffs->least = has_zeros ? 0 : INFINITY;
    payoffs->most = has_zeros ? 0 : -INFINITY;
    for (size_t first = 0; first < count; first += SURVEY_RUN) {
        const double *run = entries + first;
        size_t length = mw_size_min(SURVEY_RUN, count - first);
        double least = mw_vector_min(run, length), most = mw_vector_max(run, length);
        if (!isfinite(least) || !isfinite(most))
            return refuse_entry(payoffs, name, first + mw_vector_find_nonfinite(run, length), err);
        payoffs->least = fmin(payoffs->least, least);
        payoffs->most = fmax(payoffs->most, most);
        if (!mw_interrupt_check(err))
            return false;
    }
    return true;
}

void mw_payoffs_release(MwPayoffs *payoffs)
{
    mw_matrix_release(&payoffs->dense);
    mw_sparse_release(payoffs->sparse);
    payoffs->sparse = NULL;
}

double mw_payoffs_entry(const MwPayoffs *payoffs, size_t i, size_t j)
{
    return payoffs->sparse ? mw_sparse_at(payoffs->sparse, i, j)
                           : mw_matrix_column(payoffs->dense, j)[i];
}

const double *mw_payoffs_column(const MwPayoffs *payoffs, size_t j, double *room)
{
    const MwSparse *sparse = payoffs->sparse;
    if (!sparse)
        return mw_matrix_column(payoffs->dense, j);
    memset(room, 0, payoffs->rows * sizeof *room);
    for (size_t k = sparse->start[j]; k < sparse->start[j + 1]; k++)
        room[sparse->row[k]] = sparse->value[k];
    return room;
}

/* Lists the actions that a thin strategy plays. Returns SIZE_MAX for any other strategy. */
static size_t thin_support(const double *strategy, size_t n, size_t support[static THIN_MOST])
{
    size_t count = 0, most = mw_size_min(n / THIN_SHARE, THIN_MOST);
    for (size_t i = 0; i < n; i++) {
        if (strategy[i] == 0)
            continue;
        if (count == most)
            return SIZE_MAX;
        support[count++] = i;
    }
    return count;
}

void mw_payoffs_times(const MwPayoffs *payoffs, const double *y, double *out)
{
    if (payoffs->sparse) {
        mw_sparse_times(payoffs->sparse, y, out);
        return;
    }
    size_t support[THIN_MOST], count = thin_support(y, payoffs->cols, support);
    if (count == SIZE_MAX) {
        mw_matrix_times(payoffs->dense, y, out);
        return;
    }
    memset(out, 0, payoffs->rows * sizeof *out);
    for (size_t k = 0; k < count; k++)
        mw_vector_axpy(out, y[support[k]], mw_matrix_column(payoffs->dense, support[k]),
                       payoffs->rows);
}

void mw_payoffs_transposed_times(const MwPayoffs *payoffs, const double *x, double *out)
{
    if (payoffs->sparse) {
        mw_sparse_transposed_times(payoffs->sparse, x, out);
        return;
    }
    size_t support[THIN_MOST], count = thin_support(x, payoffs->rows, support);
    if (count == SIZE_MAX) {
        mw_matrix_transposed_times(payoffs->dense, x, out);
        return;
    }
    for (size_t j = 0; j < payoffs->cols; j++) {
        const double *column = mw_matrix_column(payoffs->dense, j);
        double sum = 0;
        for (size_t k = 0; k < count; k++)
            sum += column[support[k]] * x[support[k]];
        out[j] = sum;
    }
}

/* Where the matrix is far beyond the caches, threads gain more than the single pass does. */
static bool has_single_pass(const MwPayoffs *payoffs)
{
    enum { LEAST = 4096, CACHED = 1 << 24 };
    size_t count = mw_payoffs_count(payoffs);
    return !payoffs->sparse && count >= LEAST && count <= CACHED;
}

void mw_payoffs_both_times(const MwPayoffs *payoffs, const double *x, const double *y, double *a_y,
                           double *a_x)
{
    size_t support[THIN_MOST];
    if (has_single_pass(payoffs) && (thin_support(x, payoffs->rows, support) == SIZE_MAX ||
                                     thin_support(y, payoffs->cols, support) == SIZE_MAX)) {
        MwBlock block = mw_block_of(payoffs->dense);
        mw_payoff_kernels.both_products(&block, x, y, a_y, a_x);
        return;
    }
    mw_payoffs_times(payoffs, y, a_y);
    mw_payoffs_transposed_times(payoffs, x, a_x);
}
