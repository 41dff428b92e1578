/* One asset's volatility in the form that the kernel reads, with its derivative. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/basket/volatility/cubic.h"

/* The Chain's inputs are the asset's volatility nodes, or the coefficients of its fit. */
typedef struct Cells {
    Chain chain;
    uint powers;
    uint count;
    GArray *coefficients; /* Traced [cell][2][power] */
    Move *moves;          /* [step], without the drift */
    Patch *patches;       /* [step], counting cells and knots from this asset's first */
    double knots[MAX_AXIS];
    uint knot_count;
    double opening_slope;
} Cells;

void cells_init(Cells *cells, const Setup *setup);
void cells_clear(Cells *cells);

/* Appends the cells of a patch that goes from one row of pieces to another, and gives the first. */
uint cells_add(Cells *cells, const Cubic *start, const Cubic *end, uint count);

/* The volatility that a path at x = ln(S / spot) gets at a step, from an even grid. */
double cells_read(const Cells *cells, uint step, double x);
