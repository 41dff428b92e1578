/* The memory that requests' bodies share. Safe from any thread. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct Bodies Bodies;

Bodies *bodies_new(uint64_t max_spec_bytes);
void bodies_free(Bodies *bodies);

/* Counts a body of an interned owner as having grown or shrunk from *held to `bytes`. Fails, having counted
 * it, when the pool is full and the owner is past its own share. */
MUST_CHECK bool bodies_hold(Bodies *bodies, const char *owner, uint64_t *held, uint64_t bytes, Error *err);
