/* The functions that work entry by entry, and the operators as functions. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clamp.h"
#include "core/base/interrupt.h"
#include "core/linalg/vector.h"
#include "interp/builtins/dotted.h"
#include "interp/builtins/value_set.h"
#include "interp/lang/arithmetic.h"
#include "interp/lang/builtin.h"
#include "interp/lang/operations.h"
#include "interp/lang/relations.h"
#include "interp/lang/sparse_value.h"

#define OPERATION(op)                                                             \
    static MwValue call_##op(const MwValue *args, MwError *err)                   \
    {                                                                             \
        return mw_operate(MW_##op, args[0], args[mw_op_is_binary(MW_##op)], err); \
    }

/* op(a, b, more...) from the left. */
#define FOLDED(op)                                              \
    static MwValue call_##op(const MwValue *args, MwError *err) \
    {                                                           \
        return fold(MW_##op, args, err);                        \
    }

static MwValue fold(MwOp op, const MwValue *args, MwError *err)
{
    const MwArray *more = mw_as_array(args[1]);
    MwValue total = mw_retain(args[0]);
    if ((op == MW_MIN || op == MW_MAX) && !more->count && !mw_is_scalar(total)) {
        mw_error_set(err, "%s compares several values, and this is one", mw_op_name(op));
        mw_error_hint(err, "for the %s entry, write %simum(" MW_LEFT ")",
                      op == MW_MIN ? "least" : "greatest", mw_op_name(op));
        mw_release(total);
        return MW_FAILED;
    }
    for (size_t i = 0; i < more->count && !mw_failed(total); i++)
        total = mw_arithmetic(op, total, mw_retain(more->items[i]), false, false, err);
    if (mw_failed(total) && (op == MW_MIN || op == MW_MAX) && more->count == 2 &&
        !mw_layout_of(more->items[0]).rows)
        mw_error_hint(err, "along a dimension, write %simum(" MW_LEFT ", dims=1) or dims=2",
                      mw_op_name(op));
    return total;
}

/* clang-format off */
FOLDED(ADD) FOLDED(MULTIPLY) FOLDED(MIN) FOLDED(MAX)
OPERATION(SUBTRACT) OPERATION(NEGATE) OPERATION(DIVIDE) OPERATION(POWER) OPERATION(REMAINDER)
OPERATION(MODULO) OPERATION(QUOTIENT) OPERATION(AND) OPERATION(OR) OPERATION(NOT)
OPERATION(EQUAL) OPERATION(UNEQUAL) OPERATION(LESS) OPERATION(LESS_EQUAL) OPERATION(GREATER)
OPERATION(GREATER_EQUAL) OPERATION(ISNAN) OPERATION(ISFINITE) OPERATION(ISINF) OPERATION(ABS)
OPERATION(SIGN) OPERATION(SQRT) OPERATION(EXP) OPERATION(EXPM1) OPERATION(LOG) OPERATION(LOG2)
OPERATION(LOG10) OPERATION(LOG1P) OPERATION(SIN) OPERATION(COS) OPERATION(TAN) OPERATION(TANH)
OPERATION(ASIN) OPERATION(ACOS) OPERATION(ATAN) OPERATION(SINH) OPERATION(COSH)
    /* clang-format on */

    /* x .op y, taking x, which may have failed. */
    static MwValue then(MwValue x, MwOp op, MwValue y, MwError *err)
{
    return mw_failed(x) ? x : mw_arithmetic(op, x, mw_retain(y), true, false, err);
}

static double round_to_digits(MwOp op, double x, double digits)
{
    double scale = pow(10, fabs(digits));
    double rounded =
        digits >= 0 ? mw_op_apply(op, x * scale, 0) / scale : mw_op_apply(op, x / scale, 0) * scale;
    return isfinite(rounded) ? rounded : digits >= 0 || !isfinite(x) ? x : 0;
}

/* The same for many numbers, by the kernels as long as nothing overflows. */
static size_t round_all_to_digits(MwOp op, double *x, size_t n, double digits)
{
    enum { PIECE = 512 };
    double scale = pow(10, fabs(digits)), y[PIECE];
    size_t at = 0;
    for (size_t count; at < n && !mw_interrupted; at += count) {
        count = mw_size_min(PIECE, n - at);
        mw_entrywise.run[digits >= 0 ? MW_MULTIPLY : MW_DIVIDE][MW_RUN_ONE](y, x + at, &scale,
                                                                            count);
        mw_entrywise.run[op][MW_RUN_RUN](y, y, y, count);
        mw_entrywise.run[digits >= 0 ? MW_DIVIDE : MW_MULTIPLY][MW_RUN_ONE](y, y, &scale, count);
        if (mw_vector_find_nonfinite(y, count) < count)
            break;
        memcpy(x + at, y, count * sizeof *x);
    }
    return at;
}

static MwValue round_by(MwOp op, const MwValue *args, MwError *err);

static MwValue round_stored(MwOp op, const MwValue *args, MwError *err)
{
    const MwSparse *s = mw_as_sparse(args[0]);
    MwValue stored = mw_vector_of(s->value, mw_sparse_count(s), err);
    MwValue rounded =
        mw_failed(stored) ? stored : round_by(op, (MwValue[]){stored, args[1], args[2]}, err);
    mw_release(stored);
    return mw_sparse_with_values(s, rounded, err);
}

/* (x; digits, sigdigits) */
static MwValue round_by(MwOp op, const MwValue *args, MwError *err)
{
    if (mw_is_nothing(args[1]) && mw_is_nothing(args[2]))
        return mw_operate(op, args[0], args[0], err);
    if (!mw_is_nothing(args[1]) && !mw_is_nothing(args[2]))
        return mw_raise(err, "give digits or sigdigits, not both");
    if (mw_has_kind(args[0], MW_SPARSE))
        return round_stored(op, args, err);
    double one = mw_as_scalar(args[0]), *x = &one;
    size_t count = 1;
    MwValue result =
        mw_is_scalar(args[0]) ? MW_NIL : mw_broadcast(MW_MULTIPLY, args[0], mw_number(1), err);
    if (mw_failed(result))
        return result;
    if (mw_is_dense(result)) {
        x = mw_as_array(result)->data;
        count = mw_as_array(result)->count;
    }
    size_t done =
        count > 1 && mw_is_nothing(args[2]) ? round_all_to_digits(op, x, count, args[1].number) : 0;
    for (size_t i = done; i < count && !mw_interrupted; i++)
        if (x[i] != 0)
            x[i] = round_to_digits(op, x[i],
                                   mw_is_nothing(args[2])
                                       ? args[1].number
                                       : args[2].number - 1 - floor(log10(fabs(x[i]))));
    if (mw_interrupt_check(err))
        return mw_is_nothing(result) ? mw_number(one) : result;
    mw_release(result);
    return MW_FAILED;
}

#define ROUNDING(op)                                            \
    static MwValue call_##op(const MwValue *args, MwError *err) \
    {                                                           \
        return round_by(MW_##op, args, err);                    \
    }

/* clang-format off */
ROUNDING(ROUND) ROUNDING(FLOOR) ROUNDING(CEIL) ROUNDING(TRUNC)
    /* clang-format on */

    static MwValue call_clamp(const MwValue *args, MwError *err)
{
    return then(mw_arithmetic(MW_MAX, mw_retain(args[0]), mw_retain(args[1]), true, true, err),
                MW_MIN, args[2], err);
}

static MwValue call_abs2(const MwValue *args, MwError *err)
{
    return mw_broadcast(MW_MULTIPLY, args[0], args[0], err);
}

static MwValue call_log_base(const MwValue *args, MwError *err)
{
    MwValue base = mw_operate(MW_LOG, args[0], args[0], err);
    return mw_failed(base) ? base
                           : then(mw_operate(MW_LOG, args[1], args[1], err), MW_DIVIDE, base, err);
}

static MwValue dotted_log_base(const MwValue *args, MwError *err)
{
    MwValue base = mw_broadcast(MW_LOG, args[0], args[0], err);
    MwValue result = mw_failed(base)
                         ? base
                         : then(mw_broadcast(MW_LOG, args[1], args[1], err), MW_DIVIDE, base, err);
    mw_release(base);
    return result;
}

static MwValue call_angle(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number(atan2(args[0].number, args[1].number));
}

static MwValue call_hypot(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number(hypot(args[0].number, args[1].number));
}

static double mod1(double a, double n)
{
    double rest = mw_modulo(a, n);
    return rest == 0 ? n : rest;
}

static MwValue call_mod1(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number(mod1(args[0].number, args[1].number));
}

#define DOTTED(function)                                                                   \
    static void function##_loop(double *out, const double *const *x, const size_t *stride, \
                                size_t n)                                                  \
    {                                                                                      \
        for (size_t i = 0; i < n; i++)                                                     \
            out[i] = function(x[0][i * stride[0]], x[1][i * stride[1]]);                   \
    }                                                                                      \
    static MwValue dotted_##function(const MwValue *args, MwError *err)                    \
    {                                                                                      \
        return mw_run_dotted(function##_loop, args, 2, err);                               \
    }

DOTTED(hypot)
DOTTED(mod1)

static void angle_loop(double *out, const double *const *x, const size_t *stride, size_t n)
{
    mw_entrywise.angle(out, x[0], stride[0], x[1], stride[1], n);
}

static MwValue dotted_angle(const MwValue *args, MwError *err)
{
    return mw_run_dotted(angle_loop, args, 2, err);
}

/* Stein's method, after one division that evens the sizes: its steps have no branch. */
static uint64_t gcd_of_words(uint64_t larger, uint64_t smaller)
{
    uint64_t x = smaller, y = larger % smaller;
    if (!y)
        return x;
    int twos = __builtin_ctzll(x | y);
    x >>= __builtin_ctzll(x);
    for (int shift = __builtin_ctzll(y); (y >>= shift) != x;) {
        int64_t gap = (int64_t)(y - x);
        shift = __builtin_ctzll((uint64_t)gap);
        x = mw_size_min(x, y);
        y = (uint64_t)llabs(gap);
    }
    return x << twos;
}

/* Of two finite whole numbers. */
static double gcd(double a, double b)
{
    double larger = mw_greater(fabs(a), fabs(b)), smaller = mw_lesser(fabs(a), fabs(b));
    while (larger >= 0x1p62 && smaller > 0) {
        double rest = fmod(larger, smaller);
        larger = smaller;
        smaller = rest;
    }
    return smaller >= 1 ? (double)(int64_t)gcd_of_words((int64_t)larger, (int64_t)smaller) : larger;
}

static void gcd_loop(double *out, const double *const *x, const size_t *stride, size_t n)
{
    for (size_t i = 0; i < n; i++)
        out[i] = gcd(x[0][i * stride[0]], x[1][i * stride[1]]);
}

static bool holds_small_integers(MwValue value)
{
    const MwArray *a = mw_as_array(value);
    for (size_t i = 0; mw_is_dense(value) && i < a->count; i++)
        if (!(fabs(a->data[i]) <= 0x1p53) || a->data[i] != (double)(int64_t)a->data[i])
            return false;
    return true;
}

/* Other entries go item by item, and get their error there. */
static MwValue dotted_gcd(const MwValue *args, MwError *err)
{
    return holds_small_integers(args[0]) && holds_small_integers(args[1])
               ? mw_run_dotted(gcd_loop, args, 2, err)
               : MW_UNDEFINED;
}

static MwValue call_gcd(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number(gcd(args[0].number, args[1].number));
}

static MwValue call_binomial(const MwValue *args, MW_UNUSED MwError *err)
{
    double n = args[0].number, k = fmin(args[1].number, n - args[1].number), ways = k >= 0;
    for (int i = 1; i <= k && isfinite(ways); i++) {
        double common = gcd(ways, i); /* Cancelling first keeps the product exact for longest. */
        ways = ways / common * ((n - k + i) / (i / common));
    }
    return mw_number(ways);
}

static MwValue call_factorial(const MwValue *args, MW_UNUSED MwError *err)
{
    double product = 1;
    for (int i = 2; i <= args[0].number && isfinite(product); i++)
        product *= i;
    return mw_number(product);
}

static MwValue call_eps(const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number(nextafter(fabs(args[0].number), INFINITY) - fabs(args[0].number));
}

static MwValue call_isapprox(const MwValue *args, MwError *err)
{
    double atol = args[2].number, usual = atol > 0 ? 0 : MW_NEAR_TOLERANCE;
    return mw_approx(args[0], args[1], mw_is_nothing(args[3]) ? usual : args[3].number, atol, err);
}

static MwValue call_in(const MwValue *args, MwError *err)
{
    return mw_contains(args[1], args[0], err);
}

/* in.(xs, (ys,)) */
static MwValue dotted_in(const MwValue *args, MwError *err)
{
    bool lone = mw_has_kind(args[1], MW_LIST) && mw_as_array(args[1])->count == 1;
    return lone ? mw_each_among(args[0], mw_as_array(args[1])->items[0], err) : MW_UNDEFINED;
}

#define ROUNDED "(x: number|array|sparse; digits: integer = nothing, sigdigits: integer = nothing)"

static const MwBuiltin builtins[] = {
    {"abs(x)", "The absolute value. Like the other functions of one number, it takes an array too.",
     "abs([-1, 2])  # expect: [1, 2]", call_ABS, NULL, NULL},
    {"abs2(x: number|array|sparse)", "The square.", "abs2(-3)  # expect: 9", call_abs2, NULL,
     call_abs2},
    {"sign(x)", "−1, 0 or 1, as x is negative, zero or positive.", "sign(-3)  # expect: -1",
     call_SIGN, NULL, NULL},
    {"sqrt(x)", "The square root of a number that is not negative. A square matrix needs the dot.",
     "sqrt([4, 9])  # expect: [2, 3]", call_SQRT, NULL, NULL},
    {"exp(x)", "The exponential. A square matrix needs the dot.", "exp(0)  # expect: 1", call_EXP,
     NULL, NULL},
    {"expm1(x)", "exp(x) − 1, accurate for small x.", "expm1(1e-20)  # expect: 1e-20", call_EXPM1,
     NULL, NULL},
    {"log(x)", "The natural logarithm. A square matrix needs the dot.", "log(exp(2))  # expect: 2",
     call_LOG, NULL, NULL},
    {"log(base: number, x)", "The logarithm to a base.", "log(4, 16)  # expect: 2", call_log_base,
     NULL, dotted_log_base},
    {"log2(x)", "The logarithm to base 2.", "log2(8)  # expect: 3", call_LOG2, NULL, NULL},
    {"log10(x)", "The logarithm to base 10.", "log10(1000)  # expect: 3", call_LOG10, NULL, NULL},
    {"log1p(x)", "log(1 + x), accurate for small x.", "log1p(1e-20)  # expect: 1e-20", call_LOG1P,
     NULL, NULL},
    {"sin(x)", "The sine of an angle in radians.", "sin(pi / 2)  # expect: 1", call_SIN, NULL,
     NULL},
    {"cos(x)", "The cosine of an angle in radians.", "cos(pi)  # expect: -1", call_COS, NULL, NULL},
    {"tan(x)", "The tangent of an angle in radians.", "tan(pi / 4) ≈ 1  # expect: true", call_TAN,
     NULL, NULL},
    {"asin(x)", "The angle whose sine is x.", "asin(1) / pi  # expect: 0.5", call_ASIN, NULL, NULL},
    {"acos(x)", "The angle whose cosine is x.", "acos(-1) / pi  # expect: 1", call_ACOS, NULL,
     NULL},
    {"atan(x)", "The angle whose tangent is x.", "atan(1) / pi  # expect: 0.25", call_ATAN, NULL,
     NULL},
    {"atan(y: number, x: number)", "The angle of the point (x, y).",
     "atan(1, -1) / pi  # expect: 0.75", call_angle, NULL, dotted_angle},
    {"sinh(x)", "The hyperbolic sine.", "sinh(log(2))  # expect: 0.75", call_SINH, NULL, NULL},
    {"cosh(x)", "The hyperbolic cosine.", "cosh(log(2))  # expect: 1.25", call_COSH, NULL, NULL},
    {"tanh(x)", "The hyperbolic tangent.", "tanh(Inf)  # expect: 1", call_TANH, NULL, NULL},
    {"hypot(x: number, y: number)", "The distance of (x, y) from the origin.",
     "hypot(3, 4)  # expect: 5", call_hypot, NULL, dotted_hypot},
    {"round" ROUNDED,
     "The nearest whole number, with halves going to the even one; or the nearest with so many decimals or significant digits.",
     "round(2.5)  # expect: 2\nround(pi, digits=2)  # expect: 3.14", call_ROUND, NULL, call_ROUND},
    {"floor" ROUNDED, "Rounds down.", "floor(-1.5)  # expect: -2", call_FLOOR, NULL, call_FLOOR},
    {"ceil" ROUNDED, "Rounds up.", "ceil(-1.5)  # expect: -1", call_CEIL, NULL, call_CEIL},
    {"trunc" ROUNDED, "Rounds towards zero.", "trunc(-1.5)  # expect: -1", call_TRUNC, NULL,
     call_TRUNC},
    {"min(a, more...)",
     "The least of several numbers, or of arrays entry by entry. For the least entry of one array, see minimum.",
     "min(3, 1, 2)  # expect: 1", call_MIN, NULL, NULL},
    {"max(a, more...)",
     "The greatest of several numbers, or of arrays entry by entry. For the greatest entry of one array, see maximum.",
     "max([-1, 2], 0)  # expect: [0, 2]", call_MAX, NULL, NULL},
    {"clamp(x: number|array|sparse, low: number|array, high: number|array)",
     "x, moved into the interval from low to high.", "clamp([-1, 3, 7], 0, 5)  # expect: [0, 3, 5]",
     call_clamp, NULL, call_clamp},
    {"mod(a, b)", "The remainder with the sign of b.", "mod(-7, 3)  # expect: 2", call_MODULO, NULL,
     NULL},
    {"mod1(a: number, n: number)",
     "The same as mod, but n in place of 0: it wraps an index into 1:n.", "mod1(6, 3)  # expect: 3",
     call_mod1, NULL, dotted_mod1},
    {"rem(a, b)", "The remainder with the sign of a, which a % b gives too.",
     "rem(-7, 3)  # expect: -1", call_REMAINDER, NULL, NULL},
    {"div(a, b)", "The quotient, cut towards zero, which a ÷ b gives too.",
     "div(7, 2)  # expect: 3", call_QUOTIENT, NULL, NULL},
    {"gcd(a: integer, b: integer)", "The greatest common divisor.", "gcd(12, 18)  # expect: 6",
     call_gcd, NULL, dotted_gcd},
    {"factorial(n: count)", "1 · 2 ⋯ n.", "factorial(5)  # expect: 120", call_factorial, NULL,
     NULL},
    {"binomial(n: count, k: integer)", "The number of ways to choose k things among n.",
     "binomial(10, 3)  # expect: 120", call_binomial, NULL, NULL},
    {"eps(x: number = 1)", "The distance from x to the next larger number.",
     "eps() == 2^-52  # expect: true", call_eps, NULL, NULL},
    {"isnan(x)", "Whether x is NaN.", "isnan([1, 0 / 0])  # expect: [false, true]", call_ISNAN,
     NULL, NULL},
    {"isfinite(x)", "Whether x is neither infinite nor NaN.", "isfinite(1 / 0)  # expect: false",
     call_ISFINITE, NULL, NULL},
    {"isinf(x)", "Whether x is Inf or −Inf.", "isinf(-1 / 0)  # expect: true", call_ISINF, NULL,
     NULL},
    {"isapprox(a, b; atol: number = 0, rtol: number = nothing)",
     "Whether the distance between a and b is at most atol, or rtol times the larger of their norms. Without atol, rtol is about 1.5e-8, as for a ≈ b.",
     "isapprox(1e-20, 0, atol=1e-12)  # expect: true", call_isapprox, NULL, NULL},
    {"in(x, collection)", "Whether x is among the items, a key of a record, or a part of a string.",
     "2 in [1, 2, 3]  # expect: true", call_in, NULL, dotted_in},
    {"+(a, more...)", "The sum. An operator by itself is a function.",
     "map(+, [1, 2], [10, 20])  # expect: [11, 22]", call_ADD, NULL, NULL},
    {"-(a, b)", "The difference.", "reduce(-, [10, 1, 2])  # expect: 7", call_SUBTRACT, NULL, NULL},
    {"-(a)", "The opposite.", "map(-, [1, 2])  # expect: [-1, -2]", call_NEGATE, NULL, NULL},
    {"*(a, more...)", "The product of numbers or matrices, or strings joined.",
     "reduce(*, 1:5)  # expect: 120", call_MULTIPLY, NULL, NULL},
    {"/(a, b)", "The quotient.", "map(/, [1, 3], [2, 4])  # expect: [0.5, 0.75]", call_DIVIDE, NULL,
     NULL},
    {"^(a, b)", "The power of a number or a square matrix, or a string repeated.",
     "map(^, [2, 3], [3, 2])  # expect: [8, 9]", call_POWER, NULL, NULL},
    {"%(a, b)", "The remainder with the sign of a.", "map(%, [7, -7], [3, 3])  # expect: [1, -1]",
     call_REMAINDER, NULL, NULL},
    {"&(a, b)", "Whether both are true.", "reduce(&, [true, false])  # expect: false", call_AND,
     NULL, NULL},
    {"|(a, b)", "Whether either is true.", "reduce(|, [true, false])  # expect: true", call_OR,
     NULL, NULL},
    {"!(a)", "The opposite of a boolean.", "map(!, [true, false])  # expect: [false, true]",
     call_NOT, NULL, NULL},
    {"==(a, b)",
     "Whether two whole values are equal. With one value, as in ==(2), a comparison is the function x -> x == 2.",
     "findfirst(==(2), [5, 2, 2])  # expect: 2", call_EQUAL, NULL, NULL},
    {"!=(a, b)", "Whether two whole values differ.", "filter(!=(2), [1, 2, 3])  # expect: [1, 3]",
     call_UNEQUAL, NULL, NULL},
    {"<(a, b)", "Whether a comes before b: for numbers, strings and lists.",
     "map(<, [1, 5], [2, 3])  # expect: [true, false]", call_LESS, NULL, NULL},
    {"<=(a, b)", "Whether a comes before b or equals it.", "count(<=(2), 1:5)  # expect: 2",
     call_LESS_EQUAL, NULL, NULL},
    {">(a, b)", "Whether a comes after b.", "filter(>(0), [-1, 2])  # expect: [2]", call_GREATER,
     NULL, NULL},
    {">=(a, b)", "Whether a comes after b or equals it.", "count(>=(2), 1:5)  # expect: 4",
     call_GREATER_EQUAL, NULL, NULL},
};

MW_TOPIC("Numbers", builtins);
