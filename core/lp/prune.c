/* The reductions that change no entry of the matrix, after Andersen and Andersen: fixed and
 * dominated columns, and redundant, singleton and forcing rows. Those that pin a variable to a
 * bound would leave a program with no interior, which costs an interior-point method its accuracy.
 */
#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/lp/columns.h"
#include "core/lp/presolve.h"

typedef enum { CHANGED, SEEN, GONE } State;

/* The rows, or the columns, with a ring of those that have changed since they were last seen. */
typedef struct {
    uint8_t *state;
    uint32_t *ring;
    size_t count, first, waiting;
} Lines;

/* An entry by which a row that went has set a bound of a column, and so may need a dual. Those of
 * one row are neighbours. */
typedef struct {
    double entry;
    uint32_t row, column;
    bool lower, upper; /* The bounds that it set. */
} Pin;

typedef struct {
    MwPresolved *layer;
    const MwLp *lp;
    MwSparse *by_rows;
    Lines rows, columns;
    size_t work; /* The lines and entries that were looked at. */

    /* A column that is gone has the value `lower`, which the rows' bounds allow for. `lower` begins
     * the layer's notes, and the pins follow it. */
    double *lower, *upper, *row_lower, *row_upper;
    Pin *pins;
    uint32_t *setter; /* For each bound of each column, its pin plus one. */
} Pruning;

static Pin *pins_of(const MwPresolved *layer)
{
    return (Pin *)((double *)layer->notes + layer->from->cols);
}

static void enlist(Lines *lines, size_t k)
{
    size_t end = lines->first + lines->waiting++;
    lines->ring[end < lines->count ? end : end - lines->count] = (uint32_t)k;
    lines->state[k] = CHANGED;
}

static size_t take_next(Lines *lines)
{
    size_t k = lines->ring[lines->first];
    lines->first = lines->first + 1 < lines->count ? lines->first + 1 : 0;
    lines->waiting--;
    return k;
}

/* Enlists the lines that cross column k of `a`. */
static void wake(const MwSparse *a, size_t k, Lines *crossing)
{
    for (size_t p = a->start[k]; p < a->start[k + 1]; p++)
        if (crossing->state[a->row[p]] == SEEN)
            enlist(crossing, a->row[p]);
}

/* --- Columns --- */

static void fix_column(Pruning *p, size_t j, double x)
{
    const MwSparse *a = p->lp->a;
    p->columns.state[j] = GONE;
    p->lower[j] = p->upper[j] = x;
    wake(a, j, &p->rows);
    for (size_t k = a->start[j]; x != 0 && k < a->start[j + 1]; k++) {
        p->row_lower[a->row[k]] = mw_cancel(p->row_lower[a->row[k]], a->value[k] * x);
        p->row_upper[a->row[k]] = mw_cancel(p->row_upper[a->row[k]], a->value[k] * x);
    }
}

/* Whether the row of an entry has a bound that a move of its column may meet. */
static bool objects(const Pruning *p, size_t entry, double direction)
{
    size_t i = p->lp->a->row[entry];
    bool rises = p->lp->a->value[entry] * direction > 0;
    return p->rows.state[i] != GONE && isfinite(rises ? p->row_upper[i] : p->row_lower[i]);
}

/* Counts such entries, up to two, and gives the last. */
static size_t count_objections(const Pruning *p, size_t j, double direction, size_t *last)
{
    size_t count = 0;
    for (size_t k = p->lp->a->start[j]; k < p->lp->a->start[j + 1] && count < 2; k++)
        if (objects(p, k, direction)) {
            count++;
            *last = k;
        }
    return count;
}

/* A column goes to a bound if neither its cost nor any row objects. If it gains without end but for
 * one row, that row is tight. */
static void reduce_column(Pruning *p, size_t j)
{
    double cost = mw_lp_sign(p->lp) * p->lp->cost[j], lower = p->lower[j], upper = p->upper[j];
    size_t entry = 0;
    if (lower == upper) {
        fix_column(p, j, lower);
    } else if (cost == 0) {
        bool down = !count_objections(p, j, -1, &entry), up = !count_objections(p, j, 1, &entry);
        double x = down && up && lower < 0 && upper > 0 ? 0
                   : down && !(up && upper <= 0)        ? lower
                                                        : upper;
        if ((down || up) && isfinite(x))
            fix_column(p, j, x);
    } else {
        size_t count = count_objections(p, j, -cost, &entry);
        double bound = cost > 0 ? lower : upper;
        if (!count && isfinite(bound))
            fix_column(p, j, bound);
        size_t i = count == 1 && isinf(bound) ? p->lp->a->row[entry] : SIZE_MAX;
        if (i != SIZE_MAX && p->row_lower[i] < p->row_upper[i]) {
            bool rises = p->lp->a->value[entry] * cost < 0;
            p->row_lower[i] = p->row_upper[i] = rises ? p->row_upper[i] : p->row_lower[i];
            if (p->rows.state[i] == SEEN)
                enlist(&p->rows, i);
        }
    }
}

/* --- Rows --- */

typedef struct {
    double least, most;
    double slop; /* What rounding may have done to them, or to the row's bounds. */
    size_t count, last;
} Activity;

static Activity activity_of(const Pruning *p, size_t i)
{
    const MwSparse *t = p->by_rows;
    Activity activity = {0};
    for (size_t k = t->start[i]; k < t->start[i + 1]; k++) {
        size_t j = t->row[k];
        double a = t->value[k], low = a * p->lower[j], high = a * p->upper[j];
        double smaller = mw_lesser(fabs(low), fabs(high));
        activity.slop += smaller < INFINITY ? 1e-14 * smaller : 0;
        if (p->columns.state[j] == GONE)
            continue;
        activity.least += mw_lesser(low, high);
        activity.most += mw_greater(low, high);
        activity.last = k;
        if (++activity.count > 1 && activity.most - activity.least == INFINITY &&
            isinf(activity.least) && isinf(activity.most))
            break;
    }
    return activity;
}

static void add_pin(Pruning *p, size_t i, size_t entry, bool lower, bool upper)
{
    p->pins[p->layer->note_count++] =
        (Pin){p->by_rows->value[entry], (uint32_t)i, p->by_rows->row[entry], lower, upper};
}

/* Its columns must all go where they make it largest, for a side of +1, or least. */
static void force_row(Pruning *p, size_t i, int side)
{
    const MwSparse *t = p->by_rows;
    for (size_t k = t->start[i]; k < t->start[i + 1]; k++) {
        size_t j = t->row[k];
        if (p->columns.state[j] == GONE)
            continue;
        bool high = side * t->value[k] > 0;
        add_pin(p, i, k, high, !high);
        fix_column(p, j, high ? p->upper[j] : p->lower[j]);
    }
}

static void make_bounds(Pruning *p, size_t i, size_t entry)
{
    size_t j = p->by_rows->row[entry];
    double a = p->by_rows->value[entry];
    double lower = (a > 0 ? p->row_lower[i] : p->row_upper[i]) / a;
    double upper = (a > 0 ? p->row_upper[i] : p->row_lower[i]) / a;
    bool sets[] = {lower > p->lower[j], upper < p->upper[j]};
    add_pin(p, i, entry, sets[0], sets[1]);
    for (size_t side = 0; side < 2; side++) {
        uint32_t *setter = &p->setter[2 * j + side];
        if (sets[side] && *setter)
            *(side ? &p->pins[*setter - 1].upper : &p->pins[*setter - 1].lower) = false;
        *setter = sets[side] ? (uint32_t)p->layer->note_count : *setter;
    }
    p->lower[j] = mw_within(lower, p->lower[j], p->upper[j]);
    p->upper[j] = mw_within(upper, p->lower[j], p->upper[j]);
}

/* Returns whether it goes. */
static bool reduce_row(Pruning *p, size_t i)
{
    double lower = p->row_lower[i], upper = p->row_upper[i];
    if (isinf(lower) && isinf(upper))
        return true;
    Activity a = activity_of(p, i);
    MwPresolved *layer = p->layer;
    /* Data with only ten digits are no reason for a conflict. Later layers have been scaled. */
    double margin = 1e5 * a.slop + (layer->above ? 1e-10 : 0);
    if (a.least > upper + margin || a.most < lower - margin) {
        if (!layer->hopeless_side) {
            layer->hopeless_row = i;
            layer->hopeless_side = a.most < lower - a.slop ? 1 : -1;
        }
        return false;
    }
    if (a.least >= lower - a.slop && a.most <= upper + a.slop)
        return true;
    if (a.least >= upper - a.slop || a.most <= lower + a.slop)
        force_row(p, i, a.most <= lower + a.slop ? 1 : -1);
    else if (a.count == 1)
        make_bounds(p, i, a.last);
    else
        return false;
    return true;
}

/* Whether a line that has been taken from the ring is to be looked at now. */
static bool is_due(Pruning *p, Lines *lines, size_t k, size_t length, size_t longest)
{
    if (lines->state[k] == GONE)
        return false;
    p->work += 1 + (length <= longest ? length : 0);
    if (length > longest)
        enlist(lines, k);
    return length <= longest;
}

/* Looks at the lines that have changed and are not too long, and returns whether a row went. */
static bool make_pass(Pruning *p, size_t longest)
{
    bool any = false;
    for (size_t left = p->columns.waiting; left && !mw_interrupted; left--) {
        size_t j = take_next(&p->columns);
        if (!is_due(p, &p->columns, j, mw_column_length(p->lp->a, j), longest))
            continue;
        p->columns.state[j] = SEEN;
        if (p->setter[2 * j] || p->setter[2 * j + 1])
            wake(p->lp->a, j, &p->rows);
        reduce_column(p, j);
    }
    for (size_t left = p->rows.waiting; left && !mw_interrupted; left--) {
        size_t i = take_next(&p->rows);
        if (!is_due(p, &p->rows, i, mw_column_length(p->by_rows, i), longest))
            continue;
        bool goes = reduce_row(p, i);
        p->rows.state[i] = goes ? GONE : SEEN;
        if (goes)
            wake(p->by_rows, i, &p->columns);
        any |= goes;
    }
    return any;
}

/* One reduction may lead to the next all through a program, as along a schedule. Long lines then
 * wait for such a chain to end, or each link would cost their whole length. */
static void make_passes(Pruning *p)
{
    enum { USUAL_PASSES = 50, LONG = 64 };
    size_t budget = USUAL_PASSES * (mw_sparse_count(p->lp->a) + p->lp->rows + p->lp->cols);
    bool hurries = false;
    for (size_t pass = 0; p->work <= 2 * budget && !mw_interrupted; pass++) {
        bool any = make_pass(p, hurries ? LONG : SIZE_MAX);
        if (!any && !hurries)
            return;
        hurries = any && pass >= USUAL_PASSES;
    }
}

/* --- The layer --- */

static void complete_x(const MwPresolved *layer, double share, double *x)
{
    const double *fixed = layer->notes;
    if (share != 0 && layer->lp->cols < layer->from->cols)
        for (size_t j = 0; j < layer->from->cols; j++)
            x[j] += fixed[j];
}

/* A row gets the least dual that leaves its columns no price for the bounds that it set. */
static void complete_duals(const MwPresolved *layer, double share, double *dual)
{
    const MwLp *lp = layer->from;
    const Pin *pins = pins_of(layer);
    double needed = 0;
    for (size_t k = layer->note_count; k--;) {
        Pin pin = pins[k];
        double price = pin.lower || pin.upper ? share * mw_lp_sign(lp) * lp->cost[pin.column] -
                                                    mw_column_dot(lp->a, pin.column, dual)
                                              : 0;
        if ((price > 0 ? pin.lower : pin.upper) && fabs(price / pin.entry) > fabs(needed))
            needed = price / pin.entry;
        if (!k || pins[k - 1].row != pin.row) {
            dual[pin.row] = needed;
            needed = 0;
        }
    }
    mw_twins_split(layer, dual);
}

static void copy_columns(Pruning *p, const uint32_t *place)
{
    const MwSparse *from = p->lp->a;
    MwLp *lp = p->layer->lp;
    for (size_t j = 0, q = 0, end = 0; j < from->cols && !mw_interrupted; j++) {
        if (p->columns.state[j] == GONE)
            continue;
        for (size_t k = from->start[j]; k < from->start[j + 1]; k++) {
            lp->a->row[end] = place[from->row[k]];
            lp->a->value[end] = from->value[k];
            end += place[from->row[k]] != UINT32_MAX;
        }
        p->layer->origin[lp->rows + q] = (uint32_t)j;
        lp->cost[q] = mw_lp_sign(p->lp) * p->lp->cost[j];
        lp->lower[q] = p->lower[j];
        lp->upper[q] = p->upper[j];
        lp->a->start[++q] = end;
        p->lower[j] = 0;
    }
}

static bool make_program(Pruning *p, MwError *err)
{
    uint32_t *place = p->setter, m = 0;
    size_t n = 0;
    for (size_t i = 0; i < p->lp->rows; i++)
        place[i] = p->rows.state[i] == GONE ? UINT32_MAX : m++;
    for (size_t j = 0; j < p->lp->cols; j++)
        n += p->columns.state[j] != GONE;
    if (!mw_layer_begin(p->layer, mw_sparse_new(m, n, mw_sparse_count(p->lp->a) + 1, err), err))
        return false;
    for (uint32_t i = 0; i < p->lp->rows; i++)
        if (place[i] != UINT32_MAX) {
            p->layer->origin[place[i]] = i;
            p->layer->lp->row_lower[place[i]] = p->row_lower[i];
            p->layer->lp->row_upper[place[i]] = p->row_upper[i];
        }
    copy_columns(p, place);
    return mw_interrupt_check(err);
}

static bool begin(Pruning *p, MwError *err)
{
    const MwLp *lp = p->lp;
    size_t m = lp->rows, n = lp->cols;
    size_t bytes = (n + 2 * m) * sizeof(double) + (3 * n + 2 * m) * sizeof(uint32_t) + m + n;
    size_t room = bytes / sizeof(double) + 1;
    p->lower = p->layer->notes =
        mw_alloc_aligned(n * sizeof(double) + (m + n) * sizeof(Pin), 1, err);
    if (!p->lower || !(p->upper = mw_alloc_aligned(room, sizeof(double), err)) ||
        !mw_vector_clear(p->upper, room, err))
        return false;
    p->pins = pins_of(p->layer);
    p->row_lower = p->upper + n;
    p->row_upper = p->row_lower + m;
    p->setter = (uint32_t *)(p->row_upper + m);
    uint32_t *rings = p->setter + 2 * n + m;
    p->rows = (Lines){(uint8_t *)(rings + m + n), rings, .count = m};
    p->columns = (Lines){p->rows.state + m, rings + m, .count = n};
    for (size_t k = 0; k < m + n; k++)
        enlist(k < m ? &p->rows : &p->columns, k < m ? k : k - m);
    memcpy(p->lower, lp->lower, n * sizeof(double));
    memcpy(p->upper, lp->upper, n * sizeof(double));
    memcpy(p->row_lower, lp->row_lower, m * sizeof(double));
    memcpy(p->row_upper, lp->row_upper, m * sizeof(double));
    return true;
}

bool mw_layer_prune(MwPresolved *layer, bool reduces, MwError *err)
{
    Pruning p = {.layer = layer, .lp = layer->from};
    layer->complete_x = complete_x;
    layer->complete_duals = complete_duals;
    bool ok = begin(&p, err) && (!reduces || (p.by_rows = mw_sparse_transpose(p.lp->a, err)));
    if (ok && reduces && !layer->above)
        ok = mw_twins_merge(layer, p.row_lower, p.row_upper, err);
    if (ok && reduces)
        make_passes(&p);
    for (size_t j = 0; ok && reduces && j < p.lp->cols && !mw_interrupted; j++)
        if (p.columns.state[j] != GONE && p.lower[j] == p.upper[j])
            fix_column(&p, j, p.lower[j]);
    mw_sparse_release(p.by_rows);
    ok = ok && mw_interrupt_check(err) && make_program(&p, err);
    mw_free(p.upper);
    return ok;
}
