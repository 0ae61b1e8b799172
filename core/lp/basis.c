#include "core/lp/basis.h"

#include <string.h>

#include "core/lp/columns.h"

size_t mw_ranking_top(MwRanking ranking, size_t count)
{
    size_t blocks = (count + MW_RANKING_BLOCK - 1) / MW_RANKING_BLOCK;
    for (bool *stale = ranking.stale;
         (stale = memchr(stale, true, (size_t)(ranking.stale + blocks - stale)));
         *stale++ = false) {
        size_t block = (size_t)(stale - ranking.stale), first = block * MW_RANKING_BLOCK;
        ranking.best[block] =
            mw_vector_max(ranking.score + first, mw_size_min(MW_RANKING_BLOCK, count - first));
    }
    size_t block = blocks > 1 ? mw_vector_argmax(ranking.best, blocks) : 0;
    if (!blocks || !(ranking.best[block] > 0))
        return SIZE_MAX;
    size_t first = block * MW_RANKING_BLOCK;
    return first + mw_vector.find(ranking.score + first, ranking.best[block],
                                  mw_size_min(MW_RANKING_BLOCK, count - first));
}

/* --- Parts of a pivot --- */

void mw_basis_rest(MwSimplex *s, size_t j, bool at_upper)
{
    double lower = s->lower[j], upper = s->upper[j];
    bool high = upper < INFINITY && (at_upper || lower == -INFINITY);
    s->x[j] = high ? upper : lower > -INFINITY ? lower : 0;
    s->move[j] = lower == upper ? 0 : high ? -1 : lower > -INFINITY;
}

void mw_basis_add_column(const MwSimplex *s, size_t j, double factor, MwScatter *v)
{
    const MwSparse *a = s->lp->a;
    if (j >= s->n)
        mw_scatter_add(v, (uint32_t)(j - s->n), factor);
    else
        for (size_t p = a->start[j]; p < a->start[j + 1]; p++)
            mw_scatter_add(v, a->row[p], factor * a->value[p]);
}

void mw_basis_find_column(MwSimplex *s, size_t j)
{
    mw_scatter_clear(&s->column);
    mw_basis_add_column(s, j, 1, &s->column);
    mw_inverse_solve(&s->factors, &s->column, true);
}

void mw_basis_find_inverse_row(MwSimplex *s, size_t slot)
{
    mw_scatter_clear(&s->inverse_row);
    mw_scatter_add(&s->inverse_row, (uint32_t)slot, 1);
    mw_inverse_solve_transposed(&s->factors, &s->inverse_row, true);
}

void mw_basis_find_row(MwSimplex *s)
{
    const MwSparse *t = s->by_rows;
    const MwScatter *y = &s->inverse_row;
    if (s->row_is_full)
        memset(s->row.value, 0, s->n * sizeof *s->row.value);
    mw_scatter_clear(&s->row);
    size_t entries = 0, dense = 0; /* Those of rows without a gap, which go by whole registers. */
    for (size_t k = 0; k < y->count; k++) {
        entries += mw_column_length(t, y->index[k]);
        dense += mw_column_is_full(t, y->index[k]) ? s->n : 0;
    }
    bool full = s->row_is_full = 8 * entries > s->n;
    MwScatter row = s->row;
    for (size_t k = 0; k < y->count; k++) {
        size_t i = y->index[k];
        double factor = y->value[i];
        row.value[row.index[row.count++] = (uint32_t)(s->n + i)] = factor;
        if (full)
            mw_column_add(t, i, factor, row.value);
        else
            for (size_t p = t->start[i], end = t->start[i + 1]; p < end; p++)
                mw_scatter_add(&row, t->row[p], factor * t->value[p]);
    }
    s->row = row;
    s->factors.work +=
        8 * (double)y->count + (full ? 0.55 * (double)entries + 0.4 * ((double)s->n - (double)dense)
                                     : 5 * (double)entries);
}

bool mw_basis_doubts(const MwSimplex *s, size_t slot, size_t entering)
{
    double pivot = s->column.value[slot];
    return s->factors.updates && !(fabs(pivot - s->row.value[entering]) <= 1e-7 * fabs(pivot));
}

void mw_basis_move_prices(MwSimplex *s, double step)
{
    if (step == 0)
        return;
    if (s->row_is_full)
        mw_vector.axpy(s->price, -step, s->row.value, s->n);
    for (size_t k = 0; k < s->row.count; k++)
        s->price[s->row.index[k]] -= step * s->row.value[s->row.index[k]];
}

void mw_basis_exchange(MwSimplex *s, size_t slot, size_t j, double step, bool at_upper)
{
    size_t leaving = s->basic[slot];
    s->last = (MwPivot){j, leaving, s->x[j], s->x[j] + step, s->phase == MW_PHASE_DUAL_REPAIR};
    s->is_basic[leaving] = false;
    mw_basis_rest(s, leaving, at_upper);
    s->basic[slot] = (uint32_t)j;
    s->slots[slot] = (MwBasicSlot){s->x[j] + step, s->lower[j], s->upper[j], s->slots[slot].weight};
    s->is_basic[j] = true;
    s->x[j] = s->move[j] = s->price[j] = 0;
    mw_inverse_update(&s->factors, slot, s->column.value[slot]);
    s->factors.work += 150 + 4 * (double)s->column.count + (double)s->m / 200;
}

/* --- From scratch --- */

/* A variable that the factors have no use for stays where it is during the pushes. */
static void take_repairs(MwSimplex *s, const uint32_t *basic)
{
    for (size_t k = 0; k < s->m; k++) {
        size_t j = s->basic[k];
        if (j == basic[k] || j == MW_LP_NONE)
            continue;
        double value = s->x[j] = s->slots[k].value;
        s->is_basic[j] = false;
        s->next_push = 0;
        if (s->phase != MW_PHASE_PUSH)
            mw_basis_rest(s, j, s->upper[j] - value < value - s->lower[j]);
    }
    for (size_t k = 0; k < s->m; k++) {
        size_t j = basic[k];
        if (j == s->basic[k])
            continue;
        s->basic[k] = basic[k];
        s->is_basic[j] = true;
        s->x[j] = s->move[j] = 0;
        s->slots[k].weight = 1;
    }
}

bool mw_basis_factor(MwSimplex *s, double most_work, bool *affordable, MwError *err)
{
    uint32_t *basic = memcpy(s->spare.index, s->basic, s->m * sizeof *basic);
    MwBasisLu *lu = mw_lu_new(s->lp->a, basic, most_work, err);
    if (!lu)
        return false;
    if (!(*affordable = !lu->too_costly)) {
        mw_lu_release(lu);
        return true;
    }
    take_repairs(s, basic);
    mw_inverse_reset(&s->factors, lu);
    return true;
}

/* Solves with `spare`, whose entries are not listed yet, and drops none of the solution. */
static void solve_whole(MwSimplex *s, bool transposed)
{
    MwScatter *v = &s->spare;
    for (uint32_t i = 0; i < s->m; i++) {
        v->index[v->count] = i;
        v->count += v->value[i] != 0;
    }
    double tiny = s->factors.tiny;
    s->factors.tiny = 1e-200;
    (transposed ? mw_inverse_solve_transposed : mw_inverse_solve)(&s->factors, v, false);
    s->factors.tiny = tiny;
}

/* Takes out of the basic variables what the equations have left over. */
static void correct_values(MwSimplex *s)
{
    for (size_t k = 0; k < s->m; k++)
        s->x[s->basic[k]] = s->slots[k].value;
    mw_columns_combine(s->lp->a, s->x, s->spare.value);
    mw_vector_axpy(s->spare.value, 1, s->x + s->n, s->m);
    solve_whole(s, false);
    for (size_t k = 0; k < s->m; k++) {
        s->slots[k].value -= s->spare.value[k];
        s->x[s->basic[k]] = 0;
    }
    mw_scatter_clear(&s->spare);
}

void mw_basis_find_values(MwSimplex *s)
{
    for (size_t k = 0; k < s->m; k++)
        s->slots[k] =
            (MwBasicSlot){0, s->lower[s->basic[k]], s->upper[s->basic[k]], s->slots[k].weight};
    correct_values(s);
    if (mw_basis_is_careful(s))
        correct_values(s);
}

void mw_basis_find_prices(MwSimplex *s)
{
    for (size_t k = 0; k < s->m; k++)
        s->spare.value[k] = s->cost[s->basic[k]];
    solve_whole(s, true);
    memcpy(s->price, s->cost, (s->n + s->m) * sizeof *s->price);
    for (size_t k = 0; k < s->spare.count; k++) {
        size_t i = s->spare.index[k];
        mw_column_add(s->by_rows, i, -s->spare.value[i], s->price);
        s->price[s->n + i] -= s->spare.value[i];
    }
    for (size_t k = 0; k < s->m; k++)
        s->price[s->basic[k]] = 0;
    mw_scatter_clear(&s->spare);
}
