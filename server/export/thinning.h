/* Choosing a few rows of a long series to plot. */
#pragma once

#include "server/export/selection.h"

/* The rows to plot, as ascending int64_t: the window's first and last, and the lowest and highest of each
 * numeric column in each of some equal stretches. They number at most `points`, unless the extremes of the
 * whole are more than that. With no numeric column, they are a random sample, the same each time. */
GArray *thin_rows(Selection *selection, Window window, Cursor *cursors, size_t columns, int64_t points,
                  Error *err);
