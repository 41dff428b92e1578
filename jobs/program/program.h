/* The kind `program`: a subset of Ruby, compiled to OpenCL. See docs/language.md and docs/compiler.md. */
#pragma once

#include "jobs/kind.h"

extern const Kind program_kind;
