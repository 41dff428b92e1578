/* Correlation matrices as a spec gives them. */
#pragma once

#include "jobs/lib/market/cholesky.h"
#include "jobs/spec.h"

/* What is correlated. */
typedef struct Correlated {
    const char *noun; /* for messages: "asset", "fund" */
    const char *const *names;
    size_t count;
    bool full_rank; /* refuse a matrix that is only semi-definite */
} Correlated;

/* Reads one number for all pairs, an array of rows, or a table with a column of names and a column for each
 * name, and checks that it is a correlation matrix: symmetric, with a unit diagonal, and positive
 * semi-definite. Writes it and its lower Cholesky factor, each count x count. A NULL value is 0 for all
 * pairs. Every fault is refused at the pointer. */
MUST_CHECK bool correlation_read(Spec *spec, const json_t *value, const char *pointer, Correlated things,
                                 double *matrix, double *factor, Error *err);
