#include "jobs/lib/market/cholesky.h"

#include <math.h>
#include <string.h>

#define ZERO_PIVOT 1e-10
#define ZERO_REMAINDER 1e-5

/* What the columns before `column` leave unexplained of one entry. */
static double remainder_at(const double *matrix, const double *factor, size_t n, size_t row, size_t column)
{
    double rest = matrix[row * n + column];

    for (size_t k = 0; k < column; k++)
        rest -= factor[row * n + k] * factor[column * n + k];
    return rest;
}

Factoring cholesky_factor(const double *matrix, size_t n, double *factor)
{
    Factoring outcome = {.semidefinite = true, .rank = n};

    memset(factor, 0, n * n * sizeof *factor);
    for (size_t column = 0; column < n; column++) {
        const double pivot = remainder_at(matrix, factor, n, column, column);
        const bool vanishes = pivot <= ZERO_PIVOT;

        if (pivot < -ZERO_PIVOT)
            return (Factoring){.stuck_row = column};
        if (!vanishes)
            factor[column * n + column] = sqrt(pivot);
        else if (outcome.rank-- == n)
            outcome.stuck_row = column;

        for (size_t row = column + 1; row < n; row++) {
            const double rest = remainder_at(matrix, factor, n, row, column);

            if (!vanishes)
                factor[row * n + column] = rest / factor[column * n + column];
            else if (fabs(rest) > ZERO_REMAINDER)
                return (Factoring){.stuck_row = row};
        }
    }
    return outcome;
}

/* The adjoint of remainder_at(), whose own adjoint is already in its entry. */
static void pull_back_remainder(const double *factor, size_t n, size_t row, size_t column, double *adjoint)
{
    const double rest = adjoint[row * n + column];

    for (size_t k = 0; k < column; k++) {
        adjoint[row * n + k] -= rest * factor[column * n + k];
        adjoint[column * n + k] -= rest * factor[row * n + k];
    }
}

void cholesky_pull_back(const double *factor, size_t n, double *adjoint)
{
    for (size_t column = n; column-- > 0;) {
        const size_t diagonal = column * n + column;

        for (size_t row = column + 1; row < n; row++) {
            adjoint[row * n + column] /= factor[diagonal];
            adjoint[diagonal] -= adjoint[row * n + column] * factor[row * n + column];
            pull_back_remainder(factor, n, row, column, adjoint);
        }
        adjoint[diagonal] /= 2 * factor[diagonal];
        pull_back_remainder(factor, n, column, column, adjoint);
    }
}
