/* Finding items by a test or by their place. */
#include "core/base/interrupt.h"
#include "core/linalg/vector.h"
#include "interp/builtins/items.h"
#include "interp/lang/mask.h"
#include "interp/lang/sparse_value.h"

/* The index of a place from 0: a number, or in a matrix the pair (row, column). */
static MwValue index_of(MwValue xs, size_t place, MwError *err)
{
    if (!mw_is_table(xs))
        return mw_number(place + 1);
    size_t rows = mw_layout_of(xs).rows, column = place / rows;
    return mw_pair_new(mw_number(place % rows + 1), mw_number(column + 1), err);
}

/* Tests by f, or where that is nothing takes the item's word. */
static bool passes(MwValue f, MwValue x, bool *truth, MwError *err)
{
    if (!mw_is_nothing(f))
        return mw_item_test(f, x, truth, err);
    *truth = mw_is(x, MW_TRUE);
    if (mw_is_boolean(x))
        return true;
    mw_error_set(err, "without a test the items must be true or false, but one is %s",
                 MW_DESCRIBE(x));
    return mw_fail_hint(err, "compare them first, as in findall(v .!= 0)");
}

typedef enum { FIRST, LAST, ALL } Wanted;

/* The test may shorten the array, so each place is checked when its turn comes. */
static MwValue search(MwValue f, const MwArray *items, Wanted wanted, MwError *err)
{
    MwValue found = wanted == ALL ? mw_value(mw_array_new(MW_VECTOR, 0, 1, err)) : MW_NIL;
    bool ok = !mw_failed(found), truth;
    for (size_t k = 0, count = items->count; ok && k < count; k++) {
        size_t i = wanted == LAST ? count - 1 - k : k;
        if (i >= items->count)
            continue;
        MwValue x = mw_retain(mw_array_item(items, i));
        ok = mw_interrupt_check(err) && passes(f, x, &truth, err);
        mw_release(x);
        if (!ok || !truth)
            continue;
        if (wanted != ALL)
            return index_of(mw_value(items), i, err);
        ok = mw_array_push(mw_as_array(found), index_of(mw_value(items), i, err), err);
    }
    return mw_result_if(ok, found);
}

/* A string's characters are made only as far as they are tested. */
static MwValue search_string(MwValue f, MwValue string, Wanted wanted, MwError *err)
{
    size_t count = mw_as_string(string)->characters;
    bool ok = true, truth;
    for (size_t k = 0; ok && k < count; k++) {
        size_t i = wanted == LAST ? count - 1 - k : k;
        MwValue c = mw_string_slice(mw_as_string(string), i, 1, err);
        ok = !mw_failed(c) && passes(f, c, &truth, err);
        mw_release(c);
        if (ok && truth)
            return index_of(string, i, err);
    }
    return ok ? MW_NIL : MW_FAILED;
}

static bool is_mask(MwValue xs)
{
    return mw_is_dense(xs) && mw_as_object(xs)->boolean;
}

static MwValue find_true(MwValue xs, Wanted wanted, MwError *err)
{
    const MwArray *mask = mw_array_as_is(xs);
    size_t place;
    if (wanted == FIRST && !mask->object.packed) {
        place = mw_vector.find(mask->data, 1, mask->count);
    } else {
        MwBits bits;
        if (!mw_mask_bits(xs, &bits, err))
            return MW_FAILED;
        place = wanted == FIRST ? mw_bits.first(bits.words, true, bits.length)
                                : mw_bits.last(bits.words, bits.length);
        mw_buffer_release(bits.buffer);
    }
    return place < mask->count ? index_of(xs, place, err) : MW_NIL;
}

static MwValue find(MwValue f, MwValue xs, Wanted wanted, MwError *err)
{
    if (mw_has_kind(xs, MW_RECORD)) {
        mw_error_set(err, "a record has keys, not places");
        return mw_raise_hint(err, "filter its keys: [k for (k, v) in r if v > 0]");
    }
    if (mw_is_nothing(f) && wanted != ALL && is_mask(xs))
        return find_true(xs, wanted, err);
    if (wanted != ALL && mw_has_kind(xs, MW_STRING))
        return search_string(f, xs, wanted, err);
    MwValue items = mw_items_of(xs, err);
    MwValue found = mw_failed(items) ? MW_FAILED : search(f, mw_as_array(items), wanted, err);
    mw_release(items);
    return found;
}

static MwValue true_pairs(MwValue mask, MwError *err)
{
    MwValue indices = mw_mask_indices(mask, err);
    const MwArray *found = mw_as_array(indices);
    MwArray *pairs = mw_failed(indices) ? NULL : mw_list_new(found->count, err);
    double rows = (double)mw_layout_of(mask).rows, column = 1;
    bool ok = pairs;
    for (size_t k = 0; ok && k < found->count; k++) {
        while (found->data[k] > column * rows)
            column++;
        MwMatrix room = {2, 1, mw_buffer_new(2, err)};
        MwArray *pair = mw_array_wrap(MW_LIST, room, err);
        if (pair) {
            pair->items[0].number = found->data[k] - (column - 1) * rows;
            pair->items[1].number = column;
        }
        pairs->items[k] = mw_value(pair);
        pairs->rows = ++pairs->count;
        ok = pair && mw_interrupt_check(err);
    }
    mw_release(indices);
    return mw_result_if(ok, mw_value(pairs));
}

static MwValue true_sparse_places(MwValue mask, MwError *err)
{
    const MwSparse *a = mw_as_sparse(mask);
    MwArray *pairs = mw_list_new(mw_sparse_count(a), err);
    bool ok = pairs;
    for (size_t j = 0; ok && j < a->cols; j++)
        for (size_t at = a->start[j]; ok && at < a->start[j + 1]; at++)
            if (a->value[at] != 0)
                ok = mw_interrupt_check(err) &&
                     mw_array_push(pairs, index_of(mask, a->row[at] + j * a->rows, err), err);
    return mw_result_if(ok, mw_value(pairs));
}

static MwValue call_findall_true(const MwValue *args, MwError *err)
{
    if (is_mask(args[0]))
        return (mw_is_table(args[0]) ? true_pairs : mw_mask_indices)(args[0], err);
    if (mw_has_kind(args[0], MW_SPARSE) && mw_as_object(args[0])->boolean)
        return true_sparse_places(args[0], err);
    return find(MW_NIL, args[0], ALL, err);
}

static MwValue call_findall(const MwValue *args, MwError *err)
{
    MwValue mask = mw_items_mask(args[0], args[1], err);
    if (!mw_is_object(mask))
        return mw_failed(mask) ? mask : find(args[0], args[1], ALL, err);
    MwValue found = call_findall_true(&mask, err);
    mw_release(mask);
    return found;
}

static MwValue call_findfirst_true(const MwValue *args, MwError *err)
{
    return find(MW_NIL, args[0], FIRST, err);
}

static MwValue call_findfirst(const MwValue *args, MwError *err)
{
    MwValue place = mw_items_seek(args[0], args[1], true, err);
    if (!mw_is_number(place))
        return mw_failed(place) ? place : find(args[0], args[1], FIRST, err);
    bool is_found = mw_as_count(place) < mw_array_as_is(args[1])->count;
    return is_found ? index_of(args[1], mw_as_count(place), err) : MW_NIL;
}

static MwValue call_findlast_true(const MwValue *args, MwError *err)
{
    return find(MW_NIL, args[0], LAST, err);
}

static MwValue call_findlast(const MwValue *args, MwError *err)
{
    return find(args[0], args[1], LAST, err);
}

static bool has_places(MwValue xs)
{
    return mw_is_array(xs) || mw_has_kind(xs, MW_STRING) || mw_has_kind(xs, MW_SPARSE);
}

/* The n items at one end, or where n is nothing the end item itself. */
static MwValue end_of(MwValue xs, MwValue n, bool last, MwError *err)
{
    size_t length;
    if (!mw_length(xs, &length, err))
        return MW_FAILED;
    if (!mw_is_nothing(n)) {
        size_t taken = mw_size_min(length, mw_as_count(n)), skipped = last ? length - taken : 0;
        return mw_slice(xs, skipped + 1, 1, skipped + taken, err);
    }
    if (!length)
        return mw_raise(err, "there is no %s item, since the collection is empty",
                        last ? "last" : "first");
    MwValue place = mw_number(last ? length : 1);
    return mw_index(xs, &place, 1, err);
}

/* Items that end with the last n, or start with the first. A generator runs no further than it
 * must. */
static MwValue items_near_end(MwValue xs, size_t n, bool last, MwError *err)
{
    MwArray *items = mw_array_new(MW_VECTOR, 0, 1, err);
    bool ok = items;
    size_t count = last ? SIZE_MAX : n, length;
    MwCursor cursor = mw_cursor_start(xs);
    if (ok && last && mw_has_kind(xs, MW_HANDLE) && (ok = mw_length(xs, &length, err)))
        cursor.at = length - mw_size_min(n, length);
    for (MwValue x; ok && items->count < count && mw_cursor_next(&cursor, &x, err);)
        ok = mw_array_push(items, x, err);
    ok &= mw_cursor_finish(&cursor);
    return mw_result_if(ok, mw_value(items));
}

static MwValue take_end(const MwValue *args, bool last, MwError *err)
{
    MwRecord *record = mw_record_as_is(args[0]);
    if (mw_has_kind(args[0], MW_RECORD) && mw_is_nothing(args[1]) && mw_record_length(record)) {
        size_t place = mw_record_end(record, last);
        return mw_pair_new(mw_retain(mw_value(mw_record_key(record, place))),
                           mw_retain(record->values[place]), err);
    }
    size_t needed = mw_is_nothing(args[1]) ? 1 : mw_as_count(args[1]);
    MwValue xs =
        has_places(args[0]) ? mw_retain(args[0]) : items_near_end(args[0], needed, last, err);
    MwValue end = mw_failed(xs) ? MW_FAILED : end_of(xs, args[1], last, err);
    mw_release(xs);
    return end;
}

static MwValue call_first(const MwValue *args, MwError *err)
{
    return take_end(args, false, err);
}

static MwValue call_last(const MwValue *args, MwError *err)
{
    return take_end(args, true, err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "findall(mask: iterable)",
        .help = "The indices of the true entries; in a matrix, their (row, column) pairs.",
        .example = "findall([0, 5, 0, 7] .> 0)  # expect: [2, 4]",
        .call = call_findall_true,
    },
    {
        .signature = "findall(f: function, xs: iterable)",
        .help = "The indices of the items for which f is true.",
        .example = "findall(iseven, [1, 2, 4])  # expect: [2, 3]",
        .call = call_findall,
    },
    {
        .signature = "findfirst(mask: iterable)",
        .help = "The index of the first true entry, or nothing.",
        .example = "findfirst([1, 2] .> 9)  # expect: nothing",
        .call = call_findfirst_true,
    },
    {
        .signature = "findfirst(f: function, xs: iterable)",
        .help = "The index of the first item for which f is true, or nothing.",
        .example = "findfirst(x -> x > 5, [0, 7, 9])  # expect: 2",
        .call = call_findfirst,
    },
    {
        .signature = "findlast(mask: iterable)",
        .help = "The index of the last true entry, or nothing.",
        .example = "findlast([1, 2, 0] .> 0)  # expect: 2",
        .call = call_findlast_true,
    },
    {
        .signature = "findlast(f: function, xs: iterable)",
        .help = "The index of the last item for which f is true, or nothing.",
        .example = "findlast(isodd, [1, 3, 4])  # expect: 2",
        .call = call_findlast,
    },
    {
        .signature = "first(xs: iterable, n: count = nothing)",
        .help = "The first item, or the first n items if there are so many.",
        .example = "first([5, 6, 7])  # expect: 5\n"
                   "first(\"regret\", 3)  # expect: reg",
        .call = call_first,
    },
    {
        .signature = "last(xs: iterable, n: count = nothing)",
        .help = "The last item, or the last n items if there are so many.",
        .example = "last([5, 6, 7], 2)  # expect: [6, 7]",
        .call = call_last,
    },
};

MW_TOPIC("Collections", builtins);
