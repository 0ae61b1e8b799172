/* With g the chain and hₖ(Kₖ·) the other terms, the prox at v is x(y) = prox_{γg}(v − γΣKₖ'yₖ) for
 * the y that maximises the dual. That is found by forward–backward on the dual, accelerated and
 * restarted whenever the momentum points uphill. */
#include "core/prox/resolver.h"

#include <string.h>

#include "core/denoise/lattice.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/vector.h"
#include "core/prox/algebra.h"
#include "core/prox/functions.h"
#include "core/prox/prox_kernels.h"
#include "core/prox/sets.h"
#include "core/prox/slice.h"
#include "core/prox/swept.h"
#include "core/prox/uneven.h"
#include "core/prox/variation.h"

/* --- Chains --- */

/* In one dimension, the prox of a function on an interval that meets its domain is its own prox,
 * clipped. */
static bool is_clippable(const MwConvex *f)
{
    return f->kind == &mw_l1_kind || f->kind == &mw_huber_kind || f->kind == &mw_negentropy_kind;
}

static bool meets_domain(const MwConvex *box, const MwConvex *f)
{
    return f->kind != &mw_negentropy_kind ||
           mw_vector_min(box->b.data, box->b.rows * box->b.cols) > 0;
}

/* Whether the prox of `next` keeps every subgradient of `first`, by keeping the order of entries,
 * their signs or the direction. Then it can follow that of `first`. */
static bool follows(const MwConvex *first, const MwConvex *next)
{
    const MwConvexKind *a = first->kind, *b = next->kind;
    bool by_order = a == &mw_tv_kind || a == &mw_ordered_kind;
    bool by_sign =
        a == &mw_l1_kind || (a == &mw_box_kind && mw_convex_is(first, MW_IS_HOMOGENEOUS));
    if (b == &mw_l1_kind || b == &mw_l1_ball_kind)
        return by_order || by_sign;
    if (b == &mw_simplex_kind)
        return by_order;
    if (b == &mw_box_kind)
        return (by_order && !next->size) || (is_clippable(first) && meets_domain(next, first));
    if (b == &mw_fixed_kind)
        return a == &mw_l1_kind;
    if (b == &mw_group_kind)
        return by_sign;
    bool is_radial =
        b == &mw_l2_kind || (b == &mw_ball_kind && !next->size && next->a.data[0] == 0);
    return is_radial && mw_convex_is(first, MW_IS_HOMOGENEOUS);
}

/* Moves term k to a place in the chain. */
static void link_at(MwResolver *r, size_t k, size_t place)
{
    const MwSummand *term = r->terms[k];
    memmove(r->terms + place + 1, r->terms + place, (k - place) * sizeof(const MwSummand *));
    r->terms[place] = term;
    r->chained++;
}

static void link_if_fits(MwResolver *r, size_t k)
{
    const MwConvex *f = r->terms[k]->whole;
    size_t place = 0;
    while (place < r->chained && follows(r->terms[place]->whole, f))
        place++;
    for (size_t later = place; later < r->chained; later++)
        if (!follows(f, r->terms[later]->whole))
            return;
    link_at(r, k, place);
}

/* How much a term gains from heading the chain: a set is then met exactly, and a norm gives exact
 * zeros. It is 0 for a term that cannot. */
static int merit(const MwSummand *term)
{
    if (mw_summand_is_round(term) || (term->map && term->f->kind != &mw_sqdist_kind))
        return 0;
    if (mw_convex_is(term->f, MW_IS_SMOOTH))
        return 1;
    if (mw_convex_is(term->f, MW_IS_FINITE))
        return 2;
    return mw_convex_is(term->f, MW_IS_SET) ? 3 + mw_convex_is_bounded(term->f) : 5;
}

static void form_chain(MwResolver *r)
{
    size_t best = 0;
    for (size_t k = 1; k < r->count; k++)
        best = merit(r->terms[k]) > merit(r->terms[best]) ? k : best;
    if (r->count && merit(r->terms[best])) {
        link_at(r, best, 0);
        for (size_t k = 1; k < r->count; k++)
            if (!r->terms[k]->map)
                link_if_fits(r, k);
    }
    for (size_t k = r->chained; k < r->count; k++)
        if (mw_summand_is_round(r->terms[k]))
            link_at(r, k, 0);
}

bool mw_resolver_init(MwResolver *resolver, const MwSummands *terms, MwSummandTest *test,
                      const void *context, MwPoint shape, MwError *err)
{
    MwResolver *r = resolver;
    *r = (MwResolver){shape, .duals = terms->duals, .longest = terms->longest};
    if (!(r->terms = mw_alloc(terms->count, sizeof(const MwSummand *), err)))
        return false;
    for (size_t k = 0; k < terms->count; k++)
        if (!test || test(&terms->at[k], context))
            r->terms[r->count++] = &terms->at[k];
    form_chain(r);
    size_t iterating = r->count > r->chained ? 2 * (size_t)shape.n + 4 * r->longest + r->duals : 0;
    r->room = mw_buffer_new((r->count > 1 || iterating ? shape.n : 0) + iterating, err);
    return r->room != NULL;
}

static bool slice_by(MwResolver *r, size_t k, MwError *err)
{
    MwResolver others = {r->shape, .count = r->count - 1};
    if (!(others.terms = mw_duplicate(r->terms, r->count, sizeof(const MwSummand *), err)))
        return false;
    others.terms[k] = others.terms[others.count];
    others.terms[others.count] = r->terms[k];
    form_chain(&others);
    bool ok = others.chained < others.count ||
              mw_slice_cuts(&others, r->terms[k], r->room, &r->is_sliced, err);
    if (ok && r->is_sliced) {
        memcpy(r->terms, others.terms, r->count * sizeof(const MwSummand *));
        r->chained = others.chained;
    }
    mw_free(others.terms);
    return ok;
}

/* A chain holds at most one plane, so only the first two are tried. */
bool mw_resolver_slice(MwResolver *resolver, MwError *err)
{
    MwResolver *r = resolver;
    for (size_t k = 0, tries = 0; k < r->count && r->chained < r->count && !r->is_sliced; k++)
        if (mw_slice_is_plane(r->terms[k]) && tries++ < 2 && !slice_by(r, k, err))
            return false;
    return true;
}

bool mw_resolver_sweep(MwResolver *resolver, const MwConvex *objective, MwError *err)
{
    MwResolver *r = resolver;
    const MwSummand *first = mw_swept_variation(r, objective);
    if (!first)
        return true;
    r->chained = 0;
    for (size_t k = 0; k < r->count; k++)
        if (mw_swept_follows(r->terms[k], NULL))
            link_if_fits(r, k);
    for (size_t k = r->chained; k < r->count; k++)
        r->terms[k] = first++;
    if (!(r->graph = mw_swept_graph(objective, r->shape, err)))
        return false;
    size_t cols = mw_lattice_columns(r->graph);
    r->grid_rows = cols ? r->graph->nodes / cols : 0;
    return true;
}

void mw_resolver_free(MwResolver *resolver)
{
    mw_graph_release(resolver->graph);
    mw_free(resolver->terms);
    mw_buffer_release(resolver->room);
}

bool mw_resolver_chains(const MwResolver *resolver, const MwSummand *term)
{
    for (size_t k = 0; k < resolver->chained; k++)
        if (resolver->terms[k] == term)
            return true;
    return false;
}

/* Uneven steps keep the signs of entries, but neither their order nor a direction. */
bool mw_resolver_takes_shares(const MwResolver *resolver)
{
    const MwResolver *r = resolver;
    for (size_t k = 0; k < r->chained; k++)
        if (!(k + 1 < r->chained ? mw_uneven_is_entrywise : mw_uneven_knows)(r->terms[k]->whole))
            return false;
    return r->chained == r->count || r->is_sliced;
}

/* A box or a fixed value moves an entry. The two proxes in turn are still exact, but the function's
 * subgradient must then be that of the new place, and the box takes the difference. */
static bool share_duals(const MwSummand *term, const MwSummand *box, const double *p, double *duals,
                        MwError *err)
{
    const MwConvex *f = term->whole;
    double *own = duals + term->offset, *other = duals + box->offset;
    for (size_t i = 0; i < term->shape.n; i++) {
        double slope = copysign(1, p[i]);
        if (other[i] == 0 || (p[i] == 0 && f->kind == &mw_l1_kind))
            continue;
        if (f->kind != &mw_l1_kind && !mw_convex_grad(f, mw_point(p + i, 1), &slope, err))
            return false;
        other[i] += own[i] - term->scale * slope;
        own[i] = term->scale * slope;
    }
    return true;
}

static bool take_prox(const MwResolver *r, const MwSummand *term, const double *x, double gamma,
                      double *p, MwError *err)
{
    MwPoint at = mw_point_like(r->shape, x);
    gamma *= term->scale;
    return r->shares ? mw_uneven_prox(term->whole, at, gamma, r->shares, p, r->share_room, err)
                     : mw_convex_prox(term->whole, at, gamma, p, err);
}

static void find_subgradient(const MwResolver *r, const double *x, const double *p, double gamma,
                             double *y)
{
    for (size_t i = 0; i < r->shape.n; i++)
        y[i] = (x[i] - p[i]) * (1 / gamma);
    if (r->shares)
        mw_entrywise.run[MW_DIVIDE][MW_RUN_RUN](y, y, r->shares, r->shape.n);
}

bool mw_resolver_chain(const MwResolver *resolver, const double *x, double gamma, double *p,
                       double *duals, MwError *err)
{
    const MwResolver *r = resolver;
    if (!r->chained)
        memcpy(p, x, r->shape.n * sizeof *p);
    for (size_t k = 0; k < r->chained; k++) {
        const MwSummand *term = r->terms[k];
        double *out = (r->chained - k) % 2 ? p : r->room;
        if (!take_prox(r, term, x, gamma, out, err))
            return false;
        if (term->whole->kind == &mw_sqdist_kind)
            gamma /= 1 + gamma * term->scale;
        else if (duals && !term->map)
            find_subgradient(r, x, out, gamma, duals + term->offset);
        bool crosses = term->whole->kind == &mw_box_kind || term->whole->kind == &mw_fixed_kind;
        for (size_t before = 0; duals && crosses && before < k; before++)
            if (is_clippable(r->terms[before]->whole) &&
                !share_duals(r->terms[before], term, out, duals, err))
                return false;
        x = out;
    }
    return true;
}

/* --- The dual iteration --- */

typedef struct {
    const MwResolver *r;
    const double *x;
    double gamma;
    double *duals, *ahead; /* y, and y with its momentum. */
    double *moved, *spare, *image, *z, *room, *next;
    double squares, uphill; /* Of the last step. */
} Ascent;

static bool find_point(const Ascent *a, const double *y, double *p, MwError *err)
{
    const MwResolver *r = a->r;
    memcpy(a->moved, a->x, r->shape.n * sizeof *p);
    for (size_t k = r->chained; k < r->count; k++)
        mw_summand_pull_back(r->terms[k], -a->gamma, y + r->terms[k]->offset, a->moved, r->shape.n,
                             a->spare);
    return mw_resolver_chain(r, a->moved, a->gamma, p, a->duals, err);
}

static bool ascend(Ascent *a, const MwSummand *term, const double *p, double momentum, MwError *err)
{
    double norm, *y = a->duals + term->offset, *ahead = a->ahead + term->offset;
    if (!mw_summand_norm(term, &norm, err))
        return false;
    double reach = a->gamma * (double)(a->r->count - a->r->chained) * norm;
    memcpy(a->next, ahead, term->shape.n * sizeof *y);
    if (!mw_summand_ascend(term, mw_summand_image(term, p, a->image).at, reach * norm, a->next,
                           a->z, a->room, err))
        return false;
    double squares = 0, uphill = 0;
    for (size_t i = 0; i < term->shape.n; i++) {
        double step = (a->next[i] - ahead[i]) * reach, move = a->next[i] - y[i];
        squares += step * step;
        uphill -= step * move * reach;
        y[i] = a->next[i];
        ahead[i] = y[i] + momentum * move;
    }
    a->squares += squares;
    a->uphill += uphill;
    return true;
}

static bool iterate(Ascent *a, double *p, MwEffort *effort, MwError *err)
{
    const MwResolver *r = a->r;
    bool accelerates = true;
    for (size_t k = 0; k < r->count; k++)
        accelerates = accelerates && !mw_convex_is(r->terms[k]->f, MW_IS_OPERATOR);
    double size = mw_vector_norm2(a->x, r->shape.n), best = INFINITY, run = 0;
    for (size_t step = 0, best_at = 0; step < effort->steps; step++) {
        if (!find_point(a, a->ahead, p, err))
            return false;
        a->squares = a->uphill = 0;
        effort->made++;
        for (size_t k = r->chained; k < r->count; k++)
            if (!ascend(a, r->terms[k], p, accelerates ? run / (run + 3) : 0, err))
                return false;
        run = a->uphill > 0 ? 0 : run + 1;
        if (run == 0)
            memcpy(a->ahead, a->duals, r->duals * sizeof *a->ahead);
        double length = size + mw_vector_norm2(p, r->shape.n);
        effort->reached = a->squares == 0 ? 0 : sqrt(a->squares) / length;
        best_at = effort->reached < best ? step : best_at;
        best = fmin(best, effort->reached);
        bool at_rounding = best < 1e-11 && step > 2 * best_at + 20 + effort->least_steps;
        if (effort->reached <= effort->tolerance || isnan(effort->reached) || at_rounding)
            break;
    }
    return find_point(a, a->duals, p, err);
}

bool mw_resolver_prox(const MwResolver *resolver, const double *x, double gamma, double *p,
                      double *duals, MwEffort *effort, MwError *err)
{
    const MwResolver *r = resolver;
    effort->reached = 0;
    effort->made = 0;
    if (r->chained == r->count)
        return mw_resolver_chain(r, x, gamma, p, duals, err);
    if (r->graph)
        return mw_swept_prox(r, x, gamma, p, duals, effort, err);
    size_t n = r->shape.n, m = r->longest;
    if (r->is_sliced)
        return mw_slice_prox(r, x, gamma, p, duals, r->room + n, err);
    double *room = r->room + n, *images = room + 2 * n;
    Ascent a = {r,
                x,
                gamma,
                duals,
                .ahead = images + 4 * m,
                .moved = room,
                .spare = room + n,
                .image = images,
                .z = images + m,
                .room = images + 2 * m,
                .next = images + 3 * m};
    memcpy(a.ahead, duals, r->duals * sizeof *duals);
    return iterate(&a, p, effort, err);
}
