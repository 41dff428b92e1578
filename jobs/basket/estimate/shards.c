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

    return 8 + setup->steps * n * (16 + n) / 16 + (setup->observations * n + setup->instruments) / 4;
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

uint basket_variant_count(const Model *model, Stage stage)
{
    if (stage == STAGE_ADJOINT)
        return basket_has_two_passes(model->setup);
    if (stage == STAGE_GAMMA)
        return model->setup->gamma_size > 0 ? 2 * model->setup->assets : 0;
    return stage == STAGE_BUMP ? (uint)(2 * model->bumps) : 1;
}

Stage basket_stage_after(const Model *model, Stage stage)
{
    do
        stage++;
    while (basket_variant_count(model, stage) == 0);
    return stage;
}

Pass basket_first_pass(const Setup *setup)
{
    return (Pass){STAGE_SIMULATE, 0, setup->target_stderr > 0 ? 1 : basket_round_count(setup), 1};
}

static uint64_t most_shard_paths(const Setup *setup)
{
    return power_of_two_up_to(SHARD_WORK / basket_path_work(setup));
}

/* Each piece has figures of its own in the partial. */
static uint64_t most_shard_pieces(const Setup *setup)
{
    const size_t figures = basket_figure_count(setup, basket_sweeps(setup), setup->instrument_greeks);

    return MAX_PARTIAL_BYTES / 2 / (figures * sizeof(double));
}

/* How one round is cut. */
typedef struct Cut {
    uint first;
    uint end;
    uint piece_paths;
    uint batches; /* in a part */
    uint64_t parts;
} Cut;

static Cut cut_round(const Setup *setup, uint round)
{
    const uint64_t shard_paths = most_shard_paths(setup);
    Cut cut = {basket_paths_after(setup, round), basket_paths_after(setup, round + 1),
               .piece_paths = (uint)MAX(basket_tile_paths(setup), shard_paths / BATCHES)};

    const uint longest_piece = MIN(cut.piece_paths, cut.end - cut.first);
    const uint64_t by_work = shard_paths / MAX(longest_piece, 1);
    cut.batches = (uint)power_of_two_up_to(MIN(BATCHES, MIN(by_work, most_shard_pieces(setup))));
    cut.parts = (uint64_t)((cut.end - cut.first - 1) / cut.piece_paths + 1) * (BATCHES / cut.batches);
    return cut;
}

static uint64_t parts_of_variant(const Setup *setup, const Pass *pass)
{
    uint64_t parts = cut_round(setup, pass->first_round).parts;

    for (uint round = pass->first_round + 1; round < pass->end_round; round++)
        parts += cut_round(setup, round).parts;
    return parts;
}

/* Rounds that fit in one shard together are one part each. */
static uint parts_in_first_shard(const Setup *setup, const Pass *pass)
{
    uint parts = 1;

    for (uint end = pass->first_round + 2; end <= pass->end_round; end++) {
        if ((uint64_t)basket_paths_after(setup, end) * BATCHES > most_shard_paths(setup) ||
            (uint64_t)(parts + 1) * BATCHES > most_shard_pieces(setup))
            break;
        parts++;
    }
    return parts;
}

static uint64_t shards_of_variant(const Setup *setup, const Pass *pass)
{
    return parts_of_variant(setup, pass) - parts_in_first_shard(setup, pass) + 1;
}

uint64_t basket_shard_count(const Setup *setup, const Pass *pass)
{
    return pass->variants * shards_of_variant(setup, pass);
}

Range basket_parts_of(const Setup *setup, const Pass *pass, uint64_t shard)
{
    const uint64_t each = shards_of_variant(setup, pass);
    const uint64_t start = shard / each * parts_of_variant(setup, pass);
    const uint leading = parts_in_first_shard(setup, pass);

    return shard % each == 0 ? (Range){start, leading} : (Range){start + leading + shard % each - 1, 1};
}

Part basket_part(const Setup *setup, const Pass *pass, uint64_t number)
{
    const uint64_t each = parts_of_variant(setup, pass);
    Part part = {.variant = (uint)(number / each), .round = pass->first_round};
    Cut cut = cut_round(setup, part.round);

    for (number %= each; number >= cut.parts; cut = cut_round(setup, ++part.round))
        number -= cut.parts;

    const uint groups = BATCHES / cut.batches;
    part.piece.batch = (uint)(number % groups) * cut.batches;
    part.piece.first = cut.first + (uint)(number / groups) * cut.piece_paths;
    part.piece.count = MIN(cut.piece_paths, cut.end - part.piece.first);
    part.batches = cut.batches;
    part.ends_round = number == cut.parts - 1;
    return part;
}
