/* Two-player games in strategic form. A game never changes once it is built; it is counted, and
 * only the main thread shares and releases it. */
#ifndef MW_GAMES_GAME_H
#define MW_GAMES_GAME_H

#include "core/games/payoffs.h"
#include "core/run/frame.h"

typedef enum { MW_ROW_PLAYER, MW_COLUMN_PLAYER } MwPlayer;

typedef struct {
    size_t owners;
    size_t rows, cols; /* The numbers of actions, each at least one. */
    MwPayoffs a;       /* The row player's payoffs. */
    MwPayoffs b;       /* The column player's, where `general`; otherwise they are −a. */
    bool general;

    /* Each of these may be NULL. The game frees them with mw_free. */
    char **actions[2]; /* By MwPlayer: a name for each action. */
    char *players[2];
    char *title;
} MwGame;

/* Takes the payoffs, which need only `dense` or `sparse` set; `b` is {0} for a zero-sum game. An
 * empty matrix, unequal shapes and an entry that is not finite are errors. */
MwGame *mw_game_new(MwPayoffs a, MwPayoffs b, MwError *err);

/* The zero-sum game of `a`, in constant time: its entries are unchecked and its range is unknown.
 */
MwGame *mw_game_unsurveyed(MwPayoffs a, MwError *err);

static inline MwGame *mw_game_share(MwGame *game)
{
    game->owners++;
    return game;
}

/* Accepts NULL. */
void mw_game_release(MwGame *game);

static inline size_t mw_game_action_count(const MwGame *game, MwPlayer player)
{
    return player == MW_ROW_PLAYER ? game->rows : game->cols;
}

/* The matrix that a player's payoffs come from. The column player of a zero-sum game pays them. */
static inline const MwPayoffs *mw_game_payoffs(const MwGame *game, MwPlayer player)
{
    return player == MW_COLUMN_PLAYER && game->general ? &game->b : &game->a;
}

/* Copies a name for one action of a game that is being built. Name all of a player's, or none. */
bool mw_game_name_action(MwGame *game, MwPlayer player, size_t action, const char *name,
                         size_t length, MwError *err);

/* What each action of `player` earns that player against the other's mixed strategy: A y for the
 * row player, and B'x for the column player. */
void mw_game_rewards(const MwGame *game, MwPlayer player, const double *other, double *rewards);

/* The same for both players, who play x and y. */
void mw_game_both_rewards(const MwGame *game, const double *x, const double *y, double *x_rewards,
                          double *y_rewards);

/* For each row, the column player's best entry of mw_game_payoffs. `room` is as long as a column.
 */
void mw_game_best_replies(const MwGame *game, double *best, double *room);

/* The least and the most that a player can earn. */
void mw_game_range(const MwGame *game, MwPlayer player, double *least, double *most);

/* The player's own payoff when row i meets column j. */
double mw_game_entry(const MwGame *game, MwPlayer player, size_t i, size_t j);

/* The row player's payoffs, for a frame. */
MwFrameTable mw_game_table(const MwGame *game);

/* Whether the two payoffs have the same sum everywhere, up to rounding. If not, `cell` is a row and
 * a column where the sum differs from that of the first cell. */
bool mw_game_is_constant_sum(const MwGame *game, size_t cell[static 2]);

#endif
