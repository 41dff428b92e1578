/* Variable annuity guarantees, valued by simulation. See docs/annuity.md. */
#pragma once

#include "jobs/kind.h"

extern const Kind annuity_kind;
