/* Conjugate gradients on a Hessian, with a preconditioner that gets stronger while they are slow.
 * It starts as the diagonal. Where H stays sparse, multigrid follows if H is a grounded Laplacian,
 * and then Cholesky's factors. A ladder is counted. What it keeps depends on H alone, so no solve
 * changes another. */
#ifndef MW_PROX_LADDER_H
#define MW_PROX_LADDER_H

#include "core/linalg/conjugate_gradients.h"
#include "core/prox/hessian.h"

typedef struct MwLadder MwLadder;

/* It copies the list of parts. Their maps must outlive its use. */
MwLadder *mw_ladder_new(const MwHessian *h, MwError *err);
MwLadder *mw_ladder_share(MwLadder *ladder);

/* Accepts NULL. */
void mw_ladder_release(MwLadder *ladder);

typedef enum { MW_BY_DIAGONAL, MW_BY_MULTIGRID, MW_BY_FACTORS } MwRung;

/* How far one solve has come. Start from {0}. A step's gain is the fall of x'Hx/2 − b'x. */
typedef struct {
    MwRung rung;
    bool stays;     /* On the first rung: by request, or since H would not stay sparse. */
    size_t steps;   /* With this preconditioner. */
    double spent;   /* In nanoseconds, as modelled. */
    double curve;   /* d'Hd for the last direction, or 0. */
    double length;  /* Of the last step along it, or 0 if H did not curve upward there. */
    double gain;    /* Of the last step. */
    double laps[2]; /* The gains of the steps since the last review, and of those before it. */
} MwClimb;

/* One step. `image` keeps Hd for the next one. A failure leaves x and r. */
bool mw_ladder_step(MwLadder *ladder, MwClimb *climb, MwGradients *cg, double *image, MwError *err);

/* Whether the last step went nowhere, or the factors have had more steps than they could use. */
static inline bool mw_climb_is_over(const MwClimb *climb)
{
    return (climb->steps && climb->length == 0) ||
           (climb->rung == MW_BY_FACTORS && climb->steps >= 40);
}

/* x ← H⁻¹x, until this share of the residual is left. It stays on the first rung for a few digits,
 * and where α is far below the rounding of the parts.
 * `room` has three vectors. */
bool mw_ladder_solve(MwLadder *ladder, double *x, double tolerance, double *room, MwError *err);

/* The same on a ladder of its own, which climbs for a few digits too. Adds the cost as modelled. */
bool mw_ladder_solve_once(const MwHessian *h, double *x, double tolerance, double *nanoseconds,
                          MwError *err);

/* Whether H hardly curved along the last direction d. */
bool mw_ladder_is_flat(MwLadder *ladder, const MwClimb *climb, const double *d);

/* Takes away the part of such a d that H bends. If under half is left, that is of no use. */
bool mw_ladder_keep_null_part(MwLadder *ladder, double *d, MwError *err);

#endif
