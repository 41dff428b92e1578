/* Runs traffic's program, and completes its result with what a program cannot hold: texts and nulls. */
#pragma once

#include "jobs/kind.h"
#include "jobs/traffic/network.h"

/* Adds what report_run() needs to the plan. */
void report_plan(Arrays *plan, const Network *network, const json_t *params);

MUST_CHECK bool report_run(const Arrays *plan, Device *device, Sink *out, Error *err);
