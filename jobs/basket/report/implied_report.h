/* What a result says about the local volatility that was built from implied quotes. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/sink.h"

/* Writes the series `local_volatility`, if any asset has quotes, and appends to the warnings. */
MUST_CHECK bool basket_report_implied(const Model *model, const char *const *names, json_t *warnings,
                                      Sink *out, Error *err);
