/* What a device is asked to simulate: some ranges of paths, for one vector of inputs. */
#pragma once

#include "jobs/basket/device/scripts.h"
#include "jobs/basket/estimate/shards.h"
#include "jobs/basket/volatility/market.h"

typedef struct Simulation {
    const Market *market;
    const Scripts *scripts;
    Mode mode;
    const double *seeds; /* [batch][sweep][instrument] */
    const PathRange *ranges;
    size_t count;
    size_t width; /* how many of each range's figures are wanted */
} Simulation;
