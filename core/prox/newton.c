/* A method of multipliers for h(Ax) + g(x), whose inner problems are solved by semismooth Newton
 * steps (after Li, Sun and Toh). Either form seeks the u at which
 *
 *     F(u) = αu − c + L·z(u) = 0,   where z(u) = prox_{σφ}(z̄ + σL'u),
 *
 * and then moves the centre z̄ to z and raises σ. F is the gradient of a convex function, and its
 * derivative is αI + σLPL', for the derivative P of the prox.
 *
 *     primal   u = x, z is the subgradient of h, L = A', φ = h*, and α and c come from g
 *     dual     z = x, −u is the subgradient of h, L = A, φ = g, and α and c come from h
 *
 * Where α would be 0, a proximal term around a centre ū stands in. A smooth h needs no σ.
 *
 * Least squares with many more rows than columns is first made square: for R'R = A'A and R'c = A'b,
 * ‖Rx − c‖² differs from ‖Ax − b‖² by a constant.
 *
 * With the logistic loss or Huber's, the dual form runs on a square model of h, which is made anew
 * at each centre. That is the proximal Newton method (Lee, Sun and Saunders). */
#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/prox/face_system.h"
#include "core/prox/faces.h"
#include "core/prox/functions.h"
#include "core/prox/line_search.h"
#include "core/prox/loss_model.h"
#include "core/prox/methods.h"
#include "core/prox/newton_form.h"
#include "core/prox/room.h"

typedef struct {
    const MwConvexProblem *p;
    const MwSummand *loss;
    MwMap *lines;   /* Owned if it is a model's. */
    double caution; /* The model's. */
    bool is_dual, is_modelled, is_smooth, diverged;
    MwFaceHabits habits;
    MwPatience patience;
    bool is_stalled; /* The last step moved u by no more than rounding. */
    bool needs_rows; /* The square form has stalled. */
    size_t stalls;
    double least_error;        /* As guessed so far, */
    size_t idle;               /* and the steps since it was last halved. */
    size_t n, m;               /* The entries of u and of z. */
    size_t steps, inner_steps; /* In all, and since the centre moved. */
    double sigma, least_sigma, most_sigma;
    double shift;              /* By which σ and the damping have been moved together. */
    double curvature, damping; /* α is their sum. */
    double travel_u, travel_z; /* From the centres, each in its own measure. */
    double image_scale;        /* Of an entry of Ax, in the primal form. */
    double first_slope, tested, limit, t;
    MwWorking working;

    MwRoom room;
    union {
        struct {
            double *u, *centre_u, *c, *f, *d;
            double *z, *centre_z, *image, *change; /* L'u and L'd */
            double *trial, *v, *spare, *duals;
        };
        double *vectors[13];
    };
    MwConvexAnswer answer;
} Newton;

/* --- z(u) and its derivative --- */

/* In the primal form, `v` is left as the point of h's prox or gradient, and `spare` as its prox. */
static bool respond(Newton *s, const double *image, double *z, MwError *err)
{
    const MwSummand *loss = s->loss;
    if (s->is_dual) {
        mw_proximal.mix(s->v, 1, s->centre_z, s->sigma, image, s->m);
        return mw_resolver_chain(&s->p->rest, s->v, s->sigma, z, s->duals, err);
    }
    if (!s->is_smooth) {
        memcpy(z, s->centre_z, s->m * sizeof *z);
        return mw_summand_ascend(loss, image, 1 / s->sigma, z, s->spare, s->v, err);
    }
    if (!mw_convex_grad(loss->f, mw_point(image, s->m), z, err))
        return false;
    mw_vector_scale(z, loss->scale, z, s->m);
    return true;
}

/* A sum over rows has a diagonal derivative, so one difference gives all of it. */
static MwSparse *differentiate_rows(Newton *s, double factor, MwError *err)
{
    double size = fmax(mw_vector_norm_inf(s->image, s->m), s->image_scale);
    double reach = size > 0 && isfinite(size) ? 1e-8 * size : 1e-8;
    double noise = s->is_smooth ? 0 : 1e-6 * s->sigma;
    for (size_t i = 0; i < s->m; i++)
        s->change[i] = s->image[i] + reach;
    if (!respond(s, s->change, s->trial, err))
        return NULL;
    for (size_t i = 0; i < s->m; i++) {
        double rate = (s->trial[i] - s->z[i]) / reach;
        s->trial[i] = rate > noise ? factor * rate : 0;
    }
    return mw_faces_of_diagonal(s->trial, s->m, err);
}

static bool is_squared(const Newton *s)
{
    return s->lines == s->loss->whole->map->root;
}

static double alpha_of(const Newton *s)
{
    return s->curvature + s->damping;
}

static void find_residual(Newton *s)
{
    mw_map_times(s->lines, s->z, s->f);
    for (size_t i = 0; i < s->n; i++)
        s->f[i] += s->curvature * s->u[i] - s->c[i] + s->damping * (s->u[i] - s->centre_u[i]);
}

static bool renew(Newton *s, MwError *err)
{
    mw_map_transposed_times(s->lines, s->u, s->image);
    if (!respond(s, s->image, s->trial, err))
        return false;
    mw_room_swap(&s->z, &s->trial);
    find_residual(s);
    return true;
}

/* --- One step --- */

typedef struct {
    Newton *s;
    double first, growth; /* F'd at 0, and αd'd. */
} Line;

/* Only changes of z enter, so large parts of F that cancel cost no digits. */
static bool slope_at(void *context, double t, double *slope, MwError *err)
{
    const Line *line = context;
    Newton *s = line->s;
    double *image = s->is_dual || s->is_smooth ? s->spare : s->duals + s->loss->offset, sum = 0;
    mw_proximal.mix(image, 1, s->image, t, s->change, s->m);
    if (!respond(s, image, s->trial, err))
        return false;
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j < s->m; j++)
        sum += (s->trial[j] - s->z[j]) * s->change[j];
    *slope = line->first + t * line->growth + sum;
    return true;
}

/* The faces of the present z, weighted for a σ that is about to grow by this factor. */
static MwSparse *find_faces(Newton *s, double growth, MwError *err)
{
    return s->is_dual ? mw_faces_of_chain(&s->p->rest, s->z, s->duals, growth * s->sigma, err)
                      : differentiate_rows(s, s->is_smooth ? 1 : growth, err);
}

/* On equations, with only round terms: F is then linear, and no face needs to be approached with
 * care. */
static bool is_projection(const Newton *s)
{
    bool holds =
        s->is_dual && mw_newton_is_equation(s->loss) && mw_round_curvature(&s->p->terms) > 0;
    for (size_t k = 0; holds && k < s->p->rest.count; k++)
        holds = mw_summand_is_round(s->p->rest.terms[k]);
    return holds;
}

/* d comes as the right-hand side. */
static bool descend(Newton *s, const MwSparse *faces, double *t, MwError *err)
{
    MwFaceSystem system = {s->lines, faces, alpha_of(s), is_projection(s) ? 1e-4 : 0.02,
                           &s->habits};
    if (!mw_face_system_solve(&system, s->d, err))
        return false;
    mw_map_transposed_times(s->lines, s->d, s->change);
    Line line = {s, mw_vector_dot(s->f, s->d, s->n), alpha_of(s) * mw_vector_dot(s->d, s->d, s->n)};
    MwLineSearch search = {slope_at, &line, line.first, 0.05, 0.01, s->is_smooth ? 16 : 2};
    *t = 0;
    if (line.first < 0 && isfinite(line.growth) && !mw_search_by_slope(&search, t, err))
        return false;
    if (*t == 0)
        return true;
    s->working = (MwWorking){"u[1] ← {} + {}·{} = {}, from {} columns of LP",
                             {s->u[0], *t, s->d[0], s->u[0] + *t * s->d[0], (double)faces->cols}};
    mw_vector_axpy(s->u, *t, s->d, s->n);
    mw_vector_axpy(s->image, *t, s->change, s->m);
    mw_room_swap(&s->z, &s->trial);
    find_residual(s);
    return true;
}

/* The inner problem is within ‖F‖²/2α of its minimum, which must be small beside what the centres
 * would gain (Rockafellar's test). */
static bool centre_is_due(Newton *s)
{
    s->travel_u = sqrt(s->damping) * mw_point_distance(s->u, s->centre_u, s->n, s->d);
    s->travel_z =
        s->is_smooth ? 0 : mw_point_distance(s->z, s->centre_z, s->m, s->spare) / sqrt(s->sigma);
    return mw_vector_norm2(s->f, s->n) <= sqrt(alpha_of(s)) * hypot(s->travel_u, s->travel_z);
}

/* The factors for σ and for the damping. */
typedef struct {
    double sigma, damping;
} Growth;

/* Rounding in z grows with σ, so σ comes down for good where that has stalled the steps. With two
 * centres, the one that still travels far is given longer strides at the other's cost. */
static Growth choose_growth(Newton *s)
{
    if (s->is_stalled)
        s->most_sigma = fmax(s->sigma / 16, s->least_sigma);
    double wish = s->inner_steps <= 3 ? 8 : s->inner_steps <= 8 ? 4 : 2, shift = 1;
    double growth = fmin(wish, s->most_sigma / s->sigma);
    if (s->damping > 0 && !s->is_smooth && !s->is_stalled && growth < wish)
        shift = s->travel_z > 10 * s->travel_u ? 2 : s->travel_u > 10 * s->travel_z ? 0.5 : 1;
    shift = fabs(log2(s->shift * shift)) <= 40 ? shift : 1;
    s->shift *= shift;
    s->least_sigma *= shift;
    s->most_sigma *= shift;
    return (Growth){growth * shift, shift / growth};
}

/* A new centre throws z off its face, most of which it would then have to find again. So the step
 * aims at where the solution would be if z stayed on that face. Ctrl-C may leave z behind the new
 * centre, and the next step mends that. */
static bool move_centre(Newton *s, const MwSparse *faces, Growth growth, MwError *err)
{
    mw_proximal.mix(s->v, 1 / s->sigma, s->z, -1 / s->sigma, s->centre_z, s->m);
    memset(s->spare, 0, s->m * sizeof *s->spare);
    for (size_t k = 0; !s->is_smooth && k < faces->cols; k++)
        mw_line_add(s->spare, mw_line_dot(mw_sparse_line(faces, k), s->v),
                    mw_sparse_line(faces, k));
    mw_map_times(s->lines, s->spare, s->d);
    for (size_t i = 0; i < s->n; i++)
        s->d[i] = s->damping * (s->u[i] - s->centre_u[i]) - s->f[i] - s->d[i];
    s->sigma *= growth.sigma;
    s->damping *= growth.damping;
    s->inner_steps = 0;
    memcpy(s->centre_z, s->z, s->m * sizeof *s->z);
    memcpy(s->centre_u, s->u, s->n * sizeof *s->u);
    return renew(s, err);
}

static void set_model(Newton *s, MwMap *root)
{
    mw_map_release(s->lines);
    s->lines = root;
    s->habits.has_gram = true;
}

/* The new u has for its image the subgradient that the last prox left, so z stays on its face. The
 * steps work in `change` and `trial`, and so a failure leaves the old model whole. */
static bool renew_model(Newton *s, MwError *err)
{
    double t;
    if (!mw_loss_find_stride(s->loss, s->lines, s->sigma, s->centre_z, s->z, &t, err))
        return false;
    double *centre = s->trial, caution = mw_loss_caution(s->caution, t);
    mw_proximal.mix(centre, 1 - t, s->centre_z, t, s->z, s->m);
    mw_proximal.mix(s->d, 1 / s->sigma, s->centre_z, -1 / s->sigma, s->z, s->m);
    mw_vector_axpy(s->d, 1, s->image, s->m);
    MwMap *root = mw_loss_square(s->loss, centre, caution, s->change, err);
    if (!root || !mw_map_solve_transposed(root, s->d, err)) {
        mw_map_release(root);
        return false;
    }
    set_model(s, root);
    mw_room_swap(&s->c, &s->change);
    mw_room_swap(&s->u, &s->d);
    mw_room_swap(&s->centre_z, &s->trial);
    s->caution = caution;
    s->sigma *= t == 1 ? choose_growth(s).sigma : 1;
    s->inner_steps = 0;
    s->is_stalled = false;
    s->patience.spent +=
        (double)mw_map_entries(s->loss->map) * (s->loss->map->sparse ? 20 : 1 + (double)s->n / 50);
    return renew(s, err);
}

static bool move(Newton *s, double *t, MwError *err)
{
    enum { MOST_INNER_STEPS = 100 };
    bool recentres = centre_is_due(s) || s->is_stalled || s->inner_steps >= MOST_INNER_STEPS;
    if (recentres && s->is_modelled) {
        if (!renew_model(s, err))
            return false;
        recentres = false;
    }
    Growth growth = recentres ? choose_growth(s) : (Growth){1, 1};
    MwSparse *faces = find_faces(s, growth.sigma, err);
    mw_vector_scale(s->d, -1, s->f, s->n);
    bool ok =
        faces && (!recentres || move_centre(s, faces, growth, err)) && descend(s, faces, t, err);
    mw_sparse_release(faces);
    s->is_stalled = ok && !recentres &&
                    !(*t * mw_vector_norm2(s->d, s->n) > 1e-14 * mw_vector_norm2(s->u, s->n));
    s->stalls += s->is_stalled;
    s->inner_steps++;
    return ok;
}

/* How far z and u are from agreeing, beside their size. A test is far dearer. */
static double guess_error(Newton *s)
{
    double moved =
        s->is_smooth ? 0 : mw_point_distance(s->z, s->centre_z, s->m, s->spare) / s->sigma;
    double left =
        mw_vector_norm2(s->f, s->n) + s->damping * mw_point_distance(s->u, s->centre_u, s->n, s->d);
    return fmax(moved > 0 ? moved / mw_vector_norm2(s->image, s->m) : 0, left / s->first_slope);
}

static const double *point_of(const Newton *s)
{
    return s->is_dual ? s->z : s->u;
}

/* The loss's own place among the duals is only room for the steps. */
static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Newton *s = state;
    const double *y = !s->is_dual ? s->z : s->loss->map ? s->u : s->image;
    if (!is_squared(s) && !s->is_modelled) /* A certificate takes their gradients itself. */
        mw_vector_scale(s->duals + s->loss->offset, s->is_dual ? -1 : 1, y, s->loss->shape.n);
    s->answer = (MwConvexAnswer){.x = point_of(s), .duals = s->duals, .diverged = s->diverged};
    return &s->answer;
}

static bool give_way(Newton *s, MwBatch *batch, MwError *err)
{
    return mw_batch_hand_over(batch, &mw_admm,
                              mw_admm_from_answer(s->p, answer(s, err), s->t, false, err));
}

static bool begin(Newton *s, const double *x, MwError *err);

static void note_error(Newton *s, double error)
{
    bool gains = s->least_error == 0 || error < s->least_error / 2;
    s->least_error = gains ? fmax(error, DBL_MIN) : s->least_error;
    s->idle = gains ? 0 : s->idle + 1;
}

/* R has fewer good digits than A, so where they run out the steps start again on A. */
static bool has_run_out_of_digits(const Newton *s)
{
    return is_squared(s) && (s->is_stalled || s->idle >= (s->least_error < 1e-6 ? 6 : 60));
}

static bool return_to_rows(Newton *s, MwError *err)
{
    Newton next = {s->p,      s->loss,           .is_dual = true,    .needs_rows = true, .shift = 1,
                   .t = s->t, .steps = s->steps, .tested = INFINITY, .limit = s->limit};
    bool ok = begin(&next, s->z, err);
    mw_free(ok ? s->room.block : next.room.block);
    if (ok)
        *s = next;
    return ok;
}

/* The system, two products and the line search's proxes. */
static double nanoseconds_of_step(const Newton *s)
{
    double products = (s->lines->sparse ? 3 : 0.7) * (double)mw_map_entries(s->lines);
    return s->habits.nanoseconds + products + 40 * (double)s->m;
}

/* Steps that keep halving the error are given longer, since they may soon be done. So is the dual
 * form on a dense matrix, which is seldom the slower. */
static bool has_had_its_turn(const Newton *s)
{
    double grace = s->idle >= 16 ? 1 : s->least_error < 1e-3 ? 4 : 1.5;
    return s->patience.spent >=
           (s->is_dual && !s->lines->sparse ? 2 : 1) * grace * s->patience.limit;
}

/* A step is one linear system. The centre moves at the start of the next, so that a test sees the
 * inner problem's solution. */
static bool advance(void *state, MwBatch *batch, MwError *err)
{
    enum { MOST_STALLS = 12, MOST_STEPS = 2000, PATIENCE = 500 };
    Newton *s = state;
    double t;
    if (s->p->has_last_resort && batch->eps > 0 &&
        (s->stalls >= MOST_STALLS || s->steps >= PATIENCE))
        return give_way(s, batch, err);
    if (has_had_its_turn(s) && batch->eps > 0)
        return mw_convex_interior_bid(s->p, answer(s, err), s->t, &s->patience, batch, err);
    if ((has_run_out_of_digits(s) && !return_to_rows(s, err)) || !move(s, &t, err))
        return false;
    s->t += t;
    s->patience.spent += nanoseconds_of_step(s);
    if (!s->steps++)
        s->limit = mw_problem_limit(s->p, point_of(s));
    s->diverged = !(mw_vector_norm1(point_of(s), s->p->shape.n) <= s->limit);
    double error = guess_error(s);
    note_error(s, error);
    /* A residual proves less than a gap, and here a few more digits cost only a step or two. */
    double enough = s->p->goal == MW_GOAL_RELATIVE ? 30 * sqrt(batch->eps) : 1e-4 * batch->eps;
    batch->done = 1;
    batch->test = s->diverged || s->is_stalled || (error <= enough && error <= s->tested / 2);
    batch->test |= s->is_modelled && centre_is_due(s); /* A model costs more. */
    /* Where only a point of some sets is sought, L'u goes to 0 and the guess tells nothing. */
    batch->test |= mw_convex_is(s->p->objective, MW_IS_SET) && s->steps % 4 == 0;
    s->tested = batch->test ? error : s->tested;
    bool is_spent = batch->eps > 0 && (s->stalls >= MOST_STALLS || s->steps >= MOST_STEPS);
    batch->test |= s->steps == PATIENCE;
    batch->finished = s->diverged || (is_spent && !s->p->has_last_resort);
    batch->warning = s->diverged ? mw_problem_divergence(s->p) : NULL;
    return true;
}

/* --- Life --- */

static void release(void *state)
{
    Newton *s = state;
    if (s->is_modelled)
        mw_map_release(s->lines);
    mw_free(s->room.block);
    mw_free(s);
}

static double positive_or(double x, double otherwise)
{
    return x > 0 && isfinite(x) ? x : otherwise;
}

static double mean_square_of_columns(const Newton *s)
{
    double gain = mw_map_typical_gain(s->loss->whole->map);
    return gain * gain * fmin(1, (double)s->n / (double)s->m);
}

/* σ starts where a column of LP weighs about as much as a few α. */
static void begin_dual(Newton *s, const double *x)
{
    const MwSummand *loss = s->loss;
    double column = mean_square_of_columns(s), pull = 0;
    s->first_slope = positive_or(mw_vector_norm2(s->c, s->n), sqrt(column) * s->p->length);
    memcpy(s->centre_z, x, s->m * sizeof *x);
    if (mw_newton_is_equation(loss)) {
        double length = s->first_slope / sqrt(column);
        for (size_t k = 0; k < s->p->rest.count; k++) {
            const MwSummand *term = s->p->rest.terms[k];
            if (mw_convex_is(term->f, MW_IS_HOMOGENEOUS) && !mw_convex_is(term->f, MW_IS_SET))
                pull = fmax(pull, term->scale);
        }
        pull = fmax(pull,
                    s->p->force / sqrt((double)s->m) + mw_round_curvature(&s->p->terms) * length);
        s->sigma = 0.1 * length / positive_or(pull, 1);
        s->damping = s->sigma * column / 10;
        s->most_sigma = 1e4 * s->sigma;
        if (is_projection(s)) {
            s->damping = 1e-9 * column / mw_round_curvature(&s->p->terms);
            s->sigma = s->most_sigma = 1e6 / mw_round_curvature(&s->p->terms);
        }
        return;
    }
    s->curvature = 1 / loss->scale;
    s->sigma = 10 * s->curvature / column;
    s->most_sigma = 1e9 * s->sigma;
    mw_map_times(s->lines, x, s->d);
    mw_proximal.mix(s->u, loss->scale, s->c, -loss->scale, s->d, s->n);
}

/* σ starts where h is rounded over a tenth of the way to its minimum. */
static bool begin_primal(Newton *s, const double *x, MwError *err)
{
    const MwSummand *loss = s->loss;
    MwPoint origin = mw_point(s->image, s->m);
    double value = 0, column = mean_square_of_columns(s);
    s->is_smooth = mw_convex_is(loss->f, MW_IS_SMOOTH);
    s->curvature = mw_round_curvature(&s->p->terms);
    mw_round_pull(&s->p->terms, s->c, s->n);
    if (!mw_convex_value(loss->f, origin, &value, err) ||
        !mw_convex_grad(loss->f, origin, s->z, err))
        return false;
    double slope = mw_vector_norm2(s->z, s->m);
    s->first_slope = positive_or(s->p->force, 1);
    s->image_scale = positive_or(value / slope / sqrt((double)s->m), 0);
    s->sigma = 10 * loss->scale * positive_or(slope / value * slope, 1);
    s->most_sigma = (s->is_smooth ? 1e12 : 1e6) * s->sigma;
    s->damping = s->curvature > 0 ? 0 : 1e-4 * s->sigma * column;
    memcpy(s->u, x, s->n * sizeof *x);
    memcpy(s->centre_u, x, s->n * sizeof *x);
    return true;
}

static bool choose_lines(Newton *s, MwError *err)
{
    MwMap *map = s->loss->whole->map, *root = NULL;
    if (!s->is_dual)
        return (s->lines = (MwMap *)mw_map_transposed(map, err)) != NULL;
    if (mw_newton_squares(s->p) && !s->needs_rows && !mw_map_root(map, &root, err))
        return false;
    s->lines = root ? root : map;
    s->habits.has_gram = root != NULL;
    return true;
}

static bool find_target(Newton *s, const double *x, MwError *err)
{
    if (s->is_modelled) {
        s->caution = mw_loss_first_caution(s->loss);
        set_model(s, mw_loss_square(s->loss, x, s->caution, s->c, err));
        return s->lines != NULL;
    }
    if (!is_squared(s)) {
        for (size_t i = 0; i < s->n; i++)
            s->c[i] = mw_data_at(s->loss->f->a, i);
        return true;
    }
    mw_vector_scale(s->c, -1, s->p->first_gradient, s->n);
    return mw_map_solve_transposed(s->lines, s->c, err);
}

static bool begin(Newton *s, const double *x, MwError *err)
{
    const MwConvexProblem *p = s->p;
    if (!s->is_modelled && !choose_lines(s, err))
        return false;
    size_t n = s->n = s->lines ? s->lines->rows : p->shape.n;
    size_t m = s->m = s->lines ? s->lines->cols : n;
    size_t lengths[] = {n, n, n, n, n, m, m, m, m, m, m, m, p->terms.duals};
    if (!mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err) ||
        (s->is_dual && !find_target(s, x, err)))
        return false;
    if (s->is_dual)
        begin_dual(s, x);
    else if (!begin_primal(s, x, err))
        return false;
    s->least_sigma = s->sigma / 100;
    s->patience = mw_convex_interior_patience(p);
    return renew(s, err);
}

void *mw_newton_from(const MwConvexProblem *p, const double *x, double t, MwError *err)
{
    Newton *s = mw_alloc(1, sizeof *s, err);
    if (s)
        *s = (Newton){p,
                      p->matrix_term ? p->matrix_term : p->modelled_term,
                      .is_dual = p->is_dual,
                      .is_modelled = !p->matrix_term,
                      .shift = 1,
                      .tested = INFINITY,
                      .t = t};
    return MW_KEEP_IF(s && begin(s, x, err), s, release);
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwConvexProblem *p = problem;
    mw_problem_plan_sparingly(p, plan);
    return mw_newton_from(p, p->shape.at, 0, err);
}

static void *clone(const void *state, MwError *err)
{
    Newton *s = mw_duplicate(state, 1, sizeof *s, err);
    if (s && s->is_modelled)
        mw_map_share(s->lines);
    return MW_KEEP_IF(s && mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err), s,
                      release);
}

static void iterate(void *state, MwFrame *out)
{
    const Newton *s = state;
    mw_problem_show_path(s->p, point_of(s), s->t, out);
}

static void frame(void *state, MwFrame *out)
{
    const Newton *s = state;
    mw_problem_show_step(s->p, point_of(s), s->t, 0, out);
    out->working = s->working;
}

const MwMethod mw_newton = {
    .name = "newton",
    .rule = "u ← u − t·(αI + σLPL')⁻¹F(u), then new multipliers once F is small",
    .start = start,
    MW_CONVEX_MEMBERS,
};
