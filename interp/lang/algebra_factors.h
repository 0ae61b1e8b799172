/* Factorizations, the values of eigen, svd, cholesky, lu and qr. They have fields, unpack as in
 * `U, S, V = svd(A)`, and solve systems with `\`. */
#ifndef MW_LANG_ALGEBRA_FACTORS_H
#define MW_LANG_ALGEBRA_FACTORS_H

#include "interp/lang/handle.h"
#include "interp/lang/record.h"

enum { MW_MOST_FACTORS = 4 };

typedef struct {
    const char *title;
    const char *names[MW_MOST_FACTORS]; /* NULL after the last. */
    size_t unpacked;                    /* How many of them unpacking gives. */

    /* A \ b from the factors, in the order of `names`, for a dense b. It may be NULL. */
    MwValue (*solve)(const MwValue *factors, MwValue b, MwError *err);

    /* For a kind that mw_factors_of takes: the factorization of a dense matrix. */
    MwValue (*factorise)(MwValue a, MwError *err);
    bool is_cholesky;
} MwFactorsKind;

bool mw_is_factors(MwValue value);

/* Takes a value for each name, of which the first is a matrix if `solve` is given. */
MwValue mw_factors_new(const MwFactorsKind *kind, const MwValue *factors, MwError *err);

/* Of a dense or sparse matrix. A large sparse one solves by sparse factors in an order of their
 * own, and has the dense ones made when they are read. */
MwValue mw_factors_of(const MwFactorsKind *kind, MwValue a, MwError *err);

MwValue mw_factors_solve(MwValue factors, MwValue b, MwError *err);

#endif
