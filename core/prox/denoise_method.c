/* The solver of core/denoise/tv.h as a method of minimize: sqdist and its like, plus the total
 * variation on a graph or over a matrix. It works on the dual, and so ignores the start. The terms
 * that follow the variation are those of swept.h. */
#include <string.h>

#include "core/base/memory.h"
#include "core/denoise/tv.h"
#include "core/prox/functions.h"
#include "core/prox/graph_terms.h"
#include "core/prox/methods.h"
#include "core/prox/sets.h"
#include "core/prox/swept.h"
#include "core/prox/variation.h"

typedef struct {
    const MwConvexProblem *p;
    MwGraph *graph;
    double *centre; /* A buffer. */
    MwTv *tv;
    double *duals; /* Then room for x. */
    MwConvexAnswer answer;
} State;

static bool is_penalty(const MwSummand *term)
{
    return !mw_summand_is_round(term) && !mw_swept_follows(term, NULL);
}

/* A matrix's variation opens into two terms, first along the columns and then along the rows. */
static const MwSummand *penalty_term(const MwConvexProblem *p)
{
    const MwSummand *term = p->terms.at;
    while (!is_penalty(term))
        term++;
    return term;
}

bool mw_denoise_fits(const MwConvexProblem *p, const MwSummand *squared)
{
    size_t others = 0, boxes = 0;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        others += term == squared ? term->map != NULL : is_penalty(term);
        boxes += term->whole->kind == &mw_box_kind;
    }
    if (boxes > 1 || p->named || p->constraint || mw_schedule_is_given(&p->step) ||
        !(squared || mw_round_curvature(&p->terms) > 0))
        return false;
    if (mw_sum_find(p->objective, &mw_graph_tv_kind))
        return others == 1;
    return mw_sum_find(p->objective, &mw_tv_kind) && p->shape.rows < p->shape.n && others == 2;
}

static void release(void *data)
{
    State *state = data;
    mw_tv_free(state->tv);
    mw_graph_release(state->graph);
    mw_buffer_release(state->centre);
    mw_free(state->duals);
    mw_free(state);
}

static void *start(const void *problem, MwPlan *plan, MwError *err)
{
    const MwConvexProblem *p = problem;
    size_t n = p->shape.n;
    State *state = mw_alloc(1, sizeof *state, err);
    if (!state)
        return NULL;
    state->p = p;
    state->graph = mw_swept_graph(p->objective, p->shape, err);
    if (state->graph && (state->centre = mw_buffer_new(n, err)) &&
        (state->duals = mw_alloc(p->terms.duals + n, sizeof(double), err))) {
        mw_round_centre(&p->terms, memset(state->centre, 0, n * sizeof(double)), n);
        state->tv = mw_tv_new(state->graph, state->centre,
                              penalty_term(p)->scale / mw_round_curvature(&p->terms), err);
    }
    if (!state->tv) {
        release(state);
        return NULL;
    }
    plan->goal = p->goal;
    plan->cuttable = true;
    plan->spacing = 16;
    plan->most_steps = MW_TV_MOST_ROUNDS;
    return state;
}

static void *clone(const void *data, MwError *err)
{
    const State *state = data;
    State *copy = mw_alloc(1, sizeof *copy, err);
    if (!copy)
        return NULL;
    copy->p = state->p;
    copy->graph = mw_graph_share(state->graph);
    copy->centre = mw_buffer_share(state->centre);
    if ((copy->duals = mw_alloc(state->p->terms.duals + state->p->shape.n, sizeof(double), err)) &&
        (copy->tv = mw_tv_clone(state->tv, err)))
        return copy;
    release(copy);
    return NULL;
}

static bool advance(void *data, MwBatch *batch, MwError *err)
{
    return mw_tv_advance(((State *)data)->tv, batch, err);
}

/* The point that the other terms make of the denoised one; or NULL. */
static const double *follow(const State *state, const double *x, MwError *err)
{
    const MwConvexProblem *p = state->p;
    double *next = state->duals + p->terms.duals, gamma = 1 / mw_round_curvature(&p->terms);
    if (!p->backward.count)
        return x;
    return mw_resolver_chain(&p->backward, x, gamma, next, state->duals, err) ? next : NULL;
}

static const void *answer(void *data, MwError *err)
{
    State *state = data;
    MwTvAnswer found = mw_tv_answer(state->tv);
    mw_swept_duals(penalty_term(state->p), state->graph, mw_round_curvature(&state->p->terms),
                   found.flow, state->duals);
    state->answer = (MwConvexAnswer){.x = follow(state, found.x, err), .duals = state->duals};
    return state->answer.x ? &state->answer : NULL;
}

static void iterate(void *data, MwFrame *frame)
{
    State *state = data;
    MwError ignored; /* Those proxes cannot fail. */
    mw_problem_show(state->p, "path", follow(state, mw_tv_answer(state->tv).x, &ignored), frame);
}

static void show(void *data, MwFrame *frame)
{
    frame->working = mw_tv_working(((State *)data)->tv);
}

const MwMethod mw_denoise = {
    .name = "denoise",
    .rule = MW_TV_RULE,
    .start = start,
    .advance = advance,
    .answer = answer,
    .iterate = iterate,
    .frame = show,
    .clone = clone,
    .free = release,
};
