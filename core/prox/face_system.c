/* By conjugate gradients while they are cheap, and otherwise by Cholesky's factors of the smaller
 * of αI + NN' and αI + N'N. The latter serves through d = (r − N(αI + N'N)⁻¹N'r)/α. A narrow
 * band is always factorised, and the system of a large network goes to ladder.h. */
#include "core/prox/face_system.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/blas.h"
#include "core/linalg/conjugate_gradients.h"
#include "core/linalg/product.h"
#include "core/linalg/sparse_product.h"
#include "core/prox/band.h"
#include "core/prox/ladder.h"

enum { LARGEST_ORDER = 6000, PANEL = 256 };

/* y ← y + a·(column k of N) */
static void add_face(const MwFaceSystem *s, size_t k, double a, double *y)
{
    MwLine face = mw_sparse_line(s->faces, k);
    for (size_t e = 0; e < face.count; e++)
        mw_line_add(y, a * face.value[e], mw_map_column(s->lines, face.index[e]));
}

static double dot_face(const MwFaceSystem *s, size_t k, const double *x)
{
    MwLine face = mw_sparse_line(s->faces, k);
    double sum = 0;
    for (size_t e = 0; e < face.count; e++)
        sum += face.value[e] * mw_line_dot(mw_map_column(s->lines, face.index[e]), x);
    return sum;
}

/* Those of L that make up N, about. */
static double entries_read(const MwFaceSystem *s)
{
    return (double)mw_sparse_count(s->faces) * (double)mw_map_entries(s->lines) /
           (double)s->lines->cols;
}

/* --- Conjugate gradients --- */

/* The columns that make up a face are taken to be orthogonal. */
static void find_diagonal(const MwFaceSystem *s, double *diagonal)
{
    const MwSparse *b = s->faces;
    for (size_t i = 0; i < s->lines->rows; i++)
        diagonal[i] = s->alpha;
    for (size_t e = 0; e < mw_sparse_count(b) && !mw_interrupted; e++) {
        MwLine line = mw_map_column(s->lines, b->row[e]);
        double weight = b->value[e] * b->value[e];
        if (!line.index)
            mw_proximal.weighted_axpy(diagonal, weight, line.value, line.value, line.count);
        for (size_t k = 0; line.index && k < line.count; k++)
            diagonal[line.index[k]] += weight * line.value[k] * line.value[k];
    }
}

static double nanoseconds_of_product(const MwFaceSystem *s)
{
    return (s->lines->sparse ? 2.5 : 0.25) * entries_read(s) + (double)s->lines->rows;
}

/* Each column is used twice while it is in the cache, so this reads them once. */
static bool multiply(const void *context, const double *x, double *y, MwError *err)
{
    const MwFaceSystem *s = context;
    s->habits->nanoseconds += nanoseconds_of_product(s);
    mw_vector_scale(y, s->alpha, x, s->lines->rows);
    for (size_t k = 0; k < s->faces->cols && !mw_interrupted; k++)
        add_face(s, k, dot_face(s, k, x), y);
    return mw_interrupt_check(err);
}

static bool iterate(const MwFaceSystem *s, size_t most_steps, double *r, bool *met, MwError *err)
{
    size_t n = s->lines->rows;
    double *room = mw_alloc_aligned(6 * n, sizeof *room, err);
    if (!room)
        return false;
    double *d = memcpy(room + 5 * n, r, n * sizeof *r);
    find_diagonal(s, room);
    MwDefiniteSystem definite = {multiply, s, n, room, s->tolerance, most_steps};
    bool ok = mw_gradients_solve(&definite, d, met, err);
    if (ok && (*met || most_steps == SIZE_MAX))
        memcpy(r, d, n * sizeof *r);
    mw_free(room);
    return ok;
}

/* --- Factors --- */

static void fill_panel(const MwFaceSystem *s, size_t first, MwBlock panel)
{
    memset(panel.data, 0, panel.rows * panel.cols * sizeof *panel.data);
    for (size_t k = 0; k < panel.cols && !mw_interrupted; k++)
        add_face(s, first + k, 1, panel.data + k * panel.rows);
}

/* NN' a panel at a time, or N'N at once. */
static bool form_from_columns(const MwFaceSystem *s, MwBlock h, bool inner, MwError *err)
{
    size_t rows = s->lines->rows, count = s->faces->cols, width = inner ? count : PANEL;
    double *room = mw_buffer_new(rows * width, err);
    bool ok = room != NULL;
    for (size_t first = 0; ok && first < count; first += width) {
        MwBlock panel = mw_block(room, rows, mw_size_min(width, count - first));
        fill_panel(s, first, panel);
        ok = mw_blas_syrk(1, panel, inner, first > 0, h, err);
    }
    mw_buffer_release(room);
    return ok;
}

/* The cost of forming it from a sparse N, beside that of panels. */
static double sparse_share(const MwFaceSystem *s)
{
    double density = entries_read(s) / (double)s->lines->rows / (double)s->faces->cols;
    return s->lines->sparse ? 64 * density * density : INFINITY;
}

static bool form_from_sparse(const MwFaceSystem *s, MwBlock h, bool inner, MwError *err)
{
    MwSparse *n = mw_sparse_multiply(s->lines->sparse, s->faces, err);
    MwSparse *turned = n && inner ? mw_sparse_transpose(n, err) : NULL;
    const MwSparse *columns = inner ? turned : n;
    bool ok = columns && mw_vector_clear(h.data, h.rows * h.cols, err) &&
              mw_add_outer_products(h, 1, columns, err);
    mw_sparse_release(n);
    mw_sparse_release(turned);
    return ok;
}

/* N'N = B'(L'L)B, where L'L is made once. */
static bool form_from_gram(const MwFaceSystem *s, MwBlock h, MwError *err)
{
    const MwMatrix *gram = mw_map_gram(s->lines, false, err);
    s->habits->has_gram = true;
    double *column = gram ? mw_buffer_new(gram->rows, err) : NULL;
    for (size_t k = 0; column && k < h.cols && !mw_interrupted; k++) {
        MwLine face = mw_sparse_line(s->faces, k);
        memset(column, 0, gram->rows * sizeof *column);
        for (size_t e = 0; e < face.count; e++)
            mw_vector_axpy(column, face.value[e], mw_matrix_column(*gram, face.index[e]),
                           gram->rows);
        for (size_t i = k; i < h.rows; i++)
            h.data[i + k * h.stride] = mw_line_dot(mw_sparse_line(s->faces, i), column);
    }
    mw_buffer_release(column);
    return column && mw_interrupt_check(err);
}

/* The whole of L'L pays where the faces use a fair part of it, step after step. */
static bool uses_gram(const MwFaceSystem *s)
{
    const MwMap *l = s->lines;
    return l->cols <= mw_size_min(l->rows, LARGEST_ORDER) &&
           (s->habits->has_gram || 3 * s->faces->cols > l->cols);
}

static bool substitute(const MwFaceSystem *s, MwBlock factor, bool inner, double *r, MwError *err)
{
    size_t n = s->lines->rows, count = s->faces->cols;
    if (!inner)
        return mw_blas_cholesky_solve(factor, mw_block(r, n, 1), err);
    size_t m = s->lines->cols;
    double *along = mw_alloc(count + m, sizeof *along, err);
    if (!along)
        return false;
    /* Faces may share columns of L, so each of those is read once, by way of `by_column`. */
    double *by_column = along + count;
    for (size_t e = 0; e < mw_sparse_count(s->faces); e++)
        if (by_column[s->faces->row[e]] == 0)
            by_column[s->faces->row[e]] = mw_line_dot(mw_map_column(s->lines, s->faces->row[e]), r);
    mw_sparse_transposed_times(s->faces, by_column, along);
    bool ok = mw_blas_cholesky_solve(factor, mw_block(along, count, 1), err);
    mw_sparse_times(s->faces, along, by_column);
    for (size_t j = 0; ok && j < m; j++)
        if (by_column[j] != 0)
            mw_line_add(r, -by_column[j], mw_map_column(s->lines, j));
    mw_vector_scale(r, 1 / s->alpha, r, n);
    mw_free(along);
    return ok;
}

static bool factorise(const MwFaceSystem *s, double *r, bool *definite, MwError *err)
{
    bool inner = s->faces->cols < s->lines->rows;
    size_t order = inner ? s->faces->cols : s->lines->rows;
    double *room = mw_buffer_new(order * order, err);
    MwBlock h = mw_block(room, order, order);
    bool ok = room && (sparse_share(s) < 1     ? form_from_sparse(s, h, inner, err)
                       : inner && uses_gram(s) ? form_from_gram(s, h, err)
                                               : form_from_columns(s, h, inner, err));
    for (size_t i = 0; ok && i < order; i++)
        room[i + i * order] += s->alpha + 1e-14 * room[i + i * order];
    ok =
        ok && mw_blas_cholesky(h, definite, err) && (!*definite || substitute(s, h, inner, r, err));
    mw_buffer_release(room);
    return ok;
}

static double nanoseconds_of_factors(const MwFaceSystem *s)
{
    double rows = (double)s->lines->rows, count = (double)s->faces->cols, order = fmin(rows, count);
    double forming = sparse_share(s) < 1 ? 30 * order + sparse_share(s) * rows * count / 2
                     : count < rows && uses_gram(s) ? 30 * count
                                                    : rows * count / 2;
    return order * (forming + order * order / 3) / 32;
}

static bool solve_if_banded(const MwFaceSystem *s, double *r, bool *solved, MwError *err)
{
    if (!mw_band_is_narrow(s->lines->sparse))
        return true;
    MwSparse *n = mw_sparse_multiply(s->lines->sparse, s->faces, err);
    *solved = mw_band_is_narrow(n);
    s->habits->nanoseconds += 100 * (double)s->lines->rows + 10 * entries_read(s);
    bool ok = n && (!*solved || mw_band_solve(n, s->alpha, r, err));
    mw_sparse_release(n);
    return ok;
}

/* Short columns leave NN' sparse. */
static bool is_large_network(const MwFaceSystem *s)
{
    enum { SMALLEST_ORDER = 1000, LONGEST_COLUMN = 6 };
    return s->lines->sparse && mw_size_min(s->lines->rows, s->faces->cols) >= SMALLEST_ORDER &&
           entries_read(s) <= LONGEST_COLUMN * (double)s->faces->cols;
}

static bool climb(const MwFaceSystem *s, double *r, MwError *err)
{
    MwSparse *n = mw_sparse_multiply(s->lines->sparse, s->faces, err);
    MwMap *turned = mw_map_new((MwMatrix){0}, n ? mw_sparse_transpose(n, err) : NULL, err);
    mw_sparse_release(n);
    MwHessian h = {s->lines->rows, s->alpha, &(MwHessianPart){turned, 1, false}, .count = 1};
    s->habits->nanoseconds += 20 * entries_read(s);
    bool ok = turned && mw_ladder_solve_once(&h, r, s->tolerance, &s->habits->nanoseconds, err);
    mw_map_release(turned);
    return ok;
}

bool mw_face_system_solve(const MwFaceSystem *system, double *r, MwError *err)
{
    const MwFaceSystem *s = system;
    size_t order = mw_size_min(s->lines->rows, s->faces->cols);
    s->habits->nanoseconds = 0;
    if (!order) {
        mw_vector_scale(r, 1 / s->alpha, r, s->lines->rows);
        return true;
    }
    bool met = false, fits = order <= LARGEST_ORDER;
    if (!solve_if_banded(s, r, &met, err))
        return false;
    if (!met && is_large_network(s))
        return climb(s, r, err);
    double steps = nanoseconds_of_factors(s) / nanoseconds_of_product(s);
    if (fits && !met && steps >= 8 && !s->habits->prefers_factors) {
        if (!iterate(s, (size_t)steps, r, &met, err))
            return false;
        s->habits->prefers_factors = !met;
    }
    s->habits->nanoseconds += fits && !met ? nanoseconds_of_factors(s) : 0;
    if (fits && !met && !factorise(s, r, &met, err))
        return false;
    return met || iterate(s, SIZE_MAX, r, &met, err);
}
