/* One row of the in-force file. */
#pragma once

#include "jobs/annuity/input/policies/cohorts.h"
#include "jobs/annuity/input/policies/policy_columns.h"

/* What a row is read against. */
typedef struct Basis {
    const Catalogue *catalogue;
    int funds; /* that are held */
    int steps_per_year;
    int years;
    int max_age;
    bool nearest_birthday;
    Date valuation; /* its year is 0 when none is given */
    RateLimits fee_limits;
    RateLimits withdrawal_limits;
    RateLimits rollup_limits;
} Basis;

typedef struct PolicyRow {
    Policy
        policy; /* without its place, life, cohorts or short_row; its steps are below 1 if it has expired */
    Intent intent;
    int months; /* since issue */
    double account;
    bool by_fund; /* the row says how the account is invested */
    double holdings[MAX_HELD_FUNDS];
} PolicyRow;

/* Reads all but the id. False with faults. The death base is kept even if the plan has no use for it. */
bool policy_row_read(Table *table, const Basis *basis, PolicyRow *row);
