/* The loops of proximal steps. An output may be one of the inputs. */
#ifndef MW_PROX_PROX_KERNELS_H
#define MW_PROX_PROX_KERNELS_H

#include <stdbool.h>

#include "core/linalg/block.h"

/* Entry j's partner in an update of pairs.c, which costs this much to raise. */
typedef struct {
    const double *slope, *lower, *curve, *column;
    double cost, own_curve;
} MwPairGains;

typedef struct {
    /* p ← x moved towards 0 by at most t. */
    void (*shrink)(double *p, const double *x, double t, size_t n);

    /* p ← x, brought within [lo, hi]. */
    void (*clip)(double *p, const double *x, double lo, double hi, size_t n);

    /* The same with a bound for each entry. */
    void (*clip_each)(double *p, const double *x, const double *lo, const double *hi, size_t n);

    /* z ← a x + b */
    void (*line)(double *z, double a, const double *x, double b, size_t n);

    /* z ← a x + b y */
    void (*mix)(double *z, double a, const double *x, double b, const double *y, size_t n);

    double (*dot)(const double *x, const double *y, size_t n);

    /* Σ w x y, and y ← y + a w x. */
    double (*weighted_dot)(const double *w, const double *x, const double *y, size_t n);
    void (*weighted_axpy)(double *y, double a, const double *w, const double *x, size_t n);

    /* y ← A x and v ← A'u, which overlap nothing. */
    void (*times_both)(MwBlock a, const double *x, double *y, const double *u, double *v);

    /* total ← total + a x, if ‖x‖₁ ≤ limit, which it tells. */
    bool (*admit)(double *total, double a, const double *x, double limit, size_t n);

    /* With d = top − x, or top − |x| if mirrored: writes every d under the limit, and perhaps
     * others, and counts them; and writes max(level − d, 0), with x's sign if mirrored. */
    size_t (*depths)(double *d, const double *x, double top, double limit, bool mirrored, size_t n);
    void (*heights)(double *p, const double *x, double top, double level, bool mirrored, size_t n);

    /* The square of the pair's rate of descent over its curvature, or 0. */
    void (*pair_gains)(double *gains, const MwPairGains *pair, size_t n);
} MwProximalKernels;

extern MwProximalKernels mw_proximal;

#endif
