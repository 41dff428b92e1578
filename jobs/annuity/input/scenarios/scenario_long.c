#include "jobs/annuity/input/scenarios/scenario_long.h"

#include <string.h>

#include "base/json.h"
#include "jobs/lib/table/unread.h"

static const char POINTER[] = "/params/scenarios/table";

enum {
    MAX_PERIOD = 100000
};

enum {
    SCENARIO,
    PERIOD,
    FIRST_FUND
};

static const UnreadRule rules[] = {
    {CELLS_DIFFER, .header = "^((scenario|scen|path) )?(weight|probability|prob)$", .harmless = "^$",
     .advice = "every scenario is taken to be equally likely, so give a set that is"},
    {.header = "^((stochastic )?deflators?|disc(ount)? ?(factors?)?|df|numeraire)$",
     .harmless = "^(1([.,]0*)?)?$",
     .unless = "rate",
     .advice = "a scenario is discounted by its own rates or else by the job's, so give its rates in a "
               "column rate"},
    {.advice = NULL},
};

/* Where a row's numbers belong. */
typedef struct Entry {
    int scenario;
    int period;
    size_t row;
} Entry;

/* The rows of the scenarios that are wanted, as they came. */
typedef struct Gathered {
    GHashTable *numbers; /* from a scenario's label to its number, from 1 */
    GPtrArray *labels;
    GArray *entries;
    GArray *values;
} Gathered;

static int number_scenario(Gathered *gathered, const char *label)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(gathered->numbers, label));

    if (number == 0) {
        g_ptr_array_add(gathered->labels, g_strdup(label));
        number = gathered->labels->len;
        g_hash_table_insert(gathered->numbers, gathered->labels->pdata[number - 1], GUINT_TO_POINTER(number));
    }
    return (int)number - 1;
}

/* Unless the file is of an index, period 0 may only mark the start. */
static void check_start(const ScenarioFile *file, Table *table)
{
    for (size_t column = FIRST_FUND; column < FIRST_FUND + (size_t)file->funds; column++) {
        if (!table_blank(table, column) &&
            !scenario_file_is_start(file, number_reading(table_peek(table, column))))
            table_refuse(
                table, column,
                "period 0 holds %.40s; number the periods from 1, or if these are levels, set `values` "
                "to \"index\"",
                table_peek(table, column));
    }
}

static void gather_row(ScenarioFile *file, Table *table, Gathered *gathered)
{
    Entry entry = {.row = table_row(table)};
    double values[MAX_FUNDS + 1] = {0};
    const char *label = "";

    if (!table_text(table, SCENARIO, &label) || !read_int(table, PERIOD, 0, MAX_PERIOD, &entry.period))
        return;
    if (entry.period == 0 && file->form != VALUES_INDEX) {
        check_start(file, table);
        return;
    }

    entry.scenario = number_scenario(gathered, label);
    if (entry.scenario >= (file->wanted_scenarios ? file->wanted_scenarios : MAX_SCENARIOS + 1))
        return;

    /* No rate belongs to period 0. */
    for (int i = 0; i < (entry.period ? scenario_file_channels(file) : file->funds); i++)
        scenario_file_cell(file, table, FIRST_FUND + i, i, &values[i]);
    g_array_append_val(gathered->entries, entry);
    g_array_append_vals(gathered->values, values, (guint)scenario_file_channels(file));
}

/* The last period of the scenario that ends first, and of the one that ends last. */
typedef struct Lengths {
    int shortest;
    int longest;
} Lengths;

static Lengths lengths_of(const Gathered *gathered, int scenarios)
{
    g_autofree int *lengths = g_new0(int, scenarios);
    Lengths all = {.shortest = scenarios ? MAX_PERIOD : 0};

    for (guint i = 0; i < gathered->entries->len; i++) {
        const Entry *entry = &g_array_index(gathered->entries, Entry, i);
        lengths[entry->scenario] = MAX(lengths[entry->scenario], entry->period);
    }
    for (int i = 0; i < scenarios; i++)
        all = (Lengths){MIN(all.shortest, lengths[i]), MAX(all.longest, lengths[i])};
    return all;
}

/* A fund's level is above 0, so a 0 marks a period that no row has filled. */
static bool place_rows(ScenarioFile *file, Table *table, const Gathered *gathered)
{
    const size_t channels = (size_t)scenario_file_channels(file);

    for (guint i = 0; i < gathered->entries->len; i++) {
        const Entry *entry = &g_array_index(gathered->entries, Entry, i);
        if (entry->period > file->periods)
            continue;

        double *levels = scenario_file_at(file, entry->scenario, entry->period);
        if (levels[0] > 0)
            return table_refuse_at(table, entry->row, PERIOD, "scenario %.40s has a period %d already",
                                   (char *)gathered->labels->pdata[entry->scenario], entry->period);
        memcpy(levels, &g_array_index(gathered->values, double, i *channels), channels * sizeof(double));
    }
    for (int scenario = 0; scenario < file->scenarios; scenario++) {
        for (int period = file->form == VALUES_INDEX ? 0 : 1; period <= file->periods; period++) {
            if (scenario_file_at(file, scenario, period)[0] == 0)
                return table_refuse_at(table, 0, PERIOD, "there is a gap: scenario %.40s has no period %d",
                                       (char *)gathered->labels->pdata[scenario], period);
        }
    }
    return true;
}

static bool read_rows(ScenarioFile *file, Table *table)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    Gathered gathered = {numbers, labels, entries, values};

    while (table_next(table)) {
        gather_row(file, table, &gathered);
        table_apply_rules(table);
        if (values->len > MAX_FILE_VALUES || labels->len > MAX_SCENARIOS)
            return table_refuse(table, TABLE_WHOLE_ROW, "the file may hold %d numbers in %d scenarios",
                                MAX_FILE_VALUES, MAX_SCENARIOS);
    }
    if (!table_finish(table))
        return false;

    const int found = (int)labels->len;
    const int used = file->wanted_scenarios ? MIN(file->wanted_scenarios, found) : found;
    const Lengths lengths = lengths_of(&gathered, used);
    if (lengths.shortest < MIN(lengths.longest, file->wanted_periods))
        return table_refuse_at(table, 0, PERIOD,
                               "one scenario ends at period %d and another at %d; is the file cut short?",
                               lengths.shortest, lengths.longest);
    return scenario_file_reserve(file, POINTER, found, lengths.shortest) &&
           place_rows(file, table, &gathered);
}

/* As a fraction, or in percent with no sign. A fund's returns are often below these. */
static bool could_be_rate(const char *cell, const void *context G_GNUC_UNUSED)
{
    const double number = number_reading(cell);

    return number >= -0.01 && number <= 20 && strpbrk(cell, ".,%");
}

/* A header such as "Quarter" says how long the periods are. */
static bool check_period_header(const ScenarioFile *file, const Table *table)
{
    static const struct {
        const char *pattern;
        int per_year;
    } units[] = {{"month|mth", 12}, {"quarter|qtr", 4}, {"half|semi", 2}, {"year|yr", 1}};
    const int per_year = file->draft->settings->generator.periods_per_year;
    const char *header = table_header(table, PERIOD);

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_regex_match_simple(units[i].pattern, header, G_REGEX_RAW | G_REGEX_CASELESS, 0))
            return per_year == units[i].per_year ||
                   refuse(file->draft->err, "/params/scenarios/periods_per_year",
                          "is %d, but the file's periods are headed \"%.80s\"; set it to %d, with "
                          "steps_per_year no higher, or rename the column",
                          per_year, header, units[i].per_year);
    }
    return true;
}

/* A fund's column must be there, but may be blank in period 0. */
static void declare_columns(const ScenarioFile *file, TableColumn *columns, const char **names)
{
    const json_t *mapping = json_object_get(file->spec, "columns");

    for (int fund = 0; fund < file->funds; fund++)
        columns[FIRST_FUND + fund] = (TableColumn){file->fund_names[fund], .header = file->fund_names[fund]};
    for (int i = 0; i <= FIRST_FUND + file->funds; i++) {
        names[i] = columns[i].name;
        if (json_object_get(mapping, names[i]))
            columns[i].header = json_get_text(mapping, names[i]);
    }
}

bool scenario_file_read_long(ScenarioFile *file, const json_t *value)
{
    const size_t rate = FIRST_FUND + file->funds;
    const char *names[FIRST_FUND + MAX_FUNDS + 2] = {0};
    TableColumn columns[FIRST_FUND + MAX_FUNDS + 1] = {
        {"scenario", .required = true, .aliases = ALIASES("scen", "scenario id", "trial", "simulation")},
        {"period", .required = true}};
    const TableLayout layout = {
        .columns = columns,
        .count = rate + 1,
        .max_rows = MAX_FILE_VALUES,
        .ignored = json_object_get(file->spec, "ignore_columns"),
        .ignore_setting = "scenarios.ignore_columns",
        .may_ignore_ours = true,
        .rules = rules,
    };

    columns[rate] =
        (TableColumn){"rate", .aliases = ALIASES("short rate", "interest rate", "risk free rate")};
    declare_columns(file, columns, names);
    if (!draft_check_mapping(file->draft, json_object_get(file->spec, "columns"), "/params/scenarios/columns",
                             names))
        return false;

    g_autoptr(Table) table = table_open(file->draft->spec, value, POINTER, &layout, file->draft->err);
    if (!table || !check_period_header(file, table))
        return false;
    if (!draft_has(file->draft, "rate") &&
        table_check_absence(table, rate, could_be_rate, NULL) == ABSENCE_REFUSED)
        return false;
    file->has_rate = table_has(table, rate);
    return read_rows(file, table);
}
