/* How agents are stored and counted.
 *
 * An agent is its wealth, of type Wealth (double, or float for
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

typedef struct Agents {
    Shape shape;
    uint count;
    uint bin_sets;
    ulong seed;
    Locator locator;
    double fixed_unit; /* a unit of wealth, in a bin */
    Table buckets;     /* the locator's entries, which are integers */
    global Wealth *wealth;
    global uint *slots;
    global ulong *bins;
} Agents;

/* `stored` has the agents' wealth, slots and bins. */
INLINE Agents agents_of(Simulation simulation, global uchar *stored)
{
    global const Setting *setting = simulation.setting;
    const double top = simulation.households.grid[simulation.shape.points - 1];
    const Agents agents = {simulation.shape,
                           setting->agents,
                           setting->bin_sets,
                           setting->seed,
                           setting->locator,
                           (1L << (30 + clz(setting->agents))) / top,
                           (Table)((global const uchar *)setting + setting->buckets_at),
                           (global Wealth *)stored,
                           (global uint *)(stored + setting->slots_at),
                           (global ulong *)(stored + setting->bins_at)};

    return agents;
}

INLINE uint stored_at(uint agent)
{
    return agent / BLOCK * BLOCK + agent % 4 * LANES + agent / 4 % LANES;
}

/* A team of one has a set of bins of its own. Larger teams all share one. */
INLINE global ulong *bins_of(Agents agents, uint set)
{
    return agents.bins + (size_t)set * 2 * agents.shape.cells;
}

/* A block of agents that have moved, and what each is yet to add to its bin. */
typedef struct Arrivals {
    uint slots[BLOCK] ALIGNED;
    ulong2 tallies[BLOCK];
} Arrivals;

typedef struct LocalBin {
    uint low;
    uint high;
    uint count;
} LocalBin;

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

#if TEAM > 1

/* A crowd at the borrowing limit would queue for one global bin. So a team counts the poorest points of each
 * row in local memory first, in 32-bit words, whose atomics are the fast ones. */
#define LOCAL_BINS 2048

INLINE uint local_points(Agents agents)
{
    return min(LOCAL_BINS / agents.shape.incomes, agents.shape.stride);
}

INLINE void add_to_bin(Agents agents, uint cell, ulong wealth, ulong count)
{
    atom_add(agents.bins + 2 * cell, wealth);
    atom_add(agents.bins + 2 * cell + 1, count);
}

INLINE void open_bins(Agents agents, local LocalBin *bins)
{
    const LocalBin empty = {0, 0, 0};

    FOR_EACH_OF_TEAM (bin, agents.shape.incomes * local_points(agents))
        bins[bin] = empty;
    team_sync();
}

INLINE void count_agents(Agents agents, local LocalBin *bins, const Arrivals *arrivals, size_t first)
{
    const uint cell = arrivals->slots[first] / 2;
    const ulong wealth = arrivals->tallies[first].x;

    if (cell % agents.shape.stride >= local_points(agents)) {
        add_to_bin(agents, cell, wealth, 1);
        return;
    }

    local LocalBin *bin =
        bins + cell / agents.shape.stride * local_points(agents) + cell % agents.shape.stride;
    const uint carry = atomic_add(&bin->low, (uint)wealth) > ~(uint)wealth;
    atomic_add(&bin->high, (uint)(wealth >> 32) + carry);
    atomic_inc(&bin->count);
}

INLINE void close_bins(Agents agents, local const LocalBin *bins)
{
    team_sync();
    FOR_EACH_OF_TEAM (bin, agents.shape.incomes * local_points(agents)) {
        if (bins[bin].count > 0)
            add_to_bin(agents, bin / local_points(agents) * agents.shape.stride + bin % local_points(agents),
                       upsample(bins[bin].high, bins[bin].low), bins[bin].count);
    }
}

#else

#define LOCAL_BINS 1
#define open_bins(agents, bins)
#define close_bins(agents, bins)

/* Counts one lane's worth of them, in the team's own set of bins. */
INLINE void count_agents(Agents agents, local LocalBin *unused, const Arrivals *arrivals, size_t first)
{
    global ulong *bins = bins_of(agents, get_group_id(0));

#pragma unroll
    for (size_t lane = 0; lane < LANES; lane++)
        *(global ulong2 *)(bins + arrivals->slots[first + lane]) += arrivals->tallies[first + lane];
}

#endif

INLINE ulongs wealth_bits(Locator locator, real wealth)
{
    return WIDE(as_ulong)(bounded(wealth, as_double(locator.lowest), as_double(locator.highest))) -
           locator.lowest;
}

/* Finds the slots of a block whose wealth is stored. `rows` has the slot at which each agent's row starts. */
INLINE void arrive(Agents agents, uint first, const uint *rows, Arrivals *arrivals)
{
    ulong bits[BLOCK] ALIGNED;
    uint buckets[BLOCK] ALIGNED;

    FOR_EACH_IN_BLOCK (i) {
        const real wealth = to_doubles(load_lanes(agents.wealth + first + i));

        store_lanes(wealth_bits(agents.locator, wealth), bits + i);
        store_lanes(to_uints(load_lanes(bits + i) >> agents.locator.shift), buckets + i);
        store_tallies(to_ulongs(wealth * agents.fixed_unit + 0.5), arrivals->tallies + i);
    }
    FOR_EACH_IN_BLOCK (i) {
        const ulongs entry = WIDE(as_ulong)(pairs_at(agents.buckets, buckets + i).left);
        uints slots =
            load_lanes(rows + i) + 2 * to_uints((entry + load_lanes(bits + i)) >> agents.locator.shift);

        if (first + BLOCK > agents.count)
            slots = first + (uint)i / LANES + 4 * lane_numbers() < agents.count
                        ? slots
                        : (uints)(2 * (agents.shape.cells - 1));
        store_lanes(slots, arrivals->slots + i);
        store_lanes(slots, agents.slots + first + i);
    }
}

/* The total of a cell's bins, which are left empty. */
INLINE ulong2 empty_bins(Agents agents, uint cell)
{
    ulong2 sum = 0;

    for (uint set = 0; set < agents.bin_sets; set++) {
        global ulong2 *bin = (global ulong2 *)bins_of(agents, set) + cell;

        sum += *bin;
        if (bin->y != 0)
            *bin = 0;
    }
    return sum;
}

/* Turns the bins into mass and empties them. */
INLINE void collect_bins(Agents agents, Table grid, global double *mass, global double *rising)
{
    const Shape shape = agents.shape;

    for (uint row = 0; row < shape.cells; row += shape.stride) {
        FOR_EACH_OF_TEAM (point, shape.points) {
            const ulong2 sum = empty_bins(agents, row + point);

            mass[row + point] = rising[row + point] = 0;
            if (sum.y == 0)
                continue;

            const double share = (double)(long)sum.y / agents.count;
            const double mean = (long)sum.x / ((long)sum.y * agents.fixed_unit);
            rising[row + point] =
                share * clamp_to_unit((mean - grid[point]) / (grid[point + 1] - grid[point]));
            mass[row + point] = share - rising[row + point];
        }
        team_sync();
        FOR_EACH_OF_TEAM (point, shape.points - 1)
            mass[row + point + 1] += rising[row + point];
    }
    team_sync();
}
