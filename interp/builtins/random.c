/* Random numbers, all drawn from the generator of the whole run. */
#include "core/base/interrupt.h"
#include "core/base/normal.h"
#include "core/base/number.h"
#include "core/linalg/sort.h"
#include "core/linalg/uniform.h"
#include "core/linalg/vector.h"
#include "interp/builtins/slices.h"

enum { STRIDE = 1 << 20 }; /* Draws between looks at Ctrl-C. */

typedef void Filler(MwRandom *random, double *x, size_t n);

static bool fill_all(Filler *fill, double *x, size_t n, MwError *err)
{
    for (size_t at = 0; at < n && !mw_interrupted; at += STRIDE)
        fill(mw_random_shared(), x + at, mw_size_min(STRIDE, n - at));
    return mw_interrupt_check(err);
}

static MwArray *shaped(MwValue rows, MwValue cols, MwError *err)
{
    if (mw_is_nothing(cols))
        return mw_array_new(MW_VECTOR, mw_as_count(rows), 1, err);
    return mw_array_new(MW_MATRIX, mw_as_count(rows), mw_as_count(cols), err);
}

static MwValue filled(Filler *fill, MwValue rows, MwValue cols, MwError *err)
{
    MwArray *array = shaped(rows, cols, err);
    return mw_array_finish(array, array && fill_all(fill, array->data, array->count, err));
}

static MwValue call_rand(MW_UNUSED const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number(mw_random_uniform(mw_random_shared()));
}

static MwValue call_randn(MW_UNUSED const MwValue *args, MW_UNUSED MwError *err)
{
    return mw_number(mw_random_normal(mw_random_shared()));
}

static MwValue call_rand_array(const MwValue *args, MwError *err)
{
    return filled(mw_uniform.fill, args[0], args[1], err);
}

static MwValue call_randn_array(const MwValue *args, MwError *err)
{
    return filled(mw_random_normals, args[0], args[1], err);
}

static MwValue call_randn_sized(const MwValue *args, MwError *err)
{
    const MwArray *size = mw_as_array(args[0]);
    bool ok = size->count == 1 || size->count == 2;
    for (size_t i = 0; i < size->count && ok; i++) {
        MwValue length = size->items[i];
        ok = mw_is_number(length) && length.number >= 0 && length.number <= 0x1p53 &&
             length.number == floor(length.number);
    }
    if (!ok)
        return mw_raise(err, "a size is one or two whole numbers, as size(A) gives");
    return filled(mw_random_normals, size->items[0], size->count == 2 ? size->items[1] : MW_NIL,
                  err);
}

enum { BATCH = 32 };

static MwValue pick(const MwArray *items)
{
    return mw_array_item(items, mw_random_below(mw_random_shared(), items->count));
}

static MwValue pick_numbers(MwValue items, MwValue rows, MwValue cols, MwError *err)
{
    MwArray *picks = shaped(rows, cols, err);
    const MwArray source = *mw_as_array(items);
    MwRandom random = *mw_random_shared();
    /* The last number of a range is a case of its own, so a short one is drawn from as a vector. */
    bool listed = source.object.kind != MW_RANGE;
    double few[64] = {0}, *entries = listed                          ? source.data
                                     : source.count <= MW_COUNT(few) ? few
                                                                     : NULL;
    for (size_t i = 0; entries == few && i < source.count; i++)
        few[i] = mw_range_at(&source, i);
    /* Places are drawn a batch ahead, so that many entries are fetched from memory at once. */
    for (size_t first = 0; picks && first < picks->count && !mw_interrupted; first += BATCH) {
        size_t count = mw_size_min(BATCH, picks->count - first), places[BATCH];
        for (size_t k = 0; k < count; k++) {
            places[k] = mw_random_below(&random, source.count);
            if (listed)
                __builtin_prefetch(entries + places[k]);
        }
        for (size_t k = 0; k < count; k++)
            picks->data[first + k] = entries ? entries[places[k]] : mw_range_at(&source, places[k]);
    }
    *mw_random_shared() = random;
    return mw_typed_like(mw_array_finish(picks, picks && mw_interrupt_check(err)), items);
}

static MwValue pick_items(const MwArray *items, size_t count, MwError *err)
{
    MwArray *picks = mw_list_new(count, err);
    bool ok = picks != NULL;
    for (size_t i = 0; i < count && ok; i++)
        ok = mw_interrupt_check(err) && mw_array_push(picks, mw_retain(pick(items)), err);
    return mw_array_finish(picks, ok);
}

static MwValue call_rand_from(const MwValue *args, MwError *err)
{
    MwValue xs = args[0], rows = args[1], cols = args[2], result = MW_FAILED;
    if (mw_has_kind(xs, MW_STRING) && mw_is_nothing(rows) && mw_as_string(xs)->length) {
        size_t place = mw_random_below(mw_random_shared(), mw_as_string(xs)->characters);
        return mw_string_slice(mw_as_string(xs), place, 1, err);
    }
    bool direct =
        mw_is_array(xs) && (mw_is_nothing(rows) || !mw_has_kind(xs, MW_LIST) ||
                            (mw_as_array(xs)->count && mw_is_object(mw_as_array(xs)->items[0])));
    MwValue items = direct ? mw_retain(xs) : mw_collect(xs, err);
    if (mw_failed(items))
        return items;
    if (mw_as_array(items)->count == 0)
        mw_error_set(err, "cannot draw from an empty collection");
    else if (mw_is_nothing(rows))
        result = mw_retain(pick(mw_as_array(items)));
    else if (!mw_has_kind(items, MW_LIST))
        result = pick_numbers(items, rows, cols, err);
    else if (mw_is_nothing(cols))
        result = pick_items(mw_as_array(items), mw_as_count(rows), err);
    else
        mw_error_set(err, "a matrix holds only numbers, so these items cannot fill one");
    mw_release(items);
    return result;
}

/* Fisher and Yates's shuffle. Places are drawn a batch ahead, so that their entries can be fetched
 * from memory meanwhile. */
static bool permute(MwArray *array, MwError *err)
{
    bool list = array->object.kind == MW_LIST;
    if (!mw_range_expand(array, err) || (!list && !mw_array_own(array, err)))
        return false;
    MwValue *items = list ? array->items : (MwValue *)array->data;
    MwRandom *random = mw_random_shared();
    for (size_t first = 0; first < array->count && !mw_interrupted; first += BATCH) {
        size_t count = mw_size_min(BATCH, array->count - first), places[BATCH];
        for (size_t k = 0; k < count; k++) {
            places[k] = mw_random_below(random, first + k + 1);
            __builtin_prefetch(&items[places[k]]);
        }
        for (size_t k = 0; k < count; k++) {
            MwValue moved = items[first + k];
            items[first + k] = items[places[k]];
            items[places[k]] = moved;
        }
    }
    return mw_interrupt_check(err);
}

/* Takes the array. */
static MwValue permuted(MwValue array, MwError *err)
{
    return mw_failed(array) ? array
                            : mw_array_finish(mw_as_array(array), permute(mw_as_array(array), err));
}

static MwValue call_shuffle(const MwValue *args, MwError *err)
{
    return permuted(mw_collect(args[0], err), err);
}

static MwValue call_shuffle_in_place(const MwValue *args, MwError *err)
{
    return permuted(mw_retain(args[0]), err);
}

static MwValue call_randperm(const MwValue *args, MwError *err)
{
    return permuted(mw_range_new(1, 1, args[0].number, err), err);
}

static bool check_weights(const MwArray *p, double *total, MwError *err)
{
    *total = mw_vector_sum(p->data, p->count);
    if (*total > 0 && *total < INFINITY && mw_vector_min(p->data, p->count) >= 0)
        return true;
    for (size_t i = 0; i < p->count; i++)
        if (!(p->data[i] >= 0 && p->data[i] < INFINITY))
            return mw_fail(err, "probabilities are finite and not negative, but p[%zu] is %s",
                           i + 1, MW_DIGITS(p->data[i]));
    return mw_fail(err, "the probabilities sum to %s, so no index can be drawn", MW_DIGITS(*total));
}

/* Inverts the cumulative sums, from a guide that says where each of many equal strips starts (Chen
 * and Asau), so a draw takes a step or two, or all the draws together one pass. */
static bool draw_with_replacement(const MwArray *p, MwArray *draws, MwError *err)
{
    size_t n = p->count;
    while (p->data[n - 1] == 0)
        n--;
    size_t strips = mw_size_min(4 * n, draws->count + 1);
    double *sums = mw_alloc_aligned(n, sizeof *sums, err), total = 0;
    size_t *guide = sums ? mw_alloc_aligned(strips, sizeof *guide, err) : NULL;
    for (size_t i = 0; guide && i < n && !mw_interrupted; i++)
        sums[i] = total += p->data[i];
    for (size_t i = 0, strip = 0; guide && i < n && !mw_interrupted; i++)
        for (sums[i] = sums[i] / total * (double)strips; strip < strips && (double)strip < sums[i];
             strip++)
            guide[strip] = i;
    bool ok = guide && fill_all(mw_uniform.fill, draws->data, draws->count, err);
    for (size_t k = 0; ok && k < draws->count; k++) {
        double u = draws->data[k] * (double)strips;
        size_t i = guide[mw_size_min((size_t)u, strips - 1)];
        while (i + 1 < n && sums[i] <= u)
            i++;
        draws->data[k] = (double)(i + 1);
        ok = mw_interrupt_check(err);
    }
    mw_free(sums);
    mw_free(guide);
    return ok;
}

/* Turns uniform numbers into the logarithms of the times when clocks with these rates ring. */
static void ring_clocks(double *times, const double *rates, size_t n)
{
    static const MwOp steps[] = {MW_NEGATE, MW_LOG1P, MW_NEGATE, MW_LOG};
    for (size_t at = 0, count; at < n && !mw_interrupted; at += count) {
        double logs[512], *t = times + at;
        count = mw_size_min(MW_COUNT(logs), n - at);
        for (size_t k = 0; k < MW_COUNT(steps); k++)
            mw_entrywise.run[steps[k]][MW_RUN_RUN](t, t, t, count);
        mw_entrywise.run[MW_LOG][MW_RUN_RUN](logs, rates + at, rates + at, count);
        for (size_t i = 0; i < count; i++)
            t[i] = rates[at + i] > 0 ? t[i] - logs[i] : INFINITY;
    }
}

/* Writes the indices of the earliest of n times, in their order. It spoils the times. */
static bool list_earliest(double *times, size_t n, MwArray *draws, MwError *err)
{
    double *indices = mw_duplicate(times, n, sizeof *times, err);
    size_t *order = indices ? mw_alloc_aligned(n, sizeof *order, err) : NULL, kept = 0;
    bool ok = order && mw_sort_select(indices, n, draws->count - 1, err);
    double latest = ok ? indices[draws->count - 1] : 0;
    for (size_t i = 0; ok && i < n; i++)
        if (times[i] <= latest) {
            times[kept] = times[i];
            indices[kept++] = (double)(i + 1);
        }
    ok = ok && mw_sort_order(times, kept, false, order, err);
    for (size_t k = 0; ok && k < draws->count; k++)
        draws->data[k] = indices[order[k]];
    mw_free(indices);
    mw_free(order);
    return ok;
}

/* The order in which exponential clocks with these rates ring (Efraimidis and Spirakis). */
static bool draw_without_replacement(const MwArray *p, MwArray *draws, MwError *err)
{
    size_t n = p->count, possible = 0;
    for (size_t i = 0; i < n; i++)
        possible += p->data[i] > 0;
    if (draws->count > possible)
        return mw_fail(err, "cannot draw %zu different indices when only %zu can come up",
                       draws->count, possible);
    double *times = mw_alloc_aligned(n, sizeof *times, err);
    bool ok = times && fill_all(mw_uniform.fill, times, n, err);
    if (ok)
        ring_clocks(times, p->data, n);
    ok = ok && mw_interrupt_check(err) && (!draws->count || list_earliest(times, n, draws, err));
    mw_free(times);
    return ok;
}

static MwValue call_sample(const MwValue *args, MwError *err)
{
    const MwArray *p = mw_as_array(args[0]);
    double total = 0;
    if (!check_weights(p, &total, err))
        return MW_FAILED;
    if (mw_is_nothing(args[1]))
        return mw_number((double)mw_random_weighted(mw_random_shared(), p->data, p->count, total) +
                         1);
    MwArray *draws = shaped(args[1], MW_NIL, err);
    return mw_array_finish(draws, draws && (mw_is(args[2], MW_TRUE)
                                                ? draw_with_replacement
                                                : draw_without_replacement)(p, draws, err));
}

static MwValue call_seed(const MwValue *args, MW_UNUSED MwError *err)
{
    mw_random_seed(mw_random_shared(), (uint64_t)(int64_t)fmod(args[0].number, 0x1p63));
    return MW_NIL;
}

/* The gaps between entries are geometric, so only the entries cost time. */
static bool scatter_entries(MwSparse *a, double density, size_t capacity, MwError *err)
{
    double rate = -log1p(-density), rows = (double)a->rows;
    size_t count = 0;
    for (size_t j = 0; j < a->cols && a->rows && density > 0; j++) {
        for (double i = -1;
             (i += 1 + floor(-log(1 - mw_random_uniform(mw_random_shared())) / rate)) < rows;) {
            if (!mw_interrupt_check(err) ||
                (count == capacity && !mw_sparse_resize(a, capacity *= 2, err)))
                return false;
            a->row[count++] = (uint32_t)i;
        }
        a->start[j + 1] = count;
    }
    return true;
}

static MwValue random_sparse(Filler *fill, const MwValue *args, MwError *err)
{
    double density = args[2].number, expected = density * args[0].number * args[1].number;
    if (!(density >= 0 && density <= 1))
        return mw_raise(err, "the density must be between 0 and 1, not %s", MW_DIGITS(density));
    if (!mw_memory_check(12 * expected, err))
        return MW_FAILED;
    size_t capacity = (size_t)(expected + 4 * sqrt(expected)) + 1;
    MwSparse *a = mw_sparse_new(mw_as_count(args[0]), mw_as_count(args[1]), capacity, err);
    if (a && scatter_entries(a, density, capacity, err) &&
        fill_all(fill, a->value, mw_sparse_count(a), err))
        return mw_sparse_wrap(a, err);
    mw_sparse_release(a);
    return MW_FAILED;
}

static MwValue call_sprand(const MwValue *args, MwError *err)
{
    return random_sparse(mw_uniform.fill, args, err);
}

static MwValue call_sprandn(const MwValue *args, MwError *err)
{
    return random_sparse(mw_random_normals, args, err);
}

static const MwBuiltin builtins[] = {
    {
        .signature = "rand()",
        .help = "A random number, uniform in [0, 1).",
        .example = "0 <= rand() < 1  # expect: true",
        .call = call_rand,
    },
    {
        .signature = "rand(rows: count, cols: count = nothing)",
        .help = "A vector or a matrix of random numbers, uniform in [0, 1).",
        .example = "length(rand(2, 3))  # expect: 6",
        .call = call_rand_array,
    },
    {
        .signature = "rand(xs: range|array|list|string, rows: count = nothing, cols: count = "
                     "nothing)",
        .help = "An item of a collection, each as likely as the others, or an array of such draws.",
        .example = "rand(1:6) in 1:6  # expect: true",
        .call = call_rand_from,
    },
    {
        .signature = "randn()",
        .help = "A standard normal random number.",
        .example = "abs(randn()) < 10  # expect: true",
        .call = call_randn,
    },
    {
        .signature = "randn(rows: count, cols: count = nothing)",
        .help = "A vector or a matrix of standard normal random numbers.",
        .example = "abs(mean(randn(10_000))) < 0.1  # expect: true",
        .call = call_randn_array,
    },
    {
        .signature = "randn(size: list)",
        .help = "Standard normal random numbers in the shape that size gives.",
        .example = "length(randn(size([1 2; 3 4])))  # expect: 4",
        .call = call_randn_sized,
    },
    {
        .signature = "randperm(n: count)",
        .help = "The numbers from 1 to n in a random order.",
        .example = "sort(randperm(4))  # expect: [1, 2, 3, 4]",
        .call = call_randperm,
    },
    {
        .signature = "shuffle(xs: iterable)",
        .help = "The items in a random order.",
        .example = "sort(shuffle([4, 2, 9]))  # expect: [2, 4, 9]",
        .call = call_shuffle,
    },
    {
        .signature = "shuffle!(xs: array|list|range)",
        .help = "Puts an array or a list in a random order in place, and gives it back.",
        .example = "sum(shuffle!([4, 2, 9]))  # expect: 15",
        .call = call_shuffle_in_place,
    },
    {
        .signature = "sample(p: vector, n: count = nothing; replace: boolean = true)",
        .help = "An index drawn with probabilities proportional to p, or a vector of n such "
                "draws. With replace=false no index comes twice.",
        .example = "sample([0, 1, 0])  # expect: 2",
        .call = call_sample,
    },
    {
        .signature = "seed(n: integer)",
        .help = "Restarts the random numbers, so that what follows can be repeated.",
        .example = "seed(7); a = rand()\n"
                   "seed(7); a == rand()  # expect: true",
        .call = call_seed,
    },
    {
        .signature = "sprand(rows: count, cols: count, density: number)",
        .help = "A sparse matrix in which each entry is, with probability density, uniform in "
                "[0, 1).",
        .example = "nnz(sprand(3, 4, 1))  # expect: 12",
        .call = call_sprand,
    },
    {
        .signature = "sprandn(rows: count, cols: count, density: number)",
        .help = "A sparse matrix in which each entry is, with probability density, standard "
                "normal.",
        .example = "nnz(sprandn(1000, 1000, 0.01)) < 20_000  # expect: true",
        .call = call_sprandn,
    },
};

MW_TOPIC("Random numbers", builtins);
