/* Masks, the dense arrays of booleans, as bits. array.h describes their packed form. */
#ifndef MW_LANG_MASK_H
#define MW_LANG_MASK_H

#include "interp/lang/arithmetic.h"
#include "interp/lang/selection.h"

/* A packed mask whose bits are not set. With MW_LARGEST_EAGER entries or fewer it must be
 * unpacked before it is given out. */
MwArray *mw_mask_new(MwLayout shape, MwError *err);

typedef struct {
    const MwWord *words;
    size_t length;
    double *buffer; /* A share of where the words lie, for the caller to release. */
} MwBits;

/* The bits of any mask, packed or not. On failure `buffer` is NULL. */
bool mw_mask_bits(MwValue mask, MwBits *bits, MwError *err);

/* a .& b, a .| b or .!a, for large masks of one shape. */
MwValue mw_mask_combine(MwOp op, MwValue a, MwValue b, MwError *err);

/* The indices of the true entries, and the entries of a dense array at those. */
MwValue mw_mask_indices(MwValue mask, MwError *err);
MwValue mw_mask_select(MwValue mask, const MwArray *source, MwError *err);

/* Consecutive rows, from `first`, of some columns of a packed mask, as a large mask of this shape.
 */
MwValue mw_mask_block(const MwArray *packed, size_t first, const MwSelection *cols, MwLayout shape,
                      MwError *err);

/* Whether each row of a packed matrix has any true entry, for MW_OR, or only such, for MW_AND. */
MwValue mw_mask_fold_columns(MwOp op, const MwArray *matrix, MwError *err);

/* The number of true entries in each column of a packed matrix. */
MwValue mw_mask_count_columns(const MwArray *matrix, MwError *err);

#endif
