#include "interp/lang/native.h"

#include <stdio.h>
#include <string.h>

#include "interp/lang/arithmetic.h"
#include "interp/lang/builders.h"
#include "interp/lang/eager.h"
#include "interp/lang/operations.h"
#include "interp/lang/signature.h"

enum { MOST_DIRECT = 3 };

/* A built-in is made when its name is first used, so that starting costs nothing. */
typedef struct Native {
    MwNativeHead head;
    char *name;
    struct Native *next;
    MwOp ops[2]; /* What it is with one argument and with two, or MW_OP_COUNT. */
    const MwSignature *direct[MOST_DIRECT + 1]; /* See direct_signature. */
    size_t count;
    MwSignature signatures[];
} Native;

static Native *natives;

static bool is_named(const MwBuiltin *builtin, const char *name, size_t length)
{
    return builtin->signature[0] == name[0] && strncmp(builtin->signature, name, length) == 0 &&
           builtin->signature[length] == '(';
}

static void free_native(Native *native)
{
    for (size_t i = 0; i < native->count; i++)
        mw_signature_free(&native->signatures[i]);
    mw_free(native->name);
    mw_free(native);
}

static bool read_declarations(Native *native, size_t length, MwError *err)
{
    for (const MwTopic *topic = mw_topics(); topic; topic = topic->next)
        for (const MwBuiltin *b = topic->builtins; b < topic->builtins + topic->count; b++)
            if (is_named(b, native->name, length) &&
                !mw_signature_read(&native->signatures[native->count++], b, err))
                return mw_fail_prefix(err, "%s: ", b->signature);
    return true;
}

static MwOp op_named(const char *name, bool binary)
{
    MwOp op = 0;
    while (op < MW_OP_COUNT && (mw_op_is_binary(op) != binary || strcmp(name, mw_op_name(op)) != 0))
        op++;
    return op;
}

static MwBuilder *builder_named(const char *name)
{
    return !strcmp(name, "string") ? mw_build_text
           : !strcmp(name, "vcat") ? mw_build_down
           : !strcmp(name, "hcat") ? mw_build_across
                                   : NULL;
}

/* The first declaration that takes this many arguments, if they are all that its body gets. */
static const MwSignature *direct_signature(const Native *native, size_t count)
{
    if (count - 1 < 2 && native->ops[count - 1] != MW_OP_COUNT)
        return NULL;
    for (const MwSignature *s = native->signatures; s < native->signatures + native->count; s++) {
        if (s->gathers || s->gathers_keywords)
            return NULL;
        if (count <= s->positional && count >= s->simple_from)
            return count == s->count ? s : NULL;
    }
    return NULL;
}

static MwValue find(const char *name, size_t length, MwError *err)
{
    for (Native *native = natives; native; native = native->next)
        if (is_named(native->signatures->builtin, name, length))
            return mw_value(native);
    size_t count = 0;
    for (const MwTopic *topic = mw_topics(); topic; topic = topic->next)
        for (size_t i = 0; i < topic->count; i++)
            count += is_named(&topic->builtins[i], name, length);
    if (!count)
        return MW_UNDEFINED;

    Native *native = mw_alloc(1, sizeof *native + count * sizeof(MwSignature), err);
    if (!native)
        return MW_FAILED;
    if (!(native->name = mw_strndup(name, length, err)) ||
        !read_declarations(native, length, err)) {
        free_native(native);
        return MW_FAILED;
    }
    native->head = (MwNativeHead){{.owners = 1, .kind = MW_NATIVE}, builder_named(native->name)};
    native->ops[0] = op_named(native->name, false);
    native->ops[1] = op_named(native->name, true);
    for (size_t i = 0; i <= MOST_DIRECT; i++)
        native->direct[i] = direct_signature(native, i);
    native->next = natives;
    return mw_value(natives = native);
}

MwValue mw_native_find(const char *name, MwError *err)
{
    return find(name, strlen(name), err);
}

const char *mw_native_name(MwValue native)
{
    return ((Native *)mw_as_object(native))->name;
}

MwOp mw_native_operator(MwValue native)
{
    return ((Native *)mw_as_object(native))->ops[1];
}

void mw_natives_offer(MwNearest *nearest)
{
    for (const MwTopic *topic = mw_topics(); topic; topic = topic->next) {
        for (const MwBuiltin *b = topic->builtins; b < topic->builtins + topic->count; b++) {
            /* A built-in is made only if its name is the nearest so far, and so must last. */
            char name[64];
            snprintf(name, sizeof name, "%.*s", (int)mw_builtin_name_length(b), b->signature);
            MwNearest trial = *nearest;
            mw_nearest_offer(&trial, name);
            MwError err;
            MwValue native = trial.best == name ? mw_native_find(name, &err) : MW_UNDEFINED;
            if (mw_is_object(native))
                mw_nearest_offer(nearest, mw_native_name(native));
        }
    }
}

void mw_natives_free(void)
{
    for (Native *next; natives; natives = next) {
        next = natives->next;
        free_native(natives);
    }
}

typedef struct {
    const MwValue *args;
    size_t count;
    const MwRecord *keywords;
} Call;

/* Why a declaration does not fit. The later the reason, the nearer it came. */
typedef struct {
    enum { TOO_MANY, MISSING, WRONG_KIND, UNKNOWN_KEYWORD, GIVEN_TWICE } reason;
    const MwSignature *signature;
    const MwParameter *parameter;
    MwValue value;
} Misfit;

static size_t parameter_named(const MwSignature *s, const char *name)
{
    size_t named = s->count - s->gathers_keywords;
    for (size_t i = 0; i < named; i++)
        if (strcmp(s->parameters[i].name, name) == 0 && !(s->gathers && i == s->positional))
            return i;
    return s->count;
}

static bool gathers_at(const MwSignature *s, size_t i)
{
    return (s->gathers && i == s->positional) || (s->gathers_keywords && i + 1 == s->count);
}

static MwArgumentFit fit_one(const MwParameter *parameter, MwValue value, MwArgumentFit so_far,
                             Misfit *misfit)
{
    MwArgumentFit fit = so_far ? mw_parameter_fit(parameter, value) : MW_MISFITS;
    if (so_far && !fit)
        *misfit = (Misfit){WRONG_KIND, misfit->signature, parameter, value};
    return fit < so_far ? fit : so_far;
}

static MwArgumentFit refuse(Misfit *misfit, int reason, const MwParameter *parameter, MwValue value)
{
    *misfit = (Misfit){reason, misfit->signature, parameter, value};
    return MW_MISFITS;
}

/* Puts each argument, borrowed, in its parameter's slot; those that are gathered stay out. */
static MwArgumentFit match(const MwSignature *s, Call call, MwValue *slots, Misfit *misfit)
{
    *misfit = (Misfit){.reason = TOO_MANY, .signature = s};
    if (call.count > s->positional && !s->gathers)
        return MW_MISFITS;
    for (size_t i = 0; i < s->count; i++)
        slots[i] = i < call.count && i < s->positional ? call.args[i] : MW_UNDEFINED;
    MwArgumentFit fit = MW_FITS;
    for (size_t i = 0; i < call.count; i++)
        fit = fit_one(&s->parameters[mw_size_min(i, s->positional)], call.args[i], fit, misfit);

    for (size_t k = 0; fit && call.keywords && k < call.keywords->count; k++) {
        MwString *key = mw_record_key(call.keywords, k);
        size_t i = parameter_named(s, key->bytes);
        if (i == s->count && !s->gathers_keywords)
            return refuse(misfit, UNKNOWN_KEYWORD, NULL, mw_value(key));
        if (i < s->count && !mw_is(slots[i], MW_UNDEFINED))
            return refuse(misfit, GIVEN_TWICE, &s->parameters[i], MW_NIL);
        if (i < s->count)
            fit = fit_one(&s->parameters[i], slots[i] = call.keywords->values[k], fit, misfit);
    }
    for (size_t i = 0; i < s->count && (fit || !call.keywords); i++)
        if (mw_is(slots[i], MW_UNDEFINED) && !gathers_at(s, i) &&
            mw_is(s->parameters[i].fallback, MW_UNDEFINED))
            return refuse(misfit, MISSING, &s->parameters[i], MW_NIL);
    return fit;
}

static MwValue gather(const MwSignature *s, Call call, MwError *err)
{
    size_t count = call.count - mw_size_min(call.count, s->positional);
    MwArray *rest = mw_list_new(count, err);
    for (size_t i = 0; rest && i < count; i++) {
        rest->items[i] =
            mw_parameter_convert(&s->parameters[s->positional], call.args[s->positional + i], err);
        rest->rows = ++rest->count;
        if (mw_failed(rest->items[i])) {
            mw_release(mw_value(rest));
            return MW_FAILED;
        }
    }
    return mw_value(rest);
}

static MwValue gather_keywords(const MwSignature *s, const MwRecord *keywords, MwError *err)
{
    MwRecord *others = mw_record_new(err);
    for (size_t k = 0; others && keywords && k < keywords->count; k++) {
        MwString *key = mw_record_key(keywords, k);
        if (parameter_named(s, key->bytes) == s->count &&
            !mw_record_store(others, key, mw_retain(keywords->values[k]), err)) {
            mw_release(mw_value(others));
            return MW_FAILED;
        }
    }
    return mw_value(others);
}

static MwValue convert_and_call(const MwSignature *s, Call call, MwValue *slots, MwError *err)
{
    size_t made = 0;
    for (bool ok = true; ok && made < s->count; made += ok) {
        const MwParameter *parameter = &s->parameters[made];
        if (s->gathers && made == s->positional)
            slots[made] = gather(s, call, err);
        else if (gathers_at(s, made))
            slots[made] = gather_keywords(s, call.keywords, err);
        else if (mw_is(slots[made], MW_UNDEFINED))
            slots[made] = mw_retain(parameter->fallback);
        else
            slots[made] = mw_parameter_convert(parameter, slots[made], err);
        ok = !mw_failed(slots[made]);
    }
    MwValue result = made == s->count ? s->builtin->call(slots, err) : MW_FAILED;
    while (made)
        mw_release(slots[--made]);
    return result;
}

static bool is_nearer(Misfit a, Misfit b)
{
    if (a.reason != b.reason || a.reason != WRONG_KIND)
        return a.reason > b.reason;
    return a.parameter - a.signature->parameters > b.parameter - b.signature->parameters;
}

/* Keywords of NumPy and Python, and what to write where a built-in has the mw one. */
static const struct {
    const char *foreign, *own, *advice;
} keyword_habits[] = {
    {"axis", "dims", "dims=1 for axis=0, and dims=2 for axis=1"},
    {"reverse", "rev", "rev=true"},
    {"key", "by", "by=f"},
    {"ddof", "corrected", "corrected=false for ddof=0"},
    {"ord", "p", "p=1"},
    {"keepdims", "dims", "dims= alone, which keeps them"},
    {"sep", "delimiter", "delimiter="},
    {"decimals", "digits", "digits="},
    {"tol", "eps", "eps="},
    {"maxiter", "steps", "steps="},
};

static bool has_parameter(const Native *native, const char *name)
{
    for (const MwSignature *s = native->signatures; s < native->signatures + native->count; s++)
        if (parameter_named(s, name) < s->count)
            return true;
    return false;
}

static void describe_keyword(const Native *native, const char *keyword, MwError *err)
{
    MwNearest nearest = {.wrong = keyword};
    for (const MwSignature *s = native->signatures; s < native->signatures + native->count; s++)
        for (size_t i = 0; i < s->count; i++)
            mw_nearest_offer(&nearest, s->parameters[i].name);
    if (has_parameter(native, keyword))
        mw_error_set(err, "the keyword `%s` does not go with these arguments", keyword);
    else if (nearest.best)
        mw_error_set(err, "there is no keyword `%s`; did you mean `%s`?", keyword, nearest.best);
    else
        mw_error_set(err, "there is no keyword `%s`", keyword);
    for (size_t i = 0; i < MW_COUNT(keyword_habits); i++)
        if (strcmp(keyword, keyword_habits[i].foreign) == 0 &&
            has_parameter(native, keyword_habits[i].own))
            mw_error_set(err, "there is no keyword `%s`; write %s", keyword,
                         keyword_habits[i].advice);
}

/* Octave writes sum(A, 2). */
static bool gives_dimension(const Native *native, Call call)
{
    return call.count == 2 && mw_kind(call.args[0]) <= MW_SPARSE && has_parameter(native, "dims") &&
           (call.args[1].number == 1 || call.args[1].number == 2);
}

static bool is_table_for_graph(const Misfit *misfit)
{
    const MwParameter *parameter = misfit->parameter;
    return parameter && strcmp(mw_kind_name(misfit->value), "dataset") == 0 &&
           memmem(parameter->kinds, parameter->kinds_length, "graph", strlen("graph"));
}

MW_COLD static MwValue report(const Native *native, Misfit misfit, Call call, MwError *err)
{
    MwText text = {0};
    size_t count = call.count;
    const char *name = misfit.parameter ? misfit.parameter->name : "";
    if (gives_dimension(native, call)) {
        mw_error_set(err, "the dimension is given by name");
        return mw_raise_hint(err, "write %s(" MW_LEFT ", dims=" MW_RIGHT ")", native->name);
    }
    if (misfit.reason == WRONG_KIND) {
        mw_parameter_describe(misfit.parameter, &text);
        mw_error_set(err, "`%s` must be %s, not %s", name, mw_text_string(&text),
                     MW_DESCRIBE(misfit.value));
        if (is_table_for_graph(&misfit)) {
            mw_text_free(&text);
            return mw_raise_hint(err, "load(path, format=\"edges\") reads a file as a graph");
        }
    } else if (misfit.reason == UNKNOWN_KEYWORD) {
        describe_keyword(native, mw_chars(misfit.value), err);
    } else if (misfit.reason == TOO_MANY) {
        mw_error_set(err, "%zu argument%s too many", count, count == 1 ? " is" : "s are");
    } else {
        mw_error_set(err, "the argument `%s` is %s", name,
                     misfit.reason == MISSING ? "missing" : "given twice");
    }
    mw_text_free(&text);
    for (size_t i = 0; i < native->count; i++)
        mw_text_printf(&text, "%s%s", i ? "\n" : "", native->signatures[i].builtin->signature);
    if (text.length < sizeof err->hint)
        mw_error_hint(err, "%s", mw_text_string(&text));
    else
        mw_error_hint(err, "?%s shows its arguments", native->name);
    mw_text_free(&text);
    return MW_FAILED;
}

MW_NOINLINE static MwValue call_best(const Native *native, Call call, MwError *err)
{
    MwValue slots[MW_MOST_PARAMETERS];
    const MwSignature *converting = NULL;
    Misfit nearest = {.reason = TOO_MANY}, misfit;
    for (const MwSignature *s = native->signatures; s < native->signatures + native->count; s++) {
        MwArgumentFit fit = match(s, call, slots, &misfit);
        if (fit == MW_FITS)
            return convert_and_call(s, call, slots, err);
        if (fit == MW_CONVERTS && !converting)
            converting = s;
        if (!fit && is_nearer(misfit, nearest))
            nearest = misfit;
    }
    if (!converting)
        return report(native, nearest, call, err);
    match(converting, call, slots, &misfit);
    return convert_and_call(converting, call, slots, err);
}

MW_INLINE bool all_fit(const MwSignature *s, const MwValue *args, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const MwParameter *parameter = &s->parameters[mw_size_min(i, s->positional)];
        if (!(parameter->plain >> mw_kind(args[i]) & 1) &&
            mw_parameter_fit(parameter, args[i]) != MW_FITS)
            return false;
    }
    return true;
}

static MwOp op_of(const Native *native, Call call)
{
    return call.count - 1 < 2 && !call.keywords ? native->ops[call.count - 1] : MW_OP_COUNT;
}

/* For arguments that fit as they are, and leave none of the positional parameters out. */
static MwValue call_gathering(const MwSignature *s, Call call, MwError *err)
{
    MwValue slots[MW_MOST_PARAMETERS];
    for (size_t i = 0; i < s->count; i++)
        slots[i] = i < s->positional ? call.args[i] : s->parameters[i].fallback;
    MwValue rest = slots[s->positional] =
        mw_build_list(call.args + s->positional, call.count - s->positional, err);
    MwValue result = mw_failed(rest) ? rest : s->builtin->call(slots, err);
    mw_release(rest);
    return result;
}

/* Most calls pass a few plain values by position, and need only the defaults filled in. */
MW_NOINLINE static MwValue call_quickly(const Native *native, const MwValue *args, size_t count,
                                        const MwRecord *keywords, MwError *err)
{
    const Call call = {args, count, keywords};
    const MwSignature *s = native->signatures, *end = s + native->count;
    MwOp op = op_of(native, call);
    if (op != MW_OP_COUNT && mw_is_number(call.args[0]) &&
        mw_is_number(call.args[call.count - 1])) {
        MwValue a = call.args[0], b = call.args[call.count - 1], quick = mw_scalar_result(op, a, b);
        return mw_is(quick, MW_UNDEFINED) ? mw_operate(op, a, b, err) : quick;
    }
    /* A call makes its record of keywords anew, so a body that gathers them all can have that one.
     */
    if (call.keywords && !call.count && s->count == 1 && s->gathers_keywords &&
        call.keywords->object.owners == 1)
        return s->builtin->call((MwValue[]){mw_value(call.keywords)}, err);
    for (; !call.keywords && s < end && !s->gathers && !s->gathers_keywords; s++) {
        if (call.count > s->positional || call.count < s->simple_from ||
            !all_fit(s, call.args, call.count))
            continue;
        MwValue slots[MW_MOST_PARAMETERS];
        for (size_t i = 0; i < s->count; i++)
            slots[i] = i < call.count ? call.args[i] : s->parameters[i].fallback;
        return s->builtin->call(slots, err);
    }
    bool gathers = !call.keywords && s < end && s->gathers && s->count == s->positional + 1;
    if (gathers && call.count >= s->positional && all_fit(s, call.args, call.count))
        return call_gathering(s, call, err);
    return call_best(native, call, err);
}

/* The user's own words, and an error from deeper in a script, are left as they are. */
MW_COLD static void name_in_error(const Native *native, MwError *err)
{
    if (!err->placed && strcmp(native->name, "error") != 0 && strcmp(native->name, "assert") != 0 &&
        strncmp(err->message, native->name, strlen(native->name)) != 0)
        mw_error_prefix(err, "%s: ", native->name);
}

MwValue mw_native_call(MwValue value, const MwValue *args, size_t count, const MwRecord *keywords,
                       MwError *err)
{
    const Native *native = (Native *)mw_as_object(value);
    const MwSignature *s = count <= MOST_DIRECT && !keywords ? native->direct[count] : NULL;
    for (size_t i = 0; s && i < count; i++)
        if (s->parameters[i].plain != UINT32_MAX &&
            !(s->parameters[i].plain >> mw_kind(args[i]) & 1))
            s = NULL;
    MwValue result =
        s ? s->builtin->call(args, err) : call_quickly(native, args, count, keywords, err);
    if (MW_UNLIKELY(mw_failed(result)))
        name_in_error(native, err);
    return result;
}

/* Whether this is tuple(v), which gives the whole vector v to every call of a dotted function. */
static bool is_lone_vector(MwValue value)
{
    const MwArray *list = mw_array_as_is(value);
    return mw_has_kind(value, MW_LIST) && list->count == 1 &&
           mw_has_kind(list->items[0], MW_VECTOR);
}

/* Puts the arguments in the slots, with ranges expanded, if they suit a `dotted` body. */
static MwValue call_at_once(const MwSignature *s, Call call, MwError *err)
{
    MwValue slots[MW_MOST_PARAMETERS], samples[MW_MOST_PARAMETERS];
    MwLayout shape;
    size_t whole = is_lone_vector(call.args[0]);
    if ((whole && mw_parameter_fit(s->parameters, mw_number(1)) != MW_MISFITS) ||
        !mw_layout_common(call.args + whole, call.count - whole, &shape) || !shape.rows ||
        !shape.cols)
        return MW_UNDEFINED;
    for (size_t i = 0; i < call.count; i++)
        samples[i] = mw_is_array(call.args[i]) ? mw_array_item(mw_array_as_is(call.args[i]), 0)
                                               : call.args[i];
    Misfit misfit;
    if (match(s, (Call){samples, call.count, call.keywords}, slots, &misfit) != MW_FITS)
        return MW_UNDEFINED;
    bool ok = true;
    for (size_t i = 0; i < s->count; i++) {
        MwValue given = i >= whole && i < call.count ? call.args[i] : slots[i];
        given = mw_is(given, MW_UNDEFINED) ? s->parameters[i].fallback : given;
        slots[i] = ok && mw_has_kind(given, MW_RANGE) ? mw_to_dense(given, err) : mw_retain(given);
        ok &= !mw_failed(slots[i]);
    }
    MwValue result = ok ? s->builtin->dotted(slots, err) : MW_FAILED;
    for (size_t i = 0; i < s->count; i++)
        mw_release(slots[i]);
    return result;
}

static bool takes_anything(const MwSignature *s, size_t count)
{
    bool plain = count == s->count;
    for (size_t i = 0; plain && i < count; i++)
        plain = s->parameters[i].plain == UINT32_MAX;
    return plain;
}

MwValue mw_native_call_dotted(MwValue value, const MwValue *args, size_t count,
                              const MwRecord *keywords, MwError *err)
{
    const Native *native = (Native *)mw_as_object(value);
    Call call = {args, count, keywords};
    if (native->signatures->builtin->dotted && !keywords &&
        takes_anything(native->signatures, count))
        return native->signatures->builtin->dotted(args, err);
    bool sparse = false, whole = count > 1 && is_lone_vector(args[0]);
    for (size_t i = whole; i < count; i++) {
        if (!mw_is_scalar(args[i]) &&
            (mw_kind(args[i]) > MW_SPARSE || mw_has_kind(args[i], MW_LIST)))
            return MW_UNDEFINED;
        sparse |= mw_has_kind(args[i], MW_SPARSE);
    }
    MwOp op = whole ? MW_OP_COUNT : op_of(native, call);
    if (op != MW_OP_COUNT)
        return mw_broadcast(op, args[0], count == 2 ? args[1] : MW_NIL, err);
    bool is_extreme = native->ops[1] == MW_MIN || native->ops[1] == MW_MAX;
    MwLayout shape;
    if (is_extreme && count > 2 && !whole && mw_layout_common(args, count, &shape))
        return mw_native_call(value, args, count, keywords, err);
    for (const MwSignature *s = native->signatures; s < native->signatures + native->count; s++)
        if (s->builtin->dotted && count == s->positional && !sparse)
            return call_at_once(s, call, err);
    return MW_UNDEFINED;
}
