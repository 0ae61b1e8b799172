/* The interior-point method. On a program with no optimum its points often run away along a ray.
 * Where they only get stuck, it turns to two programs that always have an optimum:
 *
 *     elastic     minimise the sum of the rows' violations: a feasible x, or duals that are a ray
 *     recession   minimise c'd over the directions that stay feasible, within a box */
#include <math.h>
#include <string.h>

#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/lp/barrier.h"
#include "core/lp/stage.h"
#include "core/lp/units.h"

enum { USUAL_STEPS = 18, USUAL_PDHG_STEPS = 15000, USUAL_SCOUT_STEPS = 7500, MOST_FLIGHTS = 8 };

typedef enum { OPTIMUM, ELASTIC, RECESSION, OVER } Phase;

/* A program that a stage and its clones share, with room for its solution. */
typedef struct {
    size_t owners;
    MwLp *lp;
    MwLpAnswer answer;
} Helper;

typedef struct {
    Phase phase;
    Helper *helper;
    MwLpBarrier *barrier; /* Made at the phase's first step. */
    size_t flights;       /* The steps in a row at which the point seemed to run away. */
} Interior;

static MwLp *elastic_program(const MwLp *lp, MwError *err)
{
    size_t count = mw_sparse_count(lp->a), n = lp->cols + 2 * lp->rows;
    MwSparse *a = mw_sparse_new(lp->rows, n, count + 2 * lp->rows, err);
    MwLp *elastic = mw_lp_new(a, err);
    if (!elastic)
        return NULL;
    memcpy(a->start, lp->a->start, (lp->cols + 1) * sizeof *a->start);
    memcpy(a->row, lp->a->row, count * sizeof *a->row);
    memcpy(a->value, lp->a->value, count * sizeof *a->value);
    memcpy(elastic->lower, lp->lower, lp->cols * sizeof(double));
    memcpy(elastic->upper, lp->upper, lp->cols * sizeof(double));
    memcpy(elastic->row_lower, lp->row_lower, lp->rows * sizeof(double));
    memcpy(elastic->row_upper, lp->row_upper, lp->rows * sizeof(double));
    for (size_t t = 0; t < 2 * lp->rows; t++) {
        a->value[count + t] = (t % 2 ? 1 : -1) * lp->units->activity[t / 2];
        a->row[count + t] = (uint32_t)(t / 2);
        a->start[lp->cols + t + 1] = count + t + 1;
        elastic->cost[lp->cols + t] = 1;
    }
    return elastic;
}

static MwLp *recession_program(const MwLp *lp, MwError *err)
{
    MwLp *cone = mw_lp_relax(lp, err);
    if (!cone)
        return NULL;
    cone->offset = 0;
    for (size_t j = 0; j < lp->cols; j++) {
        cone->lower[j] = isinf(lp->lower[j]) ? -lp->units->x[j] : 0;
        cone->upper[j] = isinf(lp->upper[j]) ? lp->units->x[j] : 0;
    }
    for (size_t i = 0; i < lp->rows; i++) {
        cone->row_lower[i] = isinf(lp->row_lower[i]) ? -INFINITY : 0;
        cone->row_upper[i] = isinf(lp->row_upper[i]) ? INFINITY : 0;
    }
    return cone;
}

static void end_phase(Interior *s, Phase next)
{
    mw_lp_barrier_free(s->barrier);
    if (s->helper && !--s->helper->owners) {
        mw_lp_free(s->helper->lp);
        mw_lp_answer_free(&s->helper->answer);
        mw_free(s->helper);
    }
    *s = (Interior){.phase = next};
}

static bool plan(MwLpSearch *search, MwError *err)
{
    return mw_lp_search_presolve(search, true, err) &&
           (search->planned || (search->planned = mw_lp_barrier_new(search->presolved, err)));
}

bool mw_interior_stage_seconds(MwLpSearch *search, double *seconds, MwError *err)
{
    if (!plan(search, err))
        return false;
    /* Many columns to a row cut the steps short. */
    const MwLp *lp = search->presolved->lp;
    double steps = USUAL_STEPS + 6 * log2(1 + (double)lp->cols / (double)(100 * lp->rows + 100));
    *seconds = fmin(steps * mw_lp_barrier_seconds(search->planned),
                    USUAL_PDHG_STEPS * mw_lp_product_seconds(search->presolved->lp));
    return true;
}

static bool begin_phase(Interior *s, MwLpSearch *search, MwError *err)
{
    const MwLp *lp = search->lp;
    end_phase(s, s->phase); /* Ctrl-C may have cut an earlier beginning short. */
    if (s->phase == OPTIMUM) {
        s->barrier = plan(search, err) ? search->planned : NULL;
        search->planned = NULL;
        return s->barrier;
    }
    if (!mw_lp_units(lp, err) || !(s->helper = mw_alloc(1, sizeof *s->helper, err)))
        return false;
    s->helper->owners = 1;
    lp = s->helper->lp = (s->phase == ELASTIC ? elastic_program : recession_program)(lp, err);
    MwPresolved *presolved =
        lp && mw_lp_answer_init(&s->helper->answer, lp, 0, err) ? mw_presolve(lp, true, err) : NULL;
    s->barrier = presolved ? mw_lp_barrier_new(presolved, err) : NULL;
    mw_presolved_release(presolved);
    return s->barrier;
}

/* --- What each phase makes of a step --- */

static bool seek_optimum(Interior *s, MwLpSearch *search, bool stuck, MwError *err)
{
    MwLpAnswer *latest = &search->latest;
    mw_lp_barrier_read(s->barrier, latest);
    if (!search->alone && !mw_lp_search_keep_point(search, err))
        return false;
    search->seconds_spent = mw_lp_barrier_iterates(s->barrier)
                                ? mw_lp_barrier_iterated_seconds(s->barrier)
                                : USUAL_STEPS * mw_lp_barrier_seconds(s->barrier);
    search->scouted = false;
    if (!mw_lp_barrier_offer(s->barrier, latest, err))
        return false;
    /* An x that has run away is a poor witness of feasibility, so the elastic program finds
     * another. */
    bool runs_away = latest->claim == MW_UNBOUNDED;
    latest->claim = runs_away ? MW_STOPPED : latest->claim;
    if (!mw_lp_search_keep(search, err))
        return false;
    /* A conflict that is only slight can keep it running away for long, and pivots are exact. */
    s->flights = mw_lp_barrier_runs_away(s->barrier) ? s->flights + 1 : 0;
    bool pivots_suit = !search->alone && !search->yielded && search->seconds_spent < 0.015;
    if (pivots_suit && !runs_away && (stuck || s->flights > MOST_FLIGHTS)) {
        search->yielded = true;
        end_phase(s, OVER);
    } else if (stuck || runs_away) {
        end_phase(s, !runs_away && search->best_shortfall < 1e-3 ? OVER : ELASTIC);
    }
    return true;
}

static bool seek_feasibility(Interior *s, MwLpSearch *search, bool stuck, MwError *err)
{
    const MwLp *lp = search->lp;
    MwLpAnswer *found = &s->helper->answer, *latest = &search->latest;
    mw_lp_barrier_read(s->barrier, found);
    memcpy(latest->x, found->x, lp->cols * sizeof *found->x);
    memset(latest->dual, 0, lp->rows * sizeof *latest->dual);
    for (size_t i = 0; i < lp->rows; i++)
        found->dual[i] = -found->dual[i];
    latest->claim = MW_STOPPED;
    MwCertificate certificate;
    double shortfall;
    if (!mw_lp_answer_offer(latest, lp, MW_INFEASIBLE, found->dual, err) ||
        !mw_lp_search_keep(search, err) || !mw_lp_judge(lp, latest, &certificate, &shortfall, err))
        return false;
    if (certificate.violation <= (stuck ? latest->eps : 1e-10))
        end_phase(s, RECESSION);
    else if (stuck)
        end_phase(s, OVER);
    return true;
}

static bool seek_direction(Interior *s, MwLpSearch *search, bool stuck, MwError *err)
{
    MwLpAnswer *found = &s->helper->answer;
    mw_lp_barrier_read(s->barrier, found);
    if (!mw_lp_answer_offer(&search->latest, search->lp, MW_UNBOUNDED, found->x, err) ||
        !mw_lp_search_keep(search, err))
        return false;
    if (stuck)
        end_phase(s, OVER);
    return true;
}

/* Where factors are dear, PDHG goes first. If it is slow, conjugate gradients have their turn, and
 * it has another only if they give up far from the end, or find no optimum. */
static bool should_defer(const Interior *s, const MwLpSearch *search)
{
    double seconds = mw_lp_barrier_seconds(s->barrier);
    bool is_back = search->scouting == MW_SCOUT_BACK;
    bool is_first = search->scouting == MW_SCOUT_UNSENT && s->phase == OPTIMUM && !search->alone;
    if (mw_lp_barrier_iterates(s->barrier) && (is_back ? s->phase == OPTIMUM : !is_first))
        return false;
    bool may_scout = is_first || (is_back && search->best_shortfall > 2e-3);
    double scouting = USUAL_SCOUT_STEPS * mw_lp_product_seconds(search->presolved->lp);
    return isinf(seconds) || (may_scout && seconds > 2e-3 && USUAL_STEPS * seconds > scouting);
}

/* PDHG gets a share of what the factors would cost: all of it if they take long, unless it has been
 * slow already. */
static void defer(Interior *s, MwLpSearch *search, MwBatch *batch)
{
    double seconds = mw_lp_barrier_seconds(s->barrier);
    double share = seconds > 0.25 && search->scouting == MW_SCOUT_UNSENT ? 1 : 0.4;
    search->deferred = search->scouting == MW_SCOUT_SENT ? INFINITY : share * USUAL_STEPS * seconds;
    search->scouting = MW_SCOUT_SENT;
    batch->finished = true;
    batch->warning =
        isinf(seconds) ? "the factors of this program are too large for memory; try pdhg" : NULL;
    if (s->phase == OPTIMUM) {
        search->planned = s->barrier;
        s->barrier = NULL;
    }
}

/* Looking at the answer costs nearly as much as a short step, so `auto` makes several at once until
 * they come near an end. */
static bool make_steps(Interior *s, const MwLpSearch *search, const MwBatch *batch, bool *stuck,
                       bool *gave_up, MwError *err)
{
    bool iterated = mw_lp_barrier_iterates(s->barrier);
    for (int k = 0; k < 8; k++) {
        if (!mw_lp_barrier_step(s->barrier, stuck, err))
            return false;
        *gave_up = iterated && !mw_lp_barrier_iterates(s->barrier);
        if (search->alone || s->phase != OPTIMUM || *stuck || *gave_up ||
            !mw_lp_barrier_is_far(s->barrier, 10 * fmax(batch->eps, 1e-6)))
            break;
    }
    return true;
}

static bool advance(void *state, MwLpSearch *search, MwBatch *batch, MwError *err)
{
    static bool (*const seek[])(Interior *, MwLpSearch *, bool,
                                MwError *) = {seek_optimum, seek_feasibility, seek_direction};
    Interior *s = state;
    if (!s->barrier && !begin_phase(s, search, err))
        return false;
    double seconds = mw_lp_barrier_seconds(s->barrier);
    if (should_defer(s, search)) {
        defer(s, search, batch);
        return true;
    }
    /* Near the end a step gains several digits, which shorten the crossover. So `auto` takes up to
     * two beyond those that it needs, if they are cheap. */
    for (int extra = 0; extra <= 2; extra++) {
        bool stuck, gave_up;
        if (!make_steps(s, search, batch, &stuck, &gave_up, err))
            return false;
        if (gave_up)
            return advance(state, search, batch, err);
        if (!seek[s->phase](s, search, stuck, err))
            return false;
        double share = search->best_shortfall / batch->eps;
        if (search->alone || seconds > 2e-3 || !s->barrier || !(share > 0.01 && share <= 1))
            break;
    }
    batch->done = 1;
    batch->test = search->best_shortfall <= batch->eps;
    batch->finished = s->phase == OVER;
    return true;
}

static MwWorking working(const void *state, MW_UNUSED const MwLpSearch *search)
{
    const Interior *s = state;
    return s->barrier ? mw_lp_barrier_working(s->barrier) : (MwWorking){0};
}

static void *start(MwLpSearch *search, MwError *err)
{
    return mw_lp_search_presolve(search, true, err) ? mw_alloc(1, sizeof(Interior), err) : NULL;
}

/* Where the pivots have failed too, it starts again, and now tries all that it can. */
static bool advance_patiently(void *state, MwLpSearch *search, MwBatch *batch, MwError *err)
{
    batch->finished = !search->yielded;
    return batch->finished || advance(state, search, batch, err);
}

static void release(void *state)
{
    end_phase(state, OVER);
    mw_free(state);
}

static void *clone(const void *state, MwError *err)
{
    Interior *copy = mw_duplicate(state, 1, sizeof *copy, err);
    if (!copy)
        return NULL;
    if (copy->helper)
        copy->helper->owners++;
    bool ok = true;
    MW_CLONE_PART(ok, copy->barrier, mw_lp_barrier_clone(copy->barrier, err));
    return MW_KEEP_IF(ok, copy, release);
}

#define STAGE(next)                                                                            \
    {                                                                                          \
        .name = "interior", .round = 1, .start = start, .advance = (next), .working = working, \
        .clone = clone, .free = release,                                                       \
    }

const MwLpStage mw_interior_stage = STAGE(advance);
const MwLpStage mw_patient_stage = STAGE(advance_patiently);
