/* What the language does with values, for built-ins and the prompt to do too. */
#ifndef MW_LANG_OPERATIONS_H
#define MW_LANG_OPERATIONS_H

#include "core/base/interrupt.h"
#include "core/linalg/entrywise.h"
#include "interp/lang/array.h"
#include "interp/lang/handle.h"
#include "interp/lang/record.h"

/* f(args...), for anything that can be called. It may run any script code, solvers included. */
MwValue mw_call(MwValue f, const MwValue *args, size_t count, MwError *err);

/* The same, with the keyword arguments in a record, or NULL. */
MwValue mw_call_with(MwValue f, const MwValue *args, size_t count, const MwRecord *keywords,
                     MwError *err);

bool mw_is_callable(MwValue value);

/* The name of a closure or built-in, or NULL if it has none. */
const char *mw_function_name(MwValue f);

/* a op b as it is written without a dot, so MW_MULTIPLY is the matrix product. An operation of one
 * operand ignores b. */
MwValue mw_operate(MwOp op, MwValue a, MwValue b, MwError *err);

/* a .op b, with broadcasting. */
MwValue mw_broadcast(MwOp op, MwValue a, MwValue b, MwError *err);

/* f.(args...) */
MwValue mw_broadcast_call(MwValue f, const MwValue *args, size_t count, MwError *err);

/* In a hint, these stand for the text of the two operands, or of a call's first two arguments:
 * MW_LEFT "' * " MW_RIGHT " fits". */
#define MW_LEFT "\001"
#define MW_RIGHT "\002"

/* a' */
MwValue mw_transpose(MwValue a, MwError *err);

/* a == b, a ≈ b and x in xs, each as a boolean value. */
MwValue mw_equal(MwValue a, MwValue b, MwError *err);
MwValue mw_approx(MwValue a, MwValue b, double rtol, double atol, MwError *err);
MwValue mw_contains(MwValue xs, MwValue x, MwError *err);

/* target[indices...] and target[indices...] = value. */
MwValue mw_index(MwValue target, const MwValue *indices, size_t count, MwError *err);
bool mw_index_assign(MwValue target, const MwValue *indices, size_t count, MwValue value,
                     MwError *err);

/* target.name, for a record or a handle. */
MwValue mw_field(MwValue target, MwString *name, MwError *err);

/* The same, for a caller that only reads its entries. A handle that cannot change keeps the array,
 * so that g.rows[i] in a loop does not make it anew in each pass. */
MwValue mw_field_to_index(MwValue target, MwString *name, MwError *err);

/* A list of the names of a record's or a handle's fields; it is empty for other values. */
MwValue mw_field_names(MwValue target, MwError *err);

/* copy(value), and a copy of all that it holds too. Arrays share their entries until a write. */
MwValue mw_copy(MwValue value, MwError *err);
MwValue mw_deep_copy(MwValue value, MwError *err);

/* length(value); fails for a value that has none. */
bool mw_length(MwValue value, size_t *length, MwError *err);

/* A cursor runs over what a for loop can: arrays, lists, strings, generators, a record's
 * (key, value) pairs, and a number as itself.
 *
 *     MwCursor cursor = mw_cursor_start(xs);
 *     for (MwValue x; mw_cursor_next(&cursor, &x, err);)
 *         mw_release(x);
 *     bool ok = mw_cursor_finish(&cursor);
 *
 * Each item belongs to the caller. `finish` is always called, and is false if `next` failed. The
 * cursor borrows its source, and looks for Ctrl-C. */
typedef struct {
    MwValue source;
    size_t at;
    union {
        struct MwPausedCall *paused; /* A generator's. */
        MwHandle *keys;              /* A record's, as they were at the start. */
    };
    bool failed;
} MwCursor;

static inline MwCursor mw_cursor_start(MwValue source)
{
    return (MwCursor){.source = source};
}

bool mw_cursor_step(MwCursor *cursor, MwValue *item, MwError *err);

MW_INLINE bool mw_cursor_next(MwCursor *cursor, MwValue *item, MwError *err)
{
    const MwArray *array = mw_array_as_is(cursor->source);
    if (!mw_is_array(cursor->source) || cursor->at >= array->count || mw_interrupted)
        return mw_cursor_step(cursor, item, err);
    *item = mw_retain(mw_array_item(array, cursor->at++));
    return true;
}

bool mw_cursor_finish(MwCursor *cursor);

/* Gives the remaining items to a sink, until that stops, and finishes. A generator then runs with
 * no pause between its items. */
bool mw_cursor_pour(MwCursor *cursor, const MwSink *sink, MwError *err);

/* Pushes the remaining items on a vector or list, and finishes. */
bool mw_cursor_drain(MwCursor *cursor, MwArray *items, MwError *err);

bool mw_is_iterable(MwValue value);

/* collect(xs): a new vector if the items are all numbers or all booleans, and otherwise a list. A
 * matrix stays one, and a generator over two ranges gives one. */
MwValue mw_collect(MwValue xs, MwError *err);

#endif
