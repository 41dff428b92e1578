/* The OpenCL program that a job needs. */
#pragma once

#include "jobs/basket/device/simulation.h"

/* For teams of `width` items. */
Program *basket_program(const Simulation *simulation, Device *device, uint lanes, uint width);
