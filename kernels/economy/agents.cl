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

INLINE void draw_rows(Crowd crowd, Thresholds thresholds, uint first, uint period, uint *rows)
{
    const Words drawn = philox(first / 4 + lane_numbers(), (uints)period, (uints)1, (uints)0, crowd.seed);

    FOR_EACH_IN_BLOCK (i)
        store_lanes(
            next_rows(crowd.shape, thresholds, load_lanes(crowd.slots + first + i), drawn.word[i / LANES]),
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

INLINE void apply_rules(Crowd crowd, Table rules, size_t first)
{
    global const uint *stored = crowd.slots + first;
    uint slots[LANES];

#pragma unroll
    for (size_t lane = 0; lane < LANES; lane++)
        slots[lane] = stored[lane];

    const Pairs rule = pairs_at(rules, slots);
    const real saved = rule.left + rule.right * to_doubles(load_lanes(crowd.wealth + first));
    store_lanes(to_wealth(greater(saved, 0)), crowd.wealth + first);
}

/* Each block is counted while the next is moved, so that a CPU's arithmetic and its memory are busy at once.
 */
INLINE void move_agents(Crowd crowd, Thresholds thresholds, Table rules, uint period)
{
    Arrivals arrivals;
    bool has_arrivals = false;

    FOR_EACH_ITEM (block, (crowd.agents + BLOCK - 1) / BLOCK) {
        const uint first = block * BLOCK;
        uint rows[BLOCK] ALIGNED;

        draw_rows(crowd, thresholds, first, period, rows);
        FOR_EACH_IN_BLOCK (i) {
            apply_rules(crowd, rules, first + i);
            if (has_arrivals)
                count_agents(crowd, &arrivals, i);
        }
        arrive(crowd, first, rows, &arrivals);
        has_arrivals = true;
    }
    FOR_EACH_IN_BLOCK (i) {
        if (has_arrivals)
            count_agents(crowd, &arrivals, i);
    }
}

INLINE void sight_agents(Crowd crowd, Scene scene, Budget budget, global const double2 *rules, uint tracked,
                         global Sighting *sightings)
{
    FOR_EACH_OF_TEAM (agent, tracked) {
        const uint cell = crowd.slots[stored_at(agent)] / 2;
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
                         Thresholds thresholds, Table buckets, global Wealth *wealth, global uint *slots,
                         global ulong *bins)
{
    const Crowd crowd = crowd_of(shape, market, grid, buckets, wealth, slots, bins);

    FOR_EACH_ITEM (block, (crowd.agents + BLOCK - 1) / BLOCK) {
        const uint first = block * BLOCK;
        uint rows[BLOCK] ALIGNED;
        Arrivals arrivals;

        draw_rows(crowd, thresholds, first, 0, rows);
        for (uint agent = first; agent < first + BLOCK; agent++)
            wealth[stored_at(agent)] =
                grid[first_reaching(cumulative, shape.points - 1, (agent + 0.5) / crowd.agents)] - grid[0];
        arrive(crowd, first, rows, &arrivals);
        FOR_EACH_IN_BLOCK (i)
            count_agents(crowd, &arrivals, i);
    }
}

/* Whether this team is to settle the market. A CPU's cores see each other's writes, so the last team to
 * finish moving its agents goes on to it. On a GPU only the end of a launch makes sure of that. */
INLINE bool is_settling(uint step, volatile global uint *finished)
{
    if (TEAM > 1)
        return step % 2 == 0 && get_group_id(0) == 0;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(finished) + 1 < get_num_groups(0))
        return false;
    *finished = 0;
    return true;
}

/* All teams move the agents into a period, and then one settles its market. On a GPU these are two steps. */
kernel void simulate_agents(uint first_step, uint steps, Shape shape, global const Market *market,
                            global const Situation *situations, Table grid, Table levels,
                            Thresholds thresholds, global const uchar *path, Table intents, Table plans,
                            global double *mass, global double *places, global double *spare,
                            global Period *periods, Table buckets, global Wealth *wealth, global uint *slots,
                            global ulong *bins, global double2 *rules, global Sighting *sightings,
                            global uint *finished)
{
    local double scratch[TEAM];
    const Crowd crowd = crowd_of(shape, market, grid, buckets, wealth, slots, bins);

    for (uint step = first_step; step < first_step + steps; step++) {
        const uint t = TEAM > 1 ? (step + 1) / 2 : step;
        const uint state = path[t];

        if (TEAM > 1 ? step % 2 == 1 : step > 0) {
            const uint move = path[t - 1] * shape.macro_states + state;
            move_agents(crowd, thresholds + move * shape.incomes * shape.incomes, (Table)rules, t);
        }
        if (is_settling(step, finished)) {
            collect_bins(crowd, grid, mass, spare);

            const uint occupied = occupied_points(shape, mass, scratch);
            const Scene scene = {shape, grid, levels + state * shape.incomes, mass, places, occupied};
            const Period period =
                settle_period(scene, market, state, situations, intents, plans, spare, scratch);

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
