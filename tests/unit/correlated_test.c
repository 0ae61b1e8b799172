/* The certificate of a correlated equilibrium, and rounds that Ctrl-C cuts. */
#include "core/games/correlated.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/run/deadline.h"
#include "core/run/run.h"
#include "tests/unit/suite.h"

static MwError err;
static MwRandom draws;

/* This share of the entries is not zero. Below 1 the matrix is sparse. */
static MwPayoffs random_payoffs(size_t m, size_t n, double density)
{
    MwMatrix a;
    ck_assert(mw_matrix_new(&a, m, n, &err));
    for (size_t k = 0; k < m * n; k++)
        a.data[k] = mw_random_uniform(&draws) < density ? mw_random_uniform(&draws) - 0.5 : 0;
    if (density == 1)
        return (MwPayoffs){.dense = a};
    MwPayoffs payoffs = {.sparse = mw_sparse_from_dense(a, &err)};
    mw_matrix_release(&a);
    return payoffs;
}

static MwRun *play(const MwCorrelated *problem, size_t steps)
{
    MwRunOptions options = mw_run_options(0);
    options.steps = steps;
    MwRun *run = mw_run_new(&mw_correlated_kind, mw_correlated_methods[0], problem, 0, &err);
    ck_assert(run && mw_run_go(run, &options, &err));
    return run;
}

static double own_entry(const MwGame *game, MwPlayer player, size_t own, size_t other)
{
    return player == MW_ROW_PLAYER ? mw_game_entry(game, player, own, other)
                                   : mw_game_entry(game, player, other, own);
}

static double joint_at(MwMatrix joint, MwPlayer player, size_t own, size_t other)
{
    return player == MW_ROW_PLAYER ? mw_matrix_column(joint, other)[own]
                                   : mw_matrix_column(joint, own)[other];
}

static double gain_by_deviating(const MwGame *game, MwMatrix joint, MwPlayer player)
{
    size_t n = mw_game_action_count(game, player), others = mw_game_action_count(game, !player);
    double gain = 0;
    for (size_t advice = 0; advice < n; advice++) {
        double best = 0;
        for (size_t action = 0; action < n; action++) {
            double sum = 0;
            for (size_t k = 0; k < others; k++)
                sum += joint_at(joint, player, advice, k) *
                       (own_entry(game, player, action, k) - own_entry(game, player, advice, k));
            best = fmax(best, sum);
        }
        gain += best;
    }
    return gain;
}

static double gain_by_seeing(const MwGame *game, MwMatrix joint, MwPlayer player)
{
    size_t n = mw_game_action_count(game, player), others = mw_game_action_count(game, !player);
    double gain = 0;
    for (size_t k = 0; k < others; k++) {
        double best = -INFINITY, probability = 0;
        for (size_t advice = 0; advice < n; advice++) {
            double entry = own_entry(game, player, advice, k);
            best = fmax(best, entry);
            probability += joint_at(joint, player, advice, k);
            gain -= joint_at(joint, player, advice, k) * entry;
        }
        gain += probability * best;
    }
    return gain;
}

START_TEST(the_gains_are_those_of_the_best_deviations)
{
    for (size_t k = 0; k < 6; k++) {
        mw_random_seed(&draws, k);
        MwPayoffs a = random_payoffs(7, 11, k % 2 ? 1 : 0.4);
        MwPayoffs b = k < 2 ? (MwPayoffs){0} : random_payoffs(7, 11, k < 4 ? 1 : 0.4);
        MwCorrelated problem = {mw_game_new(a, b, &err), false};
        MwRun *run = play(&problem, 20);
        const MwCorrelatedAnswer *answer = run->answer;
        for (MwPlayer player = 0; player < 2; player++)
            ck_assert_double_eq_tol(answer->gains[player],
                                    gain_by_deviating(problem.game, answer->joint, player), 1e-14);
        mw_run_free(run);
        mw_game_release(problem.game);
    }
}
END_TEST

/* The games are long, so that the exact gains would take long too. */
START_TEST(a_hurried_certificate_bounds_the_gains_by_seeing)
{
    enum { M = 20000, N = 8 };
    for (size_t k = 0; k < 2; k++) {
        mw_random_seed(&draws, k);
        MwPayoffs a = random_payoffs(M, N, k ? 0.4 : 1);
        MwPayoffs b = k ? random_payoffs(M, N, 1) : (MwPayoffs){0};
        MwCorrelated coarse = {mw_game_new(a, b, &err), true}, problem = {coarse.game, false};
        MwRun *run = play(&coarse, 3);
        const MwCorrelatedAnswer *answer = run->answer;
        MwCertificate certificate = {.hurried = true};
        ck_assert(mw_correlated_kind.certify(&problem, answer, &certificate, &err));
        ck_assert(mw_correlated_is_rough(&problem, answer, &certificate));
        for (MwPlayer player = 0; player < 2; player++)
            ck_assert_double_eq_tol(answer->gains[player],
                                    gain_by_seeing(coarse.game, answer->joint, player), 1e-10);
        ck_assert(gain_by_deviating(coarse.game, answer->joint, MW_COLUMN_PLAYER) <=
                  certificate.upper);
        mw_run_free(run);
        mw_game_release(coarse.game);
    }
}
END_TEST

/* The alarm stands in for Ctrl-C, at moments that fall anywhere in a round. */
START_TEST(rounds_that_are_cut_go_on_as_if_they_were_not)
{
    enum { M = 70, N = 50, ROUNDS = 40 };
    mw_random_seed(&draws, 1);
    MwPayoffs a = random_payoffs(M, N, 1), b = random_payoffs(M, N, 1);
    MwCorrelated problem = {mw_game_new(a, b, &err), false};
    MwRun *whole = play(&problem, ROUNDS), *cut = play(&problem, 0);
    for (size_t rounds = 0, tries = 1; rounds < ROUNDS;) {
        mw_deadline_set(mw_clock_now() + 2e-6 * (double)tries);
        bool made = cut->method->step(cut->state, &err);
        mw_deadline_stop();
        rounds += made;
        tries = made ? 1 : tries + 1;
        MwRun *copy = mw_run_clone(cut, &err);
        ck_assert_ptr_nonnull(copy);
        mw_run_free(cut);
        cut = copy;
    }
    const MwCorrelatedAnswer *straight = whole->answer;
    const MwCorrelatedAnswer *resumed = cut->method->answer(cut->state, &err);
    ck_assert_mem_eq(resumed->joint.data, straight->joint.data, sizeof(double) * M * N);
    ck_assert(!mw_interrupted);
    mw_run_free(whole);
    mw_run_free(cut);
    mw_game_release(problem.game);
}
END_TEST

MW_SUITE("correlated", &the_gains_are_those_of_the_best_deviations,
         &a_hurried_certificate_bounds_the_gains_by_seeing,
         &rounds_that_are_cut_go_on_as_if_they_were_not);
