/* Mass, value and means through the dates of a policy: the periods of a transition, or the ages of a life.
 * Each date has the shape's tables, and a situation for each. */

/* Two steps carry the mass from a date to the next. */
kernel void carry_mass(uint first_step, uint steps, Shape shape, Table primitives, Table places,
                       global double *mass, global double *moved)
{
    const Households households = households_of(shape, primitives, 0);

    for (uint step = first_step; step < first_step + steps; step++) {
        const size_t at = (size_t)(step / 2) * cells_of(shape);

        if (step % 2 == 0)
            spread_tables(shape, places + at, mass + at, moved);
        else
            mix_tables(shape, households.moves, false, moved, mass + at + cells_of(shape));
        team_sync();
    }
}

/* Two steps take lifetime utility back a date, from the last. `value` starts as that of the date after.
 * `history`, if given, keeps every date's. */
kernel void carry_value(uint first_step, uint steps, Shape shape, Table primitives,
                        global const Situation *situations, uint dates, Table consumption, Table places,
                        global double *value, global double *expected, global double *history)
{
    for (uint step = first_step; step < first_step + steps; step++) {
        const size_t date = dates - 1 - step / 2;
        const size_t at = date * cells_of(shape);
        const Households households = households_of(shape, primitives, situations + date * shape.tables);

        if (step % 2 == 0)
            mix_tables(shape, households.moves, true, value, expected);
        FOR_EACH_ITEM (item, step % 2 == 0 ? 0 : cells_of(shape) / LANES) {
            const uint cell = item * LANES;
            const uint row = cell / shape.stride;
            const uint start = row * shape.stride;
            const Behaviour is =
                behaviour_at(households, row, cell - start, consumption + at + start, places + at + start);
            const real whole = is.utility - is.disutility +
                               households.situations[row / shape.incomes].discount *
                                   values_at(expected + start, load_lanes(places + at + cell));

            store_lanes(whole, value + cell);
            if (history)
                store_lanes(whole, history + at + cell);
        }
        team_sync();
    }
}

enum {
    CENSUS_MASS,
    CENSUS_WEALTH,
    CENSUS_SAVED,
    CENSUS_HOURS,
    CENSUS_UTILITY,
    CENSUS_DISUTILITY,
    CENSUS_CONSTRAINED,
    CENSUS_STARVING,
    CENSUS_SUMS
};

INLINE Means means_from(global const Situation *situation, double level, const double *sums, double at_top)
{
    const Budget budget = situation->budget;
    const double mass = sums[CENSUS_MASS];
    const double hours = situation->efficiency > 0 ? sums[CENSUS_HOURS] : 0;
    Means means;

    means.mass = mass;
    means.assets = sums[CENSUS_WEALTH] - budget.limit * mass;
    means.savings = sums[CENSUS_SAVED] - budget.next_limit * mass;
    means.income = budget_pay(budget, level) * hours + budget_transfer(budget, level) * mass;
    means.consumption = budget_mean_consumption(budget, means.assets, means.income, means.savings);
    means.hours = hours;
    means.labor = situation->efficiency * level * hours;
    means.utility = sums[CENSUS_UTILITY];
    means.disutility = sums[CENSUS_DISUTILITY];
    means.constrained = sums[CENSUS_CONSTRAINED];
    means.starving = sums[CENSUS_STARVING];
    means.at_top = at_top;
    return means;
}

/* A team sums one row, counted through all dates. The mass has `mass_rows` rows, and then repeats. */
kernel void take_census(Shape shape, Table primitives, global const Situation *situations, Table consumption,
                        Table places, Table mass, uint mass_rows, global Means *means)
{
    local double scratch[TEAM];
    const Households households = households_of(shape, primitives, situations);
    const uint row = get_group_id(0);
    const size_t start = (size_t)row * shape.stride;
    Table own_mass = mass + (size_t)(row % mass_rows) * shape.stride;
    real sums[CENSUS_SUMS] = {0};
    double totals[CENSUS_SUMS];

    FOR_EACH_OF_TEAM (column, shape.stride / LANES) {
        const uint point = column * LANES;
        const Behaviour is = behaviour_at(households, row, point, consumption + start, places + start);
        const real weight = load_lanes(own_mass + point);

        sums[CENSUS_MASS] += weight;
        sums[CENSUS_WEALTH] += weight * load_lanes(households.grid + point);
        sums[CENSUS_SAVED] += weight * is.saved;
        sums[CENSUS_HOURS] += weight * is.hours;
        sums[CENSUS_UTILITY] += weight * is.utility;
        sums[CENSUS_DISUTILITY] += weight * is.disutility;
        sums[CENSUS_CONSTRAINED] += choose(is.saved == 0, weight, 0);
        sums[CENSUS_STARVING] += choose(is.consumption <= LEAST_CONSUMPTION, weight, 0);
    }
#pragma unroll
    for (int sum = 0; sum < CENSUS_SUMS; sum++)
        totals[sum] = team_sum(lanes_sum(sums[sum]), scratch);
    if (team_member() == 0)
        means[row] = means_from(situations + row / shape.incomes, level_of(households, row), totals,
                                own_mass[shape.points - 1]);
}

/* One item is a lane of points of one table, counted through all dates. Sums its mass over incomes. */
kernel void sum_incomes(Shape shape, uint tables, Table mass, global double *marginals)
{
    FOR_EACH_ITEM (item, tables * (shape.stride / LANES)) {
        const size_t at = (size_t)item * LANES;
        Table column = mass + at / shape.stride * shape.cells + at % shape.stride;
        real sum = 0;

        for (uint e = 0; e < shape.incomes; e++)
            sum += load_lanes(column + e * shape.stride);
        store_lanes(sum, marginals + at);
    }
}
