/* What a device makes of a shard. */
#pragma once

#include "jobs/basket/device/engine.h"

/* How many of a batch's figures a stage needs. */
size_t basket_stage_width(const Setup *setup, Stage stage);

/* The input that a variant of gamma or bump moves, and how far it goes each way. */
uint basket_moved_input(const Model *model, Stage stage, uint variant);
double basket_move_size(const Model *model, Stage stage, uint variant);

/* Gives an Arrays for each shard of the range, which the caller unrefs, or NULL on failure. Each has its
 * "figures" as [piece][width], which are NaN if the variant has no meaning, and a "cost". `arguments` holds
 * the "pass" and its "seeds"; `kept` is as in an Order. */
GPtrArray *basket_make_partials(const Model *model, const Arrays *arguments, Range shards, Device *device,
                                GQueue *kept, Sink *out, Error *err);
