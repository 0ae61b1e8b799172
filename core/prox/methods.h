/* The methods of a convex problem. choose.c says which terms each of them takes. Where a test of
 * that has a term `squared`, which may be NULL, it counts as the sqdist that pareto makes of it. */
#ifndef MW_PROX_METHODS_H
#define MW_PROX_METHODS_H

#include "core/prox/problem.h"

/* The members of a method that its file defines under these names. */
#define MW_CONVEX_MEMBERS                                                                     \
    .advance = advance, .answer = answer, .iterate = iterate, .frame = frame, .clone = clone, \
    .free = release

/* Defines mw_ID from a file's own functions. Its `start` takes `variant` after the problem. */
#define MW_CONVEX_METHOD(id, update, variant, ...)                           \
    static void *start_##id(const void *problem, MwPlan *plan, MwError *err) \
    {                                                                        \
        return start(problem, variant, plan, err);                           \
    }                                                                        \
    const MwMethod mw_##id = {                                               \
        .name = #id, .rule = (update), .start = start_##id, MW_CONVEX_MEMBERS, __VA_ARGS__}

/* Forward–backward and its special cases. */
extern const MwMethod mw_gradient, mw_prox_gradient, mw_fista, mw_restarted_fista;
extern const MwMethod mw_sgd, mw_stochastic_prox, mw_saga, mw_primal_dual;
extern const MwMethod mw_forward_backward, mw_tseng, mw_restarted_tseng, mw_general_scheme, mw_heun;

/* Splittings with dual variables. */
extern const MwMethod mw_douglas_rachford, mw_admm, mw_chambolle_pock, mw_vu_condat;

/* Coordinate descent on a working set, for one smooth loss with l1, sqnorm and a box. */
extern const MwMethod mw_coordinate;
bool mw_coordinate_fits(const MwSummands *terms);

/* Steps learnt from the last gradients: L-BFGS for smooth terms, and Barzilai and Borwein's where
 * a chain goes backward. */
extern const MwMethod mw_lbfgs, mw_spectral;

/* Whether they give each column its own step, where the prox allows it. */
bool mw_secant_wants_shares(const MwConvexProblem *p);

/* For quadratic terms and one `fixed`. */
extern const MwMethod mw_conjugate_gradient;
bool mw_conjugate_gradient_fits(const MwSummands *terms);

/* Semismooth Newton steps in a method of multipliers, for one term with a matrix; see newton.h. */
extern const MwMethod mw_newton;

/* A search among fits by least squares, for one l2 or ball. That term is NULL where
 * the method does not fit. */
extern const MwMethod mw_pareto;
enum { MW_STEPS_BEFORE_FITS = 3000 }; /* Of ADMM, where that goes first. */
const MwSummand *mw_pareto_misfit(const MwConvexProblem *p);
void *mw_pareto_from_answer(const MwConvexProblem *p, const MwConvexAnswer *given, double t,
                            MwError *err);

/* Coordinate ascent on the dual, for one loss over rows with sqnorm, sqdist and linear terms. */
extern const MwMethod mw_dual_coordinate;
bool mw_dual_coordinate_fits(const MwSummands *terms, const MwSummand *squared);

/* Updates of two entries at a time, for one dense quadratic with l1, a box and one equation. */
extern const MwMethod mw_smo;
bool mw_smo_fits(const MwSummands *terms);

MwWarmStart mw_smo_from, mw_convex_interior_from, mw_newton_from, mw_admm_from, mw_pareto_from,
    mw_restarted_fista_from, mw_restarted_tseng_from;

/* An interior-point method, for the terms of pieces.h. */
extern const MwMethod mw_convex_interior;

/* In nanoseconds as modelled, so that runs repeat. */
typedef struct {
    double spent, limit;
} MwPatience;

/* Once another method has spent the limit, that one bids to go on. The bid names it as the batch's
 * heir, or else raises the limit. */
MwPatience mw_convex_interior_patience(const MwConvexProblem *p);
bool mw_convex_interior_bid(const MwConvexProblem *p, const MwConvexAnswer *given, double t,
                            MwPatience *patience, MwBatch *batch, MwError *err);

/* ADMM's state at another method's point and duals, which may be NULL. If it `is_last`, it hears no
 * bid. */
void *mw_admm_from_answer(const MwConvexProblem *p, const MwConvexAnswer *given, double t,
                          bool is_last, MwError *err);

/* For findzero on affine terms and a box, a method that solves linear systems bids to go on from
 * Tseng's point, by the pace at which its error falls. */
typedef struct {
    size_t due;   /* The step of the next bid, or SIZE_MAX. */
    size_t steps; /* That of the last, */
    double error; /* and the error then. */
    double first_error;
    double factors; /* Their cost in steps, once it is known. */
} MwBid;

typedef struct {
    const double *x;
    size_t steps;
    double t, gamma, error;
} MwTsengPoint;

MwBid mw_complementarity_first_bid(const MwConvexProblem *p);

/* It names the method as the batch's heir, or else raises `due`. */
bool mw_complementarity_bid(const MwConvexProblem *p, const MwTsengPoint *at, MwBid *bid,
                            MwBatch *batch, MwError *err);

/* Chooses a trajectory's method and its steps. */
bool mw_trajectory_plan(MwConvexProblem *p, MwError *err);

/* A trajectory by implicit formulas, for smooth terms. */
extern const MwMethod mw_bdf;

/* Whether this is its failure at the limit of strides. */
bool mw_bdf_gave_up(const MwError *err);

/* A trajectory by Taylor series, for terms whose gradients are affine. */
extern const MwMethod mw_series;
bool mw_series_fits(const MwSummands *terms);

/* Snake, for smooth terms and one penalty on a graph. The check fails on any other problem. */
extern const MwMethod mw_snake;
bool mw_snake_check(const MwConvexProblem *p, MwError *err);

/* Ascent on the dual, for sqdist and its like plus total variation on a graph or a matrix. The
 * terms that follow it make up the problem's `backward`. */
extern const MwMethod mw_denoise;
bool mw_denoise_fits(const MwConvexProblem *p, const MwSummand *squared);

/* Whether the method draws the term anew at each step. */
bool mw_problem_draws(const MwConvexProblem *p, const MwSummand *term);

#endif
