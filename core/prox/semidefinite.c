/* Cholesky's factors settle it in n³/3 steps. Three kinds of matrix have a proof that only reads
 * them once or twice:
 *
 *     a diagonal that outweighs the rest of each column (Gershgorin);
 *     Q = FF', where F has few columns, as with a linear or polynomial kernel;
 *     Qᵢⱼ = sᵢsⱼ·exp((FF')ᵢⱼ), as with a Gaussian kernel (Schur's product theorem).
 *
 * F is guessed from a few columns, and every entry of Q is then compared with the form. */
#include "core/prox/semidefinite.h"

#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/random.h"
#include "core/linalg/conjugate_gradients.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/product.h"

static bool is_dominant(const MwMap *Q, double slack)
{
    for (size_t j = 0; j < Q->cols && !mw_interrupted; j++) {
        MwLine column = mw_map_column(Q, j);
        double half = mw_vector_norm1(column.value, column.count) / 2; /* It may overflow. */
        if (!(half <= mw_map_diagonal(Q, j) + slack / 2 && isfinite(half)))
            return false;
    }
    return true;
}

/* --- Dense matrices --- */

enum { PANEL = 32 };

/* G = FF' is Q itself, or else Gᵢⱼ = log(Qᵢⱼ / sᵢsⱼ), where s makes its first row 0. */
typedef struct {
    MwMatrix Q;
    bool is_exponential;
    MwBlock F;
    double *signs, *logs; /* Of s, and of |s|. */
    double *left;         /* The diagonal of G − FF'. */
    double *panel;
} Form;

static double entry_of_gram(const Form *form, size_t i, size_t j)
{
    double q = mw_matrix_column(form->Q, j)[i];
    return form->is_exponential
               ? log(q * form->signs[i] * form->signs[j]) - form->logs[i] - form->logs[j]
               : q;
}

/* Cholesky's method with pivots, until only rounding is left of the diagonal. Tells whether that
 * came within `most` columns. */
static bool find_factor(Form *form, size_t most)
{
    size_t n = form->Q.rows;
    for (size_t i = 0; i < n; i++) {
        form->signs[i] = copysign(1, form->Q.data[i]);
        form->logs[i] = log(fabs(form->Q.data[i])) - log(form->Q.data[0]) / 2;
        form->left[i] = entry_of_gram(form, i, i);
    }
    double rounding = 1e-13 * mw_vector_max(form->left, n), *row = form->panel;
    for (size_t k = 0; isfinite(rounding) && !mw_interrupted; k++) {
        size_t pivot = mw_vector_argmax(form->left, n);
        double left = form->left[pivot], *column = form->F.data + k * n;
        form->F.cols = k;
        if (!(left > rounding) || k == most)
            return k > 0 && left <= rounding;
        for (size_t c = 0; c < k; c++)
            row[c] = form->F.data[pivot + c * n];
        mw_matrix_times((MwMatrix){.data = form->F.data, .rows = n, .cols = k}, row, column);
        for (size_t i = 0; i < n; i++) {
            column[i] = (entry_of_gram(form, i, pivot) - column[i]) / sqrt(left);
            form->left[i] -= column[i] * column[i];
        }
    }
    return false;
}

/* The squared distance of column j of Q from the form, from row `top` down. It spoils g, which is
 * that part of FF'. */
static double misfit_of_column(const Form *form, size_t top, size_t j, double *g)
{
    size_t rows = form->Q.rows - top;
    if (form->is_exponential) {
        mw_vector_axpy(g, 1, form->logs + top, rows);
        mw_entrywise.run[MW_ADD][MW_RUN_ONE](g, g, form->logs + j, rows);
        mw_entrywise.run[MW_EXP][MW_RUN_RUN](g, g, g, rows);
        mw_entrywise.run[MW_MULTIPLY][MW_RUN_RUN](g, g, form->signs + top, rows);
        mw_vector_scale(g, form->signs[j], g, rows);
    }
    return mw_vector.sum_gaps(g, mw_matrix_column(form->Q, j) + top, 0, rows);
}

/* No eigenvalue is further from the form's than the Frobenius norm of the difference. */
static bool fits(const Form *form, double slack, bool *holds, MwError *err)
{
    size_t n = form->Q.rows;
    double misfit = 0;
    *holds = slack > 1e-140 && slack < 1e140; /* So that the squares are in range. */
    for (size_t top = 0; top < n && *holds; top += PANEL) {
        MwBlock g = mw_block(form->panel, n - top, mw_size_min(PANEL, n - top));
        if (!mw_blas_gemm(1, mw_block_part(form->F, top, 0, g.rows, form->F.cols), false,
                          mw_block_part(form->F, top, 0, g.cols, form->F.cols), true, 0, g, err))
            return false;
        for (size_t c = 0; c < g.cols; c++)
            misfit += 2 * misfit_of_column(form, top, top + c, g.data + c * g.rows);
        *holds = misfit <= slack * slack;
    }
    return true;
}

/* With so few columns, a search in vain adds a few percent to the factorisation. */
static bool has_form(MwMatrix Q, double slack, bool *holds, MwError *err)
{
    size_t n = Q.rows, most = n / 32;
    double *room = mw_buffer_new((3 + PANEL + most) * n, err);
    if (!room)
        return false;
    Form form = {.Q = Q,
                 .F = mw_block(room + (3 + PANEL) * n, n, 0),
                 .signs = room,
                 .logs = room + n,
                 .left = room + 2 * n,
                 .panel = room + 3 * n};
    bool ok = true;
    for (int k = 0; k < 2 && ok && !*holds; k++) {
        form.is_exponential = k == 0;
        ok = !find_factor(&form, most) || fits(&form, slack, holds, err);
    }
    mw_buffer_release(room);
    return ok && mw_interrupt_check(err);
}

static bool has_factors(const MwMap *Q, double slack, bool *holds, MwError *err)
{
    size_t n = Q->rows;
    MwMatrix whole = {0}, lower = {0};
    bool ok = mw_map_dense(Q, &whole, err) && mw_matrix_new(&lower, n, n, err);
    for (size_t j = 0; ok && j < n && (ok = mw_interrupt_check(err)); j++) {
        memcpy(lower.data + j * (n + 1), whole.data + j * (n + 1), (n - j) * sizeof *whole.data);
        lower.data[j * (n + 1)] += slack;
    }
    ok = ok && mw_blas_cholesky(mw_block_of(lower), holds, err);
    mw_matrix_release(&whole);
    mw_matrix_release(&lower);
    return ok;
}

/* --- Sparse matrices --- */

/* Conjugate gradients on a symmetric matrix meet a direction of negative curvature once their
 * Krylov space holds one. So they find every negative eigenvalue that is not tiny beside the
 * others, with none of the fill of a factorisation. */
static bool curves_upward(const MwSparse *m, double slack, bool *upward, MwError *err)
{
    enum { MOST_STEPS = 300 };
    size_t n = m->rows;
    *upward = true;
    for (size_t j = 0; j < n; j++)
        *upward &= mw_sparse_at(m, j, j) >= 0;
    double *r = mw_alloc(4 * n, sizeof *r, err);
    if (!r)
        return false;
    double *q = r + 3 * n;
    MwRandom random;
    mw_random_seed(&random, 1);
    for (size_t i = 0; i < n; i++)
        r[i] = mw_random_uniform(&random) - 0.5;
    MwGradients cg = {n, r + n, r, .d = r + 2 * n};
    for (int step = 0; step < MOST_STEPS && *upward && !mw_interrupted; step++) {
        if (!(mw_gradients_turn(&cg, r) > 1e-20))
            break;
        mw_sparse_transposed_times(m, cg.d, q);
        mw_vector_axpy(q, slack, cg.d, n);
        *upward = mw_gradients_move(&cg, q);
    }
    mw_free(r);
    return mw_interrupt_check(err);
}

/* A semidefinite matrix has it on the diagonal. */
static double largest_entry(const MwMap *Q, const MwMap *whole)
{
    if (Q != whole)
        return mw_vector_norm_inf(whole->sparse ? whole->sparse->value : whole->dense.data,
                                  mw_map_entries(whole));
    double largest = 0;
    for (size_t j = 0; j < Q->cols; j++)
        largest = fmax(largest, mw_map_diagonal(Q, j));
    return largest;
}

bool mw_is_semidefinite(const MwMap *Q, const MwMap *whole, bool *holds, MwError *err)
{
    enum { LARGEST_SPARSE = 1000, FEWEST_FOR_FORMS = 500 };
    double slack = 1e-10 * largest_entry(Q, whole);
    if ((*holds = is_dominant(Q, slack)))
        return mw_interrupt_check(err);
    if (Q->sparse && Q->rows > LARGEST_SPARSE)
        return curves_upward(Q->sparse, slack, holds, err);
    return (Q->sparse || Q->rows < FEWEST_FOR_FORMS || has_form(Q->dense, slack, holds, err)) &&
           (*holds || has_factors(Q, slack, holds, err));
}
