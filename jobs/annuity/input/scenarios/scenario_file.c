#include "jobs/annuity/input/scenarios/scenario_file.h"

#include <math.h>

bool scenario_file_cell(ScenarioFile *file, Table *table, size_t column, int channel, double *value)
{
    double number = NAN;

    if (channel == file->funds
            ? !table_number_in(table, column, INTEREST_LIMITS.min, INTEREST_LIMITS.max, &number)
            : !table_number(table, column, &number))
        return false;
    if (isnan(number))
        return table_refuse(table, column, "needs a value");
    if (channel == file->funds) {
        file->rates_read++;
        file->high_rates += number > INTEREST_LIMITS.max_bare && !table_has_percent_sign(table, column);
        *value = draft_continuous(file->draft, number);
        return true;
    }

    *value = file->form == VALUES_RETURN       ? 1 + number
             : file->form == VALUES_LOG_RETURN ? exp(number)
                                               : number;
    return (*value > 0 && isfinite(*value)) ||
           table_refuse(table, column,
                        "%.40s leaves no growth above 0; check `values`, and write 5%% as 0.05 or 5%%",
                        table_peek(table, column));
}

bool scenario_file_is_start(const ScenarioFile *file, double number)
{
    return number == 1 || (number == 0 && file->form != VALUES_FACTOR);
}

bool scenario_file_check_length(const ScenarioFile *file, const char *pointer, int periods)
{
    if (periods >= file->wanted_periods || (file->repeats && periods > 0))
        return true;
    return refuse(
        file->draft->err, pointer,
        "has %d periods, but the projection needs %d, at a periods_per_year of %d; give longer scenarios, "
        "or set scenarios.extend to \"repeat\" to cycle these",
        periods, file->wanted_periods, file->draft->settings->generator.periods_per_year);
}

/* Periods past the longest policy are kept, so that the next portfolio finds the file on the device. */
bool scenario_file_reserve(ScenarioFile *file, const char *pointer, int scenarios, int periods)
{
    const Settings *settings = file->draft->settings;

    if (file->wanted_scenarios > scenarios)
        return refuse(file->draft->err, "/params/scenarios/count", "is %d, but the file has %d scenarios",
                      file->wanted_scenarios, scenarios);
    if (!scenario_file_check_length(file, pointer, periods))
        return false;

    file->scenarios = file->wanted_scenarios ? file->wanted_scenarios : scenarios;
    file->periods = MIN(periods, settings->years * settings->generator.periods_per_year);

    const size_t values = (size_t)file->scenarios * (file->periods + 1) * scenario_file_channels(file);
    if (values > MAX_FILE_VALUES)
        return refuse(file->draft->err, pointer,
                      "would hold %zu numbers, and %d are allowed; lower `count` or `years`", values,
                      MAX_FILE_VALUES);
    file->levels = g_new0(double, values);
    return true;
}

/* Writing never overtakes reading, so it works in place. */
void scenario_file_keep(ScenarioFile *file)
{
    const int channels = scenario_file_channels(file);
    double *out = file->levels;

    for (int scenario = 0; scenario < file->scenarios; scenario++) {
        for (int period = 1; period <= file->periods; period++) {
            const double *before = scenario_file_at(file, scenario, period - 1);
            const double *after = scenario_file_at(file, scenario, period);

            for (int i = 0; i < channels; i++)
                *out++ = i < file->funds && file->form == VALUES_INDEX ? after[i] / before[i] : after[i];
        }
    }

    const size_t count = (size_t)(out - file->levels);
    arrays_take(file->draft->job, "scenario_file", g_steal_pointer(&file->levels), sizeof(double), count);
}
