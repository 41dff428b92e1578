/* One period's market, settled by one team on the table of mass. Agents' mean saving equals that of their
 * split onto the grid, so the agents themselves are not touched. */

enum {
    MAX_PRICE_STEPS = 200
};

typedef struct Scene {
    Shape shape;
    Table grid;
    Table levels; /* of this macro state */
    global const double *mass;
    global double *places;
    uint occupied; /* points, a multiple of ROW_ALIGNMENT, past which there is no mass */
} Scene;

/* The points up to the last that has mass, and at least one more. The rich often stop far short of the top.
 */
INLINE uint occupied_points(Shape shape, Table mass, local double *scratch)
{
    uint end = 0;

    FOR_EACH_OF_TEAM (column, shape.stride / LANES) {
        real sum = 0;

        for (uint e = 0; e < shape.incomes; e++)
            sum += load_lanes(mass + e * shape.stride + column * LANES);
        end = any_lane(sum > 0) ? (column + 1) * LANES : end;
    }
    return min(((uint)team_max(end, scratch) / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT, shape.stride);
}

/* Fills the places at the budget. Gives mean savings, and its derivative in the price. */
INLINE double2 save_at(Scene scene, Table intent, Table guesses, Budget budget, local double *scratch)
{
    const Shape shape = scene.shape;
    const double elasticity = 1 / (shape.risk_aversion * budget.price);
    real savings = 0;
    real slope = 0;

    for (uint e = 0; e < shape.incomes; e++) {
        FOR_EACH_OF_TEAM (column, scene.occupied / LANES) {
            const uint cell = e * shape.stride + column * LANES;
            const real cash = cash_of(budget, load_lanes(scene.grid + column * LANES), scene.levels[e]);
            const Choice choice = choose_savings(shape, scene.grid, intent + e * shape.stride, budget, cash,
                                                 load_lanes(guesses + cell));
            const real mass = load_lanes(scene.mass + cell);
            const real consumption = cash - budget.price * choice.savings;

            store_lanes(choice.place, scene.places + cell);
            savings += mass * choice.savings;
            slope -= mass * choice.propensity * (consumption * elasticity + choice.savings);
        }
    }
    return (double2)(team_sum(lanes_sum(savings), scratch), team_sum(lanes_sum(slope), scratch));
}

/* Leaves the places at the period's prices, searching from those `planned` at like ones. For bonds, the price
 * is found by Newton's steps from the forecast, kept inside a bracket. */
INLINE void clear_market(Scene scene, global const Market *market, Table intent, Table planned,
                         Period *period, local double *scratch)
{
    double low = 0;
    double high = INFINITY;

    for (int step = 1;; step++) {
        const double price = period->budget.price;
        const double2 savings =
            save_at(scene, intent, step == 1 ? planned : scene.places, period->budget, scratch);

        period->savings = savings.x;
        if (market->clearing != CLEAR_BONDS || fabs(savings.x) <= market->tolerance ||
            high - low < 1e-15 * price || step == MAX_PRICE_STEPS)
            return;

        low = savings.x > 0 ? price : low;
        high = savings.x > 0 ? high : price;
        const double least = fmax(low, price / 2);
        const double most = fmin(high, price * 2);
        const double newton = price - savings.x / savings.y;
        period->budget.price = least < newton && newton < most ? newton : (least + most) / 2;
        period->budget.price_root = pow(period->budget.price, 1 / scene.shape.risk_aversion);
    }
}

INLINE double mean_assets(Scene scene, local double *scratch)
{
    real sum = 0;

    FOR_EACH_OF_TEAM (column, scene.occupied / LANES) {
        for (uint e = 0; e < scene.shape.incomes; e++)
            sum += load_lanes(scene.mass + e * scene.shape.stride + column * LANES) *
                   load_lanes(scene.grid + column * LANES);
    }
    return team_sum(lanes_sum(sum), scratch);
}

/* The firm's prices at this capital, and the households' intent between the nodes around it. Gives the nearer
 * node. */
INLINE uint rent_capital(Shape shape, global const Market *market, uint state, global const double *intents,
                         global double *blend, Period *period)
{
    const double ratio = period->assets / market->labor[state];
    const double output_per_worker = market->productivity[state] * pow(ratio, market->capital_share);
    const double place = (period->assets - market->first_node) / market->node_gap;
    const uint node = (uint)fmin(fmax(place, 0), shape.nodes - 2);
    const double weight = clamp_to_unit(place - node);
    global const double *left = intents + node * shape.cells;

    period->budget.gross_return =
        1 + market->capital_share * output_per_worker / ratio - market->depreciation;
    period->budget.wage = (1 - market->capital_share) * output_per_worker;
    FOR_EACH_OF_TEAM (item, shape.cells / LANES) {
        const real low = load_lanes(left + item * LANES);
        store_lanes(low + weight * (load_lanes(left + shape.cells + item * LANES) - low),
                    blend + item * LANES);
    }
    return node + (weight > 0.5);
}

INLINE void take_census(Scene scene, Period *period, local double *scratch)
{
    const Shape shape = scene.shape;
    const Budget budget = period->budget;
    real income = 0;
    real constrained = 0;
    real starving = 0;

    FOR_EACH_OF_TEAM (column, scene.occupied / LANES) {
        const real spare =
            budget.gross_return * load_lanes(scene.grid + column * LANES) - budget.price * scene.grid[0];

        for (uint e = 0; e < shape.incomes; e++) {
            const uint cell = e * shape.stride + column * LANES;
            const real mass = load_lanes(scene.mass + cell);
            const double pay = budget.wage * scene.levels[e] + budget.transfer;

            income += mass * pay;
            constrained += choose(load_lanes(scene.places + cell) == 0, mass, 0);
            starving += choose(spare + pay <= LEAST_CONSUMPTION, mass, 0);
        }
    }
    period->income = team_sum(lanes_sum(income), scratch);
    period->constrained = team_sum(lanes_sum(constrained), scratch);
    period->starving = team_sum(lanes_sum(starving), scratch);
    period->at_top = 0;
    for (uint e = 0; e < shape.incomes; e++)
        period->at_top += scene.mass[e * shape.stride + shape.points - 1];
}

/* `situations`, `intents` and `plans`, which are places, are of every macro state. `blend` is a table to work
 * in. */
INLINE Period settle_period(Scene scene, global const Market *market, uint state,
                            global const Situation *situations, Table intents, Table plans,
                            global double *blend, local double *scratch)
{
    const Shape shape = scene.shape;
    uint table = state * shape.nodes;
    Table intent = intents + table * shape.cells;
    Period period = {situations[table].budget, mean_assets(scene, scratch), 0, 0, 0, 0, 0};

    if (market->clearing == CLEAR_CAPITAL) {
        table += rent_capital(shape, market, state, intent, blend, &period);
        intent = blend;
    }
    team_sync();
    clear_market(scene, market, intent, plans + table * shape.cells, &period, scratch);
    team_sync();
    take_census(scene, &period, scratch);
    return period;
}

/* Run by one team. A step is a period; the last leaves its opening mass. */
kernel void simulate_histogram(uint first_step, uint steps, Shape shape, global const Market *market,
                               global const Situation *situations, Table grid, Table levels, Table moves,
                               global const uchar *path, Table intents, Table plans, global double *mass,
                               global double *places, global double *spare, global Period *periods)
{
    local double scratch[TEAM];

    for (uint t = first_step; t < first_step + steps; t++) {
        const uint state = path[t];
        const uint occupied = occupied_points(shape, mass, scratch);
        const Scene scene = {shape, grid, levels + state * shape.incomes, mass, places, occupied};
        const Period period = settle_period(scene, market, state, situations, intents, plans, spare, scratch);

        if (team_member() == 0)
            periods[t] = period;
        if (t + 1 == market->periods)
            break;
        spread_table(shape, min(occupied, shape.points), places, mass, spare);
        team_sync();
        mix_table(shape, moves + (state * shape.macro_states + path[t + 1]) * shape.incomes * shape.incomes,
                  false, spare, mass);
        team_sync();
    }
}
