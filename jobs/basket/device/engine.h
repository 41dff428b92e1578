/* Launches the kernel. */
#pragma once

#include "jobs/basket/device/simulation.h"

/* Writes `figures` as [path range][width]. */
MUST_CHECK bool basket_simulate(const Simulation *simulation, Device *device, Sink *out, double *figures,
                                Cost *cost, Error *err);
