/* Let Z have the rows √h·x, let s be √h times the constant feature, and M = I + ZZ'. Then the
 * system H·(d, β) = (g, γ) has the solution
 *
 *     β = (γ − s'M⁻¹Zg) / (s'M⁻¹s + ridge),     d = g − Z'M⁻¹(Zg + βs). */
#include "core/learn/woodbury.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/learn/factor.h"

enum { BATCH = 64 };

double mw_woodbury_cost(const MwCurvature *c)
{
    double k = (double)c->count, cols = (double)c->x->cols;
    if (!c->x->dense || c->count >= mw_size_min(c->x->cols, MW_LARGEST_FACTOR))
        return INFINITY;
    return k * (cols * (k / 20 + 8) + k * k / 40) / ((double)c->x->rows * (cols + 16));
}

/* Each row of the panel is a column of Z. */
static void add_squares(const MwWoodbury *w, double *panel)
{
    const MwCurvature *c = w->curvature;
    size_t stride = mw_padded(c->count);
    for (size_t first = 0; first < c->x->cols && !mw_interrupted; first += BATCH) {
        size_t count = mw_size_min(BATCH, c->x->cols - first);
        for (size_t k = 0; k < c->count; k++) {
            const double *x = mw_example(c->x, c->rows[k]).value + first;
            for (size_t j = 0; j < count; j++)
                panel[j * stride + k] = w->roots[k] * x[j];
        }
        mw_examples.gram(panel, count, c->count, stride, 1, w->factor);
    }
}

bool mw_woodbury_make(MwWoodbury *w, const MwCurvature *c, MwError *err)
{
    size_t n = c->count, stride = mw_padded(n), size = (stride + 3 + BATCH) * stride;
    *w = (MwWoodbury){c, .factor = mw_alloc_aligned(size, sizeof(double), err)};
    if (!w->factor || !mw_vector_clear(w->factor, size, err))
        return false;
    w->roots = w->factor + stride * stride;
    w->lean = w->roots + stride;
    w->room = w->lean + stride;
    for (size_t k = 0; k < n; k++)
        w->roots[k] = sqrt(c->h[k]);
    add_squares(w, w->room + stride);
    for (size_t k = 0; k < n; k++)
        w->factor[k * stride + k] += 1 + 1e-13 * w->factor[k * stride + k];
    if (!mw_factor_make(w->factor, n, err))
        return false;
    mw_vector_scale(w->lean, c->x->constant, w->roots, n);
    mw_factor_solve(w->factor, n, w->lean, w->lean);
    w->stiffness = c->x->constant * mw_vector_dot(w->roots, w->lean, n) + c->ridge;
    return true;
}

void mw_woodbury_free(MwWoodbury *w)
{
    mw_free(w->factor);
}

void mw_woodbury_solve(const MwWoodbury *w, const double *r, double *z)
{
    const MwCurvature *c = w->curvature;
    size_t n = c->count, cols = c->x->cols;
    double *t = w->room;
    for (size_t k = 0; k < n; k++)
        t[k] = w->roots[k] * mw_vector_dot(mw_example(c->x, c->rows[k]).value, r, cols);
    double intercept = (r[cols] - mw_vector_dot(w->lean, t, n)) / w->stiffness;
    mw_factor_solve(w->factor, n, t, t);
    memcpy(z, r, cols * sizeof *z);
    for (size_t k = 0; k < n; k++)
        mw_vector_axpy(z, -w->roots[k] * (t[k] + intercept * w->lean[k]),
                       mw_example(c->x, c->rows[k]).value, cols);
    z[cols] = intercept;
}
