/* Newton's system (αI + NN')d = r, where N = LB combines the columns of a matrix L along the faces
 * B of faces.h. */
#ifndef MW_PROX_FACE_SYSTEM_H
#define MW_PROX_FACE_SYSTEM_H

#include "core/prox/map.h"

/* What is carried from one system to the next. Start from {0}. */
typedef struct {
    bool prefers_factors; /* Conjugate gradients have proved dearer. */
    bool has_gram;        /* L'L has been made. */
    double nanoseconds;   /* The modelled cost of the last system. */
} MwFaceHabits;

typedef struct {
    MwMap *lines; /* L */
    const MwSparse *faces;
    double alpha;
    double tolerance; /* The share of the residual that conjugate gradients may leave. */

    MwFaceHabits *habits;
} MwFaceSystem;

/* r ← d. Where rounding defeats the factorisation, d is only a direction along which r'd > 0. */
bool mw_face_system_solve(const MwFaceSystem *system, double *r, MwError *err);

#endif
