/* The market of a period of agents, shared among teams. Each has a part of the cells, and they meet between
 * launches, each of which leaves a Handover for the next. */

INLINE Market own_part(Simulation simulation, uint state)
{
    const uint columns = simulation.shape.cells / LANES;
    const Market market = {state, team_start(columns, get_group_id(0)) * LANES,
                           team_start(columns, get_group_id(0) + 1) * LANES, simulation.shape.stride};

    return market;
}

/* Capital's prices follow from the count of launch 0, and launch 1 then blends its nodes. */
INLINE uint first_trial(Simulation simulation)
{
    return simulation.setting->clearing == CLEAR_CAPITAL ? 2 : 0;
}

INLINE void hand_over(double4 own, global double *sums)
{
    if (team_member() == 0)
        vstore4(own, get_group_id(0), sums);
}

INLINE double4 all_teams(Table sums)
{
    double4 total = 0;

    for (uint team = 0; team < get_num_groups(0); team++)
        total += vload4(team, sums);
    return total;
}

/* The search as the launch before this one left it. Every team works it out alike. */
INLINE MarketSearch take_over(Simulation simulation, uint state, uint launch, global const Handover *last,
                              local MarketSearch *shared)
{
    if (team_member() == 0) {
        MarketSearch search =
            launch == 1 ? open_search(simulation, state, all_teams(last->counts)) : last->search;

        if (launch > first_trial(simulation) && !search.is_over)
            record_trial(simulation, all_teams(last->trials), &search);
        *shared = search;
    }
    team_sync();
    return *shared;
}

/* Launch 0 counts the households, and tries the prices that were forecast. */
kernel WHOLE_TEAM void count_market(uint period, Shape shape, Table primitives,
                                    global const Situation *situations, global const Setting *setting,
                                    Table endogenous, Table planned, global double *work,
                                    global uchar *stored, global Handover *handovers)
{
    local double scratch[SCRATCH];
    const Simulation simulation =
        simulation_of(households_of(shape, primitives, situations), setting, endogenous, planned, work);
    Market market = own_part(simulation, simulation.path[period]);
    const MarketSearch search = {{situations[market.state * shape.nodes].budget}};

    collect_bins(simulation, agents_of(simulation, stored), market);
    hand_over(count_households(simulation, market, scratch), handovers->counts);
    if (first_trial(simulation) > 0)
        market.end = market.first;
    hand_over(try_prices(simulation, market, &search, scratch), handovers->trials);
}

/* Each later launch tries the next prices, unless the search is over. */
kernel WHOLE_TEAM void try_market(uint period, uint launch, Shape shape, Table primitives,
                                  global const Situation *situations, global const Setting *setting,
                                  Table endogenous, Table planned, global double *work,
                                  global Handover *handovers)
{
    local double scratch[SCRATCH];
    local MarketSearch shared;
    const Simulation simulation =
        simulation_of(households_of(shape, primitives, situations), setting, endogenous, planned, work);
    Market market = own_part(simulation, simulation.path[period]);
    const MarketSearch search = take_over(simulation, market.state, launch, handovers + launch - 1, &shared);

    if (get_global_id(0) == 0)
        handovers[launch].search = search;
    if (launch < first_trial(simulation))
        blend_nodes(simulation, market, &search.period);
    if (launch < first_trial(simulation) || search.is_over)
        market.end = market.first;
    hand_over(try_prices(simulation, market, &search, scratch), handovers[launch].trials);
}

/* The last launch. If the search needs more trials, the first team takes all cells, and the others none. */
kernel WHOLE_TEAM void finish_market(uint period, uint launch, Shape shape, Table primitives,
                                     global const Situation *situations, global const Setting *setting,
                                     Table endogenous, Table planned, global double *work,
                                     global uchar *stored, global const Handover *handovers,
                                     global Period *periods, global PanelRow *panel)
{
    local double scratch[SCRATCH];
    local MarketSearch shared;
    const Simulation simulation =
        simulation_of(households_of(shape, primitives, situations), setting, endogenous, planned, work);
    const Agents agents = agents_of(simulation, stored);
    Market market = own_part(simulation, simulation.path[period]);
    MarketSearch search = take_over(simulation, market.state, launch, handovers + launch - 1, &shared);

    empty_bins(agents, market);
    if (!search.is_over) {
        market.first = 0;
        market.end = get_group_id(0) == 0 ? shape.cells : 0;
        search.is_over = get_group_id(0) != 0;
    }
    finish_search(simulation, market, &search, scratch);
    close_market(simulation, agents, market, period, &search.period, periods, panel);
}
