/* The proximal point of total variation on a graph or an image: the minimiser of
 * ½‖x − y‖² + λ·Σ w|xᵤ − xᵥ|. An image is mw_graph_grid(rows, cols). */
#ifndef MW_DENOISE_TV_H
#define MW_DENOISE_TV_H

#include "core/graph/graph.h"
#include "core/run/method.h"

typedef struct MwTv MwTv;

enum { MW_TV_MOST_ROUNDS = 10000 };

/* Solves to a relative duality gap of eps. The data are finite. x may be y. */
bool mw_tv_solve(const MwGraph *graph, const double *y, double lambda, double eps, double *x,
                 MwError *err);

/* --- The same, a round at a time --- */

/* A point, and a flow on each edge with |flow| ≤ λw. At the optimum, x = y − incidence'·flow. */
typedef struct {
    const double *x, *flow;
} MwTvAnswer;

/* Borrows the graph and y. */
MwTv *mw_tv_new(const MwGraph *graph, const double *y, double lambda, MwError *err);
MwTv *mw_tv_clone(const MwTv *tv, MwError *err);
void mw_tv_free(MwTv *tv);

/* As MwMethod.advance. A step is a round of a few sweeps, and asks for a test when the gap seems to
 * be within eps. */
bool mw_tv_advance(MwTv *tv, MwBatch *batch, MwError *err);

/* Goes on until the dual seems near enough to start a finer problem from. The flows live in the
 * solver. */
const double *mw_tv_rough_flows(MwTv *tv, MwError *err);

#define MW_TV_RULE "flow ← clamp(flow + ω(xᵤ − xᵥ)/2, ±λw), edge by edge"

/* That rule on the edge, of a sample, that it would now move most. */
MwWorking mw_tv_working(MwTv *tv);

/* It lives in the solver. Both vectors are buffers, which may be shared once the solver has stopped
 * for good. */
MwTvAnswer mw_tv_answer(MwTv *tv);

#endif
