/* Sweeps of exact steps in one entry find which entries are zero or at a bound. Where they slow
 * down, conjugate gradients solve for the others, on whose face the model is smooth. */
#include "core/prox/working_set.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/conjugate_gradients.h"
#include "core/linalg/vector.h"
#include "core/prox/prox_kernels.h"

MW_INLINE MwLine line_of(const MwLocalModel *m, size_t k)
{
    return mw_map_column(m->map, m->is_gram ? k : m->columns[k]);
}

/* The same, counted as work. */
MW_INLINE MwLine column_of(MwLocalModel *m, size_t k)
{
    MwLine line = line_of(m, k);
    m->work += (double)line.count + 8;
    return line;
}

MW_INLINE double lasso_of(const MwLocalModel *m, size_t k)
{
    return mw_net_lasso(&m->penalty, m->columns[k]);
}

MW_INLINE double ridge_of(const MwLocalModel *m, size_t k)
{
    return mw_net_ridge(&m->penalty, m->columns[k]);
}

/* a'y, for column k and a vector like `slope`. */
MW_INLINE double pull_of(MwLocalModel *m, size_t k, const double *y)
{
    return m->is_gram ? y[k] : mw_line_dot(column_of(m, k), y);
}

/* a'Wa, for column k. */
static double curvature_of(const MwLocalModel *m, size_t k, MwLine a)
{
    if (m->is_gram)
        return a.value[k];
    if (!m->weights)
        return m->weight * mw_vector_dot(a.value, a.value, a.count);
    if (!a.index)
        return mw_proximal.weighted_dot(m->weights, a.value, a.value, a.count);
    double sum = 0;
    for (size_t e = 0; e < a.count; e++)
        sum += m->weights[a.index[e]] * a.value[e] * a.value[e];
    return sum;
}

/* slope ← slope + d·Wa */
static void move_slope(MwLocalModel *m, double d, MwLine a)
{
    if (!m->weights)
        mw_line_add(m->slope, d * m->weight, a);
    else if (!a.index)
        mw_proximal.weighted_axpy(m->slope, d, m->weights, a.value, a.count);
    else
        mw_line_scatter(m->slope, d, m->weights, a);
}

/* Gives the steepest rate that it met. The room starts with each entry's curvature, or 0 until that
 * is needed. With `all` false it passes over the entries that are zero. */
static double sweep(MwLocalModel *m, bool all)
{
    const MwElasticNet *penalty = &m->penalty;
    double steepest = 0, *curvature = m->room;
    for (size_t k = 0; k < m->count; k++) {
        double x = m->x[k];
        if (!all && x == 0)
            continue;
        double g = pull_of(m, k, m->slope);
        double rate = mw_net_descent(penalty, m->columns[k], x, g);
        if (!(rate > 0))
            continue;
        MwLine a = line_of(m, k);
        double lasso = lasso_of(m, k), ridge = ridge_of(m, k);
        if (curvature[k] == 0)
            curvature[k] = curvature_of(m, k, a) + ridge;
        double pull = curvature[k] * x - g - ridge * x;
        pull -= mw_clamp(pull, -lasso, lasso);
        m->x[k] = mw_net_clip(penalty, m->columns[k], curvature[k] > 0 ? pull / curvature[k] : 0);
        if (rate > steepest && m->working)
            *m->working = (MwWorking){"x[{x}] ← shrink({} − {}/{}, {}/{}) = {}",
                                      {(double)m->columns[k], x, g + ridge * x, curvature[k], lasso,
                                       curvature[k], m->x[k]}};
        steepest = rate > steepest ? rate : steepest;
        if (m->x[k] != x)
            move_slope(m, m->x[k] - x, a);
    }
    return steepest;
}

/* --- On a face --- */

typedef struct {
    size_t count;
    double *downhill, *d, *residual, *direction, *product; /* Each by place on the face. */
} Face;

/* Sets `image` to what a move by v on the face adds to `slope`. Gives v'(A'WA + μ)v. */
static double stretch(MwLocalModel *m, const Face *face, const double *v)
{
    size_t rows = m->map->rows;
    memset(m->image, 0, rows * sizeof *m->image);
    for (size_t f = 0; f < face->count; f++)
        mw_line_add(m->image, v[f], column_of(m, m->face[f]));
    double curve = 0;
    for (size_t f = 0; f < face->count; f++)
        curve += v[f] * ((m->is_gram ? m->image[m->face[f]] : 0) + ridge_of(m, m->face[f]) * v[f]);
    if (m->is_gram)
        return curve;
    curve += m->weights ? mw_proximal.weighted_dot(m->weights, m->image, m->image, rows)
                        : m->weight * mw_vector_dot(m->image, m->image, rows);
    if (m->weights)
        for (size_t i = 0; i < rows; i++)
            m->image[i] *= m->weights[i];
    else
        mw_vector_scale(m->image, m->weight, m->image, rows);
    return curve;
}

/* The interval around entry k on which the penalty is smooth. */
static void find_interval(const MwLocalModel *m, size_t k, double *lo, double *hi)
{
    *lo = mw_net_lowest(&m->penalty, m->columns[k]);
    *hi = mw_net_highest(&m->penalty, m->columns[k]);
    if (lasso_of(m, k) > 0) {
        *lo = m->x[k] >= 0 ? fmax(*lo, 0) : *lo;
        *hi = m->x[k] <= 0 ? fmin(*hi, 0) : *hi;
    }
}

static Face find_face(MwLocalModel *m)
{
    double *room = m->room + m->count, lo, hi;
    size_t n = m->count;
    Face face = {0, room, room + n, room + 2 * n, room + 3 * n, room + 4 * n};
    for (size_t k = 0; k < n; k++) {
        find_interval(m, k, &lo, &hi);
        if (!(lo < m->x[k] && m->x[k] < hi && m->room[k] > 0))
            continue;
        size_t f = face.count++;
        m->face[f] = k;
        face.downhill[f] = face.residual[f] =
            -pull_of(m, k, m->slope) - ridge_of(m, k) * m->x[k] - copysign(lasso_of(m, k), m->x[k]);
    }
    return face;
}

static size_t count_leaving(const MwLocalModel *m, const Face *face)
{
    size_t leaving = 0;
    for (size_t f = 0; f < face->count; f++) {
        double lo, hi, x = m->x[m->face[f]] + face->d[f];
        find_interval(m, m->face[f], &lo, &hi);
        leaving += x < lo || x > hi;
    }
    return leaving;
}

/* Once entries leave the face it is the wrong one, and only `patience` more steps are spent. */
static bool conjugate_gradients(MwLocalModel *m, const Face *face, double tolerance,
                                size_t patience, MwError *err)
{
    MwGradients cg = {face->count, face->d, face->residual, .d = face->direction};
    mw_gradients_start(&cg);
    for (size_t step = 0; step < 3 * face->count + 10 && patience && m->work < m->limit; step++) {
        for (size_t f = 0; f < face->count; f++)
            face->product[f] = face->residual[f] / m->room[m->face[f]];
        double size = mw_gradients_turn(&cg, face->product);
        if (!(1e15 * stretch(m, face, cg.d) > size))
            break;
        for (size_t f = 0; f < face->count; f++)
            face->product[f] = pull_of(m, m->face[f], m->image) + ridge_of(m, m->face[f]) * cg.d[f];
        if (!mw_gradients_move(&cg, face->product))
            break;
        patience -= count_leaving(m, face) > 0;
        if (!mw_interrupt_check(err))
            return false;
        if (mw_vector_norm_inf(face->residual, face->count) <= tolerance)
            break;
    }
    return true;
}

/* Goes along d, with each entry stopped at the end of its interval, by the longest of a few ever
 * shorter steps that lowers the model. */
static void search(MwLocalModel *m, const Face *face)
{
    enum { MOST_TRIES = 12 };
    double *target = face->residual, *move = face->direction, t = 1, lo, hi;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        for (size_t f = 0; f < face->count; f++) {
            find_interval(m, m->face[f], &lo, &hi);
            target[f] = mw_clamp(m->x[m->face[f]] + t * face->d[f], lo, hi);
            move[f] = target[f] - m->x[m->face[f]];
        }
        if (stretch(m, face, move) / 2 < mw_vector_dot(face->downhill, move, face->count)) {
            for (size_t f = 0; f < face->count; f++)
                m->x[m->face[f]] = target[f];
            mw_vector_axpy(m->slope, 1, m->image, m->map->rows);
            return;
        }
        t /= 3;
    }
}

bool mw_local_model_solve(MwLocalModel *model, double needed, double enough, double budget,
                          MwError *err)
{
    enum { MOST_ROUNDS = 30, SWEEPS = 3 };
    memset(model->room, 0, model->count * sizeof *model->room);
    for (size_t round = 0; round < MOST_ROUNDS && model->work < model->limit; round++) {
        double first = sweep(model, true), steepest = first;
        model->working = NULL;
        double goal = model->work < budget ? enough : fmax(needed, enough);
        if ((model->is_exact = first <= enough) || first <= goal)
            break;
        for (int k = 0; k < SWEEPS && steepest > goal; k++) {
            if (!mw_interrupt_check(err))
                return false;
            steepest = sweep(model, false);
        }
        if (steepest <= goal || steepest < first / 8)
            continue;
        Face face = find_face(model);
        if (!conjugate_gradients(model, &face, fmax(goal / 2, steepest / 100), 4 + 2 * round, err))
            return false;
        search(model, &face);
    }
    return true;
}
