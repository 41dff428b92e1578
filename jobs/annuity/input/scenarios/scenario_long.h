/* The long layout: a row for each scenario and period, in any order. */
#pragma once

#include "jobs/annuity/input/scenarios/scenario_file.h"

MUST_CHECK bool scenario_file_read_long(ScenarioFile *file, const json_t *table);
