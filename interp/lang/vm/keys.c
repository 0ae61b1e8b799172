#include "interp/lang/vm/keys.h"

#include "interp/lang/operations.h"
#include "interp/lang/relations.h"
#include "interp/lang/vm/slow.h"

/* keys(holder), or the record itself if `suffices` and the built-in still has its name. */
static MwValue keys_of(MwValue holder, bool suffices, MwError *err)
{
    mw_retain(holder);
    return suffices && mw_has_kind(holder, MW_RECORD) && !mw_intrinsic_hidden[MW_INTRINSIC_KEYS]
               ? holder
               : mw_intrinsic_call(MW_INTRINSIC_KEYS, &holder, 1, false, err);
}

static MwValue relate_to_keys(MwRelation *relation, MwValue x, MwValue holder, MwError *err)
{
    MwValue keys = keys_of(holder, mw_has_kind(x, MW_STRING), err);
    MwValue truth = mw_failed(keys) ? keys : relation(x, keys, err);
    mw_release(keys);
    return truth;
}

MwValue mw_among_keys(MwValue a, MwValue b, MwError *err)
{
    return relate_to_keys(mw_member, a, b, err);
}

MwValue mw_not_among_keys(MwValue a, MwValue b, MwError *err)
{
    return relate_to_keys(mw_not_member, a, b, err);
}

MwValue mw_count_keys(const MwValue *values, MW_UNUSED size_t count, MwError *err)
{
    MwValue keys = keys_of(values[0], !mw_intrinsic_hidden[MW_INTRINSIC_LENGTH], err);
    return mw_failed(keys) ? keys : mw_intrinsic_call(MW_INTRINSIC_LENGTH, &keys, 1, false, err);
}
