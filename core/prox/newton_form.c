#include "core/prox/newton_form.h"

#include "core/prox/algebra.h"
#include "core/prox/faces.h"
#include "core/prox/functions.h"
#include "core/prox/loss_model.h"
#include "core/prox/sets.h"

enum { MOST_COLUMNS = 1000 }; /* Of a matrix that is made square. */

bool mw_newton_is_equation(const MwSummand *term)
{
    const MwConvex *f = term->f;
    return f->kind == &mw_affine_kind || (f->kind == &mw_box_kind && f->a.data == f->b.data);
}

static bool lacks_matrix(const MwSummand *term, MW_UNUSED const void *context)
{
    return !term->whole->map;
}

bool mw_newton_read(const MwConvexProblem *p, MwNewtonForm *form, const MwSummand **loss,
                    MwResolver *chain, MwError *err)
{
    *form = MW_NEWTON_UNFIT;
    if (!mw_resolver_init(chain, &p->terms, lacks_matrix, NULL, p->shape, err))
        return false;
    if (chain->count + 1 != p->terms.count || chain->chained != chain->count)
        return true;
    bool is_round = true, is_known = true;
    for (const MwSummand *term = p->terms.at; term < p->terms.at + p->terms.count; term++) {
        *loss = term->whole->map ? term : *loss;
        is_round &= term->whole->map || mw_summand_is_round(term);
        is_known &= term->whole->map || mw_faces_knows(term);
    }
    bool has_rows = (*loss)->map && mw_convex_is_separable((*loss)->f);
    if (is_round && has_rows)
        *form = MW_NEWTON_PRIMAL;
    else if (is_known && ((*loss)->f->kind == &mw_sqdist_kind || mw_newton_is_equation(*loss)))
        *form = MW_NEWTON_DUAL;
    else if (is_known && mw_loss_has_model(*loss) && p->shape.n <= MOST_COLUMNS)
        *form = MW_NEWTON_MODELLED;
    return true;
}

/* A'A costs as much as a product for every ten columns, and a run takes over a hundred. */
bool mw_newton_squares(const MwConvexProblem *p)
{
    return p->is_dual && p->matrix_term == p->first_loss && mw_problem_is_tall(p) &&
           p->shape.n <= MOST_COLUMNS;
}
