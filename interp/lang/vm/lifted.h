/* A function that only computes with numbers, without a branch, gives the same on whole arrays if
 * each of its operators and calls gets a dot. That is many times as fast as a call for each entry,
 * and it has no effects, so where it fails the calls can still be made, to place the error. */
#ifndef MW_VM_LIFTED_H
#define MW_VM_LIFTED_H

#include "interp/lang/value.h"

/* Entries. A search of a longer range would store what it can do without. */
enum { MW_FEWEST_LIFTED = 8, MW_LONGEST_SEARCHED_RANGE = 1 << 22 };

/* f.(args...) as one chain of kernels, where f is plain arithmetic; otherwise MW_UNDEFINED. */
MwValue mw_call_lifted(MwValue f, const MwValue *args, size_t count, MwError *err);

/* Likewise sum(f, xs), whose terms are never stored. */
MwValue mw_sum_lifted(MwValue f, MwValue xs, MwError *err);

#endif
