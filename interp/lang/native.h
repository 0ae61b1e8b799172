/* Built-ins as values. One value stands for all the declarations of a name. */
#ifndef MW_LANG_NATIVE_H
#define MW_LANG_NATIVE_H

#include "core/base/nearest.h"
#include "interp/lang/builtin.h"
#include "interp/lang/code.h"

/* The built-in of this name, borrowed; MW_UNDEFINED if there is none; or MW_FAILED. */
MwValue mw_native_find(const char *name, MwError *err);

const char *mw_native_name(MwValue native);

/* The operation that a built-in is when it has two arguments, or MW_OP_COUNT. */
MwOp mw_native_operator(MwValue native);

typedef struct {
    MwObject object;
    MwBuilder *builder;
} MwNativeHead;

/* The builder of the literal that a built-in stands for, as vcat does for [a; b], or NULL. */
MW_INLINE MwBuilder *mw_native_builder(MwValue native)
{
    return ((const MwNativeHead *)mw_as_object(native))->builder;
}

/* Chooses a declaration, checks and converts the arguments, and calls its body. */
MwValue mw_native_call(MwValue value, const MwValue *args, size_t count, const MwRecord *keywords,
                       MwError *err);

/* f.(args) by the kernel or the `dotted` body that a built-in may have, or else MW_UNDEFINED. */
MwValue mw_native_call_dotted(MwValue value, const MwValue *args, size_t count,
                              const MwRecord *keywords, MwError *err);

/* Offers the name of every built-in. */
void mw_natives_offer(MwNearest *nearest);

void mw_natives_free(void);

#endif
