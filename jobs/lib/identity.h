/* What must hold of any right result, and is cheap enough to check in every job. */
#pragma once

#include "kernels/runtime/device.h"

/* Fails, blaming the device, if two sides of an identity differ by more than the tolerance. */
MUST_CHECK bool identity_check(const Device *device, const char *identity, double gap, double tolerance,
                               Error *err);
