#pragma once

#include "jobs/basket/estimate/state.h"
#include "jobs/sink.h"

/* Writes the summary and the series of a job that has run all its stages. */
MUST_CHECK bool basket_write_result(const State *state, Sink *out, Error *err);
