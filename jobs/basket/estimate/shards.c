#include "jobs/basket/estimate/shards.h"

enum {
    FIRST_ROUND_PATHS = 128,
    MOST_TILE_PATHS = 4096, /* keeps sums in f32 accurate */
    TILE_WORK = 1 << 23,
    SHARD_WORK = 1 << 28,
};

static uint64_t power_of_two_up_to(uint64_t limit)
{
    uint64_t power = 1;

    while (power <= limit / 2)
        power *= 2;
    return power;
}

uint64_t basket_path_work(const Setup *setup)
{
    const uint64_t n = setup->assets;

    return 8 + setup->steps * n * (16 + n) / 16 + (setup->observations * n + setup->instruments) / 4 +
           setup->bridge_work + setup->script_work / 16;
}

uint basket_tile_paths(const Setup *setup)
{
    const uint64_t paths = power_of_two_up_to(TILE_WORK / basket_path_work(setup));

    return (uint)CLAMP(paths, MOST_LANES, MOST_TILE_PATHS);
}

uint basket_paths_after(const Setup *setup, uint rounds)
{
    uint64_t paths = rounds == 0 ? 0 : FIRST_ROUND_PATHS;

    for (uint round = 1; round < rounds && paths < setup->batch_paths; round++)
        paths *= 2;
    return (uint)MIN(paths, setup->batch_paths);
}

uint basket_round_count(const Setup *setup)
{
    uint rounds = 1;

    while (basket_paths_after(setup, rounds) < setup->batch_paths)
        rounds++;
    return rounds;
}

uint basket_rounds_ended_by(const Setup *setup, PathRange paths)
{
    const uint end = paths.first + paths.count;
    uint rounds = 1;

    while (basket_paths_after(setup, rounds) < end)
        rounds++;
    return paths.batch == BATCHES - 1 && basket_paths_after(setup, rounds) == end ? rounds : 0;
}

Pass basket_first_pass(const Setup *setup)
{
    return (Pass){STAGE_SIMULATE, 0, setup->target_stderr > 0 ? 1 : basket_round_count(setup), 1};
}

static uint64_t most_shard_paths(const Setup *setup)
{
    return power_of_two_up_to(SHARD_WORK / basket_path_work(setup));
}

/* Each has figures of its own in the partial. */
static uint64_t most_shard_ranges(const Setup *setup)
{
    const size_t figures = basket_figure_count(setup, basket_sweeps(setup), setup->instrument_greeks);

    return MAX_PARTIAL_BYTES / 2 / (figures * sizeof(double));
}

/* How one round is cut. */
typedef struct RoundShards {
    uint first;   /* the round's first path in a batch */
    uint end;     /* and that after its last */
    uint paths;   /* of each batch in a shard */
    uint batches; /* in a shard */
    uint64_t count;
} RoundShards;

static RoundShards cut_round(const Setup *setup, uint round)
{
    const uint64_t shard_paths = most_shard_paths(setup);
    RoundShards shards = {basket_paths_after(setup, round), basket_paths_after(setup, round + 1),
                          .paths = (uint)MAX(basket_tile_paths(setup), shard_paths / BATCHES)};

    const uint longest = MIN(shards.paths, shards.end - shards.first);
    const uint64_t by_work = shard_paths / MAX(longest, 1);
    shards.batches = (uint)power_of_two_up_to(MIN(BATCHES, MIN(by_work, most_shard_ranges(setup))));
    shards.count =
        (uint64_t)((shards.end - shards.first - 1) / shards.paths + 1) * (BATCHES / shards.batches);
    return shards;
}

/* The rounds after the pass's first that fit in one shard with it. */
static uint joined_rounds(const Setup *setup, const Pass *pass)
{
    uint joined = 0;

    for (uint end = pass->first_round + 2; end <= pass->end_round; end++) {
        if ((uint64_t)basket_paths_after(setup, end) * BATCHES > most_shard_paths(setup) ||
            (uint64_t)(joined + 2) * BATCHES > most_shard_ranges(setup))
            break;
        joined++;
    }
    return joined;
}

static uint64_t shards_of_variant(const Setup *setup, const Pass *pass)
{
    uint64_t count = cut_round(setup, pass->first_round).count;

    for (uint round = pass->first_round + 1 + joined_rounds(setup, pass); round < pass->end_round; round++)
        count += cut_round(setup, round).count;
    return count;
}

uint64_t basket_shard_count(const Setup *setup, const Pass *pass)
{
    return pass->variants * shards_of_variant(setup, pass);
}

uint basket_shard_variant(const Setup *setup, const Pass *pass, uint64_t shard)
{
    return (uint)(shard / shards_of_variant(setup, pass));
}

/* `number` counts the shards that a variant would have if no rounds were joined. */
static void append_paths(const Setup *setup, const Pass *pass, uint64_t number, GArray *ranges)
{
    uint round = pass->first_round;
    RoundShards shards = cut_round(setup, round);

    for (; number >= shards.count; shards = cut_round(setup, ++round))
        number -= shards.count;

    const uint across = BATCHES / shards.batches;
    const uint first = shards.first + (uint)(number / across) * shards.paths;
    for (uint k = 0; k < shards.batches; k++) {
        const PathRange range = {(uint)(number % across) * shards.batches + k, first,
                                 MIN(shards.paths, shards.end - first)};
        g_array_append_val(ranges, range);
    }
}

void basket_shard_paths(const Setup *setup, const Pass *pass, uint64_t shard, GArray *ranges)
{
    const uint64_t own = shard % shards_of_variant(setup, pass);
    const uint64_t last = own + joined_rounds(setup, pass);

    for (uint64_t number = own == 0 ? 0 : last; number <= last; number++)
        append_paths(setup, pass, number, ranges);
}
