/* A policy's age at issue, its duration and its term, from whichever ages and dates its row has. */
#pragma once

#include "jobs/annuity/input/draft.h"

enum {
    NO_AGE = -1
};

typedef struct PolicyAges {
    int issue_age;
    int months;         /* from issue to the valuation */
    int withdrawal_age; /* or NO_AGE */
    int term_months;    /* its own, or NO_AGE */
} PolicyAges;

/* False with faults, as when two of them disagree by over a year. */
bool policy_ages_read(Table *table, Date valuation, bool nearest_birthday, PolicyAges *ages);
