#include "interp/lang/array.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "interp/lang/builders.h"
#include "interp/lang/lifetime.h"
#include "interp/lang/range.h"
#include "interp/lang/sparse_value.h"

MwArray *mw_array_new(MwKind kind, size_t rows, size_t cols, MwError *err)
{
    MwMatrix matrix = {.rows = rows, .cols = cols};
    if ((rows | cols) <= UINT32_MAX)
        matrix.data = mw_buffer_new(rows * cols, err);
    else
        mw_matrix_new(&matrix, rows, cols, err);
    return mw_array_wrap(kind, matrix, err);
}

MwValue mw_vector_of(const double *numbers, size_t count, MwError *err)
{
    MwArray *vector = mw_array_new(MW_VECTOR, count, 1, err);
    if (vector && count)
        memcpy(vector->data, numbers, count * sizeof *numbers);
    return mw_value(vector);
}

MwArray *mw_list_new(size_t capacity, MwError *err)
{
    MwMatrix room = {.rows = 0, .cols = 1, .data = mw_buffer_new(capacity, err)};
    return mw_array_wrap(MW_LIST, room, err);
}

MwValue mw_list_of(const MwValue *items, size_t count, MwError *err)
{
    bool whole = true;
    for (size_t i = 0; i < count; i++)
        whole &= !mw_failed(items[i]);
    MwArray *list = whole ? mw_list_new(count, err) : NULL;
    for (size_t i = 0; i < count; i++) {
        if (list)
            list->items[i] = items[i];
        else
            mw_release(items[i]);
    }
    if (list)
        list->rows = list->count = count;
    return mw_value(list);
}

size_t mw_leading_scalars(const MwValue *values, size_t count)
{
    size_t i = 0;
    while (i < count && mw_is_scalar(values[i]))
        i++;
    return i;
}

bool mw_is_list_of_scalars(MwValue value)
{
    const MwArray *list = mw_array_as_is(value);
    return mw_has_kind(value, MW_LIST) &&
           mw_leading_scalars(list->items, list->count) == list->count;
}

MwValue mw_range_item(const MwArray *range, size_t i)
{
    return mw_number(mw_range_at(range, i));
}

bool mw_array_become_list(MwArray *array, MwError *err)
{
    if (!mw_range_expand(array, err) || !mw_array_own(array, err))
        return false;
    for (size_t i = 0; i < array->count; i++)
        array->items[i] = mw_array_item(array, i);
    array->object.kind = MW_LIST;
    array->object.boolean = false;
    return true;
}

bool mw_array_reserve(MwArray *array, size_t more, MwError *err)
{
    size_t count = array->count, capacity = mw_buffer_header(array->data)->capacity;
    if (count + more <= capacity && !mw_buffer_is_shared(array->data))
        return true;
    size_t room = count + mw_size_max(mw_size_max(more, count), 4);
    bool stays_small = count >= 4 && count + more <= MW_BUFFER_SMALL;
    return mw_buffer_move(&array->data, count, stays_small ? MW_BUFFER_SMALL : room, err);
}

static bool prepare_push(MwArray *array, MwValue item, MwError *err)
{
    if (mw_failed(item) || !mw_range_expand(array, err))
        return false;
    if (array->object.kind != MW_LIST && array->object.kind != MW_VECTOR)
        return mw_fail(err, "cannot add an item to %s", MW_DESCRIBE(mw_value(array)));
    if (array->object.kind == MW_VECTOR && !mw_is_scalar(item) && !mw_array_become_list(array, err))
        return false;
    return mw_array_reserve(array, 1, err) && mw_cycles_note(&array->object, item, err);
}

bool mw_array_push_slowly(MwArray *array, MwValue item, MwError *err)
{
    if (!prepare_push(array, item, err)) {
        mw_release(item);
        return false;
    }
    if (array->object.kind == MW_LIST) {
        array->items[array->count] = item;
    } else {
        array->object.boolean = mw_is_boolean(item) && (array->object.boolean || !array->count);
        array->data[array->count] = mw_as_scalar(item);
    }
    array->rows = ++array->count;
    return true;
}

static bool extend_list(MwArray *list, const MwArray *items, MwError *err)
{
    size_t count = items->count;
    if (!mw_array_reserve(list, count, err))
        return false;
    MwValue *to = list->items + list->count, *from = items->items, nested = MW_NIL;
    for (size_t i = 0; i < count; i++) {
        to[i] = mw_retain(from[i]);
        nested = mw_is_container(from[i]) ? from[i] : nested;
    }
    if (!mw_cycles_note(&list->object, nested, err)) {
        for (size_t i = 0; i < count; i++)
            mw_release(to[i]);
        return false;
    }
    list->rows = list->count += count;
    return true;
}

bool mw_array_extend(MwArray *array, const MwArray *items, MwError *err)
{
    size_t count = items->count;
    if (array->object.kind == MW_LIST && items->object.kind == MW_LIST)
        return extend_list(array, items, err);
    if (array->object.kind == MW_LIST && items->object.kind <= MW_MATRIX) {
        if (!mw_array_reserve(array, count, err))
            return false;
        MwValue *to = array->items + array->count;
        for (size_t i = 0; i < count && !mw_interrupted; i++)
            to[i] = mw_dense_item(items, i);
        if (!mw_interrupt_check(err))
            return false;
        array->rows = array->count += count;
        return true;
    }
    if (count && array->object.kind == MW_VECTOR && items->object.kind <= MW_MATRIX) {
        if (!mw_array_reserve(array, count, err))
            return false;
        memcpy(array->data + array->count, items->data, count * sizeof *array->data);
        array->object.boolean = items->object.boolean && (array->object.boolean || !array->count);
        array->rows = array->count += count;
        return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!mw_interrupt_check(err) ||
            !mw_array_push(array, mw_retain(mw_array_item(items, i)), err))
            return false;
    return true;
}

MwArray *mw_array_like(const MwArray *model, size_t rows, size_t cols, MwError *err)
{
    MwArray *array = mw_array_new(model->object.kind, rows, cols, err);
    if (array)
        array->object.boolean = model->object.boolean;
    return array;
}

MwValue mw_array_adopt(MwArray *array, MwError *err)
{
    if (array && !mw_interrupt_check(err)) {
        array->count = 0;
        mw_release(mw_value(array));
        return MW_FAILED;
    }
    const MwValue *items = array ? array->items : NULL;
    for (size_t i = array && array->object.kind == MW_LIST ? array->count : 0; i-- > 0;)
        mw_retain(items[i]);
    return mw_value(array);
}

static MwValue list_to_dense(const MwArray *list, MwError *err)
{
    size_t i = mw_leading_scalars(list->items, list->count);
    if (i == list->count)
        return mw_build_vector(list->items, list->count, err);
    mw_error_set(err, "numbers are needed, but item %zu of the list is %s", i + 1,
                 MW_DESCRIBE(list->items[i]));
    return mw_is_array(list->items[i]) ? mw_raise_hint(err, MW_ROWS_HINT) : MW_FAILED;
}

static MwValue sparse_to_dense(MwValue sparse, MwError *err)
{
    MwMatrix entries;
    if (!mw_sparse_to_matrix(mw_as_sparse(sparse), &entries, err))
        return MW_FAILED;
    MwArray *matrix = mw_array_wrap(MW_MATRIX, entries, err);
    if (matrix)
        matrix->object.boolean = mw_as_object(sparse)->boolean;
    return mw_value(matrix);
}

MwValue mw_to_dense(MwValue value, MwError *err)
{
    switch (mw_kind(value)) {
    case MW_VECTOR:
    case MW_ROW:
    case MW_MATRIX:
        return mw_retain(value);
    case MW_RANGE:
        return mw_value(mw_array_wrap(MW_VECTOR, mw_range_entries(mw_as_array(value), err), err));
    case MW_LIST:
        return list_to_dense(mw_as_array(value), err);
    case MW_SPARSE:
        return sparse_to_dense(value, err);
    default:
        return mw_raise(err, "an array is needed, not %s", MW_DESCRIBE(value));
    }
}
