/* The problems that Newton's method takes: h(Ax) + g(x), where one of the two is quadratic, or has
 * a quadratic model. */
#ifndef MW_PROX_NEWTON_FORM_H
#define MW_PROX_NEWTON_FORM_H

#include "core/prox/problem.h"

typedef enum {
    MW_NEWTON_UNFIT,
    MW_NEWTON_PRIMAL, /* h is a sum over rows, and g has only sqnorm, sqdist and linear terms. */
    MW_NEWTON_DUAL,   /* h is a squared distance or Ax = b, and g is a chain that faces.h knows. */
    MW_NEWTON_MODELLED, /* The same for a loss of loss_model.h on few columns, model by model. */
} MwNewtonForm;

/* Whether a term is Ax = b. */
bool mw_newton_is_equation(const MwSummand *term);

/* Gives the term with the matrix too, and makes `chain` of the others. Free that in any case. */
bool mw_newton_read(const MwConvexProblem *p, MwNewtonForm *form, const MwSummand **loss,
                    MwResolver *chain, MwError *err);

/* Whether the method first makes its matrix square. The certificate has been prepared. */
bool mw_newton_squares(const MwConvexProblem *p);

#endif
