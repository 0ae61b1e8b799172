/* The interior-point method of interior.h, on one general program. */
#ifndef MW_LP_BARRIER_H
#define MW_LP_BARRIER_H

#include "core/lp/standard.h"

typedef struct MwLpBarrier MwLpBarrier;

/* Shares the program. */
MwLpBarrier *mw_lp_barrier_new(MwPresolved *presolved, MwError *err);
MwLpBarrier *mw_lp_barrier_clone(const MwLpBarrier *barrier, MwError *err);
void mw_lp_barrier_free(MwLpBarrier *barrier);

/* An estimate for a step that factorises: infinite, and none may be made, if the factors would not
 * fit. */
double mw_lp_barrier_seconds(const MwLpBarrier *barrier);

/* Where factors are dear, the steps use conjugate gradients for as long as those are cheaper. */
bool mw_lp_barrier_iterates(const MwLpBarrier *barrier);
double mw_lp_barrier_iterated_seconds(const MwLpBarrier *barrier);

/* *stuck tells that further steps are of no use. The call that gives up iterating makes no step. */
bool mw_lp_barrier_step(MwLpBarrier *barrier, bool *stuck, MwError *err);

/* Whether the values have crossed, and the last step made no progress. */
bool mw_lp_barrier_runs_away(const MwLpBarrier *barrier);

/* Whether the point is plainly no answer within this share, and is not running away either. */
bool mw_lp_barrier_is_far(const MwLpBarrier *barrier, double share);

/* As mw_standard_restore. */
void mw_lp_barrier_read(const MwLpBarrier *barrier, MwLpAnswer *answer);

MwWorking mw_lp_barrier_working(const MwLpBarrier *barrier);

/* Offers the answer a ray, if the points seem to be running away along one. */
bool mw_lp_barrier_offer(const MwLpBarrier *barrier, MwLpAnswer *answer, MwError *err);

#endif
