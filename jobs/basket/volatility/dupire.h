/* The local volatility that reprices an asset's implied quotes. docs/desk.md gives the method. */
#pragma once

#include "jobs/basket/volatility/market.h"

/* Needs the market's curves only. */
void surface_from_implied(Surface *surface, const Market *market, uint asset);

/* The volatility that a path at x = ln(S / spot) gets from such a surface at a step. */
double surface_implied_at(const Surface *surface, uint step, double x);
