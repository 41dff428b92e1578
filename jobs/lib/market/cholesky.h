/* The Cholesky factor of a correlation matrix, and its derivative. Matrices are n x n, row by row. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Factoring {
    bool semidefinite; /* false when the matrix has no factor */
    size_t rank;       /* below n when some row is a combination of earlier ones */
    size_t stuck_row;  /* the first row that had no factor or, failing that, lost rank */
} Factoring;

/* Writes the lower L with L L' = matrix, without pivoting. A pivot within 1e-10 of zero gives a zero
 * column, so that a correlation of exactly 1 or -1 has a factor. */
Factoring cholesky_factor(const double *matrix, size_t n, double *factor);

/* Turns the adjoint of a full-rank factor, in place, into that of the matrix. Entry [i][j], for j < i, ends
 * as the derivative by C_ij and C_ji moving together. */
void cholesky_pull_back(const double *factor, size_t n, double *adjoint);
