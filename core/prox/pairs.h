/* The updates of smo.c, on a block of its entries whose part of the matrix stays in the cache. */
#ifndef MW_PROX_PAIRS_H
#define MW_PROX_PAIRS_H

#include "core/prox/convex.h"
#include "core/run/frame.h"

/* Slopes and costs are for a unit of uᵢ = aᵢxᵢ. */
typedef struct {
    double *x, *lo, *hi;
    double *inverse;       /* 1/a */
    double *kink;          /* The factor of |x|. */
    double *slope, *curve; /* Of the smooth terms. */
    double *raise, *lower; /* What the others add to the cost; Inf at a bound. */
} MwPairEntries;

enum { MW_PAIR_VECTORS = sizeof(MwPairEntries) / sizeof(double *), MW_PAIRS_KEPT = 160 };

/* Sets entry i's `raise` and `lower`. */
void mw_pairs_set_costs(const MwPairEntries *e, size_t i);

typedef struct {
    MwPairEntries entries; /* One for each column of Q, and then the slack. */
    MwMatrix q;
    double scale, ridge; /* The curvature is scale·Q + ridge·I. */
    double *spare;       /* Room for each entry. */
    MwWorking *working;

    /* Each block sets these, which start as 0. */
    double rate;                      /* Of its first update; or 0 if nothing moved. */
    size_t reads;                     /* The work so far, in columns of Q. */
    size_t kept, keep[MW_PAIRS_KEPT]; /* Members that it left between their stops, ascending. */
} MwPairs;

/* Chooses a block, updates pairs in it, and then brings all the slopes up to date. */
bool mw_pairs_descend(MwPairs *pairs, MwError *err);

#endif
