#include "core/prox/hessian.h"

#include "core/base/keep.h"
#include "core/linalg/sparse_pattern.h"
#include "core/linalg/sparse_product.h"
#include "core/prox/functions.h"

static bool part_of(const MwSummand *term, MwHessianPart *part)
{
    *part = (MwHessianPart){term->whole->map, term->scale, !term->map};
    return part->map && mw_summand_is_quadratic(term) && term->f->kind != &mw_linear_kind;
}

size_t mw_hessian_list_parts(const MwSummands *terms, MwHessianPart *parts)
{
    size_t count = 0;
    for (size_t k = 0; k < terms->count; k++)
        count += part_of(&terms->at[k], &parts[count]);
    return count;
}

/* --- By its parts --- */

size_t mw_hessian_room(const MwHessian *h)
{
    size_t rows = 0;
    for (size_t k = 0; k < h->count; k++)
        rows = mw_size_max(rows, h->parts[k].map->rows);
    return h->n + rows;
}

void mw_hessian_hold(const MwConvex *fixed, double *x)
{
    for (size_t k = 0; fixed && k < fixed->count; k++)
        x[fixed->indices[k]] = 0;
}

void mw_hessian_times(const MwHessian *h, const double *x, double *y, double *room)
{
    double *image = room + h->n;
    mw_vector_scale(y, h->alpha, x, h->n);
    for (const MwHessianPart *part = h->parts; part < h->parts + h->count; part++) {
        if (!part->is_symmetric)
            mw_map_times(part->map, x, image);
        mw_map_transposed_times(part->map, part->is_symmetric ? x : image, room);
        mw_vector_axpy(y, part->weight, room, h->n);
    }
    mw_hessian_hold(h->fixed, y);
}

void mw_hessian_diagonal(const MwHessian *h, double *diagonal)
{
    for (size_t j = 0; j < h->n; j++) {
        diagonal[j] = h->alpha;
        for (const MwHessianPart *part = h->parts; part < h->parts + h->count; part++) {
            MwLine line = mw_map_column(part->map, j);
            diagonal[j] += part->weight * (part->is_symmetric
                                               ? mw_map_diagonal(part->map, j)
                                               : mw_vector_dot(line.value, line.value, line.count));
        }
    }
}

/* --- Whole --- */

bool mw_hessian_stays_sparse(MwHessianPart part, bool *stays, MwError *err)
{
    enum { LONGEST_ROW = 7 };
    const MwSparse *k = part.map->sparse;
    *stays = k && (part.is_symmetric || mw_sparse_count(k) <= LONGEST_ROW * k->rows);
    if (!*stays || part.is_symmetric)
        return true;
    uint32_t *lengths = mw_alloc(k->rows, sizeof *lengths, err);
    size_t pairs = 0;
    for (size_t e = 0; lengths && e < mw_sparse_count(k); e++)
        pairs += 2 * (size_t)lengths[k->row[e]]++ + 1;
    *stays = pairs <= LONGEST_ROW * mw_sparse_count(k);
    mw_free(lengths);
    return lengths != NULL;
}

static bool add_few_rows(const MwHessianPart *part, MwBlock sum, MwError *err)
{
    if (!part->map->sparse)
        return mw_blas_syrk(part->weight, mw_block_of(part->map->dense), true, 1, sum, err);
    const MwMap *rows = mw_map_transposed(part->map, err);
    return rows && mw_add_outer_products(sum, part->weight, rows->sparse, err);
}

bool mw_hessian_add_dense(const MwHessianPart *part, bool is_among_many, MwMatrix sum, MwError *err)
{
    if (is_among_many && part->map->rows < part->map->cols)
        return add_few_rows(part, mw_block_of(sum), err);
    MwMatrix own = {0};
    const MwMatrix *g = &own;
    if (!part->is_symmetric)
        g = mw_map_gram(part->map, sum.rows < part->map->cols, err);
    else if (!mw_map_dense(part->map, &own, err))
        g = NULL;
    if (g)
        mw_vector_axpy(sum.data, part->weight, g->data, g->rows * g->cols);
    mw_matrix_release(&own);
    return g != NULL;
}

static MwSparse *square_of(MwHessianPart part, MwError *err)
{
    if (part.is_symmetric)
        return mw_sparse_share(part.map->sparse);
    const MwMap *rows = mw_map_transposed(part.map, err);
    return rows ? mw_sparse_multiply(rows->sparse, part.map->sparse, err) : NULL;
}

/* Takes H. */
static MwSparse *add_part(MwSparse *h, MwHessianPart part, MwError *err)
{
    double *added = NULL;
    MwSparse *g = square_of(part, err), *sum = g ? mw_sparse_align(h, g, &added, err) : NULL;
    if (sum)
        mw_vector_axpy(sum->value, part.weight, added, mw_sparse_count(sum));
    mw_free(added);
    mw_sparse_release(g);
    mw_sparse_release(h);
    return sum;
}

static MwSparse *without_held(MwSparse *a, const MwConvex *fixed, MwError *err)
{
    bool *held = mw_alloc(a->cols, sizeof *held, err);
    for (size_t k = 0; held && k < fixed->count; k++)
        held[fixed->indices[k]] = true;
    for (size_t j = 0, k = 0, kept = 0; held && j < a->cols; a->start[++j] = kept)
        for (; k < a->start[j + 1]; k++) {
            uint32_t i = a->row[kept] = a->row[k];
            a->value[kept] = a->value[k];
            kept += i == j || !(held[i] || held[j]);
        }
    a = MW_KEEP_IF(held != NULL, a, mw_sparse_release);
    mw_free(held);
    return a;
}

MwSparse *mw_hessian_form(const MwHessian *h, MwError *err)
{
    MwSparse *a = mw_sparse_diagonal(NULL, h->n, 0, err);
    if (a)
        mw_vector_scale(a->value, h->alpha, a->value, h->n);
    for (size_t k = 0; a && k < h->count; k++)
        a = add_part(a, h->parts[k], err);
    return a && h->fixed ? without_held(a, h->fixed, err) : a;
}
