/* What the host and the annuity kernels both read. This text is C and OpenCL C at once, so it keeps to int
 * and double, and every struct is laid out with no padding. */
#pragma once

#ifndef __OPENCL_VERSION__
#include "kernels/lib/moments.h"
#endif

enum {
    MAX_FUNDS = 32,
    FEW_FUNDS = 4, /* whose mix stays in registers */
    MAX_AGE = 130,
    AGES = MAX_AGE + 1,
    NEVER = 999, /* policy years */

    /* Scenarios lie side by side in tiles, [tile][row][TILE]. A CPU then streams through one tile, and
     * neighbouring items of a GPU still read neighbouring memory. */
    TILE = 16,
};

/* The amount that a rider's fee, its lapses and its claim at maturity go by. */
enum Guarantee {
    GUARANTEE_BASE,
    GUARANTEE_BALANCE, /* which is then also the most that can be withdrawn */
    GUARANTEE_DEATH_BASE
};

typedef struct RiderTraits {
    int guarantee;
    int withdraws;
    int pays_at_maturity; /* and so needs a term */
} RiderTraits;

typedef struct Plan {
    double base_fee;
    double rider_fee;
    double withdrawal_rate;
    double rollup_rate;
    double credit_multiple;
    double death_rollup_rate;
    double lapse_rate;
    double lapse_slope;
    double lapse_trigger;
    double lapse_floor;
    double lapse_cap;
    double withdrawal_lapse_factor;
    int rider; /* its place in jobs/annuity/riders.c, which gives the traits */
    RiderTraits traits;
    int term_years; /* or NEVER */
    int fee_on_account;
    int income_age;
    int simple_rollup;
    int rollup_years;
    int credit_year;
    int ratchet_months;
    int stop_age;
    int death_benefit;
    int death_ratchet;
    int rebalance;
    int unused;
} Plan;

/* A plan's fees for one step, at the rider fee being tried. */
typedef struct Fees {
    double base_on_account;
    double rider_on_account;
    double rider_on_guarantee;
    int idle; /* the plan's policies are left out of this pass */
    int unused;
} Fees;

typedef struct Cohort {
    double weight;
    double utilization;
    double rate;
    int number;
    int start; /* the policy years before it withdraws, or NEVER */
} Cohort;

typedef struct Policy {
    double count;
    double premium;
    double benefit_base;
    double balance;
    double death_base;
    int place; /* in the file's order, which its id and holdings keep */
    int plan;
    int female;
    int qualified;
    int issue_age;
    int term_years; /* or NEVER */
    int elapsed;    /* steps from issue to valuation */
    int steps;
    int short_months; /* the last step's length if the term cuts it short, and otherwise 0 */
    int short_row;    /* that step's place in a scenario */
    int first_cohort; /* of a run, in order of start, that policies alike share */
    int cohort_count;
} Policy;

/* Whether the two can differ only in their amounts. Policies that share cohorts share their plan and age. */
static inline int policies_alike(Policy a, Policy b)
{
    return a.first_cohort == b.first_cohort && a.elapsed == b.elapsed && a.female == b.female &&
           a.term_years == b.term_years && a.short_months == b.short_months;
}

/* By regime. */
typedef struct Fund {
    double fee;
    double volatility[2];
    double drift[2];
    int follows_rate[2]; /* the drift is the period's forward rate instead */
} Fund;

/* How a block of scenarios is made. Its rows are, for each whole step and then each short one, every fund's
 * growth and then the discount. */
typedef struct Generator {
    double switch_chance[2]; /* of leaving each regime */
    double rate_shift;
    double volatility_shift;
    int first_scenario;
    int scenarios;
    int funds;
    int steps;
    int short_steps;
    int steps_per_year;
    int periods_per_year;
    int switching;
    int file_scenarios;
    int file_periods; /* after which they repeat */
    int file_has_rate;
    int unused;
} Generator;

static inline int scenario_rows(Generator generator)
{
    return (generator.steps + generator.short_steps) * (generator.funds + 1);
}

/* The rows that a period adds to a record of draws: the regime's two, then these for each fund. */
enum {
    DRAW_REGIME_UNIFORM,
    DRAW_REGIME,
    REGIME_DRAWS
};
enum {
    DRAW_UNIFORM,
    DRAW_NORMAL,
    DRAW_GROWTH,
    FUND_DRAWS
};

enum Flow {
    WITHDRAWAL_CLAIMS,
    DEATH_CLAIMS,
    MATURITY_CLAIMS,
    RIDER_FEES,
    BASE_FEES,
    FLOWS
};

enum {
    IN_FORCE = FLOWS, /* follows the flows of each cash flow period */
    CASHFLOW_COLUMNS
};

/* What is kept of each policy in each scenario, and the third that follows from them. */
enum Value {
    VALUE_CLAIMS,
    VALUE_FEES,
    KEPT_VALUES,
    VALUE_NET = KEPT_VALUES,
    VALUES
};

/* One launch: a range of policies through a block of scenarios.
 *
 * The ledger's rows are the present value of each flow, then of each year's net, then the cash flows. */
typedef struct Work {
    double fund_scale; /* for the funds whose bit is set in scaled_funds */
    unsigned scaled_funds;
    int first_policy;
    int policies;
    int chunks; /* the policies are dealt among this many work-items for each scenario */
    int scenarios;
    int width; /* scenarios, rounded up to whole lanes */
    int funds;
    int plans;
    int scenario_rows;
    int steps_per_year;
    int steps_per_period;
    int first_cashflow_row;
    int ledger_rows;
    int legs; /* 1, or 2 for a Greek's bumps up and down */
} Work;

enum TraceColumn {
    TRACE_IN_FORCE,
    TRACE_GROWTH,
    TRACE_ACCOUNT_BOP,
    TRACE_BASE_FEE,
    TRACE_WITHDRAWAL,
    TRACE_SHORTFALL,
    TRACE_EXCESS,
    TRACE_RIDER_FEE,
    TRACE_ACCOUNT,
    TRACE_BENEFIT_BASE,
    TRACE_BALANCE,
    TRACE_DEATH_BASE,
    TRACE_DEATH_RATE,
    TRACE_LAPSE_RATE,
    TRACE_FLOWS,
    TRACE_DISCOUNT = TRACE_FLOWS + FLOWS,
    TRACE_COLUMNS
};

/* Where a column's first row lies in tiles of `rows` rows. Its next row is TILE further on. */
static inline unsigned long tiled(unsigned long column, unsigned long rows)
{
    return column / TILE * rows * TILE + column % TILE;
}
