/* How a job lies in a device's memory. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/kind.h"

/* What a pass asks of the kernel. */
typedef struct Duty {
    uint sweeps;
    bool tangents;
    uint keep;
} Duty;

/* The pass that gives the job's Greeks, which needs the most of everything. */
Duty basket_full_duty(const Setup *setup);

size_t basket_real_bytes(const Setup *setup);

Slots basket_slots(const Setup *setup, Duty duty);
Scratch basket_scratch(const Setup *setup, Duty duty, uint lanes);

/* What `plain` or `checkpoint` keeps of so many paths between its passes; 0 for the other strategies. */
uint64_t basket_kept_bytes(const Setup *setup, uint64_t paths);

/* Without the number of shards. */
Estimate basket_estimate(const Setup *setup);
