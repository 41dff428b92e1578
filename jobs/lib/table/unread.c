#include "jobs/lib/table/unread.h"

#include <math.h>
#include <string.h>

#include "jobs/lib/table/internal.h"

enum {
    SAMPLE_CELLS = 200
};

/* Returns whether the sample wants more. */
static bool add_to_sample(BoundColumn *column, const CellRow *row)
{
    const char *cell = column->cell < row->count ? row->cells[column->cell] : "";

    if (column->sample->len < SAMPLE_CELLS && *cell && number_reading(cell) != 0)
        g_ptr_array_add(column->sample, g_strdup(cell));
    return column->sample->len < SAMPLE_CELLS;
}

static void take_samples(Table *table)
{
    g_autoptr(Rows) rows = rows_reopen(table->rows);
    g_auto(Error) met_elsewhere = {0};
    const CellRow *row;
    bool wants_more = true;
    size_t count = 0;

    for (size_t i = table->layout.count; i < table->width; i++)
        table->columns[i].sample = g_ptr_array_new_with_free_func(g_free);
    while (wants_more && count < table->layout.max_rows && (row = rows_next(rows, &met_elsewhere))) {
        if (row->number < table->first_row)
            continue;
        count++;
        wants_more = false;
        for (size_t i = table->layout.count; i < table->width; i++)
            wants_more |= add_to_sample(&table->columns[i], row);
    }
}

bool table_unread_holds(Table *table, size_t column, CellTest test, const void *context)
{
    const BoundColumn *bound = &table->columns[column];
    guint passed = 0;

    if (bound->used)
        return false;
    if (!bound->sample)
        take_samples(table);
    g_assert(bound->sample); /* Declared columns count as used. */
    for (guint i = 0; i < bound->sample->len; i++)
        passed += test(bound->sample->pdata[i], context);
    return passed > 0 && 10 * passed >= 9 * bound->sample->len;
}

bool table_ignores(const Table *table, size_t column)
{
    return !table->columns[column].used &&
           (json_is_true(table->layout.ignored) || table->columns[column].is_listed);
}

static void refuse_unread(Table *table, size_t unread, size_t absent)
{
    const char *name = table->layout.columns[absent].name;
    const char *setting = table->layout.ignore_setting;

    table_refuse_at(
        table, 0, unread,
        "is not read, but could be \"%s\", which is missing; if it is, give it that name, and if not, "
        "%s%s",
        name, setting ? "list it in " : "remove it", setting ? setting : "");
}

Absence table_check_absence(Table *table, size_t absent, CellTest test, const void *context)
{
    Absence absence = ABSENCE_PLAIN;

    for (size_t i = table->layout.count; !table_has(table, absent) && i < table->width; i++) {
        if (!table_unread_holds(table, i, test, context))
            continue;
        if (!table_ignores(table, i))
            refuse_unread(table, i, absent);
        absence = MAX(absence, table_ignores(table, i) ? ABSENCE_SETTLED : ABSENCE_REFUSED);
    }
    return absence;
}

/* Hints */

char *table_words_of(const char *text)
{
    GString *words = g_string_new(NULL);

    for (const char *at = text; *at; at++) {
        if (at > text && g_ascii_isupper(*at) && g_ascii_islower(at[-1]))
            g_string_append_c(words, ' ');
        g_string_append_c(words, *at == '_' || *at == '-' ? ' ' : g_ascii_tolower(*at));
    }
    return g_string_free(words, FALSE);
}

static bool is_value(const char *cell, const void *context G_GNUC_UNUSED)
{
    const Readings date = date_readings(cell);

    return !isnan(number_reading(cell)) || readings_exist(&date) || flag_reading(cell) >= 0;
}

bool cell_is_anything(const char *cell G_GNUC_UNUSED, const void *context G_GNUC_UNUSED)
{
    return true;
}

static void check_hints(Table *table)
{
    const CellTest test = table->layout.holds_terms ? cell_is_anything : is_value;

    for (size_t absent = 0; absent < table->layout.count; absent++) {
        const char *hint = table->layout.columns[absent].hint;
        if (!hint || table_has(table, absent))
            continue;

        g_autofree char *pattern = g_strconcat("\\b(", hint, ")\\b", NULL);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        for (size_t i = table->layout.count; i < table->width; i++) {
            g_autofree char *words = table_words_of(table_header(table, i));

            if (!table_ignores(table, i) && g_regex_match(regex, words, 0, NULL) &&
                table_unread_holds(table, i, test, NULL))
                refuse_unread(table, i, absent);
        }
    }
}

/* Tables of terms */

/* Rates, ages and counts of months are all below a calendar year or a code. */
static bool could_be_term(const char *cell, const void *context)
{
    const TableLayout *layout = context;

    return fabs(number_reading(cell)) < (layout->has_large_terms ? INFINITY : 1900) ||
           flag_reading(cell) >= 0;
}

/* As pandas, R and databases head a column that only numbers the rows. */
static bool is_row_label(const char *header)
{
    g_autofree char *words = table_words_of(header);

    return g_regex_match_simple("^(|#|unnamed: 0|index|row|cohort|(.* )?(id|no\\.?|code))$", words,
                                G_REGEX_RAW, 0);
}

static char *absent_names(const Table *table)
{
    GString *names = g_string_new(NULL);

    for (size_t i = 0; i < table->layout.count; i++) {
        if (!table_has(table, i))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", table_header(table, i));
    }
    return g_string_free(names, FALSE);
}

static void check_terms(Table *table)
{
    g_autofree char *absent = absent_names(table);

    for (size_t i = table->layout.count; *absent && i < table->width; i++) {
        if (!table_ignores(table, i) && !is_row_label(table_header(table, i)) &&
            table_unread_holds(table, i, could_be_term, &table->layout))
            table_refuse_at(table, 0, i,
                            "is not read; list it in %s, or give it the name of a column that is missing: %s",
                            table->layout.ignore_setting, absent);
    }
}

void table_check_unread(Table *table)
{
    check_hints(table);
    if (table->layout.holds_terms && table->faults == 0) /* A hint names the one column that is meant. */
        check_terms(table);
}
