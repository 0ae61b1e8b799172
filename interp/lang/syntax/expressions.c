/* Operators, by precedence climbing, from assignment down to powers. */
#include <string.h>

#include "interp/lang/relations.h"
#include "interp/lang/syntax/parser.h"

static MwNode *parse_binary(MwParser *p, MwLevel least);
static MwNode *parse_coefficient(MwParser *p);

/* A line goes on after an operator. */
static MwToken take_operator(MwParser *p)
{
    MwToken sign = mw_parser_advance(p);
    mw_parser_skip_newlines(p);
    return sign;
}

MwNode *mw_parse_operator(MwParser *p, MwToken sign, MwNode *left, MwNode *right)
{
    const MwOperator *symbol = sign.symbol;
    if (symbol->op != MW_OP_COUNT) {
        MwNode *node = mw_node_pair(p, N_OPERATE, sign, left, right);
        node->op = symbol->op;
        node->dotted = sign.dotted;
        return node;
    }
    if (symbol->level == LEVEL_PIPE) {
        MwNode *call = mw_node_pair(p, N_CALL, sign, right, left);
        call->dotted = sign.dotted;
        return call;
    }
    if (!symbol->relation && sign.dotted) {
        MwNode *node = mw_node_pair(p, N_OPERATE, sign, left, right);
        node->op = symbol->level == LEVEL_OR ? MW_OR : MW_AND;
        node->dotted = true;
        return node;
    }
    if (!symbol->relation)
        return mw_node_pair(p, symbol->level == LEVEL_OR ? N_OR : N_AND, sign, left, right);
    if (sign.dotted && (symbol->relation == mw_near || symbol->relation == mw_member)) {
        MwNode *name = mw_node_new(p, N_NAME, sign);
        name->text = symbol->relation == mw_near ? "isapprox" : "in";
        MwNode *call = mw_node_add(p, mw_node_pair(p, N_CALL, sign, name, left), right);
        call->dotted = true;
        return call;
    }
    if (sign.dotted)
        mw_unit_fail(p->unit, sign.start, "a comprehension goes entry by entry: [… for x in v]",
                     "the operator %s takes no dot", symbol->text);
    MwNode *node = mw_node_pair(p, N_RELATE, sign, left, right);
    node->relation = symbol->relation;
    return node;
}

static MwNode *parse_power(MwParser *p)
{
    MwNode *base = mw_watched_call(p, mw_parse_postfix(p));
    if (!mw_parser_at_level(p, LEVEL_POWER))
        return base;
    MwToken sign = take_operator(p);
    mw_parser_descend(p);
    return mw_parser_ascend(p, mw_parse_operator(p, sign, base, parse_coefficient(p)));
}

static bool at_prefix(MwParser *p)
{
    if (p->token.kind != T_OPERATOR)
        return false;
    MwOp op = p->token.symbol->op;
    if (op != MW_ADD && op != MW_SUBTRACT && p->token.symbol->level != LEVEL_PREFIX)
        return false;
    MwTokenKind next = mw_parser_peek(p).kind; /* In map(-, v) it is a function. */
    return next != T_COMMA && next != T_CLOSE && next != T_CLOSE_SQUARE;
}

/* -(a, b) is a call, although it starts as -(a) does. */
static MwNode *call_operator(MwParser *p, MwToken sign, MwNode *arguments)
{
    MwNode *name = mw_node_new(p, N_NAME, sign);
    name->text = mw_op_name(sign.symbol->op);
    MwNode *call = mw_node_pair(p, N_CALL, sign, name, NULL);
    call->span.end = arguments->span.end;
    for (MwNode *argument; (argument = mw_node_shift(arguments));)
        mw_node_add(p, call, argument);
    return call;
}

static MwNode *parse_prefix(MwParser *p)
{
    if (!at_prefix(p))
        return parse_power(p);
    MwToken sign = mw_parser_advance(p);
    MwOp op = sign.symbol->op;
    mw_parser_descend(p);
    MwNode *operand = mw_parser_ascend(p, parse_prefix(p));
    if (op <= MW_SUBTRACT && !sign.dotted && operand->span.start == sign.end &&
        mw_node_builds(operand, mw_build_list) && !operand->grouped && operand->count)
        return call_operator(p, sign, operand);
    if (op == MW_ADD)
        return operand;
    if (op == MW_SUBTRACT && mw_node_is_number(operand)) {
        operand->constant.number = -operand->constant.number;
        operand->span.start = operand->at = sign.start;
        return operand;
    }
    MwNode *node = mw_parse_operator(p, sign, operand, NULL);
    node->op = op == MW_SUBTRACT ? MW_NEGATE : op;
    return node;
}

/* Whether the next factor is written right against the last, as in 2x, 2(x + 1), (a + b)x, x'y. */
static bool at_juxtaposed(const MwParser *p)
{
    MwTokenKind before = p->previous.kind, now = p->token.kind;
    if (p->token.spaced)
        return false;
    if (before == T_NUMBER || before == T_PRIME)
        return now == T_NAME || now == T_OPEN ||
               (now == T_OPERATOR && p->token.symbol->op == MW_SQRT);
    return before == T_CLOSE && now == T_NAME;
}

static MwNode *parse_coefficient(MwParser *p)
{
    MwNode *left = parse_prefix(p);
    while (at_juxtaposed(p)) {
        MwToken at = p->token;
        left = mw_node_pair(p, N_OPERATE, at, left, parse_prefix(p));
        left->op = MW_MULTIPLY;
    }
    return left;
}

/* The level of the current token as an operator between two values, or 0. */
static int infix_level(MwParser *p)
{
    MwToken sign = p->token;
    if (sign.kind != T_OPERATOR || sign.symbol->level >= LEVEL_PREFIX)
        return 0;
    MwLevel level = sign.symbol->level;
    if (level == LEVEL_RANGE && p->mode.awaits_colon && sign.spaced)
        return 0;
    bool is_sign = sign.symbol->op == MW_ADD || sign.symbol->op == MW_SUBTRACT;
    if (is_sign && p->mode.spaces_separate && sign.spaced) {
        MwToken next = mw_parser_peek(p);
        if (!next.spaced && next.kind != T_NEWLINE)
            return 0;
    }
    return (int)level;
}

static MwNode *parse_range(MwParser *p, MwNode *start)
{
    MwNode *range = mw_node_add(p, mw_node_build(p, mw_build_range, p->token), start);
    while (range->count < 3 && infix_level(p) == LEVEL_RANGE) {
        MwToken colon = mw_parser_advance(p);
        MwTokenKind next = p->token.kind;
        if (next == T_NEWLINE || next == T_END_OF_TEXT || next == T_RETURN)
            mw_parser_refuse_colon(p, colon);
        if (next == T_CLOSE_SQUARE || next == T_COMMA)
            mw_unit_fail(p->unit, colon.start, "to go to the last entry, write v[2:end]",
                         "this range has no end");
        mw_node_add(p, range, parse_binary(p, LEVEL_SUM));
    }
    return range;
}

/* a < b < c is a < b && b < c, with b computed once. */
static MwNode *parse_comparison(MwParser *p, MwNode *left)
{
    MwToken sign = take_operator(p);
    MwNode *right = parse_binary(p, LEVEL_PIPE);
    if (infix_level(p) != LEVEL_COMPARE)
        return mw_parse_operator(p, sign, left, right);

    MwNode *let = NULL, **sides[] = {&left, &right};
    if (right->kind != N_NAME && right->kind != N_CONSTANT) {
        let = mw_node_new(p, N_LET, sign);
        for (size_t i = 0; i < 2; i++) {
            MwNode *name = mw_node_hidden_name(p, mw_node_token(*sides[i]));
            mw_node_add(p, let, mw_node_pair(p, N_BIND, sign, name, *sides[i]));
            *sides[i] = mw_node_again(p, name);
        }
    }
    mw_parser_descend(p);
    MwNode *rest = mw_parser_ascend(p, parse_comparison(p, mw_node_again(p, right)));
    bool dotted = sign.dotted || (rest->kind == N_LET ? rest->last : rest)->dotted;
    MwNode *first = mw_parse_operator(p, sign, left, right);
    MwNode *both = mw_node_pair(p, dotted ? N_OPERATE : N_AND, sign, first, rest);
    both->op = MW_AND;
    both->dotted = dotted;
    return let ? mw_node_add(p, let, both) : both;
}

static MwNode *parse_binary(MwParser *p, MwLevel least)
{
    MwNode *left = parse_coefficient(p);
    for (int level; (level = infix_level(p)) >= (int)least;) {
        if (level == LEVEL_RANGE) {
            left = parse_range(p, left);
        } else if (level == LEVEL_COMPARE) {
            left = parse_comparison(p, left);
        } else {
            /* && and || group to the right, so that their last operand may be any value. */
            MwToken sign = take_operator(p);
            mw_parser_descend(p);
            MwNode *right = parse_binary(p, (MwLevel)(level + (level > LEVEL_AND)));
            left = mw_parser_ascend(p, mw_parse_operator(p, sign, left, right));
        }
    }
    return left;
}

static MwNode *parse_choice(MwParser *p)
{
    MwNode *condition = parse_binary(p, LEVEL_OR);
    if (p->token.kind != T_QUESTION)
        return condition;
    MwNode *choice = mw_node_pair(p, N_IF, take_operator(p), condition, NULL);
    bool awaited = p->mode.awaits_colon;
    p->mode.awaits_colon = true;
    mw_node_add(p, choice, mw_parse_expression(p));
    p->mode.awaits_colon = awaited;
    if (!mw_parser_at_level(p, LEVEL_RANGE)) {
        if (mw_node_builds(choice->last, mw_build_range))
            mw_unit_fail(p->unit, choice->last->at, "write c ? a : b, with spaces",
                         "this colon makes a range, so the ? has no colon");
        mw_parser_unexpected(p, "the colon of c ? a : b");
    }
    take_operator(p);
    return mw_node_add(p, choice, mw_parse_expression(p));
}

/* a => b is the list (a, b). */
MwNode *mw_parse_value(MwParser *p)
{
    MwNode *left = parse_choice(p);
    if (p->token.kind != T_PAIR)
        return left;
    MwNode *pair = mw_node_add(p, mw_node_build(p, mw_build_list, take_operator(p)), left);
    mw_parser_descend(p);
    return mw_parser_ascend(p, mw_node_add(p, pair, mw_parse_value(p)));
}

static const char *hint_for_target(const MwParser *p, const MwNode *target, bool plain)
{
    const char *text = p->unit->text + target->span.start, *sign = p->unit->text + target->at;
    if (strncmp(text, "mw> ", 4) == 0 || strncmp(text, "julia> ", 7) == 0)
        return "leave out the prompt";
    if (target->kind == N_AND || target->kind == N_OR)
        return "put the assignment in parentheses, c && (x = 1); to compare, write ==";
    if (mw_node_builds(target, mw_build_vector) || mw_node_builds(target, mw_build_across))
        return "unpack without brackets: a, b = pair";
    if (target->kind == N_CALL)
        return "index with square brackets: v[i] = x";
    if (target->kind == N_OPERATE && target->count == 2 && target->last->kind == N_NAME &&
        sign[-1] != ' ' && (target->op == MW_SUBTRACT || target->last->at == target->at))
        return "a name starts with a letter, and goes on with letters, digits and _";
    return plain ? "to compare, write ==" : NULL;
}

static void check_target(MwParser *p, const MwNode *target, MwToken sign)
{
    if (target->kind == N_NAME || target->kind == N_INDEX || target->kind == N_FIELD)
        return;
    bool plain = sign.kind == T_ASSIGN && !sign.dotted;
    if (plain && mw_node_builds(target, mw_build_list)) {
        for (const MwNode *item = target->first; item; item = item->next)
            if (item->kind != N_SPREAD || item->next || item->first->kind != N_NAME)
                check_target(p, item, sign);
        return;
    }
    mw_unit_fail(p->unit, target->span.start, hint_for_target(p, target, plain),
                 "only a name, an entry or a field can be assigned to");
}

/* (; a, b) = r is a = r.a and b = r.b, with r computed once. */
static MwNode *unpack_by_name(MwParser *p, MwNode *fields, MwToken sign, MwNode *source)
{
    MwNode *holder = mw_node_hidden_name(p, mw_node_token(source));
    MwNode *steps = mw_node_new(p, N_BLOCK, sign);
    for (const MwNode *field = fields->first; field; field = field->next) {
        MwNode *name = field->first;
        if (field->kind != N_KEYWORD || name->at != field->at)
            check_target(p, fields, sign);
        MwNode *read =
            mw_node_pair(p, N_FIELD, mw_node_token(name), mw_node_again(p, holder), NULL);
        read->text = name->text;
        mw_node_add(p, steps, mw_node_pair(p, N_ASSIGN, sign, name, read));
    }
    mw_node_add(p, steps, mw_node_again(p, holder));
    return mw_node_pair(p, N_LET, sign, mw_node_pair(p, N_BIND, sign, holder, source), steps);
}

static bool is_product(const MwNode *node)
{
    return node->kind == N_OPERATE && node->op == MW_MULTIPLY && !node->dotted;
}

static bool is_text(const MwNode *node)
{
    return node->kind == N_STRING || mw_node_builds(node, mw_build_text) ||
           (node->kind == N_CALL && !node->dotted && node->first->kind == N_NAME &&
            strcmp(node->first->text, "string") == 0);
}

static bool is_spelt_alike(const MwParser *p, MwSourceSpan a, MwSourceSpan b)
{
    return a.end - a.start == b.end - b.start &&
           memcmp(p->unit->text + a.start, p->unit->text + b.start, a.end - a.start) == 0;
}

/* s = s * a * "b" becomes s = s * (a * "b"), so that s can grow in place. With a string among the
 * factors the product is a string or an error either way. A call of `string` is taken for one,
 * although the name may have been given another meaning. */
static MwNode *group_appended(MwParser *p, const MwNode *target, MwNode *product)
{
    MwNode *first = product, *parent = NULL;
    bool has_text = false;
    for (; is_product(first); first = first->first) {
        has_text |= is_text(first->last);
        if (!is_product(first->first))
            break;
        parent = first;
    }
    if (!parent || !has_text || !is_spelt_alike(p, target->span, first->first->span))
        return product;
    MwNode *head = first->first, *second = first->last;
    second->next = parent->last;
    parent->first = second;
    for (MwNode *link = product; link != second; link = link->first)
        link->span.start = second->span.start;
    MwNode *whole = mw_node_pair(p, N_OPERATE, mw_node_token(first), head, product);
    whole->op = MW_MULTIPLY;
    return whole;
}

static MwNode *parse_assignment(MwParser *p, MwNode *target, MwNode *(*parse_right)(MwParser *))
{
    if (p->token.kind != T_ASSIGN && p->token.kind != T_UPDATE)
        return target;
    MwToken sign = take_operator(p);
    if (sign.kind == T_ASSIGN && !sign.dotted && target->kind == N_CALL && !target->dotted)
        return mw_definition_from(p, target, parse_right(p));
    if (sign.kind == T_ASSIGN && !sign.dotted && target->kind == N_RECORD)
        return unpack_by_name(p, target, sign, parse_right(p));
    check_target(p, target, sign);
    MwNodeKind kind = sign.kind == T_ASSIGN ? N_ASSIGN : N_UPDATE;
    MwNode *source = parse_right(p);
    MwNode *node = mw_node_pair(p, kind, sign, target, group_appended(p, target, source));
    node->dotted = sign.dotted;
    if (kind == N_UPDATE)
        node->op = sign.symbol->op;
    return node;
}

MwNode *mw_parse_expression(MwParser *p)
{
    mw_parser_descend(p);
    return mw_parser_ascend(p, parse_assignment(p, mw_parse_value(p), mw_parse_expression));
}

static MwNode *parse_commas(MwParser *p)
{
    MwNode *first = mw_parse_value(p);
    if (p->token.kind != T_COMMA || p->mode.bracket)
        return first;
    MwNode *list = mw_node_add(p, mw_node_build(p, mw_build_list, p->token), first);
    while (p->token.kind == T_COMMA) {
        take_operator(p);
        if (p->token.kind == T_ASSIGN)
            break;
        MwNode *item = mw_parse_value(p);
        if (p->token.kind == T_ELLIPSIS)
            item = mw_node_pair(p, N_SPREAD, mw_parser_advance(p), item, NULL);
        mw_node_add(p, list, item);
    }
    return list;
}

MwNode *mw_parse_statement(MwParser *p)
{
    mw_parser_descend(p);
    return mw_parser_ascend(p, parse_assignment(p, parse_commas(p), mw_parse_statement));
}
