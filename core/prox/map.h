/* Linear maps: a dense or sparse matrix, with what methods derive from it. A map is counted, and
 * its matrix never changes. */
#ifndef MW_PROX_MAP_H
#define MW_PROX_MAP_H

#include "core/linalg/blas.h"
#include "core/linalg/coarse.h"
#include "core/linalg/line.h"
#include "core/linalg/vector.h"
#include "core/prox/prox_kernels.h"

typedef struct MwMap {
    size_t owners;
    size_t rows, cols;
    MwMatrix dense;   /* Unless it is sparse. */
    MwSparse *sparse; /* Or NULL. */
    bool has_rows;    /* The transpose came with it. */
    bool by_rows;     /* Products read that. */

    /* The length of each column, the extremes of those that are not 0, and the length of all its
     * entries. A transpose has none. */
    double *lengths, shortest, longest, length;

    /* Made on request. */
    struct MwMap *transposed;
    struct MwMap *root;
    MwMatrix gram[2];
    MwCoarse *coarse;
    double norm;
} MwMap;

/* Takes one of the two matrices. NaN or Inf is an error that names the entry. */
MwMap *mw_map_new(MwMatrix dense, MwSparse *sparse, MwError *err);

static inline MwMap *mw_map_share(MwMap *map)
{
    map->owners++;
    return map;
}

/* Accepts NULL. */
void mw_map_release(MwMap *map);

static inline size_t mw_map_entries(const MwMap *map)
{
    return map->sparse ? mw_sparse_count(map->sparse) : map->rows * map->cols;
}

/* The map of a sparse matrix may be told its transpose, which it takes, if that is at hand. */
bool mw_map_adopt_transpose(MwMap *map, MwSparse *transpose, MwError *err);

/* y ← K x, and y ← K' x. */
void mw_map_times(const MwMap *map, const double *x, double *y);
void mw_map_transposed_times(const MwMap *map, const double *x, double *y);

/* y ← |K||x|, entry by entry, which bounds what may cancel in K x. */
void mw_map_times_sizes(const MwMap *map, const double *x, double *y);

/* y ← K x and v ← K' u, in one pass over a dense K. */
bool mw_map_times_both(const MwMap *map, const double *x, double *y, const double *u, double *v,
                       MwError *err);

/* K', whose columns are the rows of K. It is borrowed. */
const MwMap *mw_map_transposed(MwMap *map, MwError *err);

/* Whether a copy of K in 16 bits pays, and can hold it. */
bool mw_map_suits_coarse(const MwMap *map);

/* Makes that copy, if there is none. The same pass sets y ← K' x, exactly. */
bool mw_map_make_coarse(MwMap *map, const double *x, double *y, MwError *err);

/* y ← K x, or K' x, from that copy, to four or five digits. `room` is as long as x, and may be x.
 */
void mw_map_coarse_times(const MwMap *map, bool transposed, const double *x, double *y,
                         double *room);

/* ‖K‖₂, estimated with a margin above. */
bool mw_map_norm(MwMap *map, double *norm, MwError *err);

/* The root mean square of the singular values, or 1 if that is 0. */
static inline double mw_map_typical_gain(const MwMap *map)
{
    return map->length > 0 ? map->length / sqrt((double)mw_size_min(map->rows, map->cols)) : 1;
}

/* Beyond this ratio, the long columns hide the short ones in a residual. */
enum { MW_HIDING_RATIO = 30 };

/* Whether some columns are more than this many times as long as others. */
static inline bool mw_map_is_uneven(const MwMap *map, double ratio)
{
    return map->longest > ratio * map->shortest;
}

bool mw_map_is_symmetric(const MwMap *map);

/* K'K, or K K' if `outer`, as a dense matrix. It is borrowed. */
const MwMatrix *mw_map_gram(MwMap *map, bool outer, MwError *err);

/* h ← h + weight·SS', in the lower triangle. */
bool mw_add_outer_products(MwBlock h, double weight, const MwSparse *s, MwError *err);

/* The square triangle R with R'R = K'K. It is borrowed. *root is NULL where columns so nearly
 * depend on each other that R would lose most of its digits. */
bool mw_map_root(MwMap *map, MwMap **root, MwError *err);

/* x ← R⁻ᵀx, for such a triangle. */
bool mw_map_solve_transposed(const MwMap *root, double *x, MwError *err);

/* A share of the matrix, or a dense copy of a sparse one. */
bool mw_map_dense(const MwMap *map, MwMatrix *dense, MwError *err);

MW_INLINE MwLine mw_map_column(const MwMap *map, size_t j)
{
    return map->sparse ? mw_sparse_line(map->sparse, j)
                       : (MwLine){mw_matrix_column(map->dense, j), NULL, map->rows};
}

static inline double mw_map_diagonal(const MwMap *map, size_t j)
{
    return map->sparse ? mw_sparse_at(map->sparse, j, j) : mw_matrix_column(map->dense, j)[j];
}

static inline double mw_line_dot(MwLine line, const double *x)
{
    enum { SHORT = 64 };
    if (!line.index)
        return line.count < SHORT ? mw_proximal.dot(line.value, x, line.count)
                                  : mw_vector_dot(line.value, x, line.count);
    return mw_line_gather(line, x);
}

/* y ← y + a · line */
static inline void mw_line_add(double *y, double a, MwLine line)
{
    if (!line.index)
        mw_proximal.mix(y, 1, y, a, line.value, line.count);
    else
        mw_line_scatter(y, a, NULL, line);
}

/* h ← h + weight·aa', in the lower triangle, for a sparse line. */
static inline void mw_line_add_outer(MwBlock h, double weight, MwLine a)
{
    for (size_t k = 0; k < a.count; k++)
        mw_line_scatter(h.data + a.index[k] * h.stride, weight * a.value[k], NULL,
                        mw_line_part(a, k, a.count - k));
}

#endif
