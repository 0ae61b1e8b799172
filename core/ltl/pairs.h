/* Numbers the pairs of a node and a state of the automaton, in the order of their coming. A search
 * waits mostly on the cache, so a node's first few pairs lie beside what else it needs of it. */
#ifndef MW_LTL_PAIRS_H
#define MW_LTL_PAIRS_H

#include "core/ltl/keys.h"

enum { MW_PAIRS_AT_HAND = 4 };

typedef struct {
    uint32_t node, state; /* A state is below 2¹⁶. */
} MwPair;

typedef struct {
    uint32_t first_arc, letter;         /* The search's own. */
    uint32_t numbers[MW_PAIRS_AT_HAND]; /* Plus one, and 0 after the last. */
    uint16_t states[MW_PAIRS_AT_HAND];
} MwPairPlace;

typedef struct {
    MwPair *pairs; /* By number. */
    size_t count, room;
    MwPairPlace *places; /* By node, and one more. */
    MwKeyTable others;
    uint32_t *other_numbers;
    size_t other_room;
} MwPairTable;

/* With every place zeroed. Free them even after a failure. */
bool mw_pairs_init(MwPairTable *pairs, size_t nodes, MwError *err);
void mw_pairs_free(MwPairTable *pairs);

uint32_t mw_pairs_find_other(const MwPairTable *pairs, MwPair pair);

/* A pair's number, or MW_NO_KEY. */
static inline uint32_t mw_pairs_find(const MwPairTable *pairs, MwPair pair)
{
    const MwPairPlace *place = &pairs->places[pair.node];
    for (size_t i = 0; i < MW_PAIRS_AT_HAND; i++)
        if (!place->numbers[i] || place->states[i] == pair.state)
            return place->numbers[i] - 1;
    return mw_pairs_find_other(pairs, pair);
}

/* Gives a pair the next number, in place of any that it had. */
bool mw_pairs_add(MwPairTable *pairs, MwPair pair, MwError *err);

#endif
