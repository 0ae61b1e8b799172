/* The slow paths of the instructions for closures, loops, `try` and `watch`. */
#include "interp/lang/builders.h"
#include "interp/lang/interpreter.h"
#include "interp/lang/operations.h"
#include "interp/lang/vm/machine.h"

MwWatchHooks mw_watch_hooks;

bool mw_slow_box(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwCell *cell = mw_pool_take(sizeof *cell, err);
    if (!cell)
        return false;
    *cell = (MwCell){.object = {.owners = 1, .kind = MW_CELL}, .value = R[ip->a]};
    R[ip->a] = mw_value(cell);
    return true;
}

MwClosure *mw_closure_new(MwCode *code, MwError *err)
{
    MwClosure *closure = mw_pool_take(sizeof *closure + code->capture_count * sizeof(MwValue), err);
    if (closure) {
        closure->object = (MwObject){.owners = 1, .kind = MW_CLOSURE};
        closure->code = code;
        code->owners++;
    }
    return closure;
}

bool mw_slow_closure(MwInstruction *ip, MwValue *R, MwError *err)
{
    const MwCode *code = ip->code;
    MwClosure *closure = mw_closure_new(ip->code, err);
    if (!closure)
        return false;
    const MwValue *outer = mw_machine.frame->closure->captured;
    for (size_t i = 0; i < code->capture_count; i++)
        closure->captured[i] =
            mw_retain((code->captures[i].in_register ? R : outer)[code->captures[i].index]);
    mw_register_put(&R[ip->a], mw_value(closure));
    return true;
}

/* A loop's registers hold what it runs over, how far it has come, and the cursor's own object. */
bool mw_slow_each_start(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue *loop = &R[ip->a];
    mw_registers_clear(loop + 1, 2);
    /* Julia would run once over a number, which is never what `for i in n` meant. */
    if (!mw_is_scalar(loop[0]))
        return true;
    mw_error_set(err, "a loop cannot run over %s", MW_DESCRIBE(loop[0]));
    return mw_fail_hint(err, "to count, write 1:" MW_LEFT);
}

bool mw_slow_count_start(MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue *loop = &R[ip->a], range = mw_build_range(loop, 3, err);
    if (mw_failed(range))
        return false;
    mw_registers_clear(loop, 3);
    loop[0] = range;
    return true;
}

/* A loop over a record holds the keys that it began with, from its first item on. */
static size_t find_parts(const MwValue *loop, MwValue parts[static MW_MOST_PARTS])
{
    const MwHandle *handle = mw_as_handle(loop[0]);
    const MwRecord *record = mw_record_as_is(loop[0]);
    size_t i = loop[1].bits;
    if (mw_has_kind(loop[0], MW_HANDLE) && handle->class->parts)
        return handle->class->parts(handle->data, i, parts);
    if (!mw_has_kind(loop[0], MW_RECORD) || !mw_is_object(loop[2]) ||
        mw_as_handle(loop[2])->data != record->keys || i >= record->count)
        return 0;
    parts[0] = mw_value(mw_record_key(record, i));
    parts[1] = record->values[i];
    return 2;
}

bool mw_slow_each_unpacked(const MwInstruction *ip, MwValue *R)
{
    MwValue *loop = &R[ip->a], parts[MW_MOST_PARTS];
    const MwInstruction *unpack = (const MwInstruction *)((const char *)ip + ip->jump);
    size_t count = find_parts(loop, parts);
    if (!count || count < (size_t)unpack->c)
        return false;
    loop[1].bits++;
    for (int k = 0; k < unpack->c; k++)
        mw_register_put(&R[unpack->b + k], mw_retain(parts[k]));
    return true;
}

MwValue mw_slow_each_next(const MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue *loop = &R[ip->a], item;
    MwCursor cursor = {.source = loop[0], .at = loop[1].bits};
    if (mw_is_object(loop[2]))
        cursor.paused = (MwPausedCall *)mw_as_object(mw_register_read(&loop[2], true));
    bool more = mw_cursor_next(&cursor, &item, err);
    loop[1].bits = cursor.at;
    if (cursor.paused)
        loop[2] = mw_value(cursor.paused);
    if (more)
        mw_register_put(&loop[3], item);
    return cursor.failed ? MW_FAILED : mw_boolean(more);
}

bool mw_slow_open(MwInstruction *ip, MW_UNUSED MwValue *R, MwError *err)
{
    MwMachine *m = &mw_machine;
    if (!MW_RESERVE(m->handlers, m->handler_room, m->handler_count + 1, err))
        return false;
    m->handlers[m->handler_count++] = (MwHandler){m->frame, ip->opcode == OP_TRY ? ip : NULL};
    if (ip->opcode == OP_WATCH && mw_watch_hooks.open)
        mw_watch_hooks.open();
    return true;
}

bool mw_slow_close(MwInstruction *ip, MW_UNUSED MwValue *R, MW_UNUSED MwError *err)
{
    mw_machine.handler_count--;
    if (ip->opcode == OP_END_WATCH && mw_watch_hooks.close)
        mw_watch_hooks.close(false);
    return true;
}
