/* What the functions that the compiler writes for payoff scripts call. They follow this file.
 *
 * A script sweeps its own tape back from a seed of 1. What reaches its inputs is summed as it is, and what
 * reaches the spots and discounts is scaled by the instrument's seed. */

/* One trade on the paths in hand. It is a copy, so that a function that is not inlined pins nothing else. */
typedef REREAD struct Script {
    uint number;
    uint dates;
    ScriptTerms terms;
    real1 seed;
    real counts;
    mask pulled;
    uint first_path;
    global const uint *events; /* [date] */
    global const uint *event_ends;
    global const real1 *times;
    global const real1 *discounts;
    global const real1 *steepness;
    global long *heap;
    global const int *origins;
    global const real *spots;
    global real *spot_adjoints;
    global const real *tangents; /* NULL if there are none */
    global real *tangent_sums;
    global real *discount_sums;
    Adjoints adjoints;
    Tape tape;
    global SectionFault *fault;
} Script;

/* The names that the statements of any section use. */
#define OPEN_SCRIPT(path, most_turns)                                                          \
    const SectionLaunch launch = {                                                             \
        .section = path->number, .arguments = path->terms.arguments, .max_turns = most_turns}; \
    global long *const heap = path->heap;                                                      \
    global const int *const origins = path->origins;                                           \
    global SectionFault *const fault = path->fault;                                            \
    const Adjoints adjoints = path->adjoints;                                                  \
    const longs positions = to_longs(path->first_path + lane_numbers());                       \
    const longs present = to_longs(path->counts != 0);                                         \
    const long tick = 0;                                                                       \
    Tape tape = path->tape;                                                                    \
    longs live = present;                                                                      \
    Turns turns = {0};                                                                         \
    real paid = 0;

INLINE long path_dates(const Script *path)
{
    return path->dates;
}

INLINE long path_assets(const Script *path)
{
    return ASSETS;
}

INLINE real1 path_time(const Script *path, long date)
{
    return path->times[path->event_ends[path->events[date]]];
}

INLINE real1 path_discount(const Script *path, long date)
{
    return path->discounts[path->event_ends[path->events[date]]];
}

INLINE real1 path_steepness(const Script *path, long turn, long step)
{
    return path->steepness[step * path->terms.turns + min(turn, (long)path->terms.turns - 1)];
}

/* From a place in the script's own [date][asset]. */
INLINE uint spot_index(const Script *path, uint place)
{
    return path->events[place / ASSETS] * ASSETS + place % ASSETS;
}

INLINE real path_spot(const Script *path, long place)
{
    return AT(path->spots, spot_index(path, place));
}

INLINE void credit_path_spot(Script *path, long place, real adjoint)
{
    const uint index = spot_index(path, place);

    AT(path->spot_adjoints, index) += path->seed * adjoint;
    path->pulled |= adjoint != 0;
    for (uint tangent = 0; path->tangents && tangent < TANGENTS; tangent++)
        AT(path->tangent_sums, index % ASSETS * TANGENTS + tangent) +=
            adjoint * AT(path->tangents, index * TANGENTS + tangent);
}

INLINE void credit_path_discount(Script *path, long date, real adjoint)
{
    AT(path->discount_sums, path->event_ends[path->events[date]]) +=
        path->seed * path_discount(path, date) * adjoint;
}

/* Where lanes differ in an index, each distinct one is taken in turn, as `at`, for the lanes `here`. */
#define FOR_EACH_INDEX(indexes, statement)                        \
    long listed[LANES];                                           \
    long waiting[LANES];                                          \
    store_lanes(indexes, listed);                                 \
    store_lanes((longs)1, waiting);                               \
    _Pragma("nounroll") for (uint lane = 0; lane < LANES; lane++) \
    {                                                             \
        const long at = listed[lane];                             \
        const longs here = indexes == at;                         \
        if (waiting[lane]) {                                      \
            statement;                                            \
            store_lanes(here ? 0 : load_lanes(waiting), waiting); \
        }                                                         \
    }

APART real path_time_lanes(const Script *path, longs dates)
{
    real times = 0;
    FOR_EACH_INDEX(dates, times = real_where(here, path_time(path, at), times))
    return times;
}

APART real path_discount_lanes(const Script *path, longs dates)
{
    real discounts = 0;
    FOR_EACH_INDEX(dates, discounts = real_where(here, path_discount(path, at), discounts))
    return discounts;
}

APART real path_spot_lanes(const Script *path, longs places)
{
    real spots = 0;
    FOR_EACH_INDEX(places, spots = real_where(here, path_spot(path, at), spots))
    return spots;
}

INLINE real path_steepness_lanes(const Script *path, longs turns, long step)
{
    return gather(path->steepness + step * path->terms.turns,
                  to_ints(min(turns, (long)path->terms.turns - 1)));
}

APART void credit_path_spot_lanes(Script *path, longs places, real adjoint){
    FOR_EACH_INDEX(places, credit_path_spot(path, at, real_where(here, adjoint, 0)))}

APART void credit_path_discount_lanes(Script *path, longs dates, real adjoint){
    FOR_EACH_INDEX(dates, credit_path_discount(path, at, real_where(here, adjoint, 0)))}

/* The compiler writes it, last. */
INLINE real run_script(uint script, Script *path);

INLINE Tape own_tape(const Paths *paths)
{
    const SectionLaunch shape = {.strands = get_global_size(0), .tape_cells = paths->launch.tape_cells};

    return tape_of(paths->script_tapes, shape, get_global_id(0));
}

/* As settle(), but the payments are discounted. */
INLINE real settle_script(const Paths *paths, uint number, uint sweep, real1 seed, global real *sums,
                          mask *pulled)
{
    const Slots slots = paths->launch.slots;
    const Contract contract = TABLE(paths, Contract, TABLE_CONTRACTS)[number];
    const ScriptTerms terms = TABLE(paths, ScriptTerms, TABLE_SCRIPTS)[number];
    const size_t first_sum = sweep * slots.script_sums_per_sweep + terms.first_sum;
    Script path = {
        .number = number,
        .dates = contract.fixings,
        .terms = terms,
        .seed = seed,
        .counts = paths->counts,
        .first_path = paths->first,
        .events = TABLE(paths, uint, TABLE_OBSERVATIONS) + contract.first_fixing,
        .event_ends = TABLE(paths, uint, TABLE_EVENT_ENDS),
        .times = TABLE(paths, real1, TABLE_TIMES),
        .discounts = TABLE(paths, real1, TABLE_DISCOUNTS),
        .steepness = TABLE(paths, real1, TABLE_STEEPNESS) + terms.first_steepness,
        .heap = (global long *)TABLE(paths, long, TABLE_HEAPS) + terms.first_cell,
        .origins = TABLE(paths, int, TABLE_ORIGINS) + terms.first_cell,
        .spots = OWN(paths, spots),
        .spot_adjoints = OWN(paths, spot_adjoints),
        .tangents = paths->launch.tangents ? OWN(paths, tangents) : 0,
        .tangent_sums = &AT(OWN(paths, sums), slots.tangents + number * ASSETS * TANGENTS),
        .discount_sums = sums ? &AT(sums, slots.discounts) : 0,
        .adjoints = {(global double *)&AT(paths->script_sums, first_sum), WIDTH * LANES},
        .tape = own_tape(paths),
        .fault = paths->fault,
    };

    if (has_failed(path.fault))
        return 0;

    const real paid = run_script(contract.script, &path);
    *pulled |= path.pulled;
    return paid;
}
