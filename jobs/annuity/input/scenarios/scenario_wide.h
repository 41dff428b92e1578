/* The wide layout of the American Academy of Actuaries' generator: a file for each fund, with no header, a
 * row for each scenario and a column for each period. */
#pragma once

#include "jobs/annuity/input/scenarios/scenario_file.h"

MUST_CHECK bool scenario_file_read_wide(ScenarioFile *file, json_t *tables);
