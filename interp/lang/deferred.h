/* A large result that is not computed yet, because the next operation can do better with its
 * recipe: join it to a longer formula, or multiply by a transpose or a product that is never built.
 * It shares the buffers that it reads, so later writes to them do not change it. */
#ifndef MW_LANG_DEFERRED_H
#define MW_LANG_DEFERRED_H

#include "core/linalg/formula.h"
#include "interp/lang/array.h"

/* factor * matrix', a product of two matrices, or a formula. */
typedef struct {
    MwObject object;
    MwKind kind; /* Of the array to come. */
    size_t rows, cols;
    MwValue transposed; /* A dense or sparse matrix, or nothing. */
    double factor;
    MwValue left, right; /* Matrices, which may be deferred; or nothing. */
    MwFormula *formula;
} MwDeferred;

MW_INLINE MwDeferred *mw_as_deferred(MwValue value)
{
    return (MwDeferred *)mw_as_object(value);
}

/* a', for a dense or sparse matrix. */
MwValue mw_deferred_transpose(MwValue a, MwError *err);

/* a * b, taking both, for matrices whose shapes fit. */
MwValue mw_deferred_product(MwValue a, MwValue b, MwError *err);

/* a .op b, taking both: scalars, dense arrays or formulas, all arrays being of one shape. */
MwValue mw_deferred_apply(MwOp op, MwValue a, MwValue b, MwError *err);

/* Takes any value, and gives it computed. */
MwValue mw_deferred_force(MwValue value, MwError *err);

/* Whether a formula can be computed straight into a dense array: it has the array's shape, no one
 * else shares the entries, and no operation can fail halfway and leave them half changed. */
bool mw_deferred_fits_in_place(const MwDeferred *deferred, const MwArray *target);

MW_INLINE bool mw_is_formula(MwValue value)
{
    return mw_has_kind(value, MW_DEFERRED) && mw_as_deferred(value)->formula;
}

#endif
