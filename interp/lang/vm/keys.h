/* x in keys(r), x ∉ keys(r) and length(keys(r)), given r. A record's keys are not listed for them.
 */
#ifndef MW_VM_KEYS_H
#define MW_VM_KEYS_H

#include "interp/lang/code.h"

MwRelation mw_among_keys, mw_not_among_keys;
MwBuilder mw_count_keys;

#endif
