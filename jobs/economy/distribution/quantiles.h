/* Quantiles of assets between grid points. The mass at a point stands for the households within half a gap of
 * it, so these move smoothly with the parameters, as a calibration's targets must. */
#pragma once

#include "jobs/economy/distribution/population.h"

/* Gives the assets brought in that this share of households stays within. */
MUST_CHECK bool smooth_quantile(const Population *population, double share, double *quantile, Error *err);
