/* The slow paths of the instructions that compute. */
#include "core/linalg/vector.h"
#include "interp/lang/algebra.h"
#include "interp/lang/arithmetic.h"
#include "interp/lang/deferred.h"
#include "interp/lang/interpreter.h"
#include "interp/lang/operations.h"
#include "interp/lang/relations.h"
#include "interp/lang/vm/slow.h"

MwValue mw_intrinsic_call(unsigned intrinsic, MwValue *args, size_t count, bool dotted,
                          MwError *err)
{
    MwValue f = mw_retain(mw_global_get(mw_intrinsic_name(intrinsic))), result = MW_FAILED;
    bool ok = mw_is_callable(f) || mw_fault_hidden(mw_intrinsic_name(intrinsic), f, err);
    for (size_t i = 0; i < count && ok; i++)
        ok = !mw_failed(args[i] = mw_deferred_force(args[i], err));
    if (ok)
        result = dotted ? mw_broadcast_call(f, args, count, err) : mw_call(f, args, count, err);
    release_all(args, count);
    mw_release(f);
    return result;
}

/* An operand where it lies. A temporary's register is cleared once it is read. */
typedef struct {
    MwValue *at;
    bool temporary;
} Operand;

MW_INLINE Operand operand_b(const MwInstruction *ip, MwValue *R)
{
    return (Operand){&R[ip->b], ip->flags & MW_TAKE_B};
}

MW_INLINE Operand operand_c(const MwInstruction *ip, MwValue *R)
{
    return (Operand){&R[ip->c], ip->flags & MW_TAKE_C};
}

MW_INLINE MwValue take(Operand operand)
{
    return mw_register_read(operand.at, operand.temporary);
}

MW_INLINE void let_go(Operand operand, const MwValue *kept)
{
    if (operand.temporary && operand.at != kept)
        mw_register_clear(operand.at);
}

MW_NOINLINE static bool operate_in_general(const MwInstruction *ip, MwValue *R, MwOp op, MwValue a,
                                           MwValue b, MwError *err)
{
    bool dotted = ip->flags & MW_DOTTED;
    if (MW_UNLIKELY((ip->flags & MW_NAMED) && mw_intrinsic_hidden[op]))
        return put(ip, R,
                   mw_intrinsic_call(op, (MwValue[]){a, b}, 1 + mw_op_is_binary(op), dotted, err));
    return put(ip, R, mw_arithmetic(op, a, b, dotted, ip->flags & MW_DEFER, err));
}

/* An operation on arrays that cannot fail may write over the array that its result replaces. */
MW_INLINE bool operate_by_kernel(const MwInstruction *ip, MwValue *R, MwOp op, Operand a, Operand b,
                                 MwError *err)
{
    const MwValue x = *a.at, y = *b.at;
    const MwArray *like = mw_eager_shape(op, x, y, ip->flags & MW_DOTTED);
    size_t largest = (ip->flags & MW_DEFER) || op > MW_DIVIDE ? MW_LARGEST_EAGER : LONGEST_UNCUT;
    if (!like || like->count > largest || mw_op_can_refuse(op) ||
        (op > MW_DIVIDE && mw_intrinsic_hidden[op]))
        return operate_in_general(ip, R, op, take(a), take(b), err);

    MwValue *result = &R[ip->a];
    bool reuses = fits_result(*result, like->object.kind, like->rows, like->cols);
    MwArray *out = reuses ? mw_array_as_is(*result)
                          : mw_eager_array(like->object.kind, like->rows, like->cols, err);
    if (MW_UNLIKELY(!out))
        return false;
    mw_eager_compute(op, x, y, out, err);
    let_go(a, result);
    let_go(b, result);
    return reuses || put(ip, R, mw_value(out));
}

MW_NOINLINE static bool operate_otherwise(const MwInstruction *ip, MwValue *R, MwOp op, Operand a,
                                          Operand b, MwError *err)
{
    return operate_by_kernel(ip, R, op, a, b, err);
}

/* The copy for + - * and / is free of the tests that the other operations need. */
MW_INLINE bool operate(const MwInstruction *ip, MwValue *R, MwOp op, Operand a, Operand b,
                       MwError *err)
{
    return MW_LIKELY(op <= MW_DIVIDE) ? operate_by_kernel(ip, R, op, a, b, err)
                                      : operate_otherwise(ip, R, op, a, b, err);
}

MW_NOINLINE static bool join_strings(const MwInstruction *ip, MwValue *R, Operand a, Operand b,
                                     MwError *err)
{
    MwValue joined =
        mw_string_append(*a.at, *b.at, mw_operand_is_replaced(ip, R, a.temporary), err);
    let_go(a, NULL);
    let_go(b, NULL);
    return put(ip, R, joined);
}

bool mw_slow_operate(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue unused = {0};
    Operand a = operand_b(ip, R),
            b = mw_op_is_binary(ip->op) ? operand_c(ip, R) : (Operand){&unused, false};
    if (MW_UNLIKELY(mw_has_kind(*a.at, MW_STRING)) && ip->op == MW_MULTIPLY &&
        mw_has_kind(*b.at, MW_STRING))
        return join_strings(ip, R, a, b, err);
    return operate(ip, R, ip->op, a, b, err);
}

bool mw_slow_operate_k(MwInstruction *ip, MwValue *R, MwError *err)
{
    return operate(ip, R, ip->c, operand_b(ip, R), (Operand){&ip->constant, false}, err);
}

bool mw_slow_k_operate(MwInstruction *ip, MwValue *R, MwError *err)
{
    return operate(ip, R, ip->c, (Operand){&ip->constant, false}, operand_b(ip, R), err);
}

bool mw_slow_relate(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue sides[] = {READ_B, READ_C}, result = ip->relation(sides[0], sides[1], err);
    release_all(sides, 2);
    return put(ip, R, result);
}

static MwValue transpose(Operand operand, bool may_defer, MwError *err)
{
    MwValue a = *operand.at;
    bool waits = may_defer && (mw_has_kind(a, MW_MATRIX) || mw_has_kind(a, MW_SPARSE));
    MwValue result = waits ? mw_deferred_transpose(a, err) : mw_transpose(a, err);
    let_go(operand, NULL);
    return result;
}

bool mw_slow_transpose(MwInstruction *ip, MwValue *R, MwError *err)
{
    return put(ip, R, transpose(operand_b(ip, R), ip->flags & MW_DEFER, err));
}

bool mw_slow_inner_product(MwInstruction *ip, MwValue *R, MwError *err)
{
    Operand a = operand_b(ip, R), b = operand_c(ip, R);
    const MwArray *x = mw_as_array(*a.at), *y = mw_as_array(*b.at);
    bool by_vector = mw_has_kind(*b.at, MW_VECTOR) && mw_is_dense(*a.at) && x->rows == y->rows;
    if (!by_vector || x->object.kind == MW_ROW) {
        MwValue turned = transpose(a, true, err);
        return !mw_failed(turned) && operate_in_general(ip, R, MW_MULTIPLY, turned, take(b), err);
    }
    MwValue result =
        x->object.kind == MW_VECTOR
            ? mw_number(mw_vector_dot(x->data, y->data, x->count))
            : mw_algebra_product((MwFactor){*a.at, true}, (MwFactor){*b.at, false}, err);
    let_go(a, NULL);
    let_go(b, NULL);
    return put(ip, R, result);
}

/* Whether a fold of this array or formula is no more than a kernel's sum, least or greatest. */
static bool folds_plainly(unsigned intrinsic, MwValue xs)
{
    bool has_entries = mw_is_unpacked(xs) ? mw_as_array(xs)->count > 0 : mw_is_formula(xs);
    return has_entries && !mw_intrinsic_hidden[intrinsic] &&
           (intrinsic == MW_INTRINSIC_SUM ||
            mw_as_object(xs)->boolean == (intrinsic >= MW_INTRINSIC_COUNT));
}

bool mw_slow_fold(MwInstruction *ip, MwValue *R, MwError *err)
{
    unsigned intrinsic = (unsigned)ip->c;
    Operand xs = operand_b(ip, R);
    bool is_test = intrinsic > MW_INTRINSIC_COUNT;
    /* The built-ins `all` and `any` stop at the first entry that decides. */
    if (!folds_plainly(intrinsic, *xs.at) || (is_test && mw_is_dense(*xs.at)))
        return put(ip, R, mw_intrinsic_call(intrinsic, (MwValue[]){take(xs)}, 1, false, err));

    bool least = intrinsic == MW_INTRINSIC_MINIMUM || intrinsic == MW_INTRINSIC_ALL;
    bool greatest = intrinsic == MW_INTRINSIC_MAXIMUM || intrinsic == MW_INTRINSIC_ANY;
    double result;
    if (mw_is_dense(*xs.at)) {
        const MwArray *v = mw_as_array(*xs.at);
        result = least      ? mw_vector_min(v->data, v->count)
                 : greatest ? mw_vector_max(v->data, v->count)
                            : mw_vector_sum(v->data, v->count);
    } else {
        const MwDeferred *chain = mw_as_deferred(*xs.at);
        MwReduction *fold = least ? mw_vector.min : greatest ? mw_vector.max : mw_vector.sum;
        if (!mw_formula_fold(chain->formula, fold, chain->rows * chain->cols, &result, err))
            return false;
    }
    let_go(xs, NULL);
    return put(ip, R, is_test ? mw_boolean(result != 0) : mw_number(result));
}

MwValue mw_slow_compare(const MwInstruction *ip, MwValue *R, MwError *err)
{
    bool constant = ip->opcode >= OP_IF_EQUAL_K, negated = ip->flags & MW_NEGATED;
    MwOp op = MW_EQUAL + (ip->opcode - (constant ? OP_IF_EQUAL_K : OP_IF_EQUAL));
    MwValue holds = mw_compare(negated ? mw_comparison_opposite(op) : op, R[ip->a],
                               constant ? ip->constant : R[ip->d], err);
    if (ip->flags & MW_TAKE_A)
        mw_register_clear(&R[ip->a]);
    if (ip->flags & MW_TAKE_D)
        mw_register_clear(&R[ip->d]);
    return mw_failed(holds) ? holds : mw_boolean(mw_is(holds, MW_TRUE) != negated);
}
