/* Feasibility over a set that has a projection P, by the primal–dual hybrid gradient on the game
 * between x and a distribution q on the rows. The rows are scaled to length 1, which changes the
 * sign of no margin. One step T is
 *
 *     x⁺ = P(x + τ A'q)        q⁺ = P(q + σ(b − A(2x⁺ − x)))
 *
 * and lp/pdhg.c does the rest. Its work grows like 1/eps at worst, and on a polytope like
 * log(1/eps). */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/cover/feasible.h"
#include "core/cover/rival.h"
#include "core/linalg/sparse_pattern.h"
#include "core/lp/columns.h"
#include "core/lp/pdhg.h"
#include "core/prox/sets.h"
#include "core/prox/simplex.h"

typedef struct {
    const MwFeasibility *problem;
    size_t m, n;
    size_t spacing; /* The steps between two looks for a better answer. */

    /* A point is q and then x/unit, and K is −A with its rows scaled. */
    MwProgram program;
    MwPdhg *pdhg;
    double unit;
    MwError *err; /* For the projections of the current step. */
    bool failed;

    double margin, bound; /* Those of the answer's x and p. */
    MwRival rival;
    MwWorking working;
    MwFeasibleAnswer answer;
    double *block; /* It holds all the vectors. */
    double *scale, *by_row, *by_column, *reply;
} Saddle;

static size_t block_size(const Saddle *s)
{
    return 4 * (s->m + s->n);
}

static void lay_out(Saddle *s)
{
    s->program.matrix = s;
    s->program.data = s->block;
    s->answer.x = s->block + s->m + s->n;
    s->by_column = s->answer.x + s->n;
    s->reply = s->by_column + s->n;
    s->answer.p = s->reply + s->n;
    s->scale = s->answer.p + s->m;
    s->by_row = s->scale + s->m;
}

static void release(void *state)
{
    Saddle *s = state;
    mw_pdhg_free(s->pdhg);
    mw_rival_clear(&s->rival);
    mw_free(s->block);
    mw_free(s);
}

/* --- The program --- */

static void scale_by_row(const Saddle *s, double sign, const double *in, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < s->m; i++)
        out[i] = sign * s->scale[i] * in[i];
}

static void product(void *state, MwSide side, const double *in, double *out)
{
    const Saddle *s = state;
    if (side == MW_ROWS) {
        mw_columns_combine(s->problem->a, in, out);
        scale_by_row(s, -1, out, out);
    } else {
        scale_by_row(s, -1, in, s->by_row);
        mw_columns_price(s->problem->a, s->by_row, out);
    }
}

static void project_x(Saddle *s, double *x)
{
    mw_vector_scale(s->by_column, s->unit, x, s->n);
    if (mw_convex_prox(s->problem->set, mw_point(s->by_column, s->n), 1, s->reply, s->err))
        mw_vector_scale(x, 1 / s->unit, s->reply, s->n);
    else
        s->failed = true;
}

static void project_q(Saddle *s, double *q)
{
    memcpy(s->by_row, q, s->m * sizeof *q);
    mw_simplex_project(q, s->by_row, s->m);
    size_t i = mw_vector_argmax(q, s->m);
    double before = s->pdhg->point[i], sigma = s->pdhg->step * s->pdhg->balance / s->unit;
    s->working = (MwWorking){"row {}: q ← P({} + {}·{}) = {}",
                             {(double)i + 1, before, sigma, (s->by_row[i] - before) / sigma, q[i]}};
}

static void project(void *state, MwSide side, double *entries)
{
    (side == MW_ROWS ? project_q : project_x)(state, entries);
}

/* --- Steps --- */

static void offer_x(Saddle *s, const double *x)
{
    mw_columns_combine(s->problem->a, x, s->by_row);
    mw_vector_axpy(s->by_row, -1, s->problem->b, s->m);
    double margin = mw_vector_min(s->by_row, s->m);
    if (margin > s->margin) {
        s->margin = margin;
        memcpy(s->answer.x, x, s->n * sizeof *x);
    }
}

/* Leaves the prices in `by_column`, and the best reply to them. */
static bool offer_q(Saddle *s, const double *q, MwError *err)
{
    double *p = s->by_row;
    scale_by_row(s, 1, q, p);
    mw_columns_price(s->problem->a, p, s->by_column);
    if (!mw_convex_maximize(s->problem->set, mw_point(s->by_column, s->n), s->reply, err))
        return false;
    double sum = mw_vector_sum(p, s->m), need = mw_vector_dot(p, s->problem->b, s->m);
    double bound = (mw_vector_dot(s->by_column, s->reply, s->n) - need) / sum;
    if (bound < s->bound) {
        s->bound = bound;
        mw_vector_scale(s->answer.p, 1 / sum, p, s->m);
    }
    return true;
}

/* The least sum of the scaled rows' shortfalls. A last row holds the sum of a point of the simplex.
 */
static MwLp *pose_shortfall(void *state, MwError *err)
{
    const Saddle *s = state;
    const MwSparse *a = s->problem->a;
    const MwConvex *set = s->problem->set;
    bool is_box = set->kind == &mw_box_kind;
    MwTriplets entries;
    if (!mw_triplets_new(&entries, mw_sparse_count(a) + s->m + s->n, err))
        return NULL;
    for (size_t j = 0; j < s->n; j++) {
        for (size_t k = a->start[j]; k < a->start[j + 1]; k++)
            mw_triplets_add(&entries, a->row[k], j, a->value[k]);
        mw_triplets_add(&entries, s->m, j, !is_box);
    }
    for (size_t i = 0; i < s->m; i++)
        mw_triplets_add(&entries, i, s->n + i, 1 / s->scale[i]);
    MwLp *lp = mw_lp_new(mw_triplets_finish(&entries, s->m + 1, s->n + s->m, err), err);
    if (!lp)
        return NULL;
    for (size_t j = 0; is_box && j < s->n; j++) {
        lp->lower[j] = mw_data_at(set->a, j);
        lp->upper[j] = mw_data_at(set->b, j);
    }
    memcpy(lp->row_lower, s->problem->b, s->m * sizeof(double));
    lp->row_lower[s->m] = lp->row_upper[s->m] = !is_box;
    for (size_t i = 0; i < s->m; i++)
        lp->cost[s->n + i] = 1;
    return lp;
}

static bool offer_shortfall(void *state, MwLpAnswer *found, bool *suffices, MwError *err)
{
    Saddle *s = state;
    if (!mw_convex_prox(s->problem->set, mw_point(found->x, s->n), 1, s->reply, err))
        return false;
    offer_x(s, s->reply);
    for (size_t i = 0; i < s->m; i++)
        found->dual[i] /= s->scale[i];
    if (mw_vector_sum(found->dual, s->m) > 0 && !offer_q(s, found->dual, err))
        return false;
    *suffices = s->margin >= -found->eps || s->bound < -found->eps;
    return true;
}

static bool give_rival_turn(Saddle *s, double eps, MwError *err)
{
    enum { PERIOD = 64 };
    const MwFeasibility *problem = s->problem;
    const MwConvexKind *kind = problem->set->kind;
    if (!problem->is_auto || eps == 0 || s->pdhg->restart.total % PERIOD ||
        (kind != &mw_box_kind && kind != &mw_simplex_kind))
        return true;
    s->rival.spent = (double)s->pdhg->restart.total *
                     (100 + (double)(mw_sparse_count(problem->a) + 6 * (s->m + s->n)));
    MwRivalTurn turn = {problem->a, INFINITY, eps, pose_shortfall, offer_shortfall, s};
    return mw_rival_take_turn(&s->rival, &turn, err);
}

static bool step(Saddle *s, MwError *err)
{
    s->err = err;
    s->failed = false;
    mw_pdhg_step(s->pdhg);
    if (s->failed || s->pdhg->restart.total % s->spacing)
        return !s->failed;
    offer_x(s, s->reply);
    return offer_q(s, s->pdhg->lean, err);
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    Saddle *s = state;
    for (; batch->done < batch->count && !batch->test; batch->done++) {
        double bound = s->bound;
        if (!mw_interrupt_check(err) || !give_rival_turn(s, batch->eps, err) || !step(s, err))
            return false;
        batch->test = batch->eps > 0 && (s->margin >= -batch->eps || s->bound < fmin(bound, 0));
    }
    return true;
}

/* --- The method --- */

static void scale_rows(Saddle *s)
{
    const MwSparse *a = s->problem->a;
    for (size_t k = 0; k < mw_sparse_count(a); k++)
        s->scale[a->row[k]] += a->value[k] * a->value[k];
    for (size_t i = 0; i < s->m; i++) {
        double length = s->scale[i] > 0 ? sqrt(s->scale[i]) : fabs(s->problem->b[i]);
        s->scale[i] = length > 0 ? 1 / mw_within(length, 1e-150, 1e150) : 1;
    }
}

/* It starts midway between the set's two ends along the first prices, and their distance, beside
 * that of two distributions, is the unit. The first point is made in the program's data. */
static bool prepare(Saddle *s, MwError *err)
{
    const double long_step = 2;
    lay_out(s);
    scale_rows(s);
    double *q = s->program.data, *x = q + s->m;
    for (size_t i = 0; i < s->m; i++)
        q[i] = 1 / (double)s->m;
    if (!offer_q(s, q, err))
        return false;
    mw_vector_scale(s->by_column, -1, s->by_column, s->n);
    if (!mw_convex_maximize(s->problem->set, mw_point(s->by_column, s->n), x, err))
        return false;
    mw_vector_axpy(s->reply, -1, x, s->n);
    double across = mw_vector_norm2(s->reply, s->n);
    s->unit = across > 1e-150 && across < 1e150 ? across : 1;
    mw_vector_axpy(x, 0.5, s->reply, s->n);
    offer_x(s, x);
    mw_vector_scale(x, 1 / s->unit, x, s->n);
    if (!(s->pdhg = mw_pdhg_new_with_step(&s->program, q, 1 / sqrt((double)s->m), err)))
        return false;
    s->pdhg->step = s->pdhg->longest = long_step;
    s->pdhg->project = project;
    scale_by_row(s, -1 / s->unit, s->problem->b, s->program.data);
    memset(s->program.data + s->m, 0, s->n * sizeof(double));
    return true;
}

static void *start(const void *data, MwPlan *plan, MwError *err)
{
    const MwFeasibility *problem = data;
    if (!problem->set) {
        mw_error_set(err, "the method pdhg needs a set for a domain, and not an oracle");
        return NULL;
    }
    Saddle *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    size_t m = problem->a->rows, n = problem->a->cols;
    plan->spacing = mw_sparse_count(problem->a) < 1000 ? 1 : MW_PDHG_PERIOD;
    *s = (Saddle){problem, m, n, plan->spacing, .margin = -INFINITY, .bound = INFINITY};
    s->program = (MwProgram){.count = {m, n}, .free = {m, n}, .product = product};
    s->answer.has_x = true;
    plan->cuttable = problem->is_auto;
    return MW_KEEP_IF((s->block = mw_alloc(block_size(s), sizeof(double), err)) && prepare(s, err),
                      s, release);
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    return &((Saddle *)state)->answer;
}

static void iterate(void *state, MwFrame *frame)
{
    const Saddle *s = state;
    mw_frame_vector(frame, "path", s->answer.x, s->n, NULL);
    mw_frame_vector(frame, "path_weights", s->answer.p, s->m, NULL);
}

static void add_frame(void *state, MwFrame *frame)
{
    const Saddle *s = state;
    mw_feasible_frame(s->problem, s->answer.x, s->answer.p, s->by_row, frame);
    frame->working = s->working;
}

static void *clone(const void *state, MwError *err)
{
    Saddle *copy = mw_duplicate(state, 1, sizeof *copy, err);
    if (!copy)
        return NULL;
    bool ok = mw_rival_detach(&copy->rival, err);
    MW_CLONE_PART(ok, copy->block,
                  mw_duplicate(copy->block, block_size(copy), sizeof(double), err));
    MW_CLONE_PART(ok, copy->pdhg, mw_pdhg_clone(copy->pdhg, err));
    if (ok) {
        lay_out(copy);
        copy->pdhg->program = &copy->program;
    }
    return MW_KEEP_IF(ok, copy, release);
}

const MwMethod mw_feasible_pdhg = {
    .name = "pdhg",
    .rule = "x⁺ = P(x + τ·A'q); q ← P(q + σ·(b − A(2x⁺ − x)))",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = add_frame,
    .clone = clone,
    .free = release,
};
