/* Logistic regression and the SVM: where they start, and which algorithm makes each step. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/learn/curvature.h"
#include "core/linalg/vector.h"

enum {
    MOST_STEPS = 2000,
    MOST_IDLE_STEPS = 60,     /* That improve neither bound. */
    MOST_DIAGONAL_STEPS = 40, /* Of the quasi-Newton method, where no factor can come to its aid. */
    TRIAL_STEPS = 8,          /* In which ascent must halve the gap. */
    TYPICAL_ROWS = 64,
    SHORT_ROW = 6, /* Squaring so few entries again is quicker than fetching their length. */
};

static double squared_length(const MwTraining *t, size_t i)
{
    const MwExamples *x = &t->x;
    if (!x->cells.data)
        return mw_training_square(t, i);
    double square = 0;
    for (size_t j = 0; j < x->cols; j++)
        square += mw_example_entry(x, i, j) * mw_example_entry(x, i, j);
    return square;
}

static double typical_square(const MwTraining *t)
{
    const MwExamples *x = &t->x;
    double logs = 0, count = 0;
    size_t sample = x->sparse ? 4 * TYPICAL_ROWS : mw_size_min(TYPICAL_ROWS, x->rows / 64 + 8);
    for (size_t i = 0; i < x->rows && !mw_interrupted; i += x->rows / sample + 1) {
        double square = squared_length(t, i);
        if (isnormal(square)) {
            logs += log(square);
            count++;
        }
    }
    return count ? exp(logs / count) : 1;
}

/* The quasi-Newton method pays for its memory where the data are much larger than a plane. */
static MwAlgorithm primal_algorithm(const MwTraining *t)
{
    const MwExamples *x = &t->x;
    bool narrow = mw_curvature_is_small(x) || x->entries >= 100 * x->cols;
    return t->spec.method == MW_LOGISTIC && narrow ? MW_BY_SECANTS : MW_BY_NEWTON;
}

/* Ascent on the dual is the cheapest where examples hardly interfere: where they are few beside the
 * features, or where each is too short to move its own margin by much. */
static MwAlgorithm first_algorithm(const MwTraining *t)
{
    const MwExamples *x = &t->x;
    bool small = mw_curvature_is_small(x);
    if (t->spec.method == MW_SVM)
        return small && mw_factor_cost(x, x->cols) <= 4 ? MW_BY_NEWTON : MW_BY_ASCENT;
    bool few = x->rows <= 2 * x->cols, short_rows = t->spec.C * t->typical <= 8;
    return !small && (few || short_rows) ? MW_BY_ASCENT : primal_algorithm(t);
}

static bool keep_lengths(MwTraining *t, MwError *err)
{
    double *lengths = mw_alloc_aligned(t->x.rows, sizeof *lengths, err);
    for (size_t i = 0; lengths && i < t->x.rows && !mw_interrupted; i++)
        lengths[i] = mw_training_square(t, i);
    return (t->lengths = lengths) && mw_interrupt_check(err);
}

bool mw_convex_prepare(MwTraining *t, MwError *err)
{
    MwExamples *x = &t->x;
    t->typical = typical_square(t);
    t->first = first_algorithm(t);
    bool small = mw_curvature_is_small(x);
    if (small && t->first == MW_BY_SECANTS)
        return mw_pilot_prepare(t, err);
    if (!mw_examples_by_rows(x, err))
        return false;
    if (small && t->first == MW_BY_NEWTON)
        return true;
    return (x->entries <= SHORT_ROW * x->rows || keep_lengths(t, err)) &&
           (t->first != MW_BY_ASCENT || mw_ascent_prepare(t, err));
}

/* The mean of the labels ±1. */
static double balance(const MwFit *fit)
{
    size_t n = fit->training->x.rows;
    int64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += fit->y[i];
    return (double)sum / (double)n;
}

/* A primal algorithm takes over from wherever the plane and the multipliers are. */
static bool take_up(MwFit *fit, MwAlgorithm algorithm, MwError *err)
{
    if (fit->loss.hinge && algorithm == MW_BY_NEWTON &&
        !(fit->anchor = mw_duplicate(fit->alpha, fit->training->x.rows, sizeof(double), err)))
        return false;
    fit->algorithm = algorithm;
    fit->noted_gap = INFINITY;
    return mw_fit_certify(fit, algorithm == MW_BY_ASCENT ? MW_NEW_MULTIPLIERS : MW_NEW_PLANE, err);
}

bool mw_convex_start(MwFit *fit, MwError *err)
{
    const MwTraining *t = fit->training;
    fit->loss = (MwLoss){.hinge = t->spec.method == MW_SVM,
                         .C = t->spec.C,
                         .sigma = fmin(t->spec.C / 2, 100 / t->typical)};
    if (!fit->loss.hinge && t->spec.bias)
        fit->plane[t->x.cols] = 2 * atanh(balance(fit));
    fit->factors = mw_curvature_is_small(&t->x);
    mw_random_seed(&fit->random, 1);
    return (fit->alpha = mw_alloc(t->x.rows, sizeof(double), err)) &&
           (fit->gradient = mw_alloc(mw_fit_width(fit), sizeof(double), err)) &&
           (!t->pilot || mw_pilot_fly(fit, err)) && take_up(fit, t->first, err);
}

/* The preconditioner may have been left half made, too. */
static bool mend(MwFit *fit, MwError *err)
{
    mw_free(fit->secants.preconditioner.numbers);
    fit->secants.preconditioner.numbers = NULL;
    return mw_fit_certify(fit, fit->algorithm == MW_BY_ASCENT ? MW_NEW_MULTIPLIERS : MW_NEW_PLANE,
                          err);
}

/* Ascent crawls where the columns' scales differ, and has least time to prove itself on the smooth
 * loss, where its rivals are quick. */
static bool change_if_slow(MwFit *fit, MwError *err)
{
    const MwTraining *t = fit->training;
    if (fit->algorithm == MW_BY_SECANTS && fit->steps >= MOST_DIAGONAL_STEPS &&
        !mw_curvature_may_factor(t))
        fit->algorithm = MW_BY_NEWTON;
    bool slow = fit->slow_steps >= (fit->loss.hinge ? TRIAL_STEPS : 1) || fit->idle_steps > 2;
    if (fit->algorithm != MW_BY_ASCENT || !slow)
        return true;
    /* Ascent may have thrown its plane to where the smooth loss has no curvature to go by. */
    if (!fit->loss.hinge)
        memcpy(fit->plane, fit->best, mw_fit_width(fit) * sizeof *fit->plane);
    return take_up(fit, primal_algorithm(t), err);
}

bool mw_convex_step(MwFit *fit, double eps, MwError *err)
{
    static bool (*const steps[])(MwFit *, double, MwError *) = {[MW_BY_NEWTON] = mw_newton_step,
                                                                [MW_BY_SECANTS] = mw_secant_step,
                                                                [MW_BY_ASCENT] = mw_ascent_step};
    double before = mw_fit_gap(fit);
    fit->torn = (fit->torn && !mend(fit, err)) || !change_if_slow(fit, err) ||
                !steps[fit->algorithm](fit, eps, err);
    if (fit->torn)
        return false;
    double gap = mw_fit_gap(fit);
    fit->steps++;
    fit->slow_steps = gap <= fit->noted_gap / 2 ? 0 : fit->slow_steps + 1;
    fit->noted_gap = fit->slow_steps ? fit->noted_gap : gap;
    fit->idle_steps = gap < before ? 0 : fit->idle_steps + 1;
    fit->exhausted = eps > 0 && fit->idle_steps >= MOST_IDLE_STEPS;
    return true;
}

const char *mw_convex_plan(MW_UNUSED const MwTraining *training, MwPlan *plan)
{
    plan->most_steps = MOST_STEPS;
    return NULL;
}
