/* How agents are stored and counted.
 *
 * An agent is its wealth, of type Wealth (double, or float for f32), and its slot, which is twice its cell of
 * a table. Each cell has a bin of two words: the sum of its agents' wealth in fixed point, and their number.
 * Integer sums do not depend on order, so teams may share the agents in any way.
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

/* Lookups go an agent at a time. On a CPU this stays a loop, whose indices come from memory: taking them out
 * of vectors costs more than the lookups do. */
#define FOR_EACH_AGENT(i) _Pragma("unroll 4") for (size_t i = 0; i < BLOCK; i++)

typedef struct Agents {
    Shape shape;
    uint count;
    uint bin_sets;
    ulong seed;
    Locator locator;
    double fixed_unit; /* a unit of wealth, in a bin */
    global const ulong *buckets;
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
                           (1L << min(30 + clz(setting->agents), 50U)) / top,
                           (global const ulong *)((global const uchar *)setting + setting->buckets_at),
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

/* A block of agents on their way to their bins. */
typedef struct Arrivals {
    uint rows[BLOCK] ALIGNED;     /* the slot at which each one's row starts */
    ulong bits[BLOCK] ALIGNED;    /* of its wealth, for the locator */
    ulong amounts[BLOCK] ALIGNED; /* its wealth in fixed point */
} Arrivals;

typedef struct LocalBin {
    uint low;
    uint high;
    uint count;
} LocalBin;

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

INLINE void count_agent(Agents agents, local LocalBin *bins, uint slot, ulong wealth)
{
    const uint cell = slot / 2;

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

/* In the team's own set of bins. */
INLINE void count_agent(Agents agents, local LocalBin *unused, uint slot, ulong wealth)
{
    *(global ulong2 *)(bins_of(agents, get_group_id(0)) + slot) += (ulong2)(wealth, 1);
}

#endif

/* Of a number from 0 to 2^51. Most processors would convert it a lane at a time. */
INLINE ulongs nearest_integer(real value)
{
    return WIDE(as_ulong)(value + 0x1p52) - as_ulong(0x1p52);
}

/* Gives the lane of agents from `i` of the block at `first` their new wealth. */
INLINE void set_wealth(Agents agents, uint first, size_t i, real exact, Arrivals *arrivals)
{
    const Locator locator = agents.locator;
    const real wealth = to_doubles(to_wealth(exact));

    store_lanes(to_wealth(exact), agents.wealth + first + i);
    store_lanes(WIDE(as_ulong)(bounded(wealth, as_double(locator.lowest), as_double(locator.highest))) -
                    locator.lowest,
                arrivals->bits + i);
    store_lanes(nearest_integer(wealth * agents.fixed_unit), arrivals->amounts + i);
}

/* Sends those past the last agent to the spare cell. */
INLINE void set_aside_excess(Agents agents, uint first, Arrivals *arrivals)
{
    FOR_EACH_AGENT (i) {
        if (first + i / LANES + i % LANES * 4 >= agents.count) {
            arrivals->rows[i] = 2 * (agents.shape.cells - 1);
            arrivals->bits[i] = 0;
        }
    }
}

/* Finds the slots of a block whose wealth is set, and counts it. */
INLINE void arrive(Agents agents, uint first, Arrivals *arrivals, local LocalBin *bins)
{
    const ulong shift = agents.locator.shift;

    if (first + BLOCK > agents.count)
        set_aside_excess(agents, first, arrivals);
    FOR_EACH_AGENT (i) {
        const ulong bits = arrivals->bits[i];
        const uint slot = arrivals->rows[i] + 2 * (uint)((agents.buckets[bits >> shift] + bits) >> shift);

        agents.slots[first + i] = slot;
        count_agent(agents, bins, slot, arrivals->amounts[i]);
    }
}

INLINE void empty_bins(Agents agents, Market market)
{
    for (uint set = 0; set < agents.bin_sets; set++) {
        FOR_EACH_OF_TEAM (i, market.end - market.first)
            ((global ulong2 *)bins_of(agents, set))[market.first + i] = 0;
    }
}

/* The mass of a cell's agents, split between its left point and its right so as to keep their mean. */
INLINE double2 split_bins(Agents agents, Table grid, uint cell)
{
    const uint point = cell % agents.shape.stride;
    ulong2 sum = 0;

    for (uint set = 0; set < agents.bin_sets; set++)
        sum += ((global const ulong2 *)bins_of(agents, set))[cell];
    if (sum.y == 0 || point >= agents.shape.points)
        return 0;

    const double share = (double)(long)sum.y / agents.count;
    const double mean = (long)sum.x / ((long)sum.y * agents.fixed_unit);
    const double rising = share * clamp_to_unit((mean - grid[point]) / (grid[point + 1] - grid[point]));
    return (double2)(share - rising, rising);
}

/* Turns the bins of a team's cells into mass. The last cell of a row has none to pass to the next. Inlined,
 * it gives the wrong mass under PoCL 7.1. */
APART void collect_bins(Simulation simulation, Agents agents, Market market)
{
    Table grid = simulation.households.grid;
    global double *mass = simulation.mass + market.first;
    global double *rising = simulation.spare + market.first;

    FOR_EACH_OF_TEAM (i, market.end - market.first) {
        const double2 split = split_bins(agents, grid, market.first + i);

        mass[i] = split.x;
        rising[i] = split.y;
    }
    team_sync();
    FOR_EACH_OF_TEAM (i, market.end - market.first - 1)
        mass[i + 1] += rising[i];
    if (team_member() == 0 && market.first > 0)
        mass[0] += split_bins(agents, grid, market.first - 1).y;
    team_sync();
}
