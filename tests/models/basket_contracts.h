/* Independent prices of continuous barriers, and of options on a share that pays cash. */
#pragma once

#include "tests/models/basket_oracle.h"

typedef struct Continuous {
    European option;
    double safe_side; /* 1 for a down barrier, -1 for an up one */
    bool knocks_in;
    double level;
    double rebate;
} Continuous;

/* By the method of images. The rebate of a knock-out is paid at the hit. */
double basket_continuous_price(Continuous barrier);

/* Black and Scholes's price, integrated over the spot on the dividend's date. */
double basket_price_across_dividend(European option, double time, double amount);
