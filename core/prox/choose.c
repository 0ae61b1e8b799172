/* Which method takes which terms, and how a problem is prepared for it. */
#include <math.h>
#include <string.h>

#include "core/base/nearest.h"
#include "core/prox/algebra.h"
#include "core/prox/auto.h"
#include "core/prox/functions.h"
#include "core/prox/methods.h"
#include "core/prox/newton_form.h"
#include "core/prox/pieces.h"
#include "core/prox/restate.h"
#include "core/prox/sets.h"
#include "core/prox/stack.h"
#include "core/prox/swept.h"

/* What a method does with the terms. */
enum {
    FORWARD = 1,    /* It takes gradients. */
    BACKWARD = 2,   /* It takes proxes. */
    STOCHASTIC = 4, /* It draws rows, cases and samples. */
    SEARCHES = 8,   /* It finds its own steps. */
    BOTH = FORWARD | BACKWARD,
};

typedef struct {
    const MwMethod *method;
    const MwProblemKind *kind;
    unsigned uses;
} Entry;

static const Entry entries[] = {
    {&mw_gradient, &mw_minimize_kind, FORWARD},
    {&mw_prox_gradient, &mw_minimize_kind, BOTH},
    {&mw_fista, &mw_minimize_kind, BOTH},
    {&mw_restarted_fista, &mw_minimize_kind, BOTH},
    {&mw_coordinate, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_dual_coordinate, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_smo, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_lbfgs, &mw_minimize_kind, FORWARD | SEARCHES},
    {&mw_spectral, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_conjugate_gradient, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_newton, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_pareto, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_convex_interior, &mw_minimize_kind, BOTH | SEARCHES},
    {&mw_douglas_rachford, &mw_minimize_kind, BACKWARD},
    {&mw_admm, &mw_minimize_kind, BACKWARD},
    {&mw_chambolle_pock, &mw_minimize_kind, BACKWARD},
    {&mw_vu_condat, &mw_minimize_kind, BOTH},
    {&mw_sgd, &mw_minimize_kind, FORWARD | STOCHASTIC},
    {&mw_stochastic_prox, &mw_minimize_kind, BOTH | STOCHASTIC},
    {&mw_saga, &mw_minimize_kind, BOTH | STOCHASTIC},
    {&mw_primal_dual, &mw_minimize_kind, BOTH | STOCHASTIC},
    {&mw_snake, &mw_minimize_kind, BOTH},
    {&mw_denoise, &mw_minimize_kind, BACKWARD},
    {&mw_forward_backward, &mw_findzero_kind, BOTH | STOCHASTIC},
    {&mw_tseng, &mw_findzero_kind, BOTH},
    {&mw_restarted_tseng, &mw_findzero_kind, BOTH},
    {&mw_general_scheme, &mw_iterate_kind, FORWARD | STOCHASTIC},
    {&mw_heun, &mw_trajectory_kind, BOTH},
};

const char *mw_problem_method_name(const MwProblemKind *kind, size_t i)
{
    for (size_t k = 0; k < MW_COUNT(entries); k++)
        if (entries[k].kind == kind && i-- == 0)
            return entries[k].method->name;
    return NULL;
}

static const Entry *entry_named(const char *name)
{
    size_t k = 0;
    while (k + 1 < MW_COUNT(entries) && strcmp(entries[k].method->name, name) != 0)
        k++;
    return &entries[k];
}

static const Entry *find_entry(const MwProblemKind *kind, const char *name, MwError *err)
{
    const char *names[MW_COUNT(entries)];
    size_t count = 0, index;
    while ((names[count] = mw_problem_method_name(kind, count)))
        count++;
    return mw_name_find(name, names, count, sizeof *names, "method", &index, err)
               ? entry_named(names[index])
               : NULL;
}

/* --- Terms and their sides --- */

static bool is_random(const MwConvex *f)
{
    return mw_convex_is(f, MW_HAS_CASES | MW_HAS_SAMPLER);
}

bool mw_problem_draws(const MwConvexProblem *p, const MwSummand *term)
{
    return p->is_stochastic &&
           (is_random(term->whole) || (p->kind == &mw_minimize_kind && mw_summand_has_rows(term)));
}

static MwTermSide side_by_name(const void *context, const MwConvex *f, MwTermSide side)
{
    const MwConvex *named = context;
    for (size_t k = 0; k < named->count; k++)
        if (named->parts[k] == f ||
            (named->parts[k]->kind == &mw_l1_kind && f->kind == &mw_l1_kind))
            return MW_FORWARD;
    return side;
}

static bool gather(const MwConvexProblem *p, MwSummands *terms, bool keep_means, MwError *err)
{
    bool by_place = p->kind == &mw_findzero_kind && !p->minimizes;
    MwSides sides = {p->named ? side_by_name : NULL, p->named};
    MwTermSide side = by_place || p->named ? MW_BACKWARD : MW_EITHER_SIDE;
    terms->longest = p->shape.n;
    return (!p->objective ||
            mw_summands_add(terms, p->objective, 1, p->shape, side, sides, keep_means, err)) &&
           (!p->pushed || mw_summands_add(terms, p->pushed, 1, p->shape,
                                          by_place ? MW_FORWARD : side, sides, keep_means, err));
}

static bool add_equations(MwConvexProblem *p, MwError *err)
{
    MwConvex *equations = mw_set_equations(p->constraint, err);
    bool ok = equations && mw_summands_add(&p->terms, equations, 1, p->shape, MW_BACKWARD,
                                           (MwSides){0}, false, err);
    mw_convex_release(equations);
    if (ok)
        p->equations = &p->terms.at[p->terms.count - 1];
    return ok;
}

static void assign_sides(MwSummands *terms, unsigned uses)
{
    for (size_t k = 0; k < terms->count; k++) {
        MwSummand *term = &terms->at[k];
        if (term->side != MW_EITHER_SIDE)
            continue;
        if ((uses & BOTH) != BOTH)
            term->side = uses & FORWARD ? MW_FORWARD : MW_BACKWARD;
        else if (!is_random(term->whole))
            term->side =
                mw_convex_is(term->f, MW_IS_SMOOTH | MW_LACKS_PROX) ? MW_FORWARD : MW_BACKWARD;
    }
}

static bool is_backward(const MwSummand *term, const void *problem)
{
    return term->side == MW_BACKWARD && !mw_problem_draws(problem, term);
}

static bool is_not_quadratic(const MwSummand *term, MW_UNUSED const void *problem)
{
    return !mw_summand_is_quadratic(term);
}

/* --- Whether a named method fits --- */

static bool check_term(const Entry *e, const MwSummand *term, MwError *err)
{
    const char *method = e->method->name, *name = term->whole->name;
    const MwConvex *f = term->f;
    if (!f->parts && mw_convex_is(f, MW_LACKS_GRADIENT) && mw_convex_is(f, MW_LACKS_PROX))
        return mw_fail(err, "%s has only a value, and every method needs its grad= or prox=", name);
    if (term->side == MW_BACKWARD && !(e->uses & BACKWARD))
        return mw_fail(err, "%s takes no backward step, which %s needs", method, name);
    if (term->side == MW_FORWARD && !(e->uses & FORWARD))
        return mw_fail(err, "%s takes no forward step, so forward= does not apply", method);
    if (term->side == MW_BACKWARD && mw_convex_is(f, MW_LACKS_PROX))
        return mw_fail(err, "%s needs the %s of %s, which has none", method,
                       e->kind == &mw_minimize_kind ? "prox" : "resolvent", name);
    if (term->side != MW_FORWARD)
        return true;
    if (mw_convex_is(f, MW_IS_SET | MW_LACKS_GRADIENT))
        return mw_fail(err, "%s would step forward on %s, which %s", method, name,
                       mw_convex_is(f, MW_IS_SET) ? "is a set" : "has only a prox or a resolvent");
    bool needs_smooth =
        e->method == &mw_gradient || e->method == &mw_lbfgs || e->method == &mw_spectral;
    return !needs_smooth || mw_convex_is(f, MW_IS_SMOOTH) ||
           mw_fail(err, "%s needs smooth terms, and %s is not smooth", method, name);
}

static bool check_saga(const MwConvexProblem *p, MwError *err)
{
    size_t sums = 0;
    for (size_t k = 0; k < p->drawn.count; k++) {
        const MwSummand *term = &p->drawn.at[k];
        if (!mw_problem_draws(p, term))
            continue;
        if (!mw_convex_is(term->f, MW_IS_SMOOTH) || term->side == MW_BACKWARD)
            return mw_fail(err,
                           "saga keeps a gradient of each row or case, so %s must be smooth "
                           "and go forward",
                           term->whole->name);
        sums++;
    }
    return sums || mw_fail(err, "saga needs a sum over rows or cases, such as least_squares");
}

/* The methods that are made for one kind of sum. */
static bool check_special(const MwConvexProblem *p, const MwMethod *method, MwError *err)
{
    if (method == &mw_coordinate && (p->named || !mw_coordinate_fits(&p->terms)))
        return mw_fail(
            err,
            "coordinate takes one least_squares, logistic or composed huber term, with only l1, "
            "sqnorm and a box beside it");
    if (method == &mw_dual_coordinate && (p->named || !mw_dual_coordinate_fits(&p->terms, NULL)))
        return mw_fail(err, "dual_coordinate takes one sum over rows, such as hinge, with sqnorm "
                            "or sqdist beside it");
    if (method == &mw_smo && (p->named || !mw_smo_fits(&p->terms)))
        return mw_fail(err,
                       "smo takes one dense quadratic with l1, a box, and a simplex, halfspace "
                       "or hyperplane in which every entry has a part");
    if (method == &mw_newton && (p->named || !(p->matrix_term || p->modelled_term)))
        return mw_fail(
            err, "newton takes one sum over rows with sqnorm beside it, or one "
                 "least_squares or affine with l1, group_l1, tv(), negentropy, a box or a simplex; "
                 "logistic or huber may stand there too, with at most 1,000 columns");
    if (method == &mw_pareto && !mw_pareto_misfit(p))
        return mw_fail(err,
                       "pareto takes a sum with l2 or a ball, at most one of them composed with a "
                       "matrix, and none of your own functions");
    if (method == &mw_convex_interior && (p->named || !mw_pieces_fit(&p->terms)))
        return mw_fail(err, "interior takes terms that are piecewise linear or quadratic, such as "
                            "l1, hinge, huber, a box, affine, least_squares and one quadratic");
    if (method == &mw_conjugate_gradient && (p->named || !mw_conjugate_gradient_fits(&p->terms)))
        return mw_fail(
            err,
            "conjugate_gradient takes quadratic terms, such as least_squares and dirichlet, and one fixed");
    return method != &mw_spectral || !p->named ||
           mw_fail(err,
                   "spectral steps forward on all the smooth terms, so forward= does not apply");
}

static bool check(const MwConvexProblem *p, const Entry *e, MwError *err)
{
    const MwMethod *method = e->method;
    const MwSummands *terms = p->is_stochastic ? &p->drawn : &p->terms;
    if (mw_problem_has(p, MW_HAS_SAMPLER) && (!p->is_stochastic || method == &mw_saga))
        return mw_fail(err, "%s needs means or their cases, and a sampler gives only draws",
                       method == &mw_heun ? "trajectory" : method->name);
    if (method == &mw_denoise && !mw_denoise_fits(p, NULL))
        return mw_fail(err, "denoise takes only sqdist, sqnorm and linear terms with one tv(g) or "
                            "tv() of a matrix, then l1 and a box of two numbers, and no step");
    if (method == &mw_snake)
        return mw_snake_check(p, err);
    if (p->constraint && p->is_stochastic && method != &mw_primal_dual)
        return mw_fail(err, "%s has no multipliers for subject_to", method->name);
    if (!check_special(p, method, err))
        return false;
    if (e->uses & SEARCHES && mw_schedule_is_given(&p->step))
        return mw_fail(err, "%s finds its own steps, so step= does not apply", method->name);
    if (p->step.at && (method == &mw_douglas_rachford || method == &mw_admm))
        return mw_fail(err, "%s needs a constant step", method->name);
    for (size_t k = 0; k < terms->count; k++)
        if (!check_term(e, &terms->at[k], err))
            return false;
    return method != &mw_saga || check_saga(p, err);
}

/* The nearest relative of a method that does not fit, or else auto's choice. */
static bool suggest(const MwConvexProblem *p, const MwMethod *misfit, MwError *err)
{
    MwError ignored;
    const MwMethod *other = mw_auto_choose(p, &ignored);
    if (p->is_stochastic && p->kind == &mw_minimize_kind)
        other = p->constraint ? &mw_primal_dual : &mw_stochastic_prox;
    else if (misfit == &mw_gradient && !mw_problem_has(p, MW_HAS_SAMPLER))
        other = &mw_prox_gradient;
    if (other && other != misfit && !p->is_auto)
        mw_error_hint(err, "method=\"%s\" fits these terms", other->name);
    else if (p->kind == &mw_findzero_kind)
        mw_error_hint(err, "findzero(A, B, x0) goes backward on A and forward on B");
    return false;
}

/* --- Preparing --- */

static bool is_in_first_half(const MwSummand *term, const void *problem)
{
    const MwConvexProblem *p = problem;
    if (p->rough.chained)
        return mw_resolver_chains(&p->rough, term);
    return p->terms.count > 1 && term == &p->terms.at[p->terms.count - 1];
}

static bool is_in_second_half(const MwSummand *term, const void *problem)
{
    return !is_in_first_half(term, problem);
}

static bool form_resolvers(MwConvexProblem *p, const MwMethod *method, MwError *err)
{
    const MwSummands *terms = p->is_stochastic ? &p->drawn : &p->terms;
    if (method == &mw_douglas_rachford) {
        mw_resolver_free(&p->rest);
        p->rest = (MwResolver){0};
        return mw_resolver_init(&p->backward, terms, is_in_first_half, p, p->shape, err) &&
               mw_resolver_init(&p->rest, terms, is_in_second_half, p, p->shape, err);
    }
    if (method == &mw_denoise)
        return mw_resolver_init(&p->backward, terms, mw_swept_follows, NULL, p->shape, err);
    if ((method == &mw_admm || method == &mw_pareto || p->heir.method == &mw_pareto ||
         p->heir.method == &mw_admm || p->has_last_resort || p->is_piecewise) &&
        !mw_resolver_init(&p->blocks, terms, is_not_quadratic, NULL, p->shape, err))
        return false;
    bool splits = method == &mw_vu_condat || method == &mw_chambolle_pock;
    return method == &mw_admm ||
           (mw_resolver_init(&p->backward, terms, is_backward, p, p->shape, err) &&
            (splits || (mw_resolver_slice(&p->backward, err) &&
                        mw_resolver_sweep(&p->backward, p->objective, err))));
}

static bool read_for_newton(MwConvexProblem *p, MwError *err)
{
    MwNewtonForm form;
    const MwSummand *loss = NULL;
    if (!p->minimizes)
        return true;
    if (!mw_newton_read(p, &form, &loss, &p->rest, err))
        return false;
    p->matrix_term = form == MW_NEWTON_PRIMAL || form == MW_NEWTON_DUAL ? loss : NULL;
    p->modelled_term = form == MW_NEWTON_MODELLED ? loss : NULL;
    p->is_dual = form == MW_NEWTON_DUAL || form == MW_NEWTON_MODELLED;
    return true;
}

static bool restate(MwConvexProblem *p, MwError *err)
{
    if (!p->is_auto || !p->minimizes || p->keeps_terms || p->named ||
        mw_schedule_is_given(&p->step))
        return true;
    MwConvex *given = p->objective, *stacked = NULL;
    bool ok =
        gather(p, &p->terms, false, err) && mw_summands_stack(&p->terms, p->shape.n, &stacked, err);
    mw_summands_free(&p->terms);
    p->objective = ok ? mw_convex_restate(stacked ? stacked : given, p->shape, err) : NULL;
    mw_convex_release(stacked);
    mw_convex_release(given);
    return p->objective != NULL;
}

/* The zeros of a subdifferential are the minima of its function, which minimize finds far sooner.
 */
static bool seek_potential(MwConvexProblem *p, MwError *err)
{
    if (p->kind != &mw_findzero_kind || !p->is_auto || mw_schedule_is_given(&p->step) ||
        mw_problem_has(p, MW_HAS_GUEST | MW_HAS_CASES | MW_HAS_SAMPLER))
        return true;
    MwConvex *sum = NULL;
    bool ok = gather(p, &p->terms, false, err) &&
              (mw_auto_is_small(p) || mw_summands_potential(&p->terms, &sum, err));
    mw_summands_free(&p->terms);
    if (sum) {
        mw_convex_release(p->objective);
        mw_convex_release(p->pushed);
        p->objective = sum;
        p->pushed = NULL;
        p->minimizes = p->wants_residual = true;
    }
    return ok;
}

bool mw_problem_prepare(MwConvexProblem *p, const char *method, MwError *err)
{
    p->is_auto = strcmp(method, "auto") == 0;
    p->minimizes = p->kind == &mw_minimize_kind;
    if (!mw_problem_has(p, MW_HAS_SAMPLER) &&
        !(seek_potential(p, err) && restate(p, err) && gather(p, &p->terms, false, err) &&
          (!p->constraint || add_equations(p, err)) && read_for_newton(p, err)))
        return false;
    const MwMethod *chosen = p->is_auto ? mw_auto_choose(p, err) : NULL;
    const Entry *e = chosen ? entry_named(chosen->name) : NULL;
    if (p->is_auto ? !e : !(e = find_entry(p->kind, method, err)))
        return false;
    p->method = *e->method;
    p->is_stochastic = e->uses & STOCHASTIC;
    p->is_coarse = e->method == &mw_lbfgs || e->method == &mw_spectral;
    if (p->is_stochastic && !gather(p, &p->drawn, true, err))
        return false;
    assign_sides(&p->terms, e->uses);
    assign_sides(&p->drawn, e->uses);
    if (!check(p, e, err))
        return suggest(p, e->method, err);
    return (p->kind != &mw_trajectory_kind || mw_trajectory_plan(p, err)) &&
           mw_certificate_prepare(p, err) && mw_auto_name_heir(p, e->method, err) &&
           form_resolvers(p, e->method, err);
}
