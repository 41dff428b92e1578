/* What a job says about its own answer: `summary.warnings`, and `summary.chosen`, the settings that were
 * left out and that the job picked. Every summary has both.
 *
 * A warning is a whole sentence about a setting or input that the user gave: what it does to the answer, and
 * a value that would not. A default that needs one is a fault. */
#pragma once

#include "base/arrays.h"
#include "base/error.h"

/* Adds a warning, unless the summary has the same one. */
void summary_warn(json_t *summary, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Records the value picked for a setting of `params`, by its dotted name. Takes the value. */
void summary_choose(json_t *summary, const char *setting, json_t *value);

/* The same for a step that has no summary yet: the remarks are kept in its plan or state. */
void remarks_warn(Arrays *arrays, const char *format, ...) G_GNUC_PRINTF(2, 3);
void remarks_choose(Arrays *arrays, const char *setting, json_t *value);

/* Copies the remarks kept in a plan or state to the summary, which may be NULL. */
void summary_add_remarks(json_t *summary, const Arrays *arrays);
