/* Sharp digitals and barriers on one lognormal asset, by quadrature from date to date. */
#pragma once

#include "tests/models/basket_oracle.h"

typedef struct Exotic {
    European option;
    bool is_digital;
    int dates;        /* spread evenly up to the maturity; 0 without a barrier */
    double safe_side; /* 1 for a down barrier, -1 for an up one */
    double level;
    bool knocks_in;
} Exotic;

/* Its price, delta and vega. */
BlackScholes basket_quadrature(Exotic exotic);
