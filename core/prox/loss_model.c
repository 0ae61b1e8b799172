#include "core/prox/loss_model.h"

#include <math.h>

#include "core/base/clamp.h"
#include "core/linalg/dense.h"
#include "core/prox/algebra.h"
#include "core/prox/functions.h"
#include "core/prox/weighted_gram.h"

static const double least_caution = 1e-6;

bool mw_loss_has_model(const MwSummand *term)
{
    return term->map && (term->f->kind == &mw_logistic_kind ||
                         mw_convex_unshifted(term->f)->kind == &mw_huber_kind);
}

void mw_loss_weigh(const MwSummand *loss, const double *image, const double *slope, double scale,
                   double caution, double *weights)
{
    const MwConvex *f = loss->f, *huber = mw_convex_unshifted(f);
    if (f->kind == &mw_logistic_kind) {
        for (size_t i = 0; i < loss->shape.n; i++) {
            double chance = fabs(slope[i]), weight = chance * (1 - chance);
            double least = 1e-10 + (caution - least_caution) / (4 + 2 * fabs(image[i]));
            weights[i] = scale * (weight > least ? weight : least);
        }
        return;
    }
    for (size_t i = 0; i < loss->shape.n; i++) {
        double r = fabs(image[i] - (f == huber ? 0 : mw_data_at(f->b, i)));
        weights[i] = scale * (r <= huber->number ? 1 : caution * huber->number / r);
    }
}

double mw_loss_caution(double caution, double t)
{
    return mw_clamp(caution * (t == 1 ? 0.3 : 3 / t), least_caution, 1);
}

double mw_loss_first_caution(const MwSummand *loss)
{
    return loss->f->kind == &mw_logistic_kind ? least_caution : 1;
}

/* Columns that depend on each other are given a little curvature of their own. */
static MwMap *factorise(MwMatrix gram, MwError *err)
{
    size_t n = gram.rows;
    MwMatrix lower = {0}, upper = {0};
    bool ok = true, definite = false;
    double largest = mw_vector_norm_inf(gram.data, n * n), usual = largest > 0 ? largest : 1;
    for (double share = 1e-10; ok && !definite; share *= 1000) {
        for (size_t k = 0; k < n * n; k += n + 1)
            gram.data[k] += share * (gram.data[k] > 0 ? gram.data[k] : usual);
        mw_matrix_release(&lower);
        ok = (share < 1 || mw_fail(err, "the curvature of the loss overflows")) &&
             mw_matrix_triangle(gram, false, 0, &lower, err) &&
             mw_blas_cholesky(mw_block_of(lower), &definite, err);
    }
    MwMap *root =
        ok && mw_matrix_transpose(lower, &upper, err) ? mw_map_new(upper, NULL, err) : NULL;
    if (root)
        root->gram[0] = mw_matrix_share(gram);
    mw_matrix_release(&lower);
    return root;
}

/* c = Rx − R⁻ᵀA'∇ */
MwMap *mw_loss_square(const MwSummand *loss, const double *x, double caution, double *c,
                      MwError *err)
{
    size_t m = loss->map->rows, n = loss->map->cols;
    double *image = mw_buffer_new(3 * m + n, err);
    if (!image)
        return NULL;
    double *slope = image + m, *weights = slope + m, *pull = weights + m;
    MwMatrix gram = {0};
    mw_map_times(loss->map, x, image);
    bool ok = mw_convex_grad(loss->f, mw_point(image, m), slope, err);
    if (ok) {
        mw_loss_weigh(loss, image, slope, 1, caution, weights);
        mw_map_transposed_times(loss->map, slope, pull);
    }
    ok = ok && mw_weighted_gram((MwWeighted){loss->map, NULL, n, weights, 0}, &gram, err);
    MwMap *root = ok ? factorise(gram, err) : NULL;
    ok = root && mw_map_solve_transposed(root, pull, err);
    if (ok) {
        mw_map_times(root, x, c);
        mw_vector_axpy(c, -1, pull, n);
    }
    mw_matrix_release(&gram);
    mw_buffer_release(image);
    if (!ok)
        mw_map_release(root);
    return ok ? root : NULL;
}

/* The loss's tangent and the other terms fall by at least t·(‖Rd‖² + ‖d‖²/σ), so the loss may bend
 * away from its tangent by most of that. */
bool mw_loss_find_stride(const MwSummand *loss, const MwMap *root, double sigma, const double *x,
                         const double *z, double *t, MwError *err)
{
    enum { MOST_HALVINGS = 40 };
    size_t m = loss->map->rows, n = loss->map->cols;
    double *image = mw_buffer_new(3 * m + 2 * n, err), before = 0, value = 0;
    if (!image)
        return false;
    double *change = image + m, *spare = change + m, *d = spare + m, *stretched = d + n;
    mw_proximal.mix(d, 1, z, -1, x, n);
    mw_map_times(loss->map, x, image);
    mw_map_times(loss->map, d, change);
    mw_map_times(root, d, stretched);
    double fall =
        mw_vector_dot(stretched, stretched, n) + mw_vector_dot(d, d, n) / (sigma * loss->scale);
    bool ok = mw_convex_value(loss->f, mw_point(image, m), &before, err) &&
              mw_convex_grad(loss->f, mw_point(image, m), spare, err);
    double allowed = ok ? mw_vector_dot(spare, change, m) + 0.9 * fall : 0;
    *t = 1;
    for (int k = 0; ok && k < MOST_HALVINGS; k++, *t /= 2) {
        mw_proximal.mix(spare, 1, image, *t, change, m);
        ok = mw_convex_value(loss->f, mw_point(spare, m), &value, err);
        if (value <= before * (1 + 1e-13) + *t * allowed)
            break;
    }
    mw_buffer_release(image);
    return ok;
}
