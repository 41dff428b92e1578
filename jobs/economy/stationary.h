/* The equilibrium of an economy with one macro state. */
#pragma once

#include "jobs/economy/households.h"
#include "jobs/economy/trend.h"

typedef struct Stationary {
    Households *households; /* with the equilibrium's policy */
    Government government;
    double price;
    double unknown; /* the price again, or capital */
    double excess;  /* saving, over the economy's scale */
    double slope;   /* of that in the price */
    double *mass;
    double *value; /* NULL until stationary_find_value() */
    Miss miss;
    Trend consumption_trend;
    Trend mass_trend;
} Stationary;

/* `near`, which may be NULL, is an equilibrium of the same households to start from, on any grid. */
Stationary *stationary_solve(Solver *solver, const Model *model, const double *income_moves,
                             const Government *government, const Stationary *near, Error *err);
void stationary_free(Stationary *stationary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stationary, stationary_free)

MUST_CHECK bool stationary_find_value(Stationary *stationary, Error *err);

const Budget *stationary_budget(const Stationary *stationary);

/* Fails, naming the transfer, when more than a trace of mass cannot consume under a government. */
MUST_CHECK bool check_fed(double starving, double transfer, const char *when, Error *err);
MUST_CHECK bool stationary_check_fed(const Stationary *stationary, const char *when, Error *err);

/* Mass below this is taken for none, in warnings and failures. */
static const double TRACE_OF_MASS = 1e-6;
