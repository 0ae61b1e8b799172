/* Products with one column of a sparse matrix. A full column is used as a dense vector. */
#ifndef MW_LP_COLUMNS_H
#define MW_LP_COLUMNS_H

#include "core/linalg/line.h"
#include "core/linalg/vector.h"
#include "core/lp/lp.h"

MW_INLINE size_t mw_column_length(const MwSparse *a, size_t j)
{
    return a->start[j + 1] - a->start[j];
}

MW_INLINE bool mw_column_is_full(const MwSparse *a, size_t j)
{
    return mw_column_length(a, j) == a->rows;
}

double mw_column_dot_long(const MwSparse *a, size_t j, const double *y);

MW_INLINE double mw_column_dot(const MwSparse *a, size_t j, const double *y)
{
    enum { LONG = 24 };
    if (mw_column_length(a, j) >= LONG)
        return mw_column_dot_long(a, j, y);
    double sum = 0;
    for (size_t p = a->start[j]; p < a->start[j + 1]; p++)
        sum += a->value[p] * y[a->row[p]];
    return sum;
}

/* y ← y + factor·(column j) */
MW_INLINE void mw_column_add(const MwSparse *a, size_t j, double factor, double *y)
{
    if (a->rows >= MW_VECTOR_SHORT && mw_column_is_full(a, j))
        mw_vector_axpy(y, factor, a->value + a->start[j], a->rows);
    else
        mw_line_scatter(y, factor, NULL, mw_sparse_line(a, j));
}

/* out = A x, which skips the zeros of x. */
void mw_columns_combine(const MwSparse *a, const double *x, double *out);

/* out = A'y */
void mw_columns_price(const MwSparse *a, const double *y, double *out);

#endif
