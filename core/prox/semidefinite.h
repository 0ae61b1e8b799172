/* The check that a quadratic is convex. */
#ifndef MW_PROX_SEMIDEFINITE_H
#define MW_PROX_SEMIDEFINITE_H

#include "core/prox/map.h"

/* Whether the symmetric Q has no eigenvalue below −1e-10 of the largest entry of `whole`, which is
 * Q or the matrix whose symmetric part it is. A large sparse Q is only searched for one. */
bool mw_is_semidefinite(const MwMap *Q, const MwMap *whole, bool *holds, MwError *err);

#endif
