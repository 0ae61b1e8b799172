#include "interp/lang/deferred.h"

#include <string.h>

#include "interp/lang/algebra.h"
#include "interp/lang/arithmetic.h"
#include "interp/lang/mask.h"
#include "interp/lang/operations.h"

static MwDeferred *new_deferred(MwLayout shape, MwError *err)
{
    MwDeferred *deferred = mw_pool_take(sizeof *deferred, err);
    if (deferred)
        *deferred = (MwDeferred){.object = {.owners = 1, .kind = MW_DEFERRED},
                                 .kind = shape.kind,
                                 .rows = shape.rows,
                                 .cols = shape.cols,
                                 .transposed = MW_NIL,
                                 .factor = 1,
                                 .left = MW_NIL,
                                 .right = MW_NIL};
    return deferred;
}

MwValue mw_deferred_transpose(MwValue a, MwError *err)
{
    MwLayout shape = mw_layout_of(a);
    MwDeferred *deferred = new_deferred((MwLayout){shape.cols, shape.rows, MW_MATRIX}, err);
    if (deferred && mw_failed(deferred->transposed = mw_copy(a, err))) {
        mw_release(mw_value(deferred));
        return MW_FAILED;
    }
    return mw_value(deferred);
}

static MwValue steady(MwValue matrix, MwError *err)
{
    return mw_has_kind(matrix, MW_DEFERRED) ? mw_retain(matrix) : mw_copy(matrix, err);
}

MwValue mw_deferred_product(MwValue a, MwValue b, MwError *err)
{
    MwDeferred *deferred =
        new_deferred((MwLayout){mw_layout_of(a).rows, mw_layout_of(b).cols, MW_MATRIX}, err);
    bool ok = deferred && !mw_failed(deferred->left = steady(a, err)) &&
              !mw_failed(deferred->right = steady(b, err));
    mw_release(a);
    mw_release(b);
    if (!ok)
        mw_release(mw_value(deferred));
    return ok ? mw_value(deferred) : MW_FAILED;
}

static size_t term_count(MwValue operand)
{
    return mw_has_kind(operand, MW_DEFERRED) ? mw_as_deferred(operand)->formula->count : 1;
}

/* A formula gives up its terms, with its shares of their buffers. */
static void add_terms(MwFormula *formula, MwValue operand)
{
    MwTerm *next = &formula->terms[formula->count];
    formula->count += term_count(operand);
    if (mw_is_scalar(operand)) {
        *next = (MwTerm){.kind = MW_TERM_NUMBER, .number = mw_as_scalar(operand)};
    } else if (mw_is_dense(operand)) {
        *next = (MwTerm){.kind = mw_is_packed(operand) ? MW_TERM_BITS : MW_TERM_RUN,
                         .run = mw_buffer_share(mw_array_as_is(operand)->data)};
    } else {
        MwFormula *other = mw_as_deferred(operand)->formula;
        memcpy(next, other->terms, other->count * sizeof *next);
        other->count = 0;
    }
}

MwValue mw_deferred_apply(MwOp op, MwValue a, MwValue b, MwError *err)
{
    while (!mw_failed(a) && !mw_failed(b) && term_count(a) + term_count(b) >= MW_FORMULA_TERMS) {
        MwValue *longer = term_count(a) > term_count(b) ? &a : &b;
        *longer = mw_deferred_force(*longer, err);
    }
    MwDeferred *deferred = NULL;
    if (!mw_failed(a) && !mw_failed(b))
        deferred = new_deferred(mw_layout_of(mw_is_scalar(a) ? b : a), err);
    MwFormula *formula =
        deferred ? deferred->formula = mw_realloc(NULL, 1, sizeof *formula, err) : NULL;
    if (formula) {
        formula->count = 0;
        add_terms(formula, a);
        if (mw_op_is_binary(op))
            add_terms(formula, b);
        formula->terms[formula->count++] = (MwTerm){.kind = MW_TERM_OP, .op = op};
        deferred->object.boolean = mw_op_gives_boolean(op);
    } else {
        mw_release(mw_value(deferred));
    }
    mw_release(a);
    mw_release(b);
    return formula ? mw_value(deferred) : MW_FAILED;
}

/* How many of a buffer's owners are not this formula. */
static size_t other_owners(const MwFormula *formula, const double *buffer)
{
    size_t owners = mw_buffer_header(buffer)->owners;
    for (size_t i = 0; i < formula->count; i++)
        owners -= formula->terms[i].kind == MW_TERM_RUN && formula->terms[i].run == buffer;
    return owners;
}

/* The buffer of a temporary that the formula reads, or else a new one. */
static double *find_room(const MwFormula *formula, size_t count, MwError *err)
{
    for (size_t i = 0; i < formula->count; i++)
        if (formula->terms[i].kind == MW_TERM_RUN && !other_owners(formula, formula->terms[i].run))
            return mw_buffer_share(formula->terms[i].run);
    return mw_buffer_new(count, err);
}

static MwValue compute_mask(const MwDeferred *deferred, MwError *err)
{
    MwArray *mask = mw_mask_new((MwLayout){deferred->rows, deferred->cols, deferred->kind}, err);
    if (mask && mw_formula_test(deferred->formula, mw_array_words(mask), mask->count, err))
        return mw_value(mask);
    mw_release(mw_value(mask));
    return MW_FAILED;
}

static MwValue compute(const MwDeferred *deferred, MwError *err)
{
    if (mw_is_object(deferred->left))
        return mw_operate(MW_MULTIPLY, deferred->left, deferred->right, err);
    if (!deferred->formula) {
        MwValue built = mw_algebra_transpose(deferred->transposed, err);
        if (deferred->factor == 1 || mw_failed(built))
            return built;
        return mw_arithmetic(MW_MULTIPLY, built, mw_number(deferred->factor), true, false, err);
    }
    if (deferred->object.boolean)
        return compute_mask(deferred, err);
    size_t count = deferred->rows * deferred->cols;
    MwMatrix out = {deferred->rows, deferred->cols, find_room(deferred->formula, count, err)};
    if (out.data && !mw_formula_compute(deferred->formula, out.data, count, err))
        mw_matrix_release(&out);
    return mw_value(mw_array_wrap(deferred->kind, out, err));
}

MwValue mw_deferred_force(MwValue value, MwError *err)
{
    if (!mw_has_kind(value, MW_DEFERRED))
        return value;
    MwValue result = compute(mw_as_deferred(value), err);
    mw_release(value);
    return result;
}

bool mw_deferred_fits_in_place(const MwDeferred *deferred, const MwArray *target)
{
    const MwFormula *formula = deferred->formula;
    if (!formula || deferred->rows != target->rows || deferred->cols != target->cols ||
        deferred->object.boolean != target->object.boolean)
        return false;
    for (size_t i = 0; i < formula->count; i++)
        if (formula->terms[i].kind == MW_TERM_OP && mw_op_can_refuse(formula->terms[i].op) &&
            !(formula->terms[i].op == MW_POWER && formula->terms[i - 1].kind == MW_TERM_NUMBER &&
              formula->terms[i - 1].number == trunc(formula->terms[i - 1].number)))
            return false;
    return other_owners(formula, target->data) == 1;
}
