/* The relaxation is solved first, by cover's own method. Its dual gives the lower bound and picks a
 * core of promising sets; its x is rounded, and a local search (swaps.c) improves on that. */
#include "core/cover/setcover.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/cover/positive_core.h"
#include "core/cover/rival.h"
#include "core/cover/swaps.h"
#include "core/lp/columns.h"

/* --- The problem --- */

bool mw_setcover_check(const MwLp *lp, MwError *err)
{
    const MwSparse *a = lp->a;
    if (!mw_positive_check(lp, false, err))
        return false;
    for (size_t j = 0; j < lp->cols; j++)
        for (size_t p = a->start[j]; p < a->start[j + 1]; p++)
            if (a->value[p] != 0 && a->value[p] != 1) {
                mw_error_set(err, "A[%zu, %zu] is %s, and must be 0 or 1", (size_t)a->row[p] + 1,
                             j + 1, MW_DIGITS(a->value[p]));
                return mw_fail_hint(err, "column j marks the members of set j");
            }
    for (size_t i = 0; i < lp->rows; i++)
        if (lp->row_lower[i] != 0 && lp->row_lower[i] != 1)
            return mw_fail(err, "b[%zu] is %s, and a set cover needs each row once", i + 1,
                           MW_DIGITS(lp->row_lower[i]));
    return true;
}

double mw_setcover_least(const MwLp *lp, double lower)
{
    for (size_t j = 0; j < lp->cols; j++)
        if (lp->cost[j] != floor(lp->cost[j]))
            return lower;
    return ceil(lower - 1e-12 * lower);
}

static bool certify(const void *problem, const void *answer, MwCertificate *c, MwError *err)
{
    const MwLp *lp = problem;
    const MwSetcoverAnswer *a = answer;
    if (!mw_positive_certify(problem, &a->pair, c, err))
        return false;
    bool whole = c->violation == 0;
    for (size_t j = 0; j < lp->cols; j++)
        whole &= a->pair.x[j] == 0 || a->pair.x[j] == 1;
    if (!whole)
        c->upper = INFINITY;
    else if (a->eps > 0 && c->upper - c->lower <= a->eps * fabs(c->value) + c->rounding)
        c->verdict = MW_SOLVED;
    return true;
}

const MwProblemKind mw_setcover_kind = {
    .name = "setcover", .goal = MW_GOAL_NONE, .certify = certify};

/* --- The method --- */

enum { MOST_RELAXED_STEPS = 20000, SEARCH_PERIOD = 1024, TIGHTENING_STEPS = 64 };
enum { BREADTH = 8, MOVES_A_ROW = 200 };

typedef struct {
    const MwLp *lp;
    MwPositiveRun *relaxation; /* The state of mw_positive_auto. */
    size_t relaxed_steps;
    MwCore *core;
    MwSwaps *swaps; /* NULL until the relaxation is solved. */
    MwRival rival;
    MwSetcoverAnswer answer;
    uint32_t *covers; /* Scratch, by row. */
} Rounder;

static bool allocate(Rounder *s, MwError *err)
{
    return (s->answer.pair.x = mw_alloc(s->lp->cols, sizeof(double), err)) &&
           (s->covers = mw_alloc(s->lp->rows, sizeof *s->covers, err));
}

static void release(void *state)
{
    Rounder *s = state;
    if (s->relaxation)
        mw_positive_auto.free(s->relaxation);
    mw_core_release(s->core);
    mw_swaps_free(s->swaps);
    mw_rival_clear(&s->rival);
    mw_free(s->answer.pair.x);
    mw_free(s->covers);
    mw_free(s);
}

static double cost_of(const MwPositiveForm *form, size_t k)
{
    return form->lp->cost[form->origin[MW_COVERING][k]];
}

/* The sets that x uses, and those of least reduced cost. */
static MwCore *choose_core(const MwPositiveRun *run, double *merits, MwError *err)
{
    const MwPositiveForm *form = run->form;
    const MwSparse *a = form->matrix;
    bool *marks = mw_alloc(a->cols, sizeof *marks, err);
    if (!marks)
        return NULL;
    mw_columns_price(a, run->best.z[MW_PACKING], merits);
    for (size_t k = 0; k < a->cols; k++) {
        merits[k] = (merits[k] - 1) * cost_of(form, k);
        marks[k] = run->best.z[MW_COVERING][k] > 0;
    }
    bool ok = mw_core_nominate(a, merits, -INFINITY, BREADTH, marks, err);
    MwCore *core = ok ? mw_core_new(form->matrix, MW_COVERING, marks, err) : NULL;
    mw_free(marks);
    return core;
}

static bool begin_search(Rounder *s, MwError *err)
{
    const MwPositiveForm *form = s->relaxation->form;
    size_t n = form->matrix->cols;
    double *costs = mw_alloc(2 * n, sizeof *costs, err);
    MwCore *core = costs ? choose_core(s->relaxation, costs, err) : NULL;
    MwSwaps *swaps = NULL;
    if (core) {
        MwSparse *const *lines = core->lines;
        double *shares = costs + n;
        for (size_t k = 0; k < lines[MW_COVERING]->cols; k++) {
            costs[k] = cost_of(form, core->chosen[k]);
            shares[k] = s->relaxation->best.z[MW_COVERING][core->chosen[k]] / costs[k];
        }
        swaps = mw_swaps_new(lines[MW_COVERING], lines[MW_PACKING], costs, shares, err);
    }
    mw_free(costs);
    bool is_better = swaps && (!s->swaps || swaps->best_cost < s->swaps->best_cost);
    mw_core_release(is_better ? s->core : core);
    mw_swaps_free(is_better ? s->swaps : swaps);
    if (is_better) {
        s->core = core;
        s->swaps = swaps;
    }
    return swaps != NULL;
}

/* A vertex of the relaxation may be whole, as it is for intervals, so pivots get a share of the
 * search. If their vertex rounds to a better cover, the search starts again from that. */
static bool seek_vertex(Rounder *s, MwError *err)
{
    const MwSparse *core = s->swaps->by_set;
    double entries = (double)mw_sparse_count(core);
    MwRivalTurn turn = mw_positive_turn(s->relaxation, INFINITY, 0);
    if (s->rival.has_ended)
        return true;
    s->rival.spent +=
        SEARCH_PERIOD * (200 + 2 * entries / (double)core->rows * entries / (double)core->cols);
    return mw_rival_take_turn(&s->rival, &turn, err) &&
           (!s->rival.has_ended || begin_search(s, err));
}

static bool relax(Rounder *s, size_t count, MwError *err)
{
    MwBatch batch = {.count = count};
    bool ok = mw_positive_auto.advance(s->relaxation, &batch, err);
    s->relaxed_steps += batch.done;
    return ok;
}

/* While the best cover may be as cheap as the relaxation, a better dual could prove it optimal. If
 * it cannot be, and whole costs leave no room for a cheaper one, nothing is left to do. */
static bool take_stock(Rounder *s, MwBatch *batch, MwError *err)
{
    if (!seek_vertex(s, err))
        return false;
    const double *sum = s->relaxation->best.sum;
    double cost = s->swaps->best_cost, wanted = cost * (1 - batch->eps - 1e-12);
    bool provable = wanted <= sum[MW_COVERING] && s->relaxed_steps < MOST_RELAXED_STEPS;
    if (provable && sum[MW_PACKING] < wanted && !relax(s, TIGHTENING_STEPS, err))
        return false;
    batch->test = sum[MW_PACKING] >= wanted;
    batch->finished = batch->eps > 0 && !provable &&
                      cost * (1 - 1e-12) <= mw_setcover_least(s->lp, sum[MW_PACKING]);
    return true;
}

/* To 0.1%, and further while that is little work beside the search. */
static bool is_relaxed(const Rounder *s)
{
    size_t little_work = 20000000 + 3000 * s->lp->rows;
    size_t work = s->relaxed_steps * mw_sparse_count(s->lp->a);
    return mw_positive_gap(s->relaxation) <= (work < little_work ? 1e-7 : 1e-3) ||
           s->relaxed_steps >= MOST_RELAXED_STEPS / 4;
}

static bool step(Rounder *s, MwBatch *batch, MwError *err)
{
    if (s->swaps) {
        mw_swaps_step(s->swaps);
        return s->swaps->steps % SEARCH_PERIOD != 1 || take_stock(s, batch, err);
    }
    return is_relaxed(s) ? begin_search(s, err) : relax(s, 1, err);
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    Rounder *s = state;
    s->answer.eps = batch->eps;
    batch->finished = batch->test = mw_positive_is_decided(s->relaxation->form);
    for (; batch->done < batch->count && !batch->test && !batch->finished; batch->done++)
        if (!mw_interrupt_check(err) || !step(s, batch, err))
            return false;
    return true;
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwLp *lp = problem;
    Rounder *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (Rounder){.lp = lp, .answer.eps = plan->eps};
    if (!allocate(s, err) || !(s->relaxation = mw_positive_auto.start(lp, plan, err))) {
        release(s);
        return NULL;
    }
    plan->spacing = 64 + mw_sparse_count(lp->a) / 32;
    plan->most_steps = MOST_RELAXED_STEPS / 2 + MOVES_A_ROW * mw_size_min(lp->rows, 2 * lp->cols);
    return s;
}

/* --- The answer --- */

/* Adds `change` to the covers of a set's rows. Gives whether none of them is left bare. */
static bool count_covers(Rounder *s, size_t j, int change)
{
    const MwSparse *a = s->lp->a;
    bool covered = true;
    for (size_t p = a->start[j]; p < a->start[j + 1]; p++)
        if (a->value[p] != 0)
            covered &= (s->covers[a->row[p]] += change) > 0 || s->lp->row_lower[a->row[p]] == 0;
    return covered;
}

/* Sets that cost nothing, and a fractional cover that is rounded up, bring needless ones. */
static void drop_needless(Rounder *s)
{
    double *x = s->answer.pair.x;
    memset(s->covers, 0, s->lp->rows * sizeof *s->covers);
    for (size_t j = 0; j < s->lp->cols; j++)
        if (x[j] != 0)
            count_covers(s, j, 1);
    for (size_t j = s->lp->cols; j-- > 0;)
        if (x[j] != 0 && count_covers(s, j, -1))
            x[j] = 0;
        else if (x[j] != 0)
            count_covers(s, j, 1);
}

static const void *answer(void *state, MwError *err)
{
    Rounder *s = state;
    const MwPositiveForm *form = s->relaxation->form;
    const MwPositiveAnswer *relaxed = mw_positive_auto.answer(s->relaxation, err);
    double *x = s->answer.pair.x;
    s->answer.pair = (MwPositiveAnswer){x, relaxed->dual, relaxed->empty};
    for (size_t j = 0; j < s->lp->cols; j++)
        x[j] = (s->swaps ? form->gratis[j] : relaxed->x[j]) > 0;
    for (size_t k = 0; s->swaps && k < s->swaps->by_set->cols; k++)
        x[form->origin[MW_COVERING][s->core->chosen[k]]] = s->swaps->sets[k].best;
    drop_needless(s);
    return &s->answer;
}

static void iterate(void *state, MwFrame *frame)
{
    Rounder *s = state;
    answer(s, NULL);
    mw_frame_vector(frame, "path", s->answer.pair.x, s->lp->cols, s->lp->column_names.at);
}

static void add_frame(void *state, MwFrame *frame)
{
    Rounder *s = state;
    MwPositiveRun *run = s->relaxation;
    if (!s->swaps) {
        mw_positive_auto.frame(run, frame);
        return;
    }
    for (size_t i = 0; i < s->swaps->by_set->rows; i++)
        run->slacks[i] = s->swaps->rows[i].weight;
    mw_positive_weigh(run, run->slacks);
    mw_positive_frame(run, &s->answer.pair, frame);
    const MwSwaps *swaps = s->swaps;
    size_t taken = run->form->origin[MW_COVERING][s->core->chosen[swaps->last_taken]];
    mw_frame_number(frame, "core", (double)swaps->by_set->cols);
    frame->working =
        (MwWorking){"take set {x}, drop to a cost of {} < {}; w ← w + 1 on {} bare rows",
                    {(double)taken, swaps->cost, swaps->best_cost, (double)swaps->bare_count}};
}

static void *clone(const void *state, MwError *err)
{
    const Rounder *s = state;
    Rounder *copy = mw_alloc(1, sizeof *copy, err);
    if (!copy)
        return NULL;
    *copy = (Rounder){s->lp, .relaxed_steps = s->relaxed_steps, .rival = s->rival,
                      .answer.eps = s->answer.eps};
    if ((copy->core = s->core))
        copy->core->owners++;
    bool ok = mw_rival_detach(&copy->rival, err) && allocate(copy, err) &&
              (copy->relaxation = mw_positive_auto.clone(s->relaxation, err)) &&
              (!s->swaps || (copy->swaps = mw_swaps_clone(s->swaps, err)));
    return MW_KEEP_IF(ok, copy, release);
}

const MwMethod mw_setcover_auto = {
    .name = "auto",
    .rule = "solve the relaxation; round; swap sets, while bare rows grow heavier",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = add_frame,
    .clone = clone,
    .free = release,
};
