/* The user's format is read here, and the C library sees only the constant ones below: it writes
 * the digits of a magnitude, and signs and padding are added around them. */
#include "interp/builtins/format.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/span.h"
#include "core/base/tens.h"
#include "core/base/utf8.h"
#include "interp/lang/print.h"

enum { WIDEST = 100000, NO_PRECISION = -1 };

typedef struct {
    bool left, plus, space, zeros, alternate;
    int width, precision;
    char letter;
} Conversion;

typedef struct {
    const char *at, *end;
    const MwArray *values;
    size_t used;
} Reader;

static bool next_value(Reader *reader, MwValue *value, MwError *err)
{
    size_t count = reader->values->count;
    if (reader->used == count) {
        mw_error_set(err, "the format needs more than the %zu value%s given", count,
                     mw_plural(count));
        return mw_fail_hint(err, "each %% takes a value, and %%%% writes a percent sign");
    }
    *value = reader->values->items[reader->used++];
    return true;
}

/* Digits, or a star that takes the next value. */
MW_INLINE bool read_amount(Reader *reader, int *amount, MwError *err)
{
    int whole = 0;
    if (*reader->at == '*') {
        MwValue value;
        reader->at++;
        if (!next_value(reader, &value, err))
            return false;
        if (!mw_is_number(value) || value.number != floor(value.number))
            return mw_fail(err, "a * in the format needs a whole number, but value %zu is %s",
                           reader->used, MW_DESCRIBE(value));
        whole = fabs(value.number) > WIDEST ? WIDEST + 1 : (int)value.number;
    } else {
        while (*reader->at >= '0' && *reader->at <= '9' && whole <= WIDEST)
            whole = 10 * whole + (*reader->at++ - '0');
    }
    *amount = whole;
    return whole <= WIDEST ||
           mw_fail(err, "a width or precision in a format is at most %d", WIDEST);
}

static bool *flag_named(Conversion *c, char name)
{
    switch (name) {
    case '-':
        return &c->left;
    case '+':
        return &c->plus;
    case ' ':
        return &c->space;
    case '0':
        return &c->zeros;
    default:
        return name == '#' ? &c->alternate : NULL;
    }
}

/* With constant letters this unrolls to a few comparisons. */
MW_INLINE bool is_among(char letter, const char *letters)
{
    bool found = false;
#pragma GCC unroll 16
    for (size_t i = 0; i < strlen(letters); i++)
        found |= letter == letters[i];
    return found;
}

static bool read_conversion(Reader *reader, Conversion *c, MwError *err)
{
    const char *start = reader->at;
    *c = (Conversion){.precision = NO_PRECISION};
    for (bool *flag; (flag = flag_named(c, *reader->at)); reader->at++)
        *flag = true;
    if (!read_amount(reader, &c->width, err))
        return false;
    if (*reader->at == '.') {
        reader->at++;
        if (!read_amount(reader, &c->precision, err))
            return false;
    }
    c->left |= c->width < 0;
    c->width = c->width < 0 ? -c->width : c->width;
    while (is_among(*reader->at, "hlLz"))
        reader->at++;
    c->letter = *reader->at;
    if (is_among(c->letter, "diuxXofFeEgGsc")) {
        reader->at++;
        return true;
    }
    size_t size = 0;
    if (c->letter)
        mw_utf8_decode(reader->at, (size_t)(reader->end - reader->at), &size);
    mw_error_set(err, "the format has %%%.*s, which is not a conversion",
                 (int)mw_size_min((size_t)(reader->at - start) + size, 20), start);
    return mw_fail_hint(err, "use %%d, %%f, %%e, %%g, %%x or %%s; %%%% writes a percent sign");
}

static void write_digits(MwText *body, uint64_t n, int decimals)
{
    char digits[32], *at = digits + sizeof digits;
    for (int written = 0; n || written <= decimals; n /= 10) {
        *--at = (char)('0' + n % 10);
        if (++written == decimals)
            *--at = '.';
    }
    mw_text_add(body, at, (size_t)(digits + sizeof digits - at));
}

/* x × 10^power, rounded to a whole number much faster than the C library does. Rounding the product
 * cannot carry it across a half, only onto one, and that case is left to the library. */
static bool scale_exactly(double x, int power, uint64_t *digits)
{
    const double *tens = mw_tens_as_doubles;
    const int known = (int)MW_COUNT(mw_tens_as_doubles);
    if (power <= -known || power >= known)
        return false;
    double scaled = power < 0 ? x / tens[-power] : x * tens[power];
    if (scaled >= 0x1p51)
        return false;
    *digits = (uint64_t)(int64_t)scaled;
    double fraction = scaled - (double)(int64_t)scaled;
    *digits += fraction > 0.5;
    return fraction != 0.5;
}

static bool write_plain_decimals(MwText *body, double x, int decimals)
{
    uint64_t digits = 0;
    bool exact = scale_exactly(x, decimals, &digits);
    if (exact)
        write_digits(body, digits, decimals);
    return exact;
}

/* %e, or %g if `general`, with this many significant digits. */
static bool write_significant(MwText *body, double x, int count, bool general)
{
    uint64_t digits = 0, limit = 1;
    for (int i = 0; i < count && count < 16; i++)
        limit *= 10;
    /* The guess is the exponent of ten, or one too low. */
    int exponent = x > 0 ? (ilogb(x) * 1233 + 4096 * 400) / 4096 - 400 : 0;
    do {
        if (count >= 16 || !scale_exactly(x, count - 1 - exponent, &digits))
            return false;
        exponent += digits >= limit;
    } while (digits >= limit);
    bool plain = general && exponent >= -4 && exponent < count;
    int decimals = count - 1 - (plain ? exponent : 0);
    for (; general && decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    write_digits(body, digits, decimals);
    if (!plain) {
        int size = abs(exponent);
        char ending[] = {'e', exponent < 0 ? '-' : '+', (char)('0' + size / 10),
                         (char)('0' + size % 10)};
        mw_text_add(body, ending, sizeof ending);
    }
    return true;
}

static void write_real(MwText *body, const Conversion *c, double x)
{
    int digits = c->precision < 0 ? 6 : c->precision;
    if (c->letter == 'f' && !c->alternate && write_plain_decimals(body, x, digits))
        return;
    bool general = c->letter == 'g';
    if ((general || c->letter == 'e') && !c->alternate &&
        write_significant(body, x, digits + (!general || !digits), general))
        return;
    if (tolower(c->letter) == 'f')
        mw_text_printf(body, c->alternate ? "%#.*f" : "%.*f", digits, x);
    else if (tolower(c->letter) == 'e')
        mw_text_printf(body, c->alternate ? "%#.*e" : "%.*e", digits, x);
    else
        mw_text_printf(body, c->alternate ? "%#.*g" : "%.*g", digits, x);
}

/* As in Julia, %d rounds. */
static bool write_whole(MwText *body, const Conversion *c, double x, MwError *err)
{
    int digits = c->precision < 0 ? 1 : c->precision;
    if (is_among(c->letter, "diu")) {
        if (digits > 1 || !write_plain_decimals(body, x, 0))
            mw_text_printf(body, "%0*.0f", digits, x);
        return true;
    }
    if (x != floor(x) || x >= 0x1p64)
        return mw_fail(err, "%%%c needs a whole number below 2^64", c->letter);
    mw_text_printf(body, c->letter == 'o' ? "%.*" PRIo64 : "%.*" PRIx64, digits, (uint64_t)x);
    return true;
}

static char *write_run(char *to, char byte, size_t count)
{
    return count ? (char *)memset(to, byte, count) + count : to;
}

/* `sign` is a character or NUL. */
MW_INLINE void write_padded(MwText *out, const Conversion *c, char sign, const char *prefix,
                            MwSpan body, size_t characters)
{
    size_t prefixed = *prefix ? strlen(prefix) : 0, marks = (sign != 0) + prefixed;
    size_t missing = (size_t)c->width - mw_size_min((size_t)c->width, marks + characters);
    char *to = mw_text_room(out, marks + missing + body.length);
    if (!to)
        return;
    to = write_run(to, ' ', c->left || c->zeros ? 0 : missing);
    to = write_run(to, sign, sign != 0);
    while (*prefix)
        *to++ = *prefix++;
    to = write_run(to, '0', !c->left && c->zeros ? missing : 0);
    memcpy(to, body.bytes, body.length);
    write_run(to + body.length, ' ', c->left ? missing : 0);
    mw_text_advance(out, marks + missing + body.length);
}

static bool write_number(MwText *out, MwText *body, Conversion *c, double x, MwError *err)
{
    bool whole = is_among(c->letter, "diuxXo");
    bool negative = whole ? x < -0.5 : signbit(x) && !isnan(x);
    const char *prefix = "";
    c->zeros &= isfinite(x) && !(whole && c->precision >= 0);
    if (!isfinite(x)) {
        mw_text_number(body, fabs(x));
    } else {
        if (!whole)
            write_real(body, c, fabs(x));
        else if (!write_whole(body, c, fabs(x), err))
            return false;
        for (size_t i = 0; c->letter < 'a' && i < body->length; i++)
            body->bytes[i] = (char)toupper(body->bytes[i]);
        if (c->alternate && is_among(c->letter, "xXo"))
            prefix = c->letter == 'o' ? "0" : c->letter == 'x' ? "0x" : "0X";
    }
    write_padded(out, c,
                 (char)(negative   ? '-'
                        : c->plus  ? '+'
                        : c->space ? ' '
                                   : 0),
                 prefix, (MwSpan){mw_text_string(body), body->length}, body->length);
    return mw_text_check(body, err);
}

/* Widths and precisions count characters, not bytes. */
static bool write_text(MwText *out, MwText *body, Conversion *c, MwValue value, MwError *err)
{
    if (c->letter == 'c' && mw_is_number(value)) {
        char bytes[4];
        if (!(value.number >= 0 && value.number <= 0x10ffff) || value.number != floor(value.number))
            return mw_fail(err, "%%c needs a character or its code, but got %s",
                           MW_DESCRIBE(value));
        mw_text_add(body, bytes, mw_utf8_encode((int32_t)value.number, bytes));
    } else if (!mw_has_kind(value, MW_STRING) && !mw_print_value(body, value, err)) {
        return false;
    }
    const MwString *string = mw_has_kind(value, MW_STRING) ? mw_as_string(value) : NULL;
    MwSpan text = string ? (MwSpan){string->bytes, string->length}
                         : (MwSpan){mw_text_string(body), body->length};
    size_t characters = string ? string->characters : mw_utf8_count(text.bytes, text.length);
    if (c->precision >= 0 && (size_t)c->precision < characters) {
        size_t at = 0, size;
        for (characters = 0; characters < (size_t)c->precision; at += size, characters++)
            mw_utf8_decode(text.bytes + at, text.length - at, &size);
        text.length = at;
    }
    c->zeros = false;
    write_padded(out, c, 0, "", text, characters);
    return mw_text_check(body, err);
}

static bool convert(MwText *out, MwText *body, Reader *reader, MwError *err)
{
    Conversion c;
    MwValue value;
    if (!read_conversion(reader, &c, err) || !next_value(reader, &value, err))
        return false;
    body->length = 0;
    if (c.letter == 's' || c.letter == 'c')
        return write_text(out, body, &c, value, err);
    if (mw_is_scalar(value))
        return write_number(out, body, &c, mw_as_scalar(value), err);
    mw_error_set(err, "%%%c needs a number, but value %zu is %s", c.letter, reader->used,
                 MW_DESCRIBE(value));
    if (mw_is_array(value))
        return mw_fail_hint(err, "sprintf.(format, v) formats each entry, and v... spreads them");
    return mw_fail_hint(err, "%%s writes any value");
}

bool mw_format_values(MwText *out, const MwString *format, const MwArray *values, MwError *err)
{
    Reader reader = {format->bytes, format->bytes + format->length, values, 0};
    static MwText body;
    bool ok = true;
    while (ok && reader.at < reader.end) {
        const char *percent = *reader.at == '%'
                                  ? reader.at
                                  : memchr(reader.at, '%', (size_t)(reader.end - reader.at));
        bool doubled = percent && percent[1] == '%';
        mw_text_add(out, reader.at,
                    (size_t)((percent ? percent + doubled : reader.end) - reader.at));
        reader.at = percent ? percent + 1 + doubled : reader.end;
        if (percent && !doubled)
            ok = convert(out, &body, &reader, err);
    }
    mw_text_empty(&body);
    if (ok && reader.used < values->count) {
        mw_error_set(err, "the format takes %zu value%s, but %zu came", reader.used,
                     mw_plural(reader.used), values->count);
        return mw_fail_hint(err, "mark the place of each with %%d, %%f, %%g or %%s");
    }
    return ok && mw_text_check(out, err);
}
