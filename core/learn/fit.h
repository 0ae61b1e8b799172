/* Inside classify: the problem, and the fit of one class against the rest. */
#ifndef MW_LEARN_FIT_H
#define MW_LEARN_FIT_H

#include "core/base/random.h"
#include "core/learn/classify.h"
#include "core/learn/examples.h"
#include "core/learn/loss.h"
#include "core/linalg/vector.h"

typedef enum { MW_BY_NEWTON, MW_BY_SECANTS, MW_BY_ASCENT } MwAlgorithm;

struct MwTraining {
    MwTrainingSpec spec;
    MwExamples x;
    MwSchema *schema; /* With the scaling that the examples have. */
    MwColumn classes; /* As in a model. */
    size_t class_count;
    double *labels; /* A buffer, by example. */
    MwText name_bytes;
    const char **names; /* Of the features, or NULL where they are only numbered. */

    MwAlgorithm first; /* For logistic and svm: the algorithm to start with, */
    double *lengths;   /* each example's squared length, where keeping them pays, */
    double typical;    /* and their geometric mean. */
    double rho;        /* The penalty that ascent puts on Σ α·y. */
    MwTraining *pilot; /* A sample whose solution is a good start, or NULL. */
    double bound;      /* For mw and winnow: M, the largest of 1 and all |x|. */
    bool binary;       /* For winnow: every feature is 0 or 1. */
    MwSparse *ordered; /* For adaboost: each feature's non-zero values, ascending. */
};

/* See curvature.h. */
typedef struct {
    bool factored;
    double *numbers;
    size_t count;
} MwPreconditioner;

/* What the quasi-Newton method keeps between steps. */
enum { MW_SECANT_PAIRS = 10 };
typedef struct {
    MwPreconditioner preconditioner;
    size_t sample;  /* That the last factor was made from. */
    size_t age;     /* The preconditioner's, in sweeps. */
    double value;   /* The objective when it was made. */
    bool slow;      /* The last step gained little. */
    double *pairs;  /* A ring of the plane's moves, and then one of the gradient's turns. */
    size_t count;   /* Of all the pairs since the preconditioner was made. */
    double *former; /* The margins before the last step. */

    double curves[MW_SECANT_PAIRS]; /* Each move times its turn. */
} MwSecants;

/* A method makes only the arrays that it needs; clones copy those that are there. */
typedef struct {
    const MwTraining *training;
    double positive; /* The class's label. */
    int8_t *y;       /* ±1 for each example. */
    double *plane;   /* The current (w, b). */
    double total; /* It stands for plane / total: for mw the sum of the weights, and otherwise 1. */
    double *margins; /* y·score for each example. */

    /* The answer. */
    double *best;
    double value, lower, least_margin;
    size_t mistakes;
    bool exhausted; /* No further step can help. */
    bool torn; /* Ctrl-C has cut a step, and what follows from the plane must be found again. */

    /* For the live view: the latest update, and the example that it used, from 1. */
    MwWorking working;
    size_t example;

    /* Logistic and svm. */
    MwLoss loss;
    double *alpha, *anchor;
    float *moves;      /* Each α's last by ascent on the hinge, over C; or NULL for no momentum. */
    double *gradient;  /* w − Σ α·y·x, which ascent has as scratch, and then −Σ α·y. */
    double objective;  /* Of the current plane. */
    double noted_gap;  /* The gap when it had last halved, */
    size_t slow_steps; /* and the steps since. */
    size_t steps, idle_steps, steps_at_anchor;
    MwAlgorithm algorithm;
    bool factors; /* Newton's method factors the Hessian. */
    MwSecants secants;
    MwRandom random;

    /* Mw, perceptron and winnow. */
    double *scratch; /* The weights w⁺ and then w⁻ of mw, or the exponents of winnow. */
    size_t next_row, unchecked_work;
    double guess;       /* The margin that is being tried, */
    double rounds_left; /* the updates that it has left, */
    double eta;         /* and the rate of mw for it. */

    /* AdaBoost. */
    double *weights; /* Of the examples, summing to 1. */
    MwStump *stumps;
    size_t stump_count, stump_room;
    double error_bound;
} MwFit;

/* How a method fits one class. Its functions may run on any thread, but for `prepare`. */
struct MwTrainer {
    MwMethod method;
    bool (*prepare)(MwTraining *training, MwError *err);
    bool (*start)(MwFit *fit, MwError *err);
    bool (*step)(MwFit *fit, double eps, MwError *err);

    /* Sets the plan's goal and limits, and gives the warning for a run that reaches its end. */
    const char *(*plan)(const MwTraining *training, MwPlan *plan);
};

/* A fit of one class against the rest, before its method starts. Free it even after a failure. */
bool mw_fit_make(MwFit *fit, const MwTraining *training, double positive, MwError *err);
bool mw_fit_clone(MwFit *to, const MwFit *from, MwError *err);
void mw_fit_free(MwFit *fit);

static inline size_t mw_fit_width(const MwFit *fit)
{
    return fit->training->x.cols + 1;
}

static inline double mw_fit_gap(const MwFit *fit)
{
    return fit->value - fit->lower;
}

/* The squared length of an example that is stored by rows. */
MW_INLINE double mw_training_square(const MwTraining *training, size_t i)
{
    if (training->lengths)
        return training->lengths[i];
    MwExample e = mw_example(&training->x, i);
    return mw_vector_dot(e.value, e.value, e.count);
}

/* A feature's value in the user's units. */
double mw_training_unscale(const MwTraining *training, size_t feature, double x);

/* --- The certificates --- */

/* What has changed since a fit was last certified. */
typedef enum {
    MW_NEW_PLANE,       /* The multipliers follow from its margins. */
    MW_NEW_ANCHOR,      /* The same, and the margins are as they were. */
    MW_NEW_MULTIPLIERS, /* And the plane with them. */
} MwNews;

/* Logistic and svm: sets the margins, the gradient, and the bounds that the plane and the
 * multipliers prove, and keeps the best. */
bool mw_fit_certify(MwFit *fit, MwNews news, MwError *err);

/* The other planes: sets the margins, and gives the least of them and the share that are not
 * positive. Before it finds that all are, it sets to 0 those that are only rounding. */
bool mw_fit_count_errors(const MwFit *fit, double *share, double *least, MwError *err);

/* --- The methods --- */

bool mw_convex_prepare(MwTraining *training, MwError *err);
bool mw_convex_start(MwFit *fit, MwError *err);
bool mw_convex_step(MwFit *fit, double eps, MwError *err);
const char *mw_convex_plan(const MwTraining *training, MwPlan *plan);

/* Gives the problem a pilot, if it is large enough to gain by one. */
bool mw_pilot_prepare(MwTraining *training, MwError *err);

/* Moves a new fit's plane to the pilot's solution, where that can be trusted. */
bool mw_pilot_fly(MwFit *fit, MwError *err);

bool mw_ascent_prepare(MwTraining *training, MwError *err);
bool mw_newton_step(MwFit *fit, double eps, MwError *err);
bool mw_ascent_step(MwFit *fit, double eps, MwError *err);
bool mw_secant_step(MwFit *fit, double eps, MwError *err);

/* How far to go along a direction of descent, from a plane with these margins. A step of 1 adds
 * `changes` to them. */
double mw_fit_search(const MwFit *fit, const double *margins, const double *direction,
                     const double *changes, double first_slope);

/* Solves Hessian·direction = −gradient, until the residual's square is at most `enough` or has
 * fallen by a good factor. */
bool mw_hessian_solve(MwFit *fit, double enough, double *direction, MwError *err);

bool mw_mistakes_prepare(MwTraining *training, MwError *err);
bool mw_weights_start(MwFit *fit, MwError *err);
bool mw_perceptron_start(MwFit *fit, MwError *err);
bool mw_winnow_start(MwFit *fit, MwError *err);
bool mw_mistakes_step(MwFit *fit, double eps, MwError *err);
const char *mw_mistakes_plan(const MwTraining *training, MwPlan *plan);

bool mw_boost_prepare(MwTraining *training, MwError *err);
bool mw_boost_start(MwFit *fit, MwError *err);
bool mw_boost_step(MwFit *fit, double eps, MwError *err);
const char *mw_boost_plan(const MwTraining *training, MwPlan *plan);

#endif
