#include "interp/lang/algebra_factors.h"

#include "core/linalg/dense.h"
#include "core/linalg/solve.h"
#include "interp/lang/algebra_shape.h"
#include "interp/lang/display_layout.h"
#include "interp/lang/operations.h"

typedef struct {
    const MwFactorsKind *kind;
    MwValue record;
} Factors;

static bool show(void *self, MwText *out, MwError *err)
{
    const Factors *factors = self;
    const MwRecord *record = mw_as_record(factors->record);
    mw_text_put(out, factors->kind->title);
    for (size_t i = 0; i < record->count; i++) {
        MwValue factor = record->values[i];
        size_t room = mw_show_label(out, factors->kind->names[i]);
        if (mw_has_kind(factor, MW_VECTOR))
            mw_show_numbers(out, mw_as_array(factor)->data, mw_as_array(factor)->count, room);
        else
            mw_text_put(out, MW_DESCRIBE(factor));
    }
    return mw_text_check(out, err);
}

static void visit(void *self, MwVisitor *visitor, void *context)
{
    visitor(&((Factors *)self)->record, context);
}

static MwValue fields(void *self)
{
    return ((Factors *)self)->record;
}

static size_t length(void *self)
{
    return ((Factors *)self)->kind->unpacked;
}

static MwValue item(void *self, size_t i, MwError *err)
{
    return mw_copy(mw_as_record(fields(self))->values[i], err);
}

static const MwClass dense_class = {
    .name = "factorization",
    .show = show,
    .free = mw_free,
    .visit = visit,
    .record = fields,
    .length = length,
    .item = item,
};

MwValue mw_factors_new(const MwFactorsKind *kind, const MwValue *factors, MwError *err)
{
    MwRecord *record = mw_record_new(err);
    bool ok = record != NULL;
    for (size_t i = 0; i < MW_MOST_FACTORS && kind->names[i]; i++)
        if (ok)
            ok = mw_record_set(record, kind->names[i], factors[i], err);
        else
            mw_release(factors[i]);
    Factors *self = ok ? mw_alloc(1, sizeof *self, err) : NULL;
    if (!self) {
        mw_release(mw_value(record));
        return MW_FAILED;
    }
    *self = (Factors){kind, mw_value(record)};
    return mw_handle_new(&dense_class, self, err);
}

/* --- Sparse matrices --- */

typedef struct {
    const MwFactorsKind *kind;
    MwValue matrix, dense; /* `dense` is a factorization, or nothing yet. */
    MwSparseFactors *factors;
} SparseFactors;

static MwValue factorise_densely(const MwFactorsKind *kind, MwValue a, MwError *err)
{
    MwValue dense = mw_to_dense(a, err);
    MwValue factors = mw_failed(dense) ? dense : kind->factorise(dense, err);
    mw_release(dense);
    return factors;
}

static MwValue sparse_item(void *self, size_t i, MwError *err)
{
    SparseFactors *s = self;
    if (!s->kind->names[i])
        return MW_UNDEFINED;
    if (!mw_is_object(s->dense) && mw_failed(s->dense = factorise_densely(s->kind, s->matrix, err)))
        return MW_FAILED;
    return item(mw_as_handle(s->dense)->data, i, err);
}

static MwValue get_lower(void *self, MwError *err)
{
    return sparse_item(self, 0, err);
}

static MwValue get_upper(void *self, MwError *err)
{
    return sparse_item(self, 1, err);
}

static MwValue get_order(void *self, MwError *err)
{
    return sparse_item(self, 2, err);
}

static size_t sparse_length(void *self)
{
    return ((SparseFactors *)self)->kind->unpacked;
}

static bool show_sparse(void *self, MwText *out, MwError *err)
{
    const SparseFactors *s = self;
    mw_text_put(out, s->kind->title);
    mw_show_label(out, "A");
    mw_text_put(out, MW_DESCRIBE(s->matrix));
    return mw_text_check(out, err);
}

static void visit_sparse(void *self, MwVisitor *visitor, void *context)
{
    visitor(&((SparseFactors *)self)->matrix, context);
    visitor(&((SparseFactors *)self)->dense, context);
}

static void free_sparse(void *self)
{
    mw_sparse_factors_free(((SparseFactors *)self)->factors);
    mw_free(self);
}

static const MwClass sparse_class = {
    .name = "factorization",
    .show = show_sparse,
    .free = free_sparse,
    .visit = visit_sparse,
    .fields = (const MwField[]){{"L", get_lower}, {"U", get_upper}, {"p", get_order}, {NULL, NULL}},
    .length = sparse_length,
    .item = sparse_item,
};

/* The dense route also takes what is symmetric but for rounding, and explains each refusal. */
MwValue mw_factors_of(const MwFactorsKind *kind, MwValue a, MwError *err)
{
    MwLayout shape = mw_layout_of(a);
    if (!mw_has_kind(a, MW_SPARSE) || shape.rows != shape.cols || shape.rows <= 300)
        return factorise_densely(kind, a, err);
    SparseFactors made = {kind, MW_NIL, MW_NIL,
                          mw_sparse_factors_new(mw_as_sparse(a), kind->is_cholesky, err)};
    if (!made.factors)
        return err->kind == MW_ERROR_FAULT ? factorise_densely(kind, a, err) : MW_FAILED;
    SparseFactors *self =
        mw_failed(made.matrix = mw_copy(a, err)) ? NULL : mw_alloc(1, sizeof *self, err);
    if (self) {
        *self = made;
    } else {
        mw_sparse_factors_free(made.factors);
        mw_release(made.matrix);
    }
    return mw_handle_new(&sparse_class, self, err);
}

static MwValue solve_sparse(const SparseFactors *s, MwValue b, MwError *err)
{
    MwMatrix x = mw_matrix_share(mw_as_matrix(b));
    bool ok = mw_matrix_own(&x, err);
    for (size_t j = 0; ok && j < x.cols; j++)
        ok = mw_interrupt_check(err) &&
             mw_sparse_factors_solve(s->factors, mw_matrix_column(x, j), err);
    mw_matrix_keep_if(ok, &x);
    return mw_dense_value(mw_has_kind(b, MW_VECTOR) ? MW_VECTOR : MW_MATRIX, x, err);
}

/* --- Either kind --- */

bool mw_is_factors(MwValue value)
{
    return mw_handle_data(value, &dense_class) || mw_handle_data(value, &sparse_class);
}

MwValue mw_factors_solve(MwValue factors, MwValue b, MwError *err)
{
    const SparseFactors *sparse = mw_handle_data(factors, &sparse_class);
    const Factors *self = mw_as_handle(factors)->data;
    const MwValue *values = sparse ? &sparse->matrix : mw_as_record(self->record)->values;
    if (!sparse && !self->kind->solve)
        return mw_raise(err, "\\ needs a matrix, or its factorization by lu, cholesky or qr");
    MwValue sides = mw_to_dense(b, err), x = MW_FAILED;
    size_t rows = mw_layout_of(values[0]).rows;
    if (!mw_failed(sides) && mw_layout_of(sides).rows == rows)
        x = sparse ? solve_sparse(sparse, sides, err) : self->kind->solve(values, sides, err);
    else if (!mw_failed(sides))
        mw_error_set(err, "the factorized matrix has %zu row%s, but the right side is %s", rows,
                     mw_plural(rows), MW_DESCRIBE(b));
    mw_release(sides);
    return x;
}
