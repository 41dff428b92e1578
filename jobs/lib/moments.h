/* Means and standard errors, built up a sample or a block at a time without cancellation. */
#pragma once

#include <math.h>

#include "kernels/lib/moments.h"

/* Joins `added` samples to the `before` that the moments hold (Chan, Golub and LeVeque). */
static inline void moments_merge(Moments *moments, int before, Moments more, int added)
{
    const double share = added / (double)(before + added);
    const double distance = more.mean - moments->mean;

    moments->mean += distance * share;
    moments->squares += more.squares + distance * distance * before * share;
}

static inline void moments_add(Moments *moments, int before, double sample)
{
    moments_merge(moments, before, (Moments){.mean = sample}, 1);
}

/* NAN for fewer than two samples. */
static inline double moments_stderr(Moments moments, double samples)
{
    return samples > 1 ? sqrt(moments.squares / (samples - 1) / samples) : NAN;
}
