/* A pass is one round of the job: the portfolio through every scenario, or the audit's traces.
 *
 * A round's arguments are "pass" and "trials". */
#pragma once

#include "jobs/annuity/model.h"

/* In the order that a job takes them. */
typedef enum Purpose {
    PASS_VALUATION,
    PASS_GREEK,
    PASS_KEY_RATE,
    PASS_STRESS,
    PASS_FAIR_FEE,
    PASS_AUDIT,
    PASS_NONE
} Purpose;

typedef struct Pass {
    Purpose purpose;
    int index; /* which Greek, key rate, group of stresses or trial of the fees */
} Pass;

/* The job's array that has an entry for each pass of that purpose, or NULL. */
static inline const char *pass_list(Purpose purpose)
{
    static const char *const lists[PASS_NONE + 1] = {
        [PASS_GREEK] = "greeks", [PASS_KEY_RATE] = "key_rates", [PASS_STRESS] = "stress_groups"};

    return lists[purpose];
}

/* A shard's partial has "work", and "by_plan" as sum_plans() leaves it; but for a trial of fees, "moments";
 * and for the valuation, "totals", the ledger's rows of present values, and "cashflows". A trace's has
 * "trace" and, with built-in scenarios, "draws". */
MUST_CHECK bool pass_run(const Arrays *job, const Round *round, Range shards, Device *device, Sink *out,
                         Error *err);

/* What a device needs for any pass. */
Estimate pass_estimate(const Model *model);
