/* The bias that the log-Euler scheme's steps leave in an asset's implied volatilities, without sampling.
 *
 * A step of length h holds the variance v at its start. To first order in h that adds
 *
 *     h (D(v^2 q) - v D(v q)) / 8  -  h q (dv/dt) / 4,   where D = d2/dk2 - 1 / 4,
 *
 * to the right side of Dupire's equation in fit/dupire.h. So the bias solves that equation beside the prices,
 * at a cost that does not grow with the number of steps. Where they are too few for the first order,
 * euler_density.h takes over. */
#pragma once

#include "jobs/basket/times.h"
#include "jobs/basket/volatility/market.h"

/* At one date, with any corrections that a fit has. */
typedef struct StepBias {
    double largest;    /* among the options within two deviations of the forward */
    double volatility; /* implied, at the money */
} StepBias;

typedef struct BiasQuestion {
    uint asset;
    Times steps; /* the scheme's, from 0; past the last they are taken to go on as they were */
    Times dates;
    bool is_exact; /* over the first steps */
} BiasQuestion;

/* Writes a bias for each date and, unless that is NULL, the bias at each quote. */
void basket_step_bias(const Market *market, BiasQuestion question, StepBias *biases, double *at_quotes);
