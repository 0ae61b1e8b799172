#include "interp/lang/resizing.h"

#include <string.h>

#include "core/base/memory.h"
#include "interp/lang/algebra_shape.h"
#include "interp/lang/arithmetic.h"
#include "interp/lang/builders.h"
#include "interp/lang/range.h"

/* Resizing is for changes of at most this part of an array, and growing leaves as much spare. A
 * slice that would fill less than this part of its block is copied, so that the block can go. */
enum { PART = 4 };

/* So many entries are added in less time than Ctrl-C may wait. */
enum { LONGEST_ADDED = 1 << 20 };

static MwValue lengthen_string(MwValue string, const MwValue *rest, size_t count, MwError *err)
{
    MwValue tail = mw_build_text(rest, count, err);
    if (mw_failed(tail))
        return tail;
    MwValue joined = mw_string_append(string, tail, true, err);
    mw_release(tail);
    return joined;
}

/* Whether the entries of a block would follow those of an array, and leave it the kind it is. */
static bool follows(const MwArray *array, MwValue block, bool down)
{
    MwKind kind = mw_kind(block);
    if (!down)
        return (mw_is_scalar(block) || mw_is_dense(block) || kind == MW_RANGE) &&
               array->object.kind == MW_MATRIX && mw_layout_of(block).rows == array->rows;
    if (array->object.kind == MW_LIST)
        return mw_layout_of(block).kind != MW_ROW && mw_layout_of(block).kind != MW_MATRIX;
    return array->object.kind == MW_VECTOR &&
           (mw_is_scalar(block) || kind == MW_VECTOR || kind == MW_RANGE);
}

/* In vs[i] = [vs[i]; vs] the old array becomes an item of the new one, and so is seen again. */
static bool is_item_of(const MwArray *array, MwValue block)
{
    const MwArray *list = mw_array_as_is(block);
    for (size_t i = 0; mw_has_kind(block, MW_LIST) && i < list->count; i++)
        if (mw_is(list->items[i], mw_value(array)))
            return true;
    return false;
}

static bool make_room(MwArray *array, size_t more, MwError *err)
{
    size_t needed = array->count + more;
    if (needed <= mw_buffer_header(array->data)->capacity && !mw_buffer_is_shared(array->data))
        return true;
    size_t roomy = needed + array->count / PART;
    bool affordable = mw_memory_fits((double)roomy * sizeof(double));
    return mw_buffer_move(&array->data, array->count, affordable ? roomy : needed, err);
}

/* Unlike pushing, this cannot fail half-way. A cycle closes only when the result is stored. */
static void add_block(MwArray *array, MwValue block)
{
    const MwArray *items = mw_is_array(block) ? mw_as_array(block) : NULL;
    size_t count = items ? items->count : 1;
    bool is_list = array->object.kind == MW_LIST;
    double *to = array->data + array->count;
    if (!is_list && mw_is_dense(block)) {
        memcpy(to, items->data, count * sizeof *to);
    } else {
        for (size_t i = 0; i < count; i++) {
            MwValue item = items ? mw_array_item(items, i) : block;
            if (is_list)
                array->items[array->count + i] = mw_retain(item);
            else
                to[i] = mw_as_scalar(item);
        }
    }
    array->object.boolean &= !count || mw_holds_booleans(block);
    array->count += count;
}

static MwValue lengthen_array(MwArray *array, const MwValue *blocks, size_t count, bool down,
                              MwError *err)
{
    size_t more = 0, most = mw_size_min(array->count / PART, LONGEST_ADDED);
    for (size_t k = 0; k < count; k++) {
        if (!follows(array, blocks[k], down))
            return MW_UNDEFINED;
        size_t added = mw_is_array(blocks[k]) ? mw_array_as_is(blocks[k])->count : 1;
        if ((!added && !down) || (more += added) > most || is_item_of(array, blocks[k]))
            return MW_UNDEFINED;
    }
    if (!make_room(array, more, err))
        return MW_FAILED;
    for (size_t k = 0; k < count; k++)
        add_block(array, blocks[k]);
    if (down)
        array->rows = array->count;
    else
        array->cols = array->count / array->rows;
    return mw_retain(mw_value(array));
}

MwValue mw_join_in_place(MwBuilder *builder, const MwValue *values, size_t count, MwError *err)
{
    bool is_string = mw_has_kind(values[0], MW_STRING);
    if (is_string && builder == mw_build_text)
        return lengthen_string(values[0], values + 1, count - 1, err);
    if (!is_string && (builder == mw_build_down || builder == mw_build_across))
        return lengthen_array(mw_as_array(values[0]), values + 1, count - 1,
                              builder == mw_build_down, err);
    return MW_UNDEFINED;
}

MwValue mw_slice_in_place(MwValue target, MwValue index)
{
    MwArray *array = mw_array_as_is(target);
    const MwArray *range = mw_array_as_is(index);
    bool is_list = mw_has_kind(target, MW_LIST);
    if ((!is_list && !mw_has_kind(target, MW_VECTOR)) || mw_buffer_is_shared(array->data) ||
        !mw_has_kind(index, MW_RANGE) || range->count < array->count - array->count / PART ||
        range->count < mw_buffer_extent(array->data) / PART)
        return MW_UNDEFINED;
    double first = mw_range_at(range, 0), last = mw_range_at(range, range->count - 1);
    if (first < 1 || first != floor(first) || last > (double)array->count ||
        last != first + (double)(range->count - 1))
        return MW_UNDEFINED;
    size_t start = (size_t)first - 1, end = start + range->count;
    for (size_t i = 0; is_list && i < start; i++)
        mw_release(array->items[i]);
    for (size_t i = end; is_list && i < array->count; i++)
        mw_release(array->items[i]);
    mw_buffer_drop_front(&array->data, end, start);
    array->rows = array->count = range->count;
    return mw_retain(target);
}
