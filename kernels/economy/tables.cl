/* What every economy kernel does with tables. records.h gives their layout.
 *
 * A kernel that iterates takes the range of steps to run. A small table is bound by launches, so one team
 * runs many steps. A large one is shared by several teams, and each step is then a launch. */

/* A work-item takes a run of a row's points, or a strip of a column's incomes. On a CPU both are long, which
 * saves searching and loading. On a GPU they are short, for many items whose sums stay in registers. */
#if TEAM > 1
#define RUN 1
#define STRIP 4
#define FOR_EACH_ROW(row, strip) \
    _Pragma("unroll") for (uint row = 0; row < STRIP; row++) if (row < strip.rows)
#else
#define RUN 512
#define STRIP MAX_INCOME_STATES
#define FOR_EACH_ROW(row, strip) for (uint row = 0; row < strip.rows; row++)
#endif

/* Without this a CPU's vectors straddle cache lines in a private array. */
#define ALIGNED __attribute__((aligned(LANES > 1 ? 64 : 8)))

/* Visits 0 to count - 1 within one team, whatever others there are. */
#define FOR_EACH_OF_TEAM(item, count) for (uint item = team_member(); item < (count); item += TEAM)

/* Four sums over a team at once, each as team_sum() would find it, or with `last_is_max` three and a maximum.
 * `scratch` has SCRATCH elements. */
#define SCRATCH (4 * TEAM)

INLINE double4 team_sums(const real *values, bool last_is_max, local double *scratch)
{
#pragma unroll
    for (uint sum = 0; sum < 4; sum++)
        scratch[sum * TEAM + team_member()] =
            last_is_max && sum == 3 ? lanes_max(values[sum]) : lanes_sum(values[sum]);
    team_sync();
#pragma unroll
    for (uint stride = 1; stride < TEAM; stride *= FAN_IN) {
        const uint span = min(stride * FAN_IN, (uint)TEAM);

        FOR_EACH_OF_TEAM (group, SCRATCH / span)
            combine_neighbours(scratch + group * span, stride, last_is_max && group * span >= 3 * TEAM);
        team_sync();
    }

    const double4 sums = {scratch[0], scratch[TEAM], scratch[2 * TEAM], scratch[3 * TEAM]};
    team_sync();
    return sums;
}

typedef global const double *Table;

typedef struct Households {
    Shape shape;
    Table grid;
    Table levels;
    Table moves;
    global const Situation *situations;
} Households;

INLINE Households households_of(Shape shape, Table primitives, global const Situation *situations)
{
    Table levels = primitives + shape.stride;
    const Households households = {shape, primitives, levels, levels + shape.macro_states * shape.incomes,
                                   situations};

    return households;
}

/* The chances of each next income after a step of the macro state. */
INLINE Table income_moves(Households households, uint state, uint next)
{
    const Shape shape = households.shape;

    return households.moves + (state * shape.macro_states + next) * shape.incomes * shape.incomes;
}

INLINE uint rows_of(Shape shape)
{
    return shape.tables * shape.incomes;
}

INLINE uint cells_of(Shape shape)
{
    return shape.tables * shape.cells;
}

/* Of a row, counted through all tables. */
INLINE double level_of(Households households, uint row)
{
    const uint incomes = households.shape.incomes;

    return households.levels[households.situations[row / incomes].macro_state * incomes + row % incomes];
}

INLINE double labor_per_hour(Households households, uint row)
{
    return households.situations[row / households.shape.incomes].efficiency * level_of(households, row);
}

INLINE uint runs_in_row(Shape shape)
{
    return (shape.stride + RUN - 1) / RUN;
}

INLINE uint runs_of(Shape shape)
{
    return rows_of(shape) * runs_in_row(shape);
}

/* The points `first` to `end` of a row, counted through all tables, whose first cell is `start`. */
typedef struct Run {
    uint row;
    uint start;
    uint first;
    uint end;
} Run;

INLINE Run run_at(Shape shape, uint item)
{
    const uint row = item / runs_in_row(shape);
    const uint first = item % runs_in_row(shape) * RUN;
    const Run run = {row, row * shape.stride, first, min(first + RUN, shape.stride)};

    return run;
}

#define FOR_EACH_LANE(point, run) for (size_t point = run.first; point < run.end; point += LANES)

INLINE double clamp_to_unit(double x)
{
    const double low = x > 0 ? x : 0;
    return low < 1 ? low : 1;
}

INLINE double value_at(Table row, double place)
{
    const int cell = (int)place;
    return row[cell] + (place - cell) * (row[cell + 1] - row[cell]);
}

typedef struct Pairs {
    real left;
    real right;
} Pairs;

/* table[index] and table[index + 1] in each lane, by one load where two gathers would take two. */
INLINE Pairs pairs_at(Table table, const uint *indices)
{
#if LANES == 1
    const Pairs pairs = {table[*indices], table[*indices + 1]};
#else
    double found[2 * LANES] ALIGNED;

#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        ((double2 *)found)[lane] = vload2(0, table + indices[lane]);

    const real first = load_lanes(found);
    const real second = load_lanes(found + LANES);
    const Pairs pairs = {(real)(first.even, second.even), (real)(first.odd, second.odd)};
#endif
    return pairs;
}

/* The two ends of each lane's cell of a row. */
INLINE Pairs cell_ends(Table row, ints cells)
{
    uint indices[LANES] ALIGNED;

    store_lanes(to_uints(cells), indices);
    return pairs_at(row, indices);
}

INLINE real values_at(Table row, real places)
{
    const ints cells = to_ints(places);
    const Pairs ends = cell_ends(row, cells);

    return ends.left + (places - to_real(cells)) * (ends.right - ends.left);
}

/* Some rows of a lane-wide column of one table. */
typedef struct Strip {
    uint table;
    uint point;
    uint first_row;
    uint rows;
} Strip;

INLINE uint strips_of(Shape shape)
{
    return shape.tables * ((shape.incomes + STRIP - 1) / STRIP) * (shape.stride / LANES);
}

INLINE Strip strip_at(Shape shape, uint item)
{
    const uint columns = shape.stride / LANES;
    const uint bands = (shape.incomes + STRIP - 1) / STRIP;
    const uint first_row = item / columns % bands * STRIP;
    const Strip strip = {item / columns / bands, item % columns * LANES, first_row,
                         min((uint)STRIP, shape.incomes - first_row)};

    return strip;
}

INLINE uint strip_cell(Shape shape, Strip strip, uint row)
{
    return strip.table * shape.cells + (strip.first_row + row) * shape.stride + strip.point;
}

/* A strip mixes up to SOURCES income states at a time into a band of its sums, which stays in registers. */
#if TEAM > 1
#define SOURCES 4
#define BAND STRIP
#define FOR_EACH_SOURCE(i, first, shape) \
    _Pragma("unroll") for (uint i = 0; i < SOURCES; i++) if (first + i < shape.incomes)
#else
#define SOURCES MAX_INCOME_STATES
#define BAND (LANES > 8 ? 2 : 4)
#define FOR_EACH_SOURCE(i, first, shape) for (size_t i = 0; i < shape.incomes; i++)
#endif

INLINE uint banded_rows(Strip strip)
{
    return STRIP > BAND ? (strip.rows + BAND - 1) / BAND * BAND : BAND;
}

/* Adds to each of a strip's sums the values of the income states from `first`, each times the chance of
 * coming from it or, looking back, of going to it. The sums start from 0 if `is_first`. */
INLINE void mix_sources(Shape shape, Table chances, bool looks_back, Strip strip, uint first, bool is_first,
                        const real *values, real *sums)
{
    const size_t across = looks_back ? shape.incomes : 1;
    const size_t along = looks_back ? 1 : shape.incomes;

    for (uint band = 0; band < banded_rows(strip); band += BAND) {
        Table own_chances[BAND];
        real own[BAND];

#pragma unroll
        for (uint row = 0; row < BAND; row++) {
            own_chances[row] = chances + min(strip.first_row + band + row, shape.incomes - 1) * across;
            own[row] = is_first ? 0 : sums[band + row];
        }
        FOR_EACH_SOURCE (i, first, shape) {
#pragma unroll
            for (uint row = 0; row < BAND; row++)
                own[row] += own_chances[row][(first + i) * along] * values[i];
        }
#pragma unroll
        for (uint row = 0; row < BAND; row++)
            sums[band + row] = own[row];
    }
}

/* A strip of a table after incomes are drawn: as mass or, looking back, as an expectation. */
INLINE void mix_strip(Shape shape, Table chances, bool looks_back, Strip strip, Table from, real *mixed)
{
    Table column = from + strip.table * shape.cells + strip.point;

    for (uint first = 0; first < shape.incomes; first += SOURCES) {
        real values[SOURCES];

        FOR_EACH_SOURCE (i, first, shape)
            values[i] = load_lanes(column + (first + i) * shape.stride);
        mix_sources(shape, chances, looks_back, strip, first, first == 0, values, mixed);
    }
}

INLINE void mix_item(Shape shape, Table chances, bool looks_back, uint item, Table from, global double *to)
{
    const Strip strip = strip_at(shape, item);
    real mixed[STRIP];

    mix_strip(shape, chances, looks_back, strip, from, mixed);
    FOR_EACH_ROW (row, strip)
        store_lanes(mixed[row], to + strip_cell(shape, strip, row));
}

INLINE void mix_tables(Shape shape, Table chances, bool looks_back, Table from, global double *to)
{
    FOR_EACH_ITEM (item, strips_of(shape))
        mix_item(shape, chances, looks_back, item, from, to);
}

/* The first of `count` rising values that is at least `bound`, or `count`. */
INLINE uint first_reaching(global const double *values, uint count, double bound)
{
    uint low = 0;

    while (low < count) {
        const uint middle = (low + count) / 2;

        if (values[middle] < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* The mass that saving brings to points `first` to `end` of a row. Savings rise with assets, so it comes from
 * one stretch of the row, and is gathered without atomics. */
INLINE void spread_run(uint sources, global const double *places, global const double *mass, int first,
                       int end, global double *moved)
{
    uint source = first_reaching(places, sources, first - 1);
    double carried = 0;

    for (int point = first - 1; point < end; point++) {
        const double here = point;
        double staying = carried;

        for (carried = 0; source < sources && places[source] < here + 1; source++) {
            const double rising = (places[source] - here) * mass[source];
            staying += mass[source] - rising;
            carried += rising;
        }
        if (point >= first)
            moved[point] = staying;
    }
}

/* An item is a run of a row, of which only the first `sources` points have mass. */
INLINE void spread_item(Shape shape, uint sources, uint item, Table places, Table mass, global double *moved)
{
    const uint row = item / runs_in_row(shape) * shape.stride;
    const uint first = item % runs_in_row(shape) * RUN;

    spread_run(sources, places + row, mass + row, first, min(first + RUN, shape.stride), moved + row);
}

INLINE void spread_tables(Shape shape, Table places, Table mass, global double *moved)
{
    FOR_EACH_ITEM (item, rows_of(shape) * runs_in_row(shape))
        spread_item(shape, shape.points, item, places, mass, moved);
}
