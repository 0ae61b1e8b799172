#include "core/games/game.h"

#include <float.h>
#include <string.h>

#include "core/base/number.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/vector.h"

/* Sums of payoffs, and of their differences, stay finite below this size. */
static const double largest_payoff = 1e300;

static bool survey(MwPayoffs *payoffs, const char *name, MwError *err)
{
    if (!mw_payoffs_survey(payoffs, name, err))
        return false;
    if (!payoffs->rows || !payoffs->cols)
        return mw_fail(err, "each player needs at least one action, but %s is %zu×%zu", name,
                       payoffs->rows, payoffs->cols);
    double size = mw_payoffs_size(payoffs);
    return size <= largest_payoff ||
           mw_fail(err, "payoffs may be at most %s in size, but %s reaches %s",
                   MW_DIGITS(largest_payoff), name, MW_DIGITS(size));
}

static bool check(MwGame *game, MwError *err)
{
    if (!survey(&game->a, "A", err) || (game->general && !survey(&game->b, "B", err)))
        return false;
    if (!game->general || (game->b.rows == game->rows && game->b.cols == game->cols))
        return true;
    return mw_fail(err, "both players' payoffs need one shape, but A is %zu×%zu and B is %zu×%zu",
                   game->rows, game->cols, game->b.rows, game->b.cols);
}

static MwGame *hold(MwPayoffs a, MwPayoffs b, MwError *err)
{
    MwGame *game = mw_alloc(1, sizeof *game, err);
    if (!game) {
        mw_payoffs_release(&a);
        mw_payoffs_release(&b);
        return NULL;
    }
    mw_payoffs_measure(&a);
    *game = (MwGame){1, a.rows, a.cols, a, b, .general = b.dense.data || b.sparse};
    return game;
}

MwGame *mw_game_new(MwPayoffs a, MwPayoffs b, MwError *err)
{
    MwGame *game = hold(a, b, err);
    if (game && check(game, err))
        return game;
    mw_game_release(game);
    return NULL;
}

MwGame *mw_game_unsurveyed(MwPayoffs a, MwError *err)
{
    mw_payoffs_measure(&a);
    return (a.rows && a.cols ? hold : mw_game_new)(a, (MwPayoffs){0}, err);
}

void mw_game_release(MwGame *game)
{
    if (!game || --game->owners)
        return;
    for (MwPlayer player = MW_ROW_PLAYER; player <= MW_COLUMN_PLAYER; player++) {
        for (size_t i = 0; game->actions[player] && i < mw_game_action_count(game, player); i++)
            mw_free(game->actions[player][i]);
        mw_free(game->actions[player]);
        mw_free(game->players[player]);
    }
    mw_free(game->title);
    mw_payoffs_release(&game->a);
    mw_payoffs_release(&game->b);
    mw_free(game);
}

bool mw_game_name_action(MwGame *game, MwPlayer player, size_t action, const char *name,
                         size_t length, MwError *err)
{
    if (!game->actions[player])
        game->actions[player] = mw_alloc(mw_game_action_count(game, player), sizeof(char *), err);
    return game->actions[player] && (game->actions[player][action] = mw_strndup(name, length, err));
}

void mw_game_rewards(const MwGame *game, MwPlayer player, const double *other, double *rewards)
{
    if (player == MW_ROW_PLAYER) {
        mw_payoffs_times(&game->a, other, rewards);
        return;
    }
    mw_payoffs_transposed_times(mw_game_payoffs(game, player), other, rewards);
    if (!game->general)
        mw_vector_scale(rewards, -1, rewards, game->cols);
}

void mw_game_both_rewards(const MwGame *game, const double *x, const double *y, double *x_rewards,
                          double *y_rewards)
{
    if (game->general) {
        mw_game_rewards(game, MW_ROW_PLAYER, y, x_rewards);
        mw_game_rewards(game, MW_COLUMN_PLAYER, x, y_rewards);
        return;
    }
    mw_payoffs_both_times(&game->a, x, y, x_rewards, y_rewards);
    mw_vector_scale(y_rewards, -1, y_rewards, game->cols);
}

void mw_game_best_replies(const MwGame *game, double *best, double *room)
{
    const MwPayoffs *payoffs = mw_game_payoffs(game, MW_COLUMN_PLAYER);
    memcpy(best, mw_payoffs_column(payoffs, 0, room), game->rows * sizeof *best);
    for (size_t j = 1; j < game->cols; j++)
        mw_entrywise.run[game->general ? MW_MAX : MW_MIN][MW_RUN_RUN](
            best, best, mw_payoffs_column(payoffs, j, room), game->rows);
}

void mw_game_range(const MwGame *game, MwPlayer player, double *least, double *most)
{
    const MwPayoffs *own = mw_game_payoffs(game, player);
    bool pays = player == MW_COLUMN_PLAYER && !game->general;
    *least = pays ? -own->most : own->least;
    *most = pays ? -own->least : own->most;
}

double mw_game_entry(const MwGame *game, MwPlayer player, size_t i, size_t j)
{
    if (player == MW_ROW_PLAYER)
        return mw_payoffs_entry(&game->a, i, j);
    return game->general ? mw_payoffs_entry(&game->b, i, j) : 0 - mw_payoffs_entry(&game->a, i, j);
}

static double total(const MwGame *game, size_t i, size_t j)
{
    return mw_payoffs_entry(&game->a, i, j) + mw_payoffs_entry(&game->b, i, j);
}

/* Looks for another sum than `sum` in the cells that `stored` stores. */
static bool agrees_on(const MwGame *game, const MwPayoffs *stored, double sum, double slack,
                      size_t cell[static 2])
{
    const MwSparse *sparse = stored->sparse;
    for (size_t j = 0; j < game->cols; j++) {
        size_t count = sparse ? sparse->start[j + 1] - sparse->start[j] : game->rows;
        for (size_t k = 0; k < count; k++) {
            cell[0] = sparse ? sparse->row[sparse->start[j] + k] : k;
            cell[1] = j;
            if (fabs(total(game, cell[0], j) - sum) > slack)
                return false;
        }
    }
    return true;
}

bool mw_game_is_constant_sum(const MwGame *game, size_t cell[static 2])
{
    if (!game->general)
        return true;
    double sum = total(game, 0, 0);
    double slack = 8 * DBL_EPSILON * fmax(mw_payoffs_size(&game->a), mw_payoffs_size(&game->b));
    if (game->a.sparse && game->b.sparse && fabs(sum) <= slack)
        return agrees_on(game, &game->a, sum, slack, cell) &&
               agrees_on(game, &game->b, sum, slack, cell);
    return agrees_on(game, &(MwPayoffs){0}, sum, slack, cell);
}

static double table_entry(const void *game, size_t i, size_t j)
{
    return mw_game_entry(game, MW_ROW_PLAYER, i, j);
}

MwFrameTable mw_game_table(const MwGame *game)
{
    return (MwFrameTable){.name = "payoffs",
                          .rows = game->rows,
                          .cols = game->cols,
                          .source = game,
                          .entry = table_entry};
}
