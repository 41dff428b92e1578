/* The plan of a program: its text and all that it reads. `run` compiles the text again, so the plan holds
 * no pointers. The kind `traffic` writes such a plan too. */
#pragma once

#include "jobs/kind.h"
#include "jobs/lib/compiler/emit/emit.h"

typedef struct ProgramSettings {
    uint64_t seed;
    int64_t max_turns;
    bool single;
    bool fuse;
    EmitOptions emit;
} ProgramSettings;

/* From a spec's seed, precision and `optimize`. */
ProgramSettings program_settings(const Spec *spec);

/* Compiles as `run` will, so that a fault is found at submission. `gradient` is params.gradient, or NULL.
 * With a spec, reads the networks that the source names into the plan; without, finds them there. */
Code *program_compile(const char *source, const ProgramSettings *settings, const json_t *gradient, Spec *spec,
                      Arrays *plan, Error *err);

/* `data` is {"inputs": {...}} and perhaps "gradient". Call it once the tables' symbols are numbered. */
void plan_write(Arrays *plan, const char *source, const ProgramSettings *settings, const json_t *data,
                const Symbols *symbols);

/* The plan's data and `heap_bytes` more. What else a program will ask for is known only as it runs. */
Estimate plan_estimate(const Arrays *plan, size_t heap_bytes);

/* The name of the plan's array of Values for a column of that table's rows. The caller frees it. */
char *plan_column_name(const Class *rows, const char *column);

/* Checks params.inputs and params.gradient against what the program reads and gives. */
MUST_CHECK bool inputs_check(const Code *code, const json_t *params, Error *err);

/* Reads params.tables into the plan. */
MUST_CHECK bool tables_read(Spec *spec, Code *code, Arrays *plan, Error *err);

/* Refuses the members of params.inputs or params.tables that the source never names. */
MUST_CHECK bool check_all_named(const Code *code, const json_t *params, const char *group, Error *err);

/* Runs the plan. Its summary is {"outputs": {...}}, with the gradient if there is one. */
MUST_CHECK bool program_run(const Arrays *plan, Device *device, Sink *out, Error *err);
