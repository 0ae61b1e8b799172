/* correlated: an equilibrium of any two-player game. */
#include "core/games/correlated.h"

#include <float.h>
#include <string.h>

#include "interp/builtins/game_value.h"
#include "interp/builtins/solver.h"
#include "interp/lang/display_layout.h"
#include "interp/lang/str.h"

static void free_problem(void *self)
{
    mw_game_release(((MwCorrelated *)self)->game);
    mw_free(self);
}

static const MwClass problem_class = {.name = "correlated", .free = free_problem};

static const MwGame *game_of(const MwRun *run)
{
    return ((const MwCorrelated *)run->problem)->game;
}

/* A copy, since the run goes on writing its own. */
static MwValue joint_of(const MwRun *run, MwError *err)
{
    MwMatrix joint = mw_matrix_share(((const MwCorrelatedAnswer *)run->answer)->joint);
    if (mw_matrix_own(&joint, err))
        return mw_value(mw_array_wrap(MW_MATRIX, joint, err));
    mw_matrix_release(&joint);
    return MW_FAILED;
}

static bool add_fields(const MwRun *run, MwRecord *fields, MwError *err)
{
    const MwCorrelatedAnswer *a = run->answer;
    const MwGame *game = game_of(run);
    MwValue joint = mw_value(mw_array_wrap(MW_MATRIX, mw_matrix_share(a->joint), err));
    return mw_record_set(fields, "joint", joint, err) &&
           mw_record_set(fields, "x", mw_vector_of(a->marginals[0], game->rows, err), err) &&
           mw_record_set(fields, "y", mw_vector_of(a->marginals[1], game->cols, err), err) &&
           mw_record_set(fields, "payoffs", mw_vector_of(a->payoffs, 2, err), err) &&
           mw_record_set(fields, "gains", mw_vector_of(a->gains, 2, err), err);
}

static void show_cell(const void *self, MwGrid *grid, size_t i, size_t j)
{
    const MwRun *run = self;
    const MwGame *game = game_of(run);
    const double *joint = ((const MwCorrelatedAnswer *)run->answer)->joint.data;
    if (i == MW_HEADING)
        mw_grid_right(grid, j == MW_HEADING ? "" : game->actions[MW_COLUMN_PLAYER][j]);
    else if (j == MW_HEADING)
        mw_grid_text(grid, game->actions[MW_ROW_PLAYER][i]);
    else
        mw_grid_number(grid, round(1e4 * joint[i + j * game->rows]) / 1e4);
}

static void summarise(const MwRun *run, MwText *out)
{
    enum { LARGEST_SHOWN = 8 };
    const MwCorrelatedAnswer *a = run->answer;
    const MwGame *game = game_of(run);
    mw_summary_number(out, "gap", run->certificate.upper);
    bool rough = mw_correlated_is_rough(run->problem, a, &run->certificate);
    mw_text_printf(out, ", %sthe most to gain by %s the advice", rough ? "a loose bound on " : "",
                   ((const MwCorrelated *)run->problem)->coarse ? "ignoring" : "disobeying");
    mw_summary_vector(out, "payoffs", a->payoffs, 2, NULL);
    if (game->rows > LARGEST_SHOWN || game->cols > LARGEST_SHOWN) {
        mw_summary_vector(out, "x", a->marginals[0], game->rows,
                          (const char *const *)game->actions[0]);
        mw_summary_vector(out, "y", a->marginals[1], game->cols,
                          (const char *const *)game->actions[1]);
        return;
    }
    mw_text_put(out, "\n  joint");
    mw_show_sheet(out, &(MwSheet){game->rows, game->cols, game->actions[MW_COLUMN_PLAYER] != NULL,
                                  game->actions[MW_ROW_PLAYER] != NULL, show_cell, run});
}

static void explain(const MwRun *run, MwText *out)
{
    const MwCorrelatedAnswer *a = run->answer;
    mw_text_printf(out,
                   "Draw a pair of actions from `joint`, and advise each player of their own.\n"
                   "By obeying, the row player earns %s and the column player %s.\n",
                   MW_SHORT(a->payoffs[0]), MW_SHORT(a->payoffs[1]));
    const char *deviation = ((const MwCorrelated *)run->problem)->coarse
                                ? "playing the best fixed action instead"
                                : "replacing each advice with the best reply to it";
    if (mw_correlated_is_rough(run->problem, a, &run->certificate))
        deviation = "seeing the other's action, which beats any deviation";
    mw_text_printf(
        out,
        "By %s, as the payoffs show,\nthe row player would gain %s and the column player %s.\n",
        deviation, MW_SHORT(a->gains[0]), MW_SHORT(a->gains[1]));
}

static MwValue call_correlated(const MwValue *args, MwError *err)
{
    enum { GAME, COARSE, METHOD, EPS };
    static const MwSolver solver = {
        &mw_correlated_kind, add_fields, summarise, explain, joint_of, NULL};
    const MwMethod *method =
        mw_method_or_first(args[METHOD], mw_correlated_methods, MW_CORRELATED_METHODS, err);
    MwCorrelated *problem = method ? mw_alloc(1, sizeof *problem, err) : NULL;
    if (!problem)
        return MW_FAILED;
    *problem = (MwCorrelated){mw_game_of(args[GAME], err), mw_is(args[COARSE], MW_TRUE)};
    if (!problem->game) {
        free_problem(problem);
        return MW_FAILED;
    }
    /* Where all payoffs are equal the floor decides, but an eps of 0 would mean never to stop. */
    double eps = fmax(0.01 * mw_correlated_range(problem->game), DBL_MIN);
    if (strcmp(mw_chars(args[METHOD]), "auto") == 0)
        method = mw_correlated_auto(problem, mw_is_number(args[EPS]) ? args[EPS].number : eps);
    MwTask task = {&solver, method, problem, mw_handle_new(&problem_class, problem, err), eps};
    return mw_solve(&task, args + METHOD, err);
}

static const char *choice(const char *keyword, size_t i)
{
    return mw_method_choice(keyword, i, mw_correlated_methods, MW_CORRELATED_METHODS);
}

static const MwBuiltin builtins[] = {
    {
        .signature =
            "correlated(g: game|matrix|sparse; coarse: boolean = false, " MW_SOLVER_OPTIONS ")",
        .help = "A correlated equilibrium, from play without regret: `joint` gives the probability "
                "of each pair of actions, and `gap` the most that a player could gain by replacing "
                "each advised action with another (if `coarse`, by ignoring the advice). `eps` is "
                "absolute, and by default 1% of the payoffs' range. The result also has the "
                "marginals x and y, and each player's payoffs and gains. The methods are "
                "regret_matching_plus, regret_matching, mw, hedge and optimistic. auto takes the "
                "first; in a large game, or for a small eps, it looks for independent strategies "
                "before that.",
        .example = "r = correlated(game([6 2; 7 0], [6 7; 2 0]))\n"
                   "r.gap <= 0.07  # expect: true",
        .call = call_correlated,
        .choice = choice,
    },
};

MW_TOPIC("Games", builtins);
