/* Changing vectors and lists in place. A number and an item have one size, so entries of both move
 * as bytes. */
#include <string.h>

#include "core/base/bytes.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/linalg/pick.h"
#include "interp/builtins/items.h"
#include "interp/lang/selection.h"

static bool is_column(MwValue x)
{
    return mw_is_array(x) && !mw_is_table(x);
}

MW_COLD static bool not_resizable(MwValue x, MwError *err)
{
    mw_error_set(err, "only a vector or a list can change its length, not %s", MW_DESCRIBE(x));
    if (mw_is_table(x))
        mw_error_hint(err,
                      "[A; row'] and [A column] make a larger matrix, and A[rows, :] a smaller");
    else if (mw_has_kind(x, MW_STRING))
        mw_error_hint(err, "strings never change; s = s * more makes a longer one");
    else if (mw_has_kind(x, MW_RECORD))
        mw_error_hint(err, "r[key] = value adds a field, and delete!(r, key) removes one");
    return false;
}

/* Makes the entries safe to write. */
static bool open_up(MwArray *array, MwError *err)
{
    return mw_range_expand(array, err) && mw_array_own(array, err);
}

/* Those that may add items leave the copying of shared entries to the growing. */
MW_INLINE bool open_to_grow(MwValue x, MwError *err)
{
    if (MW_LIKELY(mw_has_kind(x, MW_VECTOR) || mw_has_kind(x, MW_LIST)))
        return true;
    return is_column(x) ? mw_range_expand(mw_as_array(x), err) : not_resizable(x, err);
}

MW_INLINE bool open_column(MwValue x, MwError *err)
{
    return open_to_grow(x, err) && mw_array_own(mw_as_array(x), err);
}

/* Frees the items from `count` on. They are out of the array before any is released, since freeing
 * one may start the collector of cycles. */
static void shorten(MwArray *array, size_t count)
{
    size_t before = array->count;
    array->rows = array->count = count;
    for (size_t i = count; array->object.kind == MW_LIST && i < before; i++)
        mw_release(array->items[i]);
}

static void swap(MwValue *a, MwValue *b)
{
    MwValue was = *a;
    *a = *b;
    *b = was;
}

static bool push_all(MwValue v, const MwArray *items, MwError *err)
{
    return is_column(v) ? mw_array_extend(mw_as_array(v), items, err) : not_resizable(v, err);
}

static MwValue call_push(const MwValue *args, MwError *err)
{
    bool ok = is_column(args[0]) ? mw_array_push(mw_as_array(args[0]), mw_retain(args[1]), err)
                                 : not_resizable(args[0], err);
    return ok ? mw_retain(args[0]) : MW_FAILED;
}

static MwValue call_push_several(const MwValue *args, MwError *err)
{
    return push_all(args[0], mw_as_array(args[1]), err) ? mw_retain(args[0]) : MW_FAILED;
}

static MwValue call_append(const MwValue *args, MwError *err)
{
    const MwArray *collections = mw_as_array(args[1]);
    size_t more = 0;
    for (size_t k = 0; k < collections->count; k++)
        if (mw_is_dense(collections->items[k]))
            more += mw_array_as_is(collections->items[k])->count;
    bool ok =
        !more || (open_to_grow(args[0], err) && mw_array_reserve(mw_as_array(args[0]), more, err));
    for (size_t k = 0; ok && k < collections->count; k++) {
        MwValue items = mw_items_of(collections->items[k], err);
        ok = !mw_failed(items) && push_all(args[0], mw_as_array(items), err);
        mw_release(items);
    }
    return ok ? mw_retain(args[0]) : MW_FAILED;
}

/* Moves the last entry to a place from 0. */
static bool move_last(MwArray *array, size_t place, MwError *err)
{
    MwValue last = array->items[array->count - 1];
    if (place == 0) {
        if (!mw_buffer_grow_front(&array->data, array->count - 1, err))
            return false;
    } else {
        memmove(array->items + place + 1, array->items + place,
                (array->count - 1 - place) * sizeof last);
    }
    array->items[place] = last;
    return true;
}

/* Pushing first turns a vector into a list, or booleans into numbers, where the item needs that. */
static bool insert(MwArray *array, size_t place, MwValue item, MwError *err)
{
    if (!mw_array_push(array, mw_retain(item), err))
        return false;
    if (move_last(array, place, err))
        return true;
    shorten(array, array->count - 1);
    return false;
}

static MwValue call_insert(const MwValue *args, MwError *err)
{
    if (!open_to_grow(args[0], err))
        return MW_FAILED;
    MwArray *array = mw_as_array(args[0]);
    if (args[1].number < 1 || args[1].number > array->count + 1)
        return mw_raise(err, "cannot insert at index %s of %s: the places are 1 to %zu",
                        MW_DIGITS(args[1].number), MW_DESCRIBE(args[0]), array->count + 1);
    return insert(array, mw_as_count(args[1]) - 1, args[2], err) ? mw_retain(args[0]) : MW_FAILED;
}

static bool prepend_numbers(MwArray *vector, const MwArray *items, MwError *err)
{
    size_t count = vector->count, more = items->count;
    double *joined = mw_buffer_new(more + count, err);
    if (!joined)
        return false;
    memcpy(joined, items->data, more * sizeof *joined);
    memcpy(joined + more, vector->data, count * sizeof *joined);
    mw_buffer_release(vector->data);
    vector->data = joined;
    vector->object.boolean = items->object.boolean && (vector->object.boolean || !count);
    vector->rows = vector->count += more;
    return true;
}

/* Appending the items converts the array as they need, and makes it their owner. Then the old ones
 * move over them. The items are not the array itself. */
static bool prepend_many(MwArray *array, const MwArray *items, MwError *err)
{
    size_t count = array->count, more = items->count;
    if (array->object.kind == MW_VECTOR && items->object.kind <= MW_MATRIX)
        return prepend_numbers(array, items, err);
    if (!mw_array_extend(array, items, err)) {
        shorten(array, count);
        return false;
    }
    memmove(array->items + more, array->items, count * sizeof(MwValue));
    for (size_t i = 0; i < more; i++)
        array->items[i] = array->object.kind == MW_LIST
                              ? mw_array_item(items, i)
                              : mw_number(mw_as_scalar(mw_array_item(items, i)));
    return true;
}

static MwValue call_pushfirst(const MwValue *args, MwError *err)
{
    const MwArray *items = mw_as_array(args[1]);
    bool ok = open_to_grow(args[0], err);
    if (ok && items->count > mw_as_array(args[0])->count / 16)
        return prepend_many(mw_as_array(args[0]), items, err) ? mw_retain(args[0]) : MW_FAILED;
    for (size_t i = items->count; ok && i-- > 0;)
        ok = mw_interrupt_check(err) &&
             insert(mw_as_array(args[0]), 0, mw_array_item(items, i), err);
    return ok ? mw_retain(args[0]) : MW_FAILED;
}

static MwValue call_pushfirst_one(const MwValue *args, MwError *err)
{
    bool ok = open_to_grow(args[0], err) && insert(mw_as_array(args[0]), 0, args[1], err);
    return ok ? mw_retain(args[0]) : MW_FAILED;
}

static MwValue call_prepend(const MwValue *args, MwError *err)
{
    MwValue items = mw_collect(args[1], err);
    MwValue result =
        mw_failed(items) ? MW_FAILED : call_pushfirst((MwValue[]){args[0], items}, err);
    mw_release(items);
    return result;
}

/* Takes the entry at a place from 0 out of an array that is open, and gives it. */
static MwValue take_out(MwArray *array, size_t place)
{
    MwValue item = mw_array_item(array, place);
    if (place == 0)
        mw_buffer_drop_front(&array->data, array->count, 1);
    else
        memmove(array->items + place, array->items + place + 1,
                (array->count - 1 - place) * sizeof item);
    array->rows = --array->count;
    return item;
}

MW_INLINE bool open_to_pop(MwValue v, MwError *err)
{
    if (!open_column(v, err))
        return false;
    if (mw_as_array(v)->count)
        return true;
    mw_error_set(err, "cannot take an item from an empty %s", mw_kind_name(v));
    return mw_fail_hint(err, "test isempty(" MW_LEFT ") first");
}

static MwValue call_pop(const MwValue *args, MwError *err)
{
    if (!open_to_pop(args[0], err))
        return MW_FAILED;
    MwArray *array = mw_as_array(args[0]);
    MwValue item = mw_array_item(array, array->count - 1);
    array->rows = --array->count;
    return item;
}

static MwValue call_popfirst(const MwValue *args, MwError *err)
{
    return open_to_pop(args[0], err) ? take_out(mw_as_array(args[0]), 0) : MW_FAILED;
}

static MwValue call_popat(const MwValue *args, MwError *err)
{
    if (!open_column(args[0], err))
        return MW_FAILED;
    MwArray *array = mw_as_array(args[0]);
    MwSelection place;
    bool ok = mw_selection_read(&place, args[1], array->count, args[0], "index", err);
    MwValue item = ok ? take_out(array, mw_selection_at(&place, 0)) : MW_FAILED;
    mw_selection_free(&place);
    return item;
}

/* Keeps the order of the entries that stay. */
static void remove_marked(MwArray *array, const bool *marked)
{
    size_t kept = 0;
    MwValue *items = array->items;
    bool list = array->object.kind == MW_LIST;
    for (size_t i = 0, count = array->count; i < count; kept += !marked[i++]) {
        if (list)
            swap(&items[kept], &items[i]);
        else
            items[kept] = items[i];
    }
    shorten(array, kept);
}

static bool remove_places(MwArray *array, const MwSelection *places, MwError *err)
{
    bool *marked = mw_alloc(array->count, sizeof *marked, err);
    if (!marked)
        return false;
    for (size_t i = 0; i < places->count; i++)
        marked[mw_selection_at(places, i)] = true;
    remove_marked(array, marked);
    mw_free(marked);
    return true;
}

/* A few at the front are dropped one by one, and others are passed to the end. */
static void remove_run(MwArray *array, size_t first, size_t count)
{
    if (first == 0 && count < array->count / 16) {
        while (count--)
            mw_release(take_out(array, 0));
        return;
    }
    for (size_t i = first; count && i + count < array->count; i++)
        swap(&array->items[i], &array->items[i + count]);
    shorten(array, array->count - count);
}

static MwValue remove_masked(MwValue vector, MwValue mask, MwError *err)
{
    MwValue stay = mw_broadcast(MW_NOT, mask, MW_NIL, err);
    MwValue rest = mw_failed(stay) ? stay : mw_index(vector, &stay, 1, err);
    mw_release(stay);
    if (mw_failed(rest))
        return rest;
    MwArray *array = mw_as_array(vector);
    mw_matrix_release(&array->matrix);
    array->matrix = mw_matrix_share(mw_as_array(rest)->matrix);
    array->count = array->rows;
    mw_release(rest);
    return mw_retain(vector);
}

static MwValue call_deleteat(const MwValue *args, MwError *err)
{
    if (mw_is_number(args[1])) {
        MwValue item = call_popat(args, err);
        mw_release(item);
        return mw_failed(item) ? MW_FAILED : mw_retain(args[0]);
    }
    if (mw_has_kind(args[0], MW_VECTOR) && mw_has_kind(args[1], MW_VECTOR) &&
        mw_as_object(args[1])->boolean && mw_array_as_is(args[1])->count)
        return remove_masked(args[0], args[1], err);
    if (!open_column(args[0], err))
        return MW_FAILED;
    MwArray *array = mw_as_array(args[0]);
    MwSelection places;
    bool ok = mw_selection_read(&places, args[1], array->count, args[0], "index", err);
    if (ok && !places.places && places.step == 1)
        remove_run(array, places.first, places.count);
    else
        ok = ok && remove_places(array, &places, err);
    mw_selection_free(&places);
    return ok ? mw_retain(args[0]) : MW_FAILED;
}

/* All tests come before any change, so one that fails leaves the array whole. */
static MwValue call_filter(const MwValue *args, MwError *err)
{
    if (!open_column(args[1], err))
        return MW_FAILED;
    MwArray *array = mw_as_array(args[1]);
    size_t count = array->count;
    bool *marked = mw_alloc(count, sizeof *marked, err), ok = marked;
    for (size_t i = 0; ok && i < count; i++) {
        MwValue x = mw_retain(mw_array_item(array, i));
        ok = mw_interrupt_check(err) && mw_item_test(args[0], x, &marked[i], err) &&
             (array->count == count ||
              mw_fail(err, "the test changed the length of what it filters"));
        marked[i] = !marked[i];
        mw_release(x);
    }
    if ((ok = ok && open_up(array, err)))
        remove_marked(array, marked);
    mw_free(marked);
    return ok ? mw_retain(args[1]) : MW_FAILED;
}

static MwValue call_empty(const MwValue *args, MwError *err)
{
    if (mw_has_kind(args[0], MW_RECORD)) {
        MwRecord *record = mw_as_record(args[0]);
        while (record->count)
            if (!mw_record_remove(record, mw_record_key(record, record->count - 1), err))
                return MW_FAILED;
    } else if (is_column(args[0]) || not_resizable(args[0], err)) {
        shorten(mw_as_array(args[0]), 0);
    } else {
        return MW_FAILED;
    }
    return mw_retain(args[0]);
}

static MwValue call_resize(const MwValue *args, MwError *err)
{
    size_t count = mw_as_count(args[1]);
    if (!open_to_grow(args[0], err))
        return MW_FAILED;
    MwArray *array = mw_as_array(args[0]);
    MwValue blank = array->object.kind == MW_LIST ? MW_NIL : mw_number(0);
    if (count > array->count) {
        if (!mw_array_reserve(array, count - array->count, err))
            return MW_FAILED;
        mw_bytes_cycle(array->items + array->count, (count - array->count) * sizeof blank, &blank,
                       sizeof blank);
        if (!mw_interrupt_check(err))
            return MW_FAILED;
    }
    shorten(array, count);
    return mw_retain(args[0]);
}

static MwValue call_reverse(const MwValue *args, MwError *err)
{
    if (!mw_is_array(args[0]))
        return mw_raise(err, "reverse! needs a dense array or a list, but got %s",
                        MW_DESCRIBE(args[0]));
    MwArray *array = mw_as_array(args[0]);
    if (!mw_range_expand(array, err))
        return MW_FAILED;
    double *from = array->data;
    double *to =
        mw_buffer_is_shared(from) ? mw_buffer_new(array->count, err) : mw_buffer_share(from);
    if (!to)
        return MW_FAILED;
    mw_pick.reverse(to, from, array->count);
    array->data = to;
    mw_buffer_release(from);
    return mw_retain(args[0]);
}

static MwValue call_fill(const MwValue *args, MwError *err)
{
    MwLayout shape = mw_layout_of(args[0]);
    if (!mw_is_array(args[0]) && !mw_is_table(args[0]))
        return mw_raise(err, "fill! needs an array or a list, but got %s", MW_DESCRIBE(args[0]));
    bool ok = true;
    if (mw_is_scalar(args[1]))
        ok = mw_index_assign(args[0], (MwValue[]){MW_ALL, MW_ALL}, 1 + mw_is_table(args[0]),
                             args[1], err);
    for (size_t i = 1; !mw_is_scalar(args[1]) && ok && i <= shape.rows * shape.cols; i++)
        ok = mw_interrupt_check(err) &&
             mw_index_assign(args[0], &(MwValue){.number = i}, 1, args[1], err);
    return ok ? mw_retain(args[0]) : MW_FAILED;
}

static const MwBuiltin builtins[] = {
    {
        .signature = "push!(v, item)",
        .help = "Adds an item at the end of a vector or list, and gives v. An array is shared, "
                "not copied.",
        .example = "v = []; push!(v, 1)\n"
                   "push!(v, \"a\")  # expect: [1, \"a\"]",
        .call = call_push,
    },
    {
        .signature = "push!(v, items...)",
        .help = "Adds several items.",
        .example = "push!([1], 2, 3)  # expect: [1, 2, 3]",
        .call = call_push_several,
    },
    {
        .signature = "append!(v, collections...: iterable)",
        .help = "Adds the items of other collections at the end of v, and gives v.",
        .example = "append!([1], 2:3)  # expect: [1, 2, 3]",
        .call = call_append,
    },
    {
        .signature = "pushfirst!(v, item)",
        .help = "Adds an item at the start of a vector or list, in constant time on average.",
        .example = "pushfirst!([2, 3], 1)  # expect: [1, 2, 3]",
        .call = call_pushfirst_one,
    },
    {
        .signature = "pushfirst!(v, items...)",
        .help = "Adds items at the start of a vector or list, and gives v.",
        .example = "pushfirst!([3], 1, 2)  # expect: [1, 2, 3]",
        .call = call_pushfirst,
    },
    {
        .signature = "prepend!(v, xs: iterable)",
        .help = "Adds the items of another collection at the start of v, and gives v.",
        .example = "prepend!([3], 1:2)  # expect: [1, 2, 3]",
        .call = call_prepend,
    },
    {
        .signature = "insert!(v, index: integer, item)",
        .help = "Puts an item at an index, moving the later ones on, and gives v.",
        .example = "insert!([1, 3], 2, 2)  # expect: [1, 2, 3]",
        .call = call_insert,
    },
    {
        .signature = "pop!(v)",
        .help = "Removes the last item of a vector or list, and gives it.",
        .example = "pop!([1, 2, 3])  # expect: 3",
        .call = call_pop,
    },
    {
        .signature = "popfirst!(v)",
        .help = "Removes the first item, and gives it. With push! it makes a queue.",
        .example = "popfirst!([1, 2, 3])  # expect: 1",
        .call = call_popfirst,
    },
    {
        .signature = "popat!(v, index: integer)",
        .help = "Removes the item at an index, and gives it.",
        .example = "popat!([5, 6, 7], 2)  # expect: 6",
        .call = call_popat,
    },
    {
        .signature = "deleteat!(v, indices)",
        .help = "Removes the items at an index, at several or under a mask, and gives v.",
        .example = "deleteat!([5, 6, 7, 8], [1, 3])  # expect: [6, 8]",
        .call = call_deleteat,
    },
    {
        .signature = "filter!(f: function, v)",
        .help = "Removes the items for which f is false, and gives v.",
        .example = "filter!(isodd, [1, 2, 3])  # expect: [1, 3]",
        .call = call_filter,
    },
    {
        .signature = "empty!(x)",
        .help = "Removes everything from a vector, list or record, and gives it.",
        .example = "empty!([1, 2])  # expect: []",
        .call = call_empty,
    },
    {
        .signature = "resize!(v, length: count)",
        .help =
            "Cuts a vector short, or lengthens it with zeros (a list with nothing), and gives v.",
        .example = "resize!([1, 2, 3], 2)  # expect: [1, 2]",
        .call = call_resize,
    },
    {
        .signature = "reverse!(v)",
        .help = "Reverses an array in place, and gives it.",
        .example = "reverse!([1, 2, 3])  # expect: [3, 2, 1]",
        .call = call_reverse,
    },
    {
        .signature = "fill!(A, x)",
        .help = "Sets every entry to x, and gives the array.",
        .example = "fill!([1 2; 3 4], 0)  # expect: [0 0; 0 0]",
        .call = call_fill,
    },
};

MW_TOPIC("Collections", builtins);
