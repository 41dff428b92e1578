/* Jobs for the tests of `basket`. Each number of assets, with each interpolation, is an OpenCL program to be
 * built, so the tests keep to a few. */
#pragma once

#include "tests/support/jobs.h"

/* A job with these params, written as for json_of() without the braces. */
#define BASKET_JOB(format, ...) json_of("{'kind': 'basket', 'params': {" format "}}", ##__VA_ARGS__)

/* Three assets, one flat and two on splined surfaces, with curves and four instruments of any sort. Their
 * levels have ramps. */
json_t *basket_random_job(guint32 seed);

/* A copy without the ramps. */
json_t *basket_made_sharp(const json_t *job);

/* A copy with a file's text at the pointer. */
json_t *basket_with_text(const json_t *spec, const char *pointer, const char *text);

/* How many cases a property test draws. THRONG_DRAWS sets it for a long run. */
guint32 basket_draws(guint32 usual);

double normal_draw(GRand *random);

/* Gatheral and Jacquier's SSVI surface, which has no arbitrage while wings^2 (1 + |skew|) <= 4. */
typedef struct Ssvi {
    double level;
    double skew;
    double wings;
} Ssvi;

/* At k = ln(strike / forward). */
double ssvi_volatility(Ssvi smile, double time, double k);

/* On the shared daemon. */
json_t *basket_run(const json_t *spec);

/* The summary and series without what may differ from run to run or between strategies. */
json_t *basket_numbers(const json_t *outcome);

/* Fails unless the number at the pointer is within four of its standard errors, plus `slack`, of `expected`.
 */
void basket_assert_estimate(const json_t *outcome, const char *value, const char *error, double expected,
                            double slack);

/* The same for a row of a column such as "instruments/price". */
void basket_assert_row(const json_t *outcome, const char *column, size_t row, double expected, double slack);

/* Fails if the job has a warning. */
void basket_assert_quiet(const json_t *outcome);
