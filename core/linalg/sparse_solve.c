/* The adapter for SuiteSparse: CHOLMOD for a positive definite matrix, UMFPACK for any other square
 * one, and SPQR for least squares. Triangles and narrow bands need none of them. A whole solve is
 * one offloaded job. */
#include <float.h>
#include <string.h>
#include <suitesparse/SuiteSparseQR_C.h>
#include <suitesparse/umfpack.h>

#include "core/base/clamp.h"
#include "core/base/keep.h"
#include "core/base/offload.h"
#include "core/base/random.h"
#include "core/linalg/banded.h"
#include "core/linalg/dense.h"
#include "core/linalg/solve.h"
#include "core/linalg/suitesparse.h"
#include "core/linalg/vector.h"

/* clang-format off */
#define CHOLMOD_FUNCTIONS(X)                                                                 \
    X(cholmod_l_start) X(cholmod_l_finish) X(cholmod_l_analyze) X(cholmod_l_factorize)       \
    X(cholmod_l_rcond) X(cholmod_l_solve) X(cholmod_l_free_factor) X(cholmod_l_free_dense)
#define UMFPACK_FUNCTIONS(X)                                                                 \
    X(umfpack_dl_symbolic) X(umfpack_dl_numeric) X(umfpack_dl_solve)                         \
    X(umfpack_dl_free_symbolic) X(umfpack_dl_free_numeric) X(umfpack_dl_defaults)
#define SPQR_FUNCTIONS(X) X(SuiteSparseQR_C_backslash_default)
/* clang-format on */
#define SYMBOL(name) {#name, &suite.name},

static struct {
    CHOLMOD_FUNCTIONS(MW_LIBRARY_POINTER)
    UMFPACK_FUNCTIONS(MW_LIBRARY_POINTER)
    SPQR_FUNCTIONS(MW_LIBRARY_POINTER)
} suite;

static bool load(MwError *err)
{
    static const MwLibrarySymbol cholmod[] = {CHOLMOD_FUNCTIONS(SYMBOL)};
    static const MwLibrarySymbol umfpack[] = {UMFPACK_FUNCTIONS(SYMBOL)};
    static const MwLibrarySymbol spqr[] = {SPQR_FUNCTIONS(SYMBOL)};
    static bool loaded;
    loaded = loaded || (mw_library_load_blas(NULL, 0, err) &&
                        mw_suitesparse_load(MW_SUITESPARSE_FILE("cholmod", CHOLMOD_MAIN_VERSION),
                                            cholmod, MW_COUNT(cholmod), err) &&
                        mw_suitesparse_load(MW_SUITESPARSE_FILE("umfpack", UMFPACK_MAIN_VERSION),
                                            umfpack, MW_COUNT(umfpack), err) &&
                        mw_suitesparse_load(MW_SUITESPARSE_FILE("spqr", SPQR_MAIN_VERSION), spqr,
                                            MW_COUNT(spqr), err));
    return loaded;
}

typedef enum { SOLVED, INDEFINITE, SINGULAR, TOO_LARGE } Outcome;

typedef struct MwSparseFactors {
    MwSparse *a;
    MwMatrix b, x; /* `b` is the job's own copy. */
    Outcome outcome;
    bool is_factorised;
    bool is_started; /* `common` is. */

    /* R A C, where R and C are diagonal powers of two that bring the entries near 1. */
    cholmod_sparse scaled;
    SuiteSparse_long *row;
    double *value, *row_scale, *col_scale;

    bool needs_cholesky, is_banded;
    MwBanded band;
    cholmod_common common;
    cholmod_factor *cholesky;
    void *lu;
    bool is_kept; /* Its solves go without iterative refinement, which would triple their cost. */
} Job;

/* The power of two that takes a size near 1. */
static double scale_for(double size)
{
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits &= UINT64_C(0x7ff) << 52;
    memcpy(&size, &bits, sizeof bits);
    return size > 0 ? 1 / size : 1;
}

/* Least squares would change its meaning if its rows were scaled, so only its columns are. */
static void equilibrate(Job *job, bool symmetric)
{
    const MwSparse *a = job->a;
    double *rows = job->row_scale, *cols = job->col_scale;
    for (size_t k = 0; k < mw_sparse_count(a) && !symmetric && a->rows == a->cols; k++)
        rows[a->row[k]] = mw_greater(fabs(a->value[k]), rows[a->row[k]]);
    for (size_t i = 0; i < a->rows; i++)
        rows[i] = scale_for(symmetric ? sqrt(mw_sparse_at(a, i, i)) : rows[i]);
    for (size_t j = 0; j < a->cols; j++) {
        double most = 0;
        for (size_t k = a->start[j]; k < a->start[j + 1]; k++)
            most = mw_greater(fabs(job->value[k] = a->value[k] * rows[a->row[k]]), most);
        double scale = cols[j] = symmetric ? rows[j] : scale_for(most);
        for (size_t k = a->start[j]; scale != 1 && k < a->start[j + 1]; k++)
            job->value[k] *= scale;
    }
}

static void scale_rows(MwMatrix a, const double *scale)
{
    for (size_t j = 0; j < a.cols; j++)
        for (size_t i = 0; i < a.rows; i++)
            a.data[i + j * a.rows] *= scale[i];
}

/* X ← (R A C) \ B, by whichever factors the job has, or else by QR. */
static bool apply_inverse(Job *job, double *b, double *x, size_t sides)
{
    size_t m = job->a->rows, n = job->a->cols;
    if (job->is_banded) {
        memcpy(x, b, n * sides * sizeof *x);
        for (size_t j = 0; j < sides; j++) {
            mw_banded_solve(&job->band, x + j * n);
            if (!job->is_kept)
                mw_banded_refine(&job->band, b + j * n, x + j * n);
        }
        return true;
    }
    double control[UMFPACK_CONTROL];
    suite.umfpack_dl_defaults(control);
    if (job->is_kept)
        control[UMFPACK_IRSTEP] = 0;
    for (size_t j = 0; j < sides && job->lu; j++)
        if (suite.umfpack_dl_solve(UMFPACK_A, job->scaled.p, job->row, job->value, x + j * n,
                                   b + j * m, job->lu, control, NULL) < 0)
            return false;
    if (job->lu)
        return true;
    cholmod_dense right = {
        .nrow = m, .ncol = sides, .nzmax = m * sides, .d = m, .x = b, .xtype = CHOLMOD_REAL};
    cholmod_dense *solution =
        job->cholesky ? suite.cholmod_l_solve(CHOLMOD_A, job->cholesky, &right, &job->common)
                      : suite.SuiteSparseQR_C_backslash_default(&job->scaled, &right, &job->common);
    if (!solution)
        return false;
    memcpy(x, solution->x, n * sides * sizeof *x);
    suite.cholmod_l_free_dense(&solution, &job->common);
    return true;
}

/* Rounding seldom leaves a pivot of a singular matrix exactly zero. Where the ratio of the least
 * pivot to the greatest is suspect, inverse iteration measures the condition number. */
static Outcome check_condition(Job *job, double pivot_ratio)
{
    if (pivot_ratio > 1e-7)
        return SOLVED;
    MwError ignored;
    MwRandom random;
    size_t n = job->a->rows;
    double *v = mw_alloc(2 * n, sizeof *v, &ignored), norm = 0;
    bool ok = v != NULL, is_regular = true;
    mw_random_seed(&random, n);
    for (size_t j = 0; j < n && ok; j++) {
        const size_t *start = job->a->start + j;
        norm = fmax(norm, mw_vector_norm1(job->value + start[0], start[1] - start[0]));
        v[n + j] = mw_random_uniform(&random);
    }
    for (int pass = 0; pass < 2 && ok && is_regular; pass++) {
        mw_vector_scale(v, 1 / mw_vector_norm2(v + n, n), v + n, n);
        ok = apply_inverse(job, v, v + n, 1);
        is_regular = mw_vector_norm2(v + n, n) * norm * DBL_EPSILON < 0.5;
    }
    mw_free(v);
    return !ok ? TOO_LARGE : is_regular ? SOLVED : SINGULAR;
}

static Outcome factorise_cholesky(Job *job)
{
    cholmod_sparse upper = job->scaled;
    upper.stype = 1;
    job->common.final_ll = true; /* L D L' would go on past a negative pivot, unstably. */
    job->common.quick_return_if_not_posdef = true;
    job->cholesky = suite.cholmod_l_analyze(&upper, &job->common);
    if (!job->cholesky || !suite.cholmod_l_factorize(&upper, job->cholesky, &job->common) ||
        job->common.status < CHOLMOD_OK)
        return TOO_LARGE;
    if (job->cholesky->minor == upper.ncol)
        return check_condition(job, suite.cholmod_l_rcond(job->cholesky, &job->common));
    suite.cholmod_l_free_factor(&job->cholesky, &job->common);
    return INDEFINITE;
}

static Outcome factorise_lu(Job *job)
{
    SuiteSparse_long n = (SuiteSparse_long)job->a->rows, *start = job->scaled.p;
    double info[UMFPACK_INFO];
    void *symbolic = NULL;
    SuiteSparse_long status =
        suite.umfpack_dl_symbolic(n, n, start, job->row, job->value, &symbolic, NULL, info);
    if (status == UMFPACK_OK)
        status =
            suite.umfpack_dl_numeric(start, job->row, job->value, symbolic, &job->lu, NULL, info);
    suite.umfpack_dl_free_symbolic(&symbolic);
    if (status == UMFPACK_OK)
        return check_condition(job, info[UMFPACK_RCOND]);
    return status == UMFPACK_WARNING_singular_matrix ? SINGULAR : TOO_LARGE;
}

static Outcome factorise_band(Job *job)
{
    MwError ignored;
    double ratio;
    if (!mw_banded_factorise(&job->band, job->value, &ratio, &ignored))
        return TOO_LARGE;
    return ratio > 0 ? check_condition(job, ratio) : SINGULAR;
}

static bool may_be_definite(const MwSparse *a)
{
    for (size_t i = 0; i < a->rows; i++)
        if (a->rows != a->cols || mw_sparse_at(a, i, i) <= 0)
            return false;
    return mw_sparse_is_symmetric(a);
}

static void factorise(Job *job)
{
    bool symmetric = may_be_definite(job->a);
    equilibrate(job, symmetric);
    job->is_factorised = true;
    if (job->is_banded) {
        job->outcome = factorise_band(job);
        return;
    }
    for (size_t k = 0; k < mw_sparse_count(job->a); k++)
        job->row[k] = job->a->row[k];
    job->is_started = suite.cholmod_l_start(&job->common);
    job->common.print = 0;
    job->outcome = symmetric ? factorise_cholesky(job) : INDEFINITE;
    if (job->outcome == INDEFINITE && !job->needs_cholesky)
        job->outcome = job->a->rows == job->a->cols ? factorise_lu(job) : SOLVED;
}

static void solve(Job *job)
{
    if (!job->is_factorised)
        factorise(job);
    scale_rows(job->b, job->row_scale);
    if (job->outcome == SOLVED && !apply_inverse(job, job->b.data, job->x.data, job->b.cols))
        job->outcome = TOO_LARGE;
    scale_rows(job->x, job->col_scale);
}

/* CHOLMOD asks for four threads whatever the machine has, and BLAS between its loops for another
 * number. Remaking the team at each turn costs several times the work, so there is none. */
static void run(void *job)
{
    int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    MW_LIBRARY_CALL(0, solve(job));
    omp_set_max_active_levels(levels);
}

static void discard(void *argument)
{
    Job *job = argument;
    if (job->is_started) {
        suite.cholmod_l_free_factor(&job->cholesky, &job->common);
        suite.umfpack_dl_free_numeric(&job->lu);
        suite.cholmod_l_finish(&job->common);
    }
    mw_banded_free(&job->band);
    mw_sparse_release(job->a);
    mw_matrix_release(&job->b);
    mw_matrix_release(&job->x);
    mw_free(job->row);
    mw_free(job->value);
    mw_free(job->row_scale);
    mw_free(job->col_scale);
    mw_free(job);
}

static Job *job_new(MwSparse *a, MwMatrix b, bool needs_cholesky, MwError *err)
{
    size_t count = mw_sparse_count(a);
    Job *job = mw_alloc(1, sizeof *job, err);
    if (!job)
        return NULL;
    job->a = mw_sparse_share(a);
    job->b = mw_matrix_share(b);
    job->needs_cholesky = needs_cholesky;
    job->is_banded = !needs_cholesky && mw_banded_suits(&job->band, a);
    if (!(job->is_banded || load(err)) || !mw_matrix_own(&job->b, err) ||
        !mw_matrix_filled(&job->x, a->cols, b.cols, 0, err) ||
        !(job->row = mw_alloc_aligned(job->is_banded ? 0 : count, sizeof *job->row, err)) ||
        !(job->value = mw_alloc_aligned(count, sizeof(double), err)) ||
        !(job->row_scale = mw_alloc(a->rows, sizeof(double), err)) ||
        !(job->col_scale = mw_alloc(a->cols, sizeof(double), err))) {
        discard(job);
        return NULL;
    }
    job->scaled = (cholmod_sparse){.nrow = a->rows,
                                   .ncol = a->cols,
                                   .nzmax = count,
                                   .p = a->start,
                                   .i = job->row,
                                   .x = job->value,
                                   .itype = CHOLMOD_LONG,
                                   .xtype = CHOLMOD_REAL,
                                   .sorted = true,
                                   .packed = true};
    return job;
}

static bool check_outcome(const Job *job, MwError *err)
{
    if (job->outcome == TOO_LARGE)
        return mw_fail(err, "out of memory: the factors of this %zu×%zu sparse matrix do not fit",
                       job->a->rows, job->a->cols);
    if (job->outcome == INDEFINITE)
        return mw_fail(err, "the matrix is not positive definite");
    return job->outcome == SOLVED || mw_solve_refuse_singular(job->a->rows, err);
}

/* The job, once it has its x. */
static Job *solve_anew(MwSparse *a, MwMatrix b, bool needs_cholesky, MwError *err)
{
    static const MwOffload kind = {.run = run, .discard = discard};
    Job *job = mw_sparse_check_finite(a, err) ? job_new(a, b, needs_cholesky, err) : NULL;
    double order = (double)mw_size_max(a->rows, a->cols);
    double seconds = job && job->is_banded ? 1e-8 * (double)(mw_sparse_count(a) * (2 + b.cols))
                                           : 1e-9 * order * order * (order + 30.0 * b.cols);
    if (!job || !mw_offload(&kind, job, seconds, err))
        return NULL;
    return MW_KEEP_IF(check_outcome(job, err), job, discard);
}

bool mw_sparse_solve(MwSparse *a, MwMatrix b, MwMatrix *x, MwError *err)
{
    if (a->rows == 0 || a->cols == 0 || b.cols == 0)
        return mw_matrix_filled(x, a->cols, b.cols, 0, err);
    Job *job = solve_anew(a, b, false, err);
    if (job)
        *x = mw_matrix_share(job->x);
    mw_sparse_factors_free(job);
    return job != NULL;
}

MwSparseFactors *mw_sparse_factors_new(MwSparse *a, bool needs_cholesky, MwError *err)
{
    MwMatrix zeros = {0};
    Job *job = mw_matrix_filled(&zeros, a->rows, 1, 0, err)
                   ? solve_anew(a, zeros, needs_cholesky, err)
                   : NULL;
    mw_matrix_release(&zeros);
    return job;
}

bool mw_sparse_factors_solve(MwSparseFactors *factors, double *x, MwError *err)
{
    size_t bytes = factors->a->rows * sizeof *x;
    memcpy(factors->b.data, x, bytes);
    factors->outcome = SOLVED;
    factors->is_kept = true;
    run(factors);
    memcpy(x, factors->x.data, bytes);
    return check_outcome(factors, err);
}

void mw_sparse_factors_free(MwSparseFactors *factors)
{
    if (factors)
        discard(factors);
}
