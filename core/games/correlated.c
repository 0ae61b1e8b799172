/* Play without regret, whose mean joint distribution nears the correlated equilibria.
 *
 * For a coarse equilibrium each player is one learner. Otherwise a player keeps one learner for
 * each advice i, which is rewarded with p[i] times the payoffs, and plays a p that stays the same
 * when each advice is replaced by its learner's weights. The gain from deviating is then at most
 * the sum of those learners' regrets, over T (Blum and Mansour, 2007).
 *
 * Regret matching⁺ keeps its bound when round t counts t times (Tammelin et al., 2015), which
 * forgets the poor first rounds sooner. */
#include "core/games/correlated.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/games/joint.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/online/bank.h"
#include "core/online/working.h"

enum { VECTORS = 5, MOST_PASSES = 50 };

typedef struct {
    size_t n;
    MwBank bank;          /* A learner for each advice, or a single one. */
    double centre, scale; /* Take the payoffs to [−1, 1]. */
    double *p, *rewards;
    double *shares; /* Of the round's rewards, for each learner. */
    double *room;   /* For two vectors. */

    /* How far the round is: the learners that have learnt, and then the passes towards the next p.
     */
    size_t learnt, passes;
} Player;

typedef struct {
    const MwCorrelated *problem;
    Player players[2];
    MwJoint joint;
    size_t rounds;
    bool midway; /* Ctrl-C has cut the last round. */
    MwCorrelatedAnswer answer;
} State;

static void release(void *state)
{
    State *s = state;
    for (MwPlayer k = 0; k < 2; k++) {
        mw_bank_free(&s->players[k].bank);
        mw_free(s->players[k].p);
    }
    mw_joint_free(&s->joint);
    mw_free(s->answer.room);
    mw_free(s);
}

/* Makes a player's vectors, with uniform play, but no learners. */
static bool make_player(Player *player, const MwGame *game, MwPlayer k, MwError *err)
{
    double least, most;
    mw_game_range(game, k, &least, &most);
    size_t n = player->n = mw_game_action_count(game, k);
    player->centre = least / 2 + most / 2;
    player->scale = 1 / fmax(most / 2 - least / 2, 1e-300);
    if (!(player->p = mw_alloc(VECTORS * n, sizeof(double), err)))
        return false;
    player->rewards = player->p + n;
    player->shares = player->rewards + n;
    player->room = player->shares + n;
    for (size_t i = 0; i < n; i++)
        player->p[i] = 1 / (double)n;
    return true;
}

/* A state with no learners and no joint. */
static State *make_state(const MwCorrelated *problem, MwError *err)
{
    const MwGame *game = problem->game;
    State *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->problem = problem;
    bool ok = mw_correlated_answer_start(&s->answer, game, err);
    for (MwPlayer k = 0; ok && k < 2; k++)
        ok = make_player(&s->players[k], game, k, err);
    return MW_KEEP_IF(ok, s, release);
}

double mw_correlated_plan(const MwCorrelated *problem, MwPlan *plan)
{
    /* The full certificate costs a product for each action, and a step about ten in all. */
    double m = (double)problem->game->rows, n = (double)problem->game->cols;
    double step_cost = 100 + m * n + (problem->coarse ? 0 : 2 * (m * m + n * n));
    size_t coarse_spacing = m * n > 4096 ? 28 : 4;
    plan->spacing =
        4 + (problem->coarse ? coarse_spacing : (size_t)(m * n * (m + n) / step_cost / 2));
    plan->most_steps = (size_t)fmin(fmax(2e10 / step_cost, 1e3), 1e7);
    plan->cuttable = true;
    plan->proof_seconds = mw_correlated_proof_seconds(problem);
    return step_cost;
}

static void *start(const MwCorrelated *problem, const MwRule *rule, MwPlan *plan, MwError *err)
{
    mw_correlated_plan(problem, plan);
    State *s = make_state(problem, err);
    bool ok = s;
    for (MwPlayer k = 0; ok && k < 2; k++) {
        MwLearnerSpec spec = {.rule = rule, .actions = s->players[k].n};
        ok = mw_bank_start(&s->players[k].bank, &spec, problem->coarse ? 1 : spec.actions, err);
    }
    ok = ok && mw_joint_start(&s->joint, problem->game->rows, problem->game->cols, err);
    return MW_KEEP_IF(ok, s, release);
}

static void *clone(const void *state, MwError *err)
{
    const State *s = state;
    State *copy = make_state(s->problem, err);
    if (!copy)
        return NULL;
    copy->rounds = s->rounds;
    copy->midway = s->midway;
    bool ok = true;
    for (MwPlayer k = 0; ok && k < 2; k++) {
        const Player *from = &s->players[k];
        Player *to = &copy->players[k];
        memcpy(to->p, from->p, VECTORS * from->n * sizeof(double));
        to->learnt = from->learnt;
        to->passes = from->passes;
        ok = mw_bank_clone(&to->bank, &from->bank, err);
    }
    return MW_KEEP_IF(ok && mw_joint_clone(&copy->joint, &s->joint, err), copy, release);
}

/* Moves p towards a fixed point of the learners' distributions, and tells whether it is near. What
 * is left of the distance adds to the regret, so the tolerance falls with time. Keeping a little of
 * p damps the cycles. */
static bool approach(Player *player, size_t rounds)
{
    const double tolerance = 1 / (double)(10 + rounds), pace = 0.8;
    size_t n = player->n;
    double *p = player->p, *scaled = player->room, *change = player->room + n;
    MwBlock weights = mw_bank_weights(&player->bank);
    for (size_t i = 0; i < n; i++)
        scaled[i] = p[i] / player->bank.members[i].sum;
    mw_product.times(&weights, scaled, change);
    mw_vector_axpy(change, -1, p, n);
    mw_vector_axpy(p, pace, change, n);
    return mw_vector_norm1(change, n) <= tolerance;
}

static bool settle(Player *player, size_t rounds, MwError *err)
{
    if (player->passes == MOST_PASSES)
        return true;
    while (player->passes < MOST_PASSES) {
        if (!mw_interrupt_check(err))
            return false;
        player->passes = approach(player, rounds) ? MOST_PASSES : player->passes + 1;
    }
    /* Flushing what has all but died keeps the arithmetic away from subnormal numbers. */
    double *p = player->p;
    mw_vector_scale(p, 1 / mw_learning.excess(p, p, 1e-100, player->n).sum, p, player->n);
    return true;
}

static bool learn(Player *player, size_t rounds, MwError *err)
{
    MwBank *bank = &player->bank;
    for (; player->learnt < bank->count; player->learnt++) {
        if (!mw_interrupt_check(err))
            return false;
        double share = player->shares[player->learnt] =
            bank->count > 1 ? player->p[player->learnt] : 1;
        if (share != 0)
            mw_learner_feed_scaled(mw_bank_member(bank, player->learnt), player->rewards,
                                   player->centre, share * player->scale);
    }
    if (bank->count > 1)
        return settle(player, rounds, err);
    mw_learning.normalise(player->p, bank->members->w, bank->members->sum, player->n);
    return true;
}

static void begin_round(State *s)
{
    Player *players = s->players;
    s->rounds++;
    s->midway = true;
    bool forgets = players[0].bank.model->rule == &mw_rule_matching_plus;
    mw_joint_add(&s->joint, forgets ? (double)s->rounds : 1, players[0].p, players[1].p);
    mw_game_both_rewards(s->problem->game, players[0].p, players[1].p, players[0].rewards,
                         players[1].rewards);
    for (MwPlayer k = 0; k < 2; k++)
        players[k].learnt = players[k].passes = 0;
}

static bool step(void *state, MwError *err)
{
    State *s = state;
    if (!s->midway) {
        if (!mw_joint_make_room(&s->joint, err))
            return false;
        begin_round(s);
    }
    s->midway = !learn(&s->players[0], s->rounds, err) || !learn(&s->players[1], s->rounds, err);
    return !s->midway;
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    State *s = state;
    mw_joint_find_mean(&s->joint, s->players[0].p, s->players[1].p);
    s->answer.joint = s->joint.mean;
    return &s->answer;
}

static void iterate(void *state, MwFrame *frame)
{
    const State *s = state;
    mw_frame_vector(frame, "path", s->players[0].p, s->players[0].n, NULL);
    mw_frame_vector(frame, "path_y", s->players[1].p, s->players[1].n, NULL);
}

/* The learner behind the row player's likeliest advice. */
static void show_round(void *state, MwFrame *frame)
{
    Player *player = &((State *)state)->players[MW_ROW_PLAYER];
    bool advised = player->bank.count > 1;
    size_t advice = advised ? mw_vector_argmax(player->p, player->n) : 0;
    MwLearner *l = mw_bank_member(&player->bank, advice);
    size_t action = mw_working_action(l);
    double reward =
        player->shares[advice] * player->scale * (player->rewards[action] - player->centre);
    if (l->rounds && advised)
        mw_frame_work(frame, (MwWorking){"told {x}, ", {(double)advice}});
    mw_working_add(frame, "row {x}", mw_learner_working(l, action, reward));
}

#define METHOD(id, learner_rule)                                                   \
    static void *start_##id(const void *problem, MwPlan *plan, MwError *err)       \
    {                                                                              \
        return start(problem, &(learner_rule), plan, err);                         \
    }                                                                              \
    static const MwMethod id = {                                                   \
        .name = #id,                                                               \
        .rule = "both players learn without regret; the joint is their mean play", \
        .start = start_##id,                                                       \
        .step = step,                                                              \
        .answer = answer,                                                          \
        .iterate = iterate,                                                        \
        .frame = show_round,                                                       \
        .clone = clone,                                                            \
        .free = release,                                                           \
    }

METHOD(regret_matching_plus, mw_rule_matching_plus);
METHOD(regret_matching, mw_rule_matching);
METHOD(mw, mw_rule_linear);
METHOD(hedge, mw_rule_hedge);
METHOD(optimistic, mw_rule_optimistic);

const MwMethod *const mw_correlated_methods[MW_CORRELATED_METHODS] = {
    &regret_matching_plus, &regret_matching, &mw, &hedge, &optimistic,
};

/* A small game at a usual eps is played out, which takes no time, and can be followed by eye. */
const MwMethod *mw_correlated_auto(const MwCorrelated *problem, double eps)
{
    const MwGame *game = problem->game;
    bool is_long = game->rows + game->cols > 128 || mw_correlated_is_fine(game, eps);
    return is_long && eps > 0 && !problem->coarse ? &mw_correlated_independent
                                                  : &regret_matching_plus;
}
