/* The kernel's read-only tables. */
#pragma once

#include "jobs/basket/device/simulation.h"

/* Sets the launch's `tables`, by its sweeps, tangents and slots, and gives the bytes that they point into. */
GByteArray *basket_pack_tables(const Simulation *simulation, Launch *launch);
