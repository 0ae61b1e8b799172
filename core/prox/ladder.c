/* Multigrid is not quite linear, so each direction is made conjugate to the last one outright
 * (Notay's flexible conjugate gradients). H is formed only for the preconditioners. Products go by
 * its parts, since the sum may round a small α away. */
#include "core/prox/ladder.h"

#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/denoise/multigrid.h"
#include "core/linalg/entrywise.h"
#include "core/linalg/vector.h"
#include "core/lp/newton.h"
#include "core/prox/band.h"
#include "core/prox/prox_kernels.h"

enum { LAP = 6 }; /* The steps between reviews. */

struct MwLadder {
    size_t owners;
    MwHessian hessian;
    double *inverse, *scale; /* 1 over the diagonal, and its root. */
    double *z, *room;
    double product_nanoseconds;

    /* Made on request. The factors are those of H scaled to a diagonal of ones. */
    bool is_examined, is_narrow, is_laplacian;
    MwSparse *h; /* NULL where it would not stay sparse. */
    MwMultigrid *grid;
    MwNewton factors;
    double factor_nanoseconds;
    enum { UNFACTORED, FACTORED, UNUSABLE } state;
};

MwLadder *mw_ladder_share(MwLadder *ladder)
{
    ladder->owners++;
    return ladder;
}

void mw_ladder_release(MwLadder *ladder)
{
    if (!ladder || --ladder->owners)
        return;
    if (ladder->factors.system)
        ladder->factors.free(ladder->factors.system);
    mw_multigrid_free(ladder->grid);
    mw_sparse_release(ladder->h);
    mw_free((void *)ladder->hessian.parts);
    mw_free(ladder->inverse);
    mw_free(ladder);
}

MwLadder *mw_ladder_new(const MwHessian *h, MwError *err)
{
    MwLadder *l = mw_alloc(1, sizeof *l, err);
    if (!l)
        return NULL;
    *l = (MwLadder){1, .hessian = *h};
    if (!(l->hessian.parts = mw_duplicate(h->parts, h->count, sizeof *h->parts, err)) ||
        !(l->inverse = mw_alloc_aligned(3 * h->n + mw_hessian_room(h), sizeof(double), err)))
        return MW_KEEP_IF(false, l, mw_ladder_release);
    l->product_nanoseconds = (double)h->n;
    for (const MwHessianPart *part = h->parts; part < h->parts + h->count; part++)
        l->product_nanoseconds +=
            (part->is_symmetric ? 0.8 : 1.6) * (double)mw_map_entries(part->map);
    l->scale = l->inverse + h->n;
    l->z = l->scale + h->n;
    l->room = l->z + h->n;
    mw_hessian_diagonal(h, l->inverse);
    for (size_t j = 0; j < h->n; j++)
        l->inverse[j] = l->inverse[j] > 1e-300 ? 1 / l->inverse[j] : 1;
    return l;
}

/* --- The rungs --- */

static bool examine(MwLadder *l, MwError *err)
{
    bool stays_sparse = !l->is_examined;
    for (size_t k = 0; stays_sparse && k < l->hessian.count; k++)
        if (!mw_hessian_stays_sparse(l->hessian.parts[k], &stays_sparse, err))
            return false;
    if (stays_sparse) {
        if (!(l->h = mw_hessian_form(&l->hessian, err)))
            return false;
        l->is_narrow = mw_band_is_narrow(l->h);
        l->is_laplacian = mw_grounded_fits(l->h);
    }
    l->is_examined = true;
    return true;
}

static bool plan_factors(MwLadder *l, MwError *err)
{
    if (l->factors.system)
        return true;
    MwSparse *unit = mw_sparse_copy(l->h, err);
    MwSparse *none = unit ? mw_sparse_new(unit->rows, 0, 0, err) : NULL;
    for (size_t j = 0; j < l->hessian.n; j++)
        l->scale[j] = sqrt(l->inverse[j]);
    for (size_t j = 0; none && j < unit->cols; j++)
        for (size_t k = unit->start[j]; k < unit->start[j + 1]; k++)
            unit->value[k] = unit->value[k] * l->scale[j] * l->scale[unit->row[k]];
    bool ok = none && mw_newton_new(none, unit, mw_memory_budget() / 64, &l->factors,
                                    &l->factor_nanoseconds, err);
    mw_sparse_release(none);
    mw_sparse_release(unit);
    return ok;
}

static bool factorise(MwLadder *l, MwError *err)
{
    bool regular;
    if (l->state != UNFACTORED)
        return true;
    memset(l->room, 0, l->hessian.n * sizeof *l->room);
    if (!l->factors.factor(l->factors.system, l->room, &regular, err))
        return false;
    l->state = regular ? FACTORED : UNUSABLE;
    return true;
}

static void step_up(MwClimb *c, MwRung rung)
{
    *c = (MwClimb){rung, .spent = c->spent};
}

static double nanoseconds_of_step(const MwLadder *l, MwRung rung)
{
    return (rung == MW_BY_MULTIGRID ? 5 : 1) * l->product_nanoseconds;
}

/* Steps up to the factors, if they cost at most this many nanoseconds. */
static bool take_factors(MwLadder *l, MwClimb *c, double most, MwError *err)
{
    if (!plan_factors(l, err))
        return false;
    if (!(l->factor_nanoseconds <= most))
        return true;
    if (!factorise(l, err))
        return false;
    if (l->state == FACTORED)
        step_up(c, MW_BY_FACTORS);
    return true;
}

/* Forming H costs about as much as 20 plain steps, multigrid 100, and an order for the factors 200,
 * or half of that in a band. `ahead` is the steps that four more digits would take at this pace.
 * The factors are made once those would cost more, and the steps behind a tenth as much. */
static bool review(MwLadder *l, MwClimb *c, MwError *err)
{
    double pace = c->laps[0] / c->laps[1];
    double ahead = pace < 1 ? LAP * log(1e-8) / log(pace) : INFINITY;
    if (c->stays || c->rung == MW_BY_FACTORS || c->steps < 2 * LAP || ahead + (double)c->steps < 50)
        return true;
    if (!examine(l, err))
        return false;
    if ((c->stays = !l->h))
        return true;
    if (c->rung == MW_BY_DIAGONAL && l->is_laplacian && !l->is_narrow) {
        if (!l->grid && !(l->grid = mw_multigrid_of_matrix(l->h, err)))
            return false;
        step_up(c, MW_BY_MULTIGRID);
        return true;
    }
    bool is_slow = l->is_narrow || (c->steps >= 8 * LAP && ahead + (double)c->steps > 300);
    double worth = fmin(ahead * nanoseconds_of_step(l, c->rung), 10 * c->spent);
    return !is_slow || take_factors(l, c, l->is_narrow ? DBL_MAX : worth, err);
}

static void multiply(double *z, const double *a, const double *b, size_t n)
{
    mw_entrywise.run[MW_MULTIPLY][MW_RUN_RUN](z, a, b, n);
}

static bool precondition(MwLadder *l, MwRung rung, const double *r, MwError *err)
{
    size_t n = l->hessian.n;
    if (rung == MW_BY_MULTIGRID)
        mw_multigrid_cycle(l->grid, r, l->z);
    else
        multiply(l->z, rung == MW_BY_FACTORS ? l->scale : l->inverse, r, n);
    if (rung != MW_BY_FACTORS)
        return mw_interrupt_check(err);
    bool ok = l->factors.solve(l->factors.system, l->z, err);
    multiply(l->z, l->scale, l->z, n);
    return ok;
}

/* --- Steps --- */

bool mw_ladder_step(MwLadder *ladder, MwClimb *climb, MwGradients *cg, double *image, MwError *err)
{
    MwLadder *l = ladder;
    MwClimb *c = climb;
    size_t n = cg->n;
    if ((c->steps % LAP == 0 && !review(l, c, err)) || !precondition(l, c->rung, cg->r, err))
        return false;
    if (c->curve > 0)
        mw_proximal.mix(cg->d, 1, l->z, -mw_vector_dot(l->z, image, n) / c->curve, cg->d, n);
    else
        memcpy(cg->d, l->z, n * sizeof *l->z);
    mw_hessian_times(&l->hessian, cg->d, image, l->room);
    cg->size = mw_vector_dot(cg->d, cg->r, n);
    bool moved = mw_gradients_move(cg, image);
    c->curve = moved ? cg->curve : 0;
    c->length = moved ? cg->size / cg->curve : 0;
    c->gain = c->length * cg->size / 2;
    if (c->steps++ % LAP == 0) {
        c->laps[1] = c->laps[0];
        c->laps[0] = 0;
    }
    c->laps[0] += c->gain;
    c->spent += nanoseconds_of_step(l, c->rung);
    return true;
}

/* A solve is seldom the only one. The factors of a mesh that is not large cost a few solves by
 * multigrid, and make the later ones cheap. They pay once the parts far outweigh α. */
static bool take_cheap_factors(MwLadder *l, MwClimb *c, MwError *err)
{
    enum { MOST_UNKNOWNS = 60000, MOST_ENTRIES = 300000 };
    size_t n = l->hessian.n;
    if (n > MOST_UNKNOWNS || 10 * l->hessian.alpha * mw_vector_sum(l->inverse, n) > (double)n)
        return true;
    if (!examine(l, err))
        return false;
    size_t entries = l->h ? mw_sparse_count(l->h) : SIZE_MAX;
    return entries > MOST_ENTRIES || take_factors(l, c, 500 * (double)entries, err);
}

static bool loses_alpha(const MwLadder *l)
{
    return l->hessian.alpha > 0 &&
           l->hessian.alpha * mw_vector_min(l->inverse, l->hessian.n) < 1e-17;
}

/* The right-hand side is brought to a size of 1, so that its squares stay in range. Without α there
 * may be no solution, so nothing more is tried once a rung is over. */
static bool solve(MwLadder *ladder, MwClimb *climb, double *x, double tolerance, double *room,
                  MwError *err)
{
    size_t n = ladder->hessian.n;
    double size = mw_vector_norm_inf(x, n);
    if (size == 0)
        return true;
    MwGradients cg = {n, x, room, .d = room + n};
    double alpha = ladder->hessian.alpha;
    mw_entrywise.run[MW_DIVIDE][MW_RUN_ONE](cg.r, x, &size, n);
    mw_gradients_start(&cg);
    double goal = tolerance * tolerance * mw_proximal.weighted_dot(ladder->inverse, cg.r, cg.r, n);
    for (size_t k = 0; k < 10 * n + 100; k++) {
        if (!mw_ladder_step(ladder, climb, &cg, room + 2 * n, err))
            return false;
        bool is_over = mw_climb_is_over(climb);
        if ((is_over && (climb->rung == MW_BY_DIAGONAL || alpha == 0)) ||
            !(mw_proximal.weighted_dot(ladder->inverse, cg.r, cg.r, n) > goal))
            break;
        if (is_over) /* The diagonal is slow, but has lost no digits. */
            *climb = (MwClimb){.stays = true, .spent = climb->spent};
    }
    mw_vector_scale(x, size, x, n);
    return true;
}

bool mw_ladder_solve(MwLadder *ladder, double *x, double tolerance, double *room, MwError *err)
{
    MwClimb climb = {.stays = tolerance > 1e-6 || loses_alpha(ladder)};
    bool seeks_factors =
        !climb.stays && ladder->hessian.alpha > 0 && mw_vector_norm_inf(x, ladder->hessian.n) != 0;
    return (!seeks_factors || take_cheap_factors(ladder, &climb, err)) &&
           solve(ladder, &climb, x, tolerance, room, err);
}

bool mw_ladder_solve_once(const MwHessian *h, double *x, double tolerance, double *nanoseconds,
                          MwError *err)
{
    MwLadder *l = mw_ladder_new(h, err);
    double *room = l ? mw_buffer_new(3 * h->n, err) : NULL;
    MwClimb climb = {.stays = room && loses_alpha(l)};
    bool ok = room && solve(l, &climb, x, tolerance, room, err);
    if (ok)
        *nanoseconds += climb.spent + (l->state == FACTORED ? l->factor_nanoseconds : 0) +
                        l->product_nanoseconds *
                            ((l->h ? 20 : 0) + (l->grid ? 100 : 0) + (l->factors.system ? 200 : 0));
    mw_buffer_release(room);
    mw_ladder_release(l);
    return ok;
}

bool mw_ladder_is_flat(MwLadder *ladder, const MwClimb *climb, const double *d)
{
    size_t n = ladder->hessian.n;
    mw_entrywise.run[MW_DIVIDE][MW_RUN_RUN](ladder->z, d, ladder->inverse, n);
    return climb->curve < 1e-9 * mw_vector_dot(d, ladder->z, n);
}

/* d less a solution of Hx = Hd, twice over, is null to nearly all digits. */
bool mw_ladder_keep_null_part(MwLadder *ladder, double *d, MwError *err)
{
    size_t n = ladder->hessian.n;
    double *x = mw_buffer_new(4 * n, err), length = mw_vector_norm2(d, n);
    bool ok = x != NULL;
    for (int round = 0; ok && round < 2 && mw_vector_norm2(d, n) > length / 2; round++) {
        mw_hessian_times(&ladder->hessian, d, x, ladder->room);
        if ((ok = mw_ladder_solve(ladder, x, 1e-7, x + n, err)))
            mw_vector_axpy(d, -1, x, n);
    }
    mw_buffer_release(x);
    return ok;
}
