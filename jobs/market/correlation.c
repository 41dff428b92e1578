#include "jobs/market/correlation.h"

#include <math.h>

#define ROUNDING 1e-12

static void fill_uniformly(double correlation, size_t n, double *matrix)
{
    for (size_t i = 0; i < n * n; i++)
        matrix[i] = i / n == i % n ? 1 : correlation;
}

static bool read_rows(const json_t *rows, const char *pointer, Correlated things, double *matrix, Error *err)
{
    const size_t n = things.count;

    if (json_array_size(rows) != n)
        return refuse(err, pointer, "must have %zu rows, one for each %s, got %zu", n, things.noun,
                      json_array_size(rows));
    for (size_t i = 0; i < n; i++) {
        const json_t *row = json_array_get(rows, i);

        if (json_array_size(row) != n)
            return refuse(err, pointer, "the row of %s must have %zu numbers, got %zu", things.names[i], n,
                          json_array_size(row));
        for (size_t j = 0; j < n; j++) {
            if (!json_is_number(json_array_get(row, j)))
                return refuse(err, pointer, "the entry of %s and %s must be a number", things.names[i],
                              things.names[j]);
            matrix[i * n + j] = json_number_value(json_array_get(row, j));
        }
    }
    return true;
}

static bool check_entries(const double *matrix, const char *pointer, Correlated things, Error *err)
{
    const size_t n = things.count;
    const size_t faults = error_count(err);

    for (size_t i = 0; i < n; i++) {
        const char *name = things.names[i];

        if (fabs(matrix[i * n + i] - 1) > ROUNDING)
            refuse(err, pointer, "the correlation of %s with itself must be 1, got %.15g", name,
                   matrix[i * n + i]);
        for (size_t j = i + 1; j < n; j++) {
            const double upper = matrix[i * n + j];
            const double lower = matrix[j * n + i];

            if (fabs(upper - lower) > ROUNDING)
                refuse(err, pointer,
                       "must be symmetric, but %s and %s have %.15g one way and %.15g the other", name,
                       things.names[j], upper, lower);
            else if (fabs(upper) > 1)
                refuse(err, pointer, "the correlation of %s and %s must be from -1 to 1, got %.15g", name,
                       things.names[j], upper);
        }
    }
    return error_count(err) == faults;
}

static bool check_factor(const double *matrix, const char *pointer, Correlated things, double *factor,
                         Error *err)
{
    const Factoring outcome = cholesky_factor(matrix, things.count, factor);
    const char *name = things.names[outcome.stuck_row];

    if (!outcome.semidefinite)
        return refuse(err, pointer,
                      "is not positive %s: the correlations of %s %s cannot hold together with those of the "
                      "%ss before it",
                      things.full_rank ? "definite" : "semi-definite", things.noun, name, things.noun);
    if (things.full_rank && outcome.rank < things.count)
        return refuse(err, pointer,
                      "is not positive definite: %s %s is wholly determined by the %ss before it",
                      things.noun, name, things.noun);
    return true;
}

bool correlation_read(Spec *spec, const json_t *value, const char *pointer, Correlated things, double *matrix,
                      double *factor, Error *err)
{
    (void)spec;
    if (!value || json_is_number(value))
        fill_uniformly(json_number_value(value), things.count, matrix);
    else if (!read_rows(value, pointer, things, matrix, err))
        return false;

    return check_entries(matrix, pointer, things, err) && check_factor(matrix, pointer, things, factor, err);
}
