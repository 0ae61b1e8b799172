/* Applying a model to a table, whose columns may come in another order or scaling. */
#include "core/learn/model.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/number.h"
#include "core/linalg/dense.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/sparse_product.h"
#include "core/linalg/vector.h"

void mw_model_clear(MwModel *model)
{
    mw_schema_release(model->schema);
    mw_column_free(&model->classes);
    mw_matrix_release(&model->w);
    mw_matrix_release(&model->b);
    mw_free(model->stumps);
}

/* A file whose categories all happen to look like numbers has them as numbers. */
size_t mw_model_find_word(const MwWords *known, const MwWords *words, double x)
{
    if (words)
        return mw_words_find_alike(known, mw_words_at(words, (size_t)x),
                                   mw_words_length(words, (size_t)x));
    char digits[MW_NUMBER_SIZE];
    return mw_words_find(known, digits, mw_number_format(x, digits));
}

/* The table's own columns of numbers are first matched with features, and then added together.
 * Others arrive one value at a time, and only those that are not zero need to. */
typedef struct {
    const MwModel *model;
    const MwTable *table;
    MwMatrix scores;
    MwUnseen *unseen;
    size_t *feature_of; /* For each column of the cells, from 1; or 0 if it is not wanted there. */
    size_t *first_stump, *next_stump; /* Chains of each feature's stumps, numbered from 1. */
} Scoring;

/* For values that arrive singly. */
static bool start_scores(Scoring *s, MwError *err)
{
    const MwModel *model = s->model;
    if (s->scores.data)
        return true;
    if (!mw_matrix_new(&s->scores, s->table->rows, model->w.cols, err))
        return false;
    double *at_zero = mw_duplicate(model->b.data, model->w.cols, sizeof(double), err);
    bool ok = at_zero && (!model->boosted ||
                          ((s->first_stump = mw_alloc(model->w.rows, sizeof(size_t), err)) &&
                           (s->next_stump = mw_alloc(model->stump_count, sizeof(size_t), err))));
    for (size_t k = 0; ok && model->boosted && k < model->stump_count; k++) {
        MwStump stump = model->stumps[k];
        at_zero[stump.scorer] += 0 > stump.threshold ? stump.vote : -stump.vote;
        s->next_stump[k] = s->first_stump[stump.feature];
        s->first_stump[stump.feature] = k + 1;
    }
    for (size_t k = 0; ok && k < model->w.cols; k++)
        for (size_t i = 0; i < s->table->rows; i++)
            mw_matrix_column(s->scores, k)[i] = at_zero[k];
    mw_free(at_zero);
    return ok;
}

MW_INLINE void add_value(const Scoring *s, size_t i, size_t feature, double x)
{
    const MwModel *model = s->model;
    if (!s->first_stump) {
        for (size_t k = 0; k < model->w.cols; k++)
            mw_matrix_column(s->scores, k)[i] += x * mw_matrix_column(model->w, k)[feature];
        return;
    }
    for (size_t k = s->first_stump[feature]; k; k = s->next_stump[k - 1]) {
        MwStump stump = model->stumps[k - 1];
        mw_matrix_column(s->scores, stump.scorer)[i] +=
            2 * stump.vote * ((x > stump.threshold) - (0 > stump.threshold));
    }
}

static bool add_numbers(const Scoring *s, const MwColumnView *view, size_t feature, MwError *err)
{
    const MwTable *table = s->table;
    MwScaling scaling =
        view->apart ? (MwScaling){0, 1} : mw_schema_scaling(table->schema, view->index);
    for (size_t i = 0; i < table->rows && !mw_interrupted; i++) {
        double x = scaling.centre + scaling.spread * mw_table_viewed(table, view, i);
        if (!isfinite(x))
            return mw_table_refuse_cell(table, i, view->name, x, err);
        add_value(s, i, feature, x);
    }
    return mw_interrupt_check(err);
}

/* Categories that were taken for numbers, and standardized, come back a little off. */
static size_t find_category(const Scoring *s, const MwColumnView *view, const MwWords *categories,
                            double x)
{
    if (view->words || view->apart || !s->table->schema->scaling)
        return categories == view->words ? (size_t)x
                                         : mw_model_find_word(categories, view->words, x);
    MwScaling scaling = s->table->schema->scaling[view->index];
    double raw = scaling.centre + scaling.spread * x, whole = rint(raw);
    return mw_model_find_word(categories, NULL,
                              fabs(raw - whole) <= 1e-9 * scaling.spread ? whole : raw);
}

static bool add_indicators(const Scoring *s, const MwColumnView *view, size_t first,
                           const MwWords *categories, MwError *err)
{
    const MwTable *table = s->table;
    size_t words = view->words && view->words->count < table->rows ? view->words->count : 0;
    size_t *known = mw_alloc(words, sizeof *known, err);
    bool ok = known != NULL;
    for (size_t k = 0; ok && k < words && !mw_interrupted; k++)
        known[k] = find_category(s, view, categories, (double)k);
    for (size_t i = 0; ok && i < table->rows && !mw_interrupted; i++) {
        double x = mw_table_viewed(table, view, i);
        if (!(ok = isfinite(x) || mw_table_refuse_cell(table, i, view->name, x, err)))
            break;
        size_t k = words ? known[(size_t)x] : find_category(s, view, categories, x);
        if (k != SIZE_MAX)
            add_value(s, i, first + k, 1);
        else
            s->unseen->categories++;
    }
    mw_free(known);
    return ok && mw_interrupt_check(err);
}

/* Takes a column of the table as the feature `first`, or as the indicators from there on. */
static bool add_column(Scoring *s, const MwColumnView *view, size_t first,
                       const MwWords *categories, MwError *err)
{
    if (categories)
        return start_scores(s, err) && add_indicators(s, view, first, categories, err);
    if (view->words)
        return mw_fail(err, "column \"%s\" holds text, and the model was trained on numbers there",
                       view->name);
    if (view->apart || s->feature_of[view->index])
        return start_scores(s, err) && add_numbers(s, view, first, err);
    s->feature_of[view->index] = first + 1;
    return mw_interrupt_check(err);
}

static bool add_by_name(Scoring *s, MwError *err)
{
    const MwSchema *schema = s->model->schema;
    for (size_t j = 0, first = 0; j < schema->cols; first += mw_schema_width(schema, j++)) {
        MwColumnView view;
        const char *name = MW_SCHEMA_NAME(schema, j);
        if (!mw_table_find_column(s->table, name, &view))
            return mw_schema_refuse(s->table->schema, name, NULL, 0, err) ||
                   mw_fail_prefix(err, "the model needs a column that the data lack: ");
        if (!add_column(s, &view, first, mw_schema_categories(schema, j), err))
            return false;
    }
    return true;
}

/* A LIBSVM file is as wide as its largest index, so where either side is one, widths may differ. */
static bool check_width(const Scoring *s, size_t wanted, MwError *err)
{
    const MwSchema *given = s->table->schema;
    if (given->cols == wanted || given->indexing ||
        (s->table->by_rows && s->model->schema->indexing))
        return true;
    mw_error_set(err, "the model was trained on %zu column%s, and the data have %zu", wanted,
                 mw_plural(wanted), given->cols);
    if (given->cols == wanted + 1 && !s->table->label.values)
        mw_error_hint(err, "if one of them is the label, load the file with label=");
    return false;
}

/* The table's columns are the model's own, or else its features. */
static bool add_by_place(Scoring *s, MwError *err)
{
    const MwSchema *schema = s->model->schema, *given = s->table->schema;
    bool raw =
        given->categories || (given->cols == schema->cols && given->cols != s->model->w.rows);
    if (!check_width(s, raw ? schema->cols : s->model->w.rows, err))
        return false;
    for (size_t j = 0, first = 0; j < given->cols; j++) {
        MwColumnView view = {.words = mw_schema_categories(given, j), .index = j};
        const MwWords *categories = raw ? mw_schema_categories(schema, j) : NULL;
        if (categories || view.words) /* Only these can fail here, and a name takes time. */
            view.name = mw_schema_name(given, j, view.room);
        if (!add_column(s, &view, first, categories, err))
            return false;
        first += raw ? mw_schema_width(schema, j) : 1;
    }
    return true;
}

/* Two LIBSVM files agree on a feature's index, whether or not both use index 0. */
static bool match_sparse(Scoring *s, MwError *err)
{
    const MwSchema *schema = s->model->schema, *given = s->table->schema;
    size_t shift =
        schema->indexing && given->indexing ? (size_t)schema->indexing - given->indexing : 0;
    for (size_t j = 0; j < mw_size_min(given->cols, s->model->w.rows + 1); j++)
        s->feature_of[j] = j + shift < s->model->w.rows ? j + shift + 1 : 0;
    return check_width(s, s->model->w.rows, err);
}

static bool add_sparse_values(const Scoring *s, MwError *err)
{
    const MwSchema *given = s->table->schema;
    const MwSparse *rows = s->table->by_rows;
    for (size_t i = 0; i < rows->cols && !mw_interrupted; i++) {
        for (size_t k = rows->start[i]; k < rows->start[i + 1]; k++) {
            size_t j = rows->row[k];
            double x = rows->value[k] * mw_schema_scaling(given, j).spread;
            if (!s->feature_of[j])
                continue;
            if (!isfinite(x))
                return mw_table_refuse_cell(s->table, i, MW_SCHEMA_NAME(given, j), x, err);
            add_value(s, i, s->feature_of[j] - 1, x);
        }
    }
    return mw_interrupt_check(err);
}

static bool add_dense_values(const Scoring *s, MwError *err)
{
    const MwTable *table = s->table;
    for (size_t j = 0; j < table->schema->cols; j++) {
        size_t feature = s->feature_of[j] - 1;
        if (!s->feature_of[j] ||
            (s->first_stump && !s->first_stump[feature] && mw_interrupt_check(err) &&
             mw_vector_find_nonfinite(mw_matrix_column(table->cells, j), table->rows) ==
                 table->rows))
            continue;
        MwColumnView view = {.index = j};
        view.name = mw_schema_name(table->schema, j, view.room);
        if (!add_numbers(s, &view, feature, err))
            return false;
    }
    return true;
}

/* The cells times the weights of their columns, but for each scorer's share of the centres. */
static bool multiply_cells(const Scoring *s, MwMatrix *product, double *shifts, MwError *err)
{
    const MwTable *table = s->table;
    MwMatrix w = s->model->w, matched;
    if (!mw_matrix_new(&matched, table->schema->cols, w.cols, err))
        return false;
    for (size_t k = 0; k < w.cols && !mw_interrupted; k++) {
        for (size_t j = 0; j < matched.rows; j++) {
            double weight = s->feature_of[j] ? mw_matrix_column(w, k)[s->feature_of[j] - 1] : 0;
            MwScaling scaling = mw_schema_scaling(table->schema, j);
            mw_matrix_column(matched, k)[j] = weight * scaling.spread;
            shifts[k] += weight * scaling.centre;
        }
    }
    bool ok =
        mw_interrupt_check(err) &&
        (table->by_rows ? mw_sparse_times_matrix(table->by_rows, true, matched, false, product, err)
                        : mw_matrix_multiply(table->cells, false, matched, false, product, err));
    mw_matrix_release(&matched);
    return ok;
}

/* Makes the product the scores, with the shifts and with what has been scored already. */
static void take_product(Scoring *s, MwMatrix *product, const double *shifts)
{
    for (size_t k = 0; k < product->cols; k++) {
        double *to = mw_matrix_column(*product, k);
        double shift = shifts[k] + (s->scores.data ? 0 : s->model->b.data[k]);
        mw_entrywise.run[MW_ADD][MW_RUN_ONE](to, to, &shift, product->rows);
        if (s->scores.data)
            mw_vector_axpy(to, 1, mw_matrix_column(s->scores, k), product->rows);
    }
    mw_matrix_release(&s->scores);
    s->scores = mw_matrix_share(*product);
}

/* A product that is not finite is done again by single values, which finds the cell to blame, or
 * passes over it if its column is not wanted. */
static bool add_cells(Scoring *s, MwError *err)
{
    MwMatrix product = {0};
    size_t count = s->table->rows * s->model->w.cols;
    double *shifts = mw_alloc(s->model->w.cols, sizeof *shifts, err);
    bool ok = shifts && (s->model->boosted || multiply_cells(s, &product, shifts, err));
    if (ok && product.data && mw_vector_find_nonfinite(product.data, count) == count)
        take_product(s, &product, shifts);
    else if (ok)
        ok = start_scores(s, err) &&
             (s->table->by_rows ? add_sparse_values : add_dense_values)(s, err);
    mw_matrix_release(&product);
    mw_free(shifts);
    return ok;
}

bool mw_model_score(const MwModel *model, const MwTable *table, MwMatrix *scores, MwUnseen *unseen,
                    MwError *err)
{
    Scoring s = {.model = model, .table = table, .unseen = unseen};
    bool named = model->schema->headed && table->schema->headed &&
                 !(table->by_rows && table->schema->names == model->schema->names);
    s.feature_of = mw_alloc(table->schema->cols, sizeof(size_t), err);
    bool ok = s.feature_of && (named            ? add_by_name
                               : table->by_rows ? match_sparse
                                                : add_by_place)(&s, err);
    ok = ok && add_cells(&s, err);
    mw_free(s.feature_of);
    mw_free(s.first_stump);
    mw_free(s.next_stump);
    if (!ok)
        mw_matrix_release(&s.scores);
    *scores = s.scores;
    return ok;
}

/* Replaces z by 1 / (e^unit + e^(unit − z)), which is its probability over e^unit. */
static void scaled_sigmoids(double *z, const double *units, const double *floors, size_t n)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = units[i] - z[i];
    mw_entrywise.run[MW_EXP][MW_RUN_RUN](z, z, z, n);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        z[i] = 1 / (floors[i] + z[i]);
}

/* Several classes' own probabilities are scaled to sum to 1. Where all of a row's scores are
 * negative, the best sets their unit, so that they do not all vanish. */
void mw_model_probabilities(MwMatrix scores)
{
    enum { BLOCK = 256 };
    for (size_t first = 0; first < scores.rows; first += BLOCK) {
        size_t n = mw_size_min(BLOCK, scores.rows - first);
        double units[BLOCK] = {0}, floors[BLOCK], sums[BLOCK] = {0};
        for (size_t i = 0; scores.cols > 1 && i < n; i++) {
            double top = mw_matrix_column(scores, mw_model_decide(scores, first + i))[first + i];
            units[i] = top < 0 ? top : 0;
        }
        mw_entrywise.run[MW_EXP][MW_RUN_RUN](floors, units, units, n);
        for (size_t k = 0; k < scores.cols; k++) {
            scaled_sigmoids(mw_matrix_column(scores, k) + first, units, floors, n);
            mw_vector_axpy(sums, 1, mw_matrix_column(scores, k) + first, n);
        }
        for (size_t k = 0; scores.cols > 1 && k < scores.cols; k++) {
            double *p = mw_matrix_column(scores, k) + first;
            mw_entrywise.run[MW_DIVIDE][MW_RUN_RUN](p, p, sums, n);
        }
    }
}
