/* Cholesky's factor of a square whose lower triangle is stored by rows, as mw_examples.gram makes
 * it. Fits run on any thread, and small ones should not wait for LAPACK to load. */
#ifndef MW_LEARN_FACTOR_H
#define MW_LEARN_FACTOR_H

#include "core/learn/examples.h"

enum { MW_LARGEST_FACTOR = 4200 };

/* In place, for a square of order n with a stride of mw_padded(n). */
bool mw_factor_make(double *a, size_t n, MwError *err);

/* z = (LL')⁻¹r, where z may be r. */
void mw_factor_solve(const double *factor, size_t n, const double *r, double *z);

#endif
