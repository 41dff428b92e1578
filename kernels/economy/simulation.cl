/* A simulated period's market, settled on the table of mass. Agents' mean saving equals that of their split
 * onto the grid, so the agents themselves are not touched. */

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

/* A team's part of the households of one period. */
typedef struct Market {
    uint state;
    uint first; /* of its cells */
    uint end;
    uint occupied; /* points, a multiple of ROW_ALIGNMENT, past which no row has mass */
} Market;

#define FOR_EACH_LANE_OF(cell, market) \
    for (uint cell = market.first + team_member() * LANES; cell < market.end; cell += TEAM * LANES)

INLINE double level_at(Simulation simulation, Market market, uint cell)
{
    return simulation.households
        .levels[market.state * simulation.shape.incomes + cell / simulation.shape.stride];
}

INLINE Market whole_market(Simulation simulation, uint state)
{
    const Market market = {state, 0, simulation.shape.cells, simulation.shape.stride};

    return market;
}

/* The rich often stop far short of the top, so this finds the points up to the last that has mass, and at
 * least one more. */
INLINE uint count_occupied(Simulation simulation, local double *scratch)
{
    const Shape shape = simulation.shape;
    uint end = 0;

    FOR_EACH_OF_TEAM (column, shape.stride / LANES) {
        real sum = 0;

        for (uint e = 0; e < shape.incomes; e++)
            sum += load_lanes(simulation.mass + e * shape.stride + column * LANES);
        end = any_lane(sum > 0) ? (column + 1) * LANES : end;
    }
    return min(((uint)team_max(end, scratch) / ROW_ALIGNMENT + 1) * ROW_ALIGNMENT, shape.stride);
}

/* Before prices are known */

/* Gives the mass, and its wealth and labour. */
INLINE double4 count_households(Simulation simulation, Market market, local double *scratch)
{
    real sums[4] = {0};

    FOR_EACH_LANE_OF (cell, market) {
        const real mass = load_lanes(simulation.mass + cell);

        sums[0] += mass;
        sums[1] += mass * load_lanes(simulation.households.grid + cell % simulation.shape.stride);
        sums[2] += mass * level_at(simulation, market, cell);
    }
    return team_sums(sums, false, scratch);
}

INLINE void rent_capital(global const Setting *setting, uint state, Period *period)
{
    const double ratio = (period->wealth - period->budget.limit) / setting->labor[state];
    const double output_per_worker = setting->productivity[state] * pow(ratio, setting->capital_share);

    period->budget.gross_return =
        1 + setting->capital_share * output_per_worker / ratio - setting->depreciation;
    period->budget.wage = (1 - setting->capital_share) * output_per_worker;
}

/* From the count of all households. A bond's price starts at its forecast. */
INLINE MarketSearch open_search(Simulation simulation, uint state, double4 count)
{
    const Shape shape = simulation.shape;
    MarketSearch search = {{simulation.households.situations[state * shape.nodes].budget, .mass = count.s0,
                            .wealth = count.s1, .labor = count.s2},
                           .high = INFINITY};

    for (uint e = 0; e < shape.incomes; e++)
        search.period.at_top += simulation.mass[e * shape.stride + shape.points - 1];
    if (simulation.setting->clearing == CLEAR_CAPITAL)
        rent_capital(simulation.setting, state, &search.period);
    return search;
}

/* The period's capital, as a place among the nodes. */
INLINE double node_place(Simulation simulation, const Period *period)
{
    global const Setting *setting = simulation.setting;
    const double place = (period->wealth - period->budget.limit - setting->first_node) / setting->node_gap;

    return fmin(fmax(place, 0), simulation.shape.nodes - 1);
}

/* Fills the spare table with endogenous consumption between the nodes around the period's capital. */
INLINE void blend_nodes(Simulation simulation, Market market, const Period *period)
{
    const Shape shape = simulation.shape;
    const double place = node_place(simulation, period);
    const uint node = min((uint)place, shape.nodes - 2);
    Table left = simulation.endogenous + (market.state * shape.nodes + node) * shape.cells;

    FOR_EACH_LANE_OF (cell, market) {
        const real low = load_lanes(left + cell);

        store_lanes(low + (place - node) * (load_lanes(left + shape.cells + cell) - low),
                    simulation.spare + cell);
    }
}

/* The search for prices */

/* Fills the places at the search's prices, starting from those of its last trial, or else those planned at
 * like prices. Gives the wealth saved, the derivative of savings in the price, and the mass that is
 * constrained and that is starving: unable even to pay its debt's interest. */
INLINE double4 try_prices(Simulation simulation, Market market, const MarketSearch *search,
                          local double *scratch)
{
    const Shape shape = simulation.shape;
    const Budget budget = search->period.budget;
    const bool has_capital = simulation.setting->clearing == CLEAR_CAPITAL;
    const uint node = has_capital ? (uint)(node_place(simulation, &search->period) + 0.5) : 0;
    const uint table = (market.state * shape.nodes + node) * shape.cells;
    const double elasticity = 1 / (shape.risk_aversion * budget.price);
    Table grid = simulation.households.grid;
    Table endogenous = has_capital ? simulation.spare : simulation.endogenous + table;
    Table guesses = search->trials > 0 ? simulation.places : simulation.planned + table;
    real sums[4] = {0};

    FOR_EACH_LANE_OF (cell, market) {
        const uint point = cell % shape.stride;

        if (point >= market.occupied)
            continue;

        const double level = level_at(simulation, market, cell);
        const double pay = budget_pay(budget, level);
        const real cash = budget_cash(budget, load_lanes(grid + point), level);
        const Choice choice = choose_savings(shape, grid, endogenous + cell - point, budget, cash + pay,
                                             load_lanes(guesses + cell));
        const real mass = load_lanes(simulation.mass + cell);
        const real consumption = budget_consumption(budget, cash, pay, choice.saved);

        store_lanes(choice.place, simulation.places + cell);
        sums[0] += mass * choice.saved;
        sums[1] -= mass * propensity_of(shape, choice) *
                   (consumption * elasticity + choice.saved - budget.next_limit);
        sums[2] += choose(choice.place == 0, mass, 0);
        sums[3] += choose(cash + pay < 0, mass, 0);
    }
    return team_sums(sums, false, scratch);
}

/* Takes what all households did in a trial. A bond's price moves by Newton's step, kept inside a bracket. */
INLINE void record_trial(Simulation simulation, double4 found, MarketSearch *search)
{
    global const Setting *setting = simulation.setting;
    Period *period = &search->period;
    const double price = period->budget.price;
    const double excess = found.s0 - period->budget.next_limit;

    period->saved = found.s0;
    period->constrained = found.s2;
    period->starving = found.s3;
    search->trials++;
    search->is_over = setting->clearing != CLEAR_BONDS || fabs(excess) <= setting->tolerance ||
                      search->high - search->low < 1e-15 * price || search->trials == MAX_PRICE_STEPS;
    if (search->is_over)
        return;

    search->low = excess > 0 ? price : search->low;
    search->high = excess > 0 ? search->high : price;
    const double least = fmax(search->low, price / 2);
    const double most = fmin(search->high, price * 2);
    const double newton = price - excess / found.s1;
    period->budget.price = least < newton && newton < most ? newton : (least + most) / 2;
    period->budget.price_root = pow(period->budget.price, 1 / simulation.shape.risk_aversion);
}

/* These two are for a team that has the whole market. It is left with the places that households save. */

INLINE MarketSearch open_market(Simulation simulation, Market *market, local double *scratch)
{
    const MarketSearch search =
        open_search(simulation, market->state, count_households(simulation, *market, scratch));

    if (simulation.setting->clearing == CLEAR_CAPITAL)
        blend_nodes(simulation, *market, &search.period);
    market->occupied = count_occupied(simulation, scratch);
    return search;
}

INLINE void finish_search(Simulation simulation, Market market, MarketSearch *search, local double *scratch)
{
    while (!search->is_over)
        record_trial(simulation, try_prices(simulation, market, search, scratch), search);
}

/* A team follows one segment of the path, and a step is a period of it. The last period of all leaves its
 * opening mass. */
kernel WHOLE_TEAM void simulate_histogram(uint first_step, uint steps, Shape shape, Table primitives,
                                          global const Situation *situations, global const Setting *setting,
                                          Table endogenous, Table planned, global double *work,
                                          global Period *periods)
{
    local double scratch[SCRATCH];
    const Households households = households_of(shape, primitives, situations);
    const Simulation simulation = simulation_of(households, setting, endogenous, planned,
                                                work + get_group_id(0) * SIMULATED_TABLES * shape.cells);
    const uint start = get_group_id(0) * setting->segment + first_step;
    const uint end = min(start + steps, setting->periods);

    for (uint t = start; t < end; t++) {
        const uint state = simulation.path[t];
        Market market = whole_market(simulation, state);
        MarketSearch search = open_market(simulation, &market, scratch);

        finish_search(simulation, market, &search, scratch);
        if (team_member() == 0)
            periods[t] = search.period;
        /* Not `break`: PoCL 7.1 then runs the rest of the loop twice. */
        if (t + 1 == setting->periods)
            continue;
        FOR_EACH_OF_TEAM (item, shape.incomes * runs_in_row(shape))
            spread_item(shape, min(market.occupied, shape.points), item, simulation.places, simulation.mass,
                        simulation.spare);
        team_sync();
        FOR_EACH_OF_TEAM (item, strips_of(simulation.shape))
            mix_item(shape, income_moves(households, state, simulation.path[t + 1]), false, item,
                     simulation.spare, simulation.mass);
        team_sync();
    }
}
