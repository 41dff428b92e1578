/* The job's state: what the passes have added up so far. Its size follows policies plus scenarios, never
 * their product. */
#pragma once

#include "jobs/annuity/device/pass.h"
#include "jobs/lib/moments.h"

typedef struct ScenarioValue {
    double claims;
    double fees;
    double deficiency;
} ScenarioValue;

typedef struct Totals {
    Moments values[VALUES];
    Moments flows[FLOWS];
    int scenarios; /* finished so far */
} Totals;

typedef struct GreekTotals {
    Moments greek;
    Moments legs[BUMP_LEGS]; /* pv_net: up, down and perhaps the base */
} GreekTotals;

typedef struct StressTotals {
    Moments values[VALUES];
    Moments change; /* in pv_net */
} StressTotals;

/* A view of the state's arrays. Policies are in the order of projection. */
typedef struct Tally {
    Totals *totals;
    ScenarioValue *scenarios;
    Moments *policies; /* [policy][VALUES] */
    Moments *plans;    /* [plan][VALUES] */
    double *cashflows; /* [period][CASHFLOW_COLUMNS], summed over scenarios */
    GreekTotals *greeks;
    GreekTotals *key_rates;
    StressTotals *stresses;
    Moments *policy_greeks; /* [greek][policy] */
    Moments *trials;        /* by plan: pv_net at the fee being tried */
} Tally;

void tally_open(const Model *model, Arrays *state);
Tally tally_of(const Arrays *state);

/* Adds a shard of any pass but the audit. */
void tally_add(const Model *model, Pass pass, uint64_t shard, const Arrays *partial, Arrays *state);
