/* The end of an object's life, by its count of owners or as part of a cycle. */
#ifndef MW_LANG_LIFETIME_H
#define MW_LANG_LIFETIME_H

#include "interp/lang/handle.h"

bool mw_cycles_suspect(MwObject *holder, MwError *err);

/* To be called before a value is stored in an object that others may already hold. Only such a
 * store can close a cycle, so the collector looks nowhere else. */
MW_INLINE bool mw_cycles_note(MwObject *holder, MwValue stored, MwError *err)
{
    return !mw_is_container(stored) || (holder->marks & MW_SUSPECT) ||
           mw_cycles_suspect(holder, err);
}

/* Frees the objects that only cycles hold. */
void mw_cycles_collect(void);

/* Passes the address of each value that an object holds. */
void mw_object_visit(MwObject *object, MwVisitor *visitor, void *context);

/* Releases all that an object holds, and leaves nothing in its place. */
void mw_object_empty(MwObject *object);

/* Frees an object that is empty. */
void mw_object_free_storage(MwObject *object);

#endif
