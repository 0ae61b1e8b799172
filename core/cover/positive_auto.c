/* Restarted PDHG on a core of the columns and rows. Every so often a review repairs both iterates,
 * prices all the columns, and renews the core if what it leaves out holds the bounds back. A core
 * is scaled by its own entries alone, so its steps are longer as well as cheaper. A program with
 * many more rows than columns is turned over. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/cover/positive_core.h"
#include "core/cover/positive_repair.h"
#include "core/cover/rival.h"
#include "core/lp/columns.h"
#include "core/lp/pdhg.h"

/* The first core has every column, unless there are over WIDE_RATIO of them for each row. */
enum { WIDE_RATIO = 3, FIRST_REVIEW = 16, PERIOD = 24, BREADTH = 2 };

/* After so many steps none leaves the core, which rules out cycles. */
enum { ROWS_STAY = 64, COLUMNS_STAY = 2048 };

typedef struct {
    MwPositiveRun run;
    MwSparse *matrix;
    MwSide wide, narrow; /* The sides of its columns and rows. */
    MwCore *core;
    MwPdhg *pdhg;
    bool dense;      /* Then the core is shifted. */
    double core_gap; /* The gap when the core was made. */
    size_t steps, next_review;
    MwRival rival;

    /* Scratch: three vectors as long as the longer side, one by row, and marks for both. */
    double *z, *trial, *loads, *prices;
    bool *marks, *row_marks;
} Pricer;

static bool allocate(Pricer *s, MwError *err)
{
    size_t longer = mw_size_max(s->matrix->rows, s->matrix->cols);
    if (!(s->z = mw_alloc_aligned(3 * longer + s->matrix->rows, sizeof *s->z, err)))
        return false;
    s->trial = s->z + longer;
    s->loads = s->trial + longer;
    s->prices = s->loads + longer;
    if (!(s->marks = mw_alloc(s->matrix->cols + s->matrix->rows, sizeof *s->marks, err)))
        return false;
    s->row_marks = s->marks + s->matrix->cols;
    return true;
}

static void release(void *state)
{
    Pricer *s = state;
    mw_positive_run_free(&s->run);
    mw_sparse_release(s->matrix);
    mw_core_release(s->core);
    mw_pdhg_free(s->pdhg);
    mw_rival_clear(&s->rival);
    mw_free(s->z);
    mw_free(s->marks);
    mw_free(s);
}

/* One side of PDHG's answer, in the terms of the form. */
static void read_side(const Pricer *s, MwSide side, double *z)
{
    mw_core_read(s->core, side, s->pdhg->lean, z);
}

/* From the core's columns to all. */
static void spread(const Pricer *s, const double *z, double *all)
{
    memset(all, 0, s->matrix->cols * sizeof *all);
    for (size_t k = 0; k < s->core->program.count[s->wide]; k++)
        all[s->core->chosen[k]] = z[k];
}

/* --- The core --- */

/* Carries PDHG's answer over to a new core. */
static void carry_over(Pricer *s, const MwCore *core, double *point)
{
    read_side(s, s->wide, s->z);
    spread(s, s->z, s->trial);
    for (size_t k = 0; k < core->program.count[s->wide]; k++)
        s->z[k] = s->trial[core->chosen[k]];
    mw_core_write(core, s->wide, s->z, point);
    read_side(s, s->narrow, s->z);
    mw_core_write(core, s->narrow, s->z, point);
}

/* Single precision serves until the gap is nearly down to it, or the run has grown long. */
static bool may_round(const Pricer *s)
{
    return !s->dense && mw_positive_gap(&s->run) > 2e-5 && s->steps <= COLUMNS_STAY;
}

static bool adopt_marks(Pricer *s, MwError *err)
{
    MwCore *core = mw_core_new(s->matrix, s->wide, s->marks, err);
    if (!core)
        return false;
    core->rounds = may_round(s);
    /* A packing variable needs the row that limits it most, as a row needs its best cover. */
    for (size_t k = 0; s->wide == MW_PACKING && k < core->program.count[s->wide]; k++)
        s->row_marks[s->run.form->champion[core->chosen[k]]] = true;
    /* No cover costs less than the optimum, so this is safely below its inverse. */
    double shift = s->dense ? 0.9 / s->run.best.sum[MW_COVERING] : 0;
    bool scaled =
        mw_core_scale(core, s->run.form, s->wide, s->core ? s->row_marks : NULL, shift, err);
    double *point = scaled ? mw_alloc(mw_program_size(&core->program), sizeof *point, err) : NULL;
    if (point && s->core)
        carry_over(s, core, point);
    /* Without a shift, ‖K‖ is at most 1. */
    MwPdhg *pdhg = !point            ? NULL
                   : core->shift > 0 ? mw_pdhg_new(&core->program, point, err)
                                     : mw_pdhg_new_with_step(&core->program, point, 0.998, err);
    mw_free(point);
    if (!pdhg) {
        mw_core_release(core);
        return false;
    }
    pdhg->balance = s->pdhg ? s->pdhg->balance : 0.4;
    pdhg->longest = MW_PDHG_REACH * pdhg->step;
    pdhg->step *= s->core ? 1.2 : 1;
    pdhg->restart.total = s->steps;
    mw_pdhg_free(s->pdhg);
    mw_core_release(s->core);
    s->pdhg = pdhg;
    s->core = core;
    return true;
}

/* Turns the columns' loads into merits, which are positive for those that would help. Columns
 * within `slack` of that may join the core or stay in it. */
static bool mark_columns(Pricer *s, double slack, MwError *err)
{
    const MwPositiveForm *form = s->run.form;
    double *merits = s->loads, sign = mw_side_sign(s->wide);
    for (size_t j = 0; j < s->matrix->cols; j++)
        merits[j] = sign * (merits[j] - 1);
    memset(s->marks, 0, s->matrix->cols);
    for (size_t v = 0; s->wide == MW_COVERING && v < s->matrix->rows; v++)
        s->marks[form->champion[v]] = true;
    if (s->core) {
        read_side(s, s->wide, s->z);
        for (size_t k = 0; k < s->core->program.count[s->wide]; k++)
            s->marks[s->core->chosen[k]] |=
                s->z[k] > 0 || merits[s->core->chosen[k]] > -slack || s->steps > COLUMNS_STAY;
    }
    mw_core_sample(s->matrix, merits, BREADTH, s->steps, s->marks);
    return mw_core_nominate(s->matrix, merits, -slack, BREADTH, s->marks, err);
}

static bool first_core(Pricer *s, MwError *err)
{
    const MwSparse *a = s->matrix;
    if (a->cols <= WIDE_RATIO * a->rows) {
        memset(s->marks, true, a->cols);
        s->next_review = s->dense ? FIRST_REVIEW : 2 * FIRST_REVIEW;
        return adopt_marks(s, err);
    }
    for (size_t i = 0; i < a->rows; i++)
        s->prices[i] = s->wide == MW_COVERING ? 1 / s->run.form->peak[i] : 1;
    mw_columns_price(a, s->prices, s->loads);
    double worst = mw_positive_worst(s->narrow, s->loads, a->cols);
    mw_positive_offer(&s->run, s->narrow, s->prices, worst);
    mw_vector_scale(s->loads, 1 / worst, s->loads, a->cols);
    return mark_columns(s, INFINITY, err) && adopt_marks(s, err);
}

/* --- Reviews --- */

static bool is_whole(const Pricer *s)
{
    return s->core->program.count[s->wide] == s->matrix->cols;
}

/* Leaves in `z` one side of PDHG's answer, made feasible within the core, and in `raw` its loads
 * before that. Gives its sum. */
static double repair(Pricer *s, MwSide side, double *raw)
{
    const MwSparse *variables = s->core->lines[side];
    read_side(s, side, s->z);
    mw_columns_combine(variables, s->z, raw);
    mw_positive_mend(side, s->core->lines[mw_side_other(side)], raw, s->z);
    mw_positive_tighten(side, variables, s->z, s->loads);
    return mw_vector_sum(s->z, variables->cols);
}

/* Leaves the rows' loads in `prices`, and the mended vector in `trial`. */
static bool offer_wide(Pricer *s, MwError *err)
{
    repair(s, s->wide, s->prices);
    if (!mw_interrupt_check(err))
        return false;
    const MwSparse *lines = s->core->lines[s->wide];
    mw_columns_combine(lines, s->z, s->loads);
    spread(s, s->z, s->trial);
    mw_positive_offer(&s->run, s->wide, s->trial,
                      mw_positive_worst(s->wide, s->loads, lines->rows));
    return mw_interrupt_check(err);
}

/* Leaves the columns' loads. *loss is the share of the sum that those outside the core cost. */
static bool offer_narrow(Pricer *s, double *loss, MwError *err)
{
    const MwSparse *a = s->matrix;
    double within = repair(s, s->narrow, s->loads);
    if (!mw_interrupt_check(err))
        return false;
    mw_columns_price(a, s->z, s->loads);
    double worst = mw_positive_worst(s->narrow, s->loads, a->cols);
    mw_positive_offer(&s->run, s->narrow, s->z, worst);
    *loss = 0;
    if (is_whole(s))
        return true;
    mw_positive_mend(s->narrow, a, s->loads, s->z);
    if (!mw_interrupt_check(err))
        return false;
    mw_positive_offer(&s->run, s->narrow, s->z, 1);
    *loss = fmin(fabs(mw_vector_sum(s->z, a->rows) / within - 1), fabs(1 / worst - 1));
    return true;
}

/* The most that mending a row can cost: through its champion, or by shrinking all its variables. */
static double mending_cost(const Pricer *s, size_t i, double violation)
{
    if (s->wide == MW_COVERING)
        return violation / s->run.form->peak[i];
    const MwSparse *by_rows = s->core->lines[s->narrow];
    double sum = 0;
    for (size_t p = by_rows->start[i]; p < by_rows->start[i + 1]; p++)
        sum += s->trial[s->core->chosen[by_rows->row[p]]];
    return violation * sum;
}

/* Marks the rows that have a price, or are within `slack` of violated. Gives the share of the sum
 * that the rows outside the core cost. */
static double mark_rows(Pricer *s, double slack)
{
    const double *scale = s->core->scale + mw_program_start(&s->core->program, s->narrow);
    double worst = 0, cost = 0;
    read_side(s, s->narrow, s->z);
    for (size_t i = 0; i < s->matrix->rows; i++) {
        double violation = mw_side_sign(s->wide) * (1 - s->prices[i]);
        s->row_marks[i] =
            (s->z[i] > 0) | (violation > -slack) | ((scale[i] > 0) & (s->steps > ROWS_STAY));
        if ((scale[i] == 0) & (violation > 0)) {
            worst = mw_greater(violation, worst);
            cost += mending_cost(s, i, violation);
        }
    }
    return fmin(worst, cost / s->run.best.sum[s->wide]);
}

/* About the share of the core's entries that the marked lines have. */
static double marked_share(const Pricer *s)
{
    const MwSparse *by_rows = s->core->lines[s->narrow];
    const double *scale = s->core->scale + mw_program_start(&s->core->program, s->narrow);
    size_t in_columns = 0, in_rows = 0, now = 0;
    for (size_t j = 0; j < s->matrix->cols; j++)
        in_columns += s->marks[j] * mw_column_length(s->matrix, j);
    for (size_t i = 0; i < s->matrix->rows; i++) {
        in_rows += s->row_marks[i] * mw_column_length(by_rows, i);
        now += (scale[i] > 0) * mw_column_length(by_rows, i);
    }
    return (double)in_columns / (double)mw_sparse_count(by_rows) * (double)in_rows / (double)now;
}

/* The gap shrinks a little faster than 1/steps. */
static double steps_needed(const Pricer *s, double eps)
{
    return (double)s->steps * (pow(mw_positive_gap(&s->run) / eps, 0.7) - 1);
}

static bool pays_to_shed(const Pricer *s, double eps)
{
    const double steps_to_renew = 30;
    double shed = 1 - marked_share(s);
    return shed > 0.3 && shed * steps_needed(s, eps) > steps_to_renew;
}

/* A core is renewed when what it leaves out accounts for a fair share of the gap. As the gap falls
 * it may also shed lines, if they are many, and a dense one raises its shift. */
static bool renew_if_due(Pricer *s, double loss, double eps, MwError *err)
{
    const double share = 0.2, settled = 0.02;
    double gap = mw_positive_gap(&s->run);
    double slack = s->dense ? 0.12 : mw_within(sqrt(gap), 0.03, 0.25);
    loss = fmax(loss, mark_rows(s, slack));
    bool needed = !(loss <= share * fmin(gap, 1) + 1e-14) || (s->core->rounds && !may_round(s));
    bool stale = s->core_gap > (s->dense ? fmax(2 * gap, settled) : 4 * gap);
    if (!needed && !stale)
        return true;
    if (!mark_columns(s, slack, err))
        return false;
    if ((needed || s->dense || pays_to_shed(s, eps)) && !adopt_marks(s, err))
        return false;
    s->core_gap = gap;
    return true;
}

/* A review costs as much as some fifteen steps, and a core with every column can wait longer for
 * one. Near the end, the next one falls where the gap should be within eps. */
static size_t steps_to_review(const Pricer *s, double eps)
{
    size_t usual = PERIOD * (1 + s->steps / PERIOD / 16), most = is_whole(s) ? 2 * usual : usual;
    double needed = steps_needed(s, eps);
    return needed < (double)most ? mw_size_max((size_t)fmax(needed, 0), usual / 4) : most;
}

static double nanoseconds_of_step(const Pricer *s)
{
    return 100 + (s->dense ? 0.5 : 1) * (double)mw_sparse_count(s->core->lines[s->wide]) +
           4 * (double)mw_program_size(&s->core->program);
}

static bool is_solved(const Pricer *s, double eps)
{
    return eps > 0 && mw_positive_gap(&s->run) <= eps + 1e-13;
}

/* One that reaches eps is left undone, as one that Ctrl-C cuts is. A further step repeats it. */
static bool review(Pricer *s, double eps, MwError *err)
{
    double loss;
    if (!offer_wide(s, err) || !offer_narrow(s, &loss, err))
        return false;
    MwRivalTurn turn =
        mw_positive_turn(&s->run, steps_needed(s, eps) * nanoseconds_of_step(s), eps);
    if (eps > 0 && !is_solved(s, eps) && !mw_rival_take_turn(&s->rival, &turn, err))
        return false;
    if (is_solved(s, eps))
        return true;
    if (!mw_interrupt_check(err) || !renew_if_due(s, loss, eps, err))
        return false;
    s->next_review = s->steps + steps_to_review(s, eps);
    return true;
}

/* --- The method --- */

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    Pricer *s = state;
    batch->finished = batch->test = !s->pdhg;
    while (batch->done < batch->count && !batch->test) {
        if (!mw_interrupt_check(err) || (s->steps == s->next_review && !review(s, 0, err)))
            return false;
        mw_pdhg_step(s->pdhg);
        s->rival.spent += nanoseconds_of_step(s);
        batch->done++;
        if (++s->steps < s->next_review)
            continue;
        if (!review(s, batch->eps, err))
            return false;
        batch->test = s->steps == s->next_review;
    }
    return true;
}

static bool prepare(Pricer *s, MwError *err)
{
    const MwPositiveForm *form = s->run.form;
    bool tall = form->matrix->rows > WIDE_RATIO * form->matrix->cols;
    s->wide = tall ? form->rows : form->columns;
    s->narrow = mw_side_other(s->wide);
    s->matrix = tall ? mw_sparse_transpose(form->matrix, err) : mw_sparse_share(form->matrix);
    s->next_review = FIRST_REVIEW;
    s->core_gap = INFINITY;
    double m = (double)form->matrix->rows, n = (double)form->matrix->cols;
    s->dense = (double)mw_sparse_count(form->matrix) > 0.1 * m * n && fmin(m, n) >= 32;
    return s->matrix && allocate(s, err) && (mw_positive_is_decided(form) || first_core(s, err));
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    Pricer *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    plan->spacing = 256;
    plan->cuttable = true;
    return MW_KEEP_IF(mw_positive_run_init(&s->run, problem, err) && prepare(s, err), s, release);
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Pricer *s = state;
    mw_positive_restore(&s->run);
    return &s->run.answer;
}

static void iterate(void *state, MwFrame *frame)
{
    Pricer *s = state;
    const MwLp *lp = s->run.form->lp;
    mw_positive_restore(&s->run);
    mw_frame_vector(frame, "path", s->run.answer.x, lp->cols, lp->column_names.at);
}

/* Shows the packing variable that the last step moved the farthest, in the program's own units. */
static MwWorking working(const Pricer *s)
{
    const MwPositiveForm *form = s->run.form;
    const MwProgram *program = &s->core->program;
    size_t first = mw_program_start(program, MW_PACKING), k = 0;
    const double *lean = s->pdhg->lean + first;
    if (s->pdhg->tau == 0)
        return (MwWorking){"a new core has {} of the {} variables",
                           {(double)program->count[s->wide], (double)s->matrix->cols}};
    double farthest = -1;
    for (size_t other = 0; other < program->count[MW_PACKING]; other++) {
        double move = fabs(mw_greater(lean[other], 0) - mw_pdhg_before(s->pdhg, other));
        k = move > farthest && program->data[first + other] > 0 ? other : k;
        farthest = k == other ? move : farthest;
    }
    size_t place = form->origin[MW_PACKING][s->wide == MW_PACKING ? s->core->chosen[k] : k];
    double unit = s->core->scale[first + k] /
                  (form->lp->maximize ? form->lp->cost : form->lp->row_lower)[place];
    double before = mw_pdhg_before(s->pdhg, k), rate = s->pdhg->tau * program->data[first + k];
    return (MwWorking){form->lp->maximize ? "column {x}: x ← max(0, {} + {}·(1 − {})) = {}"
                                          : "row {dual}: y ← max(0, {} + {}·(1 − {})) = {}",
                       {(double)place, unit * before, unit * rate, 1 - (lean[k] - before) / rate,
                        unit * mw_greater(lean[k], 0)}};
}

static void add_frame(void *state, MwFrame *frame)
{
    Pricer *s = state;
    mw_positive_weigh(&s->run, s->run.best.z[s->run.form->rows]);
    mw_positive_frame(&s->run, &s->run.answer, frame);
    if (!s->core)
        return;
    mw_frame_number(frame, "core", (double)s->core->program.count[s->wide]);
    frame->working = working(s);
}

static void *clone(const void *state, MwError *err)
{
    const Pricer *s = state;
    Pricer *copy = mw_duplicate(s, 1, sizeof *s, err);
    if (!copy)
        return NULL;
    copy->pdhg = NULL;
    copy->z = NULL;
    copy->marks = NULL;
    mw_sparse_share(copy->matrix);
    if (copy->core)
        copy->core->owners++;
    bool ok = mw_rival_detach(&copy->rival, err);
    ok = mw_positive_run_clone(&copy->run, &s->run, err) && ok && allocate(copy, err) &&
         (!s->pdhg || (copy->pdhg = mw_pdhg_clone(s->pdhg, err)));
    return MW_KEEP_IF(ok, copy, release);
}

const MwMethod mw_positive_auto = {
    .name = "auto",
    .rule = "PDHG on a core: each packing variable ← max(0, itself + τ·(1 − its load))",
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = add_frame,
    .clone = clone,
    .free = release,
};
