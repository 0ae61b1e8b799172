/* A'WA, for some columns of a map and a diagonal W. */
#ifndef MW_PROX_WEIGHTED_GRAM_H
#define MW_PROX_WEIGHTED_GRAM_H

#include "core/prox/map.h"

typedef struct {
    MwMap *map;
    const size_t *columns; /* They ascend. NULL stands for all. */
    size_t count;
    const double *weights; /* W, or NULL for `weight` on every row. */
    double weight;
} MwWeighted;

/* Release the matrix even after a failure. */
bool mw_weighted_gram(MwWeighted a, MwMatrix *gram, MwError *err);

#endif
