/* Matches a header with the declared columns: first by the user's own names for them, then by ours, then by
 * their aliases. */
#include <string.h>

#include "base/spelling.h"
#include "jobs/lib/table/internal.h"
#include "jobs/lib/table/unread.h"

/* A cell of the header. */
typedef struct Heading {
    const char *text;
    char *key;
    bool is_listed; /* among the columns to ignore */
    bool is_mapped; /* the user's own name for some column */
    bool is_taken;
} Heading;

typedef struct Binder {
    Table *table;
    const CellRow *header;
    Heading *headings;
} Binder;

char *table_name_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *plain = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    char *key = g_utf8_casefold(plain, -1);
    char *end = key;

    for (const char *at = key; *at; at++) {
        if (!g_ascii_isspace(*at) && *at != '_' && *at != '-')
            *end++ = *at;
    }
    *end = '\0';
    return key;
}

static const char *wanted_header(const TableColumn *column)
{
    return column->header ? column->header : column->name;
}

GHashTable *table_wanted_keys(const Table *table)
{
    GHashTable *keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (size_t i = 0; i < table->layout.count; i++) {
        const TableColumn *column = &table->layout.columns[i];

        g_hash_table_add(keys, table_name_key(wanted_header(column)));
        for (const char *const *alias = column->aliases; alias && *alias; alias++)
            g_hash_table_add(keys, table_name_key(*alias));
    }
    return keys;
}

static Heading *read_headings(const TableLayout *layout, const CellRow *header)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Heading *headings = g_new0(Heading, header->width + 1);

    for (size_t i = 0; i < json_array_size(layout->ignored); i++)
        g_hash_table_add(listed, table_name_key(json_string_value(json_array_get(layout->ignored, i))));
    for (size_t i = 0; i < header->width; i++) {
        headings[i] = (Heading){header->cells[i], .key = table_name_key(header->cells[i])};
        headings[i].is_listed = g_hash_table_contains(listed, headings[i].key);
    }
    return headings;
}

static void bind_heading(Binder *binder, size_t column, Heading *heading)
{
    BoundColumn *bound = &binder->table->columns[column];

    g_free(bound->header);
    bound->header = g_utf8_make_valid(heading->text, -1);
    bound->cell = (size_t)(heading - binder->headings);
    heading->is_taken = true;
}

static bool is_declared(const Table *table, const char *header)
{
    for (size_t i = 0; i < table->layout.count; i++) {
        if (strcmp(wanted_header(&table->layout.columns[i]), header) == 0)
            return true;
    }
    return false;
}

static bool is_withheld(const Binder *binder, const Heading *heading)
{
    return heading->is_listed && binder->table->layout.may_ignore_ours;
}

/* A header that is exactly one declared name is no loose match for another, so x1 and x_1 can coexist. */
static void bind_by_name(Binder *binder, size_t column)
{
    const TableColumn *declared = &binder->table->layout.columns[column];
    const char *name = wanted_header(declared);
    g_autofree char *key = table_name_key(name);
    size_t found = 0;

    for (Heading *heading = binder->headings; heading->text; heading++) {
        const bool matches = strcmp(heading->text, name) == 0 ||
                             (strcmp(heading->key, key) == 0 && !is_declared(binder->table, heading->text));
        const bool is_free = !is_withheld(binder, heading) && (!heading->is_mapped || declared->may_share);

        if (matches && (declared->header || is_free)) {
            bind_heading(binder, column, heading);
            heading->is_mapped |= declared->header != NULL;
            found++;
        }
    }
    if (found > 1)
        table_refuse_at(binder->table, binder->header->number, column, "appears %zu times; keep one", found);
}

static void bind_by_alias(Binder *binder, size_t column, const char *alias)
{
    Table *table = binder->table;
    g_autofree char *key = table_name_key(alias);

    for (Heading *heading = binder->headings; heading->text; heading++) {
        if (heading->is_taken || is_withheld(binder, heading) || strcmp(heading->key, key) != 0)
            continue;
        if (table_has(table, column))
            table_refuse_at(table, binder->header->number, column,
                            "and \"%.80s\" could each be \"%s\"; give one of them that name", heading->text,
                            table->layout.columns[column].name);
        bind_heading(binder, column, heading);
    }
}

static void bind_declared(Binder *binder)
{
    Table *table = binder->table;
    const TableColumn *columns = table->layout.columns;

    for (size_t i = 0; i < table->layout.count; i++) {
        table_add_column(table, NO_CELL, columns[i].name, true, columns[i].required);
        if (columns[i].header)
            bind_by_name(binder, i);
    }
    for (size_t i = 0; i < table->layout.count; i++) {
        if (!columns[i].header)
            bind_by_name(binder, i);
    }
    for (size_t i = 0; i < table->layout.count; i++) {
        const bool is_open = !columns[i].header && !table_has(table, i);

        for (const char *const *alias = columns[i].aliases; is_open && alias && *alias; alias++)
            bind_by_alias(binder, i, *alias);
    }
}

static void bind_others(Binder *binder)
{
    Table *table = binder->table;

    for (size_t i = 0; i < binder->header->width; i++) {
        if (!binder->headings[i].is_taken) {
            table_add_column(table, i, binder->headings[i].text, false, false);
            table->columns[table->width - 1].is_listed = binder->headings[i].is_listed;
        }
    }
}

/* Absent columns */

/* "rate (%)" cannot be taken for "rate" or ignored. */
static bool adds_unit(const char *header_key, const char *key)
{
    const size_t length = strlen(key);

    return g_str_has_prefix(header_key, key) && header_key[length] && strchr("([%", header_key[length]);
}

/* Merely dropping a unit from a header would have the numbers read in another. */
static char *correction(const TableColumn *column, bool has_unit)
{
    if (has_unit && column->unit_setting)
        return g_strconcat("give it that name and set ", column->unit_setting, NULL);
    return g_strdup(has_unit ? "give it that name once its cells need no unit from the header"
                             : "correct it");
}

static void refuse_missing(Table *table, const char *name, const CellRow *header)
{
    enum {
        SHOWN = 12
    };
    g_autoptr(GString) found = g_string_new(NULL);

    for (size_t i = 0; i < MIN(header->width, SHOWN); i++)
        g_string_append_printf(found, "%s%.40s", i ? ", " : "", header->cells[i]);
    table_refuse_at(table, header->number, TABLE_WHOLE_ROW, "there is no column \"%s\"; the header has: %s%s",
                    name, found->str, header->width > SHOWN ? ", ..." : "");
    error_locate(table->err, "column", json_string(name));
}

static void check_absent(Binder *binder, const TableColumn *column)
{
    Table *table = binder->table;
    const char *name = wanted_header(column);
    const char *setting = table->layout.ignore_setting;
    g_autofree char *key = table_name_key(name);

    for (size_t i = table->layout.count; i < table->width; i++) {
        const char *header_key = binder->headings[table->columns[i].cell].key;
        const bool has_unit = adds_unit(header_key, key);

        if (table_ignores(table, i) || !(has_unit || spelling_is_slip(header_key, key)))
            continue;

        g_autofree char *advice = correction(column, has_unit);
        table_refuse_at(table, binder->header->number, i, "looks like \"%s\", which is missing; %s, or %s%s",
                        name, advice, setting ? "list it in " : "rename it to have it ignored",
                        setting ? setting : "");
        return;
    }
    if (column->required || column->header)
        refuse_missing(table, name, binder->header);
}

bool table_bind_header(Table *table, const CellRow *header)
{
    Binder binder = {table, header, read_headings(&table->layout, header)};

    table->columns = g_new0(BoundColumn, table->layout.count + header->width);
    table->first_row = header->number + 1;
    table->header_cells = header->count;
    table->named_cells = header->width;

    bind_declared(&binder);
    bind_others(&binder);
    for (size_t i = 0; i < table->layout.count && header->width > 0; i++) {
        if (!table_has(table, i))
            check_absent(&binder, &table->layout.columns[i]);
    }
    for (size_t i = 0; i < header->width; i++)
        g_free(binder.headings[i].key);
    g_free(binder.headings);
    return table->faults == 0;
}
