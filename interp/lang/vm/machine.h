/* What the files of the virtual machine share. */
#ifndef MW_VM_MACHINE_H
#define MW_VM_MACHINE_H

#include "interp/lang/code.h"

enum {
    MW_DEEPEST_CALLS = 200000,
    MW_STACK_VALUES = 1 << 23,
};

typedef struct {
    MwClosure *closure; /* Owned. */
    MwValue *base;
    MwInstruction *caller; /* The call to go back to, or NULL to go back to C. */
    const MwSink *sink;    /* A generator's, or NULL. */
} MwCallFrame;

/* An open `try`, or with no `opening` an open `watch`. */
typedef struct {
    MwCallFrame *frame;
    MwInstruction *opening;
} MwHandler;

/* The stack and the frames never move, so instructions and built-ins may point into them. */
typedef struct {
    MwCallFrame *frame; /* The running one. Below the first lies one that is empty. */
    MwCallFrame *last_frame;
    MwValue *stack_end; /* A frame may start here, and the largest still fits. */
    MwHandler *handlers;
    size_t handler_count, handler_room;
    MwInstruction *yielded; /* The YIELD by which the last run ended. */
    uintptr_t c_stack_floor;
} MwMachine;

extern MwMachine mw_machine;

/* The first register that no frame uses. */
MW_INLINE MwValue *mw_machine_top(void)
{
    const MwCallFrame *frame = mw_machine.frame;
    return frame->base + frame->closure->code->registers;
}

MW_INLINE bool mw_c_stack_is_low(void)
{
    return (uintptr_t)__builtin_frame_address(0) < mw_machine.c_stack_floor;
}

/* Registers. */
MW_INLINE void mw_register_put(MwValue *reg, MwValue value)
{
    MwValue old = {.bits = reg->bits};
    reg->bits = value.bits;
    if (MW_UNLIKELY(mw_is_object(old)))
        mw_release(old);
}

MW_INLINE void mw_register_clear(MwValue *reg)
{
    mw_register_put(reg, (MwValue){.bits = 0});
}

MW_INLINE void mw_registers_clear(MwValue *first, ptrdiff_t count)
{
    for (MwValue *reg = first; reg < first + count; reg++)
        mw_register_clear(reg);
}

/* A register's value, for the caller to own: moved out of a temporary, or else shared. */
MW_INLINE MwValue mw_register_read(MwValue *reg, bool take)
{
    MwValue value = *reg;
    if (take)
        reg->bits = 0;
    else
        mw_retain(value);
    return value;
}

/* Runs the top frame from this instruction until that frame returns, yields or fails. */
MwValue mw_execute(MwInstruction *ip, MwError *err);

/* The whole of each instruction, for when the quick path in mw_execute does not apply. */
typedef bool MwSlowPath(MwInstruction *ip, MwValue *R, MwError *err);
MwSlowPath mw_slow_operate, mw_slow_operate_k, mw_slow_k_operate, mw_slow_relate, mw_slow_transpose;
MwSlowPath mw_slow_inner_product, mw_slow_fold, mw_slow_get_entry_2;
MwSlowPath mw_slow_get_entry, mw_slow_set_entry, mw_slow_fill, mw_slow_last_index;
MwSlowPath mw_slow_get_field, mw_slow_set_field, mw_slow_length, mw_slow_push, mw_slow_append;
MwSlowPath mw_slow_build, mw_slow_unpack, mw_slow_load_array, mw_slow_box, mw_slow_closure;
MwSlowPath mw_slow_count_start, mw_slow_each_start, mw_slow_call_any, mw_slow_open, mw_slow_close;

/* These give whether to jump as a boolean, or MW_FAILED. */
MwValue mw_slow_compare(const MwInstruction *ip, MwValue *R, MwError *err);
MwValue mw_slow_each_next(const MwInstruction *ip, MwValue *R, MwError *err);

/* EACH_NEXT and the UNPACK that it jumps to, with no list between them, if that can be done. */
bool mw_slow_each_unpacked(const MwInstruction *ip, MwValue *R);

/* Puts the arguments, which are in the first `count` registers, where the code expects them. */
bool mw_arguments_arrange(const MwCode *code, MwValue *registers, size_t count,
                          const MwRecord *keywords, MwError *err);

/* Calls what is not a closure with the run of a call instruction, which it releases. */
bool mw_call_outside(MwValue f, const MwInstruction *ip, MwValue *R, MwError *err);

/* A closure that captures nothing yet. */
MwClosure *mw_closure_new(MwCode *code, MwError *err);

/* The next item of a generator, MW_UNDEFINED at its end, or MW_FAILED. *paused starts as NULL. With
 * a sink, all the items go there, and the result is MW_UNDEFINED or MW_FAILED. */
MwValue mw_generator_next(const MwGenerator *generator, MwPausedCall **paused, const MwSink *sink,
                          MwError *err);

/* Faults that only the machine can describe. Each is false. */
bool mw_fault_undefined(const MwInstruction *ip, MwError *err);
bool mw_fault_not_callable(const MwInstruction *ip, MwValue f, MwError *err);
bool mw_fault_hidden(const char *name, MwValue f, MwError *err);
bool mw_fault_condition(MwValue value, MwError *err);
bool mw_fault_too_deep(MwError *err);

/* Leaves frames until one catches the error, and returns where it goes on; or NULL once the frame
 * that C called is gone. */
MwInstruction *mw_unwind(MwInstruction *ip, MwError *err);

/* Raises again an error that a `finally` held back. */
void mw_rethrow(MwValue kept, MwError *err);

#endif
