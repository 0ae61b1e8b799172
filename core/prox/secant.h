/* The state that lbfgs and spectral share, and the images and gradient of its smooth terms. */
#ifndef MW_PROX_SECANT_H
#define MW_PROX_SECANT_H

#include "core/prox/methods.h"
#include "core/prox/relay.h"
#include "core/prox/room.h"

enum {
    MW_SECANT_MOST_PAIRS = 32,
    MW_SECANT_LEVELS = 8,
    MW_SECANT_PATIENCE = 40,
    MW_SECANT_RENEWAL = 32
};

typedef struct {
    const MwConvexProblem *p;
    size_t n, steps;
    bool is_spectral, is_quadratic, diverged;
    bool has_shares;      /* Spectral steps go by `first_diagonal`. */
    bool searches_freely; /* A point on a line costs no product and no call of the user's. */
    double gamma, t, limit;
    double stride;             /* The longest step so far, or a part of the length of x. */
    double slope, least_slope; /* The length of the least subgradient at x, and the least so far. */
    double doubt;              /* What an inexact prox may have hidden of it. */
    bool is_unsettled;
    double work, inner_work; /* Of this step, and of one within its prox, in whole gradients. */
    size_t stalled;          /* The steps since that fell. */
    double tested;           /* The error guessed at the last test. */
    double longest;          /* ‖x‖ at its greatest since the images were last made anew. */
    double levels[MW_SECANT_LEVELS]; /* The last values, less the present one. */
    size_t pairs, kept;              /* All that were made, and how many of the last are kept. */
    double curves[MW_SECANT_MOST_PAIRS]; /* s'y */
    bool coarse;                         /* The first loss's matrix is read from its coarse copy. */
    double steepest;                     /* The greatest slope since the last exact gradient. */
    double drift_share;  /* The gradient's error then, as a share of the steepest before. */
    size_t coarse_steps; /* Since then. */
    MwRelay relay;
    MwPatience patience; /* Where the prox is swept. */
    size_t shown;
    MwWorking working;

    MwRoom room;
    union {
        struct {
            double *x, *next, *g, *h, *d, *spare;    /* h is the gradient at `next`. */
            double *images, *changes, *ends, *duals; /* By term: Kx, Kd, K·next and ∇f there. */
            double *moves, *turns, *diagonal;        /* s and y, and where H starts. */
            double *first_diagonal;                  /* Over γ, before there is any pair. */

            /* With a coarse matrix: the first loss's last slopes y, K'y, and the change of y. */
            double *pulled_slopes, *pulled, *news;
        };
        double *vectors[17];
    };
    MwConvexAnswer answer;
} MwSecant;

/* The coarse matrix's image is left alone unless `all`. */
void mw_secant_find_images(const MwSecant *s, const double *x, bool all, double *images);

/* Each term's gradient at `next`, and the slope of their sum along d. */
bool mw_secant_differentiate(MwSecant *s, double *slope, MwError *err);

void mw_secant_gather_gradient(MwSecant *s, bool at_origin);

/* The images and the gradient at x, from the true matrices. h is left with the gradient before.
 * While the coarse copy is in use, one pass gives Kx and the pull of the slopes as they were. Only
 * their slight change then goes through the copy. */
bool mw_secant_look_exactly(MwSecant *s, MwError *err);

/* The coarse matrix is given up if it has led the gradient astray, or the steps have stalled. */
bool mw_secant_mend_coarse_errors(MwSecant *s, double eps, MwError *err);

/* The objective, with each backward term replaced by its tangent through the origin. */
bool mw_secant_guess_value(const MwSecant *s, double *value, MwError *err);

#endif
