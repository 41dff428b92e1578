/* A trace's death rates, and the annuity that a gmib prices on them. */
#pragma once

#include "jobs/annuity/audit/trace/subject.h"

void life_write_inputs(const Subject *subject);

/* Up to "yearly_death_rate", for a table that has "age" and "years_since_issue". */
void life_add_columns(const Subject *subject);

/* Defines what those columns need of a policy year. */
void life_define_year(const Subject *subject, int year);

/* Defines "annuity_due": as the end of a table of its payments if the policy buys one, and otherwise as 0.
 * Needs "last_rate_state". */
void life_write_annuity(const Subject *subject);
