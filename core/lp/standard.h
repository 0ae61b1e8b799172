/* A presolved program in the form of program.h:
 *
 *     max c'y   with   K y ≤ b,   0 ≤ y ≤ ceiling
 *
 * The last rows are equations, the first columns have a ceiling, and the last are free. A row with
 * two bounds becomes an equation with a column of its own. It is counted and shared. */
#ifndef MW_LP_STANDARD_H
#define MW_LP_STANDARD_H

#include "core/lp/certificate.h"
#include "core/lp/presolve.h"
#include "core/lp/program.h"
#include "core/lp/slices.h"

typedef struct {
    size_t owners;
    MwPresolved *presolved;
    MwProgram program; /* Its products are K's. */
    MwSparse *k;
    size_t bounded; /* The columns with a ceiling. */
    double *ceiling;
    double value_unit; /* What 1 in its objective is worth in the user's. */

    /* The rest is private. Entry t of a point is entry origin[t] of the duals or of x, less its
     * shift and divided by scale[t]. */
    uint32_t *origin;
    double *scale, *shift;
    MwSparse *by_rows;
    MwSlices slices[2]; /* By side, in place of `by_rows`, for a first-order method. */
} MwStandard;

/* Shares the program. `contract` makes ‖K‖ at most 1, as suits a first-order method. */
MwStandard *mw_standard_new(MwPresolved *presolved, bool contract, MwError *err);

static inline MwStandard *mw_standard_share(MwStandard *standard)
{
    standard->owners++;
    return standard;
}

/* Accepts NULL. */
void mw_standard_release(MwStandard *standard);

/* As mw_slices_init, for one side's products. The form must not have been made with `contract`. */
bool mw_standard_slice(const MwStandard *standard, MwSide side, MwSlices *slices, MwError *err);

/* Writes a point in the presolved program's room, and in the answer. */
void mw_standard_restore(const MwStandard *standard, const double *point, MwLpAnswer *answer);

/* Column q is the user's variable `index`, which is shift + scale·y[q]. A row's own
 * column has the index SIZE_MAX. */
typedef struct {
    size_t index;
    double shift, scale;
} MwStandardColumn;

MwStandardColumn mw_standard_column(const MwStandard *standard, size_t q);

/* Offers the answer one side of a direction in which a method's points run away: MW_ROWS as a proof
 * of infeasibility, and MW_COLUMNS of unboundedness. */
bool mw_standard_offer(const MwStandard *standard, MwSide side, const double *direction,
                       MwLpAnswer *answer, MwError *err);

#endif
