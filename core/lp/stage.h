/* Stages: the algorithms for a general program. A method (solve.h) is a list of them, each of which
 * takes over when the one before can do no more. */
#ifndef MW_LP_STAGE_H
#define MW_LP_STAGE_H

#include "core/lp/barrier.h"

/* The greatest shortfall of a point from which pivots are worth starting. */
#define MW_LP_ROUGHEST 0.3

/* The interior stage sends PDHG ahead as a scout. A slow one comes back, if that stage need not
 * factorise yet, and may be sent again once it must. */
typedef enum { MW_SCOUT_UNSENT, MW_SCOUT_SENT, MW_SCOUT_BACK } MwLpScouting;

/* What the stages of one run share. */
typedef struct {
    const MwLp *lp;

    /* The user's program, where `lp` is a copy without its far bounds; or else NULL. */
    const MwLp *strict;
    bool escaped; /* An answer has passed one of those bounds. */

    MwPresolved *presolved; /* Of `lp`, once a stage has asked for it. */
    bool reduced;
    MwLpBarrier *planned; /* For `presolved`, if one was made for its estimate, or has deferred. */

    /* For the crossover: an x and then duals of `presolved`, or NULL; and an estimate of what they
     * have cost. */
    double *point;
    double seconds_spent;

    MwLpAnswer latest, best;
    double latest_shortfall, best_shortfall; /* As mw_lp_judge gives them. */
    bool alone;                              /* The user named this stage: there is no other. */
    /* The interior stage passes, and sets this, if its steps are so long that PDHG deserves that
     * many seconds first. PDHG counts them down. It is infinite if there is no other way. */
    double deferred;
    MwLpScouting scouting;
    bool yielded; /* The interior stage has left a cheap program to the pivots, with means to spare.
                   */
    /* The optimum was found in other variables. If x is too large to check, any other stage could
     * only prove a worse point of a neighbouring program. */
    bool lacks_digits;
    bool scouted; /* `point` is only PDHG's rough one. */
} MwLpSearch;

/* Free a search even after these have failed. */
bool mw_lp_search_init(MwLpSearch *search, const MwLp *lp, double eps, MwError *err);
bool mw_lp_search_copy(MwLpSearch *to, const MwLpSearch *from, MwError *err);
void mw_lp_search_free(MwLpSearch *search);

/* Drops `presolved`, and what was made for it. */
void mw_lp_search_forget(MwLpSearch *search);

/* Whether variable j of the latest answer has passed a bound that was left out, or is heading for
 * one along a ray. */
bool mw_lp_search_escapes(const MwLpSearch *search, size_t j);

/* Tidies `latest`, and judges it if there is a `best` to compare it with. */
bool mw_lp_search_refresh(MwLpSearch *search, MwError *err);

/* Tidies and judges `latest`, and makes it `best` if it is. */
bool mw_lp_search_keep(MwLpSearch *search, MwError *err);

/* Makes `latest` the best, whatever its shortfall. */
void mw_lp_search_prefer_latest(MwLpSearch *search);

/* Provides `presolved`. If that shows a conflict, `best` proves it. */
bool mw_lp_search_presolve(MwLpSearch *search, bool reduce, MwError *err);

/* Keeps what is in the room of `presolved` as `point`. */
bool mw_lp_search_keep_point(MwLpSearch *search, MwError *err);

typedef struct {
    const char *name;
    bool basic; /* As in MwLpAnswer. */

    /* The steps worth making between two looks at the answer. */
    size_t round;

    void *(*start)(MwLpSearch *search, MwError *err);
    bool (*advance)(void *state, MwLpSearch *search, MwBatch *batch, MwError *err);

    /* Writes x and the duals in `latest`, for a stage whose `advance` may not. Optional. */
    bool (*report)(void *state, MwLpSearch *search, MwError *err);

    /* The last step, with its numbers. Optional. */
    MwWorking (*working)(const void *state, const MwLpSearch *search);

    void *(*clone)(const void *state, MwError *err);
    void (*free)(void *state);
} MwLpStage;

extern const MwLpStage mw_simplex_stage, mw_crossover_stage, mw_interior_stage, mw_pdhg_stage,
    mw_patient_stage, mw_scout_stage, mw_sifting_stage, mw_orthogonal_stage, mw_branch_stage;

/* Whether a program has so many rows that sifting them is worth a try. */
bool mw_sifting_suits(const MwLp *lp);

/* Whether a sample of the rows shows long free columns that nearly depend on each other. */
bool mw_orthogonal_suits(const MwLp *lp, bool *suits, MwError *err);

/* An estimate for a whole run of the interior stage by factors, or of PDHG if that is less. */
bool mw_interior_stage_seconds(MwLpSearch *search, double *seconds, MwError *err);

#endif
