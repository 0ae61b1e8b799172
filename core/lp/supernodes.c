/* Row k of L has the nodes on the paths, in the elimination tree, from the entries of row k of the
 * matrix up to k (Liu, "The role of elimination trees in sparse factorization", 1990). */
#include "core/lp/supernodes.h"

#include <math.h>
#include <string.h>
#include <suitesparse/amd.h>
#include <suitesparse/camd.h>

#include "core/base/interrupt.h"
#include "core/base/offload.h"
#include "core/linalg/suitesparse.h"
#include "core/lp/dissection.h"

static const uint32_t none = UINT32_MAX;

/* --- The order --- */

static struct {
    MW_LIBRARY_POINTER(amd_l_order)
    MW_LIBRARY_POINTER(camd_l_order)
} amd;

typedef struct {
    SuiteSparse_long n, status;
    SuiteSparse_long *start, *row, *order;
    SuiteSparse_long *stage; /* Or NULL. */
    double info[AMD_INFO];
} Ordering;

_Static_assert(AMD_INFO == CAMD_INFO && AMD_LNZ == CAMD_LNZ &&
                   AMD_NMULTSUBS_LDL == CAMD_NMULTSUBS_LDL,
               "both report alike");

static void run_ordering(void *job)
{
    Ordering *o = job;
    o->status = o->stage
                    ? amd.camd_l_order(o->n, o->start, o->row, o->order, NULL, o->info, o->stage)
                    : amd.amd_l_order(o->n, o->start, o->row, o->order, NULL, o->info);
}

static void discard_ordering(void *job)
{
    mw_free(((Ordering *)job)->start);
    mw_free(job);
}

static bool load_orderer(bool staged, MwError *err)
{
    static const MwLibrarySymbol plain = {"amd_l_order", &amd.amd_l_order};
    static const MwLibrarySymbol constrained = {"camd_l_order", &amd.camd_l_order};
    if (staged)
        return amd.camd_l_order ||
               mw_suitesparse_load(MW_SUITESPARSE_FILE("camd", CAMD_MAIN_VERSION), &constrained, 1,
                                   err);
    return amd.amd_l_order ||
           mw_suitesparse_load(MW_SUITESPARSE_FILE("amd", AMD_MAIN_VERSION), &plain, 1, err);
}

static bool is_hub(const MwSparse *pattern, size_t j, double hub_degree)
{
    return (double)(pattern->start[j + 1] - pattern->start[j]) > hub_degree;
}

/* The upper triangle without the hubs' entries, which can be nearly all. */
static Ordering *pose_ordering(const MwSparse *pattern, const uint32_t *stage, double hub_degree,
                               MwError *err)
{
    size_t n = pattern->cols, count = 0, end = 0;
    for (size_t j = 0; j < n; j++)
        count += is_hub(pattern, j, hub_degree) ? 0 : pattern->start[j + 1] - pattern->start[j];
    if (!load_orderer(stage, err) || !mw_memory_check(16 * (double)count + 80 * (double)n, err))
        return NULL;
    Ordering *o = mw_alloc(1, sizeof *o, err);
    if (!o || !(o->start = mw_alloc(3 * n + 1 + count / 2, sizeof *o->start, err))) {
        mw_free(o);
        return NULL;
    }
    o->n = (SuiteSparse_long)n;
    o->order = o->start + n + 1;
    o->stage = stage ? o->order + n : NULL;
    o->row = o->order + 2 * n;
    for (size_t j = 0; j < n; j++) {
        size_t last = pattern->start[is_hub(pattern, j, hub_degree) ? j : j + 1];
        for (size_t p = pattern->start[j]; p < last; p++)
            if (pattern->row[p] < j && !is_hub(pattern, pattern->row[p], hub_degree))
                o->row[end++] = pattern->row[p];
        o->start[j + 1] = (SuiteSparse_long)end;
        if (stage)
            o->stage[j] = stage[j];
    }
    return o;
}

/* The hubs come last, and their rows of L are counted as full. The plan takes the order if it has
 * fewer multiplications. */
static void offer_order(MwSupernodes *plan, const Ordering *o, const MwSparse *pattern,
                        double hub_degree)
{
    size_t n = pattern->cols, others = 0;
    for (size_t j = 0; j < n; j++)
        others += !is_hub(pattern, j, hub_degree);
    double m = (double)others, h = (double)(n - others);
    double entries = o->info[AMD_LNZ] + m * h + h * (h - 1) / 2 + (double)n;
    double multiplications = o->info[AMD_NMULTSUBS_LDL] + h * o->info[AMD_LNZ] +
                             m * h * (h + 1) / 2 + (h * h - 1) * h / 6 + entries;
    if (multiplications >= plan->multiplications)
        return;
    for (size_t i = 0, early = 0, late = others; i < n; i++) {
        if (!is_hub(pattern, (size_t)o->order[i], hub_degree))
            plan->order[early++] = (uint32_t)o->order[i];
        if (is_hub(pattern, i, hub_degree))
            plan->order[late++] = (uint32_t)i;
    }
    plan->entries = entries;
    plan->multiplications = multiplications;
}

/* Orders by minimum degree, one stage after another if there are stages. Nodes of over `hub_degree`
 * are hubs, or for 0 those that AMD itself would call dense. */
static bool find_order(MwSupernodes *plan, const MwSparse *pattern, const uint32_t *stage,
                       double hub_degree, MwError *err)
{
    static const MwOffload kind = {run_ordering, discard_ordering};
    size_t n = pattern->cols;
    hub_degree = hub_degree > 0 ? hub_degree : AMD_DEFAULT_DENSE * sqrt((double)n);
    Ordering *o = pose_ordering(pattern, stage, hub_degree, err);
    if (!o || !mw_offload(&kind, o, 6e-7 * (double)o->start[n], err))
        return false;
    bool ok = o->status >= AMD_OK || mw_fail(err, "out of memory while ordering a sparse matrix");
    if (ok)
        offer_order(plan, o, pattern, hub_degree);
    discard_ordering(o);
    return ok;
}

bool mw_supernodes_dissect(MwSupernodes *plan, const MwSparse *pattern, MwError *err)
{
    uint32_t *stage = mw_alloc(plan->n, sizeof *stage, err);
    bool ok = stage && mw_dissect(pattern, stage, err) && find_order(plan, pattern, stage, 0, err);
    mw_free(stage);
    return ok;
}

/* --- The tree --- */

static bool count_columns(MwSupernodes *s, const MwSparse *pattern, uint32_t *seen, MwError *err)
{
    size_t total = 0;
    for (uint32_t k = 0; k < s->n; k++)
        s->place[s->order[k]] = k;
    for (uint32_t k = 0; k < s->n; k++) {
        s->parent[k] = none;
        s->count[k] = 1;
        seen[k] = k;
        for (size_t p = pattern->start[s->order[k]]; p < pattern->start[s->order[k] + 1]; p++)
            for (uint32_t i = s->place[pattern->row[p]]; i < k && seen[i] != k; i = s->parent[i]) {
                s->parent[i] = s->parent[i] == none ? k : s->parent[i];
                seen[i] = k;
                s->count[i]++;
                total++;
            }
        if (!mw_interrupt_check(err))
            return false;
    }
    s->entries = (double)(total + s->n);
    return true;
}

/* Minimum degree passes over a node's list each time that a neighbour goes, so a few hubs can take
 * most of its time. Gives the degree that sets those apart, or 0 if there are none to speak of. */
static double find_hub_degree(const MwSparse *pattern)
{
    enum { MOST_HUBS = 400 };
    double n = (double)pattern->cols, count = (double)mw_sparse_count(pattern);
    double least = fmax(40, 3 * count / n), hubs = 0, passes = 0;
    for (size_t j = 0; j < pattern->cols; j++) {
        double degree = (double)(pattern->start[j + 1] - pattern->start[j]);
        hubs += degree > least;
        passes += degree > least ? degree * degree : 0;
    }
    return hubs <= fmin(MOST_HUBS, n / 10) && passes > 40 * count && least < 10 * sqrt(n) ? least
                                                                                          : 0;
}

/* The hubs' rows of L may be far from full. */
static bool recount(MwSupernodes *plan, const MwSparse *pattern, MwError *err)
{
    if (!count_columns(plan, pattern, plan->panel_of, err))
        return false;
    plan->multiplications = 0;
    for (size_t k = 0; k < plan->n; k++)
        plan->multiplications += 0.5 * plan->count[k] * (plan->count[k] + 1.0);
    return true;
}

bool mw_supernodes_order(MwSupernodes *plan, const MwSparse *pattern, MwError *err)
{
    size_t n = pattern->cols;
    *plan = (MwSupernodes){.n = n, .order = mw_alloc(5 * n, sizeof *plan->order, err)};
    if (!plan->order)
        return false;
    plan->place = plan->order + n;
    plan->parent = plan->place + n;
    plan->count = plan->parent + n;
    plan->panel_of = plan->count + n;
    plan->multiplications = INFINITY;
    double hub_degree = find_hub_degree(pattern);
    return find_order(plan, pattern, NULL, hub_degree, err) &&
           (hub_degree == 0 || plan->entries > 2000 * (double)n || recount(plan, pattern, err));
}

/* Renumbers the pivots so that each subtree is a run, and each node follows the child with the
 * longest column. L keeps its pattern, and columns that can share a panel become neighbours. */
static bool postorder(MwSupernodes *s, MwError *err)
{
    uint32_t n = (uint32_t)s->n, *size = mw_alloc(n, 4 * sizeof *size, err), roots = n;
    if (!size)
        return false;
    uint32_t *heir = size + n, *next = heir + n, *to = next + n;
    memset(heir, 0xff, n * sizeof *heir);
    for (uint32_t k = 0; k < n; k++) {
        uint32_t up = s->parent[k];
        size[k]++;
        if (up == none)
            continue;
        size[up] += size[k];
        heir[up] = heir[up] == none || s->count[k] >= s->count[heir[up]] ? k : heir[up];
    }
    for (uint32_t k = n; k--;) {
        uint32_t up = s->parent[k], *end = up == none ? &roots : &next[up];
        if (up != none && heir[up] == k) {
            to[k] = to[up] - 1;
        } else {
            to[k] = *end - 1;
            *end -= size[k];
        }
        next[k] = to[k] - (heir[k] == none ? 0 : size[heir[k]]);
    }
    for (uint32_t k = 0; k < n; k++) {
        s->place[s->order[k]] = to[k];
        size[to[k]] = s->count[k];
        heir[to[k]] = s->parent[k] == none ? none : to[s->parent[k]];
    }
    for (uint32_t k = 0; k < n; k++)
        s->order[s->place[k]] = k;
    memcpy(s->count, size, n * sizeof *size);
    memcpy(s->parent, heir, n * sizeof *heir);
    mw_free(size);
    return true;
}

/* --- The panels --- */

/* A panel takes in its parent at the price of a few stored zeros, since wide ones are faster. */
static MwPanel grow_panel(const MwSupernodes *s, uint32_t first)
{
    MwPanel panel = {.first = first, .width = 1, .height = s->count[first]};
    double filled = s->count[first];
    for (uint32_t k = first + 1; panel.width < MW_PANEL_WIDTH && s->parent[k - 1] == k; k++) {
        double width = panel.width + 1, height = panel.width + s->count[k];
        double stored = width * (height - (width - 1) / 2);
        filled += s->count[k];
        if (stored - filled > 4 + (width <= 8 ? 0.3 : 0.1) * stored)
            break;
        panel.width++;
        panel.height = (uint32_t)height;
    }
    return panel;
}

static bool list_rows(MwSupernodes *s, const MwSparse *pattern, MwError *err)
{
    uint32_t *filled = mw_alloc(s->panel_count, sizeof *filled, err);
    bool ok = filled;
    for (uint32_t k = 0; ok && k < s->n; k++) {
        uint32_t own = s->panel_of[k];
        s->rows[s->panels[own].rows + filled[own]++] = k;
        for (size_t p = pattern->start[s->order[k]]; p < pattern->start[s->order[k] + 1]; p++)
            for (uint32_t i = s->place[pattern->row[p]]; i < k;) {
                const MwPanel *panel = &s->panels[s->panel_of[i]];
                uint32_t *rows = s->rows + panel->rows, *length = &filled[s->panel_of[i]];
                if (rows[*length - 1] == k)
                    break;
                rows[(*length)++] = k;
                i = s->parent[panel->first + panel->width - 1];
            }
        ok = mw_interrupt_check(err);
    }
    mw_free(filled);
    return ok;
}

bool mw_supernodes_group(MwSupernodes *plan, const MwSparse *pattern, MwError *err)
{
    mw_free(plan->panels); /* Ctrl-C may have cut an earlier call short. */
    mw_free(plan->rows);
    plan->panels = NULL;
    plan->rows = NULL;
    plan->panel_count = plan->value_count = 0;
    if (!count_columns(plan, pattern, plan->panel_of, err) || !postorder(plan, err) ||
        !(plan->panels = mw_alloc(plan->n, sizeof *plan->panels, err)))
        return false;
    size_t row_count = 0;
    for (uint32_t k = 0; k < plan->n; plan->panel_count++) {
        MwPanel panel = grow_panel(plan, k);
        panel.rows = row_count;
        panel.values = plan->value_count;
        row_count += panel.height;
        plan->value_count += (size_t)panel.height * panel.width;
        plan->panels[plan->panel_count] = panel;
        while (k < panel.first + panel.width)
            plan->panel_of[k++] = (uint32_t)plan->panel_count;
    }
    return (plan->rows = mw_alloc(row_count, sizeof *plan->rows, err)) &&
           list_rows(plan, pattern, err);
}

void mw_supernodes_free(MwSupernodes *plan)
{
    mw_free(plan->order);
    mw_free(plan->panels);
    mw_free(plan->rows);
    *plan = (MwSupernodes){0};
}
