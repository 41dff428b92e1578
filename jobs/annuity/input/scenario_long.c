/* The long layout: a row for each scenario and period, in any order. */
#include <string.h>

#include "jobs/annuity/input/scenario_file.h"

static const char POINTER[] = "/params/scenarios/table";

enum {
    MAX_PERIOD = 100000
};

enum {
    SCENARIO,
    PERIOD,
    FIRST_FUND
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

static void gather_row(const ScenarioFile *file, Table *table, Gathered *gathered)
{
    Entry entry = {.row = table_row(table)};
    double values[MAX_FUNDS + 1] = {0};
    const char *label = "";

    if (!table_text(table, SCENARIO, &label) || !read_int(table, PERIOD, 0, MAX_PERIOD, &entry.period))
        return;
    if (entry.period == 0 && file->form != VALUES_INDEX) {
        table_refuse(table, PERIOD,
                     "returns start at period 1; if these are levels, set `values` to \"index\"");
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

/* The last period of the scenario that ends first. */
static int common_length(const Gathered *gathered, int scenarios)
{
    g_autofree int *lengths = g_new0(int, scenarios);
    int shortest = MAX_PERIOD;

    for (guint i = 0; i < gathered->entries->len; i++) {
        const Entry *entry = &g_array_index(gathered->entries, Entry, i);
        lengths[entry->scenario] = MAX(lengths[entry->scenario], entry->period);
    }
    for (int i = 0; i < scenarios; i++)
        shortest = MIN(shortest, lengths[i]);
    return shortest;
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
        if (values->len > MAX_FILE_VALUES || labels->len > MAX_SCENARIOS)
            return table_refuse(table, TABLE_WHOLE_ROW, "the file may hold %d numbers in %d scenarios",
                                MAX_FILE_VALUES, MAX_SCENARIOS);
    }
    if (!table_finish(table))
        return false;

    const int found = (int)labels->len;
    const int used = file->wanted_scenarios ? MIN(file->wanted_scenarios, found) : found;
    return scenario_file_reserve(file, POINTER, found, common_length(&gathered, used)) &&
           place_rows(file, table, &gathered);
}

bool scenario_file_read_long(ScenarioFile *file, const json_t *value)
{
    TableColumn columns[FIRST_FUND + MAX_FUNDS + 1] = {{.name = "scenario", .required = true},
                                                       {.name = "period", .required = true}};
    const size_t rate = FIRST_FUND + file->funds;

    for (int fund = 0; fund < file->funds; fund++)
        columns[FIRST_FUND + fund] = (TableColumn){.name = file->fund_names[fund], .required = true};
    columns[rate].name = "rate";

    const TableLayout layout = {.columns = columns, .count = rate + 1, .max_rows = MAX_FILE_VALUES};
    g_autoptr(Table) table = table_open(file->draft->spec, value, POINTER, &layout, file->draft->err);
    if (!table)
        return false;
    file->has_rate = table_has(table, rate);
    return read_rows(file, table);
}
