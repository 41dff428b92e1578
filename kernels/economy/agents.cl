/* Individual agents. Each is touched once a period: it draws its next income, saves and is counted. */

/* Drawing */

/* thresholds[e][f] is the least word that leads from state e to f or beyond. In place of the first, which
 * would be 0, stands the last state that any word leads to. */
typedef global const uint *Thresholds;

INLINE uints next_of_two(Thresholds thresholds, ints is_first, uints word)
{
    const uints last = is_first ? (uints)thresholds[0] : (uints)thresholds[2];

    return word >= (is_first ? (uints)thresholds[1] : (uints)thresholds[3]) ? last : (uints)0;
}

/* The slots at which the rows of the next states start. */
INLINE uints next_rows(Shape shape, Thresholds thresholds, uints slot, uints word)
{
    const uint row_slots = 2 * shape.stride;

    if (shape.incomes == 2)
        return next_of_two(thresholds, slot < row_slots, word) * row_slots;

    const ints own = to_ints((to_real(slot) + 0.5) * (1.0 / row_slots)) * (int)shape.incomes;
    const ints last = gather_ints((global const int *)thresholds, own);
    ints state = 0;

    for (int step = 1 << (31 - clz(shape.incomes - 1)); step > 0; step /= 2) {
        const ints probe = min(state + step, last);

        state =
            word >= WIDE(as_uint)(gather_ints((global const int *)thresholds, own + probe)) ? probe : state;
    }
    return to_uints(state) * row_slots;
}

INLINE void draw_rows(Agents agents, Thresholds thresholds, uint first, uint period, uint *rows)
{
    const Words drawn = philox(first / 4 + lane_numbers(), (uints)period, (uints)1, (uints)0, agents.seed);

    FOR_EACH_IN_BLOCK (i)
        store_lanes(
            next_rows(agents.shape, thresholds, load_lanes(agents.slots + first + i), drawn.word[i / LANES]),
            rows + i);
}

/* Saving */

INLINE real apply_rules(Agents agents, Table rules, size_t first)
{
    global const uint *stored = agents.slots + first;
    uint slots[LANES];

#pragma unroll
    for (size_t lane = 0; lane < LANES; lane++)
        slots[lane] = stored[lane];

    const Pairs rule = pairs_at(rules, slots);
    return greater(rule.left + rule.right * to_doubles(load_lanes(agents.wealth + first)), 0);
}

/* The thresholds of each step of the macro state follow those of the first incomes. */
INLINE Thresholds thresholds_into(Simulation simulation, uint period)
{
    const Shape shape = simulation.shape;
    global const uchar *path = simulation.path;
    const uint index = period > 0 ? 1 + path[period - 1] * shape.macro_states + path[period] : 0;

    return (Thresholds)((global const uchar *)simulation.setting + simulation.setting->thresholds_at) +
           index * shape.incomes * shape.incomes;
}

INLINE global double2 *saving_rules(Simulation simulation)
{
    return (global double2 *)(simulation.mass + (SAVING_RULES - SIMULATED_MASS) * simulation.shape.cells);
}

INLINE void move_into(Simulation simulation, Agents agents, uint period, local LocalBin *bins)
{
    Thresholds thresholds = thresholds_into(simulation, period);
    Table rules = (Table)saving_rules(simulation);

    FOR_EACH_ITEM (block, (agents.count + BLOCK - 1) / BLOCK) {
        const uint first = block * BLOCK;
        Arrivals arrivals;

        FOR_EACH_IN_BLOCK (i)
            set_wealth(agents, first, i, apply_rules(agents, rules, first + i), &arrivals);
        draw_rows(agents, thresholds, first, period, arrivals.rows);
        arrive(agents, first, &arrivals, bins);
    }
}

/* Kernels. The work tables hold, at first, the cumulative mass at each point. */

/* Agent i starts at the first point whose cumulative mass reaches (i + 0.5) / agents. */
kernel WHOLE_TEAM void place_agents(Shape shape, Table primitives, global const Setting *setting,
                                    global double *work, global uchar *stored)
{
    const Simulation simulation = simulation_of(households_of(shape, primitives, 0), setting, 0, 0, work);
    const Agents agents = agents_of(simulation, stored);
    local LocalBin bins[LOCAL_BINS];

    open_bins(agents, bins);
    FOR_EACH_ITEM (block, (agents.count + BLOCK - 1) / BLOCK) {
        const uint first = block * BLOCK;
        Arrivals arrivals;

        for (uint agent = first; agent < first + BLOCK; agent++)
            agents.wealth[stored_at(agent)] =
                simulation.households
                    .grid[first_reaching(simulation.mass, shape.points - 1, (agent + 0.5) / agents.count)];
        FOR_EACH_IN_BLOCK (i)
            set_wealth(agents, first, i, to_doubles(load_lanes(agents.wealth + first + i)), &arrivals);
        draw_rows(agents, thresholds_into(simulation, 0), first, 0, arrivals.rows);
        arrive(agents, first, &arrivals, bins);
    }
    close_bins(agents, bins);
}

kernel WHOLE_TEAM void move_agents(uint period, Shape shape, Table primitives, global const Setting *setting,
                                   global double *work, global uchar *stored)
{
    const Simulation simulation = simulation_of(households_of(shape, primitives, 0), setting, 0, 0, work);
    const Agents agents = agents_of(simulation, stored);
    local LocalBin bins[LOCAL_BINS];

    open_bins(agents, bins);
    move_into(simulation, agents, period, bins);
    close_bins(agents, bins);
}
