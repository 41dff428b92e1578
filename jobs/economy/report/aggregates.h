/* The economy's aggregates: period by period, and their means. */
#pragma once

#include "jobs/economy/distribution/simulation.h"
#include "jobs/economy/equilibrium/stationary.h"
#include "jobs/lib/series.h"

enum {
    PRICE,
    INTEREST_RATE,
    OUTPUT,
    CONSUMPTION,
    CAPITAL, /* these three only with a firm */
    WAGE,
    SAVING_RATE,
    ASSETS,
    HOURS,
    LABOR,
    AGGREGATES
};

typedef struct Aggregates {
    double values[AGGREGATES];
    double constrained_share;
} Aggregates;

/* `discount` is the price of next period's goods. */
Aggregates aggregates_of(const Model *model, const Conditions *conditions, double discount,
                         const Means *means);

/* Adds a column for each aggregate that the market has. */
void aggregates_to_series(const Model *model, const Aggregates *rows, size_t count, Series *series);

/* The aggregates, `transfer`, `welfare` and `by_type`, and those of a life cycle. */
json_t *describe_stationary(const Stationary *stationary);

/* Both write the series `path`, and add means, `by_state` and `std` to the summary. `variable` is the
 * market's where it is fixed, and NaN where each period has its own. */
MUST_CHECK bool report_stationary_path(const Stationary *stationary, json_t *summary, Error *err);
MUST_CHECK bool report_simulated_path(const Simulation *simulation, double variable, json_t *summary,
                                      Error *err);
