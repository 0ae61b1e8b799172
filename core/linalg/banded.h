/* Square sparse systems that need no ordering: triangles, and narrow bands. */
#ifndef MW_LINALG_BANDED_H
#define MW_LINALG_BANDED_H

#include "core/linalg/sparse.h"

typedef struct {
    MwSparse a;          /* Borrowed. */
    size_t below, above; /* The farthest that an entry lies from the diagonal. */
    double *factors;     /* LU by columns, or NULL for a triangle. */
    uint8_t *swaps;      /* Row j was exchanged with the one so far below it. */
    double *correction;  /* Room for refinement, once any row is exchanged. */
} MwBanded;

/* Reads the pattern of A, and tells whether it is of such a kind. */
bool mw_banded_suits(MwBanded *band, const MwSparse *a);

/* Factorises that pattern with these values, which it borrows. *ratio is the size of the least
 * pivot over that of the greatest, and 0 for a singular matrix. Free it even after a failure. */
bool mw_banded_factorise(MwBanded *band, double *values, double *ratio, MwError *err);
void mw_banded_free(MwBanded *band);

/* x ← A⁻¹x */
void mw_banded_solve(const MwBanded *band, double *x);

/* Improves the solution x of A x = b, where exchanges of rows may have cost its small entries their
 * accuracy. */
void mw_banded_refine(const MwBanded *band, const double *b, double *x);

#endif
