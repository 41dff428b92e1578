/* How a path of unknowns moves each period's gaps, near a stationary equilibrium.
 *
 * The unknowns are the logarithms of the market's variable, from period 1 for capital and else from 0, and
 * then those of labour if hours are chosen. The gaps are excess saving over the economy's scale, and then
 * labour supplied over labour assumed, less 1. */
#pragma once

#include "jobs/economy/equilibrium/stationary.h"
#include "jobs/economy/numerics/slopes.h"

unsigned path_variables(const Model *model, unsigned periods);
unsigned path_unknowns(const Model *model, unsigned periods);

Slopes *path_slopes_find(const Stationary *around, unsigned periods, Error *err);
