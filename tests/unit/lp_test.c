#include <string.h>

#include "core/lp/columns.h"
#include "core/lp/dissection.h"
#include "core/lp/lu.h"
#include "core/lp/slices.h"
#include "core/lp/solve.h"
#include "core/run/run.h"
#include "tests/unit/planted.h"
#include "tests/unit/suite.h"

#ifdef MW_SANITIZED
enum { SHARE = 1 };
#else
enum { SHARE = 5 };
#endif

static MwError err;

static const MwMethod *const methods[] = {&mw_lp_auto, &mw_lp_simplex, &mw_lp_interior,
                                          &mw_lp_pdhg};

/* The seed picks the shape, the density, the outcome and the scaling. */
static MwPlanted plant(uint64_t seed, size_t size)
{
    MwRandom draws;
    mw_random_seed(&draws, ~seed);
    size_t m = 2 + size / 8 + mw_random_below(&draws, size);
    size_t n = 2 + size / 8 + mw_random_below(&draws, size + size / 2);
    double density = seed % 4 ? 4 / (double)mw_size_min(m, n) : 0.7;
    return mw_planted_new((MwPlanting){seed, m, n, density, MW_SOLVED + seed % 3,
                                       10 * (int)(seed / 3 % 3), seed % 5 < 2 ? 1e10 : 0});
}

static MwRun *go(MwRun *run, size_t steps)
{
    MwRunOptions options = mw_run_options(1e-6);
    options.steps = steps;
    ck_assert_msg(run && mw_run_go(run, &options, &err), "%s", err.message);
    return run;
}

static MwRun *solve(const MwLp *lp, const MwMethod *method, size_t steps)
{
    return go(mw_run_new(&mw_lp_kind, method, lp, 1e-6, &err), steps);
}

/* No verdict may be wrong. Returns how many runs gave none. */
static size_t count_stopped(const MwMethod *method, size_t count, size_t size)
{
    size_t stopped = 0;
    for (size_t seed = 0; seed < count; seed++) {
        MwPlanted p = plant(seed, size);
        MwRun *run = solve(p.lp, method, 30000);
        stopped += run->status == MW_STOPPED;
        if (run->status != MW_STOPPED) {
            ck_assert_msg(run->status == p.status, "%s calls program %zu of size %zu %s",
                          method->name, seed, size, mw_status_name(run->status));
            const char *fault = mw_planted_fault(&p, run->answer, 2e-6);
            ck_assert_msg(!fault, "%s gets %s wrong in program %zu of size %zu", method->name,
                          fault, seed, size);
        }
        mw_run_free(run);
        mw_planted_free(&p);
    }
    return stopped;
}

START_TEST(auto_and_simplex_settle_every_planted_program)
{
    for (size_t k = 0; k < 2; k++) {
        ck_assert_uint_eq(count_stopped(methods[k], 200 * SHARE, 6), 0);
        ck_assert_uint_eq(count_stopped(methods[k], 20 * SHARE, 40), 0);
    }
    ck_assert_uint_eq(count_stopped(&mw_lp_auto, 9 * SHARE, 200), 0);
}
END_TEST

START_TEST(interior_and_pdhg_are_never_wrong_and_seldom_stop)
{
    ck_assert_uint_le(count_stopped(&mw_lp_interior, 200 * SHARE, 6), SHARE);
    ck_assert_uint_le(count_stopped(&mw_lp_interior, 20 * SHARE, 40), 1);
    ck_assert_uint_le(count_stopped(&mw_lp_pdhg, 40 * SHARE, 10), SHARE);
}
END_TEST

/* Between them these make each split of the Newton system, and panels of the full width. */
START_TEST(interior_solves_wide_tall_and_dense_programs)
{
    static const MwPlanting plantings[] = {
        {1, 120, 300, 0.9, MW_SOLVED, 3, 0},
        {2, 900, 30, 0.5, MW_SOLVED, 3, 0},
        {3, 700, 900, 0.002, MW_SOLVED, 3, 0},
        {4, 300, 500, 0.02, MW_SOLVED, 3, 0},
    };
    for (size_t k = 0; k < MW_COUNT(plantings); k++) {
        MwPlanted p = mw_planted_new(plantings[k]);
        MwRun *run = solve(p.lp, &mw_lp_interior, 40);
        ck_assert_int_eq(run->status, MW_SOLVED);
        ck_assert_ptr_null(mw_planted_fault(&p, run->answer, 2e-6));
        mw_run_free(run);
        mw_planted_free(&p);
    }
}
END_TEST

/* Far bounds hide among scaled data, and a vertex at one of them loses ten digits. */
START_TEST(far_bounds_in_badly_scaled_programs_cost_no_digits)
{
    for (uint64_t seed = 0; seed < 20 * SHARE; seed++) {
        MwPlanted p = mw_planted_new(
            (MwPlanting){seed, 12 + seed % 30, 70, 0.2, MW_SOLVED + seed % 2, 20, 1e10});
        MwRun *run = solve(p.lp, methods[seed / 2 % 2], 30000);
        ck_assert_int_eq(run->status, p.status);
        ck_assert_ptr_null(mw_planted_fault(&p, run->answer, 1e-7));
        mw_run_free(run);
        mw_planted_free(&p);
    }
}
END_TEST

/* With two or three entries to a row, most variables go by substitution and must come back. */
START_TEST(answers_and_rays_come_back_through_presolve)
{
    for (uint64_t seed = 0; seed < 12 * SHARE; seed++) {
        MwPlanted p = mw_planted_new((MwPlanting){seed, 90, 90, 0.02, MW_SOLVED + seed % 3, 5, 0});
        MwRun *run = solve(p.lp, &mw_lp_simplex, 30000);
        ck_assert_int_eq(run->status, p.status);
        ck_assert_ptr_null(mw_planted_fault(&p, run->answer, 1e-7));
        mw_run_free(run);
        mw_planted_free(&p);
    }
}
END_TEST

/* It has several windows, empty columns, and columns on both sides of the longest short length. */
START_TEST(slices_multiply_as_the_matrix_does)
{
    enum { M = 150, N = 4500 };
    static double rows[M], columns[N], y[M], scaled[M], out[N];
    MwSparse *a = mw_sparse_new(M, N, (size_t)M * N, &err);
    for (size_t j = 0, end = 0; j < N; a->start[++j] = end) {
        columns[j] = (double)(j % 5);
        for (uint32_t i = 0; i < (j % 9 ? j % 7 : j % M); i++) {
            a->row[end] = i;
            a->value[end] = 1 + sin((double)end);
            end++;
        }
    }
    for (size_t i = 0; i < M; i++)
        scaled[i] = (rows[i] = (double)(i % 3)) * (y[i] = 2 + cos((double)i));
    for (int kind = 0; kind < 3; kind++) {
        MwSlices slices = {0};
        MwSliceScales scales = {kind ? rows : NULL, kind ? columns : NULL, kind == 2};
        ck_assert(mw_slices_init(&slices, a, scales, &err));
        mw_slices_price(&slices, y, out);
        size_t wrong = 0;
        for (size_t j = 0; j < N; j++) {
            double want = kind ? columns[j] * mw_column_dot(a, j, scaled) : mw_column_dot(a, j, y);
            wrong += !(fabs(out[j] - want) <= (scales.rounds ? 1e-6 : 1e-14) * want);
        }
        ck_assert_uint_eq(wrong, 0);
        mw_slices_free(&slices);
    }
    mw_sparse_release(a);
}
END_TEST

START_TEST(a_large_dense_basis_is_factored_without_its_dependent_columns)
{
    enum { N = 480, EVERY = 60 };
    static double entries[N * N];
    MwRandom draws;
    mw_random_seed(&draws, 3);
    for (size_t p = 0; p < MW_COUNT(entries); p++)
        entries[p] = p / N % EVERY == EVERY - 1 ? entries[p - N] - entries[p % N]
                                                : mw_random_uniform(&draws) - 0.5;
    MwSparse *a = mw_sparse_from_dense((MwMatrix){N, N, entries}, &err);
    uint32_t basic[N];
    for (uint32_t j = 0; j < N; j++)
        basic[j] = j;
    MwBasisLu *lu = mw_lu_new(a, basic, INFINITY, &err);
    double v[N], by_factors[N] = {0}, by_columns[N] = {0};
    size_t units = 0;
    for (size_t k = 0; k < N; k++) {
        size_t j = basic[lu->slot_at[k]];
        v[k] = mw_random_uniform(&draws);
        units += j >= N;
        if (j < N)
            mw_column_add(a, j, v[k], by_columns);
        else
            by_columns[j - N] += v[k];
    }
    for (size_t k = 0; k < N; k++) {
        double u = v[k] / lu->inverse[k] + mw_column_dot(lu->u_rows.lines, k, v);
        by_factors[k] += u;
        mw_column_add(lu->l.lines, k, u, by_factors);
        ck_assert_double_eq_tol(by_factors[k], by_columns[lu->row_at[k]], 1e-9);
    }
    ck_assert_uint_eq(units, N / EVERY);
    mw_lu_release(lu);
    mw_sparse_release(a);
}
END_TEST

START_TEST(dissection_cuts_a_grid_along_a_line)
{
    enum { SIDE = 40, NODES = SIDE * SIDE };
    MwSparse *grid = mw_sparse_new(NODES, NODES, 4 * NODES, &err);
    for (uint32_t v = 0, end = 0; v < NODES; grid->start[++v] = end) {
        const uint32_t next[] = {v - SIDE, v % SIDE ? v - 1 : NODES, (v + 1) % SIDE ? v + 1 : NODES,
                                 v + SIDE};
        for (size_t k = 0; k < 4; k++)
            if (next[k] < NODES)
                grid->row[end++] = next[k];
    }
    uint32_t stage[NODES] = {0};
    ck_assert(mw_dissect(grid, stage, &err));
    size_t first = 0;
    for (size_t v = 0; v < NODES; v++)
        first += stage[v] == MW_DISSECTION_DEPTH;
    ck_assert(first >= SIDE * 3 / 4 && first <= SIDE * 5 / 4);
    mw_sparse_release(grid);
}
END_TEST

START_TEST(bounds_hold_at_every_step)
{
    for (size_t seed = 0; seed < 30 * SHARE; seed += 3) {
        MwPlanted p = plant(seed, 15);
        double slack = 1e-5 * (1 + fabs(p.value));
        for (size_t k = 1; k < MW_COUNT(methods); k++) {
            MwRun *run = solve(p.lp, methods[k], 0);
            for (int i = 0; i < 40 && run->status == MW_STOPPED; i++) {
                go(run, methods[k] == &mw_lp_pdhg ? 25 : 1);
                ck_assert(run->certificate.lower <= p.value + slack);
                ck_assert(run->certificate.upper >= p.value - slack);
            }
            mw_run_free(run);
        }
        mw_planted_free(&p);
    }
}
END_TEST

START_TEST(a_clone_goes_on_as_one_long_run_does)
{
    for (size_t seed = 0; seed < 9; seed++) {
        MwPlanted p = plant(seed, 30);
        for (size_t k = 0; k < MW_COUNT(methods); k++) {
            size_t first = methods[k] == &mw_lp_pdhg ? 37 + 90 * seed : 2 + 2 * seed, more = first;
            MwRun *whole = solve(p.lp, methods[k], first + more);
            MwRun *part = solve(p.lp, methods[k], first), *rest = mw_run_clone(part, &err);
            mw_run_free(part);
            go(rest, more);
            const MwLpAnswer *a = whole->answer, *b = rest->answer;
            ck_assert_uint_eq(whole->steps, rest->steps);
            ck_assert_mem_eq(a->x, b->x, p.lp->cols * sizeof *a->x);
            mw_run_free(whole);
            mw_run_free(rest);
        }
        mw_planted_free(&p);
    }
}
END_TEST

/* min x₁ + x₂ with x₁ − x₂ ≥ 1, x₁ − x₂ ≤ `most` and x ≥ 0 */
static MwLp *pair_program(double most)
{
    MwLp *lp =
        mw_lp_new(mw_sparse_from_dense((MwMatrix){2, 2, (double[]){1, 1, -1, -1}}, &err), &err);
    lp->cost[0] = lp->cost[1] = lp->row_lower[0] = 1;
    lp->row_upper[1] = most;
    return lp;
}

static double shortfall_of(const MwLp *lp, const double x[2], const double y[2], MwStatus claim)
{
    MwLpAnswer answer = {(double *)x, (double *)y, claim, (double *)y, .eps = 1e-6};
    MwCertificate certificate;
    double shortfall;
    ck_assert(mw_lp_judge(lp, &answer, &certificate, &shortfall, &err));
    return shortfall;
}

START_TEST(the_certificate_takes_nothing_on_trust)
{
    MwLp *lp = pair_program(2);
    const double x[] = {1, 0}, y[] = {1, 0}, zeros[] = {0, 0};
    ck_assert(shortfall_of(lp, x, y, MW_STOPPED) == 0);
    ck_assert(shortfall_of(lp, (double[]){0.99, 0}, (double[]){0.99, 0}, MW_STOPPED) > 1e-3);
    ck_assert(shortfall_of(lp, (double[]){1.01, 0}, (double[]){1.01, 0}, MW_STOPPED) > 1e-3);
    ck_assert(shortfall_of(lp, zeros, (double[]){-1, 1}, MW_INFEASIBLE) > 0.1);
    ck_assert(shortfall_of(lp, x, (double[]){1, 1}, MW_UNBOUNDED) > 0.1);
    mw_lp_free(lp);

    /* With no costs any feasible x is optimal, and a huge one must not pass for feasible. */
    lp = pair_program(0);
    lp->cost[0] = lp->cost[1] = 0;
    ck_assert(shortfall_of(lp, zeros, (double[]){-1, 1}, MW_INFEASIBLE) == 0);
    for (int power = 0; power < 30; power++)
        ck_assert(shortfall_of(lp, (double[]){pow(10, power), pow(10, power)}, zeros, MW_STOPPED) >
                  1e-3);
    mw_lp_free(lp);
}
END_TEST

/* Every variable is 0, 1 or 2, so the optimum can be found by trying all. */
static double best_whole_value(const MwLp *lp)
{
    double best = INFINITY;
    for (int code = 0; code < 243; code++) {
        double activity[3] = {0}, value = 0;
        for (int j = 0, rest = code; j < 5; j++, rest /= 3) {
            value += mw_lp_sign(lp) * lp->cost[j] * (rest % 3);
            for (size_t i = 0; i < 3; i++)
                activity[i] += mw_sparse_at(lp->a, i, j) * (rest % 3);
        }
        for (size_t i = 0; i < 3; i++)
            value =
                activity[i] < lp->row_lower[i] || activity[i] > lp->row_upper[i] ? INFINITY : value;
        best = fmin(best, value);
    }
    return mw_lp_sign(lp) * best;
}

START_TEST(branching_agrees_with_trying_everything)
{
    MwRandom draws;
    mw_random_seed(&draws, 5);
    for (int trial = 0; trial < 20 * SHARE; trial++) {
        double a[15];
        for (size_t k = 0; k < MW_COUNT(a); k++)
            a[k] = (double)mw_random_below(&draws, 13) - 4;
        MwLp *lp = mw_lp_new(mw_sparse_from_dense((MwMatrix){3, 5, a}, &err), &err);
        lp->maximize = trial % 2;
        for (size_t j = 0; j < 5; j++) {
            lp->cost[j] = (double)mw_random_below(&draws, 19) - 9;
            lp->upper[j] = 2.5;
            lp->integer[j] = true;
        }
        for (size_t i = 0; i < 3; i++) {
            lp->row_lower[i] = (double)mw_random_below(&draws, 12);
            lp->row_upper[i] = lp->row_lower[i] + (double)mw_random_below(&draws, 9);
        }
        MwRun *part = solve(lp, &mw_lp_branch, 1), *run = go(mw_run_clone(part, &err), 1000);
        double best = best_whole_value(lp);
        ck_assert_int_eq(run->status, isinf(best) ? MW_INFEASIBLE : MW_SOLVED);
        ck_assert(run->certificate.value == best);
        mw_run_free(part);
        mw_run_free(run);
        mw_lp_free(lp);
    }
}
END_TEST

MW_SUITE("lp", &auto_and_simplex_settle_every_planted_program,
         &interior_and_pdhg_are_never_wrong_and_seldom_stop,
         &interior_solves_wide_tall_and_dense_programs, &bounds_hold_at_every_step,
         &far_bounds_in_badly_scaled_programs_cost_no_digits,
         &answers_and_rays_come_back_through_presolve, &slices_multiply_as_the_matrix_does,
         &a_large_dense_basis_is_factored_without_its_dependent_columns,
         &dissection_cuts_a_grid_along_a_line, &a_clone_goes_on_as_one_long_run_does,
         &the_certificate_takes_nothing_on_trust, &branching_agrees_with_trying_everything);
