/* The quadratic model that coordinate descent minimises on a few columns:
 *
 *     r'Ad + ½ d'A'WAd + λ‖x + d‖₁ + μ/2 ‖x + d‖²,   with x + d in a box. */
#ifndef MW_PROX_WORKING_SET_H
#define MW_PROX_WORKING_SET_H

#include <math.h>

#include "core/base/clamp.h"
#include "core/prox/convex.h"
#include "core/run/frame.h"

typedef struct {
    double lasso, ridge; /* λ and μ */
    const MwConvex *box; /* Or NULL. */
} MwElasticNet;

static inline double mw_net_lowest(const MwElasticNet *penalty, size_t j)
{
    return penalty->box ? mw_data_at(penalty->box->a, j) : -INFINITY;
}

static inline double mw_net_highest(const MwElasticNet *penalty, size_t j)
{
    return penalty->box ? mw_data_at(penalty->box->b, j) : INFINITY;
}

static inline double mw_net_clip(const MwElasticNet *penalty, size_t j, double x)
{
    return mw_clamp(x, mw_net_lowest(penalty, j), mw_net_highest(penalty, j));
}

/* The steepest rate at which entry j can lower the objective, given the loss's derivative g. It is
 * at most 0 where the entry is at its best. */
static inline double mw_net_descent(const MwElasticNet *penalty, size_t j, double x, double g)
{
    double lasso = penalty->lasso;
    g += penalty->ridge * x;
    double up = x < mw_net_highest(penalty, j) ? -g - (x < 0 ? -lasso : lasso) : -INFINITY;
    double down = x > mw_net_lowest(penalty, j) ? g - (x > 0 ? -lasso : lasso) : -INFINITY;
    return up > down ? up : down;
}

enum { MW_MODEL_VECTORS = 6 };

typedef struct {
    MwMap *map;
    MwElasticNet penalty;
    const double *weights; /* W, or NULL for `weight` on every row. */
    double weight;
    const size_t *columns;
    size_t count;
    double *x;          /* For each of the columns: it starts as x, and ends as x + d. */
    double *slope;      /* For each row: it starts as r, and ends as r + WAd. */
    double *image;      /* Room for each row. */
    double *room;       /* For MW_MODEL_VECTORS times the columns. */
    size_t *face;       /* Room for each of the columns. */
    double work;        /* Entries read, which it adds to. */
    MwWorking *working; /* Gets the steepest entry's update in the first sweep. */
    bool is_exact;      /* Set when it got as far as `enough`. */
    double limit;       /* The work at which it breaks off. */

    /* The map is then A'WA on these columns alone, with a weight of 1, and `slope` holds A'r. */
    bool is_gram;
} MwLocalModel;

/* Descends until no entry's rate is over `enough`; or over `needed`, once the work has reached
 * `budget`. It also gives up after many rounds. */
bool mw_local_model_solve(MwLocalModel *model, double needed, double enough, double budget,
                          MwError *err);

#endif
