/* Vectors, matrices, lists and ranges. They share one layout, because push! can turn a vector into
 * a list, and an assignment a range into a vector, under everyone who holds it. */
#ifndef MW_LANG_ARRAY_H
#define MW_LANG_ARRAY_H

#include <math.h>

#include "core/linalg/bits.h"
#include "core/linalg/matrix.h"
#include "interp/lang/value.h"

typedef struct {
    MwObject object;
    size_t count; /* rows * cols */
    union {
        MwMatrix matrix; /* For core/; mw_matrix_share it to keep it. */
        struct {
            size_t rows, cols; /* A vector, list or range has one column. */
            union {
                double *data;   /* Possibly shared: call mw_array_own before writing. */
                MwValue *items; /* A list's, which are never shared. */
            };
        };
    };
} MwArray;

/* Up to this many entries an array stays in the nearest cache, so neither a formula nor bits would
 * gain anything. */
enum { MW_LARGEST_EAGER = 1024 };

/* A larger array of booleans is made packed: its buffer has room for the entries, but holds only
 * their bits, after that room. So unpacking cannot fail, nor disturb those who share the buffer,
 * and an array is never packed again. While packed it serves only for its shape, mw_array_item and
 * mask.h. */
MW_INLINE MwArray *mw_array_as_is(MwValue value)
{
    return (MwArray *)mw_as_object(value);
}

MW_INLINE bool mw_is_packed(MwValue value)
{
    return mw_is_object(value) && mw_as_object(value)->packed;
}

MW_INLINE MwWord *mw_array_words(const MwArray *packed)
{
    return (MwWord *)(packed->data + packed->count);
}

MW_COLD void mw_array_unpack(MwArray *mask);

MW_INLINE MwArray *mw_as_array(MwValue value)
{
    if (MW_UNLIKELY(mw_is_packed(value)))
        mw_array_unpack(mw_array_as_is(value));
    return mw_array_as_is(value);
}

/* Whether this is a vector, a row or a matrix with its entries in `data`. */
MW_INLINE bool mw_is_dense(MwValue value)
{
    return mw_is_object(value) && mw_as_object(value)->kind <= MW_MATRIX;
}

/* Whether this is an MwArray of any kind. */
MW_INLINE bool mw_is_array(MwValue value)
{
    return mw_is_object(value) && mw_as_object(value)->kind <= MW_RANGE;
}

/* Takes a matrix from core/ as an MW_VECTOR, MW_ROW or MW_MATRIX. NULL `data` is a failure. */
MW_INLINE MwArray *mw_array_wrap(MwKind kind, MwMatrix matrix, MwError *err)
{
    MwArray *array = matrix.data ? mw_pool_take(sizeof *array, err) : NULL;
    if (MW_UNLIKELY(!array)) {
        mw_buffer_release(matrix.data);
        return NULL;
    }
    array->object = (MwObject){.owners = 1, .kind = kind};
    array->count = matrix.rows * matrix.cols;
    array->matrix = matrix;
    return array;
}

/* A dense array whose entries are not set. */
MwArray *mw_array_new(MwKind kind, size_t rows, size_t cols, MwError *err);

/* A vector with a copy of these numbers. */
MwValue mw_vector_of(const double *numbers, size_t count, MwError *err);

MW_INLINE bool mw_array_own(MwArray *array, MwError *err)
{
    return mw_buffer_own(&array->data, array->count, err);
}

/* An empty list with room for this many items. */
MwArray *mw_list_new(size_t capacity, MwError *err);

/* A list of these items, which it takes: mw_list_of((MwValue[]){a, b}, 2, err). */
MwValue mw_list_of(const MwValue *items, size_t count, MwError *err);

/* How many of these values, from the first on, are numbers or booleans. */
size_t mw_leading_scalars(const MwValue *values, size_t count);

/* Whether this is a list of nothing but numbers and booleans. */
bool mw_is_list_of_scalars(MwValue value);

/* Whether an item can be added by a write alone, which is mw_array_append. That takes the item. */
MW_INLINE bool mw_array_has_room(const MwArray *array, MwValue item)
{
    bool suits = array->object.kind == MW_LIST
                     ? (array->object.marks & MW_SUSPECT) || !mw_is_container(item)
                     : array->object.kind == MW_VECTOR && !mw_buffer_is_shared(array->data) &&
                           (array->object.boolean ? mw_is_boolean(item) && !array->object.packed
                                                  : mw_is_number(item));
    return suits && array->count < mw_buffer_header(array->data)->capacity;
}

MW_INLINE void mw_array_append(MwArray *array, MwValue item)
{
    array->items[array->count] = array->object.boolean ? mw_number(mw_is(item, MW_TRUE)) : item;
    array->rows = ++array->count;
}

bool mw_array_push_slowly(MwArray *array, MwValue item, MwError *err);

/* Appends to a list, vector or range, taking the item. A vector that is given something other
 * than a number becomes a list, and an empty one that is given a boolean holds booleans. So
 * pushing items on an empty vector gives what [a, b, c] gives. */
MW_INLINE bool mw_array_push(MwArray *array, MwValue item, MwError *err)
{
    if (mw_failed(item) || !mw_array_has_room(array, item))
        return mw_array_push_slowly(array, item, err);
    mw_array_append(array, item);
    return true;
}

/* Appends all the items of any array, which may be the same one, as pushing them would. */
bool mw_array_extend(MwArray *array, const MwArray *items, MwError *err);

/* Makes a vector or a list safe to write, with room for this many more items. */
bool mw_array_reserve(MwArray *array, size_t more, MwError *err);

/* An array for entries of a dense array or a list, which are then copied in as bytes. It is
 * finished by mw_array_adopt, which accepts NULL, makes a list an owner of its items, and fails
 * after Ctrl-C, so the copying may stop short for that. */
MwArray *mw_array_like(const MwArray *model, size_t rows, size_t cols, MwError *err);
MwValue mw_array_adopt(MwArray *array, MwError *err);

/* Turns a vector or a range into a list in place. */
bool mw_array_become_list(MwArray *array, MwError *err);

MwValue mw_range_item(const MwArray *range, size_t i);

MW_INLINE MwValue mw_dense_item(const MwArray *array, size_t i)
{
    if (!array->object.boolean)
        return mw_number(array->data[i]);
    return mw_boolean(array->object.packed ? mw_bits_get(mw_array_words(array), i)
                                           : array->data[i] != 0);
}

/* The item at a place from 0, of any MwArray. It is borrowed. */
MW_INLINE MwValue mw_array_item(const MwArray *array, size_t i)
{
    if (array->object.kind == MW_LIST)
        return array->items[i];
    if (array->object.kind == MW_RANGE)
        return mw_range_item(array, i);
    return mw_dense_item(array, i);
}

/* start:step:stop, and `count` evenly spaced numbers from start to stop. */
MwValue mw_range_new(double start, double step, double stop, MwError *err);
MwValue mw_range_spaced(double start, double stop, size_t count, MwError *err);

/* Turns a range into a vector in place. Any other array is left alone. */
bool mw_range_expand(MwArray *array, MwError *err);

/* For a list of rows that was taken for a matrix. */
#define MW_ROWS_HINT \
    "a matrix is written [1 2; 3 4], and stack(rows, dims=1) makes one of a list of rows"

/* A dense array with the same numbers: from a dense array (itself), a range, a sparse matrix or a
 * list of numbers. Anything else is an error. */
MwValue mw_to_dense(MwValue value, MwError *err);

#endif
