#include "core/prox/auto.h"

#include "core/prox/algebra.h"
#include "core/prox/band.h"
#include "core/prox/functions.h"
#include "core/prox/methods.h"
#include "core/prox/newton_form.h"
#include "core/prox/pieces.h"
#include "core/prox/swept.h"
#include "core/prox/variation.h"

/* What the terms of a deterministic problem are like. */
typedef struct {
    size_t rough, unchained;
    bool is_exact;       /* The prox of the rough terms is. */
    bool takes_shares;   /* And it allows a step for each entry. */
    bool has_proxes;     /* Every term has one. */
    bool is_swept;       /* Or else sweeps find it, on a graph that is not nearly a tree. */
    bool may_have_kinks; /* A user's function has both a gradient and a prox. */
    bool is_quadratic;   /* Every smooth term is. */
    size_t order;        /* Of ADMM's system, if a smooth term has a matrix; or 0. */
    bool has_lasso, has_chains, has_dense;
    bool has_huber; /* Where it is straight on all but a few rows, coordinate descent is slow. */
} Survey;

static bool is_not_smooth(const MwSummand *term, const void *apart)
{
    return term != apart && !mw_convex_is(term->f, MW_IS_SMOOTH);
}

/* The term `apart`, which may be NULL, does not count as rough. */
static bool survey(const MwConvexProblem *p, const MwSummand *apart, Survey *s, MwError *err)
{
    MwResolver r;
    bool ok = mw_resolver_init(&r, &p->terms, is_not_smooth, apart, p->shape, err);
    *s = (Survey){r.count, r.count - r.chained, .has_proxes = true, .is_quadratic = true};
    const MwSummand *variation = ok ? mw_swept_variation(&r, p->objective) : NULL;
    s->is_swept = variation && (!variation->map || variation->shape.n > 1.2 * p->shape.n);
    ok = ok && mw_resolver_slice(&r, err);
    s->is_exact = !s->unchained || r.is_sliced;
    s->takes_shares = mw_resolver_takes_shares(&r);
    mw_resolver_free(&r);
    size_t matrices = 0, order = p->shape.n;
    for (size_t k = 0; k < p->terms.count; k++) {
        const MwSummand *term = &p->terms.at[k];
        bool smooth = mw_convex_is(term->f, MW_IS_SMOOTH),
             lacks = mw_convex_is(term->f, MW_LACKS_PROX);
        s->has_proxes &= !lacks;
        s->may_have_kinks |= smooth && !lacks && mw_convex_is(term->f, MW_HAS_GUEST);
        s->is_quadratic &= !smooth || mw_summand_is_quadratic(term);
        s->has_lasso |= term->whole->kind == &mw_l1_kind;
        s->has_huber |= mw_convex_unshifted(term->f)->kind == &mw_huber_kind;
        s->has_chains |= mw_tv_is_chains(term->whole);
        s->has_dense |= term->whole->map && !term->whole->map->sparse;
        if (smooth && term->whole->map)
            order = matrices++ ? p->shape.n : mw_size_min(order, term->whole->map->rows);
    }
    s->order = matrices ? order : 0;
    return ok;
}

/* A prox has one step for all entries, and coordinate descent one for each. */
static bool needs_own_scales(const MwConvexProblem *p, const Survey *s, double ratio)
{
    return s->rough && p->matrix_term && mw_map_is_uneven(p->matrix_term->whole->map, ratio);
}

/* On a small problem the methods that end exactly cost nothing. */
static const MwMethod *choose_for_small(const MwConvexProblem *p, const Survey *s)
{
    if (mw_coordinate_fits(&p->terms) && !s->has_huber && !s->unchained &&
        (s->rough || !s->is_quadratic))
        return &mw_coordinate;
    if (s->has_proxes && (s->unchained || s->may_have_kinks || s->order))
        return &mw_admm;
    if (s->unchained)
        return &mw_vu_condat;
    return !s->rough && mw_problem_has(p, MW_HAS_GUEST) ? &mw_lbfgs : &mw_restarted_fista;
}

static const MwMethod *choose_for_large(const MwConvexProblem *p, const Survey *s)
{
    if (mw_coordinate_fits(&p->terms) && s->rough &&
        (s->has_lasso || !p->matrix_term ||
         needs_own_scales(p, s, mw_problem_is_sparse(p) ? 10 : 1e4)))
        return &mw_coordinate;
    if (s->rough && mw_dual_coordinate_fits(&p->terms, NULL))
        return &mw_dual_coordinate;
    if (s->unchained && mw_smo_fits(&p->terms))
        return &mw_smo;
    if (p->matrix_term && !mw_convex_is(p->matrix_term->f, MW_IS_SMOOTH))
        return &mw_newton;
    /* Plain least squares has no gap to prove it by, and one factorisation solves it outright. */
    bool is_plain = s->is_quadratic && !s->rough && s->order && mw_round_curvature(&p->terms) == 0;
    if (is_plain && s->order <= (s->has_dense ? 1000 : 300))
        return &mw_admm;
    if (s->order && !s->has_dense && mw_conjugate_gradient_fits(&p->terms))
        return &mw_conjugate_gradient;
    /* A prox that must be iterated pays where the gradient is the dearer part. */
    bool has_fair_prox =
        s->is_exact || ((s->order || !s->has_proxes) && mw_summands_rough_share(&p->terms) < 0.7);
    /* With sparse matrices, a step of ADMM costs as much as a dozen of these. */
    if (!has_fair_prox && !s->may_have_kinks && !s->has_dense && mw_problem_is_sparse(p))
        return &mw_vu_condat;
    if (!has_fair_prox || s->may_have_kinks || s->rough == p->terms.count)
        return choose_for_small(p, s);
    return s->rough ? &mw_spectral : &mw_lbfgs;
}

bool mw_auto_is_small(const MwConvexProblem *p)
{
    return mw_problem_work(p) < (mw_problem_has(p, MW_HAS_GUEST) ? 30 : 3000);
}

/* A factorisation runs at many times the rate of a product, which waits for memory. */
static double cost_of_factors(const MwMap *map, double order, double count)
{
    double reads = (double)mw_map_entries(map) * (map->sparse ? 5 : 1);
    return (map->sparse ? 0 : order / 20) + count * order * order * order / 60 / reads;
}

/* Whether there are matrices, and each is a narrow band, as differences are. The band of a
 * transpose is about as narrow if the matrix is square. */
static bool is_banded(const MwConvexProblem *p)
{
    size_t bands = 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        const MwMap *map = term->whole->map;
        if (map && !(mw_band_is_narrow(map->sparse) && map->cols <= 2 * map->rows))
            return false;
        bands += map != NULL;
    }
    return bands > 0;
}

/* The copies that it makes of the matrices come to about a hundred bytes an entry. */
static bool suits_interior(const MwConvexProblem *p, const Survey *s)
{
    return (s->rough || !s->is_quadratic) && !p->named && !mw_schedule_is_given(&p->step) &&
           mw_pieces_fit(&p->terms) && 400 * mw_problem_work(p) < (double)mw_memory_budget();
}

static bool suits_sweeps(const MwConvexProblem *p, const Survey *s)
{
    return s->is_swept && s->rough < p->terms.count && !s->may_have_kinks && !mw_auto_is_small(p);
}

static MwHeir choose_heir(const MwConvexProblem *p, const MwMethod *first, const Survey *s)
{
    /* The interior-point method bids by itself, and this heir serves where the steps end short. */
    if (first == &mw_spectral && suits_sweeps(p, s))
        return (MwHeir){&mw_restarted_fista, mw_restarted_fista_from, 1e5};
    if (first == &mw_spectral && mw_smo_fits(&p->terms))
        return (MwHeir){&mw_smo, mw_smo_from, 100};
    if (first == &mw_vu_condat && s->has_proxes && !p->named && !mw_schedule_is_given(&p->step))
        return (MwHeir){&mw_admm, mw_admm_from, 1500};
    if (first == &mw_spectral && s->rough == 1 && s->order && mw_pareto_misfit(p))
        return (MwHeir){&mw_pareto, mw_pareto_from, 200};
    bool may_lag =
        first == &mw_coordinate &&
        (s->has_huber || s->unchained || !(mw_auto_is_small(p) || needs_own_scales(p, s, 1e4)));
    if (first != &mw_lbfgs && first != &mw_spectral && first != &mw_dual_coordinate && !may_lag)
        return (MwHeir){0};
    const MwMap *map = p->matrix_term ? p->matrix_term->whole->map : NULL;
    double order = map ? (double)mw_size_min(map->rows, map->cols) : (double)s->order;
    bool is_narrow = p->shape.rows == p->shape.n && (is_banded(p) || (s->has_chains && !s->order));
    if (is_narrow && suits_interior(p, s) && (!map || s->has_chains))
        return (MwHeir){&mw_convex_interior, mw_convex_interior_from, 150};
    if (map && is_banded(p))
        return (MwHeir){&mw_newton, mw_newton_from, 60};
    bool splits = s->has_proxes && s->order && s->order <= (s->is_quadratic ? 3000 : 1000);
    if (splits && s->is_quadratic && !s->rough)
        return (MwHeir){&mw_admm, mw_admm_from, 4 + (map ? cost_of_factors(map, order, 1) : order)};
    if (map && mw_newton_squares(p))
        return (MwHeir){&mw_newton, mw_newton_from, 15 + cost_of_factors(map, order, 20)};
    if (map)
        return (MwHeir){&mw_newton, mw_newton_from,
                        fmin(first == &mw_dual_coordinate ? 4000 : 1000,
                             50 + 2 * cost_of_factors(map, order, 3))};
    bool is_tall = p->modelled_term && p->modelled_term->shape.n >= p->shape.n;
    if (is_tall && (first == &mw_spectral || s->has_huber)) {
        double models = 10 * cost_of_factors(p->modelled_term->map, (double)p->shape.n, 3);
        return (MwHeir){&mw_newton, mw_newton_from, fmin(1000, 60 + models)};
    }
    if (first != &mw_spectral && !(may_lag && (s->has_huber || s->unchained)))
        return (MwHeir){0};
    if (p->is_piecewise && s->order <= 1000 && 2 * mw_pieces_work(&p->terms) < mw_problem_work(p))
        return (MwHeir){&mw_convex_interior, mw_convex_interior_from, 30 + order / 4};
    if (first == &mw_spectral && splits && s->is_quadratic && mw_problem_is_tall(p))
        return (MwHeir){&mw_admm, mw_admm_from,
                        cost_of_factors(p->first_loss->map, order, 10) + 100 +
                            1000 * order / p->first_loss->shape.n};
    if (first == &mw_spectral && !s->is_exact && s->has_proxes)
        return (MwHeir){&mw_admm, mw_admm_from, 1200 + order / 2};
    bool has_shares = first == &mw_spectral && s->takes_shares && mw_secant_wants_shares(p);
    if (splits || (s->unchained && s->has_proxes && !has_shares))
        return (MwHeir){&mw_admm, mw_admm_from, (s->is_quadratic ? 200 : 500) + order / 4};
    return has_shares ? (MwHeir){0} : (MwHeir){&mw_restarted_fista, mw_restarted_fista_from, 600};
}

static const MwMethod *choose_deterministic(const MwConvexProblem *p, const Survey *s)
{
    if (mw_schedule_is_given(&p->step))
        return s->unchained           ? &mw_vu_condat
               : s->rough || p->named ? &mw_prox_gradient
                                      : &mw_gradient;
    if (p->named)
        return s->unchained ? &mw_vu_condat : &mw_restarted_fista;
    if (mw_denoise_fits(p, NULL))
        return &mw_denoise;
    bool is_long = p->shape.n >= 100 && p->shape.rows == p->shape.n;
    if (s->unchained && is_long && is_banded(p) && suits_interior(p, s))
        return &mw_convex_interior;
    if (suits_sweeps(p, s))
        return &mw_spectral;
    bool is_flat = s->is_quadratic && !s->order && mw_round_curvature(&p->terms) == 0;
    bool is_light = mw_auto_is_small(p) && !(s->has_chains && (is_long || is_flat));
    return is_light ? choose_for_small(p, s) : choose_for_large(p, s);
}

/* Whether its fits have a method that is far faster than any for the whole sum. */
static bool suits_pareto(const MwConvexProblem *p, bool *suits, MwError *err)
{
    const MwSummand *misfit = mw_schedule_is_given(&p->step) ? NULL : mw_pareto_misfit(p);
    Survey s;
    if (!(*suits = misfit != NULL))
        return true;
    if (!survey(p, misfit, &s, err))
        return false;
    *suits = misfit->map
                 ? s.is_exact
                 : mw_denoise_fits(p, misfit) || (s.rough && !mw_auto_is_small(p) &&
                                                  mw_dual_coordinate_fits(&p->terms, misfit));
    return true;
}

/* A mean of known cases is solved as the sum that it is, unless the user sets the steps. */
const MwMethod *mw_auto_choose(const MwConvexProblem *p, MwError *err)
{
    bool draws = mw_problem_has(p, MW_HAS_SAMPLER) ||
                 (mw_problem_has(p, MW_HAS_CASES) && mw_schedule_is_given(&p->step));
    Survey s;
    if (p->kind == &mw_iterate_kind || p->kind == &mw_trajectory_kind)
        return p->kind == &mw_iterate_kind ? &mw_general_scheme : &mw_heun;
    if (!p->minimizes)
        return draws || mw_schedule_is_given(&p->step) ? &mw_forward_backward : &mw_tseng;
    if (draws && p->constraint)
        return &mw_primal_dual;
    if (draws)
        return mw_convex_is(p->objective, MW_IS_SMOOTH) && !p->named ? &mw_sgd
                                                                     : &mw_stochastic_prox;
    bool by_fits;
    if (!suits_pareto(p, &by_fits, err))
        return NULL;
    if (by_fits)
        return &mw_pareto;
    return survey(p, NULL, &s, err) ? choose_deterministic(p, &s) : NULL;
}

bool mw_auto_name_heir(MwConvexProblem *p, const MwMethod *first, MwError *err)
{
    Survey s;
    if (!p->is_auto || p->is_stochastic || !p->minimizes)
        return true;
    if (!survey(p, NULL, &s, err))
        return false;
    p->is_piecewise = suits_interior(p, &s);
    bool is_conjugate = first == &mw_conjugate_gradient;
    p->heir = choose_heir(p, !is_conjugate ? first : s.rough ? &mw_spectral : &mw_lbfgs, &s);
    if (is_conjugate && (!p->heir.method || p->heir.method == &mw_restarted_fista))
        p->heir = (MwHeir){&mw_admm, mw_admm_from, 1e5}; /* It serves where the steps end short. */
    p->may_go_by_fits = (first == &mw_admm || first == &mw_vu_condat) && s.has_proxes &&
                        s.unchained && mw_pareto_misfit(p);
    bool meets_newton = first == &mw_newton || p->heir.method == &mw_newton;
    p->has_last_resort = meets_newton && s.has_proxes && !is_banded(p);
    return true;
}
