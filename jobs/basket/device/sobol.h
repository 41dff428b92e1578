/* The tables behind the sampler "sobol". */
#pragma once

#include "jobs/basket/model.h"

/* Writes Joe and Kuo's direction numbers as [dimension][bit], for at most SOBOL_DIMENSIONS dimensions. */
void sobol_directions(uint dimensions, uint *directions);

/* Writes each batch's digital shifts as [batch][dimension]. */
void sobol_shifts(uint64_t seed, uint dimensions, uint *shifts);

/* Writes the Brownian bridge's points, one for each step: the end first, then middles, breadth first. */
void sobol_bridge(const double *times, uint steps, BridgePoint *points, BridgeBlend *blends);
