/* The problem behind minimize, findzero, iterate and trajectory: 0 ∈ Σ λₖ Kₖ'Aₖ(Kₖ x). */
#ifndef MW_PROX_PROBLEM_H
#define MW_PROX_PROBLEM_H

#include "core/prox/resolver.h"
#include "core/prox/schedule.h"
#include "core/run/method.h"

extern const MwProblemKind mw_minimize_kind, mw_findzero_kind, mw_iterate_kind, mw_trajectory_kind;

/* The h of x ← x + γ·h(x, γ). */
typedef struct {
    bool (*at)(uint64_t guest, MwPoint x, double gamma, double *h, MwError *err);
    uint64_t guest;
} MwDrift;

/* The terms that can close a lower bound, at most one of each sort; see certificate.c. */
enum { MW_BY_CONJUGATE, MW_BY_SUPPORT, MW_BY_NORM, MW_CLOSERS };

typedef struct MwConvexProblem MwConvexProblem;

/* Makes a method's state at the point x and the time t. */
typedef void *MwWarmStart(const MwConvexProblem *p, const double *x, double t, MwError *err);

/* The method that takes over if the first is slow; see relay.h. */
typedef struct {
    const MwMethod *method; /* Or NULL. */
    MwWarmStart *start;
    double cost; /* Of its whole run, in gradients of the whole problem. */
} MwHeir;

struct MwConvexProblem {
    /* Set by whoever states the problem. It owns the functions and the start; any of the functions
     * may be NULL. */
    const MwProblemKind *kind;
    MwConvex *objective;  /* For findzero, A. */
    MwConvex *pushed;     /* For findzero, B. */
    MwConvex *named;      /* The sum of the terms that `forward=` names. */
    MwConvex *constraint; /* An affine set, or a sampler of M and p. */
    MwDrift drift;
    MwMatrix start;
    MwPoint shape; /* Of the start. */
    MwSchedule step;
    bool wants_residual; /* Even where there could be a gap. */
    bool keeps_terms;    /* `auto` puts none in another form. */
    bool is_explicit;    /* A trajectory must not take the implicit formulas. */
    size_t walk_length;  /* Snake's L, or 0. */
    double horizon;      /* A trajectory's end, which it reaches in `horizon_steps`. */
    size_t horizon_steps;

    /* Set by mw_problem_prepare. */
    MwMethod method;
    MwHeir heir;
    bool has_last_resort; /* ADMM takes over if Newton's method gets nowhere. */
    bool is_piecewise;    /* The interior-point method may take over from ADMM. */
    bool may_go_by_fits;  /* Or else pareto may. */
    bool may_go_explicit; /* If bdf gives up, as it can at a kink, `is_explicit` is next. */
    bool is_auto, is_stochastic;
    bool minimizes;   /* So does findzero, on a large sum of subdifferentials. */
    bool is_coarse;   /* Steps come from a coarse copy of the first loss's matrix, if one suits. */
    MwSummands terms; /* With each mean as its cases. Empty if there is a sampler. */
    MwSummands drawn; /* For a stochastic method: with each mean whole. */
    const MwSummand *equations;     /* The constraint, which is the last of the terms. */
    const MwSummand *matrix_term;   /* For Newton's method, whose other terms are `rest`. */
    bool is_dual;                   /* Its form. */
    const MwSummand *modelled_term; /* In place of `matrix_term`, where it goes by models. */
    MwResolver blocks;              /* The terms that ADMM leaves out of its system. */
    MwResolver backward, rest;      /* What the method takes a prox of. */

    /* Set by mw_certificate_prepare. */
    MwGoal goal;
    MwResolver rough; /* The terms that the certificate does not differentiate. */
    const MwSummand *closers[MW_CLOSERS];
    bool is_nonnegative;
    double *ray; /* Room for a proof that there is no minimum, where there may be none. */
    double force, length, magnitude; /* The scales of gradients, of x and of values. */
    double firm_force;     /* As much of `force` as owes nothing to the start; see scales.c. */
    double prox_force;     /* As much of it as comes from terms that only a prox can probe. */
    double least_length;   /* A shorter x is measured as if it were this long. */
    bool has_start_values; /* The origin told nothing, so all the terms were measured at the start.
                            */
    enum { MW_ORIGIN_UNASKED, MW_ORIGIN_SOLVES, MW_ORIGIN_FAILS } origin;
    double origin_force; /* Once the origin has been asked. */
    double *fair;        /* For a residual: 1 over each column's length, if those differ widely. */
    double fair_force;   /* The scale of gradients whose entries are weighted so. */
    const MwSummand *first_loss; /* The first term with a matrix, if it is smooth, */
    double *first_gradient;      /* and its gradient at 0, without its factor. */
    double first_slope;          /* The length of that loss's own gradient there. */
    double *room;
};

/* What every method offers. */
typedef struct {
    const double *x;
    const double *last, *average; /* NULL for a method that has none. */
    const double *duals;          /* Those of `terms`, or NULL. */
    const double *image;          /* Nearly Kx for the first loss, whose K is dense; or NULL. */
    const double *multipliers;    /* The λ of the constraint, or NULL. */
    size_t multiplier_count;
    double step; /* The last one. */
    bool diverged;
} MwConvexAnswer;

/* The methods of a kind of problem, numbered from 0, then NULL. */
const char *mw_problem_method_name(const MwProblemKind *kind, size_t i);

/* Chooses or checks the method, and splits the terms for it. */
bool mw_problem_prepare(MwConvexProblem *p, const char *method, MwError *err);

/* Frees what a problem holds, however far it was prepared. */
void mw_problem_clear(MwConvexProblem *p);

/* Whether either function or the constraint has one of these traits. */
bool mw_problem_has(const MwConvexProblem *p, unsigned traits);

static inline bool mw_problem_has_values(const MwConvexProblem *p)
{
    return p->minimizes && !mw_problem_has(p, MW_LACKS_VALUE);
}

/* Sets the goal, the spacing of tests and the limit, for a method whose step reads all the data. */
void mw_problem_plan(const MwConvexProblem *p, MwPlan *plan);

/* The same for a method that asks for a test when it seems to be done. */
void mw_problem_plan_sparingly(const MwConvexProblem *p, MwPlan *plan);

/* A guess at what a test would find, to compare with eps, from the length of the least subgradient
 * at a point of this length and about this value. */
double mw_problem_guess_error(const MwConvexProblem *p, double slope, double length, double value);

/* The entries that one pass over the terms reads. */
double mw_problem_work(const MwConvexProblem *p);

/* Whether any of its matrices is. */
bool mw_problem_is_sparse(const MwConvexProblem *p);

/* Whether the first loss is least squares on so many dense rows that its Gram matrix is far the
 * cheaper to read, and of an order that can be factorised. */
bool mw_problem_is_tall(const MwConvexProblem *p);

/* The bound on ‖x‖₁ past which a run has diverged, from its first step. */
double mw_problem_limit(const MwConvexProblem *p, const double *first);

/* The warning of a run that has diverged. */
const char *mw_problem_divergence(const MwConvexProblem *p);

/* Adds a point to a frame, in the shape of the start. */
void mw_problem_show(const MwConvexProblem *p, const char *name, const double *x, MwFrame *frame);

/* What MwMethod.iterate adds: the point x at the time t. */
void mw_problem_show_path(const MwConvexProblem *p, const double *x, double t, MwFrame *frame);

/* What MwMethod.frame adds for the view's panel of a path. A step γ of 0 is left out. */
void mw_problem_show_step(const MwConvexProblem *p, const double *x, double t, double gamma,
                          MwFrame *frame);

/* The entry whose update the live view works out: of a long point, the one that moved most. */
size_t mw_problem_telling_entry(const double *before, const double *after, size_t n);

/* Whether that entry is chosen anew after this step. It is seldom, so it costs a run nothing. */
static inline bool mw_problem_turns_gaze(size_t steps)
{
    return (steps & (steps - 1)) == 0;
}

bool mw_certificate_prepare(MwConvexProblem *p, MwError *err);

#endif
