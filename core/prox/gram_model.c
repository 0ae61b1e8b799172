#include "core/prox/gram_model.h"

#include <string.h>

#include "core/prox/weighted_gram.h"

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

double mw_gram_model_cost(const MwLocalModel *m, double entries, bool is_first)
{
    enum { SWEEPS = 50, MOST_COLUMNS = 2000 };
    double count = (double)m->count;
    double sweep = count * count / (m->map->sparse ? SPARSE_WEIGHT : 1);
    if (!(4 * sweep < entries) || count > MOST_COLUMNS)
        return INFINITY;
    double finding_rows = (is_first && !m->map->has_rows ? 6 : 1) * (double)mw_map_entries(m->map);
    double forming =
        m->map->sparse ? finding_rows + entries + count_pairs(m) : entries * (2 + count / 8);
    return forming + SWEEPS * sweep;
}

bool mw_gram_model_solve(MwLocalModel *m, double enough, MwError *err)
{
    size_t n = m->count;
    MwMap gram = {.rows = n, .cols = n};
    double *slope = mw_alloc(2 * n, sizeof *slope, err);
    MwWeighted set = {m->map, m->columns, n, m->weights, m->weight};
    bool ok = slope && mw_weighted_gram(set, &gram.dense, err);
    if (ok) {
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
