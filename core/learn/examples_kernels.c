#include <string.h>

#include "core/base/interrupt.h"
#include "core/learn/examples.h"
#include "core/linalg/lanes.h"

enum { GROUP = 4, ROW_BLOCK = 128, CELL_BLOCK = 512, CACHED_ENTRIES = 1 << 16 };

MW_INLINE double sparse_dot(MwExample e, const double *w)
{
    double even = 0, odd = 0, third = 0, fourth = 0;
    size_t k = 0;
    for (; k + 4 <= e.count; k += 4) {
        even = mw_madd(e.value[k], w[e.index[k]], even);
        odd = mw_madd(e.value[k + 1], w[e.index[k + 1]], odd);
        third = mw_madd(e.value[k + 2], w[e.index[k + 2]], third);
        fourth = mw_madd(e.value[k + 3], w[e.index[k + 3]], fourth);
        __asm__("" : "+r"(k)); /* Keeps the compiler from gathers, which are slower. */
    }
    if (k == e.count)
        return (even + odd) + (third + fourth);
    /* Rows differ in length, so a loop over the rest would cost a wrong guess of its own. */
    size_t last = e.count - 1, middle = mw_size_min(k + 1, last);
    even = mw_madd(e.value[k], w[e.index[k]], even);
    odd = mw_madd(e.value[middle] * (middle > k), w[e.index[middle]], odd);
    third = mw_madd(e.value[last] * (last > middle), w[e.index[last]], third);
    return (even + odd) + (third + fourth);
}

MW_INLINE double dense_dot(MwExample e, const double *w)
{
    size_t k = e.count % MW_LANES;
    MwLanes sum = mw_lanes_load_first(e.value, k, 0) * mw_lanes_load_first(w, k, 0), other = {0};
    for (; k + MW_LANES < e.count; k += 2 * MW_LANES) {
        sum = mw_lanes_madd(mw_lanes_load(e.value + k), mw_lanes_load(w + k), sum);
        other = mw_lanes_madd(mw_lanes_load(e.value + k + MW_LANES),
                              mw_lanes_load(w + k + MW_LANES), other);
    }
    if (k < e.count)
        sum = mw_lanes_madd(mw_lanes_load(e.value + k), mw_lanes_load(w + k), sum);
    return mw_lanes_sum(sum + other);
}

MW_INLINE void add_dense(double *y, MwExample e, double factor)
{
    size_t k = 0;
    for (; k + MW_LANES <= e.count; k += MW_LANES)
        mw_lanes_store(y + k, mw_lanes_madd(mw_lanes_load(e.value + k), mw_lanes_fill(factor),
                                            mw_lanes_load(y + k)));
    for (; k < e.count; k++)
        y[k] = mw_madd(e.value[k], factor, y[k]);
}

MW_INLINE void add_sparse(double *y, MwExample e, double factor)
{
#pragma GCC unroll 4
    for (size_t k = 0; k < e.count; k++)
        y[e.index[k]] = mw_madd(e.value[k], factor, y[e.index[k]]);
}

static inline double score(const MwExamples *x, size_t i, const double *plane)
{
    MwExample e = mw_example(x, i);
    return (x->sparse ? sparse_dot(e, plane) : dense_dot(e, plane)) + x->constant * plane[x->cols];
}

static inline void add(const MwExamples *x, size_t i, double factor, double *plane)
{
    MwExample e = mw_example(x, i);
    if (x->sparse)
        add_sparse(plane, e, factor);
    else
        add_dense(plane, e, factor);
    plane[x->cols] += x->constant * factor;
}

__attribute__((flatten)) static size_t find_wrong(const MwExamples *shared, const int8_t *y,
                                                  const double *plane, size_t first, size_t end)
{
    const MwExamples x = *shared;
    while (first < end && y[first] * score(&x, first, plane) > 0 && !mw_interrupted)
        first++;
    return first;
}

__attribute__((flatten)) static double sweep_rows(const MwExamples *shared, const MwSweep *s,
                                                  size_t first, size_t end, double *sum)
{
    const MwExamples x = *shared; /* A copy, which no store can change. */
    double total = 0, scores[ROW_BLOCK] = {0};
    size_t second_half = s->apart ? x.cols + 1 : 0, kept[ROW_BLOCK] = {0};
    size_t block = mw_size_min(ROW_BLOCK, CACHED_ENTRIES / (x.entries / x.rows + 1) + 1);
    for (; first < end && !mw_interrupted; first += block) {
        size_t count = mw_size_min(block, end - first), terms = 0;
        for (size_t k = 0; s->plane && k < count; k++)
            scores[k] = score(&x, s->rows ? s->rows[first + k] : first + k, s->plane);
        total += s->weigh(s->context, first, count, scores);
        for (size_t k = 0; s->sum && k < count; k++) {
            kept[terms] = k;
            terms += scores[k] != 0;
        }
        for (size_t t = 0; t < terms; t++) {
            size_t k = kept[t];
            add(&x, s->rows ? s->rows[first + k] : first + k, scores[k],
                sum + second_half * (scores[k] < 0));
        }
    }
    return total;
}

/* --- By columns --- */

/* Some rows of a few neighbouring columns. */
typedef struct {
    const double *data;
    size_t rows, cols, stride;
    MwLanes centres[GROUP];
} Strip;

MW_INLINE Strip strip_at(const MwExamples *x, size_t i, size_t j, size_t rows, size_t cols)
{
    Strip strip = {mw_matrix_column(x->cells, j) + i, rows, cols, x->rows, {{0}}};
#pragma GCC unroll 4
    for (size_t g = 0; g < cols; g++)
        strip.centres[g] = mw_lanes_fill(x->centre ? x->centre[j + g] : 0);
    return strip;
}

/* Beyond the first n lanes it holds finite numbers that mean nothing. */
MW_INLINE MwLanes strip_lanes(const Strip *strip, size_t i, size_t g, size_t n)
{
    const double *from = strip->data + g * strip->stride + i;
    return (n == MW_LANES ? mw_lanes_load(from) : mw_lanes_load_first(from, n, 0)) -
           strip->centres[g];
}

MW_INLINE void score_lanes(const Strip *strip, size_t i, size_t n, const MwLanes *w, double *scores)
{
    MwLanes sum = mw_lanes_load(scores + i);
#pragma GCC unroll 4
    for (size_t g = 0; g < strip->cols; g++)
        sum = mw_lanes_madd(strip_lanes(strip, i, g, n), w[g], sum);
    mw_lanes_store(scores + i, sum);
}

MW_INLINE void score_strip(Strip strip, const double *plane, double *scores)
{
    MwLanes w[GROUP];
#pragma GCC unroll 4
    for (size_t g = 0; g < strip.cols; g++)
        w[g] = mw_lanes_fill(plane[g]);
    size_t i = 0;
    for (; i + MW_LANES <= strip.rows; i += MW_LANES)
        score_lanes(&strip, i, MW_LANES, w, scores);
    if (i < strip.rows)
        score_lanes(&strip, i, strip.rows - i, w, scores);
}

/* The next block is fetched meanwhile, or memory would lie idle for half of the time. */
MW_INLINE void sum_lanes(const Strip *strip, size_t i, size_t n, const double *factors,
                         MwLanes sums[2][GROUP])
{
    MwLanes factor = mw_lanes_load(factors + i), plus = mw_lanes_max(factor, (MwLanes){0});
#pragma GCC unroll 4
    for (size_t g = 0; g < strip->cols; g++) {
        MwLanes x = strip_lanes(strip, i, g, n);
        __builtin_prefetch(strip->data + g * strip->stride + i + strip->rows, 0, 2);
        sums[0][g] = mw_lanes_madd(x, plus, sums[0][g]);
        sums[1][g] = mw_lanes_madd(x, factor - plus, sums[1][g]);
    }
}

MW_INLINE void sum_strip(Strip strip, const double *factors, double *positive, double *negative)
{
    MwLanes sums[2][GROUP] = {0};
    size_t i = 0;
    for (; i + MW_LANES <= strip.rows; i += MW_LANES)
        sum_lanes(&strip, i, MW_LANES, factors, sums);
    if (i < strip.rows)
        sum_lanes(&strip, i, strip.rows - i, factors, sums);
#pragma GCC unroll 4
    for (size_t g = 0; g < strip.cols; g++) {
        positive[g] += mw_lanes_sum(sums[0][g]);
        negative[g] += mw_lanes_sum(sums[1][g]);
    }
}

static void score_cells(const MwExamples *x, size_t first, size_t count, const double *plane,
                        double *scores)
{
    double b = x->constant * plane[x->cols];
    for (size_t i = 0; i < count; i += MW_LANES)
        mw_lanes_store(scores + i, mw_lanes_fill(b));
    size_t j = 0;
    for (; j + GROUP <= x->cols; j += GROUP)
        score_strip(strip_at(x, first, j, count, GROUP), plane + j, scores);
    for (; j < x->cols; j++)
        score_strip(strip_at(x, first, j, count, 1), plane + j, scores);
}

static void sum_cells(const MwExamples *x, size_t first, size_t count, double *factors,
                      double *positive, double *negative)
{
    double plus = 0, minus = 0;
    mw_lanes_store(factors + count, (MwLanes){0});
#pragma omp simd reduction(+ : plus, minus)
    for (size_t i = 0; i < count; i++) {
        plus += factors[i] > 0 ? factors[i] : 0;
        minus += factors[i] > 0 ? 0 : factors[i];
    }
    positive[x->cols] += x->constant * plus;
    negative[x->cols] += x->constant * minus;
    size_t j = 0;
    for (; j + GROUP <= x->cols; j += GROUP)
        sum_strip(strip_at(x, first, j, count, GROUP), factors, positive + j, negative + j);
    for (; j < x->cols; j++)
        sum_strip(strip_at(x, first, j, count, 1), factors, positive + j, negative + j);
}

static double sweep(const MwExamples *x, const MwSweep *s, size_t first, size_t end, double *sum)
{
    if (!x->cells.data)
        return sweep_rows(x, s, first, end, sum);
    _Alignas(64) double scores[CELL_BLOCK + MW_LANES] = {0};
    double total = 0;
    for (; first < end && !mw_interrupted; first += CELL_BLOCK) {
        size_t count = mw_size_min(CELL_BLOCK, end - first);
        if (s->plane)
            score_cells(x, first, count, s->plane, scores);
        total += s->weigh(s->context, first, count, scores);
        if (s->sum)
            sum_cells(x, first, count, scores, sum, sum + (s->apart ? x->cols + 1 : 0));
    }
    return total;
}

static void moments(const MwExamples *x, size_t j, const double *h, double *first, double *second)
{
    const double *column = mw_matrix_column(x->cells, j);
    double centre = x->centre ? x->centre[j] : 0, sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (size_t i = 0; i < x->rows; i++) {
        double weighted = h[i] * (column[i] - centre);
        sum += weighted;
        squares += weighted * (column[i] - centre);
    }
    *first = sum;
    *second = squares;
}

/* --- Copies --- */

/* A line of the cache is written whole, from as many columns, which are each read in order. */
static void copy(const MwExamples *x, size_t first, size_t count, double *to)
{
    enum { LINE = 8 };
    size_t rows = x->rows, cols = x->cols;
    if (!x->cells.data) {
        memcpy(to, mw_example(x, first).value, count * cols * sizeof *to);
        return;
    }
    for (size_t left = 0; left < cols; left += LINE, to += LINE) {
        size_t width = mw_size_min(LINE, cols - left);
        double centres[LINE] = {0};
        for (size_t g = 0; x->centre && g < width; g++)
            centres[g] = x->centre[left + g];
        const double *from = mw_matrix_column(x->cells, left) + first;
        for (size_t i = 0; width == LINE && i < count; i++) {
            double line[LINE];
#pragma GCC unroll 8
            for (size_t g = 0; g < LINE; g++)
                line[g] = from[i + g * rows] - centres[g];
            memcpy(to + i * cols, line, sizeof line);
        }
        for (size_t g = 0; width < LINE && g < width; g++)
            for (size_t i = 0; i < count; i++)
                to[i * cols + g] = from[i + g * rows] - centres[g];
    }
}

static void gather(const MwExamples *x, const uint32_t *rows, const double *scales, size_t count,
                   double *panel, size_t stride)
{
    for (size_t j = 0; x->cells.data && j < x->cols; j++) {
        const double *column = mw_matrix_column(x->cells, j);
        double centre = x->centre ? x->centre[j] : 0;
        for (size_t k = 0; k < count; k++)
            panel[k * stride + j] = scales[k] * (column[rows[k]] - centre);
    }
    for (size_t k = 0; k < count; k++) {
        double *to = panel + k * stride;
        if (x->dense) {
            const double *from = mw_example(x, rows[k]).value;
#pragma omp simd
            for (size_t j = 0; j < x->cols; j++)
                to[j] = scales[k] * from[j];
        }
        to[x->cols] = scales[k] * x->constant;
    }
}

enum { TILE_ROWS = MW_LANES == 8 ? 8 : 4 };

/* The tile, and the panel's line for the next one, are fetched while the products run. */
MW_INLINE void add_tile(const double *panel, size_t count, size_t stride, size_t i, size_t j,
                        double sign, double *tile)
{
    MwLanes sums[TILE_ROWS][2];
#pragma GCC unroll 16
    for (size_t t = 0; t < 2 * TILE_ROWS; t++) {
        sums[t / 2][t % 2] = mw_lanes_fill(0);
        __builtin_prefetch(tile + t / 2 * stride + t % 2 * MW_LANES);
    }
    for (const double *e = panel; e < panel + count * stride; e += stride) {
        __builtin_prefetch(e + i + TILE_ROWS);
#pragma GCC unroll 16
        for (size_t t = 0; t < 2 * TILE_ROWS; t++)
            sums[t / 2][t % 2] = mw_lanes_madd(mw_lanes_load(e + j + t % 2 * MW_LANES),
                                               mw_lanes_fill(e[i + t / 2]), sums[t / 2][t % 2]);
    }
#pragma GCC unroll 16
    for (size_t t = 0; t < 2 * TILE_ROWS; t++) {
        double *to = tile + t / 2 * stride + t % 2 * MW_LANES;
        mw_lanes_store(to, mw_lanes_load(to) + sign * sums[t / 2][t % 2]);
    }
}

/* Tiles spill into the upper triangle and the padding, which nobody reads. */
static void gram(const double *panel, size_t count, size_t side, size_t stride, double sign,
                 double *square)
{
    for (size_t j = 0; j < side; j += 2 * MW_LANES)
        for (size_t i = j; i < side; i += TILE_ROWS)
            add_tile(panel, count, stride, i, j, sign, square + i * stride + j);
}

MW_KERNELS(MwExampleKernels, mw_examples, .score = score, .add = add, .find_wrong = find_wrong,
           .sweep = sweep, .moments = moments, .copy = copy, .gather = gather, .gram = gram);
