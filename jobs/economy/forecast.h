/* With several macro states: the loop that makes households' forecasts agree with what they then bring about.
 */
#pragma once

#include "jobs/economy/simulation.h"

typedef struct Forecast {
    /* A price for each macro state. Or, with capital, two numbers for each: ln(K' / K0) at K = K0, and the
     * slope. An intercept and a slope would be nearly collinear. */
    double rule[MAX_UNKNOWNS];
    double centre; /* ln K0 */
    unsigned rounds;
    double residual;
} Forecast;

/* Leaves the forecast that the last round used, with that round's policy and simulation. */
MUST_CHECK bool forecast_solve(Forecast *forecast, Households *households, Simulation *simulation,
                               const Stationary *start, Error *err);

/* ln K', given ln K. */
double forecast_log_capital(const Forecast *forecast, unsigned state, double log_capital);

/* Adds "forecast" to the summary, and its residual and errors to `accuracy`. */
void forecast_report(const Forecast *forecast, const Simulation *simulation, json_t *summary,
                     json_t *accuracy);
