/* Returns, factors and index levels are all valid numbers for one another, and only their pattern tells them
 * apart. */
#pragma once

#include "jobs/annuity/input/scenarios/scenario_file.h"

/* Refuses a file that does not look like its `values`, or like its number of periods a year. */
MUST_CHECK bool scenario_file_check_shape(const ScenarioFile *file);
