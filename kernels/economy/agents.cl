/* Individual agents. Each is touched once a period: it saves, draws its next income and is counted.
 *
 * An agent is its wealth, which is assets above the borrowing limit, of type Wealth (double, or float for
 * f32), and its cell of a table. Each cell has a bin: the sum of its agents' wealth in fixed point, and their
 * number. Integer sums do not depend on order, so teams may share the agents in any way.
 *
 * Agent i draws word i mod 4 of Philox call i div 4. So that a word's lanes are neighbours in memory, each
 * 4 * LANES agents are stored word by word. Agents past the last live in a spare cell, which nothing reads.
 */

#if TEAM > 1
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

typedef struct Crowd {
    Shape shape;
    uint agents;
    ulong seed;
    Curve curve;
    double fixed_unit; /* a unit of wealth, in a bin */
    global Wealth *wealth;
    global uint *cells;
    global ulong2 *bins;
} Crowd;

INLINE Crowd crowd_of(Shape shape, global const Market *market, Table grid, global Wealth *wealth,
                      global uint *cells, global ulong2 *bins)
{
    const double share = 1 / (grid[shape.points - 1] - grid[0]);
    const double fixed_unit = share * (1L << (30 + clz(market->agents)));
    const Curve curve = {grid, shape.points - 2, share, 1 / market->curvature};
    const Crowd crowd = {shape, market->agents, market->seed, curve, fixed_unit, wealth, cells, bins};

    return crowd;
}

INLINE uint stored_at(uint agent)
{
    return agent / (4 * LANES) * (4 * LANES) + agent % 4 * LANES + agent / 4 % LANES;
}

/* Counting */

/* A team of one has a set of bins of its own. Larger teams all share one. */
INLINE uint bin_copies(void)
{
    return BIN_COPIES * (TEAM > 1 ? 1 : get_num_groups(0));
}

INLINE global ulong2 *bin_of(Crowd crowd, uint cell, uint copy)
{
    return crowd.bins + ((size_t)copy / BIN_COPIES * crowd.shape.cells + cell) * BIN_COPIES +
           copy % BIN_COPIES;
}

INLINE void count_agents(Crowd crowd, const uint *cells, const long *amounts)
{
    global ulong2 *set = bin_of(crowd, 0, TEAM > 1 ? 0 : get_group_id(0) * BIN_COPIES);

#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        global ulong2 *bin = set + cells[lane] * BIN_COPIES + (lane + team_member()) % BIN_COPIES;
#if TEAM > 1
        atom_add((global ulong *)bin, amounts[lane]);
        atom_inc((global ulong *)bin + 1);
#else
        *bin += (ulong2)(amounts[lane], 1);
#endif
    }
}

/* A block of agents that have moved, and are yet to be counted. */
typedef struct Arrivals {
    uint cells[AGENT_BLOCK];
    long amounts[AGENT_BLOCK];
} Arrivals;

/* Stores a block's new wealth and cells. `rows` has where each agent's row starts. */
INLINE void arrive(Crowd crowd, uint first, const double *wealth, const uint *rows, Arrivals *arrivals)
{
    global Wealth *stored = crowd.wealth + first;
    uint points[AGENT_BLOCK];

    for (uint i = 0; i < AGENT_BLOCK; i += LANES) {
        store_lanes(to_wealth(greater(load_lanes(wealth + i), 0)), stored + i);
        store_lanes(to_longs(to_doubles(load_lanes(stored + i)) * crowd.fixed_unit + 0.5),
                    arrivals->amounts + i);
    }
    locate_block(crowd.curve, stored, points);
    for (uint i = 0; i < AGENT_BLOCK; i += LANES)
        store_lanes(load_lanes(rows + i) + load_lanes(points + i), arrivals->cells + i);
    for (uint agent = max(crowd.agents, first); agent < first + AGENT_BLOCK; agent++)
        arrivals->cells[stored_at(agent) - first] = crowd.shape.cells - 1;
    for (uint i = 0; i < AGENT_BLOCK; i += LANES)
        store_lanes(load_lanes(arrivals->cells + i), crowd.cells + first + i);
}

/* Turns the bins into mass and empties them. Gives the points that must be looked at. */
INLINE uint collect_bins(Crowd crowd, Table grid, global double *mass, global double *rising,
                         local double *scratch)
{
    const Shape shape = crowd.shape;
    uint highest = 0;

    for (uint row = 0; row < shape.cells; row += shape.stride) {
        FOR_EACH_OF_TEAM (point, shape.points) {
            ulong2 sum = 0;

            for (uint copy = 0; copy < bin_copies(); copy++)
                sum += *bin_of(crowd, row + point, copy);
            mass[row + point] = rising[row + point] = 0;
            if (sum.y == 0)
                continue;

            const double share = (double)(long)sum.y / crowd.agents;
            const double mean = (long)sum.x / ((long)sum.y * crowd.fixed_unit);
            rising[row + point] =
                share * clamp_to_unit((mean - (grid[point] - grid[0])) / (grid[point + 1] - grid[point]));
            mass[row + point] = share - rising[row + point];
            highest = max(highest, point);
            for (uint copy = 0; copy < bin_copies(); copy++)
                *bin_of(crowd, row + point, copy) = 0;
        }
        team_sync();
        FOR_EACH_OF_TEAM (point, shape.points - 1)
            mass[row + point + 1] += rising[row + point];
    }
    team_sync();
    return ((uint)team_max(highest, scratch) + 1) / ROW_ALIGNMENT * ROW_ALIGNMENT + ROW_ALIGNMENT;
}

/* Drawing */

/* thresholds[e][k] is the greatest word that leads from state e to a state up to k, or -1. */
INLINE uints next_rows(Shape shape, global const long *thresholds, uints cell, uints word)
{
    const longs drawn = to_longs(word);
    longs row = 0;

    if (shape.incomes == 2) {
        const longs threshold = choose_bits(to_longs(cell) < shape.stride, thresholds[0], thresholds[2]);
        return to_uints(choose_bits(drawn > threshold, shape.stride, 0));
    }

    const ints state = to_ints((to_real(cell) + 0.5) * (1.0 / shape.stride));
    for (uint k = 0; k + 1 < shape.incomes; k++) {
        const longs threshold =
            real_as_bits(gather((global const double *)thresholds + k, state * (int)shape.incomes));
        row += choose_bits(drawn > threshold, shape.stride, 0);
    }
    return to_uints(row);
}

/* Where each agent's row starts in the period drawn for. */
INLINE void draw_rows(Crowd crowd, global const long *thresholds, uint first, uint period, uint *rows)
{
    uint words[AGENT_BLOCK];

    /* Unrolled, the calls overlap: each alone is one long chain. */
#pragma unroll 2
    for (uint i = 0; i < AGENT_BLOCK; i += 4 * LANES) {
        const Words drawn =
            philox((first + i) / 4 + lane_numbers(), (uints)period, (uints)1, (uints)0, crowd.seed);

#pragma unroll
        for (int word = 0; word < 4; word++)
            store_lanes(drawn.word[word], words + i + word * LANES);
    }
    for (uint i = 0; i < AGENT_BLOCK; i += LANES)
        store_lanes(
            next_rows(crowd.shape, thresholds, load_lanes(crowd.cells + first + i), load_lanes(words + i)),
            rows + i);
}

/* Saving */

/* Within a cell, next period's wealth is linear in this period's: an intercept and a slope. */
INLINE double2 rule_in_cell(Table grid, global const double *places, uint point)
{
    const double low = value_at(grid, places[point]);
    const double gap = grid[point + 1] - grid[point];
    const double slope = gap > 0 ? (value_at(grid, places[point + 1]) - low) / gap : 0;

    return (double2)(low - grid[0] - slope * (grid[point] - grid[0]), slope);
}

/* One load a lane, where gathering the intercept and the slope would be two. */
INLINE real apply_rules(global const double2 *rules, global const uint *cells, real wealth)
{
#if LANES == 1
    return rules[*cells].x + rules[*cells].y * wealth;
#else
    double2 found[LANES];

#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        found[lane] = rules[cells[lane]];

    const real left = load_lanes((const double *)found);
    const real right = load_lanes((const double *)found + LANES);
    return (real)(left.even, right.even) + (real)(left.odd, right.odd) * wealth;
#endif
}

/* Each block is counted while the next is moved, so that a CPU's arithmetic and its memory are busy at once.
 */
INLINE void move_agents(Crowd crowd, global const long *thresholds, global const double2 *rules, uint period)
{
    Arrivals arrivals;
    bool has_arrivals = false;

    FOR_EACH_ITEM (block, (crowd.agents + AGENT_BLOCK - 1) / AGENT_BLOCK) {
        const uint first = block * AGENT_BLOCK;
        uint rows[AGENT_BLOCK];
        double saved[AGENT_BLOCK];

        draw_rows(crowd, thresholds, first, period, rows);
        for (uint i = 0; i < AGENT_BLOCK; i += LANES) {
            store_lanes(
                apply_rules(rules, crowd.cells + first + i, to_doubles(load_lanes(crowd.wealth + first + i))),
                saved + i);
            if (has_arrivals)
                count_agents(crowd, arrivals.cells + i, arrivals.amounts + i);
        }
        arrive(crowd, first, saved, rows, &arrivals);
        has_arrivals = true;
    }
    for (uint i = 0; has_arrivals && i < AGENT_BLOCK; i += LANES)
        count_agents(crowd, arrivals.cells + i, arrivals.amounts + i);
}

INLINE void sight_agents(Crowd crowd, Scene scene, Budget budget, global const double2 *rules, uint tracked,
                         global Sighting *sightings)
{
    FOR_EACH_OF_TEAM (agent, tracked) {
        const uint cell = crowd.cells[stored_at(agent)];
        const double wealth = crowd.wealth[stored_at(agent)];
        const double assets = wealth + scene.grid[0];
        const double savings = rules[cell].x + rules[cell].y * wealth + scene.grid[0];
        const double income = budget.wage * scene.levels[cell / scene.shape.stride] + budget.transfer;
        const Sighting sighting = {assets, budget.gross_return * assets + income - budget.price * savings,
                                   cell / scene.shape.stride};

        sightings[agent] = sighting;
    }
}

/* Agent i starts at the first point whose cumulative mass reaches (i + 0.5) / agents. Every row of the
 * thresholds is the distribution of first incomes. */
kernel void place_agents(Shape shape, global const Market *market, Table grid, Table cumulative,
                         global const long *thresholds, global Wealth *wealth, global uint *cells,
                         global ulong2 *bins)
{
    const Crowd crowd = crowd_of(shape, market, grid, wealth, cells, bins);

    FOR_EACH_ITEM (block, (crowd.agents + AGENT_BLOCK - 1) / AGENT_BLOCK) {
        const uint first = block * AGENT_BLOCK;
        uint rows[AGENT_BLOCK];
        double held[AGENT_BLOCK];
        Arrivals arrivals;

        draw_rows(crowd, thresholds, first, 0, rows);
        for (uint i = 0; i < AGENT_BLOCK; i++)
            held[stored_at(i)] =
                grid[first_reaching(cumulative, shape.points - 1, (first + i + 0.5) / crowd.agents)] -
                grid[0];
        arrive(crowd, first, held, rows, &arrivals);
        for (uint i = 0; i < AGENT_BLOCK; i += LANES)
            count_agents(crowd, arrivals.cells + i, arrivals.amounts + i);
    }
}

/* Two steps make a period: the first team settles the market, and then all move the agents. */
kernel void simulate_agents(uint first_step, uint steps, Shape shape, global const Market *market,
                            global const Situation *situations, Table grid, Table levels,
                            global const long *thresholds, global const uchar *path, Table intents,
                            global double *mass, global double *places, global double *spare,
                            global Period *periods, global Wealth *wealth, global uint *cells,
                            global ulong2 *bins, global double2 *rules, global Sighting *sightings)
{
    local double scratch[TEAM];
    const Crowd crowd = crowd_of(shape, market, grid, wealth, cells, bins);

    for (uint step = first_step; step < first_step + steps; step++) {
        const uint t = step / 2;
        const uint state = path[t];

        if (step % 2 == 1) {
            const uint move = state * shape.macro_states + path[t + 1];
            move_agents(crowd, thresholds + move * shape.incomes * shape.incomes, rules, t + 1);
        } else if (get_group_id(0) == 0) {
            const uint occupied = min(collect_bins(crowd, grid, mass, spare, scratch), shape.stride);
            const Scene scene = {shape, grid, levels + state * shape.incomes, mass, places, occupied};
            const Period period = settle_period(scene, market, state, situations, intents, spare, scratch);

            if (team_member() == 0)
                periods[t] = period;
            for (uint row = 0; row < shape.cells; row += shape.stride) {
                FOR_EACH_OF_TEAM (point, occupied - 1)
                    rules[row + point] = rule_in_cell(grid, places + row, point);
            }
            team_sync();
            sight_agents(crowd, scene, period.budget, rules, market->tracked,
                         sightings + t * market->tracked);
        }
        team_sync();
    }
}
