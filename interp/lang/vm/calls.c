/* Calls that the dispatch loop does not make by itself: from C, with keywords or spread arguments,
 * to built-ins, and into generators. */
#include <stdio.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/nearest.h"
#include "interp/lang/native.h"
#include "interp/lang/operations.h"
#include "interp/lang/vm/slow.h"

static const char *name_of(const MwCode *code)
{
    return mw_is_nothing(code->name) ? "this function" : mw_chars(code->name);
}

static const char *parameter_name(const MwCode *code, size_t i)
{
    return mw_chars(mw_as_array(code->parameters)->items[i]);
}

MW_COLD static bool refuse_count(const MwCode *code, size_t count, MwError *err)
{
    char wanted[48];
    if (code->gathers)
        snprintf(wanted, sizeof wanted, "at least %u", code->required);
    else if (code->required < code->positional)
        snprintf(wanted, sizeof wanted, "%u to %u", code->required, code->positional);
    else
        snprintf(wanted, sizeof wanted, "%u", code->required);
    mw_error_set(err, "%s takes %s argument%s, but got %zu", name_of(code), wanted,
                 mw_plural(code->gathers ? code->required : code->positional), count);

    MwText head = {0};
    size_t total = mw_as_array(code->parameters)->count,
           positional = code->positional + code->gathers;
    for (size_t i = 0; i < total; i++) {
        const char *name = parameter_name(code, i);
        mw_text_printf(&head, "%s%s%s",
                       i == positional ? "; "
                       : i             ? ", "
                                       : "",
                       name[0] == '#' ? "(…)" : name,
                       code->gathers && i == code->positional ? "..." : "");
    }
    mw_error_hint(err, "its parameters are (%s)", mw_text_string(&head));
    mw_text_free(&head);
    return false;
}

MW_COLD static bool refuse_keyword(const MwCode *code, const char *keyword, MwError *err)
{
    MwNearest nearest = {.wrong = keyword};
    size_t first = code->positional + code->gathers;
    mw_error_set(err, "%s has no keyword `%s`", name_of(code), keyword);
    for (size_t i = 0; i < code->positional; i++)
        if (strcmp(keyword, parameter_name(code, i)) == 0)
            return mw_fail_hint(
                err,
                "pass `%s` without its name, or declare it after a semicolon, as in f(x; %s=1)",
                keyword, keyword);
    for (size_t i = 0; i < code->keywords; i++)
        mw_nearest_offer(&nearest, parameter_name(code, first + i));
    if (nearest.best)
        mw_error_hint(err, "did you mean `%s`?", nearest.best);
    return false;
}

static bool place_keywords(const MwCode *code, MwValue *slots, const MwRecord *keywords,
                           MwError *err)
{
    const MwValue *names = mw_as_array(code->parameters)->items + code->positional + code->gathers;
    MwValue *others = &slots[code->keywords];
    if (code->gathers_keywords && mw_failed(*others = mw_value(mw_record_new(err))))
        return false;
    for (size_t k = 0; keywords && k < keywords->count; k++) {
        MwString *key = mw_record_key(keywords, k);
        size_t i = 0;
        while (i < code->keywords && !mw_string_equal(key, mw_as_string(names[i])))
            i++;
        if (i < code->keywords)
            slots[i] = mw_retain(keywords->values[k]);
        else if (!code->gathers_keywords)
            return refuse_keyword(code, key->bytes, err);
        else if (!mw_record_store(mw_as_record(*others), key, mw_retain(keywords->values[k]), err))
            return false;
    }
    return true;
}

bool mw_arguments_arrange(const MwCode *code, MwValue *registers, size_t count,
                          const MwRecord *keywords, MwError *err)
{
    size_t given = mw_size_min(count, code->positional),
           total = mw_as_array(code->parameters)->count;
    MwValue rest = MW_NIL;
    bool fits = count == given || code->gathers;
    if (!fits || (count < code->required && !keywords))
        return refuse_count(code, count, err);
    if (code->gathers) {
        rest = mw_list_of(registers + given, count - given, err);
        memset(registers + given, 0, (count - given) * sizeof *registers);
    }
    for (size_t i = given; i < total; i++)
        registers[i] = MW_UNDEFINED;
    if (code->gathers)
        registers[code->positional] = rest;
    if (!mw_failed(rest) &&
        place_keywords(code, registers + code->positional + code->gathers, keywords, err) &&
        (count >= code->required || refuse_count(code, count, err)))
        return true;
    mw_registers_clear(registers, (ptrdiff_t)total);
    return false;
}

/* Whether C code may go deeper, and push a frame with this many arguments. */
MW_INLINE bool can_descend(size_t count, MwError *err)
{
    const MwMachine *m = &mw_machine;
    if (MW_UNLIKELY(mw_c_stack_is_low() || m->frame >= m->last_frame ||
                    mw_machine_top() > m->stack_end))
        return mw_fault_too_deep(err);
    if (MW_UNLIKELY(count > (size_t)(m->stack_end - mw_machine_top())))
        return mw_fail(err, "%zu arguments are too many for one call; pass a list", count);
    return mw_interrupt_check(err);
}

MW_INLINE MwValue run(MwClosure *closure, MwValue *base, MwInstruction *start, const MwSink *sink,
                      MwError *err)
{
    closure->object.owners++;
    *++mw_machine.frame = (MwCallFrame){.closure = closure, .base = base, .sink = sink};
    return mw_execute(start, err);
}

MW_INLINE MwValue call_closure(MwClosure *closure, const MwValue *args, size_t count,
                               const MwRecord *keywords, MwError *err)
{
    const MwCode *code = closure->code;
    MwValue *base = mw_machine_top();
    for (size_t i = 0; i < count; i++)
        base[i] = mw_retain(args[i]);
    if ((code->plain_arity == (int64_t)count && !keywords) ||
        mw_arguments_arrange(code, base, count, keywords, err))
        return run(closure, base, code->entry, NULL, err);
    mw_registers_clear(base, (ptrdiff_t)count);
    return MW_FAILED;
}

MwValue mw_call_with(MwValue f, const MwValue *args, size_t count, const MwRecord *keywords,
                     MwError *err)
{
    bool is_closure = mw_has_kind(f, MW_CLOSURE);
    if (!can_descend(is_closure ? count : 0, err))
        return MW_FAILED;
    if (keywords && !keywords->count)
        keywords = NULL;
    if (is_closure)
        return call_closure(mw_as_closure(f), args, count, keywords, err);
    if (mw_has_kind(f, MW_NATIVE))
        return mw_native_call(f, args, count, keywords, err);
    if (!mw_is_callable(f))
        return mw_raise(err, "%s is not a function", MW_DESCRIBE(f));
    if (keywords)
        return mw_raise(err, "%s takes no keywords", MW_DESCRIBE(f));
    MwValue result =
        mw_as_handle(mw_retain(f))->class->call(mw_as_handle(f)->data, args, count, err);
    mw_release(f);
    return result;
}

MwValue mw_call(MwValue f, const MwValue *args, size_t count, MwError *err)
{
    return mw_call_with(f, args, count, NULL, err);
}

bool mw_is_callable(MwValue value)
{
    MwKind kind = mw_kind(value);
    return kind == MW_CLOSURE || kind == MW_NATIVE ||
           (kind == MW_HANDLE && mw_as_handle(value)->class->call);
}

const char *mw_function_name(MwValue f)
{
    if (mw_has_kind(f, MW_NATIVE))
        return mw_native_name(f);
    bool named = mw_has_kind(f, MW_CLOSURE) && !mw_is_nothing(mw_as_closure(f)->code->name);
    return named ? mw_chars(mw_as_closure(f)->code->name) : NULL;
}

MW_INLINE bool finish_call(const MwInstruction *ip, MwValue *R, MwValue result)
{
    mw_registers_clear(&R[ip->b], ip->c);
    if (MW_UNLIKELY(mw_failed(result)))
        return false;
    mw_register_put(&R[ip->a], result);
    return true;
}

MW_INLINE MwValue call_native(MwValue f, const MwInstruction *ip, const MwValue *R, MwError *err)
{
    MwBuilder *builder = mw_native_builder(f);
    MwValue joined = MW_UNLIKELY(builder) ? join_onto_first(builder, ip, R, err) : MW_UNDEFINED;
    return mw_is(joined, MW_UNDEFINED) ? mw_native_call(f, &R[ip->b], (size_t)ip->c, NULL, err)
                                       : joined;
}

bool mw_call_outside(MwValue f, const MwInstruction *ip, MwValue *R, MwError *err)
{
    MwValue result;
    if (MW_LIKELY(mw_has_kind(f, MW_NATIVE)))
        result = call_native(f, ip, R, err);
    else if (mw_is_callable(f))
        result = mw_call(f, &R[ip->b], (size_t)ip->c, err);
    else
        return mw_is(f, MW_UNDEFINED) ? mw_fault_undefined(ip, err)
                                      : mw_fault_not_callable(ip, f, err);
    if (ip->flags & MW_TAKE_D)
        mw_register_clear(&R[ip->d]);
    return finish_call(ip, R, result);
}

/* A function with its keywords, for broadcasting over its other arguments. */
typedef struct {
    MwValue f;
    const MwRecord *keywords;
} Partial;

static MwValue call_partial(void *self, const MwValue *args, size_t count, MwError *err)
{
    const Partial *partial = self;
    return mw_call_with(partial->f, args, count, partial->keywords, err);
}

static MwValue lift_partial(void *self, const MwValue *args, size_t count, MwError *err)
{
    const Partial *partial = self;
    return mw_has_kind(partial->f, MW_NATIVE)
               ? mw_native_call_dotted(partial->f, args, count, partial->keywords, err)
               : MW_UNDEFINED;
}

static MwValue broadcast_with(Partial partial, const MwValue *args, size_t count, MwError *err)
{
    static const MwClass class = {.name = "function", .call = call_partial, .lifted = lift_partial};
    MwValue f = partial.keywords ? mw_handle_new(&class, &partial, err) : mw_retain(partial.f);
    MwValue result = mw_failed(f) ? f : mw_broadcast_call(f, args, count, err);
    mw_release(f);
    return result;
}

bool mw_slow_call_any(MwInstruction *ip, MwValue *R, MwError *err)
{
    const MwValue f = R[ip->b], *args = &R[ip->b + 1];
    const MwRecord *keywords = ip->flags & MW_KEYWORDS ? mw_as_record(R[ip->b + ip->c - 1]) : NULL;
    size_t count = (size_t)ip->c - 1 - (keywords != NULL);
    if (!mw_is_callable(f))
        return mw_fault_not_callable(ip, f, err);
    if (ip->flags & MW_SPREAD) {
        count = mw_as_array(*args)->count;
        args = mw_as_array(*args)->items;
    }
    return finish_call(ip, R,
                       ip->flags & MW_DOTTED
                           ? broadcast_with((Partial){f, keywords}, args, count, err)
                           : mw_call_with(f, args, count, keywords, err));
}

static MwPausedCall *start_generator(const MwGenerator *generator, MwError *err)
{
    const MwCode *code = mw_as_closure(generator->parts[0])->code;
    MwPausedCall *call = mw_pool_take(sizeof *call + code->registers * sizeof(MwValue), err);
    if (!call)
        return NULL;
    *call = (MwPausedCall){.object = {.owners = 1, .kind = MW_CURSOR},
                           .next = code->entry,
                           .live = generator->count - 1,
                           .room = code->registers};
    for (size_t i = 0; i < call->live; i++)
        call->registers[i] = mw_retain(generator->parts[i + 1]);
    return call;
}

MwValue mw_generator_next(const MwGenerator *generator, MwPausedCall **paused, const MwSink *sink,
                          MwError *err)
{
    if (!can_descend(0, err) || (!*paused && !(*paused = start_generator(generator, err))))
        return MW_FAILED;
    MwPausedCall *call = *paused;
    MwClosure *closure = mw_as_closure(generator->parts[0]);
    MwValue *base = mw_machine_top();
    MwInstruction *start = call->next;
    if (!start)
        return MW_UNDEFINED;
    for (size_t i = 0; i < call->live; i++)
        base[i] = mw_register_read(&call->registers[i], true);
    call->live = 0;
    call->next = NULL;

    const MwCallFrame *below = mw_machine.frame;
    MwValue item = run(closure, base, start, sink, err);
    if (mw_machine.frame == below)
        return item;
    mw_machine.frame--;
    closure->object.owners--;
    call->next = mw_machine.yielded + 1;
    call->live = (size_t)mw_machine.yielded->c;
    for (size_t i = 0; i < call->live; i++)
        call->registers[i] = mw_register_read(&base[i], true);
    return item;
}
