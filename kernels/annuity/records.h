/* What the host and the annuity kernels both read. This text is C and OpenCL C at once, so it keeps to int
 * and double, and every struct is laid out with no padding. */
#pragma once

#ifndef __OPENCL_VERSION__
#include "kernels/lib/moments.h"
#endif

enum {
    MAX_FUNDS = 32,
    MAX_HELD_FUNDS = 256, /* that policies hold: the rows of a fund map, or else the funds themselves */
    FEW_FUNDS = 4,        /* whose mix stays in registers */
    MAX_AGE = 130,
    AGES = MAX_AGE + 1,
    NEVER = 999, /* policy years */
    NO_TERM = 12 * NEVER,
    CURVE_MONTHS = 12 * 2 * AGES, /* the longest projection, and then the longest annuity */
    BUMP_LEGS = 3,                /* the most of a Greek */
    MAX_LEGS = 8,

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
    int annuitizes;       /* what it then guarantees is the price of an income for life */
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
    double income_rate;
    double election_rate;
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
} Plan;

/* What a pass does with a plan. */
typedef struct FeeTrial {
    double rider_fee; /* for all its policies; negative if they keep their own */
    int idle;         /* they are left out */
    int unused;
} FeeTrial;

/* The mortality of policies that share it, by policy years since the valuation's. */
typedef struct Life {
    double death_rates[AGES + 1]; /* of one step */
    double forces[AGES + 1];      /* the yearly chance of surviving is exp(-force) */
} Life;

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
    double base_fee; /* these three are the plan's, unless the policy has its own */
    double rider_fee;
    double rollup_rate;
    double withdrawal_rate; /* negative if it goes by the plan */
    int place;              /* in the file's order, which its id and holdings keep */
    int plan;
    int female;
    int qualified;
    int issue_age;
    int life;
    int term_months; /* or NO_TERM */
    int term_step;   /* that ends the term, counted from issue */
    int elapsed;     /* steps from issue to valuation */
    int steps;
    int short_months; /* the last step's length if the term cuts it short, and otherwise 0 */
    int short_row;    /* that step's place in a scenario */
    int first_cohort; /* of a run, in order of start, that policies alike share */
    int cohort_count;
} Policy;

/* Whether the two can differ only in their amounts. Policies that share cohorts share their plan, age and
 * withdrawal rate. */
static inline int policies_alike(Policy a, Policy b)
{
    return a.first_cohort == b.first_cohort && a.elapsed == b.elapsed && a.female == b.female &&
           a.term_months == b.term_months && a.term_step == b.term_step && a.short_months == b.short_months &&
           a.base_fee == b.base_fee && a.rider_fee == b.rider_fee && a.rollup_rate == b.rollup_rate;
}

/* By regime. */
typedef struct Fund {
    double fee;
    double volatility[2];
    double drift[2];
    double rate_loading; /* the weight of its independent normal in the short rate's shock */
    int follows_rate[2]; /* the drift is the period's forward rate instead */
} Fund;

typedef struct MappedFund {
    double fee;
    double weights[MAX_FUNDS];
} MappedFund;

/* Under Hull-White the short rate is a deviation, which reverts to 0, plus what fits the curve. Over some
 * months, the deviation's end and its integral are each linear in three things: where it starts, the normal
 * that moves the rate's Brownian motion, and a normal for that motion's path between its ends. */
typedef struct RateResponse {
    double to_start;
    double to_shock;
    double to_bridge;
} RateResponse;

typedef struct RateMove {
    RateResponse deviation;
    RateResponse integral;
} RateMove;

/* The bond that pays in `years` costs, in month t, exp(-(level(t + 12 years) - level(t) - convexity[12 years]
 * + durations[years] x state)), where a level is curve plus convexity. The state is the deviation or, in a
 * file with rates, the rate itself, and there is then no curve. */
typedef struct Rates {
    double curve[CURVE_MONTHS];     /* the zero rate times the time */
    double convexity[CURVE_MONTHS]; /* half the variance of the deviation's integral */
    double durations[AGES];
    RateMove moves[12 + 1]; /* by months */
    double own_loading;     /* what the funds leave of the rate's shock */
} Rates;

/* How a block of scenarios is made. Its rows are, for each whole step and then each short one, every held
 * fund's growth, the discount and perhaps the state that prices bonds. */
typedef struct Generator {
    double switch_chance[2]; /* of leaving each regime */
    double volatility_shift;
    int first_scenario;
    int scenarios;
    int funds;
    int held_funds;
    int steps;
    int short_steps;
    int steps_per_year;
    int periods_per_year;
    int switching;
    int stochastic_rates;
    int keeps_rate_state;
    int file_scenarios;
    int file_periods; /* after which they repeat */
    int file_has_rate;
} Generator;

static inline int step_rows(Generator generator)
{
    return generator.held_funds + 1 + generator.keeps_rate_state;
}

static inline int scenario_rows(Generator generator)
{
    return (generator.steps + generator.short_steps) * step_rows(generator);
}

static inline int scenario_periods(Generator generator)
{
    return generator.steps * generator.periods_per_year / generator.steps_per_year;
}

enum {
    DRAWN_TOGETHER = 4 /* steps or periods of one work-item, which so takes whole calls of Philox */
};

/* What one period hands to the next: these rows if rates are stochastic, and then any regime. */
enum {
    STATE_SHOCK,
    STATE_BRIDGE,
    STATE_DEVIATION, /* these two are at the period's start */
    STATE_INTEGRAL,
    RATE_STATES
};

static inline int state_rows(Generator generator)
{
    return generator.stochastic_rates * RATE_STATES + generator.switching;
}

/* The rows that a period adds to a record of draws: those that funds share, then these for each fund. */
enum {
    DRAW_REGIME_UNIFORM,
    DRAW_REGIME,
    DRAW_RATE_UNIFORM,
    DRAW_BRIDGE_UNIFORM,
    DRAW_RATE,
    SHARED_DRAWS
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
    double leg_weights[MAX_LEGS]; /* a policy's result is this sum of its values in each leg */
    int first_policy;
    int policies;
    int chunks; /* the policies are dealt among this many work-items for each scenario */
    int scenarios;
    int width; /* scenarios, rounded up to whole lanes */
    int funds; /* that are held */
    int plans;
    int plan_sums; /* the plans, or 1 in a pass that wants only their total */
    int lives;
    int max_age;
    int step_rows;
    int scenario_rows;
    int steps_per_year;
    int steps_per_period;
    int first_cashflow_row;
    int ledger_rows;
    int legs; /* valuations that the pass combines, such as a Greek's up and down */
    int unused;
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
    TRACE_ANNUITY_DUE,
    TRACE_COLUMNS
};

/* Where a column's first row lies in tiles of `rows` rows. Its next row is TILE further on. */
static inline unsigned long tiled(unsigned long column, unsigned long rows)
{
    return column / TILE * rows * TILE + column % TILE;
}
