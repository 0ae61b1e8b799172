/* Halfspaces, hyperplanes and affine sets. A projection from far away is off by the rounding of the
 * large numbers that cancelled, so it is repeated until it no longer shortens the point by much. */
#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/number.h"
#include "core/linalg/blas.h"
#include "core/linalg/decompose.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/prox/algebra.h"
#include "core/prox/prox_kernels.h"
#include "core/prox/sets.h"
#include "core/prox/system.h"

enum { SET = MW_IS_SET | MW_IS_NONNEGATIVE, MOST_REPEATS = 48 };

static bool is_settled(const double *p, size_t n, double moved)
{
    enum { SAMPLE = 64 }; /* Mostly the first few entries tell. */
    return (n > SAMPLE && !(moved > 16 * mw_vector_norm_inf(p, SAMPLE))) ||
           !(moved > 16 * mw_vector_norm2(p, n));
}

/* --- One equation a'x = `number`, where a has the length `length`. --- */

/* The multiple of a by which x lies beyond the plane. */
static double excess_of(const MwConvex *f, const double *x)
{
    double excess = mw_vector_dot(f->a.data, x, f->size) - f->number;
    return f->length > 0 ? excess / (f->length * f->length) : 0;
}

static void project_on_plane(const MwConvex *f, MwPoint x, double excess, double *p)
{
    mw_proximal.mix(p, 1, x.at, -excess, f->a.data, x.n);
    for (int k = 0; k < MOST_REPEATS && !is_settled(p, x.n, fabs(excess) * f->length); k++) {
        excess = excess_of(f, p);
        mw_proximal.mix(p, 1, p, -excess, f->a.data, x.n);
    }
}

static bool hyperplane_project(const MwConvex *f, MwPoint x, MW_UNUSED double gamma, double *p,
                               MW_UNUSED MwError *err)
{
    project_on_plane(f, x, excess_of(f, x.at), p);
    return true;
}

static bool halfspace_project(const MwConvex *f, MwPoint x, MW_UNUSED double gamma, double *p,
                              MW_UNUSED MwError *err)
{
    double excess = excess_of(f, x.at);
    if (excess > 0)
        project_on_plane(f, x, excess, p);
    else
        memcpy(p, x.at, x.n * sizeof *p);
    return true;
}

const MwConvexKind mw_hyperplane_kind = {
    .name = "hyperplane", .traits = SET, .prox = hyperplane_project};
const MwConvexKind mw_halfspace_kind = {
    .name = "halfspace", .traits = SET, .prox = halfspace_project};

/* A normal is copied only if its products could leave the range of numbers. */
static bool normalise(MwConvex *f, double b, bool equal, MwError *err)
{
    double length = mw_vector_norm2(f->a.data, f->size);
    if (!isfinite(b))
        return mw_fail(err, "b is %s", MW_DIGITS(b));
    if (length == 0)
        return (equal ? b == 0 : b >= 0) ||
               mw_fail(err, "the %s is empty: a is zero, and b is %s", f->name, MW_DIGITS(b));
    f->number = b;
    f->length = length;
    if (length > 1e-6 && length < 1e6)
        return true;
    MwMatrix unit;
    if (!mw_matrix_new(&unit, f->a.rows, f->a.cols, err))
        return false;
    mw_entrywise.run[MW_DIVIDE][MW_RUN_ONE](unit.data, f->a.data, &length, f->size);
    mw_matrix_release(&f->a);
    f->a = unit;
    f->number = b / length;
    f->length = 1;
    return true;
}

MwConvex *mw_set_halfspace(MwData a, double b, bool equal, MwError *err)
{
    MwConvex *f = mw_convex_new(equal ? &mw_hyperplane_kind : &mw_halfspace_kind, err);
    a.is_number = false;
    bool ok = f && mw_convex_hold(f, &f->a, a, "a", false, err) && normalise(f, b, equal, err);
    return mw_convex_keep_if(ok, f);
}

/* --- Several: b has `count` orthonormal rows Q, and the cache c, with Q x = c on the set. Rows
 * that are far from dependent need no Q: then b is the Cholesky factor of AA', there is no
 * cache, and `number` counts the repeats that a projection needs. A system too large for either has
 * no b, and its projection is iterative. --- */

static bool affine_open(const MwConvex *f, MW_UNUSED MwPoint shape, MwConvex **pieces, MwError *err)
{
    return f->b.data || (*pieces = mw_set_equations(f, err)) != NULL;
}

/* move ← p less its projection. `excess` has room for each equation. */
static bool find_move(const MwConvex *f, const double *p, double *excess, double *move,
                      MwError *err)
{
    size_t k = f->b.rows;
    if (f->cache) {
        mw_matrix_times(f->b, p, excess);
        for (size_t i = 0; i < k; i++)
            excess[i] = i < f->count ? excess[i] - ((const double *)f->cache)[i] : 0;
        mw_matrix_transposed_times(f->b, excess, move);
        return true;
    }
    mw_map_times(f->map, p, excess);
    mw_data_mix(excess, 1, excess, -1, f->a, k);
    if (!mw_blas_cholesky_solve(mw_block_of(f->b), mw_block(excess, k, 1), err))
        return false;
    mw_map_transposed_times(f->map, excess, move);
    return true;
}

/* p ← p − A'(AA')⁻¹(Ap − b), by halves of the digits. `room` has an entry for each equation, and
 * then as many as p. *met is false if the equations are still off, as they are if they conflict. */
static bool project_by_system(const MwConvex *f, MwSystem *system, double *p, double *room,
                              bool *met, MwError *err)
{
    size_t k = f->map->rows, n = f->map->cols;
    double before = INFINITY, allowed = 1e-13 * mw_map_typical_gain(f->map);
    double first_length = mw_vector_norm2(p, n);
    for (int repeat = 0; repeat < MOST_REPEATS; repeat++) {
        mw_map_times(f->map, p, room);
        mw_data_mix(room, 1, room, -1, f->a, k);
        double excess = mw_vector_norm2(room, k), length = mw_vector_norm2(p, n);
        *met = excess <= allowed * fmax(length, first_length);
        if (excess <= allowed * length || !(excess < 1e-3 * before))
            break;
        if (!mw_system_solve(system, room, 1e-7, err))
            return false;
        mw_map_transposed_times(f->map, room, room + k);
        mw_vector_axpy(p, -1, room + k, n);
        before = excess;
    }
    return true;
}

/* Short columns, as a network has, leave AA' sparse. */
static bool project_sparsely(const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    MwHessianPart part = {(MwMap *)mw_map_transposed(f->map, err), 1, false};
    bool is_sparse = false, met = false;
    if (!part.map || !mw_hessian_stays_sparse(part, &is_sparse, err))
        return false;
    MwSystem *system = is_sparse ? mw_system_new(f->map->rows, 0, &part, 1, err) : NULL;
    double *room = system ? mw_buffer_new(f->map->rows + x.n, err) : NULL;
    bool ok = !is_sparse || (room && project_by_system(f, system, memcpy(p, x.at, x.n * sizeof *p),
                                                       room, &met, err));
    mw_buffer_release(room);
    mw_system_free(system);
    return ok && (met || mw_convex_prox_by_pieces(f, x, gamma, p, err));
}

static bool affine_project(const MwConvex *f, MwPoint x, double gamma, double *p, MwError *err)
{
    if (!f->b.data)
        return project_sparsely(f, x, gamma, p, err);
    size_t k = f->b.rows;
    double *excess = mw_buffer_new(k + x.n, err);
    if (!excess)
        return false;
    memcpy(p, x.at, x.n * sizeof *p);
    bool ok = true;
    for (int repeat = 0; repeat < MOST_REPEATS && (ok = find_move(f, p, excess, excess + k, err));
         repeat++) {
        mw_vector_axpy(p, -1, excess + k, x.n);
        if (repeat >= f->number && is_settled(p, x.n, mw_vector_norm2(excess + k, x.n)))
            break;
    }
    mw_buffer_release(excess);
    return ok;
}

const MwConvexKind mw_affine_kind = {.name = "affine",
                                     .traits = SET,
                                     .prox = affine_project,
                                     .open = affine_open,
                                     .free_cache = mw_free};

/* Rows of one length, so that a short one is not mistaken for a repeated one. */
static void equilibrate(MwMatrix a, MwMatrix b, double *rhs)
{
    memset(rhs, 0, a.rows * sizeof *rhs);
    for (size_t j = 0; j < a.cols && !mw_interrupted; j++)
        for (size_t i = 0; i < a.rows; i++) {
            double size = fabs(mw_matrix_column(a, j)[i]);
            rhs[i] = size > rhs[i] ? size : rhs[i];
        }
    for (size_t i = 0; i < a.rows; i++)
        rhs[i] = rhs[i] > 0 ? rhs[i] : 1;
    for (size_t j = 0; j < a.cols && !mw_interrupted; j++)
        for (size_t i = 0; i < a.rows; i++)
            mw_matrix_column(a, j)[i] /= rhs[i];
    for (size_t i = 0; i < a.rows; i++)
        rhs[i] = mw_data_at(b, i) / rhs[i];
}

/* From A = U S Q. What U cannot reach of the right-hand side is a contradiction. */
static bool find_offsets(MwConvex *f, MwMatrix u, const double *values, double *rhs, MwError *err)
{
    double *offsets = f->cache = mw_alloc(u.cols, sizeof *offsets, err);
    double least = values[0] * 4 * DBL_EPSILON * (double)mw_size_max(u.rows, f->size);
    double whole = mw_vector_norm2(rhs, u.rows);
    if (!offsets)
        return false;
    for (; f->count < u.cols && values[f->count] > least; f->count++) {
        double along = mw_vector_dot(mw_matrix_column(u, f->count), rhs, u.rows);
        mw_vector_axpy(rhs, -along, mw_matrix_column(u, f->count), u.rows);
        offsets[f->count] = along / values[f->count];
    }
    return mw_vector_norm2(rhs, u.rows) <= 1e-9 * whole ||
           mw_fail(err, "the affine set is empty: its equations contradict each other");
}

static bool is_identity(MwMatrix lower)
{
    for (size_t j = 0; j < lower.cols; j++)
        for (size_t i = j; i < lower.rows; i++)
            if (!(fabs(mw_matrix_column(lower, j)[i] - (i == j)) <= 16 * DBL_EPSILON))
                return false;
    return true;
}

/* Q = L⁻¹A, for the Cholesky factor L of AA', twice over. It is many times faster than the singular
 * values, and *sound tells whether the first round was good enough for the second to mend it. */
static bool orthonormalise_by_gram(MwMatrix a, double *rhs, bool *sound, MwError *err)
{
    MwMatrix l = {0};
    bool ok = mw_matrix_new(&l, a.rows, a.rows, err);
    *sound = true;
    for (int round = 0; ok && *sound && round < 2; round++) {
        ok = mw_blas_syrk(1, mw_block_of(a), false, 0, mw_block_of(l), err);
        if (ok && is_identity(l))
            break;
        ok = ok && mw_blas_cholesky(mw_block_of(l), sound, err);
        for (size_t i = 0; ok && *sound && round && i < l.rows; i++)
            *sound = fabs(l.data[i + i * l.rows] - 1) < 1e-4;
        if (ok && *sound)
            ok = mw_blas_triangular_solve(mw_block_of(l), MW_TRIANGLE_LOWER, mw_block_of(a), err) &&
                 mw_blas_triangular_solve(mw_block_of(l), MW_TRIANGLE_LOWER,
                                          mw_block(rhs, l.rows, 1), err);
    }
    mw_matrix_release(&l);
    return ok;
}

/* About 1 over the least eigenvalue of AA', for rows of length 1, by inverse iteration with the
 * factor l. `lengths` has the rows' own lengths, and then room for as many numbers. */
static bool find_growth(MwMatrix l, double *lengths, double most, double *growth, MwError *err)
{
    enum { STEPS = 8 };
    size_t k = l.rows;
    double *v = lengths + k;
    for (size_t i = 0; i < k; i++)
        v[i] = sin((double)((i + 1) * (i + 1)));
    *growth = 0;
    for (int step = 0; *growth <= most && step < STEPS; step++) {
        double before = mw_vector_norm2(v, k);
        for (size_t i = 0; i < k; i++)
            v[i] *= lengths[i];
        if (!mw_blas_cholesky_solve(mw_block_of(l), mw_block(v, k, 1), err))
            return false;
        for (size_t i = 0; i < k; i++)
            v[i] *= lengths[i];
        *growth = mw_vector_norm2(v, k) / before;
    }
    return true;
}

/* Whether this combination of the equations is 0 = 0. */
static bool is_redundancy(const MwConvex *f, const double *mix, const double *lengths, double *room)
{
    size_t k = f->map->rows;
    double excess = 0, squares = 0;
    for (size_t i = 0; i < k; i++) {
        excess += mix[i] * mw_data_at(f->a, i);
        squares += pow(mw_data_at(f->a, i) / lengths[i], 2);
    }
    mw_map_transposed_times(f->map, mix, room);
    return mw_vector_norm2(room, f->size) <= 1e-13 && fabs(excess) <= 1e-12 * sqrt(squares) &&
           isfinite(squares);
}

/* Where a few equations follow from the others, as one of a transport problem's does, the null
 * space of AA' is given the eigenvalue 1. That changes no projection. *filled tells whether b is
 * that matrix. */
static bool fill_null_space(MwConvex *f, const MwMatrix *gram, const double *lengths, bool *filled,
                            MwError *err)
{
    enum { MOST_REDUNDANT = 16 };
    size_t k = gram->rows;
    MwMatrix values = {0}, null = {0};
    double *room = mw_buffer_new(f->size, err);
    for (size_t j = 0; j < k; j++)
        for (size_t i = j; i < k; i++)
            f->b.data[i + j * k] = (i == j) - gram->data[i + j * k] / lengths[i] / lengths[j];
    bool ok = room && mw_matrix_eigen_above(f->b, 1 - 1e-12, &values, &null, err);
    *filled = ok && null.cols > 0 && null.cols <= MOST_REDUNDANT;
    for (size_t c = 0; *filled && c < null.cols; c++) {
        double *u = mw_matrix_column(null, c);
        mw_entrywise.run[MW_DIVIDE][MW_RUN_RUN](u, u, lengths, k);
        *filled = is_redundancy(f, u, lengths, room);
        for (size_t i = 0; i < k; i++)
            u[i] *= lengths[i] * lengths[i];
    }
    memcpy(f->b.data, gram->data, k * k * sizeof *gram->data);
    ok = ok && (!*filled || mw_blas_syrk(1, mw_block_of(null), false, 1, mw_block_of(f->b), err));
    mw_buffer_release(room);
    mw_matrix_release(&values);
    mw_matrix_release(&null);
    return ok;
}

/* A factor that loses a few digits serves a sparse matrix, whose Q would be dense. Each projection
 * is then made twice. */
static bool factorise_soundly(MwConvex *f, double *lengths, bool *sound, MwError *err)
{
    const double harmless = 20, most = f->map->sparse ? 1e5 : harmless;
    double growth = INFINITY;
    bool ok = mw_blas_cholesky(mw_block_of(f->b), sound, err) &&
              (!*sound || find_growth(f->b, lengths, most, &growth, err));
    *sound = growth <= most;
    f->number = *sound && growth > harmless;
    return ok;
}

/* Leaves b unset unless the factor is as accurate as Q would be. */
static bool try_factor(MwConvex *f, MwError *err)
{
    size_t k = f->map->rows;
    const MwMatrix *gram = mw_map_gram(f->map, true, err);
    double *lengths = gram ? mw_alloc(2 * k, sizeof *lengths, err) : NULL;
    if (!lengths)
        return false;
    bool sound = true;
    for (size_t i = 0; i < k; i++) {
        lengths[i] = sqrt(gram->data[i + i * k]);
        sound &= lengths[i] > 1e-30 && lengths[i] < 1e30;
    }
    f->b = mw_matrix_share(*gram);
    bool may_fill =
        sound && (f->map->sparse || 8 * k <= f->size); /* Eigenvalues then cost little beside Q. */
    bool ok = !sound || (mw_matrix_own(&f->b, err) && factorise_soundly(f, lengths, &sound, err));
    if (ok && !sound && may_fill)
        ok = fill_null_space(f, gram, lengths, &sound, err) &&
             (!sound || factorise_soundly(f, lengths, &sound, err));
    if (!sound)
        mw_matrix_release(&f->b);
    mw_free(lengths);
    return ok;
}

static bool copy_rows(const MwConvex *f, MwMatrix *a, double *rhs, MwError *err)
{
    mw_matrix_release(a);
    if (!mw_map_dense(f->map, a, err) || !mw_matrix_own(a, err))
        return false;
    equilibrate(*a, f->a, rhs);
    return mw_interrupt_check(err);
}

static bool orthonormalise(MwConvex *f, MwError *err)
{
    bool is_wide = f->map->rows >= 32 && f->map->rows < f->map->cols;
    if (is_wide && !try_factor(f, err))
        return false;
    if (f->b.data)
        return true;
    MwMatrix a = {0}, values = {0}, u = {0};
    double *rhs = mw_alloc(f->map->rows, sizeof *rhs, err);
    bool ok = rhs != NULL, sound = false;
    if (ok && is_wide)
        ok = copy_rows(f, &a, rhs, err) && orthonormalise_by_gram(a, rhs, &sound, err);
    if (ok && sound) {
        f->b = a;
        f->count = a.rows;
        f->cache = rhs;
        return true;
    }
    ok = ok && copy_rows(f, &a, rhs, err);
    ok = ok && mw_matrix_svd(a, false, &values, &u, &f->b, err) &&
         find_offsets(f, u, values.data, rhs, err);
    mw_matrix_release(&a);
    mw_matrix_release(&values);
    mw_matrix_release(&u);
    mw_free(rhs);
    return ok;
}

MwConvex *mw_set_affine(MwMap *A, MwData b, MwError *err)
{
    MwConvex *f = mw_convex_new(&mw_affine_kind, err);
    if (!f)
        return NULL;
    f->map = mw_map_share(A);
    f->size = A->rows;
    bool ok = mw_convex_hold(f, &f->a, b, "b", false, err);
    f->size = A->cols;
    f->rows = 0;
    double work = (double)A->rows * (double)A->cols * (double)mw_size_min(A->rows, A->cols);
    bool is_large = A->sparse && work > 1e9;
    return mw_convex_keep_if(ok && (is_large || orthonormalise(f, err)), f);
}

MwConvex *mw_set_equations(const MwConvex *affine, MwError *err)
{
    MwData b = {affine->a, affine->a.rows * affine->a.cols == 1};
    MwConvex *point = mw_set_box(b, b, err);
    MwConvex *f = point ? mw_convex_compose(point, affine->map, NULL, err) : NULL;
    mw_convex_release(point);
    if (f)
        f->name = affine->name;
    return f;
}
