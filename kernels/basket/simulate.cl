/* The one kernel. Each team takes tile after tile from a queue, so the memory in use follows from the number
 * of teams and stays in their caches. A work-item adds its paths to sums of its own, and the team adds those
 * in a fixed order in f64: a tile's totals do not depend on which team took it. */

/* A record is the index of a vector's first path, then its payoffs. */
INLINE global real *record_at(const Paths *paths, global real *kept, uint place)
{
    return &AT(kept, place * (paths->launch.instruments + 1)) + team_member();
}

/* A plain payoff is never negative, so in a book of those a path that paid nothing has no adjoint. */
INLINE bool record_paid(const Paths *paths, global const real *record)
{
    real paid = 0;

    for (uint number = 0; number < paths->launch.instruments; number++)
        paid += AT(record, 1 + number);
    return any_lane(paid != 0);
}

/* In script.cl, which only a book with scripts has. */
INLINE real settle_script(const Paths *paths, uint number, uint sweep, real1 seed, global real *sums,
                          mask *pulled);

/* Adds the payoffs to the sums, and to the record if there is one, and makes each sweep back. */
INLINE void settle_book(const Paths *paths, global real *record)
{
    const Launch launch = paths->launch;

    for (uint sweep = 0; sweep < max(launch.sweeps, 1U); sweep++) {
        global const real1 *seeds =
            TABLE(paths, real1, TABLE_SEEDS) + (paths->batch * launch.sweeps + sweep) * launch.instruments;
        global real *sums =
            launch.sweeps ? &AT(OWN(paths, sums), launch.slots.first_sweep + sweep * launch.slots.per_sweep)
                          : 0;
        mask pulled = 0;

        for (uint number = 0; number < launch.instruments; number++) {
            const real1 seed = sums ? seeds[number] : 0;
            const real payoff = SCRIPTS && TABLE(paths, Contract, TABLE_CONTRACTS)[number].script != NO_SCRIPT
                                    ? settle_script(paths, number, sweep, seed, sums, &pulled)
                                    : settle(paths, number, seed, sums, &pulled);

            if (sweep == 0)
                AT(OWN(paths, sums), number) += payoff;
            if (record)
                AT(record, 1 + number) = payoff;
        }
        if (sums && any_lane(pulled))
            sweep_back(paths, sweep, pulled, sums);
    }
}

/* One vector of paths. `place` is its place among what the first pass keeps. */
INLINE void run_paths(Paths *paths, global real *kept, uint place)
{
    const Launch launch = paths->launch;
    global real *record = launch.keep == KEEP_RECORDS ? record_at(paths, kept, place) : 0;

    if (record && launch.sweeps == 0) {
        *(global uint *)record = paths->first;
    } else if (record && launch.replays) {
        paths->first = *(global uint *)record;
        if (!launch.sweeps_unpaid && !record_paid(paths, record))
            return;
    }

    if (launch.keep == KEEP_TAPES)
        paths->tape = &AT(kept, (size_t)place * 2 * launch.steps * ASSETS) + team_member();
    if (launch.keep != KEEP_TAPES || !launch.replays)
        sweep_forward(paths, launch.sweeps > 0 || launch.keep == KEEP_TAPES);
    if (launch.keep == KEEP_TAPES && launch.sweeps > 0)
        recall_spots(paths);

    for (uint asset = 0; launch.tangents && asset < ASSETS; asset++)
        sweep_tangents(paths, asset);
    settle_book(paths, launch.sweeps == 0 ? record : 0);
}

INLINE global real1 *cell_sums_of(const Launch *launch, global real *team_memory, uint member)
{
    const uint each = launch->scratch.count - launch->scratch.cell_sums;

    return (global real1 *)(&AT(team_memory, launch->scratch.cell_sums) + (size_t)member * each);
}

INLINE global doubles *script_sums_of(const Launch *launch, global real *team_memory)
{
    return (global doubles *)&AT(team_memory, launch->scratch.script_sums);
}

INLINE double wide_lanes_sum(doubles value)
{
    double values[LANES];
    double sum = 0;

    store_lanes(value, values);
    for (uint lane = 0; lane < LANES; lane++)
        sum += values[lane];
    return sum;
}

INLINE void collect_script_sums(const Launch *launch, global doubles *all, global double *totals)
{
    for (uint slot = team_member(); slot < launch->slots.first_cell - launch->slots.first_script_sum;
         slot += WIDTH) {
        global doubles *sums = &AT(all, slot);
        doubles total = 0;

        for (uint member = 0; member < WIDTH; member++) {
            total += sums[member];
            sums[member] = 0;
        }
        totals[launch->slots.first_script_sum + slot] = wide_lanes_sum(total);
    }
}

/* Adds up the members' sums, and leaves them clear for the next tile. */
INLINE void collect(const Launch *launch, global real *team_memory, global double *totals)
{
    const Slots slots = launch->slots;

    if (SCRIPTS)
        collect_script_sums(launch, script_sums_of(launch, team_memory), totals);
    for (uint slot = team_member(); slot < slots.first_script_sum; slot += WIDTH) {
        global real *sums = &AT(team_memory, launch->scratch.sums + slot);
        double total = 0;

        for (uint member = 0; member < WIDTH; member++) {
            total += wide_lanes_sum(to_doubles(sums[member]));
            sums[member] = 0;
        }
        totals[slot] = total;
    }
    for (uint slot = team_member(); slot < slots.count - slots.first_cell; slot += WIDTH) {
        double total = 0;

        for (uint member = 0; member < WIDTH; member++) {
            total += cell_sums_of(launch, team_memory, member)[slot];
            cell_sums_of(launch, team_memory, member)[slot] = 0;
        }
        totals[slots.first_cell + slot] = total;
    }
}

INLINE uint take_tile(global uint *queue, local uint *ticket)
{
    if (team_member() == 0)
        *ticket = atomic_inc(queue);
    team_sync();
    return *ticket;
}

/* One work-item is LANES paths at a time. `queue` and `memory` start as zeros; `totals` is [tile][slot]. */
kernel void simulate(Launch launch, ulong seed, global const char *restrict tables,
                     global const Tile *restrict tiles, global uint *restrict queue,
                     global real *restrict memory, global real *restrict kept, global double *restrict totals,
                     global long *restrict script_tapes, global int *fault)
{
    local uint ticket;
    global real *team_memory = &AT(memory, get_group_id(0) * launch.scratch.count);
    global real *own = team_memory + team_member();
    Paths paths = {
        .launch = launch,
        .tables = tables,
        .seed = seed,
        .own = own,
        .tape = &AT(own, launch.scratch.tape),
        .cell_sums = cell_sums_of(&launch, team_memory, team_member()),
        .script_sums = script_sums_of(&launch, team_memory) + team_member(),
        .script_tapes = script_tapes,
        .fault = fault,
    };

    for (uint asset = 0; asset < ASSETS; asset++)
        note_spot(&paths, 0, 0, asset, 1);

    for (uint number = take_tile(queue, &ticket); number < launch.tiles; number = take_tile(queue, &ticket)) {
        const Tile tile = tiles[number];

        paths.batch = tile.batch;
        for (uint offset = team_member() * LANES; offset < tile.count; offset += WIDTH * LANES) {
            paths.first = tile.first + offset;
            paths.counts = only_where(to_mask(offset + lane_numbers() < tile.count), 1);
            run_paths(&paths, kept, tile.first_kept + offset / (WIDTH * LANES));
        }
        team_sync();
        collect(&launch, team_memory, totals + (size_t)number * launch.slots.count);
    }
}
