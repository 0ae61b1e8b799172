/* Mehrotra's predictor–corrector interior-point method. It knows the matrix only through the
 * program's products and a Newton system, which may be dense or sparse. */
#ifndef MW_LP_INTERIOR_H
#define MW_LP_INTERIOR_H

#include "core/base/error.h"
#include "core/lp/program.h"
#include "core/run/frame.h"

/* The system, for a diagonal D = (Dx, Dy) that is positive but at free entries, where it is zero:
 *
 *     Dx·dx − K·dy = f          K'·dx + Dy·dy = g
 *
 * A program's curvature is added to D. A solve may be that of a regularised system: the method
 * refines it. */
typedef struct {
    /* *regular is false if rounding leaves no usable factors. D lasts until the next call. */
    bool (*factor)(void *system, const double *diagonal, bool *regular, MwError *err);

    /* Replaces (f, g) by (dx, dy). */
    bool (*solve)(void *system, double *point, MwError *err);

    void (*free)(void *system);
    void *system;
    bool iterates; /* The solves are what a step costs, so it makes no more than it needs. */
} MwNewton;

/* A step went `length` of the way, by MwSide, toward the point whose products are all σμ. */
typedef struct {
    double mu, sigma, length[2];
} MwInteriorMove;

typedef struct {
    const MwProgram *program;
    double *point;
    double *slack; /* b − K y and then K'x − c, once feasible; zero at free entries. */
    double *work;
    MwInteriorMove last;
    double error; /* Before the last step: μ plus the largest infeasibility. */
    bool careful; /* Every solve needs refinement. */
    bool stalled; /* Rounding stops any further progress. */

    /* Kept by mw_interior_advance. */
    size_t steps, idle_steps, jammed_steps;
    double least_error;
    bool moved_out; /* A run that jams starts once more, far from the bounds. */
} MwInterior;

/* Borrows the program. The caller then sets `point` and `slack`, positive at signed entries. */
MwInterior *mw_interior_new(const MwProgram *program, MwError *err);
MwInterior *mw_interior_clone(const MwInterior *interior, MwError *err);
void mw_interior_free(MwInterior *interior);

/* One factorisation and a few solves. A failure leaves the point as it was. */
bool mw_interior_step(MwInterior *interior, const MwNewton *newton, MwError *err);

/* Or else the whole run. The first call sets the point from the shortest solutions, and each later
 * one is a step, until further ones are of no use. */
bool mw_interior_advance(MwInterior *interior, const MwNewton *newton, MwError *err);
bool mw_interior_is_stuck(const MwInterior *interior);

/* Makes the next call the first of a run. */
void mw_interior_reset(MwInterior *interior);

/* The last call, for a program whose values are multiples of this unit. */
MwWorking mw_interior_working(const MwInterior *interior, double value_unit);

#endif
