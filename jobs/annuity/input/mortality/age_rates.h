/* Yearly rates by age, from wherever they come. */
#pragma once

#include <stdbool.h>

#include "kernels/annuity/records.h"

typedef enum RateKind {
    DEATH_RATES,
    IMPROVEMENT_RATES
} RateKind;

typedef struct AgeRates {
    double rate[AGES]; /* NAN where there is none */
    int first;
    int last;

    /* What a download says of itself. */
    bool by_nearest_birthday;
    bool of_other_sex;
} AgeRates;
