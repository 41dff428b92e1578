/* The household's problem, by the endogenous grid.
 *
 * `intent` is the consumption that goes with saving each grid point, at a price of 1. It does not depend on
 * today's price, so one table of it gives savings at any price. */

INLINE real marginal_utility(real c, double risk_aversion)
{
    if (risk_aversion == 1)
        return 1 / c;
    if (risk_aversion == 2)
        return 1 / (c * c);
    if (risk_aversion == 3)
        return 1 / (c * c * c);
    return real_pow(c, -risk_aversion);
}

INLINE real consumption_for(real marginal, double risk_aversion)
{
    if (risk_aversion == 1)
        return 1 / marginal;
    if (risk_aversion == 2)
        return 1 / sqrt(marginal);
    return real_pow(marginal, -1 / risk_aversion);
}

INLINE real cash_of(Budget budget, real assets, double level)
{
    return budget.gross_return * assets + (budget.wage * level + budget.transfer);
}

typedef struct Choice {
    real place;
    real savings;
    real propensity; /* to save a unit more of cash; 0 at a bound */
} Choice;

/* Finds the cash on a row's endogenous grid: the cash at which each grid point is saved. The search takes
 * Newton's steps inside a bracket. From the place of an earlier choice it seldom needs even one. */
INLINE Choice choose_savings(Shape shape, Table grid, Table intent, Budget budget, real cash, real guess)
{
    real least = 0;
    real most = shape.points - 2;

    for (;;) {
        const ints cells = to_ints(lesser(greater(guess, least), most));
        const real cell = to_real(cells);
        const Pairs assets = cell_ends(grid, cells);
        const Pairs intents = cell_ends(intent, cells);
        const real low = budget.price_root * intents.left + budget.price * assets.left;
        const real high = budget.price_root * intents.right + budget.price * assets.right;
        const real reach = 1 / (high - low);
        const real unbounded = (cash - low) * reach;
        const mask is_above = cash > high & cell < most;
        const mask is_below = cash <= low & cell > least & !is_above;

        if (!any_lane(is_above | is_below)) {
            const real weight = lesser(greater(unbounded, 0), 1);
            const real gap = assets.right - assets.left;
            const Choice choice = {cell + weight, assets.left + weight * gap,
                                   choose(weight == unbounded, gap * reach, 0)};
            return choice;
        }
        least = choose(is_below, least, choose(is_above, cell + 1, cell));
        most = choose(is_above, most, choose(is_below, cell - 1, cell));
        guess = cell + unbounded;
    }
}

/* Adds to a strip's sums what one next macro state is worth. Consumption there is `weight` of the way from
 * its table to the next capital node's. */
INLINE void expect_in_state(Shape shape, Table chances, Strip strip, Table consumption, double weight,
                            double worth, real *sums)
{
    for (uint first = 0; first < shape.incomes; first += SOURCES) {
        real marginals[SOURCES] = {0};

#pragma unroll
        for (uint i = 0; i < SOURCES; i++) {
            if (first + i >= shape.incomes)
                continue;

            Table left = consumption + (first + i) * shape.stride + strip.point;
            real c = load_lanes(left);
            if (weight > 0)
                c += weight * (load_lanes(left + shape.cells) - c);
            marginals[i] = worth * marginal_utility(c, shape.risk_aversion);
        }
        mix_sources(shape, chances, true, strip, first, marginals, sums);
    }
}

/* One item is a strip of one situation's table. */
INLINE void expect(Shape shape, global const Situation *situations, Table moves, Table consumption,
                   global double *intent)
{
    FOR_EACH_ITEM (item, shape.macro_states * shape.nodes * strips_in_table(shape)) {
        const uint table = item / strips_in_table(shape);
        const Strip strip = strip_at(shape, item % strips_in_table(shape));
        const uint node = (uint)situations[table].next_node;
        real sums[STRIP];

        FOR_EACH_ROW (row, strip)
            sums[row] = 0;
        for (uint next = 0; next < shape.macro_states; next++) {
            const double worth = situations[table].next_worth[next];
            const uint step = table / shape.nodes * shape.macro_states + next;

            if (worth != 0)
                expect_in_state(shape, moves + step * shape.incomes * shape.incomes, strip,
                                consumption + (next * shape.nodes + node) * shape.cells,
                                situations[table].next_node - node, worth, sums);
        }
        FOR_EACH_ROW (row, strip)
            store_lanes(consumption_for(sums[row], shape.risk_aversion),
                        intent + table * shape.cells + strip_cell(shape, strip, row));
    }
}

/* One item is a run of one row. Gives the largest relative change in consumption. */
INLINE real decide(Shape shape, global const Situation *situations, Table grid, Table levels, Table factors,
                   Table intent, Table guesses, global double *consumption, global double *places)
{
    real change = 0;

    FOR_EACH_ITEM (item, shape.macro_states * shape.nodes * shape.incomes * runs_in_row(shape)) {
        const uint row = item / runs_in_row(shape);
        const uint table = row / shape.incomes;
        const uint first = item % runs_in_row(shape) * RUN;
        const Budget budget = situations[table].budget;
        const double level = levels[table / shape.nodes * shape.incomes + row % shape.incomes];

        for (uint point = first; point < min(first + RUN, shape.stride); point += LANES) {
            const uint cell = row * shape.stride + point;
            const real cash = cash_of(budget, load_lanes(grid + point), level);
            const Choice choice = choose_savings(shape, grid, intent + row * shape.stride, budget, cash,
                                                 load_lanes(guesses + cell));
            real c = greater(cash - budget.price * choice.savings, LEAST_CONSUMPTION);

            if (factors)
                c *= load_lanes(factors + cell);
            change = greater(change, magnitude(c - load_lanes(consumption + cell)) / c);
            store_lanes(c, consumption + cell);
            store_lanes(choice.place, places + cell);
        }
    }
    return change;
}

/* Two steps make an iteration. With `dates`, iterations go back from the last date of a transition, each in
 * its own situation and leaving its own table of places. `factors`, if given, bend each iteration's
 * consumption so that a coarse grid follows a fine one. */
kernel void improve_policy(uint first_step, uint steps, Shape shape, uint dates,
                           global const Situation *situations, Table grid, Table levels, Table moves,
                           Table factors, global double *consumption, global double *intent,
                           global double *places, global double *changes)
{
    local double scratch[TEAM];

    for (uint step = first_step; step < first_step + steps; step++) {
        const size_t date = dates ? dates - 1 - step / 2 : 0;
        const size_t guide = date + 1 < dates ? date + 1 : date;
        real change = 0;

        if (step % 2 == 0)
            expect(shape, situations + date, moves, consumption, intent);
        else
            change = decide(shape, situations + date, grid, levels, factors, intent,
                            places + guide * shape.cells, consumption, places + date * shape.cells);
        team_sync();
        share_max(change, changes, scratch);
    }
}
