/* Looking a volatility up, and adding its adjoint to its cell.
 *
 * A CPU's gathers and scatters cost more than the rest of a step. So each lane moves its cell's coefficients
 * as one short vector, and shuffles turn those into one vector for each power. */

typedef struct Volatility {
    real value;
    real slope; /* in x */
#if POWERS
    real distance; /* from the cell's left knot */
    ints cell;
    mask floored;
    real1 blend;
#endif
} Volatility;

#if POWERS

#if SINGLE
#define SHORT_VECTOR(width) JOIN(float, width)
#else
#define SHORT_VECTOR(width) JOIN(double, width)
#endif

typedef SHORT_VECTOR(POWERS) Polynomial;

/* The same numbers as a polynomial for each lane, or as vectors of lanes. */
typedef union Polynomials {
    Polynomial of_lane[LANES];
    real vectors[POWERS];
} Polynomials;

/* Deals the elements of `a` and then `b` out to the two in turn. */
INLINE void deal(real *a, real *b)
{
#if LANES > 1
    const real evens = (real)((*a).even, (*b).even);

    *b = (real)((*a).odd, (*b).odd);
    *a = evens;
#endif
}

/* Undoes deal(). */
INLINE void riffle(real *a, real *b)
{
#if LANES > 1
    real low;
    real high;

    low.even = (*a).lo;
    low.odd = (*b).lo;
    high.even = (*a).hi;
    high.odd = (*b).hi;
    *a = low;
    *b = high;
#endif
}

INLINE void sort_by_power(real *vectors)
{
    deal(&vectors[0], &vectors[1]);
#if POWERS == 4
    deal(&vectors[2], &vectors[3]);
    deal(&vectors[0], &vectors[2]);
    deal(&vectors[1], &vectors[3]);
#endif
}

INLINE void sort_by_lane(real *vectors)
{
#if POWERS == 4
    riffle(&vectors[1], &vectors[3]);
    riffle(&vectors[0], &vectors[2]);
    riffle(&vectors[2], &vectors[3]);
#endif
    riffle(&vectors[0], &vectors[1]);
}

/* Sets the cell and the distance. Gives the rate at which the distance follows `place`: 0 off the grid. */
INLINE real find_cell(const Paths *paths, Patch patch, real place, Volatility *found)
{
    if (patch.first_knot == EVEN_GRID) {
        const real near = bounded(place, 0, patch.cells);

        found->cell = to_ints(lesser(near, patch.cells - 1));
        found->distance = near - to_real(found->cell);
        return only_where(near == place, 1);
    }

    global const real1 *knots = TABLE(paths, real1, TABLE_KNOTS) + patch.first_knot;
    const real near = bounded(place, knots[0], knots[patch.cells]);
    real left = knots[0];
    mask cell = 0;

    for (uint knot = 1; knot < patch.cells; knot++) {
        const mask beyond = near >= knots[knot];

        left = choose(beyond, knots[knot], left);
        cell = choose_bits(beyond, knot, cell);
    }
    found->cell = to_ints(cell);
    found->distance = near - left;
    return only_where(near == place, 1);
}

/* The value and the slope of the lanes' cells in a table laid out as TABLE_CELLS. */
INLINE real evaluate_cells(global const real1 *table, const Volatility *at, real *slope)
{
    global const Polynomial *polynomials = (global const Polynomial *)table;
    const real d = at->distance;
    Polynomials blended;
    uint cells[LANES];

    store_lanes(to_uints(2 * at->cell), cells);
#pragma unroll
    for (uint lane = 0; lane < LANES; lane++) {
        global const Polynomial *cell = polynomials + cells[lane];
        blended.of_lane[lane] = cell[0] + at->blend * cell[1];
    }

    real *c = blended.vectors;
    sort_by_power(c);
#if POWERS == 4
    const real quadratic = c[3] * d + c[2];
    const real linear = quadratic * d + c[1];
    *slope = (c[3] * d + quadratic) * d + linear;
    return linear * d + c[0];
#else
    *slope = c[1];
    return c[1] * d + c[0];
#endif
}

INLINE Volatility volatility_at(const Paths *paths, uint step, uint asset, real x)
{
    const Move move = TABLE(paths, Move, TABLE_MOVES)[step * ASSETS + asset];
    const Patch patch = TABLE(paths, Patch, TABLE_PATCHES)[step * ASSETS + asset];
    Volatility found = {.blend = move.blend};

    const real stretch = move.scale * find_cell(paths, patch, (x - move.origin) * move.scale, &found);
    found.cell += (int)patch.first_cell;
    found.value = evaluate_cells(TABLE(paths, real1, TABLE_CELLS), &found, &found.slope);
    found.slope *= stretch;
    if (step == 0)
        found.slope = TABLE(paths, Start, TABLE_STARTS)[asset].slope;
#if POWERS == 4
    found.floored = found.value < 0;
    found.value = greater(0, found.value);
#endif
    return found;
}

/* What is left of a change in the cell's value, or of its adjoint, after the spline's floor. */
INLINE real unless_floored(const Volatility *at, real change)
{
    return choose(at->floored, (real)0, change);
}

INLINE void add_volatility_adjoint(const Paths *paths, uint sweep, uint asset, const Volatility *at,
                                   real adjoint)
{
    global Polynomial *sums =
        (global Polynomial *)(paths->cell_sums + sweep * paths->launch.slots.cells_per_sweep);
    Polynomials adjoints;
    uint cells[LANES];

    adjoints.vectors[0] = adjoint;
#pragma unroll
    for (uint power = 1; power < POWERS; power++)
        adjoints.vectors[power] = adjoints.vectors[power - 1] * at->distance;
    sort_by_lane(adjoints.vectors);

    store_lanes(to_uints(2 * at->cell), cells);
#pragma unroll
    for (uint lane = 0; lane < LANES; lane++) {
        global Polynomial *cell = sums + cells[lane];

        cell[0] += adjoints.of_lane[lane];
        cell[1] += at->blend * adjoints.of_lane[lane];
    }
}

/* The volatility's own derivative along a tangent, with x held. */
INLINE real volatility_tangent(const Paths *paths, const Volatility *at, uint tangent)
{
    real slope;

    return evaluate_cells(
        TABLE(paths, real1, TABLE_CELL_TANGENTS) + tangent * paths->launch.slots.cells_per_sweep, at, &slope);
}

INLINE bool follows_forward(const Paths *paths, uint asset)
{
    return TABLE(paths, Patch, TABLE_PATCHES)[asset].first_knot == EVEN_GRID;
}

#else

INLINE Volatility volatility_at(const Paths *paths, uint step, uint asset, real x)
{
    const Volatility flat = {.value = TABLE(paths, Start, TABLE_STARTS)[asset].volatility};
    return flat;
}

INLINE real unless_floored(const Volatility *at, real change)
{
    return change;
}

INLINE void add_volatility_adjoint(const Paths *paths, uint sweep, uint asset, const Volatility *at,
                                   real adjoint)
{
    const Slots slots = paths->launch.slots;

    AT(paths->sums, slots.first_sweep + sweep * slots.per_sweep + slots.volatilities + asset) += adjoint;
}

INLINE real volatility_tangent(const Paths *paths, const Volatility *at, uint tangent)
{
    return tangent == TANGENT_VEGA;
}

INLINE bool follows_forward(const Paths *paths, uint asset)
{
    return false;
}

#endif
