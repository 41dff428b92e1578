/* Yearly rates by age, from wherever they come. */
#pragma once

#include <math.h>

#include "jobs/annuity/lives.h"

typedef enum RateKind {
    DEATH_RATES,
    IMPROVEMENT_RATES
} RateKind;

typedef struct AgeRates {
    double rate[AGES]; /* NAN where there is none; a scale by year has its last year's */
    int first;
    int last;

    /* Any select rates that go with death rates, or a scale's rates by calendar year. It has no columns if
     * there are none. */
    RateGrid grid;

    /* What a download says of itself. */
    bool by_nearest_birthday;
    bool of_other_sex;
} AgeRates;

/* Gives the grid these columns, with no rates in them. */
static inline void grid_open(RateGrid *grid, int first_column, int columns)
{
    grid->first_column = first_column;
    grid->columns = columns;
    for (int age = 0; age < AGES; age++) {
        for (int column = 0; column < columns; column++)
            grid->rate[age][column] = NAN;
    }
}
