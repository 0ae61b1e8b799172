/* A triangle is solved by substitution, and a band by elimination with partial pivoting (Golub and
 * Van Loan, Matrix Computations, §4.3). Exchanged rows widen U by as much as the band has below. */
#include "core/linalg/banded.h"

#include <math.h>
#include <string.h>

#include "core/base/clamp.h"
#include "core/base/memory.h"
#include "core/linalg/line.h"

static bool is_triangle(const MwBanded *band)
{
    return !band->below || !band->above;
}

static size_t reach_above(const MwBanded *band)
{
    return band->below + band->above;
}

/* Entry (j + i, j) is at [i], and i may be negative. */
static double *column_of(const MwBanded *band, size_t j)
{
    return band->factors + j * (reach_above(band) + 1 + band->below) + reach_above(band);
}

bool mw_banded_suits(MwBanded *band, const MwSparse *a)
{
    enum { WIDEST = 32, MOST_FILL = 4 };
    *band = (MwBanded){.a = *a};
    for (size_t j = 0; j < a->cols; j++) {
        MwLine line = mw_sparse_line(a, j);
        if (!line.count)
            continue;
        band->above = mw_size_max(band->above, j - mw_size_min(j, line.index[0]));
        band->below = mw_size_max(band->below, mw_size_max(j, line.index[line.count - 1]) - j);
    }
    size_t width = reach_above(band) + 1;
    return a->rows == a->cols &&
           (is_triangle(band) ||
            (width <= WIDEST && width * a->cols <= MOST_FILL * mw_sparse_count(a)));
}

/* The commonest band, with widths that the compiler can see. */
MW_INLINE MwBanded as_tridiagonal(const MwBanded *band)
{
    return (MwBanded){.a.cols = band->a.cols,
                      .below = 1,
                      .above = 1,
                      .factors = band->factors,
                      .swaps = band->swaps};
}

static bool is_tridiagonal(const MwBanded *band)
{
    return band->below == 1 && band->above == 1;
}

/* Gives the pivot. */
MW_INLINE double eliminate(const MwBanded *band, size_t j)
{
    size_t left = band->a.cols - 1 - j, below = mw_size_min(band->below, left), best = 0;
    double *column = column_of(band, j);
    for (size_t i = 1; i <= below; i++)
        best = fabs(column[i]) > fabs(column[best]) ? i : best;
    band->swaps[j] = (uint8_t)best;
    double pivot = column[best];
    column[best] = column[0];
    column[0] = pivot;
    for (size_t i = 1; i <= below; i++)
        column[i] /= pivot;
    for (size_t k = 1; k <= mw_size_min(reach_above(band), left); k++) {
        double *later = column_of(band, j + k) - k, top = later[best];
        later[best] = later[0];
        later[0] = top;
        for (size_t i = 1; i <= below; i++)
            later[i] -= top * column[i];
    }
    return pivot;
}

static bool spread(MwBanded *band, MwError *err)
{
    const MwSparse *a = &band->a;
    if (!(band->factors =
              mw_alloc(a->cols, (reach_above(band) + 1 + band->below) * sizeof(double), err)) ||
        !(band->swaps = mw_alloc(a->cols, 1, err)))
        return false;
    for (size_t j = 0; j < a->cols; j++)
        for (size_t k = a->start[j]; k < a->start[j + 1]; k++)
            column_of(band, j)[(ptrdiff_t)a->row[k] - (ptrdiff_t)j] = a->value[k];
    return true;
}

bool mw_banded_factorise(MwBanded *band, double *values, double *ratio, MwError *err)
{
    band->a.value = values;
    if (!is_triangle(band) && !spread(band, err))
        return false;
    double least = INFINITY, most = 0;
    bool has_swaps = false;
    const MwBanded narrow = as_tridiagonal(band);
    for (size_t j = 0; j < band->a.cols && least > 0; j++) {
        double size = fabs(is_tridiagonal(band) ? eliminate(&narrow, j)
                           : band->factors      ? eliminate(band, j)
                                                : mw_sparse_at(&band->a, j, j));
        least = mw_lesser(size, least);
        most = mw_greater(size, most);
        has_swaps |= band->swaps && band->swaps[j];
    }
    *ratio = least > 0 ? least / most : 0;
    return !has_swaps || (band->correction = mw_alloc(band->a.cols, sizeof(double), err));
}

void mw_banded_free(MwBanded *band)
{
    mw_free(band->factors);
    mw_free(band->swaps);
    mw_free(band->correction);
}

static void substitute(const MwBanded *band, double *x)
{
    bool is_lower = !band->above;
    for (size_t done = 0, n = band->a.cols; done < n; done++) {
        size_t j = is_lower ? done : n - 1 - done;
        MwLine line = mw_sparse_line(&band->a, j);
        x[j] /= line.value[is_lower ? 0 : line.count - 1];
        mw_line_scatter(x, -x[j], NULL, mw_line_part(line, is_lower, line.count - 1));
    }
}

MW_INLINE void solve_by_factors(const MwBanded *band, double *x)
{
    size_t n = band->a.cols;
    for (size_t j = 0; j < n; j++) {
        const double *column = column_of(band, j);
        double top = x[j + band->swaps[j]];
        x[j + band->swaps[j]] = x[j];
        x[j] = top;
        for (size_t i = 1; i <= mw_size_min(band->below, n - 1 - j); i++)
            x[j + i] -= top * column[i];
    }
    for (size_t j = n; j-- > 0;) {
        const double *column = column_of(band, j);
        x[j] /= column[0];
        for (size_t i = 1; i <= mw_size_min(reach_above(band), j); i++)
            x[j - i] -= x[j] * *(column - i);
    }
}

void mw_banded_solve(const MwBanded *band, double *x)
{
    const MwBanded narrow = as_tridiagonal(band);
    if (!band->factors)
        substitute(band, x);
    else if (is_tridiagonal(band))
        solve_by_factors(&narrow, x);
    else
        solve_by_factors(band, x);
}

void mw_banded_refine(const MwBanded *band, const double *b, double *x)
{
    size_t n = band->a.cols;
    double *correction = band->correction;
    bool is_settled = !correction;
    for (int step = 0; step < 3 && !is_settled; step++) {
        memcpy(correction, b, n * sizeof *b);
        for (size_t j = 0; j < n; j++)
            mw_line_scatter(correction, -x[j], NULL, mw_sparse_line(&band->a, j));
        mw_banded_solve(band, correction);
        is_settled = true;
        for (size_t j = 0; j < n; j++) {
            is_settled &= fabs(correction[j]) <= 1e-6 * fabs(x[j]);
            x[j] += isfinite(correction[j]) ? correction[j] : 0;
        }
    }
}
