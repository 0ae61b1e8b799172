/* Global variables. Each name has a slot for good, which starts as the built-in of that name. */
#ifndef MW_LANG_GLOBALS_H
#define MW_LANG_GLOBALS_H

#include "core/base/nearest.h"
#include "core/linalg/entrywise.h"
#include "interp/lang/value.h"

enum { MW_MOST_GLOBALS = 1 << 20 };

/* Some built-ins are compiled to instructions of their own: the entry-wise functions, numbered as
 * their MwOp, and these. */
enum {
    MW_INTRINSIC_LENGTH = MW_OP_COUNT,
    MW_INTRINSIC_PUSH,
    MW_INTRINSIC_SUM, /* From here on they fold an array, so a chain before them needs no room. */
    MW_INTRINSIC_MINIMUM,
    MW_INTRINSIC_MAXIMUM,
    MW_INTRINSIC_COUNT, /* These three fold booleans. */
    MW_INTRINSIC_ALL,
    MW_INTRINSIC_ANY,
    MW_INTRINSIC_KEYS, /* No fold: it is spared where its list would be searched or counted. */
    MW_NOT_INTRINSIC
};

/* Whether any code assigns to the name, so that its instruction must call the variable instead. */
extern bool mw_intrinsic_hidden[MW_NOT_INTRINSIC + 1];

const char *mw_intrinsic_name(unsigned intrinsic);
unsigned mw_intrinsic_find(const char *name);

/* The slots lie below `end`, the first one highest. */
bool mw_globals_start(MwValue *end, MwError *err);
void mw_globals_stop(void);

/* The slot of a name, made if it is new, and its number from 0. */
MwValue *mw_global_slot(const char *name, size_t *number, MwError *err);

/* Offers the name of every built-in, and of every global that has a value. */
void mw_globals_offer(MwNearest *nearest);

#endif
