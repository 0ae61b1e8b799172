#include "core/cover/rival.h"

#include "core/base/memory.h"
#include "core/lp/barrier.h"
#include "core/lp/columns.h"

bool mw_rival_detach(MwRival *rival, MwError *err)
{
    if (!rival->simplex)
        return true;
    mw_lp_share(rival->lp);
    mw_presolved_share(rival->presolved);
    return (rival->simplex = mw_simplex_clone(rival->simplex, err)) != NULL;
}

void mw_rival_clear(MwRival *rival)
{
    mw_simplex_free(rival->simplex);
    mw_presolved_release(rival->presolved);
    mw_lp_free(rival->lp);
    *rival = (MwRival){rival->spent, rival->bid, .has_ended = rival->has_ended};
}

static bool begin(MwRival *rival, const MwRivalTurn *turn, MwError *err)
{
    bool ok = (rival->lp = turn->pose(turn->run, err)) &&
              (rival->presolved = mw_presolve(rival->lp, true, err)) &&
              (rival->simplex = mw_simplex_new(rival->presolved->lp, err));
    if (!ok)
        mw_rival_clear(rival);
    return ok;
}

/* The barrier's point, or for NULL the basis. */
static bool offer(const MwRival *rival, const MwLpBarrier *barrier, const MwRivalTurn *turn,
                  bool *suffices, MwError *err)
{
    MwLpAnswer found;
    bool ok = mw_lp_answer_init(&found, rival->lp, turn->eps, err);
    if (ok && barrier) {
        mw_lp_barrier_read(barrier, &found);
    } else if (ok) {
        mw_simplex_read(rival->simplex, rival->presolved->x, rival->presolved->dual);
        mw_presolved_restore(rival->presolved, &found);
    }
    if (ok)
        mw_lp_answer_tidy(&found, rival->lp);
    ok = ok && turn->offer(turn->run, &found, suffices, err);
    mw_lp_answer_free(&found);
    return ok;
}

static bool is_worth_bid(const MwRival *rival, const MwRivalTurn *turn)
{
    return rival->bid <= fmin(3 * rival->spent, turn->more);
}

/* It runs once, and to its end. */
static bool hear_bid(MwRival *rival, const MwRivalTurn *turn, MwError *err)
{
    enum { USUAL_STEPS = 25, MOST_STEPS = 80 };
    MwLpBarrier *barrier = mw_lp_barrier_new(rival->presolved, err);
    if (!barrier)
        return false;
    rival->bid = fmax(1e9 * USUAL_STEPS * mw_lp_barrier_seconds(barrier), 1);
    bool ok = true, is_stuck = false, suffices = false;
    if (is_worth_bid(rival, turn)) {
        for (int k = 0; ok && !is_stuck && !suffices && k < MOST_STEPS; k++)
            ok = mw_lp_barrier_step(barrier, &is_stuck, err) &&
                 offer(rival, barrier, turn, &suffices, err);
        rival->bid = ok ? INFINITY : rival->bid;
    }
    mw_lp_barrier_free(barrier);
    return ok;
}

static bool take_turn(MwRival *rival, const MwRivalTurn *turn, MwError *err)
{
    const MwSparse *a = turn->matrix;
    double entries = (double)mw_sparse_count(a), spent = rival->spent;
    double set_up = 1e5 + 25 * entries + 500 * (double)(a->rows + a->cols);
    if (rival->has_ended || spent < 3 * set_up || turn->more < spent ||
        400 * entries > (double)mw_memory_budget())
        return true;
    MwSimplexEnd end;
    MwSimplexLimits limits = {SIZE_MAX, spent / 4, spent};
    if ((!rival->simplex && !begin(rival, turn, err)) ||
        !mw_simplex_run(rival->simplex, limits, &end, err) ||
        (end == MW_SIMPLEX_OPTIMAL && !offer(rival, NULL, turn, &(bool){false}, err)))
        return false;
    rival->has_ended = end != MW_SIMPLEX_GOES_ON;
    if (rival->has_ended)
        mw_rival_clear(rival);
    bool bids = !rival->has_ended && turn->eps > 0 && spent >= 6 * set_up;
    return !bids || isinf(rival->bid) || !is_worth_bid(rival, turn) || hear_bid(rival, turn, err);
}

/* The run can do without a rival for which there is no memory. */
bool mw_rival_take_turn(MwRival *rival, const MwRivalTurn *turn, MwError *err)
{
    if (take_turn(rival, turn, err))
        return true;
    if (err->kind != MW_ERROR_FAULT)
        return false;
    mw_rival_clear(rival);
    return rival->has_ended = true;
}

/* --- Covering and packing --- */

static MwLp *pose_positive(void *run, MwError *err)
{
    const MwPositiveForm *form = ((const MwPositiveRun *)run)->form;
    MwLp *lp = mw_lp_new(mw_sparse_share(form->matrix), err);
    if (!lp)
        return NULL;
    lp->maximize = form->columns == MW_PACKING;
    for (size_t j = 0; j < lp->cols; j++)
        lp->cost[j] = 1;
    for (size_t i = 0; i < lp->rows; i++)
        (lp->maximize ? lp->row_upper : lp->row_lower)[i] = 1;
    return lp;
}

static void offer_side(MwPositiveRun *run, MwSide side, const double *z, double *loads)
{
    const MwPositiveForm *form = run->form;
    (side == form->columns ? mw_columns_combine : mw_columns_price)(form->matrix, z, loads);
    mw_positive_offer(run, side, z,
                      mw_positive_worst(side, loads, form->count[mw_side_other(side)]));
}

/* The room for a ray serves for the loads. */
static bool offer_positive(void *state, MwLpAnswer *found, bool *suffices, MW_UNUSED MwError *err)
{
    MwPositiveRun *run = state;
    offer_side(run, run->form->columns, found->x, found->ray);
    offer_side(run, run->form->rows, found->dual, found->ray);
    *suffices = mw_positive_gap(run) <= found->eps;
    return true;
}

MwRivalTurn mw_positive_turn(MwPositiveRun *run, double more, double eps)
{
    return (MwRivalTurn){run->form->matrix, more, eps, pose_positive, offer_positive, run};
}
