/* The oracle's recursion. Letters are those of docs/reference/annuity-audit.md. */
#pragma once

#include "tests/models/annuity_oracle.h"

enum {
    ORACLE_FLOWS = 5, /* withdrawal, death and maturity claims, fees, base fees */
    ORACLE_YEARS = 131,
    ORACLE_FUNDS = 32,
};

/* One cohort of one policy. */
typedef struct OracleCohort {
    int policy, plan;
    int m, d, N, issue_age, term, s;
    int last_months; /* the length of step N */
    double L, u, g;
    double g_by_year[ORACLE_YEARS]; /* for one who starts then */
    double premium, B, G, H;
    int funds;
    double held[ORACLE_FUNDS];
    double q[ORACLE_YEARS]; /* yearly, by policy year */
    double lapse[ORACLE_YEARS];

    bool gmwb, gmab, none, on_account, simple, death_benefit, death_ratchet, rebalance;
    int income_age, rollup_years, credit_year, ratchet_months, stop_age;
    double base_fee, rider_fee, rollup_rate, credit_multiple, death_rollup_rate;
    double slope, trigger, floor, cap, withdrawal_factor;
} OracleCohort;

/* Every cohort of every policy. */
GArray *annuity_oracle_cohorts(const json_t *params, double fund_scale);

/* Adds each step's flows, and then its opening in-force, to `steps`. `growth` is [step][fund], after fees,
 * and `last_growth` stands for its row N. */
void annuity_oracle_project(const OracleCohort *cohort, const double *growth, const double *last_growth,
                            double (*steps)[ORACLE_FLOWS + 1]);
