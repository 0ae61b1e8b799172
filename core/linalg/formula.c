#include "core/linalg/formula.h"

#include "core/base/interrupt.h"
#include "core/base/threads.h"

enum {
    BLOCK = 512,
    SHARE = 32 * BLOCK, /* Entries that a thread takes at a time. */
    STRIDE = 1 << 19,   /* Entries computed between looks at Ctrl-C. */
    DEEPEST = MW_FORMULA_TERMS / 2 + 1,
};

/* The shift that takes an entry's place to its place in an operand. */
typedef enum { RUN = 0, BITS = 6, ONE = 63 } Spacing;

/* A part of the formula, or with no address the block of scratch at `level`. */
typedef struct {
    const double *at;
    Spacing spacing;
    size_t level;
} Operand;

typedef struct {
    MwOp op;
    MwEntrywiseKernel *kernel;
    Operand a, b, out;
} Step;

/* The formula as calls to kernels, worked out once for all blocks. */
typedef struct {
    size_t count;
    Step steps[MW_FORMULA_TERMS];
    double nanoseconds;      /* For one entry, roughly. */
    MwReduction *fold;       /* Or NULL. */
    MwReduction *first_fold; /* That of each block, on these two operands. */
    Operand folded[2];
} Plan;

/* The first entry whose result would be complex. */
typedef struct {
    size_t place;
    MwOp op;
    double a, b;
} Refusal;

/* With no address in `out`, each block of the result is left at level 0 of the scratch. */
static void make_plan(Plan *plan, const MwFormula *formula, size_t n, Operand out)
{
    Operand stack[DEEPEST] = {{0}};
    size_t depth = 0, levels = 0;
    plan->count = 0;
    plan->fold = NULL;
    plan->nanoseconds = 0;
    for (const MwTerm *term = formula->terms, *end = term + formula->count; term < end; term++) {
        if (term->kind == MW_TERM_BITS) {
            Operand words = {term->run + n, BITS, 0};
            stack[depth] = (Operand){NULL, RUN, levels++};
            plan->steps[plan->count++] =
                (Step){MW_NOT, mw_bits.unpack, words, words, stack[depth++]};
            continue;
        }
        if (term->kind != MW_TERM_OP) {
            stack[depth++] = term->kind == MW_TERM_RUN ? (Operand){term->run, RUN, 0}
                                                       : (Operand){&term->number, ONE, 0};
            continue;
        }
        bool binary = mw_op_is_binary(term->op);
        Operand b = stack[mw_size_max(depth, 1) - 1];
        depth = mw_size_max(depth - binary, 1);
        Operand a = stack[depth - 1];
        MwOperands form = a.spacing == ONE   ? MW_ONE_RUN
                          : b.spacing == ONE ? MW_RUN_ONE
                                             : MW_RUN_RUN;
        levels -= !a.at + (binary && !b.at);
        Operand result = stack[depth - 1] = term + 1 == end ? out : (Operand){NULL, RUN, levels++};
        MwEntrywiseKernel *kernel = result.spacing == BITS ? mw_bits.test[term->op][form]
                                                           : mw_entrywise.run[term->op][form];
        plan->steps[plan->count++] = (Step){term->op, kernel, a, b, result};
        plan->nanoseconds += term->op >= MW_EXP || term->op == MW_POWER ? 1 : 0.05;
    }
}

static void refuse(Refusal *first, Refusal found)
{
#pragma omp critical(mw_formula_refusal)
    if (found.place < first->place)
        *first = found;
}

MW_INLINE double *locate(const Operand *operand, size_t start, double (*scratch)[BLOCK])
{
    return operand->at ? (double *)operand->at + (start >> operand->spacing)
                       : scratch[operand->level];
}

/* Computes one share, and gives its fold if the plan has one. */
static double compute(const Plan *plan, size_t start, size_t end, Refusal *refusal)
{
    _Alignas(64) double scratch[DEEPEST][BLOCK];
    double folds[SHARE / BLOCK];
    size_t count = 0;
    for (size_t n; start < end; start += n) {
        n = plan->count == 1 && !plan->fold ? end - start : mw_size_min(BLOCK, end - start);
        for (const Step *step = plan->steps; step < plan->steps + plan->count; step++) {
            const double *a = locate(&step->a, start, scratch),
                         *b = locate(&step->b, start, scratch);
            size_t i = step->kernel(locate(&step->out, start, scratch), a, b, n);
            if (i < n) {
                refuse(refusal, (Refusal){start + i, step->op, a[i >> step->a.spacing],
                                          b[i >> step->b.spacing]});
                return NAN;
            }
        }
        if (plan->fold)
            folds[count++] = plan->first_fold(locate(&plan->folded[0], start, scratch),
                                              locate(&plan->folded[1], start, scratch), 0, n);
    }
    return count ? plan->fold(folds, folds, 0, count) : NAN;
}

static bool follow(const Plan *plan, size_t n, double *result, MwError *err)
{
    Refusal refusal = {.place = SIZE_MAX};
    int threads = mw_threads_for(plan->nanoseconds * (double)n);
    double folds[1 + STRIDE / SHARE]; /* The first is that of all earlier strides. */
    for (size_t start = 0; start < n && refusal.place == SIZE_MAX; start += STRIDE) {
        if (start && !mw_interrupt_check(err))
            return false;
        size_t end = mw_size_min(start + STRIDE, n), shares = (end - start + SHARE - 1) / SHARE;
        double *next = folds + (start > 0);
        if (threads == 1) {
            for (size_t k = 0, at = start; k < shares; k++, at += SHARE)
                next[k] = compute(plan, at, mw_size_min(at + SHARE, end), &refusal);
        } else {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
            for (size_t k = 0; k < shares; k++)
                next[k] = compute(plan, start + k * SHARE,
                                  mw_size_min(start + (k + 1) * SHARE, end), &refusal);
        }
        if (plan->fold)
            *result = folds[0] = plan->fold(folds, folds, 0, shares + (start > 0));
    }
    return refusal.place == SIZE_MAX || mw_op_refuse(refusal.op, refusal.a, refusal.b, err);
}

bool mw_formula_compute(const MwFormula *formula, double *out, size_t n, MwError *err)
{
    Plan plan;
    double unused;
    make_plan(&plan, formula, n, (Operand){out, RUN, 0});
    return follow(&plan, n, &unused, err);
}

bool mw_formula_test(const MwFormula *formula, MwWord *out, size_t n, MwError *err)
{
    Plan plan;
    double unused;
    make_plan(&plan, formula, n, (Operand){(double *)out, BITS, 0});
    return follow(&plan, n, &unused, err);
}

bool mw_formula_fold(const MwFormula *formula, MwReduction *fold, size_t n, double *result,
                     MwError *err)
{
    Plan plan;
    make_plan(&plan, formula, n, (Operand){NULL, RUN, 0});
    const Step last = plan.count ? plan.steps[plan.count - 1] : (Step){0};
    /* Products that are only summed need not be written. */
    bool fused = fold == mw_vector.sum && last.op == MW_MULTIPLY && last.a.spacing == RUN &&
                 last.b.spacing == RUN;
    plan.fold = fold;
    plan.first_fold = fused ? mw_vector.sum_products : fold;
    plan.folded[0] = fused ? last.a : last.out;
    plan.folded[1] = fused ? last.b : last.out;
    plan.count -= fused;
    return follow(&plan, n, result, err);
}
