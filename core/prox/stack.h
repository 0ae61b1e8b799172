/* Many small least-squares terms, as in a mean of one case for each example, are one tall term. */
#ifndef MW_PROX_STACK_H
#define MW_PROX_STACK_H

#include "core/prox/summands.h"

/* The sum of the terms, on points of n entries, with those stacked. *sum stays NULL if they are
 * few or large. */
bool mw_summands_stack(const MwSummands *terms, size_t n, MwConvex **sum, MwError *err);

#endif
