/* `auto` opens with a method whose steps are cheap, which is best where the problem is well
 * conditioned. If that falls behind, it hands its point to an heir that does not mind. */
#ifndef MW_PROX_RELAY_H
#define MW_PROX_RELAY_H

#include "core/prox/problem.h"

/* Start from {0}, or with the first error in both places. */
typedef struct {
    double least, noted; /* The least error so far, and that at the start of this lap. */
    double work;         /* Since then, in gradients of the whole problem. */
} MwRelay;

/* Notes a step's cost and the error that it left, and tells whether the heir would now be faster.
 */
bool mw_relay_is_due(MwRelay *relay, const MwHeir *heir, double work, double error);

/* Starts the heir at x and at the time t, for the driver to take. */
bool mw_relay_hand_over(const MwHeir *heir, const MwConvexProblem *p, const double *x, double t,
                        MwBatch *batch, MwError *err);

#endif
