#include "core/lp/ceilings.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/linalg/vector.h"

static double *columns_of(const MwCeilings *c, double *point)
{
    return point + c->program.count[MW_ROWS];
}

static void product(void *matrix, MwSide side, const double *in, double *out)
{
    const MwCeilings *c = matrix;
    const MwProgram *k = c->plain;
    if (side == MW_ROWS) {
        k->product(k->matrix, side, in, out + c->extra);
        out[0] = 0;
        memcpy(out + 1, in, (c->extra - 1) * sizeof *out);
    } else {
        k->product(k->matrix, side, in + c->extra, out);
        mw_vector_axpy(out, 1, in + 1, c->extra - 1);
    }
}

static void curve(void *matrix, const double *point, double *out)
{
    const MwCeilings *c = matrix;
    c->plain->curve(c->plain->matrix, point + c->extra, out + c->extra);
}

static bool factor(void *system, const double *diagonal, bool *regular, MwError *err)
{
    MwCeilings *c = system;
    memcpy(c->diagonal, diagonal, mw_program_size(&c->program) * sizeof *diagonal);
    for (size_t t = 0; t < c->extra; t++)
        c->diagonal[t] = 1 / diagonal[t];
    mw_vector_axpy(columns_of(c, c->diagonal), 1, c->diagonal + 1, c->extra - 1);
    if (c->plain->diagonal)
        mw_vector_axpy(c->diagonal + c->extra, 1, c->plain->diagonal, mw_program_size(c->plain));
    return c->inner.factor(c->inner.system, c->diagonal + c->extra, regular, err);
}

static bool solve(void *system, double *point, MwError *err)
{
    MwCeilings *c = system;
    double *y = columns_of(c, point);
    point[0] *= c->diagonal[0];
    for (size_t t = 1; t < c->extra; t++)
        y[t - 1] -= point[t] * c->diagonal[t];
    if (!c->inner.solve(c->inner.system, point + c->extra, err))
        return false;
    for (size_t t = 1; t < c->extra; t++)
        point[t] = (point[t] + y[t - 1]) * c->diagonal[t];
    return true;
}

bool mw_ceilings_init(MwCeilings *ceilings, const MwProgram *plain, const double *ceiling,
                      size_t count, MwError *err)
{
    MwCeilings *c = ceilings;
    size_t extra = c->extra = 1 + count, size = mw_program_size(plain);
    c->plain = plain;
    if (!(c->diagonal = mw_alloc(extra + size, 2 * sizeof(double), err)))
        return false;
    c->program = (MwProgram){
        .count = {extra + plain->count[MW_ROWS], plain->count[MW_COLUMNS]},
        .free = {plain->free[MW_ROWS], plain->free[MW_COLUMNS]},
        .data = c->diagonal + extra + size,
        .product = product,
        .curve = plain->curve ? curve : NULL,
        .matrix = c,
    };
    if (!mw_vector_clear(c->diagonal, 2 * (extra + size), err))
        return false;
    c->program.data[0] = 1;
    memcpy(c->program.data + 1, ceiling, count * sizeof(double));
    memcpy(c->program.data + extra, plain->data, size * sizeof(double));
    return true;
}

void mw_ceilings_clear(MwCeilings *ceilings)
{
    if (ceilings->inner.system)
        ceilings->inner.free(ceilings->inner.system);
    mw_free(ceilings->diagonal);
}

MwNewton mw_ceilings_newton(MwCeilings *ceilings)
{
    return (MwNewton){
        .factor = factor, .solve = solve, .system = ceilings, .iterates = ceilings->inner.iterates};
}
