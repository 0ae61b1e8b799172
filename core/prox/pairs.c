/* An update raises the entry that is cheapest to raise, and lowers by as much the one that then
 * gains most (Fan, Chen and Lin). A block has the entries at either end of those two orders
 * (Joachims), and always the slack. It keeps free members of the one before, which would otherwise
 * go back and forth. */
#include "core/prox/pairs.h"

#include <string.h>

#include "core/base/clamp.h"
#include "core/linalg/sort.h"

enum { WIDTH = 256 };

typedef struct {
    const MwPairs *all;
    size_t count, members[WIDTH];
    MwPairEntries e;
    double *spare, *columns; /* The curvatures between the members, in the units of u. */
    bool has_column[WIDTH];
} Block;

/* Where xᵢ meets its bound or the kink, as uᵢ moves this way. */
static double stop_of(const MwPairEntries *e, size_t i, double way)
{
    bool rises = way * e->inverse[i] > 0;
    double x = e->x[i], bound = rises ? e->hi[i] : e->lo[i];
    bool crosses = e->kink[i] > 0 && (rises ? x < 0 && bound > 0 : x > 0 && bound < 0);
    return crosses ? 0 : bound;
}

static double cost_of(const MwPairEntries *e, size_t i, double way)
{
    double x = e->x[i], move = way * e->inverse[i];
    if (x == stop_of(e, i, way))
        return INFINITY;
    return e->kink[i] * (x == 0 ? fabs(move) : x > 0 ? move : -move);
}

void mw_pairs_set_costs(const MwPairEntries *e, size_t i)
{
    e->raise[i] = cost_of(e, i, 1);
    e->lower[i] = cost_of(e, i, -1);
}

/* --- An update --- */

static const double *column_of(Block *b, size_t k)
{
    size_t last = b->count - 1;
    double *column = b->columns + k * b->count;
    if (b->has_column[k])
        return column;
    memset(column, 0, b->count * sizeof *column);
    if (k < last) {
        const double *q = mw_matrix_column(b->all->q, b->members[k]);
        double factor = b->all->scale * b->e.inverse[k];
        for (size_t i = 0; i < last; i++)
            column[i] = factor * q[b->members[i]] * b->e.inverse[i];
        column[k] = b->e.curve[k];
    }
    b->has_column[k] = true;
    return column;
}

static double room_of(const MwPairEntries *e, size_t i, double way)
{
    return fabs((stop_of(e, i, way) - e->x[i]) / e->inverse[i]);
}

/* An entry that uses up its room lands on its stop exactly. */
static bool shift(Block *b, size_t i, double way, double length)
{
    const MwPairEntries *e = &b->e;
    double x = length >= room_of(e, i, way)
                   ? stop_of(e, i, way)
                   : mw_clamp(e->x[i] + way * length * e->inverse[i], e->lo[i], e->hi[i]);
    double change = x - e->x[i];
    mw_proximal.mix(e->slope, 1, e->slope, change / e->inverse[i], column_of(b, i), b->count);
    e->x[i] = x;
    mw_pairs_set_costs(e, i);
    return change != 0;
}

/* The slack is no entry of the user's. */
static MwWorking working_of(const Block *b, size_t i, double before, size_t j, double other)
{
    size_t slack = b->count - 1;
    if (i == slack)
        return working_of(b, j, other, i, before);
    return (MwWorking){j == slack ? "entry {}: {} → {}"
                                  : "entry {}: {} → {}, and entry {}: {} → {}",
                       {(double)b->members[i] + 1, before, b->e.x[i], (double)b->members[j] + 1,
                        other, b->e.x[j]}};
}

/* Gives the pair's rate of descent, or 0 if nothing moved. */
static double update(Block *b)
{
    const MwPairEntries *e = &b->e;
    mw_proximal.mix(b->spare, 1, e->slope, 1, e->raise, b->count);
    size_t i = mw_vector_argmin(b->spare, b->count);
    MwPairGains pair = {e->slope, e->lower, e->curve, column_of(b, i), b->spare[i], e->curve[i]};
    mw_proximal.pair_gains(b->spare, &pair, b->count);
    size_t j = mw_vector_argmax(b->spare, b->count);
    double fall = e->slope[j] - e->lower[j] - pair.cost, before = e->x[i], other = e->x[j];
    double length = fmin(b->spare[j] / fall, fmin(room_of(e, i, 1), room_of(e, j, -1)));
    if (!(fall > 0 && length < 1e100) || i == j)
        return 0;
    bool moved = shift(b, i, 1, length);
    moved |= shift(b, j, -1, length);
    *b->all->working = working_of(b, i, before, j, other);
    return moved ? fall : 0;
}

/* --- The block --- */

/* The plane's multiplier as the free entries have it, each as far as it is sure. `ends` gets the
 * entries that are cheapest to raise and to lower, which can move if any pair can. */
static double guess_level(const MwPairEntries *e, size_t count, size_t ends[2])
{
    double sum = 0, weights = 0, least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double up = e->slope[i] + e->raise[i], down = e->slope[i] - e->lower[i];
        if (e->raise[i] + e->lower[i] == 0) {
            double weight = 1 / (e->curve[i] + 1e-200);
            sum += weight * up;
            weights += weight;
        }
        ends[0] = up < least ? i : ends[0];
        ends[1] = down > most ? i : ends[1];
        least = mw_lesser(up, least);
        most = mw_greater(down, most);
    }
    return weights > 0 ? sum / weights : isfinite(least + most) ? (least + most) / 2 : 0;
}

/* Beside that level, and for a move in the entry's own units: the least is the best. Never NaN. */
static double cost_to_move(const MwPairEntries *e, size_t i, double way, double level)
{
    double cost = way * (e->slope[i] - level) + (way > 0 ? e->raise[i] : e->lower[i]);
    cost *= fabs(1 / e->inverse[i]);
    return cost < INFINITY ? cost : INFINITY;
}

/* Entries that tie with the last are let in while there is room. */
static bool choose_members(Block *b, MwError *err)
{
    const MwPairEntries *e = &b->all->entries;
    size_t n = b->all->q.cols, half = (WIDTH - 3 - b->all->kept) / 2, left[2] = {half, half},
           next = 0;
    size_t ends[2] = {0};
    double level = guess_level(e, n + 1, ends), limits[2] = {0}, *spare = b->all->spare;
    for (int side = 0; side < 2 && n >= WIDTH; side++) {
        for (size_t i = 0; i < n; i++)
            spare[i] = cost_to_move(e, i, side ? -1 : 1, level);
        if (!mw_sort_select(spare, n, left[side] - 1, err))
            return false;
        limits[side] = spare[left[side] - 1];
        for (size_t k = 0; k < half; k++)
            left[side] -= spare[k] < limits[side];
    }
    for (size_t i = 0; i < n && b->count < WIDTH - 1; i++) {
        bool joins = next < b->all->kept && b->all->keep[next] == i;
        next += joins;
        joins |= n < WIDTH || i == ends[0] || i == ends[1];
        for (int side = 0; side < 2 && !joins; side++) {
            double cost = cost_to_move(e, i, side ? -1 : 1, level);
            bool ties = cost == limits[side] && cost < INFINITY && left[side];
            left[side] -= ties;
            joins = ties || cost < limits[side];
        }
        b->members[b->count] = i;
        b->count += joins;
    }
    b->members[b->count++] = n;
    return true;
}

static void gather(Block *b, double *room)
{
    double *from[MW_PAIR_VECTORS], *to[MW_PAIR_VECTORS];
    memcpy(from, &b->all->entries, sizeof from);
    for (size_t v = 0; v < MW_PAIR_VECTORS; v++) {
        to[v] = room + v * b->count;
        for (size_t k = 0; k < b->count; k++)
            to[v][k] = from[v][b->members[k]];
    }
    memcpy(&b->e, to, sizeof to);
    b->spare = room + MW_PAIR_VECTORS * b->count;
    b->columns = b->spare + b->count;
}

static void spread(const Block *b, MwPairs *all)
{
    const MwPairEntries *e = &all->entries;
    size_t n = all->q.cols;
    all->kept = 0;
    for (size_t k = 0; k < b->count; k++) {
        size_t i = b->members[k];
        double change = b->e.x[k] - e->x[i];
        e->x[i] = b->e.x[k];
        mw_pairs_set_costs(e, i);
        if (i < n && e->raise[i] + e->lower[i] == 0 && all->kept < MW_PAIRS_KEPT)
            all->keep[all->kept++] = i;
        if (change == 0 || i == n)
            continue;
        mw_proximal.weighted_axpy(e->slope, all->scale * change, e->inverse,
                                  mw_matrix_column(all->q, i), n);
        e->slope[i] += all->ridge * change * e->inverse[i];
        all->reads++;
    }
}

/* A block is left once its rates are small beside the first, which those outside soon exceed. */
bool mw_pairs_descend(MwPairs *pairs, MwError *err)
{
    Block b = {.all = pairs};
    double *room = choose_members(&b, err)
                       ? mw_buffer_new((MW_PAIR_VECTORS + 1 + b.count) * b.count, err)
                       : NULL;
    if (!room)
        return false;
    gather(&b, room);
    double fall = pairs->rate = update(&b);
    size_t updates = 1;
    for (; updates <= 2 * b.count && fall > pairs->rate / 10; updates++)
        fall = update(&b);
    pairs->reads += updates * b.count / pairs->q.cols;
    spread(&b, pairs);
    mw_buffer_release(room);
    return true;
}
