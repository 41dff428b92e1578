/* The kind `program`: a subset of Ruby, compiled to OpenCL. See docs/program-language.md. */
#pragma once

#include "jobs/kind.h"

extern const Kind program_kind;
