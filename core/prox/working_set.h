/* The quadratic model that coordinate descent minimises on a few columns:
 *
 *     r'Ad + ½ d'A'WAd + the penalty at x + d. */
#ifndef MW_PROX_WORKING_SET_H
#define MW_PROX_WORKING_SET_H

#include "core/prox/elastic_net.h"
#include "core/run/frame.h"

enum { MW_MODEL_VECTORS = 6 };

typedef struct {
    MwMap *map;
    MwElasticNet penalty;
    const double *weights; /* W, or NULL for `weight` on every row. */
    double weight;
    const size_t *columns;
    size_t count;
    double *x;          /* For each of the columns: it starts as x, and ends as x + d. */
    double *slope;      /* For each row: it starts as r, and ends as r + WAd. */
    double *image;      /* Room for each row. */
    double *room;       /* For MW_MODEL_VECTORS times the columns. */
    size_t *face;       /* Room for each of the columns. */
    double work;        /* Entries read, which it adds to. */
    MwWorking *working; /* Gets the steepest entry's update in the first sweep. */
    bool is_exact;      /* Set when it got as far as `enough`. */
    double limit;       /* The work at which it breaks off. */

    /* The map is then A'WA on these columns alone, with a weight of 1, and `slope` holds A'r. */
    bool is_gram;
} MwLocalModel;

/* Descends until no entry's rate is over `enough`; or over `needed`, once the work has reached
 * `budget`. It also gives up after many rounds. */
bool mw_local_model_solve(MwLocalModel *model, double needed, double enough, double budget,
                          MwError *err);

#endif
