/* Reading an economy's two sources of risk: the macro state, and households' incomes. */
#pragma once

#include "jobs/economy/model.h"

/* Fills the model's chains, levels and shares, and adds "income_moves" to the plan. */
MUST_CHECK bool risk_read(json_t *params, Model *model, Arrays *plan, Error *err);

/* Adds "path" to the plan, given or drawn, once the model has its periods. */
MUST_CHECK bool risk_read_path(const json_t *params, const Model *model, Arrays *plan, Error *err);
