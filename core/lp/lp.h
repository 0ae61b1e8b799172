/* A general linear program:
 *
 *     min or max  c'x + offset   with   row_lower ≤ A x ≤ row_upper,   lower ≤ x ≤ upper
 *
 * Any bound may be infinite. Whoever makes a program fills it in; after that it never changes. */
#ifndef MW_LP_LP_H
#define MW_LP_LP_H

#include <string.h>

#include "core/base/clamp.h"
#include "core/linalg/sparse.h"
#include "core/table/words.h"

/* By custom, a bound of this size or more stands for infinity. */
#define MW_LP_INFINITE 1e20

typedef struct {
    MwWords *words;
    const char **at; /* One name for each row or column, or NULL where they have only numbers. */
} MwLpNames;

typedef struct MwLpUnits MwLpUnits;

typedef struct {
    size_t owners;
    size_t rows, cols;
    MwSparse *a;
    double *cost, *lower, *upper;  /* By column. */
    double *row_lower, *row_upper; /* By row. */
    bool *integer;                 /* By column. */
    double offset;
    bool maximize;
    char *name; /* Or NULL. */
    MwLpNames row_names, column_names;
    MwLpUnits *units; /* Private: see units.h. */
} MwLp;

/* Takes the matrix; NULL is a failure. The program minimises 0 over x ≥ 0, with free rows. */
MwLp *mw_lp_new(MwSparse *a, MwError *err);

/* The same program with no integer variables. It shares the matrix. */
MwLp *mw_lp_relax(const MwLp *lp, MwError *err);

static inline MwLp *mw_lp_share(const MwLp *lp)
{
    MwLp *shared = (MwLp *)lp;
    shared->owners++;
    return shared;
}

/* Gives up one share. Accepts NULL. */
void mw_lp_free(MwLp *lp);

/* Gives `row_names` or `column_names` a share of these words, one for each. Accepts NULL words. */
bool mw_lp_name(MwLpNames *names, MwWords *words, MwError *err);

/* Fails on a NaN anywhere, an infinite cost or entry, and a bound at the wrong infinity. */
bool mw_lp_check(const MwLp *lp, MwError *err);

size_t mw_lp_integer_count(const MwLp *lp);

/* The work of a product with A and one with A', and of the vectors that go with them: a step of
 * PDHG or of conjugate gradients. */
static inline double mw_lp_product_work(const MwLp *lp)
{
    return (double)(mw_sparse_count(lp->a) + 2 * (lp->rows + lp->cols));
}

static inline double mw_lp_product_seconds(const MwLp *lp)
{
    return 1e-9 * mw_lp_product_work(lp);
}

/* +1 for a minimum and −1 for a maximum: sign·c is the cost to minimise. */
static inline double mw_lp_sign(const MwLp *lp)
{
    return lp->maximize ? -1 : 1;
}

/* How far each row of A x is within its nearer bound. A free row, and rounding, give 0. */
void mw_lp_slacks(const MwLp *lp, const double *x, double *slacks);

static inline size_t mw_lp_count_nonzero(const double *x, size_t count)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += x[i] != 0;
    return found;
}

/* log₂ of a positive number, less 0.09 at most, and exact under scaling by powers of two. */
static inline double mw_rough_log(double x)
{
    int64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (double)bits * 0x1p-52 - 1023;
}

#endif
