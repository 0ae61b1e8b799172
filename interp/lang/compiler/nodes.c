/* The way from each kind of node to its code, and the code for literals and calls. */
#include <string.h>

#include "interp/lang/builders.h"
#include "interp/lang/compiler/compiler.h"
#include "interp/lang/globals.h"
#include "interp/lang/vm/keys.h"

/* More items than this are gathered one by one, rather than in as many registers. */
enum { LONGEST_RUN = 64 };

MwOperand mw_compile_temporary(MwCompiler *c, const MwNode *node)
{
    int reg = mw_register_take(c, node);
    mw_compile_node(c, node, reg);
    return (MwOperand){reg, true};
}

MwOperand mw_compile_operand(MwCompiler *c, const MwNode *node, const MwNode *later)
{
    if (node->kind != N_NAME || !mw_variable_in_register(c, node->variable))
        return mw_compile_temporary(c, node);
    for (; later; later = later->next)
        if (node->variable->scope ? later->assigns : later->effects)
            return mw_compile_temporary(c, node);
    return mw_variable_operand(c, node);
}

static bool needs_list(const MwNode *first, const MwNode *stop)
{
    size_t count = 0;
    for (const MwNode *item = first; item != stop; item = item->next)
        if (item->kind == N_SPREAD || ++count > LONGEST_RUN)
            return true;
    return false;
}

static int compile_run(MwCompiler *c, const MwNode *first, const MwNode *stop)
{
    int start = c->top;
    for (const MwNode *item = first; item != stop; item = item->next)
        mw_compile_temporary(c, item);
    return c->top - start;
}

static void compile_append(MwCompiler *c, int array, const MwNode *item)
{
    int top = c->top;
    bool spread = item->kind == N_SPREAD;
    MwOperand value = mw_compile_operand(c, spread ? item->first : item, NULL);
    mw_emit_unary(c, item, OP_APPEND, array, value)->flags |= spread ? MW_SPREAD : 0;
    c->top = top;
}

/* The items from `first` up to `stop`, spread or not, in one list. */
static MwOperand compile_list(MwCompiler *c, const MwNode *at, const MwNode *first,
                              const MwNode *stop)
{
    int list = mw_register_take(c, at);
    mw_emit_run(c, at, OP_BUILD, list, list, 0)->builder = mw_build_list;
    for (const MwNode *item = first; item != stop; item = item->next)
        compile_append(c, list, item);
    return (MwOperand){list, true};
}

static bool is_array_literal(const MwNode *node)
{
    return node->kind == N_BUILD &&
           (node->builder == mw_build_vector || node->builder == mw_build_across ||
            node->builder == mw_build_down);
}

/* Whether this is a literal of numbers alone, or of rows of them. */
static bool is_constant_array(const MwNode *node)
{
    if (!is_array_literal(node) || !node->count)
        return false;
    for (const MwNode *item = node->first; item; item = item->next) {
        bool is_row = node->builder == mw_build_down && item->kind == N_BUILD &&
                      item->builder == mw_build_across && is_constant_array(item);
        if (!is_row && !(item->kind == N_CONSTANT && mw_is_scalar(item->constant)))
            return false;
    }
    return true;
}

static MwValue fold(const MwNode *node, MwError *err)
{
    if (node->kind == N_CONSTANT)
        return node->constant;
    MwArray *parts = mw_list_new(node->count, err);
    bool ok = parts != NULL;
    for (const MwNode *item = node->first; ok && item; item = item->next)
        ok = mw_array_push(parts, fold(item, err), err);
    MwValue array = ok ? node->builder(parts->items, parts->count, err) : MW_FAILED;
    mw_release(mw_value(parts));
    return array;
}

static void compile_build(MwCompiler *c, const MwNode *node, int dest)
{
    /* Rows that do not fit are left to fail when they run, where `try` can catch them. */
    MwValue folded = is_constant_array(node) ? fold(node, c->unit->err) : MW_FAILED;
    if (!mw_failed(folded)) {
        mw_constant_keep(c, node, folded);
        mw_emit(c, node, OP_LOAD_ARRAY, dest)->constant = folded;
        return;
    }
    int first = c->top, count = 1;
    bool listed = needs_list(node->first, NULL);
    if (listed)
        compile_list(c, node, node->first, NULL);
    else
        count = compile_run(c, node->first, NULL);
    MwInstruction *build = mw_emit_run(c, node, OP_BUILD, dest, first, count);
    build->builder = node->builder;
    build->flags = listed ? MW_SPREAD : 0;
    mw_emit_quotes(c, node->first, node->count ? node->last : NULL);
}

static MwValue field_name(MwCompiler *c, const MwNode *field)
{
    return mw_constant_name(c, field, field->text, strlen(field->text));
}

/* The first fields, up to any that is spread, make the record; the rest are added to it. */
static void compile_record(MwCompiler *c, const MwNode *node, int dest)
{
    MwValue shape = mw_constant_keep(c, node, mw_value(mw_record_new(c->unit->err)));
    const MwNode *field = node->first;
    int first = c->top;
    for (; field && field->kind == N_KEYWORD && c->top - first < LONGEST_RUN; field = field->next) {
        if (!mw_record_store(mw_as_record(shape), mw_as_string(field_name(c, field)), MW_NIL,
                             c->unit->err))
            mw_unit_leave(c->unit, field->at);
        mw_compile_temporary(c, field->first);
    }
    mw_emit_run(c, node, OP_RECORD, field ? first : dest, first, c->top - first)->constant = shape;
    if (!field)
        return;
    c->top = first;
    MwOperand record = {mw_register_take(c, node), true};
    for (; field; field = field->next, c->top = first + 1) {
        if (field->kind == N_SPREAD) {
            compile_append(c, record.reg, field);
            continue;
        }
        MwValue name = field_name(c, field);
        MwOperand value = mw_compile_operand(c, field->first, NULL);
        MwInstruction *set = mw_emit_unary(c, field, OP_SET_FIELD, value.reg, mw_kept(record));
        set->flags |= mw_take(value, MW_TAKE_A);
        set->constant = name;
    }
    mw_emit_move(c, node, dest, record);
}

static void compile_any_call(MwCompiler *c, const MwNode *call, int dest)
{
    const MwNode *keywords = call->last->by_name ? call->last : NULL,
                 *arguments = call->first->next;
    int first = mw_compile_temporary(c, call->first).reg;
    bool listed = needs_list(arguments, keywords);
    if (listed)
        compile_list(c, call, arguments, keywords);
    else
        compile_run(c, arguments, keywords);
    if (keywords)
        mw_compile_temporary(c, keywords);
    mw_emit_run(c, call, OP_CALL_ANY, dest, first, c->top - first)->flags =
        (listed ? MW_SPREAD : 0) | (keywords ? MW_KEYWORDS : 0) | (call->dotted ? MW_DOTTED : 0);
}

static void compile_plain_call(MwCompiler *c, const MwNode *call, int dest)
{
    const MwNode *callee = call->first;
    MwValue *global = callee->kind == N_NAME ? callee->variable->slot : NULL;
    MwOperand function = global ? (MwOperand){0} : mw_compile_operand(c, callee, callee->next);
    int first = c->top, count = compile_run(c, callee->next, NULL);
    MwInstruction *instruction =
        mw_emit_run(c, call, global ? OP_CALL_GLOBAL : OP_CALL, dest, first, count);
    instruction->flags = mw_take(function, MW_TAKE_D);
    if (global)
        instruction->global = global;
    else
        instruction->d = (int16_t)function.reg;
}

static void compile_key_count(MwCompiler *c, const MwNode *keys, int dest)
{
    mw_emit_run(c, keys, OP_BUILD, dest, mw_compile_temporary(c, keys->last).reg, 1)->builder =
        mw_count_keys;
}

static void compile_call(MwCompiler *c, const MwNode *node, int dest)
{
    const MwNode *argument = node->first->next;
    unsigned intrinsic = mw_call_intrinsic(node);
    if (intrinsic == MW_INTRINSIC_PUSH && dest == MW_NOWHERE) {
        MwOperand array = mw_compile_operand(c, argument, argument->next);
        mw_emit_binary(c, node, OP_PUSH, 0, array, mw_compile_operand(c, argument->next, NULL));
        mw_emit_quotes(c, argument, argument->next);
        return;
    }
    MwOperand result = {dest == MW_NOWHERE ? mw_register_take(c, node) : dest, true};
    if (intrinsic < MW_OP_COUNT)
        mw_compile_operation(c, node, result.reg, 0);
    else if (intrinsic == MW_INTRINSIC_LENGTH && mw_node_lists_keys(argument))
        compile_key_count(c, argument, result.reg);
    else if (intrinsic == MW_INTRINSIC_LENGTH)
        mw_emit_unary(c, node, OP_LENGTH, result.reg, mw_compile_operand(c, argument, NULL));
    else if (intrinsic >= MW_INTRINSIC_SUM && intrinsic <= MW_INTRINSIC_ANY)
        mw_emit_unary(c, node, OP_FOLD, result.reg, mw_compile_lazily(c, argument, NULL))->c =
            (int16_t)intrinsic;
    else if (node->dotted || node->last->by_name || needs_list(argument, NULL))
        compile_any_call(c, node, result.reg);
    else
        compile_plain_call(c, node, result.reg);
    mw_emit_quotes(c, argument, argument ? argument->next : NULL);
    MwOpcode last = c->code->instructions[c->code->count - 1].opcode;
    if (last == OP_CALL || last == OP_CALL_GLOBAL)
        mw_emit(c, node, OP_ENTRY, 0);
    mw_emit_move(c, node, dest, result);
}

static void compile_end(MwCompiler *c, const MwNode *node, int dest)
{
    if (!c->end.active)
        mw_unit_fail(c->unit, node->at, "write length(v) instead",
                     "a function or generator inside an index cannot use `end`");
    mw_emit_run(c, node, OP_LAST_INDEX, dest, c->end.reg, c->end.dimension);
}

static void compile_value(MwCompiler *c, const MwNode *node, int dest)
{
    switch (node->kind) {
    case N_CONSTANT:
        mw_emit_constant(c, node, dest, node->constant);
        break;
    case N_STRING:
        mw_emit_constant(c, node, dest, mw_constant_name(c, node, node->text, node->length));
        break;
    case N_NAME:
        mw_variable_load(c, node, dest);
        break;
    case N_END:
        compile_end(c, node, dest);
        break;
    case N_OPERATE:
    case N_RELATE:
    case N_TRANSPOSE:
        mw_compile_operation(c, node, dest, 0);
        break;
    case N_BUILD:
        compile_build(c, node, dest);
        break;
    case N_RECORD:
        compile_record(c, node, dest);
        break;
    case N_INDEX:
    case N_FIELD:
        mw_compile_read(c, node, dest);
        break;
    case N_FUNCTION:
        mw_compile_function(c, node, dest);
        break;
    default:
        mw_unit_fail(c->unit, node->at, NULL, "... spreads only among arguments and in brackets");
    }
}

static void compile_simple(MwCompiler *c, const MwNode *node, int dest)
{
    bool acts = node->kind == N_CALL || node->kind == N_ASSIGN || node->kind == N_UPDATE;
    if (node->kind == N_APPEND)
        compile_append(c, node->first->variable->reg, node->last);
    else if (dest == MW_RETURNED || (dest == MW_NOWHERE && !acts))
        mw_emit_move(c, node, dest, mw_compile_operand(c, node, NULL));
    else if (node->kind == N_CALL)
        compile_call(c, node, dest);
    else if (acts)
        mw_compile_assignment(c, node, dest);
    else
        compile_value(c, node, dest);
}

void mw_compile_node(MwCompiler *c, const MwNode *node, int dest)
{
    int top = c->top;
    if (!mw_compile_control(c, node, dest))
        compile_simple(c, node, dest);
    c->top = top;
}
