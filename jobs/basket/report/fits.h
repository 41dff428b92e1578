/* What a result says of the fits to implied quotes. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/sink.h"

/* Sets the summary's `fit`, and writes the series `quotes` and `local_volatility` if an asset has quotes. */
MUST_CHECK bool basket_report_fits(const Model *model, const char *const *names, json_t *summary, Sink *out,
                                   Error *err);
