/* Making strings from values, and numbers from strings. */
#include <math.h>
#include <string.h>

#include "core/base/bytes.h"
#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/base/utf8.h"
#include "interp/builtins/characters.h"
#include "interp/builtins/items.h"
#include "interp/lang/builders.h"
#include "interp/lang/print.h"

/* Takes a text that was being written. */
static MwValue string_if(bool ok, MwText *text, MwError *err)
{
    if (ok)
        return mw_string_take(text, err);
    mw_text_free(text);
    return MW_FAILED;
}

static MwValue call_string(const MwValue *args, MwError *err)
{
    return mw_build_text(mw_as_array(args[0])->items, mw_as_array(args[0])->count, err);
}

/* `missing` characters from copies of `pad`, before a string or after it. */
static MwValue with_padding(const MwString *s, const MwString *pad, size_t missing, bool left,
                            MwError *err)
{
    size_t copies = missing / pad->characters;
    if (!mw_memory_check((double)copies * (double)pad->length, err))
        return MW_FAILED;
    size_t added = copies * pad->length + mw_string_offset(pad, missing % pad->characters);
    MwString *whole = mw_string_blank(s->length + added, s->characters + missing, err);
    if (!whole)
        return MW_FAILED;
    memcpy(whole->bytes + (left ? added : 0), s->bytes, s->length);
    mw_bytes_cycle(whole->bytes + (left ? 0 : s->length), added, pad->bytes, pad->length);
    if (!mw_interrupt_check(err))
        return mw_result_if(false, mw_value(whole));
    return mw_string_may_mend(s) || mw_string_may_mend(pad) ? mw_string_recount(whole)
                                                            : mw_value(whole);
}

static MwValue call_string_in_base(const MwValue *args, MwError *err)
{
    size_t base = mw_as_count(args[1]), pad = mw_as_count(args[2]);
    if (base < 2 || base > 36)
        return mw_raise(err, "base must be from 2 to 36, but is %zu", base);
    if (fabs(args[0].number) >= 0x1p64)
        return mw_raise(err, "%s is too large to write in a base", MW_DIGITS(args[0].number));
    char digits[64];
    size_t count = 0;
    for (uint64_t n = (uint64_t)fabs(args[0].number); n; n /= base)
        digits[sizeof digits - ++count] = "0123456789abcdefghijklmnopqrstuvwxyz"[n % base];
    MwText text = {0};
    mw_text_put(&text, args[0].number < 0 ? "-" : "");
    size_t zeros = pad - mw_size_min(pad, count);
    char *end = mw_memory_check((double)zeros, err) ? mw_text_room(&text, zeros) : NULL;
    if (end) {
        memset(end, '0', zeros);
        mw_text_advance(&text, zeros);
    }
    bool ok = end || text.failed;
    mw_text_add(&text, digits + sizeof digits - count, count);
    return string_if(ok, &text, err);
}

static MwValue call_repr(const MwValue *args, MwError *err)
{
    MwText text = {0};
    return string_if(mw_print_quoted(&text, args[0], err), &text, err);
}

static MwValue call_join(const MwValue *args, MwError *err)
{
    if (mw_has_kind(args[0], MW_STRING) && mw_is_array(args[1])) {
        mw_error_set(err, "join takes the items first, and then what goes between them");
        return mw_raise_hint(err, "write join(" MW_RIGHT ", " MW_LEFT ")");
    }
    bool usual =
        mw_has_kind(args[0], MW_LIST) && mw_has_kind(args[1], MW_STRING) && mw_is_nothing(args[2]);
    const MwArray *list = mw_as_array(args[0]);
    MwValue joined =
        usual ? mw_string_join(list->items, list->count, mw_as_string(args[1]), err) : MW_UNDEFINED;
    if (!mw_is(joined, MW_UNDEFINED))
        return joined;
    MwValue items = mw_items_of(args[0], err);
    bool ok = !mw_failed(items);
    MwText text = {0};
    for (size_t i = 0, count = ok ? mw_as_array(items)->count : 0; ok && i < count; i++) {
        MwValue between = i + 1 == count && !mw_is_nothing(args[2]) ? args[2] : args[1];
        ok = (!i || mw_print_value(&text, between, err)) && mw_interrupt_check(err) &&
             mw_print_value(&text, mw_array_item(mw_as_array(items), i), err);
    }
    mw_release(items);
    return string_if(ok, &text, err);
}

static MwValue call_repeat(const MwValue *args, MwError *err)
{
    const MwString *s = mw_as_string(args[0]);
    if (!s->length || args[1].number == 0)
        return mw_string_new("", 0, err);
    if (!mw_memory_check((double)s->length * args[1].number, err))
        return MW_FAILED;
    return with_padding(s, s, (mw_as_count(args[1]) - 1) * s->characters, true, err);
}

static MwValue padded(const MwValue *args, bool left, MwError *err)
{
    const MwString *pad = mw_as_string(args[2]);
    if (!pad->length)
        return mw_raise(err, "cannot pad with an empty string");
    MwValue string = mw_build_text(args, 1, err);
    if (mw_failed(string) || args[1].number <= mw_as_string(string)->characters)
        return string;
    size_t missing = (size_t)fmin(args[1].number, 0x1p53) - mw_as_string(string)->characters;
    MwValue whole = with_padding(mw_as_string(string), pad, missing, left, err);
    mw_release(string);
    return whole;
}

static MwValue call_lpad(const MwValue *args, MwError *err)
{
    return padded(args, true, err);
}

static MwValue call_rpad(const MwValue *args, MwError *err)
{
    return padded(args, false, err);
}

static MwValue call_reverse(const MwValue *args, MwError *err)
{
    const MwString *s = mw_as_string(args[0]);
    MwString *reversed = mw_string_blank(s->length, s->characters, err);
    bool strays = false; /* Reversed, they may make a character. */
    for (size_t at = 0, size, length = s->length; reversed && at < length; at += size) {
        uint64_t word = UINT64_MAX;
        char *end = reversed->bytes + length - at;
        if (at + sizeof word <= length)
            memcpy(&word, s->bytes + at, sizeof word);
        /* All eight bytes are written, but only those before the first wide character count. */
        uint64_t wide = word & UINT64_MAX / 0xff * 0x80;
        if (!(wide & 0x80)) {
            memcpy(end - sizeof word, &(uint64_t){__builtin_bswap64(word)}, sizeof word);
            size = wide ? (size_t)__builtin_ctzll(wide) / 8 : sizeof word;
            continue;
        }
        if (!mw_interrupt_check(err))
            return mw_result_if(false, mw_value(reversed));
        strays |= mw_utf8_decode(s->bytes + at, length - at, &size) < 0;
        end[-1] = s->bytes[at + size - 1];
        for (size_t k = 2; k <= size; k++)
            *(end - k) = s->bytes[at + size - k];
    }
    return strays ? mw_string_recount(reversed) : mw_value(reversed);
}

static MwValue call_tryparse(const MwValue *args, MwError *err)
{
    MwSpan digits = mw_substring_trim(mw_substring_of(args[0]), NULL, true, true);
    if (!mw_interrupt_check(err))
        return MW_FAILED;
    double x;
    return mw_number_parse(digits.bytes, digits.length, &x) ? mw_number(x) : MW_NIL;
}

static MwValue call_parse(const MwValue *args, MwError *err)
{
    enum { QUOTED = 60 };
    MwValue number = call_tryparse(args, err);
    if (!mw_is_nothing(number))
        return number;
    MwText text = {0};
    mw_display_line(&text, args[0], QUOTED, err);
    mw_error_set(err, "cannot read %s as a number", mw_text_string(&text));
    mw_text_free(&text);
    if (strchr(mw_chars(args[0]), ','))
        return mw_raise_hint(err,
                             "the decimal mark is a point; parse.(split(s, \",\")) reads several");
    return mw_raise_hint(err, "tryparse gives nothing instead of an error");
}

static const MwBuiltin builtins[] = {
    {
        .signature = "string(values...)",
        .help = "The values as print writes them, in one string.",
        .example = "string(\"n=\", 3, true)  # expect: n=3true",
        .call = call_string,
    },
    {
        .signature = "string(n: integer; base: count = 10, pad: count = 1)",
        .help = "A whole number in a base, with at least `pad` digits.",
        .example = "string(5, base=2, pad=4)  # expect: 0101",
        .call = call_string_in_base,
    },
    {
        .signature = "repr(x)",
        .help = "A value as it is printed inside a list, so with a string in quotes.",
        .example = "repr(\"a\\tb\")  # expect: \"a\\tb\"",
        .call = call_repr,
    },
    {
        .signature = "join(items: iterable, between = \"\", last = nothing)",
        .help = "The items printed in one string, with `between` between them, and `last` "
                "between the last two.",
        .example = "join([1, 2, 3], \", \", \" and \")  # expect: 1, 2 and 3",
        .call = call_join,
    },
    {
        .signature = "repeat(s: string, times: count)",
        .help = "A string several times over.",
        .example = "repeat(\"ab\", 3)  # expect: ababab",
        .call = call_repeat,
    },
    {
        .signature = "reverse(s: string)",
        .help = "The characters in the opposite order.",
        .example = "reverse(\"ηβa\")  # expect: aβη",
        .call = call_reverse,
    },
    {
        .signature = "lpad(x, width: integer, pad: string = \" \")",
        .help = "x as a string, padded on the left to `width` characters.",
        .example = "lpad(7, 3, \"0\")  # expect: 007",
        .call = call_lpad,
    },
    {
        .signature = "rpad(x, width: integer, pad: string = \" \")",
        .help = "x as a string, padded on the right to `width` characters.",
        .example = "rpad(\"gap\", 6, \".\")  # expect: gap...",
        .call = call_rpad,
    },
    {
        .signature = "parse(s: string)",
        .help = "The number that a string spells. Spaces may surround it.",
        .example = "parse(\"1e-3\")  # expect: 0.001",
        .call = call_parse,
    },
    {
        .signature = "tryparse(s: string)",
        .help = "The number that a string spells, or nothing.",
        .example = "tryparse(\"one\")  # expect: nothing",
        .call = call_tryparse,
    },
};

MW_TOPIC("Strings", builtins);
