/* People write 1e9 for "no bound", and a method that takes it at its word loses nine digits. So the
 * stages first run without such far bounds, and again with them only if that does not serve. */
#include "core/lp/solve.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/lp/simplex.h"
#include "core/lp/stage.h"
#include "core/lp/units.h"

typedef struct {
    MwLpSearch search;
    const MwLpStage *const *first;
    const MwLpStage *const *stages; /* The current one, the later ones, and NULL. */
    void *state;                    /* The current one's, once it has started. */
    bool unreported;
    size_t restarts;
    MwLp *eased;    /* Shared with the clones, if it is in use. */
    double *slacks; /* Room for a frame. */
} Chain;

MwRun *mw_lp_solve_aside(const MwLp *lp, const MwMethod *method, double eps, size_t steps,
                         MwError *err)
{
    MwRunOptions options = mw_run_options(eps > 0 ? eps : 1e-6);
    options.steps = steps;
    MwRun *run = lp && mw_interrupt_check(err)
                     ? mw_run_new(&mw_lp_kind, method, lp, options.eps, err)
                     : NULL;
    return MW_KEEP_IF(run && mw_run_go(run, &options, err), run, mw_run_free);
}

/* --- Far bounds --- */

static bool ease(Chain *chain, MwError *err)
{
    const MwLp *lp = chain->search.lp;
    const MwLpUnits *units = lp->units;
    for (size_t j = 0; j < lp->cols; j++) {
        bool low = lp->lower[j] <= -units->far[j] && isfinite(lp->lower[j]);
        bool high = lp->upper[j] >= units->far[j] && isfinite(lp->upper[j]);
        if ((!low && !high) || !(lp->lower[j] < lp->upper[j]))
            continue;
        if (!chain->eased && !(chain->eased = mw_lp_relax(lp, err)))
            return false;
        chain->eased->lower[j] = low ? -INFINITY : lp->lower[j];
        chain->eased->upper[j] = high ? INFINITY : lp->upper[j];
        chain->search.strict = lp;
        chain->search.lp = chain->eased;
    }
    return true;
}

static void move_to(Chain *chain, const MwLpStage *const *stages)
{
    if (chain->state)
        (*chain->stages)->free(chain->state);
    chain->state = NULL;
    chain->unreported = false;
    chain->stages = stages;
}

/* The eased program, with the bounds that have been passed. */
static MwLp *restore_passed(const MwLpSearch *search, MwError *err)
{
    MwLp *lp = mw_lp_relax(search->lp, err);
    for (size_t j = 0; lp && j < lp->cols; j++)
        if (mw_lp_search_escapes(search, j)) {
            lp->lower[j] = search->strict->lower[j];
            lp->upper[j] = search->strict->upper[j];
        }
    return lp;
}

/* Starts again with far bounds: a few times with those that the run has passed, and then with all,
 * as it does too if it has ended short without them. */
static bool tighten_if_due(Chain *chain, MwBatch *batch, MwError *err)
{
    enum { MOST_RESTARTS = 2 };
    MwLpSearch *search = &chain->search;
    bool short_of_eps = batch->finished && !(search->best_shortfall <= batch->eps);
    if (!search->strict || !(search->escaped || short_of_eps))
        return true;
    MwLp *eased = NULL;
    if (search->escaped && chain->restarts++ < MOST_RESTARTS &&
        !(eased = restore_passed(search, err)))
        return false;
    move_to(chain, chain->first);
    mw_lp_search_forget(search);
    mw_lp_free(chain->eased);
    chain->eased = eased;
    search->lp = eased ? eased : search->strict;
    search->strict = eased ? search->strict : NULL;
    search->escaped = batch->finished = false;
    search->deferred = 0;
    search->scouting = MW_SCOUT_UNSENT;
    search->scouted = search->yielded = false;
    search->latest.claim = search->best.claim = MW_STOPPED;
    search->latest_shortfall = search->best_shortfall = INFINITY;
    mw_lp_answer_tidy(&search->latest, search->lp);
    return true;
}

/* --- The chain --- */

static void release(void *state)
{
    Chain *chain = state;
    move_to(chain, NULL);
    mw_lp_search_free(&chain->search);
    mw_free(chain->slacks);
    mw_lp_free(chain->eased);
    mw_free(chain);
}

static void *clone(const void *state, MwError *err)
{
    const Chain *chain = state;
    Chain *copy = mw_duplicate(chain, 1, sizeof *copy, err);
    if (!copy)
        return NULL;
    copy->slacks = NULL;
    if (copy->eased)
        mw_lp_share(copy->eased);
    bool ok = mw_lp_search_copy(&copy->search, &chain->search, err);
    MW_CLONE_PART(ok, copy->state, (*chain->stages)->clone(chain->state, err));
    return MW_KEEP_IF(ok, copy, release);
}

static bool advance_stage(void *state, MwBatch *batch, MwError *err)
{
    Chain *chain = state;
    MwLpSearch *search = &chain->search;
    const MwLpStage *stage = *chain->stages;
    search->latest.eps = search->best.eps = batch->eps;
    if (!chain->state) {
        if (mw_lp_find_crossing(search->lp) != SIZE_MAX)
            return batch->finished = true;
        search->latest.claim = MW_STOPPED;
        search->latest.source = stage->name;
        search->latest.basic = stage->basic;
        if (!(chain->state = stage->start(search, err)))
            return false;
    }
    if (search->best_shortfall == 0 && search->best.claim == MW_INFEASIBLE)
        return batch->finished = batch->test = true;
    chain->unreported = stage->report;
    return stage->advance(chain->state, search, batch, err);
}

static bool advance_alone(void *state, MwBatch *batch, MwError *err)
{
    return advance_stage(state, batch, err) && tighten_if_due(state, batch, err);
}

/* Offers the answer the ray of a basis, if one is found within the limits. */
static bool pivot_to_conflict(const MwLp *lp, MwSimplexLimits limits, MwLpAnswer *answer,
                              MwError *err)
{
    MwPresolved *presolved = mw_presolve(lp, true, err);
    MwSimplex *simplex = presolved ? mw_simplex_new(presolved->lp, err) : NULL;
    MwSimplexEnd end;
    bool ok = simplex && mw_simplex_run(simplex, limits, &end, err);
    if (ok && end == MW_SIMPLEX_INFEASIBLE) {
        mw_simplex_ray(simplex, presolved->dual);
        ok = mw_presolved_offer(presolved, MW_INFEASIBLE, answer, err);
    }
    mw_simplex_free(simplex);
    mw_presolved_release(presolved);
    return ok;
}

/* An interior point's ray has every row that could take part in a conflict, and a basic one only
 * those of one conflict. So the simplex method gets the rows of the first, and at most a share of
 * what it has cost. */
static bool shorten_conflict(MwLpSearch *search, MwError *err)
{
    const MwLp *lp = search->lp;
    const double *ray = search->best.ray;
    size_t pivots = mw_size_min(2 * lp->rows, 10000000 / (mw_sparse_count(lp->a) + lp->cols + 1));
    double work = fmax(2e6, 2e8 * search->seconds_spent);
    if (pivots < 100 || mw_lp_count_nonzero(ray, lp->rows) <= 5)
        return true;
    MwLp *part = mw_lp_relax(lp, err);
    if (!part)
        return false;
    memset(part->cost, 0, lp->cols * sizeof *part->cost);
    for (size_t i = 0; i < lp->rows; i++) {
        part->row_lower[i] = ray[i] < 0 ? lp->row_lower[i] : -INFINITY;
        part->row_upper[i] = ray[i] > 0 ? lp->row_upper[i] : INFINITY;
    }
    MwLpAnswer *latest = &search->latest;
    mw_lp_answer_copy(latest, &search->best, lp);
    latest->claim = MW_STOPPED;
    bool ok = pivot_to_conflict(part, (MwSimplexLimits){pivots, work, work}, latest, err);
    if (ok && latest->claim == MW_INFEASIBLE && mw_lp_conflict(lp, latest->ray).proves)
        mw_lp_search_prefer_latest(search);
    mw_lp_answer_copy(latest, &search->best, lp);
    mw_lp_free(part);
    return ok;
}

/* Whoever asks for only a few digits would rather not wait. */
static bool wants_vertex(const Chain *chain)
{
    const MwLpSearch *search = &chain->search;
    return chain->stages[1] == &mw_crossover_stage && search->best.claim == MW_STOPPED &&
           search->best_shortfall <= search->best.eps && search->best.eps <= 1e-5 &&
           !search->escaped;
}

/* PDHG does not start again if the scout has used up its time. */
static const MwLpStage *const *next_stage(const Chain *chain)
{
    const MwLpStage *const *next = chain->stages + 1;
    if (*next == &mw_sifting_stage && !mw_sifting_suits(chain->search.lp))
        return next + 1;
    return *next == &mw_pdhg_stage && next[1] && chain->search.deferred <= 0 ? next + 2 : next;
}

/* After the scout has been sent, or has come back. */
static const MwLpStage *const *detour_for(MwLpScouting scouting)
{
    static const MwLpStage *const detour[] = {
        &mw_scout_stage,     &mw_crossover_stage, &mw_pdhg_stage,
        &mw_crossover_stage, &mw_interior_stage,  &mw_crossover_stage,
        &mw_patient_stage,   &mw_pdhg_stage,      NULL};
    const MwLpStage *const *next = detour;
    while (scouting == MW_SCOUT_BACK && *next != &mw_interior_stage)
        next++;
    return next;
}

/* The run can do without a crossover for which there is no memory. */
static bool advance_round(Chain *chain, MwBatch *round, MwError *err)
{
    if (advance_stage(chain, round, err))
        return true;
    if (*chain->stages != &mw_crossover_stage || err->kind != MW_ERROR_FAULT)
        return false;
    move_to(chain, next_stage(chain));
    round->finished = false;
    return round->test = true;
}

/* A step of `auto` is a round of its current stage. */
static bool advance_auto(void *state, MwBatch *batch, MwError *err)
{
    Chain *chain = state;
    const MwLpStage *stage = *chain->stages;
    MwLpScouting before = chain->search.scouting;
    MwBatch round = {.count = stage->round, .eps = batch->eps};
    if (!advance_round(chain, &round, err))
        return false;
    if (wants_vertex(chain)) {
        move_to(chain, chain->stages + 1);
        round.finished = false;
        if (!advance_round(chain, &round, err))
            return false;
    }
    const MwLpAnswer *best = &chain->search.best;
    if (chain->search.best_shortfall == 0 && best->claim == MW_INFEASIBLE && !best->basic &&
        !shorten_conflict(&chain->search, err))
        return false;
    bool proven = chain->search.best_shortfall == 0;
    MwLpScouting now = chain->search.scouting;
    batch->done = 1;
    batch->test = round.test;
    /* The last stage may never end, so the far bounds come back before it. */
    bool is_last = !chain->stages[1] || (chain->search.strict && !chain->stages[2]);
    batch->finished =
        round.finished && (proven || is_last || !chain->state || chain->search.lacks_digits);
    if (round.finished && !batch->finished)
        move_to(chain, now == before ? next_stage(chain) : detour_for(now));
    return tighten_if_due(chain, batch, err);
}

static bool report(Chain *chain, MwError *err)
{
    if (!chain->unreported)
        return true;
    MwLpSearch *search = &chain->search;
    if (!(*chain->stages)->report(chain->state, search, err))
        return false;
    chain->unreported = false;
    return mw_lp_search_refresh(search, err);
}

static const void *answer(void *state, MwError *err)
{
    MwLpSearch *search = &((Chain *)state)->search;
    if (!report(state, err))
        return NULL;
    if (isfinite(search->best_shortfall) && search->best_shortfall <= search->latest_shortfall)
        return &search->best;
    if (search->strict)
        mw_lp_answer_tidy(&search->latest, search->strict);
    return &search->latest;
}

static void iterate(void *state, MwFrame *frame)
{
    const MwLpSearch *search = &((Chain *)state)->search;
    MwError ignored; /* The answer, which every run ends with, fails in the same way. */
    report(state, &ignored);
    mw_frame_vector(frame, "path", search->latest.x, search->lp->cols, search->lp->column_names.at);
}

static void add_frame(void *state, MwFrame *frame)
{
    Chain *chain = state;
    const MwLp *lp = chain->search.lp;
    if (chain->state && (*chain->stages)->working)
        frame->working = (*chain->stages)->working(chain->state, &chain->search);
    MwError ignored; /* The view does without the slacks. */
    const MwLpAnswer *shown = answer(chain, &ignored);
    if (!shown ||
        (!chain->slacks && !(chain->slacks = mw_alloc(lp->rows, sizeof(double), &ignored))))
        return;
    mw_lp_slacks(lp, shown->x, chain->slacks);
    mw_frame_vector(frame, "slacks", chain->slacks, lp->rows, lp->row_names.at);
}

/* --- The methods --- */

/* The units are found now, since nothing cuts the certificate that follows Ctrl-C. */
static void *start_chain(const MwLp *lp, const MwLpStage *const *stages, MwPlan *plan, MwError *err)
{
    Chain *chain = mw_alloc(1, sizeof *chain, err);
    if (!chain)
        return NULL;
    chain->first = chain->stages = stages;
    plan->cuttable = *stages != &mw_branch_stage;
    bool ok = mw_lp_search_init(&chain->search, lp, plan->eps, err) && mw_lp_units(lp, err) &&
              (*stages == &mw_branch_stage || ease(chain, err));
    chain->search.alone = !stages[1];
    return MW_KEEP_IF(ok, chain, release);
}

static void *start_alone(const MwLp *lp, const MwLpStage *const *stages, MwPlan *plan, MwError *err)
{
    plan->spacing = (*stages)->round;
    return start_chain(lp, stages, plan, err);
}

static void *start_simplex(const void *problem, MwPlan *plan, MwError *err)
{
    static const MwLpStage *const stages[] = {&mw_simplex_stage, NULL};
    plan->most_steps = SIZE_MAX / 2; /* The stage gives up by itself. */
    return start_alone(problem, stages, plan, err);
}

static void *start_interior(const void *problem, MwPlan *plan, MwError *err)
{
    static const MwLpStage *const stages[] = {&mw_interior_stage, NULL};
    return start_alone(problem, stages, plan, err);
}

static void *start_pdhg(const void *problem, MwPlan *plan, MwError *err)
{
    static const MwLpStage *const stages[] = {&mw_pdhg_stage, NULL};
    return start_alone(problem, stages, plan, err);
}

static void *start_branch(const void *problem, MwPlan *plan, MwError *err)
{
    static const MwLpStage *const stages[] = {&mw_branch_stage, NULL};
    const MwLp *lp = problem;
    Chain *chain = start_alone(lp, stages, plan, err);
    if (chain) {
        chain->search.latest.branched = true;
        chain->search.latest.bound = -mw_lp_sign(lp) * INFINITY;
    }
    return chain;
}

static void *start_auto(const void *problem, MwPlan *plan, MwError *err)
{
    static const MwLpStage *const stages[] = {
        &mw_orthogonal_stage, &mw_sifting_stage, &mw_simplex_stage, &mw_interior_stage,
        &mw_crossover_stage,  &mw_patient_stage, &mw_pdhg_stage,    NULL};
    plan->most_steps = 20000;
    Chain *chain = start_chain(problem, stages, plan, err);
    bool dependent = false, ok = chain && mw_orthogonal_suits(chain->search.lp, &dependent, err);
    if (ok && !dependent)
        chain->first = chain->stages = next_stage(chain);
    return chain ? MW_KEEP_IF(ok, chain, release) : NULL;
}

#define METHOD(method, step, text)                            \
    const MwMethod mw_lp_##method = {.name = #method,         \
                                     .rule = (text),          \
                                     .start = start_##method, \
                                     .advance = (step),       \
                                     .answer = answer,        \
                                     .iterate = iterate,      \
                                     .frame = add_frame,      \
                                     .clone = clone,          \
                                     .free = release}

METHOD(auto, advance_auto, "pivots or Newton's steps, whichever should be quicker");
METHOD(simplex, advance_alone, "pivot to a neighbouring basis");
METHOD(interior, advance_alone, "Newton's step toward x∘z = σμ");
METHOD(pdhg, advance_alone, "x ← P(x − τ(c − A'y)), y ← P(y + σ(b − A(2x⁺ − x)))");
METHOD(branch, advance_alone, "split on a fractional variable, and bound each half");
