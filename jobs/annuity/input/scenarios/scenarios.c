#include "jobs/annuity/input/scenarios/scenarios.h"

#include <math.h>

#include "base/json.h"
#include "jobs/annuity/input/scenarios/scenario_long.h"
#include "jobs/annuity/input/scenarios/scenario_shape.h"
#include "jobs/annuity/input/scenarios/scenario_wide.h"
#include "jobs/lib/remarks.h"

static const char POINTER[] = "/params/scenarios";

enum {
    DEFAULT_SCENARIOS = 1000
};

/* Hardy's fit to the S&P 500 is of months. Over a longer period the same chain has the same long-run shares,
 * and keeps less of its state. */
static void choose_switch(Draft *draft, const json_t *chances)
{
    static const double monthly[2] = {0.0398, 0.3798};
    Generator *generator = &draft->settings->generator;
    const double total = monthly[0] + monthly[1];
    const int months = 12 / generator->periods_per_year;
    const double scale = months == 1 ? 1 : (1 - pow(1 - total, months)) / total;

    for (size_t i = 0; i < 2; i++)
        generator->switch_chance[i] =
            chances ? json_number_value(json_array_get(chances, i)) : monthly[i] * scale;
    if (generator->switching && !chances)
        remarks_choose(draft->job, "scenarios.switch", json_real_array(generator->switch_chance, 2));
}

bool scenarios_choose(Draft *draft)
{
    json_t *spec = json_object_get(draft->spec->params, "scenarios");
    const int stated_periods = (int)json_get_integer(spec, "periods_per_year");
    const bool from_file = json_text_is(spec, "model", "file");
    const int files = (json_object_get(spec, "table") != NULL) + (json_object_get(spec, "tables") != NULL);
    Generator *generator = &draft->settings->generator;

    generator->steps_per_year = draft->steps_per_year;
    generator->periods_per_year = stated_periods                             ? stated_periods
                                  : json_text_is(spec, "model", "lognormal") ? draft->steps_per_year
                                                                             : 12;
    generator->switching = json_text_is(spec, "model", "regime_switching");
    choose_switch(draft, json_object_get(spec, "switch"));
    draft->settings->source = from_file                                    ? SOURCE_FILE
                              : json_text_is(spec, "generator", "mt19937") ? SOURCE_TWISTER
                                                                           : SOURCE_PHILOX;

    if (generator->periods_per_year % draft->steps_per_year != 0)
        return refuse(draft->err, "/params/scenarios/periods_per_year",
                      "must be a multiple of steps_per_year, which is %d", draft->steps_per_year);
    if (from_file && files != 1)
        return refuse(draft->err, POINTER,
                      "the model \"file\" needs one of `table` (long) and `tables` (wide)");
    if (json_object_get(spec, "columns") && !json_object_get(spec, "table"))
        return refuse(draft->err, "/params/scenarios/columns", "is for a long file, given as `table`");
    if (json_object_get(spec, "first_period") &&
        (!json_object_get(spec, "tables") || json_text_is(spec, "values", "index")))
        return refuse(draft->err, "/params/scenarios/first_period",
                      "is for wide files that are not of an index");
    if (!from_file && files > 0)
        return refuse(draft->err, "/params/scenarios/model",
                      "must be \"file\" for a scenario file to be used");
    return true;
}

/* Files */

/* The file holds no more of a period than its two ends. */
static void warn_of_split_periods(Draft *draft)
{
    const Policy *policies = ARRAYS_GET(draft->job, "policies", Policy);
    const int period_months = 12 / draft->settings->generator.periods_per_year;
    size_t split = 0;

    for (size_t i = 0; i < arrays_count(draft->job, "policies"); i++)
        split += policies[i].short_months % period_months != 0;
    if (split > 0)
        remarks_warn(draft->job,
                     "The terms of %zu policies end inside a period of the scenario file. Growth is taken to "
                     "be steady "
                     "in that period, which understates their guarantees; a monthly file would not.",
                     split);
}

static bool read_file(Draft *draft, json_t *spec)
{
    static const char *const forms[] = {"return", "log_return", "factor", "index", NULL};
    Generator *generator = &draft->settings->generator;
    g_autofree const char **fund_names = arrays_get_texts(draft->job, "fund_names");
    const json_t *table = json_object_get(spec, "table");
    ScenarioFile file = {
        .draft = draft,
        .spec = spec,
        .fund_names = fund_names,
        .funds = generator->funds,
        .form = (FileValues)name_index(forms, json_get_text(spec, "values")),
        .wanted_scenarios = (int)json_get_integer(spec, "count"),
        .wanted_periods = generator->steps * generator->periods_per_year / generator->steps_per_year,
        .repeats = json_text_is(spec, "extend", "repeat"),
    };

    if (!draft_check_fund_names(draft, ALIASES("rate", "scenario", "period"), "a scenario file"))
        return false;

    const bool read = table ? scenario_file_read_long(&file, table)
                            : scenario_file_read_wide(&file, json_object_get(spec, "tables"));
    if (!read || !scenario_file_check_shape(&file)) {
        g_free(file.levels);
        return false;
    }

    scenario_file_keep(&file);
    warn_of_split_periods(draft);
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
                      " outputs of mt19937, and 2^32 are allowed; lower `count` or `years`, or use philox",
                      words);
    return true;
}

bool scenarios_read(Draft *draft)
{
    json_t *spec = json_object_get(draft->spec->params, "scenarios");

    if (draft->settings->source == SOURCE_FILE && !read_file(draft, spec))
        return false;
    json_set_default(spec, "periods_per_year", json_integer(draft->settings->generator.periods_per_year));
    json_set_default(spec, "count", json_integer(DEFAULT_SCENARIOS));
    draft->settings->generator.scenarios = (int)json_get_integer(spec, "count");
    return draft->settings->source != SOURCE_TWISTER || check_twister(draft);
}
