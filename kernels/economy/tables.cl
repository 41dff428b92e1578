/* What every economy kernel does with tables. records.h gives their layout.
 *
 * The kernels are machines of stages, and take the range of steps to run. A small table is bound by launches,
 * so one team runs many steps. A large one is shared by several teams, and each step is then a launch. */

/* Points that a work-item walks in turn: many on a CPU, where that saves searching, and few on a GPU. */
#if TEAM > 1
#define RUN 2
#else
#define RUN 128
#endif

typedef global const double *Table;

INLINE uint runs_in_row(Shape shape)
{
    return (shape.stride + RUN - 1) / RUN;
}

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

INLINE real values_at(Table row, real places)
{
    const ints cells = to_ints(places);
    const real left = gather(row, cells);

    return left + (places - to_real(cells)) * (gather(row + 1, cells) - left);
}

/* Adds chances[e * across + f * along] * values[f], over f, to each sums[e]. Four sums advance together, so
 * that their additions overlap and share each load. */
INLINE void mix_incomes(uint incomes, Table chances, uint across, uint along, const real *values, real *sums)
{
    for (uint first = 0; first < incomes; first += 4) {
        real block[4];
        uint rows[4];

#pragma unroll
        for (int i = 0; i < 4; i++) {
            rows[i] = min(first + i, incomes - 1);
            block[i] = sums[rows[i]];
        }
        for (uint f = 0; f < incomes; f++) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                block[i] += chances[rows[i] * across + f * along] * values[f];
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            sums[rows[i]] = block[i];
    }
}

/* One lane-wide column of a table, after incomes are drawn: as mass or, looking back, as an expectation. */
INLINE void mix_column(Shape shape, Table chances, bool looks_back, global const double *column, real *mixed)
{
    real values[MAX_INCOME_STATES];

    for (uint e = 0; e < shape.incomes; e++) {
        values[e] = load_lanes(column + e * shape.stride);
        mixed[e] = 0;
    }
    mix_incomes(shape.incomes, chances, looks_back ? shape.incomes : 1, looks_back ? 1 : shape.incomes,
                values, mixed);
}

INLINE void mix_table(Shape shape, Table chances, bool looks_back, global const double *from,
                      global double *to)
{
    FOR_EACH_ITEM (column, shape.stride / LANES) {
        real mixed[MAX_INCOME_STATES];

        mix_column(shape, chances, looks_back, from + column * LANES, mixed);
        for (uint e = 0; e < shape.incomes; e++)
            store_lanes(mixed[e], to + e * shape.stride + column * LANES);
    }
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
INLINE void spread_run(Shape shape, global const double *places, global const double *mass, int first,
                       int end, global double *moved)
{
    uint source = first_reaching(places, shape.points, first - 1);
    double carried = 0;

    for (int point = first - 1; point < end; point++) {
        const double here = point;
        double staying = carried;

        for (carried = 0; source < shape.points && places[source] < here + 1; source++) {
            const double rising = (places[source] - here) * mass[source];
            staying += mass[source] - rising;
            carried += rising;
        }
        if (point >= first)
            moved[point] = staying;
    }
}

INLINE void spread_table(Shape shape, global const double *places, global const double *mass,
                         global double *moved)
{
    FOR_EACH_ITEM (item, shape.incomes * runs_in_row(shape)) {
        const uint row = item / runs_in_row(shape) * shape.stride;
        const uint first = item % runs_in_row(shape) * RUN;

        spread_run(shape, places + row, mass + row, first, min(first + RUN, shape.stride), moved + row);
    }
}

/* Leaves the team's sum of its members' values at its own index. */
INLINE void share_sum(real value, global double *shares, local double *scratch)
{
    const double sum = team_sum(lanes_sum(value), scratch);

    if (team_member() == 0)
        shares[get_group_id(0)] = sum;
}

INLINE void share_max(real value, global double *shares, local double *scratch)
{
    const double largest = team_max(lanes_max(value), scratch);

    if (team_member() == 0)
        shares[get_group_id(0)] = largest;
}
