#include "interp/lang/concat.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "interp/lang/algebra_shape.h"
#include "interp/lang/arithmetic.h"
#include "interp/lang/array.h"
#include "interp/lang/sparse_value.h"

/* The entries that are copied between two looks for Ctrl-C. */
enum { STRETCH = 1 << 20 };

/* What the blocks make together. */
typedef struct {
    const MwValue *blocks;
    size_t count;
    bool down;
    MwLayout shape;
    unsigned kinds; /* A bit for each kind among the blocks. */
    bool boolean;
} Joint;

#define BIT(kind) (1u << (kind))
#define SCALARS (BIT(MW_NUMBER) | BIT(MW_BOOLEAN))
#define COLUMNS (SCALARS | BIT(MW_VECTOR) | BIT(MW_RANGE))
#define TABLES (BIT(MW_ROW) | BIT(MW_MATRIX) | BIT(MW_SPARSE))

MW_INLINE bool is_empty_vector(MwValue block)
{
    return mw_is_array(block) && !mw_as_array(block)->count && !(BIT(mw_kind(block)) & TABLES);
}

/* The side that all blocks share, and the side along which they add up. */
MW_INLINE size_t shared_side(MwLayout shape, bool down)
{
    return down ? shape.cols : shape.rows;
}

MW_INLINE size_t joined_side(MwLayout shape, bool down)
{
    return down ? shape.rows : shape.cols;
}

MW_COLD static bool misfit(const Joint *joint, size_t first, size_t other, MwError *err)
{
    MwValue a = joint->blocks[first], b = joint->blocks[other];
    MwLayout want = mw_layout_of(a), got = mw_layout_of(b);
    if (joint->down && want.rows == 1 && got.rows == 1)
        return mw_fail(err, "row %zu has %zu %s, but row %zu has %zu", other + 1, got.cols,
                       got.cols == 1 ? "entry" : "entries", first + 1, want.cols);
    size_t has = shared_side(got, joint->down), needs = shared_side(want, joint->down);
    mw_error_set(err, "cannot put %s %s %s: block %zu has %zu %s%s, but block %zu has %zu",
                 MW_DESCRIBE(b), joint->down ? "below" : "beside", MW_DESCRIBE(a), other + 1, has,
                 joint->down ? "column" : "row", mw_plural(has), first + 1, needs);
    if (joined_side(got, joint->down) == needs)
        mw_error_hint(err, "block %zu fits when it is transposed with '", other + 1);
    else if (!joint->down && (BIT(mw_kind(a)) & COLUMNS) && (BIT(mw_kind(b)) & COLUMNS))
        mw_error_hint(err, "[a; b] and vcat(a, b) join vectors end to end");
    return false;
}

/* Finds the shape of the whole, or the block that does not fit. */
MW_INLINE bool measure(Joint *joint, MwError *err)
{
    size_t first = 0, total = 0;
    while (first + 1 < joint->count && is_empty_vector(joint->blocks[first]))
        first++;
    size_t side = shared_side(mw_layout_of(joint->blocks[first]), joint->down);
    joint->boolean = true;
    for (size_t k = 0; k < joint->count; k++) {
        MwValue block = joint->blocks[k];
        MwLayout shape = mw_layout_of(block);
        joint->kinds |= BIT(mw_kind(block));
        if (shared_side(shape, joint->down) == side) {
            if (__builtin_add_overflow(total, joined_side(shape, joint->down), &total))
                return mw_fail(err, "the blocks are too large to join");
        } else if (k > first) {
            return misfit(joint, first, k, err);
        }
        if (k == first || !is_empty_vector(block))
            joint->boolean &= mw_holds_booleans(block);
    }
    joint->shape =
        joint->down ? (MwLayout){total, side, MW_MATRIX} : (MwLayout){side, total, MW_MATRIX};
    return true;
}

MW_COLD static bool not_a_number(MwValue item, size_t block, MwError *err)
{
    mw_error_set(err, "a matrix holds only numbers, but block %zu has %s", block + 1,
                 MW_DESCRIBE(item));
    return mw_fail_hint(err, "commas make a list of any values: [a, b]");
}

/* A list may stand in a matrix if it holds only numbers. */
static bool check_numeric(const Joint *joint, MwError *err)
{
    for (size_t k = 0; k < joint->count; k++) {
        MwValue block = joint->blocks[k];
        if (mw_has_kind(block, MW_LIST)) {
            const MwArray *list = mw_as_array(block);
            for (size_t i = 0; i < list->count; i++)
                if (!mw_is_scalar(list->items[i]))
                    return not_a_number(list->items[i], k, err);
        } else if (!(BIT(mw_kind(block)) & (COLUMNS | TABLES))) {
            return not_a_number(block, k, err);
        }
    }
    return true;
}

static bool copy_many(double *to, const MwArray *block, size_t first, size_t count, MwError *err)
{
    for (size_t done = 0; done < count; done += STRETCH) {
        size_t n = mw_size_min(STRETCH, count - done);
        if (block->object.kind <= MW_MATRIX)
            memcpy(to + done, block->data + first + done, n * sizeof *to);
        else
            for (size_t i = done; i < done + n; i++)
                to[i] = mw_as_scalar(mw_array_item(block, first + i));
        if (!mw_interrupt_check(err))
            return false;
    }
    return true;
}

/* Copies `count` entries of a block, from its place `first` on. */
MW_INLINE bool copy_entries(double *to, MwValue block, size_t first, size_t count, MwError *err)
{
    if (!mw_is_scalar(block))
        return copy_many(to, mw_as_array(block), first, count, err);
    *to = mw_as_scalar(block);
    return true;
}

/* Copies some columns of a block into those of a taller matrix. */
static bool copy_columns(double *to, size_t stride, MwValue block, size_t first, size_t count,
                         MwError *err)
{
    enum { SHORT = 8 };
    size_t rows = mw_layout_of(block).rows;
    if (rows <= SHORT && mw_is_dense(block)) {
        const double *from = mw_as_array(block)->data + first * rows;
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; j < count; j++)
                to[i + j * stride] = from[i + j * rows];
        return true;
    }
    for (size_t j = 0; j < count; j++)
        if (!copy_entries(to + j * stride, block, (first + j) * rows, rows, err))
            return false;
    return true;
}

/* Stacks a band of columns at a time, which stays in the cache. */
static bool stack_columns(const Joint *joint, MwArray *whole, MwError *err)
{
    enum { CACHED = 2048 };
    size_t rows = joint->shape.rows, band = CACHED / rows + 1;
    for (size_t j = 0; j < joint->shape.cols; j += band) {
        double *to = whole->data + j * rows;
        size_t count = mw_size_min(band, joint->shape.cols - j);
        for (size_t k = 0; k < joint->count; to += mw_layout_of(joint->blocks[k++]).rows)
            if (!copy_columns(to, rows, joint->blocks[k], j, count, err))
                return false;
        if (!mw_interrupt_check(err))
            return false;
    }
    return true;
}

MW_INLINE bool chain_blocks(const Joint *joint, double *to, MwError *err)
{
    for (size_t k = 0; k < joint->count; k++) {
        MwLayout shape = mw_layout_of(joint->blocks[k]);
        if (!copy_entries(to, joint->blocks[k], 0, shape.rows * shape.cols, err))
            return false;
        to += shape.rows * shape.cols;
    }
    return mw_interrupt_check(err);
}

MW_INLINE MwValue join_dense(const Joint *joint, MwKind kind, MwError *err)
{
    MwArray *whole = mw_array_new(kind, joint->shape.rows, joint->shape.cols, err);
    if (!whole)
        return MW_FAILED;
    whole->object.boolean = joint->boolean;
    if (!whole->count ||
        (joint->down && joint->shape.cols > 1 ? stack_columns(joint, whole, err)
                                              : chain_blocks(joint, whole->data, err)))
        return mw_value(whole);
    mw_release(mw_value(whole));
    return MW_FAILED;
}

static MwSparse *sparse_block(MwValue block, MwError *err)
{
    if (mw_has_kind(block, MW_SPARSE))
        return mw_sparse_share(mw_as_sparse(block));
    MwValue dense = mw_is_scalar(block) ? mw_vector_of(&(double){mw_as_scalar(block)}, 1, err)
                                        : mw_to_dense(block, err);
    MwSparse *sparse =
        mw_failed(dense) ? NULL : mw_sparse_from_dense(mw_as_array(dense)->matrix, err);
    mw_release(dense);
    return sparse;
}

/* The column that holds entry k, from column j on. It gallops, since a row has few entries. */
static size_t column_holding(const MwSparse *a, size_t k, size_t j)
{
    while (a->start[j + 1] <= k) {
        size_t leap = 1;
        while (j + 2 * leap < a->cols && a->start[j + 2 * leap] <= k)
            leap *= 2;
        j += leap;
    }
    return j;
}

/* Each column's place in `start` first holds its size, and then where its next entry goes. */
static void stack_sparse(MwSparse *whole, MwSparse *const *parts, size_t count)
{
    size_t *next = whole->start + 1;
    for (size_t p = 0; p < count; p++)
        for (size_t k = 0, j = 0; k < mw_sparse_count(parts[p]); k = parts[p]->start[++j]) {
            j = column_holding(parts[p], k, j);
            next[j] += parts[p]->start[j + 1] - k;
        }
    for (size_t j = 0, filled = 0; j < whole->cols; j++) {
        size_t size = next[j];
        next[j] = filled;
        filled += size;
    }
    for (size_t p = 0, offset = 0; p < count; offset += parts[p++]->rows) {
        const MwSparse part = *parts[p];
        for (size_t k = 0, j = 0; k < mw_sparse_count(&part); j++) {
            j = column_holding(&part, k, j);
            size_t at = next[j];
            for (size_t end = part.start[j + 1]; k < end; k++, at++) {
                whole->row[at] = (uint32_t)(part.row[k] + offset);
                whole->value[at] = part.value[k];
            }
            next[j] = at;
        }
    }
}

static void chain_sparse(MwSparse *whole, MwSparse *const *parts, size_t count)
{
    for (size_t k = 0, column = 0, filled = 0; k < count; filled += mw_sparse_count(parts[k++])) {
        const MwSparse *part = parts[k];
        memcpy(whole->row + filled, part->row, mw_sparse_count(part) * sizeof *part->row);
        memcpy(whole->value + filled, part->value, mw_sparse_count(part) * sizeof *part->value);
        for (size_t j = 1; j <= part->cols; j++)
            whole->start[++column] = filled + part->start[j];
    }
}

static MwValue join_sparse(const Joint *joint, MwError *err)
{
    MwSparse **parts = mw_alloc(joint->count, sizeof(MwSparse *), err);
    size_t count = 0, entries = 0, side = shared_side(joint->shape, joint->down);
    bool ok = parts;
    for (size_t k = 0; ok && k < joint->count; k++) {
        if (shared_side(mw_layout_of(joint->blocks[k]), joint->down) != side)
            continue;
        ok = (parts[count] = sparse_block(joint->blocks[k], err));
        if (ok)
            entries += mw_sparse_count(parts[count++]);
    }
    MwSparse *whole = ok ? mw_sparse_new(joint->shape.rows, joint->shape.cols, entries, err) : NULL;
    if (whole)
        (joint->down ? stack_sparse : chain_sparse)(whole, parts, count);
    while (count)
        mw_sparse_release(parts[--count]);
    mw_free(parts);
    MwValue value = mw_sparse_wrap(whole, err);
    if (!mw_failed(value))
        mw_as_object(value)->boolean = joint->boolean;
    return value;
}

static MwValue join_list(const Joint *joint, MwError *err)
{
    MwArray *list = mw_list_new(joint->shape.rows, err);
    bool ok = list;
    for (size_t k = 0; ok && k < joint->count; k++) {
        MwValue block = joint->blocks[k];
        ok = mw_is_array(block) ? mw_array_extend(list, mw_as_array(block), err)
                                : mw_array_push(list, mw_retain(block), err);
    }
    if (ok)
        return mw_value(list);
    mw_release(mw_value(list));
    return MW_FAILED;
}

MW_INLINE MwValue join(const MwValue *blocks, size_t count, bool down, MwError *err)
{
    if (!count)
        return mw_value(mw_array_new(MW_VECTOR, 0, 1, err));
    Joint joint = {.blocks = blocks, .count = count, .down = down};
    if (!measure(&joint, err))
        return MW_FAILED;
    bool column = down && !(joint.kinds & TABLES);
    if (joint.kinds & ~(COLUMNS | TABLES)) {
        if (column)
            return join_list(&joint, err);
        if (!check_numeric(&joint, err))
            return MW_FAILED;
    }
    if (joint.kinds & BIT(MW_SPARSE))
        return join_sparse(&joint, err);
    /* As in Julia, [x' 1] is still a transposed vector. */
    bool row = !down && (joint.kinds & ~SCALARS) == BIT(MW_ROW);
    return join_dense(&joint, column ? MW_VECTOR : row ? MW_ROW : MW_MATRIX, err);
}

MwValue mw_concat_across(const MwValue *blocks, size_t count, MwError *err)
{
    return join(blocks, count, false, err);
}

MwValue mw_concat_down(const MwValue *blocks, size_t count, MwError *err)
{
    return join(blocks, count, true, err);
}

/* Whether the blocks are numbers or dense arrays, not empty, whose edges line up both ways. */
static bool lines_up(const MwValue *blocks, size_t count, size_t width)
{
    for (const MwValue *row = blocks; row < blocks + count; row += width)
        for (size_t k = 0; k < width; k++) {
            if (!mw_is_scalar(row[k]) && !(mw_is_dense(row[k]) && mw_as_array(row[k])->count))
                return false;
            MwLayout shape = mw_layout_of(row[k]);
            if (shape.rows != mw_layout_of(row[0]).rows ||
                shape.cols != mw_layout_of(blocks[k]).cols)
                return false;
        }
    return true;
}

static MwValue join_lined_up(const MwValue *blocks, size_t count, size_t width, MwError *err)
{
    size_t rows = 0, cols = 0;
    for (size_t k = 0; k < count; k += width)
        rows += mw_layout_of(blocks[k]).rows;
    for (size_t k = 0; k < width; k++)
        cols += mw_layout_of(blocks[k]).cols;
    MwArray *whole = mw_array_new(MW_MATRIX, rows, cols, err);
    if (!whole)
        return MW_FAILED;
    whole->object.boolean = true;
    for (size_t k = 0; k < count; k++)
        whole->object.boolean &= mw_holds_booleans(blocks[k]);
    double *to = whole->data;
    bool ok = true;
    for (size_t top = 0; top < width; top++)
        for (size_t j = 0, end = mw_layout_of(blocks[top]).cols; ok && j < end; j++)
            for (size_t k = top; ok && k < count; k += width) {
                size_t height = mw_layout_of(blocks[k]).rows;
                ok =
                    mw_interrupt_check(err) && copy_entries(to, blocks[k], j * height, height, err);
                to += height;
            }
    if (ok)
        return mw_value(whole);
    mw_release(mw_value(whole));
    return MW_FAILED;
}

MwValue mw_concat_grid(const MwValue *blocks, size_t count, size_t width, MwError *err)
{
    if (lines_up(blocks, count, width))
        return join_lined_up(blocks, count, width, err);
    MwArray *rows = mw_list_new(count / width, err);
    bool ok = rows;
    for (size_t k = 0; ok && k < count; k += width)
        ok = mw_array_push(rows, mw_concat_across(blocks + k, width, err), err) ||
             mw_fail_prefix(err, "in row %zu, ", k / width + 1);
    MwValue whole = ok ? mw_concat_down(rows->items, rows->count, err) : MW_FAILED;
    mw_release(mw_value(rows));
    return whole;
}
