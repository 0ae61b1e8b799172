#include "core/prox/weighted_gram.h"

#include <math.h>

#include "core/base/interrupt.h"
#include "core/linalg/dense.h"

static double weight_of(MwWeighted a, size_t i)
{
    return a.weights ? a.weights[i] : a.weight;
}

static size_t column_of(MwWeighted a, size_t k)
{
    return a.columns ? a.columns[k] : k;
}

/* Each row adds the outer product of its entries in the chosen columns. */
static bool add_sparse_rows(MwWeighted a, MwMatrix gram, MwError *err)
{
    const MwMap *rows = mw_map_transposed(a.map, err);
    double *value =
        rows ? mw_alloc(2 * a.count + 2 + a.map->cols / 2 + 1, sizeof *value, err) : NULL;
    if (!value)
        return false;
    uint32_t *index = (uint32_t *)(value + a.count + 1), *places = index + a.count + 1;
    for (size_t k = 0; k < a.count; k++)
        places[column_of(a, k)] = (uint32_t)k + 1;
    for (size_t i = 0; i < rows->cols && !mw_interrupted; i++) {
        MwLine row = mw_sparse_line(rows->sparse, i);
        size_t count = 0;
        for (size_t e = 0; e < row.count; e++) {
            index[count] = places[row.index[e]] - 1;
            value[count] = row.value[e];
            count += places[row.index[e]] != 0;
        }
        mw_line_add_outer(mw_block_of(gram), weight_of(a, i), (MwLine){value, index, count});
    }
    mw_free(value);
    return true;
}

static bool add_dense_rows(MwWeighted a, MwMatrix gram, MwError *err)
{
    enum { PANEL = 512 };
    double *room = mw_buffer_new(PANEL * a.count, err), roots[PANEL];
    bool ok = room != NULL;
    for (size_t first = 0; ok && first < a.map->rows; first += PANEL) {
        size_t rows = mw_size_min(PANEL, a.map->rows - first);
        for (size_t i = 0; i < rows; i++)
            roots[i] = sqrt(weight_of(a, first + i));
        for (size_t k = 0; k < a.count; k++)
            mw_coarse_kernels.weigh(room + k * rows,
                                    mw_matrix_column(a.map->dense, column_of(a, k)) + first, 0, 1,
                                    roots, NULL, rows);
        ok = mw_blas_syrk(1, mw_block(room, rows, a.count), true, 1, mw_block_of(gram), err);
    }
    mw_buffer_release(room);
    return ok;
}

bool mw_weighted_gram(MwWeighted a, MwMatrix *gram, MwError *err)
{
    if (!mw_matrix_filled(gram, a.count, a.count, 0, err) ||
        !(a.map->sparse ? add_sparse_rows : add_dense_rows)(a, *gram, err))
        return false;
    mw_matrix_mirror_lower(*gram);
    return mw_interrupt_check(err);
}
