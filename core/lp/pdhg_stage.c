/* PDHG on a general program. Where there is no optimum, its moves tend to a ray (Applegate, Díaz,
 * Lu and Lubin, "Infeasibility detection with primal–dual hybrid gradient", 2021). An improving
 * direction leaves only feasibility in question, so the method then starts again with no costs. */
#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/lp/pdhg.h"
#include "core/lp/stage.h"
#include "core/lp/standard.h"

enum { ROUND = 4 * MW_PDHG_PERIOD };

typedef struct {
    MwStandard *standard;
    MwProgram program; /* The standard one, or the same with no costs. */
    MwPdhg *pdhg;
    size_t next_look;  /* The step at which to look for a ray. */
    double *direction; /* Once one is found. The data with no costs follow it. */
} FirstOrder;

static void release(void *state)
{
    FirstOrder *s = state;
    mw_pdhg_free(s->pdhg);
    mw_standard_release(s->standard);
    mw_free(s->direction);
    mw_free(s);
}

static bool start_from_zero(FirstOrder *s, MwError *err)
{
    double *origin = mw_alloc(mw_program_size(&s->program), sizeof *origin, err);
    /* The scaling has made ‖K‖ at most 1. */
    MwPdhg *pdhg = origin ? mw_pdhg_new_with_step(&s->program, origin, 0.99, err) : NULL;
    mw_free(origin);
    if (!pdhg)
        return false;
    pdhg->longest = MW_PDHG_REACH;
    pdhg->ceiling = s->standard->ceiling;
    pdhg->bounded = s->standard->bounded;
    mw_pdhg_free(s->pdhg);
    s->pdhg = pdhg;
    s->next_look = ROUND;
    return true;
}

static void *start(MwLpSearch *search, MwError *err)
{
    FirstOrder *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    bool ok = mw_lp_search_presolve(search, true, err) &&
              (s->standard = mw_standard_new(search->presolved, true, err));
    if (ok)
        s->program = s->standard->program;
    return MW_KEEP_IF(ok && start_from_zero(s, err), s, release);
}

static void *clone(const void *state, MwError *err)
{
    FirstOrder *copy = mw_duplicate(state, 1, sizeof *copy, err);
    if (!copy)
        return NULL;
    size_t size = mw_program_size(&copy->program);
    bool ok = true;
    mw_standard_share(copy->standard);
    MW_CLONE_PART(ok, copy->pdhg, mw_pdhg_clone(copy->pdhg, err));
    MW_CLONE_PART(ok, copy->direction,
                  mw_duplicate(copy->direction, 2 * size, sizeof(double), err));
    if (ok) {
        copy->pdhg->program = &copy->program;
        copy->program.data = copy->direction ? copy->direction + size : copy->program.data;
    }
    return MW_KEEP_IF(ok, copy, release);
}

static bool report(void *state, MwLpSearch *search, MW_UNUSED MwError *err)
{
    const FirstOrder *s = state;
    mw_standard_restore(s->standard, s->pdhg->lean, &search->latest);
    return true;
}

/* The variable that has moved most, in the user's units. One that has met its ceiling comes last,
 * since how far it would have gone is not kept. */
static MwWorking working(const void *state, MW_UNUSED const MwLpSearch *search)
{
    const FirstOrder *s = state;
    const MwStandard *form = s->standard;
    const double *lean = s->pdhg->lean + form->k->rows;
    MwWorking shown = {0};
    double farthest = -1;
    for (size_t q = 0; s->pdhg->restart.total && q < form->k->cols; q++) {
        MwStandardColumn c = mw_standard_column(form, q);
        bool floored = q < mw_program_signed(&s->program, MW_COLUMNS) && lean[q] < 0;
        double before = mw_pdhg_before(s->pdhg, q), after = floored ? 0 : lean[q];
        double moved = q < form->bounded && after == form->ceiling[q] ? 0 : fabs(after - before);
        if (c.index == SIZE_MAX || !(moved > farthest))
            continue;
        farthest = moved;
        double tau = s->pdhg->tau * c.scale * c.scale / form->value_unit;
        shown = (MwWorking){"variable {x} moves most: x ← P({} − {}·{}) = {}",
                            {(double)c.index, c.shift + c.scale * before, tau,
                             c.scale * (before - lean[q]) / tau, c.shift + c.scale * after}};
    }
    return shown;
}

static bool drop_costs(FirstOrder *s, const double *direction, MwError *err)
{
    size_t size = mw_program_size(&s->program);
    if (!(s->direction = mw_alloc(2 * size, sizeof *s->direction, err)))
        return false;
    memcpy(s->direction, direction, size * sizeof *direction);
    s->program.data =
        memcpy(s->direction + size, s->program.data, s->program.count[MW_ROWS] * sizeof(double));
    return start_from_zero(s, err);
}

static bool look_for_ray(FirstOrder *s, MwLpAnswer *answer, MwError *err)
{
    const double *move = mw_pdhg_move(s->pdhg);
    s->next_look += ROUND * (1 + s->next_look / ROUND / 16);
    answer->claim = MW_STOPPED;
    return mw_standard_offer(s->standard, MW_ROWS, move, answer, err) &&
           mw_standard_offer(s->standard, MW_COLUMNS, s->direction ? s->direction : move, answer,
                             err) &&
           (answer->claim != MW_UNBOUNDED || s->direction || drop_costs(s, move, err));
}

/* Within `auto`, or without far bounds, the stage must know how good its answer is. */
static bool look(FirstOrder *s, MwLpSearch *search, MwError *err)
{
    if (!look_for_ray(s, &search->latest, err))
        return false;
    if (search->alone && !search->strict)
        return true;
    search->seconds_spent =
        (double)s->pdhg->restart.total * mw_lp_product_seconds(s->standard->presolved->lp);
    return report(s, search, err) && (search->alone || mw_lp_search_keep_point(search, err)) &&
           mw_lp_search_keep(search, err);
}

static bool advance(void *state, MwLpSearch *search, MwBatch *batch, MwError *err)
{
    FirstOrder *s = state;
    while (batch->done < batch->count && !batch->test) {
        if (!mw_interrupt_check(err))
            return false;
        mw_pdhg_step(s->pdhg);
        batch->done++;
        if (s->pdhg->restart.total < s->next_look)
            continue;
        if (!look(s, search, err))
            return false;
        batch->test = search->latest.claim == MW_INFEASIBLE || search->escaped ||
                      search->best_shortfall <= batch->eps;
    }
    if (search->deferred > 0) {
        search->deferred -= (double)batch->done * mw_lp_product_seconds(s->standard->presolved->lp);
        batch->finished = search->deferred <= 0;
    }
    return true;
}

/* A scout goes only as far as the simplex method needs for a good start, and the longer it has
 * taken, the more pivots are worth making. One that is still far off after a few hundred steps will
 * take many thousands. */
static bool advance_scout(void *state, MwLpSearch *search, MwBatch *batch, MwError *err)
{
    const FirstOrder *s = state;
    search->scouted = true;
    if (!advance(state, search, batch, err))
        return false;
    double thousands = (double)s->pdhg->restart.total / 1000;
    batch->finished |= thousands >= 1 &&
                       search->latest_shortfall <= fmin(1e-4 * pow(thousands, 3), MW_LP_ROUGHEST);
    bool is_slow = thousands >= 0.35 && search->latest_shortfall > 0.5 && !s->direction;
    if (is_slow && search->planned && mw_lp_barrier_iterates(search->planned)) {
        search->scouting = MW_SCOUT_BACK;
        search->deferred = 0;
        batch->finished = true;
    }
    return true;
}

#define STAGE(next)                                                                          \
    {                                                                                        \
        .name = "pdhg", .round = ROUND, .start = start, .advance = (next), .report = report, \
        .working = working, .clone = clone, .free = release,                                 \
    }

const MwLpStage mw_pdhg_stage = STAGE(advance);
const MwLpStage mw_scout_stage = STAGE(advance_scout);
