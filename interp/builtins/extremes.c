/* The least and the greatest items, and where they are. A NaN beats every number. */
#include "core/linalg/vector.h"
#include "interp/builtins/items.h"
#include "interp/builtins/ordering.h"
#include "interp/builtins/slices.h"
#include "interp/lang/algebra.h"
#include "interp/lang/builders.h"
#include "interp/lang/vm/lifted.h"

typedef enum { LEAST = -1, GREATEST = 1 } Side;

static bool refuse_empty(Side side, MwError *err)
{
    return mw_fail(err, "an empty collection has no %s item", side == LEAST ? "least" : "greatest");
}

static bool extreme_slice(MwSlice slice, double side, double *result, MwError *err)
{
    double best = side == LEAST ? mw_vector_min(slice.x, slice.n) : mw_vector_max(slice.x, slice.n);
    *result = slice.zeros && side * best < 0 ? 0 : best;
    return slice.n + slice.zeros > 0 || refuse_empty((Side)side, err);
}

static size_t place_in(const double *x, size_t n, Side side)
{
    return side == LEAST ? mw_vector_argmin(x, n) : mw_vector_argmax(x, n);
}

static bool place_slice(MwSlice slice, double side, double *result, MwError *err)
{
    if (slice.n == 0)
        return refuse_empty((Side)side, err);
    *result = (double)place_in(slice.x, slice.n, (Side)side) + 1;
    return true;
}

/* The best item so far, its score, and its place from 0. */
typedef struct {
    MwValue item, score;
    size_t place;
} Best;

MW_INLINE bool beats(MwValue score, MwValue best, Side side, bool *better, MwError *err)
{
    if (mw_is_scalar(score) && mw_is_scalar(best)) {
        double x = side * mw_as_scalar(score), y = side * mw_as_scalar(best);
        *better = !(x <= y) && !isnan(y);
        return true;
    }
    int sign = 0;
    bool ok = mw_compare_values(best, score, &sign, err);
    *better = side * sign < 0;
    return ok;
}

MW_INLINE void best_release(Best best)
{
    mw_release(best.item);
    mw_release(best.score);
}

typedef struct {
    Side side;
    Best *best;
    size_t seen;
} Search;

/* Takes the item and its score. */
MW_INLINE MwValue weigh(Search *search, MwValue item, MwValue score, MwError *err)
{
    Best next = {item, score, search->seen++};
    bool better = true;
    bool ok = !mw_failed(score) &&
              (next.place == 0 || beats(score, search->best->score, search->side, &better, err));
    best_release(ok && better ? *search->best : next);
    if (ok && better)
        *search->best = next;
    return ok ? MW_NIL : MW_FAILED;
}

static MwValue weigh_itself(void *search, MwValue item, MwError *err)
{
    return weigh(search, item, mw_retain(item), err);
}

/* Runs over any collection. The score stays MW_UNDEFINED if it is empty. */
static bool search_items(Side side, MwValue f, MwValue xs, Best *best, MwError *err)
{
    Search search = {.side = side, .best = best};
    MwCursor cursor = mw_cursor_start(xs);
    if (mw_is_nothing(f))
        return mw_cursor_pour(&cursor, &(MwSink){weigh_itself, &search}, err);
    bool ok = true;
    for (MwValue item; ok && mw_cursor_next(&cursor, &item, err);)
        ok = !mw_failed(weigh(&search, item, mw_call(f, &item, 1, err), err));
    return mw_cursor_finish(&cursor) && ok;
}

/* The place of the first entry that is not stored, counting down the columns. */
static size_t first_gap(const MwSparse *a)
{
    size_t place = 0;
    for (size_t j = 0; j < a->cols; j++)
        for (size_t k = a->start[j]; k < a->start[j + 1]; k++, place++)
            if (a->row[k] + j * a->rows != place)
                return place;
    return place;
}

static Best search_sparse(Side side, MwValue sparse)
{
    const MwSparse *a = mw_as_sparse(sparse);
    MwSlice all = mw_slice_whole(sparse);
    size_t k = all.n ? place_in(all.x, all.n, side) : 0, j = 0;
    bool stored = all.n && !(all.zeros && side * all.x[k] < 0);
    while (stored && a->start[j + 1] <= k)
        j++;
    MwValue item = mw_typed_like(mw_number(stored ? all.x[k] : 0), sparse);
    return (Best){item, item, stored ? a->row[k] + j * a->rows : first_gap(a)};
}

/* To the kernels any item but a number is a NaN, and wins. */
static bool search_numbers(Side side, MwValue xs, Best *best)
{
    const MwArray *list = mw_array_as_is(xs);
    if (!mw_has_kind(xs, MW_LIST) || !list->count || !mw_is_number(list->items[0]))
        return false;
    size_t place = place_in(list->data, list->count, side);
    if (isnan(list->data[place]))
        return false;
    *best = (Best){list->items[place], list->items[place], place};
    return true;
}

/* Release the result after success. */
static bool search(Side side, MwValue f, MwValue xs, Best *best, MwError *err)
{
    *best = (Best){MW_UNDEFINED, MW_UNDEFINED, 0};
    size_t n = mw_range_length(xs);
    MwValue scores = n > MW_LONGEST_SEARCHED_RANGE ? MW_UNDEFINED : mw_call_lifted(f, &xs, 1, err);
    if (!mw_is(scores, MW_UNDEFINED)) {
        bool ok = !mw_failed(scores) && search(side, MW_NIL, scores, best, err);
        mw_release(scores);
        if (!ok)
            return false;
        best->item = mw_array_item(mw_array_as_is(xs), best->place);
        best->score = mw_call(f, &best->item, 1, err); /* A kernel's last digit may differ. */
        return !mw_failed(best->score);
    }
    bool plain = mw_is_nothing(f) && (n || mw_has_entries(xs)) &&
                 mw_layout_of(xs).rows * mw_layout_of(xs).cols > 0;
    if (plain && mw_has_kind(xs, MW_SPARSE)) {
        *best = search_sparse(side, xs);
    } else if (plain) {
        const MwArray *array = mw_as_array(xs);
        if (!n)
            best->place = place_in(array->data, array->count, side);
        else if (side * mw_range_entry(xs, n - 1) > side * mw_range_entry(xs, 0))
            best->place = n - 1;
        best->item = best->score = mw_array_item(array, best->place);
    } else if (!(mw_is_nothing(f) && search_numbers(side, xs, best)) &&
               !search_items(side, f, xs, best, err)) {
        best_release(*best);
        return false;
    }
    return true;
}

MwValue mw_extremes_along(MwValue xs, MwValue dims, bool greatest, MwError *err)
{
    Side side = greatest ? GREATEST : LEAST;
    if (mw_folds_by_columns(xs, dims))
        return mw_typed_like(mw_fold_columns(side == LEAST ? MW_MIN : MW_MAX, xs, err), xs);
    return mw_typed_like(mw_reduce_slices(extreme_slice, side, xs, dims, err), xs);
}

static const char *extreme_name(Side side)
{
    return side == LEAST ? "minimum" : "maximum";
}

static MwValue extreme_items(Side side, MwValue f, MwValue xs, MwValue init, MwError *err)
{
    Best best;
    if (!search(side, f, xs, &best, err))
        return MW_FAILED;
    bool found = !mw_is(best.score, MW_UNDEFINED), better = found, ok = true;
    if (mw_is_nothing(init))
        ok = found || refuse_empty(side, err) ||
             mw_fail_hint(err, "%s(xs, init=%s) allows for that", extreme_name(side),
                          side == LEAST ? "Inf" : "-Inf");
    else if (found)
        ok = beats(best.score, init, side, &better, err);
    MwValue result = ok ? mw_retain(better ? best.score : init) : MW_FAILED;
    best_release(best);
    return result;
}

static MwValue extreme(Side side, MwValue xs, MwValue dims, MwValue init, MwError *err)
{
    if (mw_is_nothing(dims)) {
        if (!mw_is_dense(xs) || !mw_is_nothing(init) || mw_as_array(xs)->count == 0)
            return extreme_items(side, MW_NIL, xs, init, err);
        const MwArray *array = mw_as_array(xs);
        return mw_typed_like(mw_number(side == LEAST ? mw_vector_min(array->data, array->count)
                                                     : mw_vector_max(array->data, array->count)),
                             xs);
    }
    MwValue found = mw_extremes_along(xs, dims, side == GREATEST, err);
    if (mw_failed(found) || mw_is_nothing(init))
        return found;
    MwValue result = mw_broadcast(side == LEAST ? MW_MIN : MW_MAX, found, init, err);
    mw_release(found);
    return result;
}

static MwValue extreme_of(Side side, const MwValue *args, MwError *err)
{
    MwValue f = args[0], xs = args[1], dims = args[2], init = args[3];
    if (mw_is_nothing(dims) && !mw_has_entries(xs))
        return mw_check_mapping(extreme_name(side), f, xs, err)
                   ? extreme_items(side, f, xs, init, err)
                   : MW_FAILED;
    MwValue images = mw_images_of(extreme_name(side), f, xs, err);
    MwValue result = mw_failed(images) ? images : extreme(side, images, dims, init, err);
    mw_release(images);
    return result;
}

static MwValue call_minimum(const MwValue *args, MwError *err)
{
    return extreme(LEAST, args[0], args[1], args[2], err);
}

static MwValue call_maximum(const MwValue *args, MwError *err)
{
    return extreme(GREATEST, args[0], args[1], args[2], err);
}

static MwValue call_minimum_of(const MwValue *args, MwError *err)
{
    return extreme_of(LEAST, args, err);
}

static MwValue call_maximum_of(const MwValue *args, MwError *err)
{
    return extreme_of(GREATEST, args, err);
}

/* Takes the collection. */
static MwValue both_extremes(MwValue xs, MwValue dims, MwError *err)
{
    MwValue least = mw_failed(xs) ? xs : extreme(LEAST, xs, dims, MW_NIL, err);
    MwValue greatest = mw_failed(least) ? least : extreme(GREATEST, xs, dims, MW_NIL, err);
    mw_release(xs);
    return mw_pair_new(least, greatest, err);
}

static MwValue call_extrema(const MwValue *args, MwError *err)
{
    bool once = mw_has_kind(args[0], MW_GENERATOR); /* Its items may be random. */
    return both_extremes(once ? mw_collect(args[0], err) : mw_retain(args[0]), args[1], err);
}

static MwValue call_extrema_of(const MwValue *args, MwError *err)
{
    return both_extremes(mw_images_of("extrema", args[0], args[1], err), args[2], err);
}

/* An index, a pair of them in a matrix, or a key in a record. */
static MwValue index_of(MwValue xs, size_t place, MwError *err)
{
    if (mw_has_kind(xs, MW_RECORD))
        return mw_retain(mw_value(mw_record_key(mw_as_record(xs), place)));
    if (!mw_has_entries(xs) || mw_has_kind(xs, MW_VECTOR))
        return mw_number((double)place + 1);
    size_t rows = mw_size_max(mw_layout_of(xs).rows, 1), i = place % rows + 1, j = place / rows + 1;
    return mw_pair_new(mw_number((double)i), mw_number((double)j), err);
}

typedef enum { INDEX, ITEM, SCORE_AND_INDEX } Wanted;

static MwValue locate(Side side, Wanted wanted, MwValue f, MwValue xs, MwError *err)
{
    /* f may change a record, so its keys are read from a copy. */
    bool keyed = mw_has_kind(xs, MW_RECORD) && wanted != ITEM;
    MwValue source = keyed ? mw_copy(xs, err) : mw_retain(xs), result = MW_FAILED;
    if (mw_failed(source))
        return source;
    MwValue items =
        keyed ? mw_build_list(mw_as_record(source)->values, mw_as_record(source)->count, err)
              : mw_retain(xs);
    Best best;
    if (!mw_failed(items) && search(side, f, items, &best, err)) {
        if (mw_is(best.score, MW_UNDEFINED))
            refuse_empty(side, err);
        else
            result = wanted == ITEM ? mw_retain(best.item) : index_of(source, best.place, err);
        if (wanted == SCORE_AND_INDEX)
            result = mw_pair_new(mw_retain(best.score), result, err);
        best_release(best);
    }
    mw_release(items);
    mw_release(source);
    return result;
}

/* Each column of a sparse matrix is searched as a matrix of its own. */
static MwValue places_in_columns(Side side, MwValue sparse, bool along_rows, MwError *err)
{
    const MwSparse *a = mw_as_sparse(sparse);
    MwMatrix places;
    if (a->rows == 0 && a->cols)
        return refuse_empty(side, err) ? MW_NIL : MW_FAILED;
    if (!mw_matrix_new(&places, along_rows ? a->cols : 1, along_rows ? 1 : a->cols, err))
        return MW_FAILED;
    for (size_t j = 0; j < a->cols; j++) {
        size_t first = a->start[j], ends[] = {0, a->start[j + 1] - first};
        MwSparse column = {1, a->rows, 1, ends, a->row + first, .value = a->value + first};
        MwSparseValue view = {.object = {.owners = 1, .kind = MW_SPARSE}, .matrix = &column};
        places.data[j] = (double)search_sparse(side, mw_value(&view)).place + 1;
    }
    return mw_dense_value(MW_MATRIX, places, err);
}

static MwValue places_along(Side side, MwValue xs, MwValue dims, MwError *err)
{
    bool along_rows = false;
    if (!mw_has_kind(xs, MW_SPARSE))
        return mw_reduce_slices(place_slice, side, xs, dims, err);
    if (!mw_read_dims(dims, xs, &along_rows, err))
        return MW_FAILED;
    MwValue columns = along_rows ? mw_algebra_transpose(xs, err) : mw_retain(xs);
    MwValue places =
        mw_failed(columns) ? columns : places_in_columns(side, columns, along_rows, err);
    mw_release(columns);
    return places;
}

MW_INLINE MwValue place(Side side, const MwValue *args, MwError *err)
{
    MwValue xs = args[0];
    if (!mw_is_nothing(args[1]))
        return places_along(side, xs, args[1], err);
    if (!mw_has_kind(xs, MW_VECTOR) || mw_as_array(xs)->count == 0)
        return locate(side, INDEX, MW_NIL, xs, err);
    return mw_number(
        (double)(int64_t)(place_in(mw_as_array(xs)->data, mw_as_array(xs)->count, side) + 1));
}

static MwValue find(Side side, const MwValue *args, MwError *err)
{
    if (mw_is_nothing(args[1]))
        return locate(side, SCORE_AND_INDEX, MW_NIL, args[0], err);
    MwValue array = mw_numbers_of(args[0], err);
    MwValue scores =
        mw_failed(array) ? array : mw_extremes_along(array, args[1], side == GREATEST, err);
    MwValue places = mw_failed(scores) ? scores : places_along(side, array, args[1], err);
    mw_release(array);
    return mw_pair_new(scores, places, err);
}

static MwValue locate_by(const char *name, Side side, Wanted wanted, const MwValue *args,
                         MwError *err)
{
    return mw_check_mapping(name, args[0], args[1], err)
               ? locate(side, wanted, args[0], args[1], err)
               : MW_FAILED;
}

static MwValue call_argmin(const MwValue *args, MwError *err)
{
    return place(LEAST, args, err);
}

static MwValue call_argmax(const MwValue *args, MwError *err)
{
    return place(GREATEST, args, err);
}

static MwValue call_argmin_of(const MwValue *args, MwError *err)
{
    return locate_by("argmin", LEAST, ITEM, args, err);
}

static MwValue call_argmax_of(const MwValue *args, MwError *err)
{
    return locate_by("argmax", GREATEST, ITEM, args, err);
}

static MwValue call_findmin(const MwValue *args, MwError *err)
{
    return find(LEAST, args, err);
}

static MwValue call_findmax(const MwValue *args, MwError *err)
{
    return find(GREATEST, args, err);
}

static MwValue call_findmin_of(const MwValue *args, MwError *err)
{
    return locate_by("findmin", LEAST, SCORE_AND_INDEX, args, err);
}

static MwValue call_findmax_of(const MwValue *args, MwError *err)
{
    return locate_by("findmax", GREATEST, SCORE_AND_INDEX, args, err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "minimum(xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The least item, or NaN if there is one. min(a, b) compares two numbers.",
        .example = "minimum([3, 1, 2])  # expect: 1",
        .call = call_minimum,
    },
    {
        .signature = "minimum(f, xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The least f(x) over the items.",
        .example = "minimum(abs, [-3, 2])  # expect: 2",
        .call = call_minimum_of,
    },
    {
        .signature = "maximum(xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The greatest item, or NaN if there is one. max(a, b) compares two numbers.",
        .example = "maximum([1 5; 3 2], dims=1)  # expect: [3 5]",
        .call = call_maximum,
    },
    {
        .signature = "maximum(f, xs: iterable; dims: integer = nothing, init = nothing)",
        .help = "The greatest f(x) over the items.",
        .example = "maximum(abs, [-3, 2])  # expect: 3",
        .call = call_maximum_of,
    },
    {
        .signature = "extrema(xs: iterable; dims: integer = nothing)",
        .help = "The least and the greatest item, as a pair.",
        .example = "low, high = extrema([3, 1, 2])\n"
                   "high - low  # expect: 2",
        .call = call_extrema,
    },
    {
        .signature = "extrema(f, xs: iterable; dims: integer = nothing)",
        .help = "The least and the greatest f(x), as a pair.",
        .example = "extrema(abs, [-3, 2])[1]  # expect: 2",
        .call = call_extrema_of,
    },
    {
        .signature = "argmin(xs: iterable; dims: integer = nothing)",
        .help = "The index of the first least item: a pair (i, j) in a matrix, and a key in a "
                "record. With dims it gives the index along that dimension.",
        .example = "argmin([3, 1, 4, 1])  # expect: 2",
        .call = call_argmin,
    },
    {
        .signature = "argmin(f, xs: iterable)",
        .help = "The first item x with the least f(x).",
        .example = "argmin(abs, [-3, -2, 5])  # expect: -2",
        .call = call_argmin_of,
    },
    {
        .signature = "argmax(xs: iterable; dims: integer = nothing)",
        .help = "The index of the first greatest item: a pair (i, j) in a matrix, and a key in "
                "a record. With dims it gives the index along that dimension.",
        .example = "argmax([3, 4, 1, 4])  # expect: 2",
        .call = call_argmax,
    },
    {
        .signature = "argmax(f, xs: iterable)",
        .help = "The first item x with the greatest f(x).",
        .example = "argmax(length, [\"to\", \"three\", \"four\"])  # expect: three",
        .call = call_argmax_of,
    },
    {
        .signature = "findmin(xs: iterable; dims: integer = nothing)",
        .help = "The least item and its index, as a pair.",
        .example = "least, i = findmin([8, 5, 7])\n"
                   "i  # expect: 2",
        .call = call_findmin,
    },
    {
        .signature = "findmin(f, xs: iterable)",
        .help = "The least f(x) and the index of x, as a pair.",
        .example = "findmin(abs, [-8, -5, 7])[1]  # expect: 5",
        .call = call_findmin_of,
    },
    {
        .signature = "findmax(xs: iterable; dims: integer = nothing)",
        .help = "The greatest item and its index, as a pair.",
        .example = "most, i = findmax([5, 8, 7])\n"
                   "most  # expect: 8",
        .call = call_findmax,
    },
    {
        .signature = "findmax(f, xs: iterable)",
        .help = "The greatest f(x) and the index of x, as a pair.",
        .example = "findmax(abs, [5, -8, 7])[2]  # expect: 2",
        .call = call_findmax_of,
    },
};

MW_TOPIC("Reductions and statistics", builtins);
