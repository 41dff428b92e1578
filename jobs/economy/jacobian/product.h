/* Matrix products on the device. records.h gives the layouts. */
#pragma once

#include "jobs/economy/numerics/solver.h"

/* So many columns, rounded up to whole panels. */
unsigned panels_width(const Solver *solver, unsigned columns);

/* A right factor, from values as [row][column]. */
Buffer *panels_from(const Solver *solver, const double *values, unsigned rows, unsigned columns);

/* Queues it. The left factor and the result need room for rows up to a multiple of PRODUCT_ROWS. */
MUST_CHECK bool multiply(Solver *solver, Program *program, const Product *product, const Buffer *left,
                         const Buffer *right, Buffer *result, Error *err);
