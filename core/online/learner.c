/* What all learners share: their memory, their accounts, and the checks of what they are given. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/base/nearest.h"
#include "core/base/number.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/pick.h"
#include "core/linalg/vector.h"
#include "core/online/rule.h"

static const MwRule *const rules[] = {
    &mw_rule_linear,   &mw_rule_hedge,    &mw_rule_ftl,        &mw_rule_ftpl,
    &mw_rule_majority, &mw_rule_adahedge, &mw_rule_optimistic, &mw_rule_fixed_share,
    &mw_rule_matching, &mw_rule_ogd,      &mw_rule_exp3,       &mw_rule_tsallis,
};

const char *mw_rule_name(size_t i)
{
    return i < MW_COUNT(rules) ? rules[i]->name : NULL;
}

const MwRule *mw_rule_find(const char *name, MwError *err)
{
    const char *names[MW_COUNT(rules)];
    size_t index;
    for (size_t i = 0; i < MW_COUNT(rules); i++)
        names[i] = rules[i]->name;
    bool found = mw_name_find(name, names, MW_COUNT(rules), sizeof *names, "method", &index, err);
    return found ? rules[index] : NULL;
}

/* --- Memory: the struct and its vectors share one block, each on a cache line. --- */

enum { LINE = 8, VECTORS = 6, HEAD = (sizeof(MwLearner) / sizeof(double) / LINE + 1) * LINE };

static size_t stride(size_t n)
{
    return (n + LINE - 1) / LINE * LINE;
}

static MwLearner *allocate(const MwLearner *model, MwError *err)
{
    size_t step = stride(model->n);
    double *block = mw_alloc_aligned(HEAD + VECTORS * step, sizeof *block, err);
    if (!block)
        return NULL;
    MwLearner *l = (MwLearner *)block;
    *l = *model;
    double **vectors[VECTORS] = {&l->w, &l->totals, &l->memory, &l->log_prior, &l->scaled, &l->p};
    for (size_t i = 0; i < VECTORS; i++)
        *vectors[i] = block + HEAD + i * step;
    l->normalised = false;
    l->owners = 1;
    return l;
}

static size_t entries_of(const MwLearner *l)
{
    return VECTORS * stride(l->n);
}

MwLearner *mw_learner_clone(const MwLearner *learner, MwError *err)
{
    enum { PIECE = 1 << 20 };
    MwLearner *copy = allocate(learner, err);
    size_t count = entries_of(learner);
    bool ok = copy;
    for (size_t i = 0; ok && i < count && (ok = i == 0 || mw_interrupt_check(err)); i += PIECE)
        memcpy(copy->w + i, learner->w + i, mw_size_min(PIECE, count - i) * sizeof(double));
    return MW_KEEP_IF(ok, copy, mw_learner_free);
}

MwLearner *mw_learner_share(MwLearner *learner)
{
    learner->owners++;
    return learner;
}

bool mw_learner_own(MwLearner **learner, MwError *err)
{
    if ((*learner)->owners == 1)
        return true;
    MwLearner *copy = mw_learner_clone(*learner, err);
    if (!copy)
        return false;
    mw_learner_free(*learner);
    *learner = copy;
    return true;
}

void mw_learner_free(MwLearner *learner)
{
    if (learner && --learner->owners == 0)
        mw_free(learner);
}

/* --- Starting --- */

static bool check_prior(const double *prior, size_t n, MwError *err)
{
    for (size_t i = 0; i < n; i++)
        if (!(prior[i] >= 0 && isfinite(prior[i])))
            return mw_fail(err, "prior[%zu] is %s, and must be finite and at least 0", i + 1,
                           MW_DIGITS(prior[i]));
    return mw_vector_max(prior, n) > 0 || mw_fail(err, "the prior gives no action any weight");
}

static bool check_rate(const MwLearnerSpec *spec, const MwRule *rule, MwError *err)
{
    if (spec->eta == 0)
        return true;
    if (!rule->rate)
        return mw_fail(err, "the method %s has no eta to set", rule->name);
    double largest = rule->largest_eta > 0 ? rule->largest_eta : 1e100;
    if (spec->eta > 0 && spec->eta <= largest)
        return true;
    mw_error_set(err, "eta must be above 0 and at most %s for the method %s, and is %s",
                 MW_DIGITS(largest), rule->name, MW_DIGITS(spec->eta));
    if (spec->eta > 0 && rule->largest_eta > 0)
        mw_error_hint(err, "method=\"hedge\" takes any positive eta");
    return false;
}

static bool check_spec(const MwLearnerSpec *spec, const MwRule *rule, MwError *err)
{
    if (spec->actions == 0)
        return mw_fail(err, "a learner needs at least one action");
    /* Within these, no product of a reward and a weight leaves the doubles. */
    if (spec->bound != 0 && !(spec->bound >= 1e-150 && spec->bound <= 1e150))
        return mw_fail(err, "bound must be between 1e-150 and 1e150, and is %s",
                       MW_DIGITS(spec->bound));
    if (!(spec->horizon >= 0 && isfinite(spec->horizon)))
        return mw_fail(err, "horizon must be finite and positive, and is %s",
                       MW_DIGITS(spec->horizon));
    if (spec->share != 0 && rule != &mw_rule_fixed_share)
        return mw_fail(err, "only the method fixed_share takes a share");
    if (!(spec->share >= 0 && spec->share < 1))
        return mw_fail(err, "share must be between 0 and 1, and is %s", MW_DIGITS(spec->share));
    return check_rate(spec, rule, err) &&
           (!spec->prior || check_prior(spec->prior, spec->actions, err));
}

static void set_prior(MwLearner *l, const double *prior)
{
    if (!prior) {
        l->sum = (double)l->n;
        mw_pick.fill(l->w, 1, l->n);
        mw_pick.fill(l->log_prior, 0 - log(l->sum), l->n);
        return;
    }
    double largest = mw_vector_max(prior, l->n);
    for (size_t i = 0; i < l->n; i++)
        l->w[i] = prior[i] / largest;
    l->sum = mw_vector_sum(l->w, l->n);
    mw_entrywise.run[MW_LOG][MW_RUN_RUN](l->log_prior, l->w, NULL, l->n);
    mw_learning.affine(l->log_prior, l->log_prior, log(l->sum), 1, l->n);
}

/* Scratch needs only its padding cleared. Yet a very long one is written from the start too: fresh
 * memory is slow to touch, and a round cannot be cut. */
static bool clear(MwLearner *l, MwError *err)
{
    enum { VERY_LONG = 1 << 21 };
    size_t step = stride(l->n);
    if (l->n > VERY_LONG)
        return mw_vector_clear(l->w, entries_of(l), err);
    for (size_t k = 1; k <= VECTORS; k++)
        memset(l->w + k * step - LINE, 0, LINE * sizeof *l->w);
    return mw_vector_clear(l->totals, l->n, err) && mw_vector_clear(l->memory, l->n, err);
}

MwLearner *mw_learner_new(const MwLearnerSpec *spec, MwError *err)
{
    const MwRule *rule = spec->rule ? spec->rule : &mw_rule_linear;
    MwLearner model = {
        .rule = rule,
        .n = spec->actions,
        .bound = spec->bound > 0 ? spec->bound : 1,
        .horizon = spec->horizon,
        .share = spec->share,
        .tunes_itself = rule->rate && spec->eta == 0 && spec->horizon == 0,
        .has_prior = spec->prior != NULL,
        .log_n = log((double)mw_size_max(spec->actions, 2)),
        .eta = rule->rate ? spec->eta : NAN,
    };
    MwLearner *l = check_spec(spec, rule, err) ? allocate(&model, err) : NULL;
    if (!l || !clear(l, err))
        return MW_KEEP_IF(false, l, mw_learner_free);
    set_prior(l, spec->prior);
    if (rule->rate && l->eta == 0)
        l->eta = rule->rate(l, fmax(l->horizon, 1));
    l->last_eta = l->eta;
    if (rule->start)
        rule->start(l);
    return l;
}

/* --- Weights --- */

const double *mw_learner_weights(MwLearner *learner)
{
    if (!learner->normalised)
        mw_learning.normalise(learner->p, learner->w, learner->sum, learner->n);
    learner->normalised = true;
    return learner->p;
}

void mw_learner_play_prior(MwLearner *l)
{
    for (size_t i = 0; i < l->n; i++)
        l->w[i] = l->has_prior ? exp(l->log_prior[i]) : 1;
    l->sum = mw_vector_sum(l->w, l->n);
}

void mw_learner_play_only(MwLearner *l, size_t action)
{
    memset(l->w, 0, l->n * sizeof *l->w);
    l->w[action] = l->sum = 1;
}

/* --- Rounds --- */

static void retune(MwLearner *l)
{
    if (l->tunes_itself)
        l->eta = l->rule->rate(l, (double)l->rounds + 1);
}

/* No total rises by more than the bound, which spares the pass that finds the highest before the
 * weights are made. That pays once the vectors have left the first cache. */
static bool has_single_pass(const MwLearner *l)
{
    enum { MANY = 1024 };
    const double sharpest = 10; /* The highest weight is then at least exp(−20). */
    return l->n >= MANY && l->rule->sharpness && !l->has_prior && l->rule->sharpness(l) <= sharpest;
}

static double exponential_round(MwLearner *l, const double *rewards)
{
    mw_learner_count(l, 0);
    retune(l);
    MwExponentialStep step = mw_learning.exponential(l->w, l->totals, rewards, l->top + l->bound,
                                                     l->rule->sharpness(l) / l->bound, l->n);
    l->reward += l->last_gain = step.dot / l->sum;
    /* A portfolio's rewards keep to no bound. */
    bool bounded = fabs(step.top - l->top) <= 1.01 * l->bound;
    l->sum = step.sum;
    l->top = step.top;
    if (!bounded)
        l->rule->learn(l, rewards, l->last_gain);
    return l->last_gain;
}

double mw_learner_general_round(MwLearner *l, const double *rewards, size_t action)
{
    const MwRule *rule = l->rule;
    if (has_single_pass(l))
        return exponential_round(l, rewards);
    MwTotalsStep tally = mw_learning.tally(l->w, l->totals, rewards, l->n);
    double gain = tally.dot / l->sum;
    l->top = tally.top;
    mw_learner_count(l, gain);
    retune(l);
    if (rule->sample)
        rule->sample(l, action, rewards[action] / l->bound, l->w[action] / l->sum);
    else
        rule->learn(l, rewards, gain);
    return gain;
}

double mw_learner_feed(MwLearner *learner, const double *rewards)
{
    size_t action = learner->rule->sample ? mw_learner_draw(learner, mw_random_shared()) : 0;
    return mw_learner_round(learner, rewards, action);
}

double mw_learner_feed_scaled(MwLearner *learner, const double *values, double centre, double scale)
{
    mw_learning.affine(learner->scaled, values, centre, scale, learner->n);
    return mw_learner_feed(learner, learner->scaled);
}

static bool refuse(const MwLearner *l, size_t action, double reward, const char *what, MwError *err)
{
    if (!isfinite(reward))
        return mw_fail(err, "the %s of action %zu is %s", what, action + 1, MW_DIGITS(reward));
    mw_error_set(err, "the %s of action %zu is %s, beyond the learner's bound of %s", what,
                 action + 1, MW_DIGITS(reward), MW_DIGITS(l->bound));
    return mw_fail_hint(err, "a learner made with bound=M takes values from -M to M");
}

bool mw_learner_check(const MwLearner *l, const double *rewards, const char *what, MwError *err)
{
    if (MW_LIKELY(mw_learning.within(rewards, l->bound, l->n)))
        return true;
    size_t i = 0;
    while (fabs(rewards[i]) <= l->bound)
        i++;
    return refuse(l, i, rewards[i], what, err);
}

bool mw_learner_sample(MwLearner *learner, size_t action, double reward, MwError *err)
{
    MwLearner *l = learner;
    if (!l->rule->sample) {
        mw_error_set(err, "the method %s needs the reward of every action", l->rule->name);
        return mw_fail_hint(err, "the methods exp3 and tsallis learn from one action's reward");
    }
    if (action >= l->n)
        return mw_fail(err, "there is no action %zu among %zu", action + 1, l->n);
    if (!(fabs(reward) <= l->bound))
        return refuse(l, action, reward, "reward", err);
    if (l->w[action] < MW_FAINT_WEIGHT) {
        mw_error_set(err, "action %zu has probability 0, so it cannot have been drawn", action + 1);
        return mw_fail_hint(err, "choose(l) draws the action to play");
    }

    /* The other rewards are unknown, so the totals get an unbiased estimate. */
    double probability = l->w[action] / l->sum;
    for (size_t i = 0; i < l->n; i++)
        l->totals[i] += l->bound;
    l->totals[action] -= (l->bound - reward) / probability;
    mw_learner_count(l, reward);
    retune(l);
    l->rule->sample(l, action, reward / l->bound, probability);
    return true;
}

/* --- Accounts --- */

double mw_learner_regret(const MwLearner *learner)
{
    return mw_vector_max(learner->totals, learner->n) - learner->reward;
}

double mw_learner_guarantee_against(const MwLearner *l, size_t action)
{
    if (!l->rule->guarantee)
        return INFINITY;
    double bound = l->rule->guarantee(l, action);
    return isnan(bound) ? INFINITY : l->bound * bound;
}

double mw_learner_guarantee(const MwLearner *learner)
{
    return mw_learner_guarantee_against(learner, mw_vector_argmax(learner->totals, learner->n));
}

double mw_learner_eta(const MwLearner *learner)
{
    return learner->eta;
}
