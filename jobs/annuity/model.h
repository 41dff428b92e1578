/* An annuity job as `prepare` leaves it for the other steps.
 *
 * In this folder a "plan" is an insurance plan, so the named arrays that other kinds call their plan are
 * called the job. */
#pragma once

#include "jobs/kind.h"
#include "kernels/annuity/records.h"

enum {
    SEXES = 2,
    BUNDLE_SIZE = 8
};

typedef enum ScenarioSource {
    SOURCE_PHILOX,
    SOURCE_TWISTER,
    SOURCE_FILE
} ScenarioSource;

typedef struct Settings {
    uint64_t seed;
    bool single;
    bool fair_fee;
    int years;
    int steps_per_period; /* of the cash flows */
    int max_age;
    int table_year;
    int improvement_years;
    double mortality_multiplier;
    ScenarioSource source;
    Generator generator; /* of all the scenarios, with no shift */
    Digest market_key;   /* of all that the scenarios depend on */
    int block_width;     /* scenarios in a shard; whole tiles */
    int bundles;         /* runs of up to BUNDLE_SIZE policies that are alike */
    int64_t cohorts;
    int64_t cohort_steps; /* in one scenario */
    double account_value;
} Settings;

/* One cohort of one policy in one scenario, all as indexes. */
typedef struct Trace {
    int policy;
    int cohort;
    int scenario;
} Trace;

/* A view of the job's arrays. */
typedef struct Model {
    const Arrays *job;
    const Settings *settings;
    int steps;
    int steps_per_year;
    int scenarios;
    int fund_count;
    int held_count;
    int plan_count;
    int policy_count;
    const Fund *funds;
    const MappedFund *map; /* NULL if policies hold the funds themselves */
    const Plan *plans;
    const Policy *policies; /* in the order of projection */
    const Cohort *cohorts;
} Model;

Model model_of(const Arrays *job);

int model_years(const Model *model);
int model_periods(const Model *model); /* of the scenarios */
int model_cashflow_periods(const Model *model);
int model_ledger_rows(const Model *model);

/* The bytes that one scenario takes in a block. */
size_t model_scenario_bytes(const Model *model);

/* Those that its regimes and short rates take while the block is made. */
size_t model_state_bytes(const Model *model);

static inline int age_at_valuation(const Policy *policy, int steps_per_year)
{
    return policy->issue_age + policy->elapsed / steps_per_year;
}

/* Whether it is projected to the end of its term. */
static inline bool policy_reaches_term(const Policy *policy)
{
    return policy->elapsed + policy->steps == policy->term_step;
}

/* The chance in one step of what has this chance in a year. */
double step_rate(double yearly, int steps_per_year);

static inline int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

/* The place of a text in a list that has a final NULL, or -1. */
int name_index(const char *const *names, const char *name);
