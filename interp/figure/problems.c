/* The pictures of results that show the problem's data too. */
#include <string.h>

#include "core/denoise/denoise.h"
#include "core/denoise/inpaint.h"
#include "core/flow/maxflow.h"
#include "core/flow/multiflow.h"
#include "core/online/mixture.h"
#include "interp/builtins/result.h"
#include "interp/figure/results.h"

/* The wealth of a fixed mixture; or without weights, of one stock. */
static bool add_wealth(MwFigure *figure, MwMatrix relatives, size_t days, const double *weights,
                       size_t stock, const char *label, MwError *err)
{
    MwArray *wealth = mw_array_new(MW_VECTOR, days, 1, err);
    if (!wealth)
        return false;
    for (size_t t = 0; t < days; t++) {
        double growth = weights ? 0 : mw_matrix_column(relatives, stock)[t];
        for (size_t j = 0; weights && j < relatives.cols; j++)
            growth += weights[j] * mw_matrix_column(relatives, j)[t];
        wealth->data[t] = growth * (t ? wealth->data[t - 1] : 1);
    }
    MwLayer layer = {MW_MARK_LINE, days, .y = mw_series(mw_value(wealth), 0), .ink = figure->inks};
    bool ok = mw_figure_add(figure, layer, label, err);
    mw_release(mw_value(wealth));
    return ok;
}

bool mw_figure_portfolio(MwFigure *figure, MwValue result, MwError *err)
{
    const MwRun *run = mw_result_run(result);
    MwMatrix relatives = ((const MwMixture *)run->problem)->table;
    const MwMixtureAnswer *answer = run->answer;
    const MwHindsight *best = &answer->hindsight;
    MwValue wealth = mw_field_or_nothing(result, "wealth", err);
    bool ok = !mw_failed(wealth) && mw_figure_lines(figure, MW_NIL, wealth, MW_NIL, MW_NIL, err) &&
              mw_figure_text(&figure->layers->label, "portfolio", err) &&
              mw_figure_text(&figure->x.label, "day", err) &&
              mw_figure_text(&figure->y.label, "wealth", err);
    mw_release(wealth);
    if (ok && best->weights.data)
        ok = add_wealth(figure, relatives, answer->rounds, NULL, best->best, "best stock", err) &&
             add_wealth(figure, relatives, answer->rounds, best->weights.data, 0, "best rebalanced",
                        err);
    for (size_t i = 0; ok && i < figure->count; i++)
        figure->y.logarithmic |= figure->layers[i].extents[1].most > 30;
    return ok;
}

static bool draw_on_graph(MwFigure *figure, const MwGraph *graph, MwValue result, const char *field,
                          MwValue highlight, MwError *err)
{
    MwValue values = mw_field_or_nothing(result, field, err);
    bool by_edge = strcmp(field, "flow") == 0;
    MwGraphChoice choice = {by_edge ? MW_NIL : values, by_edge ? values : MW_NIL, highlight, MW_NIL,
                            MW_NIL};
    bool ok = !mw_failed(values) && mw_figure_graph(figure, graph, choice, err);
    mw_release(values);
    return ok;
}

bool mw_figure_maxflow(MwFigure *figure, MwValue result, MwError *err)
{
    const MwMaxflow *problem = mw_result_run(result)->problem;
    MwValue cut = mw_field_or_nothing(result, "cut", err);
    bool ok = !mw_failed(cut) && draw_on_graph(figure, problem->graph, result, "flow", cut, err) &&
              (!mw_is_array(cut) || mw_figure_text(&figure->layers[figure->count - 1].label,
                                                   "the source's side of the cut", err));
    mw_release(cut);
    return ok;
}

bool mw_figure_multiflow(MwFigure *figure, MwValue result, MwError *err)
{
    const MwMultiflow *problem = mw_result_run(result)->problem;
    return draw_on_graph(figure, problem->given, result, "flow", MW_NIL, err);
}

bool mw_figure_inpainting(MwFigure *figure, MwValue result, MwError *err)
{
    const MwInpaint *problem = mw_result_run(result)->problem;
    return draw_on_graph(figure, problem->graph, result, "x", MW_NIL, err);
}

static bool is_chain(const MwGraph *graph)
{
    for (size_t e = 0; graph && e < graph->edges; e++)
        if (graph->from[e] + 1 != graph->to[e] && graph->to[e] + 1 != graph->from[e])
            return false;
    return true;
}

static bool draw_signal(MwFigure *figure, MwMatrix data, MwValue x, MwError *err)
{
    MwValue y = mw_value(mw_array_wrap(MW_MATRIX, mw_matrix_share(data), err));
    size_t count = mw_as_array(x)->count;
    bool ok =
        !mw_failed(y) &&
        mw_figure_add(figure, (MwLayer){MW_MARK_LINE, count, .y = mw_series(y, 0), .ink = MW_GREY},
                      "data", err) &&
        mw_figure_add(figure, (MwLayer){MW_MARK_LINE, count, .y = mw_series(x, 0), .width = 1.4},
                      "denoised", err);
    mw_release(y);
    return ok;
}

bool mw_figure_denoising(MwFigure *figure, MwValue result, MwError *err)
{
    const MwDenoise *problem = mw_result_run(result)->problem;
    if (!problem->is_image && !is_chain(problem->graph))
        return draw_on_graph(figure, problem->graph, result, "x", MW_NIL, err);
    MwValue x = mw_field_or_nothing(result, "x", err);
    figure->greys = figure->equal = figure->bare = problem->is_image;
    bool ok = !mw_failed(x) && (problem->is_image ? mw_figure_matrix(figure, x, err)
                                                  : draw_signal(figure, problem->y, x, err));
    mw_release(x);
    return ok;
}
