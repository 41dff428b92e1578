/* A result series, built a column at a time. The columns are zeroed, and last until series_end(). */
#pragma once

#include "jobs/lib/moments.h"
#include "jobs/sink.h"

typedef struct Series Series;

/* A column and its _stderr twin. */
typedef struct Estimates {
    double *values;
    double *errors;
} Estimates;

Series *series_begin(const char *name, size_t rows);

double *series_reals(Series *series, const char *name);
double *series_reals_or_null(Series *series, const char *name); /* NAN is null */
int64_t *series_integers(Series *series, const char *name);
const char **series_texts(Series *series, const char *name);
Estimates series_estimates(Series *series, const char *name);

static inline void estimates_set(Estimates estimates, size_t row, Moments moments, int samples)
{
    estimates.values[row] = moments.mean;
    estimates.errors[row] = moments_stderr(moments, samples);
}

/* Sends the series, and frees it. */
MUST_CHECK bool series_end(Series *series, Sink *out, Error *err);

/* Frees one that is not to be sent. */
void series_free(Series *series);
