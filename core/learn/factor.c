#include "core/learn/factor.h"

#include <float.h>
#include <string.h>

#include "core/base/interrupt.h"
#include "core/base/memory.h"
#include "core/linalg/vector.h"

/* Makes `count` columns of the factor from the corner `a`, which has n rows, and leaves them as the
 * rows of the panel too. A pivot that rounding has eaten is raised to its floor, which only
 * shortens the step in its direction. */
static void factorise_columns(double *a, size_t n, size_t stride, size_t count,
                              const double *floors, double *panel)
{
    for (size_t i = 0; i < n; i++)
        for (size_t c = 0; c < mw_size_min(count, i + 1); c++)
            panel[c * stride + i] = a[i * stride + c];
    for (size_t c = 0; c < count; c++) {
        double *column = panel + c * stride + c;
        for (const double *earlier = panel + c; earlier < column; earlier += stride)
            mw_vector_axpy(column, -*earlier, earlier, n - c);
        double pivot = sqrt(fmax(*column, floors[c]));
        mw_vector_scale(column, 1 / pivot, column, n - c);
        *column = pivot;
    }
    for (size_t i = 0; i < n; i++)
        for (size_t c = 0; c < mw_size_min(count, i + 1); c++)
            a[i * stride + c] = panel[c * stride + i];
}

bool mw_factor_make(double *a, size_t n, MwError *err)
{
    enum { STRIP = 32 };
    size_t stride = mw_padded(n), room = (1 + mw_size_min(STRIP, n)) * stride;
    double *floors = mw_alloc_aligned(room, sizeof *floors, err);
    if (!floors)
        return false;
    double *panel = (double *)memset(floors, 0, room * sizeof *floors) + stride;
    for (size_t j = 0; j < n; j++)
        floors[j] = 64 * DBL_EPSILON * a[j * stride + j];
    for (size_t k = 0; k < n && !mw_interrupted; k += STRIP) {
        size_t count = mw_size_min(STRIP, n - k);
        double *corner = a + k * stride + k;
        factorise_columns(corner, n - k, stride, count, floors + k, panel);
        if (k + count < n)
            mw_examples.gram(panel + count, count, n - k - count, stride, -1,
                             corner + count * stride + count);
    }
    mw_free(floors);
    return mw_interrupt_check(err);
}

void mw_factor_solve(const double *factor, size_t n, const double *r, double *z)
{
    size_t stride = mw_padded(n);
    for (size_t i = 0; i < n; i++)
        z[i] = (r[i] - mw_vector_dot(factor + i * stride, z, i)) / factor[i * stride + i];
    for (size_t i = n; i--;) {
        z[i] /= factor[i * stride + i];
        mw_vector_axpy(z, -z[i], factor + i * stride, i);
    }
}
