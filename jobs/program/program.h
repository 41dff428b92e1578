/* The kind `program`: a subset of Ruby, compiled to OpenCL. docs/reference/program-language.md has the
 * language, and jobs/lib/compiler the compiler. A job is one shard.
 *
 *   plan.c, inputs.c, tables.c, edges.c   `prepare`, on a host: compiles the source, and reads what it is
 * given run/        `run`, on a device's worker: runs sequential code sections/   launches the sections, and
 * makes groups, spaces and claims of their values heap/       arrays and objects, and their collector
 *   gradient/   tapes the run, sweeps it back, and checks it for jumps
 *
 * A section is the block of a parallel call such as `pmap`, and becomes a kernel. All other code is
 * sequential. The heap holds arrays and objects, at the same addresses on the host and the device. */
#pragma once

#include "jobs/kind.h"

extern const Kind program_kind;
