/* The income chain that was solved. With several macro states, it is their average. */
#pragma once

#include "jobs/economy/model.h"
#include "jobs/sink.h"

/* Writes the series `income`, adds `income` to the summary, and warns if the chain is far from the process in
 * `asked`, the params' `income`. */
MUST_CHECK bool report_income(const Model *average, const json_t *asked, json_t *summary, Sink *out,
                              Error *err);
