/* A shard's values are added up by policy, by plan and in the ledger, each by other kernels. */
#pragma once

#include "kernels/runtime/device.h"

/* Fails, blaming the device, unless those of the three that the partial has agree. */
MUST_CHECK bool balance_check(const Device *device, const Arrays *partial, Error *err);
