/* Handles: the values of the library's topics, such as games, learners and results. A topic
 * describes its kind by one constant MwClass, and the language needs to know nothing more. */
#ifndef MW_LANG_HANDLE_H
#define MW_LANG_HANDLE_H

#include "core/base/text.h"
#include "core/linalg/entrywise.h"
#include "interp/lang/record.h"

typedef void MwVisitor(MwValue *slot, void *context);

/* A field that users can read, such as g.A. `get` gives MW_UNDEFINED where this value lacks it. */
typedef struct {
    const char *name;
    MwValue (*get)(void *self, MwError *err);
} MwField;

enum { MW_MOST_PARTS = 4 };

/* `self` is the handle's data. Every member but `name` and `show` may be NULL. */
typedef struct {
    const char *name; /* For typeof, for messages and for signatures. */

    /* Writes the short, labelled summary, with no final newline. */
    bool (*show)(void *self, MwText *out, MwError *err);

    /* Frees the data, but for the values that `visit` reaches, which are released already. */
    void (*free)(void *self);

    /* Passes the address of each value that the data owns, so that cycles are collected. */
    void (*visit)(void *self, MwVisitor *visitor, void *context);

    /* Fields: a table ended by a NULL name, then those of a record that `record` lends. Users get
     * copies of that record's values, so nothing that they do changes it. */
    const MwField *fields;
    MwValue (*record)(void *self);

    /* A mutable kind gives a new value from `copy`; without it a copy is the value itself. */
    MwValue (*copy)(void *self, MwError *err);

    /* x[i, ...] and x(a, ...). */
    MwValue (*index)(void *self, const MwValue *indices, size_t count, MwError *err);
    MwValue (*call)(void *self, const MwValue *args, size_t count, MwError *err);

    /* x.(a, ...) on whole arrays, as in lifted.h, or MW_UNDEFINED. */
    MwValue (*lifted)(void *self, const MwValue *args, size_t count, MwError *err);

    /* a op b, where either is of this class; MW_UNDEFINED where that has no meaning. */
    MwValue (*operate)(MwOp op, MwValue a, MwValue b, MwError *err);

    /* A kind that loops can run over. `item` counts from 0. */
    size_t (*length)(void *self);
    MwValue (*item)(void *self, size_t i, MwError *err);

    /* Where that item would be a short list of values that are at hand: those, borrowed, and their
     * number. Otherwise 0, as past the last item. */
    size_t (*parts)(void *self, size_t i, MwValue parts[static MW_MOST_PARTS]);
} MwClass;

typedef struct {
    MwObject object;
    const MwClass *class;
    void *data;
    MwRecord *indexed; /* What mw_field_to_index has kept, or NULL. */
} MwHandle;

/* Takes the data. NULL data is a failure, so the call that makes it can be nested. */
MwValue mw_handle_new(const MwClass *class, void *data, MwError *err);

MW_INLINE MwHandle *mw_as_handle(MwValue value)
{
    return (MwHandle *)mw_as_object(value);
}

/* The data of a handle of this class, or NULL for any other value. */
MW_INLINE void *mw_handle_data(MwValue value, const MwClass *class)
{
    bool fits = mw_has_kind(value, MW_HANDLE) && mw_as_handle(value)->class == class;
    return fits ? mw_as_handle(value)->data : NULL;
}

#endif
