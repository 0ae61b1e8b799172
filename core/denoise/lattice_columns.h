/* The kernels of a lattice, for either precision. The file that includes this names a number Real,
 * a register of them Reals, and their operations REALS(name). */
#include "core/denoise/lattice.h"

enum { WIDTH = sizeof(Reals) / sizeof(Real) };

enum { X, DOWN, RIGHT, Y, DOWN_BOUND, RIGHT_BOUND };

typedef struct {
    Real *x;
    size_t rows, half, size;
    Reals bound, rate;
    bool is_weighted, is_last;
} Column;

/* A register of pixels, those to their right, and the edges that come down to them and go right. */
typedef struct {
    Reals x, next;
    Reals down, right;
    Reals down_bound, right_bound;
} Pixels;

/* For the rows 2i + parity, 2i + parity + 2 and so on. */
MW_INLINE Reals *place(Column c, size_t array, size_t i, size_t parity)
{
    return (Reals *)(c.x + array * c.size + parity * c.half + i);
}

MW_INLINE Pixels load(Column c, size_t i, size_t parity)
{
    Pixels p = {.x = *place(c, X, i, parity),
                .next = *place(c, X, i, c.is_last ? parity : 2 + parity),
                .down = *place(c, DOWN, i, parity),
                .right = *place(c, RIGHT, i, parity),
                .down_bound = c.bound,
                .right_bound = c.bound};
    if (c.is_weighted) {
        p.down_bound = *place(c, DOWN_BOUND, i, parity);
        p.right_bound = *place(c, RIGHT_BOUND, i, parity);
    } else if (__builtin_expect(!i || 2 * (i + WIDTH) > c.rows, false)) {
        static const Real steps[] __attribute__((aligned(64))) = {0,  2,  4,  6,  8,  10, 12, 14,
                                                                  16, 18, 20, 22, 24, 26, 28, 30};
        Reals row = (Real)parity + *(const Reals *)steps;
        __auto_type has_edge = (row > (Real)(i ? -1 : 0)) & (row < (Real)(int64_t)(c.rows - 2 * i));
        p.down_bound = (Reals)(has_edge & (__typeof__(has_edge))c.bound);
    }
    return p;
}

/* All but x. */
MW_INLINE void store(Column c, size_t i, size_t parity, Pixels p)
{
    *place(c, DOWN, i, parity) = p.down;
    if (c.is_last)
        return;
    *place(c, X, i, 2 + parity) = p.next;
    *place(c, RIGHT, i, parity) = p.right;
}

/* Moves the flows from a to b, and both ends with them. Gives the squares of the changes. */
MW_INLINE Reals relax(Reals *a, Reals *b, Reals *flow, Reals bound, Reals rate)
{
    Reals next = REALS(within)(REALS(madd)(rate, *a - *b, *flow), bound), change = next - *flow;
    *a -= change;
    *b += change;
    *flow = next;
    return change * change;
}

/* A pixel stays in a register for all of its edges. To meet the even rows below them, the odd rows
 * move up a lane; so they move back, and are stored, one turn late. */
MW_INLINE Reals relax_column(Column c)
{
    Reals last_odd = {0}, last_above = {0}, squares = {0};
    size_t i = 0;
    for (; 2 * i < c.rows; i += WIDTH) {
        Pixels even = load(c, i, 0), odd = load(c, i, 1);
        if (!c.is_last) {
            squares += relax(&even.x, &even.next, &even.right, even.right_bound, c.rate);
            squares += relax(&odd.x, &odd.next, &odd.right, odd.right_bound, c.rate);
        }
        squares += relax(&even.x, &odd.x, &odd.down, odd.down_bound, c.rate);
        Reals above = REALS(window)(last_odd, odd.x, WIDTH - 1);
        squares += relax(&above, &even.x, &even.down, even.down_bound, c.rate);
        store(c, i, 0, even);
        store(c, i, 1, odd);
        *place(c, X, i, 0) = even.x;
        if (i)
            *place(c, X, i - WIDTH, 1) = REALS(window)(last_above, above, 1);
        last_odd = odd.x;
        last_above = above;
    }
    Reals end = REALS(window)(last_odd, last_odd, WIDTH - 1);
    *place(c, X, i - WIDTH, 1) = REALS(window)(last_above, end, 1);
    return squares;
}

MW_INLINE Column column_of(const MwLattice *lattice, size_t j, double omega)
{
    return (Column){(Real *)lattice->block + 2 * j * lattice->half,
                    lattice->rows,
                    lattice->half,
                    mw_lattice_size(lattice),
                    (Real)lattice->bound - (Reals){0},
                    (Real)(omega / 2) - (Reals){0},
                    lattice->is_weighted,
                    j + 1 == lattice->cols};
}

static double smooth(const MwLattice *lattice, size_t j)
{
    Reals squares = relax_column(column_of(lattice, j, 1));
    double sum = 0;
    for (int k = 0; k < WIDTH; k++)
        sum += squares[k];
    return sum;
}

static void sweep(const MwLattice *lattice, size_t j, double omega)
{
    Column c = column_of(lattice, j, omega);
    /* NOLINTBEGIN(bugprone-branch-clone): in the first two, the compiler knows what kind it is. */
    if (!c.is_last && !c.is_weighted)
        relax_column(c);
    else if (!c.is_last)
        relax_column(c);
    else
        relax_column(c);
    /* NOLINTEND(bugprone-branch-clone) */
}

/* --- Arrays by node and by edge --- */

MW_INLINE void move(const MwLattice *lattice, MwLatticeCopy way, Real *inner, double *outer)
{
    if (way == MW_LATTICE_STORE)
        *outer = *inner * lattice->unit;
    else
        *inner = (Real)(way == MW_LATTICE_LOAD ? *outer * lattice->per_unit
                                               : mw_lattice_bound(lattice, *outer));
}

MW_INLINE void copy_all(const MwLattice lattice, MwLatticeCopy way, double *x, double *flow)
{
    bool turned = lattice.is_turned;
    size_t size = mw_lattice_size(&lattice), half = lattice.half;
    size_t rows = turned ? lattice.cols : lattice.rows, cols = turned ? lattice.rows : lattice.cols;
    size_t flows = (way == MW_LATTICE_WEIGH ? DOWN_BOUND : DOWN) * size;
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++) {
            size_t row = turned ? j : i, col = turned ? i : j;
            Real *column = (Real *)lattice.block + 2 * col * half;
            Real *pixel = column + row % 2 * half + row / 2, *right = pixel + flows + size;
            Real *down = column + flows + (row + 1) % 2 * half + (row + 1) / 2;
            if (way != MW_LATTICE_WEIGH)
                move(&lattice, way, pixel, x++);
            if (i + 1 < rows)
                move(&lattice, way, turned ? right : down, flow++);
            if (j + 1 < cols)
                move(&lattice, way, turned ? down : right, flow++);
        }
}

/* Adds `sign` times each pixel's inflow to the array `from`, and gives the squares of what it
 * writes in `to`. */
MW_INLINE double add_inflows(const MwLattice *lattice, size_t to, size_t from, double sign)
{
    size_t size = mw_lattice_size(lattice), half = lattice->half;
    double sum = 0;
    for (size_t run = 0; run < 2 * lattice->cols; run++) {
        Real *x = (Real *)lattice->block + run * half;
        const Real *down = x + DOWN * size, *below = run % 2 ? down + 1 - half : down + half;
        const Real *right = x + RIGHT * size, *left = run < 2 ? right : right - 2 * half;
        double has_left = run >= 2;
        int lowest = (int)(half - run % 2);
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < (int)half; i++) {
            double sideways = has_left * left[i] - right[i], outflow = below[i];
            double inflow = (down[i] - (i < lowest ? outflow : 0)) + sideways;
            double value = x[from * size + i] + sign * inflow;
            x[to * size + i] = (Real)value;
            sum += value * value;
        }
    }
    return sum;
}

static void copy(const MwLattice *lattice, MwLatticeCopy way, double *x, double *flow)
{
    if (way == MW_LATTICE_STORE) {
        copy_all(*lattice, MW_LATTICE_STORE, x, flow);
    } else if (way == MW_LATTICE_LOAD) {
        copy_all(*lattice, MW_LATTICE_LOAD, x, flow);
        add_inflows(lattice, Y, X, -1);
    } else {
        copy_all(*lattice, MW_LATTICE_WEIGH, x, flow);
    }
}

static double renew(const MwLattice *lattice)
{
    return add_inflows(lattice, X, Y, 1);
}
