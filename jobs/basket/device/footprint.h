/* How a job lies in a device's memory. */
#pragma once

#include "jobs/basket/estimate/stages.h"
#include "jobs/kind.h"

size_t basket_real_bytes(const Setup *setup);

Slots basket_slots(const Setup *setup, Mode mode);
Scratch basket_scratch(const Setup *setup, Mode mode, uint lanes);

/* What `plain` or `checkpoint` keeps of so many paths between its passes; 0 for the other strategies. */
uint64_t basket_kept_bytes(const Setup *setup, uint64_t paths);

/* Without the number of shards. */
Estimate basket_estimate(const Setup *setup);
