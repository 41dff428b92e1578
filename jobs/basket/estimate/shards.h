/* How a job's paths are cut up. Every bound follows from the spec alone, and none from how many paths it asks
 * for, so a job that stops at its target has the same bits as one that asked for that many.
 *
 * A round takes each batch to 128, 256, 512, ... paths. A piece is a run of one batch's paths within a round,
 * a part is the same run of several batches, and a tile is as much of a piece as one team sums. A shard is
 * one part, except that the first takes all the small rounds: the scheduler paces by shards, so they must be
 * alike. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/kind.h"

typedef enum Stage {
    STAGE_SIMULATE,
    STAGE_ADJOINT,
    STAGE_GAMMA,
    STAGE_BUMP,
    STAGE_DONE
} Stage;

/* What the scheduler runs between two calls of `advance`: some rounds, for each variant of the inputs. Gamma
 * and bump have two variants for each input that they move, up and then down. */
typedef struct Pass {
    Stage stage;
    uint first_round;
    uint end_round;
    uint variants;
} Pass;

typedef struct Piece {
    uint batch;
    uint first;
    uint count;
} Piece;

typedef struct Part {
    uint variant;
    uint round;
    Piece piece; /* of its first batch */
    uint batches;
    bool ends_round;
} Part;

/* Roughly the nanoseconds that a CPU core takes to price one path. */
uint64_t basket_path_work(const Setup *setup);

uint basket_tile_paths(const Setup *setup);

uint basket_round_count(const Setup *setup);

/* The paths that each batch has run after so many rounds. */
uint basket_paths_after(const Setup *setup, uint rounds);

/* 0 for a stage that the job does not have. */
uint basket_variant_count(const Model *model, Stage stage);

/* The next that the job has, or STAGE_DONE. */
Stage basket_stage_after(const Model *model, Stage stage);

/* With a target the job must decide after each round; without one, all rounds can run at once. */
Pass basket_first_pass(const Setup *setup);

uint64_t basket_shard_count(const Setup *setup, const Pass *pass);

/* The numbers of a shard's parts, which are all of one variant. */
Range basket_parts_of(const Setup *setup, const Pass *pass, uint64_t shard);
Part basket_part(const Setup *setup, const Pass *pass, uint64_t number);
