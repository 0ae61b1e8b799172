/* Operations on whole dense matrices. Each makes its result, whose `data` is NULL on failure. */
#ifndef MW_LINALG_DENSE_H
#define MW_LINALG_DENSE_H

#include "core/linalg/block.h"

bool mw_matrix_transpose(MwMatrix a, MwMatrix *transpose, MwError *err);

/* op(A) op(B), where op transposes if asked. The shapes fit. */
bool mw_matrix_multiply(MwMatrix a, bool transpose_a, MwMatrix b, bool transpose_b,
                        MwMatrix *product, MwError *err);

/* Ones on the diagonal, and zeros elsewhere. */
bool mw_matrix_identity(MwMatrix *identity, size_t rows, size_t cols, MwError *err);

/* A with zeros below or above the diagonal that lies `offset` places over the main one. */
bool mw_matrix_triangle(MwMatrix a, bool upper, ptrdiff_t offset, MwMatrix *triangle, MwError *err);

/* The Kronecker product. */
bool mw_matrix_kron(MwMatrix a, MwMatrix b, MwMatrix *product, MwError *err);

/* Copies the lower triangle of a square matrix to the upper. It stops early on Ctrl-C. */
void mw_matrix_mirror_lower(MwMatrix c);

/* Whether A is square, and each aᵢⱼ is within tolerance · (|aᵢⱼ| + √|aᵢᵢ aⱼⱼ|) of aⱼᵢ. */
bool mw_matrix_is_symmetric(MwMatrix a, double tolerance);

/* Fails if an entry is NaN or infinite, and names it. */
bool mw_matrix_check_finite(MwMatrix a, MwError *err);
bool mw_matrix_refuse_entry(size_t i, size_t j, double x, MwError *err);

/* Gives `ok` back, having released the matrix if it is false. */
static inline bool mw_matrix_keep_if(bool ok, MwMatrix *matrix)
{
    if (!ok)
        mw_matrix_release(matrix);
    return ok;
}

#endif
