/* A function as a flat list of terms λ·f(K x), which is how methods see it. */
#ifndef MW_PROX_SUMMANDS_H
#define MW_PROX_SUMMANDS_H

#include "core/prox/convex.h"

/* How forward–backward treats a term. A random one that has no side yet is split as it is drawn. */
typedef enum { MW_EITHER_SIDE, MW_FORWARD, MW_BACKWARD } MwTermSide;

typedef struct {
    MwConvex *whole; /* x ↦ f(K x) */
    const MwConvex *f;
    MwMap *map; /* NULL for the identity. */
    double scale;
    MwTermSide side;
    MwPoint shape; /* Of K x. */
    size_t offset; /* Of its dual variable, among those of all the terms. */
} MwSummand;

/* Whether a term is sqdist, sqnorm or linear, taken at x itself. */
bool mw_summand_is_round(const MwSummand *term);

/* Whether ADMM takes the term into its linear system. */
bool mw_summand_is_quadratic(const MwSummand *term);

/* Whether a stochastic method draws one of the term's rows. */
static inline bool mw_summand_has_rows(const MwSummand *term)
{
    return term->map && term->f->kind->slope;
}

/* Whether the certificate takes its subgradient from a prox. It is an MwSummandTest. */
bool mw_summand_is_rough(const MwSummand *term, const void *context);

/* Start from {0}. */
typedef struct {
    size_t count, capacity;
    MwSummand *at;
    size_t duals;   /* The entries of all the dual variables. */
    size_t longest; /* Of x and every K x. */
} MwSummands;

/* Says which side a function is on, given the side of the sum that it is in. */
typedef struct {
    MwTermSide (*of)(const void *context, const MwConvex *f, MwTermSide side);
    const void *context;
} MwSides;

/* Adds the terms of scale·f at this shape. A mean's cases become terms unless `keep_means`. */
bool mw_summands_add(MwSummands *terms, const MwConvex *f, double scale, MwPoint shape,
                     MwTermSide side, MwSides sides, bool keep_means, MwError *err);

void mw_summands_free(MwSummands *terms);

/* Of a pass over the terms, as modelled. */
double mw_summands_nanoseconds(const MwSummands *terms);

/* About how much of a pass over the terms goes to those that are not smooth. */
double mw_summands_rough_share(const MwSummands *terms);

/* K x: x itself, or else `room`, which has been filled. */
MwPoint mw_summand_image(const MwSummand *term, const double *x, double *room);

/* x ← x + a K'y. `room` has the n entries of x. */
void mw_summand_pull_back(const MwSummand *term, double a, const double *y, double *x, size_t n,
                          double *room);

/* ‖K‖, or 1 if that is 0. */
bool mw_summand_norm(const MwSummand *term, double *norm, MwError *err);

/* With z = prox_{γλf}(image + γy), moves y by (image − z)/γ, which makes it a subgradient of λf at
 * z. This is the proximal step of size 1/γ on the conjugate. `room` has the entries of z. */
bool mw_summand_ascend(const MwSummand *term, const double *image, double gamma, double *y,
                       double *z, double *room, MwError *err);

/* The round terms add up to curvature/2·‖x − centre‖², but for a constant. The curvature comes
 * first, and must be above 0 for the centre, which starts zeroed. */
double mw_round_curvature(const MwSummands *terms);
void mw_round_centre(const MwSummands *terms, double *centre, size_t n);

/* Adds minus the round terms' gradient at 0 to `pull`. */
void mw_round_pull(const MwSummands *terms, double *pull, size_t n);

#endif
