/* Turns the current row's cells into values.
 *
 * A column keeps to one decimal mark and one date order. The first cell that can be read in only one way
 * sets the precedent. A cell that can be read in two ways before there is one costs a survey: a second pass
 * over the table, made at most once. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "jobs/lib/table/internal.h"

static const char *cell_of(const CellRow *row, const BoundColumn *column)
{
    return column->cell < row->count ? row->cells[column->cell] : "";
}

const char *table_peek(const Table *table, size_t column)
{
    const BoundColumn *bound = &table->columns[column];

    return bound->item ? bound->item : cell_of(table->row, bound);
}

bool table_has_percent_sign(const Table *table, size_t column)
{
    return strchr(table_peek(table, column), '%') != NULL;
}

void table_focus(Table *table, size_t column, const char *item)
{
    table->columns[column].item = item;
}

bool table_blank(const Table *table, size_t column)
{
    return *table_peek(table, column) == '\0';
}

/* Conventions */

static Readings readings_of(Notation notation, const char *text)
{
    return notation == NOTATION_DATE ? date_readings(text) : number_readings(text);
}

static void survey(Table *table, Notation notation)
{
    g_autoptr(Rows) rows = rows_reopen(table->rows);
    g_auto(Error) met_again_later = {0};
    const CellRow *row;
    size_t count = 0;

    table->surveyed[notation] = true;
    while (count <= table->layout.max_rows && (row = rows_next(rows, &met_again_later))) {
        if (row->number < table->first_row)
            continue;
        count++;
        for (size_t i = 0; i < table->width; i++) {
            Precedent *precedent = &table->columns[i].precedent[notation];
            if (precedent->convention != CONVENTION_UNKNOWN)
                continue;

            const Readings readings = readings_of(notation, cell_of(row, &table->columns[i]));
            *precedent = (Precedent){readings_evidence(&readings), row->number};
        }
    }
}

/* What the other columns keep to, if they agree. Ignored ones and text count only when none of the rest has a
 * say. They may hold codes, such as the month 06.2026, so on numbers they can only bear the delimiter out. */
static Convention shared_convention(const Table *table, Notation notation)
{
    Readings among_values = {0};
    Readings among_all = {0};

    for (size_t i = 0; i < table->width; i++) {
        const BoundColumn *column = &table->columns[i];
        const Convention convention = column->precedent[notation].convention;

        if (convention != CONVENTION_UNKNOWN) {
            among_all.valid[convention] = true;
            among_values.valid[convention] |= column->used && !column->is_text;
        }
    }
    if (readings_exist(&among_values))
        return readings_evidence(&among_values);

    const Convention hinted = readings_evidence(&among_all);
    const bool is_matrix = table->layout.count == 0;
    const bool usual = rows_delimiter(table->rows) == (hinted == DECIMAL_COMMA ? ';' : ',');
    return notation == NOTATION_DATE || is_matrix || usual ? hinted : CONVENTION_UNKNOWN;
}

/* The convention for a cell with two readings, or CONVENTION_UNKNOWN. */
static Convention settle(Table *table, size_t column, Notation notation, const char *text)
{
    const Precedent *precedent = &table->columns[column].precedent[notation];
    const char delimiter = rows_delimiter(table->rows);

    if (notation == NOTATION_NUMBER && strchr(text, '.') && !rows_may_have_decimal_commas(table->rows))
        return DECIMAL_POINT;
    if (precedent->convention != CONVENTION_UNKNOWN)
        return precedent->convention;
    if (notation == NOTATION_DATE && table->layout.date_order)
        return strcmp(table->layout.date_order, "dmy") == 0 ? DAY_FIRST : MONTH_FIRST;
    if (!table->surveyed[notation])
        survey(table, notation);
    if (precedent->convention != CONVENTION_UNKNOWN)
        return precedent->convention;

    /* It is text, then, and a sheet's numbers say nothing of its writer's habits. */
    if (notation == NOTATION_NUMBER && rows_are_of_sheet(table->rows))
        return CONVENTION_UNKNOWN;

    const Convention shared = shared_convention(table, notation);
    if (shared != CONVENTION_UNKNOWN || notation == NOTATION_DATE)
        return shared;
    if (delimiter == ',')
        return DECIMAL_POINT;
    return delimiter == ';' && strchr(text, ',') ? DECIMAL_COMMA : CONVENTION_UNKNOWN;
}

static bool refuse_ambiguous(Table *table, size_t column, Notation notation, const Readings *readings)
{
    const char *text = table_peek(table, column);
    const char *setting = table->layout.date_setting;

    if (notation == NOTATION_NUMBER)
        return table_refuse(table, column,
                            "\"%.40s\" could be %.15g or %.15g, and no other cell shows which; write it with "
                            "no thousands mark, or with one more decimal place",
                            text, readings->value[0], readings->value[1]);
    return table_refuse(
        table, column,
        "\"%.40s\" could have the day or the month first, and no row shows which; write dates "
        "as YYYY-MM-DD%s%s",
        text, setting ? ", or set " : "", setting ? setting : "");
}

static bool refuse_mixed(Table *table, size_t column, Notation notation, Convention convention)
{
    static const char *const habits[NOTATIONS][2] = {{"a decimal point", "a decimal comma"},
                                                     {"the day first", "the month first"}};

    return table_refuse(table, column, "\"%.40s\" has %s, but row %zu is read with %s",
                        table_peek(table, column), habits[notation][convention],
                        table->columns[column].precedent[notation].row, habits[notation][!convention]);
}

/* Picks among the readings of the current cell, which has at least one. */
static bool choose(Table *table, size_t column, Notation notation, const Readings *readings, double *value)
{
    Precedent *precedent = &table->columns[column].precedent[notation];
    Convention convention = readings_evidence(readings);

    if (readings_differ(readings)) {
        convention = settle(table, column, notation, table_peek(table, column));
        if (convention == CONVENTION_UNKNOWN)
            return refuse_ambiguous(table, column, notation, readings);
    }
    if (convention == CONVENTION_UNKNOWN) {
        *value = readings->value[0];
        return true;
    }

    if (precedent->convention == CONVENTION_UNKNOWN)
        *precedent = (Precedent){convention, table_row(table)};
    if (precedent->convention != convention)
        return refuse_mixed(table, column, notation, convention);
    *value = readings->value[convention];
    return true;
}

bool table_header_number(Table *table, size_t column, double *value)
{
    const char *text = table_header(table, column);
    const Readings readings = number_readings(text);
    const Convention convention =
        readings_differ(&readings) ? settle(table, column, NOTATION_NUMBER, text) : readings.valid[1];

    if (convention == CONVENTION_UNKNOWN || !readings.valid[convention])
        return false;
    *value = readings.value[convention];
    return true;
}

Readings table_peek_date(Table *table, size_t column)
{
    const char *text = table_peek(table, column);
    Readings readings = date_readings(text);
    const Convention order =
        readings_differ(&readings) ? settle(table, column, NOTATION_DATE, text) : CONVENTION_UNKNOWN;

    if (order != CONVENTION_UNKNOWN)
        readings.valid[!order] = false;
    return readings;
}

/* Readers */

/* The cell's text, or NULL when it is blank. */
static const char *take_cell(Table *table, size_t column)
{
    table->columns[column].used = true;
    return table_blank(table, column) ? NULL : table_peek(table, column);
}

static bool accept_blank(Table *table, size_t column)
{
    return !table->columns[column].required || table_refuse(table, column, "needs a value");
}

bool table_text(Table *table, size_t column, const char **value)
{
    const char *text = take_cell(table, column);

    table->columns[column].is_text = true;
    if (!text)
        return accept_blank(table, column);
    if (g_str_is_ascii(text)) {
        *value = text;
        return true;
    }

    char *composed = g_utf8_validate(text, -1, NULL) ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : NULL;
    if (!composed)
        return table_refuse(table, column, "\"%.40s\" is not UTF-8; save the file as CSV UTF-8", text);
    g_ptr_array_add(table->composed, composed);
    *value = composed;
    return true;
}

bool table_number_in(Table *table, size_t column, double min, double max, double *value)
{
    const char *text = take_cell(table, column);
    if (!text)
        return accept_blank(table, column);

    const Readings readings = number_readings(text);
    double number = 0;
    if (!readings_exist(&readings))
        return table_refuse(table, column, "\"%.40s\" is not a number", text);
    if (!choose(table, column, NOTATION_NUMBER, &readings, &number))
        return false;

    if (number < min && max >= DBL_MAX)
        return table_refuse(table, column, "must be at least %.15g, got %.40s", min, text);
    if (number < min || number > max)
        return table_refuse(table, column, "must be %.15g to %.15g, got %.40s%s", min, max, text,
                            max == 1 && number > 1 && number <= 100 && !strchr(text, '%')
                                ? "; write a percentage with its % sign"
                                : "");
    *value = number;
    return true;
}

bool table_number(Table *table, size_t column, double *value)
{
    return table_number_in(table, column, -INFINITY, INFINITY, value);
}

bool table_integer(Table *table, size_t column, int64_t min, int64_t max, int64_t *value)
{
    const char *text = table_peek(table, column);
    double number = NAN;

    if (!table_number_in(table, column, (double)min, (double)max, &number))
        return false;
    if (isnan(number))
        return true;
    if (number != floor(number))
        return table_refuse(table, column, "must be a whole number, got %.40s", text);
    if (fabs(number) < 0x1p53) {
        *value = (int64_t)number;
        return true;
    }

    /* A double may have dropped digits. */
    return g_ascii_string_to_signed(text, 10, min, max, value, NULL) ||
           table_refuse(table, column, "%.40s is too large, unless written in plain digits that fit 64 bits",
                        text);
}

static int find_word(const char *text, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return i;
    }
    return -1;
}

int flag_reading(const char *text)
{
    /* In pairs. A spreadsheet saves its Booleans in its own language, and pandas saves 1 as 1.0. */
    static const char *const words[] = {"false", "true", "no",     "yes",  "n",    "y",    "0", "1",
                                        "0.0",   "1.0",  "falsch", "wahr", "faux", "vrai", NULL};
    const int word = find_word(text, words);

    return word < 0 ? -1 : word % 2;
}

bool table_flag(Table *table, size_t column, bool *value)
{
    const char *text = take_cell(table, column);
    if (!text)
        return accept_blank(table, column);

    const int flag = flag_reading(text);
    if (flag < 0)
        return table_refuse(table, column, "must be true or false (or yes/no, Y/N, 1/0), got \"%.40s\"",
                            text);
    *value = flag;
    return true;
}

bool table_choice(Table *table, size_t column, const char *const *choices, int *value)
{
    const char *text = take_cell(table, column);
    if (!text)
        return accept_blank(table, column);

    const int choice = find_word(text, choices);
    if (choice < 0) {
        g_autofree char *list = g_strjoinv(", ", (char **)choices);
        return table_refuse(table, column, "must be one of %s; got \"%.40s\"", list, text);
    }
    *value = choice;
    return true;
}

bool table_date(Table *table, size_t column, Date *value)
{
    const char *text = take_cell(table, column);
    if (!text)
        return accept_blank(table, column);

    const Readings readings = date_readings(text);
    if (!readings_exist(&readings))
        return table_refuse(table, column,
                            "\"%.40s\" is not a date that exists, with a day, a month and a four-digit year; "
                            "write it as YYYY-MM-DD",
                            text);

    const char *order = table->layout.date_order;
    if (order && !readings.valid[strcmp(order, "dmy") == 0 ? DAY_FIRST : MONTH_FIRST])
        return table_refuse(table, column, "\"%.40s\" is not a date in the order %s", text, order);

    double reading = 0;
    if (!choose(table, column, NOTATION_DATE, &readings, &reading))
        return false;
    *value = date_of(reading);
    return true;
}
