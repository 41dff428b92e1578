/* What the tests' oracles say of a self-test's job. */
#pragma once

#include "tests/support/testing.h"

/* The parts of {"summary", "series"} that an oracle gives, in f64, or NULL if none takes the spec. */
json_t *selftest_oracle(const json_t *spec);
