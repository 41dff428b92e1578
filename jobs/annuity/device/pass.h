/* A pass is one round of the job: the portfolio through every scenario, or the audit's traces.
 *
 * A round's arguments are "pass" and "fees". */
#pragma once

#include "jobs/annuity/model.h"

/* In the order that a job takes them. */
typedef enum Purpose {
    PASS_VALUATION,
    PASS_GREEK,
    PASS_FAIR_FEE,
    PASS_AUDIT,
    PASS_NONE
} Purpose;

typedef struct Pass {
    Purpose purpose;
    int index; /* which Greek, or which trial of the fees */
} Pass;

/* A shard's partial has "work", and "by_plan" as sum_plans() leaves it; but for a trial of fees, "moments";
 * and for the valuation, "totals", the ledger's rows of present values, and "cashflows". A trace's has
 * "trace" and, with built-in scenarios, "draws". */
MUST_CHECK bool pass_run(const Arrays *job, const Round *round, Range shards, Device *device, Sink *out,
                         Error *err);

/* What a device needs for any pass. */
Estimate pass_estimate(const Model *model);
