#pragma once

#include "jobs/annuity/model.h"

/* By enum Flow. */
extern const char *const FLOW_NAMES[FLOWS];

/* Writes the summary, and every series but the audit's. */
MUST_CHECK bool results_write(const Model *model, const Arrays *state, Sink *out, Error *err);
