/* A table of volatilities, in long form or as a spreadsheet's matrix. */
#pragma once

#include "jobs/basket/input/draft.h"

/* Volatilities above this, with no % sign, are more likely a currency's percentages. */
#define MOST_BARE_VOLATILITY 2.0

typedef struct SurfaceNode {
    double time;
    double spot; /* or strike */
    double volatility;
    double half_spread; /* between a bid and an ask */
    size_t row;
} SurfaceNode;

/* Each gives SurfaceNodes by time and then spot, which the caller unrefs; or NULL, with faults at the
 * pointer. The instruments must have been read. */

/* A full grid, with *spots at each time. */
GArray *basket_read_grid(const Draft *draft, const json_t *value, const char *pointer, uint *spots);

/* Any set of quotes, with strikes for spots, and times and volatilities above 0. *one_sided counts the rows
 * left out for having only a bid or an ask. */
GArray *basket_read_quotes(const Draft *draft, const json_t *value, const char *pointer, size_t *one_sided);
