#include "core/prox/summands.h"

#include "core/base/interrupt.h"
#include "core/prox/algebra.h"
#include "core/prox/functions.h"
#include "core/prox/prox_kernels.h"

static bool add_one(MwSummands *terms, const MwConvex *f, double scale, MwPoint shape,
                    MwTermSide side, MwError *err)
{
    if (!MW_RESERVE(terms->at, terms->capacity, terms->count + 1, err))
        return false;
    MwSummand term = {mw_convex_share(f), f, NULL, scale, side, shape, terms->duals};
    if (f->kind == &mw_compose_kind) {
        term.f = f->parts[0];
        term.map = f->map;
        term.shape = mw_point(NULL, f->map->rows);
    }
    terms->at[terms->count++] = term;
    terms->duals += term.shape.n;
    terms->longest = mw_size_max(terms->longest, term.shape.n);
    return true;
}

bool mw_summands_add(MwSummands *terms, const MwConvex *f, double scale, MwPoint shape,
                     MwTermSide side, MwSides sides, bool keep_means, MwError *err)
{
    MwConvex *pieces = NULL;
    terms->longest = mw_size_max(terms->longest, shape.n);
    side = sides.of ? sides.of(sides.context, f, side) : side;
    if (!mw_interrupt_check(err) || (f->kind->open && !f->kind->open(f, shape, &pieces, err)))
        return false;
    if (pieces) {
        bool ok = mw_summands_add(terms, pieces, scale, shape, side, sides, keep_means, err);
        mw_convex_release(pieces);
        return ok;
    }
    if (f->kind != &mw_sum_kind && (f->kind != &mw_mean_kind || keep_means))
        return add_one(terms, f, scale, shape, side, err);
    for (size_t k = 0; k < f->count; k++)
        if (!mw_summands_add(terms, f->parts[k], scale * f->a.data[k], shape, side, sides,
                             keep_means, err))
            return false;
    return true;
}

void mw_summands_free(MwSummands *terms)
{
    for (size_t k = 0; k < terms->count; k++)
        mw_convex_release(terms->at[k].whole);
    mw_free(terms->at);
    *terms = (MwSummands){0};
}

/* A user's function is taken to cost as much as a small matrix. */
static double nanoseconds_of(const MwSummand *term)
{
    const MwMap *map = term->whole->map;
    double each = mw_convex_is(term->f, MW_HAS_GUEST) ? 100 : 5;
    return 100 + each * term->shape.n +
           (map ? (map->sparse ? 2 : 0.4) * (double)mw_map_entries(map) : 0);
}

double mw_summands_nanoseconds(const MwSummands *terms)
{
    double all = 0;
    for (size_t k = 0; k < terms->count; k++)
        all += nanoseconds_of(&terms->at[k]);
    return all;
}

double mw_summands_rough_share(const MwSummands *terms)
{
    double rough = 0;
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        rough += mw_convex_is(term->f, MW_IS_SMOOTH) ? 0 : nanoseconds_of(term);
    return rough / mw_summands_nanoseconds(terms);
}

MwPoint mw_summand_image(const MwSummand *term, const double *x, double *room)
{
    if (term->map)
        mw_map_times(term->map, x, room);
    return mw_point_like(term->shape, term->map ? room : x);
}

void mw_summand_pull_back(const MwSummand *term, double a, const double *y, double *x, size_t n,
                          double *room)
{
    if (term->map)
        mw_map_transposed_times(term->map, y, room);
    mw_proximal.mix(x, 1, x, a, term->map ? room : y, n);
}

bool mw_summand_norm(const MwSummand *term, double *norm, MwError *err)
{
    *norm = 1;
    if (term->map && !mw_map_norm(term->map, norm, err))
        return false;
    *norm = *norm > 0 ? *norm : 1;
    return true;
}

bool mw_summand_ascend(const MwSummand *term, const double *image, double gamma, double *y,
                       double *z, double *room, MwError *err)
{
    size_t m = term->shape.n;
    mw_proximal.mix(room, 1, image, gamma, y, m);
    if (!mw_convex_prox(term->f, mw_point_like(term->shape, room), gamma * term->scale, z, err))
        return false;
    for (size_t i = 0; i < m; i++)
        y[i] = (room[i] - z[i]) * (1 / gamma);
    return mw_interrupt_check(err);
}

/* --- Sorts of terms --- */

/* Adding ½‖x − y‖² or c'x to any function only moves the point and shortens the step. */
bool mw_summand_is_round(const MwSummand *term)
{
    return term->whole->kind == &mw_sqdist_kind || term->whole->kind == &mw_linear_kind;
}

bool mw_summand_is_quadratic(const MwSummand *term)
{
    const MwConvexKind *kind = term->f->kind;
    return kind == &mw_sqdist_kind || kind == &mw_linear_kind ||
           term->whole->kind == &mw_quadratic_kind;
}

/* A user's function that went backward may have kinks, whatever its gradient says. */
bool mw_summand_is_rough(const MwSummand *term, MW_UNUSED const void *context)
{
    if (mw_convex_is(term->f, MW_LACKS_PROX))
        return false;
    return !mw_convex_is(term->f, MW_IS_SMOOTH) ||
           (mw_convex_is(term->f, MW_HAS_GUEST) && term->side == MW_BACKWARD);
}

double mw_round_curvature(const MwSummands *terms)
{
    double curvature = 0;
    for (size_t k = 0; k < terms->count; k++)
        curvature += terms->at[k].whole->kind == &mw_sqdist_kind ? terms->at[k].scale : 0;
    return curvature;
}

static void add_pulls(const MwSummands *terms, double curvature, double *centre, size_t n)
{
    for (size_t k = 0; k < terms->count; k++) {
        const MwSummand *term = &terms->at[k];
        if (!mw_summand_is_round(term))
            continue;
        double share = (term->f->kind == &mw_linear_kind ? -term->scale : term->scale) / curvature;
        for (size_t v = 0; v < n; v++)
            centre[v] += share * mw_data_at(term->f->a, v);
    }
}

void mw_round_centre(const MwSummands *terms, double *centre, size_t n)
{
    add_pulls(terms, mw_round_curvature(terms), centre, n);
}

void mw_round_pull(const MwSummands *terms, double *pull, size_t n)
{
    add_pulls(terms, 1, pull, n);
}
