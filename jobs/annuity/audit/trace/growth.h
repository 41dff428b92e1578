/* What a trace takes from its scenario's sheet: the funds' growth and the interest of each step. */
#pragma once

#include "jobs/annuity/audit/trace/subject.h"

/* The policy's value in each fund, and "opening_account". */
void growth_write_holdings(const Subject *subject);

/* Inputs for the last step, if that ends inside a period; and for any, "last_rate_state". */
void growth_write_last_step(const Subject *subject);

/* Each fund's growth, "growth" itself, and the mix. */
void growth_add_columns(const Subject *subject);

void growth_put_opening_mix(const Subject *subject);

/* Defines what those columns need of a step, and "rates", the sum of its periods'. */
void growth_define_step(const Subject *subject, int step);
