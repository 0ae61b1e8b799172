#include <string.h>

#include "core/linalg/lanes.h"
#include "core/linalg/pick.h"

enum { WAYS = 4, STEP = WAYS * MW_LANES, ALL_LANES = (1 << MW_LANES) - 1 };

MW_INLINE size_t first_failing(bool ordered, const double *x, const double *y, size_t n)
{
    size_t i = 0;
    for (; i + STEP <= n; i += STEP) {
        MwLaneMask holds = ~(MwLaneMask){0};
#pragma GCC unroll 4
        for (size_t k = i; k < i + STEP; k += MW_LANES) {
            MwLanes a = mw_lanes_load(x + k), b = mw_lanes_load(y + k);
            holds &= ordered ? a <= b : a == b;
        }
        if (mw_lanes_bits(holds) != ALL_LANES)
            break;
    }
    while (i < n && (ordered ? x[i] <= y[i] : x[i] == y[i]))
        i++;
    return i;
}

static size_t first_unequal(const double *x, const double *y, size_t n)
{
    return first_failing(false, x, y, n);
}

static size_t first_above(const double *x, const double *y, size_t n)
{
    return first_failing(true, x, y, n);
}

/* Adding 2⁵² rounds an index to a whole number, which then stands in the low bits. */
static bool read_places(size_t *places, const double *indices, size_t n, size_t size)
{
    const MwLanes shift = mw_lanes_fill(0x1p52), most = mw_lanes_fill((double)size);
    MwLaneMask valid = ~(MwLaneMask){0};
    for (size_t i = 0; i < n; i += MW_LANES) {
        bool full = i + MW_LANES <= n;
        MwLanes x = full ? mw_lanes_load(indices + i) : mw_lanes_load_first(indices + i, n - i, 1);
        MwLanes shifted = x + shift;
        valid &= (x >= 1) & (x <= most) & (x < shift) & (shifted - shift == x);
        MwLaneMask place = (MwLaneMask)shifted - (MwLaneMask)shift - 1;
        if (full)
            *(MwLaneMask *)(places + i) = place;
        for (size_t k = 0; !full && i + k < n; k++)
            places[i + k] = (size_t)place[k];
    }
    return mw_lanes_bits(valid) == ALL_LANES;
}

static void choose(double *out, const double *mask, const double *a, size_t a_stride,
                   const double *b, size_t b_stride, size_t n)
{
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES)
        mw_lanes_store(out + i,
                       mw_lanes_select(mw_lanes_load(mask + i) != 0,
                                       a_stride ? mw_lanes_load(a + i) : mw_lanes_fill(*a),
                                       b_stride ? mw_lanes_load(b + i) : mw_lanes_fill(*b)));
    for (; i < n; i++)
        out[i] = mask[i] != 0 ? a[i * a_stride] : b[i * b_stride];
}

static void fill(double *out, double x, size_t n)
{
    if (n >= 1024 && x == 0 && !__builtin_signbit(x)) {
        memset(out, 0, n * sizeof *out);
        return;
    }
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = x;
}

MW_INLINE MwLanes reversed(MwLanes x)
{
    MwLanes y;
#pragma GCC unroll 8
    for (size_t k = 0; k < MW_LANES; k++)
        y[k] = x[MW_LANES - 1 - k];
    return y;
}

static void reverse(double *out, const double *x, size_t n)
{
    size_t i = 0, j = n;
    for (; j - i >= 2 * MW_LANES; i += MW_LANES, j -= MW_LANES) {
        MwLanes front = mw_lanes_load(x + i), back = mw_lanes_load(x + j - MW_LANES);
        mw_lanes_store(out + i, reversed(back));
        mw_lanes_store(out + j - MW_LANES, reversed(front));
    }
    for (; i < j; i++, j--) {
        double front = x[i], back = x[j - 1];
        out[i] = back;
        out[j - 1] = front;
    }
}

MW_KERNELS(MwPickKernels, mw_pick, .first_unequal = first_unequal, .first_above = first_above,
           .read_places = read_places, .choose = choose, .fill = fill, .reverse = reverse);
