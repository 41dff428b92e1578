#include "jobs/annuity/plan_fields.h"

static const char *const FEE_BASES[] = {"guarantee", "account", NULL};
static const char *const ROLLUP_TYPES[] = {"compound", "simple", NULL};

const PlanField PLAN_FIELDS[PLAN_FIELD_COUNT] = {
    {"term_years", offsetof(Plan, term_years), FIELD_WHOLE, .max = MAX_AGE, .hint = "term|maturity"},
    {"base_fee", offsetof(Plan, base_fee), FIELD_NUMBER, .max = 1, .max_bare = 0.1,
     .hint = "fees?|charges?|m&e|m & e"},
    {"rider_fee", offsetof(Plan, rider_fee), FIELD_NUMBER, .max = 1, .max_bare = 0.1,
     .hint = "fees?|charges?"},
    {"fee_basis", offsetof(Plan, fee_on_account), FIELD_CHOICE, .choices = FEE_BASES},
    {"withdrawal_rate", offsetof(Plan, withdrawal_rate), FIELD_NUMBER, .max = 1,
     .hint = "withdrawal|wd|payout|gawa|mawp"},
    {"income_age", offsetof(Plan, income_age), FIELD_WHOLE, .max = MAX_AGE, .hint = "income age|min\\w* age"},
    {"rollup_rate", offsetof(Plan, rollup_rate), FIELD_NUMBER, .max = 1, .max_bare = 0.2,
     .hint = "roll.?up|bonus"},
    {"rollup_type", offsetof(Plan, simple_rollup), FIELD_CHOICE, .choices = ROLLUP_TYPES},
    {"rollup_years", offsetof(Plan, rollup_years), FIELD_WHOLE, .max = MAX_AGE},
    {"credit_year", offsetof(Plan, credit_year), FIELD_WHOLE, .max = MAX_AGE},
    {"credit_multiple", offsetof(Plan, credit_multiple), FIELD_NUMBER, .max = 100},
    {"ratchet_months", offsetof(Plan, ratchet_months), FIELD_WHOLE, .max = 12 * MAX_AGE,
     .hint = "ratchet|step.?up|reset"},
    {"stop_age", offsetof(Plan, stop_age), FIELD_WHOLE, .max = MAX_AGE},
    {"death_benefit", offsetof(Plan, death_benefit), FIELD_FLAG, .max = 1, .hint = "gmdb|db|death"},
    {"death_rollup_rate", offsetof(Plan, death_rollup_rate), FIELD_NUMBER, .max = 1, .max_bare = 0.2},
    {"death_ratchet", offsetof(Plan, death_ratchet), FIELD_FLAG, .max = 1},
    {"rebalance", offsetof(Plan, rebalance), FIELD_FLAG, .max = 1},
    {"lapse_rate", offsetof(Plan, lapse_rate), FIELD_NUMBER, .max = 1, .hint = "lapses?"},
    {"lapse_slope", offsetof(Plan, lapse_slope), FIELD_NUMBER, .max = 10},
    {"lapse_trigger", offsetof(Plan, lapse_trigger), FIELD_NUMBER, .max = 10},
    {"lapse_floor", offsetof(Plan, lapse_floor), FIELD_NUMBER, .max = 10},
    {"lapse_cap", offsetof(Plan, lapse_cap), FIELD_NUMBER, .max = 10},
    {"withdrawal_lapse_factor", offsetof(Plan, withdrawal_lapse_factor), FIELD_NUMBER, .max = 10},
    {"income_rate", offsetof(Plan, income_rate), FIELD_NUMBER, .max = 1},
    {"election_rate", offsetof(Plan, election_rate), FIELD_NUMBER, .max = 1},
};

const Plan DEFAULT_PLAN = {
    .term_years = NEVER,
    .withdrawal_rate = 0.05,
    .rollup_years = 10,
    .credit_multiple = 2,
    .stop_age = MAX_AGE,
    .lapse_slope = 1.25,
    .lapse_trigger = 1.1,
    .lapse_floor = 0.5,
    .lapse_cap = 1,
    .withdrawal_lapse_factor = 1,
    .election_rate = 1,
};
