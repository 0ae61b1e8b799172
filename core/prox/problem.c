#include "core/prox/problem.h"

#include "core/linalg/vector.h"
#include "core/prox/functions.h"

void mw_problem_clear(MwConvexProblem *p)
{
    mw_resolver_free(&p->backward);
    mw_resolver_free(&p->blocks);
    mw_resolver_free(&p->rest);
    mw_resolver_free(&p->rough);
    mw_summands_free(&p->terms);
    mw_summands_free(&p->drawn);
    mw_convex_release(p->objective);
    mw_convex_release(p->pushed);
    mw_convex_release(p->named);
    mw_convex_release(p->constraint);
    mw_matrix_release(&p->start);
    mw_free(p->room);
}

bool mw_problem_has(const MwConvexProblem *p, unsigned traits)
{
    const MwConvex *const all[] = {p->objective, p->pushed, p->constraint};
    for (size_t k = 0; k < MW_COUNT(all); k++)
        if (all[k] && mw_convex_is(all[k], traits))
            return true;
    return false;
}

double mw_problem_work(const MwConvexProblem *p)
{
    double work = p->shape.n;
    for (size_t k = 0; k < p->terms.count; k++) {
        const MwMap *map = p->terms.at[k].whole->map;
        work += p->shape.n + (map ? (double)mw_map_entries(map) : 0);
    }
    return work;
}

bool mw_problem_is_sparse(const MwConvexProblem *p)
{
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++)
        if (term->whole->map && term->whole->map->sparse)
            return true;
    return false;
}

bool mw_problem_is_tall(const MwConvexProblem *p)
{
    enum { FEWEST_ENTRIES = 1 << 16, MOST_COLUMNS = 4000 };
    const MwMap *map = p->first_loss ? p->first_loss->map : NULL;
    return map && p->first_loss->f->kind == &mw_sqdist_kind && !map->sparse &&
           map->rows >= 3 * map->cols && map->cols <= MOST_COLUMNS &&
           mw_map_entries(map) >= FEWEST_ENTRIES;
}

/* A test costs about as much as two steps. A small problem under a named method has one at every
 * step, since its history is what the user came for. */
void mw_problem_plan(const MwConvexProblem *p, MwPlan *plan)
{
    double work = mw_problem_work(p);
    plan->goal = p->goal;
    plan->cuttable =
        !p->step.at && !p->drift.at && !mw_problem_has(p, MW_HAS_GUEST | MW_HAS_SAMPLER);
    plan->spacing = p->is_auto || work > 1e5 ? 8 : 1;
    plan->most_steps = (size_t)fmin(1e6, fmax(1e4, 1e10 / work));
}

void mw_problem_plan_sparingly(const MwConvexProblem *p, MwPlan *plan)
{
    mw_problem_plan(p, plan);
    plan->spacing = plan->spacing > 1 ? 32 : 1;
}

double mw_problem_guess_error(const MwConvexProblem *p, double slope, double length, double value)
{
    /* A residual hides flat directions, so where steps are cheap it is brought far below eps. */
    double margin = mw_problem_has(p, MW_HAS_GUEST) ? 1 : 1e3;
    if (slope == 0 || p->goal != MW_GOAL_RELATIVE)
        return slope == 0 ? 0 : margin * slope / p->force;
    const MwSummand *round = p->closers[MW_BY_CONJUGATE];
    double gap = round ? slope * slope / (2 * round->scale) : INFINITY;
    if (p->closers[MW_BY_SUPPORT] || p->closers[MW_BY_NORM])
        gap = fmin(gap, slope * length);
    return gap / fabs(value);
}

double mw_problem_limit(const MwConvexProblem *p, const double *first)
{
    const double most = 1e300;
    double size =
        fmax(mw_vector_norm1(first, p->shape.n), mw_vector_norm1(p->shape.at, p->shape.n));
    return p->drift.at ? most : fmin(most, 1e25 * fmax(1, size));
}

const char *mw_problem_divergence(const MwConvexProblem *p)
{
    if (p->drift.at)
        return "the iterates diverged, and x is the last finite one; try a smaller step";
    return mw_schedule_is_given(&p->step)
               ? "the iterates diverged, and x is the last finite one; try a smaller step, or "
                 "leave step out to get a safe one"
               : "the iterates diverged, and x is the last finite one; the problem may have no "
                 "solution, or need a smaller step";
}

void mw_problem_show(const MwConvexProblem *p, const char *name, const double *x, MwFrame *frame)
{
    size_t cols = p->shape.rows < p->shape.n ? p->shape.n / p->shape.rows : 0;
    mw_frame_add(frame,
                 (MwFrameVector){.name = name, .data = x, .count = p->shape.n, .cols = cols});
}

void mw_problem_show_path(const MwConvexProblem *p, const double *x, double t, MwFrame *frame)
{
    mw_problem_show(p, "path", x, frame);
    mw_frame_number(frame, "t", t);
}

void mw_problem_show_step(const MwConvexProblem *p, const double *x, double t, double gamma,
                          MwFrame *frame)
{
    mw_frame_vector(frame, "point", x, p->shape.n, NULL);
    mw_frame_number(frame, "t", t);
    if (gamma != 0)
        mw_frame_number(frame, "γ", gamma);
}

size_t mw_problem_telling_entry(const double *before, const double *after, size_t n)
{
    size_t best = 0;
    for (size_t i = 1; n > 3 && i < n; i++)
        best = fabs(after[i] - before[i]) > fabs(after[best] - before[best]) ? i : best;
    return best;
}
