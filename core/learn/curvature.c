#include "core/learn/curvature.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/learn/factor.h"
#include "core/linalg/vector.h"

enum { WIDEST = 1200, BATCH = 64 };

bool mw_curvature_is_small(const MwExamples *x)
{
    double side = (double)x->cols;
    return x->cols <= WIDEST && side * side * side <= 300 * (double)x->entries + 3e7;
}

/* The quasi-Newton method keeps a factor for each class, and Newton's method only for a step. */
bool mw_curvature_may_factor(const MwTraining *t)
{
    size_t kept = t->spec.method == MW_LOGISTIC && t->class_count > 2 ? t->class_count : 1;
    return mw_curvature_is_small(&t->x) ||
           (!t->x.sparse && t->x.cols <= MW_LARGEST_FACTOR && kept * t->x.cols <= 2 * t->x.rows);
}

/* The unit is an entry of a sweep, and a dense product in the cache takes a tenth of that. */
double mw_factor_cost(const MwExamples *x, size_t sample)
{
    double rows = (double)x->rows, length = (double)x->entries / rows, side = (double)x->cols + 1;
    double each = x->sparse ? length * length / 3 + length : length * length / 20 + 4 * length;
    double cholesky = side * side * side / (x->sparse ? 120 : 40);
    return ((double)sample * each + cholesky + 8 * rows) / (rows * (length + 16));
}

/* Among many features, an example that adds little to the identity is left out of H. */
static bool leave_out_flat(MwCurvature *c, const MwFit *fit, MwError *err)
{
    const double negligible = 0.2;
    double mean = fit->loss.hinge ? 0 : c->total / (double)c->count;
    bool wide = !fit->factors;
    if (!(c->rows = mw_alloc_aligned(c->count, sizeof *c->rows, err)))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < c->count; i++) {
        double h = c->h[count] = c->h[i];
        c->rows[count] = (uint32_t)i;
        count += wide ? h > mean || h * mw_training_square(fit->training, i) > negligible
                      : h > 1e-12 * mean;
    }
    c->count = count;
    c->total = mw_vector_sum(c->h, count);
    return true;
}

bool mw_curvature_find(MwCurvature *c, const MwFit *fit, MwError *err)
{
    const MwExamples *x = &fit->training->x;
    *c = (MwCurvature){.x = x, .h = mw_alloc_aligned(x->rows, sizeof *c->h, err), .count = x->rows};
    if (!c->h)
        return false;
    c->total = mw_loss.curvatures(fit->loss, fit->alpha, c->h, x->rows);
    if (fit->algorithm == MW_BY_NEWTON && !leave_out_flat(c, fit, err))
        return false;
    c->ridge = c->total > 0 && x->constant ? 0 : fit->loss.hinge ? fit->loss.sigma : fit->loss.C;
    return true;
}

void mw_curvature_free(MwCurvature *c)
{
    mw_free(c->rows);
    mw_free(c->h);
}

/* --- Samples --- */

/* A sample is drawn along the running sum of the curvatures, so no heavy example is missed. */
typedef struct {
    const MwCurvature *from;
    double stride, owed;
    size_t next;

    /* The latest batch. */
    size_t count;
    uint32_t rows[BATCH];
    double weights[BATCH];
} Sample;

static Sample start_sample(const MwCurvature *c, size_t size)
{
    return (Sample){.from = c, .stride = size < c->count ? c->total / (double)size : 0};
}

static bool draw_batch(Sample *s)
{
    const MwCurvature *c = s->from;
    size_t count = 0, k = s->next;
    double owed = s->owed, stride = s->stride;
    for (; k < c->count && count < BATCH; k++) {
        bool heavy = c->h[k] >= stride;
        if (heavy || (owed += c->h[k]) >= stride) {
            owed -= heavy ? 0 : stride;
            s->rows[count] = c->rows ? c->rows[k] : (uint32_t)k;
            s->weights[count++] = heavy ? c->h[k] : stride;
        }
    }
    s->owed = owed;
    s->next = k;
    s->count = count;
    return count && !mw_interrupted;
}

/* Each row of the panel is a dense example times the root of its weight. */
static void gather_batch(const Sample *s, double *panel)
{
    const MwExamples *x = s->from->x;
    double scales[BATCH];
    for (size_t k = 0; k < s->count; k++)
        scales[k] = sqrt(s->weights[k]);
    mw_examples.gather(x, s->rows, scales, s->count, panel, mw_padded(x->cols + 1));
}

static bool make_room(MwPreconditioner *p, bool factored, size_t count, MwError *err)
{
    mw_free(p->numbers);
    *p = (MwPreconditioner){factored, mw_alloc_aligned(count, sizeof(double), err), count};
    if (p->numbers)
        memset(p->numbers, 0, count * sizeof(double));
    return p->numbers != NULL;
}

/* --- The factor --- */

static void add_sparse_square(const MwExamples *x, size_t i, double weight, double *square)
{
    MwExample e = mw_example(x, i);
    size_t stride = mw_padded(x->cols + 1);
    for (size_t a = 0; a < e.count; a++) {
        double *row = square + e.index[a] * stride, factor = weight * e.value[a];
#pragma GCC unroll 4
        for (size_t b = 0; b <= a; b++)
            row[e.index[b]] += factor * e.value[b];
    }
    mw_examples.add(x, i, weight * x->constant, square + x->cols * stride);
}

bool mw_preconditioner_factor(MwPreconditioner *p, const MwCurvature *c, size_t sample,
                              MwError *err)
{
    const MwExamples *x = c->x;
    size_t width = x->cols + 1, stride = mw_padded(width);
    size_t panel_size = x->sparse ? 0 : mw_size_min(BATCH, c->count) * stride;
    double *panel = make_room(p, true, stride * stride, err)
                        ? mw_alloc_aligned(panel_size, sizeof *panel, err)
                        : NULL;
    if (!panel)
        return false;
    memset(panel, 0, panel_size * sizeof *panel);
    for (Sample s = start_sample(c, sample); draw_batch(&s);) {
        for (size_t k = 0; x->sparse && k < s.count; k++)
            add_sparse_square(x, s.rows[k], s.weights[k], p->numbers);
        if (!x->sparse) {
            gather_batch(&s, panel);
            mw_examples.gram(panel, s.count, width, stride, 1, p->numbers);
        }
    }
    mw_free(panel);
    /* Beside a huge diagonal the identity is lost in rounding, and would leave H singular. */
    for (size_t j = 0; j < width; j++) {
        double *entry = p->numbers + j * stride + j;
        *entry += 1e-13 * *entry + (j < x->cols ? 1 : c->ridge);
    }
    return mw_factor_make(p->numbers, width, err);
}

/* --- The diagonal --- */

/* For each feature: first its weighted sums, and then its mean and the inverse of its diagonal. */
typedef struct {
    double first, second;
} Moments;

static void add_rows(const MwCurvature *c, Moments *moments)
{
    for (size_t k = 0; k < c->count && !mw_interrupted; k++) {
        MwExample e = mw_example(c->x, c->rows ? c->rows[k] : k);
        for (size_t a = 0; a < e.count; a++) {
            Moments *m = &moments[mw_example_feature(e, a)];
            double weighted = c->h[k] * e.value[a];
            *m = (Moments){m->first + weighted, m->second + weighted * e.value[a]};
        }
    }
}

static void add_columns(const MwCurvature *c, Moments *moments)
{
    const MwExamples *x = c->x;
    for (size_t j = 0; j < x->cols && !mw_interrupted; j++)
        mw_examples.moments(x, j, c->h, &moments[j].first, &moments[j].second);
}

bool mw_preconditioner_diagonal(MwPreconditioner *p, const MwCurvature *c, double strength,
                                MwError *err)
{
    const MwExamples *x = c->x;
    if (!make_room(p, false, 2 * (x->cols + 1), err))
        return false;
    Moments *moments = (Moments *)p->numbers;
    (x->cells.data ? add_columns : add_rows)(c, moments);
    double total = c->total, share = total > 0 ? x->constant / total : 0;
#pragma omp simd
    for (size_t j = 0; j < x->cols; j++) {
        double mean = share * moments[j].first;
        double spread = fabs(moments[j].second - mean * moments[j].first);
        moments[j] = (Moments){mean, 1 / (1 + strength * spread)};
    }
    /* The intercept has no identity to hold it, and so gets still less of a weakened diagonal. */
    moments[x->cols].second = 1 / (c->ridge + strength * strength * strength * total);
    return mw_interrupt_check(err);
}

static void solve_diagonal(const Moments *moments, size_t cols, const double *r, double *z)
{
    double last = r[cols], shift = 0;
#pragma omp simd reduction(+ : shift)
    for (size_t j = 0; j < cols; j++) {
        z[j] = (r[j] - moments[j].first * last) * moments[j].second;
        shift += moments[j].first * z[j];
    }
    z[cols] = last * moments[cols].second - shift;
}

void mw_precondition(const MwPreconditioner *p, size_t width, const double *r, double *z)
{
    if (p->factored)
        mw_factor_solve(p->numbers, width, r, z);
    else
        solve_diagonal((const Moments *)p->numbers, width - 1, r, z);
}
