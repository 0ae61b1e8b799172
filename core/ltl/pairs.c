#include "core/ltl/pairs.h"

#include "core/base/interrupt.h"
#include "core/base/memory.h"

static uint64_t key_of(MwPair pair)
{
    return (uint64_t)pair.state << 32 | pair.node;
}

bool mw_pairs_init(MwPairTable *pairs, size_t nodes, MwError *err)
{
    *pairs = (MwPairTable){.others.width = 1};
    if (!(pairs->places = mw_alloc_aligned(nodes + 1, sizeof *pairs->places, err)))
        return false;
    for (size_t v = 0; v <= nodes && !mw_interrupted; v++)
        pairs->places[v] = (MwPairPlace){0};
    return mw_interrupt_check(err);
}

void mw_pairs_free(MwPairTable *pairs)
{
    mw_free(pairs->pairs);
    mw_free(pairs->places);
    mw_key_table_free(&pairs->others);
    mw_free(pairs->other_numbers);
}

uint32_t mw_pairs_find_other(const MwPairTable *pairs, MwPair pair)
{
    uint32_t other = mw_key_find(&pairs->others, &(uint64_t){key_of(pair)});
    return other == MW_NO_KEY ? MW_NO_KEY : pairs->other_numbers[other];
}

bool mw_pairs_add(MwPairTable *pairs, MwPair pair, MwError *err)
{
    uint32_t number = (uint32_t)pairs->count;
    if (number == MW_NO_KEY - 1)
        return mw_fail(err, "the search has more states than can be numbered");
    if (!MW_RESERVE(pairs->pairs, pairs->room, pairs->count + 1, err))
        return false;
    pairs->pairs[pairs->count++] = pair;
    MwPairPlace *place = &pairs->places[pair.node];
    for (size_t i = 0; i < MW_PAIRS_AT_HAND; i++)
        if (!place->numbers[i] || place->states[i] == pair.state) {
            place->numbers[i] = number + 1;
            place->states[i] = (uint16_t)pair.state;
            return true;
        }
    uint32_t other = mw_key_add(&pairs->others, &(uint64_t){key_of(pair)}, err);
    if (other == MW_NO_KEY ||
        !MW_RESERVE(pairs->other_numbers, pairs->other_room, (size_t)other + 1, err))
        return false;
    pairs->other_numbers[other] = number;
    return true;
}
