#include "interp/lang/compiler/scopes.h"

#include <string.h>

#include "interp/lang/builders.h"
#include "interp/lang/globals.h"

/* The names in sight, the innermost first. */
typedef struct Sight {
    MwVariable *variable;
    struct Sight *next;
    size_t count;
} Sight;

typedef struct {
    MwSourceUnit *unit;
    MwScope *scope;
    Sight *sight;
    MwVariable **globals; /* By the number of their slots. */
    size_t global_room;
} Resolver;

static void resolve(Resolver *r, MwNode *node);

static MwVariable *find(const Sight *sight, const char *name)
{
    while (sight && strcmp(sight->variable->name, name) != 0)
        sight = sight->next;
    return sight ? sight->variable : NULL;
}

static Sight *show(Resolver *r, const MwNode *name, MwVariable *variable, Sight *others)
{
    Sight *sight = mw_unit_alloc(r->unit, sizeof *sight);
    *sight = (Sight){variable, others, others ? others->count + 1 : 1};
    if (sight->count > MW_MOST_NAMES)
        mw_unit_fail(r->unit, name->at, "keep them in a vector or a record",
                     "more than %d local variables are in sight here", MW_MOST_NAMES);
    return sight;
}

static MwVariable *new_variable(Resolver *r, const char *name, MwScope *scope)
{
    MwVariable *variable = mw_unit_alloc(r->unit, sizeof *variable);
    *variable = (MwVariable){.name = name, .scope = scope, .intrinsic = MW_NOT_INTRINSIC};
    return variable;
}

static MwVariable *global(Resolver *r, const MwNode *name)
{
    size_t number;
    MwValue *slot = mw_global_slot(name->text, &number, r->unit->err);
    if (!slot)
        mw_unit_leave(r->unit, name->at);
    if (number >= r->global_room) {
        MwVariable **larger = mw_unit_alloc(r->unit, (2 * number + 1) * sizeof(MwVariable *));
        for (size_t i = 0; i < r->global_room; i++)
            larger[i] = r->globals[i];
        r->globals = larger;
        r->global_room = 2 * number + 1;
    }
    if (!r->globals[number]) {
        MwVariable *variable = r->globals[number] = new_variable(r, name->text, NULL);
        variable->slot = slot;
        variable->intrinsic = mw_intrinsic_find(name->text);
        variable->known = !mw_is(*slot, MW_UNDEFINED);
        variable->holds = mw_kind(*slot) <= MW_SPARSE ? MW_SURELY_ARRAY : MW_NO_ARRAY;
    }
    return r->globals[number];
}

size_t mw_scope_capture_place(const MwScope *scope, const MwVariable *variable)
{
    size_t place = 0;
    for (const MwCaptured *c = scope->captured; c && c->variable != variable; c = c->next)
        place++;
    return place;
}

static void capture(Resolver *r, MwVariable *variable)
{
    variable->captured = true;
    variable->varies |= !variable->has_value;
    for (MwScope *scope = r->scope; scope != variable->scope; scope = scope->outer) {
        if (mw_scope_capture_place(scope, variable) < scope->captured_count)
            continue;
        MwCaptured *captured = mw_unit_alloc(r->unit, sizeof *captured);
        *captured = (MwCaptured){variable, scope->captured};
        scope->captured = captured;
        scope->captured_count++;
    }
}

static MwVariable *use(Resolver *r, MwNode *name)
{
    MwVariable *variable = find(r->sight, name->text);
    if (!variable)
        variable = global(r, name);
    else if (variable->scope && variable->scope != r->scope)
        capture(r, variable);
    return name->variable = variable;
}

static bool is_pattern(const MwNode *target)
{
    return target->kind == N_SPREAD || mw_node_builds(target, mw_build_list);
}

static void assign(Resolver *r, MwNode *target)
{
    if (is_pattern(target)) {
        for (MwNode *item = target->first; item; item = item->next)
            assign(r, item);
    } else if (target->kind == N_NAME) {
        MwVariable *variable = use(r, target);
        variable->varies |= variable->has_value || r->scope->loops || variable->scope != r->scope;
        variable->has_value = true;
        mw_intrinsic_hidden[variable->intrinsic] = true;
    } else {
        resolve(r, target);
    }
}

/* Gives each name of a pattern a variable of its own, and returns what is then in sight. */
static Sight *bind(Resolver *r, MwNode *pattern, Sight *sight)
{
    if (pattern->kind == N_NAME) {
        pattern->variable = new_variable(r, pattern->text, r->scope);
        pattern->variable->has_value = true;
        pattern->variable->holds = MW_PERHAPS_ARRAY;
        return show(r, pattern, pattern->variable, sight);
    }
    for (MwNode *item = pattern->first; item; item = item->next)
        sight = bind(r, item, sight);
    return sight;
}

static void declare_globals(Resolver *r, const MwNode *node)
{
    for (const MwNode *child = node->first; child; child = child->next) {
        const MwVariable *seen = node->kind == N_GLOBAL ? find(r->sight, child->text) : NULL;
        if (seen && seen->scope == r->scope)
            mw_unit_fail(r->unit, child->at, "rename the parameter",
                         "`%s` is a parameter, so it cannot be global", child->text);
        if (node->kind == N_GLOBAL)
            r->sight = show(r, child, global(r, child), r->sight);
        else if (child->kind != N_FUNCTION)
            declare_globals(r, child);
    }
}

static void declare_target(Resolver *r, const MwNode *target, const Sight *bound)
{
    for (const MwNode *item = is_pattern(target) ? target->first : NULL; item; item = item->next)
        declare_target(r, item, bound);
    if (target->kind != N_NAME || find(bound, target->text) || find(r->sight, target->text))
        return;
    MwVariable *variable = new_variable(r, target->text, r->scope);
    variable->next_local = r->scope->locals;
    r->scope->locals = variable;
    r->sight = show(r, target, variable, r->sight);
}

/* A name that is assigned anywhere in a function is local to all of it. `bound` holds the variables
 * of the loops around this node, which are their own. */
static void declare_locals(Resolver *r, MwNode *node, Sight *bound)
{
    if ((node->kind == N_ASSIGN || node->kind == N_UPDATE) && !node->dotted)
        declare_target(r, node->first, bound);
    for (MwNode *child = node->first; child; child = child->next) {
        if (child->kind != N_FUNCTION)
            declare_locals(r, child, bound);
        if (child->kind == N_BIND)
            bound = bind(r, child->first, bound);
        else if (node->kind == N_TRY && child == node->first->next)
            bound = bind(r, child, bound);
    }
}

static void resolve_function(Resolver *r, MwNode *function)
{
    Sight *outside = r->sight;
    function->scope = mw_unit_alloc(r->unit, sizeof(MwScope));
    function->scope->outer = r->scope;
    r->scope = function->scope;
    for (MwNode *parameter = function->first; parameter->next; parameter = parameter->next) {
        if (parameter->count == 2)
            resolve(r, parameter->last);
        r->sight = bind(r, parameter->first, r->sight);
    }
    if (function->last->kind != N_FUNCTION) {
        declare_globals(r, function->last);
        declare_locals(r, function->last, NULL);
    }
    resolve(r, function->last);
    r->scope = function->scope->outer;
    r->sight = outside;
}

static void resolve_children(Resolver *r, MwNode *node)
{
    Sight *outside = r->sight;
    bool loops = node->kind == N_FOR || node->kind == N_WHILE;
    r->scope->loops += loops;
    for (MwNode *child = node->first; child; child = child->next) {
        if (child->kind == N_BIND) {
            resolve(r, child->last);
            r->sight = bind(r, child->first, r->sight);
        } else if (node->kind == N_TRY && child == node->first->next) {
            r->sight = bind(r, child, r->sight);
        } else {
            resolve(r, child);
        }
    }
    r->scope->loops -= loops;
    r->sight = outside;
}

unsigned mw_call_intrinsic(const MwNode *call)
{
    if (call->first->kind != N_NAME)
        return MW_NOT_INTRINSIC;
    unsigned intrinsic = call->first->variable->intrinsic;
    bool binary =
        intrinsic < MW_OP_COUNT ? mw_op_is_binary(intrinsic) : intrinsic == MW_INTRINSIC_PUSH;
    if (intrinsic == MW_NOT_INTRINSIC || mw_intrinsic_hidden[intrinsic] ||
        call->count != (binary ? 3 : 2) || (call->dotted && intrinsic >= MW_OP_COUNT))
        return MW_NOT_INTRINSIC;
    for (const MwNode *argument = call->first->next; argument; argument = argument->next)
        if (argument->kind == N_SPREAD || argument->by_name)
            return MW_NOT_INTRINSIC;
    return intrinsic;
}

bool mw_node_lists_keys(const MwNode *node)
{
    return node->kind == N_CALL && mw_call_intrinsic(node) == MW_INTRINSIC_KEYS;
}

static void note_effects(MwNode *node)
{
    MwNodeKind kind = node->kind;
    node->assigns = kind == N_ASSIGN || kind == N_UPDATE;
    node->effects = node->assigns || kind == N_FOR || kind == N_SPREAD || kind == N_RELATE ||
                    (kind == N_CALL && mw_call_intrinsic(node) >= MW_INTRINSIC_SUM);
    for (const MwNode *child = node->first; child; child = child->next) {
        const MwNode *part = child->kind == N_BIND ? child->last : child;
        node->effects |= part->effects;
        node->assigns |= part->assigns;
    }
}

/* Whether the parameters of a definition all have the names of variables, as indices would. */
static bool looks_indexed(Resolver *r, const MwNode *function)
{
    for (const MwNode *parameter = function->first; parameter->next; parameter = parameter->next) {
        if (parameter->count != 1 || parameter->gathers || parameter->first->text[0] == '#')
            return false;
        const MwVariable *variable = find(r->sight, parameter->first->text);
        variable = variable ? variable : global(r, parameter->first);
        if (!variable->has_value && !variable->known)
            return false;
    }
    return function->count == 2 || function->count == 3;
}

static bool makes_array(const MwNode *value)
{
    static const char *const makers[] = {"zeros", "ones",  "fill",   "eye",
                                         "rand",  "randn", "spzeros"};
    bool calls = value->kind == N_CALL && value->first->kind == N_NAME && value->count > 1;
    for (size_t i = 0; calls && i < MW_COUNT(makers); i++)
        if (strcmp(value->first->text, makers[i]) == 0)
            return true;
    return value->kind == N_BUILD && value->builder != mw_build_text;
}

/* Octave's v(i) = x would replace the array v by a function. Outside a loop, a name may well be
 * used again for a function, so there it must be known to hold an array. */
static void check_definition(Resolver *r, const MwNode *assignment)
{
    const MwNode *name = assignment->first, *value = assignment->last;
    bool is_short = value->kind == N_FUNCTION && value->text && value->span.start == name->at;
    bool suspect = name->variable->holds >= (r->scope->loops ? MW_PERHAPS_ARRAY : MW_SURELY_ARRAY);
    if (is_short && suspect && looks_indexed(r, value))
        mw_unit_fail(r->unit, name->at,
                     "to change an entry, use square brackets, v[i] = x; to replace the variable, "
                     "write f = x -> …",
                     "this defines a function, but `%s` is a variable already", name->text);
    bool perhaps = value->kind != N_FUNCTION && value->kind != N_CONSTANT;
    name->variable->holds = makes_array(value) ? MW_SURELY_ARRAY
                            : perhaps          ? MW_PERHAPS_ARRAY
                                               : MW_NO_ARRAY;
}

static void resolve(Resolver *r, MwNode *node)
{
    if (node->kind == N_NAME) {
        use(r, node);
    } else if (node->kind == N_FUNCTION) {
        resolve_function(r, node);
        return;
    } else if ((node->kind == N_ASSIGN || node->kind == N_UPDATE) && !node->dotted) {
        resolve(r, node->last);
        assign(r, node->first);
        if (node->kind == N_ASSIGN && node->first->kind == N_NAME)
            check_definition(r, node);
    } else {
        resolve_children(r, node);
    }
    note_effects(node);
}

MwScope *mw_resolve(MwSourceUnit *unit, MwNode *block)
{
    Resolver resolver = {.unit = unit, .scope = mw_unit_alloc(unit, sizeof(MwScope))};
    resolve(&resolver, block);
    return resolver.scope;
}
