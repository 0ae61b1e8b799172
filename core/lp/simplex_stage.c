/* The simplex method, from the slacks or from the point of the stage before. Where the certificate
 * does not bear out what it says, it goes on with finer tolerances, then afresh, and then without
 * presolve.
 *
 * Within `auto` it is on trial: it has a share of the work that the interior-point method would
 * need. Work is counted and not timed, so runs repeat. */
#include <math.h>
#include <string.h>

#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/lp/simplex.h"
#include "core/lp/stage.h"

typedef struct {
    MwPresolved *presolved;
    MwSimplex *simplex;
    MwSimplexEnd end;
    bool crosses;     /* It started from the search's point. */
    double allowance; /* Of work. */
    bool on_trial, polished;
    MwSimplexEffort checked; /* At the trial's last check, */
    double wrong;            /* when so many variables were wrong, */
    double pivot_work;       /* and a pivot took this. */
} Pivoting;

static void release(void *state)
{
    Pivoting *s = state;
    mw_simplex_free(s->simplex);
    mw_presolved_release(s->presolved);
    mw_free(s);
}

static void *clone(const void *state, MwError *err)
{
    Pivoting *copy = mw_duplicate(state, 1, sizeof *copy, err);
    if (!copy)
        return NULL;
    bool ok = true;
    mw_presolved_share(copy->presolved);
    MW_CLONE_PART(ok, copy->simplex, mw_simplex_clone(copy->simplex, err));
    return MW_KEEP_IF(ok, copy, release);
}

static bool begin(Pivoting *s, MwLpSearch *search, bool reduce, MwError *err)
{
    MwSimplex *simplex = mw_lp_search_presolve(search, reduce, err)
                             ? mw_simplex_new(search->presolved->lp, err)
                             : NULL;
    if (!simplex)
        return false;
    mw_simplex_free(s->simplex);
    mw_presolved_release(s->presolved);
    s->simplex = simplex;
    s->presolved = mw_presolved_share(search->presolved);
    s->end = MW_SIMPLEX_GOES_ON;
    s->crosses = false;
    return true;
}

/* A program of the size of an exercise is left whole, so that its pivots can be followed. */
static void *start(MwLpSearch *search, MwError *err)
{
    const MwLp *lp = search->lp;
    Pivoting *s = mw_alloc(1, sizeof *s, err);
    bool ok = s && begin(s, search, lp->rows + lp->cols > 50, err);
    if (ok) {
        s->on_trial = !search->alone;
        s->allowance = s->on_trial ? 1e6 + 25 * mw_lp_product_work(s->presolved->lp) : INFINITY;
    }
    return MW_KEEP_IF(ok, s, release);
}

/* A crossover gets a multiple of what its point has cost. One from a rough point may well fail, so
 * it also gets less than the interior-point method that waits would take. */
static double crossover_seconds(const MwLpSearch *search)
{
    if (!search->scouted)
        return 2 + 10 * search->seconds_spent;
    if (search->latest_shortfall < 2e-4)
        return 5 * search->seconds_spent;
    return fmin(3 * search->seconds_spent,
                search->planned ? 10 * mw_lp_barrier_seconds(search->planned) : INFINITY);
}

static void *start_crossover(MwLpSearch *search, MwError *err)
{
    Pivoting *s = mw_alloc(1, sizeof *s, err);
    bool ok = s && begin(s, search, true, err);
    if (ok) {
        s->allowance = 1e9 * crossover_seconds(search);
        s->crosses = search->point && (search->scouted ? search->latest_shortfall <= MW_LP_ROUGHEST
                                                       : isfinite(search->best_shortfall));
        ok = !s->crosses || mw_simplex_start_at(s->simplex, search->point,
                                                search->point + s->presolved->lp->cols, err);
    }
    return MW_KEEP_IF(ok, s, release);
}

/* --- Answers --- */

static void read_basis(const Pivoting *s, MwLpAnswer *answer)
{
    mw_simplex_read(s->simplex, s->presolved->x, s->presolved->dual);
    mw_presolved_restore(s->presolved, answer);
}

static bool report(void *state, MwLpSearch *search, MW_UNUSED MwError *err)
{
    const Pivoting *s = state;
    if (s->end == MW_SIMPLEX_GOES_ON)
        read_basis(s, &search->latest);
    return true;
}

/* A vertex of the optimal face needs no duals of its own: those of the point serve for all. */
static bool take_basis(const Pivoting *s, MwLpSearch *search, MwError *err)
{
    MwLpAnswer *latest = &search->latest;
    MwPresolved *p = s->presolved;
    latest->claim = MW_STOPPED;
    if (s->end == MW_SIMPLEX_INFEASIBLE || s->end == MW_SIMPLEX_UNBOUNDED) {
        MwStatus claim = s->end == MW_SIMPLEX_INFEASIBLE ? MW_INFEASIBLE : MW_UNBOUNDED;
        mw_simplex_ray(s->simplex, claim == MW_INFEASIBLE ? p->dual : p->x);
        if (!mw_presolved_offer(p, claim, latest, err))
            return false;
    }
    mw_simplex_read(s->simplex, p->x, p->dual);
    if (s->end == MW_SIMPLEX_AT_VERTEX)
        memcpy(p->dual, search->point + p->lp->cols, p->lp->rows * sizeof *p->dual);
    mw_presolved_restore(p, latest);
    return mw_lp_search_keep(search, err);
}

/* On a badly conditioned program even a violation far below eps can be worth much of the value. So
 * an optimum that is not exact but for rounding gets a few more pivots, at a finer tolerance. */
static bool take_end(Pivoting *s, MwLpSearch *search, MwError *err)
{
    if (!take_basis(s, search, err))
        return false;
    double shortfall = search->latest_shortfall;
    if (s->end != MW_SIMPLEX_OPTIMAL || shortfall <= 1e-11 || !(shortfall <= search->latest.eps) ||
        !mw_simplex_tighten(s->simplex))
        return true;
    MwSimplexEnd end;
    MwSimplexLimits limits = {SIZE_MAX, 1e6 + 1.3 * mw_simplex_effort(s->simplex).work, INFINITY};
    return mw_simplex_run(s->simplex, limits, &end, err) &&
           (end != MW_SIMPLEX_OPTIMAL || take_basis(s, search, err));
}

/* --- Going on --- */

/* After an end that has not sufficed. *able is false if nothing is left to try. */
static bool try_harder(Pivoting *s, MwLpSearch *search, bool *able, MwError *err)
{
    if (s->end == MW_SIMPLEX_AT_VERTEX || mw_simplex_tighten(s->simplex)) {
        s->end = MW_SIMPLEX_GOES_ON;
        return *able = true;
    }
    *able = search->reduced && !s->on_trial && !search->scouted;
    return !*able || begin(s, search, s->crosses, err);
}

/* The trial may take about as much work as its rival would, while the variables that are still
 * wrong look cheaper to mend. Their count leaps about, so the budget shrinks by degrees,
 * unless a short run of PDHG, which often suffices, would cost less. */
static double trial_budget(const MwLp *lp, double rival, double rest, double share)
{
    const double little = 0.05, short_run = 1000;
    double doubtful = fmin(0.6 * pow(rival / rest, 2) * rival, short_run * mw_lp_product_work(lp));
    return rest > rival ? fmax(little * rival, doubtful) : share * rival;
}

/* Each of its steps also multiplies the pairs of entries in the columns or in the rows, whichever
 * are fewer, or else whole dense blocks. */
static double least_work_of_rival(const MwLp *lp)
{
    double entries = (double)mw_sparse_count(lp->a),
           shorter = (double)mw_size_min(lp->rows, lp->cols);
    double longer = (double)mw_size_max(lp->rows, lp->cols) + 1;
    return 1e6 + 300 * mw_lp_product_work(lp) +
           fmin(8 * entries * entries / longer, 0.4 * shorter * shorter * longer);
}

/* The rival's own estimate takes an ordering, so the least that it could be serves for as long as
 * it can. */
static bool extend_trial(Pivoting *s, MwLpSearch *search, MwError *err)
{
    MwSimplexEffort now = mw_simplex_effort(s->simplex);
    double wrong = (double)mw_simplex_count_wrong(s->simplex);
    double pivot_work = (now.work - s->checked.work) / (double)(now.pivots - s->checked.pivots + 1);
    /* One factorisation may dominate so short a spell. */
    pivot_work = s->pivot_work = s->wrong ? fmin(pivot_work, 1.6 * s->pivot_work) : pivot_work;
    double rest = 9 * fmin(wrong, (double)s->presolved->lp->cols) * pivot_work;
    double rival = least_work_of_rival(s->presolved->lp);
    double share = wrong < 0.95 * s->wrong || rest < 0.7 * rival ? 1.2 : 0.6;
    if (now.work > trial_budget(s->presolved->lp, rival, rest, share)) {
        if (!mw_interior_stage_seconds(search, &rival, err))
            return false;
        rival *= 1e9;
    }
    if (now.work < trial_budget(s->presolved->lp, rival, rest, share))
        s->allowance = 1.3 * now.work;
    s->checked = now;
    s->wrong = wrong;
    return true;
}

static bool advance(void *state, MwLpSearch *search, MwBatch *batch, MwError *err)
{
    Pivoting *s = state;
    bool able = true;
    if (s->end && !try_harder(s, search, &able, err))
        return false;
    if (!able || (search->scouted && !s->crosses))
        return batch->finished = true;
    const MwLp *lp = s->presolved->lp;
    MwSimplexEffort before = mw_simplex_effort(s->simplex);
    double slice = search->alone ? INFINITY : 5e6 + 100 * mw_lp_product_work(search->lp);
    size_t most_pivots = 10000 + 50 * (lp->rows + lp->cols);
    MwSimplexLimits limits = {search->alone ? before.pivots + batch->count : most_pivots,
                              fmin(before.work + slice, s->allowance),
                              s->crosses ? s->allowance : INFINITY};
    bool ok = mw_simplex_run(s->simplex, limits, &s->end, err);
    MwSimplexEffort after = mw_simplex_effort(s->simplex);
    batch->done = after.pivots - before.pivots;
    if (!ok || (s->end && !take_end(s, search, err)) ||
        (!s->end && after.work >= s->allowance && s->on_trial && !extend_trial(s, search, err)))
        return false;
    batch->test = s->end;
    batch->finished = s->end ? search->best_shortfall == 0
                             : after.work >= s->allowance || after.pivots >= most_pivots;
    return true;
}

/* Pushes by tenths of the work, while the last tenth's pace would end them within it. Those of the
 * first tenth are not judged, since it has the factorisation in it. */
static bool push_while_hopeful(Pivoting *s, double work, bool *hopeful, MwError *err)
{
    size_t left = mw_simplex_count_pushes(s->simplex);
    for (size_t k = 1; k < 10 && left && !s->end && *hopeful; k++) {
        MwSimplexLimits limits = {SIZE_MAX, work * (double)k / 10, work / 2};
        if (!mw_simplex_run(s->simplex, limits, &s->end, err))
            return false;
        size_t before = left;
        left = mw_simplex_count_pushes(s->simplex);
        *hopeful = k == 1 || left >= before || left <= (10 - k) * (before - left);
    }
    return true;
}

/* The answer is good enough already, and a vertex replaces it if one is found at a like cost. */
static bool polish(Pivoting *s, MwLpSearch *search, const MwBatch *batch, MwError *err)
{
    double work = 2e7 + 3e9 * search->seconds_spent;
    double wanted = fmin(batch->eps, fmax(10 * search->best_shortfall, 1e-9));
    bool hopeful = true;
    if (!push_while_hopeful(s, work, &hopeful, err))
        return false;
    for (bool pivots = hopeful && !s->end; hopeful; pivots = true) {
        MwSimplexLimits limits = {SIZE_MAX, work, work / 2};
        if ((pivots && !mw_simplex_run(s->simplex, limits, &s->end, err)) ||
            (s->end && !take_end(s, search, err)))
            return false;
        if (s->end &&
            search->latest_shortfall <= (s->end == MW_SIMPLEX_OPTIMAL ? batch->eps : wanted)) {
            mw_lp_search_prefer_latest(search);
            return true;
        }
        hopeful = s->end == MW_SIMPLEX_AT_VERTEX;
    }
    return true;
}

static bool advance_crossover(void *state, MwLpSearch *search, MwBatch *batch, MwError *err)
{
    Pivoting *s = state;
    if (s->polished || !(search->best_shortfall <= batch->eps))
        return advance(state, search, batch, err);
    search->latest.source = search->best.source;
    s->polished = batch->test = true;
    return polish(s, search, batch, err);
}

/* --- For the view --- */

static MwWorking working(const void *state, MW_UNUSED const MwLpSearch *search)
{
    static const char *const texts[2][2] = {
        {"variable {x} enters, from {} to {}, and variable {x} leaves at a bound",
         "variable {x} enters, from {} to {}, and row {dual} becomes tight"},
        {"row {dual} loosens, from {} to {}, and variable {x} leaves at a bound",
         "row {dual} loosens, from {} to {}, and row {dual} becomes tight"}};
    const Pivoting *s = state;
    if (!mw_simplex_effort(s->simplex).pivots)
        return (MwWorking){.text = "start with every variable at a bound"};
    MwPivot pivot = mw_simplex_last(s->simplex);
    size_t n = s->presolved->lp->cols;
    bool row_in = pivot.entering >= n, row_out = pivot.leaving >= n;
    MwOrigin in = mw_presolved_origin(s->presolved, row_in, pivot.entering - row_in * n);
    MwOrigin out = mw_presolved_origin(s->presolved, row_out, pivot.leaving - row_out * n);
    const char *text = pivot.entering != pivot.leaving ? texts[row_in][row_out]
                       : row_in ? "row {dual} crosses from {} to its other bound, {}"
                                : "variable {x} crosses from {} to its other bound, {}";
    if (pivot.repairs)
        return (MwWorking){row_in
                               ? "first phase, for prices of the right signs: row {dual} loosens"
                               : "first phase, for prices of the right signs: variable {x} enters",
                           {(double)in.index}};
    return (MwWorking){
        text,
        {(double)in.index, in.scale * pivot.before, in.scale * pivot.after, (double)out.index}};
}

#define STAGE(first, next)                                                                    \
    {                                                                                         \
        .name = "simplex", .basic = true, .round = 1000, .start = (first), .advance = (next), \
        .report = report, .working = working, .clone = clone, .free = release,                \
    }

const MwLpStage mw_simplex_stage = STAGE(start, advance);
const MwLpStage mw_crossover_stage = STAGE(start_crossover, advance_crossover);
