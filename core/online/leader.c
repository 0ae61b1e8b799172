/* Rules that play one action for sure.
 *
 * Follow the leader plays the highest total, and has no guarantee. Follow the perturbed leader
 * plays the highest η·X + ln π + E, with fresh exponential E each round. Against rewards that do
 * not depend on this round's draw, its regret is on average at most 4·Σ η + ln(1/π)/η (Kalai and
 * Vempala, 2005; with a prior and a falling η, Hutter and Poland, 2005). */
#include <string.h>

#include "core/linalg/vector.h"
#include "core/online/rule.h"

/* Ties go to the larger prior, and then to the lowest index. */
static void follow(MwLearner *l)
{
    size_t leader = mw_vector.find(l->totals, l->top, l->n);
    for (size_t i = leader + 1; l->has_prior && i < l->n; i++)
        if (l->totals[i] == l->totals[leader] && l->log_prior[i] > l->log_prior[leader])
            leader = i;
    mw_learner_play_only(l, leader);
}

static void follow_learn(MwLearner *l, MW_UNUSED const double *r, MW_UNUSED double gain)
{
    follow(l);
}

const MwRule mw_rule_ftl = {
    .name = "ftl",
    .formula = "play the action with the highest total",
    .start = follow,
    .learn = follow_learn,
};

static double perturbed_rate(const MwLearner *l, double t)
{
    return sqrt(l->log_n / ((l->tunes_itself ? 8 : 4) * t));
}

/* At least −log₂(u / 2⁶⁴), from the exponent of u as a double. */
static double most_noise(uint64_t u)
{
    double top = (double)(int64_t)(u >> 11);
    int64_t bits;
    memcpy(&bits, &top, sizeof bits);
    return (double)(1023 + 53 - (bits >> 52));
}

/* The noise is −ln u. A power of two below u bounds it, which spares nearly all the logarithms. */
static void perturb(MwLearner *l)
{
    MwRandom random = *mw_random_shared();
    double *scores = l->p;
    mw_learning.affine(scores, l->totals, l->top, l->eta / l->bound * M_LOG2E, l->n);
    if (l->has_prior)
        mw_vector_axpy(scores, M_LOG2E, l->log_prior, l->n);
    size_t leader = mw_vector_argmax(scores, l->n);
    double best = scores[leader];
    for (size_t i = 0; i < l->n; i++) {
        uint64_t u = ~mw_random_bits(&random) | 1;
        if (MW_LIKELY(scores[i] + most_noise(u) <= best))
            continue;
        double score = scores[i] - log2((double)u * 0x1p-64);
        leader = score > best ? i : leader;
        best = fmax(score, best);
    }
    *mw_random_shared() = random;
    mw_learner_play_only(l, leader);
}

static void perturbed_learn(MwLearner *l, MW_UNUSED const double *r, MW_UNUSED double gain)
{
    perturb(l);
}

static double perturbed_guarantee(const MwLearner *l, size_t action)
{
    return 4 * mw_learner_eta_sum(l) + mw_learner_prior_cost(l, action);
}

const MwRule mw_rule_ftpl = {
    .name = "ftpl",
    .formula = "play the highest η·R/M + exponential noise",
    .theorem = "M·(4·Σ η + ln(1/π)/η)",
    .in_expectation = true,
    .rate = perturbed_rate,
    .start = perturb,
    .learn = perturbed_learn,
    .guarantee = perturbed_guarantee,
};
