/* Matrix products on the device. records.h gives the layouts. */
#pragma once

#include "jobs/economy/numerics/solver.h"

/* So many columns, rounded up to whole panels. */
unsigned panels_width(const Solver *solver, unsigned columns);

/* A right factor, from values as [column][row]. */
Buffer *panels_from(const Solver *solver, const double *values, unsigned rows, unsigned columns);

typedef struct Factors {
    const Buffer *left;
    const Buffer *left_rows; /* the numbers of those that are taken; NULL for all, in order */
    const Buffer *right;
} Factors;

/* Queues it. */
MUST_CHECK bool multiply(Solver *solver, Program *program, Product product, Factors factors, Buffer *result,
                         Error *err);

/* The same for few sums of many terms, which teams share in parts. The result is a new right factor. */
Buffer *multiply_in_parts(Solver *solver, Program *program, Product product, Factors factors, Error *err);
