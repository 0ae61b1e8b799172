/* The penalty of coordinate descent, Σ λⱼ|xⱼ| + μⱼxⱼ²/2 in a box, and how a sum is read as one. */
#ifndef MW_PROX_ELASTIC_NET_H
#define MW_PROX_ELASTIC_NET_H

#include <math.h>

#include "core/base/clamp.h"
#include "core/prox/summands.h"

typedef struct {
    double lasso, ridge; /* Those that every entry has. */
    const MwConvex *box; /* Or NULL. */

    /* What each entry has besides, from l1 and sqnorm of a diagonal matrix; or both NULL. */
    const double *own_lasso, *own_ridge;
} MwElasticNet;

/* Whether the sum is one loss of a matrix and such a penalty. It gives the loss, and the penalty
 * but for each entry's own parts. *is_uneven tells whether there are any. */
bool mw_net_read(const MwSummands *terms, const MwSummand **loss, MwElasticNet *penalty,
                 bool *is_uneven);

/* Adds those parts to two zeroed vectors. */
void mw_net_read_own(const MwSummands *terms, const MwSummand *loss, double *lasso, double *ridge);

/* Sets the subgradient of each l1 of a matrix to what best cancels the loss's gradient g at x. */
void mw_net_find_duals(const MwSummands *terms, const MwElasticNet *penalty, const double *x,
                       const double *g, double *duals);

static inline double mw_net_lasso(const MwElasticNet *penalty, size_t j)
{
    return penalty->lasso + (penalty->own_lasso ? penalty->own_lasso[j] : 0);
}

static inline double mw_net_ridge(const MwElasticNet *penalty, size_t j)
{
    return penalty->ridge + (penalty->own_ridge ? penalty->own_ridge[j] : 0);
}

static inline double mw_net_value(const MwElasticNet *penalty, size_t j, double x)
{
    return mw_net_lasso(penalty, j) * fabs(x) + mw_net_ridge(penalty, j) * x * x / 2;
}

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
    double lasso = mw_net_lasso(penalty, j);
    g += mw_net_ridge(penalty, j) * x;
    double up = x < mw_net_highest(penalty, j) ? -g - (x < 0 ? -lasso : lasso) : -INFINITY;
    double down = x > mw_net_lowest(penalty, j) ? g - (x > 0 ? -lasso : lasso) : -INFINITY;
    return up > down ? up : down;
}

#endif
