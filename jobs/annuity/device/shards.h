/* How a pass over the portfolio is cut. A shard is a range of policies by a block of scenarios.
 *
 * All the ranges of one block come before the next block. So a block is made once, and the fold can finish
 * with its scenarios before it meets any more. */
#pragma once

#include "jobs/annuity/model.h"

typedef struct Shard {
    int first_policy;
    int policies;
    int first_scenario;
    int scenarios;
    bool ends_block;
} Shard;

/* Puts like policies together, by plan, issue age, first withdrawal, tax status, sex and duration. */
void policies_sort(Arrays *job);

/* Sets the block width, counts the bundles, and adds "range_starts" and "short_range_starts" to the job. */
void shards_cut(Arrays *job);

/* A pass of more legs than a Greek has shorter ranges, so that its shards take no more memory. */
uint64_t shard_count(const Model *model, int legs);
Shard shard_at(const Model *model, int legs, uint64_t index);

/* The most that a shard's own buffers take, apart from the job's arrays. */
enum {
    MAX_BLOCK_BYTES = 64 << 20,
    MAX_SHARD_PAIRS = 1 << 20 /* of a policy or a plan, and a scenario */
};
