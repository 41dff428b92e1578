/* What a spec's own settings cost the answer. */
#pragma once

#include "jobs/traffic/network.h"

/* Warns of a precision or a tick that spoils the miles. `weather` is its factor on speeds. */
void accuracy_warn(const Spec *spec, const Network *network, double weather, Arrays *plan);
