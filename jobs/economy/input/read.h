/* From an economy's params to its model: what the schema cannot check, and the defaults it cannot state. */
#pragma once

#include "base/error.h"
#include "jobs/economy/model.h"

/* The params must be valid by the schema, and get the defaults that do not depend on a solve. Warnings and
 * chosen settings go to `remarks`, which is a summary. NULL on any fault. */
const Model *model_read(json_t *params, uint64_t seed, bool single, json_t *remarks, Error *err);

/* The given settings, and for the rest those that are tried first. */
Discretization first_discretization(const Model *model, const Discretization *given);
