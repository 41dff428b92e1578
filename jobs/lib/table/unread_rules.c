/* Judges each row's unread cells by the kind's rules. */
#include <string.h>

#include "jobs/lib/remarks.h"
#include "jobs/lib/table/internal.h"
#include "jobs/lib/table/unread.h"

/* Outside these, a date is a system's way of writing "none". */
enum {
    FIRST_REAL_YEAR = 1902,
    LAST_REAL_YEAR = 2098
};

/* One rule on one column. */
typedef struct Watch {
    const UnreadRule *rule;
    size_t column;
    size_t unless; /* these two are columns, or TABLE_WHOLE_ROW */
    size_t beside;
    GRegex *beside_cell;
    GRegex *cell;
    GRegex *harmless;
    char *first; /* the first cell that the rule judged */
    size_t first_row;
} Watch;

static void watch_clear(void *element)
{
    Watch *watch = element;

    g_clear_pointer(&watch->cell, g_regex_unref);
    g_clear_pointer(&watch->harmless, g_regex_unref);
    g_clear_pointer(&watch->beside_cell, g_regex_unref);
    g_free(watch->first);
}

static GRegex *compiled(const char *pattern)
{
    return pattern ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
}

static size_t declared_column(const Table *table, const char *name)
{
    for (size_t i = 0; name && i < table->layout.count; i++) {
        if (g_str_equal(table->layout.columns[i].name, name))
            return i;
    }
    return TABLE_WHOLE_ROW;
}

static bool applies_to(const Table *table, const UnreadRule *rule, const GRegex *header, size_t column)
{
    if (column < table->layout.count)
        return column == declared_column(table, rule->label);

    g_autofree char *words = table_words_of(table_header(table, column));
    return !table_ignores(table, column) && (!header || g_regex_match(header, words, 0, NULL));
}

static GRegex *shared(GRegex *regex)
{
    return regex ? g_regex_ref(regex) : NULL;
}

GArray *table_watch(const Table *table, const UnreadRule *rules)
{
    GArray *watches = g_array_new(FALSE, FALSE, sizeof(Watch));

    g_array_set_clear_func(watches, watch_clear);
    for (const UnreadRule *rule = rules; rule->advice; rule++) {
        g_autoptr(GRegex) header = compiled(rule->header);
        g_autoptr(GRegex) cell = compiled(rule->cell);
        g_autoptr(GRegex) harmless = compiled(rule->harmless);
        g_autoptr(GRegex) beside_cell = compiled(rule->beside_cell);

        for (size_t column = 0; column < table->width; column++) {
            if (!applies_to(table, rule, header, column))
                continue;

            const Watch watch = {rule,
                                 column,
                                 declared_column(table, rule->unless),
                                 declared_column(table, rule->beside),
                                 .beside_cell = shared(beside_cell),
                                 .cell = shared(cell),
                                 .harmless = shared(harmless)};
            g_array_append_val(watches, watch);
        }
    }
    return watches;
}

/* A date that could be read either way counts against the row if either reading would. */
static bool date_triggers(Table *table, const Watch *watch)
{
    const Readings readings = table_peek_date(table, watch->column);
    const double today = reading_of(table->layout.today);
    bool may_be_before = false;
    bool may_be_after = false;
    bool may_be_today = false;

    for (Convention order = DAY_FIRST; order <= MONTH_FIRST; order++) {
        const double day = readings.valid[order] ? readings.value[order] : 0;

        if (date_of(day).year < FIRST_REAL_YEAR || date_of(day).year > LAST_REAL_YEAR)
            continue;
        may_be_before |= today == 0 || day < today;
        may_be_after |= day > today;
        may_be_today |= today == 0 || day == today;
    }
    if (watch->rule->trigger == DATE_IS_OTHER)
        return (may_be_before || may_be_after) && !may_be_today;
    if (watch->rule->trigger == DATE_IS_FUTURE)
        return may_be_after;
    return may_be_before || (may_be_today && watch->rule->trigger == DATE_IS_PAST);
}

static bool matches(const GRegex *regex, const char *cell)
{
    g_autofree char *words = table_words_of(cell);

    return g_regex_match(regex, words, 0, NULL);
}

static bool is_judged(const Table *table, const Watch *watch, const char *cell)
{
    if (watch->unless != TABLE_WHOLE_ROW && !table_blank(table, watch->unless))
        return false;
    return (!watch->cell || matches(watch->cell, cell)) &&
           !(watch->harmless && matches(watch->harmless, cell)) &&
           (!watch->beside_cell || matches(watch->beside_cell, table_peek(table, watch->beside)));
}

static bool triggers(Table *table, Watch *watch)
{
    const char *cell = table_peek(table, watch->column);

    if ((watch->first && g_ascii_strcasecmp(cell, watch->first) == 0) || !is_judged(table, watch, cell))
        return false;

    const bool is_first = !watch->first;
    if (is_first) {
        watch->first = g_strdup(cell);
        watch->first_row = table_row(table);
    }
    if (watch->rule->trigger == CELLS_DIFFER)
        return !is_first;
    return watch->rule->trigger == CELL_MATCHES || date_triggers(table, watch);
}

static void report(Table *table, const Watch *watch)
{
    const UnreadRule *rule = watch->rule;
    const char *cell = table_peek(table, watch->column);
    const char *setting = table->layout.ignore_setting;
    g_autofree char *remedy = setting ? g_strconcat("list it in ", setting, NULL) : g_strdup("rename it");

    if (rule->trigger == DATE_IS_OTHER)
        remarks_warn(table->layout.plan, "In `%s`, \"%.80s\" is %.40s, which is not the valuation_date. %s",
                     strrchr(table->pointer, '/') + 1, table_header(table, watch->column), cell,
                     rule->advice);
    else if (watch->column < table->layout.count)
        table_refuse(table, watch->column, "is \"%.40s\"; %s; if the name misleads, change it", cell,
                     rule->advice);
    else if (rule->trigger == CELLS_DIFFER)
        table_refuse(table, watch->column,
                     "is \"%.40s\" here and \"%.40s\" in row %zu; %s; to leave the column unread, %s", cell,
                     watch->first, watch->first_row, rule->advice, remedy);
    else if (rule->trigger != CELL_MATCHES && table->layout.today.year == 0)
        table_refuse(table, watch->column,
                     "has \"%.40s\", which may be past or to come; set valuation_date, or to leave the "
                     "column unread, %s",
                     cell, remedy);
    else
        table_refuse(table, watch->column,
                     "is not read, but has \"%.40s\"; %s; to leave the column unread, %s", cell, rule->advice,
                     remedy);
}

void table_apply_watches(Table *table, GArray *watches)
{
    for (guint i = 0; i < watches->len; i++) {
        Watch *watch = &g_array_index(watches, Watch, i);
        BoundColumn *column = &table->columns[watch->column];

        if (!column->broke_rule && triggers(table, watch)) {
            column->broke_rule = true;
            report(table, watch);
        }
    }
}

void table_apply_rules(Table *table)
{
    if (!table->watches)
        table->watches = table_watch(table, table->layout.rules);
    table_apply_watches(table, table->watches);
}
