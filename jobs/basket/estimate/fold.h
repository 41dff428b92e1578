#pragma once

#include "jobs/kind.h"

/* The kind's `fold`. */
bool basket_fold(const Arrays *plan, const Round *round, uint64_t shard, const Arrays *partial,
                 Arrays *arrays, Sink *out, Error *err);
