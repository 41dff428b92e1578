/* The market of a period of agents: from their bins to the rules by which they then save. */

/* Within a cell, next period's wealth is linear in this period's: an intercept and a slope. */
INLINE double2 rule_in_cell(Simulation simulation, uint cell)
{
    Table grid = simulation.households.grid;
    const uint point = cell % simulation.shape.stride;
    const double low = value_at(grid, simulation.places[cell]);
    const double gap = grid[point + 1] - grid[point];
    const double slope = gap > 0 ? (value_at(grid, simulation.places[cell + 1]) - low) / gap : 0;

    return (double2)(low - slope * grid[point], slope);
}

INLINE void write_rules(Simulation simulation, Market market)
{
    FOR_EACH_OF_TEAM (i, market.end - market.first) {
        const uint cell = market.first + i;

        if (cell % simulation.shape.stride + 1 < market.occupied)
            saving_rules(simulation)[cell] = rule_in_cell(simulation, cell);
    }
}

INLINE void record_panel(Simulation simulation, Agents agents, Market market, Budget budget,
                         global PanelRow *panel)
{
    FOR_EACH_OF_TEAM (agent, simulation.setting->tracked) {
        const uint cell = agents.slots[stored_at(agent)] / 2;
        const double level = level_at(simulation, market, cell);
        const double wealth = agents.wealth[stored_at(agent)];
        const double2 rule = rule_in_cell(simulation, cell);
        const real consumption = budget_consumption(budget, budget_cash(budget, wealth, level),
                                                    budget_pay(budget, level), rule.x + rule.y * wealth);
        const PanelRow row = {wealth - budget.limit, lane_of(consumption, 0), cell / agents.shape.stride};

        panel[agent] = row;
    }
}

/* Once the search is over. */
INLINE void close_market(Simulation simulation, Agents agents, Market market, uint t, const Period *period,
                         global Period *periods, global PanelRow *panel)
{
    write_rules(simulation, market);
    if (get_group_id(0) == 0 && team_member() == 0)
        periods[t] = *period;
    if (get_group_id(0) == 0)
        record_panel(simulation, agents, market, period->budget, panel + t * simulation.setting->tracked);
}

/* One team does it all. shared_market.cl has the same for several. */
kernel WHOLE_TEAM void settle_market(uint period, Shape shape, Table primitives,
                                     global const Situation *situations, global const Setting *setting,
                                     Table endogenous, Table planned, global double *work,
                                     global uchar *stored, global Period *periods, global PanelRow *panel)
{
    local double scratch[SCRATCH];
    const Simulation simulation =
        simulation_of(households_of(shape, primitives, situations), setting, endogenous, planned, work);
    const Agents agents = agents_of(simulation, stored);
    Market market = whole_market(simulation, simulation.path[period]);

    collect_bins(simulation, agents, market);
    empty_bins(agents, market);

    MarketSearch search = open_market(simulation, &market, scratch);
    finish_search(simulation, market, &search, scratch);
    close_market(simulation, agents, market, period, &search.period, periods, panel);
}
