/* A solved economy as its summary and series. */
#pragma once

#include "jobs/economy/forecast.h"
#include "jobs/economy/transition.h"

typedef struct Solution {
    const Model *model;
    Solver *solver;
    const Stationary *start; /* the answer with one macro state; else that of the averaged economy */
    Households *households;
    const Simulation *simulation;
    const Forecast *forecast; /* NULL with one macro state */
    json_t *summary;
    json_t *accuracy;
    json_t *warnings;
} Solution;

/* aggregates.c */

enum {
    PRICE,
    INTEREST_RATE,
    OUTPUT,
    CONSUMPTION,
    CAPITAL,
    WAGE,
    SAVING_RATE,
    AGGREGATES
};

/* A column of each aggregate that the market has. */
typedef struct Aggregates {
    unsigned count;
    size_t rows;
    double *values[AGGREGATES];
    Column columns[AGGREGATES];
} Aggregates;

void aggregates_open(Aggregates *aggregates, const Model *model, size_t rows);
void aggregates_clear(Aggregates *aggregates);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Aggregates, aggregates_clear)

/* `output` is model_output()'s. Capital is ignored in a bond economy. */
void aggregates_set(Aggregates *aggregates, size_t row, const Model *model, const Period *period,
                    unsigned state, double capital, double output);

/* The capital at which the firm's prices were set in a simulated period. */
double solution_capital(const Solution *solution, const Period *period);

/* The means and the series `path`. */
MUST_CHECK bool report_path(const Solution *solution, Error *err);

/* cross_section.c: `distribution`, in the summary and as a series, and the Euler errors. */
MUST_CHECK bool report_cross_section(const Solution *solution, Error *err);

/* tables.c */

/* Columns that run over a table's points, income states slowest. */
typedef struct Flat {
    size_t rows;
    int64_t *income_states;
    double *assets;
} Flat;

Flat flat_new(const Households *households);
void flat_clear(Flat *flat);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flat, flat_clear)

/* The table without its padding, which the caller frees. */
double *table_flatten(const Shape *shape, const double *table);

/* Spoils the households' consumption. */
MUST_CHECK bool report_policy(const Solution *solution, Error *err);
MUST_CHECK bool report_panel(const Solution *solution, Error *err);

/* welfare.c: `transition` in the summary, and the series `transition` and `gains`. */
MUST_CHECK bool report_transition(const Solution *solution, const Transition *transition, Error *err);
