#include "interp/builtins/items.h"

#include <math.h>

#include "core/linalg/vector.h"
#include "interp/builtins/slices.h"
#include "interp/lang/sparse_value.h"
#include "interp/lang/vm/lifted.h"

MwValue mw_items_of(MwValue xs, MwError *err)
{
    if (mw_has_kind(xs, MW_SPARSE))
        return mw_to_dense(xs, err);
    return mw_is_array(xs) ? mw_retain(xs) : mw_collect(xs, err);
}

MwArray *mw_items_new_like(MwValue source, MwError *err)
{
    if (mw_has_kind(source, MW_LIST))
        return mw_list_new(0, err);
    MwArray *vector = mw_array_new(MW_VECTOR, 0, 1, err);
    if (vector)
        vector->object.boolean = mw_is_dense(source) && mw_as_object(source)->boolean;
    return vector;
}

MwValue mw_pair_new(MwValue a, MwValue b, MwError *err)
{
    return mw_list_of((MwValue[]){a, b}, 2, err);
}

bool mw_item_test(MwValue f, MwValue x, bool *truth, MwError *err)
{
    MwValue answer = mw_call(f, &x, 1, err);
    *truth = mw_is(answer, MW_TRUE);
    if (mw_is_boolean(answer))
        return true;
    if (!mw_failed(answer)) {
        mw_error_set(err, "the test must give true or false, but for %s it gave %s", MW_DESCRIBE(x),
                     MW_DESCRIBE(answer));
        if (mw_is_number(answer))
            mw_error_hint(err, "compare the number, as in x -> x != 0");
    }
    mw_release(answer);
    return false;
}

MwValue mw_items_mask(MwValue f, MwValue xs, MwError *err)
{
    if (mw_range_length(xs) > MW_LONGEST_SEARCHED_RANGE)
        return MW_UNDEFINED;
    MwValue mask = (mw_has_kind(xs, MW_SPARSE) ? mw_sparse_lifted : mw_call_lifted)(f, &xs, 1, err);
    if (!mw_is_object(mask) || mw_as_object(mask)->boolean)
        return mask;
    mw_release(mask);
    return MW_UNDEFINED;
}

MwValue mw_items_seek(MwValue f, MwValue xs, bool truth, MwError *err)
{
    enum { FEWEST = 256, FIRST_PIECE = 32, LONGEST_PIECE = 1 << 13 };
    bool suits = mw_is_dense(xs) || mw_has_kind(xs, MW_RANGE);
    size_t count = suits ? mw_array_as_is(xs)->count : 0;
    if (count < FEWEST || mw_is_packed(xs))
        return MW_UNDEFINED;
    for (size_t at = 0, n; at < count; at += n) {
        n = mw_size_min(FIRST_PIECE + 2 * at, LONGEST_PIECE);
        n = at + 2 * n > count ? count - at : n;
        MwValue piece = mw_interrupt_check(err) ? mw_slice(xs, at + 1, 1, at + n, err) : MW_FAILED;
        MwValue mask = mw_failed(piece) ? piece : mw_items_mask(f, piece, err);
        mw_release(piece);
        if (!mw_is_object(mask))
            return mask;
        size_t place = mw_is_packed(mask)
                           ? mw_bits.first(mw_array_words(mw_array_as_is(mask)), truth, n)
                           : mw_vector.find(mw_as_array(mask)->data, truth, n);
        mw_release(mask);
        if (place < n)
            return mw_number(at + place);
    }
    return mw_number(count);
}

bool mw_count_read(MwValue value, const char *what, size_t *count, MwError *err)
{
    double x = mw_is_number(value) ? value.number : -1;
    if (!(x >= 0 && x <= 0x1p53 && x == floor(x)))
        return mw_fail(err, "%s must be a whole number from 0 on, but is %s", what,
                       MW_DESCRIBE(value));
    *count = mw_as_count(value);
    return true;
}

MwValue mw_slice(MwValue target, double first, double step, double last, MwError *err)
{
    MwValue range = mw_range_new(first, step, last, err);
    MwValue part = mw_failed(range) ? MW_FAILED : mw_index(target, &range, 1, err);
    mw_release(range);
    return part;
}
