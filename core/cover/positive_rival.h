/* PDHG needs very many steps on some programs, such as those with long overlapping columns, that
 * take few pivots. So once a run of `auto` has grown long, the simplex method has a share of it. */
#ifndef MW_COVER_POSITIVE_RIVAL_H
#define MW_COVER_POSITIVE_RIVAL_H

#include "core/cover/positive_form.h"
#include "core/lp/presolve.h"
#include "core/lp/simplex.h"

/* Start from {0}. */
typedef struct {
    double spent; /* By PDHG, which adds to it: nanoseconds as modelled, so that runs repeat. */
    bool has_ended;
    MwLp *lp;
    MwPresolved *presolved;
    MwSimplex *simplex;
} MwPositiveRival;

/* Pivots if it is time, and offers the run an optimum. PDHG expects to need `more` nanoseconds. */
bool mw_positive_rival_turn(MwPositiveRival *rival, MwPositiveRun *run, double more, MwError *err);

/* Makes a bitwise copy stand on its own. Clear it even after a failure. */
bool mw_positive_rival_detach(MwPositiveRival *rival, MwError *err);
void mw_positive_rival_clear(MwPositiveRival *rival);

#endif
