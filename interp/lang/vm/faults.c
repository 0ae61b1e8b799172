/* Errors in running code: those that only the machine can describe, and the way out to a `catch`.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "interp/lang/globals.h"
#include "interp/lang/interpreter.h"
#include "interp/lang/native.h"
#include "interp/lang/operations.h"
#include "interp/lang/syntax/habits.h"
#include "interp/lang/syntax/lexer.h"
#include "interp/lang/vm/machine.h"
#include "interp/lang/vm/trace.h"

enum { NAME_SIZE = 128, LONGEST_QUOTE = 40 };

static const MwCode *running_code(void)
{
    return mw_machine.frame->closure->code;
}

static const MwSite *site_of(const MwInstruction *ip)
{
    return &running_code()->sites[ip - running_code()->instructions];
}

/* The name that an instruction points at, which may be empty. */
static const char *name_at(const MwInstruction *ip, char name[static NAME_SIZE])
{
    const MwString *text = mw_as_string(running_code()->text);
    const MwSourceUnit unit = {.text = text->bytes, .length = (uint32_t)text->length};
    uint32_t at = site_of(ip)->at;
    at += (uint32_t)strspn(text->bytes + at, "(");
    uint32_t length = mw_lex_name(&unit, at) - at;
    snprintf(name, NAME_SIZE, "%.*s", (int)(length ? length : strcspn(text->bytes + at, " ,;)]\n")),
             text->bytes + at);
    return name;
}

static bool follows(const MwInstruction *ip, char sign)
{
    const char *text = mw_chars(running_code()->text);
    uint32_t at = site_of(ip)->at;
    while (at && text[at - 1] == ' ')
        at--;
    return at && text[at - 1] == sign;
}

static bool is_local(const char *name)
{
    const MwArray *locals = mw_as_array(running_code()->locals);
    for (size_t i = 0; i < locals->count; i++)
        if (strcmp(name, mw_chars(locals->items[i])) == 0)
            return true;
    return false;
}

static bool is_variable(const char *name)
{
    MwValue global = mw_global_get(name);
    return is_local(name) || (!mw_is(global, MW_UNDEFINED) && !mw_has_kind(global, MW_NATIVE));
}

/* On paper, ax is a product, x² a square and n! a factorial. */
static bool suggest_formula(const char *name, MwError *err)
{
    char first[NAME_SIZE] = "";
    for (size_t i = 1; name[i]; i++) {
        const char *rest = name + i;
        first[i - 1] = name[i - 1];
        bool is_power = strcmp(rest, "²") == 0 || strcmp(rest, "³") == 0;
        if ((!is_power && strcmp(rest, "!") != 0 && !is_variable(rest)) || !is_variable(first))
            continue;
        if (is_power)
            mw_error_hint(err, "write %s^%d", first, strcmp(rest, "²") == 0 ? 2 : 3);
        else if (*rest == '!')
            mw_error_hint(err, "write factorial(%s)", first);
        else
            mw_error_hint(err, "to multiply, write %s * %s", first, rest);
        return true;
    }
    return false;
}

static void suggest_start(const MwInstruction *ip, const char *name, MwError *err)
{
    const char *text = mw_chars(running_code()->text), *at = text + site_of(ip)->at;
    const char *after = at + strspn(at, "(") + strlen(name);
    if (at > text && isdigit((unsigned char)at[-1]) && (!strcmp(name, "i") || !strcmp(name, "j")))
        mw_error_hint(err, "give it a value first; mw has no complex numbers");
    else if (follows(ip, '%'))
        mw_error_hint(err, "give it a value first; %% is the remainder, and # starts a comment");
    else if (after[0] == '(' || (after[0] == '.' && after[1] == '('))
        mw_error_hint(err, "define a function before it is called; ??word searches the built-ins");
    else if (after[0] == '[')
        mw_error_hint(err, "make the array first, as in %s = zeros(n)", name);
    else if (after[0] == '.' && isalpha((unsigned char)after[1]))
        mw_error_hint(err, "make the record first, as in %s = record()", name);
    else
        mw_error_hint(err, "give it a value first, as in %s = 0; text goes in double quotes", name);
}

static void suggest_name(const MwInstruction *ip, const char *name, MwError *err)
{
    const char *habit = mw_habit_of_word(name, strlen(name));
    MwNearest nearest = {.wrong = name};
    const MwArray *locals = mw_as_array(running_code()->locals);
    for (size_t i = 0; i < locals->count; i++)
        mw_nearest_offer(&nearest, mw_chars(locals->items[i]));
    mw_globals_offer(&nearest);
    if (is_local(name))
        mw_error_hint(
            err,
            "the variable of a loop, a comprehension or a `catch` lasts only as long as that does");
    else if (habit)
        mw_error_hint(err, "%s", habit);
    else if (suggest_formula(name, err))
        return;
    else if (nearest.best)
        mw_error_hint(err, "did you mean `%s`?", nearest.best);
    else
        suggest_start(ip, name, err);
}

bool mw_fault_undefined(const MwInstruction *ip, MwError *err)
{
    char name[NAME_SIZE];
    name_at(ip, name);
    if (ip->opcode == OP_CHECK && (ip->flags & MW_KEYWORDS))
        return mw_fail(err, "the keyword `%s` has no default, so the call must give it", name);
    bool global = ip->opcode == OP_CHECK
                      ? ip->a < 0
                      : ip->opcode == OP_GET_GLOBAL || ip->opcode == OP_CALL_GLOBAL;
    if (global) {
        mw_error_set(err, "unknown name `%s`", name);
        suggest_name(ip, name, err);
        return false;
    }
    mw_error_set(err, "`%s` is used before it has a value", name);
    MwValue outer = mw_global_get(name);
    if (mw_has_kind(outer, MW_NATIVE))
        mw_error_hint(
            err, "this function assigns to `%s`, which hides the built-in; rename the variable",
            name);
    else if (!mw_is(outer, MW_UNDEFINED))
        mw_error_hint(
            err,
            "assigning in a function makes a local; to change the global, write `global %s` first",
            name);
    return false;
}

bool mw_fault_hidden(const char *name, MwValue f, MwError *err)
{
    mw_error_set(err, "`%s` is %s here, which hides the built-in function", name, MW_DESCRIBE(f));
    return mw_fail_hint(
        err, "rename the variable; at the prompt, %s = builtin(\"%s\") brings the function back",
        name, name);
}

bool mw_fault_not_callable(const MwInstruction *ip, MwValue f, MwError *err)
{
    char name[NAME_SIZE];
    const char *text = mw_chars(running_code()->text) + site_of(ip)->at;
    size_t length = strlen(name_at(ip, name));
    bool named = *text != '(' && strncmp(text, name, length) == 0 && text[length] == '(' &&
                 !follows(ip, '.');
    if (named && mw_has_kind(mw_native_find(name, err), MW_NATIVE))
        return mw_fault_hidden(name, f, err);
    if (!named)
        mw_error_set(err, "cannot call %s", MW_DESCRIBE(f));
    else
        mw_error_set(err, "`%s` is %s, not a function", name, MW_DESCRIBE(f));
    bool two = site_of(ip)->right.end;
    if (mw_is_scalar(f))
        mw_error_hint(err, "to multiply, put * before the parenthesis");
    else if (named && site_of(ip)->left.end && !mw_is_nothing(f))
        mw_error_hint(err, "index with square brackets: %s[" MW_LEFT "%s]", name,
                      two ? ", " MW_RIGHT : "");
    return false;
}

bool mw_fault_condition(MwValue value, MwError *err)
{
    mw_error_set(err, "a condition must be true or false, not %s", MW_DESCRIBE(value));
    if (mw_is_number(value))
        mw_error_hint(err, "compare it, as in " MW_LEFT " != 0");
    else if (mw_is_nothing(value))
        mw_error_hint(err, "compare it, as in " MW_LEFT " != nothing");
    else if (mw_is_object(value) && mw_as_object(value)->boolean)
        mw_error_hint(err,
                      "write all(" MW_LEFT ") or any(" MW_LEFT "); masks combine by .&, .| and .!");
    else if (mw_is_array(value) || mw_has_kind(value, MW_STRING))
        mw_error_hint(err, "to ask whether it holds anything, write !isempty(" MW_LEFT ")");
    else if (mw_is_callable(value))
        mw_error_hint(err, "call it, with parentheses");
    return false;
}

bool mw_fault_too_deep(MwError *err)
{
    mw_error_set(err, "calls nest too deep");
    return mw_fail_hint(err, "does the recursion have a case that ends it?");
}

/* Puts the operands' own text where a hint stands in for it. */
static void quote_operands(const MwSite *site, MwError *err)
{
    MwText hint = {0};
    for (const char *c = err->hint; *c; c++) {
        MwSourceSpan span = *c == *MW_LEFT ? site->left : site->right;
        const char *text = mw_chars(running_code()->text) + span.start;
        size_t length = span.end - span.start;
        if (*c != *MW_LEFT && *c != *MW_RIGHT)
            mw_text_add(&hint, c, 1);
        else if (length && length <= LONGEST_QUOTE && !memchr(text, '\n', length))
            mw_text_add(&hint, text, length);
        else
            mw_text_put(&hint, *c == *MW_LEFT ? "a" : "b");
    }
    mw_error_hint(err, "%s", mw_text_string(&hint));
    mw_text_free(&hint);
}

typedef struct {
    MwError error;
    MwTrace trace;
} KeptError;

static void free_kept(void *self)
{
    mw_trace_clear(&((KeptError *)self)->trace);
    mw_free(self);
}

static const MwClass kept_class = {.name = "error", .free = free_kept};

static MwValue keep_error(MwError *err)
{
    KeptError *kept = mw_alloc(1, sizeof *kept, err);
    if (kept) {
        *kept = (KeptError){*err, mw_trace};
        mw_trace.count = 0;
    }
    return mw_handle_new(&kept_class, kept, err);
}

void mw_rethrow(MwValue kept, MwError *err)
{
    KeptError *original = mw_as_handle(kept)->data;
    mw_trace_clear(&mw_trace);
    *err = original->error;
    mw_trace = original->trace;
    original->trace.count = 0;
}

static MwValue error_record(MwError *err)
{
    MwRecord *record = mw_record_new(err);
    if (record && mw_record_set(record, "message", mw_string_of(err->message, err), err) &&
        mw_record_set(record, "hint", mw_string_of(err->hint, err), err))
        return mw_value(record);
    mw_release(mw_value(record));
    return MW_FAILED;
}

/* Closes the running frame's handlers until one catches the error. */
static MwInstruction *find_catch(MwError *err)
{
    MwMachine *m = &mw_machine;
    while (m->handler_count && m->handlers[m->handler_count - 1].frame == m->frame) {
        MwInstruction *opening = m->handlers[--m->handler_count].opening;
        if (!opening && mw_watch_hooks.close)
            mw_watch_hooks.close(true);
        if (!opening || err->kind != MW_ERROR_FAULT)
            continue;
        MwValue *first = m->frame->base + opening->a;
        mw_registers_clear(first, mw_machine_top() - first);
        if (!mw_failed(*first =
                           opening->flags & MW_KEEP_ERROR ? keep_error(err) : error_record(err)))
            return (MwInstruction *)((char *)opening + opening->jump);
    }
    return NULL;
}

MwInstruction *mw_unwind(MwInstruction *ip, MwError *err)
{
    if (!err->placed)
        quote_operands(site_of(ip), err);
    while (ip) {
        const MwCode *code = running_code();
        if (ip->opcode != OP_RETHROW)
            mw_trace_add((MwPlace){code->file, code->text, code->name, site_of(ip)->at, 1}, err);
        MwInstruction *handler = find_catch(err);
        if (handler)
            return handler;
        MwCallFrame *frame = mw_machine.frame--;
        mw_registers_clear(frame->base, code->registers);
        ip = frame->caller;
        mw_release(mw_value(frame->closure));
    }
    return NULL;
}
