/* The equilibrium of an economy with one macro state. */
#pragma once

#include "jobs/economy/distribution/population.h"
#include "jobs/economy/market/market.h"
#include "jobs/economy/numerics/broyden.h"

typedef struct Stationary {
    Population *population;
    bool is_reformed; /* under the model's reform, not its first government */
    double discount;  /* the price of next period's goods */
    double lump_sum;  /* a bequest, or what hours add to the transfer */
    Conditions conditions;
    double excess; /* saving, over the economy's scale */
    double slope;  /* of that in the discount; 0 when unknown */
    Broyden search;
    unsigned unknowns;
    Miss miss;
    char *failure; /* why there is no equilibrium on this grid, or NULL */
} Stationary;

/* Parameters that are to be found together with the prices. */
typedef struct Targets {
    unsigned count;
    double values[MAX_TARGETS]; /* of the parameters: a guess, and then the answer */
    double tolerances[MAX_TARGETS];
    void *context;

    /* NULL if the values are out of bounds. The caller unrefs it. */
    const Model *(*model_at)(void *context, const double *values);
    bool (*find_misses)(void *context, const Stationary *stationary, double *misses, Error *err);
    double (*reach)(void *context, unsigned parameter, double value);

    /* Words the failure to meet them, from the last misses. The caller frees it. */
    char *(*explain)(void *context);
} Targets;

typedef struct StationaryTask {
    Solver *solver;
    const Model *model;
    const Discretization *discretization;
    bool is_reformed;
    bool is_rough;          /* it only prepares another solve */
    const Stationary *near; /* to start from, on any grid; may be NULL */
    Targets *targets;       /* may be NULL */
} StationaryTask;

/* NULL only if the device fails or the job is stopped. */
Stationary *stationary_solve(const StationaryTask *task, Error *err);
void stationary_free(Stationary *stationary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stationary, stationary_free)

/* With any calibrated values. */
const Model *stationary_model(const Stationary *stationary);

/* The first stop that was missed, or NULL. */
const char *stationary_miss(const Stationary *stationary);

/* Says that a transfer leaves households unable to consume. The caller frees it. */
char *starvation_text(const char *when, double transfer);
