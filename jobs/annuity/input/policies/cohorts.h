/* The table of withdrawal cohorts, and the cohorts that it gives each policy. Policies that are alike share
 * one run of cohorts, so a large file needs few. */
#pragma once

#include "jobs/annuity/input/plans.h"
#include "jobs/annuity/input/policies/policy_ages.h"

typedef struct CohortBook CohortBook;

/* What a policy's own row says of its withdrawals. */
typedef struct Intent {
    int withdrawal_age; /* or NO_AGE */
    double utilization;
} Intent;

/* NULL with faults. The catalogue must outlive it. */
CohortBook *cohort_book_read(Draft *draft, const Catalogue *catalogue);

/* Whether some row is only for policies that are qualified, or only for those that are not. */
bool cohort_book_splits_by_status(const CohortBook *book);

/* Sets the policy's first_cohort and cohort_count. `row` is for faults. */
void cohort_book_assign(CohortBook *book, Policy *policy, Intent intent, size_t row);

/* Adds "cohorts" to the job. False if any policy's cohorts were at fault. */
MUST_CHECK bool cohort_book_finish(CohortBook *book);

void cohort_book_free(CohortBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CohortBook, cohort_book_free)
