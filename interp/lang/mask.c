#include "interp/lang/mask.h"

MwArray *mw_mask_new(MwLayout shape, MwError *err)
{
    size_t count = shape.rows * shape.cols;
    MwMatrix room = {shape.rows, shape.cols, mw_buffer_new(count + mw_bits_words(count), err)};
    MwArray *mask = mw_array_wrap(shape.kind, room, err);
    if (mask)
        mask->object.boolean = mask->object.packed = true;
    return mask;
}

void mw_array_unpack(MwArray *mask)
{
    mw_bits.unpack(mask->data, (const double *)mw_array_words(mask), NULL, mask->count);
    mask->object.packed = false;
}

bool mw_mask_bits(MwValue mask, MwBits *bits, MwError *err)
{
    const MwArray *array = mw_array_as_is(mask);
    if (array->object.packed) {
        *bits = (MwBits){mw_array_words(array), array->count, mw_buffer_share(array->data)};
        return true;
    }
    double *buffer = mw_buffer_new(mw_bits_words(array->count), err);
    *bits = (MwBits){(const MwWord *)buffer, array->count, buffer};
    if (buffer)
        mw_bits.test[MW_UNEQUAL][MW_RUN_ONE](buffer, array->data, &(double){0}, array->count);
    return buffer != NULL;
}

MwValue mw_mask_combine(MwOp op, MwValue a, MwValue b, MwError *err)
{
    MwBits x = {0}, y = {0};
    MwArray *out = mw_mask_bits(a, &x, err) && mw_mask_bits(op == MW_NOT ? a : b, &y, err)
                       ? mw_mask_new(mw_layout_of(a), err)
                       : NULL;
    if (out)
        mw_bits.combine(op, mw_array_words(out), x.words, y.words, x.length);
    mw_buffer_release(x.buffer);
    mw_buffer_release(y.buffer);
    return mw_value(out);
}

/* With no source, this gives the indices. */
MwValue mw_mask_select(MwValue mask, const MwArray *source, MwError *err)
{
    MwBits bits;
    MwArray *out = mw_mask_bits(mask, &bits, err)
                       ? mw_array_new(MW_VECTOR, mw_bits.count(bits.words, bits.length), 1, err)
                       : NULL;
    if (out && source) {
        out->object.boolean = source->object.boolean;
        mw_bits.kept_entries(out->data, out->count, bits.words, source->data, bits.length);
    } else if (out) {
        mw_bits.kept_indices(out->data, out->count, bits.words, bits.length);
    }
    mw_buffer_release(bits.buffer);
    return mw_value(out);
}

MwValue mw_mask_indices(MwValue mask, MwError *err)
{
    return mw_mask_select(mask, NULL, err);
}

/* Up to a word of bits, from any place. */
static MwWord bits_from(const MwWord *words, size_t place, size_t count)
{
    size_t skipped = place % MW_WORD_BITS;
    MwWord bits = words[place / MW_WORD_BITS] >> skipped;
    if (skipped + count > MW_WORD_BITS)
        bits |= words[place / MW_WORD_BITS + 1] << (MW_WORD_BITS - skipped);
    return bits & ~(MwWord)0 >> (MW_WORD_BITS - count);
}

/* Into words that are 0 from `at` on. */
static void copy_bits(MwWord *out, size_t at, const MwWord *words, size_t from, size_t count)
{
    size_t head = mw_size_min(count, MW_WORD_BITS - at % MW_WORD_BITS);
    size_t whole = (count - head) / MW_WORD_BITS, tail = (count - head) % MW_WORD_BITS;
    out += at / MW_WORD_BITS;
    *out++ |= bits_from(words, from, head) << at % MW_WORD_BITS;
    words += (from + head) / MW_WORD_BITS;
    from = (from + head) % MW_WORD_BITS;
#pragma omp simd
    for (size_t w = 0; w < whole; w++)
        out[w] = bits_from(words + w, from, MW_WORD_BITS);
    if (tail)
        out[whole] = bits_from(words + whole, from, tail);
}

MwValue mw_mask_block(const MwArray *packed, size_t first, const MwSelection *cols, MwLayout shape,
                      MwError *err)
{
    MwArray *out = mw_mask_new(shape, err);
    if (!out)
        return MW_FAILED;
    MwWord *words = mw_array_words(out);
    mw_bits.fill(words, false, out->count);
    for (size_t j = 0, rows = out->count / cols->count; j < cols->count; j++)
        copy_bits(words, j * rows, mw_array_words(packed),
                  first + mw_selection_at(cols, j) * packed->rows, rows);
    return mw_value(out);
}

MwValue mw_mask_fold_columns(MwOp op, const MwArray *matrix, MwError *err)
{
    MwArray *out = mw_mask_new((MwLayout){matrix->rows, 1, MW_MATRIX}, err);
    if (!out)
        return MW_FAILED;
    mw_bits.fold_columns(op, mw_array_words(out), mw_array_words(matrix), matrix->rows,
                         matrix->cols);
    mw_array_unpack(out);
    return mw_value(out);
}

/* The true entries among the first few of the word that holds a place. */
static size_t count_in_word_before(const MwWord *words, size_t place)
{
    size_t few = place % MW_WORD_BITS;
    return few ? mw_bits.count(&(MwWord){words[place / MW_WORD_BITS] << (MW_WORD_BITS - few)},
                               MW_WORD_BITS)
               : 0;
}

MwValue mw_mask_count_columns(const MwArray *matrix, MwError *err)
{
    const MwWord *words = mw_array_words(matrix);
    MwArray *out = mw_array_new(MW_MATRIX, 1, matrix->cols, err);
    for (size_t j = 0, before = 0; out && j < matrix->cols; j++) {
        size_t first = j * matrix->rows / MW_WORD_BITS, end = (j + 1) * matrix->rows;
        size_t whole = mw_bits.count(words + first, (end / MW_WORD_BITS - first) * MW_WORD_BITS);
        size_t after = count_in_word_before(words, end);
        out->data[j] = (double)(whole + after - before);
        before = after;
    }
    return mw_value(out);
}
