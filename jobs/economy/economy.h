/* Households save against income risk in one asset, whose price clears its market. docs/reference/economy.md
 * has the model. A job is one shard: `prepare` only checks it, and the rest runs in the device's worker.
 *
 *   model.h         what the user asked for
 *   numerics/       loops on the device, and root finders
 *   market/         a table of functions for each market: prices, output, and how they are forecast
 *   input/          from params to the model
 *   household/      what households do at given prices
 *   distribution/   where that takes them: in the long run, through a life, or along a simulated path
 *   jacobian/       how its means respond to a change in prices, period by period
 *   equilibrium/    the prices that agree with it: stationary, in a transition, or under a forecast
 *   report/         the summary and the series
 *   tuning/         solves again and again: to meet calibration targets, and until the grids are fine enough
 *
 * Each folder includes only those above it.
 *
 * Wealth is assets above the borrowing limit, and is what the grid holds. A table has a value for each income
 * state and grid point. A situation is what the households of one table know: their budget, and what they
 * expect. A policy is tables of consumption and savings, at one date or at each of many. A market's variable
 * is what its prices follow from: the bond's price, or capital. */
#pragma once

#include "jobs/kind.h"

extern const Kind economy_kind;
