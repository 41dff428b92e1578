/* Quantiles of assets. The mass at a grid point stands for the households within half a gap of it, so a
 * quantile moves smoothly with the parameters, and can be a calibration's target. */
#pragma once

#include "jobs/economy/household/households.h"

/* Gives the assets brought in that each share of households stays within. `marginals` are those of
 * read_marginals(), and several dates are ages. */
void asset_quantiles(const Households *households, const Policy *policy, const double *marginals,
                     const double *shares, size_t count, double *quantiles);
