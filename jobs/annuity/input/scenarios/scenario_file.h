/* A scenario file while it is read, in either layout. */
#pragma once

#include "jobs/annuity/input/draft.h"

enum {
    MAX_FILE_VALUES = 1 << 27,
    MAX_SCENARIOS = 10000000
};

typedef enum FileValues {
    VALUES_RETURN,
    VALUES_LOG_RETURN,
    VALUES_FACTOR,
    VALUES_INDEX
} FileValues;

typedef struct ScenarioFile {
    /* What is asked of it. */
    Draft *draft;
    const json_t *spec; /* `scenarios` */
    const char **fund_names;
    int funds;
    FileValues form;
    int wanted_scenarios; /* 0 for all */
    int wanted_periods;
    bool repeats;

    /* What it holds. */
    int scenarios;
    int periods;
    bool has_rate;
    size_t rates_read;
    size_t high_rates; /* with no % sign */
    double *levels;    /* [scenario][period, from 0][fund, then any rate]: growths or index levels */
} ScenarioFile;

/* A fund's cell as a growth or an index level above 0, or for channel `funds` a continuous rate. */
bool scenario_file_cell(ScenarioFile *file, Table *table, size_t column, int channel, double *value);

/* Whether a fund's cell, in a file that is not of an index, says no more than where the scenario starts: 1,
 * or for returns 0 too. */
bool scenario_file_is_start(const ScenarioFile *file, double number);

/* Settles the size of what is kept, given how much there is, and allocates `levels`. */
MUST_CHECK bool scenario_file_reserve(ScenarioFile *file, const char *pointer, int scenarios, int periods);

/* Refuses a file that has only so many periods, if they are too few. */
MUST_CHECK bool scenario_file_check_length(const ScenarioFile *file, const char *pointer, int periods);

/* Hands `levels` to the job as "scenario_file": growths, from period 1. */
void scenario_file_keep(ScenarioFile *file);

static inline int scenario_file_channels(const ScenarioFile *file)
{
    return file->funds + file->has_rate;
}

static inline double *scenario_file_at(const ScenarioFile *file, int scenario, int period)
{
    return file->levels + ((size_t)scenario * (file->periods + 1) + period) * scenario_file_channels(file);
}
