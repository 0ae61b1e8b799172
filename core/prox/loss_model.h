/* Quadratic models of the logistic loss and of Huber's, for proximal Newton steps.
 *
 * Far from its bend a loss has next to no curvature, while a parabola that lies above it has δ/|r|,
 * or about 1/2|r|. A row there gets a share of the latter, the caution, which falls while whole
 * steps succeed and rises when one is cut. */
#ifndef MW_PROX_LOSS_MODEL_H
#define MW_PROX_LOSS_MODEL_H

#include "core/prox/summands.h"

/* Whether a term is one of the two losses of a matrix. */
bool mw_loss_has_model(const MwSummand *term);

/* The curvature on each row, times `scale`, from Ax and the loss's own gradient there. */
void mw_loss_weigh(const MwSummand *loss, const double *image, const double *slope, double scale,
                   double caution, double *weights);

/* The caution at the start, and after a step of which the share t was taken. */
double mw_loss_first_caution(const MwSummand *loss);
double mw_loss_caution(double caution, double t);

/* The model at x as ½‖Rz − c‖², but for a constant and the term's scale: a new upper triangle R,
 * and c. */
MwMap *mw_loss_square(const MwSummand *loss, const double *x, double caution, double *c,
                      MwError *err);

/* A share t of the step from x to z over which the objective falls, given that z minimises the
 * model with a proximal term of step σ. */
bool mw_loss_find_stride(const MwSummand *loss, const MwMap *root, double sigma, const double *x,
                         const double *z, double *t, MwError *err);

#endif
