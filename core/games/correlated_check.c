/* The certificate of a correlated equilibrium: what each player can gain by deviating. */
#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/games/correlated.h"
#include "core/linalg/blas.h"
#include "core/linalg/vector.h"

double mw_correlated_range(const MwGame *game)
{
    double range = 0;
    for (MwPlayer k = 0; k < 2; k++) {
        double least, most;
        mw_game_range(game, k, &least, &most);
        range = fmax(range, most - least);
    }
    return range;
}

bool mw_correlated_answer_start(MwCorrelatedAnswer *answer, const MwGame *game, MwError *err)
{
    size_t lines = game->rows + game->cols;
    double *room = answer->room = mw_alloc(3 * lines + 4, sizeof *room, err);
    if (!room)
        return false;
    answer->marginals[MW_ROW_PLAYER] = room + 2 * lines;
    answer->marginals[MW_COLUMN_PLAYER] = room + 2 * lines + game->rows;
    answer->payoffs = room + 3 * lines;
    answer->gains = answer->payoffs + 2;
    return true;
}

/* The probabilities of the other player's actions together with this advice. */
static const double *slice(const MwGame *game, const double *joint, MwPlayer player, size_t advice,
                           double *room)
{
    if (player == MW_COLUMN_PLAYER)
        return joint + advice * game->rows;
    for (size_t j = 0; j < game->cols; j++)
        room[j] = joint[advice + j * game->rows];
    return room;
}

/* The rewards given many pieces of advice at once, which reads the payoffs far fewer times. */
static bool find_gain_by_panels(const MwGame *game, const MwCorrelatedAnswer *a, MwPlayer player,
                                MwError *err)
{
    enum { PANEL = 256 };
    bool row = player == MW_ROW_PLAYER;
    size_t n = mw_game_action_count(game, player);
    MwBlock payoffs = mw_block_of(mw_game_payoffs(game, player)->dense);
    MwBlock joint = mw_block_of(a->joint);
    double *rewards = mw_alloc(n, PANEL * sizeof *rewards, err), gain = 0;
    bool ok = rewards;
    for (size_t first = 0; ok && first < n; first += PANEL) {
        size_t count = mw_size_min(PANEL, n - first);
        MwBlock advice = row ? mw_block_part(joint, first, 0, count, game->cols)
                             : mw_block_part(joint, 0, first, game->rows, count);
        ok = mw_blas_gemm(row || game->general ? 1 : -1, payoffs, !row, advice, row, 0,
                          mw_block(rewards, n, count), err);
        for (size_t k = 0; ok && k < count; k++)
            gain += mw_vector_max(rewards + k * n, n) - rewards[k * n + first + k];
    }
    mw_free(rewards);
    a->gains[player] = gain;
    return ok;
}

static bool find_gain(const MwGame *game, const MwCorrelatedAnswer *a, MwPlayer player,
                      MwError *err)
{
    const double least_panel_work = 1e7; /* Below this, loading BLAS would take longer. */
    size_t n = mw_game_action_count(game, player), others = mw_game_action_count(game, !player);
    if (!mw_game_payoffs(game, player)->sparse &&
        (double)n * (double)n * (double)others >= least_panel_work)
        return find_gain_by_panels(game, a, player, err);
    double *rewards = a->room, gain = 0;
    for (size_t advice = 0; advice < n; advice++) {
        if (a->marginals[player][advice] == 0)
            continue;
        if (!mw_interrupt_check(err))
            return false;
        const double *other = slice(game, a->joint.data, player, advice, rewards + n);
        mw_game_rewards(game, player, other, rewards);
        gain += mw_vector_max(rewards, n) - rewards[advice];
    }
    a->gains[player] = gain;
    return true;
}

/* What a player would gain by seeing the other's action, which is at least what any deviation does.
 */
static void bound_gain(const MwGame *game, const MwCorrelatedAnswer *a, MwPlayer player)
{
    size_t m = game->rows;
    double *best = a->room + m, seeing = 0;
    for (size_t j = 0; player == MW_ROW_PLAYER && j < game->cols; j++)
        seeing += a->marginals[MW_COLUMN_PLAYER][j] *
                  mw_vector_max(mw_payoffs_column(&game->a, j, a->room), m);
    if (player == MW_COLUMN_PLAYER) {
        mw_game_best_replies(game, best, a->room);
        seeing = (game->general ? 1 : -1) * mw_vector_dot(a->marginals[MW_ROW_PLAYER], best, m);
    }
    a->gains[player] = fmax(seeing - a->payoffs[player], 0);
}

double mw_correlated_proof_seconds(const MwCorrelated *problem)
{
    const double most_in_a_hurry = 0.1;
    double cells = (double)problem->game->rows * (double)problem->game->cols, nanoseconds = 0;
    for (MwPlayer k = 0; !problem->coarse && k < 2; k++) {
        const MwPayoffs *payoffs = mw_game_payoffs(problem->game, k);
        double products = (double)mw_game_action_count(problem->game, k);
        nanoseconds += payoffs->sparse ? products * (double)mw_payoffs_count(payoffs) + 4 * cells
                                       : 0.04 * products * cells;
    }
    return 1e-9 * nanoseconds > most_in_a_hurry ? 1e-9 * nanoseconds : 0;
}

/* Whether the joint is the product of its marginals, but for rounding. Advice then tells nothing of
 * the other's action, so the best deviation is a coarse one. */
static bool is_independent(const MwCorrelatedAnswer *a)
{
    size_t m = a->joint.rows;
    double distance = 0, rounding = DBL_EPSILON * (double)(m + a->joint.cols);
    for (size_t j = 0; j < a->joint.cols && distance <= rounding; j++) {
        mw_vector_scale(a->room, -a->marginals[MW_COLUMN_PLAYER][j], a->marginals[MW_ROW_PLAYER],
                        m);
        mw_vector_axpy(a->room, 1, mw_matrix_column(a->joint, j), m);
        distance += mw_vector_norm1(a->room, m);
    }
    return distance <= rounding;
}

bool mw_correlated_is_rough(const MwCorrelated *problem, const MwCorrelatedAnswer *answer,
                            const MwCertificate *certificate)
{
    return certificate->hurried && mw_correlated_proof_seconds(problem) > 0 &&
           !is_independent(answer);
}

static void find_coarse_gain(const MwGame *game, const MwCorrelatedAnswer *a, MwPlayer player)
{
    mw_game_rewards(game, player, a->marginals[!player], a->room);
    double best = mw_vector_max(a->room, mw_game_action_count(game, player));
    a->gains[player] = fmax(best - a->payoffs[player], 0);
}

static void find_marginals_and_payoffs(const MwGame *game, const MwCorrelatedAnswer *a)
{
    size_t m = game->rows;
    memset(a->marginals[0], 0, m * sizeof(double));
    a->payoffs[0] = a->payoffs[1] = 0;
    for (size_t j = 0; j < game->cols; j++) {
        const double *column = mw_matrix_column(a->joint, j);
        mw_vector_axpy(a->marginals[0], 1, column, m);
        a->marginals[1][j] = mw_vector_sum(column, m);
        a->payoffs[0] += mw_vector_dot(column, mw_payoffs_column(&game->a, j, a->room), m);
        if (game->general)
            a->payoffs[1] += mw_vector_dot(column, mw_payoffs_column(&game->b, j, a->room), m);
    }
    if (!game->general)
        a->payoffs[1] = -a->payoffs[0];
}

static bool certify(const void *problem, const void *answer, MwCertificate *certificate,
                    MwError *err)
{
    const MwCorrelated *sought = problem;
    const MwGame *game = sought->game;
    const MwCorrelatedAnswer *a = answer;
    find_marginals_and_payoffs(game, a);
    bool is_coarse = sought->coarse || is_independent(a);
    for (MwPlayer k = 0; k < 2; k++)
        if (is_coarse)
            find_coarse_gain(game, a, k);
        else if (mw_correlated_is_rough(sought, a, certificate))
            bound_gain(game, a, k);
        else if (!find_gain(game, a, k, err))
            return false;
    double size = fmax(mw_payoffs_size(&game->a), game->general ? mw_payoffs_size(&game->b) : 0);
    certificate->lower = 0;
    certificate->value = certificate->upper = fmax(a->gains[0], a->gains[1]);
    certificate->rounding = 16 * DBL_EPSILON * size;
    return true;
}

static void show(const void *problem, const void *answer, MwFrame *frame)
{
    const MwGame *game = ((const MwCorrelated *)problem)->game;
    const MwCorrelatedAnswer *a = answer;
    mw_frame_table(frame, mw_game_table(game));
    mw_frame_vector(frame, "x", a->marginals[0], game->rows, (const char *const *)game->actions[0]);
    mw_frame_vector(frame, "y", a->marginals[1], game->cols, (const char *const *)game->actions[1]);
    mw_frame_add(
        frame, (MwFrameVector){"joint", a->joint.data, game->rows * game->cols, game->cols, NULL});
}

const MwProblemKind mw_correlated_kind = {
    .name = "correlated",
    .goal = MW_GOAL_ABSOLUTE,
    .certify = certify,
    .frame = show,
};
