/* Presolve: a smaller program with the same outcome, scaled, and always a minimum. It comes in
 * layers, each made from the one before, and answers go back through them. A vertex stays a vertex.
 * It never gives a verdict: a row that cannot hold stays, and is only pointed out. */
#ifndef MW_LP_PRESOLVE_H
#define MW_LP_PRESOLVE_H

#include <math.h>

#include "core/lp/certificate.h"

typedef struct MwPresolved MwPresolved;
typedef struct MwTwin MwTwin;

/* One layer. The last one stands for them all, and is counted and shared. */
struct MwPresolved {
    size_t owners;
    MwLp *lp;          /* What is left. */
    double value_unit; /* What 1 in its objective is worth in the first program's. */

    /* Room for a point of `lp`, or a ray, which the functions below take back. */
    double *x, *dual;

    /* The rest is for the files that make layers. */
    MwPresolved *above; /* Or NULL. */
    const MwLp *from;
    uint32_t *origin; /* Of each row, and then of each column. */
    double *scale;    /* Likewise: a dual or an x of `from` is this times ours. Or NULL. */

    /* These complete a point of `from`, or a direction if `share` is 0 and not 1. */
    void (*complete_x)(const MwPresolved *layer, double share, double *x);
    void (*complete_duals)(const MwPresolved *layer, double share, double *dual);
    void *notes;
    size_t note_count;
    MwTwin *twins;
    size_t twin_count;

    /* A row of `from` that cannot hold: +1 if it cannot reach its lower bound, −1 if it cannot get
     * down to its upper one, and 0 if there is no such row. */
    size_t hopeless_row;
    int hopeless_side;
};

/* Borrows a program whose bounds do not cross. With `reduce` no free row or fixed column is left;
 * without, it is only scaled. */
MwPresolved *mw_presolve(const MwLp *lp, bool reduce, MwError *err);

static inline MwPresolved *mw_presolved_share(MwPresolved *presolved)
{
    presolved->owners++;
    return presolved;
}

/* Accepts NULL. */
void mw_presolved_release(MwPresolved *presolved);

/* Gives the answer the first program's x and duals, from `x` and `dual`. */
void mw_presolved_restore(const MwPresolved *presolved, MwLpAnswer *answer);

/* Offers the answer `dual` as a direction that proves MW_INFEASIBLE, or `x` for MW_UNBOUNDED. */
bool mw_presolved_offer(const MwPresolved *presolved, MwStatus claim, MwLpAnswer *answer,
                        MwError *err);

/* Offers the answer the conflict that presolve came upon, if any. */
bool mw_presolved_offer_conflict(const MwPresolved *presolved, MwLpAnswer *answer, MwError *err);

/* The first program's column or row that one of `lp` stands for. Its x or its activity is `scale`
 * times ours, though a row's may be shifted. */
typedef struct {
    size_t index;
    double scale;
} MwOrigin;

MwOrigin mw_presolved_origin(const MwPresolved *presolved, bool is_row, size_t k);

/* --- For the files that make layers. Each fills in one that has only `from` and `above`. --- */

/* Gives a layer its program, with this matrix, which it takes; NULL is a failure. */
bool mw_layer_begin(MwPresolved *layer, MwSparse *a, MwError *err);

/* bound − amount, or 0 if only rounding is left. */
static inline double mw_cancel(double bound, double amount)
{
    double rest = bound - amount;
    return fabs(rest) <= 2e-14 * fabs(amount) ? 0 : rest;
}

/* Takes out the rows and columns whose fate is plain, or unless it `reduces` only copies. */
bool mw_layer_prune(MwPresolved *layer, bool reduces, MwError *err);

/* Of rows of `from` that are multiples of each other, the first takes all the bounds, in these
 * arrays, and the others become free. On the way back, a dual goes to the row whose bound it is. */
bool mw_twins_merge(MwPresolved *layer, double *lower, double *upper, MwError *err);
void mw_twins_split(const MwPresolved *layer, double *dual);

/* Eliminates variables by equations. It makes no program unless that takes out `least` of them. */
bool mw_layer_substitute(MwPresolved *layer, size_t least, MwError *err);

#endif
