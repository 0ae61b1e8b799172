/* The primal simplex method keeps the variables within their bounds, and moves one whose price
 * promises a gain, chosen by Harris's Devex weights. A push is the same move for a variable that
 * lies between its bounds, outside the basis (Megiddo's crossover). */
#include "core/lp/basis.h"

MW_INLINE void rank(MwSimplex *s, size_t j)
{
    double gain = mw_basis_gain(s, j);
    mw_ranking_set(s->ranking, j, (double)(gain > s->tolerance) * gain * gain / s->reference[j]);
}

/* Moves apart the bounds that the basic variables are within `margin` of, or beyond. */
static void widen_bounds(MwSimplex *s, double margin)
{
    for (size_t k = 0; k < s->m; k++) {
        MwBasicSlot *slot = &s->slots[k];
        size_t j = s->basic[k];
        if (!(mw_slot_excess(slot) > (slot->lower < slot->upper ? -margin : s->tolerance)))
            continue;
        if (slot->value - slot->lower < margin)
            s->lower[j] = slot->lower = slot->value - mw_basis_nudge(s, slot->value);
        if (slot->upper - slot->value < margin)
            s->upper[j] = slot->upper = slot->value + mw_basis_nudge(s, slot->value);
    }
}

void mw_primal_settle(MwSimplex *s)
{
    widen_bounds(s, -s->tolerance);
    for (size_t j = 0; j < s->n + s->m; j++)
        rank(s, j);
}

typedef struct {
    size_t slot; /* SIZE_MAX if no basic variable is in the way. */
    double length;
    bool at_upper;
} Block;

MW_INLINE double room_of(const MwBasicSlot *slot, double fall)
{
    return mw_greater(fall > 0 ? slot->value - slot->lower : slot->upper - slot->value, 0);
}

/* Harris's ratio test, for a move of `column`'s variable by up to `length`. */
static Block find_block(const MwSimplex *s, double direction, double length, double least_pivot)
{
    const MwScatter *c = &s->column;
    double reach = length, largest = least_pivot;
    for (size_t t = 0; t < c->count; t++) {
        double fall = direction * c->value[c->index[t]];
        double room = room_of(&s->slots[c->index[t]], fall) + 0.5 * s->tolerance;
        if (room < reach * fabs(fall) && fabs(fall) > least_pivot)
            reach = room / fabs(fall);
    }
    Block block = {SIZE_MAX, length, direction > 0};
    for (size_t t = 0; reach < length && t < c->count; t++) {
        double fall = direction * c->value[c->index[t]];
        double room = room_of(&s->slots[c->index[t]], fall);
        if (room <= reach * fabs(fall) * (1 + 1e-15) && fabs(fall) > largest) {
            largest = fabs(fall);
            block = (Block){c->index[t], room / largest, fall < 0};
        }
    }
    return block;
}

/* One that leaves from just beyond its bound stays there, so that the equations still hold. */
static void move(MwSimplex *s, size_t j, double direction, Block block)
{
    const MwScatter *c = &s->column;
    double step = direction * block.length;
    for (size_t t = 0; t < c->count; t++)
        s->slots[c->index[t]].value -= step * c->value[c->index[t]];
    s->factors.work += 3 * (double)c->count;
    if (block.slot == SIZE_MAX) {
        s->last = (MwPivot){j, j, s->x[j], s->x[j] + step, false};
        mw_basis_rest(s, j, block.at_upper);
        return;
    }
    size_t leaving = s->basic[block.slot];
    double value = s->slots[block.slot].value;
    mw_basis_exchange(s, block.slot, j, step, block.at_upper);
    s->x[leaving] = block.length > 0 ? s->x[leaving] : value;
}

static void update_prices(MwSimplex *s, size_t j, size_t slot)
{
    double pivot = s->row.value[j], step = s->price[j] / pivot;
    double weight = s->reference[j] / (pivot * pivot);
    bool worn_out = !(weight < 1e9);
    size_t full = s->row_is_full ? s->n : 0;
    mw_basis_move_prices(s, step);
    for (size_t k = 0; k < full + s->row.count; k++) {
        size_t t = k < full ? k : s->row.index[k - full];
        s->reference[t] = mw_greater(weight * s->row.value[t] * s->row.value[t], s->reference[t]);
        rank(s, t);
    }
    s->factors.work += (double)full;
    s->price[s->basic[slot]] = -step;
    s->reference[s->basic[slot]] = mw_greater(weight, 1);
    for (size_t t = 0; worn_out && t < s->n + s->m; t++) {
        s->reference[t] = 1;
        rank(s, t);
    }
}

MwPivotOutcome mw_primal_pivot(MwSimplex *s)
{
    enum { MOST_IDLE_PIVOTS = 20 };
    size_t j = mw_ranking_top(s->ranking, s->n + s->m);
    if (j == SIZE_MAX)
        return MW_PIVOT_NONE_LEFT;
    if (s->idle_pivots > MOST_IDLE_PIVOTS) {
        widen_bounds(s, s->tolerance);
        s->idle_pivots = 0;
    }
    double direction = s->ray_sign = s->price[j] < 0 ? 1 : -1;
    mw_basis_find_column(s, j);
    Block block = find_block(s, direction, s->upper[j] - s->lower[j], s->least_pivot);
    s->ray_variable = j;
    if (isinf(block.length))
        return MW_PIVOT_RAY;
    if (block.slot != SIZE_MAX) {
        mw_basis_find_inverse_row(s, block.slot);
        mw_basis_find_row(s);
        if (mw_basis_doubts(s, block.slot, j))
            return MW_PIVOT_DOUBTED;
        if (s->row.value[j] == 0)
            return MW_PIVOT_RAY;
        update_prices(s, j, block.slot);
    }
    s->idle_pivots = block.length > s->tolerance ? 0 : s->idle_pivots + 1;
    move(s, j, direction, block);
    rank(s, j);
    rank(s, s->last.leaving);
    return MW_PIVOT_MADE;
}

static bool is_between(const MwSimplex *s, size_t j)
{
    return !s->is_basic[j] && s->move[j] == 0 && s->lower[j] < s->upper[j] &&
           !(mw_basis_is_free(s, j) && s->x[j] == 0);
}

size_t mw_simplex_count_pushes(const MwSimplex *simplex)
{
    const MwSimplex *s = simplex;
    size_t count = 0;
    for (size_t j = s->next_push; s->phase == MW_PHASE_PUSH && j < s->n + s->m; j++)
        count += is_between(s, j);
    return count;
}

MwPivotOutcome mw_push_pivot(MwSimplex *s)
{
    while (s->next_push < s->n + s->m && !is_between(s, s->next_push))
        s->next_push++;
    size_t j = s->next_push;
    if (j == s->n + s->m)
        return MW_PIVOT_NONE_LEFT;
    double down = s->x[j] - s->lower[j], up = s->upper[j] - s->x[j];
    double way = mw_basis_is_free(s, j) ? -s->x[j] : up < down ? up : -down;
    double direction = mw_basis_is_free(s, j) ? copysign(1, way) : up < down ? 1 : -1;
    mw_basis_find_column(s, j);
    Block block = find_block(s, direction, fabs(way), 1e-6);
    if (block.slot != SIZE_MAX)
        mw_basis_find_inverse_row(s, block.slot);
    move(s, j, direction, block);
    return MW_PIVOT_MADE;
}
