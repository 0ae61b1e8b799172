/* The solution of ẋ = −(Mx + b), by its Taylor series: x(t + sh) = Σ cₖsᵏ, where c₀ = x(t),
 * c₁ = −h(Mc₀ + b) and cₖ = −hMcₖ₋₁/k. With h‖M‖ ≤ 2 its terms soon fall below rounding, and one
 * series serves every time up to t + h. A step goes to the next row of the path. */
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/keep.h"
#include "core/prox/functions.h"
#include "core/prox/jacobian.h"
#include "core/prox/methods.h"
#include "core/prox/room.h"

enum { TERMS = 24 };

typedef struct {
    const MwConvexProblem *p;
    size_t n, steps;
    size_t spans; /* The series made so far. The last starts at (spans − 1)·h. */
    double h;
    MwRoom room;
    union {
        struct {
            double *x, *terms, *draft, *image, *spare;
        };
        double *vectors[5];
    };
    MwConvexAnswer answer;
} Series;

bool mw_series_fits(const MwSummands *terms)
{
    for (size_t k = 0; k < terms->count; k++)
        if (!mw_summand_is_affine(&terms->at[k]))
            return false;
    return true;
}

/* out ← out + a·(the term's part of Mx, and of b if `whole`) */
static void add_term(Series *s, const MwSummand *term, double a, const double *x, bool whole,
                     double *out)
{
    const MwConvex *f = term->f;
    MwPoint image = mw_summand_image(term, x, s->spare);
    double sign = f->kind == &mw_sqdist_kind ? -1 : 1;
    if (f->map)
        mw_map_times(f->map, image.at, s->image);
    else
        mw_vector_scale(s->image, f->kind == &mw_sqdist_kind, image.at, image.n);
    for (size_t i = 0; whole && i < image.n; i++)
        s->image[i] += sign * mw_data_at(f->a, i);
    mw_summand_pull_back(term, a * term->scale, s->image, out, s->n, s->spare);
}

static void sum_series(const Series *s, double share, double *x)
{
    memset(x, 0, s->n * sizeof *x);
    for (size_t k = TERMS; k-- > 0;)
        mw_proximal.mix(x, share, x, 1, s->terms + k * s->n, s->n);
}

static bool expand(Series *s, MwError *err)
{
    const MwSummands *terms = &s->p->terms;
    memset(s->draft, 0, TERMS * s->n * sizeof *s->draft);
    sum_series(s, 1, s->draft);
    for (size_t k = 1; k < TERMS && !mw_interrupted; k++)
        for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
            add_term(s, term, -s->h / (double)k, s->draft + (k - 1) * s->n, k == 1,
                     s->draft + k * s->n);
    if (!mw_interrupt_check(err))
        return false;
    mw_room_swap(&s->terms, &s->draft);
    s->spans++;
    return true;
}

static double time_at(const Series *s, size_t steps)
{
    return s->p->horizon * ((double)steps / (double)s->p->horizon_steps);
}

static bool step(void *state, MwError *err)
{
    Series *s = state;
    double place = time_at(s, s->steps + 1) / s->h;
    while (place > (double)s->spans * (1 + 1e-12))
        if (!expand(s, err))
            return false;
    sum_series(s, place - ((double)s->spans - 1), s->x);
    s->steps++;
    return true;
}

static void release(void *state)
{
    mw_free(((Series *)state)->room.block);
    mw_free(state);
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwConvexProblem *p = problem;
    Series *s = mw_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    *s = (Series){p, p->shape.n, .h = p->step.constant};
    size_t n = s->n, m = p->terms.longest, lengths[] = {n, TERMS * n, TERMS * n, m, m};
    bool ok = mw_room_carve(&s->room, s->vectors, lengths, MW_COUNT(lengths), err);
    if (ok) {
        memcpy(s->x, p->shape.at, n * sizeof *s->x);
        memcpy(s->terms, s->x, n * sizeof *s->x);
    }
    mw_problem_plan(p, plan);
    return MW_KEEP_IF(ok, s, release);
}

static void *clone(const void *state, MwError *err)
{
    Series *s = mw_duplicate(state, 1, sizeof *s, err);
    return MW_KEEP_IF(s && mw_room_clone(&s->room, s->vectors, MW_COUNT(s->vectors), err), s,
                      release);
}

static const void *answer(void *state, MW_UNUSED MwError *err)
{
    Series *s = state;
    s->answer = (MwConvexAnswer){.x = s->x, .step = s->h};
    return &s->answer;
}

static void iterate(void *state, MwFrame *out)
{
    const Series *s = state;
    mw_problem_show_path(s->p, s->x, time_at(s, s->steps), out);
}

static void frame(void *state, MwFrame *out)
{
    const Series *s = state;
    double t = time_at(s, s->steps), share = t / s->h - ((double)s->spans - 1);
    mw_problem_show_step(s->p, s->x, t, 0, out);
    if (s->steps)
        out->working = (MwWorking){"x[1] = {} + {}·{} + … = {}",
                                   {s->terms[0], s->terms[s->n], share, s->x[0]}};
}

const MwMethod mw_series = {
    .name = "series",
    .rule = "x(t + sh) = Σ cₖsᵏ, where c₁ = −h(Mx + b) and cₖ = −hMcₖ₋₁/k",
    .start = start,
    .step = step,
    .answer = answer,
    .iterate = iterate,
    .frame = frame,
    .clone = clone,
    .free = release,
};
