#include "core/lp/barrier.h"

#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/linalg/vector.h"
#include "core/lp/ceilings.h"
#include "core/lp/iterative.h"
#include "core/lp/newton.h"

/* What a barrier and its clones share. Each step makes its own factors. */
typedef struct {
    size_t owners;
    MwStandard *standard;
    MwCeilings ceilings;
    double nanoseconds;
    MwIterative *iterative; /* While a barrier needs it. */
} Form;

struct MwLpBarrier {
    Form *form;
    MwInterior *interior;
    size_t allowance;  /* Of iterations for one step, or 0 if the steps factorise. */
    size_t iterations; /* So far. */
};

static void release_form(Form *f)
{
    if (!f || --f->owners)
        return;
    mw_iterative_free(f->iterative);
    mw_ceilings_clear(&f->ceilings);
    mw_standard_release(f->standard);
    mw_free(f);
}

static bool make_form(Form *f, MwPresolved *presolved, MwError *err)
{
    const MwStandard *s = f->standard = mw_standard_new(presolved, false, err);
    return s && mw_ceilings_init(&f->ceilings, &s->program, s->ceiling, s->bounded, err) &&
           mw_newton_new(s->k, NULL, mw_memory_budget() / 64, &f->ceilings.inner, &f->nanoseconds,
                         err);
}

static double iteration_seconds(const Form *f)
{
    return mw_lp_product_seconds(f->standard->presolved->lp);
}

/* A step may take somewhat less than factors would. Hardly any needs under the least count. Those
 * of a well-conditioned program stay under the most, and other programs' about double at each step,
 * so that all that is lost to them is a few allowances. */
static size_t allowance_of(const MwLpBarrier *barrier)
{
    const double least = 120, most = 1200;
    const Form *f = barrier->form;
    double even = 0.6 * mw_lp_barrier_seconds(barrier) / iteration_seconds(f);
    bool suits = even >= least && mw_iterative_suits(&f->standard->program);
    return suits ? (size_t)fmin(even, most) : 0;
}

MwLpBarrier *mw_lp_barrier_new(MwPresolved *presolved, MwError *err)
{
    MwLpBarrier *b = mw_alloc(1, sizeof *b, err);
    if (b && (b->form = mw_alloc(1, sizeof *b->form, err))) {
        b->form->owners = 1;
        if (make_form(b->form, presolved, err) &&
            (b->interior = mw_interior_new(&b->form->ceilings.program, err))) {
            b->allowance = allowance_of(b);
            return b;
        }
    }
    mw_lp_barrier_free(b);
    return NULL;
}

MwLpBarrier *mw_lp_barrier_clone(const MwLpBarrier *barrier, MwError *err)
{
    MwLpBarrier *copy = mw_duplicate(barrier, 1, sizeof *copy, err);
    if (!copy)
        return NULL;
    copy->form->owners++;
    copy->interior = mw_interior_clone(barrier->interior, err);
    return MW_KEEP_IF(copy->interior, copy, mw_lp_barrier_free);
}

void mw_lp_barrier_free(MwLpBarrier *barrier)
{
    if (!barrier)
        return;
    mw_interior_free(barrier->interior);
    release_form(barrier->form);
    mw_free(barrier);
}

double mw_lp_barrier_seconds(const MwLpBarrier *barrier)
{
    return 1e-9 * (barrier->form->nanoseconds + 40 * (double)barrier->form->ceilings.extra);
}

bool mw_lp_barrier_iterates(const MwLpBarrier *barrier)
{
    return barrier->allowance;
}

double mw_lp_barrier_iterated_seconds(const MwLpBarrier *barrier)
{
    return (double)barrier->iterations * iteration_seconds(barrier->form);
}

/* Running out is no error. A run that inexact steps have got stuck starts again. */
static bool iterate(MwLpBarrier *barrier, MwError *err)
{
    Form *f = barrier->form;
    MwInterior *interior = barrier->interior;
    if (!f->iterative && !(f->iterative = mw_iterative_new(f->standard, err)))
        return false;
    MwIterations allowance = {.left = barrier->allowance};
    MwCeilings ceilings = f->ceilings;
    ceilings.inner = mw_iterative_newton(f->iterative, &allowance);
    const MwNewton newton = mw_ceilings_newton(&ceilings);
    if (!mw_interior_advance(interior, &newton, err) && !allowance.ran_out)
        return false;
    barrier->iterations += barrier->allowance - allowance.left;
    if (mw_interior_is_stuck(interior))
        mw_interior_reset(interior);
    else if (!allowance.ran_out)
        return true;
    barrier->allowance = 0;
    interior->careful = false;
    mw_iterative_free(f->iterative);
    f->iterative = NULL;
    return true;
}

bool mw_lp_barrier_step(MwLpBarrier *barrier, bool *stuck, MwError *err)
{
    *stuck = false;
    if (barrier->allowance)
        return iterate(barrier, err);
    const MwNewton newton = mw_ceilings_newton(&barrier->form->ceilings);
    if (!mw_interior_advance(barrier->interior, &newton, err))
        return false;
    *stuck = mw_interior_is_stuck(barrier->interior);
    return true;
}

void mw_lp_barrier_read(const MwLpBarrier *barrier, MwLpAnswer *answer)
{
    const Form *f = barrier->form;
    mw_standard_restore(f->standard, barrier->interior->point + f->ceilings.extra, answer);
}

MwWorking mw_lp_barrier_working(const MwLpBarrier *barrier)
{
    return mw_interior_working(barrier->interior, barrier->form->standard->value_unit);
}

typedef struct {
    double primal, dual;
} Values;

static Values values_of(const MwLpBarrier *barrier)
{
    const MwProgram *p = &barrier->form->ceilings.program;
    const double *point = barrier->interior->point;
    size_t m = p->count[MW_ROWS];
    return (Values){mw_vector_dot(p->data + m, point + m, p->count[MW_COLUMNS]),
                    mw_vector_dot(p->data, point, m)};
}

/* Between feasible points the dual's value is the greater. */
static bool runs_away(Values v)
{
    return v.primal - v.dual > 0.5 * (fabs(v.primal) + fabs(v.dual));
}

bool mw_lp_barrier_runs_away(const MwLpBarrier *barrier)
{
    return barrier->interior->idle_steps && runs_away(values_of(barrier));
}

bool mw_lp_barrier_is_far(const MwLpBarrier *barrier, double share)
{
    Values v = values_of(barrier);
    return !runs_away(v) && fabs(v.dual - v.primal) > share * (fabs(v.primal) + 1);
}

bool mw_lp_barrier_offer(const MwLpBarrier *barrier, MwLpAnswer *answer, MwError *err)
{
    const Form *f = barrier->form;
    Values v = values_of(barrier);
    return barrier->interior->steps == 1 || !runs_away(v) ||
           mw_standard_offer(f->standard, -v.dual > v.primal ? MW_ROWS : MW_COLUMNS,
                             barrier->interior->point + f->ceilings.extra, answer, err);
}
