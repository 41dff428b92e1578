/* A plain scalar reading of docs/reference/annuity-audit.md, sharing no code with the kind: one cohort, one
 * scenario and one step at a time, with a balance for each fund.
 *
 * It takes a spec whose tables are inline, with ages and durations as numbers, and with built-in scenarios.
 */
#pragma once

#include "tests/support/testing.h"

/* What a Greek moves. */
typedef struct AnnuityShift {
    double funds; /* as a share of each */
    double rate;
    double volatility;
} AnnuityShift;

/* Gives {"summary": the pv_ fields, "series": {"policies", "plans", "scenarios", "cashflows"}}, with the
 * columns that are computed. Every plan must be in use. */
json_t *annuity_oracle(const json_t *spec, AnnuityShift shift);

/* The same, with a row of `stresses` written into the job's inputs. Of the funds' own columns it takes
 * fund_f0, for which the policies must give their premiums. */
json_t *annuity_oracle_stressed(const json_t *spec, const json_t *stress);

/* A scenario's growth before fees, [period][fund], of which the last period lasts only `last_part` of its
 * length. The caller frees it. */
double *annuity_oracle_growth(const json_t *spec, int scenario, int periods, double last_part,
                              AnnuityShift shift);

/* The integral of the rate from 0. */
double annuity_oracle_interest(const json_t *params, double time);

double annuity_number(const json_t *object, const char *key, double fallback);
