/* Independent answers for the kind `basket`: closed forms, and the model in plain scalar C. */
#pragma once

#include "tests/support/jobs.h"

typedef struct BlackScholes {
    double price;
    double delta;
    double vega;
    double rho;
    double gamma;
} BlackScholes;

typedef struct European {
    double side; /* 1 for a call, -1 for a put */
    double spot;
    double strike;
    double maturity;
    double rate;
    double dividend;
    double volatility;
} European;

BlackScholes basket_black_scholes(European option);

/* Each instrument's price on the very draws that the device makes, as an array. Takes a spec with its
 * defaults filled, any surface's steps_per_year, the sampler "random", inline tables in ascending order, and
 * surfaces as matrices. */
json_t *basket_oracle_prices(const json_t *spec);
