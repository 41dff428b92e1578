#include "jobs/annuity/input/scenarios/scenario_wide.h"

#include <math.h>

#include "base/json.h"
#include "jobs/lib/remarks.h"

static const char POINTER[] = "/params/scenarios/tables";

/* One file's numbers. */
typedef struct Sheet {
    GArray *values; /* [scenario][column] */
    int columns;
    int scenarios;
    int first_period;
    int width;    /* of the file, of which `columns` are kept */
    double start; /* the number in the first column if it is the same in every row, and otherwise NAN */
} Sheet;

static double number_in(const Table *table, size_t column)
{
    return number_reading(table_peek(table, column));
}

static bool row_counts(const Table *table, size_t column, double first, double step)
{
    bool counts = table_width(table) >= column + 3;

    for (size_t i = 0; counts && i < 3; i++)
        counts = fabs(number_in(table, column + i) - first - step * (double)i) < 0.005;
    return counts;
}

/* By their numbers, their times in years or their calendar years, perhaps after a period 0. */
static bool row_labels_periods(const ScenarioFile *file, const Table *table)
{
    const double period = 1.0 / file->draft->settings->generator.periods_per_year;

    for (size_t column = 0; column < MIN(table_width(table), 2); column++) {
        const double first = number_in(table, column);
        const bool is_year = first >= 1990 && first <= 2100;

        if (row_counts(table, column, 1, 1) || row_counts(table, column, period, period) ||
            (is_year && row_counts(table, column, first, period)))
            return true;
    }
    return false;
}

/* Numbers that label the periods or the scenarios would pass for enormous returns. */
static bool read_rows(ScenarioFile *file, Table *table, int channel, Sheet *sheet)
{
    double first_label = NAN;
    bool numbered = true;

    for (; table_next(table); sheet->scenarios++) {
        if (sheet->scenarios == 0 && row_labels_periods(file, table))
            return table_refuse(table, TABLE_WHOLE_ROW, "numbers the periods; a wide file has no header");

        const double first = number_in(table, 0);
        if (sheet->scenarios == 0) {
            sheet->start = first;
            first_label = round(first);
        } else if (first != sheet->start) {
            sheet->start = NAN;
        }
        numbered = numbered && first == first_label + sheet->scenarios;
        if (file->wanted_scenarios && sheet->scenarios >= file->wanted_scenarios)
            continue;

        for (int column = 0; column < sheet->columns; column++) {
            double value = 0;
            scenario_file_cell(file, table, column, channel, &value);
            g_array_append_val(sheet->values, value);
        }
        if (sheet->values->len > MAX_FILE_VALUES / (guint)scenario_file_channels(file))
            return table_refuse(table, TABLE_WHOLE_ROW,
                                "the files may hold %d numbers; lower `count` or `years`", MAX_FILE_VALUES);
    }
    if (numbered && sheet->scenarios > 1)
        return table_refuse_at(table, 0, 0, "numbers the scenarios; a wide file has only their values");
    return table_finish(table);
}

static bool second_column_varies(const Sheet *sheet)
{
    const double *values = (const double *)sheet->values->data;

    for (guint i = (guint)sheet->columns + 1; sheet->columns > 1 && i < sheet->values->len;
         i += (guint)sheet->columns) {
        if (values[i] != values[1])
            return true;
    }
    return false;
}

/* For a first column that is all 1, or all 0 among returns. It may be period 0, or a first period with no
 * growth. Gives the period that it is, or -1 if nothing shows which. */
static int period_of_first_column(const ScenarioFile *file, const Sheet *sheet)
{
    enum {
        MANY_SCENARIOS = 5 /* which would not all stand still by chance */
    };
    const int per_year = file->draft->settings->generator.periods_per_year;
    const bool is_factor = file->form == VALUES_FACTOR;

    if ((sheet->start == 1 && !is_factor) || (per_year > 1 && sheet->width % per_year == 1))
        return 0;
    if (sheet->scenarios >= MANY_SCENARIOS && second_column_varies(sheet))
        return 0;
    if (sheet->width == file->wanted_periods || (per_year > 1 && sheet->width % per_year == 0))
        return 1;
    if (is_factor || sheet->width == file->wanted_periods + 1)
        return 0;

    /* If nothing grows in the next period either, the flat start is a choice. */
    return sheet->columns < 2 || g_array_index(sheet->values, double, 1) == 1 ? 1 : -1;
}

/* For a fund's file that is not of an index. */
static bool find_first_period(const ScenarioFile *file, const char *pointer, Sheet *sheet)
{
    const json_t *stated = json_object_get(file->spec, "first_period");

    if (stated || !scenario_file_is_start(file, sheet->start)) {
        sheet->first_period = stated ? (int)json_integer_value(stated) : 1;
        return true;
    }
    sheet->first_period = period_of_first_column(file, sheet);
    if (sheet->first_period < 0)
        return refuse(
            file->draft->err, pointer,
            "starts every scenario with 0, which may be period 0 or a first period with no growth; set "
            "scenarios.first_period to 0 or 1");
    remarks_choose(file->draft->job, "scenarios.first_period", json_integer(sheet->first_period));
    return true;
}

static bool read_sheet(ScenarioFile *file, const json_t *tables, int channel, Sheet *sheet)
{
    const Settings *settings = file->draft->settings;
    const char *name = channel < file->funds ? file->fund_names[channel] : "rate";
    const json_t *value = json_object_get(tables, name);
    g_autofree char *pointer = json_pointer_to(POINTER, name);

    sheet->values = g_array_new(FALSE, FALSE, sizeof(double));
    if (!value)
        return refuse(file->draft->err, pointer, "is required: each fund needs a file");

    const TableLayout layout = {.max_rows = MAX_SCENARIOS, .headerless = true};
    g_autoptr(Table) table = table_open(file->draft->spec, value, pointer, &layout, file->draft->err);
    if (!table)
        return false;

    const bool is_fund = channel < file->funds;
    sheet->first_period = is_fund && file->form == VALUES_INDEX ? 0 : 1;
    sheet->width = (int)table_width(table);
    sheet->columns = MIN(sheet->width, settings->years * settings->generator.periods_per_year + 1);
    if (!read_rows(file, table, channel, sheet))
        return false;
    if (is_fund && file->form != VALUES_INDEX && !find_first_period(file, pointer, sheet))
        return false;
    return scenario_file_check_length(file, pointer, sheet->first_period + sheet->columns - 1);
}

static bool join_sheets(ScenarioFile *file, const Sheet *sheets)
{
    const int channels = scenario_file_channels(file);
    int scenarios = MAX_SCENARIOS;
    int periods = INT_MAX;

    for (int i = 0; i < channels; i++) {
        if (!file->wanted_scenarios && sheets[i].scenarios != sheets[0].scenarios)
            return refuse(file->draft->err, POINTER, "one file has %d scenarios and another %d; set `count`",
                          sheets[0].scenarios, sheets[i].scenarios);
        scenarios = MIN(scenarios, sheets[i].scenarios);
        periods = MIN(periods, sheets[i].first_period + sheets[i].columns - 1);
    }
    if (!scenario_file_reserve(file, POINTER, scenarios, periods))
        return false;

    for (int i = 0; i < channels; i++) {
        for (int scenario = 0; scenario < file->scenarios; scenario++) {
            const double *row = &g_array_index(sheets[i].values, double, (size_t)scenario *sheets[i].columns);

            for (int period = sheets[i].first_period; period <= file->periods; period++)
                scenario_file_at(file, scenario, period)[i] = *row++;
        }
    }
    return true;
}

bool scenario_file_read_wide(ScenarioFile *file, json_t *tables)
{
    Sheet sheets[MAX_FUNDS + 1] = {0};
    const char *name;
    json_t *value;
    bool valid = true;

    json_object_foreach (tables, name, value) {
        g_autofree char *pointer = json_pointer_to(POINTER, name);

        if (g_str_equal(name, "rate"))
            file->has_rate = true;
        else if (name_index(file->fund_names, name) < 0)
            valid = refuse(file->draft->err, pointer, "is neither \"rate\" nor a name in `funds`");
    }
    for (int i = 0; i < scenario_file_channels(file); i++)
        valid &= read_sheet(file, tables, i, &sheets[i]);

    valid = valid && join_sheets(file, sheets);
    for (int i = 0; i < scenario_file_channels(file); i++)
        g_clear_pointer(&sheets[i].values, g_array_unref);
    return valid;
}
