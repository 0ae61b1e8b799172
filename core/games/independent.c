/* Independent advice. Strategies x and y that nearly answer each other make a correlated
 * equilibrium xy′, and a round in search of them costs two products, where play with a learner for
 * each advice costs m² + n² more. So `auto` looks for them first:
 *
 *   - it tries every pair of actions;
 *   - the players take turns at predictive regret matching⁺ (Farina, Kroer and Sandholm, 2021),
 *     G ← max(G + g, 0) and p ∝ max(G + g, 0) for the regrets g of the round, and it tries the
 *     last strategies and their means, in which round t counts t² times.
 *
 * Nothing makes either succeed, so once it has long made no headway it turns to the linear program,
 * or hands over to that play. */
#include <string.h>

#include "core/base/keep.h"
#include "core/games/correlated.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/vector.h"
#include "core/online/learner_kernels.h"

typedef struct {
    double *p, *rewards;
} Strategy;

typedef struct {
    size_t n;
    Strategy last, mean;
    double *regrets, *best, *room;
} Player;

enum { VECTORS = 7 };

typedef struct {
    const MwCorrelated *problem;
    Player players[2];
    size_t steps, patience;
    double scale;   /* Takes the payoffs' range to 1. */
    double gain;    /* The most that a player gains by leaving the best pair. */
    double noted;   /* The gain when it last fell by a good share, */
    size_t headway; /* at this step. */
    bool is_exact;  /* The joint is the program's, and no longer that of the best pair. */
    MwCorrelatedAnswer answer;
} Search;

/* --- Pairs of actions --- */

/* For each cell of column j, the most that a player gains by leaving it. */
static const double *find_gains(const Search *s, size_t j, const double *row_tops)
{
    const MwGame *game = s->problem->game;
    const Player *row = &s->players[MW_ROW_PLAYER];
    double *own = row->room, *other = row->mean.rewards;
    const double *a = mw_payoffs_column(&game->a, j, own);
    const double *b = mw_payoffs_column(mw_game_payoffs(game, MW_COLUMN_PLAYER), j, other);
    mw_entrywise.run[MW_SUBTRACT][MW_RUN_RUN](other, game->general ? row_tops : b,
                                              game->general ? b : row_tops, row->n);
    mw_learning.affine(own, a, mw_vector_max(a, row->n), -1, row->n);
    mw_entrywise.run[MW_MAX][MW_RUN_RUN](own, own, other, row->n);
    return own;
}

/* The means are not in use yet, and lend their room. */
static bool try_actions(Search *s, MwError *err)
{
    const MwGame *game = s->problem->game;
    double *row_tops = s->players[MW_ROW_PLAYER].mean.p, least = INFINITY;
    size_t pair[2] = {0};
    mw_game_best_replies(game, row_tops, s->players[MW_ROW_PLAYER].room);
    for (size_t j = 0; j < game->cols && least > 0; j++) {
        if (!mw_interrupt_check(err))
            return false;
        const double *gains = find_gains(s, j, row_tops);
        if (mw_vector_min(gains, game->rows) < least) {
            least = gains[pair[MW_ROW_PLAYER] = mw_vector_argmin(gains, game->rows)];
            pair[MW_COLUMN_PLAYER] = j;
        }
    }
    for (MwPlayer k = 0; k < 2; k++) {
        memset(s->players[k].best, 0, s->players[k].n * sizeof(double));
        s->players[k].best[pair[k]] = 1;
    }
    s->gain = least;
    mw_game_rewards(game, MW_COLUMN_PLAYER, s->players[MW_ROW_PLAYER].last.p,
                    s->players[MW_COLUMN_PLAYER].last.rewards);
    return true;
}

/* --- Play --- */

static double gain_of(Strategy strategy, size_t n)
{
    return mw_vector_max(strategy.rewards, n) - mw_vector_dot(strategy.p, strategy.rewards, n);
}

static void try_strategies(Search *s, Strategy x, Strategy y)
{
    Player *row = &s->players[MW_ROW_PLAYER], *column = &s->players[MW_COLUMN_PLAYER];
    double gain = fmax(gain_of(x, row->n), gain_of(y, column->n));
    if (gain < 0.7 * s->noted) {
        s->noted = gain;
        s->headway = s->steps;
    }
    if (gain < s->gain) {
        s->gain = gain;
        memcpy(row->best, x.p, row->n * sizeof *x.p);
        memcpy(column->best, y.p, column->n * sizeof *y.p);
    }
}

static void join_mean(Player *player, double t)
{
    double share = 6 * t / ((t + 1) * (2 * t + 1));
    mw_learning.blend(player->mean.p, 1 - share, player->last.p, share, player->n);
    mw_learning.blend(player->mean.rewards, 1 - share, player->last.rewards, share, player->n);
}

/* Where no action is regretted, the strategy stays. */
static void learn(Player *player, double scale)
{
    size_t n = player->n;
    double *g = player->room, *G = player->regrets;
    Strategy last = player->last;
    mw_learning.affine(g, last.rewards, mw_vector_dot(last.p, last.rewards, n), scale, n);
    mw_vector_axpy(G, 1, g, n);
    mw_learning.excess(G, G, 0, n);
    mw_vector_axpy(g, 1, G, n);
    double sum = mw_learning.excess(g, g, 0, n).sum;
    if (sum > 1e-100)
        mw_learning.normalise(last.p, g, sum, n);
}

/* The column player's rewards are known from the round before. */
static void play_round(Search *s)
{
    const MwGame *game = s->problem->game;
    Player *row = &s->players[MW_ROW_PLAYER], *column = &s->players[MW_COLUMN_PLAYER];
    mw_game_rewards(game, MW_ROW_PLAYER, column->last.p, row->last.rewards);
    join_mean(row, (double)s->steps);
    join_mean(column, (double)s->steps);
    try_strategies(s, row->last, column->last);
    try_strategies(s, row->mean, column->mean);
    learn(row, s->scale);
    mw_game_rewards(game, MW_COLUMN_PLAYER, row->last.p, column->last.rewards);
    learn(column, s->scale);
}

/* Play gains a digit in ten times the rounds, so many digits are better had from the program. */
static bool give_up(Search *s, MwBatch *batch, MwError *err)
{
    const MwGame *game = s->problem->game;
    double m = (double)game->rows, n = (double)game->cols;
    double most_entries = fmin(1e6, (double)mw_memory_budget() / 1000);
    if (m * n * (m + n) < most_entries && mw_correlated_is_fine(game, batch->eps) && !s->is_exact &&
        !mw_correlated_solve_program(game, s->answer.joint, &s->is_exact, err))
        return false;
    const MwMethod *heir = mw_correlated_methods[0];
    batch->test = batch->finished = s->is_exact;
    return s->is_exact ||
           mw_batch_hand_over(batch, heir, heir->start(s->problem, &(MwPlan){0}, err));
}

static bool step(void *state, MwBatch *batch, MwError *err)
{
    Search *s = state;
    if (s->steps > s->patience + 3 * s->headway)
        return give_up(s, batch, err);
    double before = s->gain;
    if (s->steps)
        play_round(s);
    else if (!try_actions(s, err))
        return false;
    s->steps++;
    batch->done++;
    batch->test = s->gain < before && s->gain <= batch->eps;
    return true;
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    return mw_batch_fill(batch, step, state, err);
}

/* --- What a run shows --- */

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Search *s = state;
    const Player *row = &s->players[MW_ROW_PLAYER], *column = &s->players[MW_COLUMN_PLAYER];
    for (size_t j = 0; j < column->n && !s->is_exact; j++)
        mw_vector_scale(mw_matrix_column(s->answer.joint, j), column->best[j], row->best, row->n);
    return &s->answer;
}

static void iterate(void *state, MwFrame *frame)
{
    const Player *players = ((const Search *)state)->players;
    mw_frame_vector(frame, "path", players[0].last.p, players[0].n, NULL);
    mw_frame_vector(frame, "path_y", players[1].last.p, players[1].n, NULL);
}

static void add_frame(void *state, MwFrame *frame)
{
    const Search *s = state;
    if (s->steps && !s->is_exact)
        frame->working = (MwWorking){"the best x and y so far leave {} to gain", {s->gain}};
}

/* --- Life --- */

static void release(void *state)
{
    Search *s = state;
    mw_free(s->players[0].last.p);
    mw_free(s->players[1].last.p);
    mw_matrix_release(&s->answer.joint);
    mw_free(s->answer.room);
    mw_free(s);
}

static bool make_player(Player *player, size_t n, MwError *err)
{
    double *v = mw_alloc(n, VECTORS * sizeof *v, err);
    if (!v)
        return false;
    *player = (Player){n, {v, v + n}, {v + 2 * n, v + 3 * n}, v + 4 * n, v + 5 * n, v + 6 * n};
    for (size_t i = 0; i < n; i++)
        player->last.p[i] = player->best[i] = 1 / (double)n;
    return true;
}

/* A search with the numbers of this one, and fresh vectors. The joint's memory is touched here,
 * where Ctrl-C can cut that. */
static Search *make_search(Search like, MwError *err)
{
    const MwGame *game = like.problem->game;
    like.players[0] = like.players[1] = (Player){0};
    like.answer = (MwCorrelatedAnswer){0};
    Search *s = mw_duplicate(&like, 1, sizeof like, err);
    bool ok = s && make_player(&s->players[0], game->rows, err) &&
              make_player(&s->players[1], game->cols, err) &&
              mw_correlated_answer_start(&s->answer, game, err) &&
              mw_matrix_new(&s->answer.joint, game->rows, game->cols, err) &&
              mw_vector_clear(s->answer.joint.data, game->rows * game->cols, err);
    return MW_KEEP_IF(ok, s, release);
}

/* Its patience is worth about forty rounds of its heir, which takes hundreds. */
static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwGame *game = ((const MwCorrelated *)problem)->game;
    double entries = (double)mw_payoffs_count(&game->a) * (game->a.sparse ? 5 : 1);
    double round_cost = entries + 20 * (double)(game->rows + game->cols);
    double patience = 40 * 2 * mw_correlated_plan(problem, plan) / round_cost;
    plan->most_steps += 10 * (size_t)patience;
    return make_search((Search){problem, .patience = (size_t)patience, .gain = INFINITY,
                                .scale = 1 / fmax(mw_correlated_range(game), 1e-300),
                                .noted = INFINITY},
                       err);
}

static void *clone(const void *state, MwError *err)
{
    const Search *s = state;
    Search *copy = make_search(*s, err);
    for (MwPlayer k = 0; copy && k < 2; k++)
        memcpy(copy->players[k].last.p, s->players[k].last.p,
               VECTORS * s->players[k].n * sizeof(double));
    if (copy && s->is_exact)
        memcpy(copy->answer.joint.data, s->answer.joint.data,
               s->players[0].n * s->players[1].n * sizeof(double));
    return copy;
}

const MwMethod mw_correlated_independent = {
    .name = "auto",
    .rule = "the players learn by turns, until x and y nearly answer each other",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = add_frame,
    .clone = clone,
    .free = release,
};
