/* Names. Before any code is made, each is tied to its variable, and each variable learns whether
 * closures can copy its value or must share a cell with it. */
#ifndef MW_COMPILER_SCOPES_H
#define MW_COMPILER_SCOPES_H

#include "interp/lang/syntax/tree.h"

typedef struct MwVariable {
    const char *name;
    struct MwScope *scope; /* NULL for a global. */
    MwValue *slot;         /* A global's. */
    unsigned intrinsic;    /* A global's. */
    bool has_value;        /* It was given one by the code resolved so far. */
    bool captured;
    bool varies; /* It may be assigned after a closure has captured it. */
    enum { MW_NO_ARRAY, MW_PERHAPS_ARRAY, MW_SURELY_ARRAY } holds; /* By its latest assignment. */
    struct MwVariable *next_local;

    /* For the compiler. */
    int reg;
    bool known; /* It has a value on every path to the code being compiled. */
} MwVariable;

typedef struct MwCaptured {
    MwVariable *variable;
    struct MwCaptured *next;
} MwCaptured;

/* A function, or the top level. */
typedef struct MwScope {
    struct MwScope *outer;
    MwVariable *locals;   /* Those that assignment makes, which last to the function's end. */
    MwCaptured *captured; /* The variables of outer functions that it or an inner one uses. */
    size_t captured_count;
    unsigned loops; /* Around the code being resolved. */
} MwScope;

static inline bool mw_variable_has_cell(const MwVariable *variable)
{
    return variable->captured && variable->varies;
}

/* Resolves top-level code, and returns its scope. */
MwScope *mw_resolve(MwSourceUnit *unit, MwNode *block);

/* The place of a variable among those that a scope captures, or their count. */
size_t mw_scope_capture_place(const MwScope *scope, const MwVariable *variable);

/* The built-in with an instruction of its own that this N_CALL calls, or MW_NOT_INTRINSIC. */
unsigned mw_call_intrinsic(const MwNode *call);

/* Whether this is keys(x), for the built-in. */
bool mw_node_lists_keys(const MwNode *node);

#endif
