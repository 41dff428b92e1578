/* Jobs for the tests of `basket`. Each number of assets, with each interpolation, is an OpenCL program to be
 * built, so the tests keep to a few. */
#pragma once

#include "tests/support/jobs.h"

/* A job with these params, written as for json_of() without the braces. */
#define BASKET_JOB(format, ...) json_of("{'kind': 'basket', 'params': {" format "}}", ##__VA_ARGS__)

/* Three assets, one flat and two on splined surfaces, with curves and four instruments of any sort. */
json_t *basket_random_job(guint32 seed);

/* The summary and series without what may differ from run to run or between strategies. */
json_t *basket_numbers(const json_t *outcome);

/* Fails unless the number at the pointer is within four of its standard errors, plus `slack`, of `expected`.
 */
void basket_assert_estimate(const json_t *outcome, const char *value, const char *error, double expected,
                            double slack);
