/* PDHG needs very many steps on some programs, such as chains and those with long overlapping
 * columns, that take few pivots or have sparse factors. So once a run of `auto` has grown long, the
 * simplex method has a share of it, and the interior-point method may bid for the rest. */
#ifndef MW_COVER_RIVAL_H
#define MW_COVER_RIVAL_H

#include "core/cover/positive_form.h"
#include "core/lp/presolve.h"
#include "core/lp/simplex.h"

/* Start from {0}. Times are in nanoseconds as modelled, so that runs repeat. */
typedef struct {
    double spent; /* By the run, which adds to it. */
    double bid;   /* For the interior-point method's whole run, or 0 before it is asked. */
    bool has_ended;
    MwLp *lp;
    MwPresolved *presolved;
    MwSimplex *simplex;
} MwRival;

typedef struct {
    const MwSparse *matrix; /* About that of the program. */
    double more;            /* What the run expects to need. */
    double eps;             /* The run's own, or 0 if only a vertex will do. */

    /* The program must have an optimum. The run is offered one, whose vectors it may spoil, and
     * tells whether that suffices for its `eps`. */
    MwLp *(*pose)(void *run, MwError *err);
    bool (*offer)(void *run, MwLpAnswer *found, bool *suffices, MwError *err);
    void *run;
} MwRivalTurn;

bool mw_rival_take_turn(MwRival *rival, const MwRivalTurn *turn, MwError *err);

/* The turn for a covering or packing run. */
MwRivalTurn mw_positive_turn(MwPositiveRun *run, double more, double eps);

/* Makes a bitwise copy stand on its own. Clear it even after a failure. */
bool mw_rival_detach(MwRival *rival, MwError *err);
void mw_rival_clear(MwRival *rival);

#endif
