/* The Büchi automaton of a formula's negation, built only as far as a search asks for it.
 *
 * A state is a set of obligations, which must hold from the current node on; the first is state 0.
 * A move may put off some untils. A run is accepted if it puts off none of them for ever.
 *
 * Strong fairness, F G p ∨ G F q with no time within p and q, would double the states each time. So
 * it is a condition on cycles instead (Streett's), and has two bits of `put_off`: that the move's
 * letter lacks q, and that it has p. */
#ifndef MW_LTL_AUTOMATON_H
#define MW_LTL_AUTOMATON_H

#include "core/ltl/formula.h"
#include "core/ltl/keys.h"

enum { MW_OBLIGATION_WORDS = 4, MW_MOST_OBLIGATIONS = 64 * MW_OBLIGATION_WORDS };

typedef struct {
    uint64_t bits[MW_OBLIGATION_WORDS];
} MwObligations;

typedef struct {
    MwObligations put_off;
    uint32_t target;
} MwMove;

typedef struct {
    uint32_t first, end;
} MwMoveRange;

typedef struct MwAutomaton MwAutomaton;

/* `letters` holds the sets of atoms that it will read, and is borrowed. */
MwAutomaton *mw_automaton_new(const MwLtl *formula, const MwKeyTable *letters, MwError *err);
void mw_automaton_free(MwAutomaton *automaton);

/* The numbers of the moves from a state on a letter. Fails if the automaton grows too large. */
bool mw_automaton_moves(MwAutomaton *automaton, uint32_t state, uint32_t letter, MwMoveRange *moves,
                        MwError *err);

/* It lasts until moves are next asked for. */
const MwMove *mw_automaton_move(const MwAutomaton *automaton, uint32_t move);

/* These judge a strongly connected set of moves by the bits of `put_off` that they all have. If it
 * does not accept, a part of it still may, whose moves all have the bits of the first word that are
 * demanded. With none demanded, no part does. */
bool mw_automaton_accepts(const MwAutomaton *automaton, const MwObligations *shared);
uint64_t mw_automaton_demands(const MwAutomaton *automaton, const MwObligations *shared);

/* The bits that a cycle in an accepting set must each clear at some move. */
MwObligations mw_automaton_owed(const MwAutomaton *automaton, const MwObligations *shared);

/* Says that the formula is too hard. Always false. */
bool mw_automaton_refuse(MwError *err);

#endif
