/* Jobs of the kind `program`, on the shared daemon and under Ruby itself. */
#pragma once

#include "tests/support/jobs.h"

json_t *program_job(const char *source);

/* The same with params.inputs, written as for json_of(). */
json_t *program_job_with(const char *source, const char *inputs);

/* A job whose source is a file of tests/program/sources. */
json_t *program_from_file(const char *name);

/* A job from tests/program/generate.rb. The style is "sequential", "parallel" or "smooth". */
json_t *random_program(const char *style, int seed);

/* The same program, with a call that never runs and is too large to expand in each section's `do` block. */
json_t *with_procedures(const json_t *spec);

/* How many seeds a property test tries: `usual`, or $THRONG_TEST_SEEDS for a longer search. */
int seed_count(int usual);

/* The spec with params.gradient, whose `inputs` are written as for json_of(). */
json_t *with_gradient(const json_t *spec, const char *output, const char *inputs);

json_t *summary_of(const json_t *spec);
json_t *outputs_of(const json_t *spec);

/* An outcome's summary and series, without the series `kernels`. */
json_t *answers_in(const json_t *outcome);
json_t *answers_of(const json_t *spec);

/* The same from clients/ruby. */
json_t *answers_under_ruby(const json_t *spec);
double seconds_under_ruby(const json_t *spec);

/* The spec with params.optimize set from three bits: 1 for `aos`, 2 for no `reorder`, 4 for no `fuse`. */
json_t *with_switches(const json_t *spec, int off);

enum {
    AOS = 1,
    NO_REORDER = 2,
    NO_FUSE = 4,
    ALL_OFF = AOS | NO_REORDER | NO_FUSE
};
