/* The tiles go to the device in launches, each short enough to keep the worker answering. Their totals come
 * back in order. */
#include "jobs/basket/device/engine.h"

#include "base/clock.h"
#include "jobs/basket/device/footprint.h"
#include "jobs/basket/device/program.h"
#include "jobs/basket/device/tables.h"
#include "jobs/basket/device/totals.h"
#include "kernels/program/launch.h"

enum {
    MOST_WIDTH = 128, /* the smallest round fills it */
    TEAMS_A_GPU_UNIT = 4,
    ROUND_TILES = 1024, /* of MOST_WIDTH items each, fill the largest GPU */
    LAUNCH_WORK_A_TEAM = 1 << 25,
    LAUNCH_TOTALS_BYTES = 1 << 20, /* for each team */
    FEW_TEAMS = 8, /* fewer still have the totals of this many, since a launch ends with some teams idle */
    LEAST_TAPE_CELLS = 256,
    LAUNCH_KEPT_BYTES = 256 << 20,
};

typedef struct Engine {
    const Simulation *simulation;
    const Setup *setup;
    Device *device;
    Program *program;
    Launch launch;
    uint lanes;
    uint width;
    size_t teams;
    size_t most_tiles; /* in a launch */
    Buffer *tables;
    Buffer *memory;
    Buffer *totals;
    Buffer *script_tapes;
    Buffer *fault;
} Engine;

static uint64_t room_on(const DeviceInfo *info)
{
    return MIN(info->max_buffer_bytes, info->memory_bytes / 4);
}

static uint64_t team_bytes(const Engine *engine, Mode mode)
{
    return basket_real_bytes(engine->setup) * engine->lanes * engine->width *
           basket_scratch(engine->setup, mode, engine->lanes).count;
}

/* A team's shape decides the order of the sums, so it is the same for every pass of a job. */
static void shape_teams(Engine *engine)
{
    const DeviceInfo *info = device_info(engine->device);
    const Setup *setup = engine->setup;
    const uint most_paths = MIN(basket_tile_paths(setup), setup->batch_paths);

    /* A step is one long chain of dependent operations, so a CPU gains from two vectors at a time. */
    engine->lanes = info->lanes > 1 ? MIN(2 * info->lanes, MOST_LANES) : info->lanes;
    engine->width = MIN(info->team, MOST_WIDTH);
    while (engine->width > 1 && (engine->width >= 2 * most_paths ||
                                 team_bytes(engine, basket_full_mode(setup)) > room_on(info) / 4))
        engine->width /= 2;
}

static void count_teams(Engine *engine, size_t tiles)
{
    const DeviceInfo *info = device_info(engine->device);
    const Mode mode = basket_full_mode(engine->setup);
    const size_t wanted = (size_t)info->compute_units * (info->is_wide ? TEAMS_A_GPU_UNIT : 1);
    const size_t tiles_each =
        1 + LAUNCH_TOTALS_BYTES / sizeof(double) / basket_slots(engine->setup, mode).count;

    engine->teams = CLAMP(room_on(info) / team_bytes(engine, mode), 1, MIN(wanted, tiles));
    engine->most_tiles = MIN(tiles, MAX(engine->teams, FEW_TEAMS) * tiles_each);
}

static void launch(Engine *engine, const Tile *tiles, uint count, const Buffer *kept)
{
    const Grid grid = {engine->teams * engine->width, engine->width};
    Buffer *listed = device_buffer_from(engine->device, tiles, count * sizeof *tiles);
    Buffer *queue = device_buffer(engine->device, sizeof(uint));

    engine->launch.tiles = count;
    LAUNCH(engine->device, engine->program, "simulate", grid, arg_record(&engine->launch, sizeof(Launch)),
           arg_u64(engine->setup->seed), arg_buffer(engine->tables), arg_buffer(listed), arg_buffer(queue),
           arg_buffer(engine->memory), arg_buffer(kept), arg_buffer(engine->totals),
           arg_buffer(engine->script_tapes), arg_buffer(engine->fault));
    device_release(engine->device, listed);
    device_release(engine->device, queue);
}

static uint64_t script_tape_bytes(const Engine *engine, uint64_t cells)
{
    return cells * sizeof(long) * engine->width * engine->teams;
}

/* A statement pushes at most a few vectors, and most push none. */
static uint64_t first_tape_cells(const Engine *engine)
{
    return engine->setup->has_scripts && engine->simulation->mode.sweeps
               ? (uint64_t)engine->lanes * (LEAST_TAPE_CELLS + engine->setup->longest_script)
               : 0;
}

static void lay_script_tapes(Engine *engine, uint64_t cells)
{
    while (engine->teams > 1 && script_tape_bytes(engine, cells) > room_on(device_info(engine->device)))
        engine->teams /= 2;
    device_release(engine->device, engine->script_tapes);
    device_release(engine->device, engine->fault);
    engine->launch.tape_cells = (uint)cells;
    engine->script_tapes = cells > 0 ? device_buffer(engine->device, script_tape_bytes(engine, cells)) : NULL;
    engine->fault = engine->setup->has_scripts ? device_buffer(engine->device, sizeof(SectionFault)) : NULL;
}

static void fill_device(Engine *engine)
{
    const Setup *setup = engine->setup;
    const Mode mode = engine->simulation->mode;
    Device *device = engine->device;

    engine->launch = (Launch){
        .steps = setup->steps,
        .instruments = setup->instruments,
        .sweeps = mode.sweeps,
        .sobol = setup->sobol,
        .antithetic = setup->antithetic,
        .tangents = mode.tangents,
        .events = setup->events,
        .sweeps_unpaid = setup->has_jumps || basket_discounts_on_device(setup),
        .keep = mode.keep,
        .slots = basket_slots(setup, mode),
        .scratch = basket_scratch(setup, mode, engine->lanes),
    };

    g_autoptr(GByteArray) tables = basket_pack_tables(engine->simulation, &engine->launch);
    engine->tables = device_buffer_from(device, tables->data, tables->len);
    lay_script_tapes(engine, first_tape_cells(engine));
    engine->memory = device_buffer(device, engine->teams * team_bytes(engine, mode));
    engine->totals = device_buffer(device, engine->most_tiles * engine->launch.slots.count * sizeof(double));
}

static void engine_clear(Engine *engine)
{
    Buffer *buffers[] = {engine->tables, engine->memory, engine->totals, engine->script_tapes, engine->fault};

    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(engine->device, buffers[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Engine, engine_clear)

/* Where teams have many items, tiles start at one path an item, and grow only once a round has plenty. */
static uint tile_paths(const Engine *engine, const PathRange *range)
{
    const uint most = basket_tile_paths(engine->setup);
    uint paths = engine->width > 1 ? MAX(engine->width * engine->lanes, MOST_LANES) : most;

    while (paths < most && 2 * paths <= range->first / (ROUND_TILES / BATCHES))
        paths *= 2;
    return MIN(paths, most);
}

static GArray *cut_tiles(const Engine *engine)
{
    const Simulation *simulation = engine->simulation;
    GArray *tiles = g_array_new(FALSE, FALSE, sizeof(Tile));

    for (const PathRange *range = simulation->ranges; range < simulation->ranges + simulation->count;
         range++) {
        const uint most = tile_paths(engine, range);

        for (uint done = 0; done < range->count; done += most) {
            const Tile tile = {range->batch, range->first + done, .count = MIN(most, range->count - done)};
            g_array_append_val(tiles, tile);
        }
    }
    return tiles;
}

/* The tiles of one launch. */
typedef struct Tiles {
    Tile *first;
    uint count;
    uint64_t kept_bytes;
} Tiles;

static Tiles take_tiles(const Engine *engine, Tile *first, size_t left)
{
    const uint at_once = engine->lanes * engine->width;
    const uint64_t most_paths = engine->teams * LAUNCH_WORK_A_TEAM / basket_path_work(engine->setup);
    const uint64_t most_kept = MIN(LAUNCH_KEPT_BYTES, device_info(engine->device)->max_buffer_bytes);
    Tiles tiles = {.first = first};
    uint records = 0;

    for (; tiles.count < MIN(left, engine->most_tiles); tiles.count++) {
        const uint with_next = records + (first[tiles.count].count + at_once - 1) / at_once;
        const uint64_t paths = (uint64_t)with_next * at_once;
        const uint64_t kept_bytes = engine->launch.keep ? basket_kept_bytes(engine->setup, paths) : 0;
        const bool is_long = paths > most_paths && tiles.count % engine->teams == 0;

        if (tiles.count > 0 && (is_long || kept_bytes > most_kept))
            break;
        first[tiles.count].first_kept = records;
        records = with_next;
        tiles.kept_bytes = kept_bytes;
    }
    return tiles;
}

static Digest kept_key(const Engine *engine, Tiles tiles)
{
    const Arrays *plan = engine->simulation->market->model->plan;
    struct sha256_ctx hash;

    sha256_init(&hash);
    for (size_t i = 0; i < arrays_length(plan); i++)
        sha256_update(&hash, sizeof(Digest), (const uint8_t *)array_digest(arrays_at(plan, i)));
    sha256_update(&hash, tiles.count * sizeof(Tile), (const uint8_t *)tiles.first);
    return digest_finish(&hash);
}

/* What `plain` and `checkpoint` keep stays on the device between their passes. A second pass that does not
 * find it, on another device or after a restart, draws its paths again and gets the same bits. */
static void launch_keeping(Engine *engine, Tiles tiles, Cost *cost)
{
    const Digest key = kept_key(engine, tiles);
    bool is_missing;
    Buffer *kept = device_resident(engine->device, &key, tiles.kept_bytes, &is_missing);

    engine->launch.replays = engine->launch.sweeps > 0 && !is_missing;
    launch(engine, tiles.first, tiles.count, kept);
    if (engine->launch.sweeps == 0)
        cost->kept_bytes += tiles.kept_bytes;
    else
        device_forget(engine->device, kept);
}

static void add_totals(const Engine *engine, Tiles tiles, const double *read, Totals *totals)
{
    for (size_t tile = 0; tile < tiles.count; tile++)
        basket_totals_add(totals, &tiles.first[tile], &read[tile * engine->launch.slots.count]);
}

static void launch_tiles(Engine *engine, Tiles tiles, Cost *cost)
{
    if (engine->launch.keep)
        launch_keeping(engine, tiles, cost);
    else
        launch(engine, tiles.first, tiles.count, NULL);
}

/* Waits for a launch with scripts, and runs it again if a tape was too short. */
static bool await_scripts(Engine *engine, Tiles tiles, Cost *cost, Error *err)
{
    SectionFault fault;

    while (device_read(engine->device, engine->fault, 0, &fault, sizeof fault, err)) {
        const uint64_t cells = 4 * (uint64_t)engine->launch.tape_cells;

        if (fault.number == NO_FAULT)
            return true;
        if (fault.number != TAPE_FULL)
            return scripts_fail(engine->simulation->scripts, (uint)fault.section, fault.number,
                                (Value[]){integer_value(fault.shown[0]), integer_value(fault.shown[1])}, err);
        if (cells * sizeof(long) * engine->width > MIN(room_on(device_info(engine->device)), 1 << 30))
            return fail(
                err, ERROR_FAILED,
                "the script of instrument %ld runs too long on one path for its adjoint to fit in memory; "
                "shorten its loops, or set adjoint to \"none\"",
                fault.section);
        lay_script_tapes(engine, cells);
        launch_tiles(engine, tiles, cost);
    }
    return false;
}

/* The host adds up one launch while the device runs the next. */
static bool run_tiles(Engine *engine, GArray *all, Sink *out, double *figures, Cost *cost, Error *err)
{
    const size_t slots = engine->launch.slots.count;
    g_autofree double *read = g_new(double, engine->most_tiles *slots);
    g_autoptr(Totals) totals = basket_totals_new(engine->simulation, &engine->launch, figures);
    Tiles finished = {0};

    for (size_t done = 0; done < all->len; done += finished.count) {
        const Tiles tiles = take_tiles(engine, &g_array_index(all, Tile, done), all->len - done);

        launch_tiles(engine, tiles, cost);
        add_totals(engine, finished, read, totals);
        if (engine->fault && !await_scripts(engine, tiles, cost, err))
            return false;
        if (!device_read(engine->device, engine->totals, 0, read, sizeof *read * tiles.count * slots, err) ||
            !sink_heartbeat(out, err))
            return false;
        finished = tiles;
    }
    add_totals(engine, finished, read, totals);
    return true;
}

/* A new program gets an empty launch, so that its compiling is over before the clock starts. */
bool basket_simulate(const Simulation *simulation, Device *device, Sink *out, double *figures, Cost *cost,
                     Error *err)
{
    g_auto(Engine) engine = {
        .simulation = simulation, .setup = simulation->market->model->setup, .device = device};

    shape_teams(&engine);
    g_autoptr(GArray) tiles = cut_tiles(&engine);
    count_teams(&engine, tiles->len);
    engine.program = basket_program(simulation, device, engine.lanes, engine.width);
    fill_device(&engine);
    if (program_is_new(engine.program)) {
        launch(&engine, NULL, 0, NULL);
        if (!device_finish(device, err))
            return false;
    }

    const double start = clock_seconds();
    const uint tape = simulation->mode.sweeps ? engine.launch.scratch.sums - engine.launch.scratch.tape : 0;
    *cost = (Cost){.tape_bytes =
                       basket_real_bytes(engine.setup) * tape * engine.lanes * engine.width * engine.teams};
    if (!run_tiles(&engine, tiles, out, figures, cost, err))
        return false;
    cost->seconds = clock_seconds() - start;
    return true;
}
