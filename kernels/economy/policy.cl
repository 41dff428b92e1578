/* The household's problem, by the endogenous grid method (Carroll 2006).
 *
 * A table of endogenous consumption has the consumption that goes with saving each grid point, at a price
 * of 1. It does not depend on today's price, so it gives savings at any price. With LABOR it is net of the
 * earnings that go with it, and tables of those follow. */

/* With no future, no consumption is high enough to make saving worth while. */
#define MOST_CONSUMPTION 1e100

/* Tomorrow */

/* Next period's table in a macro state, at the node below the forecast of capital. */
INLINE Table next_table(Households households, uint table, uint next, Table consumption)
{
    const Shape shape = households.shape;
    const uint node = (uint)households.situations[table].next_node;

    return consumption + ((next * shape.nodes + node) * shape.types + table % shape.types) * shape.cells;
}

/* How far that forecast lies towards the next node. */
INLINE double next_node_weight(Households households, uint table)
{
    const double place = households.situations[table].next_node;

    return place - (uint)place;
}

/* Adds to a strip's sums the marginal utility that it expects in one next macro state. */
INLINE void expect_in_state(Households households, Strip strip, uint next, Table later, real *sums)
{
    const Shape shape = households.shape;
    global const Situation *situation = households.situations + strip.table;
    const double weight = next_node_weight(households, strip.table);
    Table column = next_table(households, strip.table, next, later) + strip.point;

    for (uint first = 0; first < shape.incomes; first += SOURCES) {
        real marginals[SOURCES];

        FOR_EACH_SOURCE (i, first, shape) {
            Table left = column + (first + i) * shape.stride;
            real c = load_lanes(left);
            if (weight > 0)
                c += weight * (load_lanes(left + shape.cells) - c);
            marginals[i] = situation->next_worth[next] * marginal_utility(c, shape.risk_aversion);
        }
        mix_sources(shape, income_moves(households, situation->macro_state, next), true, strip, first, false,
                    marginals, sums);
    }
}

INLINE void store_endogenous(Households households, Strip strip, uint row, real expected,
                             global double *endogenous)
{
    const Shape shape = households.shape;
    global double *cell = endogenous + strip_cell(shape, strip, row);
    real consumption = lesser(consumption_for(expected, shape.risk_aversion), MOST_CONSUMPTION);

    if (LABOR) {
        const Budget budget = households.situations[strip.table].budget;
        const double pay = budget_pay(budget, households.levels[strip.first_row + row]);
        const real earnings = earnings_for(shape, pay, expected * (1 / budget.price));

        store_lanes(earnings, cell + cells_of(shape));
        consumption -= earnings * (1 / budget.price_root);
    }
    store_lanes(consumption, cell);
}

/* The Euler equation. One item is a strip. */
INLINE void find_endogenous(Households households, Table later, global double *endogenous)
{
    FOR_EACH_ITEM (item, strips_of(households.shape)) {
        const Strip strip = strip_at(households.shape, item);
        real sums[STRIP];

        for (uint row = 0; row < banded_rows(strip); row++)
            sums[row] = 0;
        for (uint next = 0; next < households.shape.macro_states; next++) {
            if (households.situations[strip.table].next_worth[next] != 0)
                expect_in_state(households, strip, next, later, sums);
        }
        FOR_EACH_ROW (row, strip)
            store_endogenous(households, strip, row, sums[row], endogenous);
    }
}

/* Today */

typedef struct Spending {
    real consumption;
    real mpc; /* the share of a gift that is consumed at once */
} Spending;

/* At a bound the Euler equation does not hold, and hours follow from the budget alone: Newton's method on the
 * logarithm of consumption. `unearned` is what would be left to consume without work. */
INLINE Spending work_at_bound(Shape shape, double pay, real unearned, real guess, mask at_bound)
{
    const double elasticity = shape.risk_aversion * shape.frisch;
    Spending spending = {guess, 1};

    for (int step = 0; step < 200; step++) {
        const real c = spending.consumption;
        const real earnings = earnings_for(shape, pay, marginal_utility(c, shape.risk_aversion));
        const real growth = bounded((unearned + earnings - c) / (c + elasticity * earnings), -1, 1);

        spending.consumption = greater(c * real_exp(growth), LEAST_CONSUMPTION);
        spending.mpc = c / (c + elasticity * earnings);
        if (!any_lane(at_bound & magnitude(spending.consumption - c) > 1e-8 * c))
            break;
    }
    return spending;
}

/* `earned` is the row of endogenous earnings, and `guess` a consumption near the answer. */
INLINE Spending spend_with_labor(Shape shape, Table earned, Budget budget, double level, real cash,
                                 Choice choice, real guess)
{
    const Pairs earnings = cell_ends(earned, to_ints(choice.cell));
    const real fall = earnings.left - earnings.right;
    const mask at_bound = is_at_bound(shape, choice);
    Spending spending = {
        budget_consumption(budget, cash, earnings.left - (choice.place - choice.cell) * fall, choice.saved),
        1 - choose(at_bound, 0, (budget.price * choice.gap + fall) * choice.reach)};

    if (budget_pay(budget, level) > 0 && any_lane(at_bound)) {
        const Spending bound =
            work_at_bound(shape, budget_pay(budget, level), budget_consumption(budget, cash, 0, choice.saved),
                          guess, at_bound);

        spending.consumption = choose(at_bound, bound.consumption, spending.consumption);
        spending.mpc = choose(at_bound, bound.mpc, spending.mpc);
    }
    return spending;
}

/* The tables of one date. `factors` and `mpcs` may be null. */
typedef struct Decision {
    Table endogenous;
    Table later; /* consumption and places that are near the answer */
    Table later_places;
    Table factors;
    global double *consumption;
    global double *places;
    global double *mpcs;
    bool is_measured;
} Decision;

/* Gives the relative change in consumption, if that is measured. */
INLINE real decide_cell(Households households, Decision decision, Budget budget, double level, uint row_start,
                        uint point)
{
    const Shape shape = households.shape;
    const uint cell = row_start + point;
    const real before = load_lanes(decision.later + cell);
    const real cash = budget_cash(budget, load_lanes(households.grid + point), level);
    const double fixed_earnings = LABOR ? 0 : budget_pay(budget, level);
    const Choice choice = choose_savings(shape, households.grid, decision.endogenous + row_start, budget,
                                         cash + fixed_earnings, load_lanes(decision.later_places + cell));
    Spending spending = {budget_consumption(budget, cash, fixed_earnings, choice.saved),
                         1 - budget.price * propensity_of(shape, choice)};

    if (LABOR)
        spending = spend_with_labor(shape, decision.endogenous + cells_of(shape) + row_start, budget, level,
                                    cash, choice, before);

    real c = greater(spending.consumption, LEAST_CONSUMPTION);
    if (decision.factors)
        c *= load_lanes(decision.factors + cell);
    if (decision.mpcs)
        store_lanes(spending.mpc, decision.mpcs + cell);
    store_lanes(c, decision.consumption + cell);
    store_lanes(choice.place, decision.places + cell);
    return decision.is_measured ? magnitude(c - before) / c : 0;
}

/* One item is a run of one row. Gives the largest relative change in consumption. */
INLINE real decide(Households households, Decision decision)
{
    const Shape shape = households.shape;
    real change = 0;

    FOR_EACH_ITEM (item, runs_of(shape)) {
        const Run run = run_at(shape, item);
        const Budget budget = households.situations[run.row / shape.incomes].budget;
        const double level = level_of(households, run.row);

        FOR_EACH_LANE (point, run)
            change = greater(change, decide_cell(households, decision, budget, level, run.start, point));
    }
    return change;
}

/* Two steps take the policy back a date, from the last of `dates`, which the tables `later` follow. With one
 * date that is its own `later`, further steps iterate it towards the stationary policy.
 *
 * `factors` bend consumption, so that a given table becomes a fixed point. `changes`, if given, gets each
 * team's largest relative change in the last step. */
kernel void plan_back(uint first_step, uint steps, Shape shape, Table primitives,
                      global const Situation *situations, uint dates, Table later, Table later_places,
                      Table factors, global double *endogenous, global double *consumption,
                      global double *places, global double *mpcs, global double *changes)
{
    local double scratch[TEAM];
    real change = 0;

    for (uint step = first_step; step < first_step + steps; step++) {
        const size_t date = dates - 1 - step / 2 % dates;
        const size_t at = date * cells_of(shape);
        const bool is_last = date + 1 == dates;
        const Households households = households_of(shape, primitives, situations + date * shape.tables);
        const Decision decision = {endogenous,
                                   is_last ? later : consumption + at + cells_of(shape),
                                   is_last ? later_places : places + at + cells_of(shape),
                                   factors,
                                   consumption + at,
                                   places + at,
                                   mpcs ? mpcs + at : mpcs,
                                   changes && step + 1 == first_step + steps};

        if (step % 2 == 0)
            find_endogenous(households, decision.later, endogenous);
        else
            change = decide(households, decision);
        team_sync();
    }
    if (!changes)
        return;

    const double largest = team_max(lanes_max(change), scratch);
    if (team_member() == 0)
        changes[get_group_id(0)] = largest;
}

/* One item is a lane of cells at one of `dates`, which the tables `later` follow. Gives the consumption that
 * the Euler equation implies there, over the policy's own. */
kernel void check_euler(Shape shape, Table primitives, global const Situation *situations, uint dates,
                        Table later, Table consumption, Table places, global double *ratios)
{
    const Households households = households_of(shape, primitives, situations);

    FOR_EACH_ITEM (item, dates * cells_of(shape) / LANES) {
        const uint cell = item * LANES;
        const uint table = cell / shape.cells;
        const uint next_date = cell / cells_of(shape) + 1;
        const double weight = next_node_weight(households, table);
        const real place = load_lanes(places + cell);
        real expected = 0;

        for (uint next = 0; next < shape.macro_states; next++) {
            Table chances = income_moves(households, situations[table].macro_state, next) +
                            cell / shape.stride % shape.incomes * shape.incomes;
            Table row = next_table(households, table, next,
                                   next_date == dates ? later : consumption + next_date * cells_of(shape));

            for (uint e = 0; e < shape.incomes; e++, row += shape.stride) {
                real c = values_at(row, place);

                if (weight > 0)
                    c += weight * (values_at(row + shape.cells, place) - c);
                expected += situations[table].next_worth[next] * chances[e] *
                            marginal_utility(c, shape.risk_aversion);
            }
        }
        store_lanes(consumption_for(expected / situations[table].budget.price, shape.risk_aversion) /
                        load_lanes(consumption + cell),
                    ratios + cell);
    }
}
