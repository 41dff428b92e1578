/* The choice of scenarios, and what the two layouts of file have in common. */
#include <math.h>

#include "base/json.h"
#include "jobs/annuity/input/scenario_file.h"

static const char POINTER[] = "/params/scenarios";

enum {
    DEFAULT_SCENARIOS = 1000
};

bool scenarios_choose(Draft *draft)
{
    json_t *spec = json_object_get(draft->spec->params, "scenarios");
    const json_t *chances = json_object_get(spec, "switch");
    const bool from_file = json_text_is(spec, "model", "file");
    const int files = (json_object_get(spec, "table") != NULL) + (json_object_get(spec, "tables") != NULL);
    Generator *generator = &draft->settings->generator;

    json_set_default(spec, "periods_per_year",
                     json_integer(json_text_is(spec, "model", "lognormal") ? draft->steps_per_year : 12));
    generator->steps_per_year = draft->steps_per_year;
    generator->periods_per_year = (int)json_get_integer(spec, "periods_per_year");
    generator->switching = json_text_is(spec, "model", "regime_switching");
    generator->switch_chance[0] = json_number_value(json_array_get(chances, 0));
    generator->switch_chance[1] = json_number_value(json_array_get(chances, 1));
    draft->settings->source = from_file                                    ? SOURCE_FILE
                              : json_text_is(spec, "generator", "mt19937") ? SOURCE_TWISTER
                                                                           : SOURCE_PHILOX;

    if (generator->periods_per_year % draft->steps_per_year != 0)
        return refuse(draft->err, "/params/scenarios/periods_per_year",
                      "must be a multiple of steps_per_year, which is %d", draft->steps_per_year);
    if (from_file && files != 1)
        return refuse(draft->err, POINTER,
                      "the model \"file\" needs one of `table` (long) and `tables` (wide)");
    if (!from_file && files > 0)
        return refuse(draft->err, "/params/scenarios/model",
                      "must be \"file\" for a scenario file to be used");
    return true;
}

/* Files */

bool scenario_file_cell(const ScenarioFile *file, Table *table, size_t column, int channel, double *value)
{
    double number = NAN;

    if (channel == file->funds ? !table_number_in(table, column, -0.1, 1, &number)
                               : !table_number(table, column, &number))
        return false;
    if (isnan(number))
        return table_refuse(table, column, "needs a value");
    if (channel == file->funds) {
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

bool scenario_file_check_length(const ScenarioFile *file, const char *pointer, int periods)
{
    const int per_year = file->draft->settings->generator.periods_per_year;

    if (periods >= file->wanted_periods)
        return true;
    if (periods < per_year)
        return refuse(file->draft->err, pointer,
                      "has %d periods, but the projection needs %d; check periods_per_year and `years`",
                      periods, file->wanted_periods);
    return refuse(file->draft->err, pointer,
                  "has %d periods, but the projection needs %d; set `years` to %d or less", periods,
                  file->wanted_periods, periods / per_year);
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

/* Levels, and factors such as 1.01, are valid returns too; but no fund gains half in each of twelve periods.
 */
static bool check_not_levels(const ScenarioFile *file)
{
    enum {
        PERIODS = 12
    };

    if (file->form == VALUES_INDEX || file->periods < PERIODS)
        return true;
    for (int fund = 0; fund < file->funds; fund++) {
        double least = INFINITY;

        for (int period = 1; period <= PERIODS; period++)
            least = fmin(least, scenario_file_at(file, 0, period)[fund]);
        if (least > 1.5)
            return refuse(
                file->draft->err, "/params/scenarios/values",
                "has fund \"%.80s\" gain over 50%% in each of its first %d periods; for levels set it "
                "to \"index\", and write a factor of 1.01 as the return 0.01",
                file->fund_names[fund], PERIODS);
    }
    return true;
}

/* Drops period 0, and turns an index into growths. Writing never overtakes reading, so it works in place. */
static void keep_growths(ScenarioFile *file)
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

static bool read_file(Draft *draft, json_t *spec)
{
    static const char *const forms[] = {"return", "log_return", "index", NULL};
    Generator *generator = &draft->settings->generator;
    g_autofree const char **fund_names = arrays_get_texts(draft->job, "fund_names");
    const json_t *table = json_object_get(spec, "table");
    ScenarioFile file = {
        .draft = draft,
        .fund_names = fund_names,
        .funds = generator->funds,
        .form = (FileValues)name_index(forms, json_get_text(spec, "values")),
        .wanted_scenarios = (int)json_get_integer(spec, "count"),
        .wanted_periods = generator->steps * generator->periods_per_year / generator->steps_per_year,
    };

    for (int fund = 0; fund < file.funds; fund++) {
        g_autofree char *key = table_name_key(fund_names[fund]);
        if (name_index((const char *[]){"rate", "scenario", "period", NULL}, key) >= 0)
            return refuse(draft->err, "/params/funds", "a fund cannot be called \"%s\" in a scenario file",
                          key);
    }

    const bool read = table ? scenario_file_read_long(&file, table)
                            : scenario_file_read_wide(&file, json_object_get(spec, "tables"));
    if (!read || !check_not_levels(&file)) {
        g_free(file.levels);
        return false;
    }

    keep_growths(&file);
    generator->file_scenarios = file.scenarios;
    generator->file_periods = file.periods;
    generator->file_has_rate = file.has_rate;
    json_set_default(spec, "count", json_integer(file.scenarios));
    return true;
}

/* Built-in models */

static bool check_twister(Draft *draft)
{
    const Generator *generator = &draft->settings->generator;
    const uint64_t words = (uint64_t)generator->scenarios * draft->settings->years *
                           generator->periods_per_year * (generator->funds + generator->switching);

    if (draft->spec->seed > UINT32_MAX)
        return refuse(draft->err, "/seed", "must be below 2^32 for the generator mt19937");
    if (words > UINT32_MAX)
        return refuse(draft->err, POINTER,
                      "needs %" G_GUINT64_FORMAT
                      " outputs of mt19937, and 2^32 are allowed; lower `count` or "
                      "`years`, or use philox",
                      words);
    return true;
}

bool scenarios_read(Draft *draft)
{
    json_t *spec = json_object_get(draft->spec->params, "scenarios");

    if (draft->settings->source == SOURCE_FILE && !read_file(draft, spec))
        return false;
    json_set_default(spec, "count", json_integer(DEFAULT_SCENARIOS));
    draft->settings->generator.scenarios = (int)json_get_integer(spec, "count");
    return draft->settings->source != SOURCE_TWISTER || check_twister(draft);
}
