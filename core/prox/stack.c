#include "core/prox/stack.h"

#include "core/base/interrupt.h"
#include "core/linalg/sparse_pattern.h"
#include "core/prox/algebra.h"
#include "core/prox/functions.h"

static bool is_small_fit(const MwSummand *term)
{
    enum { MOST_ROWS = 256 };
    return term->map && term->f->kind == &mw_sqdist_kind && term->map->rows <= MOST_ROWS;
}

/* A term's factor goes into its rows, as a root. */
static void add_rows(const MwSummand *term, size_t top, MwTriplets *entries, double *b)
{
    double root = sqrt(term->scale);
    for (size_t j = 0; j < term->map->cols; j++) {
        MwLine column = mw_map_column(term->map, j);
        for (size_t k = 0; k < column.count; k++)
            mw_triplets_add(entries, top + (column.index ? column.index[k] : k), j,
                            root * column.value[k]);
    }
    for (size_t i = 0; i < term->map->rows; i++)
        b[top + i] = root * mw_data_at(term->f->a, i);
}

static MwMap *stack_rows(const MwSummands *terms, size_t count, MwMatrix b, size_t n, MwError *err)
{
    MwTriplets entries;
    if (!mw_triplets_new(&entries, count, err))
        return NULL;
    for (size_t k = 0, top = 0; k < terms->count && !mw_interrupted; k++)
        if (is_small_fit(&terms->at[k])) {
            add_rows(&terms->at[k], top, &entries, b.data);
            top += terms->at[k].map->rows;
        }
    MwSparse *sparse = mw_triplets_finish(&entries, b.rows, n, err);
    if (!sparse || 4 * mw_sparse_count(sparse) < b.rows * n)
        return sparse ? mw_map_new((MwMatrix){0}, sparse, err) : NULL;
    MwMatrix dense;
    bool ok = mw_sparse_to_matrix(sparse, &dense, err);
    mw_sparse_release(sparse);
    return ok ? mw_map_new(dense, NULL, err) : NULL;
}

static MwConvex *stack_fits(const MwSummands *terms, size_t rows, size_t count, size_t n,
                            MwError *err)
{
    MwData b = {0};
    MwMap *map = mw_matrix_new(&b.entries, rows, 1, err)
                     ? stack_rows(terms, count, b.entries, n, err)
                     : NULL;
    MwConvex *loss =
        map && mw_interrupt_check(err) ? mw_function_of(&mw_sqdist_kind, b, "b", err) : NULL;
    MwConvex *fit = loss ? mw_convex_compose(loss, map, NULL, err) : NULL;
    if (fit)
        fit->name = "least_squares";
    mw_convex_release(loss);
    mw_map_release(map);
    mw_matrix_release(&b.entries);
    return fit;
}

bool mw_summands_stack(const MwSummands *terms, size_t n, MwConvex **sum, MwError *err)
{
    enum { FEWEST = 100 };
    const MwSummand *end = terms->at + terms->count;
    size_t fits = 0, rows = 0, entries = 0;
    for (const MwSummand *term = terms->at; term < end; term++)
        if (is_small_fit(term)) {
            fits++;
            rows += term->map->rows;
            entries += mw_map_entries(term->map);
        }
    /* Stacking copies each case's matrix, which many of them may share. */
    double most = 2e6 + (double)fits * fmax(256, 4.0 * (double)n);
    if (fits < FEWEST || (double)entries > fmin(most, (double)mw_memory_budget() / 160))
        return true;
    MwConvex *fit = stack_fits(terms, rows, entries, n, err);
    *sum = fit ? mw_convex_new(&mw_sum_kind, err) : NULL;
    *sum = *sum ? mw_convex_extend(*sum, 1, fit, err) : NULL;
    mw_convex_release(fit);
    for (const MwSummand *term = terms->at; *sum && term < end; term++)
        if (!is_small_fit(term))
            *sum = mw_convex_extend(*sum, term->scale, term->whole, err);
    return *sum != NULL;
}
