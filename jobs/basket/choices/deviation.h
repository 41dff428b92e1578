/* Roughly how fast an instrument's underlying moves while it is near some value. The widths of density
 * kernels and the sizes of bumps are shares of this, so it need only be right to a factor of two, and errs
 * low. */
#pragma once

#include "jobs/basket/choices/choices.h"

enum {
    VARIANCE_WINDOWS = 64
};

/* The variance since time 0, in the underlying's units, at the ends of some windows of steps. */
typedef struct VarianceCurve {
    uint count;
    double times[VARIANCE_WINDOWS + 1];
    double variances[VARIANCE_WINDOWS + 1];
} VarianceCurve;

/* Up to the instrument's last date, which must be after time 0. Needs the steps. */
VarianceCurve variance_near(const Draft *draft, uint instrument, double value);

double variance_by(const VarianceCurve *curve, double time);

/* The variance of the mean of the underlying at some times. */
double variance_of_mean(const VarianceCurve *curve, Times times);

/* A best or worst sticks at the forward of an asset without volatility. Gives how far the nearest such
 * forward, averaged over some times, lies from the value; infinity with none. */
double distance_to_riskless(const Draft *draft, uint instrument, double value, Times times);

double draft_correlation(const Draft *draft, uint i, uint j);
