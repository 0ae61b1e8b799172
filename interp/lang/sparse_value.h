/* Sparse matrices as values. A value is mutable; the matrix in it is replaced if it is shared. */
#ifndef MW_LANG_SPARSE_VALUE_H
#define MW_LANG_SPARSE_VALUE_H

#include "core/linalg/entrywise.h"
#include "core/linalg/sparse.h"
#include "core/linalg/sparse_edits.h"
#include "interp/lang/selection.h"

typedef struct {
    MwObject object; /* From the pool. */
    MwSparse *matrix;
    MwSparseEdits *edits;
} MwSparseValue;

/* The matrix without the entries that were last set: good for its shape. */
MW_INLINE const MwSparse *mw_sparse_as_is(MwValue value)
{
    return ((MwSparseValue *)mw_as_object(value))->matrix;
}

MW_INLINE MwSparse *mw_as_sparse(MwValue value)
{
    MwSparseValue *sparse = (MwSparseValue *)mw_as_object(value);
    if (MW_UNLIKELY(sparse->edits))
        mw_edits_apply(&sparse->edits, sparse->matrix);
    return sparse->matrix;
}

/* Takes the matrix. NULL is a failure, so the call that makes it can be nested. */
MwValue mw_sparse_wrap(MwSparse *matrix, MwError *err);

/* a .op b where at least one is sparse, and the other is a scalar or a dense or sparse array whose
 * shape is known to broadcast. The result is sparse where the operation takes zero to zero. */
MwValue mw_sparse_broadcast(MwOp op, MwValue a, MwValue b, MwError *err);

/* A .op B for two matrices of one shape, and an operation that takes two zeros to zero. */
MwSparse *mw_sparse_combine(MwOp op, const MwSparse *a, const MwSparse *b, MwError *err);

/* f.(sparse) as a sparse matrix if f(0) is 0, and otherwise MW_UNDEFINED. */
MwValue mw_sparse_map(MwValue f, MwValue sparse, MwError *err);

/* The same for scalars and sparse matrices of one shape, where f is plain arithmetic. */
MwValue mw_sparse_lifted(MwValue f, const MwValue *args, size_t count, MwError *err);

/* The matrix with new values at the places of this one's. It takes them, and they may have failed.
 */
MwValue mw_sparse_with_values(const MwSparse *pattern, MwValue values, MwError *err);

/* The entries in order, as a vector, without any of the zeros that are not stored but the first. */
MwValue mw_sparse_sample(MwValue sparse, MwError *err);

/* Whether two matrices of one shape, at least one of them sparse, have equal entries. */
bool mw_sparse_equal(MwValue a, MwValue b, bool nan_is_equal);

/* S[rows, cols]: a number, a dense vector where one index is a number, or else sparse. With `cols`
 * NULL, `rows` counts down the columns. The indices are checked already. */
MwValue mw_sparse_select(MwValue sparse, const MwSelection *rows, const MwSelection *cols,
                         MwError *err);

/* S[rows, cols] = value: a scalar, or a dense or sparse array with as many entries as places. */
bool mw_sparse_assign(MwValue sparse, const MwSelection *rows, const MwSelection *cols,
                      MwValue value, MwError *err);

#endif
