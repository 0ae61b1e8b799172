#include <sleef.h>

#include "core/linalg/elementary.h"
#include "core/linalg/entrywise_formulas.h"

#if MW_LANES == 8
#define SLEEF(function, accuracy) Sleef_##function##d8_##accuracy##avx512f
#elif MW_LANES == 4
#define SLEEF(function, accuracy) Sleef_##function##d4_##accuracy##avx2
#elif defined(__x86_64__)
#define SLEEF(function, accuracy) Sleef_##function##d2_##accuracy##sse2
#else
#define SLEEF(function, accuracy) Sleef_##function##d2_##accuracy##advsimd
#endif

/* The processor rounds by itself, in a third of the time. */
#if MW_LANES == 8
#define Sleef_floord8_avx512f(x) _mm512_roundscale_pd(x, _MM_FROUND_TO_NEG_INF)
#define Sleef_ceild8_avx512f(x) _mm512_roundscale_pd(x, _MM_FROUND_TO_POS_INF)
#define Sleef_truncd8_avx512f(x) _mm512_roundscale_pd(x, _MM_FROUND_TO_ZERO)
#elif MW_LANES == 4
#define Sleef_floord4_avx2 _mm256_floor_pd
#define Sleef_ceild4_avx2 _mm256_ceil_pd
#define Sleef_truncd4_avx2(x) _mm256_round_pd(x, _MM_FROUND_TO_ZERO)
#endif

/* An operand is either a run, with stride 1, or one number, with stride 0. */
#define KERNEL(name, a_stride, b_stride, formula)                                  \
    static size_t name(double *out, const double *as, const double *bs, size_t n)  \
    {                                                                              \
        const double a_one = (a_stride) ? 0 : *as, b_one = (b_stride) ? 0 : *bs;   \
        _Pragma("omp simd") for (size_t i = 0; i < n; i++)                         \
        {                                                                          \
            double a = (a_stride) ? as[i] : a_one, b = (b_stride) ? bs[i] : b_one; \
            out[i] = formula;                                                      \
        }                                                                          \
        return n;                                                                  \
    }

#define BINARY_KERNELS(op, name, formula) \
    KERNEL(op##_run_run, 1, 1, formula)   \
    KERNEL(op##_run_one, 1, 0, formula)   \
    KERNEL(op##_one_run, 0, 1, formula)

#define UNARY_KERNEL(op, name, formula)                                                         \
    static size_t op##_run(double *out, const double *as, MW_UNUSED const double *bs, size_t n) \
    {                                                                                           \
        _Pragma("omp simd") for (size_t i = 0; i < n; i++)                                      \
        {                                                                                       \
            double a = as[i];                                                                   \
            out[i] = formula;                                                                   \
        }                                                                                       \
        return n;                                                                               \
    }

#if MW_LANES > 2
/* Exact, like fmod, and many times as fast. Rounding may carry the quotient up to the next whole
 * number, which shows in the sign of what is left. */
MW_INLINE double fused_remainder(double a, double b)
{
    double x = fabs(a), y = fabs(b), quotient = __builtin_trunc(x / y);
    if (MW_UNLIKELY(!(quotient < 0x1p52 && y < INFINITY)))
        return fmod(a, b);
    double rest = __builtin_fma(-quotient, y, x);
    return copysign(MW_LIKELY(rest >= 0) ? rest : __builtin_fma(1 - quotient, y, x), a);
}
#define mw_remainder fused_remainder
#define mw_modulo(a, b) mw_modulo_from(fused_remainder(a, b), b)
#endif

MW_BINARY_FORMULAS(BINARY_KERNELS)
MW_UNARY_FORMULAS(UNARY_KERNEL)

/* A function of registers, which clears the lanes of *usual that it leaves to one of numbers. */
typedef MwLanes OfLanes(MwLanes a, MwLanes b, MwLaneMask *usual);
typedef double OfNumbers(double a, double b);

typedef struct {
    const double *at;
    size_t stride;
} Operand;

/* The last entries of a run are padded, so that every entry takes the same path. */
MW_INLINE MwLanes load_operand(Operand x, size_t i, size_t count)
{
    return !x.stride           ? mw_lanes_fill(*x.at)
           : count == MW_LANES ? mw_lanes_load(x.at + i)
                               : mw_lanes_load_first(x.at + i, count, 0.5);
}

/* Goes on from i while whole registers are usual. With no call in it, constants stay loaded. */
MW_INLINE size_t apply_quickly(OfLanes *quick, double *out, Operand a, Operand b, size_t i,
                               size_t n)
{
    for (; i + MW_LANES <= n; i += MW_LANES) {
        MwLaneMask usual = ~(MwLaneMask){0};
        MwLanes results = quick(load_operand(a, i, MW_LANES), load_operand(b, i, MW_LANES), &usual);
        if (MW_UNLIKELY(mw_lanes_bits(usual) != (1U << MW_LANES) - 1))
            break;
        mw_lanes_store(out + i, results);
    }
    return i;
}

/* Returns n, or the place of the first result that is complex. */
MW_INLINE size_t apply(OfLanes *quick, OfNumbers *slow, double *out, Operand as, Operand bs,
                       size_t n)
{
    for (size_t i = 0; (i = apply_quickly(quick, out, as, bs, i, n)) < n; i += MW_LANES) {
        size_t count = mw_size_min(MW_LANES, n - i);
        MwLaneMask usual = ~(MwLaneMask){0};
        MwLanes a = load_operand(as, i, count), b = load_operand(bs, i, count);
        MwLanes results = quick(a, b, &usual);
        for (size_t k = 0; k < count; k++) {
            double result = usual[k] ? results[k] : slow(a[k], b[k]);
            if (!usual[k] && isnan(result) && !isnan(a[k]) && !isnan(b[k]))
                return i + k;
            out[i + k] = result;
        }
    }
    return n;
}

#define FUNCTION_KERNEL(op, function, formula)                                                \
    MW_INLINE MwLanes op##_lanes(MwLanes a, MW_UNUSED MwLanes b, MW_UNUSED MwLaneMask *usual) \
    {                                                                                         \
        return formula;                                                                       \
    }                                                                                         \
    MW_INLINE double op##_number(double a, MW_UNUSED double b)                                \
    {                                                                                         \
        return function(a);                                                                   \
    }                                                                                         \
    static size_t op##_run(double *out, const double *a, MW_UNUSED const double *b, size_t n) \
    {                                                                                         \
        return apply(op##_lanes, op##_number, out, (Operand){a, 1}, (Operand){a, 1}, n);      \
    }

MW_LIBRARY_FUNCTIONS(FUNCTION_KERNEL)

/* Users count on 10 ^ -5 being 1e-5, so whole exponents are left here to the C library, whose pow
 * all but always rounds correctly. */
MW_INLINE MwLanes power_lanes(MwLanes a, MwLanes b, MwLaneMask *usual)
{
    MwLanes size = mw_lanes_abs(b);
    MwLaneMask fractional = (size < 0x1p52) & (size + 0x1p52 - 0x1p52 != size);
    MwLanes results = mw_lanes_bits(fractional) ? mw_lanes_pow(a, b, usual) : a;
    *usual &= fractional;
    return results;
}

MW_INLINE size_t power(double *out, const double *a, size_t a_stride, const double *b,
                       size_t b_stride, size_t n)
{
    return apply(power_lanes, mw_power, out, (Operand){a, a_stride}, (Operand){b, b_stride}, n);
}

static void angle(double *out, const double *y, size_t y_stride, const double *x, size_t x_stride,
                  size_t n)
{
    apply(mw_lanes_atan2, atan2, out, (Operand){y, y_stride}, (Operand){x, x_stride}, n);
}

static size_t cube(double *out, const double *a, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = a[i] * a[i] * a[i];
    return n;
}

/* A number as the sum of two, which holds twice the digits. */
typedef struct {
    MwLanes high, low;
} Wide;

MW_INLINE Wide wide_product(Wide x, Wide y)
{
    MwLanes high = x.high * y.high, low = mw_lanes_madd(x.high, y.high, -high);
    return (Wide){high, mw_lanes_madd(x.high, y.low, mw_lanes_madd(x.low, y.high, low))};
}

/* By repeated squaring, with a single rounding at the end. It needs a fused multiplication. */
MW_INLINE MwLanes whole_power_lanes(MwLanes a, MwLanes b, MwLaneMask *usual)
{
    unsigned k = (unsigned)fabs(b[0]);
    Wide base = {a, mw_lanes_fill(0)}, x = base;
    for (int bit = 30 - __builtin_clz(k); bit >= 0; bit--) {
        x = wide_product(x, x);
        x = k >> bit & 1 ? wide_product(x, base) : x;
    }
    *usual &= (mw_lanes_abs(x.high) > 1e-250) & (mw_lanes_abs(x.high) < 1e250);
    if (b[0] > 0)
        return x.high + x.low;
    MwLanes q = 1 / x.high, rest = mw_lanes_madd(-q, x.high, mw_lanes_fill(1));
    return mw_lanes_madd(q, mw_lanes_madd(-q, x.low, rest), q);
}

static size_t POWER_run_run(double *out, const double *a, const double *b, size_t n)
{
    return power(out, a, 1, b, 1, n);
}

static size_t POWER_run_one(double *out, const double *a, const double *b, size_t n)
{
    if (*b == 2)
        return MULTIPLY_run_run(out, a, a, n);
    if (*b == 3)
        return cube(out, a, n);
    if (MW_LANES > 2 && fabs(*b) >= 1 && fabs(*b) <= 64 && *b == trunc(*b))
        return apply(whole_power_lanes, mw_power, out, (Operand){a, 1}, (Operand){b, 0}, n);
    return power(out, a, 1, b, 0, n);
}

static size_t POWER_one_run(double *out, const double *a, const double *b, size_t n)
{
    return power(out, a, 0, b, 1, n);
}

#if MW_LANES == 8
/* Division by one number, as in w / sum(w). With y = 1/b rounded, q = a y and then q + (a − q b) y,
 * both fused, is the correctly rounded a / b unless something overflows or underflows (Brisebarre,
 * Muller and Raina, 2004). Registers with zeros or extreme entries are divided as usual. */
static size_t divide_by_one(double *out, const double *a, const double *b, size_t n)
{
    const double low = 0x1p-400, high = 0x1p400;
    if (n < 8 * MW_LANES || !(fabs(*b) > low && fabs(*b) < high))
        return DIVIDE_run_one(out, a, b, n);
    const MwLanes divisor = mw_lanes_fill(*b), y = 1 / divisor;
    size_t i = 0;
    for (; i + MW_LANES <= n; i += MW_LANES) {
        MwLanes x = mw_lanes_load(a + i), q = x * y, size = _mm512_abs_pd(x);
        __mmask8 large = _mm512_cmp_pd_mask(size, mw_lanes_fill(low), _CMP_GT_OQ);
        bool usual = _mm512_mask_cmp_pd_mask(large, size, mw_lanes_fill(high), _CMP_LT_OQ) == 0xff;
        if (MW_LIKELY(usual))
            mw_lanes_store(out + i, mw_lanes_madd(mw_lanes_madd(q, -divisor, x), y, q));
        else
            mw_lanes_store(out + i, x / divisor);
    }
    return i + DIVIDE_run_one(out + i, a + i, b, n - i);
}
#define DIVIDE_run_one divide_by_one
#endif

#define BINARY_ENTRY(op, ...) [MW_##op] = {op##_run_run, op##_run_one, op##_one_run},
#define UNARY_ENTRY(op, ...) [MW_##op] = {op##_run},

MW_KERNELS(MwEntrywiseKernels, mw_entrywise, .angle = angle,
           .run = {BINARY_ENTRY(POWER, ) MW_BINARY_FORMULAS(BINARY_ENTRY)
                       MW_UNARY_FORMULAS(UNARY_ENTRY) MW_LIBRARY_FUNCTIONS(UNARY_ENTRY)});
