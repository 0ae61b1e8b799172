#include "core/lp/presolve.h"

#include <math.h>
#include <string.h>

#include "core/base/keep.h"
#include "core/base/memory.h"
#include "core/linalg/vector.h"
#include "core/lp/scaling.h"

enum { MOST_ROUNDS = 8 };

bool mw_layer_begin(MwPresolved *layer, MwSparse *a, MwError *err)
{
    const MwLp *lp = layer->lp = mw_lp_new(a, err);
    if (!lp || !(layer->x = mw_alloc(lp->rows + lp->cols, sizeof(double) + sizeof(uint32_t), err)))
        return false;
    layer->dual = layer->x + lp->cols;
    layer->origin = (uint32_t *)(layer->dual + lp->rows);
    return true;
}

void mw_presolved_release(MwPresolved *presolved)
{
    if (!presolved || --presolved->owners)
        return;
    mw_presolved_release(presolved->above);
    mw_lp_free(presolved->lp);
    mw_free(presolved->x);
    mw_free(presolved->scale);
    mw_free(presolved->notes);
    mw_free(presolved->twins);
    mw_free(presolved);
}

static bool add_layer(MwPresolved **last, const MwLp *from, MwError *err)
{
    MwPresolved *layer = mw_alloc(1, sizeof *layer, err);
    if (!layer)
        return false;
    *layer = (MwPresolved){
        .owners = 1, .above = *last, .from = from, .value_unit = *last ? (*last)->value_unit : 1};
    *last = layer;
    return true;
}

/* --- Scaling --- */

static double nearer_bound(double lower, double upper)
{
    return lower == 0 ? upper : upper == 0 ? lower : mw_lesser(fabs(lower), fabs(upper));
}

/* The rows' bounds, or else the variables', and the costs, become about 1 in size. */
static void scale_data(MwPresolved *layer)
{
    MwLp *lp = layer->lp;
    size_t m = lp->rows, n = lp->cols;
    double *rows = layer->scale, *columns = rows + m;
    for (size_t i = 0; i < m; i++)
        layer->dual[i] = rows[i] * nearer_bound(lp->row_lower[i], lp->row_upper[i]);
    for (size_t j = 0; j < n; j++) {
        layer->x[j] = nearer_bound(lp->lower[j], lp->upper[j]) / columns[j];
        lp->cost[j] *= columns[j];
    }
    double b = mw_typical_size(layer->dual, m, mw_typical_size(layer->x, n, 1));
    double c = mw_typical_size(lp->cost, n, 1);
    layer->value_unit *= b * c;
    mw_vector_scale(lp->cost, 1 / c, lp->cost, n);
    for (size_t i = 0; i < m; i++) {
        lp->row_lower[i] *= rows[i] / b;
        lp->row_upper[i] *= rows[i] / b;
        rows[i] *= c;
    }
    for (size_t j = 0; j < n; j++) {
        columns[j] *= b;
        lp->lower[j] /= columns[j];
        lp->upper[j] /= columns[j];
    }
}

static bool scale(MwPresolved *layer, MwError *err)
{
    MwLp *lp = layer->lp;
    if (!(layer->scale = mw_alloc(lp->rows + lp->cols, sizeof(double), err)) ||
        !mw_scale_to_balance(lp->a, layer->scale, err))
        return false;
    scale_data(layer);
    return true;
}

/* --- The rounds --- */

static bool prune(MwPresolved **last, const MwLp *from, bool reduces, MwError *err)
{
    return add_layer(last, from, err) && mw_layer_prune(*last, reduces, err);
}

/* A round costs a few passes over the matrix, so it must take out a fair share of the rows. */
static bool substitute(MwPresolved **last, MwError *err)
{
    for (size_t round = 0; round < MOST_ROUNDS && !(*last)->hopeless_side; round++) {
        const MwLp *lp = (*last)->lp;
        if (!add_layer(last, lp, err) || !mw_layer_substitute(*last, 1 + lp->rows / 40, err))
            return false;
        MwPresolved *layer = *last;
        if (!layer->lp) {
            *last = mw_presolved_share(layer->above);
            mw_presolved_release(layer);
            break;
        }
        if (!prune(last, layer->lp, true, err))
            return false;
    }
    return (*last)->scale || scale(*last, err);
}

MwPresolved *mw_presolve(const MwLp *lp, bool reduce, MwError *err)
{
    MwPresolved *last = NULL;
    bool ok =
        prune(&last, lp, reduce, err) && scale(last, err) && (!reduce || substitute(&last, err));
    return MW_KEEP_IF(ok, last, mw_presolved_release);
}

/* --- The way back --- */

static void spread_out(const MwPresolved *layer, size_t first, size_t count, const double *in,
                       double *out, size_t out_count)
{
    memset(out, 0, out_count * sizeof *out);
    for (size_t k = 0; k < count; k++)
        out[layer->origin[first + k]] = layer->scale ? layer->scale[first + k] * in[k] : in[k];
}

static void lift_x(const MwPresolved *layer, double share, double *x)
{
    for (; layer; layer = layer->above) {
        double *out = layer->above ? layer->above->x : x;
        spread_out(layer, layer->lp->rows, layer->lp->cols, layer->x, out, layer->from->cols);
        layer->complete_x(layer, share, out);
    }
}

/* Returns the first program. */
static const MwLp *lift_duals(const MwPresolved *layer, double share, double *dual)
{
    for (;; layer = layer->above) {
        double *out = layer->above ? layer->above->dual : dual;
        spread_out(layer, 0, layer->lp->rows, layer->dual, out, layer->from->rows);
        layer->complete_duals(layer, share, out);
        if (!layer->above)
            return layer->from;
    }
}

void mw_presolved_restore(const MwPresolved *presolved, MwLpAnswer *answer)
{
    lift_x(presolved, 1, answer->x);
    const MwLp *lp = lift_duals(presolved, 1, answer->dual);
    mw_vector_scale(answer->dual, mw_lp_sign(lp), answer->dual, lp->rows);
}

static const MwLp *first_program(const MwPresolved *layer)
{
    while (layer->above)
        layer = layer->above;
    return layer->from;
}

static bool offer(MwLpAnswer *answer, const MwLp *lp, MwStatus claim, double *ray, MwError *err)
{
    if (claim == MW_INFEASIBLE)
        mw_vector_scale(ray, -1, ray, lp->rows);
    bool ok = mw_lp_answer_offer(answer, lp, claim, ray, err);
    mw_free(ray);
    return ok;
}

bool mw_presolved_offer(const MwPresolved *presolved, MwStatus claim, MwLpAnswer *answer,
                        MwError *err)
{
    const MwLp *lp = first_program(presolved);
    double *ray = mw_alloc(claim == MW_INFEASIBLE ? lp->rows : lp->cols, sizeof *ray, err);
    if (!ray)
        return false;
    if (claim == MW_INFEASIBLE)
        lift_duals(presolved, 0, ray);
    else
        lift_x(presolved, 0, ray);
    return offer(answer, lp, claim, ray, err);
}

bool mw_presolved_offer_conflict(const MwPresolved *presolved, MwLpAnswer *answer, MwError *err)
{
    const MwPresolved *layer = presolved, *above = layer->above;
    if (!layer->hopeless_side)
        return true;
    double *ray = above ? above->dual : mw_alloc(layer->from->rows, sizeof *ray, err);
    if (!ray)
        return false;
    memset(ray, 0, layer->from->rows * sizeof *ray);
    ray[layer->hopeless_row] = layer->hopeless_side;
    layer->complete_duals(layer, 0, ray);
    return above ? mw_presolved_offer(above, MW_INFEASIBLE, answer, err)
                 : offer(answer, layer->from, MW_INFEASIBLE, ray, err);
}

MwOrigin mw_presolved_origin(const MwPresolved *presolved, bool is_row, size_t k)
{
    MwOrigin origin = {k, is_row ? presolved->value_unit : 1};
    for (const MwPresolved *layer = presolved; layer; layer = layer->above) {
        size_t t = is_row ? origin.index : layer->lp->rows + origin.index;
        if (layer->scale)
            origin.scale *= is_row ? 1 / layer->scale[t] : layer->scale[t];
        origin.index = layer->origin[t];
    }
    return origin;
}
