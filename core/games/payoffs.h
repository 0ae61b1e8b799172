/* One player's payoffs: a dense or a sparse matrix, shared with whoever gave it. */
#ifndef MW_GAMES_PAYOFFS_H
#define MW_GAMES_PAYOFFS_H

#include <math.h>

#include "core/linalg/sparse.h"

typedef struct {
    MwMatrix dense;   /* `data` is NULL where the payoffs are sparse. */
    MwSparse *sparse; /* NULL where they are dense. */

    /* Set by mw_payoffs_survey. */
    size_t rows, cols;
    double least, most;
} MwPayoffs;

/* Sets `rows` and `cols`. */
static inline void mw_payoffs_measure(MwPayoffs *payoffs)
{
    payoffs->rows = payoffs->sparse ? payoffs->sparse->rows : payoffs->dense.rows;
    payoffs->cols = payoffs->sparse ? payoffs->sparse->cols : payoffs->dense.cols;
}

/* Finds the shape and the range. An entry that is not finite is an error, which calls the matrix
 * by `name`. */
bool mw_payoffs_survey(MwPayoffs *payoffs, const char *name, MwError *err);

void mw_payoffs_release(MwPayoffs *payoffs);

/* The number of entries that are stored, which is the cost of a product. */
static inline size_t mw_payoffs_count(const MwPayoffs *payoffs)
{
    return payoffs->sparse ? mw_sparse_count(payoffs->sparse) : payoffs->rows * payoffs->cols;
}

static inline double mw_payoffs_range(const MwPayoffs *payoffs)
{
    return payoffs->most - payoffs->least;
}

/* A search may take payoffs of at most this size for zero, as in the tails of a narrow kernel. */
static inline double mw_payoffs_negligible(const MwPayoffs *payoffs)
{
    return 1e-14 * mw_payoffs_range(payoffs);
}

/* The largest payoff in absolute value. */
static inline double mw_payoffs_size(const MwPayoffs *payoffs)
{
    return fmax(-payoffs->least, payoffs->most);
}

double mw_payoffs_entry(const MwPayoffs *payoffs, size_t i, size_t j);

/* Column j: the matrix's own memory if it is dense, and otherwise `room`, filled in. */
const double *mw_payoffs_column(const MwPayoffs *payoffs, size_t j, double *room);

/* out = A y, and out = A'x. */
void mw_payoffs_times(const MwPayoffs *payoffs, const double *y, double *out);
void mw_payoffs_transposed_times(const MwPayoffs *payoffs, const double *x, double *out);

/* Both at once, which is faster. */
void mw_payoffs_both_times(const MwPayoffs *payoffs, const double *x, const double *y, double *a_y,
                           double *a_x);

#endif
