/* The kind `traffic`: a street network in front of a built-in program. See docs/traffic.md. */
#pragma once

#include "jobs/kind.h"

extern const Kind traffic_kind;
