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

/* A walk along a row's endogenous grid: the cash at which each grid point is saved. */
typedef struct Walk {
    global const double *intent;
    Table grid;
    double price;
    double price_root;
    uint last_cell;
    uint cell;
    double low;
    double high;
} Walk;

INLINE double cash_to_save(const Walk *walk, uint point)
{
    return walk->price_root * walk->intent[point] + walk->price * walk->grid[point];
}

INLINE Walk walk_from(Shape shape, Table grid, global const double *intent, Budget budget, double cash)
{
    Walk walk = {intent, grid, budget.price, budget.price_root, shape.points - 2, 0, 0, 0};

    for (uint end = walk.last_cell; walk.cell < end;) {
        const uint middle = (walk.cell + end) / 2;

        if (cash_to_save(&walk, middle + 1) < cash)
            walk.cell = middle + 1;
        else
            end = middle;
    }
    walk.low = cash_to_save(&walk, walk.cell);
    walk.high = cash_to_save(&walk, walk.cell + 1);
    return walk;
}

/* Moves on to the cell that holds the cash, which may not fall. */
INLINE void walk_to(Walk *walk, double cash)
{
    while (cash > walk->high && walk->cell < walk->last_cell) {
        walk->cell++;
        walk->low = walk->high;
        walk->high = cash_to_save(walk, walk->cell + 1);
    }
}

/* Where a run of a row's points falls on its endogenous grid. Only this much is scalar. */
typedef struct Segments {
    int cell[RUN];
    double low[RUN];
    double high[RUN];
    double assets[RUN]; /* at the cell's left */
    double gap[RUN];
} Segments;

INLINE void find_segments(Shape shape, Table grid, global const double *intent, Budget budget, double income,
                          uint first, uint count, Segments *segments)
{
    Walk walk = walk_from(shape, grid, intent, budget, budget.gross_return * grid[first] + income);

    for (uint i = 0; i < count; i++) {
        walk_to(&walk, budget.gross_return * grid[first + i] + income);
        segments->cell[i] = walk.cell;
        segments->low[i] = walk.low;
        segments->high[i] = walk.high;
        segments->assets[i] = grid[walk.cell];
        segments->gap[i] = grid[walk.cell + 1] - grid[walk.cell];
    }
}

typedef struct Choice {
    real place;
    real savings;
    real propensity; /* to save a unit more of cash; 0 at a bound */
} Choice;

INLINE Choice choose_savings(const Segments *segments, uint i, real cash)
{
    const real low = load_lanes(segments->low + i);
    const real reach = 1 / (load_lanes(segments->high + i) - low);
    const real gap = load_lanes(segments->gap + i);
    const real unbounded = (cash - low) * reach;
    const real weight = lesser(greater(unbounded, 0), 1);
    const Choice choice = {
        to_real(load_lanes(segments->cell + i)) + weight,
        load_lanes(segments->assets + i) + weight * gap,
        choose(weight == unbounded, gap * reach, 0),
    };

    return choice;
}

/* One item is a lane-wide column of one situation's table. */
INLINE void expect(Shape shape, global const Situation *situations, Table moves,
                   global const double *consumption, global double *intent)
{
    const uint columns = shape.stride / LANES;

    FOR_EACH_ITEM (item, shape.macro_states * shape.nodes * columns) {
        const uint table = item / columns;
        const uint point = item % columns * LANES;
        const uint node = (uint)situations[table].next_node;
        const double weight = situations[table].next_node - node;
        real marginals[MAX_INCOME_STATES];
        real sums[MAX_INCOME_STATES];

        for (uint e = 0; e < shape.incomes; e++)
            sums[e] = 0;
        for (uint next = 0; next < shape.macro_states; next++) {
            const double worth = situations[table].next_worth[next];
            global const double *left = consumption + (next * shape.nodes + node) * shape.cells + point;
            const uint step = table / shape.nodes * shape.macro_states + next;

            if (worth == 0)
                continue;
            for (uint e = 0; e < shape.incomes; e++) {
                real c = load_lanes(left + e * shape.stride);
                if (weight > 0)
                    c += weight * (load_lanes(left + shape.cells + e * shape.stride) - c);
                marginals[e] = worth * marginal_utility(c, shape.risk_aversion);
            }
            mix_incomes(shape.incomes, moves + step * shape.incomes * shape.incomes, shape.incomes, 1,
                        marginals, sums);
        }
        for (uint e = 0; e < shape.incomes; e++)
            store_lanes(consumption_for(sums[e], shape.risk_aversion),
                        intent + table * shape.cells + e * shape.stride + point);
    }
}

/* One item is a run of one row. Gives the largest relative change in consumption. */
INLINE real decide(Shape shape, global const Situation *situations, Table grid, Table levels, Table factors,
                   global const double *intent, global double *consumption, global double *places)
{
    real change = 0;

    FOR_EACH_ITEM (item, shape.macro_states * shape.nodes * shape.incomes * runs_in_row(shape)) {
        const uint row = item / runs_in_row(shape);
        const uint table = row / shape.incomes;
        const uint first = item % runs_in_row(shape) * RUN;
        const uint count = min((uint)RUN, shape.stride - first);
        const Budget budget = situations[table].budget;
        const double level = levels[table / shape.nodes * shape.incomes + row % shape.incomes];
        const double income = budget.wage * level + budget.transfer;
        Segments segments;

        find_segments(shape, grid, intent + row * shape.stride, budget, income, first, count, &segments);
        for (uint i = 0; i < count; i += LANES) {
            const uint cell = row * shape.stride + first + i;
            const real cash = budget.gross_return * load_lanes(grid + first + i) + income;
            const Choice choice = choose_savings(&segments, i, cash);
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
        real change = 0;

        if (step % 2 == 0)
            expect(shape, situations + date, moves, consumption, intent);
        else
            change = decide(shape, situations + date, grid, levels, factors, intent, consumption,
                            places + date * shape.cells);
        team_sync();
        share_max(change, changes, scratch);
    }
}
