/* A simulated period's market, settled by one team on the table of mass. Agents' mean saving equals that of
 * their split onto the grid, so the agents themselves are not touched. */

enum {
    MAX_PRICE_STEPS = 200
};

typedef struct Simulation {
    Households households;
    Shape shape; /* of the one table of mass */
    global const Setting *setting;
    global const uchar *path;
    Table endogenous; /* these two are the policy's, at every macro state and node */
    Table planned;
    global double *mass;
    global double *places;
    global double *spare;
} Simulation;

INLINE Simulation simulation_of(Households households, global const Setting *setting, Table endogenous,
                                Table planned, global double *work)
{
    const uint cells = households.shape.cells;
    Simulation simulation = {households,
                             households.shape,
                             setting,
                             (global const uchar *)setting + setting->path_at,
                             endogenous,
                             planned,
                             work + SIMULATED_MASS * cells,
                             work + SIMULATED_PLACES * cells,
                             work + SIMULATED_SPARE * cells};

    simulation.shape.tables = 1;
    return simulation;
}

/* The households of one period. */
typedef struct Market {
    Shape shape;
    Table grid;
    Table levels; /* of this macro state */
    Table mass;
    global double *places;
    uint occupied; /* points, a multiple of ROW_ALIGNMENT, past which there is no mass */
} Market;

/* The rich often stop far short of the top, so this finds the points up to the last that has mass, and at
 * least one more. */
INLINE Market open_market(Simulation simulation, uint state, Period *period, local double *scratch)
{
    const Shape shape = simulation.shape;
    Market market = {
        shape,           simulation.households.grid, simulation.households.levels + state * shape.incomes,
        simulation.mass, simulation.places,          0};
    real wealth = 0;
    uint end = 0;

    FOR_EACH_OF_TEAM (column, shape.stride / LANES) {
        real sum = 0;

        for (uint e = 0; e < shape.incomes; e++)
            sum += load_lanes(market.mass + e * shape.stride + column * LANES);
        wealth += sum * load_lanes(market.grid + column * LANES);
        end = any_lane(sum > 0) ? (column + 1) * LANES : end;
    }
    period->wealth = team_sum(lanes_sum(wealth), scratch);
    market.occupied = min(((uint)team_max(end, scratch) / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT, shape.stride);
    return market;
}

/* Fills the places at the budget. Gives the mean wealth saved, and the derivative of savings in the price. */
INLINE double2 save_at(Market market, Table endogenous, Table guesses, Budget budget, local double *scratch)
{
    const Shape shape = market.shape;
    const double elasticity = 1 / (shape.risk_aversion * budget.price);
    real saved = 0;
    real slope = 0;

    for (uint e = 0; e < shape.incomes; e++) {
        const double pay = budget_pay(budget, market.levels[e]);

        FOR_EACH_OF_TEAM (column, market.occupied / LANES) {
            const uint cell = e * shape.stride + column * LANES;
            const real cash = budget_cash(budget, load_lanes(market.grid + column * LANES), market.levels[e]);
            const Choice choice = choose_savings(shape, market.grid, endogenous + e * shape.stride, budget,
                                                 cash + pay, load_lanes(guesses + cell));
            const real mass = load_lanes(market.mass + cell);
            const real consumption = budget_consumption(budget, cash, pay, choice.saved);

            store_lanes(choice.place, market.places + cell);
            saved += mass * choice.saved;
            slope -= mass * propensity_of(shape, choice) *
                     (consumption * elasticity + choice.saved - budget.next_limit);
        }
    }
    return (double2)(team_sum(lanes_sum(saved), scratch), team_sum(lanes_sum(slope), scratch));
}

/* Leaves the places at the period's prices, searching from those `planned` at like ones. For bonds, the price
 * is found by Newton's steps from the forecast, kept inside a bracket. */
INLINE void clear_market(Market market, global const Setting *setting, Table endogenous, Table planned,
                         Period *period, local double *scratch)
{
    double low = 0;
    double high = INFINITY;

    for (int step = 1;; step++) {
        const double price = period->budget.price;
        const double2 saved =
            save_at(market, endogenous, step == 1 ? planned : market.places, period->budget, scratch);
        const double excess = saved.x - period->budget.next_limit;

        period->saved = saved.x;
        if (setting->clearing != CLEAR_BONDS || fabs(excess) <= setting->tolerance ||
            high - low < 1e-15 * price || step == MAX_PRICE_STEPS)
            return;

        low = excess > 0 ? price : low;
        high = excess > 0 ? high : price;
        const double least = fmax(low, price / 2);
        const double most = fmin(high, price * 2);
        const double newton = price - excess / saved.y;
        period->budget.price = least < newton && newton < most ? newton : (least + most) / 2;
        period->budget.price_root = pow(period->budget.price, 1 / market.shape.risk_aversion);
    }
}

/* Sets the firm's prices at the period's capital, and blends endogenous consumption between the nodes around
 * it into the spare table. Gives the nearer node. */
INLINE uint rent_capital(Simulation simulation, uint state, Period *period)
{
    const Shape shape = simulation.shape;
    global const Setting *setting = simulation.setting;
    const double capital = period->wealth - period->budget.limit;
    const double ratio = capital / setting->labor[state];
    const double output_per_worker = setting->productivity[state] * pow(ratio, setting->capital_share);
    const double place = (capital - setting->first_node) / setting->node_gap;
    const uint node = (uint)fmin(fmax(place, 0), shape.nodes - 2);
    const double weight = clamp_to_unit(place - node);
    Table left = simulation.endogenous + (state * shape.nodes + node) * shape.cells;

    period->budget.gross_return =
        1 + setting->capital_share * output_per_worker / ratio - setting->depreciation;
    period->budget.wage = (1 - setting->capital_share) * output_per_worker;
    FOR_EACH_OF_TEAM (item, shape.cells / LANES) {
        const real low = load_lanes(left + item * LANES);

        store_lanes(low + weight * (load_lanes(left + shape.cells + item * LANES) - low),
                    simulation.spare + item * LANES);
    }
    return node + (weight > 0.5);
}

/* Starving households cannot even pay their debt's interest. */
INLINE void count_households(Market market, Period *period, local double *scratch)
{
    const Shape shape = market.shape;
    real all = 0;
    real labor = 0;
    real constrained = 0;
    real starving = 0;

    period->at_top = 0;
    for (uint e = 0; e < shape.incomes; e++) {
        const double level = market.levels[e];

        FOR_EACH_OF_TEAM (column, market.occupied / LANES) {
            const uint cell = e * shape.stride + column * LANES;
            const real mass = load_lanes(market.mass + cell);
            const real cash = budget_cash(period->budget, load_lanes(market.grid + column * LANES), level);

            all += mass;
            labor += mass * level;
            constrained += choose(load_lanes(market.places + cell) == 0, mass, 0);
            starving += choose(cash + budget_pay(period->budget, level) < 0, mass, 0);
        }
        period->at_top += market.mass[e * shape.stride + shape.points - 1];
    }
    period->mass = team_sum(lanes_sum(all), scratch);
    period->labor = team_sum(lanes_sum(labor), scratch);
    period->constrained = team_sum(lanes_sum(constrained), scratch);
    period->starving = team_sum(lanes_sum(starving), scratch);
}

/* Leaves the places that households save at the period's prices. */
INLINE Market settle_period(Simulation simulation, uint state, Period *period, local double *scratch)
{
    const Shape shape = simulation.shape;
    const Market market = open_market(simulation, state, period, scratch);
    uint table = state * shape.nodes;
    Table endogenous = simulation.endogenous + table * shape.cells;

    period->budget = simulation.households.situations[table].budget;
    if (simulation.setting->clearing == CLEAR_CAPITAL) {
        table += rent_capital(simulation, state, period);
        endogenous = simulation.spare;
    }
    team_sync();
    clear_market(market, simulation.setting, endogenous, simulation.planned + table * shape.cells, period,
                 scratch);
    team_sync();
    count_households(market, period, scratch);
    return market;
}

/* A team follows one segment of the path, and a step is a period of it. The last period of all leaves its
 * opening mass. */
kernel WHOLE_TEAM void simulate_histogram(uint first_step, uint steps, Shape shape, Table primitives,
                                          global const Situation *situations, global const Setting *setting,
                                          Table endogenous, Table planned, global double *work,
                                          global Period *periods)
{
    local double scratch[TEAM];
    const Households households = households_of(shape, primitives, situations);
    const Simulation simulation = simulation_of(households, setting, endogenous, planned,
                                                work + get_group_id(0) * SIMULATED_TABLES * shape.cells);
    const uint start = get_group_id(0) * setting->segment + first_step;
    const uint end = min(start + steps, setting->periods);

    for (uint t = start; t < end; t++) {
        const uint state = simulation.path[t];
        Period period;
        const Market market = settle_period(simulation, state, &period, scratch);

        if (team_member() == 0)
            periods[t] = period;
        /* Not `break`: PoCL 7.1 then runs the rest of the loop twice. */
        if (t + 1 == setting->periods)
            continue;
        FOR_EACH_OF_TEAM (item, shape.incomes * runs_in_row(shape))
            spread_item(shape, min(market.occupied, shape.points), item, market.places, market.mass,
                        simulation.spare);
        team_sync();
        FOR_EACH_OF_TEAM (item, strips_of(simulation.shape))
            mix_item(shape, income_moves(households, state, simulation.path[t + 1]), false, item,
                     simulation.spare, simulation.mass);
        team_sync();
    }
}
