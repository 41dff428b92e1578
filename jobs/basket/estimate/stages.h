/* A job goes through its stages in turn: prices, then adjoints if they need a pass of their own, then gamma
 * and bumps if they were asked for. Gamma and bump simulate two variants of the inputs for each input that
 * they move, up and then down. */
#pragma once

#include "jobs/basket/model.h"

typedef enum Stage {
    STAGE_SIMULATE,
    STAGE_ADJOINT,
    STAGE_GAMMA,
    STAGE_BUMP,
    STAGE_DONE
} Stage;

/* What a stage asks of the kernel. */
typedef struct Mode {
    uint sweeps;
    bool tangents;
    uint keep;
} Mode;

/* 0 for a stage that the job does not have. */
uint basket_variant_count(const Model *model, Stage stage);

/* The next that the job has, or STAGE_DONE. */
Stage basket_stage_after(const Model *model, Stage stage);

Mode basket_stage_mode(const Setup *setup, Stage stage);

/* That of the stage which gives the job's Greeks, and needs the most of everything. */
Mode basket_full_mode(const Setup *setup);

/* How many of a batch's figures a stage needs. */
size_t basket_stage_width(const Setup *setup, Stage stage);

/* The input that a variant of gamma or bump moves, and how far it goes each way. */
uint basket_moved_input(const Model *model, Stage stage, uint variant);
double basket_move_size(const Model *model, Stage stage, uint variant);

/* The variant's vector of inputs, which the caller frees. */
double *basket_variant_inputs(const Model *model, Stage stage, uint variant);
