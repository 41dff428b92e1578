#include "server/export/sweep_table.h"

#include <string.h>

#include "base/json.h"

/* As many as a spreadsheet has. */
enum {
    MAX_COLUMNS = 16384
};

static const char *const own_columns[] = {"job", "case", "state", "error", NULL};

/* "delta" picks "delta.0" and "delta.1" too. */
static bool falls_under(const char *name, const char *picked)
{
    return g_str_has_prefix(name, picked) && (!name[strlen(picked)] || name[strlen(picked)] == '.');
}

static bool is_picked(const SweepTable *table, const char *name)
{
    for (char **picked = table->picked; picked && *picked; picked++) {
        if (falls_under(name, *picked))
            return true;
    }
    return !table->picked;
}

static bool is_named(const SweepTable *table, const char *name)
{
    return table->picked && g_strv_contains((const char *const *)table->picked, name);
}

static bool is_empty(const json_t *value)
{
    return (json_is_array(value) || json_is_object(value)) &&
           json_array_size(value) + json_object_size(value) == 0;
}

static void flatten(const SweepTable *table, json_t *cells, const char *name, json_t *value)
{
    const char *key;
    json_t *member;
    size_t index;

    json_object_foreach (value, key, member) {
        g_autofree char *inner = g_strconcat(name, ".", key, NULL);
        flatten(table, cells, inner, member);
    }
    json_array_foreach (value, index, member) {
        g_autofree char *inner = g_strdup_printf("%s.%zu", name, index);
        flatten(table, cells, inner, member);
    }
    if (!json_is_object(value) && !json_is_array(value) && is_picked(table, name))
        json_object_set(cells, name, value);

    /* What is empty, as `chosen` may be, has a blank column when it is asked for by name. */
    if (is_empty(value) && is_named(table, name))
        json_object_set_new(cells, name, json_null());
}

/* The job's warnings as one text, or null. */
static json_t *warnings_cell(const json_t *summary)
{
    const json_t *warnings = json_object_get(summary, "warnings");
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < json_array_size(warnings); i++)
        g_string_append_printf(text, "%s%s", i ? " " : "", json_string_value(json_array_get(warnings, i)));
    return text->len ? json_string(text->str) : json_null();
}

json_t *sweep_table_row(const SweepTable *table, size_t row, Error *err)
{
    const SweepJob *job = &g_array_index(table->jobs, SweepJob, row);
    json_auto_t *parts = store_sweep_row(table->store, job, err);
    const char *key;
    json_t *value;

    if (!parts)
        return NULL;

    json_t *summary = json_object_get(parts, "summary");
    json_t *cells = json_pack("{s:s}", "job", job->id.text);
    json_object_update(cells, json_object_get(parts, "point"));
    json_object_set_new(cells, "state", json_string(job->state));
    json_object_set(cells, "error", json_object_get(parts, "error"));
    json_object_set_new(cells, "warnings", warnings_cell(summary));
    json_object_del(summary, "warnings");

    /* A program names its own results, so one may have the name of a column that every sweep has. */
    json_object_foreach (summary, key, value) {
        const bool is_taken = g_strv_contains(own_columns, key) || key[0] == '/';
        g_autofree char *name = g_strconcat(is_taken ? "summary." : "", key, NULL);

        flatten(table, cells, name, value);
    }
    return cells;
}

static bool find_columns(SweepTable *table, Error *err)
{
    json_auto_t *seen = json_object();
    bool shows_warnings = is_named(table, "warnings");
    const char *name;
    json_t *cell;

    for (guint row = 0; row < table->jobs->len; row++) {
        json_auto_t *cells = sweep_table_row(table, row, err);

        if (!cells)
            return false;
        json_object_update_missing(seen, cells);
        shows_warnings |= json_is_string(json_object_get(cells, "warnings"));
        if (json_object_size(seen) > MAX_COLUMNS)
            return fail(err, ERROR_INVALID, "the table has over %d columns; pick some with `columns`",
                        MAX_COLUMNS);
    }
    if (!shows_warnings)
        json_object_del(seen, "warnings");
    json_object_foreach (seen, name, cell)
        json_array_append_new(table->columns, json_string(name));
    return true;
}

static bool any_succeeded(const SweepTable *table)
{
    for (guint row = 0; row < table->jobs->len; row++) {
        if (strcmp(g_array_index(table->jobs, SweepJob, row).state, "succeeded") == 0)
            return true;
    }
    return false;
}

/* Until a job has succeeded, any name may yet be a column's. */
static bool check_picked(const SweepTable *table, Error *err)
{
    for (char **picked = table->picked; picked && *picked && any_succeeded(table); picked++) {
        bool is_found = false;

        for (size_t i = 0; i < json_array_size(table->columns); i++)
            is_found |= falls_under(json_string_value(json_array_get(table->columns, i)), *picked);
        if (!is_found)
            return fail(err, ERROR_SYNTAX, "the sweep has no column \"%.100s\"", *picked);
    }
    return true;
}

static char **split_names(const char *list)
{
    char **names = g_strsplit(list, ",", 0);

    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

bool sweep_table_open(SweepTable *table, Store *store, const Caller *caller, const char *id,
                      const SweepQuery *query, Error *err)
{
    *table = (SweepTable){store, store_sweep_jobs(store, caller, id, err),
                          query->columns ? split_names(query->columns) : NULL, json_array()};
    if (!table->jobs)
        return false;
    g_array_remove_range(table->jobs, 0, (guint)MIN(query->offset, table->jobs->len));
    g_array_set_size(table->jobs, (guint)MIN(query->limit, table->jobs->len));
    return find_columns(table, err) && check_picked(table, err);
}

void sweep_table_clear(SweepTable *table)
{
    g_clear_pointer(&table->jobs, g_array_unref);
    g_strfreev(table->picked);
    json_decref(table->columns);
}
