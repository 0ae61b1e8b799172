#include "core/prox/faces.h"

#include "core/linalg/sparse_pattern.h"
#include "core/prox/functions.h"
#include "core/prox/sets.h"
#include "core/prox/variation.h"

typedef struct {
    const double *x;
    size_t n;
    double gamma;   /* Less what the round terms take off. */
    double entropy; /* The factor of negentropy. */
    bool fuses, has_kink_at_zero;
    const MwConvex *box, *fixed;
    const MwSummand *groups;
    bool keeps_sum; /* Of |x|, as on the simplex and on the surface of the ℓ₁ ball. */

    MwTriplets entries;
    size_t count; /* The columns so far. */
} Faces;

bool mw_faces_knows(const MwSummand *term)
{
    const MwConvexKind *kind = term->whole->kind;
    return mw_summand_is_round(term) || kind == &mw_l1_kind || kind == &mw_box_kind ||
           kind == &mw_tv_kind || kind == &mw_group_kind || kind == &mw_simplex_kind ||
           kind == &mw_l1_ball_kind || kind == &mw_fixed_kind || kind == &mw_ordered_kind ||
           kind == &mw_negentropy_kind;
}

static void read_term(Faces *f, const MwSummand *term, const double *dual)
{
    const MwConvexKind *kind = term->whole->kind;
    if (kind == &mw_sqdist_kind)
        f->gamma /= 1 + f->gamma * term->scale;
    f->fuses |= kind == &mw_tv_kind || kind == &mw_ordered_kind;
    f->keeps_sum |= kind == &mw_simplex_kind ||
                    (kind == &mw_l1_ball_kind && mw_vector_norm_inf(dual, f->n) > 0);
    f->entropy += kind == &mw_negentropy_kind ? term->scale : 0;
    f->has_kink_at_zero |= kind == &mw_l1_kind || f->keeps_sum || f->entropy > 0;
    f->box = kind == &mw_box_kind ? term->whole : f->box;
    f->fixed = kind == &mw_fixed_kind ? term->whole : f->fixed;
    f->groups = kind == &mw_group_kind ? term : f->groups;
}

static bool is_free(const Faces *f, size_t j)
{
    double x = f->x[j];
    return (x != 0 || !f->has_kink_at_zero) &&
           (!f->box || (mw_data_at(f->box->a, j) < x && x < mw_data_at(f->box->b, j)));
}

static void add_run(Faces *f, size_t first, size_t end, double weight)
{
    double entry = sqrt(weight / (double)(end - first));
    for (size_t j = first; j < end; j++)
        mw_triplets_add(&f->entries, j, f->count, entry);
    f->count++;
}

static void add_runs(Faces *f)
{
    for (size_t first = 0, end = 1; first < f->n; first = end++) {
        while (f->fuses && end < f->n && f->x[end] == f->x[first])
            end++;
        double x = f->x[first], share = f->entropy > 0 ? x / (x + f->gamma * f->entropy) : 1;
        if (is_free(f, first))
            add_run(f, first, end, share * f->gamma);
    }
}

/* A group that keeps the share ρ of its length has the derivative ρI + (1 − ρ)ww', for w along x.
 */
static void add_group(Faces *f, const size_t *members, size_t count)
{
    double length = 0;
    for (size_t k = 0; k < count; k++)
        length = hypot(length, f->x[members[k]]);
    if (length == 0)
        return;
    double cut = f->gamma * f->groups->scale, across = f->gamma * length / (length + cut);
    double along = sqrt(f->gamma * cut / (length + cut));
    for (size_t k = 0; k < count; k++)
        mw_triplets_add(&f->entries, members[k], f->count, along * f->x[members[k]] / length);
    f->count++;
    for (size_t k = 0; k < count; k++)
        if (is_free(f, members[k]))
            add_run(f, members[k], members[k] + 1, across);
}

static void add_unmarked(Faces *f, const size_t *marks)
{
    for (size_t j = 0; j < f->n; j++)
        if (!marks[j] && is_free(f, j))
            add_run(f, j, j + 1, f->gamma);
}

/* `grouped` is zeroed room for each entry. */
static void add_groups(Faces *f, size_t *grouped)
{
    const MwConvex *groups = f->groups->whole;
    const size_t *at = groups->indices;
    for (size_t k = 0; k < groups->count; k++)
        add_group(f, at + at[k], at[k + 1] - at[k]);
    for (size_t k = at[0]; k < at[groups->count]; k++)
        grouped[at[k]] = 1;
    add_unmarked(f, grouped);
}

static void add_unfixed(Faces *f, size_t *marks)
{
    for (size_t k = 0; k < f->fixed->count; k++)
        marks[f->fixed->indices[k]] = 1;
    add_unmarked(f, marks);
}

/* Haar's wavelets are a sparse orthonormal basis of the moves that keep a sum. */
static void add_wavelets(Faces *f, const size_t *support, size_t count)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    double left = (double)half, right = (double)(count - half);
    double size = sqrt(f->gamma * left * right / (double)count);
    for (size_t k = 0; k < count; k++)
        mw_triplets_add(&f->entries, support[k], f->count,
                        copysign(size, f->x[support[k]]) / (k < half ? left : -right));
    f->count++;
    add_wavelets(f, support, half);
    add_wavelets(f, support + half, count - half);
}

MwSparse *mw_faces_of_chain(const MwResolver *chain, const double *x, const double *duals,
                            double gamma, MwError *err)
{
    Faces f = {x, chain->shape.n, .gamma = gamma};
    for (size_t k = 0; k < chain->chained; k++)
        read_term(&f, chain->terms[k], duals + chain->terms[k]->offset);
    size_t *room = mw_alloc(f.n, sizeof *room, err), used = 0;
    for (size_t j = 0; room && f.keeps_sum && j < f.n; j++)
        if (is_free(&f, j))
            room[used++] = j;
    size_t most = f.keeps_sum ? used * (size_t)(log2((double)used + 1) + 2) : 2 * f.n;
    bool ok = room && mw_triplets_new(&f.entries, most, err);
    if (ok && f.keeps_sum)
        add_wavelets(&f, room, used);
    else if (ok && f.groups)
        add_groups(&f, room);
    else if (ok && f.fixed)
        add_unfixed(&f, room);
    else if (ok)
        add_runs(&f);
    mw_free(room);
    return ok ? mw_triplets_finish(&f.entries, f.n, f.count, err) : NULL;
}

MwSparse *mw_faces_of_diagonal(const double *diagonal, size_t n, MwError *err)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        count += diagonal[i] > 0;
    MwSparse *b = mw_sparse_new(n, count, count, err);
    for (size_t i = 0, k = 0; b && i < n; i++)
        if (diagonal[i] > 0) {
            b->row[k] = (uint32_t)i;
            b->value[k++] = sqrt(diagonal[i]);
            b->start[k] = k;
        }
    return b;
}
