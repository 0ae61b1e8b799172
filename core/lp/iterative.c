/* One side is eliminated. If it is y, what is left is
 *
 *     (Dx + K Dy⁻¹ K') dx = f + K Dy⁻¹ g
 *
 * which is preconditioned by its diagonal. That serves at the first steps of most programs, and to
 * the end where the optimal basis is well conditioned, as for a Markov decision process. */
#include "core/lp/iterative.h"

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/linalg/conjugate_gradients.h"
#include "core/linalg/vector.h"

struct MwIterative {
    const MwProgram *program;
    const MwSparse *k;
    MwSlices slices[2]; /* By the side of their product. */
    MwSide kept, gone;
    const double *diagonal;  /* Of the side that is kept. */
    double *theta, *between; /* For the other side: 1/D, and room. */
    double *room;            /* As MwDefiniteSystem has it. */
    MwIterations *allowance;
};

bool mw_iterative_suits(const MwProgram *program)
{
    return !program->free[MW_ROWS] || !program->free[MW_COLUMNS];
}

static MwSide side_to_keep(const MwProgram *p)
{
    if (p->free[MW_ROWS] || p->free[MW_COLUMNS])
        return p->free[MW_ROWS] ? MW_ROWS : MW_COLUMNS;
    return p->count[MW_ROWS] <= p->count[MW_COLUMNS] ? MW_ROWS : MW_COLUMNS;
}

MwIterative *mw_iterative_new(const MwStandard *standard, MwError *err)
{
    MwIterative *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    const MwProgram *program = &standard->program;
    MwSide kept = side_to_keep(program), gone = mw_side_other(kept);
    *s = (MwIterative){.program = program, .k = standard->k, .kept = kept, .gone = gone};
    size_t n = program->count[gone];
    bool ok = mw_standard_slice(standard, MW_ROWS, &s->slices[MW_ROWS], err) &&
              mw_standard_slice(standard, MW_COLUMNS, &s->slices[MW_COLUMNS], err) &&
              (s->theta = mw_alloc(2 * n + 5 * program->count[kept], sizeof(double), err));
    if (ok) {
        s->between = s->theta + n;
        s->room = s->between + n;
    }
    return MW_KEEP_IF(ok, s, mw_iterative_free);
}

void mw_iterative_free(MwIterative *iterative)
{
    if (!iterative)
        return;
    mw_slices_free(&iterative->slices[MW_ROWS]);
    mw_slices_free(&iterative->slices[MW_COLUMNS]);
    mw_free(iterative->theta);
    mw_free(iterative);
}

static bool factor(void *system, const double *diagonal, bool *regular, MW_UNUSED MwError *err)
{
    MwIterative *s = system;
    const MwSparse *k = s->k;
    const double *other = diagonal + mw_program_start(s->program, s->gone);
    s->diagonal = diagonal + mw_program_start(s->program, s->kept);
    for (size_t t = 0; t < s->program->count[s->gone]; t++)
        s->theta[t] = 1 / other[t];
    for (size_t t = 0; t < s->program->count[s->kept]; t++)
        s->room[t] = s->diagonal[t] + 1e-12;
    for (size_t j = 0; j < k->cols; j++)
        for (size_t p = k->start[j]; p < k->start[j + 1]; p++) {
            size_t at[2] = {k->row[p], j};
            s->room[at[s->kept]] += s->theta[at[s->gone]] * k->value[p] * k->value[p];
        }
    return *regular = true;
}

static void weigh(const MwIterative *s, double *v)
{
#pragma omp simd
    for (size_t t = 0; t < s->program->count[s->gone]; t++)
        v[t] *= s->theta[t];
}

static bool multiply(const void *context, const double *x, double *y, MwError *err)
{
    const MwIterative *s = context;
    s->allowance->left -= s->allowance->left > 0;
    mw_slices_price(&s->slices[s->gone], x, s->between);
    weigh(s, s->between);
    mw_slices_price(&s->slices[s->kept], s->between, y);
#pragma omp simd
    for (size_t t = 0; t < s->program->count[s->kept]; t++)
        y[t] += s->diagonal[t] * x[t];
    return mw_interrupt_check(err);
}

static bool solve(void *system, double *point, MwError *err)
{
    MwIterative *s = system;
    size_t m = s->program->count[s->kept], n = s->program->count[s->gone];
    double *own = point + mw_program_start(s->program, s->kept), *spare = s->room + m;
    double *other = point + mw_program_start(s->program, s->gone), sign = mw_side_sign(s->kept);
    weigh(s, other);
    mw_slices_price(&s->slices[s->kept], other, spare);
    mw_vector_axpy(own, sign, spare, m);
    MwDefiniteSystem normal = {multiply, s, m, s->room, 1e-6, s->allowance->left};
    bool met;
    if (!mw_gradients_solve(&normal, own, &met, err))
        return false;
    if (!met) {
        s->allowance->ran_out = true;
        return mw_fail(err, "conjugate gradients did not converge");
    }
    mw_slices_price(&s->slices[s->gone], own, s->between);
    weigh(s, s->between);
    mw_vector_axpy(other, -sign, s->between, n);
    return true;
}

MwNewton mw_iterative_newton(MwIterative *iterative, MwIterations *allowance)
{
    iterative->allowance = allowance;
    return (MwNewton){.factor = factor, .solve = solve, .system = iterative, .iterates = true};
}
