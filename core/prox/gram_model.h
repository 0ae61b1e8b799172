/* The model of working_set.h on a few long columns, where A'WA is far smaller than they are. */
#ifndef MW_PROX_GRAM_MODEL_H
#define MW_PROX_GRAM_MODEL_H

#include "core/prox/working_set.h"

/* The entries of the model's columns. */
double mw_gram_model_entries(const MwLocalModel *model);

/* The work of forming and solving it, in entries read; or infinity where a sweep would gain little
 * from it. The first must also transpose a sparse matrix; another run may have done so, but must
 * not change this one's course. It spoils `image`. */
double mw_gram_model_cost(const MwLocalModel *model, double entries, bool is_first);

/* Forms A'WA, and descends on that until no entry's rate is over `enough`. `slope` is left as it
 * was. */
bool mw_gram_model_solve(MwLocalModel *model, double enough, MwError *err);

#endif
