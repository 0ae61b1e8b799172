/* Terms that users write with a matrix, and that have a faster form. */
#ifndef MW_PROX_RESTATE_H
#define MW_PROX_RESTATE_H

#include "core/prox/convex.h"

/* The same function at points of this shape. Its terms have other dual variables, so it does not
 * serve a named method. */
MwConvex *mw_convex_restate(const MwConvex *f, MwPoint shape, MwError *err);

#endif
