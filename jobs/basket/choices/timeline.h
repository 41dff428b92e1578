/* The times at which steps end. Every event is among them. */
#pragma once

#include "jobs/basket/choices/choices.h"

/* How many steps the job may have. */
uint timeline_most_steps(const Draft *draft);

/* Cuts each gap between events into equal steps. Gives the times from 0, which the caller unrefs. */
GArray *timeline_cut_evenly(const Draft *draft, double steps_per_year);

/* Writes the steps to the plan. */
void timeline_keep(Draft *draft, Times times);
