/* Looking a volatility up, and adding its adjoint to its cell.
 *
 * A CPU's gathers and scatters cost more than the rest of a step. So each lane moves its cell's coefficients
 * as one short vector, and shuffles turn those into one vector for each power. */

/* What a cell's polynomial gives, with its slope in the distance. */
typedef struct Reading {
    real value;
    real slope;
} Reading;

typedef struct Volatility {
    real value;
    real slope; /* in x */
    mask floored;
} Volatility;

/* What is left of a change in the volatility, or of its adjoint, after the spline's floor. */
INLINE real unless_floored(const Volatility *volatility, real change)
{
    return choose(volatility->floored, (real)0, change);
}

#if POWERS

#if SINGLE
#define SHORT_VECTOR(width) JOIN(float, width)
#else
#define SHORT_VECTOR(width) JOIN(double, width)
#endif

typedef SHORT_VECTOR(POWERS) Polynomial;

/* A polynomial at the patch's start, and its change. */
#if POWERS == 4
typedef SHORT_VECTOR(8) Cell;
#else
typedef SHORT_VECTOR(4) Cell;
#endif

/* The same numbers as a polynomial for each lane, or as vectors of lanes. */
typedef union Polynomials {
    Polynomial of_lane[LANES];
    real vectors[POWERS];
} Polynomials;

/* Where an asset's paths are on its grid. */
typedef struct Place {
    real distance;       /* from the cell's left knot */
    real stretch;        /* the distance's derivative by x */
    uint offsets[LANES]; /* of the cell in its table, in bytes */
    real1 blend;
} Place;

/* What a step adds to the cells that an asset's paths are in. */
typedef struct CellAdjoints {
    Polynomials adjoints;
    uint offsets[LANES];
    real1 blend;
} CellAdjoints;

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

/* A comparison with a knot that all lanes share is far cheaper than a gather. So up to SCANNED_KNOTS evenly
 * picked knots are scanned, and only the gaps between those are bisected. */
#define SCANNED_KNOTS 16

INLINE mask search_knots(global const real1 *knots, uint cells, real near, real *left)
{
    const uint gap = 1 << (32 - clz((cells - 1) / SCANNED_KNOTS));
    mask cell = 0;

    *left = knots[0];
    for (uint knot = gap; knot < cells; knot += gap) {
        const mask beyond = near >= knots[knot];

        *left = choose(beyond, knots[knot], *left);
        cell = choose_bits(beyond, knot, cell);
    }
    for (uint stride = gap / 2; stride > 0; stride /= 2) {
        const mask ahead = min(cell + (mask1)stride, (mask1)(cells - 1));
        const real knot = gather(knots, to_ints(ahead));

        *left = choose(near >= knot, knot, *left);
        cell = choose_bits(near >= knot, ahead, cell);
    }
    return cell;
}

/* A mark is a place in one real, for the tape, so that the sweep back searches for nothing. It is the
 * distance, with the cell in its lowest bits, and negative off the grid. */
#define CELL_BITS ((mask1)(MOST_CELLS - 1))
#define SIGN_BIT real_as_bits((real)REAL(-0.0))

INLINE real mark_of(mask cell, real distance, mask on_grid)
{
    return bits_as_real((real_as_bits(distance) & ~CELL_BITS) | cell | choose_bits(on_grid, 0, SIGN_BIT));
}

INLINE void enter_cells(const Paths *paths, uint step, uint asset, mask cell, Place *place)
{
    const uint first_cell = TABLE(paths, Patch, TABLE_PATCHES)[move_index(step, asset)].first_cell;

    store_lanes((to_uints(cell) + first_cell) * (uint)sizeof(Cell), place->offsets);
    place->blend = TABLE(paths, Move, TABLE_MOVES)[move_index(step, asset)].blend;
}

/* Gives the place's mark. Only a recalled place has a stretch, since the sweep forward needs no slope. */
INLINE real find_place(const Paths *paths, uint step, uint asset, real x, Place *place)
{
    const Move move = TABLE(paths, Move, TABLE_MOVES)[move_index(step, asset)];
    const Patch patch = TABLE(paths, Patch, TABLE_PATCHES)[move_index(step, asset)];
    mask cell;
    mask on_grid;

    if (patch.first_knot == EVEN_GRID) {
        const real exact = (x - move.origin) * move.scale;
        const real near = bounded(exact, 0, EVEN_CELLS);
        const ints whole = to_ints(lesser(near, EVEN_CELLS - 1));

        cell = to_mask(whole);
        place->distance = near - to_real(whole);
        on_grid = near == exact;
    } else {
        global const real1 *knots = TABLE(paths, real1, TABLE_KNOTS) + patch.first_knot;
        const real near = bounded(x, knots[0], knots[patch.cells]);
        real left;

        cell = search_knots(knots, patch.cells, near, &left);
        place->distance = near - left;
        on_grid = near == x;
    }
    enter_cells(paths, step, asset, cell, place);
    place->stretch = 0;
    return mark_of(cell, place->distance, on_grid);
}

INLINE void recall_place(const Paths *paths, uint step, uint asset, real mark, Place *place)
{
    const bool is_even = TABLE(paths, Patch, TABLE_PATCHES)[move_index(step, asset)].first_knot == EVEN_GRID;
    const real1 scale = is_even ? TABLE(paths, Move, TABLE_MOVES)[move_index(step, asset)].scale : 1;
    const mask bits = real_as_bits(mark);

    place->distance = bits_as_real(bits & ~(CELL_BITS | SIGN_BIT));
    place->stretch = only_where(bits >= 0, scale);
    enter_cells(paths, step, asset, bits & CELL_BITS, place);
}

/* The table is laid out as TABLE_CELLS. */
INLINE Reading evaluate_cells(global const real1 *table, const Place *place)
{
    const real d = place->distance;
    Polynomials starts;
    Polynomials changes;
    real c[POWERS];

#pragma unroll
    for (uint lane = 0; lane < LANES; lane++) {
        global const Polynomial *cell =
            (global const Polynomial *)((global const char *)table + place->offsets[lane]);

        starts.of_lane[lane] = cell[0];
        changes.of_lane[lane] = cell[1];
    }
#pragma unroll
    for (uint i = 0; i < POWERS; i++)
        c[i] = starts.vectors[i] + place->blend * changes.vectors[i];
    sort_by_power(c);

#if POWERS == 4
    const real quadratic = c[3] * d + c[2];
    const real linear = quadratic * d + c[1];
    return (Reading){linear * d + c[0], (c[3] * d + quadratic) * d + linear};
#else
    return (Reading){c[1] * d + c[0], c[1]};
#endif
}

INLINE Reading read_cells(const Paths *paths, const Place *place)
{
    return evaluate_cells(TABLE(paths, real1, TABLE_CELLS), place);
}

INLINE Volatility volatility_at(const Paths *paths, uint step, uint asset, const Place *place,
                                Reading reading)
{
    Volatility found = {reading.value, reading.slope * place->stretch};

    if (step == 0)
        found.slope = TABLE(paths, Start, TABLE_STARTS)[asset].slope;
#if POWERS == 4
    found.floored = found.value < 0;
    found.value = greater(0, found.value);
#endif
    return found;
}

INLINE void note_volatility_adjoint(const Paths *paths, global real *sums, uint asset, const Place *place,
                                    real adjoint, CellAdjoints *cells)
{
    real powers[POWERS] = {adjoint};

#pragma unroll
    for (uint power = 1; power < POWERS; power++)
        powers[power] = powers[power - 1] * place->distance;
    sort_by_lane(powers);
#pragma unroll
    for (uint i = 0; i < POWERS; i++)
        cells->adjoints.vectors[i] = powers[i];
    store_lanes(load_lanes(place->offsets), cells->offsets);
    cells->blend = place->blend;
}

/* Neighbouring lanes often share a cell, so each lane does all its assets before the next. */
INLINE void add_cell_adjoints(const Paths *paths, uint sweep, const LaneList *lanes,
                              const CellAdjoints *cells)
{
    global char *sums = (global char *)(paths->cell_sums + sweep * paths->launch.slots.cells_per_sweep);

#pragma nounroll
    for (uint listed = 0; listed < lanes->count; listed++) {
        const uint lane = lanes->numbers[listed];

        UNROLL_ASSETS
        for (uint asset = 0; asset < STAGED_ASSETS; asset++) {
            const Polynomial adjoint = cells[asset].adjoints.of_lane[lane];
            const Cell shares = (Cell)((Polynomial)1, (Polynomial)cells[asset].blend);

            *(global Cell *)(sums + cells[asset].offsets[lane]) += shares * (Cell)(adjoint, adjoint);
        }
    }
}

/* The volatility's own derivative along a tangent, with x held. */
INLINE real volatility_tangent(const Paths *paths, const Place *place, uint tangent)
{
    global const real1 *tangents = TABLE(paths, real1, TABLE_CELL_TANGENTS);

    return evaluate_cells(tangents + tangent * paths->launch.slots.cells_per_sweep, place).value;
}

INLINE bool follows_forward(const Paths *paths, uint asset)
{
    return TABLE(paths, Patch, TABLE_PATCHES)[asset].first_knot == EVEN_GRID;
}

#else

/* Flat volatilities have no grid. */

typedef char Place;
typedef char CellAdjoints;

INLINE real find_place(const Paths *paths, uint step, uint asset, real x, Place *place)
{
    return 0;
}

INLINE void recall_place(const Paths *paths, uint step, uint asset, real mark, Place *place)
{
}

INLINE Reading read_cells(const Paths *paths, const Place *place)
{
    return (Reading){0};
}

INLINE Volatility volatility_at(const Paths *paths, uint step, uint asset, const Place *place,
                                Reading reading)
{
    const Volatility flat = {.value = TABLE(paths, Start, TABLE_STARTS)[asset].volatility};
    return flat;
}

INLINE void note_volatility_adjoint(const Paths *paths, global real *sums, uint asset, const Place *place,
                                    real adjoint, CellAdjoints *cells)
{
    AT(sums, paths->launch.slots.volatilities + asset) += adjoint;
}

INLINE void add_cell_adjoints(const Paths *paths, uint sweep, const LaneList *lanes,
                              const CellAdjoints *cells)
{
}

INLINE real volatility_tangent(const Paths *paths, const Place *place, uint tangent)
{
    return tangent == TANGENT_VEGA;
}

INLINE bool follows_forward(const Paths *paths, uint asset)
{
    return false;
}

#endif
