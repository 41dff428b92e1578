/* The tiles of an order go to the device in waves, each short enough to keep the worker answering. Their
 * totals come back in order, and are added up piece by piece. */
#include "jobs/basket/device/engine.h"

#include "base/clock.h"
#include "jobs/basket/device/tables.h"
#include "jobs/basket/device/tallies.h"

enum {
    MOST_WIDTH = 128, /* the smallest round fills it */
    TEAMS_A_GPU_UNIT = 4,
    ROUND_TILES = 1024, /* of MOST_WIDTH items each, fill the largest GPU */
    WAVE_WORK_A_TEAM = 1 << 25,
    WAVE_TOTALS_BYTES = 1 << 20, /* for each team */
    FEW_TEAMS = 8, /* fewer still have the totals of this many, since a wave ends with some teams idle */
    WAVE_KEPT_BYTES = 256 << 20,
};

typedef struct Engine {
    const Order *order;
    const Setup *setup;
    Device *device;
    Program *program;
    Launch launch;
    uint lanes;
    uint width;
    size_t teams;
    size_t most_tiles; /* in a wave */
    Buffer *tables;
    Buffer *memory;
    Buffer *totals;
} Engine;

static uint64_t room_on(const DeviceInfo *info)
{
    return MIN(info->max_buffer_bytes, info->memory_bytes / 4);
}

static uint64_t team_bytes(const Engine *engine, Duty duty)
{
    return basket_real_bytes(engine->setup) * engine->lanes * engine->width *
           basket_scratch(engine->setup, duty, engine->lanes).count;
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
                                 team_bytes(engine, basket_full_duty(setup)) > room_on(info) / 4))
        engine->width /= 2;
}

static void count_teams(Engine *engine, size_t tiles)
{
    const DeviceInfo *info = device_info(engine->device);
    const Duty duty = basket_full_duty(engine->setup);
    const size_t wanted = (size_t)info->compute_units * (info->is_gpu ? TEAMS_A_GPU_UNIT : 1);
    const size_t tiles_each =
        1 + WAVE_TOTALS_BYTES / sizeof(double) / basket_slots(engine->setup, duty).count;

    engine->teams = CLAMP(room_on(info) / team_bytes(engine, duty), 1, MIN(wanted, tiles));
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
           arg_buffer(engine->memory), arg_buffer(kept), arg_buffer(engine->totals));
    device_release(engine->device, listed);
    device_release(engine->device, queue);
}

static Program *build_program(const Engine *engine)
{
    static const char *const files[] = {
        "kernels/basket/layout.h",    "kernels/basket/paths.cl",
        "kernels/basket/draws.cl",    "kernels/basket/volatility.cl",
        "kernels/basket/scheme.cl",   "kernels/basket/payoff.cl",
        "kernels/basket/simulate.cl", NULL,
    };
    const Setup *setup = engine->setup;
    g_autofree char *defines = g_strdup_printf("#define ASSETS %u\n#define POWERS %u\n#define WIDTH %u",
                                               setup->assets, setup->powers, engine->width);
    const ProgramSource source = {
        .files = files, .defines = defines, .single = setup->single, .lanes = engine->lanes};

    return device_program(engine->device, &source);
}

static void fill_device(Engine *engine)
{
    const Setup *setup = engine->setup;
    const Duty duty = engine->order->duty;
    Device *device = engine->device;

    engine->launch = (Launch){
        .steps = setup->steps,
        .instruments = setup->instruments,
        .sweeps = duty.sweeps,
        .sobol = setup->sobol,
        .antithetic = setup->antithetic,
        .tangents = duty.tangents,
        .keep = duty.keep,
        .slots = basket_slots(setup, duty),
        .scratch = basket_scratch(setup, duty, engine->lanes),
    };

    g_autoptr(GByteArray) tables =
        basket_pack_tables(engine->order->market, engine->order->seeds, &engine->launch);
    engine->tables = device_buffer_from(device, tables->data, tables->len);
    engine->memory = device_buffer(device, engine->teams * team_bytes(engine, duty));
    engine->totals = device_buffer(device, engine->most_tiles * engine->launch.slots.count * sizeof(double));
}

static void engine_clear(Engine *engine)
{
    Buffer *buffers[] = {engine->tables, engine->memory, engine->totals};

    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        device_release(engine->device, buffers[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Engine, engine_clear)

/* Where teams have many items, tiles start at one path an item, and grow only once a round has plenty. */
static uint tile_paths(const Engine *engine, const Piece *piece)
{
    const uint most = basket_tile_paths(engine->setup);
    uint paths = engine->width > 1 ? MAX(engine->width * engine->lanes, MOST_LANES) : most;

    while (paths < most && 2 * paths <= piece->first / (ROUND_TILES / BATCHES))
        paths *= 2;
    return MIN(paths, most);
}

static GArray *cut_tiles(const Engine *engine)
{
    const Order *order = engine->order;
    GArray *tiles = g_array_new(FALSE, FALSE, sizeof(Tile));

    for (const Piece *piece = order->pieces; piece < order->pieces + order->count; piece++) {
        const uint most = tile_paths(engine, piece);

        for (uint done = 0; done < piece->count; done += most) {
            const Tile tile = {piece->batch, piece->first + done, .count = MIN(most, piece->count - done)};
            g_array_append_val(tiles, tile);
        }
    }
    return tiles;
}

/* The tiles of one launch. */
typedef struct Wave {
    Tile *tiles;
    uint count;
    uint64_t kept_bytes;
} Wave;

static Wave take_wave(const Engine *engine, Tile *tiles, size_t left)
{
    const uint at_once = engine->lanes * engine->width;
    const uint64_t most_paths = engine->teams * WAVE_WORK_A_TEAM / basket_path_work(engine->setup);
    const uint64_t most_kept = MIN(WAVE_KEPT_BYTES, device_info(engine->device)->max_buffer_bytes);
    Wave wave = {.tiles = tiles};
    uint rounds = 0;

    for (; wave.count < MIN(left, engine->most_tiles); wave.count++) {
        const uint with_next = rounds + (tiles[wave.count].count + at_once - 1) / at_once;
        const uint64_t paths = (uint64_t)with_next * at_once;
        const uint64_t kept_bytes = engine->launch.keep ? basket_kept_bytes(engine->setup, paths) : 0;
        const bool is_long = paths > most_paths && wave.count % engine->teams == 0;

        if (wave.count > 0 && (is_long || kept_bytes > most_kept))
            break;
        tiles[wave.count].first_kept = rounds;
        rounds = with_next;
        wave.kept_bytes = kept_bytes;
    }
    return wave;
}

static void start_wave(Engine *engine, Wave wave, Cost *cost)
{
    const bool is_first_pass = engine->launch.sweeps == 0;
    Buffer *kept = NULL;

    if (engine->launch.keep && is_first_pass) {
        kept = device_buffer(engine->device, wave.kept_bytes);
        g_queue_push_tail(engine->order->kept, kept);
        cost->kept_bytes += wave.kept_bytes;
    } else if (engine->launch.keep) {
        kept = g_queue_pop_head(engine->order->kept);
    }

    launch(engine, wave.tiles, wave.count, kept);
    if (!is_first_pass)
        device_release(engine->device, kept);
}

static void tally_wave(const Engine *engine, Wave wave, const double *totals, Tallies *tallies)
{
    for (size_t tile = 0; tile < wave.count; tile++)
        basket_tallies_add(tallies, &wave.tiles[tile], &totals[tile * engine->launch.slots.count]);
}

/* The host tallies one wave while the device runs the next. */
static bool run_tiles(Engine *engine, GArray *tiles, Sink *out, double *figures, Cost *cost, Error *err)
{
    const size_t slots = engine->launch.slots.count;
    g_autofree double *totals = g_new(double, engine->most_tiles *slots);
    g_autoptr(Tallies) tallies = basket_tallies_new(engine->order, &engine->launch, figures);
    Wave finished = {0};

    for (size_t done = 0; done < tiles->len; done += finished.count) {
        const Wave wave = take_wave(engine, &g_array_index(tiles, Tile, done), tiles->len - done);

        start_wave(engine, wave, cost);
        tally_wave(engine, finished, totals, tallies);
        if (!device_read(engine->device, engine->totals, 0, totals, sizeof *totals * wave.count * slots,
                         err) ||
            !sink_heartbeat(out, err))
            return false;
        finished = wave;
    }
    tally_wave(engine, finished, totals, tallies);
    return true;
}

/* A new program gets an empty launch, so that its compiling is over before the clock starts. */
bool basket_run_order(const Order *order, Device *device, Sink *out, double *figures, Cost *cost, Error *err)
{
    g_auto(Engine) engine = {.order = order, .setup = order->market->model->setup, .device = device};

    shape_teams(&engine);
    g_autoptr(GArray) tiles = cut_tiles(&engine);
    count_teams(&engine, tiles->len);
    engine.program = build_program(&engine);
    fill_device(&engine);
    if (program_is_new(engine.program)) {
        launch(&engine, NULL, 0, NULL);
        if (!device_finish(device, err))
            return false;
    }

    const double start = clock_seconds();
    const uint tape = engine.launch.scratch.sums - engine.launch.scratch.tape;
    *cost = (Cost){.tape_bytes =
                       basket_real_bytes(engine.setup) * tape * engine.lanes * engine.width * engine.teams};
    if (!run_tiles(&engine, tiles, out, figures, cost, err))
        return false;
    cost->seconds = clock_seconds() - start;
    return true;
}
