/* A term that ends between steps makes its policy's last step short. The scenarios have a row for each such
 * step that some policy takes, after the rows of the whole steps. */
#pragma once

#include "jobs/annuity/model.h"

/* Sets each policy's short_row, and adds "short_ends": the month at which each short step ends, counted from
 * the first step's start, rising, and then INT_MAX. */
void short_steps_list(Arrays *job);

/* That month, for a policy whose last step is short. */
int short_step_end(const Policy *policy, int steps_per_year);
