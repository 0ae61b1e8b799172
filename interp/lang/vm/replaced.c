/* An instruction may change its first operand in place if it is about to lose all its holders: the
 * temporary that the instruction takes, its destination, and whatever the next instruction
 * overwrites with the result. */
#include "interp/lang/vm/slow.h"

static MwValue entry_written(const MwInstruction *store, const MwValue *R)
{
    MwValue holder = R[store->b], index = R[store->c];
    if (mw_has_kind(holder, MW_RECORD) && mw_has_kind(index, MW_STRING))
        return mw_record_lookup(mw_record_as_is(holder), mw_as_string(index));
    const MwArray *list = mw_array_as_is(holder);
    bool inside = mw_has_kind(holder, MW_LIST) && place_of(index) < list->count;
    return inside ? list->items[place_of(index)] : MW_UNDEFINED;
}

/* What an instruction overwrites with the value in a register, or MW_UNDEFINED. */
static MwValue overwritten(const MwInstruction *store, const MwValue *R, int reg)
{
    bool from_a = store->a == reg && store->b != reg, from_b = store->b == reg;
    switch (store->opcode) {
    case OP_SET_GLOBAL:
        return from_b ? *store->global : MW_UNDEFINED;
    case OP_SET_CELL:
        return from_b ? mw_as_cell(R[store->a])->value : MW_UNDEFINED;
    case OP_SET_SHARED:
        return from_b ? mw_as_cell(mw_machine.frame->closure->captured[store->a])->value
                      : MW_UNDEFINED;
    case OP_SET_FIELD:
        return from_a && mw_has_kind(R[store->b], MW_RECORD)
                   ? mw_record_lookup(mw_record_as_is(R[store->b]), mw_as_string(store->constant))
                   : MW_UNDEFINED;
    case OP_SET_ENTRY:
        return from_a && store->c != reg && !(store->flags & MW_DOTTED) ? entry_written(store, R)
                                                                        : MW_UNDEFINED;
    default:
        return MW_UNDEFINED;
    }
}

bool mw_operand_is_replaced(const MwInstruction *ip, const MwValue *R, bool temporary)
{
    MwValue operand = R[ip->b];
    uint32_t others = mw_as_object(operand)->owners - (temporary || ip->a == ip->b);
    others -= ip->a != ip->b && mw_is(R[ip->a], operand);
    const MwInstruction *next = ip + 1 + (ip[1].opcode == OP_ENTRY);
    return others == 0 || (others == 1 && mw_is(overwritten(next, R, ip->a), operand));
}
