/* The traces that the device wrote, as the job's state keeps them. */
#pragma once

#include "jobs/annuity/model.h"

/* By enum TraceColumn. */
const char *trace_column_name(int column);

/* Keeps a trace's partial in the state. */
void audit_keep(const Model *model, uint64_t trace, const Arrays *partial, Arrays *state);

/* What has been kept. */
typedef struct Audit {
    const Model *model;
    const Arrays *state;
    const Trace *traces;
    size_t trace_count;
    GArray *scenarios; /* of int: those traced, in ascending order */
    const char **ids;
    const char **fund_names;
    const char **held_names;
    const char **plan_names;
} Audit;

/* [step][TRACE_COLUMNS] */
const double *audit_steps(const Audit *audit, size_t trace);

/* [period][market_draw_rows()], for built-in scenarios only. */
const double *audit_draws(const Audit *audit, int scenario);
