/* The households of one period: what they hold, how they behave, and how well they obey the Euler equation.
 */
#pragma once

#include "jobs/economy/report/choices.h"

/* The summary's `distribution`. The choices must have their propensities to consume. */
json_t *describe_distribution(const Choices *choices, const Buffer *mass, Error *err);

/* Adds that to the summary, and the Euler errors to `accuracy`, and writes the series `distribution`. */
MUST_CHECK bool report_cross_section(const Choices *choices, const Buffer *mass, json_t *summary,
                                     json_t *accuracy, Error *err);

/* The series `ages` of a life cycle. */
MUST_CHECK bool report_ages(const Population *population, Error *err);
