/* The dispatch loop. Each instruction handles its usual case here, and leaves the rest to a slow
 * path. It is one long function because each handler must jump straight to the next.
 *
 * Every value that is not a number is a NaN. So arithmetic computes first, and then one unordered
 * comparison of the result with the register that it replaces tells that both operands were
 * numbers and that there is nothing to release. */
#include "core/base/interrupt.h"
#include "interp/lang/globals.h"
#include "interp/lang/range.h"
#include "interp/lang/vm/quick.h"

#define A (R[ip->a])
#define B (R[ip->b])
#define C (R[ip->c])
#define D (R[ip->d])
#define K (ip->constant)

/* NOLINTBEGIN(bugprone-macro-parentheses): these are statements, not products. */
#define DISPATCH() goto *handlers[ip->opcode]
#define NEXT() goto *handlers[(++ip)->opcode]
/* NOLINTEND(bugprone-macro-parentheses) */
#define JUMP_BY(bytes) (ip = (MwInstruction *)((char *)ip + (bytes)))

/* Every loop passes through a jump that is taken, or a call, so those look for Ctrl-C. */
#define JUMP()                           \
    do {                                 \
        if (MW_UNLIKELY(mw_interrupted)) \
            goto interrupted;            \
        JUMP_BY(ip->jump);               \
        DISPATCH();                      \
    } while (0)

#define SLOW(path)                          \
    do {                                    \
        if (MW_UNLIKELY(!path(ip, R, err))) \
            goto fault;                     \
        NEXT();                             \
    } while (0)

#define ARITHMETIC(formula, slow)                        \
    do {                                                 \
        number = (formula);                              \
        if (MW_LIKELY(!isunordered(number, A.number))) { \
            A.number = number;                           \
            NEXT();                                      \
        }                                                \
        if (!isnan(number))                              \
            goto put_number;                             \
        goto slow;                                       \
    } while (0)

/* For a formula that might make a number of a NaN, or whose name may have been hidden. */
#define GUARDED(op, second, formula, slow)                             \
    do {                                                               \
        double x = B.number, y = (second).number;                      \
        if (MW_UNLIKELY(isunordered(x, y) || mw_intrinsic_hidden[op])) \
            goto slow;                                                 \
        ARITHMETIC(formula, slow);                                     \
    } while (0)

#define COMPARE(second, relation, slow)           \
    do {                                          \
        double x = A.number, y = (second).number; \
        if (MW_UNLIKELY(isunordered(x, y)))       \
            goto slow;                            \
        if (x relation y)                         \
            JUMP();                               \
        NEXT();                                   \
    } while (0)

/* Writes a value that is owned to R[a]. */
#define PUT(owned)                  \
    do {                            \
        mw_register_put(&A, owned); \
        NEXT();                     \
    } while (0)

/* The halves of pairs. The first gives t, or NaN. The second reads its operands from ip[1]. */
#define FIRST_ADD (B.number + C.number)
#define FIRST_SUBTRACT (B.number - C.number)
#define FIRST_MULTIPLY (B.number * C.number)
#define FIRST_ADD_K (B.number + K.number)
#define FIRST_SUBTRACT_K (B.number - K.number)
#define FIRST_MULTIPLY_K (B.number * K.number)
#define FIRST_K_MULTIPLY FIRST_MULTIPLY_K
#define FIRST_REMAINDER_K mw_remainder_quickly(B.number, K.number)
#define FIRST_GET_ENTRY number_at(stored_array(B), place_of(C))
#define FIRST_GET_ENTRY_2 number_at(stored_array(B), place_in(stored_array(B), C, D))
#define FIRST_GET_FIELD field_number(B, ip)

#define OTHER (R[ip[1].b ^ ip[1].c ^ ip->a].number)
#define SECOND_PLUS(alone) PAIR_RESULT(t + OTHER, alone)
#define SECOND_TIMES(alone) PAIR_RESULT(OTHER *t, alone)
#define SECOND_MINUS(alone) PAIR_RESULT(t - R[ip[1].c].number, alone)
#define SECOND_FROM(alone) PAIR_RESULT(R[ip[1].b].number - t, alone)
#define SECOND_PLUS_K(alone) PAIR_RESULT(t + ip[1].constant.number, alone)
#define SECOND_AS_INDEX(alone) \
    PAIR_RESULT(number_at(stored_array(R[ip[1].b]), place_of((MwValue){.number = t})), alone)
#define SECOND_TESTED(alone) PAIR_TEST(R[ip[1].d].number, OP_IF_EQUAL, alone)
#define SECOND_TESTED_K(alone) PAIR_TEST(ip[1].constant.number, OP_IF_EQUAL_K, alone)

#define PAIR_RESULT(formula, alone)                          \
    double result = (formula);                               \
    if (MW_UNLIKELY(isunordered(result, R[ip[1].a].number))) \
        goto alone;                                          \
    R[(++ip)->a].number = result;                            \
    NEXT()
#define PAIR_TEST(other, first_opcode, alone)             \
    if (MW_UNLIKELY(isunordered(t, other)))               \
        goto alone;                                       \
    if (jumps(ip[1].opcode - (first_opcode), t, other)) { \
        ip++;                                             \
        JUMP();                                           \
    }                                                     \
    ip++;                                                 \
    NEXT()
#define PAIR_HANDLER(first, second)  \
    do_##first##_##second:           \
    {                                \
        double t = FIRST_##first;    \
        SECOND_##second(do_##first); \
    }

#define PAIR_ADDRESS(first, second) &&do_##first##_##second,
#define HANDLER_ADDRESS(name) &&do_##name,

#if defined(__GNUC__) && !defined(__clang__)
/* Otherwise the handlers' jumps are merged into one, which the processor cannot predict. */
__attribute__((optimize("no-crossjumping", "no-gcse", "no-tree-slp-vectorize", "no-trapping-math",
                        "no-math-errno", "fp-contract=off")))
#endif
MwValue
mw_execute(MwInstruction *ip, MwError *err)
{
    static const void *const handlers[] = {MW_OPCODES(HANDLER_ADDRESS) MW_PAIRS(PAIR_ADDRESS)};
    MwCallFrame *frame = mw_machine.frame;
    MwValue *R = frame->base;
    MwValue decision;
    MwArray *array;
    size_t place;
    double number;
    DISPATCH();

    MW_PAIRS(PAIR_HANDLER)

put_number:
    PUT((MwValue){.number = number});
do_MOVE:
    if (MW_LIKELY(!isunordered(A.number, B.number))) {
        A = B;
        NEXT();
    }
    PUT(mw_register_read(&B, ip->flags & MW_TAKE_B));
do_LOAD:
    PUT(mw_retain(K));
do_LOAD_ARRAY:
    SLOW(mw_slow_load_array);
do_CLEAR:
    mw_registers_clear(&B, ip->c);
    NEXT();
do_UNSET:
    for (int i = 0; i < ip->c; i++)
        R[ip->b + i] = MW_UNDEFINED;
    NEXT();
do_CHECK:
    if (MW_LIKELY(!mw_is(A, MW_UNDEFINED)))
        NEXT();
    goto undefined;

#define PUT_VARIABLE(variable)                                 \
    do {                                                       \
        MwValue value = (variable);                            \
        if (MW_LIKELY(!isunordered(value.number, A.number))) { \
            A = value;                                         \
            NEXT();                                            \
        }                                                      \
        if (MW_UNLIKELY(mw_is(value, MW_UNDEFINED)))           \
            goto undefined;                                    \
        PUT(mw_retain(value));                                 \
    } while (0)
#define SET_CELL(holder)                                                           \
    do {                                                                           \
        MwCell *cell = mw_as_cell(holder);                                         \
        if (MW_UNLIKELY(!mw_cycles_note(&cell->object, B, err)))                   \
            goto fault;                                                            \
        mw_register_put(&cell->value, mw_register_read(&B, ip->flags &MW_TAKE_B)); \
        NEXT();                                                                    \
    } while (0)
#define CAPTURED (frame->closure->captured)

do_GET_GLOBAL:
    PUT_VARIABLE(*ip->global);
do_GET_CAPTURED:
    PUT_VARIABLE(CAPTURED[ip->b]);
do_GET_CELL:
    PUT_VARIABLE(mw_as_cell(B)->value);
do_GET_SHARED:
    PUT_VARIABLE(mw_as_cell(CAPTURED[ip->b])->value);
do_SET_GLOBAL:
    mw_register_put(ip->global, mw_register_read(&B, ip->flags & MW_TAKE_B));
    NEXT();
do_SET_CELL:
    SET_CELL(A);
do_SET_SHARED:
    SET_CELL(CAPTURED[ip->a]);
do_BOX:
    SLOW(mw_slow_box);

#define OPERATE(op, first, second, slow)                  \
    do {                                                  \
        MwValue value = scalar_result(op, first, second); \
        if (mw_is(value, MW_UNDEFINED))                   \
            SLOW(slow);                                   \
        PUT(value);                                       \
    } while (0)

do_OPERATE:
    OPERATE(ip->op, B, C, mw_slow_operate);
do_OPERATE_K:
    OPERATE(ip->c, B, K, mw_slow_operate_k);
do_K_OPERATE:
    OPERATE(ip->c, K, B, mw_slow_k_operate);
do_ADD:
    ARITHMETIC(B.number + C.number, do_OPERATE);
do_ADD_K:
    ARITHMETIC(B.number + K.number, do_OPERATE_K);
do_K_ADD:
    ARITHMETIC(K.number + B.number, do_K_OPERATE);
do_SUBTRACT:
    ARITHMETIC(B.number - C.number, do_OPERATE);
do_SUBTRACT_K:
    ARITHMETIC(B.number - K.number, do_OPERATE_K);
do_K_SUBTRACT:
    ARITHMETIC(K.number - B.number, do_K_OPERATE);
do_MULTIPLY:
    ARITHMETIC(B.number * C.number, do_OPERATE);
do_MULTIPLY_K:
    ARITHMETIC(B.number * K.number, do_OPERATE_K);
do_K_MULTIPLY:
    ARITHMETIC(K.number * B.number, do_K_OPERATE);
do_DIVIDE:
    ARITHMETIC(B.number / C.number, do_OPERATE);
do_DIVIDE_K:
    ARITHMETIC(B.number / K.number, do_OPERATE_K);
do_K_DIVIDE:
    ARITHMETIC(K.number / B.number, do_K_OPERATE);
do_SQUARE:
    ARITHMETIC(B.number * B.number, do_OPERATE_K);
do_NEGATE:
    ARITHMETIC(-B.number, do_OPERATE);
do_REMAINDER:
    GUARDED(MW_REMAINDER, C, mw_remainder(x, y), do_OPERATE);
do_REMAINDER_K:
    GUARDED(MW_REMAINDER, K, mw_remainder(x, y), do_OPERATE_K);
do_MODULO:
    GUARDED(MW_MODULO, C, mw_modulo(x, y), do_OPERATE);
do_MODULO_K:
    GUARDED(MW_MODULO, K, mw_modulo(x, y), do_OPERATE_K);
do_QUOTIENT:
    GUARDED(MW_QUOTIENT, C, mw_quotient(x, y), do_OPERATE);
do_QUOTIENT_K:
    GUARDED(MW_QUOTIENT, K, mw_quotient(x, y), do_OPERATE_K);
do_MIN:
    GUARDED(MW_MIN, C, x < y ? x : y, do_OPERATE);
do_MAX:
    GUARDED(MW_MAX, C, x > y ? x : y, do_OPERATE);
do_ABS:
    GUARDED(MW_ABS, B, fabs(x), do_OPERATE);
do_SQRT:
    GUARDED(MW_SQRT, B, sqrt(x), do_OPERATE);
do_FLOOR:
    GUARDED(MW_FLOOR, B, floor(x), do_OPERATE);
do_RELATE:
    SLOW(mw_slow_relate);
do_TRANSPOSE:
    SLOW(mw_slow_transpose);
do_INNER_PRODUCT:
    SLOW(mw_slow_inner_product);
do_FOLD:
    SLOW(mw_slow_fold);

do_JUMP:
    JUMP();
do_JUMP_IF : {
    MwValue value = A;
    if (MW_UNLIKELY(!mw_is_boolean(value))) {
        mw_fault_condition(value, err);
        goto fault;
    }
    if (ip->flags & MW_TAKE_A)
        A.bits = 0;
    if (mw_is(value, MW_TRUE) == !(ip->flags & MW_NEGATED))
        JUMP();
    NEXT();
}
do_JUMP_DEFINED:
    if (!mw_is(A, MW_UNDEFINED))
        JUMP();
    NEXT();
do_IF_EQUAL:
    COMPARE(D, ==, compare);
do_IF_UNEQUAL:
    COMPARE(D, !=, compare);
do_IF_LESS:
    COMPARE(D, <, compare);
do_IF_LESS_EQUAL:
    COMPARE(D, <=, compare);
do_IF_GREATER:
    COMPARE(D, >, compare);
do_IF_GREATER_EQUAL:
    COMPARE(D, >=, compare);
do_IF_EQUAL_K:
    COMPARE(K, ==, compare_equal);
do_IF_UNEQUAL_K:
    COMPARE(K, !=, compare_equal);
do_IF_LESS_K:
    COMPARE(K, <, compare);
do_IF_LESS_EQUAL_K:
    COMPARE(K, <=, compare);
do_IF_GREATER_K:
    COMPARE(K, >, compare);
do_IF_GREATER_EQUAL_K:
    COMPARE(K, >=, compare);
compare_equal:
    decision = equals_constant(A, K);
    if (MW_LIKELY(!mw_is(decision, MW_UNDEFINED))) {
        if (ip->flags & MW_TAKE_A)
            mw_register_clear(&A);
        if (mw_is(decision, MW_TRUE) == (ip->opcode == OP_IF_EQUAL_K))
            JUMP();
        NEXT();
    }
compare:
    decision = mw_slow_compare(ip, R, err);
decide:
    if (mw_is(decision, MW_TRUE))
        JUMP();
    if (MW_UNLIKELY(mw_failed(decision)))
        goto fault;
    NEXT();

#define PUT_CHARACTER(reg, string, place, then)                                \
    do {                                                                       \
        MwValue character = mw_string_character(mw_chars(string)[place], err); \
        if (MW_UNLIKELY(mw_failed(character)))                                 \
            goto fault;                                                        \
        mw_register_put(&(reg), character);                                    \
        then;                                                                  \
    } while (0)

do_COUNT_START:
    if (MW_UNLIKELY(!start_counting(&A)) && !mw_slow_count_start(ip, R, err))
        goto fault;
    JUMP();
do_COUNT_NEXT:
    if (MW_LIKELY((&A)[2].bits)) {
        MwValue *loop = &A;
        loop[2].bits--;
        loop[0].bits += loop[1].bits - bias;
        mw_register_put(&loop[3], (MwValue){.number = (double)(int64_t)(loop[0].bits - bias)});
        JUMP();
    }
    if (MW_LIKELY(!mw_is_object(A)))
        NEXT();
    goto do_EACH_NEXT; /* The range has fractions. */
do_EACH_START:
    if (MW_UNLIKELY(!mw_slow_each_start(ip, R, err)))
        goto fault;
    JUMP();
do_EACH_NEXT:
    if ((array = stored_array(A))) {
        if ((&A)[1].bits >= array->count)
            NEXT();
        mw_register_put(&A + 3, item_at(array, (&A)[1].bits++));
        JUMP();
    }
    if (mw_has_kind(A, MW_RANGE) && (&A)[1].bits < mw_array_as_is(A)->count) {
        mw_register_put(&A + 3, mw_number(mw_range_at(mw_array_as_is(A), (&A)[1].bits++)));
        JUMP();
    }
    if (has_byte_character(A, (&A)[1].bits))
        PUT_CHARACTER((&A)[3], A, (&A)[1].bits++, JUMP());
    if ((ip->flags & MW_SPREAD) && !mw_interrupted && mw_slow_each_unpacked(ip, R)) {
        JUMP_BY(ip->jump);
        NEXT();
    }
    decision = mw_slow_each_next(ip, R, err);
    goto decide;

#define GET_ITEM()                                                                      \
    do {                                                                                \
        MwValue value = array->items[place];                                            \
        if (MW_LIKELY(!array->object.boolean && !isunordered(value.number, A.number) && \
                      !(ip->flags & MW_TAKE_B))) {                                      \
            A = value;                                                                  \
            NEXT();                                                                     \
        }                                                                               \
        value = item_at(array, place);                                                  \
        if (ip->flags & MW_TAKE_B)                                                      \
            mw_register_clear(&B);                                                      \
        PUT(value);                                                                     \
    } while (0)
#define SET_ITEM()                                                                \
    do {                                                                          \
        if (MW_UNLIKELY((ip->flags & MW_DOTTED) || !store_item(array, place, A))) \
            goto set_entry;                                                       \
        if (ip->flags & MW_TAKE_A)                                                \
            mw_register_clear(&A);                                                \
        if (MW_UNLIKELY(ip->flags & MW_TAKE_B))                                   \
            mw_register_clear(&B);                                                \
        NEXT();                                                                   \
    } while (0)

do_GET_ENTRY:
    if (MW_LIKELY((array = stored_array(B)) && (place = place_of(C)) < array->count))
        GET_ITEM();
    if (has_byte_character(B, place = place_of(C)) && !(ip->flags & MW_TAKE_B))
        PUT_CHARACTER(A, B, place, NEXT());
    SLOW(mw_slow_get_entry);
do_GET_ENTRY_K:
    if (MW_LIKELY((array = stored_array(B)) && (place = ip->offset) < array->count))
        GET_ITEM();
    SLOW(mw_slow_get_entry);
do_GET_ENTRY_2:
    if (MW_LIKELY((place = place_in(array = stored_array(B), C, D)) != SIZE_MAX))
        GET_ITEM();
    SLOW(mw_slow_get_entry_2);
do_SET_ENTRY:
    if (MW_LIKELY((array = stored_array(B)) && (place = place_of(C)) < array->count))
        SET_ITEM();
set_entry:
    SLOW(mw_slow_set_entry);
do_SET_ENTRY_2:
    if (MW_LIKELY((place = place_in(array = stored_array(B), C, D)) != SIZE_MAX))
        SET_ITEM();
    goto set_entry;
do_FILL:
    SLOW(mw_slow_fill);
do_LAST_INDEX:
    SLOW(mw_slow_last_index);

do_GET_FIELD : {
    const MwValue *field = remembered_field(B, ip);
    if (MW_UNLIKELY(!field))
        SLOW(mw_slow_get_field);
    MwValue value = *field;
    if (MW_LIKELY(!isunordered(value.number, A.number) && !(ip->flags & MW_TAKE_B))) {
        A = value;
        NEXT();
    }
    mw_retain(value);
    if (ip->flags & MW_TAKE_B)
        mw_register_clear(&B);
    PUT(value);
}
do_SET_FIELD : {
    MwValue *field = remembered_field(B, ip);
    if (MW_UNLIKELY(!field))
        SLOW(mw_slow_set_field);
    if (MW_LIKELY(!isunordered(field->number, A.number) && !(ip->flags & MW_TAKE_B))) {
        *field = A;
        NEXT();
    }
    if (MW_UNLIKELY(!mw_cycles_note(mw_as_object(B), A, err)))
        goto fault;
    mw_register_put(field, mw_register_read(&A, ip->flags & MW_TAKE_A));
    if (ip->flags & MW_TAKE_B)
        mw_register_clear(&B);
    NEXT();
}
do_LENGTH:
    if (MW_UNLIKELY(!mw_is_array(B) || ip->flags || mw_intrinsic_hidden[MW_INTRINSIC_LENGTH]))
        SLOW(mw_slow_length);
    PUT((MwValue){.number = (double)(int64_t)mw_array_as_is(B)->count});

#define ADD_ITEM(holder, item, taken, slow)                                                  \
    do {                                                                                     \
        if (MW_UNLIKELY(!(array = stored_array(holder)) || !mw_array_has_room(array, item))) \
            SLOW(slow);                                                                      \
        mw_array_append(array, mw_register_read(&(item), ip->flags &(taken)));               \
        NEXT();                                                                              \
    } while (0)

do_PUSH:
    if (MW_UNLIKELY((ip->flags & MW_TAKE_B) || mw_intrinsic_hidden[MW_INTRINSIC_PUSH]))
        SLOW(mw_slow_push);
    ADD_ITEM(B, C, MW_TAKE_C, mw_slow_push);
do_APPEND:
    if (MW_UNLIKELY(ip->flags & MW_SPREAD))
        SLOW(mw_slow_append);
    ADD_ITEM(A, B, MW_TAKE_B, mw_slow_append);
do_BUILD:
    SLOW(mw_slow_build);
do_RECORD : {
    MwRecord *record = mw_record_from_keys(mw_as_record(K)->keys, &B, err);
    for (int i = 0; i < ip->c; i++)
        mw_register_read(&B + i, true);
    if (MW_UNLIKELY(!record))
        goto fault;
    PUT(mw_value(record));
}
do_UNPACK:
    SLOW(mw_slow_unpack);
do_CLOSURE:
    SLOW(mw_slow_closure);

/* Finding a function's entry takes four loads in a row, and every later instruction would wait for
 * them. So a call jumps to where it went last time, and only checks that against them. */
#define CALL(function, after_entry)                                                     \
    do {                                                                                \
        const MwValue *callee = (function);                                             \
        if (MW_UNLIKELY(!mw_has_kind(*callee, MW_CLOSURE))) {                           \
            if (MW_UNLIKELY(!mw_call_outside(*callee, ip++, R, err)))                   \
                goto fault_before;                                                      \
            NEXT();                                                                     \
        }                                                                               \
        MwClosure *closure = mw_as_closure(*callee);                                    \
        const MwCode *code = closure->code;                                             \
        MwValue *base = &B;                                                             \
        if (MW_UNLIKELY(frame >= mw_machine.last_frame || base > mw_machine.stack_end)) \
            goto too_deep;                                                              \
        if (MW_UNLIKELY(mw_interrupted))                                                \
            goto interrupted;                                                           \
        if (MW_UNLIKELY(code->plain_arity != ip->c) &&                                  \
            !mw_arguments_arrange(code, base, (size_t)ip->c, NULL, err))                \
            goto fault;                                                                 \
        if (MW_UNLIKELY(ip[1].entry != code->entry))                                    \
            ip[1].entry = code->entry;                                                  \
        after_entry;                                                                    \
        mw_machine.frame = ++frame;                                                     \
        frame->closure = closure;                                                       \
        frame->base = R = base;                                                         \
        frame->caller = ip;                                                             \
        ip = last_entry(ip);                                                            \
        DISPATCH();                                                                     \
    } while (0)

do_CALL:
    CALL(&D, mw_register_read(&D, ip->flags & MW_TAKE_D));
do_CALL_GLOBAL:
    CALL(ip->global, closure->object.owners++);
do_ENTRY:
    NEXT();
do_CALL_ANY:
    SLOW(mw_slow_call_any);
do_RETURN : {
    uint64_t result = A.bits;
    A.bits = 0;
    for (MwValue *reg = R + ip->c; reg > R;)
        if (MW_UNLIKELY(mw_is_object(*--reg)))
            mw_register_clear(reg);
    MwObject *closure = &frame->closure->object;
    ip = frame->caller;
    mw_machine.frame = --frame;
    R = frame->base;
    if (MW_UNLIKELY(--closure->owners == 0))
        mw_object_free(closure);
    if (MW_UNLIKELY(!ip))
        return (MwValue){.bits = result};
    mw_register_put(&R[(ip++)->a], (MwValue){.bits = result});
    NEXT();
}
do_YIELD:
    decision = mw_register_read(&A, true);
    if (frame->sink &&
        mw_is(decision = frame->sink->take(frame->sink->context, decision, err), MW_NIL))
        NEXT();
    mw_machine.yielded = ip;
    return decision;

do_TRY:
do_WATCH:
    SLOW(mw_slow_open);
do_END_TRY:
do_END_WATCH:
    SLOW(mw_slow_close);
do_FINALLY:
    mw_register_put(&A, (MwValue){.bits = (uint64_t)(ip - frame->closure->code->instructions)});
    JUMP();
do_END_FINALLY:
    ip = frame->closure->code->instructions + A.bits;
    NEXT();
do_RETHROW:
    mw_rethrow(A, err);
    goto fault;

fault_before:
    ip--;
    goto fault;
too_deep:
    mw_fault_too_deep(err);
    goto fault;
undefined:
    mw_fault_undefined(ip, err);
    goto fault;
interrupted:
    mw_interrupt_report(err);
fault:
    if (!(ip = mw_unwind(ip, err)))
        return MW_FAILED;
    frame = mw_machine.frame;
    R = frame->base;
    DISPATCH();
}
