/* Each routine halves its problem until a call is short. Halving keeps the pieces fat, so they run
 * at the library's full rate (Gustavson's and Toledo's recursive Cholesky and LU).
 *
 * The library's own threads wait for each other all along, so one that loses its core stalls them
 * all. A call is cut instead into a tile for each thread that it is worth. The tiles, and so the
 * result, are the same however many threads are free to take them. */
#include "core/linalg/blas.h"

#include <cblas.h>
#include <lapack.h>
#include <limits.h>
#include <math.h>

#include "core/base/interrupt.h"
#include "core/base/isa.h"
#include "core/linalg/library.h"

#define FUNCTIONS(X) \
    X(cblas_dgemm) X(cblas_dsyrk) X(cblas_dtrsm) X(cblas_dtrsv) X(dpotrf_) X(dgetrf_) X(dlaswp_)
#define SYMBOL(name) {#name, &blas.name},

static struct {
    FUNCTIONS(MW_LIBRARY_POINTER)
} blas;

/* The multiplications in one call: about 50 ms of one thread. Zero until the library is loaded. */
static double slice;

/* Comes before every call. */
static bool ready(MwBlock a, MwError *err)
{
    static const MwLibrarySymbol symbols[] = {FUNCTIONS(SYMBOL)};
    if (a.stride > INT_MAX || a.cols > INT_MAX)
        return mw_fail(err, "a %zu×%zu matrix is too large for BLAS", a.rows, a.cols);
    if (slice == 0) {
        if (!mw_library_load_blas(symbols, MW_COUNT(symbols), err))
            return false;
        slice = mw_isa_best() == MW_ISA_PORTABLE ? 3e8 : 1.1e9;
    }
    return mw_interrupt_check(err);
}

static int stride(MwBlock a)
{
    return (int)mw_size_max(a.stride, 1);
}

static CBLAS_TRANSPOSE op(bool transpose)
{
    return transpose ? CblasTrans : CblasNoTrans;
}

/* About half, in whole tiles of the library's kernels. */
static size_t half(size_t n)
{
    return n >= 96 ? (n / 2 + 24) / 48 * 48 : n / 2;
}

/* Where the k-th of so many parts of a side starts, in whole cache lines. */
static size_t cut(size_t n, size_t k, size_t parts)
{
    return k == parts ? n : n * k / parts / 8 * 8;
}

/* Some rows of op(A). */
static MwBlock rows_of(MwBlock a, bool transpose, size_t first, size_t count)
{
    return transpose ? mw_block_part(a, 0, first, a.rows, count)
                     : mw_block_part(a, first, 0, count, a.cols);
}

static MwBlock cols_of(MwBlock a, bool transpose, size_t first, size_t count)
{
    return rows_of(a, !transpose, first, count);
}

/* A thin product is bound by memory, so each side counts for at least a few. */
static bool is_short(size_t m, size_t n, size_t k)
{
    return (double)(m + 16) * (double)(n + 16) * (double)(k + 16) <= slice;
}

/* The arguments of a call, of which each routine uses some. */
typedef struct {
    double alpha, beta;
    MwBlock a, b, c;
    bool ta, tb;
    unsigned form;
} Call;

typedef void Tile(const Call *call, size_t tile, size_t tiles);

static size_t tiles_worth(double multiplications)
{
    return (size_t)mw_threads_worth(mw_library_worth(multiplications));
}

static void run_tiles(Tile *run, const Call *call, double multiplications)
{
    size_t tiles = tiles_worth(multiplications);
    if (tiles == 1) {
        MW_LIBRARY_CALL(0, run(call, 0, 1));
        return;
    }
#pragma omp parallel for schedule(dynamic) \
    num_threads(mw_threads_for(mw_library_worth(multiplications)))
    for (size_t tile = 0; tile < tiles; tile++)
        MW_LIBRARY_CALL(0, run(call, tile, tiles));
}

/* The product's rows from i up to `bottom`, in its columns from j up to `right`. */
static void multiply_part(const Call *p, size_t i, size_t bottom, size_t j, size_t right)
{
    MwBlock a = rows_of(p->a, p->ta, i, bottom - i), b = cols_of(p->b, p->tb, j, right - j);
    MwBlock c = mw_block_part(p->c, i, j, bottom - i, right - j);
    blas.cblas_dgemm(CblasColMajor, op(p->ta), op(p->tb), (int)c.rows, (int)c.cols,
                     (int)(p->ta ? a.rows : a.cols), p->alpha, a.data, stride(a), b.data, stride(b),
                     p->beta, c.data, stride(c));
}

/* Tiles that are nearly square read the least. */
static void multiply_tile(const Call *p, size_t tile, size_t tiles)
{
    size_t m = p->c.rows, n = p->c.cols, down = 1, across = tiles;
    for (size_t d = 2; d <= tiles; d++)
        if (tiles % d == 0 && n * d + m * (tiles / d) < n * down + m * across) {
            down = d;
            across = tiles / d;
        }
    multiply_part(p, cut(m, tile % down, down), cut(m, tile % down + 1, down),
                  cut(n, tile / down, across), cut(n, tile / down + 1, across));
}

bool mw_blas_gemm(double alpha, MwBlock a, bool transpose_a, MwBlock b, bool transpose_b,
                  double beta, MwBlock c, MwError *err)
{
    bool ta = transpose_a, tb = transpose_b;
    size_t m = c.rows, n = c.cols, k = ta ? a.rows : a.cols;
    if (!ready(a, err) || !ready(b, err))
        return false;
    if (is_short(m, n, k)) {
        run_tiles(multiply_tile, &(Call){alpha, beta, a, b, c, ta, .tb = tb}, (double)m * n * k);
        return true;
    }
    /* The library walks along k in panels of a few hundred anyway, so that cut costs nothing. */
    if (k >= 600 || (k >= m && k >= n)) {
        size_t h = half(k);
        return mw_blas_gemm(alpha, cols_of(a, ta, 0, h), ta, rows_of(b, tb, 0, h), tb, beta, c,
                            err) &&
               mw_blas_gemm(alpha, cols_of(a, ta, h, k - h), ta, rows_of(b, tb, h, k - h), tb, 1, c,
                            err);
    }
    bool across = n >= m;
    size_t length = across ? n : m, cuts[] = {0, half(length), length};
    for (size_t i = 0; i < 2; i++) {
        size_t first = cuts[i], count = cuts[i + 1] - first;
        if (!mw_blas_gemm(alpha, across ? a : rows_of(a, ta, first, count), ta,
                          across ? cols_of(b, tb, first, count) : b, tb, beta,
                          rows_of(c, across, first, count), err))
            return false;
    }
    return true;
}

/* Where the k-th of so many strips of a lower triangle starts, if they have equal areas. */
static size_t cut_triangle(size_t n, size_t k, size_t parts)
{
    return k == parts ? n : (size_t)((double)n * (1 - sqrt(1 - (double)k / (double)parts))) / 8 * 8;
}

static void square_tile(const Call *p, size_t tile, size_t tiles)
{
    size_t n = p->c.rows, j = cut_triangle(n, tile, tiles), end = cut_triangle(n, tile + 1, tiles);
    MwBlock a = rows_of(p->a, p->ta, j, end - j), c = mw_block_part(p->c, j, j, end - j, end - j);
    blas.cblas_dsyrk(CblasColMajor, CblasLower, op(p->ta), (int)c.rows,
                     (int)(p->ta ? a.rows : a.cols), p->alpha, a.data, stride(a), p->beta, c.data,
                     stride(c));
    if (end < n)
        multiply_part(p, end, n, j, end);
}

bool mw_blas_syrk(double alpha, MwBlock a, bool transpose, double beta, MwBlock c, MwError *err)
{
    size_t n = c.rows, k = transpose ? a.rows : a.cols;
    if (!ready(a, err))
        return false;
    if (is_short(n, n / 2, k)) {
        run_tiles(square_tile, &(Call){alpha, beta, a, a, c, transpose, .tb = !transpose},
                  0.5 * n * n * k);
        return true;
    }
    if (k >= 600) {
        size_t h = half(k);
        return mw_blas_syrk(alpha, cols_of(a, transpose, 0, h), transpose, beta, c, err) &&
               mw_blas_syrk(alpha, cols_of(a, transpose, h, k - h), transpose, 1, c, err);
    }
    size_t h = half(n), rest = n - h;
    MwBlock top = rows_of(a, transpose, 0, h), bottom = rows_of(a, transpose, h, rest);
    return mw_blas_syrk(alpha, top, transpose, beta, mw_block_part(c, 0, 0, h, h), err) &&
           mw_blas_gemm(alpha, bottom, transpose, top, !transpose, beta,
                        mw_block_part(c, h, 0, rest, h), err) &&
           mw_blas_syrk(alpha, bottom, transpose, beta, mw_block_part(c, h, h, rest, rest), err);
}

static void solve_tile(const Call *p, size_t tile, size_t tiles)
{
    unsigned form = p->form;
    bool right = form & MW_TRIANGLE_RIGHT;
    size_t sides = right ? p->b.rows : p->b.cols, first = cut(sides, tile, tiles);
    MwBlock t = p->a, b = cols_of(p->b, right, first, cut(sides, tile + 1, tiles) - first);
    CBLAS_UPLO half_used = form & MW_TRIANGLE_UPPER ? CblasUpper : CblasLower;
    CBLAS_DIAG diagonal = form & MW_TRIANGLE_UNIT ? CblasUnit : CblasNonUnit;
    CBLAS_TRANSPOSE transpose = op(form & MW_TRIANGLE_TRANSPOSED);
    if (b.cols == 1 && !right)
        blas.cblas_dtrsv(CblasColMajor, half_used, transpose, diagonal, (int)t.rows, t.data,
                         stride(t), b.data, 1);
    else
        blas.cblas_dtrsm(CblasColMajor, right ? CblasRight : CblasLeft, half_used, transpose,
                         diagonal, (int)b.rows, (int)b.cols, 1, t.data, stride(t), b.data,
                         stride(b));
}

bool mw_blas_triangular_solve(MwBlock t, unsigned form, MwBlock b, MwError *err)
{
    bool right = form & MW_TRIANGLE_RIGHT, upper = form & MW_TRIANGLE_UPPER;
    bool transposed = form & MW_TRIANGLE_TRANSPOSED;
    size_t n = t.rows, sides = right ? b.rows : b.cols;
    if (!ready(b, err))
        return false;
    if (n < 2 || is_short(n, n, sides)) {
        run_tiles(solve_tile, &(Call){.a = t, .b = b, .form = form}, 0.5 * n * n * sides);
        return true;
    }
    size_t h = half(n), first[] = {0, h}, count[] = {h, n - h};
    size_t early = (upper != transposed) != right, late = !early;
    MwBlock corner = upper ? mw_block_part(t, 0, h, h, n - h) : mw_block_part(t, h, 0, n - h, h);
    MwBlock parts[2], triangles[2];
    for (size_t i = 0; i < 2; i++) {
        parts[i] = rows_of(b, right, first[i], count[i]);
        triangles[i] = mw_block_part(t, first[i], first[i], count[i], count[i]);
    }
    return mw_blas_triangular_solve(triangles[early], form, parts[early], err) &&
           (right
                ? mw_blas_gemm(-1, parts[early], false, corner, transposed, 1, parts[late], err)
                : mw_blas_gemm(-1, corner, transposed, parts[early], false, 1, parts[late], err)) &&
           mw_blas_triangular_solve(triangles[late], form, parts[late], err);
}

bool mw_blas_cholesky(MwBlock a, bool *definite, MwError *err)
{
    size_t n = a.rows, h = half(n);
    if (!ready(a, err))
        return false;
    if (is_short(n, n, n / 4) && tiles_worth(0.2 * n * n * n) == 1) {
        int order = (int)n, lead = stride(a), info = 0;
        MW_LIBRARY_CALL(0, blas.dpotrf_("L", &order, a.data, &lead, &info, 1));
        *definite = info == 0;
        for (size_t i = 0; i < n && *definite; i++)
            *definite = a.data[i + i * a.stride] > 0; /* The library lets a NaN through. */
        return true;
    }
    MwBlock top = mw_block_part(a, 0, 0, h, h), corner = mw_block_part(a, h, 0, n - h, h);
    MwBlock rest = mw_block_part(a, h, h, n - h, n - h);
    if (!mw_blas_cholesky(top, definite, err))
        return false;
    return !*definite ||
           (mw_blas_triangular_solve(top, MW_TRIANGLE_RIGHT | MW_TRIANGLE_TRANSPOSED, corner,
                                     err) &&
            mw_blas_syrk(-1, corner, false, 1, rest, err) && mw_blas_cholesky(rest, definite, err));
}

bool mw_blas_cholesky_solve(MwBlock l, MwBlock b, MwError *err)
{
    return mw_blas_triangular_solve(l, MW_TRIANGLE_LOWER, b, err) &&
           mw_blas_triangular_solve(l, MW_TRIANGLE_TRANSPOSED, b, err);
}

/* Makes the exchanges from `first` up to `end` in the rows of A, or undoes them. */
static bool exchange_rows(MwBlock a, const int *pivots, size_t first, size_t end, bool undo,
                          MwError *err)
{
    enum { COLUMNS = 256 };
    int lead = stride(a), from = (int)first + 1, to = (int)end, step = undo ? -1 : 1;
    for (size_t j = 0; j < a.cols && first < end; j += COLUMNS) {
        int cols = (int)mw_size_min(COLUMNS, a.cols - j);
        if (!ready(a, err))
            return false;
        MW_LIBRARY_CALL(
            0, blas.dlaswp_(&cols, a.data + j * a.stride, &lead, &from, &to, pivots, &step));
    }
    return true;
}

bool mw_blas_lu(MwBlock a, int *pivots, bool *regular, MwError *err)
{
    size_t m = a.rows, n = a.cols, h = half(n);
    if (!ready(a, err))
        return false;
    if (n < 2 || (is_short(m, n, n * 3 / 4) && tiles_worth(0.3 * m * n * n) == 1)) {
        int rows = (int)m, cols = (int)n, lead = stride(a), info = 0;
        MW_LIBRARY_CALL(0, blas.dgetrf_(&rows, &cols, a.data, &lead, pivots, &info));
        *regular = info == 0;
        return true;
    }
    MwBlock left = cols_of(a, false, 0, h), right = cols_of(a, false, h, n - h);
    MwBlock above = rows_of(right, false, 0, h), rest = rows_of(right, false, h, m - h);
    bool rest_regular = false;
    if (!mw_blas_lu(left, pivots, regular, err) ||
        !exchange_rows(right, pivots, 0, h, false, err) ||
        !mw_blas_triangular_solve(rows_of(left, false, 0, h), MW_TRIANGLE_UNIT, above, err) ||
        !mw_blas_gemm(-1, rows_of(left, false, h, m - h), false, above, false, 1, rest, err) ||
        !mw_blas_lu(rest, pivots + h, &rest_regular, err))
        return false;
    *regular = *regular && rest_regular;
    for (size_t k = h; k < n; k++)
        pivots[k] += (int)h;
    return exchange_rows(left, pivots, h, n, false, err);
}

bool mw_blas_lu_solve(MwBlock lu, const int *pivots, bool transpose, MwBlock b, MwError *err)
{
    if (transpose)
        return mw_blas_triangular_solve(lu, MW_TRIANGLE_UPPER | MW_TRIANGLE_TRANSPOSED, b, err) &&
               mw_blas_triangular_solve(lu, MW_TRIANGLE_UNIT | MW_TRIANGLE_TRANSPOSED, b, err) &&
               exchange_rows(b, pivots, 0, lu.rows, true, err);
    return exchange_rows(b, pivots, 0, lu.rows, false, err) &&
           mw_blas_triangular_solve(lu, MW_TRIANGLE_UNIT, b, err) &&
           mw_blas_triangular_solve(lu, MW_TRIANGLE_UPPER, b, err);
}

/* X ← L⁻¹, where X is the identity. The zeros above the diagonal stay, and cost nothing. */
static bool invert_lower(MwBlock l, MwBlock x, MwError *err)
{
    enum { FEW = 32 };
    size_t n = l.rows, h = half(n);
    if (n <= FEW)
        return mw_blas_triangular_solve(l, MW_TRIANGLE_UNIT, x, err);
    MwBlock first = mw_block_part(x, 0, 0, h, h), corner = mw_block_part(x, h, 0, n - h, h);
    MwBlock rest = mw_block_part(l, h, h, n - h, n - h);
    return invert_lower(mw_block_part(l, 0, 0, h, h), first, err) &&
           mw_blas_gemm(-1, mw_block_part(l, h, 0, n - h, h), false, first, false, 0, corner,
                        err) &&
           mw_blas_triangular_solve(rest, MW_TRIANGLE_UNIT, corner, err) &&
           invert_lower(rest, mw_block_part(x, h, h, n - h, n - h), err);
}

/* A⁻¹ = U⁻¹ L⁻¹ P */
bool mw_blas_lu_invert(MwBlock lu, const int *pivots, MwBlock x, MwError *err)
{
    if (!invert_lower(lu, x, err) || !mw_blas_triangular_solve(lu, MW_TRIANGLE_UPPER, x, err))
        return false;
    for (size_t k = lu.cols; k-- > 0 && !mw_interrupted;) {
        double *a = x.data + k * x.stride, *b = x.data + (size_t)(pivots[k] - 1) * x.stride;
#pragma omp simd
        for (size_t i = 0; i < x.rows; i++) {
            double was = a[i];
            a[i] = b[i];
            b[i] = was;
        }
    }
    return mw_interrupt_check(err);
}
