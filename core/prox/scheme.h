/* The state of forward–backward, which its special cases share. */
#ifndef MW_PROX_SCHEME_H
#define MW_PROX_SCHEME_H

#include "core/base/random.h"
#include "core/prox/lazy.h"
#include "core/prox/methods.h"
#include "core/prox/room.h"

typedef enum {
    MW_PLAIN,
    MW_MOMENTUM,  /* FISTA. */
    MW_RESTARTED, /* The same, with the momentum dropped when it points uphill. */
    MW_CORRECTED, /* Tseng's second forward step. */
    MW_RECENTRED, /* The same, restarted from the mean of its points when that is better. */
    MW_MIDPOINT,  /* Heun's mean of two forward steps. */
    MW_TABLED,    /* SAGA. */
    MW_MULTIPLIED /* The stochastic primal–dual method. */
} MwVariant;

/* A term that the resolver does not take. */
typedef struct {
    const MwSummand *term;
    const MwMap *rows; /* K', if one row is drawn at each step. */
    size_t table;      /* Where SAGA keeps its gradients. */
} MwUnit;

/* What a draw leaves for later in the step: a prox to take, or a sample to give back. */
typedef struct {
    const MwConvex *f;
    double scale;
    bool is_sample;
    MwDraw draw;
} MwPending;

typedef struct {
    const MwConvexProblem *p;
    MwVariant variant;
    size_t n, steps, unit_count;
    MwUnit *units;
    MwRandom *random; /* The shared one. */
    MwPending *pending;
    size_t pending_count, pending_capacity;

    double gamma, t; /* The last step, and the sum of all. */
    double base;     /* The default step, or its first if it decreases. */
    double momentum, moved, limit;
    bool is_noisy, decreases, searches, diverged;

    MwRoom room;
    union {
        struct {
            double *x, *next, *v, *spare, *slope, *pulled, *total, *last, *average;
            double *ahead, *g, *h; /* Where the next step starts, and B at two points. */
            double *mean, *table;  /* SAGA's. Between restarts, `mean` adds up Tseng's points. */
            double *duals, *image, *y;
        };
        double *vectors[17];
    };

    /* For each of the equations: λ, Σγλ, their mean, the factor of its step, and Mx − p. */
    size_t equations;
    MwRoom dual_room;
    union {
        struct {
            double *lambda, *lambda_total, *lambda_mean, *lambda_rate, *excess;
        };
        double *dual_vectors[5];
    };

    /* One entry of the last step: where it started, and where its forward half led. */
    struct {
        size_t entry, next_entry;
        double from, forward;
    } shown;

    /* Since the last restart: the steps, the error then, and that at the last review. */
    struct {
        size_t steps;
        double first_error, error;
    } lap;
    double error; /* ‖x − z‖/γ in Tseng's last step, where a lap or a bid needs it. */
    MwBid bid;

    MwLazy lazy;
    MwConvexAnswer answer;
} MwScheme;

static inline bool mw_scheme_corrects(const MwScheme *s)
{
    return s->variant == MW_CORRECTED || s->variant == MW_RECENTRED;
}

/* v ← v + a·B(ξ, x), for a new ξ. */
bool mw_scheme_forward(MwScheme *s, const double *x, double a, double *v, MwError *err);

/* s->next ← J_{γA(ξ)}(s->v), for the same ξ. s->v is spoilt. */
bool mw_scheme_backward(MwScheme *s, double gamma, MwError *err);

/* Ends ξ, whether or not the step failed. */
void mw_scheme_forget(MwScheme *s);

/* Fills SAGA's table at the start. */
bool mw_scheme_fill_table(MwScheme *s, MwError *err);

/* Makes room for the multipliers when the first equations are seen, and checks later ones. */
bool mw_scheme_meet(MwScheme *s, const MwMap *M, MwError *err);

/* Sets the default steps. */
bool mw_scheme_choose_steps(MwScheme *s, MwError *err);

#endif
