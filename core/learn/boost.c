/* AdaBoost on stumps. Example i weighs exp(−y·F(x)), where F is the sum of the votes so far. Each
 * round takes the stump h with the largest edge r = Σ weight·y·h(x) / Σ weight, and gives it the
 * vote atanh(r). The share of training errors is at most the product of √(1 − r²) over the rounds.
 */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/threads.h"
#include "core/learn/fit.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/sort.h"
#include "core/linalg/vector.h"

enum { DEFAULT_ROUNDS = 200 };

static MwSparse *make_columns(const MwExamples *x, MwError *err)
{
    if (x->sparse)
        return mw_sparse_transpose(x->sparse, err);
    if (x->cells.data)
        return mw_sparse_from_dense(x->cells, err);
    MwSparse *rows = mw_sparse_from_dense((MwMatrix){x->cols, x->rows, x->dense}, err);
    MwSparse *columns = rows ? mw_sparse_transpose(rows, err) : NULL;
    mw_sparse_release(rows);
    return columns;
}

bool mw_boost_prepare(MwTraining *t, MwError *err)
{
    MwSparse *s = t->ordered = make_columns(&t->x, err);
    size_t *order = s ? mw_alloc(s->rows, sizeof *order, err) : NULL;
    double *values = order ? mw_alloc(s->rows, sizeof *values, err) : NULL;
    bool ok = values != NULL;
    for (size_t j = 0; ok && j < s->cols; j++) {
        size_t first = s->start[j], count = s->start[j + 1] - first;
        memcpy(values, s->value + first, count * sizeof *values);
        ok = mw_interrupt_check(err) && mw_sort_order(values, count, false, order, err);
        for (size_t k = 0; ok && k < count && !mw_interrupted; k++) {
            s->value[first + k] = values[order[k]];
            order[k] = s->row[first + order[k]];
        }
        for (size_t k = 0; ok && k < count; k++)
            s->row[first + k] = (uint32_t)order[k];
    }
    mw_free(order);
    mw_free(values);
    return ok && mw_interrupt_check(err);
}

static void weigh_examples(MwFit *fit)
{
    size_t n = fit->training->x.rows;
    double *weights = fit->weights, least = mw_vector_min(fit->margins, n);
    for (size_t i = 0; i < n; i++)
        weights[i] = least - fit->margins[i];
    mw_entrywise.run[MW_EXP][MW_RUN_RUN](weights, weights, weights, n);
    mw_vector_scale(weights, 1 / mw_vector_sum(weights, n), weights, n);
}

bool mw_boost_start(MwFit *fit, MwError *err)
{
    size_t n = fit->training->x.rows;
    fit->value = fit->error_bound = 1;
    if (!(fit->alpha = mw_alloc(n, sizeof(double), err)) ||
        !(fit->weights = mw_alloc(n, sizeof(double), err)))
        return false;
    weigh_examples(fit);
    return true;
}

/* The best stump so far: its feature, two values that it parts, and its signed edge. */
typedef struct {
    size_t feature;
    double below, above, edge;
} Choice;

MW_INLINE void offer(Choice *best, size_t j, double below, double above, double edge)
{
    if (MW_UNLIKELY(fabs(edge) > fabs(best->edge)) && below < above)
        *best = (Choice){j, below, above, edge};
}

/* Zeros are not stored, so negative values are summed from the left and positive ones from the
 * right. `pull` has weight·y for each example, and `total` is its sum. */
static void scan_feature(const MwSparse *s, size_t j, const double *pull, double total,
                         Choice *best)
{
    size_t first = s->start[j], end = s->start[j + 1], k = first;
    const double *value = s->value;
    bool zeros = end - first < s->rows;
    for (double left = 0; k < end && value[k] < 0 && !mw_interrupted; k++) {
        bool to_zero = zeros && (k + 1 == end || value[k + 1] > 0);
        left += pull[s->row[k]];
        if (to_zero || k + 1 < end)
            offer(best, j, value[k], to_zero ? 0 : value[k + 1], total - 2 * left);
    }
    for (double right = 0; end-- > k && !mw_interrupted;) {
        right += pull[s->row[end]];
        if (end > k || zeros)
            offer(best, j, end > k ? value[end - 1] : 0, value[end], 2 * right - total);
    }
}

/* Threads take parts of the features. Ties go to the first, so their number changes nothing. */
static Choice choose_stump(const MwSparse *s, const double *pull, double total, Choice constant)
{
    enum { MOST_PARTS = 64 };
    int threads = mw_threads_for((double)mw_sparse_count(s));
    size_t parts = threads > 1 ? mw_size_min(MOST_PARTS, s->cols) : 1;
    Choice found[MOST_PARTS];
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (threads > 1)
    for (size_t part = 0; part < parts; part++) {
        Choice best = constant;
        for (size_t j = part * s->cols / parts; j < (part + 1) * s->cols / parts; j++)
            scan_feature(s, j, pull, total, &best);
        found[part] = best;
    }
    Choice best = constant;
    for (const Choice *c = found; c < found + parts; c++)
        offer(&best, c->feature, c->below, c->above, c->edge);
    return best;
}

/* The stump on the constant has no stored values, and votes for every example. */
static void cast_vote(MwFit *fit, MwStump stump)
{
    const MwSparse *s = fit->training->ordered;
    double *votes = fit->alpha, at_zero = 0 > stump.threshold ? stump.vote : -stump.vote, wrong = 0;
    for (size_t i = 0; i < s->rows; i++)
        votes[i] = at_zero;
    if (stump.feature < s->cols)
        for (size_t k = s->start[stump.feature]; k < s->start[stump.feature + 1]; k++)
            votes[s->row[k]] = s->value[k] > stump.threshold ? stump.vote : -stump.vote;
    for (size_t i = 0; i < s->rows; i++) {
        fit->margins[i] += fit->y[i] * votes[i];
        wrong += fit->margins[i] <= 0;
    }
    fit->value = wrong / (double)s->rows;
    fit->least_margin = mw_vector_min(fit->margins, s->rows);
    fit->best[stump.feature] = fit->plane[stump.feature] += stump.vote;
}

bool mw_boost_step(MwFit *fit, MW_UNUSED double eps, MwError *err)
{
    const double least_edge = 1e-12, most_edge = 1 - 1e-12;
    const MwExamples *x = &fit->training->x;
    if (!MW_RESERVE(fit->stumps, fit->stump_room, fit->stump_count + 1, err))
        return false;
    for (size_t i = 0; i < x->rows; i++)
        fit->alpha[i] = fit->weights[i] * fit->y[i];
    double total = mw_vector_sum(fit->alpha, x->rows);
    Choice best = choose_stump(fit->training->ordered, fit->alpha, total,
                               (Choice){x->cols, -2, 0, total * x->constant});
    if (!mw_interrupt_check(err))
        return false;
    double edge = fmin(fabs(best.edge), most_edge), middle = best.below / 2 + best.above / 2;
    fit->exhausted = edge < least_edge || edge == most_edge;
    if (edge < least_edge)
        return true;
    MwStump stump = {0, best.feature, middle < best.above ? middle : best.below,
                     copysign(atanh(edge), best.edge)};
    cast_vote(fit, fit->stumps[fit->stump_count++] = stump);
    fit->error_bound *= sqrt(1 - edge * edge);
    fit->mistakes++;
    fit->working = (MwWorking){"the best stump has a weighted error of {}, so its vote is {}",
                               {(1 - edge) / 2, atanh(edge)}};
    weigh_examples(fit);
    return true;
}

const char *mw_boost_plan(MW_UNUSED const MwTraining *training, MwPlan *plan)
{
    plan->goal = MW_GOAL_NONE;
    plan->most_steps = DEFAULT_ROUNDS;
    return NULL;
}
