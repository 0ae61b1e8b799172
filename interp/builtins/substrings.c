/* Looking for one string in another: tests, splitting and replacing. */
#include <math.h>
#include <string.h>

#include "core/base/bytes.h"
#include "core/base/interrupt.h"
#include "core/base/utf8.h"
#include "interp/builtins/characters.h"
#include "interp/builtins/items.h"
#include "interp/builtins/value_set.h"
#include "interp/lang/print.h"

#define NOWHERE SIZE_MAX

/* The first byte from `from` on at which a part starts. */
static size_t locate(MwSpan s, size_t from, MwSpan part)
{
    size_t found = mw_bytes_find(s.bytes + from, s.length - from, part.bytes, part.length);
    return found == NOWHERE ? NOWHERE : from + found;
}

static size_t character_size(MwSpan s, size_t at)
{
    size_t size = 0;
    if (at < s.length)
        mw_utf8_decode(s.bytes + at, s.length - at, &size);
    return size;
}

static MwValue call_startswith(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_boolean(mw_span_starts_with(mw_substring_of(args[0]), mw_substring_of(args[1])));
}

static MwValue call_endswith(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_boolean(mw_span_ends_with(mw_substring_of(args[0]), mw_substring_of(args[1])));
}

static MwValue call_occursin(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_boolean(locate(mw_substring_of(args[1]), 0, mw_substring_of(args[0])) != NOWHERE);
}

static MwValue call_contains(const MwValue *args, MwError *err)
{
    return call_occursin((MwValue[]){args[1], args[0]}, err);
}

/* The indices of the characters of args[0], found at a byte of args[1]. */
static MwValue match_range(const MwValue *args, size_t at, MwError *err)
{
    if (at == NOWHERE)
        return MW_NIL;
    size_t before = mw_utf8_count(mw_chars(args[1]), at);
    return mw_range_new(before + 1, 1, before + mw_as_string(args[0])->characters, err);
}

static MwValue call_findfirst(const MwValue *args, MwError *err)
{
    return match_range(args, locate(mw_substring_of(args[1]), 0, mw_substring_of(args[0])), err);
}

static MwValue call_findlast(const MwValue *args, MwError *err)
{
    MwSpan part = mw_substring_of(args[0]), s = mw_substring_of(args[1]);
    return match_range(args, mw_bytes_find_last(s.bytes, s.length, part.bytes, part.length), err);
}

/* The next separator from `from` on, and its size: a space if `delimiter` is nothing, and the gap
 * between two characters if it is empty. */
static size_t next_separator(MwSpan s, size_t from, MwValue delimiter, size_t *size)
{
    if (mw_is_nothing(delimiter)) {
        for (size_t at = from, step; at < s.length; at += step) {
            int32_t c = mw_utf8_decode(s.bytes + at, s.length - at, &step);
            if ((c <= ' ' || c >= 0x80) && mw_character_is_space(c)) {
                *size = step;
                return at;
            }
        }
        return NOWHERE;
    }
    *size = mw_as_string(delimiter)->length;
    if (*size)
        return locate(s, from, mw_substring_of(delimiter));
    size_t next = from + character_size(s, from);
    return next < s.length ? next : NOWHERE;
}

static MwValue call_split(const MwValue *args, MwError *err)
{
    MwSpan s = mw_substring_of(args[0]);
    size_t limit = mw_as_count(args[2]);
    bool keep_empty = mw_is_nothing(args[3]) ? !mw_is_nothing(args[1]) : mw_is(args[3], MW_TRUE);
    MwArray *pieces = mw_list_new(0, err);
    bool ok = pieces;
    for (size_t from = 0, at = 0, size = 0; ok && at != NOWHERE; from = at + size) {
        at = pieces->count + 1 == limit ? NOWHERE : next_separator(s, from, args[1], &size);
        size_t length = mw_size_min(at, s.length) - from;
        if (length || keep_empty)
            ok = mw_array_push(pieces, mw_string_new(s.bytes + from, length, err), err);
        ok = ok && mw_interrupt_check(err);
    }
    return mw_result_if(ok, mw_value(pieces));
}

/* What replace swaps: `count` pairs of an old value and a new one. */
enum { MOST_SWAPS = 64 };
typedef struct {
    MwValue old[MOST_SWAPS], new[MOST_SWAPS];
    size_t count;
} Swaps;

static bool is_pair(MwValue x)
{
    return mw_is_array(x) && mw_as_array(x)->count == 2;
}

/* The arguments are (old, new) pairs, or just an old value and a new one. */
static bool read_swaps(const MwArray *given, Swaps *swaps, MwError *err)
{
    if (given->count == 2 && !is_pair(given->items[0])) {
        swaps->old[0] = given->items[0];
        swaps->new[0] = given->items[1];
        swaps->count = 1;
        return true;
    }
    if (given->count > MOST_SWAPS)
        return mw_fail(err, "replace takes at most %d pairs, but got %zu", MOST_SWAPS,
                       given->count);
    for (swaps->count = 0; swaps->count < given->count; swaps->count++) {
        MwValue pair = given->items[swaps->count];
        if (!is_pair(pair)) {
            mw_error_set(err, "replace needs (old, new) pairs, but got %s", MW_DESCRIBE(pair));
            return mw_fail_hint(err, "write replace(x, old, new)");
        }
        swaps->old[swaps->count] = mw_array_item(mw_as_array(pair), 0);
        swaps->new[swaps->count] = mw_array_item(mw_as_array(pair), 1);
    }
    return true;
}

/* Brings each old string's next place up to `from`, and gives the swap that comes first. */
static size_t first_swap(MwSpan s, size_t from, const Swaps *swaps, size_t *places)
{
    size_t first = 0;
    for (size_t k = 0; k < swaps->count; k++) {
        if (from == 0 || places[k] < from)
            places[k] = locate(s, from, mw_substring_of(swaps->old[k]));
        if (places[k] < places[first])
            first = k;
    }
    return first;
}

static MwValue replace_in_string(MwSpan s, const Swaps *swaps, size_t most, MwError *err)
{
    for (size_t k = 0; k < swaps->count; k++)
        if (!mw_has_kind(swaps->old[k], MW_STRING))
            return mw_raise(err, "what is replaced in a string must be a string, but is %s",
                            MW_DESCRIBE(swaps->old[k]));
    MwText text = {0};
    size_t places[MOST_SWAPS], copied = 0;
    places[0] = NOWHERE;
    mw_text_room(&text, s.length);
    for (size_t from = 0; most && from <= s.length; most--) {
        size_t k = first_swap(s, from, swaps, places), at = places[k];
        if (at == NOWHERE)
            break;
        mw_text_add(&text, s.bytes + copied, at - copied);
        bool is_text = mw_has_kind(swaps->new[k], MW_STRING);
        if (is_text)
            mw_text_add(&text, mw_chars(swaps->new[k]), mw_as_string(swaps->new[k])->length);
        if (!(is_text || mw_print_value(&text, swaps->new[k], err)) || !mw_interrupt_check(err)) {
            mw_text_free(&text);
            return MW_FAILED;
        }
        copied = at + mw_as_string(swaps->old[k])->length;
        /* An empty string is found before each character, and at the end. */
        from = copied > at ? copied : at + mw_size_max(1, character_size(s, at));
    }
    mw_text_add(&text, s.bytes + copied, s.length - copied);
    return mw_string_take(&text, err);
}

static MwValue replace_items(MwValue xs, const Swaps *swaps, size_t most, MwError *err)
{
    const MwArray *items = mw_as_array(xs);
    MwArray *result = mw_items_new_like(xs, err);
    bool ok = result;
    for (size_t i = 0; ok && i < items->count; i++) {
        MwValue x = mw_array_item(items, i);
        bool same = false;
        for (size_t k = 0; ok && most && !same && k < swaps->count; k++)
            if ((ok = mw_value_same(x, swaps->old[k], &same, err)) && same)
                x = swaps->new[k];
        most -= same;
        if (ok && mw_is_table(xs) && !mw_is_scalar(x))
            ok = mw_fail(err, "a matrix holds only numbers, not %s", MW_DESCRIBE(x));
        ok = ok && mw_interrupt_check(err) && mw_array_push(result, mw_retain(x), err);
    }
    if (ok && mw_is_table(xs) && mw_has_kind(mw_value(result), MW_VECTOR)) {
        result->object.kind = items->object.kind;
        result->rows = items->rows;
        result->cols = items->cols;
    }
    return mw_result_if(ok, mw_value(result));
}

/* Whether every value swapped is a number, and so is every entry. */
static bool swaps_numbers(MwValue xs, const Swaps *swaps)
{
    bool numbers = mw_is_dense(xs) && !mw_as_object(xs)->boolean;
    for (size_t k = 0; k < swaps->count; k++)
        numbers &= mw_is_number(swaps->new[k]) && !isnan(swaps->old[k].number);
    return numbers && swaps->count;
}

/* The first swap that fits wins, so it is made last. */
static MwValue replace_numbers(const MwArray *xs, const Swaps *swaps, MwError *err)
{
    MwArray *result = mw_array_new(xs->object.kind, xs->rows, xs->cols, err);
    for (size_t k = swaps->count; result && k-- > 0;) {
        const double *x = xs->data, *sofar = k + 1 == swaps->count ? x : result->data;
        double *out = result->data, old = swaps->old[k].number, new = swaps->new[k].number;
#pragma omp simd
        for (size_t i = 0; i < xs->count; i++) {
            double kept = sofar[i];
            out[i] = x[i] == old ? new : kept;
        }
    }
    return mw_value(result);
}

static MwValue call_replace(const MwValue *args, MwError *err)
{
    Swaps swaps;
    size_t most = mw_is_nothing(args[2]) ? SIZE_MAX : mw_as_count(args[2]);
    if (!read_swaps(mw_as_array(args[1]), &swaps, err))
        return MW_FAILED;
    if (mw_has_kind(args[0], MW_STRING))
        return replace_in_string(mw_substring_of(args[0]), &swaps, most, err);
    if (most == SIZE_MAX && swaps_numbers(args[0], &swaps))
        return replace_numbers(mw_as_array(args[0]), &swaps, err);
    return replace_items(args[0], &swaps, most, err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "startswith(s: string, prefix: string)",
        .help = "Whether a string starts with another.",
        .example = "startswith(\"minimax\", \"mini\")  # expect: true",
        .call = call_startswith,
    },
    {
        .signature = "endswith(s: string, suffix: string)",
        .help = "Whether a string ends with another.",
        .example = "endswith(\"poker.nfg\", \".csv\")  # expect: false",
        .call = call_endswith,
    },
    {
        .signature = "occursin(part: string, s: string)",
        .help = "Whether the first string is a part of the second.",
        .example = "occursin(\"max\", \"minimax\")  # expect: true",
        .call = call_occursin,
    },
    {
        .signature = "contains(s: string, part: string)",
        .help = "Whether the second string is a part of the first.",
        .example = "contains(\"minimax\", \"max\")  # expect: true",
        .call = call_contains,
    },
    {
        .signature = "findfirst(part: string, s: string)",
        .help = "The range of indices where a part first appears in a string, or nothing.",
        .example = "findfirst(\"an\", \"banana\")  # expect: 2:3",
        .call = call_findfirst,
    },
    {
        .signature = "findlast(part: string, s: string)",
        .help = "The range of indices where a part last appears in a string, or nothing.",
        .example = "findlast(\"an\", \"banana\")  # expect: 4:5",
        .call = call_findlast,
    },
    {
        .signature = "split(s: string, delimiter: string = nothing; limit: count = 0, "
                     "keepempty: boolean = nothing)",
        .help = "The pieces of a string between delimiters, at most `limit` of them if that is "
                "not 0. Without a delimiter they are its words, and with \"\" its characters.",
        .example = "split(\"a,b,,c\", \",\")  # expect: [\"a\", \"b\", \"\", \"c\"]\n"
                   "split(\" two  words\")  # expect: [\"two\", \"words\"]",
        .call = call_split,
    },
    {
        .signature = "replace(x: string|array|list|range, swaps...; count: count = nothing)",
        .help = "A copy of a string with parts replaced, or of an array with items replaced, at "
                "most `count` times. Give the old and the new, or several (old, new) pairs.",
        .example = "replace(\"1,5\", \",\", \".\")  # expect: 1.5\n"
                   "replace([1, NaN, 3], (NaN, 0), (3, 4))  # expect: [1, 0, 4]",
        .call = call_replace,
    },
};

MW_TOPIC("Strings", builtins);
