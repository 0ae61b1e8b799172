/* Sorting. Items that tie keep their order, with rev=true too. */
#include "interp/builtins/ordering.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/pick.h"
#include "core/linalg/search.h"
#include "core/linalg/sort.h"
#include "interp/builtins/slices.h"
#include "interp/lang/lifetime.h"
#include "interp/lang/nesting.h"

static int compare_numbers(double a, double b)
{
    return isunordered(a, b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

static bool is_sequence(MwValue value)
{
    return mw_has_kind(value, MW_LIST) || mw_has_kind(value, MW_VECTOR) ||
           mw_has_kind(value, MW_RANGE);
}

static bool compare(MwValue a, MwValue b, int depth, int *sign, MwError *err)
{
    *sign = 0;
    if (mw_is_scalar(a) && mw_is_scalar(b)) {
        *sign = compare_numbers(mw_as_scalar(a), mw_as_scalar(b));
        return true;
    }
    if (mw_has_kind(a, MW_STRING) && mw_has_kind(b, MW_STRING)) {
        int order = mw_string_compare(mw_as_string(a), mw_as_string(b));
        *sign = (order > 0) - (order < 0);
        return true;
    }
    if (!is_sequence(a) || !is_sequence(b)) {
        mw_error_set(err, "cannot order %s and %s", MW_DESCRIBE(a), MW_DESCRIBE(b));
        return mw_fail_hint(
            err,
            "say what to compare, as in sort(xs, by=f) or argmax(f, xs), where f gives a number or a string");
    }
    if (mw_nests_too_deep(depth))
        return mw_fail(err, "cannot order lists that nest more than %d deep", MW_DEEPEST_VALUE);
    const MwArray *x = mw_as_array(a), *y = mw_as_array(b);
    for (size_t i = 0; *sign == 0 && i < x->count && i < y->count; i++)
        if (!mw_interrupt_check(err) ||
            !compare(mw_array_item(x, i), mw_array_item(y, i), depth + 1, sign, err))
            return false;
    *sign = *sign ? *sign : (x->count > y->count) - (x->count < y->count);
    return true;
}

bool mw_compare_values(MwValue a, MwValue b, int *sign, MwError *err)
{
    return compare(a, b, 0, sign, err);
}

/* The items and their keys are private copies, since the user's functions may change the rest. */
typedef struct {
    MwValue items, keys, lt;
    bool descending;
} Sorting;

MW_NOINLINE static bool is_key_before(const Sorting *sorting, size_t i, size_t j, bool *before,
                                      MwError *err)
{
    const MwArray *keys = mw_as_array(sorting->keys);
    MwValue pair[] = {mw_array_item(keys, i), mw_array_item(keys, j)};
    if (mw_is_nothing(sorting->lt)) {
        int sign = 0;
        bool ok = compare(pair[0], pair[1], 0, &sign, err);
        *before = sign < 0;
        return ok;
    }
    MwValue answer = mw_call(sorting->lt, pair, 2, err);
    *before = mw_is(answer, MW_TRUE);
    if (!mw_is_boolean(answer) && !mw_failed(answer))
        mw_error_set(err, "lt must give true or false, but gave %s", MW_DESCRIBE(answer));
    mw_release(answer);
    return mw_is_boolean(answer);
}

static bool is_before(void *context, size_t i, size_t j, bool *before, MwError *err)
{
    const Sorting *sorting = context;
    const MwArray *keys = mw_as_array(sorting->keys);
    size_t first = sorting->descending ? j : i, second = i ^ j ^ first;
    if (keys->object.kind != MW_LIST || !mw_is_nothing(sorting->lt) ||
        !mw_has_kind(keys->items[first], MW_STRING) || !mw_has_kind(keys->items[second], MW_STRING))
        return is_key_before(sorting, first, second, before, err);
    *before =
        mw_string_compare(mw_as_string(keys->items[first]), mw_as_string(keys->items[second])) < 0;
    return true;
}

/* The arguments are xs, rev, by and lt. End it even after a failure. */
static bool sorting_start(Sorting *sorting, const MwValue *args, MwError *err)
{
    *sorting = (Sorting){mw_collect(args[0], err), MW_FAILED, args[3], mw_is(args[1], MW_TRUE)};
    if (mw_failed(sorting->items))
        return false;
    sorting->keys = mw_is_nothing(args[2]) ? mw_retain(sorting->items)
                                           : mw_images_of("sort", args[2], sorting->items, err);
    return !mw_failed(sorting->keys);
}

static void sorting_end(const Sorting *sorting)
{
    mw_release(sorting->items);
    mw_release(sorting->keys);
}

/* What decides the order of a key first: the key, or the first item of a list. */
static MwValue head_of(MwValue key)
{
    return is_sequence(key) && mw_as_array(key)->count ? mw_array_item(mw_as_array(key), 0) : key;
}

/* Six bytes of a string as a number. A lesser number means a lesser string. */
static double six_bytes(const MwString *string, size_t from)
{
    int64_t word = 0;
    for (size_t i = from; i < from + 6; i++)
        word = word << 8 | (i < string->length ? (unsigned char)string->bytes[i] : 0);
    return (double)word;
}

/* Gives each key a number that orders it roughly, if all their heads are numbers or all strings. */
static bool rank_roughly(const MwArray *keys, double *ranks)
{
    MwValue first = head_of(keys->items[0]);
    bool text = mw_has_kind(first, MW_STRING);
    size_t shared = text ? mw_as_string(first)->length : 0;
    for (size_t i = 0; i < keys->count && !mw_interrupted; i++) {
        MwValue head = head_of(keys->items[i]);
        if (!(text ? mw_has_kind(head, MW_STRING) : mw_is_scalar(head)) ||
            is_sequence(keys->items[i]) != is_sequence(keys->items[0]))
            return false;
        if (text && (mw_as_string(head)->length < shared ||
                     memcmp(mw_chars(head), mw_chars(first), shared) != 0))
            for (shared = 0; shared < mw_as_string(head)->length &&
                             mw_chars(head)[shared] == mw_chars(first)[shared];)
                shared++;
    }
    for (size_t i = 0; i < keys->count && !mw_interrupted; i++) {
        MwValue head = head_of(keys->items[i]);
        ranks[i] = text ? six_bytes(mw_as_string(head), shared) : mw_as_scalar(head);
    }
    return !mw_interrupted;
}

/* Sorts the items from `sorted` on, and finds each its place among those before, which are in
 * order.
 */
static bool merge_tail(Sorting *sorting, size_t *order, size_t sorted, size_t n, MwError *err)
{
    size_t count = n - sorted, *tail = mw_alloc(count, sizeof *tail, err);
    for (size_t k = 0; tail && k < count; k++)
        tail[k] = sorted + k;
    bool ok = tail && mw_sort_indices_by(is_before, sorting, tail, count, err), before;
    while (ok && count) {
        size_t low = 0, high = sorted, item = tail[--count];
        while (low < high && (ok = is_before(sorting, item, (low + high) / 2, &before, err))) {
            size_t middle = (low + high) / 2;
            *(before ? &high : &low) = middle + !before;
        }
        for (; ok && sorted > low; sorted--)
            order[sorted + count] = sorted - 1;
        order[low + count] = item;
    }
    mw_free(tail);
    return ok;
}

/* Numbers sort many times as fast as items, so items are compared only where their ranks tie. */
static bool order_items(Sorting *sorting, size_t *order, MwError *err)
{
    enum { FEW = 32, AHEAD = 16 };
    const MwArray *keys = mw_as_array(sorting->keys);
    size_t n = keys->count;
    if (n <= FEW || !mw_is_nothing(sorting->lt) || keys->object.kind != MW_LIST)
        return mw_sort_order_by(is_before, sorting, n, order, err);
    bool misplaced = false;
    size_t i = 0;
    for (; i < n && !misplaced; i++) {
        order[i] = i;
        if (i + AHEAD < n && mw_is_object(keys->items[i + AHEAD]))
            __builtin_prefetch(mw_as_object(keys->items[i + AHEAD]));
        if (i && !(mw_interrupt_check(err) && is_before(sorting, i, i - 1, &misplaced, err)))
            return false;
    }
    if (!misplaced)
        return true;
    if (n - i < n / 32)
        return merge_tail(sorting, order, i - 1, n, err);
    double *ranks = mw_buffer_new(n, err);
    bool ranked = ranks && rank_roughly(keys, ranks);
    bool ok = ranked ? mw_sort_order(ranks, n, sorting->descending, order, err)
                     : ranks && mw_sort_order_by(is_before, sorting, n, order, err);
    for (size_t first = 0, end = 1; ok && ranked && first < n; first = end++) {
        while (end < n && compare_numbers(ranks[order[end]], ranks[order[first]]) == 0)
            end++;
        ok = end - first == 1 ||
             mw_sort_indices_by(is_before, sorting, order + first, end - first, err);
    }
    mw_buffer_release(ranks);
    return ok;
}

/* The order is kept in a buffer. */
static size_t *find_order(Sorting *sorting, MwError *err)
{
    const MwArray *keys = mw_as_array(sorting->keys);
    size_t *order = (size_t *)mw_buffer_new(keys->count, err);
    bool numbers = mw_is_dense(sorting->keys) && mw_is_nothing(sorting->lt);
    if (order && (numbers ? mw_sort_order(keys->data, keys->count, sorting->descending, order, err)
                          : order_items(sorting, order, err)))
        return order;
    mw_buffer_release((double *)order);
    return NULL;
}

/* The items are private, so those of a list move to the new one, and are not counted again. */
static MwValue rearranged(MwValue items, const size_t *order, MwError *err)
{
    MwArray *from = mw_as_array(items), *to = mw_array_like(from, from->count, 1, err);
    if (!to)
        return MW_FAILED;
    for (size_t i = 0; i < from->count && !mw_interrupted; i++)
        to->items[i] = from->items[order[i]];
    bool ok = mw_interrupt_check(err);
    if (mw_is_dense(items))
        to->object.kind = MW_VECTOR;
    else
        (ok ? from : to)->count = 0;
    return mw_array_finish(to, ok);
}

static MwValue indices_of(const size_t *order, size_t count, MwError *err)
{
    MwArray *indices = mw_array_new(MW_VECTOR, count, 1, err);
    for (size_t i = 0; indices && i < count && !mw_interrupted; i++)
        indices->data[i] = (double)(int64_t)(order[i] + 1);
    return mw_array_finish(indices, indices && mw_interrupt_check(err));
}

static bool is_matrix(MwValue xs)
{
    return mw_has_entries(xs) && !mw_has_kind(xs, MW_VECTOR);
}

static MwValue sort_items(const MwValue *args, bool indices, MwError *err)
{
    if (is_matrix(args[0])) {
        mw_error_set(err, "this sorts a vector or a list, but got %s", MW_DESCRIBE(args[0]));
        return mw_raise_hint(
            err,
            "A[sortperm(A[:, j]), :] orders the rows by column j, and vec(A) lists all the entries");
    }
    Sorting sorting;
    size_t *order = sorting_start(&sorting, args, err) ? find_order(&sorting, err) : NULL;
    MwValue result = MW_FAILED;
    if (order)
        result = indices ? indices_of(order, mw_as_array(sorting.items)->count, err)
                         : rearranged(sorting.items, order, err);
    mw_buffer_release((double *)order);
    sorting_end(&sorting);
    return result;
}

static bool sort_slice(double *x, size_t n, const void *options, MwError *err)
{
    bool descending = mw_is(((const MwValue *)options)[1], MW_TRUE);
    if (!mw_sort(x, n, err))
        return false;
    if (descending)
        mw_sort_reverse(x, n);
    return true;
}

static bool is_plain(const MwValue *args)
{
    return mw_is_nothing(args[2]) && mw_is_nothing(args[3]);
}

/* Sorts a slice of a matrix as the user's functions say. */
static bool sort_slice_by(double *x, size_t n, const void *options, MwError *err)
{
    const MwValue *args = options;
    MwValue slice = mw_typed_like(mw_vector_of(x, n, err), args[0]);
    MwValue sorted = mw_failed(slice)
                         ? slice
                         : sort_items((MwValue[]){slice, args[1], args[2], args[3]}, false, err);
    if (!mw_failed(sorted))
        memcpy(x, mw_as_array(sorted)->data, n * sizeof *x);
    mw_release(slice);
    mw_release(sorted);
    return !mw_failed(sorted);
}

static MwValue call_sort(const MwValue *args, MwError *err)
{
    MwValue xs = args[0];
    size_t n = mw_range_length(xs);
    bool descending = mw_is(args[1], MW_TRUE);
    if (n && is_plain(args) && (mw_range_entry(xs, 0) > mw_range_entry(xs, n - 1)) == descending)
        return mw_copy(xs, err);
    if (!is_matrix(xs) && (!is_plain(args) || !(n || mw_is_dense(xs))))
        return sort_items(args, false, err);
    MwValue array = mw_to_dense(xs, err);
    MwValue sorted = mw_failed(array) ? array
                                      : mw_map_slices(is_plain(args) ? sort_slice : sort_slice_by,
                                                      args, array, args[4], err);
    mw_release(array);
    return mw_typed_like(sorted, xs);
}

/* Moves the items of a new array into one of the same kind and size. */
static bool take_items(MwValue target, MwValue source, MwError *err)
{
    MwArray *to = mw_as_array(target), *from = mw_as_array(source);
    if (to->count != from->count || (mw_is_dense(target) && !mw_is_dense(source)))
        return mw_fail(err, "the collection changed while it was being sorted");
    if (mw_is_dense(target)) {
        mw_buffer_release(to->data);
        to->data = mw_buffer_share(from->data);
        return true;
    }
    for (size_t i = 0; i < to->count; i++)
        if (!mw_cycles_note(&to->object, mw_array_item(from, i), err))
            return false;
    for (size_t i = 0; i < to->count; i++) {
        MwValue old = to->items[i];
        to->items[i] = mw_retain(mw_array_item(from, i));
        mw_release(old);
    }
    return true;
}

static MwValue call_sort_in_place(const MwValue *args, MwError *err)
{
    MwValue xs = args[0];
    MwArray *array = mw_as_array(xs);
    if (!mw_range_expand(array, err))
        return MW_FAILED;
    if (mw_has_kind(xs, MW_VECTOR) && is_plain(args) && mw_is_nothing(args[4])) {
        bool ok = mw_array_own(array, err) && sort_slice(array->data, array->count, args, err);
        return ok ? mw_retain(xs) : MW_FAILED;
    }
    MwValue sorted = call_sort(args, err);
    bool ok = !mw_failed(sorted) && take_items(xs, sorted, err);
    mw_release(sorted);
    return ok ? mw_retain(xs) : MW_FAILED;
}

static MwValue call_sortperm(const MwValue *args, MwError *err)
{
    return sort_items(args, true, err);
}

static bool numbers_ascend(const double *x, size_t n, int direction)
{
    const double *low = x + (direction < 0), *high = x + (direction > 0);
    for (size_t i = 0; i + 1 < n; i++) {
        i += mw_pick.first_above(low + i, high + i, n - 1 - i);
        if (i + 1 < n && compare_numbers(low[i], high[i]) > 0)
            return false;
    }
    return true;
}

static MwValue call_issorted(const MwValue *args, MwError *err)
{
    size_t n = mw_range_length(args[0]);
    int direction = mw_is(args[1], MW_TRUE) ? -1 : 1;
    if (n && is_plain(args))
        return mw_boolean(direction * mw_range_entry(args[0], 0) <=
                          direction * mw_range_entry(args[0], n - 1));
    if (mw_is_dense(args[0]) && is_plain(args))
        return mw_boolean(
            numbers_ascend(mw_as_array(args[0])->data, mw_as_array(args[0])->count, direction));
    Sorting sorting;
    bool ok = sorting_start(&sorting, args, err), misplaced = false;
    for (size_t i = 1; ok && !misplaced && i < mw_as_array(sorting.keys)->count; i++)
        ok = mw_interrupt_check(err) && is_before(&sorting, i, i - 1, &misplaced, err);
    sorting_end(&sorting);
    return ok ? mw_boolean(!misplaced) : MW_FAILED;
}

/* How many items of a sorted collection come before x or, if `inclusive`, not after it. */
static MwValue count_before(const MwValue *args, bool inclusive, MwError *err)
{
    const MwArray *sorted = mw_as_array(args[0]);
    size_t low = 0, high = sorted->count;
    if (mw_is_dense(args[0]) && mw_is(args[2], MW_FALSE) && !isnan(args[1].number)) {
        mw_search_sorted(sorted->data, high, inclusive, &args[1].number, 1, &low);
        high = low;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int sign = 0;
        if (!compare(mw_array_item(sorted, middle), args[1], 0, &sign, err))
            return MW_FAILED;
        if ((mw_is(args[2], MW_TRUE) ? -sign : sign) < inclusive)
            low = middle + 1;
        else
            high = middle;
    }
    return mw_number((double)(low + !inclusive));
}

/* The same for each number of an array. */
static MwValue count_before_each(const MwValue *args, bool inclusive, MwError *err)
{
    if (!mw_is_dense(args[0]) || !mw_is_dense(args[1]) || mw_has_kind(args[1], MW_ROW) ||
        !mw_is(args[2], MW_FALSE))
        return MW_UNDEFINED;
    const MwArray *sorted = mw_as_array(args[0]), *xs = mw_as_array(args[1]);
    MwArray *out = mw_array_new(xs->object.kind, xs->rows, xs->cols, err);
    for (size_t at = 0; out && at < xs->count && !mw_interrupted; at += MW_SEARCH_BATCH) {
        size_t count = mw_size_min(MW_SEARCH_BATCH, xs->count - at), before[MW_SEARCH_BATCH];
        mw_search_sorted(sorted->data, sorted->count, inclusive, xs->data + at, count, before);
        for (size_t i = 0; i < count; i++) {
            MwValue x = mw_number(xs->data[at + i]);
            out->data[at + i] =
                isnan(xs->data[at + i])
                    ? count_before((MwValue[]){args[0], x, MW_FALSE}, inclusive, err).number
                    : (double)(int64_t)(before[i] + !inclusive);
        }
    }
    return mw_array_adopt(out, err);
}

static MwValue dotted_searchsortedfirst(const MwValue *args, MwError *err)
{
    return count_before_each(args, false, err);
}

static MwValue dotted_searchsortedlast(const MwValue *args, MwError *err)
{
    return count_before_each(args, true, err);
}

static MwValue call_searchsortedfirst(const MwValue *args, MwError *err)
{
    return count_before(args, false, err);
}

static MwValue call_searchsortedlast(const MwValue *args, MwError *err)
{
    return count_before(args, true, err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "sort(xs: iterable; rev: boolean = false, by: function = nothing, lt: "
                     "function = nothing, dims: integer = nothing)",
        .help = "The items in ascending order, with NaN last. It compares by(x) if that is "
                "given, and with lt(a, b) in place of <. A matrix needs dims.",
        .example = "sort([3, -1, 2], by=abs, rev=true)  # expect: [3, 2, -1]",
        .call = call_sort,
    },
    {
        .signature = "sort!(xs: array|list|range; rev: boolean = false, by: function = nothing, "
                     "lt: function = nothing, dims: integer = nothing)",
        .help = "Sorts an array or a list in place, and gives it back.",
        .example = "v = [3, 1, 2]\n"
                   "sort!(v)\n"
                   "v  # expect: [1, 2, 3]",
        .call = call_sort_in_place,
    },
    {
        .signature = "sortperm(xs: iterable; rev: boolean = false, by: function = nothing, lt: "
                     "function = nothing)",
        .help = "The indices that sort the items. Those that tie keep their order.",
        .example = "sortperm([30, 10, 20])  # expect: [2, 3, 1]",
        .call = call_sortperm,
    },
    {
        .signature = "issorted(xs: iterable; rev: boolean = false, by: function = nothing, lt: "
                     "function = nothing)",
        .help = "Whether the items are in the order that sort gives.",
        .example = "issorted([\"ant\", \"bee\"])  # expect: true",
        .call = call_issorted,
    },
    {
        .signature = "searchsortedfirst(xs: vector|list|range, x; rev: boolean = false)",
        .help = "The first index of a sorted collection whose item is at least x, or its length "
                "plus 1.",
        .example = "searchsortedfirst([10, 20, 20, 30], 20)  # expect: 2",
        .call = call_searchsortedfirst,
        .dotted = dotted_searchsortedfirst,
    },
    {
        .signature = "searchsortedlast(xs: vector|list|range, x; rev: boolean = false)",
        .help = "The last index of a sorted collection whose item is at most x, or 0.",
        .example = "searchsortedlast([10, 20, 20, 30], 20)  # expect: 3",
        .call = call_searchsortedlast,
        .dotted = dotted_searchsortedlast,
    },
};

MW_TOPIC("Sorting", builtins);
