#include "interp/lang/range.h"

#include <math.h>

#include "core/base/interrupt.h"
#include "core/base/number.h"
#include "core/linalg/entrywise.h"

#define EXACT 0x1p53    /* Whole numbers are exact up to here. */
#define SIMPLEST 0x1p24 /* The largest terms of a fraction that a user is taken to have meant. */

/* The least q with x = p / q to the last digit, by continued fractions; or 0. */
static double denominator(double x)
{
    if (x == trunc(x))
        return 1;
    double p = 1, q = 0, p_before = 0, q_before = 1;
    for (double rest = fabs(x); rest <= SIMPLEST;) {
        double whole = floor(rest), p_next = whole * p + p_before, q_next = whole * q + q_before;
        p_before = p, q_before = q, p = p_next, q = q_next;
        if (p > SIMPLEST || q > SIMPLEST)
            return 0;
        if (p / q == fabs(x))
            return q;
        rest = 1 / (rest - whole);
    }
    return 0;
}

/* A denominator that serves both numbers, or 0. */
static double common_denominator(double x, double y)
{
    double p = denominator(x), q = denominator(y), a = p, b = q;
    if (p == 0 || q == 0)
        return 0;
    while (b != 0) {
        double rest = fmod(a, b);
        a = b, b = rest;
    }
    return p / a * q;
}

static MwValue make(MwRange range, size_t count, MwError *err)
{
    MwMatrix ends = {.rows = count, .cols = 1, .data = mw_buffer_new(4, err)};
    if (ends.data)
        *(MwRange *)ends.data = range;
    return mw_value(mw_array_wrap(MW_RANGE, ends, err));
}

static double entry(MwRange range, double i)
{
    return (range.first + i * range.step) / range.divisor;
}

static bool is_index(double x)
{
    return x >= 1 && x < EXACT && x == (double)(int64_t)x;
}

MwValue mw_range_new(double start, double step, double stop, MwError *err)
{
    if (step == 1 && is_index(start) && is_index(stop) && start <= stop)
        return make((MwRange){start, 1, 1, stop}, (size_t)(int64_t)(stop - start) + 1, err);
    if (step == 0)
        return mw_raise(err, "the step of a range cannot be 0");
    double steps = floor((stop - start) / step);
    if (!isfinite(start) || !isfinite(step) || isnan(steps) || steps >= EXACT)
        return mw_raise(err, "a range needs finite ends and fewer than 2^53 entries, not %s:%s:%s",
                        MW_DIGITS(start), MW_DIGITS(step), MW_DIGITS(stop));

    MwRange range = {.first = start, .step = step, .divisor = 1};
    double q = start == trunc(start) && step == trunc(step) ? 1 : common_denominator(start, step);
    if (q > 1 && fmax(fabs(start), fabs(stop)) * q < EXACT)
        range = (MwRange){.first = round(start * q), .step = round(step * q), .divisor = q};

    /* The quotient may be off by one, so the entries themselves decide. */
    double sign = step > 0 ? 1 : -1;
    if (steps >= -1 && sign * entry(range, steps + 1) <= sign * stop &&
        entry(range, steps + 1) != entry(range, steps))
        steps++;
    else if (steps >= 0 && sign * entry(range, steps) > sign * stop)
        steps--;
    steps = fmax(steps, -1);
    range.last = entry(range, steps);
    return make(range, (size_t)(steps + 1), err);
}

MwValue mw_range_spaced(double start, double stop, size_t count, MwError *err)
{
    if (!isfinite(start) || !isfinite(stop))
        return mw_raise(err, "a range needs finite ends, not %s and %s", MW_DIGITS(start),
                        MW_DIGITS(stop));
    if (count == 1 && start != stop)
        return mw_raise(err, "a range of one entry cannot run from %s to %s", MW_DIGITS(start),
                        MW_DIGITS(stop));
    double gaps = count > 1 ? (double)count - 1 : 1, q = common_denominator(start, stop);
    MwRange range = {start, stop / gaps - start / gaps, 1, stop};
    if (q > 0 && fmax(1, fmax(fabs(start), fabs(stop))) * q * gaps < EXACT)
        range =
            (MwRange){round(start * q) * gaps, round(stop * q) - round(start * q), q * gaps, stop};
    return make(range, count, err);
}

MwMatrix mw_range_entries(const MwArray *array, MwError *err)
{
    enum { STRIDE = 1 << 20 };
    const MwRange range = *mw_range_of(array);
    MwMatrix column;
    if (!mw_matrix_new(&column, array->count, 1, err))
        return column;
    for (size_t at = 0; at < array->count; at += STRIDE) {
        if (!mw_interrupt_check(err)) {
            mw_matrix_release(&column);
            return column;
        }
        int n = (int)mw_size_min(STRIDE, array->count - at);
        double *out = column.data + at, base = (double)at;
#pragma omp simd
        for (int i = 0; i < n; i++)
            out[i] = range.first + (base + i) * range.step;
        if (range.divisor != 1)
            mw_entrywise.run[MW_DIVIDE][MW_RUN_ONE](out, out, &range.divisor, (size_t)n);
    }
    if (array->count)
        column.data[array->count - 1] = range.last;
    return column;
}

bool mw_range_expand(MwArray *array, MwError *err)
{
    if (array->object.kind != MW_RANGE)
        return true;
    MwMatrix column = mw_range_entries(array, err);
    if (!column.data)
        return false;
    mw_buffer_release(array->data);
    array->data = column.data;
    array->object.kind = MW_VECTOR;
    return true;
}
