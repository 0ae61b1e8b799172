/* The Hessian of quadratic terms: H = αI + Σ wₖ Gₖ, where Gₖ is Kₖ'Kₖ or a symmetric Kₖ. */
#ifndef MW_PROX_HESSIAN_H
#define MW_PROX_HESSIAN_H

#include "core/prox/summands.h"

typedef struct {
    MwMap *map;
    double weight;
    bool is_symmetric; /* G is the matrix itself. */
} MwHessianPart;

/* It borrows everything. */
typedef struct {
    size_t n;
    double alpha;
    const MwHessianPart *parts;
    size_t count;
    const MwConvex *fixed; /* Or NULL. Its entries are held at 0, and keep only their diagonal. */
} MwHessian;

/* Writes the part of each term that is quadratic and has a matrix, and counts them. */
size_t mw_hessian_list_parts(const MwSummands *terms, MwHessianPart *parts);

/* The entries of a `room`. */
size_t mw_hessian_room(const MwHessian *h);

/* y ← Hx, for an x that is 0 where it is held. */
void mw_hessian_times(const MwHessian *h, const double *x, double *y, double *room);

/* Sets the entries of x that `fixed` holds to 0. It may be NULL. */
void mw_hessian_hold(const MwConvex *fixed, double *x);

void mw_hessian_diagonal(const MwHessian *h, double *diagonal);

/* Whether G has hardly more entries than its sparse matrix. */
bool mw_hessian_stays_sparse(MwHessianPart part, bool *stays, MwError *err);

/* sum ← sum + wG, or + wKK' if the sum is smaller. Thousands of parts cannot each keep a Gram
 * matrix, so one of few rows that `is_among_many` adds only to the lower triangle, with none. */
bool mw_hessian_add_dense(const MwHessianPart *part, bool is_among_many, MwMatrix sum,
                          MwError *err);

/* H as one matrix with its whole diagonal, where every part is sparse. */
MwSparse *mw_hessian_form(const MwHessian *h, MwError *err);

#endif
