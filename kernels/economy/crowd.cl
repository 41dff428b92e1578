/* How agents are stored and counted.
 *
 * An agent is its wealth, which is assets above the borrowing limit, of type Wealth (double, or float for
 * f32), and its slot, which is twice its cell of a table. Each cell has a bin of two words: the sum of its
 * agents' wealth in fixed point, and their number. Integer sums do not depend on order, so teams may share
 * the agents in any way.
 *
 * Agent i draws word i mod 4 of Philox call i div 4. So that a word's lanes are neighbours in memory, each
 * 4 * LANES agents are stored word by word. Agents past the last live in a spare cell, which nothing reads.
 */

#if TEAM > 1
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

/* A work-item moves the agents of one Philox call in each lane. */
#define BLOCK (4 * LANES)
#define FOR_EACH_IN_BLOCK(i) _Pragma("unroll") for (size_t i = 0; i < BLOCK; i += LANES)

typedef struct Crowd {
    Shape shape;
    uint agents;
    ulong seed;
    Locator locator;
    double fixed_unit; /* a unit of wealth, in a bin */
    Table buckets;     /* the locator's entries, which are integers */
    global Wealth *wealth;
    global uint *slots;
    global ulong *bins;
} Crowd;

INLINE Crowd crowd_of(Shape shape, global const Market *market, Table grid, Table buckets,
                      global Wealth *wealth, global uint *slots, global ulong *bins)
{
    const double fixed_unit = (1L << (30 + clz(market->agents))) / (grid[shape.points - 1] - grid[0]);
    const Crowd crowd = {shape,  market->agents, market->seed, market->locator, fixed_unit, buckets,
                         wealth, slots,          bins};

    return crowd;
}

INLINE uint stored_at(uint agent)
{
    return agent / BLOCK * BLOCK + agent % 4 * LANES + agent / 4 % LANES;
}

/* A team of one has a set of bins of its own. Larger teams all share one. */
INLINE uint bin_sets(void)
{
    return TEAM > 1 ? 1 : get_num_groups(0);
}

INLINE global ulong *bins_of(Crowd crowd, uint set)
{
    return crowd.bins + (size_t)set * 2 * crowd.shape.cells;
}

/* A block of agents that have moved, and what each is yet to add to its bin. */
typedef struct Arrivals {
    uint slots[BLOCK] ALIGNED;
    ulong2 tallies[BLOCK];
} Arrivals;

INLINE void store_tallies(ulongs amounts, ulong2 *tallies)
{
#if LANES == 1
    *tallies = (ulong2)(amounts, 1);
#else
    ulongs first = 1;
    ulongs second = 1;

    first.even = amounts.lo;
    second.even = amounts.hi;
    store_lanes(first, (ulong *)tallies);
    store_lanes(second, (ulong *)tallies + LANES);
#endif
}

/* Counts one lane's worth of them. */
INLINE void count_agents(Crowd crowd, const Arrivals *arrivals, size_t first)
{
#if TEAM > 1
    global ulong *bin = crowd.bins + arrivals->slots[first];

    atom_add(bin, arrivals->tallies[first].x);
    atom_inc(bin + 1);
#else
    global ulong *bins = bins_of(crowd, get_group_id(0));

#pragma unroll
    for (size_t lane = 0; lane < LANES; lane++)
        *(global ulong2 *)(bins + arrivals->slots[first + lane]) += arrivals->tallies[first + lane];
#endif
}

INLINE ulongs wealth_bits(Locator locator, real wealth)
{
    return WIDE(as_ulong)(bounded(wealth, as_double(locator.lowest), as_double(locator.highest))) -
           locator.lowest;
}

/* Finds the slots of a block whose wealth is stored. `rows` has the slot at which each agent's row starts. */
INLINE void arrive(Crowd crowd, uint first, const uint *rows, Arrivals *arrivals)
{
    ulong bits[BLOCK] ALIGNED;
    uint buckets[BLOCK] ALIGNED;

    FOR_EACH_IN_BLOCK (i) {
        const real wealth = to_doubles(load_lanes(crowd.wealth + first + i));

        store_lanes(wealth_bits(crowd.locator, wealth), bits + i);
        store_lanes(to_uints(load_lanes(bits + i) >> crowd.locator.shift), buckets + i);
        store_tallies(to_ulongs(wealth * crowd.fixed_unit + 0.5), arrivals->tallies + i);
    }
    FOR_EACH_IN_BLOCK (i) {
        const ulongs entry = WIDE(as_ulong)(pairs_at(crowd.buckets, buckets + i).left);
        uints slots =
            load_lanes(rows + i) + 2 * to_uints((entry + load_lanes(bits + i)) >> crowd.locator.shift);

        if (first + BLOCK > crowd.agents)
            slots = first + (uint)i / LANES + 4 * lane_numbers() < crowd.agents
                        ? slots
                        : (uints)(2 * (crowd.shape.cells - 1));
        store_lanes(slots, arrivals->slots + i);
        store_lanes(slots, crowd.slots + first + i);
    }
}

/* The total of a cell's bins, which are left empty. */
INLINE ulong2 empty_bins(Crowd crowd, uint cell)
{
    ulong2 sum = 0;

    for (uint set = 0; set < bin_sets(); set++) {
        global ulong2 *bin = (global ulong2 *)bins_of(crowd, set) + cell;

        sum += *bin;
        if (bin->y != 0)
            *bin = 0;
    }
    return sum;
}

/* Turns the bins into mass and empties them. */
INLINE void collect_bins(Crowd crowd, Table grid, global double *mass, global double *rising)
{
    const Shape shape = crowd.shape;

    for (uint row = 0; row < shape.cells; row += shape.stride) {
        FOR_EACH_OF_TEAM (point, shape.points) {
            const ulong2 sum = empty_bins(crowd, row + point);

            mass[row + point] = rising[row + point] = 0;
            if (sum.y == 0)
                continue;

            const double share = (double)(long)sum.y / crowd.agents;
            const double mean = (long)sum.x / ((long)sum.y * crowd.fixed_unit);
            rising[row + point] =
                share * clamp_to_unit((mean - (grid[point] - grid[0])) / (grid[point + 1] - grid[point]));
            mass[row + point] = share - rising[row + point];
        }
        team_sync();
        FOR_EACH_OF_TEAM (point, shape.points - 1)
            mass[row + point + 1] += rising[row + point];
    }
    team_sync();
}
