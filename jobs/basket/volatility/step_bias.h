/* The bias that the log-Euler scheme's steps leave in an asset's implied volatilities, without sampling.
 *
 * A step of length h holds the variance v at its start. To first order in h that adds
 *
 *     h (D(v^2 q) - v D(v q)) / 8  -  h q (dv/dt) / 4,   where D = d2/dk2 - 1 / 4,
 *
 * to the right side of Dupire's equation in fit/dupire.h. So the bias solves that equation beside the prices,
 * at a cost that does not grow with the number of steps. */
#pragma once

#include "jobs/basket/times.h"
#include "jobs/basket/volatility/market.h"

/* At one date, the largest among the options within two deviations of the forward. */
typedef struct StepBias {
    double plain;      /* on the model's own surface */
    double corrected;  /* with the corrections that a fit has */
    double volatility; /* implied, at the money */
} StepBias;

/* `steps` are the scheme's times, from 0. Writes a bias for each date and, unless that is NULL, the corrected
 * bias at each quote. Past the last step, steps are taken to go on as they were. */
void basket_step_bias(const Market *market, uint asset, Times steps, Times dates, StepBias *biases,
                      double *at_quotes);
