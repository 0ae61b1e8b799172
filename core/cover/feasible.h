/* Is there an x in a convex domain with A x ≥ b?
 *
 * The margin of x is its least slack, min(A x − b). The value of a run is the margin of its x, and
 * its bounds are on the greatest margin in the domain. It is solved at a margin of −eps, and
 * infeasible once the upper bound is below 0. */
#ifndef MW_COVER_FEASIBLE_H
#define MW_COVER_FEASIBLE_H

#include "core/linalg/sparse.h"
#include "core/prox/convex.h"
#include "core/run/method.h"

/* Writes a point of the domain that maximises p'A x, or clears *found to say that none has
 * p'A x ≥ p'b. */
typedef bool MwOracle(void *context, const double *p, double *x, bool *found, MwError *err);

typedef struct {
    MwSparse *a; /* With at least one row and one column. */
    double *b;
    double width;        /* M: the oracle's points have |A x − b| ≤ M. */
    const MwConvex *set; /* A simplex, box or ball that fits A's rows; or NULL for `oracle`. */
    bool is_auto;        /* So PDHG may have a rival (rival.h). */
    MwOracle *oracle;
    void *context;
} MwFeasibility;

/* Fails on NaN or Inf in A or b, naming the entry. */
bool mw_feasibility_check(const MwFeasibility *problem, MwError *err);

/* The least width that holds for the whole set. */
bool mw_feasibility_width(const MwFeasibility *problem, double *width, MwError *err);

typedef struct {
    double *x; /* A point of the domain. */
    bool has_x;

    /* The distribution that was hardest on the oracle, and its reply. */
    double *p, *reply;
    bool has_reply;
    bool refused; /* It said that there is none. */
} MwFeasibleAnswer;

/* Adds a distribution on the rows, x, and its slacks, for which `room` has an entry a row. */
void mw_feasible_frame(const MwFeasibility *problem, const double *x, const double *p, double *room,
                       MwFrame *frame);

/* Multiplicative weights, unless the domain is a set and their bound on the steps for this eps is
 * more than some seconds' worth. */
const MwMethod *mw_feasible_choose(const MwFeasibility *problem, double eps);

extern const MwProblemKind mw_feasible_kind;
extern const MwMethod mw_feasible_mw, mw_feasible_pdhg;

#endif
