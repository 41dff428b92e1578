/* Runs pieces of a job on a device, for one vector of inputs. */
#pragma once

#include "jobs/basket/device/footprint.h"
#include "jobs/basket/estimate/shards.h"
#include "jobs/basket/volatility/market.h"

/* What is asked. */
typedef struct Order {
    const Market *market;
    Duty duty;
    const double *seeds; /* [batch][sweep][instrument] */
    const Piece *pieces;
    size_t count;
    size_t width; /* how many of each piece's figures are wanted */

    /* The Buffers of `plain` and `checkpoint`. A first pass adds them, and a second must be given the same
     * orders, in the same sequence, to take them. */
    GQueue *kept;
} Order;

typedef struct Cost {
    double seconds;      /* without compiling */
    uint64_t tape_bytes; /* of the paths in flight */
    uint64_t kept_bytes;
} Cost;

/* Writes `figures` as [piece][width]. */
MUST_CHECK bool basket_run_order(const Order *order, Device *device, Sink *out, double *figures, Cost *cost,
                                 Error *err);
