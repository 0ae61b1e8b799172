#include "core/prox/gram_model.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/linalg/dense.h"

/* An entry of a sparse column takes as long as this many of a dense one. */
enum { SPARSE_WEIGHT = 6 };

double mw_gram_model_entries(const MwLocalModel *m)
{
    size_t entries = 0;
    for (size_t k = 0; k < m->count; k++)
        entries += mw_map_column(m->map, m->columns[k]).count;
    return (double)entries;
}

/* The pairs of entries that share a row. */
static double count_pairs(const MwLocalModel *m)
{
    size_t rows = m->map->rows;
    memset(m->image, 0, rows * sizeof *m->image);
    for (size_t k = 0; k < m->count; k++) {
        MwLine a = mw_map_column(m->map, m->columns[k]);
        for (size_t e = 0; e < a.count; e++)
            m->image[a.index[e]]++;
    }
    return mw_vector_dot(m->image, m->image, rows) / 2;
}

double mw_gram_model_cost(const MwLocalModel *m)
{
    enum { SWEEPS = 50, MOST_COLUMNS = 2000 };
    double entries = mw_gram_model_entries(m), count = (double)m->count;
    double sweep = count * count / (m->map->sparse ? SPARSE_WEIGHT : 1);
    if (!(4 * sweep < entries) || count > MOST_COLUMNS)
        return INFINITY;
    double finding_rows = (m->map->transposed ? 1 : 5) * (double)mw_map_entries(m->map);
    double forming =
        m->map->sparse ? finding_rows + entries + count_pairs(m) / 2 : entries * (2 + count / 8);
    return forming + SWEEPS * sweep;
}

static double weight_of(const MwLocalModel *m, size_t i)
{
    return m->weights ? m->weights[i] : m->weight;
}

/* Each row adds the outer product of its entries in the model's columns, which ascend. */
static bool add_sparse_rows(const MwLocalModel *m, MwMatrix gram, MwError *err)
{
    const MwMap *rows = mw_map_transposed(m->map, err);
    uint32_t *places = rows ? mw_alloc(m->map->cols + m->count + 1, sizeof *places, err) : NULL;
    if (!places)
        return false;
    uint32_t *index = places + m->map->cols;
    double *value = m->room;
    for (size_t k = 0; k < m->count; k++)
        places[m->columns[k]] = (uint32_t)k + 1;
    for (size_t i = 0; i < rows->cols && !mw_interrupted; i++) {
        MwLine row = mw_sparse_line(rows->sparse, i);
        size_t count = 0;
        for (size_t e = 0; e < row.count; e++) {
            index[count] = places[row.index[e]] - 1;
            value[count] = row.value[e];
            count += places[row.index[e]] != 0;
        }
        mw_line_add_outer(mw_block_of(gram), weight_of(m, i), (MwLine){value, index, count});
    }
    mw_free(places);
    return mw_interrupt_check(err);
}

static bool add_dense_rows(const MwLocalModel *m, MwMatrix gram, MwError *err)
{
    enum { PANEL = 512 };
    double *room = mw_buffer_new(PANEL * m->count, err), roots[PANEL];
    bool ok = room != NULL;
    for (size_t first = 0; ok && first < m->map->rows; first += PANEL) {
        size_t rows = mw_size_min(PANEL, m->map->rows - first);
        for (size_t i = 0; i < rows; i++)
            roots[i] = sqrt(weight_of(m, first + i));
        for (size_t k = 0; k < m->count; k++)
            mw_coarse_kernels.weigh(room + k * rows,
                                    mw_matrix_column(m->map->dense, m->columns[k]) + first, 0, 1,
                                    roots, NULL, rows);
        ok = mw_blas_syrk(1, mw_block(room, rows, m->count), true, 1, mw_block_of(gram), err);
    }
    mw_buffer_release(room);
    return ok;
}

bool mw_gram_model_solve(MwLocalModel *m, double enough, MwError *err)
{
    size_t n = m->count;
    MwMap gram = {.rows = n, .cols = n};
    double *slope = mw_alloc(2 * n, sizeof *slope, err);
    bool ok = slope && mw_matrix_filled(&gram.dense, n, n, 0, err) &&
              (m->map->sparse ? add_sparse_rows : add_dense_rows)(m, gram.dense, err);
    if (ok) {
        mw_matrix_mirror_lower(gram.dense);
        for (size_t k = 0; k < n; k++)
            slope[k] = mw_line_dot(mw_map_column(m->map, m->columns[k]), m->slope);
        MwLocalModel small = *m;
        small.map = &gram;
        small.is_gram = true;
        small.weights = NULL;
        small.weight = 1;
        small.slope = slope;
        small.image = slope + n;
        small.limit = INFINITY;
        ok = mw_local_model_solve(&small, enough, enough, 0, err);
        m->work += (small.work - m->work) / (m->map->sparse ? SPARSE_WEIGHT : 1);
        m->working = NULL;
        m->is_exact = small.is_exact;
    }
    mw_matrix_release(&gram.dense);
    mw_free(slope);
    return ok;
}
