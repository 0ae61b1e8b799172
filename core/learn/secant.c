/* Logistic regression by the quasi-Newton method L-BFGS, started from a preconditioner:
 *
 *     w ← w − t·B·g,   with B the preconditioner corrected by the latest moves of w and g
 *
 * The length t = 1 is tried first, and the certificate's sweep gives its gradient, so most steps
 * read the data once. The preconditioner is at first as cheap as a few sweeps. A better one is made
 * when progress is slow and the steps have cost as much as it will, up to the Hessian itself. */
#include <float.h>
#include <string.h>

#include "core/learn/curvature.h"
#include "core/linalg/lbfgs.h"
#include "core/linalg/vector.h"

enum { SAMPLE_PER_FEATURE = 12 };

/* About as many examples as can be squared in the time of a sweep. */
static size_t first_sample(const MwExamples *x)
{
    size_t affordable = 12 * x->rows / (x->entries / x->rows + 32);
    return mw_size_max(SAMPLE_PER_FEATURE * (x->cols + 1), affordable);
}

/* Curvatures change while the objective still falls by much, and after that only a larger sample
 * can help. */
static bool renew_preconditioner(MwFit *fit, MwError *err)
{
    const double cheap = 2.5; /* Sweeps. */
    const MwExamples *x = &fit->training->x;
    MwSecants *s = &fit->secants;
    bool missing = !s->preconditioner.numbers, stale = missing || fit->objective < 0.9 * s->value;
    size_t sample = mw_size_min(x->rows, !s->sample ? first_sample(x)
                                         : stale    ? s->sample
                                                    : 4 * s->sample);
    double cost = mw_curvature_may_factor(fit->training) ? mw_factor_cost(x, sample) : INFINITY;
    bool factor = stale ? cost <= (double)s->age + cheap : s->slow && cost <= (double)s->age;
    if (!factor && !missing)
        return true;
    s->value = fit->objective;
    s->count = 0;
    if (factor) {
        s->sample = sample;
        s->age = 0;
    }
    MwCurvature c;
    bool ok = mw_curvature_find(&c, fit, err) &&
              (factor ? mw_preconditioner_factor(&s->preconditioner, &c, sample, err)
                      : mw_preconditioner_diagonal(&s->preconditioner, &c, 1, err));
    mw_curvature_free(&c);
    return ok;
}

static double *move_at(const MwFit *fit, size_t k)
{
    return fit->secants.pairs + k % MW_SECANT_PAIRS * mw_fit_width(fit);
}

static double *turn_at(const MwFit *fit, size_t k)
{
    return move_at(fit, k) + MW_SECANT_PAIRS * mw_fit_width(fit);
}

/* A diagonal is never renewed, so the latest pair sets its scale. `spare` is as long as d. */
static void find_direction(const MwFit *fit, double *d, double *spare)
{
    const MwSecants *s = &fit->secants;
    size_t n = mw_fit_width(fit);
    MwLbfgsPairs pairs = {s->pairs, turn_at(fit, 0), s->curves, n, MW_SECANT_PAIRS, s->count};
    double shares[MW_SECANT_PAIRS];
    mw_vector_scale(d, -1, fit->gradient, n);
    mw_lbfgs_unwind(&pairs, d, shares);
    mw_precondition(&s->preconditioner, n, d, d);
    if (s->count && !s->preconditioner.factored) {
        const double *turn = turn_at(fit, s->count - 1);
        double curve = s->curves[(s->count - 1) % MW_SECANT_PAIRS];
        mw_precondition(&s->preconditioner, n, turn, spare);
        mw_vector_scale(d, curve / mw_vector_dot(turn, spare, n), d, n);
    }
    mw_lbfgs_rewind(&pairs, shares, d);
}

/* Moves along d, by 1 if that is good enough, and else by what a search finds. The trial has given
 * the margins all along the line. */
static bool move_along(MwFit *fit, const double *d, double slope, double *from, double *t,
                       MwError *err)
{
    MwSecants *s = &fit->secants;
    size_t width = mw_fit_width(fit);
    double before = fit->objective, *former = fit->margins;
    fit->margins = s->former;
    s->former = former;
    memcpy(from, fit->plane, width * sizeof *from);
    *t = 1;
    mw_vector_axpy(fit->plane, 1, d, width);
    if (!mw_fit_certify(fit, MW_NEW_PLANE, err))
        return false;
    s->age++;
    double left = mw_vector_dot(fit->gradient, d, width) / slope;
    if (left <= (s->count ? 0.9 : 0.2) && left >= -0.9 &&
        fit->objective <= before * (1 + 64 * DBL_EPSILON))
        return true;
    memcpy(fit->plane, from, width * sizeof *from);
    mw_vector_axpy(fit->margins, -1, former, fit->training->x.rows);
    *t = mw_fit_search(fit, former, d, fit->margins, slope);
    mw_vector_axpy(fit->plane, *t, d, width);
    s->age++;
    return mw_fit_certify(fit, MW_NEW_PLANE, err);
}

/* `work` has room for three planes. */
static bool step(MwFit *fit, double *work, MwError *err)
{
    MwSecants *s = &fit->secants;
    size_t n = mw_fit_width(fit);
    double *d = work, *old_gradient = d + n, *spare = old_gradient + n, t;
    find_direction(fit, d, spare);
    double slope = mw_vector_dot(fit->gradient, d, n);
    s->slow = true;
    if (!(slope < 0 && isfinite(slope))) {
        s->count = 0;
        s->age++;
        return true;
    }
    memcpy(old_gradient, fit->gradient, n * sizeof *d);
    if (!move_along(fit, d, slope, spare, &t, err))
        return false;
    fit->working = (MwWorking){"the gradient g had length {}, and w ← w − {}·H⁻¹g",
                               {mw_vector_norm2(old_gradient, n), t}};
    double *move = move_at(fit, s->count), *turn = turn_at(fit, s->count);
    mw_vector_scale(move, t, d, n);
    memcpy(turn, fit->gradient, n * sizeof *d);
    mw_vector_axpy(turn, -1, old_gradient, n);
    double curve = s->curves[s->count % MW_SECANT_PAIRS] = mw_vector_dot(move, turn, n);
    s->count = curve > 0 ? s->count + 1 : 0;
    s->slow = !(mw_vector_dot(fit->gradient, fit->gradient, n) <=
                0.2 * mw_vector_dot(old_gradient, old_gradient, n));
    return true;
}

bool mw_secant_step(MwFit *fit, MW_UNUSED double eps, MwError *err)
{
    MwSecants *s = &fit->secants;
    size_t width = mw_fit_width(fit);
    if ((!s->pairs && !(s->pairs = mw_alloc(2 * width * MW_SECANT_PAIRS, sizeof(double), err))) ||
        (!s->former && !(s->former = mw_alloc(fit->training->x.rows, sizeof(double), err))) ||
        !renew_preconditioner(fit, err))
        return false;
    double *work = mw_alloc_aligned(3 * width, sizeof *work, err);
    bool ok = work && step(fit, work, err);
    mw_free(work);
    return ok;
}
