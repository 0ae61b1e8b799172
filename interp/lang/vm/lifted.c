#include "interp/lang/vm/lifted.h"

#include "interp/lang/arithmetic.h"
#include "interp/lang/deferred.h"
#include "interp/lang/native.h"
#include "interp/lang/operations.h"
#include "interp/lang/vm/slow.h"

enum { MOST_REGISTERS = 32, DEEPEST = 4 };

/* clang-format off */
typedef enum {
    OTHER, NOTHING, COPY, READ, FIELD, REGISTERS, RIGHT_CONSTANT, LEFT_CONSTANT, KEYWORDS, CALL, END
} Form;
/* clang-format on */

#define FIRST_OF_PAIR(first, second) OP_##first,

static MwOpcode opcode_of(const MwInstruction *ip)
{
    static const uint8_t firsts[] = {MW_PAIRS(FIRST_OF_PAIR)};
    return ip->opcode > OP_END_WATCH ? firsts[ip->opcode - OP_END_WATCH - 1] : ip->opcode;
}

static Form form_of(const MwInstruction *ip)
{
    /* clang-format off */
    switch (opcode_of(ip)) {
    case OP_UNSET: case OP_ENTRY:
        return NOTHING;
    case OP_MOVE:
        return COPY;
    case OP_LOAD: case OP_GET_GLOBAL: case OP_GET_CAPTURED: case OP_GET_SHARED:
        return READ;
    case OP_OPERATE: case OP_ADD: case OP_SUBTRACT: case OP_MULTIPLY: case OP_DIVIDE:
    case OP_REMAINDER: case OP_MODULO: case OP_QUOTIENT: case OP_MIN: case OP_MAX:
    case OP_NEGATE: case OP_ABS: case OP_SQRT: case OP_FLOOR:
        return mw_intrinsic_hidden[ip->op] ? OTHER : REGISTERS;
    case OP_OPERATE_K: case OP_ADD_K: case OP_SUBTRACT_K: case OP_MULTIPLY_K: case OP_DIVIDE_K:
    case OP_REMAINDER_K: case OP_MODULO_K: case OP_QUOTIENT_K: case OP_SQUARE:
        return mw_intrinsic_hidden[ip->c] ? OTHER : RIGHT_CONSTANT;
    case OP_K_OPERATE: case OP_K_ADD: case OP_K_SUBTRACT: case OP_K_MULTIPLY: case OP_K_DIVIDE:
        return mw_intrinsic_hidden[ip->c] ? OTHER : LEFT_CONSTANT;
    case OP_GET_FIELD:
        return FIELD;
    case OP_RECORD:
        return KEYWORDS;
    case OP_CALL: case OP_CALL_GLOBAL:
        return CALL;
    case OP_CALL_ANY:
        return ip->flags & MW_SPREAD ? OTHER : CALL;
    case OP_RETURN:
        return END;
    default:
        return OTHER;
    }
    /* clang-format on */
}

/* What a READ gives, borrowed. */
static MwValue outside_value(const MwInstruction *ip, const MwClosure *closure)
{
    if (ip->opcode == OP_LOAD || ip->opcode == OP_GET_GLOBAL)
        return ip->opcode == OP_LOAD ? ip->constant : *ip->global;
    MwValue captured = closure->captured[ip->b];
    return ip->opcode == OP_GET_SHARED ? mw_as_cell(captured)->value : captured;
}

/* An array from outside would be taken for one that the function runs over. */
static bool may_be_read(MwValue value)
{
    return mw_is_scalar(value) || mw_has_kind(value, MW_RECORD) || mw_is_callable(value);
}

static bool only_computes(const MwClosure *closure)
{
    for (const MwInstruction *ip = closure->code->entry;; ip++) {
        Form form = form_of(ip);
        if (form == OTHER || (form == READ && !may_be_read(outside_value(ip, closure))))
            return false;
        if (form == END)
            return true;
    }
}

static bool is_numeric(MwValue value)
{
    return mw_is_scalar(value) || mw_is_dense(value) || mw_is_formula(value) ||
           mw_has_kind(value, MW_RANGE);
}

static MwValue read_field(const MwInstruction *ip, MwValue *R)
{
    MwValue holder = READ_B, field = MW_UNDEFINED;
    if (mw_has_kind(holder, MW_RECORD))
        field = mw_record_lookup(mw_record_as_is(holder), mw_as_string(ip->constant));
    field = may_be_read(field) ? mw_retain(field) : MW_UNDEFINED;
    mw_release(holder);
    return field;
}

static MwValue gather_keywords(const MwInstruction *ip, MwValue *R, MwError *err)
{
    for (int k = 0; k < ip->c; k++)
        if (!mw_is_scalar(R[ip->b + k]))
            return MW_UNDEFINED;
    return mw_value(mw_record_from_keys(mw_as_record(ip->constant)->keys, &R[ip->b], err));
}

static MwValue lift(MwValue f, const MwValue *args, size_t count, const MwRecord *keywords,
                    bool may_defer, MwError *err);

static MwValue call(const MwInstruction *ip, MwValue *R, MwError *err)
{
    bool is_any = ip->opcode == OP_CALL_ANY, has_keywords = is_any && (ip->flags & MW_KEYWORDS);
    MwValue f = is_any ? R[ip->b] : ip->opcode == OP_CALL ? R[ip->d] : *ip->global;
    MwValue result = lift(f, &R[ip->b + is_any], (size_t)ip->c - is_any - has_keywords,
                          has_keywords ? mw_as_record(R[ip->b + ip->c - 1]) : NULL, false, err);
    if (ip->opcode == OP_CALL && (ip->flags & MW_TAKE_D))
        mw_register_clear(&R[ip->d]);
    mw_registers_clear(&R[ip->b], ip->c);
    return result;
}

/* Whether a test is being run. It must not turn on the last digit of a kernel, or x -> tanh(x) == y
 * would miss the x that gave y. */
static bool is_testing;

static MwOp op_of(const MwInstruction *ip)
{
    return form_of(ip) == REGISTERS ? ip->op : (MwOp)ip->c;
}

static bool is_test(const MwClosure *closure)
{
    for (const MwInstruction *ip = closure->code->entry; form_of(ip) != END; ip++)
        if (form_of(ip) >= REGISTERS && form_of(ip) <= LEFT_CONSTANT && form_of(ip + 1) == END)
            return mw_op_gives_boolean(op_of(ip));
    return false;
}

/* a .op b as on single numbers, taking both. */
static MwValue apply_singly(MwOp op, MwValue a, MwValue b, MwError *err)
{
    MwValue both[] = {a, b};
    const MwArray *runs[2] = {NULL, NULL};
    bool ok = true;
    for (size_t k = 0; k < 2; k++) {
        both[k] = mw_deferred_force(both[k], err);
        if (mw_has_kind(both[k], MW_RANGE))
            ok = ok && mw_range_expand(mw_array_as_is(both[k]), err);
        ok = ok && !mw_failed(both[k]);
        runs[k] = ok && mw_is_object(both[k]) ? mw_as_array(both[k]) : NULL;
    }
    MwLayout shape = ok ? mw_layout_of(both[!runs[0]]) : (MwLayout){0};
    MwArray *out = ok ? mw_array_new(shape.kind, shape.rows, shape.cols, err) : NULL;
    for (size_t i = 0; out && ok && i < out->count; i++) {
        double x = runs[0] ? runs[0]->data[i] : mw_as_scalar(both[0]);
        double y = runs[1] ? runs[1]->data[i] : mw_as_scalar(both[1]);
        out->data[i] = mw_op_apply(op, x, y);
        ok = mw_interrupt_check(err) && (!isnan(out->data[i]) || isnan(x) || isnan(y) ||
                                         !mw_op_can_refuse(op) || mw_op_refuse(op, x, y, err));
    }
    mw_release(both[0]);
    mw_release(both[1]);
    if (!ok)
        mw_release(mw_value(out));
    return ok ? mw_value(out) : MW_FAILED;
}

static MwValue apply(MwOp op, MwValue a, MwValue b, bool may_defer, MwError *err)
{
    bool is_exact = op == MW_POWER ? mw_is(b, mw_number(2)) : op < MW_EXP;
    return is_testing && !is_exact && (mw_is_object(a) || mw_is_object(b))
               ? apply_singly(op, a, b, err)
               : mw_arithmetic(op, a, b, true, may_defer, err);
}

static MwValue operate(const MwInstruction *ip, MwValue *R, bool may_defer, MwError *err)
{
    Form form = form_of(ip);
    bool has_two = form == REGISTERS && mw_op_is_binary(ip->op);
    if (!is_numeric(R[ip->b]) || (has_two && !is_numeric(R[ip->c])))
        return MW_UNDEFINED;
    if (form == RIGHT_CONSTANT)
        return apply(ip->c, READ_B, ip->constant, may_defer, err);
    if (form == LEFT_CONSTANT)
        return apply(ip->c, ip->constant, READ_B, may_defer, err);
    MwValue right = has_two ? READ_C : mw_number(0);
    return apply(ip->op, READ_B, right, may_defer, err);
}

/* MW_UNDEFINED where the instruction turns out not to be plain arithmetic. */
static MwValue perform(const MwInstruction *ip, const MwClosure *closure, MwValue *R,
                       bool may_defer, MwError *err)
{
    switch (form_of(ip)) {
    case READ:
        return mw_retain(outside_value(ip, closure));
    case COPY:
        return READ_B;
    case FIELD:
        return read_field(ip, R);
    case KEYWORDS:
        return gather_keywords(ip, R, err);
    case CALL:
        return call(ip, R, err);
    default:
        return operate(ip, R, may_defer, err);
    }
}

/* If `may_defer`, the result may be a formula. */
static MwValue run(const MwClosure *closure, const MwValue *args, size_t count, bool may_defer,
                   MwError *err)
{
    MwValue R[MOST_REGISTERS] = {{0}};
    for (size_t k = 0; k < count; k++)
        R[k] = mw_retain(args[k]);
    const MwInstruction *ip = closure->code->entry;
    MwValue result = MW_NIL;
    bool was_testing = is_testing;
    is_testing |= is_test(closure);
    for (; form_of(ip) != END; ip++) {
        if (form_of(ip) == NOTHING)
            continue;
        bool waits = (ip->flags & MW_DEFER) || (may_defer && form_of(ip + 1) == END);
        result = perform(ip, closure, R, waits, err);
        if (mw_is(result, MW_UNDEFINED) || !put(ip, R, result))
            break;
    }
    is_testing = was_testing;
    if (form_of(ip) == END)
        result = mw_retain(R[ip->a]);
    mw_registers_clear(R, closure->code->registers);
    return result;
}

/* Whether these are numbers and arrays of one shape, with enough entries to gain. */
static bool are_alike(const MwValue *args, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (!mw_is_scalar(args[k]) && !mw_is_dense(args[k]) && !mw_has_kind(args[k], MW_RANGE))
            return false;
    MwLayout shape;
    return mw_layout_common(args, count, &shape) && shape.rows * shape.cols >= MW_FEWEST_LIFTED;
}

static MwValue dispatch(MwValue f, const MwValue *args, size_t count, const MwRecord *keywords,
                        bool may_defer, MwError *err)
{
    if (mw_has_kind(f, MW_NATIVE))
        return mw_native_call_dotted(f, args, count, keywords, err);
    const MwHandle *handle = mw_as_handle(f);
    if (!keywords && mw_has_kind(f, MW_HANDLE) && handle->class->lifted)
        return handle->class->lifted(handle->data, args, count, err);
    const MwClosure *closure = mw_as_closure(f);
    bool suits = !keywords && mw_has_kind(f, MW_CLOSURE) &&
                 closure->code->plain_arity == (int64_t)count &&
                 closure->code->registers <= MOST_REGISTERS && only_computes(closure);
    return suits ? run(closure, args, count, may_defer, err) : MW_UNDEFINED;
}

static MwValue lift(MwValue f, const MwValue *args, size_t count, const MwRecord *keywords,
                    bool may_defer, MwError *err)
{
    static size_t depth;
    if (depth == DEEPEST || !are_alike(args, count))
        return MW_UNDEFINED;
    depth++;
    MwValue result = dispatch(f, args, count, keywords, may_defer, err);
    depth--;
    if (mw_failed(result))
        return err->kind == MW_ERROR_FAULT ? MW_UNDEFINED : result;
    /* The function may ignore the arrays, or give one of them back. */
    bool is_new =
        (mw_is_dense(result) || mw_is_formula(result)) && mw_as_object(result)->owners == 1;
    if (is_new && (!is_testing || mw_has_kind(f, MW_CLOSURE) || mw_as_object(result)->boolean))
        return result;
    mw_release(result);
    return MW_UNDEFINED;
}

MwValue mw_call_lifted(MwValue f, const MwValue *args, size_t count, MwError *err)
{
    return lift(f, args, count, NULL, false, err);
}

MwValue mw_sum_lifted(MwValue f, MwValue xs, MwError *err)
{
    MwValue terms = lift(f, &xs, 1, NULL, true, err);
    if (!mw_is_object(terms))
        return terms;
    MwLayout shape = mw_layout_of(terms);
    double sum = 0;
    bool ok = true;
    if (mw_is_formula(terms))
        ok = mw_formula_fold(mw_as_deferred(terms)->formula, mw_vector.sum, shape.rows * shape.cols,
                             &sum, err);
    else
        sum = mw_vector_sum(mw_as_array(terms)->data, shape.rows * shape.cols);
    mw_release(terms);
    return ok ? mw_number(sum) : err->kind == MW_ERROR_FAULT ? MW_UNDEFINED : MW_FAILED;
}
