/* Values. A value is 64 bits: a double, or one of the NaN patterns that arithmetic never makes.
 *
 * Objects are counted. Arguments are borrowed and results belong to the caller, who passes them
 * on or calls mw_release. A function that "takes" a value releases it even when it fails, and
 * fails if that value is MW_FAILED, so calls nest. A function that gives a value reports failure
 * by MW_FAILED. Only the main thread touches values. */
#ifndef MW_LANG_VALUE_H
#define MW_LANG_VALUE_H

#include <stdint.h>

#include "core/base/error.h"

typedef union {
    double number;
    uint64_t bits;
} MwValue;

typedef enum {
    MW_VECTOR,    /* MwArray: a column of numbers or booleans. */
    MW_ROW,       /* MwArray: a transposed vector, 1×n. */
    MW_MATRIX,    /* MwArray. */
    MW_LIST,      /* MwArray, with `items`. */
    MW_RANGE,     /* MwArray, with no entries stored: to users, a vector. */
    MW_SPARSE,    /* MwSparseValue: to users, a matrix. */
    MW_STRING,    /* MwString. */
    MW_RECORD,    /* MwRecord. */
    MW_CLOSURE,   /* A function written in mw. */
    MW_NATIVE,    /* A built-in function. */
    MW_GENERATOR, /* f(x) for x in xs. */
    MW_HANDLE,    /* MwHandle: a game, a learner, a result and so on. */
    MW_CELL,      /* These three never leave the virtual machine. */
    MW_DEFERRED,
    MW_CURSOR,
    MW_NUMBER, /* From here on the kinds are not objects. */
    MW_BOOLEAN,
    MW_NOTHING,
    MW_COLON, /* A lone `:`, as in A[:, 1] and reshape(v, :, 2). */
    MW_ABSENT,
} MwKind;

/* The marks of the cycle collector. */
enum {
    MW_SUSPECT = 1, /* The collector lists it, and so frees its storage. */
    MW_SEEN = 2,
    MW_ALIVE = 4,
};

typedef struct {
    uint32_t owners;
    uint8_t kind;
    bool boolean; /* An array or a sparse matrix of booleans, stored as 0 and 1. */
    bool packed;  /* A dense array of booleans whose entries wait as bits. */
    uint8_t marks;
} MwObject;

#define MW_SPECIAL_TAG UINT64_C(0xfffe000000000000)
#define MW_OBJECT_TAG UINT64_C(0xffff000000000000)

#define MW_FALSE ((MwValue){.bits = MW_SPECIAL_TAG})
#define MW_TRUE ((MwValue){.bits = MW_SPECIAL_TAG + 1})
#define MW_NIL ((MwValue){.bits = MW_SPECIAL_TAG + 2})       /* nothing */
#define MW_ALL ((MwValue){.bits = MW_SPECIAL_TAG + 3})       /* : */
#define MW_UNDEFINED ((MwValue){.bits = MW_SPECIAL_TAG + 4}) /* No value, and no error. */
#define MW_FAILED ((MwValue){.bits = MW_SPECIAL_TAG + 5})

/* Describes a fault and gives MW_FAILED: `return mw_raise(err, ...)`. */
#define mw_raise(...) (mw_error_set(__VA_ARGS__), MW_FAILED)
#define mw_raise_hint(...) (mw_error_hint(__VA_ARGS__), MW_FAILED)

/* Every NaN becomes the one plain NaN, so that no data can pass for an object. */
MW_INLINE MwValue mw_number(double x)
{
    return MW_LIKELY(x == x) ? (MwValue){.number = x} : (MwValue){.number = __builtin_nan("")};
}

MW_INLINE MwValue mw_boolean(bool truth)
{
    return (MwValue){.bits = MW_SPECIAL_TAG + truth};
}

/* The value of an object of any kind, or MW_FAILED for NULL. The count of owners is unchanged. */
MW_INLINE MwValue mw_value(const void *object)
{
    return object ? (MwValue){.bits = MW_OBJECT_TAG | (uintptr_t)object} : MW_FAILED;
}

/* Whether two values are the same bits, as in mw_is(v, MW_TRUE). */
MW_INLINE bool mw_is(MwValue a, MwValue b)
{
    return a.bits == b.bits;
}

MW_INLINE bool mw_failed(MwValue value)
{
    return mw_is(value, MW_FAILED);
}

MW_INLINE bool mw_is_nothing(MwValue value)
{
    return mw_is(value, MW_NIL);
}

MW_INLINE bool mw_is_number(MwValue value)
{
    return value.bits < MW_SPECIAL_TAG;
}

MW_INLINE bool mw_is_boolean(MwValue value)
{
    return value.bits - MW_SPECIAL_TAG <= 1;
}

/* A number, or a boolean, which counts as 0 or 1. */
MW_INLINE bool mw_is_scalar(MwValue value)
{
    return value.bits <= MW_TRUE.bits;
}

MW_INLINE double mw_as_scalar(MwValue value)
{
    return mw_is_number(value) ? value.number : (double)(value.bits & 1);
}

MW_INLINE bool mw_is_object(MwValue value)
{
    return value.bits >= MW_OBJECT_TAG;
}

MW_INLINE MwObject *mw_as_object(MwValue value)
{
    return (MwObject *)(uintptr_t)(value.bits - MW_OBJECT_TAG);
}

MW_INLINE MwKind mw_kind(MwValue value)
{
    if (mw_is_object(value))
        return mw_as_object(value)->kind;
    if (mw_is_scalar(value))
        return mw_is_number(value) ? MW_NUMBER : MW_BOOLEAN;
    return mw_is_nothing(value) ? MW_NOTHING : mw_is(value, MW_ALL) ? MW_COLON : MW_ABSENT;
}

/* Whether a value is an object of this kind. */
MW_INLINE bool mw_has_kind(MwValue value, MwKind kind)
{
    return mw_is_object(value) && mw_as_object(value)->kind == kind;
}

/* Whether a value can hold other values, and so be part of a cycle. */
MW_INLINE bool mw_is_container(MwValue value)
{
    const unsigned kinds = 1 << MW_LIST | 1 << MW_RECORD | 1 << MW_CLOSURE | 1 << MW_GENERATOR |
                           1 << MW_HANDLE | 1 << MW_CELL;
    /* An empty vector can become a list, but is then itself changed, and suspected for that. */
    return mw_is_object(value) && (kinds >> mw_as_object(value)->kind & 1);
}

void mw_object_free(MwObject *object);

MW_INLINE MwValue mw_retain(MwValue value)
{
    if (mw_is_object(value))
        mw_as_object(value)->owners++;
    return value;
}

/* Accepts any value, MW_FAILED too. */
MW_INLINE void mw_release(MwValue value)
{
    if (mw_is_object(value) && --mw_as_object(value)->owners == 0)
        mw_object_free(mw_as_object(value));
}

/* Where items go, one by one. `take` takes the item and runs no script code. It gives MW_NIL to go
 * on, MW_UNDEFINED to stop, or MW_FAILED. */
typedef struct {
    MwValue (*take)(void *context, MwValue item, MwError *err);
    void *context;
} MwSink;

/* Lists and records nest at most this deep when they are compared, copied or written. */
enum { MW_DEEPEST_VALUE = 1000 };

/* The kind as users know it, which `typeof` gives: "vector", "function", "game". */
const char *mw_kind_name(MwValue value);

/* A value for a message: "a 3×2 matrix", "a vector of 3", "the number 1.5", "a game". The text
 * lasts to the end of the block. */
enum { MW_DESCRIPTION_SIZE = 96 };
#define MW_DESCRIBE(value) mw_describe(value, (char[MW_DESCRIPTION_SIZE]){0})
const char *mw_describe(MwValue value, char out[static MW_DESCRIPTION_SIZE]);

#endif
