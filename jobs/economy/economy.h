/* Kind `economy`. docs/economy.md gives the model and the method. */
#pragma once

#include "jobs/kind.h"

extern const Kind economy_kind;
