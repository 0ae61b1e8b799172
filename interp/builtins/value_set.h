/* Sets of values, by hash. Values are the same when == says so, and NaN is the same as itself. */
#ifndef MW_BUILTINS_VALUE_SET_H
#define MW_BUILTINS_VALUE_SET_H

#include "core/base/hash.h"
#include "interp/lang/value.h"

/* Numbers need no index, since their hashes tell them apart. An empty slot is zero. */
typedef struct {
    uint64_t *hashes;
    size_t count, capacity;
} MwNumberSet;

/* Start from {0}, and set `expected` if it is known how many items will be offered. */
typedef struct {
    size_t expected;
    MwNumberSet numbers;
    MwHashIndex index; /* Of the others. */
    MwValue *others;
    size_t room;
} MwValueSet;

bool mw_value_set_has(const MwValueSet *set, MwValue x, bool *found, MwError *err);

/* Adds x, and tells whether it was there already. */
bool mw_value_set_add(MwValueSet *set, MwValue x, bool *found, MwError *err);

/* Adds n numbers, but for those missing from `only` if that is not NULL. The ones that are new are
 * written to `fresh`, which has room for n, and counted. */
bool mw_value_set_add_numbers(MwValueSet *set, const MwValueSet *only, const double *x, size_t n,
                              double *fresh, size_t *count, MwError *err);

void mw_value_set_free(MwValueSet *set);

/* Whether two values are the same in this sense. */
bool mw_value_same(MwValue a, MwValue b, bool *same, MwError *err);

/* Whether each of xs is in ys, by a set of ys. It gives MW_UNDEFINED unless both are arrays or
 * lists that are long enough to gain. */
MwValue mw_each_among(MwValue xs, MwValue ys, MwError *err);

#endif
