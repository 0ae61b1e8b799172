#include "core/prox/map.h"

#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/random.h"
#include "core/base/threads.h"
#include "core/linalg/blas.h"
#include "core/linalg/dense.h"
#include "core/linalg/product.h"
#include "core/linalg/sparse_product.h"
#include "core/linalg/vector.h"

static MwMap *wrap(MwMatrix dense, MwSparse *sparse, MwError *err)
{
    MwMap *map = dense.data || sparse ? mw_pool_take(sizeof *map, err) : NULL;
    if (!map) {
        mw_matrix_release(&dense);
        mw_sparse_release(sparse);
        return NULL;
    }
    *map = (MwMap){.owners = 1, .dense = dense, .sparse = sparse, .norm = NAN};
    map->rows = sparse ? sparse->rows : dense.rows;
    map->cols = sparse ? sparse->cols : dense.cols;
    return map;
}

static bool check_finite(const MwMap *map, MwError *err)
{
    return map->sparse ? mw_sparse_check_finite(map->sparse, err)
                       : mw_matrix_check_finite(map->dense, err);
}

/* Tells whether plain sums of squares were in range. */
static bool measure_plainly(MwMap *map)
{
    double least = INFINITY, most = 0, total = 0;
    for (size_t j = 0; j < map->cols && !mw_interrupted; j++) {
        MwLine line = mw_map_column(map, j);
        double squares =
            mw_vector_reduce(mw_vector.dot, mw_vector.sum, line.value, line.value, 0, line.count);
        if (squares < 1e-280 && mw_vector_norm_inf(line.value, line.count) > 0)
            return false;
        map->lengths[j] = sqrt(squares);
        least = squares < least && squares > 0 ? squares : least;
        most = squares > most ? squares : most;
        total += squares;
    }
    map->shortest = sqrt(least);
    map->longest = sqrt(most);
    map->length = sqrt(total);
    return total < 1e300;
}

/* One pass serves for the lengths and, since NaN and Inf show in those, for the check. */
static bool measure(MwMap *map, MwError *err)
{
    if (measure_plainly(map) || mw_interrupted)
        return mw_interrupt_check(err);
    map->shortest = INFINITY;
    map->longest = map->length = 0;
    for (size_t j = 0; j < map->cols; j++) {
        MwLine line = mw_map_column(map, j);
        double length = map->lengths[j] = mw_vector_norm2(line.value, line.count);
        map->shortest = length > 0 ? fmin(map->shortest, length) : map->shortest;
        map->longest = fmax(map->longest, length);
        map->length = hypot(map->length, length);
    }
    return check_finite(map, err);
}

MwMap *mw_map_new(MwMatrix dense, MwSparse *sparse, MwError *err)
{
    MwMap *map = wrap(dense, sparse, err);
    if (!map)
        return NULL;
    if (!map->rows || !map->cols)
        mw_error_set(err, "the %zu×%zu matrix is empty", map->rows, map->cols);
    else if ((map->lengths = mw_buffer_new(map->cols, err)) && measure(map, err))
        return map;
    mw_map_release(map);
    return NULL;
}

void mw_map_release(MwMap *map)
{
    if (!map || --map->owners)
        return;
    mw_matrix_release(&map->dense);
    mw_sparse_release(map->sparse);
    mw_map_release(map->transposed);
    mw_map_release(map->root);
    mw_matrix_release(&map->gram[0]);
    mw_matrix_release(&map->gram[1]);
    mw_coarse_free(map->coarse);
    mw_buffer_release(map->lengths);
    mw_pool_give(map, sizeof *map);
}

static bool is_mostly_zero(const double *x, size_t n)
{
    size_t used = 0;
    for (size_t j = 0; j < n; j++)
        used += x[j] != 0;
    return 2 * used < n;
}

void mw_map_times(const MwMap *map, const double *x, double *y)
{
    if (is_mostly_zero(x, map->cols)) {
        memset(y, 0, map->rows * sizeof *y);
        for (size_t j = 0; j < map->cols; j++)
            if (x[j] != 0)
                mw_line_add(y, x[j], mw_map_column(map, j));
    } else if (map->by_rows) {
        mw_sparse_transposed_times(map->transposed->sparse, x, y);
    } else if (map->sparse) {
        mw_sparse_times(map->sparse, x, y);
    } else {
        mw_matrix_times(map->dense, x, y);
    }
}

void mw_map_transposed_times(const MwMap *map, const double *x, double *y)
{
    if (map->by_rows)
        mw_sparse_times(map->transposed->sparse, x, y);
    else if (map->sparse)
        mw_sparse_transposed_times(map->sparse, x, y);
    else
        mw_matrix_transposed_times(map->dense, x, y);
}

/* The longer side is cut into a fixed number of parts, so threads do not show in the result. Each
 * part gives a run of one product, and a term of the other. */
bool mw_map_times_both(const MwMap *map, const double *x, double *y, const double *u, double *v,
                       MwError *err)
{
    enum { MOST_PARTS = 16, SHORTEST_PART = 2048 };
    size_t rows = map->rows, cols = map->cols;
    size_t longer = mw_size_max(rows, cols), shorter = mw_size_min(rows, cols);
    size_t parts = mw_size_min(MOST_PARTS, (longer + SHORTEST_PART - 1) / SHORTEST_PART);
    double *terms = mw_buffer_new(parts * shorter, err), *sum = rows > cols ? v : y;
    if (!terms)
        return false;
#pragma omp parallel for num_threads(mw_threads_for(0.15 * (double)(rows * cols)))
    for (size_t k = 0; k < parts; k++) {
        size_t first = longer * k / parts, count = longer * (k + 1) / parts - first;
        MwBlock whole = mw_block_of(map->dense);
        if (rows > cols)
            mw_proximal.times_both(mw_block_part(whole, first, 0, count, cols), x, y + first,
                                   u + first, terms + k * shorter);
        else
            mw_proximal.times_both(mw_block_part(whole, 0, first, rows, count), x + first,
                                   terms + k * shorter, u, v + first);
    }
    memcpy(sum, terms, shorter * sizeof *sum);
    for (size_t k = 1; k < parts; k++)
        mw_vector_axpy(sum, 1, terms + k * shorter, shorter);
    mw_buffer_release(terms);
    return true;
}

/* A product jumps about in one of its vectors, which had better fit in a near cache. Otherwise long
 * columns are faster than short rows. */
bool mw_map_adopt_transpose(MwMap *map, MwSparse *transpose, MwError *err)
{
    enum { CACHED_ROWS = 100000 };
    map->transposed = wrap((MwMatrix){0}, transpose, err);
    map->has_rows = map->transposed != NULL;
    map->by_rows = map->has_rows && map->rows >= 4 * map->cols && map->rows > CACHED_ROWS;
    return map->has_rows;
}

const MwMap *mw_map_transposed(MwMap *map, MwError *err)
{
    MwMatrix dense = {0};
    if (map->transposed)
        return map->transposed;
    if (map->sparse)
        map->transposed = wrap(dense, mw_sparse_transpose(map->sparse, err), err);
    else if (mw_matrix_transpose(map->dense, &dense, err))
        map->transposed = wrap(dense, NULL, err);
    return map->transposed;
}

/* A smaller matrix stays in a near cache, and a narrow one costs less than its vectors do. Uneven
 * columns tend to end in a factorisation, too soon for the copy to pay unless it is large. */
bool mw_map_suits_coarse(const MwMap *map)
{
    enum { FEWEST_ENTRIES = 1 << 20, FEWEST_LINES = 32 };
    size_t fewest = mw_map_is_uneven(map, 30) ? 4 * FEWEST_ENTRIES : FEWEST_ENTRIES;
    return !map->sparse && mw_map_entries(map) >= fewest &&
           mw_size_min(map->rows, map->cols) >= FEWEST_LINES && map->shortest > 1e-10 &&
           map->longest < 1e10;
}

bool mw_map_make_coarse(MwMap *map, const double *x, double *y, MwError *err)
{
    MwCoarse *fresh = NULL;
    if (!map->coarse && !(fresh = mw_coarse_new(map->rows, map->cols, err)))
        return false;
    for (size_t j = 0; j < map->cols && !mw_interrupted; j++) {
        y[j] = mw_line_dot(mw_map_column(map, j), x);
        if (fresh)
            mw_coarse_set(fresh, j, mw_matrix_column(map->dense, j));
    }
    bool ok = mw_interrupt_check(err);
    if (fresh)
        map->coarse = MW_KEEP_IF(ok, fresh, mw_coarse_free);
    return ok;
}

/* Single precision has a short range, so x goes in with a largest entry of 1. */
void mw_map_coarse_times(const MwMap *map, bool transposed, const double *x, double *y,
                         double *room)
{
    size_t in = transposed ? map->rows : map->cols, out = transposed ? map->cols : map->rows;
    double size = fmax(mw_vector_norm_inf(x, in), DBL_MIN);
    mw_vector_scale(room, 1 / size, x, in);
    (transposed ? mw_coarse_transposed_times : mw_coarse_times)(map->coarse, room, y);
    mw_vector_scale(y, size, y, out);
}

void mw_map_times_sizes(const MwMap *map, const double *x, double *y)
{
    memset(y, 0, map->rows * sizeof *y);
    for (size_t j = 0; j < map->cols; j++) {
        MwLine line = mw_map_column(map, j);
        for (size_t k = 0; x[j] != 0 && k < line.count; k++)
            y[line.index ? line.index[k] : k] += fabs(line.value[k] * x[j]);
    }
}

bool mw_map_is_symmetric(const MwMap *map)
{
    return map->sparse ? mw_sparse_is_symmetric(map->sparse)
                       : mw_matrix_is_symmetric(map->dense, 0);
}

bool mw_add_outer_products(MwBlock h, double weight, const MwSparse *s, MwError *err)
{
    for (size_t j = 0; j < s->cols && !mw_interrupted; j++)
        mw_line_add_outer(h, weight, mw_sparse_line(s, j));
    return mw_interrupt_check(err);
}

static bool sparse_gram(MwMap *map, bool outer, MwMatrix *gram, MwError *err)
{
    const MwMap *turned = mw_map_transposed(map, err);
    if (!turned)
        return false;
    MwSparse *product = outer ? mw_sparse_multiply(map->sparse, turned->sparse, err)
                              : mw_sparse_multiply(turned->sparse, map->sparse, err);
    bool ok = product && mw_sparse_to_matrix(product, gram, err);
    mw_sparse_release(product);
    return ok;
}

const MwMatrix *mw_map_gram(MwMap *map, bool outer, MwError *err)
{
    MwMatrix *gram = &map->gram[outer];
    size_t n = outer ? map->rows : map->cols;
    if (gram->data)
        return gram;
    bool ok = map->sparse ? sparse_gram(map, outer, gram, err)
                          : mw_matrix_filled(gram, n, n, 0, err) &&
                                mw_blas_syrk(1, mw_block_of(map->dense), !outer, 0,
                                             mw_block_of(*gram), err);
    if (ok && !map->sparse)
        mw_matrix_mirror_lower(*gram);
    return mw_matrix_keep_if(ok && mw_interrupt_check(err), gram) ? gram : NULL;
}

/* A pivot is the length of what a column adds to those before it. */
static bool factorise_soundly(MwMatrix gram, MwMatrix *lower, bool *sound, MwError *err)
{
    const double least_share = 1e-3;
    if (!mw_matrix_triangle(gram, false, 0, lower, err) ||
        !mw_blas_cholesky(mw_block_of(*lower), sound, err))
        return false;
    for (size_t j = 0; *sound && j < gram.cols; j++)
        *sound = mw_matrix_column(*lower, j)[j] > least_share * sqrt(mw_matrix_column(gram, j)[j]);
    return true;
}

bool mw_map_root(MwMap *map, MwMap **root, MwError *err)
{
    if ((*root = map->root) || !(map->shortest > 1e-100 && map->longest < 1e100))
        return true;
    const MwMatrix *gram = mw_map_gram(map, false, err);
    MwMatrix lower = {0}, upper = {0};
    bool sound = false, ok = gram && factorise_soundly(*gram, &lower, &sound, err);
    if (ok && sound)
        ok = mw_matrix_transpose(lower, &upper, err) &&
             (*root = map->root = wrap(upper, NULL, err)) != NULL;
    if (*root)
        map->root->gram[0] = mw_matrix_share(*gram);
    mw_matrix_release(&lower);
    return ok;
}

bool mw_map_solve_transposed(const MwMap *root, double *x, MwError *err)
{
    return mw_blas_triangular_solve(mw_block_of(root->dense),
                                    MW_TRIANGLE_UPPER | MW_TRIANGLE_TRANSPOSED,
                                    mw_block(x, root->rows, 1), err);
}

bool mw_map_dense(const MwMap *map, MwMatrix *dense, MwError *err)
{
    if (map->sparse)
        return mw_sparse_to_matrix(map->sparse, dense, err);
    *dense = mw_matrix_share(map->dense);
    return true;
}

/* The power method, from a fixed start so that runs repeat. */
static bool estimate_norm(const MwMap *map, double *x, double *y, double *norm, MwError *err)
{
    enum { FEWEST = 10, MOST = 100 };
    MwRandom random;
    mw_random_seed(&random, 1);
    for (size_t j = 0; j < map->cols; j++)
        x[j] = mw_random_uniform(&random) - 0.4;
    *norm = mw_vector_norm2(x, map->cols);
    for (int k = 0; *norm > 0 && k < MOST; k++) {
        double before = *norm;
        mw_vector_scale(x, 1 / before, x, map->cols);
        mw_map_times(map, x, y);
        double length = mw_vector_norm2(y, map->rows);
        mw_vector_scale(y, length > 0 ? 1 / length : 0, y, map->rows);
        mw_map_transposed_times(map, y, x);
        *norm = mw_vector_norm2(x, map->cols);
        if (!mw_interrupt_check(err))
            return false;
        if (k >= FEWEST && *norm <= before * (1 + 5e-4))
            break;
    }
    return true;
}

bool mw_map_norm(MwMap *map, double *norm, MwError *err)
{
    if (isnan(map->norm)) {
        double *room = mw_alloc(map->rows + map->cols, sizeof *room, err);
        bool ok = room && estimate_norm(map, room, room + map->cols, norm, err);
        mw_free(room);
        if (!ok)
            return false;
        map->norm = fmin(1.05 * *norm, map->length);
    }
    *norm = map->norm;
    return true;
}
