/* feasible. */
#include "core/cover/feasible.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/cover/oracle_game.h"
#include "core/linalg/vector.h"
#include "interp/builtins/lp_value.h"
#include "interp/convex/value.h"
#include "interp/lang/operations.h"

/* --- The problem, as a value that the result keeps --- */

typedef struct {
    MwFeasibility problem;
    MwValue domain;
} Question;

static bool show(MW_UNUSED void *self, MwText *out, MwError *err)
{
    mw_text_put(out, "a feasibility problem");
    return mw_text_check(out, err);
}

static void release(void *self)
{
    Question *question = self;
    mw_sparse_release(question->problem.a);
    mw_free(question->problem.b);
    mw_free(question);
}

static void visit(void *self, MwVisitor *visitor, void *context)
{
    visitor(&((Question *)self)->domain, context);
}

static const MwClass question_class = {
    .name = "feasibility", .show = show, .free = release, .visit = visit};

static bool read_point(MwValue given, double *x, size_t n, MwError *err)
{
    bool one = mw_is_scalar(given);
    MwValue dense = one ? MW_NIL : mw_to_dense(given, err);
    const MwArray *array = one || mw_failed(dense) ? NULL : mw_as_array(dense);
    bool fits = one ? n == 1 : array && array->count == n;
    if (fits)
        memcpy(x, one ? &(double){mw_as_scalar(given)} : array->data, n * sizeof *x);
    mw_release(dense);
    if (!fits)
        return mw_fail(err, "the oracle must give a vector of %zu or nothing, and gave %s", n,
                       MW_DESCRIBE(given));
    size_t j = mw_vector_find_nonfinite(x, n);
    return j == n || mw_fail(err, "entry %zu of the oracle's point is %s", j + 1, MW_DIGITS(x[j]));
}

static bool ask(void *context, const double *p, double *x, bool *found, MwError *err)
{
    const Question *question = context;
    const MwSparse *a = question->problem.a;
    MwValue weights = mw_vector_of(p, a->rows, err);
    MwValue given = mw_failed(weights) ? weights : mw_call(question->domain, &weights, 1, err);
    *found = !mw_is_nothing(given);
    bool ok = !mw_failed(given) && (!*found || read_point(given, x, a->cols, err));
    mw_release(weights);
    mw_release(given);
    return ok;
}

static bool read_set(MwFeasibility *problem, double *width, MwError *err)
{
    if (!mw_convex_is_bounded(problem->set)) {
        mw_error_set(err, "the domain must be a bounded set, and is %s", problem->set->name);
        return mw_fail_hint(err, "use simplex, ball, l1_ball, a box with finite bounds, or a "
                                 "function p -> x");
    }
    return mw_convex_check(problem->set, mw_point(NULL, problem->a->cols), "a row of A", err) &&
           mw_feasibility_width(problem, width, err);
}

static bool read_width(MwFeasibility *problem, MwValue bound, MwError *err)
{
    const double least = 1e-150, most = 1e150;
    double width = 0;
    if (problem->set && !read_set(problem, &width, err))
        return false;
    if (mw_is_nothing(bound)) {
        problem->width = fmax(width, least);
        if (problem->set)
            return width <= most || mw_fail(err, "|A * x - b| passes 1e150 in the domain");
        mw_error_set(err, "an oracle needs a bound");
        return mw_fail_hint(err,
                            "add bound=M, where its points have |A * x - b| <= M in every row");
    }
    problem->width = bound.number;
    if (!(bound.number >= least && bound.number <= most))
        return mw_fail(err, "bound must be between 1e-150 and 1e150, and is %s",
                       MW_DIGITS(bound.number));
    return width <= bound.number * (1 + 1e-9) ||
           mw_fail(err, "bound is %s, but |A * x - b| reaches %s in the domain",
                   MW_DIGITS(bound.number), MW_DIGITS(width));
}

enum { A, B, DOMAIN, BOUND, OPTIONS };

static bool read_question(Question *question, const MwValue *args, MwError *err)
{
    MwFeasibility *problem = &question->problem;
    *problem =
        (MwFeasibility){.set = mw_convex_of(args[DOMAIN]), .oracle = ask, .context = question};
    if (!(problem->a = mw_lp_matrix(args[A], err)))
        return false;
    size_t m = problem->a->rows, n = problem->a->cols;
    if (!m || !n)
        return mw_fail(err, "A must have a row and a column, and is %zu×%zu", m, n);
    return (problem->b = mw_alloc(m, sizeof *problem->b, err)) &&
           mw_lp_read_numbers(args[B], "b", problem->b, m, "row", err) &&
           mw_feasibility_check(problem, err) && read_width(problem, args[BOUND], err);
}

/* --- Results --- */

static bool add_fields(const MwRun *run, MwRecord *fields, MwError *err)
{
    const MwFeasibility *problem = run->problem;
    const MwFeasibleAnswer *a = run->answer;
    MwValue x = a->has_x ? mw_vector_of(a->x, problem->a->cols, err) : MW_NIL;
    return mw_record_set(fields, "x", x, err) &&
           mw_record_set(fields, "p", mw_vector_of(a->p, problem->a->rows, err), err) &&
           mw_record_set(fields, "bound", mw_number(problem->width), err);
}

static void summarise(const MwRun *run, MwText *out)
{
    const MwFeasibility *problem = run->problem;
    const MwFeasibleAnswer *a = run->answer;
    if (run->status == MW_INFEASIBLE) {
        mw_summary_vector(out, "p", a->p, problem->a->rows, NULL);
    } else if (a->has_x) {
        mw_summary_vector(out, "x", a->x, problem->a->cols, NULL);
        mw_summary_number(out, "violation", run->certificate.violation);
    }
    mw_summary_number(out, "bound", problem->width);
}

static void explain_infeasible(const MwRun *run, MwText *out)
{
    const MwFeasibility *problem = run->problem;
    const MwFeasibleAnswer *a = run->answer;
    double need = mw_vector_dot(a->p, problem->b, problem->a->rows);
    mw_text_printf(out, "Weigh the rows by p. An x with A x ≥ b has p'A x ≥ p'b = %s.\n",
                   MW_SHORT(need));
    if (a->refused)
        mw_text_put(out, "The oracle says that the domain has none, and is taken at its word.\n");
    else
        mw_text_printf(out, "But the most that p'A x can be in the domain is %s%s.\n",
                       MW_SHORT(need + run->certificate.upper),
                       problem->set ? "" : ", if the oracle's point is the best");
    mw_text_put(out, "So the problem is infeasible.\n");
}

static void explain(const MwRun *run, MwText *out)
{
    const MwFeasibility *problem = run->problem;
    const MwFeasibleAnswer *a = run->answer;
    double width = problem->width, eps = run->plan.eps;
    if (run->status == MW_INFEASIBLE) {
        explain_infeasible(run, out);
        return;
    }
    bool by_oracle = run->method == &mw_feasible_mw;
    if (a->has_x)
        mw_text_printf(out, "x is %s, and so lies in it.\nThe least entry of A x - b is %s.\n",
                       by_oracle ? "a mean of points of the domain, which is convex"
                                 : "a projection on the domain",
                       MW_SHORT(run->certificate.value));
    if (by_oracle && eps > 0)
        mw_text_printf(out,
                       "With M = %s, at most 4 M² ln(m)/eps² = %s calls of the oracle are needed,\n"
                       "and this run made %zu.\n",
                       MW_SHORT(width),
                       MW_SHORT(mw_oracle_game_horizon(problem->a->rows, width, eps)), run->steps);
}

static const MwSolver solver = {
    .kind = &mw_feasible_kind, .fields = add_fields, .summarise = summarise, .explain = explain};

/* --- Calls --- */

static const MwMethod *const methods[] = {&mw_feasible_mw, &mw_feasible_pdhg};

static MwValue call_feasible(const MwValue *args, MwError *err)
{
    const MwMethod *method = mw_method_or_first(args[OPTIONS], methods, MW_COUNT(methods), err);
    Question *question = method ? mw_alloc(1, sizeof *question, err) : NULL;
    if (!question)
        return MW_FAILED;
    question->domain = mw_retain(args[DOMAIN]);
    MwValue owner = mw_handle_new(&question_class, question, err);
    if (mw_failed(owner) || !read_question(question, args, err)) {
        mw_release(owner);
        return MW_FAILED;
    }
    const double usual_eps = 0.01;
    MwValue eps = args[OPTIONS + 1];
    question->problem.is_auto = strcmp(mw_chars(args[OPTIONS]), "auto") == 0;
    if (question->problem.is_auto)
        method =
            mw_feasible_choose(&question->problem, mw_is_nothing(eps) ? usual_eps : eps.number);
    MwTask task = {&solver, method, &question->problem, .owner = owner, .eps = usual_eps};
    return mw_solve(&task, args + OPTIONS, err);
}

static const char *choice(const char *keyword, size_t i)
{
    return mw_method_choice(keyword, i, methods, MW_COUNT(methods));
}

static const MwBuiltin builtins[] = {
    {
        .signature = "feasible(A: matrix|sparse, b: number|vector, domain: convex|function; "
                     "bound: number|nothing = nothing, " MW_SOLVER_OPTIONS ")",
        .help = "Finds an x in the domain with A * x >= b - eps (by default 0.01), or a "
                "distribution p on the rows that proves that there is none. The domain is a "
                "bounded set, or an oracle p -> x that maximizes p' * A * x or gives nothing. An "
                "oracle needs a bound on |A * x - b|. The method is mw or, over a set where that "
                "could take long, pdhg.",
        .example = "feasible([1 0; 0 1], [0.4, 0.4], simplex()).x  # expect: [0.5, 0.5]\n"
                   "feasible([1 0; 0 1], [0.6, 0.6], simplex()).p  # expect: [0.5, 0.5]",
        .call = call_feasible,
        .choice = choice,
    },
};

MW_TOPIC("Linear programs", builtins);
