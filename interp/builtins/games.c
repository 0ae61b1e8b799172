/* Making games, and judging strategies. */
#include <string.h>

#include "core/base/nearest.h"
#include "core/base/number.h"
#include "core/games/classic.h"
#include "core/io/input.h"
#include "core/linalg/vector.h"
#include "interp/builtins/game_value.h"
#include "interp/lang/builtin.h"
#include "interp/tables/dataset.h"

static const char *const lines[] = {"row", "column"};
static const char *const strategy_names[] = {"x", "y"};

/* --- Making games --- */

/* `names` is a list of strings or numbers, or nothing. */
static bool name_actions(MwGame *game, MwPlayer player, MwValue names, MwError *err)
{
    if (mw_is_nothing(names))
        return true;
    const char *keyword = player == MW_ROW_PLAYER ? "rows" : "cols";
    const MwArray *list = mw_as_array(names);
    size_t count = mw_game_action_count(game, player);
    if (list->count != count)
        return mw_fail(err, "%s has %zu name%s, but the game has %zu %s%s", keyword, list->count,
                       mw_plural(list->count), count, lines[player], mw_plural(count));
    for (size_t i = 0; i < count; i++) {
        MwValue item = mw_array_item(list, i);
        char digits[MW_NUMBER_SIZE];
        if (!mw_has_kind(item, MW_STRING) && !mw_is_number(item))
            return mw_fail(err, "%s[%zu] must be a string or a number, not %s", keyword, i + 1,
                           MW_DESCRIBE(item));
        const char *name =
            mw_is_number(item) ? mw_number_string(item.number, digits) : mw_chars(item);
        if (!mw_game_name_action(game, player, i, name, strlen(name), err))
            return false;
    }
    return true;
}

/* Takes the game. */
static MwValue named_game(MwGame *game, MwValue rows, MwValue cols, MwError *err)
{
    if (game && name_actions(game, MW_ROW_PLAYER, rows, err) &&
        name_actions(game, MW_COLUMN_PLAYER, cols, err))
        return mw_game_wrap(game, err);
    mw_game_release(game);
    return MW_FAILED;
}

static MwValue call_game(const MwValue *args, MwError *err)
{
    MwGame *game = mw_game_new(mw_payoffs_of(args[0]), mw_payoffs_of(args[1]), err);
    return named_game(game, args[2], args[3], err);
}

static bool check_complete(MwMatrix table, MwError *err)
{
    size_t k = mw_vector_find_nonfinite(table.data, table.rows * table.cols);
    return k == table.rows * table.cols || !isnan(table.data[k]) ||
           mw_fail(err, "the table has no payoff in row %zu and column %zu of its numbers",
                   k % table.rows + 1, k / table.rows + 1);
}

/* With named rows and no header, a first row of 1, 2, 3 or 0, 1, 2 may well be one. */
static bool check_first_row(const MwNamedMatrix *table, MwError *err)
{
    const MwMatrix *a = &table->numbers;
    bool counts = mw_is_nothing(table->column_names) && !mw_is_nothing(table->row_names) &&
                  a->rows > 1 && a->cols > 1 &&
                  (a->data[0] == 1 || (a->data[0] == 0 && a->cols > 2));
    for (size_t j = 1; counts && j < a->cols; j++)
        counts = a->data[j * a->rows] == a->data[0] + (double)j;
    if (!counts)
        return true;
    mw_error_set(err, "the table's first row counts up, so it could be a header or payoffs");
    return mw_fail_hint(err,
                        "load it with header=true if it names the columns; if it holds payoffs, "
                        "call game(matrix(d))");
}

static MwValue call_game_of_table(const MwValue *args, MwError *err)
{
    MwNamedMatrix table;
    MwValue value = MW_FAILED;
    if (mw_dataset_matrix(args[0], &table, err) && check_complete(table.numbers, err) &&
        check_first_row(&table, err)) {
        MwPayoffs a = {.dense = mw_matrix_share(table.numbers)};
        value = named_game(mw_game_new(a, (MwPayoffs){0}, err),
                           mw_is_nothing(args[1]) ? table.row_names : args[1],
                           mw_is_nothing(args[2]) ? table.column_names : args[2], err);
    }
    mw_named_matrix_release(&table);
    return value;
}

static MwValue call_rps(MW_UNUSED const MwValue *args, MwError *err)
{
    return mw_game_wrap(mw_game_rps(err), err);
}

static MwValue call_pennies(MW_UNUSED const MwValue *args, MwError *err)
{
    return mw_game_wrap(mw_game_pennies(err), err);
}

static MwValue call_blotto(const MwValue *args, MwError *err)
{
    return mw_game_wrap(
        mw_game_blotto(mw_as_count(args[0]), mw_as_count(args[1]), mw_as_count(args[2]), err), err);
}

static MwValue call_size(const MwValue *args, MwError *err)
{
    const MwGame *game = mw_as_handle(args[0])->data;
    MwValue shape[] = {mw_number((double)game->rows), mw_number((double)game->cols)};
    if (mw_is_nothing(args[1]))
        return mw_list_of(shape, 2, err);
    size_t player = mw_as_count(args[1]);
    if (player != 1 && player != 2)
        return mw_raise(err, "a game has the players 1 and 2, and no player %zu", player);
    return shape[player - 1];
}

/* --- Strategies --- */

/* A game with room for both players' strategies and rewards. Arrays of two are by MwPlayer. */
typedef struct {
    MwGame *game;
    double *strategies[2], *rewards[2];
    size_t actions[2]; /* Of a pure strategy, from 1; or 0. */
} Match;

static bool find_action(const MwGame *game, MwPlayer player, MwValue given, size_t *action,
                        MwError *err)
{
    size_t count = mw_game_action_count(game, player);
    if (mw_is_number(given)) {
        *action = mw_as_count(given) - 1;
        return *action < count ||
               mw_fail(err, "%s is action %zu, but the game has %zu %s%s", strategy_names[player],
                       mw_as_count(given), count, lines[player], mw_plural(count));
    }
    MwNearest nearest = {.wrong = mw_chars(given)};
    for (*action = 0; game->actions[player] && *action < count; ++*action)
        if (strcmp(game->actions[player][*action], nearest.wrong) == 0)
            return true;
    for (size_t i = 0; game->actions[player] && i < count; i++)
        mw_nearest_offer(&nearest, game->actions[player][i]);
    mw_error_set(err, "the %s player has no action named \"%s\"", lines[player],
                 MW_EXCERPT(nearest.wrong, strlen(nearest.wrong)));
    if (nearest.best)
        mw_error_hint(err, "did you mean \"%s\"?", MW_EXCERPT(nearest.best, strlen(nearest.best)));
    return false;
}

static bool check_mixed(const MwArray *p, MwPlayer player, size_t count, MwError *err)
{
    const double slack = 1e-5; /* Enough for probabilities copied with six digits. */
    const char *name = strategy_names[player];
    if (p->count != count)
        return mw_fail(err, "%s has %zu entr%s, but the game has %zu %s%s", name, p->count,
                       p->count == 1 ? "y" : "ies", count, lines[player], mw_plural(count));
    size_t least = mw_vector_argmin(p->data, count);
    if (!(p->data[least] >= -slack))
        return mw_fail(err, "%s[%zu] is %s, which is not a probability", name, least + 1,
                       MW_DIGITS(p->data[least]));
    double sum = mw_vector_sum(p->data, count);
    if (fabs(sum - 1) <= slack)
        return true;
    mw_error_set(err, "%s must sum to 1, but sums to %s", name, MW_DIGITS(sum));
    return mw_fail_hint(err, "%s / sum(%s) does", name, name);
}

static bool read_strategy(Match *match, MwPlayer player, MwValue given, MwError *err)
{
    size_t count = mw_game_action_count(match->game, player), action;
    if (mw_is_dense(given)) {
        if (!check_mixed(mw_as_array(given), player, count, err))
            return false;
        memcpy(match->strategies[player], mw_as_array(given)->data, count * sizeof(double));
    } else {
        if (!find_action(match->game, player, given, &action, err))
            return false;
        match->strategies[player][action] = 1;
        match->actions[player] = action + 1;
    }
    return true;
}

/* What each of a player's actions earns against the other's strategy. */
static const double *rewards_of(Match *match, MwPlayer player)
{
    MwPlayer other = player == MW_ROW_PLAYER ? MW_COLUMN_PLAYER : MW_ROW_PLAYER;
    const MwGame *game = match->game;
    size_t pure = mw_game_payoffs(game, player)->sparse ? 0 : match->actions[other];
    if (!pure)
        mw_game_rewards(game, player, match->strategies[other], match->rewards[player]);
    for (size_t k = 0; pure && k < mw_game_action_count(game, player); k++)
        match->rewards[player][k] = player == MW_ROW_PLAYER
                                        ? mw_game_entry(game, player, k, pure - 1)
                                        : mw_game_entry(game, player, pure - 1, k);
    return match->rewards[player];
}

/* A plain matrix is not read beforehand, which would take longer than judging a strategy does. */
static MwGame *game_to_judge(MwValue given, MwError *err)
{
    MwGame *game = mw_handle_data(given, &mw_game_class);
    return game ? mw_game_share(game) : mw_game_unsurveyed(mw_payoffs_of(given), err);
}

/* So it is surveyed only if the rewards that were read are not finite, to name the entry. */
static bool check_rewards(MwValue given, const double *rewards, size_t count, MwError *err)
{
    if (mw_vector_find_nonfinite(rewards, count) == count)
        return true;
    MwGame *game = mw_game_of(given, err);
    mw_game_release(game);
    return game != NULL;
}

/* From the arguments (g, x, y), where a strategy may be nothing. End the match even if it fails. */
static bool begin_match(Match *match, const MwValue *args, MwError *err)
{
    *match = (Match){.game = game_to_judge(args[0], err)};
    size_t m = match->game ? match->game->rows : 0, n = match->game ? match->game->cols : 0;
    double *room = match->game ? mw_alloc(2 * (m + n), sizeof *room, err) : NULL;
    if (!room)
        return false;
    *match = (Match){match->game, {room, room + m}, {room + m + n, room + 2 * m + n}, {0, 0}};
    return (mw_is_nothing(args[1]) || read_strategy(match, MW_ROW_PLAYER, args[1], err)) &&
           (mw_is_nothing(args[2]) || read_strategy(match, MW_COLUMN_PLAYER, args[2], err));
}

static MwValue end_match(Match *match, bool ok, double answer)
{
    mw_free(match->strategies[MW_ROW_PLAYER]);
    mw_game_release(match->game);
    return ok ? mw_number(answer) : MW_FAILED;
}

static double expected_reward(Match *match, MwPlayer player)
{
    return mw_vector_dot(match->strategies[player], rewards_of(match, player),
                         mw_game_action_count(match->game, player));
}

static MwValue pure_payoff(const MwValue *args, MwError *err)
{
    MwGame *game = game_to_judge(args[0], err);
    size_t i, j;
    bool ok = game && find_action(game, MW_ROW_PLAYER, args[1], &i, err) &&
              find_action(game, MW_COLUMN_PLAYER, args[2], &j, err);
    double payoff = ok ? mw_game_entry(game, MW_ROW_PLAYER, i, j) + 0.0 : 0;
    mw_game_release(game);
    return ok && check_rewards(args[0], &payoff, 1, err) ? mw_number(payoff) : MW_FAILED;
}

static MwValue call_payoff(const MwValue *args, MwError *err)
{
    if (!mw_is_dense(args[1]) && !mw_is_dense(args[2]))
        return pure_payoff(args, err);
    Match match;
    bool ok = begin_match(&match, args, err);
    double payoff = ok ? expected_reward(&match, MW_ROW_PLAYER) : 0;
    return end_match(&match, ok && check_rewards(args[0], &payoff, 1, err), payoff);
}

static MwValue call_exploitability(const MwValue *args, MwError *err)
{
    Match match;
    bool ok = begin_match(&match, args, err);
    double gains = 0;
    for (MwPlayer player = MW_ROW_PLAYER; ok && player <= MW_COLUMN_PLAYER; player++) {
        double expected = expected_reward(&match, player);
        double best =
            mw_vector_max(match.rewards[player], mw_game_action_count(match.game, player));
        gains += fmax(best - expected, 0);
        ok = check_rewards(args[0], &expected, 1, err);
    }
    return end_match(&match, ok, gains);
}

static MwValue call_best_response(const MwValue *args, MwError *err)
{
    if (mw_is_nothing(args[1]) == mw_is_nothing(args[2])) {
        mw_error_set(err, "give one strategy to respond to");
        return mw_raise_hint(err, "best_response(g, x=p) is the best column against the row "
                                  "player's p, and best_response(g, y=q) the best row");
    }
    MwPlayer player = mw_is_nothing(args[1]) ? MW_ROW_PLAYER : MW_COLUMN_PLAYER;
    Match match;
    bool ok = begin_match(&match, args, err);
    size_t count = ok ? mw_game_action_count(match.game, player) : 0;
    ok = ok && check_rewards(args[0], rewards_of(&match, player), count, err);
    size_t best = ok ? mw_vector_argmax(match.rewards[player], count) : 0;
    return end_match(&match, ok, (double)best + 1);
}

#define NAMES "rows: list|nothing = nothing, cols: list|nothing = nothing"
#define GAME "g: game|matrix|sparse"
#define STRATEGY "vector|count|string"

static const MwBuiltin builtins[] = {
    {
        .signature = "game(A: matrix|sparse, B: matrix|sparse|nothing = nothing; " NAMES ")",
        .help = "A two-player game. When row i meets column j, the row player gets A[i, j] and the "
                "column player B[i, j], or without B its opposite. `rows` and `cols` name the "
                "actions. The fields are A, B, rows, cols, players and title.",
        .example = "g = game([2 -1; -1 1], rows=[\"up\", \"down\"], cols=[\"left\", \"right\"])\n"
                   "payoff(g, \"up\", \"right\")  # expect: -1",
        .call = call_game,
    },
    {
        .signature = "game(d: dataset; " NAMES ")",
        .help = "The zero-sum game of a table of the row player's payoffs. The header names the "
                "columns, and a first column of text the rows.",
        .example = "game(dataset([1 -1; -1 1])).A[1, 2]  # expect: -1",
        .call = call_game_of_table,
    },
    {
        .signature = "rps()",
        .help = "The game of rock, paper, scissors.",
        .example = "payoff(rps(), \"paper\", \"rock\")  # expect: 1",
        .call = call_rps,
    },
    {
        .signature = "pennies()",
        .help = "Matching pennies: the row player wins 1 if the coins match, and loses 1 if not.",
        .example = "minimax(pennies()).x  # expect: [0.5, 0.5]",
        .call = call_pennies,
    },
    {
        .signature = "blotto(a: count, b: count, fields: count)",
        .help = "Colonel Blotto: the players split a and b soldiers among the fields, and each "
                "field goes to the larger force. The payoff is the fields won less the fields "
                "lost. An action's name, such as \"3-0-2\", gives the soldiers on each field.",
        .example = "payoff(blotto(5, 4, 3), \"2-2-1\", \"4-0-0\")  # expect: 1",
        .call = call_blotto,
    },
    {
        .signature = "size(g: game, player: count|nothing = nothing)",
        .help = "The numbers of both players' actions, or of one player's.",
        .example = "size(blotto(5, 4, 3), 2)  # expect: 15",
        .call = call_size,
    },
    {
        .signature = "payoff(" GAME ", x: " STRATEGY ", y: " STRATEGY ")",
        .help = "The row player's expected payoff x'A y. A strategy is a vector of probabilities, "
                "or one action by its index or its name.",
        .example = "payoff(pennies(), [0.75, 0.25], \"heads\")  # expect: 0.5",
        .call = call_payoff,
    },
    {
        .signature = "exploitability(" GAME ", x: " STRATEGY ", y: " STRATEGY ")",
        .help = "The sum of what each player could gain by deviating alone, which is 0 at an "
                "equilibrium. Strategies are given as for payoff.",
        .example = "exploitability(pennies(), [0.75, 0.25], [0.5, 0.5])  # expect: 0.5",
        .call = call_exploitability,
    },
    {
        .signature = "best_response(" GAME "; x: " STRATEGY "|nothing = nothing, y: " STRATEGY
                     "|nothing = nothing)",
        .help = "The index of the best column against the row player's x, or of the best row "
                "against the column player's y. Ties go to the lowest index.",
        .example = "g = rps()\ng.rows[best_response(g, y=\"rock\")]  # expect: paper",
        .call = call_best_response,
    },
};

MW_TOPIC("Games", builtins);
