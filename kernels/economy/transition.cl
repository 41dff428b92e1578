/* Transitions. A history is a table of places for each date, as improve_policy leaves it. */

/* Two steps carry the mass over a date. Each date leaves the teams' shares of its savings and starving mass.
 */
kernel void carry_mass(uint first_step, uint steps, Shape shape, global const Situation *situations,
                       Table grid, Table levels, Table moves, Table history, global double *mass,
                       global double *moved, global double *shares)
{
    local double scratch[TEAM];

    for (uint step = first_step; step < first_step + steps; step++) {
        const size_t date = step / 2;
        const Budget budget = situations[date].budget;
        const uint columns = shape.stride / LANES;
        real sum = 0;

        if (step % 2 == 0)
            spread_table(shape, shape.points, history + date * shape.cells, mass, moved);
        else
            mix_table(shape, moves, false, moved, mass);

        FOR_EACH_ITEM (item, shape.cells / LANES) {
            const real assets = load_lanes(grid + item % columns * LANES);
            const real most = cash_of(budget, assets, levels[item / columns]) - budget.price * grid[0];

            if (step % 2 == 0)
                sum += choose(most <= LEAST_CONSUMPTION, load_lanes(mass + item * LANES), 0);
            else
                sum += assets * load_lanes(moved + item * LANES);
        }
        team_sync();
        share_sum(sum, shares + step * get_num_groups(0), scratch);
    }
}

INLINE real utility(real c, double risk_aversion)
{
    if (risk_aversion == 1)
        return log_of_normal(c);
    return c * marginal_utility(c, risk_aversion) * (1 / (1 - risk_aversion));
}

/* Two steps take the value function back over a date, from the last. */
kernel void carry_value(uint first_step, uint steps, Shape shape, uint dates,
                        global const Situation *situations, Table grid, Table levels, Table moves,
                        Table history, global double *value, global double *expected)
{
    for (uint step = first_step; step < first_step + steps; step++) {
        const size_t date = dates - 1 - step / 2;
        const Budget budget = situations[date].budget;
        const uint columns = shape.stride / LANES;

        if (step % 2 == 0)
            mix_table(shape, moves, true, value, expected);
        FOR_EACH_ITEM (item, step % 2 == 0 ? 0 : shape.cells / LANES) {
            const uint e = item / columns;
            const real place = load_lanes(history + date * shape.cells + item * LANES);
            const real cash = cash_of(budget, load_lanes(grid + item % columns * LANES), levels[e]);
            const real c = greater(cash - budget.price * values_at(grid, place), LEAST_CONSUMPTION);

            store_lanes(utility(c, shape.risk_aversion) +
                            shape.discount_factor * values_at(expected + e * shape.stride, place),
                        value + item * LANES);
        }
        team_sync();
    }
}

/* The "fake news" of Auclert, Bardóczy, Rognlie and Straub (2021), in two kernels.
 *
 * Here two steps make a date t. They leave in effects[t] what a cell's saving one unit more now adds to
 * aggregate saving t periods on, and turn history[t] from places into how much more each cell saves than in
 * the stationary equilibrium. `outlook` starts as the asset levels. */
kernel void trace_news(uint first_step, uint steps, Shape shape, Table grid, Table moves, Table places,
                       Table mass, global double *outlook, global double *expected, global double *history,
                       global double *effects)
{
    for (uint step = first_step; step < first_step + steps; step++) {
        if (step % 2 == 0)
            mix_table(shape, moves, true, outlook, expected);
        FOR_EACH_ITEM (item, step % 2 == 0 ? 0 : shape.cells / LANES) {
            const size_t dated = (size_t)(step / 2) * shape.cells + item * LANES;
            global const double *row = expected + item * LANES / shape.stride * shape.stride;
            const real place = load_lanes(places + item * LANES);
            const Pairs assets = cell_ends(grid, to_ints(place));
            const Pairs outlooks = cell_ends(row, to_ints(place));
            const real gap = assets.right - assets.left;
            const real slope = choose(gap > 0, (outlooks.right - outlooks.left) / gap, 0);

            store_lanes(values_at(row, place), outlook + item * LANES);
            store_lanes(slope * load_lanes(mass + item * LANES), effects + dated);
            store_lanes(values_at(grid, load_lanes(history + dated)) - values_at(grid, place),
                        history + dated);
        }
        team_sync();
    }
}

/* A team takes a tile of news[t][s], the product of effects[t] and history[s], and its members share the
 * cells. `dates` is a multiple of the tile. */
kernel void multiply_news(uint first_tile, uint cells, uint dates, Table effects, Table history,
                          global double *news)
{
    local double scratch[TEAM];
    const size_t t = (first_tile + get_group_id(0)) / (dates / NEWS_TILE) * NEWS_TILE;
    const size_t s = (first_tile + get_group_id(0)) % (dates / NEWS_TILE) * NEWS_TILE;
    real sums[NEWS_TILE * NEWS_TILE] = {0};

    FOR_EACH_OF_TEAM (item, cells / LANES) {
#pragma unroll
        for (int k = 0; k < NEWS_TILE * NEWS_TILE; k++)
            sums[k] += load_lanes(effects + (t + k / NEWS_TILE) * cells + item * LANES) *
                       load_lanes(history + (s + k % NEWS_TILE) * cells + item * LANES);
    }
#pragma unroll
    for (int k = 0; k < NEWS_TILE * NEWS_TILE; k++) {
        const double sum = team_sum(lanes_sum(sums[k]), scratch);

        if (team_member() == 0)
            news[(t + k / NEWS_TILE) * dates + s + k % NEWS_TILE] = sum;
    }
}
