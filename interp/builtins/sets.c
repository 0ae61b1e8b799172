/* Collections as sets. Results keep the order of first appearance. */
#include <math.h>

#include "core/base/interrupt.h"
#include "core/linalg/bits.h"
#include "core/linalg/sort.h"
#include "interp/builtins/items.h"
#include "interp/builtins/value_set.h"
#include "interp/lang/range.h"
#include "interp/lang/sparse_value.h"

/* Which items of a collection go where. Every member but `seen` may be left out. */
typedef struct {
    MwValueSet *seen;       /* Items that are here are skipped, and the others added. */
    const MwValueSet *only; /* Items that are not here are skipped. */
    const MwValue *by;      /* A function that gives what stands for an item in `seen`. */
    MwArray *kept;
} Sieve;

static bool sift_item(const Sieve *sieve, MwValue x, MwError *err)
{
    bool allowed = true, seen = true;
    if (sieve->only && !mw_value_set_has(sieve->only, x, &allowed, err))
        return false;
    if (!allowed)
        return true;
    MwValue key = sieve->by ? mw_call(*sieve->by, &x, 1, err) : mw_retain(x);
    bool ok = !mw_failed(key) && mw_value_set_add(sieve->seen, key, &seen, err);
    mw_release(key);
    return ok && (seen || !sieve->kept || mw_array_push(sieve->kept, mw_retain(x), err));
}

static bool sift_numbers(const Sieve *sieve, const MwArray *numbers, MwError *err)
{
    enum { PIECE = 1024 };
    double fresh[PIECE];
    MwArray piece = {.object = numbers->object, .data = fresh};
    for (size_t at = 0; at < numbers->count; at += PIECE)
        if (!mw_value_set_add_numbers(sieve->seen, sieve->only, numbers->data + at,
                                      mw_size_min(PIECE, numbers->count - at), fresh, &piece.count,
                                      err) ||
            (sieve->kept && !mw_array_extend(sieve->kept, &piece, err)))
            return false;
    return true;
}

static bool sift(Sieve sieve, const MwValue *collections, size_t count, MwError *err)
{
    bool ok = true;
    for (size_t k = 0; ok && k < count; k++) {
        if (mw_has_kind(collections[k], MW_SPARSE) && !sieve.by) {
            MwValue sample = mw_sparse_sample(collections[k], err);
            ok = !mw_failed(sample) && sift(sieve, &sample, 1, err);
            mw_release(sample);
            continue;
        }
        if (mw_is_array(collections[k]))
            sieve.seen->expected = sieve.seen->numbers.count + sieve.seen->index.count +
                                   mw_as_array(collections[k])->count;
        if (mw_is_dense(collections[k]) && !sieve.by) {
            ok = sift_numbers(&sieve, mw_as_array(collections[k]), err);
            continue;
        }
        MwCursor cursor = mw_cursor_start(collections[k]);
        for (MwValue x; ok && mw_cursor_next(&cursor, &x, err); mw_release(x))
            ok = sift_item(&sieve, x, err);
        ok &= mw_cursor_finish(&cursor);
    }
    return ok;
}

/* The items of the collections that pass the sieve, whose `seen` it frees. */
static MwValue sifted(Sieve sieve, const MwValue *collections, size_t count, MwError *err)
{
    sieve.kept = mw_items_new_like(count ? collections[0] : MW_NIL, err);
    bool ok = sieve.kept && sift(sieve, collections, count, err);
    mw_value_set_free(sieve.seen);
    return mw_result_if(ok, mw_value(sieve.kept));
}

static MwValue call_unique(const MwValue *args, MwError *err)
{
    return sifted((Sieve){.seen = &(MwValueSet){0}}, args, 1, err);
}

static MwValue call_unique_by(const MwValue *args, MwError *err)
{
    return sifted((Sieve){.seen = &(MwValueSet){0}, .by = args}, args + 1, 1, err);
}

static MwValue call_union(const MwValue *args, MwError *err)
{
    const MwArray *all = mw_as_array(args[0]);
    return sifted((Sieve){.seen = &(MwValueSet){0}}, all->items, all->count, err);
}

/* Adds the items of ys to a set that will be asked only about those of xs. So where xs is far the
 * shorter, the others are left out. */
static bool add_relevant(MwValueSet *set, MwValue xs, MwValue ys, MwError *err)
{
    if (!mw_is_array(xs) || !mw_is_array(ys) ||
        8 * mw_array_as_is(xs)->count > mw_array_as_is(ys)->count)
        return sift((Sieve){.seen = set}, &ys, 1, err);
    MwValueSet asked = {0};
    bool ok = true, seen;
    if (mw_has_kind(ys, MW_RANGE)) {
        for (size_t i = 0; ok && i < mw_array_as_is(xs)->count; i++) {
            MwValue x = mw_array_item(mw_array_as_is(xs), i);
            ok = mw_interrupt_check(err) &&
                 (!mw_is(mw_contains(ys, x, err), MW_TRUE) || mw_value_set_add(set, x, &seen, err));
        }
    } else {
        ok = sift((Sieve){.seen = &asked}, &xs, 1, err) &&
             sift((Sieve){.seen = set, .only = &asked}, &ys, 1, err);
    }
    mw_value_set_free(&asked);
    return ok;
}

/* No number of such a range repeats, and each is its own place. */
static bool counts_up(MwValue xs)
{
    const MwRange *range = mw_has_kind(xs, MW_RANGE) ? mw_range_of(mw_array_as_is(xs)) : NULL;
    return range && range->step == 1 && range->divisor == 1 && fabs(range->first) < 1e12 &&
           range->first == floor(range->first);
}

/* setdiff(1:n, taken) */
static MwValue complement(const MwArray *range, const MwArray *taken, MwError *err)
{
    size_t n = range->count;
    MwWord *stays = mw_alloc(mw_bits_words(n), sizeof *stays, err);
    if (!stays)
        return MW_FAILED;
    mw_bits.fill(stays, true, n);
    double first = mw_range_of(range)->first, before = first - 1;
    for (size_t i = 0; i < taken->count && !mw_interrupted; i++) {
        double x = taken->data[i];
        if (x >= first && x < first + (double)n && x == (double)(int64_t)x)
            mw_bits_put(stays, (size_t)(int64_t)(x - first), false);
    }
    MwArray *rest = mw_array_new(MW_VECTOR, mw_bits.count(stays, n), 1, err);
    if (rest)
        mw_bits.kept_indices(rest->data, rest->count, stays, n);
    if (rest && before != 0)
        mw_entrywise.run[MW_ADD][MW_RUN_ONE](rest->data, rest->data, &before, rest->count);
    mw_free(stays);
    return mw_result_if(rest && mw_interrupt_check(err), mw_value(rest));
}

static MwValue difference(MwValue xs, const MwValue *others, size_t count, MwError *err)
{
    if (counts_up(xs) && count == 1 && mw_is_dense(others[0]))
        return complement(mw_array_as_is(xs), mw_as_array(others[0]), err);
    Sieve sieve = {.seen = &(MwValueSet){0}};
    bool ok = true;
    for (size_t k = 0; ok && k < count; k++)
        ok = add_relevant(sieve.seen, xs, others[k], err);
    if (ok)
        return sifted(sieve, &xs, 1, err);
    mw_value_set_free(sieve.seen);
    return MW_FAILED;
}

static MwValue call_setdiff(const MwValue *args, MwError *err)
{
    return difference(args[0], mw_as_array(args[1])->items, mw_as_array(args[1])->count, err);
}

static MwValue call_intersect(const MwValue *args, MwError *err)
{
    const MwArray *others = mw_as_array(args[1]);
    MwValueSet common = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < others->count; k++) {
        MwValueSet fewer = {0};
        ok = k ? sift((Sieve){.seen = &fewer, .only = &common}, others->items + k, 1, err)
               : add_relevant(&fewer, args[0], others->items[0], err);
        mw_value_set_free(&common);
        common = fewer;
    }
    Sieve sieve = {.seen = &(MwValueSet){0}, .only = others->count ? &common : NULL};
    MwValue result = ok ? sifted(sieve, args, 1, err) : MW_FAILED;
    mw_value_set_free(&common);
    return result;
}

/* Takes an array. */
static MwValue has_count(MwValue array, size_t count)
{
    MwValue answer = mw_failed(array) ? MW_FAILED : mw_boolean(mw_as_array(array)->count == count);
    mw_release(array);
    return answer;
}

static MwValue call_issubset(const MwValue *args, MwError *err)
{
    return has_count(difference(args[0], args + 1, 1, err), 0);
}

/* Numbers are sorted sooner than hashed. NaNs come last, and are alike. */
static MwValue numbers_differ(const MwArray *numbers, MwError *err)
{
    size_t n = numbers->count, i = 1;
    MwMatrix sorted = mw_matrix_share(numbers->matrix);
    bool ok = mw_matrix_own(&sorted, err) && mw_sort(sorted.data, n, err);
    while (ok && i < n && !mw_interrupted && sorted.data[i - 1] != sorted.data[i] &&
           !isnan(sorted.data[i - 1]))
        i++;
    mw_matrix_release(&sorted);
    return ok && mw_interrupt_check(err) ? mw_boolean(i >= n) : MW_FAILED;
}

static MwValue call_allunique(const MwValue *args, MwError *err)
{
    if (mw_is_dense(args[0]))
        return numbers_differ(mw_as_array(args[0]), err);
    MwValue items = mw_items_of(args[0], err);
    if (mw_failed(items))
        return MW_FAILED;
    MwValue answer = has_count(call_unique(&items, err), mw_as_array(items)->count);
    mw_release(items);
    return answer;
}

static const MwBuiltin builtins[] = {
    {
        .signature = "unique(xs: iterable)",
        .help = "Each different item once, in the order of first appearance.",
        .example = "unique([3, 1, 3, 2])  # expect: [3, 1, 2]",
        .call = call_unique,
    },
    {
        .signature = "unique(f: function, xs: iterable)",
        .help = "The first item for each different value of f.",
        .example = "unique(abs, [1, -1, -2, 2])  # expect: [1, -2]",
        .call = call_unique_by,
    },
    {
        .signature = "allunique(xs: iterable)",
        .help = "Whether no item appears twice.",
        .example = "allunique([1, 2, 1])  # expect: false",
        .call = call_allunique,
    },
    {
        .signature = "union(collections...: iterable)",
        .help = "Each item of any of the collections, once.",
        .example = "union([1, 2], [2, 3])  # expect: [1, 2, 3]",
        .call = call_union,
    },
    {
        .signature = "intersect(xs: iterable, others...: iterable)",
        .help = "Each item of xs that all the others have too, once.",
        .example = "intersect([3, 2, 1], 2:5)  # expect: [3, 2]",
        .call = call_intersect,
    },
    {
        .signature = "setdiff(xs: iterable, others...: iterable)",
        .help = "Each item of xs that none of the others has, once.",
        .example = "setdiff(1:5, [2, 4])  # expect: [1, 3, 5]",
        .call = call_setdiff,
    },
    {
        .signature = "issubset(xs: iterable, ys: iterable)",
        .help = "Whether each item of xs is in ys.",
        .example = "issubset([2, 4], 1:5)  # expect: true",
        .call = call_issubset,
    },
};

MW_TOPIC("Collections", builtins);
