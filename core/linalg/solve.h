/* Linear systems. The matrices are left as they are, and results are made only on success. A
 * square matrix that is singular to working precision is an error, and so is NaN or Inf in A. */
#ifndef MW_LINALG_SOLVE_H
#define MW_LINALG_SOLVE_H

#include "core/linalg/sparse.h"

/* A \ B: by substitution, Cholesky or LU, or by least squares where A is not square. */
bool mw_matrix_solve(MwMatrix a, MwMatrix b, MwMatrix *x, MwError *err);

/* The same on SuiteSparse. Of many least-squares solutions it gives one with few non-zeros. */
bool mw_sparse_solve(MwSparse *a, MwMatrix b, MwMatrix *x, MwError *err);

/* The factors of a square sparse matrix that is not empty, for x ← A⁻¹x. Freeing accepts NULL. */
typedef struct MwSparseFactors MwSparseFactors;
MwSparseFactors *mw_sparse_factors_new(MwSparse *a, bool needs_cholesky, MwError *err);
bool mw_sparse_factors_solve(MwSparseFactors *factors, double *x, MwError *err);
void mw_sparse_factors_free(MwSparseFactors *factors);

bool mw_matrix_inverse(MwMatrix a, MwMatrix *inverse, MwError *err);

/* The determinant, as fraction · 2^exponent so that it cannot overflow. */
bool mw_matrix_determinant(MwMatrix a, double *fraction, double *exponent, MwError *err);

/* The factors of a square matrix, as mw_blas_lu leaves them. */
typedef struct {
    MwMatrix lu;
    int *pivots;
} MwLu;

/* Factorises a finite matrix, and fails if it is singular. Free the factors even after a failure.
 */
bool mw_lu_regular(MwMatrix a, MwLu *factors, MwError *err);
void mw_lu_free(MwLu *factors);

/* Describes a singular system. Always false. */
bool mw_solve_refuse_singular(size_t n, MwError *err);

#endif
