#include "jobs/basket/shards.h"

#include "jobs/kind.h"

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

    return 8 + setup->steps * n * (16 + n) / 16 + (setup->observations * n + setup->instruments) / 4;
}

uint basket_tile_paths(const Setup *setup)
{
    const uint64_t paths = power_of_two_up_to(TILE_WORK / basket_path_work(setup));

    return (uint)CLAMP(paths, MOST_LANES, MOST_TILE_PATHS);
}

uint basket_paths_after(const Setup *setup, uint rounds)
{
    return rounds == 0 ? 0 : MIN((uint)FIRST_ROUND_PATHS << (rounds - 1), setup->batch_paths);
}

uint basket_round_count(const Setup *setup)
{
    uint rounds = 1;

    while (basket_paths_after(setup, rounds) < setup->batch_paths)
        rounds++;
    return rounds;
}

Pass basket_first_pass(const Setup *setup)
{
    return (Pass){STAGE_SIMULATE, 0, setup->target_stderr > 0 ? 1 : basket_round_count(setup), 1};
}

/* How one round is cut. */
typedef struct Cut {
    uint first;
    uint end;
    uint piece_paths;
    uint batches; /* in a shard */
    uint64_t shards;
} Cut;

static Cut cut_round(const Setup *setup, uint round)
{
    const uint64_t shard_paths = power_of_two_up_to(SHARD_WORK / basket_path_work(setup));
    const size_t figures = basket_figure_count(setup, basket_sweeps(setup), setup->instrument_greeks);
    Cut cut = {basket_paths_after(setup, round), basket_paths_after(setup, round + 1),
               .piece_paths = (uint)MAX(basket_tile_paths(setup), shard_paths / BATCHES)};

    const uint64_t by_work = shard_paths / MIN(cut.piece_paths, cut.end - cut.first);
    const uint64_t by_bytes = MAX_PARTIAL_BYTES / 2 / (figures * sizeof(double));
    cut.batches = (uint)power_of_two_up_to(MIN(BATCHES, MIN(by_work, by_bytes)));
    cut.shards = (uint64_t)((cut.end - cut.first - 1) / cut.piece_paths + 1) * (BATCHES / cut.batches);
    return cut;
}

static uint64_t shards_of_variant(const Setup *setup, const Pass *pass)
{
    uint64_t shards = cut_round(setup, pass->first_round).shards;

    for (uint round = pass->first_round + 1; round < pass->end_round; round++)
        shards += cut_round(setup, round).shards;
    return shards;
}

uint64_t basket_shard_count(const Setup *setup, const Pass *pass)
{
    return pass->variants * shards_of_variant(setup, pass);
}

Shard basket_shard(const Setup *setup, const Pass *pass, uint64_t number)
{
    const uint64_t each = shards_of_variant(setup, pass);
    Shard shard = {.variant = (uint)(number / each), .round = pass->first_round};
    Cut cut = cut_round(setup, shard.round);

    for (number %= each; number >= cut.shards; cut = cut_round(setup, ++shard.round))
        number -= cut.shards;

    const uint groups = BATCHES / cut.batches;
    shard.piece.batch = (uint)(number % groups) * cut.batches;
    shard.piece.first = cut.first + (uint)(number / groups) * cut.piece_paths;
    shard.piece.count = MIN(cut.piece_paths, cut.end - shard.piece.first);
    shard.batches = cut.batches;
    shard.ends_round = number == cut.shards - 1;
    return shard;
}
