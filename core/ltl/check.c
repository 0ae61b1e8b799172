/* A depth-first search of the product of the model with the automaton, which merges components as
 * cycles close (Couvreur's algorithm). A component whose moves have no until that they all put off
 * holds a counterexample, and breadth-first searches then find a short one. One that lacks
 * only strong fairness is searched again without the pairs that are to blame. */
#include "core/ltl/check.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/ltl/automaton.h"
#include "core/ltl/pairs.h"

enum { BASE_PAIRS = 1 << 22, PAIRS_A_NODE = 64 };

/* A place among the successors of a pair. */
typedef struct {
    uint32_t pair, node;
    uint32_t first_arc, arc, end_arc;
    MwMoveRange moves; /* The first is the current one. */
} Cursor;

/* A pair is closed once its component is complete, unless it is due to be searched again. */
enum { OPEN, CLOSED, DUE };

/* An open component: the open pairs from `pair` up to the next root. */
typedef struct {
    MwObligations put_off; /* By every move within it. */
    uint32_t pair, entry;  /* The move that led to it. */
} Root;

typedef struct {
    const MwLtlModel *model;
    const MwAdjacency *adjacency;
    MwAutomaton *automaton;
    MwKeyTable letters;
    MwPairTable pairs;

    uint8_t *stages; /* Of each pair. */
    size_t reviewed; /* No pair before this is due. */
    uint32_t *open;
    Cursor *stack;
    Root *roots;
    size_t stage_room, open_count, open_room, depth, stack_room, root_count, root_room;

    uint32_t *parent, *queue; /* For the breadth-first searches. */
} Search;

static uint32_t node_of(const Search *s, uint32_t pair)
{
    return s->pairs.pairs[pair].node;
}

static MwObligations everything(void)
{
    MwObligations all;
    memset(&all, 0xff, sizeof all);
    return all;
}

/* Keeps in `a` what is in `b` too, and tells whether anything is left. */
static bool intersect(MwObligations *a, const MwObligations *b)
{
    uint64_t left = 0;
    for (size_t w = 0; w < MW_OBLIGATION_WORDS; w++)
        left |= a->bits[w] &= b->bits[w];
    return left;
}

static const MwObligations *put_off_by(const Search *s, uint32_t move)
{
    return &mw_automaton_move(s->automaton, move)->put_off;
}

static bool open_cursor(Search *s, uint32_t pair, Cursor *cursor, MwError *err)
{
    MwPair key = s->pairs.pairs[pair];
    const MwPairPlace *place = &s->pairs.places[key.node];
    *cursor = (Cursor){pair, key.node, place->first_arc, place->first_arc, place[1].first_arc, {0}};
    for (size_t a = cursor->arc; a < cursor->end_arc; a++)
        __builtin_prefetch(&s->pairs.places[s->adjacency->arcs[a].node]);
    return mw_interrupt_check(err) &&
           mw_automaton_moves(s->automaton, key.state, place->letter, &cursor->moves, err);
}

/* Gives the next successor and the move to it, or false after the last. */
MW_INLINE bool next_successor(const Search *s, Cursor *cursor, MwPair *key, uint32_t *move)
{
    if (cursor->moves.first == cursor->moves.end)
        return false;
    bool stuck = cursor->first_arc == cursor->end_arc;
    *move = cursor->moves.first;
    *key = (MwPair){stuck ? cursor->node : s->adjacency->arcs[cursor->arc].node,
                    mw_automaton_move(s->automaton, *move)->target};
    if (++cursor->arc >= cursor->end_arc) {
        cursor->arc = cursor->first_arc;
        cursor->moves.first++;
    }
    return true;
}

/* --- The search for an accepting component --- */

static bool enter(Search *s, MwPair key, uint32_t move, MwError *err)
{
    uint32_t pair = (uint32_t)s->pairs.count;
    if (pair > BASE_PAIRS + PAIRS_A_NODE * s->model->graph->nodes)
        return mw_automaton_refuse(err);
    if (!mw_pairs_add(&s->pairs, key, err) ||
        !MW_RESERVE(s->stages, s->stage_room, (size_t)pair + 1, err) ||
        !MW_RESERVE(s->open, s->open_room, s->open_count + 1, err) ||
        !MW_RESERVE(s->stack, s->stack_room, s->depth + 1, err) ||
        !MW_RESERVE(s->roots, s->root_room, s->root_count + 1, err))
        return false;
    s->stages[pair] = OPEN;
    s->open[s->open_count++] = pair;
    s->roots[s->root_count++] = (Root){everything(), pair, move};
    return open_cursor(s, pair, &s->stack[s->depth++], err);
}

static bool leave(Search *s, MwError *err)
{
    uint32_t first = s->stack[--s->depth].pair;
    if (s->roots[s->root_count - 1].pair != first)
        return true;
    uint64_t demands = mw_automaton_demands(s->automaton, &s->roots[--s->root_count].put_off);
    while (s->open_count && s->open[s->open_count - 1] >= first) {
        uint32_t pair = s->open[--s->open_count];
        Cursor cursor;
        if (demands && !open_cursor(s, pair, &cursor, err))
            return false;
        bool stays = demands && !(demands & ~put_off_by(s, cursor.moves.first)->bits[0]);
        s->stages[pair] = stays ? DUE : CLOSED;
    }
    return true;
}

/* A move has led back to an open pair. Tells whether the merged component accepts. */
static bool close_cycle(Search *s, uint32_t pair, uint32_t move)
{
    MwObligations put_off = *put_off_by(s, move);
    for (; s->roots[s->root_count - 1].pair > pair; s->root_count--) {
        const Root *root = &s->roots[s->root_count - 1];
        intersect(&put_off, &root->put_off);
        intersect(&put_off, put_off_by(s, root->entry));
    }
    MwObligations *shared = &s->roots[s->root_count - 1].put_off;
    intersect(shared, &put_off);
    return mw_automaton_accepts(s->automaton, shared);
}

/* Leaves the accepting component, if there is one, as the last root. */
static bool explore(Search *s, MwPair key, MwError *err)
{
    for (uint32_t move = 0;;) {
        uint32_t pair = mw_pairs_find(&s->pairs, key);
        if (!mw_interrupt_check(err))
            return false;
        if (pair == MW_NO_KEY || s->stages[pair] == DUE) {
            if (!enter(s, key, move, err))
                return false;
        } else if (s->stages[pair] == OPEN && close_cycle(s, pair, move)) {
            return true;
        }
        while (s->depth && !mw_interrupted &&
               !next_successor(s, &s->stack[s->depth - 1], &key, &move))
            if (!leave(s, err))
                return false;
        if (!s->depth)
            return true;
    }
}

/* A pair that is searched again gets a new number, so one pass meets all that fall due. */
static bool explore_all(Search *s, uint32_t start, MwError *err)
{
    bool ok = explore(s, (MwPair){start, 0}, err);
    for (; ok && !s->depth && s->reviewed < s->pairs.count; s->reviewed++)
        ok = s->stages[s->reviewed] != DUE || explore(s, s->pairs.pairs[s->reviewed], err);
    return ok;
}

/* --- The counterexample --- */

static bool is_inside(const Search *s, uint32_t pair)
{
    return s->stages[pair] == OPEN && pair >= s->roots[s->root_count - 1].pair;
}

/* What ends a leg of the lasso: entering the component; within it, a move that fulfils one of
 * `owed`; or, when nothing is owed, coming home. */
typedef struct {
    bool entering, owes;
    MwObligations owed;
    uint32_t home;
} Leg;

static bool ends_leg(const Search *s, Leg *leg, uint32_t pair, uint32_t move)
{
    if (leg->entering || !leg->owes)
        return leg->entering ? is_inside(s, pair) : pair == leg->home;
    MwObligations before = leg->owed;
    leg->owes = intersect(&leg->owed, put_off_by(s, move));
    return memcmp(&before, &leg->owed, sizeof before) != 0;
}

/* Adds the nodes from the root of the breadth-first tree down to this pair. */
static bool append_branch(const Search *s, uint32_t last, MwLasso *lasso, MwError *err)
{
    size_t end = lasso->count + 1;
    for (uint32_t pair = last; s->parent[pair] != pair && !mw_interrupted; pair = s->parent[pair])
        end++;
    if (!MW_RESERVE(lasso->nodes, lasso->room, end, err))
        return false;
    for (size_t i = end; i-- > lasso->count && !mw_interrupted; last = s->parent[last])
        lasso->nodes[i] = node_of(s, last);
    lasso->count = end;
    return mw_interrupt_check(err);
}

/* Walks a shortest leg from *at, adds all its nodes but the last, and moves *at there. */
static bool walk_leg(Search *s, Leg *leg, uint32_t *at, MwLasso *lasso, MwError *err)
{
    memset(s->parent, 0xff, s->pairs.count * sizeof *s->parent);
    s->queue[0] = s->parent[*at] = *at;
    for (size_t i = 0, end = 1; i < end; i++) {
        Cursor cursor;
        MwPair key;
        if (!open_cursor(s, s->queue[i], &cursor, err))
            return false;
        for (uint32_t move; next_successor(s, &cursor, &key, &move);) {
            uint32_t pair = mw_pairs_find(&s->pairs, key);
            if (pair == MW_NO_KEY || !(leg->entering || is_inside(s, pair)))
                continue;
            if (ends_leg(s, leg, pair, move)) {
                *at = pair;
                return append_branch(s, cursor.pair, lasso, err);
            }
            if (s->parent[pair] == MW_NO_KEY) {
                s->parent[pair] = cursor.pair;
                s->queue[end++] = pair;
            }
        }
    }
    return mw_fail(err, "internal error: an accepting component has no accepting cycle");
}

/* Writes the same infinite path with the shortest cycle, and then the shortest prefix. */
static void shorten(MwLasso *lasso)
{
    const uint32_t *cycle = lasso->nodes + lasso->loop;
    size_t length = lasso->count - lasso->loop, period = 1;
    while (length % period || memcmp(cycle, cycle + period, (length - period) * sizeof *cycle) != 0)
        period++;
    while (lasso->loop && lasso->nodes[lasso->loop - 1] == lasso->nodes[lasso->loop + period - 1])
        lasso->loop--;
    lasso->count = lasso->loop + period;
}

static bool find_lasso(Search *s, uint32_t start, MwLasso *lasso, MwError *err)
{
    uint32_t at = mw_pairs_find(&s->pairs, (MwPair){start, 0});
    if (!(s->parent = mw_alloc(s->pairs.count, sizeof *s->parent, err)) ||
        !(s->queue = mw_alloc(s->pairs.count, sizeof *s->queue, err)) ||
        !(is_inside(s, at) || walk_leg(s, &(Leg){.entering = true}, &at, lasso, err)))
        return false;
    lasso->loop = lasso->count;
    const MwObligations *shared = &s->roots[s->root_count - 1].put_off;
    Leg leg = {.owes = true, .owed = mw_automaton_owed(s->automaton, shared), .home = at};
    while (leg.owes || at != leg.home)
        if (!walk_leg(s, &leg, &at, lasso, err))
            return false;
    shorten(lasso);
    return true;
}

/* --- The whole --- */

static bool prepare(Search *s, const MwLtl *formula, MwError *err)
{
    const MwGraph *graph = s->model->graph;
    if (!(s->adjacency = mw_graph_arcs(graph, MW_OUTWARD, err)) ||
        !mw_pairs_init(&s->pairs, graph->nodes, err))
        return false;
    for (size_t v = 0; v < graph->nodes; v++) {
        s->pairs.places[v + 1].first_arc = s->adjacency->start[v + 1];
        s->pairs.places[v].letter = mw_key_add(&s->letters, mw_model_atoms(s->model, v), err);
        if (s->pairs.places[v].letter == MW_NO_KEY || !mw_interrupt_check(err))
            return false;
    }
    return (s->automaton = mw_automaton_new(formula, &s->letters, err));
}

bool mw_model_check(const MwLtlModel *model, const MwLtl *formula, MwLasso *lasso, size_t *visited,
                    MwError *err)
{
    Search s = {.model = model, .letters.width = model->words};
    bool ok = prepare(&s, formula, err);
    for (size_t i = 0; ok && !s.depth && i < model->start_count; i++)
        ok = explore_all(&s, model->starts[i], err) &&
             (!s.depth || (find_lasso(&s, model->starts[i], lasso, err) &&
                           mw_lasso_replay(model, formula, lasso, err)));
    *visited = s.pairs.count;
    mw_automaton_free(s.automaton);
    mw_key_table_free(&s.letters);
    mw_pairs_free(&s.pairs);
    void *arrays[] = {s.stages, s.open, s.stack, s.roots, s.parent, s.queue};
    for (size_t i = 0; i < MW_COUNT(arrays); i++)
        mw_free(arrays[i]);
    return ok;
}
