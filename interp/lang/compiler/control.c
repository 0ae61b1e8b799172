/* Blocks, branches, loops, `try` and `watch`. */
#include "interp/lang/builders.h"
#include "interp/lang/compiler/compiler.h"

static void compile_block(MwCompiler *c, const MwNode *node, int dest)
{
    if (!node->count)
        mw_emit_constant(c, node, dest, MW_NIL);
    for (const MwNode *statement = node->first; statement; statement = statement->next)
        mw_compile_node(c, statement, statement->next ? MW_NOWHERE : dest);
}

/* Keeps as known only what the other branch came to know too. */
static void merge_known(MwCompiler *c, MwKnown *before, MwKnown *other)
{
    for (MwKnown *known = other; known; known = known->next)
        if (!known->variable->known)
            known->variable = NULL;
    mw_known_rewind(c, before);
    for (MwKnown *known = other; known; known = known->next)
        if (known->variable)
            mw_variable_know(c, known->variable);
}

/* If the condition is `when`, `then`; and otherwise `other`, or without one the value `fallback`.
 */
static void compile_choice(MwCompiler *c, const MwNode *node, bool when, MwValue fallback, int dest)
{
    const MwNode *then = node->first->next, *other = then->next;
    int skip = MW_NO_JUMPS, done = MW_NO_JUMPS;
    mw_compile_condition(c, node->first, !when, &skip);
    MwKnown *before = c->known;
    mw_compile_node(c, then, dest);
    MwKnown *first = mw_known_rewind(c, before);
    if (dest != MW_RETURNED && (other || dest != MW_NOWHERE))
        mw_emit_jump(c, node, OP_JUMP, 0, &done);
    mw_jumps_land(c, skip);
    if (other)
        mw_compile_node(c, other, dest);
    else
        mw_emit_constant(c, node, dest, fallback);
    merge_known(c, before, first);
    mw_jumps_land(c, done);
}

static void compile_let(MwCompiler *c, const MwNode *node, int dest)
{
    int base = c->top;
    for (const MwNode *bind = node->first; bind->next; bind = bind->next)
        mw_pattern_bind(c, bind->first, mw_compile_temporary(c, bind->last).reg);
    mw_compile_node(c, node->last, dest);
    if (dest != MW_RETURNED)
        mw_emit_clear(c, node, base, c->top);
}

static void enter(MwCompiler *c, MwEnclosure *enclosure)
{
    enclosure->base = enclosure->top = c->top;
    enclosure->breaks = enclosure->continues = MW_NO_JUMPS;
    enclosure->outer = c->enclosure;
    c->enclosure = enclosure;
}

static void compile_loop_body(MwCompiler *c, MwEnclosure *loop, const MwNode *body)
{
    loop->top = c->top;
    MwEnclosure *outer = c->enclosure;
    c->enclosure = loop;
    mw_compile_node(c, body, MW_NOWHERE);
    c->enclosure = outer;
    mw_jumps_land(c, loop->continues);
}

static MwEnclosure new_loop(const MwCompiler *c)
{
    return (MwEnclosure){IN_LOOP, c->top, c->top, MW_NO_JUMPS, MW_NO_JUMPS, c->enclosure};
}

/* The test comes after the body, so that a pass takes one jump. */
static void compile_while(MwCompiler *c, const MwNode *node)
{
    MwEnclosure loop = new_loop(c);
    MwKnown *before = c->known;
    int again = MW_NO_JUMPS;
    mw_emit_jump(c, node, OP_JUMP, 0, &loop.continues);
    size_t start = c->code->count;
    compile_loop_body(c, &loop, node->last);
    mw_known_rewind(c, before);
    mw_compile_condition(c, node->first, true, &again);
    mw_known_rewind(c, before);
    mw_jumps_aim(c, again, start);
    mw_jumps_land(c, loop.breaks);
}

/* Fills a loop's three registers, and returns whether it counts through a range. */
static bool compile_source(MwCompiler *c, const MwNode *source)
{
    if (source->kind != N_BUILD || source->builder != mw_build_range) {
        mw_compile_temporary(c, source);
        mw_register_take(c, source);
        mw_register_take(c, source);
        return false;
    }
    mw_compile_temporary(c, source->first);
    if (source->count == 3)
        mw_compile_temporary(c, source->first->next);
    else
        mw_emit_constant(c, source, mw_register_take(c, source), mw_number(1));
    mw_compile_temporary(c, source->last);
    return true;
}

static void compile_clause(MwCompiler *c, const MwNode *clause, MwEnclosure *loop)
{
    if (!clause->next) {
        compile_loop_body(c, loop, clause);
        return;
    }
    const MwNode *source = clause->last;
    int base = c->top, entry = MW_NO_JUMPS, again = MW_NO_JUMPS;
    bool counts = compile_source(c, source);
    int item = mw_register_take(c, clause);
    mw_emit_jump(c, source, counts ? OP_COUNT_START : OP_EACH_START, base, &entry);
    mw_emit_quotes(c, counts ? source->first : source, counts ? source->last : NULL);

    size_t start = c->code->count;
    mw_pattern_bind(c, clause->first, item);
    compile_clause(c, clause->next, loop);
    mw_jumps_land(c, entry);
    mw_emit_jump(c, source, counts ? OP_COUNT_NEXT : OP_EACH_NEXT, base, &again)->flags =
        clause->first->kind == N_NAME ? 0 : MW_SPREAD;
    mw_jumps_aim(c, again, start);
    mw_emit_clear(c, clause, base, c->top);
    c->top = base;
}

static void compile_for(MwCompiler *c, const MwNode *node)
{
    MwEnclosure loop = new_loop(c);
    MwKnown *before = c->known;
    compile_clause(c, node->first, &loop);
    mw_known_rewind(c, before);
    mw_jumps_land(c, loop.breaks);
}

static void emit_leave(MwCompiler *c, const MwNode *at, MwEnclosure *enclosure)
{
    if (enclosure->kind == IN_WATCH)
        mw_emit(c, at, OP_END_WATCH, 0);
    else if (enclosure->kind != IN_LOOP)
        mw_emit(c, at, OP_END_TRY, 0);
    if (enclosure->kind == IN_FINALLY) {
        mw_emit_clear(c, at, enclosure->top, c->top);
        mw_emit_jump(c, at, OP_FINALLY, enclosure->base - 1, &enclosure->breaks);
    }
}

static void compile_break(MwCompiler *c, const MwNode *node)
{
    bool breaks = node->kind == N_BREAK;
    MwEnclosure *loop = c->enclosure;
    for (; loop && loop->kind != IN_LOOP; loop = loop->outer)
        emit_leave(c, node, loop);
    if (!loop)
        mw_unit_fail(c->unit, node->at, "to leave a function, write return",
                     "`%s` is not inside a loop", breaks ? "break" : "continue");
    mw_emit_clear(c, node, breaks ? loop->base : loop->top, c->top);
    mw_emit_jump(c, node, OP_JUMP, 0, breaks ? &loop->breaks : &loop->continues);
}

static void compile_return(MwCompiler *c, const MwNode *node)
{
    bool plain = true;
    for (const MwEnclosure *e = c->enclosure; e; e = e->outer)
        plain &= e->kind == IN_LOOP;
    if (plain) {
        mw_compile_node(c, node, MW_RETURNED);
        return;
    }
    MwOperand value = mw_compile_temporary(c, node);
    for (MwEnclosure *e = c->enclosure; e; e = e->outer) {
        if (e->kind == IN_FINALLY) {
            mw_emit_move(c, node, e->base - 2, value);
            value.reg = e->base - 2;
        }
        emit_leave(c, node, e);
    }
    mw_emit_move(c, node, MW_RETURNED, value);
}

/* Compiles the first child within an enclosure, and leaves it. */
static void compile_enclosed(MwCompiler *c, const MwNode *node, MwEnclosure *enclosure, int dest)
{
    enter(c, enclosure);
    mw_compile_node(c, node->first, dest);
    emit_leave(c, node, enclosure);
    c->enclosure = enclosure->outer;
}

static void compile_try(MwCompiler *c, const MwNode *node, int dest)
{
    MwEnclosure enclosure = {.kind = IN_TRY};
    MwKnown *before = c->known;
    int caught = MW_NO_JUMPS, done = MW_NO_JUMPS, error = c->top;
    mw_emit_jump(c, node, OP_TRY, error, &caught);
    compile_enclosed(c, node, &enclosure, dest);
    mw_emit_jump(c, node, OP_JUMP, 0, &done);
    MwKnown *succeeded = mw_known_rewind(c, before);

    mw_jumps_land(c, caught);
    mw_pattern_bind(c, node->first->next, mw_register_take(c, node));
    mw_compile_node(c, node->last, dest);
    mw_emit_clear(c, node, error, c->top);
    merge_known(c, before, succeeded);
    mw_jumps_land(c, done);
}

/* The clean-up is a subroutine. Below its registers lie the value or error on its way out, and the
 * place to go back to. */
static void compile_finally(MwCompiler *c, const MwNode *node, int dest)
{
    MwEnclosure enclosure = {.kind = IN_FINALLY};
    MwKnown *before = c->known;
    MwOperand value = {mw_register_take(c, node), true};
    int back = mw_register_take(c, node), caught = MW_NO_JUMPS, done = MW_NO_JUMPS;
    mw_emit_jump(c, node, OP_TRY, value.reg, &caught)->flags = MW_KEEP_ERROR;
    compile_enclosed(c, node, &enclosure, value.reg);
    mw_emit_jump(c, node, OP_JUMP, 0, &done);
    mw_known_rewind(c, before);

    mw_jumps_land(c, caught);
    mw_emit_jump(c, node, OP_FINALLY, back, &enclosure.breaks);
    mw_emit(c, node, OP_RETHROW, value.reg);
    mw_jumps_land(c, enclosure.breaks);
    mw_compile_node(c, node->last, MW_NOWHERE);
    mw_emit(c, node, OP_END_FINALLY, back);
    mw_jumps_land(c, done);
    mw_emit_move(c, node, dest, value);
}

static void compile_watch(MwCompiler *c, const MwNode *node, int dest)
{
    MwEnclosure enclosure = {.kind = IN_WATCH};
    mw_emit(c, node, OP_WATCH, 0);
    compile_enclosed(c, node, &enclosure, dest);
}

static void compile_yield(MwCompiler *c, const MwNode *node)
{
    int live = c->top;
    mw_emit_run(c, node, OP_YIELD, mw_compile_temporary(c, node->first).reg, 0, live);
}

bool mw_compile_control(MwCompiler *c, const MwNode *node, int dest)
{
    /* These must be left before the function is. */
    if (dest == MW_RETURNED && (node->kind == N_TRY || node->kind == N_WATCH)) {
        mw_emit_move(c, node, dest, mw_compile_temporary(c, node));
        return true;
    }
    switch (node->kind) {
    case N_BLOCK:
        compile_block(c, node, dest);
        return true;
    case N_IF:
        compile_choice(c, node, true, MW_NIL, dest);
        return true;
    case N_AND:
    case N_OR:
        compile_choice(c, node, node->kind == N_AND, mw_boolean(node->kind == N_OR), dest);
        return true;
    case N_LET:
        compile_let(c, node, dest);
        return true;
    case N_BREAK:
    case N_CONTINUE:
        compile_break(c, node);
        return true;
    case N_RETURN:
        compile_return(c, node->first);
        return true;
    case N_TRY:
        compile_try(c, node, dest);
        return true;
    case N_FINALLY:
        compile_finally(c, node, dest);
        return true;
    case N_WATCH:
        compile_watch(c, node, dest);
        return true;
    case N_YIELD:
        compile_yield(c, node);
        return true;
    case N_WHILE:
        compile_while(c, node);
        break;
    case N_FOR:
        compile_for(c, node);
        break;
    case N_GLOBAL:
        break;
    default:
        return false;
    }
    mw_emit_constant(c, node, dest, MW_NIL);
    return true;
}
