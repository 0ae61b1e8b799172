#include "core/cover/positive_rival.h"

#include "core/base/memory.h"
#include "core/lp/columns.h"

bool mw_positive_rival_detach(MwPositiveRival *rival, MwError *err)
{
    if (!rival->simplex)
        return true;
    mw_lp_share(rival->lp);
    mw_presolved_share(rival->presolved);
    return (rival->simplex = mw_simplex_clone(rival->simplex, err)) != NULL;
}

void mw_positive_rival_clear(MwPositiveRival *rival)
{
    mw_simplex_free(rival->simplex);
    mw_presolved_release(rival->presolved);
    mw_lp_free(rival->lp);
    *rival = (MwPositiveRival){.spent = rival->spent, .has_ended = rival->has_ended};
}

static bool begin(MwPositiveRival *rival, const MwPositiveForm *form, MwError *err)
{
    MwLp *lp = rival->lp = mw_lp_new(mw_sparse_share(form->matrix), err);
    if (!lp)
        return false;
    lp->maximize = form->columns == MW_PACKING;
    for (size_t j = 0; j < lp->cols; j++)
        lp->cost[j] = 1;
    for (size_t i = 0; i < lp->rows; i++)
        (lp->maximize ? lp->row_upper : lp->row_lower)[i] = 1;
    bool ok = (rival->presolved = mw_presolve(lp, true, err)) &&
              (rival->simplex = mw_simplex_new(rival->presolved->lp, err));
    if (!ok)
        mw_positive_rival_clear(rival);
    return ok;
}

static void offer(MwPositiveRun *run, MwSide side, double *z, double *loads)
{
    const MwPositiveForm *form = run->form;
    for (size_t k = 0; k < form->count[side]; k++)
        z[k] = z[k] > 0 ? z[k] : 0;
    (side == form->columns ? mw_columns_combine : mw_columns_price)(form->matrix, z, loads);
    mw_positive_offer(run, side, z,
                      mw_positive_worst(side, loads, form->count[mw_side_other(side)]));
}

static bool offer_basis(const MwPositiveRival *rival, MwPositiveRun *run, MwError *err)
{
    size_t m = rival->lp->rows, n = rival->lp->cols;
    double *room = mw_alloc(2 * (m + n), sizeof *room, err);
    if (!room)
        return false;
    MwLpAnswer found = {.x = room, .dual = room + n};
    mw_simplex_read(rival->simplex, rival->presolved->x, rival->presolved->dual);
    mw_presolved_restore(rival->presolved, &found);
    offer(run, run->form->columns, found.x, room + m + n);
    offer(run, run->form->rows, found.dual, room + m + n);
    mw_free(room);
    return true;
}

bool mw_positive_rival_turn(MwPositiveRival *rival, MwPositiveRun *run, double more, MwError *err)
{
    const MwSparse *a = run->form->matrix;
    double entries = (double)mw_sparse_count(a), spent = rival->spent;
    double set_up = 1e5 + 25 * entries + 500 * (double)(a->rows + a->cols);
    if (rival->has_ended || spent < 3 * set_up || more < spent ||
        400 * entries > (double)mw_memory_budget())
        return true;
    MwSimplexEnd end;
    MwSimplexLimits limits = {SIZE_MAX, spent / 4, spent};
    if ((!rival->simplex && !begin(rival, run->form, err)) ||
        !mw_simplex_run(rival->simplex, limits, &end, err) ||
        (end == MW_SIMPLEX_OPTIMAL && !offer_basis(rival, run, err)))
        return false;
    rival->has_ended = end != MW_SIMPLEX_GOES_ON;
    if (rival->has_ended)
        mw_positive_rival_clear(rival);
    return true;
}
