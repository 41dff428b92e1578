/* The kind `basket`: Monte Carlo prices of options on correlated assets, with adjoint Greeks.
 * docs/reference/basket.md and the other basket pages there give the mathematics.
 *
 * An include points only down this list.
 *
 *   choices/     `prepare`, on a host: fits the quotes, tries scripts, and picks the steps, widths and paths
 * left out input/       `prepare`, before that: reads the spec into a draft of the plan report/      the last
 * `advance`, on a host: the summary and the series device/      `run`, on a device's worker: tables and
 * launches for kernels/basket, and its sums' adjoints estimate/    `advance` and `fold`, on a host: stages,
 * shards, sums and standard errors volatility/  curves, dividends and surfaces for one vector of inputs, and
 * the bias of time steps fit/         quotes to a local volatility, by Dupire's equation; knows nothing of a
 * job model.h      the plan
 *
 * Paths are split into 64 batches, whose spread gives the standard errors. Each round doubles the paths of
 * every batch. A shard is the paths that the scheduler hands to one device, and a work-group sums one tile of
 * a shard. A pass is all the shards between two calls of `advance`. */
#pragma once

#include "jobs/kind.h"

extern const Kind basket_kind;
