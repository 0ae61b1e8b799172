#include "interp/lang/arithmetic.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "interp/lang/algebra.h"
#include "interp/lang/algebra_shape.h"
#include "interp/lang/deferred.h"
#include "interp/lang/eager.h"
#include "interp/lang/handle.h"
#include "interp/lang/mask.h"
#include "interp/lang/negation.h"
#include "interp/lang/operations.h"
#include "interp/lang/relations.h"
#include "interp/lang/sparse_value.h"

static bool needs_booleans(MwOp op)
{
    return op >= MW_AND && op <= MW_NOT;
}

MW_COLD static MwValue refuse_logic(MwOp op, MwValue a, MwValue b, MwError *err)
{
    mw_error_set(err, "%s needs true or false, not %s", mw_op_name(op),
                 MW_DESCRIBE(mw_holds_booleans(a) ? b : a));
    if (op == MW_NOT)
        return mw_raise_hint(err, "compare it, as in " MW_LEFT " == 0");
    if (mw_is_scalar(a) && mw_is_scalar(b))
        return mw_raise_hint(err, "join comparisons with && and ||; there are no bit operations");
    return mw_raise_hint(err,
                         "& and | bind tighter than comparisons, so write (v .> 0) .%s (v .< 1)",
                         mw_op_name(op));
}

static bool logic_fits(MwOp op, MwValue a, MwValue b)
{
    return !needs_booleans(op) || (mw_holds_booleans(a) && (op == MW_NOT || mw_holds_booleans(b)));
}

static MwValue on_scalars(MwOp op, MwValue a, MwValue b, MwError *err)
{
    double x = mw_as_scalar(a), y = mw_as_scalar(b), result = mw_op_apply(op, x, y);
    if (mw_op_gives_boolean(op))
        return logic_fits(op, a, b) ? mw_boolean(result != 0) : refuse_logic(op, a, b, err);
    if (isnan(result) && mw_op_can_refuse(op) && !isunordered(x, y) && !mw_op_refuse(op, x, y, err))
        return MW_FAILED;
    return mw_number(result);
}

static MwValue consume(MwValue a, MwValue b, MwValue result)
{
    mw_release(a);
    mw_release(b);
    return result;
}

/* Scalars and small dense arrays of one shape, taken. */
static MwValue on_small_arrays(MwOp op, MwValue a, MwValue b, MwError *err)
{
    const MwArray *like = mw_array_as_is(mw_is_object(a) ? a : b);
    MwValue out = mw_is_spare(a) || mw_is_spare(b)
                      ? mw_retain(mw_is_spare(a) ? a : b)
                      : mw_value(mw_eager_array(like->object.kind, like->rows, like->cols, err));
    if (!mw_failed(out) && !mw_eager_compute(op, a, b, mw_as_array(out), err))
        out = consume(out, MW_NIL, MW_FAILED);
    return consume(a, b, out);
}

static bool is_numeric(MwValue value)
{
    return mw_is_scalar(value) || mw_is_dense(value) || mw_is_formula(value);
}

static bool same_shape(MwLayout a, MwLayout b)
{
    return a.rows == b.rows && a.cols == b.cols;
}

/* Computes both operands, or releases both. */
static bool force_both(MwValue *a, MwValue *b, MwError *err)
{
    if (!mw_failed(*a = mw_deferred_force(*a, err)) && !mw_failed(*b = mw_deferred_force(*b, err)))
        return true;
    consume(*a, *b, MW_NIL);
    return false;
}

static bool combines_bits(MwOp op, MwValue a, MwValue b)
{
    return needs_booleans(op) && (mw_is_packed(a) || mw_is_packed(b)) &&
           (op == MW_NOT || (mw_is_object(a) && mw_is_object(b)));
}

/* a .op b, taken, once ranges and lists of numbers are arrays. */
static MwValue entry_by_entry(MwOp op, MwValue a, MwValue b, bool may_defer, MwError *err)
{
    MwLayout x = mw_layout_of(a), y = mw_layout_of(b), shape = x.kind == MW_NUMBER ? y : x;
    bool aligned =
        x.kind == MW_NUMBER || y.kind == MW_NUMBER || (x.kind == y.kind && same_shape(x, y));
    bool sparse = mw_has_kind(a, MW_SPARSE) || mw_has_kind(b, MW_SPARSE);
    bool numeric = (is_numeric(a) || mw_has_kind(a, MW_SPARSE)) &&
                   (is_numeric(b) || mw_has_kind(b, MW_SPARSE));
    if (numeric && !logic_fits(op, a, b) && shape.rows && shape.cols)
        return consume(a, b, refuse_logic(op, a, b, err));
    if (numeric && aligned && !sparse) {
        if (combines_bits(op, a, b))
            return force_both(&a, &b, err) ? consume(a, b, mw_mask_combine(op, a, b, err))
                                           : MW_FAILED;
        if (shape.rows * shape.cols <= MW_LARGEST_EAGER)
            return on_small_arrays(op, a, b, err);
        MwValue result = mw_deferred_apply(op, a, b, err);
        return may_defer ? result : mw_deferred_force(result, err);
    }
    if (!force_both(&a, &b, err))
        return MW_FAILED;
    if (!numeric)
        return consume(a, b, mw_broadcast_items(op, a, b, err));
    if (!sparse)
        return consume(a, b, mw_broadcast_dense(op, a, b, err));
    bool fits = mw_layout_join((MwValue[]){a, b}, 2, &shape, err);
    return consume(a, b, fits ? mw_sparse_broadcast(op, a, b, err) : MW_FAILED);
}

/* Takes an operand, and expands it if it is a range or a list of numbers, a transpose or a product.
 */
static MwValue expand(MwValue value, MwError *err)
{
    if (mw_has_kind(value, MW_RANGE) || mw_is_list_of_scalars(value))
        return consume(value, MW_NIL, mw_to_dense(value, err));
    return mw_is_formula(value) ? value : mw_deferred_force(value, err);
}

static bool is_transpose(MwValue value)
{
    return mw_has_kind(value, MW_DEFERRED) && mw_is_object(mw_as_deferred(value)->transposed);
}

static MwFactor factor_of(MwValue value, double *scale)
{
    if (!is_transpose(value))
        return (MwFactor){.value = value};
    *scale *= mw_as_deferred(value)->factor;
    return (MwFactor){.value = mw_as_deferred(value)->transposed, .transposed = true};
}

static MwValue product(MwValue a, MwValue b, MwError *err)
{
    double scale = 1;
    MwFactor left = factor_of(a, &scale), right = factor_of(b, &scale);
    MwValue result = consume(a, b, mw_algebra_product(left, right, err));
    return scale == 1 || mw_failed(result)
               ? result
               : mw_arithmetic(MW_MULTIPLY, result, mw_number(scale), true, false, err);
}

/* A / B is (B' \ A')'. */
static MwValue divide_by_matrix(MwValue a, MwValue b, MwError *err)
{
    MwValue left = mw_transpose(b, err), right = mw_failed(left) ? left : mw_transpose(a, err);
    MwValue solved =
        consume(left, right, mw_failed(right) ? right : mw_algebra_solve(left, right, err));
    return mw_failed(solved) ? solved : consume(solved, MW_NIL, mw_transpose(solved, err));
}

MW_COLD static void describe_misfit(MwOp op, MwValue a, MwValue b, MwError *err)
{
    static const char *const verbs[][2] = {{"add", "and"},
                                           {"subtract", "from"},
                                           {"multiply", "by"},
                                           {"divide", "by"},
                                           {"raise", "to"}};
    const char *name = mw_op_name(op), *x = MW_DESCRIBE(a), *y = MW_DESCRIBE(b);
    if (op <= MW_POWER)
        mw_error_set(err, "cannot %s %s %s %s", verbs[op][0], op == MW_SUBTRACT ? y : x,
                     verbs[op][1], op == MW_SUBTRACT ? x : y);
    else if (mw_op_is_binary(op))
        mw_error_set(err, "%s needs numbers, not %s", name, mw_is_scalar(a) ? y : x);
    else
        mw_error_set(err, "%s needs %s, not %s", name, op == MW_NOT ? "true or false" : "a number",
                     x);
}

MW_COLD static MwValue refuse(MwOp op, MwValue a, MwValue b, MwError *err)
{
    describe_misfit(op, a, b, err);
    const char *name = mw_op_name(op);
    bool a_text = mw_has_kind(a, MW_STRING), b_text = mw_has_kind(b, MW_STRING);
    MwLayout s = mw_layout_of(a), t = mw_layout_of(b);
    if (a_text && b_text && op == MW_ADD)
        mw_error_hint(err, "strings are joined by *: " MW_LEFT " * " MW_RIGHT);
    else if (a_text && op == MW_REMAINDER)
        mw_error_hint(err, "to format, call sprintf(" MW_LEFT ", values...), or write \"x is $x\"");
    else if (a_text && op == MW_MULTIPLY && mw_is_number(b))
        mw_error_hint(err, "to repeat it, write " MW_LEFT "^" MW_RIGHT
                           "; to join them, string(" MW_LEFT ", " MW_RIGHT ")");
    else if (a_text || b_text)
        mw_error_hint(err,
                      "string(" MW_LEFT
                      "%s) makes text, parse(s) reads a number, and s^n repeats a string",
                      mw_op_is_binary(op) ? ", " MW_RIGHT : "");
    else if (mw_is_nothing(a) || mw_is_nothing(b))
        mw_error_hint(
            err,
            "a function whose last statement is a loop or a print gives nothing; end it with its value");
    else if (mw_is_callable(a) || mw_is_callable(b))
        mw_error_hint(err, "%s is a function: call it, with parentheses",
                      mw_is_callable(a) ? MW_LEFT : MW_RIGHT);
    else if (op == MW_MULTIPLY && (mw_has_kind(a, MW_LIST) || mw_has_kind(b, MW_LIST)))
        mw_error_hint(err, MW_ROWS_HINT);
    else if (op <= MW_SUBTRACT && s.kind != MW_NUMBER && s.rows == t.cols && s.cols == t.rows)
        mw_error_hint(err,
                      "one is the other's transpose: " MW_LEFT " %s " MW_RIGHT
                      "' fits; [1, 2] is a vector, and [1 2] a row",
                      name);
    else if (op <= MW_SUBTRACT && s.kind == MW_VECTOR && t.kind == MW_VECTOR)
        mw_error_hint(err, "their lengths must be equal; [" MW_LEFT "; " MW_RIGHT "] joins them");
    else if (t.kind != MW_NUMBER && (op > MW_SUBTRACT || s.rows == t.rows || s.cols == t.cols))
        mw_error_hint(err, "entry by entry, write " MW_LEFT " .%s " MW_RIGHT, name);
    return MW_FAILED;
}

static MwValue repeat_string(const MwString *string, double times, MwError *err)
{
    if (!(times >= 0) || times != floor(times))
        return mw_raise(err, "a string is repeated a whole number of times, from 0 up");
    if (!mw_memory_check(3 * times * (double)string->length, err))
        return MW_FAILED;
    MwText text = {0};
    for (size_t i = 0; string->length && (double)i < times && !mw_interrupted; i++)
        mw_text_add(&text, string->bytes, string->length);
    MwValue result = mw_interrupt_check(err) ? mw_string_take(&text, err) : MW_FAILED;
    mw_text_free(&text);
    return result;
}

/* An operator between whole values, borrowed, where it does not go entry by entry. */
static MwValue on_wholes(MwOp op, MwValue a, MwValue b, MwError *err)
{
    const MwValue both[] = {a, b};
    for (size_t i = 0; i < 2; i++) {
        const MwClass *class =
            mw_has_kind(both[i], MW_HANDLE) ? mw_as_handle(both[i])->class : NULL;
        MwValue result = class && class->operate ? class->operate(op, a, b, err) : MW_UNDEFINED;
        if (!mw_is(result, MW_UNDEFINED))
            return result;
    }
    MwLayout x = mw_layout_of(a), y = mw_layout_of(b);
    if (mw_op_is_comparison(op))
        return mw_compare(op, a, b, err);
    if (op == MW_NOT && mw_is_callable(a))
        return mw_negation_new(a, err);
    if (op == MW_POWER && mw_has_kind(a, MW_STRING) && mw_is_scalar(b))
        return repeat_string(mw_as_string(a), mw_as_scalar(b), err);
    if (op == MW_POWER && x.kind != MW_NUMBER && mw_is_scalar(b))
        return mw_algebra_power(a, mw_as_scalar(b), err);
    if (op == MW_DIVIDE && y.kind == MW_MATRIX && x.kind != MW_NUMBER && x.cols == y.cols)
        return divide_by_matrix(a, b, err);
    if (mw_op_is_binary(op) || x.kind != MW_MATRIX)
        return refuse(op, a, b, err);
    mw_error_set(err, "%s of a square matrix could mean the matrix function, so it needs a dot",
                 mw_op_name(op));
    return mw_raise_hint(err, "entry by entry, write %s.(" MW_LEFT ")", mw_op_name(op));
}

/* Whether an operator without a dot means the same as with one, when an array is involved. */
static bool acts_by_entry(MwOp op, MwValue a, MwValue b)
{
    MwLayout x = mw_layout_of(a), y = mw_layout_of(b);
    bool a_array = x.kind != MW_NUMBER, b_array = y.kind != MW_NUMBER;
    if ((!a_array && !mw_is_scalar(a)) || (!b_array && !mw_is_scalar(b)))
        return false;
    switch (op) {
    case MW_ADD:
    case MW_SUBTRACT:
        return !a_array || !b_array || same_shape(x, y);
    case MW_MULTIPLY:
        return !a_array || !b_array;
    case MW_DIVIDE:
        return !b_array;
    case MW_EXP:
    case MW_LOG:
    case MW_SQRT:
        return x.kind != MW_MATRIX || x.rows != x.cols;
    default:
        return op != MW_POWER && !mw_op_is_comparison(op);
    }
}

static bool is_product(MwValue value)
{
    return mw_has_kind(value, MW_DEFERRED) && mw_is_object(mw_as_deferred(value)->left);
}

/* Whether a product of matrices is so dear that it should wait for a vector to follow. */
static bool is_worth_waiting(MwValue a, MwValue b)
{
    MwLayout x = mw_layout_of(a), y = mw_layout_of(b);
    return x.kind == MW_MATRIX && y.kind == MW_MATRIX && x.cols == y.rows &&
           (double)x.rows * (double)x.cols * (double)y.cols >= 32 * 32 * 32;
}

/* A * B * x is A * (B * x), as in Julia. */
static MwValue multiply_from_right(MwValue a, MwValue x, MwError *err)
{
    const MwDeferred *pair = mw_as_deferred(a);
    MwValue image = mw_operate(MW_MULTIPLY, pair->right, x, err);
    MwValue result = mw_failed(image) ? image : mw_operate(MW_MULTIPLY, pair->left, image, err);
    mw_release(image);
    return consume(a, x, result);
}

static MwValue multiply_arrays(MwValue a, MwValue b, bool may_defer, MwError *err)
{
    enum { LONGEST_WAIT = 8 };
    if (!is_transpose(b) && mw_failed(b = mw_deferred_force(expand(b, err), err)))
        return consume(a, b, MW_FAILED);
    if (is_product(a) && mw_has_kind(b, MW_VECTOR) && mw_layout_of(a).cols == mw_layout_of(b).rows)
        return multiply_from_right(a, b, err);
    size_t waiting = 0;
    for (MwValue left = a; is_product(left); left = mw_as_deferred(left)->left)
        waiting++;
    bool waits = may_defer && waiting < LONGEST_WAIT && is_worth_waiting(a, b);
    if (!is_transpose(a) && !(waits && waiting) &&
        mw_failed(a = mw_deferred_force(expand(a, err), err)))
        return consume(a, b, MW_FAILED);
    if (mw_has_kind(a, MW_LIST) || mw_has_kind(b, MW_LIST))
        return consume(a, b, refuse(MW_MULTIPLY, a, b, err));
    return (waits ? mw_deferred_product : product)(a, b, err);
}

MW_NOINLINE static MwValue in_general(MwOp op, MwValue a, MwValue b, bool dotted, bool may_defer,
                                      MwError *err)
{
    /* In -A' * x and γ * A' * x the factor waits for the product. */
    MwValue scaled = is_transpose(a) ? a : b, by = op == MW_NEGATE   ? mw_number(-1)
                                                   : is_transpose(a) ? b
                                                                     : a;
    if (may_defer && (op == MW_MULTIPLY || op == MW_NEGATE) && is_transpose(scaled) &&
        mw_is_scalar(by)) {
        mw_as_deferred(scaled)->factor *= mw_as_scalar(by);
        return scaled;
    }
    bool a_array = mw_layout_of(a).kind != MW_NUMBER, b_array = mw_layout_of(b).kind != MW_NUMBER;
    if (op == MW_MULTIPLY && !dotted && a_array && b_array)
        return multiply_arrays(a, b, may_defer, err);
    if ((a_array || b_array) && (dotted || acts_by_entry(op, a, b))) {
        if (!mw_failed(a = expand(a, err)) && !mw_failed(b = expand(b, err)))
            return entry_by_entry(op, a, b, may_defer, err);
        return consume(a, b, MW_FAILED);
    }
    return force_both(&a, &b, err) ? consume(a, b, on_wholes(op, a, b, err)) : MW_FAILED;
}

MwValue mw_arithmetic(MwOp op, MwValue a, MwValue b, bool dotted, bool may_defer, MwError *err)
{
    const MwArray *like = mw_eager_shape(op, a, b, dotted);
    if (like && like->count <= MW_LARGEST_EAGER)
        return on_small_arrays(op, a, b, err);
    if (mw_is_scalar(a) && mw_is_scalar(b))
        return on_scalars(op, a, b, err);
    if (op == MW_MULTIPLY && !dotted && mw_is_dense(a) && mw_is_dense(b))
        return (may_defer && is_worth_waiting(a, b) ? mw_deferred_product : product)(a, b, err);
    if (op == MW_MULTIPLY && mw_has_kind(a, MW_STRING) && mw_has_kind(b, MW_STRING))
        return consume(a, b, mw_string_append(a, b, mw_as_object(a)->owners == 1, err));
    return in_general(op, a, b, dotted, may_defer, err);
}

/* From C the operands have no text of their own for a hint to quote. */
static MwValue from_c(MwOp op, MwValue a, MwValue b, bool dotted, MwError *err)
{
    MwValue second = mw_op_is_binary(op) ? mw_retain(b) : mw_number(0);
    MwValue result = mw_arithmetic(op, mw_retain(a), second, dotted, false, err);
    for (char *c = err->hint; MW_UNLIKELY(mw_failed(result)) && (c = strpbrk(c, MW_LEFT MW_RIGHT));)
        *c = *c == *MW_LEFT ? 'a' : 'b';
    return result;
}

MwValue mw_operate(MwOp op, MwValue a, MwValue b, MwError *err)
{
    return from_c(op, a, b, false, err);
}

MwValue mw_broadcast(MwOp op, MwValue a, MwValue b, MwError *err)
{
    return from_c(op, a, b, true, err);
}

MwValue mw_transpose(MwValue a, MwError *err)
{
    if (mw_is_scalar(a))
        return a;
    if (mw_has_kind(a, MW_MATRIX) || mw_has_kind(a, MW_SPARSE))
        return mw_algebra_transpose(a, err);
    if (!mw_is_array(a))
        return mw_raise(err, "cannot transpose %s", MW_DESCRIBE(a));
    MwValue turned = mw_is_dense(a) ? mw_copy(a, err) : mw_to_dense(a, err);
    if (mw_failed(turned))
        return turned;
    MwArray *array = mw_as_array(turned);
    array->object.kind = array->object.kind == MW_ROW ? MW_VECTOR : MW_ROW;
    array->matrix = (MwMatrix){array->cols, array->rows, array->data};
    return turned;
}
