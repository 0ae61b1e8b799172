/* Products, factorisations and solves of dense blocks, on OpenBLAS. Large ones are cut into calls
 * of a few hundredths of a second, with a look at Ctrl-C between them, so they work in place on
 * the caller's memory. They fail only on Ctrl-C, which leaves the output undefined, or when the
 * library cannot be loaded. The first call, which loads it, is made on the main thread. */
#ifndef MW_LINALG_BLAS_H
#define MW_LINALG_BLAS_H

#include "core/linalg/block.h"

/* C ← α op(A) op(B) + β C, where op transposes if asked. With β = 0, C need not be set. */
bool mw_blas_gemm(double alpha, MwBlock a, bool transpose_a, MwBlock b, bool transpose_b,
                  double beta, MwBlock c, MwError *err);

/* The lower triangle of C ← α A A' + β C, or of α A' A + β C if `transpose`. */
bool mw_blas_syrk(double alpha, MwBlock a, bool transpose, double beta, MwBlock c, MwError *err);

typedef enum {
    MW_TRIANGLE_LOWER = 0,
    MW_TRIANGLE_UPPER = 1,
    MW_TRIANGLE_TRANSPOSED = 2,
    MW_TRIANGLE_UNIT = 4,  /* The diagonal is taken to be ones. */
    MW_TRIANGLE_RIGHT = 8, /* B ← B T⁻¹ */
} MwTriangle;

/* B ← T⁻¹ B, for the triangle of T that `form`, a union of MwTriangle, describes. */
bool mw_blas_triangular_solve(MwBlock t, unsigned form, MwBlock b, MwError *err);

/* Replaces the lower triangle of A by L, where A = L L'. The rest is neither read nor written.
 * *definite tells whether A is positive definite; if not, the triangle is spoilt. */
bool mw_blas_cholesky(MwBlock a, bool *definite, MwError *err);

/* B ← (L L')⁻¹ B */
bool mw_blas_cholesky_solve(MwBlock l, MwBlock b, MwError *err);

/* Replaces A, with rows ≥ cols, by its LU factors with partial pivoting. Row k was exchanged with
 * row pivots[k] − 1, for each k < cols. *regular tells whether no pivot is zero. */
bool mw_blas_lu(MwBlock a, int *pivots, bool *regular, MwError *err);

/* B ← A⁻¹ B, or A'⁻¹ B if `transpose`, from the factors of a square A. */
bool mw_blas_lu_solve(MwBlock lu, const int *pivots, bool transpose, MwBlock b, MwError *err);

/* X ← A⁻¹, where X is the identity, in three quarters of the time that solving for it takes. */
bool mw_blas_lu_invert(MwBlock lu, const int *pivots, MwBlock x, MwError *err);

#endif
