#include "core/linalg/lanes.h"

typedef double Real;
typedef MwLanes Reals;
#define REALS(operation) mw_lanes_##operation

#include "core/denoise/lattice_columns.h"

MW_KERNELS(MwLatticeKernels, mw_lattice_doubles, .sweep = sweep, .smooth = smooth, .copy = copy,
           .renew = renew);
