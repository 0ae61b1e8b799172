#include "interp/builtins/value_set.h"

#include "core/base/interrupt.h"
#include "interp/builtins/items.h"
#include "interp/lang/array.h"
#include "interp/lang/operations.h"
#include "interp/lang/relations.h"
#include "interp/lang/sparse_value.h"

enum { LEAST_CAPACITY = 32, MANY = 1 << 11, MOST_HASHED = 1 << 22 };

/* Zero, and -0 with it, gives zero, so what a sparse matrix leaves out adds nothing. */
static uint64_t hash_number(double x)
{
    return mw_hash_word(mw_number(x + 0.0).bits);
}

static uint64_t at_place(uint64_t hash, uint64_t place)
{
    return mw_hash_word(hash * (2 * place + 1));
}

/* Equal values of different kinds, such as a range and a vector, hash alike. Containers share out
 * the `budget` among their members, which ends the walk through a cycle. */
static uint64_t hash_value(MwValue x, size_t budget)
{
    if (mw_is_scalar(x))
        return hash_number(mw_as_scalar(x));
    if (mw_has_kind(x, MW_STRING))
        return mw_hash_word(mw_string_hash(mw_as_string(x)));
    uint64_t sum = 1;
    if (mw_is_array(x)) {
        const MwArray *a = mw_as_array(x);
        size_t count = mw_size_min(a->count, MOST_HASHED);
        for (size_t i = 0; budget && i < count; i++)
            sum += at_place(hash_value(mw_array_item(a, i), budget / (count + 1)), i);
    } else if (mw_has_kind(x, MW_SPARSE)) {
        const MwSparse *a = mw_as_sparse(x);
        for (size_t j = 0; budget && j < a->cols; j++)
            for (size_t at = a->start[j]; at < a->start[j + 1]; at++)
                if (a->row[at] + j * a->rows < MOST_HASHED)
                    sum += at_place(hash_number(a->value[at]), a->row[at] + j * a->rows);
    } else if (mw_has_kind(x, MW_RECORD)) {
        const MwRecord *r = mw_as_record(x);
        for (size_t i = 0; budget && i < r->count; i++)
            sum += at_place(hash_value(r->values[i], budget / (r->count + 1)) + 1,
                            mw_string_hash(mw_record_key(r, i)));
    } else {
        sum = x.bits;
    }
    return mw_hash_word(sum);
}

bool mw_value_same(MwValue a, MwValue b, bool *same, MwError *err)
{
    MwValue equal = mw_equal_or_nan(a, b, err);
    *same = mw_is(equal, MW_TRUE);
    return !mw_failed(equal);
}

/* It is one to one, and zero only for the bits of `nothing`. */
MW_INLINE uint64_t number_hash(double x)
{
    return mw_hash_word(mw_number(x + 0.0).bits ^ MW_NIL.bits);
}

/* The slot that holds a number's hash, or the empty one where it belongs. */
MW_INLINE uint64_t *number_slot(const MwNumberSet *table, uint64_t hash)
{
    size_t i = hash & (table->capacity - 1);
    /* One test for both ends, since which of them comes is a coin toss. */
    while (mw_size_min(table->hashes[i], table->hashes[i] ^ hash))
        i = (i + 1) & (table->capacity - 1);
    return &table->hashes[i];
}

/* Once there are many entries, those still expected may well all be new. */
static size_t room_wanted(const MwValueSet *set, size_t count, size_t more)
{
    if (count < MANY)
        return 2 * (count + more);
    return mw_size_max(count + more, mw_size_min(set->expected, 64 * count));
}

/* The table is a buffer, since those are reused without page faults. */
static bool grow_numbers(MwNumberSet *table, size_t room, MwError *err)
{
    MwNumberSet larger = {.count = table->count, .capacity = LEAST_CAPACITY};
    while (larger.capacity < 2 * room)
        larger.capacity *= 2;
    MwMatrix zeros;
    if (!mw_matrix_filled(&zeros, larger.capacity, 1, 0, err))
        return false;
    larger.hashes = (uint64_t *)zeros.data;
    for (size_t k = 0; k < table->capacity && !mw_interrupted; k++)
        if (table->hashes[k])
            *number_slot(&larger, table->hashes[k]) = table->hashes[k];
    bool ok = mw_interrupt_check(err);
    mw_buffer_release(ok ? (double *)table->hashes : zeros.data);
    if (ok)
        *table = larger;
    return ok;
}

MW_INLINE bool reserve_numbers(MwValueSet *set, size_t more, MwError *err)
{
    return 2 * (set->numbers.count + more) <= set->numbers.capacity ||
           grow_numbers(&set->numbers, room_wanted(set, set->numbers.count, more), err);
}

static bool grow_others(MwValueSet *set, MwError *err)
{
    size_t count = set->index.count, room = room_wanted(set, count, 1);
    return mw_hash_reserve(&set->index, room - count, err) &&
           MW_RESERVE(set->others, set->room, set->index.capacity / 2, err);
}

MW_INLINE bool find_other(const MwValueSet *set, MwValue x, MwHashSearch *search, bool *found,
                          MwError *err)
{
    bool text = mw_has_kind(x, MW_STRING);
    *search = mw_hash_search(&set->index,
                             text ? mw_string_hash(mw_as_string(x)) : hash_value(x, MOST_HASHED));
    for (*found = false; !*found && mw_hash_next(search);) {
        MwValue other = set->others[search->number];
        if (text && mw_has_kind(other, MW_STRING))
            *found = mw_string_equal(mw_as_string(other), mw_as_string(x));
        else if (!mw_value_same(other, x, found, err))
            return false;
    }
    return true;
}

bool mw_value_set_has(const MwValueSet *set, MwValue x, bool *found, MwError *err)
{
    if (!mw_is_scalar(x))
        return find_other(set, x, &(MwHashSearch){0}, found, err);
    *found = set->numbers.count && *number_slot(&set->numbers, number_hash(mw_as_scalar(x)));
    return true;
}

static bool add_number(MwValueSet *set, double x, bool *found, MwError *err)
{
    if (!reserve_numbers(set, 1, err))
        return false;
    uint64_t hash = number_hash(x), *slot = number_slot(&set->numbers, hash);
    *found = *slot;
    set->numbers.count += !*slot;
    *slot = hash;
    return true;
}

bool mw_value_set_add(MwValueSet *set, MwValue x, bool *found, MwError *err)
{
    *found = false;
    if (mw_is_scalar(x))
        return add_number(set, mw_as_scalar(x), found, err);
    MwHashSearch search;
    bool full = set->index.count == mw_size_min(set->room, set->index.capacity / 2);
    if ((full && !grow_others(set, err)) || !find_other(set, x, &search, found, err))
        return false;
    if (!*found)
        set->others[mw_hash_add(&set->index, &search)] = mw_retain(x);
    return true;
}

/* The slots of a batch are fetched from memory together. */
bool mw_value_set_add_numbers(MwValueSet *set, const MwValueSet *only, const double *x, size_t n,
                              double *fresh, size_t *count, MwError *err)
{
    enum { BATCH = 64 };
    *count = 0;
    for (size_t at = 0; at < n && (!only || only->numbers.count); at += BATCH) {
        size_t size = mw_size_min(BATCH, n - at), added = 0;
        if (!mw_interrupt_check(err) || !reserve_numbers(set, size, err))
            return false;
        MwNumberSet table = set->numbers, allowed = only ? only->numbers : table;
        uint64_t hashes[BATCH];
        for (size_t i = 0; i < size; i++) {
            hashes[i] = number_hash(x[at + i]);
            __builtin_prefetch(&table.hashes[hashes[i] & (table.capacity - 1)]);
            __builtin_prefetch(&allowed.hashes[hashes[i] & (allowed.capacity - 1)]);
        }
        for (size_t i = 0; i < size; i++) {
            if (only && !*number_slot(&allowed, hashes[i]))
                continue;
            uint64_t *slot = number_slot(&table, hashes[i]);
            fresh[*count + added] = x[at + i];
            added += !*slot;
            *slot = hashes[i];
        }
        set->numbers.count += added;
        *count += added;
    }
    return true;
}

void mw_value_set_free(MwValueSet *set)
{
    for (size_t i = 0; i < set->index.count; i++)
        mw_release(set->others[i]);
    mw_free(set->others);
    mw_hash_free(&set->index);
    mw_buffer_release((double *)set->numbers.hashes);
    *set = (MwValueSet){0};
}

/* For these a set agrees with ==. */
static bool is_simple(MwValue x)
{
    return mw_has_kind(x, MW_STRING) || (mw_is_scalar(x) && !isnan(mw_as_scalar(x)));
}

static MwValue is_among(MwValue x, MwValue ys, const MwValueSet *simple, MwError *err)
{
    bool found;
    if (!mw_interrupt_check(err))
        return MW_FAILED;
    if (!is_simple(x))
        return mw_member(x, ys, err);
    return mw_value_set_has(simple, x, &found, err) ? mw_boolean(found) : MW_FAILED;
}

MwValue mw_each_among(MwValue xs, MwValue ys, MwError *err)
{
    enum { FEW = 64 };
    if (!mw_is_array(xs) || !(mw_is_dense(ys) || mw_has_kind(ys, MW_LIST)))
        return MW_UNDEFINED;
    const MwArray *wanted = mw_as_array(xs), *given = mw_as_array(ys);
    if (wanted->count < FEW)
        return MW_UNDEFINED;
    MwValueSet simple = {.expected = given->count};
    MwArray *answers = mw_array_new(MW_VECTOR, 0, 1, err);
    bool ok = answers && mw_array_reserve(answers, wanted->count, err), seen;
    for (size_t i = 0; ok && i < given->count; i++) {
        MwValue y = mw_array_item(given, i);
        ok = mw_interrupt_check(err) && (!is_simple(y) || mw_value_set_add(&simple, y, &seen, err));
    }
    for (size_t i = 0; ok && i < wanted->count; i++)
        ok = mw_array_push(answers, is_among(mw_array_item(wanted, i), ys, &simple, err), err);
    mw_value_set_free(&simple);
    if (ok)
        mw_array_take_shape(answers, mw_layout_of(xs));
    return mw_result_if(ok, mw_value(answers));
}
