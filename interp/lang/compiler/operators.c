/* Operators and conditions. The usual ones have instructions of their own, with a form for a
 * constant on either side. */
#include "interp/lang/compiler/compiler.h"
#include "interp/lang/globals.h"
#include "interp/lang/relations.h"
#include "interp/lang/vm/keys.h"

/* Zero, which is OP_MOVE, stands for the general instruction. */
static const struct {
    uint8_t registers, constant_right, constant_left;
} opcodes[MW_OP_COUNT] = {
    [MW_ADD] = {OP_ADD, OP_ADD_K, OP_K_ADD},
    [MW_SUBTRACT] = {OP_SUBTRACT, OP_SUBTRACT_K, OP_K_SUBTRACT},
    [MW_MULTIPLY] = {OP_MULTIPLY, OP_MULTIPLY_K, OP_K_MULTIPLY},
    [MW_DIVIDE] = {OP_DIVIDE, OP_DIVIDE_K, OP_K_DIVIDE},
    [MW_REMAINDER] = {OP_REMAINDER, OP_REMAINDER_K, 0},
    [MW_MODULO] = {OP_MODULO, OP_MODULO_K, 0},
    [MW_QUOTIENT] = {OP_QUOTIENT, OP_QUOTIENT_K, 0},
    [MW_MIN] = {OP_MIN, 0, 0},
    [MW_MAX] = {OP_MAX, 0, 0},
    [MW_NEGATE] = {OP_NEGATE, 0, 0},
    [MW_ABS] = {OP_ABS, 0, 0},
    [MW_SQRT] = {OP_SQRT, 0, 0},
    [MW_FLOOR] = {OP_FLOOR, 0, 0},
};

static bool is_operation(const MwNode *node)
{
    return node->kind == N_OPERATE || node->kind == N_TRANSPOSE ||
           (node->kind == N_CALL && mw_call_intrinsic(node) < MW_OP_COUNT);
}

MwOperand mw_compile_lazily(MwCompiler *c, const MwNode *node, const MwNode *later)
{
    if (!is_operation(node))
        return mw_compile_operand(c, node, later);
    int reg = mw_register_take(c, node);
    /* (A * B) * x is made as it is written. */
    bool is_bound = node->grouped && node->kind == N_OPERATE && node->op == MW_MULTIPLY &&
                    !node->dotted && !mw_node_is_number(node->first) &&
                    !mw_node_is_number(node->last);
    mw_compile_operation(c, node, reg, is_bound ? 0 : MW_DEFER);
    c->top = reg + 1;
    return (MwOperand){reg, true};
}

static void emit_with_constant(MwCompiler *c, const MwNode *at, MwOpcode opcode, MwOp op, int dest,
                               MwOperand operand, MwValue constant, uint8_t flags)
{
    MwInstruction *instruction = mw_emit_unary(c, at, opcode, dest, operand);
    instruction->flags |= flags;
    instruction->c = (int16_t)op;
    instruction->constant = constant;
}

void mw_compile_rest_of_operation(MwCompiler *c, const MwNode *at, MwOp op, MwOperand left,
                                  const MwNode *right, int dest, uint8_t flags)
{
    bool prefers_registers = opcodes[op].registers && !opcodes[op].constant_right;
    if (right && mw_node_is_number(right) && !prefers_registers) {
        MwOpcode opcode = opcodes[op].constant_right ? opcodes[op].constant_right : OP_OPERATE_K;
        if (op == MW_POWER && right->constant.number == 2)
            opcode = OP_SQUARE;
        emit_with_constant(c, at, opcode, op, dest, left, right->constant, flags);
        return;
    }
    MwOperand second = right ? mw_compile_lazily(c, right, NULL) : mw_kept(left);
    MwOpcode opcode = opcodes[op].registers ? opcodes[op].registers : OP_OPERATE;
    MwInstruction *instruction = mw_emit_binary(c, at, opcode, dest, left, second);
    instruction->flags |= flags;
    instruction->op = op;
}

static void compile_relation(MwCompiler *c, const MwNode *node, int dest)
{
    const MwNode *right = node->last, *at = node;
    MwRelation *relation = node->relation;
    MwOperand first = mw_compile_operand(c, node->first, right);
    if ((relation == mw_member || relation == mw_not_member) && mw_node_lists_keys(right)) {
        relation = relation == mw_member ? mw_among_keys : mw_not_among_keys;
        at = right; /* What may fail is keys. */
        right = right->last;
    }
    mw_emit_binary(c, at, OP_RELATE, dest, first, mw_compile_operand(c, right, NULL))->relation =
        relation;
}

void mw_compile_operation(MwCompiler *c, const MwNode *node, int dest, uint8_t flags)
{
    bool named = node->kind == N_CALL;
    const MwNode *left = named ? node->first->next : node->first, *right = left->next;
    MwOp op = named ? mw_call_intrinsic(node) : node->op;
    flags |= (named ? MW_NAMED : 0) | (node->dotted ? MW_DOTTED : 0);
    if (node->kind == N_TRANSPOSE) {
        mw_emit_unary(c, node, OP_TRANSPOSE, dest, mw_compile_operand(c, left, NULL))->flags |=
            flags;
    } else if (node->kind == N_RELATE) {
        compile_relation(c, node, dest);
    } else if (op == MW_MULTIPLY && !node->dotted && left->kind == N_TRANSPOSE) {
        MwOperand first = mw_compile_operand(c, left->first, right);
        MwOperand second = mw_compile_lazily(c, right, NULL);
        mw_emit_binary(c, node, OP_INNER_PRODUCT, dest, first, second)->flags |= flags;
    } else if (right && mw_node_is_number(left) &&
               (opcodes[op].constant_left || !opcodes[op].registers)) {
        MwOpcode opcode = opcodes[op].constant_left ? opcodes[op].constant_left : OP_K_OPERATE;
        emit_with_constant(c, node, opcode, op, dest, mw_compile_lazily(c, right, NULL),
                           left->constant, flags);
    } else {
        mw_compile_rest_of_operation(c, node, op, mw_compile_lazily(c, left, right), right, dest,
                                     flags);
    }
    mw_emit_quotes(c, left, right);
}

static void compile_comparison(MwCompiler *c, const MwNode *node, bool when, int *jumps)
{
    const MwNode *right = node->last;
    MwOp op = when ? node->op : mw_comparison_opposite(node->op);
    MwOperand left = mw_compile_operand(c, node->first, right);
    MwInstruction *jump;
    if (right->kind == N_CONSTANT || right->kind == N_STRING) {
        MwValue constant = right->kind == N_CONSTANT
                               ? right->constant
                               : mw_constant_name(c, right, right->text, right->length);
        jump = mw_emit_jump(c, node, OP_IF_EQUAL_K + (op - MW_EQUAL), left.reg, jumps);
        jump->constant = constant;
    } else {
        MwOperand second = mw_compile_operand(c, right, NULL);
        jump = mw_emit_jump(c, node, OP_IF_EQUAL + (op - MW_EQUAL), left.reg, jumps);
        jump->d = (int16_t)second.reg;
        jump->flags = mw_take(second, MW_TAKE_D);
    }
    jump->flags |= mw_take(left, MW_TAKE_A) | (when ? 0 : MW_NEGATED);
    mw_emit_quotes(c, node->first, right);
}

static void compile_logic(MwCompiler *c, const MwNode *node, bool when, int *jumps)
{
    bool deciding = node->kind == N_OR; /* The value of the first that settles the whole. */
    int settled = MW_NO_JUMPS;
    mw_compile_condition(c, node->first, deciding, deciding == when ? jumps : &settled);
    MwKnown *known = c->known;
    mw_compile_condition(c, node->last, when, jumps);
    mw_known_rewind(c, known);
    mw_jumps_land(c, settled);
}

void mw_compile_condition(MwCompiler *c, const MwNode *node, bool when, int *jumps)
{
    int top = c->top;
    bool plain = node->kind == N_OPERATE && !node->dotted;
    if (node->kind == N_AND || node->kind == N_OR) {
        compile_logic(c, node, when, jumps);
    } else if (plain && node->op == MW_NOT) {
        mw_compile_condition(c, node->first, !when, jumps);
    } else if (plain && mw_op_is_comparison(node->op)) {
        compile_comparison(c, node, when, jumps);
    } else if (node->kind == N_CONSTANT && mw_is_boolean(node->constant)) {
        if (mw_is(node->constant, mw_boolean(when)))
            mw_emit_jump(c, node, OP_JUMP, 0, jumps);
    } else {
        MwOperand value = mw_compile_operand(c, node, NULL);
        mw_emit_jump(c, node, OP_JUMP_IF, value.reg, jumps)->flags =
            mw_take(value, MW_TAKE_A) | (when ? 0 : MW_NEGATED);
        mw_emit_quotes(c, node, NULL);
    }
    c->top = top;
}
