/* A market: the asset that households hold, and how its prices and output come about. A new market is one
 * such table, and an entry in market.c. */
#pragma once

#include <jansson.h>

#include "jobs/economy/model.h"

/* One period, as the market sees it. */
typedef struct Conditions {
    const Government *government;
    unsigned state;
    double shock; /* a factor on productivity */
    double variable;
    double labor;
} Conditions;

/* A simulated period, as the regression of a forecast rule sees it: y = rule[0] + rule[1] x. */
typedef struct Observation {
    double x;
    double y;
} Observation;

/* How households forecast the variable, with a rule for each macro state. `centre` is the variable of the
 * economy without macro shocks. */
typedef struct ForecastForm {
    unsigned terms; /* 1 leaves out the slope */
    Clearing clearing;
    const char *usage; /* what solver.initial_forecast has for each state */

    /* `given` is the user's first rule, or NULL. */
    void (*start)(const double *given, double centre, double *rule);
    double (*predict)(const double *rule, double centre, double today);
    Observation (*observe)(const Period *period, double centre);

    /* By how much, relatively, a prediction missed what the period brought. */
    double (*miss)(double predicted, const Period *period);

    /* Appends a state's rule to the lists of `forecast` in the summary. */
    void (*describe)(const double *rule, double centre, double r_squared, json_t *lists);
} ForecastForm;

struct Market {
    const char *name;
    double default_limit;

    /* The variable is capital, which was saved a period earlier, and which a firm rents. */
    bool has_capital;

    Prices (*prices)(const Model *model, const Conditions *conditions);
    double (*output)(const Model *model, const Conditions *conditions);

    /* The variable at which a unit of next period's goods costs `discount`, with one macro state. */
    double (*variable_at)(const Model *model, const Government *government, double discount, double labor);

    /* The size of the economy, to which tolerances and the first grid are scaled. */
    double (*scale)(const Model *model);

    /* The rest are NULL where prices are given. */

    /* The assets that households must hold at that variable. */
    double (*supply)(const Government *government, double variable);

    /* No variable makes next period's goods cost as much as this. */
    double (*highest_discount)(const Model *model, const Government *government);
    const ForecastForm *forecast;
};

extern const Market bond_market;
extern const Market capital_market;
extern const Market no_market;

/* The name is one that the schema allows. */
const Market *market_named(const char *name);

/* The lump sum that balances the government's budget, given its revenue and the prices of its debt. */
double balancing_transfer(const Government *government, double revenue, const Prices *prices);

/* Appends a number to a list in the object, which is made if need be. */
void append_to_list(json_t *lists, const char *name, double value);
