/* Built-ins. Each is declared once, beside its body; the declaration drives the checks of its
 * arguments, completion, ?name, the reference and a test of the example.
 *
 * A signature reads
 *
 *     name(a: KINDS, b: KINDS = DEFAULT, rest...: KINDS; key: KINDS = DEFAULT, others...)
 *
 * The body gets one argument for each parameter, in this order. Any parameter may be passed by
 * name, and those after `;` only so. `rest...` arrives as a list, and `others...`, the remaining
 * keywords, as a record. A DEFAULT is a number, a string, true, false or nothing; with `nothing`
 * the body tests mw_is_nothing. KINDS, any kind if left out, are joined by `|`:
 *
 *     number      a boolean arrives as 0 or 1
 *     integer     a whole number            count      a whole number from 0 to 2^53
 *     boolean     string     record         nothing    colon
 *     vector      dense; a range or a list of numbers is converted, and so is a matrix of one
 *                 row or column unless `matrix` is listed too
 *     matrix      dense, or a transposed vector; a sparse matrix is converted
 *     array       vector|matrix
 *     range       sparse     listing these keeps them from being converted
 *     list        a vector or a range is converted
 *     function    anything that can be called
 *     iterable    anything that a loop can run over: use a cursor
 *     any         game, learner, …: the name of a class
 *
 * A name may have several declarations. The first that fits without conversion is called, or else
 * the first that fits with it; declarations in different files must not overlap. */
#ifndef MW_LANG_BUILTIN_H
#define MW_LANG_BUILTIN_H

#include "interp/lang/array.h"
#include "interp/lang/handle.h"
#include "interp/lang/record.h"

typedef struct {
    const char *signature;
    const char *help;    /* A sentence or a few. */
    const char *example; /* Lines of mw; `# expect: TEXT` after one gives what it prints as. */

    /* The arguments are borrowed. The message of a failure need not name the function. */
    MwValue (*call)(const MwValue *args, MwError *err);

    /* For completion: the strings that a keyword takes, numbered from 0, then NULL. Optional. */
    const char *(*choice)(const char *keyword, size_t i);

    /* f.(args) at once, where the positional arguments are scalars and dense arrays of one shape,
     * with an array among them; or any values, if the signature names no kinds. MW_UNDEFINED leaves
     * it to be done item by item. Optional. */
    MwValue (*dotted)(const MwValue *args, MwError *err);
} MwBuiltin;

typedef struct MwTopic {
    const char *title; /* Several files may share one. */
    const MwBuiltin *builtins;
    size_t count;
    struct MwTopic *next;
} MwTopic;

/* A file of built-ins ends with MW_TOPIC("Title", table), which adds them before main starts. */
#define MW_TOPIC(name, table)                                \
    static MwTopic topic;                                    \
    __attribute__((constructor)) static void add_topic(void) \
    {                                                        \
        mw_topic_add(&topic);                                \
    }                                                        \
    static MwTopic topic = {.title = (name), .builtins = (table), .count = MW_COUNT(table)}

void mw_topic_add(MwTopic *topic);

/* The first topic, in the order of titles. */
const MwTopic *mw_topics(void);

/* The length of the name that starts a signature. */
size_t mw_builtin_name_length(const MwBuiltin *builtin);

/* An argument declared as a count. */
MW_INLINE size_t mw_as_count(MwValue value)
{
    return (size_t)(int64_t)value.number;
}

#endif
