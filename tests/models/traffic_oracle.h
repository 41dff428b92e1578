/* The traffic model in plain scalar C, written from its description. */
#pragma once

#include "tests/support/testing.h"

/* For a resolved spec with inline links in miles and a numeric weather. Gives {"summary", "series"} without
 * the series `kernels`. */
json_t *traffic_oracle(const json_t *spec);

/* A job on a square grid of two-way streets, with random lengths, speeds and lanes. */
json_t *traffic_on_grid(int side);
