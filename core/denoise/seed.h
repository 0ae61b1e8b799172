/* Flows to start from on a grid, where flat regions are too wide for sweeps to cross soon. Each is
 * the answer to a smaller problem, spread over the edges, and may pass a bound by rounding. */
#ifndef MW_DENOISE_SEED_H
#define MW_DENOISE_SEED_H

#include "core/graph/graph.h"
#include "core/linalg/matrix.h"

/* For a strip: gives each edge along it the flow that would be best if each cross-section were
 * flat, which it is for a large λ, and moves x with them. The flows must be 0, and stay so
 * where λ is too small for that to help. */
bool mw_seed_strip(const MwGraph *graph, size_t rows, double lambda, double *x, double *flow,
                   MwError *err);

/* For a grid without weights: the flows of the image of half the size. A failure leaves `flow` as
 * it was. */
bool mw_seed_halved(MwMatrix y, double lambda, double *flow, MwError *err);

#endif
