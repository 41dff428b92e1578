/* A few quotes with a typing error can be met exactly, by a local volatility so steep that no simulation of
 * it is right. A fit must miss those quotes instead. */
#pragma once

#include "jobs/basket/fit/spline.h"

bool spline_is_too_steep(Spline spline, const double *coefficients);
