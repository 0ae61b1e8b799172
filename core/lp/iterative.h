/* The Newton system of interior.h for a sparse K, by conjugate gradients. */
#ifndef MW_LP_ITERATIVE_H
#define MW_LP_ITERATIVE_H

#include "core/lp/interior.h"
#include "core/lp/standard.h"

typedef struct MwIterative MwIterative;

/* One side must have no free entries. */
bool mw_iterative_suits(const MwProgram *program);

/* Borrows the form. */
MwIterative *mw_iterative_new(const MwStandard *standard, MwError *err);
void mw_iterative_free(MwIterative *iterative);

typedef struct {
    size_t left;  /* The iterations that the solves may still make. */
    bool ran_out; /* A solve has failed for lack of them, or has broken down. */
} MwIterations;

/* Borrows the allowance, and counts it down. */
MwNewton mw_iterative_newton(MwIterative *iterative, MwIterations *allowance);

#endif
