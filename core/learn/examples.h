/* The examples that a classifier learns from. Each has one more feature than its table: the last is
 * `constant`, so a plane is one vector (w, b) of cols + 1. */
#ifndef MW_LEARN_EXAMPLES_H
#define MW_LEARN_EXAMPLES_H

#include "core/table/table.h"

typedef struct {
    size_t rows, cols, entries;
    double constant; /* 1, or 0 for planes through the origin. */

    /* They are in one of three forms. */
    MwSparse *sparse; /* A column for each example. */
    double *dense;    /* One example after another. */
    MwMatrix cells;   /* The table's own, by columns; `mw_example` cannot give these. */

    /* The origin of dense examples, or NULL. It is not yet subtracted from `cells`. */
    double *centre;
} MwExamples;

/* Chooses the form by the share of zeros, and copies nothing that it need not. With `centred`,
 * dense examples are moved near the origin, which a free intercept makes up for. Free them even
 * after a failure. */
bool mw_examples_make(MwExamples *x, const MwTable *table, bool bias, bool centred, MwError *err);

/* Leaves the form `cells`, for a method that visits single examples. */
bool mw_examples_by_rows(MwExamples *x, MwError *err);

void mw_examples_free(MwExamples *x);

/* One example, without its constant. `index` is NULL if it is dense. */
typedef struct {
    size_t count;
    const uint32_t *index;
    const double *value;
} MwExample;

MW_INLINE MwExample mw_example(const MwExamples *x, size_t i)
{
    const MwSparse *s = x->sparse;
    if (!s)
        return (MwExample){x->cols, NULL, x->dense + i * x->cols};
    return (MwExample){s->start[i + 1] - s->start[i], s->row + s->start[i], s->value + s->start[i]};
}

MW_INLINE size_t mw_example_feature(MwExample e, size_t k)
{
    return e.index ? e.index[k] : k;
}

/* Feature j of example i, in any form. */
MW_INLINE double mw_example_entry(const MwExamples *x, size_t i, size_t j)
{
    if (x->cells.data)
        return mw_matrix_column(x->cells, j)[i] - (x->centre ? x->centre[j] : 0);
    return x->sparse ? mw_sparse_at(x->sparse, j, i) : x->dense[i * x->cols + j];
}

/* A sweep visits examples in blocks that stay in the cache from their scores to their sum. */
typedef struct {
    const uint32_t *rows; /* Those to visit, or NULL for the first `count`, as `cells` needs. */
    size_t count;
    const double *plane; /* Or NULL, to leave the scores unset. */

    /* Gets the scores at the places from `first` on, and replaces each by its example's factor in
     * the sum. What it returns is added up. It may run on any thread. */
    double (*weigh)(void *context, size_t first, size_t count, double *scores);
    void *context;

    /* Receives Σ factor·example, unless it is NULL. If `apart`, it is twice as long, and the terms
     * with a negative factor go to its second half. */
    double *sum;
    bool apart;
} MwSweep;

/* Gives the total of `weigh`, unless that is NULL. The result does not depend on the threads. */
bool mw_examples_sweep(const MwExamples *x, const MwSweep *sweep, double *total, MwError *err);

/* Whole tiles of registers, and a little more, so that rows do not crowd one set of the cache. */
static inline size_t mw_padded(size_t side)
{
    return (side + 15) / 16 * 16 + 8;
}

typedef struct {
    double (*score)(const MwExamples *x, size_t i, const double *plane);
    void (*add)(const MwExamples *x, size_t i, double factor, double *plane);

    /* The first example from `first` on that is not strictly on its side, or `end`. */
    size_t (*find_wrong)(const MwExamples *x, const int8_t *y, const double *plane, size_t first,
                         size_t end);

    /* One thread's part of a sweep, which adds to `sum`. */
    double (*sweep)(const MwExamples *x, const MwSweep *sweep, size_t first, size_t end,
                    double *sum);

    /* Gives Σ h·x and Σ h·x² down column j of `cells`. */
    void (*moments)(const MwExamples *x, size_t j, const double *h, double *first, double *second);

    /* Writes some dense examples one after another. */
    void (*copy)(const MwExamples *x, size_t first, size_t count, double *to);

    /* Writes scales[k] times the dense example at rows[k], with its constant, in row k of `panel`.
     */
    void (*gather)(const MwExamples *x, const uint32_t *rows, const double *scales, size_t count,
                   double *panel, size_t stride);

    /* Adds sign·e·e' for each of the first `count` rows e of a panel, to the lower triangle of a
     * square. Both are stored by rows, and have room for mw_padded(side) of those and in them. */
    void (*gram)(const double *panel, size_t count, size_t side, size_t stride, double sign,
                 double *square);
} MwExampleKernels;

extern MwExampleKernels mw_examples;

#endif
