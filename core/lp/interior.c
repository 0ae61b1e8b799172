/* With z = (x, y) and its slacks w, a step is Newton's on
 *
 *     w = (b − K y, K'x − c)          z∘w = σμ,  where μ is the mean of z∘w.
 *
 * The predictor takes σ = 0. The corrector takes σ = (μ after the predictor / μ)³, and allows for
 * the predictor's second-order term (Mehrotra, 1992). Gondzio's correctors (1996) then lengthen the
 * step, by moving the products that stray back toward σμ, where solves are cheap.
 *
 * At first only a step's last direction is refined, by conjugate residuals (Eisenstat, Elman and
 * Schultz, 1983). Once that has cut a step short, every solve but the predictor's is. */
#include "core/lp/interior.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/linalg/vector.h"
#include "core/lp/lp.h"

enum { MOST_REFINEMENTS = 5, MOST_CORRECTORS = 3 };
enum { STEP_VECTORS = 10, WORK_VECTORS = STEP_VECTORS + 2 * MOST_REFINEMENTS };

/* One side of a point: its signed entries, and then its free ones. */
typedef struct {
    size_t first, middle, end;
} Span;

typedef struct {
    double *point, *slack;
    double length[2]; /* By MwSide: the longest step that keeps that side's variables positive. */
} Direction;

typedef struct {
    const MwProgram *program;
    const MwNewton *newton;
    const double *z, *w;
    size_t size;
    Span spans[2];
    double mu, sigma;
    double tolerance[2]; /* By MwSide: the error that a solve may leave. */
    bool careful;
    double *diagonal, *inverse; /* w/z and 1/z, or 0 at free entries. */
    double *infeasibility;
    double *target; /* The change that z∘w should make. */
    double *spare_target, *error, *corrections;
    Direction direction, trial;
} Step;

MwInterior *mw_interior_new(const MwProgram *program, MwError *err)
{
    size_t n = mw_program_size(program);
    MwInterior *interior = mw_alloc(1, sizeof *interior, err);
    if (!interior || !(interior->point = mw_alloc((2 + WORK_VECTORS) * n, sizeof(double), err))) {
        mw_free(interior);
        return NULL;
    }
    interior->program = program;
    mw_interior_reset(interior);
    return interior;
}

void mw_interior_reset(MwInterior *interior)
{
    size_t n = mw_program_size(interior->program);
    double *z = interior->point;
    *interior = (MwInterior){interior->program, z, z + n, z + 2 * n, .least_error = INFINITY};
}

MwInterior *mw_interior_clone(const MwInterior *interior, MwError *err)
{
    MwInterior *copy = mw_interior_new(interior->program, err);
    if (!copy)
        return NULL;
    memcpy(copy->point, interior->point, 2 * mw_program_size(copy->program) * sizeof(double));
    MwInterior state = *interior;
    state.point = copy->point;
    state.slack = copy->slack;
    state.work = copy->work;
    *copy = state;
    return copy;
}

void mw_interior_free(MwInterior *interior)
{
    if (interior)
        mw_free(interior->point);
    mw_free(interior);
}

static Span span_of(const MwProgram *program, MwSide side)
{
    size_t first = mw_program_start(program, side);
    return (Span){first, first + mw_program_signed(program, side), first + program->count[side]};
}

static double largest(const double *v, Span span)
{
    return mw_vector_norm_inf(v + span.first, span.end - span.first);
}

/* --- The first point --- */

/* One program's variables are its own side of the point, and the other side's slacks. */
static double *variables_of(MwInterior *interior, MwSide program, MwSide side)
{
    return side == program ? interior->point : interior->slack;
}

/* Replaces one program's signed variables v by |v| + amount. Gives their sum, and the square
 * of the mean of their roots: a typical size, which a few large ones do not sway. */
static double lift(MwInterior *interior, MwSide program, double amount, double *typical)
{
    double sum = 0, roots = 0, count = 0;
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        Span span = span_of(interior->program, side);
        double *v = variables_of(interior, program, side);
        for (size_t i = span.first; i < span.middle; i++) {
            sum += v[i] = fabs(v[i]) + amount;
            roots += sqrt(v[i]);
            count++;
        }
    }
    *typical = (roots / count) * (roots / count);
    return sum;
}

/* The shortest solution of one program's equations. */
static bool solve_shortest(MwInterior *interior, const MwNewton *newton, MwSide side, MwError *err)
{
    const MwProgram *program = interior->program;
    Span own = span_of(program, side), other = span_of(program, mw_side_other(side));
    double *v = interior->work + mw_program_size(program);
    memset(v, 0, mw_program_size(program) * sizeof *v);
    for (size_t i = other.first; i < other.end; i++)
        v[i] = mw_side_sign(side) * program->data[i];
    if (!newton->solve(newton->system, v, err))
        return false;
    memcpy(interior->point + own.first, v + own.first, (own.end - own.first) * sizeof *v);
    for (size_t i = other.first; i < other.end; i++)
        interior->slack[i] = i < other.middle ? -v[i] : 0;
    return true;
}

static bool begin(MwInterior *interior, const MwNewton *newton, MwError *err)
{
    /* Only the solves of a step look for Ctrl-C, so fresh memory is touched ahead. */
    if (!mw_vector_clear(interior->point, (3 + STEP_VECTORS) * mw_program_size(interior->program),
                         err))
        return false;
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        Span span = span_of(interior->program, side);
        for (size_t i = span.first; i < span.end; i++)
            interior->work[i] = i < span.middle ? 1 : 1e-4;
    }
    bool regular;
    if (!newton->factor(newton->system, interior->work, &regular, err))
        return false;
    double sum[2], typical;
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        if (!solve_shortest(interior, newton, side, err))
            return false;
        lift(interior, side, 0, &typical);
        sum[side] = lift(interior, side, 1e-2 + typical, &typical);
    }
    double product =
        mw_vector_dot(interior->point, interior->slack, mw_program_size(interior->program));
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++)
        lift(interior, side, product / sum[mw_side_other(side)], &typical);
    interior->stalled = !regular;
    return true;
}

/* Steps are only sure to be long from a start that is larger than the solution. From one that is
 * not, they are tiny while the point is far from feasible, or short while the error stays. With
 * curvature, a growing μ tells that sooner. */
static bool is_jammed(const MwInterior *interior, double earlier_mu)
{
    MwInteriorMove last = interior->last;
    double length = fmax(last.length[MW_ROWS], last.length[MW_COLUMNS]);
    bool idles = (interior->idle_steps >= 5 && interior->error > 1e-4) ||
                 (interior->program->curve && last.mu > earlier_mu);
    return (length < 0.01 && interior->error > 100 * last.mu) || (length < 0.2 && idles);
}

static void move_out(MwInterior *interior)
{
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        double typical;
        lift(interior, side, 0, &typical);
        lift(interior, side, 1e6 * typical, &typical);
    }
    interior->stalled = false;
    interior->moved_out = true;
    interior->least_error = INFINITY;
}

/* --- The Newton system --- */

/* out = (−K y, K'x), plus the curvature's share */
static void skew_product(const MwProgram *program, const double *point, double *out)
{
    size_t m = program->count[MW_ROWS];
    program->product(program->matrix, MW_ROWS, point + m, out);
    program->product(program->matrix, MW_COLUMNS, point, out + m);
    mw_vector_scale(out, -1, out, m);
    if (program->curve)
        program->curve(program->matrix, point, out);
}

/* A solve's error becomes infeasibility. It should be small beside what there is already, or else
 * worth little beside μ. */
static void linearise(Step *s)
{
    size_t pairs =
        mw_program_signed(s->program, MW_ROWS) + mw_program_signed(s->program, MW_COLUMNS);
    s->mu = mw_vector_dot(s->z, s->w, s->size) / (double)pairs;
    skew_product(s->program, s->z, s->infeasibility);
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        Span span = s->spans[side] = span_of(s->program, side);
        double sign = mw_side_sign(side);
#pragma omp simd
        for (size_t i = span.first; i < span.middle; i++) {
            s->infeasibility[i] += sign * s->program->data[i] - s->w[i];
            s->inverse[i] = 1 / s->z[i];
            s->diagonal[i] = s->w[i] * s->inverse[i];
        }
        for (size_t i = span.middle; i < span.end; i++) {
            s->infeasibility[i] += sign * s->program->data[i];
            s->inverse[i] = s->diagonal[i] = 0;
        }
        s->tolerance[side] = fmax(1e-2 * largest(s->infeasibility, span),
                                  1e-3 * s->mu / (largest(s->z, span) + 1e-3));
    }
}

/* v ← v·tolerance^power, for a power of 1 or −1. */
static void weigh(const Step *s, double *v, int power)
{
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        double *part = v + s->spans[side].first, tolerance = s->tolerance[side];
        mw_vector_scale(part, power > 0 ? tolerance : 1 / tolerance, part, s->program->count[side]);
    }
}

/* out = the system times dz, in units of the tolerance */
static void apply_system(const Step *s, const double *dz, double *out)
{
    skew_product(s->program, dz, out);
#pragma omp simd
    for (size_t i = 0; i < s->size; i++)
        out[i] += s->diagonal[i] * dz[i];
    weigh(s, out, -1);
}

static void write_right_side(const Step *s, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < s->size; i++)
        out[i] = s->target[i] * s->inverse[i] - s->infeasibility[i];
}

static bool refine(Step *s, double *dz, MwError *err)
{
    size_t n = s->size;
    write_right_side(s, s->error);
    weigh(s, s->error, -1);
    apply_system(s, dz, s->corrections);
    mw_vector_axpy(s->error, -1, s->corrections, n);
    for (size_t k = 0; k < MOST_REFINEMENTS && mw_vector_norm_inf(s->error, n) > 1; k++) {
        double *correction = s->corrections + 2 * k * n, *effect = correction + n;
        memcpy(correction, s->error, n * sizeof *correction);
        weigh(s, correction, 1);
        if (!s->newton->solve(s->newton->system, correction, err))
            return false;
        apply_system(s, correction, effect);
        for (const double *earlier = s->corrections; earlier < correction; earlier += 2 * n)
            mw_vector_axpy(correction, -mw_vector_dot(effect, earlier + n, n), earlier, 2 * n);
        mw_vector_scale(correction, 1 / mw_vector_norm2(effect, n), correction, 2 * n);
        double gain = mw_vector_dot(effect, s->error, n);
        if (!(fabs(gain) > 0.05 * mw_vector_norm2(s->error, n)))
            break;
        mw_vector_axpy(dz, gain, correction, n);
        mw_vector_axpy(s->error, -gain, effect, n);
    }
    return true;
}

/* --- A step. A row's slack belongs to y's program, and a column's to x's. --- */

/* Completes a direction whose `point` is known. */
static void measure(const Step *s, Direction *d)
{
    double fall[2] = {0}; /* The fastest that a variable falls, as a share of itself. */
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        Span span = s->spans[side];
        double own = fall[side], other = fall[mw_side_other(side)];
#pragma omp simd reduction(max : own, other)
        for (size_t i = span.first; i < span.middle; i++) {
            double slack = s->target[i] * s->inverse[i] - s->diagonal[i] * d->point[i];
            d->slack[i] = slack;
            own = mw_greater(-d->point[i] * s->inverse[i], own);
            other = mw_greater(-slack / s->w[i], other);
        }
        memset(d->slack + span.middle, 0, (span.end - span.middle) * sizeof *d->slack);
        fall[side] = own;
        fall[mw_side_other(side)] = other;
    }
    /* Curvature ties the two programs together, so they take one length. */
    if (s->program->curve)
        fall[MW_ROWS] = fall[MW_COLUMNS] = fmax(fall[MW_ROWS], fall[MW_COLUMNS]);
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++)
        d->length[side] = fall[side] > 0 ? 1 / fall[side] : INFINITY;
}

static bool find_direction(Step *s, Direction *d, bool refines, MwError *err)
{
    write_right_side(s, d->point);
    if (!s->newton->solve(s->newton->system, d->point, err) ||
        (refines && !refine(s, d->point, err)))
        return false;
    measure(s, d);
    return true;
}

/* Writes z∘w in s->error, after steps longer than the direction allows by `excess`. */
static void look_ahead(Step *s, double excess)
{
    const Direction *d = &s->direction;
    for (MwSide side = MW_ROWS; side <= MW_COLUMNS; side++) {
        double own = fmin(1, d->length[side] + excess);
        double other = fmin(1, d->length[mw_side_other(side)] + excess);
        Span span = s->spans[side];
#pragma omp simd
        for (size_t i = span.first; i < span.end; i++)
            s->error[i] = (s->z[i] + own * d->point[i]) * (s->w[i] + other * d->slack[i]);
    }
}

static double shorter_length(const Direction *d)
{
    return fmin(1, fmin(d->length[MW_ROWS], d->length[MW_COLUMNS]));
}

static bool recentre(Step *s, double centre, MwError *err)
{
    int most = s->newton->iterates ? 0 : MOST_CORRECTORS;
    for (int k = 0; k < most && shorter_length(&s->direction) < 0.9; k++) {
        Direction d = s->direction;
        double *target = s->target;
        look_ahead(s, 0.2);
        s->target = s->spare_target;
#pragma omp simd
        for (size_t i = 0; i < s->size; i++)
            s->target[i] =
                target[i] +
                mw_greater(mw_within(s->error[i], 0.1 * centre, 10 * centre) - s->error[i],
                           -10 * centre);
        if (!find_direction(s, &s->trial, s->careful, err))
            return false;
        if (!(shorter_length(&s->trial) >= shorter_length(&d) + 0.01)) {
            s->target = target;
            break;
        }
        s->spare_target = target;
        s->direction = s->trial;
        s->trial = d;
    }
    return true;
}

static bool predict_and_correct(Step *s, MwError *err)
{
    Direction *d = &s->direction;
#pragma omp simd
    for (size_t i = 0; i < s->size; i++)
        s->target[i] = -s->z[i] * s->w[i];
    if (!find_direction(s, d, false, err))
        return false;
    look_ahead(s, 0);
    double kept = mw_vector_sum(s->error, s->size) / mw_vector_dot(s->z, s->w, s->size);
    s->sigma = fmax(1e-6, kept * kept * kept);
    double centre = s->sigma * s->mu;
#pragma omp simd
    for (size_t i = 0; i < s->size; i++)
        s->target[i] += centre - d->point[i] * d->slack[i];
    return find_direction(s, d, s->careful, err) && recentre(s, centre, err);
}

static bool find_step(Step *s, MwError *err)
{
    if (!predict_and_correct(s, err))
        return false;
    if (s->careful)
        return true;
    double length = shorter_length(&s->direction);
    if (!refine(s, s->direction.point, err))
        return false;
    measure(s, &s->direction);
    if (shorter_length(&s->direction) >= 0.8 * length)
        return true;
    s->careful = true;
    return predict_and_correct(s, err);
}

static void move(MwInterior *interior, const Step *s)
{
    const Direction *d = &s->direction;
    const double share = 0.999;
    double length[2] = {fmin(1, share * d->length[MW_ROWS]),
                        fmin(1, share * d->length[MW_COLUMNS])};
    interior->last = (MwInteriorMove){s->mu, s->sigma, {length[MW_ROWS], length[MW_COLUMNS]}};
    interior->stalled = !(fmax(length[MW_ROWS], length[MW_COLUMNS]) >= 1e-6) ||
                        mw_vector_find_nonfinite(d->point, 2 * s->size) < 2 * s->size;
    for (MwSide side = MW_ROWS; !interior->stalled && side <= MW_COLUMNS; side++) {
        size_t first = s->spans[side].first, count = s->program->count[side];
        mw_vector_axpy(interior->point + first, length[side], d->point + first, count);
        mw_vector_axpy(interior->slack + first, length[mw_side_other(side)], d->slack + first,
                       count);
    }
}

bool mw_interior_step(MwInterior *interior, const MwNewton *newton, MwError *err)
{
    size_t n = mw_program_size(interior->program);
    double *work = interior->work;
    Step s = {
        .program = interior->program,
        .newton = newton,
        .z = interior->point,
        .w = interior->slack,
        .size = n,
        .careful = interior->careful,
        .diagonal = work,
        .inverse = work + n,
        .infeasibility = work + 2 * n,
        .target = work + 3 * n,
        .error = work + 4 * n,
        .direction = {.point = work + 5 * n, .slack = work + 6 * n},
        .trial = {.point = work + 7 * n, .slack = work + 8 * n},
        .spare_target = work + 9 * n,
        .corrections = work + STEP_VECTORS * n,
    };
    linearise(&s);
    bool regular;
    if (!newton->factor(newton->system, s.diagonal, &regular, err) ||
        (regular && !find_step(&s, err)))
        return false;
    interior->error = s.mu + mw_vector_norm_inf(s.infeasibility, n);
    interior->careful = s.careful;
    if (regular)
        move(interior, &s);
    else
        interior->stalled = true;
    return true;
}

/* --- The whole run --- */

bool mw_interior_advance(MwInterior *interior, const MwNewton *newton, MwError *err)
{
    double earlier_mu = interior->last.mu;
    if (!(interior->steps ? mw_interior_step : begin)(interior, newton, err))
        return false;
    interior->idle_steps++;
    if (interior->steps++ && interior->error < 0.8 * interior->least_error) {
        interior->least_error = interior->error;
        interior->idle_steps = 0;
    }
    interior->jammed_steps = is_jammed(interior, earlier_mu) ? interior->jammed_steps + 1 : 0;
    if (!interior->moved_out && interior->jammed_steps > 1)
        move_out(interior);
    return true;
}

bool mw_interior_is_stuck(const MwInterior *interior)
{
    enum { MOST_STEPS = 300, MOST_IDLE_STEPS = 12 };
    return interior->stalled || interior->idle_steps > MOST_IDLE_STEPS ||
           interior->steps > MOST_STEPS;
}

MwWorking mw_interior_working(const MwInterior *interior, double value_unit)
{
    MwInteriorMove last = interior->last;
    double mu = last.mu * value_unit;
    if (interior->steps < 2)
        return (MwWorking){.text = "start from the least-squares point, moved inside the bounds"};
    return (MwWorking){
        "aim at x∘z = {}·{} = {}: x ← x + {}·Δx, y ← y + {}·Δy",
        {last.sigma, mu, last.sigma * mu, last.length[MW_COLUMNS], last.length[MW_ROWS]}};
}
