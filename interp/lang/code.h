/* Register bytecode. An instruction names registers of its frame. Top-level code reaches the
 * globals too, as registers with negative numbers.
 *
 * A temporary is read once: the instruction that reads it carries a TAKE flag, releases it and
 * leaves a number there. So registers above a frame's live ones never hold an object, and a
 * temporary array can be overwritten by the operation that consumes it. */
#ifndef MW_LANG_CODE_H
#define MW_LANG_CODE_H

#include "core/linalg/entrywise.h"
#include "interp/lang/array.h"
#include "interp/lang/record.h"

/* R[x] is a register, K the constant, and "run" the registers from b up to b + c. */
/* clang-format off */
#define MW_OPCODES(X) \
    X(MOVE)           /* R[a] = R[b] */ \
    X(LOAD)           /* R[a] = K */ \
    X(LOAD_ARRAY)     /* R[a] = copy(K) */ \
    X(CLEAR)          /* Releases the run. */ \
    X(UNSET)          /* Makes the run undefined. */ \
    X(CHECK)          /* Fails if R[a] is undefined. */ \
    X(GET_GLOBAL)     /* R[a] = *global */ \
    X(SET_GLOBAL)     /* *global = R[b] */ \
    X(GET_CAPTURED)   /* R[a] = captured[b] */ \
    X(BOX)            /* R[a] = a new cell that holds R[a] */ \
    X(GET_CELL)       /* R[a] = what the cell R[b] holds */ \
    X(SET_CELL)       /* The cell R[a] holds R[b]. */ \
    X(GET_SHARED)     /* The same two, for the cells captured[b] and captured[a]. */ \
    X(SET_SHARED) \
    X(OPERATE)        /* R[a] = R[b] op R[c], or op(R[b]) */ \
    X(OPERATE_K)      /* R[a] = R[b] op K, with op in c */ \
    X(K_OPERATE)      /* R[a] = K op R[b], with op in c */ \
    X(ADD) X(ADD_K) X(K_ADD) X(SUBTRACT) X(SUBTRACT_K) X(K_SUBTRACT) /* The same, by op. */ \
    X(MULTIPLY) X(MULTIPLY_K) X(K_MULTIPLY) X(DIVIDE) X(DIVIDE_K) X(K_DIVIDE) \
    X(REMAINDER) X(REMAINDER_K) X(MODULO) X(MODULO_K) X(QUOTIENT) X(QUOTIENT_K) \
    X(MIN) X(MAX) X(SQUARE) X(NEGATE) X(ABS) X(SQRT) X(FLOOR) \
    X(RELATE)         /* R[a] = R[b] relation R[c] */ \
    X(TRANSPOSE)      /* R[a] = R[b]' */ \
    X(INNER_PRODUCT)  /* R[a] = R[b]' * R[c] */ \
    X(FOLD)           /* R[a] = sum(R[b]), or another such intrinsic, named in c */ \
    X(JUMP) \
    X(JUMP_IF)        /* Jumps if the boolean R[a] is true, or with NEGATED false. */ \
    X(JUMP_DEFINED)   /* Jumps if R[a] is defined. */ \
    X(IF_EQUAL) X(IF_UNEQUAL) X(IF_LESS) X(IF_LESS_EQUAL) /* Jump if R[a] op R[d]. */ \
    X(IF_GREATER) X(IF_GREATER_EQUAL) \
    X(IF_EQUAL_K) X(IF_UNEQUAL_K) X(IF_LESS_K) X(IF_LESS_EQUAL_K) /* Jump if R[a] op K. */ \
    X(IF_GREATER_K) X(IF_GREATER_EQUAL_K) \
    X(COUNT_START)    /* R[a], R[a + 1], R[a + 2] hold start, step, stop; jumps if it is empty. */ \
    X(COUNT_NEXT)     /* Jumps back with the next number in R[a + 3]. */ \
    X(EACH_START)     /* R[a] holds what to run over; jumps to EACH_NEXT. */ \
    X(EACH_NEXT)      /* Jumps back with the next item in R[a + 3]; with SPREAD, to UNPACK it. */ \
    X(GET_ENTRY)      /* R[a] = R[b][R[c]] */ \
    X(GET_ENTRY_K)    /* R[a] = R[b][offset + 1] */ \
    X(GET_ENTRY_2)    /* R[a] = R[b][R[c], R[d]] */ \
    X(SET_ENTRY)      /* R[b][R[c]] = R[a], or with DOTTED .= */ \
    X(SET_ENTRY_2)    /* R[b][R[c], R[d]] = R[a] */ \
    X(FILL)           /* R[b] .= R[a] */ \
    X(LAST_INDEX)     /* R[a] = the `end` of R[b] along dimension c, or 0 for all */ \
    X(GET_FIELD)      /* R[a] = R[b].K; c remembers where it was last found. */ \
    X(SET_FIELD)      /* R[b].K = R[a] */ \
    X(LENGTH)         /* R[a] = length(R[b]) */ \
    X(PUSH)           /* push!(R[b], R[c]), with no value */ \
    X(APPEND)         /* Adds R[b] to the array R[a]; with SPREAD, all that it holds. */ \
    X(BUILD)          /* R[a] = what `builder` makes of the run, or with SPREAD of the list R[b] */ \
    X(RECORD)         /* R[a] = a record of the run, with the keys of K */ \
    X(UNPACK)         /* The run = the first items of R[a]; with SPREAD the last gets the rest. */ \
    X(CLOSURE)        /* R[a] = a closure of `code` */ \
    X(CALL)           /* R[a] = R[d](run); this and the next are followed by an ENTRY. */ \
    X(CALL_GLOBAL)    /* R[a] = (*global)(run) */ \
    X(ENTRY)          /* Where the call before it last went. It is never run. */ \
    X(CALL_ANY)       /* R[a] = R[b](the rest of the run), with SPREAD, KEYWORDS or DOTTED */ \
    X(RETURN)         /* Returns R[a], and releases the first c registers. */ \
    X(YIELD)          /* The same, but a generator keeps them. */ \
    X(TRY)            /* A fault now jumps, with the error in R[a]. */ \
    X(END_TRY) \
    X(FINALLY)        /* Jumps, and notes in R[a] where to come back. */ \
    X(END_FINALLY) \
    X(RETHROW)        /* Raises R[a] again. */ \
    X(WATCH) X(END_WATCH)

/* A pair stands in for the first of two instructions, where the second takes its result. For
 * numbers it does both at once; for other values it does the first alone. */
#define MW_PAIR_FIRSTS(X, ...) \
    X(ADD, __VA_ARGS__) X(SUBTRACT, __VA_ARGS__) X(MULTIPLY, __VA_ARGS__) X(ADD_K, __VA_ARGS__) \
    X(SUBTRACT_K, __VA_ARGS__) X(MULTIPLY_K, __VA_ARGS__) X(K_MULTIPLY, __VA_ARGS__) \
    X(REMAINDER_K, __VA_ARGS__) X(GET_ENTRY, __VA_ARGS__) X(GET_ENTRY_2, __VA_ARGS__) \
    X(GET_FIELD, __VA_ARGS__)
#define MW_PAIRS(X) \
    MW_PAIR_FIRSTS(X, PLUS)      /* t + x and x + t */ \
    MW_PAIR_FIRSTS(X, TIMES)     /* t * x and x * t */ \
    MW_PAIR_FIRSTS(X, MINUS)     /* t - x */ \
    MW_PAIR_FIRSTS(X, FROM)      /* x - t */ \
    MW_PAIR_FIRSTS(X, PLUS_K)    /* t + K */ \
    MW_PAIR_FIRSTS(X, AS_INDEX)  /* x[t] */ \
    MW_PAIR_FIRSTS(X, TESTED)    /* A jump if t op x. */ \
    MW_PAIR_FIRSTS(X, TESTED_K)  /* A jump if t op K. */
/* clang-format on */

#define MW_OPCODE_NAME(name) OP_##name,
#define MW_PAIR_NAME(first, second) OP_##first##_##second,
typedef enum { MW_OPCODES(MW_OPCODE_NAME) MW_PAIRS(MW_PAIR_NAME) } MwOpcode;

enum {
    MW_TAKE_A = 1,
    MW_TAKE_B = 2,
    MW_TAKE_C = 4,
    MW_TAKE_D = 8,
    MW_DOTTED = 16,
    /* The other bits mean one thing to arithmetic, */
    MW_DEFER = 32, /* The result feeds another operation, so a large one may wait for it. */
    MW_NAMED = 64, /* It was written as a call, such as abs(x), so a variable may hide it. */
    /* another to calls, */
    MW_SPREAD = 32,   /* The arguments are in one list. */
    MW_KEYWORDS = 64, /* A record of keywords comes last. */
    /* and another elsewhere. */
    MW_NEGATED = 32,    /* A jump: the test as written was the opposite one, and it failed. */
    MW_TO_CHANGE = 32,  /* GET_FIELD: the field is about to be assigned into. */
    MW_TO_INDEX = 64,   /* GET_FIELD: only entries of the field will be read. */
    MW_KEEP_ERROR = 32, /* TRY: keep the error whole for RETHROW, rather than as a record. */
};

typedef struct MwCode MwCode;
typedef MwValue MwBuilder(const MwValue *values, size_t count, MwError *err);
typedef MwValue MwRelation(MwValue a, MwValue b, MwError *err);

typedef struct MwInstruction {
    uint8_t opcode;
    uint8_t flags;
    int16_t a;
    union {
        struct {
            int16_t b, c;
        };
        int32_t jump; /* In bytes, from this instruction. */
    };
    union {
        MwValue constant;
        MwValue *global;
        MwCode *code;
        struct MwInstruction *entry;
        MwBuilder *builder;
        MwRelation *relation;
        size_t offset;
        struct {
            int16_t d;
            uint8_t op; /* For an entry, the number of indices. */
        };
    };
} MwInstruction;

/* Bytes of source text. */
typedef struct {
    uint32_t start, end;
} MwSourceSpan;

/* Where an instruction was written: its mark, and the text of its operands, which hints quote. */
typedef struct {
    uint32_t at;
    MwSourceSpan left, right;
} MwSite;

/* Where a closure finds a variable when it is made: in a register, or among its maker's own. */
typedef struct {
    int16_t index;
    bool in_register;
} MwCapture;

/* A compiled function. Its first registers are its parameters: the positional ones, the list of
 * the rest, the keywords, and the record of other keywords. */
struct MwCode {
    size_t owners;
    MwInstruction *entry;
    uint32_t registers;
    int32_t plain_arity; /* A call with this many arguments needs no arranging; or -1. */
    uint32_t required, positional, keywords;
    bool gathers, gathers_keywords;
    bool is_grid; /* A generator over two ranges with no filter, which collects to a matrix. */

    MwValue name;       /* A string, or nothing. */
    MwValue parameters; /* A list of the names of the positional and keyword parameters. */
    MwValue locals;     /* A list of the names of all variables, for suggestions. */
    MwValue file, text; /* Strings. */
    MwSourceSpan definition;

    MwInstruction *instructions;
    MwSite *sites;
    size_t count;
    MwValue constants; /* A list that owns every object named by an instruction. */
    MwCode **inner;
    size_t inner_count;
    MwCapture *captures;
    size_t capture_count;
};

void mw_code_release(MwCode *code);

typedef struct {
    MwObject object;
    MwCode *code;
    MwValue captured[]; /* A variable that may change is captured as its cell. */
} MwClosure;

typedef struct {
    MwObject object;
    MwValue value;
} MwCell;

/* A closure that yields, and its arguments: what its first loops run over. */
typedef struct {
    MwObject object;
    size_t count;
    MwValue parts[];
} MwGenerator;

/* A generator's frame between two items. */
typedef struct MwPausedCall {
    MwObject object;
    MwInstruction *next;
    size_t live, room;
    MwValue registers[];
} MwPausedCall;

MW_INLINE MwClosure *mw_as_closure(MwValue value)
{
    return (MwClosure *)mw_as_object(value);
}

MW_INLINE MwCell *mw_as_cell(MwValue value)
{
    return (MwCell *)mw_as_object(value);
}

MW_INLINE MwGenerator *mw_as_generator(MwValue value)
{
    return (MwGenerator *)mw_as_object(value);
}

#endif
