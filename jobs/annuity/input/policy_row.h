/* One row of the in-force file. */
#pragma once

#include "jobs/annuity/input/cohorts.h"

/* A column for each fund follows these. */
enum PolicyColumn {
    POLICY_ID,
    POLICY_PLAN,
    POLICY_COUNT,
    POLICY_SEX,
    POLICY_QUALIFIED,
    POLICY_TERM_YEARS,
    POLICY_PREMIUM,
    POLICY_BENEFIT_BASE,
    POLICY_BALANCE,
    POLICY_DEATH_BASE,
    POLICY_WITHDRAWAL_AGE,
    POLICY_UTILIZATION,
    POLICY_ACCOUNT_VALUE,
    POLICY_ISSUE_DATE,
    POLICY_DURATION_MONTHS,
    POLICY_ISSUE_AGE,
    POLICY_BIRTH_DATE,
    POLICY_AGE,
    POLICY_FUNDS
};

extern const char *const POLICY_COLUMN_NAMES[POLICY_FUNDS];

/* What a row is read against. */
typedef struct Basis {
    const Catalogue *catalogue;
    int funds;
    int steps_per_year;
    int years;
    int max_age;
    bool nearest_birthday;
    Date valuation; /* its year is 0 when none is given */
} Basis;

typedef struct PolicyRow {
    Policy policy; /* without its place or cohorts; its steps are below 1 if it has expired */
    Intent intent;
    double account;
    double holdings[MAX_FUNDS];
} PolicyRow;

/* Reads all but the id. False with faults. */
bool policy_row_read(Table *table, const Basis *basis, PolicyRow *row);
