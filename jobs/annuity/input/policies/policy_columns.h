/* The columns of the in-force file, and the headers that they may have. */
#pragma once

#include "jobs/annuity/input/plans.h"

/* A column for each held fund follows these. */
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
    POLICY_MATURITY_DATE,
    POLICY_BASE_FEE,
    POLICY_RIDER_FEE,
    POLICY_WITHDRAWAL_RATE,
    POLICY_ROLLUP_RATE,
    POLICY_FUNDS
};

/* What the table's layout points to. */
typedef struct PolicyColumns {
    TableColumn columns[POLICY_FUNDS + MAX_HELD_FUNDS];
    const char *fund_aliases[MAX_HELD_FUNDS][2];
    char *fund_headers[MAX_HELD_FUNDS];
} PolicyColumns;

/* Opens the file, and refuses one whose header alone shows that it cannot be valued. `columns` starts zeroed,
 * and must outlive the table. */
Table *policy_table_open(Draft *draft, const Catalogue *catalogue, PolicyColumns *columns);

void policy_columns_clear(PolicyColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PolicyColumns, policy_columns_clear)
