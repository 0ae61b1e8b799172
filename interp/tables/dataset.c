#include "interp/tables/dataset.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/table/describe.h"
#include "interp/builtins/items.h"
#include "interp/lang/array.h"
#include "interp/lang/operations.h"
#include "interp/lang/sparse_value.h"

typedef struct {
    MwTable *table;
    MwValue handle; /* Its own, borrowed, for messages. */
    MwMatrix dense; /* The features, in one form or the other, once they have been asked for. */
    MwSparse *sparse;
    bool description; /* It came from `describe`, and is shown whole. */
} Dataset;

static const MwTable *table_of(const void *self)
{
    return ((const Dataset *)self)->table;
}

static void release(void *self)
{
    Dataset *dataset = self;
    mw_table_free(dataset->table);
    mw_matrix_release(&dataset->dense);
    mw_sparse_release(dataset->sparse);
    mw_free(dataset);
}

MwValue mw_dataset_new(MwTable *table, MwError *err)
{
    Dataset *dataset = table ? mw_alloc(1, sizeof *dataset, err) : NULL;
    if (dataset)
        dataset->table = table;
    else
        mw_table_free(table);
    MwValue handle = mw_handle_new(&mw_dataset_class, dataset, err);
    if (dataset && !mw_failed(handle))
        dataset->handle = handle;
    return handle;
}

MwValue mw_dataset_describe(const MwTable *table, MwError *err)
{
    MwValue value = mw_dataset_new(mw_table_describe(table, err), err);
    Dataset *dataset = mw_handle_data(value, &mw_dataset_class);
    if (dataset)
        dataset->description = true;
    return value;
}

bool mw_dataset_lacks(MwValue value, const char *field)
{
    const MwTable *table = mw_dataset_table(value);
    return table && !table->label.values &&
           (strcmp(field, "y") == 0 || strcmp(field, "classes") == 0);
}

const MwTable *mw_dataset_table(MwValue value)
{
    const Dataset *dataset = mw_handle_data(value, &mw_dataset_class);
    return dataset ? dataset->table : NULL;
}

static MwValue entry_value(double x, const MwWords *words, bool boolean, MwError *err)
{
    if (!words)
        return boolean ? mw_boolean(x != 0) : mw_number(x);
    if (isnan(x))
        return MW_NIL;
    return mw_string_new(mw_words_at(words, (size_t)x), mw_words_length(words, (size_t)x), err);
}

/* The entries of one category are one string, unless the categories far outnumber them. */
static MwValue list_words(MwMatrix codes, const MwWords *words, MwError *err)
{
    bool shares = words->count <= 16 * codes.rows;
    MwValue *made = mw_alloc(shares ? words->count : 0, sizeof *made, err);
    MwArray *list = made ? mw_list_new(codes.rows, err) : NULL;
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < codes.rows; i++) {
        double x = codes.data[i];
        bool known = shares && !isnan(x) && mw_is_object(made[(size_t)x]);
        MwValue item = known ? mw_retain(made[(size_t)x]) : entry_value(x, words, false, err);
        if (shares && !isnan(x))
            made[(size_t)x] = item;
        ok = mw_array_push(list, item, err) && mw_interrupt_check(err);
    }
    mw_free(made);
    return mw_result_if(ok, mw_value(list));
}

MwValue mw_dataset_entries(MwMatrix values, const MwWords *words, bool boolean, MwError *err)
{
    if (words && values.data) {
        MwValue list = list_words(values, words, err);
        mw_matrix_release(&values);
        return list;
    }
    MwArray *vector = mw_array_wrap(MW_VECTOR, values, err);
    if (vector)
        vector->object.boolean = boolean;
    return mw_value(vector);
}

static MwValue column_entries(const MwTable *table, const MwColumn *column, MwError *err)
{
    MwMatrix values = {table->rows, 1, mw_buffer_share(column->values)};
    return mw_dataset_entries(values, column->words, column->boolean, err);
}

static MwValue get_features(void *self, MwError *err)
{
    Dataset *d = self;
    if (!d->dense.data && !d->sparse && !mw_table_features(d->table, &d->dense, &d->sparse, err))
        return MW_FAILED;
    if (d->sparse)
        return mw_sparse_wrap(mw_sparse_share(d->sparse), err);
    return mw_value(mw_array_wrap(MW_MATRIX, mw_matrix_share(d->dense), err));
}

static MwValue get_labels(void *self, MwError *err)
{
    const MwTable *table = table_of(self);
    return mw_table_check_label(table, err) ? column_entries(table, &table->label, err) : MW_FAILED;
}

MwValue mw_dataset_feature_names(const MwSchema *schema, MwError *err)
{
    MwArray *list = mw_list_new(mw_schema_feature_count(schema), err);
    bool ok = list != NULL;
    for (size_t j = 0; ok && j < schema->cols; j++) {
        for (size_t k = 0; ok && k < mw_schema_width(schema, j); k++) {
            MwText name = {0};
            mw_schema_feature_name(schema, j, k, &name);
            ok = mw_array_push(list, mw_string_take(&name, err), err) && mw_interrupt_check(err);
        }
    }
    return mw_result_if(ok, mw_value(list));
}

static MwValue get_names(void *self, MwError *err)
{
    return mw_dataset_feature_names(table_of(self)->schema, err);
}

static MwValue get_classes(void *self, MwError *err)
{
    const MwTable *table = table_of(self);
    if (!mw_table_check_label(table, err))
        return MW_FAILED;
    MwTally tally;
    MwMatrix classes = {0};
    if (mw_tally_count(&tally, table->label.values, table->rows, err) &&
        mw_matrix_new(&classes, tally.count, 1, err))
        memcpy(classes.data, tally.values, tally.count * sizeof(double));
    mw_tally_free(&tally);
    return mw_dataset_entries(classes, table->label.words, table->label.boolean, err);
}

static MwValue get_ids(void *self, MwError *err)
{
    const MwTable *table = table_of(self);
    return table->ids.values ? column_entries(table, &table->ids, err)
                             : mw_range_new(1, 1, (double)table->rows, err);
}

static MwValue get_columns(void *self, MwError *err)
{
    const MwTable *table = table_of(self);
    MwArray *list = mw_list_new(mw_table_width(table), err);
    bool ok = list != NULL;
    for (size_t k = 0; ok && k < mw_table_width(table); k++) {
        MwColumnView view;
        mw_table_view(table, k, &view);
        ok = mw_array_push(list, mw_string_of(view.name, err), err) && mw_interrupt_check(err);
    }
    return mw_result_if(ok, mw_value(list));
}

static bool find_column(const MwTable *table, MwValue name, MwColumnView *view, MwError *err)
{
    if (mw_table_find_column(table, mw_chars(name), view))
        return true;
    const char *others[] = {table->ids.name, table->label.name};
    mw_schema_refuse(table->schema, mw_chars(name), others, MW_COUNT(others), err);
    return false;
}

static bool is_boolean(const MwColumnView *view)
{
    return view->apart && view->apart->boolean;
}

static MwValue named_column(const MwTable *table, MwValue name, MwError *err)
{
    MwColumnView view;
    MwMatrix values = {0};
    if (!find_column(table, name, &view, err))
        return MW_FAILED;
    mw_table_column(table, &view, &values, err);
    return mw_dataset_entries(values, view.words, is_boolean(&view), err);
}

static MwValue cell_value(const MwTable *table, const MwColumnView *view, size_t i, MwError *err)
{
    return entry_value(mw_table_viewed(table, view, i), view->words, is_boolean(view), err);
}

static bool picks_few(MwValue index, size_t rows)
{
    return mw_is_number(index) || (mw_is_array(index) && !mw_has_kind(index, MW_MATRIX) &&
                                   16 * mw_array_as_is(index)->count < rows);
}

static MwValue named_cells(const Dataset *dataset, MwValue index, MwValue name, MwError *err)
{
    const MwTable *table = dataset->table;
    MwColumnView view;
    MwSelection rows = {0};
    MwMatrix values = {0};
    bool ok = find_column(table, name, &view, err) &&
              mw_selection_read(&rows, index, table->rows, dataset->handle, "row", err) &&
              (rows.single || mw_matrix_new(&values, rows.count, 1, err));
    for (size_t i = 0; values.data && i < rows.count; i++)
        values.data[i] = mw_table_viewed(table, &view, mw_selection_at(&rows, i));
    MwValue cells = !ok           ? MW_FAILED
                    : rows.single ? cell_value(table, &view, mw_selection_at(&rows, 0), err)
                                  : mw_dataset_entries(values, view.words, is_boolean(&view), err);
    mw_selection_free(&rows);
    return cells;
}

static MwValue select_rows(const Dataset *dataset, MwValue index, MwError *err)
{
    const MwTable *table = dataset->table;
    MwSelection selection = {0};
    uint32_t *rows = NULL;
    MwTable *part = NULL;
    if (mw_selection_read(&selection, index, table->rows, dataset->handle, "row", err) &&
        (rows = mw_alloc(selection.count, sizeof *rows, err))) {
        for (size_t i = 0; i < selection.count; i++)
            rows[i] = (uint32_t)mw_selection_at(&selection, i);
        part = mw_table_select(table, rows, selection.count, err);
    }
    mw_free(rows);
    mw_selection_free(&selection);
    return mw_dataset_new(part, err);
}

static MwValue pick(void *self, const MwValue *indices, size_t count, MwError *err)
{
    const MwTable *table = table_of(self);
    if ((count == 1 || count == 2) && mw_has_kind(indices[count - 1], MW_STRING)) {
        if (count == 2 && picks_few(indices[0], table->rows))
            return named_cells(self, indices[0], indices[1], err);
        MwValue column = named_column(table, indices[count - 1], err);
        if (count == 1 || mw_failed(column))
            return column;
        MwValue part = mw_index(column, indices, 1, err);
        mw_release(column);
        return part;
    }
    if (count == 1 || (count == 2 && mw_is(indices[1], MW_ALL)))
        return select_rows(self, indices[0], err);
    mw_error_set(err, "a dataset is indexed by rows or by a column's name");
    return mw_raise_hint(err, "write d[rows], d[\"name\"], d[rows, \"name\"] or d.X[i, j]");
}

static size_t count_rows(void *self)
{
    return table_of(self)->rows;
}

/* A loop gives each row as a record. */
static MwValue row_record(void *self, size_t i, MwError *err)
{
    const MwTable *table = table_of(self);
    MwRecord *record = mw_record_new(err);
    bool ok = record != NULL;
    for (size_t k = 0; ok && k < mw_table_width(table); k++) {
        MwColumnView view;
        mw_table_view(table, k, &view);
        ok = mw_record_set(record, view.name, cell_value(table, &view, i, err), err) &&
             mw_interrupt_check(err);
    }
    return mw_result_if(ok, mw_value(record));
}

static bool show(void *self, MwText *out, MwError *err)
{
    const Dataset *d = self;
    return (d->description ? mw_dataset_show_description : mw_dataset_show)(d->table, out, err);
}

static const MwField fields[] = {
    {"X", get_features}, {"y", get_labels},        {"names", get_names}, {"classes", get_classes},
    {"ids", get_ids},    {"columns", get_columns}, {NULL, NULL},
};

const MwClass mw_dataset_class = {
    .name = "dataset",
    .show = show,
    .free = release,
    .fields = fields,
    .index = pick,
    .length = count_rows,
    .item = row_record,
};
