/* Reading entries. */
#include "interp/lang/indexing.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/pick.h"
#include "interp/lang/eager.h"
#include "interp/lang/handle.h"
#include "interp/lang/mask.h"
#include "interp/lang/operations.h"
#include "interp/lang/range.h"
#include "interp/lang/sparse_value.h"

/* argmax of a matrix gives a pair, and that pair indexes it. */
static bool is_pair(MwValue index)
{
    const MwArray *list = mw_array_as_is(index);
    return mw_has_kind(index, MW_LIST) && list->count == 2 && mw_is_number(list->items[0]) &&
           mw_is_number(list->items[1]);
}

static bool holds_pairs(MwValue index)
{
    return mw_has_kind(index, MW_LIST) && mw_as_array(index)->count &&
           is_pair(mw_as_array(index)->items[0]);
}

/* findall of a matrix gives a list of pairs, which picks a vector of entries. */
static bool read_pairs(MwRegion *region, MwValue target, MwLayout whole, const MwArray *pairs,
                       MwError *err)
{
    size_t *places = (size_t *)mw_buffer_new(pairs->count, err);
    region->rows = (MwSelection){.count = pairs->count, .places = places};
    region->shape = (MwLayout){pairs->count, 1, MW_VECTOR};
    region->linear = true;
    for (size_t k = 0; places && k < pairs->count; k++) {
        if (!is_pair(pairs->items[k]))
            return mw_fail(err,
                           "item %zu of this index is %s, and not a pair (i, j) like the first",
                           k + 1, MW_DESCRIBE(pairs->items[k]));
        const MwValue *pair = mw_as_array(pairs->items[k])->items;
        MwSelection i, j; /* One number takes no memory, so these need no freeing. */
        if (!mw_selection_read(&i, pair[0], whole.rows, target, "row", err) ||
            !mw_selection_read(&j, pair[1], whole.cols, target, "column", err) ||
            !mw_interrupt_check(err))
            return false;
        places[k] = i.first + j.first * whole.rows;
    }
    return places != NULL;
}

static bool read_linear(MwRegion *region, MwValue target, MwLayout whole, MwValue index,
                        MwError *err)
{
    region->linear = true;
    if (!mw_selection_read(&region->rows, index, whole.rows * whole.cols, target, "index", err))
        return false;
    region->shape = (MwLayout){region->rows.count, 1, region->rows.single ? MW_NUMBER : MW_VECTOR};
    if (!mw_is_dense(index) && !mw_has_kind(index, MW_SPARSE))
        return true;
    /* A matrix of places gives its shape to what it picks, and a mask must have the target's. */
    MwLayout own = mw_layout_of(index);
    if (!mw_as_object(index)->boolean)
        region->shape = mw_is_dense(index) ? own : region->shape;
    else if (own.kind == MW_MATRIX && whole.kind == MW_MATRIX && own.rows != whole.rows)
        return mw_fail(err, "a %zu×%zu mask does not fit %s", own.rows, own.cols,
                       MW_DESCRIBE(target));
    return true;
}

bool mw_region_read(MwRegion *region, MwValue target, const MwValue *indices, size_t count,
                    MwError *err)
{
    MwLayout whole = mw_layout_of(target);
    *region = (MwRegion){.cols = {.count = 1, .step = 1, .single = true}};
    if (count == 1 && whole.kind != MW_VECTOR && is_pair(indices[0]))
        indices = mw_as_array(indices[0])->items;
    else if (count == 1 && whole.kind != MW_VECTOR && holds_pairs(indices[0]))
        return read_pairs(region, target, whole, mw_as_array(indices[0]), err);
    else if (count == 1)
        return read_linear(region, target, whole, indices[0], err);
    else if (count != 2)
        return mw_fail(err, "an array takes one or two indices, not %zu", count);

    MwSelection *rows = &region->rows, *cols = &region->cols;
    if (!mw_selection_read(rows, indices[0], whole.rows, target, "row", err))
        return false;
    if (!mw_selection_read(cols, indices[1], whole.cols, target, "column", err)) {
        if (mw_has_kind(target, MW_LIST))
            mw_error_hint(err, "this is a list: index it twice, " MW_LEFT
                               "[i][j], or write a matrix as [1 2; 3 4]");
        return false;
    }
    if (rows->single || cols->single)
        region->shape = (MwLayout){rows->count * cols->count, 1,
                                   rows->single && cols->single ? MW_NUMBER : MW_VECTOR};
    else
        region->shape = (MwLayout){rows->count, cols->count, MW_MATRIX};
    return true;
}

void mw_region_free(MwRegion *region)
{
    mw_selection_free(&region->rows);
    mw_selection_free(&region->cols);
}

/* to[i] = from[stride * place i] */
MW_INLINE bool gather(double *to, const double *from, size_t stride, const MwSelection *selection,
                      MwError *err)
{
    enum { STRIDE = 1 << 20, SHORT = 8 };
    for (size_t at = 0; at < selection->count; at += STRIDE) {
        size_t end = mw_size_min(at + STRIDE, selection->count);
        if (!selection->places && selection->step == 1 && stride == 1 && end - at > SHORT) {
            memcpy(to + at, from + selection->first + at, (end - at) * sizeof *to);
        } else if (selection->places) {
#pragma GCC unroll 4
            for (size_t i = at; i < end; i++)
                to[i] = from[stride * selection->places[i]];
        } else {
            size_t first = stride * selection->first, step = stride * (size_t)selection->step;
#pragma GCC unroll 4
            for (size_t i = at; i < end; i++)
                to[i] = from[first + i * step];
        }
        if (!mw_interrupt_check(err))
            return false;
    }
    return true;
}

static MwValue select_dense(const MwArray *source, const MwRegion *region, MwError *err)
{
    const MwSelection *rows = &region->rows, *cols = &region->cols;
    MwArray *out = mw_array_new(region->shape.kind, region->shape.rows, region->shape.cols, err);
    if (!out)
        return MW_FAILED;
    out->object.boolean = source->object.boolean;
    bool ok = true;
    if (rows->single)
        ok = gather(out->data, source->data + rows->first, source->rows, cols, err);
    for (size_t j = 0; ok && !rows->single && rows->count && j < cols->count; j++)
        ok = gather(out->data + j * rows->count,
                    source->data + mw_selection_at(cols, j) * source->rows, 1, rows, err);
    if (!ok)
        mw_release(mw_value(out));
    return ok ? mw_value(out) : MW_FAILED;
}

static MwValue select_items(const MwArray *source, const MwRegion *region, MwError *err)
{
    const MwSelection *rows = &region->rows;
    size_t count = region->shape.rows * region->shape.cols;
    bool is_list = source->object.kind == MW_LIST;
    if (!is_list && !rows->places && region->linear && count > 1 &&
        mw_range_of(source)->divisor == 1) {
        double first = mw_range_at(source, rows->first),
               step = mw_range_of(source)->step * (double)rows->step;
        if (first == trunc(first) && step == trunc(step) && step != 0)
            return mw_range_new(first, step, first + step * (double)(count - 1), err);
    }
    MwArray *out =
        is_list ? mw_array_like(source, count, 1, err)
                : mw_array_new(region->shape.kind, region->shape.rows, region->shape.cols, err);
    for (size_t at = 0; out && at < count; at += rows->count) {
        if (is_list)
            gather(out->data + at, source->data, 1, rows, err);
        for (size_t i = 0; !is_list && i < rows->count; i++)
            out->data[at + i] = mw_range_at(source, mw_selection_at(rows, i));
    }
    return mw_array_adopt(out, err);
}

static bool is_mask_of(MwValue index, MwValue target)
{
    return mw_is_dense(index) && mw_as_object(index)->boolean && mw_is_dense(target) &&
           mw_array_as_is(index)->rows == mw_array_as_is(target)->rows &&
           mw_array_as_is(index)->cols == mw_array_as_is(target)->cols;
}

/* Reads the indices a piece at a time, so that their places stay in the cache. A wrong one gives
 * MW_UNDEFINED. */
static MwValue select_listed(const MwArray *source, const MwArray *indices, MwError *err)
{
    enum { PIECE = MW_PICK_PIECE };
    size_t places[PIECE];
    MwArray *out = mw_array_new(indices->object.kind, indices->rows, indices->cols, err);
    if (!out)
        return MW_FAILED;
    out->object.boolean = source->object.boolean;
    for (size_t at = 0; at < indices->count; at += PIECE) {
        MwSelection piece = {.count = mw_size_min(PIECE, indices->count - at), .places = places};
        mw_pick_prefetch(indices->data, at, indices->count);
        mw_pick_prefetch(out->data, at, indices->count);
        bool valid = mw_pick.read_places(places, indices->data + at, piece.count, source->count);
        if (!valid || !gather(out->data + at, source->data, 1, &piece, err)) {
            mw_release(mw_value(out));
            return valid ? MW_FAILED : MW_UNDEFINED;
        }
    }
    return mw_value(out);
}

/* Whether it is worth copying as bits. */
static bool is_large_block(const MwRegion *region)
{
    const MwSelection *rows = &region->rows;
    return !rows->places && rows->step == 1 && rows->count >= 16 &&
           rows->count * region->cols.count > MW_LARGEST_EAGER;
}

static MwValue index_array(MwValue target, const MwValue *indices, size_t count, MwError *err)
{
    MwRegion region;
    MwValue result;
    const MwArray *array = mw_array_as_is(target);
    if (count == 1 && is_mask_of(indices[0], target))
        return mw_mask_select(indices[0], mw_as_array(target), err);
    if (count == 1 && mw_is_dense(target) && mw_is_dense(indices[0]) &&
        !mw_as_object(indices[0])->boolean &&
        !mw_is(result = select_listed(mw_as_array(target), mw_as_array(indices[0]), err),
               MW_UNDEFINED))
        return result;
    if (!mw_region_read(&region, target, indices, count, err))
        result = MW_FAILED;
    else if (mw_has_kind(target, MW_SPARSE))
        result = mw_sparse_select(target, &region.rows, region.linear ? NULL : &region.cols, err);
    else if (region.shape.kind == MW_NUMBER)
        result =
            mw_retain(mw_array_item(array, region.rows.first + region.cols.first * array->rows));
    else if (mw_is_packed(target) && is_large_block(&region))
        result = mw_mask_block(array, region.rows.first, &region.cols, region.shape, err);
    else
        result =
            (mw_is_dense(target) ? select_dense : select_items)(mw_as_array(target), &region, err);
    mw_region_free(&region);
    return result;
}

static MwValue index_string(MwValue target, MwValue index, MwError *err)
{
    const MwString *string = mw_as_string(target);
    double at = index.number;
    if (at >= 1 && at <= (double)(int64_t)string->characters && at == (double)(int64_t)at)
        return mw_string_slice(string, (size_t)(int64_t)at - 1, 1, err);
    MwSelection picked;
    MwValue result;
    if (!mw_selection_read(&picked, index, string->characters, target, "index", err)) {
        result = MW_FAILED;
    } else if (!picked.places && picked.step == 1) {
        result = mw_string_slice(string, picked.first, picked.count, err);
    } else {
        MwText text = {0};
        for (size_t i = 0; i < picked.count && !mw_interrupted; i++) {
            size_t place = mw_selection_at(&picked, i), start = mw_string_offset(string, place);
            mw_text_add(&text, string->bytes + start, mw_string_offset(string, place + 1) - start);
        }
        result = mw_interrupt_check(err) ? mw_string_take(&text, err) : MW_FAILED;
        mw_text_free(&text);
    }
    mw_selection_free(&picked);
    return result;
}

bool mw_key_check(const MwValue *indices, size_t count, MwError *err)
{
    if (count == 1 && mw_has_kind(indices[0], MW_STRING))
        return true;
    if (count == 1)
        mw_error_set(err, "a record's key is a string, not %s", MW_DESCRIBE(indices[0]));
    else
        mw_error_set(err, "a record takes one key, not %zu", count);
    if (mw_has_kind(indices[0], MW_LIST) && mw_as_array(indices[0])->count == 2 &&
        mw_has_kind(mw_as_array(indices[0])->items[0], MW_STRING))
        return mw_fail_hint(err,
                            "a loop over a record gives pairs: write `for (key, value) in " MW_LEFT
                            "`, or run over keys(" MW_LEFT ")");
    return mw_fail_hint(err, "make a string of it: " MW_LEFT "[string(" MW_RIGHT
                             ")]; values(" MW_LEFT ") lists the values in their order");
}

MwValue mw_index(MwValue target, const MwValue *indices, size_t count, MwError *err)
{
    MwKind kind = mw_kind(target);
    if (kind <= MW_SPARSE)
        return index_array(target, indices, count, err);
    if (kind == MW_STRING && count == 1)
        return index_string(target, indices[0], err);
    if (kind == MW_RECORD && count == 1 && mw_has_kind(indices[0], MW_STRING)) {
        MwValue found = mw_record_lookup(mw_record_as_is(target), mw_as_string(indices[0]));
        if (!mw_is(found, MW_UNDEFINED))
            return mw_retain(found);
    }
    if (kind == MW_RECORD)
        return mw_key_check(indices, count, err) ? mw_field(target, mw_as_string(indices[0]), err)
                                                 : MW_FAILED;
    if (kind == MW_HANDLE && mw_as_handle(target)->class->index)
        return mw_as_handle(target)->class->index(mw_as_handle(target)->data, indices, count, err);
    if (kind == MW_HANDLE && count == 1 && mw_has_kind(indices[0], MW_STRING))
        return mw_field(target, mw_as_string(indices[0]), err);

    mw_error_set(err, "cannot index %s%s", MW_DESCRIBE(target), kind == MW_STRING ? " twice" : "");
    if (mw_is_callable(target))
        mw_error_hint(err, "call it with parentheses: " MW_LEFT "(" MW_RIGHT ")");
    else if (mw_is_scalar(target))
        mw_error_hint(err,
                      "an entry of a matrix is A[i, j], and a row A[i, :]; to multiply, write *");
    else if (kind != MW_STRING && mw_is_iterable(target))
        mw_error_hint(err, "collect(" MW_LEFT ") makes a vector or list of it");
    return MW_FAILED;
}

MwValue mw_last_index(MwValue target, int dimension, MwError *err)
{
    MwLayout shape = mw_layout_of(target);
    size_t last = dimension == 1 ? shape.rows : shape.cols;
    if ((!dimension || shape.kind == MW_NUMBER) && !mw_length(target, &last, err))
        return MW_FAILED;
    return mw_number((double)last);
}
