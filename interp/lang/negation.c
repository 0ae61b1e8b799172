#include "interp/lang/negation.h"

#include "interp/lang/handle.h"
#include "interp/lang/operations.h"
#include "interp/lang/vm/lifted.h"

static bool show(void *self, MwText *out, MW_UNUSED MwError *err)
{
    const char *name = mw_function_name(*(MwValue *)self);
    mw_text_printf(out, "!%s", name ? name : "function");
    return true;
}

static void visit(void *self, MwVisitor *visitor, void *context)
{
    visitor(self, context);
}

/* Takes the truth. */
static MwValue negate(MwValue truth, MwError *err)
{
    MwValue opposite = mw_failed(truth) ? truth : mw_operate(MW_NOT, truth, truth, err);
    mw_release(truth);
    return opposite;
}

static MwValue call(void *self, const MwValue *args, size_t count, MwError *err)
{
    return negate(mw_call(*(MwValue *)self, args, count, err), err);
}

static MwValue lifted(void *self, const MwValue *args, size_t count, MwError *err)
{
    MwValue truths = mw_call_lifted(*(MwValue *)self, args, count, err);
    return mw_is(truths, MW_UNDEFINED) ? truths : negate(truths, err);
}

static const MwClass negation_class = {.name = "function",
                                       .show = show,
                                       .free = mw_free,
                                       .visit = visit,
                                       .call = call,
                                       .lifted = lifted};

MwValue mw_negation_new(MwValue f, MwError *err)
{
    MwValue *held = mw_alloc(1, sizeof *held, err);
    if (held)
        *held = mw_retain(f);
    return mw_handle_new(&negation_class, held, err);
}
