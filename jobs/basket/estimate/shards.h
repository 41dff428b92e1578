/* How a job's paths are cut into shards. Every bound follows from the spec alone, and none from how many
 * paths it asks for, so a job that stops at its target has the same bits as one that asked for that many.
 *
 * A shard has the same paths of several batches, within one round. The first shard takes all the small
 * rounds together: the scheduler paces by shards, so they must be alike. */
#pragma once

#include "jobs/basket/estimate/stages.h"
#include "jobs/kind.h"

/* What the scheduler runs between two calls of `advance`: some rounds of a stage, for each variant. */
typedef struct Pass {
    Stage stage;
    uint first_round;
    uint end_round;
    uint variants;
} Pass;

/* Consecutive paths of one batch, within one round. */
typedef struct PathRange {
    uint batch;
    uint first;
    uint count;
} PathRange;

/* A shard's partial has this as "cost", and "figures" as [path range][the stage's width]. */
typedef struct Cost {
    double seconds;      /* without compiling */
    uint64_t tape_bytes; /* of the paths in flight */
    uint64_t kept_bytes;
} Cost;

/* Roughly the nanoseconds that a CPU core takes to price one path. */
uint64_t basket_path_work(const Setup *setup);

uint basket_tile_paths(const Setup *setup);

uint basket_round_count(const Setup *setup);

/* The paths that each batch has run after so many rounds. */
uint basket_paths_after(const Setup *setup, uint rounds);

/* How many rounds are over once these paths are in, if they are the last of one; otherwise 0. */
uint basket_rounds_ended_by(const Setup *setup, PathRange paths);

/* With a target the job must decide after each round; without one, all rounds can run at once. */
Pass basket_first_pass(const Setup *setup);

uint64_t basket_shard_count(const Setup *setup, const Pass *pass);
uint basket_shard_variant(const Setup *setup, const Pass *pass, uint64_t shard);

/* Appends the shard's PathRanges, by round and then by batch. */
void basket_shard_paths(const Setup *setup, const Pass *pass, uint64_t shard, GArray *ranges);
