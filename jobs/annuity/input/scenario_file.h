/* Scenario files, in the long layout and the wide. */
#pragma once

#include "jobs/annuity/input/draft.h"

enum {
    MAX_FILE_VALUES = 1 << 27,
    MAX_SCENARIOS = 10000000
};

typedef enum FileValues {
    VALUES_RETURN,
    VALUES_LOG_RETURN,
    VALUES_INDEX
} FileValues;

typedef struct ScenarioFile {
    /* What is asked of it. */
    Draft *draft;
    const char **fund_names;
    int funds;
    FileValues form;
    int wanted_scenarios; /* 0 for all */
    int wanted_periods;

    /* What it holds. */
    int scenarios;
    int periods;
    bool has_rate;
    double *levels; /* [scenario][period, from 0][fund, then any rate]: growths or index levels */
} ScenarioFile;

MUST_CHECK bool scenario_file_read_long(ScenarioFile *file, const json_t *table);
MUST_CHECK bool scenario_file_read_wide(ScenarioFile *file, json_t *tables);

/* For the two readers. */

/* A fund's cell as a growth or an index level above 0, or for channel `funds` a continuous rate. */
bool scenario_file_cell(const ScenarioFile *file, Table *table, size_t column, int channel, double *value);

/* Settles the size of what is kept, given how much there is, and allocates `levels`. */
MUST_CHECK bool scenario_file_reserve(ScenarioFile *file, const char *pointer, int scenarios, int periods);

/* Refuses a file that has only so many periods, if they are too few. */
MUST_CHECK bool scenario_file_check_length(const ScenarioFile *file, const char *pointer, int periods);

static inline int scenario_file_channels(const ScenarioFile *file)
{
    return file->funds + file->has_rate;
}

static inline double *scenario_file_at(const ScenarioFile *file, int scenario, int period)
{
    return file->levels + ((size_t)scenario * (file->periods + 1) + period) * scenario_file_channels(file);
}
