/* Annuity jobs for the tests. */
#pragma once

#include "tests/models/annuity_oracle.h"
#include "tests/support/jobs.h"

/* A portfolio with every feature drawn at random, in the form that the oracle takes. The seed also picks the
 * steps, the funds and the model of scenarios. */
json_t *annuity_random_spec(unsigned seed, int policies, int scenarios);

/* Adds `copies` of each policy that differ from it only in their amounts. */
json_t *annuity_with_lookalikes(const json_t *spec, int copies);

/* Two audited gmibs with mapped funds and terms of their own, under Hull-White rates and two regimes. The
 * first matures inside a period, and the second on an anniversary. */
json_t *annuity_hedged_spec(void);

/* A job of these params, written as for json_of(). */
json_t *annuity_spec(const char *params);

/* On the shared daemon. */
json_t *annuity_run(const json_t *spec);
json_t *annuity_refused(const json_t *spec, const char *pointer, const char *words);
json_t *annuity_with_upload(const json_t *spec, const char *pointer, const char *text);

void assert_annuity_warns(const json_t *outcome, const char *words);
void assert_annuity_silent(const json_t *outcome);

/* The outcome must have all that the oracle's result has. */
void assert_annuity_matches(const json_t *outcome, const json_t *oracle, double tolerance);
