#include "core/linalg/lanes_single.h"

typedef float Real;
typedef MwSingles Reals;
#define REALS(operation) mw_singles_##operation

#include "core/denoise/lattice_columns.h"

MW_KERNELS(MwLatticeKernels, mw_lattice_singles, .sweep = sweep, .smooth = smooth, .copy = copy,
           .renew = renew);
