/* The revised simplex method, dual and primal, for a minimum whose data are about 1 in size. What
 * it says holds to its tolerance: the caller checks it. */
#ifndef MW_LP_SIMPLEX_H
#define MW_LP_SIMPLEX_H

#include "core/lp/lp.h"
#include "core/run/method.h"

typedef struct MwSimplex MwSimplex;

/* Borrows the program, and starts from the basis of the rows' slacks. */
MwSimplex *mw_simplex_new(const MwLp *lp, MwError *err);
MwSimplex *mw_simplex_clone(const MwSimplex *simplex, MwError *err);
void mw_simplex_free(MwSimplex *simplex);

/* Crossover: makes a new one start from a point near an optimum, which its first pivots push to a
 * vertex of the optimal face. */
bool mw_simplex_start_at(MwSimplex *simplex, const double *x, const double *dual, MwError *err);

typedef enum {
    MW_SIMPLEX_GOES_ON,
    MW_SIMPLEX_AT_VERTEX, /* The pushes are over. It can go on. */
    MW_SIMPLEX_OPTIMAL,
    MW_SIMPLEX_INFEASIBLE,
    MW_SIMPLEX_UNBOUNDED,
    MW_SIMPLEX_STUCK, /* Rounding has defeated it, or its factors would cost too much. */
} MwSimplexEnd;

typedef struct {
    size_t pivots;
    double work; /* An estimate of nanoseconds, which is the same in every run. */
} MwSimplexEffort;

MwSimplexEffort mw_simplex_effort(const MwSimplex *simplex);

/* How many variables the current phase has still to mend, as far as it can see. */
size_t mw_simplex_count_wrong(const MwSimplex *simplex);

/* How many a crossover has still to push. */
size_t mw_simplex_count_pushes(const MwSimplex *simplex);

/* Pivots until it ends, or its effort in all has reached one of these. It gives up a factorisation
 * that would take more than `most_factor_work`. */
typedef struct {
    size_t pivots;
    double work, most_factor_work;
} MwSimplexLimits;

bool mw_simplex_run(MwSimplex *simplex, MwSimplexLimits limits, MwSimplexEnd *end, MwError *err);

/* Lets it go on from an end, with tolerances a hundred times finer. False if they are too fine. */
bool mw_simplex_tighten(MwSimplex *simplex);

/* The basic solution, by column and by row. It changes nothing that a pivot reads. */
void mw_simplex_read(MwSimplex *simplex, double *x, double *dual);

/* The direction in which the duals, or x, can move for ever, just after such an end. */
void mw_simplex_ray(const MwSimplex *simplex, double *ray);

/* The last pivot. Variables are the columns and then the rows. One that only crosses to its other
 * bound both enters and leaves. */
typedef struct {
    size_t entering, leaving;
    double before, after; /* The entering column's value, or the row's activity. */
    bool repairs; /* It was on an auxiliary program, which finds prices of the right signs. */
} MwPivot;

MwPivot mw_simplex_last(const MwSimplex *simplex);

#endif
