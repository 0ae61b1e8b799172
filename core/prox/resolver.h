/* The prox of a sum of terms. Some terms form a chain, whose proxes in turn are exactly the prox of
 * their sum. The rest are met through their dual variables, by iterating. */
#ifndef MW_PROX_RESOLVER_H
#define MW_PROX_RESOLVER_H

#include "core/graph/graph.h"
#include "core/prox/summands.h"

typedef struct {
    MwPoint shape;
    size_t count, chained; /* The first `chained` terms are the chain, in order. */
    bool is_sliced;        /* The only other term is a plane, and the prox is exact. */
    MwGraph *graph;        /* The others are the total variation on this; or NULL. */
    size_t grid_rows;      /* If that is a grid. */
    const MwSummand **terms;
    double *room; /* For one call at a time. */
    size_t duals, longest;

    /* Where mw_resolver_takes_shares, a copy may set these: entry j then has the step γ·shares[j].
     * Both are as long as x. */
    const double *shares;
    double *share_room;
} MwResolver;

typedef bool MwSummandTest(const MwSummand *term, const void *context);

/* Takes those of the terms that pass a test, or all for NULL. They must outlive it. Free it even
 * after a failure. */
bool mw_resolver_init(MwResolver *resolver, const MwSummands *terms, MwSummandTest *test,
                      const void *context, MwPoint shape, MwError *err);
void mw_resolver_free(MwResolver *resolver);

/* Makes the chain of all the terms but a plane, if they then have the prox of slice.h. */
bool mw_resolver_slice(MwResolver *resolver, MwError *err);

/* Makes the chain of all the terms but this objective's total variation, if they then have the prox
 * of swept.h. */
bool mw_resolver_sweep(MwResolver *resolver, const MwConvex *objective, MwError *err);

bool mw_resolver_chains(const MwResolver *resolver, const MwSummand *term);

bool mw_resolver_takes_shares(const MwResolver *resolver);

/* p ← the prox of the chain alone at x, which does not overlap it. Unless `duals` is NULL, the
 * subgradient of each term that is not quadratic goes there. */
bool mw_resolver_chain(const MwResolver *resolver, const double *x, double gamma, double *p,
                       double *duals, MwError *err);

/* How far to iterate: until the terms disagree by this share of x, or for this many steps. */
typedef struct {
    double tolerance;
    size_t steps;
    size_t least_steps; /* Before a stall is taken for rounding. */

    /* Set by the call. */
    double reached;
    size_t made;
} MwEffort;

/* p ← the prox of all the terms. It starts from `duals`, and leaves there what the next call can
 * start from. They may be NULL if every term is chained. */
bool mw_resolver_prox(const MwResolver *resolver, const double *x, double gamma, double *p,
                      double *duals, MwEffort *effort, MwError *err);

#endif
