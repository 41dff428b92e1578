/* The audit: the series `audit` and `draws`, and the workbook. */
#pragma once

#include "jobs/annuity/model.h"

/* Does nothing when no audit was asked for. */
MUST_CHECK bool audit_write(const Model *model, const Arrays *state, Sink *out, Error *err);
