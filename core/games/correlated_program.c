/* The correlated equilibria are the distributions P with, for each player, advice i and action k,
 *
 *     Σⱼ Pᵢⱼ·(payoff(k, j) − payoff(i, j)) ≤ 0.
 *
 * This program finds the one in which the players' payoffs have the greatest sum. */
#include "core/games/correlated.h"
#include "core/linalg/sparse_pattern.h"
#include "core/linalg/vector.h"
#include "core/lp/solve.h"

/* The first row sums P. Each player's deviations follow, in units of that player's range. */
static MwSparse *find_rows(const MwGame *game, const double scales[static 2], MwError *err)
{
    size_t m = game->rows, n = game->cols;
    MwTriplets entries;
    if (!mw_triplets_new(&entries, m * n * (m + n + 1), err))
        return NULL;
    for (size_t cell = 0; cell < m * n; cell++) {
        size_t i = cell % m, j = cell / m;
        double a = mw_game_entry(game, MW_ROW_PLAYER, i, j);
        double b = mw_game_entry(game, MW_COLUMN_PLAYER, i, j);
        mw_triplets_add(&entries, 0, cell, 1);
        for (size_t k = 0; k < m; k++)
            mw_triplets_add(&entries, 1 + i * m + k, cell,
                            scales[0] * (mw_game_entry(game, MW_ROW_PLAYER, k, j) - a));
        for (size_t k = 0; k < n; k++)
            mw_triplets_add(&entries, 1 + m * m + j * n + k, cell,
                            scales[1] * (mw_game_entry(game, MW_COLUMN_PLAYER, i, k) - b));
    }
    return mw_triplets_finish(&entries, 1 + m * m + n * n, m * n, err);
}

static MwLp *pose(const MwGame *game, MwError *err)
{
    double scales[2], least[2], most;
    for (MwPlayer k = 0; k < 2; k++) {
        mw_game_range(game, k, &least[k], &most);
        scales[k] = 1 / fmax(most - least[k], 1e-300);
    }
    MwLp *lp = mw_lp_new(find_rows(game, scales, err), err);
    if (!lp)
        return NULL;
    for (size_t i = 0; i < lp->rows; i++)
        lp->row_upper[i] = i == 0;
    lp->row_lower[0] = 1;
    for (size_t j = 0, cell = 0; j < game->cols; j++)
        for (size_t i = 0; i < game->rows; i++, cell++)
            for (MwPlayer k = 0; k < 2; k++)
                lp->cost[cell] -= scales[k] * (mw_game_entry(game, k, i, j) - least[k]);
    return lp;
}

bool mw_correlated_solve_program(const MwGame *game, MwMatrix joint, bool *solved, MwError *err)
{
    enum { MOST_STEPS = 500 };
    MwLp *lp = pose(game, err);
    MwRun *run = mw_lp_solve_aside(lp, &mw_lp_auto, 1e-9, MOST_STEPS, err);
    *solved = run && run->status == MW_SOLVED;
    if (*solved) {
        const double *x = ((const MwLpAnswer *)run->answer)->x;
        mw_vector_scale(joint.data, 1 / mw_vector_sum(x, lp->cols), x, lp->cols);
    }
    mw_run_free(run);
    mw_lp_free(lp);
    return run != NULL;
}
