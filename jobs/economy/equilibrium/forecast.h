/* With several macro states: the loop that makes households' forecasts agree with what they then bring about.
 */
#pragma once

#include "jobs/economy/distribution/simulation.h"
#include "jobs/economy/equilibrium/stationary.h"
#include "jobs/economy/numerics/anderson.h"
#include "jobs/economy/numerics/slopes.h"

typedef struct Forecast {
    Solver *solver;
    const Model *model;
    double centre; /* the variable of the economy without macro shocks */

    /* The rule that the last round used, with that round's policy and simulation. */
    double rule[MAX_RULE_TERMS];
    Households *households;
    Simulation *simulation;
    unsigned rounds;
    double residual;
    Miss policy_miss;

    Anderson *anderson;
    Slopes *slopes; /* of the correction in the rule; NULL until they are measured */
    double correction[MAX_RULE_TERMS];
} Forecast;

/* The model must outlast it. */
Forecast *forecast_new(Solver *solver, const Model *model, double centre);
void forecast_free(Forecast *forecast);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forecast, forecast_free)

/* Plays a round with the present rule on the grid of `start`, the equilibrium without macro shocks, by that
 * method. The slopes and the count of rounds are kept. */
MUST_CHECK bool forecast_begin(Forecast *forecast, const Stationary *start,
                               const Discretization *discretization, Method method, Error *err);

/* Plays further rounds, until the residual is within `tolerance` or their count reaches `last_round`. */
MUST_CHECK bool forecast_play(Forecast *forecast, double tolerance, unsigned last_round, Error *err);

/* Measures the slopes by a round for each term of the rule, unless they are known or too many. They hold
 * nearly as well on any grid, where they then save most rounds. The last round is spoiled. */
MUST_CHECK bool forecast_measure_slopes(Forecast *forecast, Error *err);

/* Keeps only the rule, for a model that is to be solved on other nodes. */
void forecast_restart(Forecast *forecast);

/* What households know in a macro state, given today's variable. Without capital, that is their forecast. */
Situation forecast_situation(const Forecast *forecast, unsigned state, double variable);

/* Sets *miss if the last round missed a stop. */
void forecast_judge(const Forecast *forecast, Miss *miss);

/* The largest excess saving, over the economy's scale, of any period. */
double forecast_market_residual(const Forecast *forecast);

/* Adds "forecast" to the summary, and its residual and errors to `accuracy`. */
void forecast_report(const Forecast *forecast, json_t *summary, json_t *accuracy);
