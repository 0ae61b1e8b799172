/* Correlated equilibria, from play without regret. */
#ifndef MW_GAMES_CORRELATED_H
#define MW_GAMES_CORRELATED_H

#include "core/games/game.h"
#include "core/run/method.h"

/* A pair of actions is drawn from a joint distribution, and each player is advised of their own.
 * A deviation replaces each advice by any action; a coarse one ignores the advice for one action.
 */
typedef struct {
    MwGame *game;
    bool coarse;
} MwCorrelated;

typedef struct {
    MwMatrix joint; /* Borrowed. */
    double *room;   /* For the certificate. It holds the vectors below too, and is to be freed. */

    /* The certificate fills these in, by MwPlayer. */
    double *marginals[2];
    double *payoffs, *gains;
} MwCorrelatedAnswer;

/* Makes all but the joint. */
bool mw_correlated_answer_start(MwCorrelatedAnswer *answer, const MwGame *game, MwError *err);

/* The value and the upper bound are the most that a player gains by deviating; 0 is the lower. */
extern const MwProblemKind mw_correlated_kind;

/* About how long the gains take to find, if that is too long for a hurried certificate; or 0. */
double mw_correlated_proof_seconds(const MwCorrelated *problem);

/* Whether the gains are only bounded, by a hurried certificate. */
bool mw_correlated_is_rough(const MwCorrelated *problem, const MwCorrelatedAnswer *answer,
                            const MwCertificate *certificate);

/* Plans a run of play, and gives the cost of a round, in entries of a product. */
double mw_correlated_plan(const MwCorrelated *problem, MwPlan *plan);

/* The first is the fastest. */
enum { MW_CORRELATED_METHODS = 5 };
extern const MwMethod *const mw_correlated_methods[MW_CORRELATED_METHODS];

/* Looks for independent strategies, and then hands over to the first of those. */
extern const MwMethod mw_correlated_independent;

/* Writes an exact equilibrium, if *solved. The program has mn(m + n) entries. */
bool mw_correlated_solve_program(const MwGame *game, MwMatrix joint, bool *solved, MwError *err);

const MwMethod *mw_correlated_auto(const MwCorrelated *problem, double eps);

/* The wider of the two players' ranges of payoffs. */
double mw_correlated_range(const MwGame *game);

/* Whether eps asks for more digits than play gives in a short time. */
static inline bool mw_correlated_is_fine(const MwGame *game, double eps)
{
    return eps > 0 && eps < 1e-4 * mw_correlated_range(game);
}

#endif
