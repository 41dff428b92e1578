/* `calibrate`: parameters, by their dotted names in the params, that are to meet targets in the summary. */
#pragma once

#include "jobs/economy/equilibrium/stationary.h"

typedef struct Calibration Calibration;

/* Checks the params' `calibrate`, which may be absent. The params must outlast it. */
Calibration *calibration_new(json_t *params, const Model *model, Error *err);
void calibration_free(Calibration *calibration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calibration, calibration_free)

/* NULL if there are none. Each solve that meets them leaves its values there, for the next to start from. */
Targets *calibration_targets(Calibration *calibration);

/* The params with the values of the last solve that met its targets. The caller decrefs them. */
json_t *calibration_params(const Calibration *calibration);
