/* Running a function over collections. */
#include <string.h>

#include "core/base/memory.h"
#include "interp/builtins/items.h"
#include "interp/lang/builders.h"
#include "interp/lang/eager.h"
#include "interp/lang/native.h"
#include "interp/lang/vm/lifted.h"

/* Calls f on the items that the collections have at each place, until one of them ends. The
 * answers go to `results`, unless that is NULL. */
static bool call_on_each(MwValue f, const MwArray *collections, MwArray *results, MwError *err)
{
    size_t n = collections->count;
    if (!n)
        return mw_fail(err, "a collection must follow the function");
    MwCursor *cursors = mw_alloc(n, sizeof *cursors + sizeof(MwValue), err);
    if (!cursors)
        return false;
    MwValue *items = (MwValue *)(cursors + n);
    for (size_t k = 0; k < n; k++)
        cursors[k] = mw_cursor_start(collections->items[k]);
    bool ok = true;
    for (size_t got = n; ok && got == n;) {
        for (got = 0; got < n && mw_cursor_next(&cursors[got], &items[got], err);)
            got++;
        if (got == n) {
            MwValue answer = mw_call(f, items, n, err);
            ok = results ? mw_array_push(results, mw_retain(answer), err) : !mw_failed(answer);
            mw_release(answer);
        }
        for (size_t k = 0; k < got; k++)
            mw_release(items[k]);
    }
    for (size_t k = 0; k < n; k++)
        ok &= mw_cursor_finish(&cursors[k]);
    mw_free(cursors);
    return ok;
}

static bool are_tables_alike(const MwArray *collections)
{
    for (size_t k = 0; k < collections->count; k++) {
        MwLayout first = mw_layout_of(collections->items[0]);
        MwLayout shape = mw_layout_of(collections->items[k]);
        if (!mw_is_table(collections->items[k]) || shape.rows != first.rows ||
            shape.cols != first.cols)
            return false;
    }
    return collections->count > 0;
}

/* Takes some items that came from `source`, and joins them again if that is a string. */
static MwValue in_kind_of(MwValue source, MwValue items, MwError *err)
{
    if (!mw_has_kind(source, MW_STRING) || mw_failed(items))
        return items;
    const MwArray *pieces = mw_as_array(items);
    for (size_t i = 0; i < pieces->count; i++)
        if (!mw_has_kind(mw_array_item(pieces, i), MW_STRING))
            return items;
    MwValue string = mw_build_text(pieces->items, pieces->count, err);
    mw_release(items);
    return string;
}

static MwValue call_map(const MwValue *args, MwError *err)
{
    const MwArray *collections = mw_as_array(args[1]);
    bool may_have_kernel = mw_has_kind(args[0], MW_NATIVE) && collections->count == 1 &&
                           mw_is_array(collections->items[0]);
    if (may_have_kernel || are_tables_alike(collections))
        return mw_broadcast_call(args[0], collections->items, collections->count, err);
    bool all_arrays = true;
    for (size_t k = 0; k < collections->count; k++)
        all_arrays &= mw_is_array(collections->items[k]);
    MwValue whole = all_arrays
                        ? mw_call_lifted(args[0], collections->items, collections->count, err)
                        : MW_UNDEFINED;
    if (!mw_is(whole, MW_UNDEFINED))
        return whole;
    if (collections->count == 1 && mw_is_scalar(collections->items[0]))
        return mw_call(args[0], collections->items, 1, err);
    MwArray *results = mw_array_new(MW_VECTOR, 0, 1, err);
    MwValue answers = mw_result_if(results && call_on_each(args[0], collections, results, err),
                                   mw_value(results));
    return collections->count == 1 ? in_kind_of(collections->items[0], answers, err) : answers;
}

static MwValue call_foreach(const MwValue *args, MwError *err)
{
    return call_on_each(args[0], mw_as_array(args[1]), NULL, err) ? MW_NIL : MW_FAILED;
}

static bool keep(MwValue kept, MwValue x, MwError *err)
{
    if (mw_is_array(kept))
        return mw_array_push(mw_as_array(kept), mw_retain(x), err);
    const MwArray *pair = mw_as_array(x);
    if (pair->count != 2 || !mw_has_kind(pair->items[0], MW_STRING))
        return mw_fail(err, "the test must leave its (key, value) pair as it is");
    return mw_record_store(mw_as_record(kept), mw_as_string(pair->items[0]),
                           mw_retain(pair->items[1]), err);
}

/* v[f.(v)] where that is quick, and otherwise MW_UNDEFINED. */
static MwValue filter_by_mask(MwValue f, MwValue v, MwError *err)
{
    MwValue mask = mw_has_kind(v, MW_VECTOR) || mw_has_kind(v, MW_SPARSE) ? mw_items_mask(f, v, err)
                                                                          : MW_UNDEFINED;
    if (!mw_is_object(mask))
        return mask;
    MwValue kept = mw_index(v, &mask, 1, err);
    mw_release(mask);
    return kept;
}

static MwValue call_filter(const MwValue *args, MwError *err)
{
    MwValue quick = filter_by_mask(args[0], args[1], err);
    if (!mw_is(quick, MW_UNDEFINED))
        return quick;
    MwValue kept = mw_has_kind(args[1], MW_RECORD) ? mw_value(mw_record_new(err))
                                                   : mw_value(mw_items_new_like(args[1], err));
    bool ok = !mw_failed(kept), passes;
    MwCursor cursor = mw_cursor_start(args[1]);
    for (MwValue x; ok && mw_cursor_next(&cursor, &x, err); mw_release(x))
        ok = mw_item_test(args[0], x, &passes, err) && (!passes || keep(kept, x, err));
    ok &= mw_cursor_finish(&cursor);
    return in_kind_of(args[1], mw_result_if(ok, kept), err);
}

static bool is_builtin(MwValue f, const char *name)
{
    return mw_has_kind(f, MW_NATIVE) && !strcmp(mw_function_name(f), name);
}

static MwValue empty_reduction(MwValue op, MwError *err)
{
    if (is_builtin(op, "+") || is_builtin(op, "*"))
        return mw_number(is_builtin(op, "*"));
    mw_error_set(err, "cannot reduce an empty collection");
    return mw_raise_hint(err, "give the value to start from, as in init=0");
}

/* op(total, x), taking both. Strings are joined onto a total that nothing else holds. */
MW_INLINE MwValue combine(MwValue op, MwOp operation, MwValue total, MwValue x, MwError *err)
{
    MwValue result =
        operation == MW_OP_COUNT ? MW_UNDEFINED : mw_scalar_result(operation, total, x);
    if (!mw_is(result, MW_UNDEFINED))
        return result;
    if (operation == MW_MULTIPLY && mw_has_kind(total, MW_STRING) && mw_has_kind(x, MW_STRING))
        return mw_arithmetic(operation, total, x, false, false, err);
    result = mw_call(op, (MwValue[]){total, x}, 2, err);
    mw_release(total);
    mw_release(x);
    return result;
}

/* Folds from the left, after f unless that is nothing. Each partial result goes to `steps`, unless
 * that is NULL. With no items and no `init` it gives MW_UNDEFINED. */
static MwValue fold(MwValue f, MwValue op, MwValue xs, MwValue init, MwArray *steps, MwError *err)
{
    MwValue total = mw_is_nothing(init) ? MW_UNDEFINED : mw_retain(init);
    MwCursor cursor = mw_cursor_start(xs);
    MwOp operation = mw_has_kind(op, MW_NATIVE) ? mw_native_operator(op) : MW_OP_COUNT;
    for (MwValue x; !mw_failed(total) && mw_cursor_next(&cursor, &x, err); mw_release(x)) {
        MwValue y = mw_is_nothing(f) ? mw_retain(x) : mw_call(f, &x, 1, err);
        if (mw_failed(y))
            mw_release(total);
        total =
            mw_is(total, MW_UNDEFINED) || mw_failed(y) ? y : combine(op, operation, total, y, err);
        if (steps)
            total = mw_result_if(mw_array_push(steps, mw_retain(total), err), total);
    }
    return mw_result_if(mw_cursor_finish(&cursor), total);
}

/* Takes a block. An array that others hold is copied, since f or a generator may yet change it. */
static bool keep_block(MwArray *blocks, MwValue block, MwError *err)
{
    bool may_change = mw_kind(block) <= MW_SPARSE && mw_as_object(block)->owners > 1;
    bool ok = mw_array_push(blocks, may_change ? mw_copy(block, err) : mw_retain(block), err);
    mw_release(block);
    return ok;
}

/* Whether a block can be joined to what earlier joins have made, and leaves it the kind it is. */
static bool fits(MwValue total, MwValue block, bool down)
{
    MwLayout whole = mw_layout_of(total), part = mw_layout_of(block);
    MwKind kind = mw_kind(block);
    if (down ? part.cols != whole.cols : part.rows != whole.rows)
        return false;
    switch (mw_kind(total)) {
    case MW_LIST:
        return kind != MW_ROW && kind != MW_MATRIX && kind != MW_SPARSE;
    case MW_VECTOR:
        return mw_is_scalar(block) || kind == MW_VECTOR || kind == MW_RANGE;
    case MW_ROW:
        return mw_is_scalar(block) || kind == MW_ROW;
    default:
        return mw_is_scalar(block) || mw_is_dense(block) || kind == MW_RANGE ||
               kind == mw_kind(total) || mw_is_list_of_scalars(block);
    }
}

/* Replaces several blocks by the one that they make. */
static bool merge(MwValue op, MwArray *blocks, MwError *err)
{
    if (blocks->count < 2)
        return true;
    MwValue whole = mw_native_call(op, blocks->items, blocks->count, NULL, err);
    while (blocks->count)
        mw_release(blocks->items[blocks->rows = --blocks->count]);
    return mw_array_push(blocks, whole, err);
}

/* A fold by vcat or hcat. Joining two at a time would copy the first blocks again and again, so
 * those that fit wait, which changes neither the result nor any error. */
static MwValue join_all(MwValue f, MwValue op, MwValue xs, MwValue init, MwError *err)
{
    bool down = mw_native_builder(op) == mw_build_down;
    MwArray *blocks = mw_list_new(0, err);
    bool ok = blocks && (mw_is_nothing(init) || mw_array_push(blocks, mw_retain(init), err));
    bool joined = false; /* Whether the first block is the result of a join. */
    MwCursor cursor = mw_cursor_start(xs);
    for (MwValue x; ok && mw_cursor_next(&cursor, &x, err); mw_release(x)) {
        MwValue block = mw_is_nothing(f) ? mw_retain(x) : mw_call(f, &x, 1, err);
        ok = !mw_failed(block);
        if (ok && joined && fits(blocks->items[0], block, down)) {
            ok = keep_block(blocks, block, err);
        } else if (ok) {
            joined = blocks->count > 0;
            ok = merge(op, blocks, err) && mw_array_push(blocks, mw_retain(block), err) &&
                 merge(op, blocks, err);
            mw_release(block);
        }
    }
    ok = mw_cursor_finish(&cursor) && ok && merge(op, blocks, err);
    MwValue whole = !ok ? MW_FAILED : blocks->count ? mw_retain(blocks->items[0]) : MW_UNDEFINED;
    mw_release(mw_value(blocks));
    return whole;
}

static bool joins_blocks(MwValue op)
{
    MwBuilder *builder = mw_has_kind(op, MW_NATIVE) ? mw_native_builder(op) : NULL;
    return builder == mw_build_down || builder == mw_build_across;
}

static MwValue call_mapreduce(const MwValue *args, MwError *err)
{
    MwValue total = joins_blocks(args[1]) ? join_all(args[0], args[1], args[2], args[3], err)
                                          : fold(args[0], args[1], args[2], args[3], NULL, err);
    return mw_is(total, MW_UNDEFINED) ? empty_reduction(args[1], err) : total;
}

static MwValue call_reduce(const MwValue *args, MwError *err)
{
    if (joins_blocks(args[0]) && mw_is_nothing(args[2]) && mw_has_kind(args[1], MW_LIST)) {
        const MwArray *blocks = mw_as_array(args[1]);
        return mw_native_builder(args[0])(blocks->items, blocks->count, err);
    }
    const MwArray *items = mw_array_as_is(args[1]);
    if (is_builtin(args[0], "union") && mw_is_nothing(args[2]) && mw_has_kind(args[1], MW_LIST) &&
        items->count > 1)
        return mw_native_call(args[0], items->items, items->count, NULL, err);
    return call_mapreduce((MwValue[]){MW_NIL, args[0], args[1], args[2]}, err);
}

static MwValue call_accumulate(const MwValue *args, MwError *err)
{
    MwArray *steps = mw_array_new(MW_VECTOR, 0, 1, err);
    MwValue total = steps ? fold(MW_NIL, args[0], args[1], args[2], steps, err) : MW_FAILED;
    mw_release(total);
    return mw_result_if(!mw_failed(total), mw_value(steps));
}

static const MwBuiltin builtins[] = {
    {
        .signature = "map(f: function, collections...: iterable)",
        .help = "f of each item, or of the items that several collections have at each place. A "
                "matrix keeps its shape.",
        .example = "map(x -> 2x, [1, 2])  # expect: [2, 4]\n"
                   "map(+, [1, 2], [10, 20])  # expect: [11, 22]",
        .call = call_map,
    },
    {
        .signature = "foreach(f: function, collections...: iterable)",
        .help = "Calls f on each item, for its effect.",
        .example = "foreach(print, 1:3); println()  # expect: 123",
        .call = call_foreach,
    },
    {
        .signature = "filter(f: function, xs: iterable)",
        .help = "The items for which f is true. Of a record, f is given each (key, value) pair.",
        .example = "filter(x -> x % 3 == 0, 1:10)  # expect: [3, 6, 9]",
        .call = call_filter,
    },
    {
        .signature = "reduce(op: function, xs: iterable; init = nothing)",
        .help = "Combines the items from the left, as op(op(x1, x2), x3), starting from init if "
                "it is given.",
        .example = "reduce(*, 1:5)  # expect: 120",
        .call = call_reduce,
    },
    {
        .signature = "foldl(op: function, xs: iterable; init = nothing)",
        .help = "The same as reduce.",
        .example = "foldl((n, digit) -> 10n + digit, [4, 2], init=0)  # expect: 42",
        .call = call_reduce,
    },
    {
        .signature = "mapreduce(f: function, op: function, xs: iterable; init = nothing)",
        .help = "Reduces f of each item by op, without storing them.",
        .example = "mapreduce(abs, max, [3, -7, 5])  # expect: 7",
        .call = call_mapreduce,
    },
    {
        .signature = "accumulate(op: function, xs: iterable; init = nothing)",
        .help = "Each partial result of reduce.",
        .example = "accumulate(min, [3, 4, 1, 2])  # expect: [3, 3, 1, 1]",
        .call = call_accumulate,
    },
};

MW_TOPIC("Collections", builtins);
