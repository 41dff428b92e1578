/* Individual agents. Each is touched once a period: it saves, draws its next income and is counted.
 *
 * An agent is an income state and a place, of type Place (double, or float for f32). Agents are counted into
 * bins, one for each cell of a table: their number, and the sum of their places in fixed point. Integer sums
 * do not depend on order, so teams may share the agents in any way. */

enum {
    FRACTION_BITS_BINNED = 36
}; /* leaves room for the most agents there may be */

#if TEAM > 1
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* A team of one has bins of its own. Larger teams all share one set. */
INLINE uint bin_sets(void)
{
    return TEAM > 1 ? 1 : get_num_groups(0);
}

INLINE global ulong2 *own_bins(Shape shape, global ulong2 *bins)
{
    return TEAM > 1 ? bins : bins + get_group_id(0) * shape.cells;
}

/* The sum of places wraps around, but what is left after taking away the cell's own number does not. */
INLINE void count_agent(global ulong2 *bin, ulong fixed_place)
{
#if TEAM > 1
    atom_inc((global ulong *)bin);
    atom_add((global ulong *)bin + 1, fixed_place);
#else
    *bin += (ulong2)(1, fixed_place);
#endif
}

/* A block of agents, on their way to the next period. */
typedef struct Block {
    int from_row[AGENT_BLOCK];
    int to_row[AGENT_BLOCK];
    double place[AGENT_BLOCK];
} Block;

INLINE void count_block(Block *block, uint count, global Place *places, global ulong2 *bins)
{
    ulong fixed[AGENT_BLOCK];

    for (uint i = 0; i < AGENT_BLOCK; i += LANES) {
        store_lanes(to_places(load_lanes(block->place + i)), places + i);
        const longs scaled =
            to_longs(to_doubles(load_lanes(places + i)) * (double)(1L << FRACTION_BITS_BINNED));

        store_lanes(to_ulongs(scaled), fixed + i);
        store_lanes(load_lanes(block->to_row + i) + to_ints(scaled >> FRACTION_BITS_BINNED),
                    block->to_row + i);
    }
    for (uint i = 0; i < count; i++)
        count_agent(bins + block->to_row[i], fixed[i]);
}

/* Agent i takes word i mod 4 of call i div 4. */
INLINE void draw_words(uint first_agent, uint period, ulong seed, uint *words)
{
    for (uint i = 0; i < AGENT_BLOCK; i += 4 * LANES) {
        const Words drawn =
            philox((first_agent + i) / 4 + lane_numbers(), (uints)period, (uints)1, (uints)0, seed);
        uint by_word[4][LANES];

#pragma unroll
        for (int word = 0; word < 4; word++)
            store_lanes(drawn.word[word], by_word[word]);
#pragma unroll
        for (int agent = 0; agent < 4 * LANES; agent++)
            words[i + agent] = by_word[agent % 4][agent / 4];
    }
}

/* The state after `state`. thresholds[state][k] is the greatest word that leads to a state up to k, or -1. */
INLINE ints next_states(uint incomes, global const long *thresholds, ints state, uints word)
{
    ints next = 0;

    if (incomes == 2)
        return to_ints(
            ones_where(to_longs(word) > choose_bits(to_longs(state) == 0, thresholds[0], thresholds[2])));
    for (uint k = 0; k + 1 < incomes; k++)
        next += to_ints(ones_where(to_longs(word) > real_as_bits(gather((global const double *)thresholds + k,
                                                                        state * (int)incomes))));
    return next;
}

INLINE void draw_incomes(Shape shape, global const long *thresholds, uint first_agent, uint period,
                         ulong seed, global uchar *states, Block *block)
{
    uint words[AGENT_BLOCK];

    draw_words(first_agent, period, seed, words);
    for (uint i = 0; i < AGENT_BLOCK; i += LANES) {
        const ints state = to_ints(load_lanes(states + i));
        const ints next = next_states(shape.incomes, thresholds, state, load_lanes(words + i));

        store_lanes(WIDE(convert_uchar)(next), states + i);
        store_lanes(state * (int)shape.stride, block->from_row + i);
        store_lanes(next * (int)shape.stride, block->to_row + i);
    }
}

/* Routes
 *
 * Within a cell, savings are linear in an agent's place. The grid's gaps widen, so its next place is concave:
 * where savings cross at most one grid point, it is the lesser of two lines. A route holds those lines, or an
 * intercept of minus infinity where more are needed. */

INLINE double2 line_through(Table grid, uint cell, uint point, double low, double high)
{
    const double reach = 1 / (grid[cell + 1] - grid[cell]);

    return (double2)(cell + (low - (high - low) * point - grid[cell]) * reach, (high - low) * reach);
}

INLINE double4 route_from(Shape shape, Table grid, global const double *places, uint point)
{
    const double from = places[point];
    const double to = places[point + 1];
    const uint first = min((uint)from, shape.points - 2);
    const uint last = min((uint)to, shape.points - 2);

    if (from == to)
        return (double4)(from, 0, from, 0);
    if (last > first + 1 || grid[first + 1] == grid[first])
        return (double4)(-INFINITY, 0, -INFINITY, 0);

    const double low = value_at(grid, from);
    const double high = value_at(grid, to);
    return (double4)(line_through(grid, first, point, low, high), line_through(grid, last, point, low, high));
}

INLINE double savings_of(Table grid, global const double *places, double place)
{
    const int cell = (int)place;
    const double low = value_at(grid, places[cell]);

    return low + (place - cell) * (value_at(grid, places[cell + 1]) - low);
}

/* The long way to an agent's next place. */
INLINE double search_place(Shape shape, Table grid, global const double *places, double place)
{
    const double savings = savings_of(grid, places, place);
    uint cell = min((uint)places[(int)place], shape.points - 2);

    while (cell < shape.points - 2 && grid[cell + 1] <= savings)
        cell++;
    return cell + clamp_to_unit((savings - grid[cell]) / (grid[cell + 1] - grid[cell]));
}

INLINE void follow_routes(Shape shape, Table grid, global const double *savings, global const double4 *routes,
                          global const Place *places, uint count, Block *block)
{
    int cells[AGENT_BLOCK];

    for (uint i = 0; i < AGENT_BLOCK; i += LANES)
        store_lanes(load_lanes(block->from_row + i) + to_ints(load_lanes(places + i)), cells + i);
    for (uint i = 0; i < count; i++) {
        global const double *route = (global const double *)(routes + cells[i]);
        const double place = places[i];
        const double first = route[0] + route[1] * place;
        const double second = route[2] + route[3] * place;

        block->place[i] = first < second ? first : second;
    }
    for (uint i = count; i < AGENT_BLOCK; i++)
        block->place[i] = 0;
    for (uint i = 0; i < AGENT_BLOCK; i += LANES) {
        if (!any_lane(load_lanes(block->place + i) == -INFINITY))
            continue;
        for (uint k = i; k < i + LANES; k++) {
            if (block->place[k] == -INFINITY)
                block->place[k] = search_place(shape, grid, savings + block->from_row[k], places[k]);
        }
    }
}

/* Turns the bins into mass and empties them. Gives the points that must be looked at. */
INLINE uint collect_bins(Shape shape, uint agents, global ulong2 *bins, global double *mass,
                         global double *rising, local double *scratch)
{
    const double share = 1.0 / agents;
    uint highest = 0;

    for (uint row = 0; row < shape.cells; row += shape.stride) {
        FOR_EACH_OF_TEAM (point, shape.points) {
            ulong2 sum = 0;

            for (uint set = 0; set < bin_sets(); set++) {
                sum += bins[set * shape.cells + row + point];
                bins[set * shape.cells + row + point] = 0;
            }
            const ulong fractions = sum.y - sum.x * ((ulong)point << FRACTION_BITS_BINNED);
            rising[row + point] = (long)fractions * (share / (1L << FRACTION_BITS_BINNED));
            mass[row + point] = (long)sum.x * share - rising[row + point];
            highest = sum.x ? max(highest, point) : highest;
        }
        team_sync();
        FOR_EACH_OF_TEAM (point, shape.points - 1)
            mass[row + point + 1] += rising[row + point];
    }
    team_sync();
    return ((uint)team_max(highest, scratch) + 1) / ROW_ALIGNMENT * ROW_ALIGNMENT + ROW_ALIGNMENT;
}

INLINE void sight_agents(Scene scene, Budget budget, uint tracked, global const uchar *states,
                         global const Place *places, global Sighting *sightings)
{
    FOR_EACH_OF_TEAM (agent, tracked) {
        const uint e = states[agent];
        const double assets = value_at(scene.grid, places[agent]);
        const double savings = savings_of(scene.grid, scene.places + e * scene.shape.stride, places[agent]);
        const double cash = budget.gross_return * assets + budget.wage * scene.levels[e] + budget.transfer;
        const Sighting sighting = {assets, cash - budget.price * savings, e};

        sightings[agent] = sighting;
    }
}

/* Agent i starts at the first point whose cumulative mass reaches (i + 0.5) / agents. Every row of the
 * thresholds is the distribution of first incomes. */
kernel void place_agents(Shape shape, global const Market *market, Table cumulative,
                         global const long *thresholds, global uchar *states, global Place *places,
                         global ulong2 *bins)
{
    FOR_EACH_ITEM (item, (market->agents + AGENT_BLOCK - 1) / AGENT_BLOCK) {
        const uint first = item * AGENT_BLOCK;
        Block block;

        draw_incomes(shape, thresholds, first, 0, market->seed, states + first, &block);
        for (uint i = 0; i < AGENT_BLOCK; i++)
            block.place[i] = first_reaching(cumulative, shape.points - 1, (first + i + 0.5) / market->agents);
        count_block(&block, min((uint)AGENT_BLOCK, market->agents - first), places + first,
                    own_bins(shape, bins));
    }
}

/* Two steps make a period: the first team settles the market, and then all move the agents. */
kernel void simulate_agents(uint first_step, uint steps, Shape shape, global const Market *market,
                            global const Situation *situations, Table grid, Table levels,
                            global const long *thresholds, global const uchar *path, Table intents,
                            global double *mass, global double *savings, global double *spare,
                            global Period *periods, global uchar *states, global Place *places,
                            global ulong2 *bins, global double4 *routes, global Sighting *sightings)
{
    local double scratch[TEAM];

    for (uint step = first_step; step < first_step + steps; step++) {
        const uint t = step / 2;
        const uint state = path[t];

        if (step % 2 == 0 && get_group_id(0) == 0) {
            const uint occupied =
                min(collect_bins(shape, market->agents, bins, mass, spare, scratch), shape.stride);
            const Scene scene = {shape, grid, levels + state * shape.incomes, mass, savings, occupied};
            const Period period = settle_period(scene, market, state, situations, intents, spare, scratch);

            if (team_member() == 0)
                periods[t] = period;
            sight_agents(scene, period.budget, market->tracked, states, places,
                         sightings + t * market->tracked);
            for (uint row = 0; row < shape.cells; row += shape.stride) {
                FOR_EACH_OF_TEAM (point, occupied - 1)
                    routes[row + point] = route_from(shape, grid, savings + row, point);
            }
        }
        FOR_EACH_ITEM (item, step % 2 == 0 ? 0 : (market->agents + AGENT_BLOCK - 1) / AGENT_BLOCK) {
            const uint first = item * AGENT_BLOCK;
            const uint count = min((uint)AGENT_BLOCK, market->agents - first);
            const uint move = state * shape.macro_states + path[t + 1];
            Block block;

            draw_incomes(shape, thresholds + move * shape.incomes * shape.incomes, first, t + 1, market->seed,
                         states + first, &block);
            follow_routes(shape, grid, savings, routes, places + first, count, &block);
            count_block(&block, count, places + first, own_bins(shape, bins));
        }
        team_sync();
    }
}
