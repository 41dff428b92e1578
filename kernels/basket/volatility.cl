/* Looking a volatility up, and adding its adjoint to its cell.
 *
 * A CPU's gathers and scatters cost more than the rest of a step. So each lane moves its cell's coefficients
 * as one short vector, and shuffles turn those of four lanes into one vector for each power. */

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

typedef SHORT_VECTOR(POWERS) Polynomial;

/* A polynomial at the patch's start, and its change. */
typedef struct Cell {
    Polynomial start;
    Polynomial change;
} Cell;

/* Where an asset's paths are on its grid. */
typedef struct Place {
    real distance; /* from the cell's left knot */
    mask offset;   /* of the cell in its patch, in bytes */
    real stretch;  /* the distance's derivative by x */
} Place;

/* Turns a polynomial for each lane into a vector for each power. */
INLINE void sort_by_power(const Polynomial *of_lane, Quad *of_power)
{
#if LANES == 1
    for (uint power = 0; power < POWERS; power++)
        of_power[power] = ((const real1 *)of_lane)[power];
#elif POWERS == 2
    const Quad evens = (Quad)(of_lane[0], of_lane[2]);
    const Quad odds = (Quad)(of_lane[1], of_lane[3]);

    of_power[0] = (Quad)(evens.x, odds.x, evens.z, odds.z);
    of_power[1] = (Quad)(evens.y, odds.y, evens.w, odds.w);
#else
    const Quad evens[2] = {(Quad)(of_lane[0].lo, of_lane[2].lo), (Quad)(of_lane[0].hi, of_lane[2].hi)};
    const Quad odds[2] = {(Quad)(of_lane[1].lo, of_lane[3].lo), (Quad)(of_lane[1].hi, of_lane[3].hi)};

#pragma unroll
    for (uint i = 0; i < 2; i++) {
        of_power[2 * i] = (Quad)(evens[i].x, odds[i].x, evens[i].z, odds[i].z);
        of_power[2 * i + 1] = (Quad)(evens[i].y, odds[i].y, evens[i].w, odds[i].w);
    }
#endif
}

/* A comparison with a knot that all lanes share is far cheaper than a gather. So up to SCANNED_KNOTS evenly
 * picked knots are scanned, and only the gaps between those are bisected. */
#define SCANNED_KNOTS 16

INLINE mask search_knots(global const real1 *knots, uint cells, real near, real *left)
{
    const uint gap_bits = 32 - clz((cells - 1) / SCANNED_KNOTS);
    const uint gap = 1 << gap_bits;
    mask cell = 0;

    *left = knots[0];
    for (size_t knot = gap; knot < cells; knot += gap) {
        const mask beyond = near >= knots[knot];

        *left = choose(beyond, knots[knot], *left);
        cell += ones_where(beyond);
    }
    cell <<= gap_bits;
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

/* Gives the place's mark. Only a recalled place has a stretch, since the sweep forward needs no slope. */
INLINE real find_place(const Paths *paths, uint step, uint asset, real x, Place *place)
{
    const Move move = *move_at(paths, step, asset);
    const Patch patch = TABLE(paths, Patch, TABLE_PATCHES)[move_index(step, asset)];
    mask cell;
    real outside; /* how far off the grid */

    if (patch.first_knot == EVEN_GRID) {
        const real exact = (x - move.origin) * move.scale;
        const real near = bounded(exact, 0, EVEN_CELLS);
        const ints whole = to_ints(lesser(near, EVEN_CELLS - 1));

        cell = to_mask(whole);
        place->distance = near - to_real(whole);
        outside = exact - near;
    } else {
        global const real1 *knots = TABLE(paths, real1, TABLE_KNOTS) + patch.first_knot;
        const real near = bounded(x, knots[0], knots[patch.cells]);
        real left;

        cell = search_knots(knots, patch.cells, near, &left);
        place->distance = near - left;
        outside = x - near;
    }
    place->offset = cell * (mask1)sizeof(Cell);
    return mark_of(cell, place->distance, outside == 0);
}

INLINE void recall_place(const Paths *paths, uint step, uint asset, real mark, Place *place)
{
    const mask bits = real_as_bits(mark);

    place->distance = bits_as_real(bits & ~(CELL_BITS | SIGN_BIT));
    place->offset = (bits & CELL_BITS) * (mask1)sizeof(Cell);
    place->stretch = only_where(bits >= 0, move_at(paths, step, asset)->stretch);
}

INLINE uint first_cell(const Paths *paths, uint step, uint asset)
{
    return TABLE(paths, Patch, TABLE_PATCHES)[move_index(step, asset)].first_cell;
}

/* The coefficients, by power, that some lanes find at these offsets. */
INLINE void gather_quad(global const Cell *patch, const mask1 *offsets, real1 blend, Quad *of_power)
{
    Polynomial of_lane[QUAD];

#pragma unroll
    for (uint lane = 0; lane < QUAD; lane++) {
        global const Cell *cell = (global const Cell *)((global const char *)patch + offsets[lane]);

        of_lane[lane] = cell->start + blend * cell->change;
    }
    sort_by_power(of_lane, of_power);
}

/* The table is laid out as TABLE_CELLS. */
INLINE Reading evaluate_cells(const Paths *paths, uint step, uint asset, global const real1 *table,
                              const Place *place)
{
    global const Cell *patch = (global const Cell *)table + first_cell(paths, step, asset);
    const real1 blend = move_at(paths, step, asset)->blend;
    const Quads distances = {place->distance};
    Quads values;
    Quads slopes;

#pragma unroll
    for (uint quad = 0; quad < LANES / QUAD; quad++) {
        const Quad d = distances.of[quad];
        Quad c[POWERS];

        gather_quad(patch, (const mask1 *)&place->offset + quad * QUAD, blend, c);
#if POWERS == 4
        const Quad quadratic = c[3] * d + c[2];
        const Quad linear = quadratic * d + c[1];

        values.of[quad] = linear * d + c[0];
        slopes.of[quad] = (c[3] * d + quadratic) * d + linear;
#else
        values.of[quad] = c[1] * d + c[0];
        slopes.of[quad] = c[1];
#endif
    }
    return (Reading){values.whole, slopes.whole};
}

INLINE Reading read_cells(const Paths *paths, uint step, uint asset, const Place *place)
{
    return evaluate_cells(paths, step, asset, TABLE(paths, real1, TABLE_CELLS), place);
}

INLINE real volatility_of(const Paths *paths, uint asset, Reading reading)
{
    return POWERS == 4 ? greater(0, reading.value) : reading.value;
}

INLINE Volatility volatility_at(const Paths *paths, uint step, uint asset, const Place *place,
                                Reading reading)
{
    Volatility found = {volatility_of(paths, asset, reading),
                        reading.slope * place->stretch + move_at(paths, step, asset)->known_slope};

#if POWERS == 4
    found.floored = reading.value < 0;
#endif
    return found;
}

/* 1, d, d^2 and d^3. Arithmetic on whole vectors builds them sooner than shuffles would. */
INLINE Polynomial powers_of(real1 d)
{
#if POWERS == 4
    const Polynomial odd = (Polynomial)(0, 1, 0, 1);
    const Polynomial high = (Polynomial)(0, 0, 1, 1);

    return (odd * d + (1 - odd)) * (high * d * d + (1 - high));
#else
    return (Polynomial)(1, d);
#endif
}

INLINE void add_to_cell(global Cell *patch, real1 blend, real1 mark, real1 adjoint)
{
    global Cell *cell = &patch[real1_as_bits(mark) & CELL_BITS];
    const Polynomial added = adjoint * powers_of(fabs(mark));

    cell->start += added;
    cell->change += blend * added;
}

/* Adds the adjoints of the volatilities of STAGED_ASSETS in a step, from asset `first` on. Neighbouring lanes
 * often share a cell, and would wait for each other, so each lane does all its assets before the next. */
INLINE void pull_volatilities(const Paths *paths, uint sweep, uint step, uint first, const LaneList *lanes,
                              const real *adjoints)
{
    global Cell *cells = (global Cell *)(paths->cell_sums + sweep * paths->launch.slots.cells_per_sweep);
    global Cell *patches[STAGED_ASSETS];
    real1 blends[STAGED_ASSETS];

    UNROLL_ASSETS
    for (uint i = 0; i < STAGED_ASSETS; i++) {
        patches[i] = cells + first_cell(paths, step, first + i);
        blends[i] = move_at(paths, step, first + i)->blend;
    }

#pragma nounroll
    for (uint listed = 0; listed < lanes->count; listed++) {
        const uint lane = lanes->numbers[listed];

        UNROLL_ASSETS
        for (uint i = 0; i < STAGED_ASSETS; i++)
            add_to_cell(patches[i], blends[i],
                        ((global const real1 *)taped_mark(paths, step, first + i))[lane],
                        ((const real1 *)&adjoints[i])[lane]);
    }
}

/* The volatility's own derivative along a tangent, with x held. */
INLINE real volatility_tangent(const Paths *paths, uint step, uint asset, const Place *place, uint tangent)
{
    global const real1 *tangents = TABLE(paths, real1, TABLE_CELL_TANGENTS);

    return evaluate_cells(paths, step, asset, tangents + tangent * paths->launch.slots.cells_per_sweep, place)
        .value;
}

INLINE bool follows_forward(const Paths *paths, uint asset)
{
    return TABLE(paths, Patch, TABLE_PATCHES)[asset].first_knot == EVEN_GRID;
}

#else

/* Flat volatilities have no grid. */

typedef char Place;

INLINE real find_place(const Paths *paths, uint step, uint asset, real x, Place *place)
{
    return 0;
}

INLINE void recall_place(const Paths *paths, uint step, uint asset, real mark, Place *place)
{
}

INLINE Reading read_cells(const Paths *paths, uint step, uint asset, const Place *place)
{
    return (Reading){0};
}

INLINE real volatility_of(const Paths *paths, uint asset, Reading reading)
{
    return TABLE(paths, Start, TABLE_STARTS)[asset].volatility;
}

INLINE Volatility volatility_at(const Paths *paths, uint step, uint asset, const Place *place,
                                Reading reading)
{
    return (Volatility){volatility_of(paths, asset, reading)};
}

INLINE void pull_volatilities(const Paths *paths, uint sweep, uint step, uint first, const LaneList *lanes,
                              const real *adjoints)
{
    const Slots slots = paths->launch.slots;
    global real *sums =
        &AT(OWN(paths, sums), slots.first_sweep + sweep * slots.per_sweep + slots.volatilities);

    for (uint i = 0; i < STAGED_ASSETS; i++)
        add_folded(&AT(sums, first + i), adjoints[i]);
}

INLINE real volatility_tangent(const Paths *paths, uint step, uint asset, const Place *place, uint tangent)
{
    return tangent == TANGENT_VEGA;
}

INLINE bool follows_forward(const Paths *paths, uint asset)
{
    return false;
}

#endif
