/* Splittings for f(x) + g(x) + Σ hₖ(Kₖx), where g is a chain of exact proxes.
 *
 * Vũ–Condat     x⁺ = prox_{τg}(x − τ(∇f(x) + ΣKₖ'yₖ)), yₖ ← prox_{σₖhₖ*}(yₖ + σₖKₖ(2x⁺ − x)).
 *               It converges when τ(L/2 + Σσₖ‖Kₖ‖²) < 1. Chambolle–Pock is the case f = 0.
 * Douglas–Rachford   x = prox_{γg}(z), z ← z + prox_{γ(rest)}(2x − z) − x, for any γ > 0.
 * ADMM          x minimises the quadratic terms plus Σ ρₖ/2 ‖Kₖx − zₖ + yₖ/ρₖ‖², where g has K = I;
 *               then zₖ = prox_{hₖ/ρₖ}(Kₖx + yₖ/ρₖ) and yₖ ← yₖ + ρₖ(Kₖx − zₖ), for any ρ > 0.
 *
 * Default steps are balanced between the primal and the dual at ever rarer reviews. */
#include <string.h>

#include "core/base/clamp.h"
#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/linalg/product.h"
#include "core/linalg/vector.h"
#include "core/prox/functions.h"
#include "core/prox/methods.h"
#include "core/prox/prox_kernels.h"
#include "core/prox/relay.h"
#include "core/prox/room.h"
#include "core/prox/stiffness.h"
#include "core/prox/system.h"

enum { TALL_LAP = 32 }; /* The steps between readings of a tall loss, and between its tests. */

typedef struct Splitting Splitting;

struct Splitting {
    const MwConvexProblem *p;
    bool (*move)(Splitting *s, MwError *err); /* Writes `next`. */
    size_t n, steps;
    size_t review, reviewed; /* The steps of the next review and of the last. */
    MwPatience patience;
    MwRelay relay;
    bool is_behind; /* So the relay has found. */
    double gamma, t, limit;
    double weight, first_weight; /* Σσ‖K‖², 1/γ or ρ. */
    double stiffness;
    bool adapts, diverged;
    bool is_tall;     /* ADMM reads the first loss by its Gram matrix. */
    MwSystem *system; /* ADMM's, for the present ρ; NULL until it is needed. */

    size_t shown; /* The entry of x that `working` is about. */
    MwWorking working;

    MwRoom room;
    union {
        struct {
            double *x, *next, *w, *v, *g, *spare, *pull; /* `pull` is the chain's y. */
            double *duals, *z; /* For Vũ–Condat, z has the duals of the last review. */
            double *image, *y, *near, *work;
            double *rho;                 /* The chain's first. */
            double *anchor_z, *anchor_y; /* The blocks at the last review, with the chain last. */
            double *base,
                *base_slope; /* Where a tall loss's rows were last read, and its gradient there. */
        };
        double *vectors[18];
    };
    MwConvexAnswer answer;
};

static void release(void *state)
{
    Splitting *s = state;
    mw_system_free(s->system);
    mw_free(s->room.block);
    mw_free(s);
}

static void *clone(const void *state, MwError *err)
{
    Splitting *s = mw_duplicate(state, 1, sizeof *s, err);
    if (!s)
        return NULL;
    s->system = NULL;
    return MW_KEEP_IF(mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err), s, release);
}

static bool is_review(const Splitting *s)
{
    return s->adapts && s->steps + 1 == s->review;
}

/* Moves the weight halfway, in proportion, to the ratio of how far the duals and x have gone. */
static void balance(Splitting *s, double dual_move, double primal_move)
{
    double ratio = dual_move / primal_move;
    if (ratio > 0 && isfinite(ratio))
        s->weight =
            mw_within(sqrt(s->weight) * sqrt(mw_within(ratio, s->weight / 100, s->weight * 100)),
                      1e-8 * s->first_weight, 1e8 * s->first_weight);
}

static bool add_gradient(Splitting *s, const MwSummand *term, const double *x, MwError *err)
{
    if (!mw_convex_grad(term->f, mw_summand_image(term, x, s->image), s->y, err))
        return false;
    mw_summand_pull_back(term, term->scale, s->y, s->g, s->n, s->spare);
    return true;
}

/* --- Vũ–Condat and Chambolle–Pock: w is x at the last review, and `pull` the last gradient. --- */

static bool find_gradient(Splitting *s, MwError *err)
{
    const MwSummands *terms = &s->p->terms;
    memset(s->g, 0, s->n * sizeof *s->g);
    for (size_t k = 0; k < terms->count; k++)
        if (terms->at[k].side == MW_FORWARD && !add_gradient(s, &terms->at[k], s->x, err))
            return false;
    if (s->adapts && mw_problem_has(s->p, MW_HAS_GUEST)) {
        /* The stiffness of a user's function was only estimated, and is raised where it is seen. */
        double move = mw_point_distance(s->x, s->next, s->n, s->spare);
        if (s->steps && move > 1e-9 * mw_vector_norm2(s->x, s->n))
            s->stiffness =
                fmax(s->stiffness, mw_point_distance(s->g, s->pull, s->n, s->spare) / move);
        memcpy(s->pull, s->g, s->n * sizeof *s->g);
    }
    return true;
}

/* The pace of x and the duals, in the method's own norm, stands for their error. */
static void review_primal_dual(Splitting *s, double dual_move)
{
    double move = mw_point_distance(s->next, s->w, s->n, s->spare);
    double steps = (double)(s->review - s->reviewed), root = sqrt(s->weight);
    s->is_behind = mw_relay_is_due(&s->relay, &s->p->heir, steps,
                                   hypot(root * move, dual_move / root) / steps);
    balance(s, dual_move, move);
    memcpy(s->w, s->next, s->n * sizeof *s->w);
    memcpy(s->z, s->duals, s->p->terms.duals * sizeof *s->z);
}

static bool move_primal_dual(Splitting *s, MwError *err)
{
    const MwResolver *r = &s->p->backward;
    double count = (double)(r->count - r->chained), squares = 0;
    if (!find_gradient(s, err))
        return false;
    if (s->adapts)
        s->gamma = 0.99 / (s->stiffness / (count > 0 ? 1.8 : 1) + s->weight);
    else
        s->weight = fmax(0.99 / s->gamma - s->stiffness / 2, 0.01 / s->gamma);
    for (size_t k = r->chained; k < r->count; k++)
        mw_summand_pull_back(r->terms[k], 1, s->duals + r->terms[k]->offset, s->g, s->n, s->spare);
    mw_proximal.mix(s->v, 1, s->x, -s->gamma, s->g, s->n);
    if (!mw_resolver_chain(r, s->v, s->gamma, s->next, s->duals, err))
        return false;
    size_t i = s->shown;
    s->working = (MwWorking){"x[{point}] ← prox({} − {}·{}) = {}",
                             {(double)i, s->x[i], s->gamma, s->g[i], s->next[i]}};
    mw_proximal.mix(s->v, 2, s->next, -1, s->x, s->n);
    for (size_t k = r->chained; k < r->count; k++) {
        const MwSummand *term = r->terms[k];
        double norm, *y = s->duals + term->offset, before = y[0];
        if (!mw_summand_norm(term, &norm, err) ||
            !mw_summand_ascend(term, mw_summand_image(term, s->v, s->image).at,
                               count * norm * norm / s->weight, y, s->near, s->work, err))
            return false;
        s->working.text = "x[{point}] ← prox({} − {}·{}) = {}, y[1]: {} → {}";
        s->working.numbers[5] = before;
        s->working.numbers[6] = y[0];
        if (is_review(s))
            squares +=
                count *
                pow(norm * mw_point_distance(y, s->z + term->offset, term->shape.n, s->work), 2);
    }
    if (is_review(s))
        review_primal_dual(s, sqrt(squares));
    return true;
}

/* --- Douglas–Rachford: w is z, and x = prox(z). --- */

static MwEffort effort_now(const Splitting *s)
{
    double steps = (double)s->steps + 1;
    return (MwEffort){.tolerance = fmax(1e-15, 1e-4 / pow(steps, 4)), .steps = 1000};
}

/* A new γ keeps x and its subgradient (z − x)/γ. `pull` and z have both from the last review. */
static void review_reflections(Splitting *s)
{
    mw_proximal.mix(s->g, s->weight, s->w, -s->weight, s->next, s->n);
    balance(s, mw_point_distance(s->g, s->pull, s->n, s->spare),
            mw_point_distance(s->next, s->z, s->n, s->spare));
    memcpy(s->pull, s->g, s->n * sizeof *s->g);
    memcpy(s->z, s->next, s->n * sizeof *s->z);
    mw_proximal.mix(s->w, 1, s->next, 1 / s->weight, s->g, s->n);
}

static bool move_reflections(Splitting *s, MwError *err)
{
    const MwConvexProblem *p = s->p;
    MwEffort effort = effort_now(s);
    if (s->adapts)
        s->gamma = 1 / s->weight;
    if (!s->steps &&
        !mw_resolver_prox(&p->backward, s->w, s->gamma, s->next, s->duals, &effort, err))
        return false;
    const double *x = s->steps ? s->x : s->next;
    mw_proximal.mix(s->v, 2, x, -1, s->w, s->n);
    if (!mw_resolver_prox(&p->rest, s->v, s->gamma, s->g, s->duals, &effort, err))
        return false;
    size_t j = s->shown;
    s->working = (MwWorking){"z[{point}] ← {} + {} − {} = {}, x = prox(z) = {}",
                             {(double)j, s->w[j], s->g[j], x[j], s->w[j] + (s->g[j] - x[j])}};
    for (size_t i = 0; i < s->n; i++)
        s->w[i] += s->g[i] - x[i];
    if (!mw_resolver_prox(&p->backward, s->w, s->gamma, s->next, s->duals, &effort, err))
        return false;
    s->working.numbers[5] = s->next[j];
    if (is_review(s))
        review_reflections(s);
    return true;
}

/* --- ADMM: w is the x of the linear system, and x the chain's z, which is the answer. --- */

static double *rho_of(const Splitting *s, size_t k)
{
    return &s->rho[1 + k - s->p->blocks.chained];
}

static bool build_system(Splitting *s, MwError *err)
{
    const MwConvexProblem *p = s->p;
    const MwResolver *r = &p->blocks;
    MwHessianPart *parts = mw_alloc(p->terms.count, sizeof *parts, err);
    if (!parts)
        return false;
    size_t count = mw_hessian_list_parts(&p->terms, parts);
    double alpha = (r->chained ? s->rho[0] : 0) + mw_round_curvature(&p->terms);
    for (size_t k = r->chained; k < r->count; k++) {
        if (r->terms[k]->map)
            parts[count++] = (MwHessianPart){r->terms[k]->map, *rho_of(s, k), false};
        else
            alpha += *rho_of(s, k);
    }
    s->system = mw_system_new(s->n, alpha, parts, count, err);
    mw_free(parts);
    return s->system != NULL;
}

/* A'A has fewer good digits than A, so it only gives the change since the rows were last read. */
static bool add_tall_gradient(Splitting *s, const MwSummand *loss, MwError *err)
{
    const MwMatrix *gram = mw_map_gram(loss->map, false, err);
    if (!gram)
        return false;
    if (s->steps % TALL_LAP == 0 || mw_problem_turns_gaze(s->steps)) {
        if (!mw_convex_grad(loss->whole, mw_point_like(s->p->shape, s->w), s->base_slope, err))
            return false;
        memcpy(s->base, s->w, s->n * sizeof *s->w);
    }
    mw_proximal.mix(s->v, 1, s->w, -1, s->base, s->n);
    mw_matrix_transposed_times(*gram, s->v, s->spare);
    mw_vector_axpy(s->spare, 1, s->base_slope, s->n);
    mw_vector_axpy(s->g, loss->scale, s->spare, s->n);
    return true;
}

/* The system is solved for the change of w, so that its errors do not add up. */
static bool minimise_quadratic(Splitting *s, MwError *err)
{
    const MwConvexProblem *p = s->p;
    const MwResolver *r = &p->blocks;
    for (size_t i = 0; i < s->n; i++)
        s->g[i] = r->chained ? s->pull[i] + s->rho[0] * (s->w[i] - s->x[i]) : 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++)
        if (mw_summand_is_quadratic(term) &&
            !(s->is_tall && term == p->first_loss ? add_tall_gradient(s, term, err)
                                                  : add_gradient(s, term, s->w, err)))
            return false;
    for (size_t k = r->chained; k < r->count; k++) {
        const MwSummand *term = r->terms[k];
        const double *image = mw_summand_image(term, s->w, s->image).at, rho = *rho_of(s, k);
        for (size_t i = 0; i < term->shape.n; i++)
            s->y[i] = s->duals[term->offset + i] + rho * (image[i] - s->z[term->offset + i]);
        mw_summand_pull_back(term, 1, s->y, s->g, s->n, s->spare);
    }
    if (!(s->system || build_system(s, err)) ||
        !mw_system_solve(s->system, s->g, s->adapts ? 1e-2 : 1e-10, err))
        return false;
    mw_vector_axpy(s->w, -1, s->g, s->n);
    return true;
}

/* One block after its step: Kw, z before and after, and y. */
typedef struct {
    const double *image, *before, *z, *y;
    size_t m, offset;
    double norm;
} Block;

/* On polyhedral problems the iterates wind slowly round the solution. So a long run under `auto`
 * takes whole reflections, each pulled towards the point of the last review (Halpern's iteration).
 */
static bool is_anchored(const Splitting *s)
{
    enum { PATIENCE = 200 };
    return s->p->is_auto && s->adapts && s->reviewed > PATIENCE;
}

/* The point at which a block takes its prox, less y/ρ. */
static void aim(const Splitting *s, Block b, double rho, double *out)
{
    double relaxed = !s->adapts ? 1 : !is_anchored(s) ? 1.6 : is_review(s) ? 1 : 2;
    mw_proximal.mix(out, relaxed, b.image, 1 - relaxed, b.before, b.m);
    if (relaxed < 2)
        return;
    double pull = 1 / (double)(s->steps - s->reviewed + 2);
    const double *z = s->anchor_z + b.offset, *y = s->anchor_y + b.offset;
    for (size_t i = 0; i < b.m; i++)
        out[i] += pull * (z[i] - out[i] + (y[i] - b.y[i]) * (1 / rho));
}

/* Moves the anchor here. Raises ρ where Kw and z differ by a greater share than y is off by, and
 * lowers it elsewhere. */
static void review_block(Splitting *s, Block b, double *rho)
{
    double length = fmax(mw_vector_norm2(b.image, b.m), mw_vector_norm2(b.z, b.m));
    double primal =
        mw_point_distance(b.image, b.z, b.m, s->work) / fmax(length, b.norm * s->p->least_length);
    double dual = *rho * mw_point_distance(b.z, b.before, b.m, s->work) / mw_vector_norm2(b.y, b.m);
    double factor = sqrt(primal / dual), first = s->first_weight / (b.norm * b.norm);
    memcpy(s->anchor_z + b.offset, b.z, b.m * sizeof *b.z);
    memcpy(s->anchor_y + b.offset, b.y, b.m * sizeof *b.y);
    if (isnan(factor) || (factor > 0.5 && factor < 2) || fmax(primal, dual) < 1e-14)
        return;
    factor = mw_within(*rho * mw_within(factor, 0.2, 5), 1e-6 * first, 1e6 * first);
    if (factor != *rho) {
        *rho = factor;
        mw_system_free(s->system);
        s->system = NULL;
    }
}

/* The difference is the relaxed one, by which y did move. */
static void show_block(Splitting *s, Block b, size_t i, double y, double rho)
{
    s->working =
        (MwWorking){"entry {}: Kx = {}, z = {}, y ← {} + {}·{} = {}",
                    {(double)i + 1, b.image[i], b.z[i], y, rho, (b.y[i] - y) / rho, b.y[i]}};
}

static bool move_multipliers(Splitting *s, MwError *err)
{
    const MwResolver *r = &s->p->blocks;
    if (!minimise_quadratic(s, err))
        return false;
    for (size_t k = r->chained; k < r->count; k++) {
        const MwSummand *term = r->terms[k];
        double *y = s->duals + term->offset, *z = s->z + term->offset, before = y[0];
        MwPoint image = mw_summand_image(term, s->w, s->image);
        Block block = {image.at, z, s->near, y, image.n, term->offset, 1};
        aim(s, block, *rho_of(s, k), s->y);
        if (!mw_summand_ascend(term, s->y, 1 / *rho_of(s, k), y, s->near, s->work, err) ||
            !mw_summand_norm(term, &block.norm, err))
            return false;
        show_block(s, block, 0, before, *rho_of(s, k));
        if (is_review(s))
            review_block(s, block, rho_of(s, k));
        memcpy(z, s->near, image.n * sizeof *z);
    }
    s->gamma = 1 / s->rho[0];
    Block chain = {s->w, s->x, s->next, s->pull, s->n, s->p->terms.duals, 1};
    if (r->chained)
        aim(s, chain, s->rho[0], s->v);
    mw_proximal.mix(s->v, 1, r->chained ? s->v : s->w, s->gamma, s->pull, s->n);
    if (!mw_resolver_chain(r, s->v, s->gamma, s->next, s->duals, err))
        return false;
    double before = s->pull[s->shown];
    for (size_t i = 0; i < s->n; i++)
        s->pull[i] = (s->v[i] - s->next[i]) * s->rho[0];
    if (r->chained || !r->count)
        show_block(s, chain, s->shown, before, s->rho[0]);
    if (r->chained && is_review(s))
        review_block(s, chain, &s->rho[0]);
    return true;
}

static bool start_blocks(Splitting *s, MwError *err)
{
    const MwResolver *r = &s->p->blocks;
    s->rho[0] = s->weight;
    for (size_t k = r->chained; k < r->count; k++) {
        const MwSummand *term = r->terms[k];
        double norm = 1;
        if (s->adapts && !mw_summand_norm(term, &norm, err))
            return false;
        *rho_of(s, k) = s->weight / (norm * norm);
        memcpy(s->z + term->offset, mw_summand_image(term, s->x, s->image).at,
               term->shape.n * sizeof *s->z);
    }
    return true;
}

/* A wide matrix is solved for through its rows, which loses as many digits as ρ is below its
 * curvature. Reviews may lower ρ a millionfold, so it starts no lower than this. */
static double least_weight(const MwSummands *terms)
{
    double least = 0;
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        if (term->map && term->f->kind == &mw_sqdist_kind && term->map->rows < term->map->cols)
            least += 1e-6 * term->scale * pow(mw_map_typical_gain(term->map), 2);
    return least;
}

/* --- What they share --- */

/* With a sparse matrix, a step of ADMM has a few conjugate gradients in it. */
static double nanoseconds_of_step(const Splitting *s)
{
    double each = !mw_problem_is_sparse(s->p) ? 0.6 : s->move == move_multipliers ? 6 : 2;
    double work = mw_problem_work(s->p), duals = (double)s->p->terms.duals, n = (double)s->n;
    if (s->is_tall) { /* The Gram matrix stands in for nine in ten readings of the rows. */
        double spared = 0.9 * s->p->first_loss->shape.n;
        work -= (spared - n) * n;
        duals -= spared;
    }
    return 300 + 10 * duals + each * work;
}

static void *start(const MwConvexProblem *p, bool (*move)(Splitting *, MwError *), MwPlan *plan,
                   MwError *err)
{
    Splitting *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (Splitting){p, move, p->shape.n, .review = 8, .adapts = !mw_schedule_is_given(&p->step)};
    s->weight = p->step.constant > 0 ? 1 / p->step.constant
                : p->force > 0       ? p->force / p->length
                                     : 1;
    if (s->adapts && move == move_multipliers)
        s->weight = fmax(s->weight, least_weight(&p->terms));
    s->first_weight = s->weight;
    s->is_tall = move == move_multipliers && mw_problem_is_tall(p);
    s->patience = mw_convex_interior_patience(p);
    s->patience.limit += 8 * nanoseconds_of_step(s);
    if (p->may_go_by_fits && move == move_multipliers)
        s->patience.limit = MW_STEPS_BEFORE_FITS * nanoseconds_of_step(s);
    size_t n = s->n, m = p->terms.longest, duals = mw_size_max(p->terms.duals, n);
    size_t tall = s->is_tall ? n : 0;
    size_t lengths[] = {n,         n,         n,    n,   n, n, n,
                        duals,     duals,     m,    m,   m, m, p->terms.count + 1,
                        duals + n, duals + n, tall, tall};
    if (!mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err))
        return MW_KEEP_IF(false, s, release);
    memcpy(s->x, p->shape.at, n * sizeof *s->x);
    memcpy(s->w, s->x, n * sizeof *s->x);
    mw_problem_plan(p, plan);
    if (s->is_tall && p->is_auto)
        plan->spacing = TALL_LAP;
    bool ok = move == move_multipliers
                  ? start_blocks(s, err)
                  : mw_stiffness_forward(&p->terms, p->shape, &s->stiffness, err);
    return MW_KEEP_IF(ok, s, release);
}

static bool give_way(Splitting *s, MwBatch *batch, MwError *err)
{
    const MwConvexProblem *p = s->p;
    const MwConvexAnswer *given = mw_admm.answer(s, err);
    if (!s->is_behind && !p->may_go_by_fits)
        return mw_convex_interior_bid(p, given, s->t, &s->patience, batch, err);
    if (!s->is_behind)
        return mw_batch_hand_over(batch, &mw_pareto, mw_pareto_from_answer(p, given, s->t, err));
    Splitting *heir = mw_admm_from_answer(p, given, s->t, false, err);
    if (heir && p->is_piecewise)
        heir->patience = s->patience;
    return mw_batch_hand_over(batch, &mw_admm, heir);
}

static bool advance(void *state, MwBatch *batch, MwError *err)
{
    Splitting *s = state;
    double cost = nanoseconds_of_step(s);
    while (batch->done < batch->count && !s->diverged && !batch->test) {
        if ((s->is_behind || s->patience.spent >= s->patience.limit) && batch->eps > 0)
            return give_way(s, batch, err);
        if (!mw_interrupt_check(err) ||
            !(s->adapts || mw_schedule_read(&s->p->step, s->steps + 1, &s->gamma, err)) ||
            !s->move(s, err))
            return false;
        if (!s->steps)
            s->limit = mw_problem_limit(s->p, s->next);
        if ((s->diverged = !(mw_vector_norm1(s->next, s->n) <= s->limit)))
            break;
        if (mw_problem_turns_gaze(s->steps))
            s->shown = mw_problem_telling_entry(s->x, s->next, s->n);
        mw_room_swap(&s->x, &s->next);
        s->t += s->gamma;
        batch->done++;
        s->steps++;
        s->patience.spent += cost;
        batch->test =
            s->steps == 1 || (s->p->heir.method && s->steps % (s->is_tall ? TALL_LAP : 8) == 0);
        if (s->steps == s->review) {
            s->reviewed = s->review;
            s->review += 8 + s->review / 5;
        }
    }
    if (s->diverged) {
        batch->finished = batch->test = true;
        batch->warning = mw_problem_divergence(s->p);
    }
    return true;
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Splitting *s = state;
    s->answer = (MwConvexAnswer){.x = s->x,
                                 .duals = s->diverged ? NULL : s->duals,
                                 .step = s->gamma,
                                 .diverged = s->diverged};
    return &s->answer;
}

static void iterate(void *state, MwFrame *out)
{
    const Splitting *s = state;
    mw_problem_show_path(s->p, s->x, s->t, out);
}

static void frame(void *state, MwFrame *out)
{
    const Splitting *s = state;
    mw_problem_show_step(s->p, s->x, s->t, s->gamma, out);
    out->working = s->working;
}

void *mw_admm_from(const MwConvexProblem *p, const double *x, double t, MwError *err)
{
    Splitting *s = start(p, move_multipliers, &(MwPlan){0}, err);
    if (!s)
        return NULL;
    memcpy(s->x, x, s->n * sizeof *x);
    memcpy(s->w, x, s->n * sizeof *x);
    s->t = t;
    return MW_KEEP_IF(start_blocks(s, err), s, release);
}

void *mw_admm_from_answer(const MwConvexProblem *p, const MwConvexAnswer *given, double t,
                          bool is_last, MwError *err)
{
    Splitting *s = mw_admm_from(p, given->x, t, err);
    if (!s)
        return NULL;
    s->patience.limit = is_last ? INFINITY : s->patience.limit;
    if (!given->duals)
        return s;
    memcpy(s->duals, given->duals, p->terms.duals * sizeof *s->duals);
    for (size_t k = 0; k < p->blocks.chained; k++)
        mw_vector_axpy(s->pull, 1, s->duals + p->blocks.terms[k]->offset, s->n);
    return s;
}

#define METHOD(id, move, update) MW_CONVEX_METHOD(id, update, move)

METHOD(vu_condat, move_primal_dual,
       "x⁺ = prox_τg(x − τ(∇f(x) + K'y)), y ← prox_σh*(y + σK(2x⁺ − x))");
METHOD(chambolle_pock, move_primal_dual, "x⁺ = prox_τg(x − τK'y), y ← prox_σh*(y + σK(2x⁺ − x))");
METHOD(douglas_rachford, move_reflections, "x = prox_γg(z), z ← z + prox_γf(2x − z) − x");
METHOD(admm, move_multipliers,
       "x = argmin f + ρ/2‖Kx − z + y/ρ‖², z = prox_h/ρ(Kx + y/ρ), y += ρ(Kx − z)");
