/* minimize, findzero, iterate and trajectory. */
#include <string.h>

#include "core/base/number.h"
#include "core/prox/algebra.h"
#include "core/prox/methods.h"
#include "core/prox/sets.h"
#include "interp/builtins/denoise.h"
#include "interp/convex/guest.h"
#include "interp/convex/report.h"
#include "interp/lang/operations.h"

/* A problem, with the values that hold the user's functions in it. */
typedef struct {
    MwConvexProblem problem;
    MwValue kept[3];
} Owner;

static bool show(MW_UNUSED void *self, MwText *out, MwError *err)
{
    mw_text_put(out, "convex problem");
    return mw_text_check(out, err);
}

static void release(void *self)
{
    mw_problem_clear(&((Owner *)self)->problem);
    mw_free(self);
}

static void visit(void *self, MwVisitor *visitor, void *context)
{
    Owner *owner = self;
    for (size_t k = 0; k < MW_COUNT(owner->kept); k++)
        visitor(&owner->kept[k], context);
}

static const MwClass owner_class = {"problem", show, release, .visit = visit};

/* A call's problem as it is being stated. */
typedef struct {
    MwValue owner;
    MwConvexProblem *p;
} Statement;

/* Keeps two values and the step. Finish the statement even after a failure. */
static bool begin(Statement *s, const MwProblemKind *kind, const MwValue kept[static 2], MwValue x0,
                  MwValue step, MwError *err)
{
    Owner *owner = mw_alloc(1, sizeof *owner, err);
    if (owner)
        *owner = (Owner){{.kind = kind}, {mw_retain(kept[0]), mw_retain(kept[1]), mw_retain(step)}};
    s->owner = mw_handle_new(&owner_class, owner, err);
    if (!owner || mw_failed(s->owner))
        return false;
    MwConvexProblem *p = s->p = &owner->problem;
    if (!mw_point_of(&x0, NULL, "x0", &p->shape, err))
        return false;
    p->start = mw_data_of(x0, err).entries;
    p->shape.at = p->start.data;
    return p->start.data && mw_guest_schedule(step, &p->step, err);
}

/* Takes a function into its place in the problem. */
static bool put(const Statement *s, MwConvex **place, MwConvex *f, MwError *err)
{
    return (*place = f) != NULL && mw_convex_check(f, s->p->shape, "x0", err);
}

static MwValue finish(Statement *s, bool ok, const MwValue *options, bool plain, MwError *err)
{
    if (!ok) {
        mw_release(s->owner);
        return MW_FAILED;
    }
    MwTask task = {mw_convex_solver(s->p->kind), &s->p->method, s->p, s->owner, .eps = 1e-6};
    return (plain ? mw_solve_plain : mw_solve)(&task, options, err);
}

/* --- minimize --- */

/* Every l1() is the same function. */
static bool is_named(const MwConvex *term, size_t place, MwValue name)
{
    const MwConvex *f = mw_convex_of(name);
    if (!f)
        return mw_is_number(name)
                   ? name.number == (double)place + 1
                   : mw_has_kind(name, MW_STRING) && !strcmp(mw_chars(name), term->name);
    for (size_t k = 0; k < (mw_convex_is_plain_sum(f) ? f->count : 1); k++) {
        const MwConvex *part = mw_convex_is_plain_sum(f) ? f->parts[k] : f;
        if (part == term || (part->kind == term->kind && !part->a.data && !part->indices &&
                             !part->cache && !part->guests[0] && part->number == term->number))
            return true;
    }
    return false;
}

static bool name_terms(MwConvexProblem *p, MwValue name, MwError *err)
{
    const MwConvex *sum = p->objective;
    bool found = false;
    for (size_t k = 0; k < (mw_convex_is_plain_sum(sum) ? sum->count : 1); k++) {
        const MwConvex *term = mw_convex_is_plain_sum(sum) ? sum->parts[k] : sum;
        if (!is_named(term, k, name))
            continue;
        MwConvex *before = p->named;
        p->named = mw_convex_add(before, term, err);
        mw_convex_release(before);
        if (!(found = p->named != NULL))
            return false;
    }
    if (found)
        return true;
    mw_error_set(err, "forward= has %s, which is not a term of the sum", MW_DESCRIBE(name));
    return mw_fail_hint(err,
                        "give the same value that the sum was made from, its name, or its place");
}

static bool read_forward(MwConvexProblem *p, MwValue forward, MwError *err)
{
    if (mw_is_nothing(forward))
        return true;
    if (!(p->named = mw_convex_new(&mw_sum_kind, err)))
        return false;
    if (!mw_is_array(forward))
        return name_terms(p, forward, err);
    for (size_t k = 0; k < mw_as_array(forward)->count; k++)
        if (!name_terms(p, mw_array_item(mw_as_array(forward), k), err))
            return false;
    return true;
}

static bool read_constraint(const Statement *s, MwValue given, MwError *err)
{
    const MwConvex *set = mw_monotone_of(given);
    if (mw_is_nothing(given))
        return true;
    if (set && set->kind != &mw_affine_kind) {
        mw_error_set(err, "subject_to takes affine(M, p) or a sampler () -> (M, p), and got %s",
                     set->name);
        return mw_fail_hint(err, "add any other set to the sum: minimize(f + set, x0)");
    }
    MwConvex *f = set ? mw_convex_share(set) : mw_guest_sampler(given, MW_DRAWS_EQUATIONS, err);
    return put(s, &s->p->constraint, f, err);
}

static MwValue call_minimize(const MwValue *args, MwError *err)
{
    enum { F, X0, STEP, SUBJECT_TO, FORWARD, LENGTH, OPTIONS };
    const MwConvex *f = mw_convex_of(args[F]);
    if (!f && mw_monotone_of(args[F])) {
        mw_error_set(err, "minimize takes a convex function, and got an operator");
        return mw_raise_hint(err, "findzero(A, B, x0) finds a zero of A + B");
    }
    Statement s;
    bool ok = begin(&s, &mw_minimize_kind, (MwValue[]){args[F], args[SUBJECT_TO]}, args[X0],
                    args[STEP], err) &&
              put(&s, &s.p->objective,
                  f ? mw_convex_share(f) : mw_guest_sampler(args[F], MW_DRAWS_PROBLEM, err), err) &&
              read_constraint(&s, args[SUBJECT_TO], err) && read_forward(s.p, args[FORWARD], err) &&
              mw_snake_length(args[LENGTH], args[OPTIONS], &s.p->walk_length, err) &&
              mw_problem_prepare(s.p, mw_chars(args[OPTIONS]), err);
    MwValue result = finish(&s, ok, args + OPTIONS, false, err);
    if (mw_failed(result) && !f && err->kind == MW_ERROR_FAULT && strstr(err->message, "argument"))
        mw_error_hint(err, "a function given to minimize is a sampler, with no arguments; your own "
                           "objective is convex(value=x -> …, grad=x -> …)");
    return result;
}

/* --- Operators --- */

/* A plain function is an operator's forward map. */
static bool put_operator(const Statement *s, MwConvex **place, MwValue given, MwError *err)
{
    const MwConvex *f = mw_monotone_of(given);
    return mw_is_nothing(given) ||
           put(s, place, f ? mw_convex_share(f) : mw_guest_operator(given, MW_NIL, err), err);
}

static bool state_inclusion(Statement *s, const MwProblemKind *kind, const MwValue *args,
                            MwValue step, MwError *err)
{
    return begin(s, kind, args, args[2], step, err) &&
           put_operator(s, &s->p->objective, args[0], err) &&
           put_operator(s, &s->p->pushed, args[1], err);
}

static MwValue call_findzero(const MwValue *args, MwError *err)
{
    Statement s;
    bool ok = state_inclusion(&s, &mw_findzero_kind, args, args[3], err) &&
              mw_problem_prepare(s.p, mw_chars(args[4]), err);
    return finish(&s, ok, args + 4, false, err);
}

static MwValue call_iterate(const MwValue *args, MwError *err)
{
    Statement s;
    bool ok = begin(&s, &mw_iterate_kind, (MwValue[]){args[0], MW_NIL}, args[1], args[2], err);
    if (ok)
        s.p->drift = mw_guest_drift(args[0]);
    return finish(&s, ok && mw_problem_prepare(s.p, "auto", err), args + 3, true, err);
}

/* *is_explicit tells whether to go explicitly, and then whether that is left to try. */
static MwValue follow(const MwValue *args, bool *is_explicit, MwError *err)
{
    enum { ROWS = 1000 };
    Statement s;
    bool ok = state_inclusion(&s, &mw_trajectory_kind, args, MW_NIL, err);
    if (ok) {
        s.p->horizon = args[3].number;
        s.p->is_explicit = *is_explicit;
    }
    ok = ok && mw_problem_prepare(s.p, "auto", err);
    *is_explicit = ok && s.p->may_go_explicit;
    double steps = ok ? (double)s.p->horizon_steps : 0;
    MwValue options[] = {mw_number(steps), MW_NIL, MW_NIL, MW_TRUE, mw_number(steps / ROWS)};
    return finish(&s, ok, options, true, err);
}

static MwValue call_trajectory(const MwValue *args, MwError *err)
{
    double horizon = args[3].number;
    if (!(horizon > 0 && isfinite(horizon)))
        return mw_raise(err, "T must be a finite number above 0, and is %s", MW_DIGITS(horizon));
    bool is_explicit = false;
    MwValue result = follow(args, &is_explicit, err);
    bool retries = is_explicit && mw_failed(result) && mw_bdf_gave_up(err);
    return retries ? follow(args, &is_explicit, err) : result;
}

static const char *choose_minimize(const char *keyword, size_t i)
{
    return strcmp(keyword, "method") == 0 ? mw_problem_method_name(&mw_minimize_kind, i) : NULL;
}

static const char *choose_findzero(const char *keyword, size_t i)
{
    return strcmp(keyword, "method") == 0 ? mw_problem_method_name(&mw_findzero_kind, i) : NULL;
}

#define OPERATORS "A: operator|convex|function|nothing, B: operator|convex|function|nothing, "

static const MwBuiltin builtins[] = {
    {
        .signature = "minimize(f: convex|function, x0: number|array; "
                     "step: number|function|nothing = nothing, "
                     "subject_to: convex|function|nothing = nothing, forward = nothing, "
                     "L: count|nothing = nothing, " MW_SOLVER_OPTIONS ")",
        .help =
            "The minimum x of a sum of convex functions and sets. auto splits the sum, and picks a method and safe steps; the result says which. Smooth terms go forward and the others backward, unless `forward` names the terms. step is a number or a function of n, from 1. subject_to is affine(M, p) or a sampler () -> (M, p), and gives the result a dual. f may also be a sampler () -> (f=, g=, M=, p=). The methods are gradient, prox_gradient, fista, restarted_fista, coordinate, dual_coordinate, smo, lbfgs, spectral, conjugate_gradient, newton, pareto, interior, douglas_rachford, admm, chambolle_pock and vu_condat; and sgd, stochastic_prox, saga and primal_dual, which draw one row or case at each step; and snake, which smooths tv(g) or dirichlet(g) along random walks of L edges.",
        .example = "r = minimize(least_squares([1 0; 0 2], [3, -4]) + l1() + nonneg(), [0, 0])\n"
                   "r.status  # expect: solved\n"
                   "r.x  # expect: [2, 0]",
        .call = call_minimize,
        .choice = choose_minimize,
    },
    {
        .signature =
            "findzero(" OPERATORS
            "x0: number|array; step: number|function|nothing = nothing, " MW_SOLVER_OPTIONS ")",
        .help =
            "A zero of A + B, by backward steps on A and forward steps on B. Either may be random, or nothing. With a step or a sampler the method is forward_backward; otherwise it is tseng, whose second forward step makes it converge for any monotone B, and which is restarted in a long run. A large sum of subdifferentials and symmetric matrices goes to the methods of minimize.",
        .example = "r = findzero(operator(l1()), operator([1 1; -1 1], [-3, 0]), [0, 0])\n"
                   "round(r.x, digits=3)  # expect: [1.5, 0.5]",
        .call = call_findzero,
        .choice = choose_findzero,
    },
    {
        .signature =
            "iterate(h: function, x0: number|array; step: number|function, " MW_RUN_OPTIONS ")",
        .help =
            "Runs x ← x + γ·h(x, γ) for your h, which may be random and need not be monotone. The result has last and the step-weighted average; x is the average if the step is constant and h draws random numbers.",
        .example = "iterate((x, γ) -> -x, 8, step=0.5, steps=3).x  # expect: 1",
        .call = call_iterate,
    },
    {
        .signature = "trajectory(" OPERATORS "x0: number|array, T: number)",
        .help =
            "The solution of the differential inclusion ẋ ∈ −(A + B)(x) from x0, at 1,001 times t from 0 to T, with a row of path for each. A random operator counts as its mean, so it must be given by its cases and not by a sampler.",
        .example = "round(trajectory(l1(), nothing, 3, 2).x, digits=6)  # expect: 1",
        .call = call_trajectory,
    },
};

MW_TOPIC(MW_CONVEX_TOPIC, builtins);
