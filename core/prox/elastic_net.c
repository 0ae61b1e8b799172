#include "core/prox/elastic_net.h"

#include "core/prox/functions.h"
#include "core/prox/loss_model.h"
#include "core/prox/sets.h"

static size_t row_of(MwLine column, size_t e)
{
    return column.index ? column.index[e] : e;
}

/* Whether the rows of its entries rise from column to column, so that no row has two. A diagonal
 * may so lack some of its rows. */
static bool is_diagonal(const MwMap *map)
{
    for (size_t j = 0, next = 0; j < map->cols; j++) {
        MwLine column = mw_map_column(map, j);
        size_t first = next;
        for (size_t e = 0; e < column.count; e++) {
            if (column.value[e] == 0)
                continue;
            if (row_of(column, e) < first || next > first)
                return false;
            next = row_of(column, e) + 1;
        }
    }
    return true;
}

static bool is_sqnorm(const MwConvex *f)
{
    return f->kind == &mw_sqdist_kind && !f->size && f->a.data[0] == 0;
}

static bool is_weighted(const MwSummand *term)
{
    return term->map && (term->f->kind == &mw_l1_kind || is_sqnorm(term->f)) &&
           is_diagonal(term->map);
}

/* A weighted sqnorm is the loss only for lack of another. */
static const MwSummand *find_loss(const MwSummands *terms)
{
    const MwSummand *loss = NULL;
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        if (term->map && (term->f->kind == &mw_sqdist_kind || mw_loss_has_model(term)) &&
            (!loss || is_weighted(loss)))
            loss = term;
    return loss;
}

bool mw_net_read(const MwSummands *terms, const MwSummand **loss, MwElasticNet *penalty,
                 bool *is_uneven)
{
    *loss = find_loss(terms);
    *penalty = (MwElasticNet){0};
    *is_uneven = false;
    for (const MwSummand *term = terms->at; *loss && term < terms->at + terms->count; term++) {
        const MwConvex *f = term->whole;
        if (term == *loss)
            continue;
        if (f->kind == &mw_l1_kind)
            penalty->lasso += term->scale;
        else if (is_sqnorm(f))
            penalty->ridge += term->scale;
        else if (f->kind == &mw_box_kind && !penalty->box)
            penalty->box = f;
        else if (!(*is_uneven = is_weighted(term)))
            return false;
    }
    return *loss != NULL;
}

void mw_net_read_own(const MwSummands *terms, const MwSummand *loss, double *lasso, double *ridge)
{
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        for (size_t j = 0; term != loss && term->map && j < term->map->cols; j++) {
            MwLine column = mw_map_column(term->map, j);
            double weight = mw_vector_norm_inf(column.value, column.count);
            if (term->f->kind == &mw_l1_kind)
                lasso[j] += term->scale * weight;
            else
                ridge[j] += term->scale * weight * weight;
        }
}

void mw_net_find_duals(const MwSummands *terms, const MwElasticNet *penalty, const double *x,
                       const double *g, double *duals)
{
    for (const MwSummand *term = terms->at; term < terms->at + terms->count; term++)
        for (size_t j = 0; term->map && term->f->kind == &mw_l1_kind && j < term->map->cols; j++) {
            MwLine column = mw_map_column(term->map, j);
            double lasso = mw_net_lasso(penalty, j);
            double side = x[j] != 0   ? copysign(1, x[j])
                          : lasso > 0 ? mw_clamp(-g[j] / lasso, -1, 1)
                                      : 0;
            for (size_t e = 0; e < column.count; e++)
                if (column.value[e] != 0)
                    duals[term->offset + row_of(column, e)] =
                        side * copysign(term->scale, column.value[e]);
        }
}
