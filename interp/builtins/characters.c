#include "interp/builtins/characters.h"

#include <locale.h>
#include <string.h>
#include <wctype.h>

#include "core/base/bytes.h"
#include "core/base/interrupt.h"
#include "core/base/utf8.h"
#include "interp/lang/builtin.h"

/* A system without C.UTF-8 knows only ASCII's classes. */
static locale_t unicode(void)
{
    static locale_t locale;
    if (!locale && !(locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        locale = newlocale(LC_CTYPE_MASK, "C", NULL);
    return locale;
}

bool mw_character_is_wide_space(int32_t c)
{
    /* The C library leaves out the spaces that do not break a line. */
    return c == 0xa0 || c == 0x2007 || c == 0x202f || iswspace_l((wint_t)c, unicode());
}

/* The size of the first character if it is one to trim, and otherwise zero. */
MW_INLINE size_t trimmed_size(const char *bytes, size_t length, const MwString *set)
{
    size_t size;
    int32_t c = mw_utf8_decode(bytes, length, &size);
    bool goes = set ? mw_bytes_find(set->bytes, set->length, bytes, size) != SIZE_MAX
                    : mw_character_is_space(c);
    return goes ? size : 0;
}

/* Whether eight bytes are all this one of ASCII: padding is mostly long runs of one character. */
static bool is_run_of(const char *bytes, char byte)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !(byte & 0x80) && word == (unsigned char)byte * (UINT64_MAX / 0xff);
}

MwSpan mw_substring_trim(MwSpan s, const MwString *set, bool left, bool right)
{
    for (size_t size;
         left && s.length && !mw_interrupted && (size = trimmed_size(s.bytes, s.length, set));) {
        while (size + 8 <= s.length && is_run_of(s.bytes + size, s.bytes[0]))
            size += 8;
        s = (MwSpan){s.bytes + size, s.length - size};
    }
    while (right && s.length && !mw_interrupted) {
        const char *end = s.bytes + s.length;
        size_t size = 1;
        while (size < mw_size_min(s.length, 4) && (*(end - size) & 0xc0) == 0x80)
            size++;
        if (trimmed_size(end - size, size, set) != size)
            break;
        while (size + 8 <= s.length && is_run_of(end - size - 8, end[-1]))
            size += 8;
        s.length -= size;
    }
    return s;
}

static MwValue stripped(const MwValue *args, bool left, bool right, MwError *err)
{
    const MwString *set = mw_is_nothing(args[1]) ? NULL : mw_as_string(args[1]);
    MwSpan rest = mw_substring_trim(mw_substring_of(args[0]), set, left, right);
    if (rest.length == mw_as_string(args[0])->length)
        return mw_interrupt_check(err) ? mw_retain(args[0]) : MW_FAILED;
    return mw_interrupt_check(err) ? mw_string_new(rest.bytes, rest.length, err) : MW_FAILED;
}

static MwValue call_strip(const MwValue *args, MwError *err)
{
    return stripped(args, true, true, err);
}

static MwValue call_lstrip(const MwValue *args, MwError *err)
{
    return stripped(args, true, false, err);
}

static MwValue call_rstrip(const MwValue *args, MwError *err)
{
    return stripped(args, false, true, err);
}

/* Any byte but a letter of ASCII stays as it is. */
MW_INLINE char recase_byte(char byte, bool upper)
{
    return (char)(byte ^ ((unsigned char)(byte - (upper ? 'a' : 'A')) < 26 ? 0x20 : 0));
}

/* Changes the first `count` characters. Bytes that are not UTF-8 stay as they are. */
static MwValue recased_widely(const MwString *s, bool upper, size_t count, MwError *err)
{
    MwText text = {0};
    locale_t locale = unicode();
    char *end = mw_text_room(&text, s->length + s->length / 2); /* Two bytes may become three. */
    size_t at = 0;
    for (size_t size; end && at < s->length && count && !mw_interrupted; at += size, count--) {
        int32_t c = mw_utf8_decode(s->bytes + at, s->length - at, &size);
        if (c < 0x80)
            *end++ = recase_byte(s->bytes[at], upper);
        else
            end +=
                mw_utf8_encode((int32_t)(upper ? towupper_l : towlower_l)((wint_t)c, locale), end);
    }
    if (end)
        mw_text_advance(&text, (size_t)(end - text.bytes));
    mw_text_add(&text, s->bytes + at, s->length - at);
    if (mw_interrupt_check(err))
        return mw_string_take(&text, err);
    mw_text_free(&text);
    return MW_FAILED;
}

static MwValue recased(MwValue string, bool upper, size_t count, MwError *err)
{
    const MwString *s = mw_as_string(string);
    if (s->characters != s->length)
        return recased_widely(s, upper, count, err);
    MwString *changed = mw_string_blank(s->length, s->length, err);
    if (!changed)
        return MW_FAILED;
    count = mw_size_min(count, s->length);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        changed->bytes[i] = recase_byte(s->bytes[i], upper);
    memcpy(changed->bytes + count, s->bytes + count, s->length - count);
    return mw_value(changed);
}

static MwValue call_uppercase(const MwValue *args, MwError *err)
{
    return recased(args[0], true, SIZE_MAX, err);
}

static MwValue call_lowercase(const MwValue *args, MwError *err)
{
    return recased(args[0], false, SIZE_MAX, err);
}

static MwValue call_uppercasefirst(const MwValue *args, MwError *err)
{
    return recased(args[0], true, 1, err);
}

static bool is_digit(int32_t c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(int32_t c)
{
    return c < 0x80 ? (c | 0x20) >= 'a' && (c | 0x20) <= 'z' : iswalpha_l((wint_t)c, unicode());
}

/* Whether a string has characters, and all of them are in a class. */
MW_INLINE MwValue all_are(MwValue string, bool (*test)(int32_t))
{
    MwSpan s = mw_substring_of(string);
    for (size_t at = 0, size; at < s.length; at += size)
        if (!test(mw_utf8_decode(s.bytes + at, s.length - at, &size)))
            return MW_FALSE;
    return mw_boolean(s.length);
}

static MwValue call_isdigit(const MwValue *args, MW_UNUSED MwError *err)
{
    return all_are(args[0], is_digit);
}

static MwValue call_isletter(const MwValue *args, MW_UNUSED MwError *err)
{
    return all_are(args[0], is_letter);
}

static MwValue call_isspace(const MwValue *args, MwError *err)
{
    MwSpan s = mw_substring_of(args[0]);
    bool blank = s.length && !mw_substring_trim(s, NULL, true, false).length;
    return mw_interrupt_check(err) ? mw_boolean(blank) : MW_FAILED;
}

static const MwBuiltin builtins[] = {
    {
        .signature = "strip(s: string, characters: string = nothing)",
        .help = "A string without the spaces, or these characters, at its ends.",
        .example = "strip(\"  a b \\n\")  # expect: a b",
        .call = call_strip,
    },
    {
        .signature = "lstrip(s: string, characters: string = nothing)",
        .help = "A string without the spaces, or these characters, at its start.",
        .example = "lstrip(\"0070\", \"0\")  # expect: 70",
        .call = call_lstrip,
    },
    {
        .signature = "rstrip(s: string, characters: string = nothing)",
        .help = "A string without the spaces, or these characters, at its end.",
        .example = "rstrip(\"0.50\", \"0\")  # expect: 0.5",
        .call = call_rstrip,
    },
    {
        .signature = "uppercase(s: string)",
        .help = "A string in capital letters.",
        .example = "uppercase(\"eta η\")  # expect: ETA Η",
        .call = call_uppercase,
    },
    {
        .signature = "lowercase(s: string)",
        .help = "A string in small letters.",
        .example = "lowercase(\"Été\")  # expect: été",
        .call = call_lowercase,
    },
    {
        .signature = "uppercasefirst(s: string)",
        .help = "A string with its first letter a capital.",
        .example = "uppercasefirst(\"rock\")  # expect: Rock",
        .call = call_uppercasefirst,
    },
    {
        .signature = "isdigit(s: string)",
        .help = "Whether a string is one or more of the digits 0 to 9.",
        .example = "filter(isdigit, \"a1b2\")  # expect: 12",
        .call = call_isdigit,
    },
    {
        .signature = "isletter(s: string)",
        .help = "Whether a string is one or more letters.",
        .example = "isletter(\"η\")  # expect: true",
        .call = call_isletter,
    },
    {
        .signature = "isspace(s: string)",
        .help = "Whether a string is one or more spaces, tabs or line ends.",
        .example = "isspace(\"\\t\")  # expect: true",
        .call = call_isspace,
    },
};

MW_TOPIC("Strings", builtins);
