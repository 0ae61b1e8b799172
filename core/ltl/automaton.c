/* A tableau. With negations pushed down to the atoms, and the current letter known,
 *
 *     a U b  is  b, or a and next (a U b), put off;       a R b  is  b, and a or next (a R b).
 *
 * So each formula expands to a few choices of what must hold next. A choice that asks for all that
 * another does is dropped, which keeps conjunctions of fairness conditions to one state. */
#include "core/ltl/automaton.h"

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/linalg/bits.h"

enum { MOST_STATES = 1 << 16, MOST_FAIR = 31 };

/* Where most nodes have a letter of their own, each step of the search expands a state. */
enum {
    BASE_WORK = 100000000,
    WORK_A_CHOICE = 30,
    WORK_AN_EXPANSION = 5000,
    MOST_PAID_EXPANSIONS = 500000
};

typedef struct {
    MwObligations next, put_off;
} Choice;

/* A term in normal form: NOT is that of the atom `a`, and no F, G, W, -> or <-> is left. */
typedef struct {
    MwLtlTerm term;
    bool is_used, is_temporal;
    uint32_t obligation; /* Its number plus one, if a state can hold it. */
    size_t expansion;    /* The one that `choices` belongs to. */
    MwMoveRange choices;
} Node;

struct MwAutomaton {
    const MwKeyTable *letters;
    Node *nodes;
    size_t node_count;
    uint32_t node_of[MW_MOST_OBLIGATIONS];
    MwObligations implied[MW_MOST_OBLIGATIONS]; /* Those that expanding this one expands too. */
    size_t obligation_count;

    /* The nodes p and q of each strong fairness. Number j has the bits 2j + 1 and 2j + 2, and the
     * mask has the first of those. */
    uint32_t fair[MOST_FAIR][2];
    size_t fair_count;
    uint64_t fair_mask;

    MwKeyTable states, expanded; /* The latter has pairs of a state and a letter. */
    MwMoveRange *spans;          /* Of each such pair's moves. */
    MwMove *moves;
    size_t span_room, move_count, move_room;

    const uint64_t *letter; /* These are of the current expansion. */
    Choice *choices;
    size_t choice_count, choice_room;
    size_t work;
};

bool mw_automaton_refuse(MwError *err)
{
    mw_error_set(err, "the formula is too hard to check: its automaton grows too large");
    return mw_fail_hint(err, "check the parts of a conjunction one at a time");
}

/* --- Normal form --- */

typedef struct {
    MwAutomaton *automaton;
    const MwLtl *formula;
    uint32_t made[MW_LTL_MOST_TERMS][2]; /* A term's node, and its negation's, plus one. */
} Translation;

enum { TRUE_NODE, FALSE_NODE, NODES_A_TERM = 8, NO_NODE = INT32_MAX };

static uint32_t node(MwAutomaton *automaton, MwLtlOp op, uint32_t a, uint32_t b)
{
    for (uint32_t i = 0; i < automaton->node_count; i++) {
        MwLtlTerm term = automaton->nodes[i].term;
        if (term.op == op && term.a == a && term.b == b)
            return i;
    }
    Node *nodes = automaton->nodes;
    bool is_temporal = op == MW_LTL_AND || op == MW_LTL_OR
                           ? nodes[a].is_temporal || nodes[b].is_temporal
                           : op > MW_LTL_NOT;
    nodes[automaton->node_count] = (Node){{op, a, b}, .is_temporal = is_temporal};
    return (uint32_t)automaton->node_count++;
}

/* The operand of F or G, as `op` is U or R; or else NO_NODE. */
static uint32_t operand_of(const MwAutomaton *au, MwLtlOp op, uint32_t i)
{
    MwLtlTerm term = i == NO_NODE ? (MwLtlTerm){0} : au->nodes[i].term;
    return term.op == op && term.a == (op == MW_LTL_UNTIL ? TRUE_NODE : FALSE_NODE) ? term.b
                                                                                    : NO_NODE;
}

/* F a ∨ F b is F(a ∨ b), G F a ∨ G F b is G F(a ∨ b), and F G a ∧ F G b is F G(a ∧ b). The right
 * sides leave no choice to make, so weak fairness costs no states, however it is written. */
static uint32_t join(MwAutomaton *au, MwLtlOp op, uint32_t a, uint32_t b)
{
    bool is_or = op == MW_LTL_OR;
    MwLtlOp inner = is_or ? MW_LTL_UNTIL : MW_LTL_RELEASE;
    MwLtlOp outer = is_or ? MW_LTL_RELEASE : MW_LTL_UNTIL;
    uint32_t x = operand_of(au, inner, operand_of(au, outer, a));
    uint32_t y = operand_of(au, inner, operand_of(au, outer, b));
    uint32_t yes = is_or ? TRUE_NODE : FALSE_NODE, no = is_or ? FALSE_NODE : TRUE_NODE;
    if (x != NO_NODE && y != NO_NODE)
        return node(au, outer, no, node(au, inner, yes, node(au, op, x, y)));
    x = operand_of(au, inner, a);
    y = operand_of(au, inner, b);
    return is_or && x != NO_NODE && y != NO_NODE ? node(au, inner, yes, node(au, op, x, y))
                                                 : node(au, op, a, b);
}

static uint32_t translate(Translation *t, uint32_t place, bool negated);

static uint32_t translate_anew(Translation *t, MwLtlTerm term, bool negated)
{
    MwAutomaton *au = t->automaton;
    MwLtlOp both = negated ? MW_LTL_OR : MW_LTL_AND, either = negated ? MW_LTL_AND : MW_LTL_OR;
    MwLtlOp until = negated ? MW_LTL_RELEASE : MW_LTL_UNTIL;
    MwLtlOp release = negated ? MW_LTL_UNTIL : MW_LTL_RELEASE;
    uint32_t yes = negated ? FALSE_NODE : TRUE_NODE, no = negated ? TRUE_NODE : FALSE_NODE;
    bool flips = term.op == MW_LTL_NOT || term.op == MW_LTL_IMPLIES;
    uint32_t a = term.op >= MW_LTL_NOT ? translate(t, term.a, negated != flips) : 0;
    uint32_t b = term.op >= MW_LTL_UNTIL ? translate(t, term.b, negated) : 0;
    switch (term.op) {
    case MW_LTL_TRUE:
        return yes;
    case MW_LTL_FALSE:
        return no;
    case MW_LTL_ATOM:
        return node(au, negated ? MW_LTL_NOT : MW_LTL_ATOM, term.a, 0);
    case MW_LTL_NOT:
        return a;
    case MW_LTL_NEXT:
        return node(au, MW_LTL_NEXT, a, 0);
    case MW_LTL_FINALLY:
        return node(au, until, yes, a);
    case MW_LTL_GLOBALLY:
        return node(au, release, no, a);
    case MW_LTL_UNTIL:
        return node(au, until, a, b);
    case MW_LTL_RELEASE:
        return node(au, release, a, b);
    case MW_LTL_WEAK_UNTIL:
        return node(au, release, b, node(au, either, a, b));
    case MW_LTL_AND:
        return join(au, both, a, b);
    case MW_LTL_IFF: {
        uint32_t not_a = translate(t, term.a, !negated), not_b = translate(t, term.b, !negated);
        return node(au, either, node(au, both, a, b), node(au, both, not_a, not_b));
    }
    default:
        return join(au, either, a, b);
    }
}

static uint32_t translate(Translation *t, uint32_t place, bool negated)
{
    if (!t->made[place][negated])
        t->made[place][negated] = 1 + translate_anew(t, t->formula->terms[place], negated);
    return t->made[place][negated] - 1;
}

static bool take_fairness(MwAutomaton *au, uint32_t stable, uint32_t recurring)
{
    uint32_t p = operand_of(au, MW_LTL_RELEASE, operand_of(au, MW_LTL_UNTIL, stable));
    uint32_t q = operand_of(au, MW_LTL_UNTIL, operand_of(au, MW_LTL_RELEASE, recurring));
    if (p == NO_NODE || q == NO_NODE || au->nodes[p].is_temporal || au->nodes[q].is_temporal ||
        au->fair_count == MOST_FAIR)
        return false;
    au->fair_mask |= (uint64_t)2 << 2 * au->fair_count;
    au->fair[au->fair_count][0] = p;
    au->fair[au->fair_count++][1] = q;
    return true;
}

/* What is left of a conjunction without its conditions of strong fairness. */
static uint32_t peel(MwAutomaton *au, uint32_t i)
{
    MwLtlTerm term = au->nodes[i].term;
    if (term.op == MW_LTL_OR)
        return take_fairness(au, term.a, term.b) || take_fairness(au, term.b, term.a) ? TRUE_NODE
                                                                                      : i;
    if (term.op != MW_LTL_AND)
        return i;
    uint32_t a = peel(au, term.a);
    return node(au, MW_LTL_AND, a, peel(au, term.b));
}

static bool make_obligation(MwAutomaton *au, uint32_t i, MwError *err)
{
    if (au->nodes[i].obligation)
        return true;
    if (au->obligation_count == MW_MOST_OBLIGATIONS)
        return mw_fail(err, "the formula is too large to check: it has more than %d temporal parts",
                       MW_MOST_OBLIGATIONS - 1);
    au->node_of[au->obligation_count++] = i;
    au->nodes[i].obligation = (uint32_t)au->obligation_count;
    return true;
}

/* Adds the obligations that are expanded whenever this node is. */
static void add_implied(MwAutomaton *au, uint32_t i, MwObligations *implied, size_t mark)
{
    MwLtlTerm term = au->nodes[i].term;
    if (term.op != MW_LTL_AND && term.op != MW_LTL_RELEASE)
        return;
    uint32_t parts[] = {term.b, term.op == MW_LTL_AND ? term.a : term.b};
    for (size_t k = 0; k < MW_COUNT(parts); k++) {
        Node *part = &au->nodes[parts[k]];
        if (part->expansion == mark)
            continue;
        part->expansion = mark;
        if (part->obligation)
            mw_bits_put(implied->bits, part->obligation - 1, true);
        add_implied(au, parts[k], implied, mark);
    }
}

static bool prepare(MwAutomaton *au, Translation *t, MwError *err)
{
    node(au, MW_LTL_TRUE, 0, 0);
    node(au, MW_LTL_FALSE, 0, 0);
    uint32_t root = peel(au, translate(t, (uint32_t)t->formula->count - 1, true));
    bool ok = make_obligation(au, root, err);
    au->obligation_count += 2 * au->fair_count;
    au->nodes[root].is_used = true;
    for (uint32_t i = root; ok && i > FALSE_NODE; i--) {
        MwLtlTerm term = au->nodes[i].term;
        if (!au->nodes[i].is_used || term.op <= MW_LTL_NOT)
            continue;
        au->nodes[term.a].is_used = au->nodes[term.b].is_used = true;
        if (term.op == MW_LTL_NEXT || term.op == MW_LTL_UNTIL || term.op == MW_LTL_RELEASE)
            ok = make_obligation(au, term.op == MW_LTL_NEXT ? term.a : i, err);
    }
    for (size_t k = 0; ok && k < au->obligation_count; k++)
        add_implied(au, au->node_of[k], &au->implied[k], SIZE_MAX - k);
    return ok && mw_key_add(&au->states, (MwObligations){{1}}.bits, err) != MW_NO_KEY;
}

MwAutomaton *mw_automaton_new(const MwLtl *formula, const MwKeyTable *letters, MwError *err)
{
    MwAutomaton *au = mw_alloc(1, sizeof *au, err);
    Translation *t = au ? mw_alloc(1, sizeof *t, err) : NULL;
    if (t) {
        t->automaton = au;
        t->formula = formula;
        au->letters = letters;
        au->states.width = MW_OBLIGATION_WORDS;
        au->expanded.width = 1;
        au->nodes = mw_alloc(NODES_A_TERM * formula->count + 2, sizeof *au->nodes, err);
    }
    bool ok = t && au->nodes && prepare(au, t, err);
    mw_free(t);
    if (ok)
        return au;
    mw_automaton_free(au);
    return NULL;
}

void mw_automaton_free(MwAutomaton *automaton)
{
    if (!automaton)
        return;
    mw_key_table_free(&automaton->states);
    mw_key_table_free(&automaton->expanded);
    mw_free(automaton->nodes);
    mw_free(automaton->spans);
    mw_free(automaton->moves);
    mw_free(automaton->choices);
    mw_free(automaton);
}

/* --- Choices. A new list of them is always the last in the array. --- */

static bool asks_no_more(const Choice *a, const Choice *b)
{
    uint64_t more = 0;
    for (size_t w = 0; w < MW_OBLIGATION_WORDS; w++)
        more |= (a->next.bits[w] & ~b->next.bits[w]) | (a->put_off.bits[w] & ~b->put_off.bits[w]);
    return !more;
}

static MwMoveRange new_list(const MwAutomaton *au)
{
    return (MwMoveRange){(uint32_t)au->choice_count, (uint32_t)au->choice_count};
}

static bool offer(MwAutomaton *au, MwMoveRange *list, Choice choice, MwError *err)
{
    au->work += WORK_A_CHOICE + list->end - list->first;
    size_t expansions = mw_size_min(au->expanded.index.count, MOST_PAID_EXPANSIONS);
    if (au->work > BASE_WORK + WORK_AN_EXPANSION * (au->letters->index.count + expansions))
        return mw_automaton_refuse(err);
    for (size_t i = list->first; i < list->end; i++)
        if (asks_no_more(&au->choices[i], &choice))
            return true;
    for (size_t i = list->end; i-- > list->first;)
        if (asks_no_more(&choice, &au->choices[i]))
            au->choices[i] = au->choices[--list->end];
    if (!MW_RESERVE(au->choices, au->choice_room, (size_t)list->end + 1, err))
        return false;
    au->choices[list->end++] = choice;
    au->choice_count = list->end;
    return mw_interrupt_check(err);
}

static bool either_of(MwAutomaton *au, MwMoveRange a, MwMoveRange b, MwMoveRange *list,
                      MwError *err)
{
    bool ok = true;
    *list = new_list(au);
    for (size_t i = a.first; ok && i < a.end; i++)
        ok = offer(au, list, au->choices[i], err);
    for (size_t i = b.first; ok && i < b.end; i++)
        ok = offer(au, list, au->choices[i], err);
    return ok;
}

static bool both_of(MwAutomaton *au, MwMoveRange a, MwMoveRange b, MwMoveRange *list, MwError *err)
{
    *list = new_list(au);
    for (size_t i = a.first; i < a.end; i++)
        for (size_t j = b.first; j < b.end; j++) {
            Choice choice = au->choices[i];
            for (size_t w = 0; w < MW_OBLIGATION_WORDS; w++) {
                choice.next.bits[w] |= au->choices[j].next.bits[w];
                choice.put_off.bits[w] |= au->choices[j].put_off.bits[w];
            }
            if (!offer(au, list, choice, err))
                return false;
        }
    return true;
}

/* The one choice that this node holds next. */
static bool later(MwAutomaton *au, uint32_t i, bool put_off, MwMoveRange *list, MwError *err)
{
    Choice choice = {0};
    mw_bits_put(choice.next.bits, au->nodes[i].obligation - 1, true);
    if (put_off)
        choice.put_off = choice.next;
    *list = new_list(au);
    return offer(au, list, choice, err);
}

/* The first choice of an expansion asks for nothing. */
static MwMoveRange truth(bool holds)
{
    return (MwMoveRange){0, holds};
}

static bool expand(MwAutomaton *au, uint32_t i, MwError *err)
{
    Node *self = &au->nodes[i];
    MwLtlTerm term = self->term;
    if (self->expansion == au->expanded.index.count)
        return true;
    self->expansion = au->expanded.index.count;
    if (term.op <= MW_LTL_FALSE || term.op == MW_LTL_ATOM || term.op == MW_LTL_NOT) {
        bool holds = term.op <= MW_LTL_FALSE || mw_bits_get(au->letter, term.a);
        self->choices = truth(holds == (term.op == MW_LTL_TRUE || term.op == MW_LTL_ATOM));
        return true;
    }
    if (term.op == MW_LTL_NEXT)
        return later(au, term.a, false, &self->choices, err);
    if (!expand(au, term.a, err) || !expand(au, term.b, err))
        return false;
    MwMoveRange a = au->nodes[term.a].choices, b = au->nodes[term.b].choices, next;
    if (term.op == MW_LTL_UNTIL &&
        !(later(au, i, true, &next, err) && both_of(au, a, next, &a, err)))
        return false;
    if (term.op == MW_LTL_RELEASE &&
        !(later(au, i, false, &next, err) && either_of(au, a, next, &a, err)))
        return false;
    bool needs_both = term.op == MW_LTL_AND || term.op == MW_LTL_RELEASE;
    return (needs_both ? both_of : either_of)(au, a, b, &self->choices, err);
}

/* --- Moves --- */

static bool find_fair_bits(MwAutomaton *au, uint64_t *bits, MwError *err)
{
    for (size_t j = 0; j < au->fair_count; j++) {
        const Node *p = &au->nodes[au->fair[j][0]], *q = &au->nodes[au->fair[j][1]];
        if (!expand(au, au->fair[j][0], err) || !expand(au, au->fair[j][1], err))
            return false;
        *bits |= (uint64_t)(q->choices.first == q->choices.end) << (2 * j + 1);
        *bits |= (uint64_t)(p->choices.first < p->choices.end) << (2 * j + 2);
    }
    return true;
}

static bool add_move(MwAutomaton *au, const Choice *choice, MwError *err)
{
    MwObligations next = choice->next;
    for (size_t k = 0; k < au->obligation_count; k++)
        if (mw_bits_get(choice->next.bits, k))
            for (size_t w = 0; w < MW_OBLIGATION_WORDS; w++)
                next.bits[w] &= ~au->implied[k].bits[w];
    uint32_t target = mw_key_add(&au->states, next.bits, err);
    if (target == MW_NO_KEY || !MW_RESERVE(au->moves, au->move_room, au->move_count + 1, err))
        return false;
    au->moves[au->move_count++] = (MwMove){choice->put_off, target};
    return target < MOST_STATES || mw_automaton_refuse(err);
}

static bool add_moves(MwAutomaton *au, uint32_t state, MwMoveRange *moves, MwError *err)
{
    MwMoveRange all = {0, 0};
    au->choice_count = 0;
    bool ok = offer(au, &all, (Choice){0}, err);
    for (size_t k = 0; ok && k < au->obligation_count; k++)
        if (mw_bits_get(mw_key_at(&au->states, state), k))
            ok = expand(au, au->node_of[k], err) &&
                 both_of(au, all, au->nodes[au->node_of[k]].choices, &all, err);
    moves->first = (uint32_t)au->move_count;
    uint64_t fair_bits = 0;
    ok = ok && find_fair_bits(au, &fair_bits, err);
    for (size_t i = all.first; ok && i < all.end; i++) {
        Choice choice = au->choices[i];
        choice.put_off.bits[0] |= fair_bits;
        ok = add_move(au, &choice, err);
    }
    moves->end = (uint32_t)au->move_count;
    return ok;
}

bool mw_automaton_moves(MwAutomaton *automaton, uint32_t state, uint32_t letter, MwMoveRange *moves,
                        MwError *err)
{
    MwAutomaton *au = automaton;
    size_t known = au->expanded.index.count;
    uint32_t pair = mw_key_add(&au->expanded, &(uint64_t){(uint64_t)state << 32 | letter}, err);
    if (pair == MW_NO_KEY)
        return false;
    au->letter = mw_key_at(au->letters, letter);
    if (pair == known && !(MW_RESERVE(au->spans, au->span_room, known + 1, err) &&
                           add_moves(au, state, &au->spans[pair], err)))
        return false;
    *moves = au->spans[pair];
    return true;
}

const MwMove *mw_automaton_move(const MwAutomaton *automaton, uint32_t move)
{
    return &automaton->moves[move];
}

/* --- Acceptance --- */

static bool puts_off_an_until(const MwAutomaton *au, const MwObligations *shared)
{
    uint64_t untils = shared->bits[0] & ~(3 * au->fair_mask);
    for (size_t w = 1; w < MW_OBLIGATION_WORDS; w++)
        untils |= shared->bits[w];
    return untils;
}

/* Where q never holds, p must always. */
uint64_t mw_automaton_demands(const MwAutomaton *automaton, const MwObligations *shared)
{
    uint64_t lacking = (shared->bits[0] & automaton->fair_mask) << 1 & ~shared->bits[0];
    return puts_off_an_until(automaton, shared) ? 0 : lacking;
}

bool mw_automaton_accepts(const MwAutomaton *automaton, const MwObligations *shared)
{
    return !puts_off_an_until(automaton, shared) && !mw_automaton_demands(automaton, shared);
}

MwObligations mw_automaton_owed(const MwAutomaton *automaton, const MwObligations *shared)
{
    MwObligations owed;
    for (size_t w = 0; w < MW_OBLIGATION_WORDS; w++)
        owed.bits[w] = ~shared->bits[w];
    owed.bits[0] &= ~(automaton->fair_mask << 1);
    return owed;
}
