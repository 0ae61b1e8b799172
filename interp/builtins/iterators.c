/* Iterators, which make each item only when a loop asks for it. */
#include "core/base/memory.h"
#include "interp/builtins/items.h"

typedef enum { ENUMERATE, ZIP, EACH_ROW, EACH_COLUMN } Walk;

typedef struct {
    Walk walk;
    MwValue source; /* Something with items by number; for zip, a list of such. */
} Iterator;

MW_INLINE size_t source_length(MwValue source)
{
    if (mw_is_array(source))
        return mw_as_array(source)->count;
    return mw_as_handle(source)->class->length(mw_as_handle(source)->data);
}

MW_INLINE MwValue source_item(MwValue source, size_t i, MwError *err)
{
    if (mw_is_array(source))
        return mw_retain(mw_array_item(mw_as_array(source), i));
    return mw_as_handle(source)->class->item(mw_as_handle(source)->data, i, err);
}

/* It is asked anew for each item, since the loop may change the source. */
static size_t length(void *self)
{
    const Iterator *iterator = self;
    size_t shortest = SIZE_MAX;
    if (iterator->walk == ENUMERATE)
        return source_length(iterator->source);
    MwLayout shape = mw_layout_of(iterator->source);
    if (iterator->walk != ZIP)
        return iterator->walk == EACH_ROW ? shape.rows : shape.cols;
    for (size_t k = 0; k < shape.rows; k++)
        shortest = mw_size_min(shortest, source_length(mw_as_array(iterator->source)->items[k]));
    return shape.rows ? shortest : 0;
}

static MwValue zipped_item(const MwArray *sources, size_t i, MwError *err)
{
    MwMatrix room = {0, 1, mw_buffer_new(sources->count, err)};
    MwArray *list = mw_array_wrap(MW_LIST, room, err);
    bool ok = list;
    for (size_t k = 0; ok && k < sources->count; k++) {
        ok = !mw_failed(list->items[k] = source_item(sources->items[k], i, err));
        list->rows = ++list->count;
    }
    return mw_result_if(ok, mw_value(list));
}

static MwValue item(void *self, size_t i, MwError *err)
{
    const Iterator *iterator = self;
    MwValue place = mw_number(i + 1);
    switch (iterator->walk) {
    case ENUMERATE:
        return mw_pair_new(place, source_item(iterator->source, i, err), err);
    case ZIP:
        return zipped_item(mw_as_array(iterator->source), i, err);
    case EACH_ROW:
        return mw_index(iterator->source, (MwValue[]){place, MW_ALL}, 2, err);
    default:
        return mw_index(iterator->source, (MwValue[]){MW_ALL, place}, 2, err);
    }
}

static size_t parts_of(void *self, size_t i, MwValue parts[static MW_MOST_PARTS])
{
    const Iterator *iterator = self;
    const MwValue *sources = &iterator->source;
    size_t count = 1, found = 0;
    if (iterator->walk == ZIP) {
        count = mw_array_as_is(*sources)->count;
        sources = mw_array_as_is(*sources)->items;
    } else {
        parts[found++] = mw_number((double)(int64_t)i + 1);
    }
    if (iterator->walk > ZIP || count > MW_MOST_PARTS)
        return 0;
    for (size_t k = 0; k < count; k++) {
        if (!mw_is_array(sources[k]) || i >= mw_array_as_is(sources[k])->count)
            return 0;
        parts[found++] = mw_array_item(mw_array_as_is(sources[k]), i);
    }
    return found;
}

static MwValue item_at(void *self, const MwValue *indices, size_t count, MwError *err)
{
    size_t i;
    if (count != 1 || !mw_is_number(indices[0])) {
        mw_error_set(err, "an iterator takes one number as its index");
        return mw_raise_hint(err, "collect makes a list of its items");
    }
    if (!mw_count_read(indices[0], "an index", &i, err))
        return MW_FAILED;
    if (i < 1 || i > length(self))
        return mw_raise(err, "index %zu is outside an iterator of %zu", i, length(self));
    return item(self, i - 1, err);
}

static bool show(void *self, MwText *out, MwError *err)
{
    static const char *const names[] = {"enumerate", "zip", "eachrow", "eachcol"};
    size_t count = length(self);
    mw_text_printf(out, "%s of %zu item%s", names[((Iterator *)self)->walk], count,
                   mw_plural(count));
    return mw_text_check(out, err);
}

static void visit(void *self, MwVisitor *visitor, void *context)
{
    visitor(&((Iterator *)self)->source, context);
}

static const MwClass iterator_class = {
    .name = "iterator",
    .show = show,
    .free = mw_free,
    .visit = visit,
    .index = item_at,
    .length = length,
    .item = item,
    .parts = parts_of,
};

/* Takes the source. */
static MwValue iterator_new(Walk walk, MwValue source, MwError *err)
{
    Iterator *iterator = mw_failed(source) ? NULL : mw_alloc(1, sizeof *iterator, err);
    if (!iterator)
        return mw_result_if(false, source);
    *iterator = (Iterator){walk, source};
    return mw_handle_new(&iterator_class, iterator, err);
}

/* Rows and columns stay lazy. Other iterators are collected, so that they never nest deeply. */
static MwValue numbered_items(MwValue xs, MwError *err)
{
    const Iterator *inner = mw_handle_data(xs, &iterator_class);
    bool lazy = inner && (inner->walk == EACH_ROW || inner->walk == EACH_COLUMN);
    return lazy ? mw_retain(xs) : mw_items_of(xs, err);
}

static MwValue call_enumerate(const MwValue *args, MwError *err)
{
    return iterator_new(ENUMERATE, numbered_items(args[0], err), err);
}

static MwValue call_zip(const MwValue *args, MwError *err)
{
    const MwArray *given = mw_as_array(args[0]);
    MwArray *sources = mw_list_new(given->count, err);
    bool ok = sources;
    for (size_t k = 0; ok && k < given->count; k++)
        ok = mw_array_push(sources, numbered_items(given->items[k], err), err);
    return iterator_new(ZIP, mw_result_if(ok, mw_value(sources)), err);
}

static MwValue call_eachrow(const MwValue *args, MwError *err)
{
    return iterator_new(EACH_ROW, mw_retain(args[0]), err);
}

static MwValue call_eachcol(const MwValue *args, MwError *err)
{
    return iterator_new(EACH_COLUMN, mw_retain(args[0]), err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "enumerate(xs: iterable)",
        .help = "The pairs (i, x) of each item and its number, from 1.",
        .example = "[\"$i$x\" for (i, x) in enumerate([\"a\", \"b\"])]  # expect: [\"1a\", \"2b\"]",
        .call = call_enumerate,
    },
    {
        .signature = "zip(collections...: iterable)",
        .help = "The first items of the collections together, then the second, until one ends.",
        .example = "[x * y for (x, y) in zip([1, 2, 3], [10, 20])]  # expect: [10, 40]",
        .call = call_zip,
    },
    {
        .signature = "eachrow(A: array|sparse)",
        .help = "A matrix's rows in turn, each a vector and a copy.",
        .example = "[sum(r) for r in eachrow([1 2; 3 4])]  # expect: [3, 7]",
        .call = call_eachrow,
    },
    {
        .signature = "eachcol(A: array|sparse)",
        .help = "A matrix's columns in turn, each a vector and a copy.",
        .example = "collect(eachcol([1 2; 3 4]))  # expect: [[1, 3], [2, 4]]",
        .call = call_eachcol,
    },
};

MW_TOPIC("Collections", builtins);
