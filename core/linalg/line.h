/* One column of a matrix, and the products with a sparse one. */
#ifndef MW_LINALG_LINE_H
#define MW_LINALG_LINE_H

#include "core/base/isa.h"
#include "core/linalg/sparse.h"

/* `index` is NULL in a dense one. No index repeats. */
typedef struct {
    const double *value;
    const uint32_t *index;
    size_t count;
} MwLine;

MW_INLINE MwLine mw_sparse_line(const MwSparse *s, size_t j)
{
    return (MwLine){s->value + s->start[j], s->row + s->start[j], s->start[j + 1] - s->start[j]};
}

MW_INLINE MwLine mw_line_part(MwLine line, size_t first, size_t count)
{
    return (MwLine){line.value + first, line.index + first, count};
}

enum { MW_LINE_RUN = 8 };

/* Among scattered reads the processor loses track of the entries, and fetches them too late. What
 * lies past a column's end is the next column. */
MW_INLINE void mw_line_fetch_ahead(MwLine line, size_t k)
{
    enum { AHEAD = 320 };
    __builtin_prefetch(line.value + k + AHEAD);
    __builtin_prefetch(line.index + k + AHEAD);
}

MW_INLINE double mw_line_four_terms(MwLine line, size_t k, const double *x)
{
    const double *value = line.value + k;
    const uint32_t *index = line.index + k;
    return mw_madd(value[0], x[index[0]], value[1] * x[index[1]]) +
           mw_madd(value[2], x[index[2]], value[3] * x[index[3]]);
}

/* line'x, for a sparse line. Terms are summed by runs, so that few additions wait on each other. */
MW_INLINE double mw_line_gather(MwLine line, const double *x)
{
    double sum = 0;
    size_t k = 0;
    for (; k + MW_LINE_RUN <= line.count; k += MW_LINE_RUN) {
        mw_line_fetch_ahead(line, k);
        sum += mw_line_four_terms(line, k, x) + mw_line_four_terms(line, k + 4, x);
    }
    for (; k < line.count; k++)
        sum += line.value[k] * x[line.index[k]];
    return sum;
}

/* y ← y + a·line, for a sparse line, with each entry times its own weight unless those are NULL. */
MW_INLINE void mw_line_scatter(double *y, double a, const double *weights, MwLine line)
{
    size_t k = 0;
    for (; k + MW_LINE_RUN <= line.count; k += MW_LINE_RUN) {
        mw_line_fetch_ahead(line, k);
#pragma GCC unroll 8
        for (size_t e = 0; e < MW_LINE_RUN; e++) {
            size_t i = line.index[k + e];
            y[i] = mw_madd(line.value[k + e], weights ? a * weights[i] : a, y[i]);
        }
    }
    for (; k < line.count; k++) {
        size_t i = line.index[k];
        y[i] = mw_madd(line.value[k], weights ? a * weights[i] : a, y[i]);
    }
}

#endif
