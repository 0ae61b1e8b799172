#include "core/lp/standard.h"

#include <math.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/lp/columns.h"
#include "core/lp/scaling.h"

/* The kinds of row and of column, in the order in which they stand. */
typedef enum { BOUNDED, SIGNED, FREE } Kind;

static const uint32_t own_column = UINT32_MAX;

static Kind row_kind(const MwLp *p, size_t i)
{
    return isfinite(p->row_upper[i] - p->row_lower[i]) ? FREE : SIGNED;
}

static bool is_ranged(const MwLp *p, size_t i)
{
    return row_kind(p, i) == FREE && p->row_lower[i] < p->row_upper[i];
}

static Kind column_kind(const MwLp *p, size_t j)
{
    int infinite = !isfinite(p->lower[j]) + !isfinite(p->upper[j]);
    return infinite == 2 ? FREE : infinite ? SIGNED : BOUNDED;
}

static void product(void *matrix, MwSide side, const double *in, double *out)
{
    const MwStandard *s = matrix;
    mw_columns_price(side == MW_ROWS ? s->by_rows : s->k, in, out);
}

static void sliced_product(void *matrix, MwSide side, const double *in, double *out)
{
    mw_slices_price(&((const MwStandard *)matrix)->slices[side], in, out);
}

bool mw_standard_slice(const MwStandard *standard, MwSide side, MwSlices *slices, MwError *err)
{
    return mw_slices_init(slices, side == MW_ROWS ? standard->by_rows : standard->k,
                          (MwSliceScales){0}, err);
}

/* Full lines are quicker as they are. */
static bool slice(MwStandard *s, MwError *err)
{
    if ((double)mw_sparse_count(s->k) > 0.5 * (double)s->k->rows * (double)s->k->cols)
        return true;
    s->program.product = sliced_product;
    bool ok = mw_standard_slice(s, MW_ROWS, &s->slices[MW_ROWS], err);
    mw_sparse_release(s->by_rows);
    s->by_rows = NULL;
    return ok && mw_standard_slice(s, MW_COLUMNS, &s->slices[MW_COLUMNS], err);
}

/* --- The form --- */

static bool allocate(MwStandard *s, MwError *err)
{
    const MwLp *p = s->presolved->lp;
    size_t m = p->rows, n = p->cols;
    for (size_t i = 0; i < m; i++)
        n += is_ranged(p, i);
    s->program = (MwProgram){.count = {m, n}, .product = product, .matrix = s};
    if (!(s->origin = mw_alloc(m + n, sizeof *s->origin, err)) ||
        !(s->scale = mw_alloc(2 * (m + n) + 2 * n, sizeof(double), err)) ||
        !(s->k = mw_sparse_new(m, n, mw_sparse_count(p->a) + m, err)))
        return false;
    s->program.data = s->scale + m + n;
    s->shift = s->program.data + m + n;
    s->ceiling = s->shift + n;
    return true;
}

/* A row with only a lower bound is negated. A ranged one gets its column. */
static size_t place_rows(MwStandard *s, uint32_t *place)
{
    const MwLp *p = s->presolved->lp;
    size_t t = 0, q = 0;
    for (Kind kind = SIGNED; kind <= FREE; kind++)
        for (size_t i = 0; i < p->rows && !mw_interrupted; i++) {
            if (row_kind(p, i) != kind)
                continue;
            bool negated = isinf(p->row_upper[i]);
            s->program.free[MW_ROWS] += kind == FREE;
            s->program.data[t] = negated ? -p->row_lower[i] : p->row_upper[i];
            s->origin[t] = (uint32_t)i;
            s->scale[t] = negated ? -1 : 1;
            if (is_ranged(p, i)) {
                s->k->row[q] = (uint32_t)t;
                s->k->value[q] = s->scale[s->k->rows + q] = 1;
                s->origin[s->k->rows + q] = own_column;
                s->ceiling[q++] = p->row_upper[i] - p->row_lower[i];
                s->k->start[q] = q;
            }
            place[i] = (uint32_t)t++;
        }
    return s->bounded = q;
}

/* A column is measured from its bound nearer to zero, which loses fewer digits. */
static void place_column(MwStandard *s, size_t j, size_t q, const uint32_t *place)
{
    const MwLp *p = s->presolved->lp;
    const MwSparse *a = p->a;
    bool negated = fabs(p->upper[j]) < fabs(p->lower[j]);
    double sign = negated ? -1 : 1, bound = negated ? p->upper[j] : p->lower[j];
    size_t t = s->k->rows + q, end = s->k->start[q];
    s->origin[t] = (uint32_t)j;
    s->scale[t] = sign;
    s->shift[q] = isfinite(bound) ? bound : 0;
    s->ceiling[q] = p->upper[j] - p->lower[j];
    s->program.data[t] = -sign * p->cost[j];
    for (Kind kind = SIGNED; kind <= FREE; kind++)
        for (size_t e = a->start[j]; e < a->start[j + 1]; e++) {
            if (row_kind(p, a->row[e]) != kind)
                continue;
            uint32_t i = s->k->row[end] = place[a->row[e]];
            s->k->value[end++] = sign * s->scale[i] * a->value[e];
            s->program.data[i] -= s->scale[i] * a->value[e] * s->shift[q];
        }
    s->k->start[q + 1] = end;
}

static bool arrange(MwStandard *s, MwError *err)
{
    const MwLp *p = s->presolved->lp;
    uint32_t *place = mw_alloc(p->rows, sizeof *place, err);
    if (!place)
        return false;
    size_t q = place_rows(s, place);
    for (Kind kind = BOUNDED; kind <= FREE; kind++)
        for (size_t j = 0; j < p->cols && !mw_interrupted; j++)
            if (column_kind(p, j) == kind) {
                place_column(s, j, q++, place);
                s->bounded += kind == BOUNDED;
                s->program.free[MW_COLUMNS] += kind == FREE;
            }
    mw_free(place);
    return mw_interrupt_check(err);
}

/* --- Scaling --- */

static bool contract_matrix(MwStandard *s, MwError *err)
{
    size_t m = s->k->rows, size = mw_program_size(&s->program);
    double *factor = mw_alloc(size, sizeof *factor, err);
    bool ok = factor && mw_scale_to_contract(s->k, factor, err);
    for (size_t t = 0; ok && t < size; t++) {
        s->scale[t] *= factor[t];
        s->program.data[t] *= factor[t];
    }
    for (size_t q = 0; ok && q < s->bounded; q++)
        s->ceiling[q] /= factor[m + q];
    mw_free(factor);
    return ok;
}

/* Makes b and c about 1 in size, and turns `scale` into the factors that undo everything. */
static void scale_data(MwStandard *s)
{
    size_t m = s->k->rows, n = s->k->cols;
    double *data = s->program.data, c = mw_typical_size(data + m, n, 1);
    double b = mw_typical_size(data, m, mw_typical_size(s->ceiling, s->bounded, 1));
    s->value_unit = b * c * s->presolved->value_unit;
    for (size_t i = 0; i < m; i++) {
        data[i] /= b;
        s->scale[i] *= -c;
    }
    for (size_t j = 0; j < n; j++) {
        data[m + j] /= c;
        s->ceiling[j] /= b;
        s->scale[m + j] *= b;
    }
}

MwStandard *mw_standard_new(MwPresolved *presolved, bool contract, MwError *err)
{
    MwStandard *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    s->owners = 1;
    s->presolved = mw_presolved_share(presolved);
    bool ok = allocate(s, err) && arrange(s, err) && (!contract || contract_matrix(s, err)) &&
              (s->by_rows = mw_sparse_transpose(s->k, err)) && (!contract || slice(s, err));
    if (ok)
        scale_data(s);
    return MW_KEEP_IF(ok, s, mw_standard_release);
}

void mw_standard_release(MwStandard *standard)
{
    if (!standard || --standard->owners)
        return;
    mw_presolved_release(standard->presolved);
    mw_sparse_release(standard->k);
    mw_sparse_release(standard->by_rows);
    mw_slices_free(&standard->slices[MW_ROWS]);
    mw_slices_free(&standard->slices[MW_COLUMNS]);
    mw_free(standard->origin);
    mw_free(standard->scale);
    mw_free(standard);
}

/* --- The way back. `share` is 1 for a point and 0 for a direction. --- */

static void restore_x(const MwStandard *s, const double *point, double share)
{
    size_t m = s->k->rows;
    for (size_t q = 0; q < s->k->cols; q++) {
        double y = point[m + q];
        if (q < mw_program_signed(&s->program, MW_COLUMNS))
            y = mw_within(y, 0, q < s->bounded ? share * s->ceiling[q] : INFINITY);
        if (s->origin[m + q] != own_column)
            s->presolved->x[s->origin[m + q]] = share * s->shift[q] + s->scale[m + q] * y;
    }
}

static void restore_duals(const MwStandard *s, const double *point)
{
    size_t signed_rows = mw_program_signed(&s->program, MW_ROWS);
    for (size_t t = 0; t < s->k->rows; t++)
        s->presolved->dual[s->origin[t]] =
            s->scale[t] * (t < signed_rows ? mw_greater(point[t], 0) : point[t]);
}

void mw_standard_restore(const MwStandard *standard, const double *point, MwLpAnswer *answer)
{
    restore_x(standard, point, 1);
    restore_duals(standard, point);
    mw_presolved_restore(standard->presolved, answer);
}

MwStandardColumn mw_standard_column(const MwStandard *standard, size_t q)
{
    size_t t = standard->k->rows + q;
    if (standard->origin[t] == own_column)
        return (MwStandardColumn){.index = SIZE_MAX};
    MwOrigin origin = mw_presolved_origin(standard->presolved, false, standard->origin[t]);
    return (MwStandardColumn){origin.index, origin.scale * standard->shift[q],
                              origin.scale * standard->scale[t]};
}

bool mw_standard_offer(const MwStandard *standard, MwSide side, const double *direction,
                       MwLpAnswer *answer, MwError *err)
{
    if (side == MW_ROWS)
        restore_duals(standard, direction);
    else
        restore_x(standard, direction, 0);
    return mw_presolved_offer(standard->presolved, side == MW_ROWS ? MW_INFEASIBLE : MW_UNBOUNDED,
                              answer, err);
}
