#include "jobs/basket/input/lists.h"

#include <string.h>

#include "base/json.h"
#include "jobs/basket/input/list_tables.h"
#include "jobs/catalog.h"
#include "jobs/schema.h"

static const char barrier_prefix[] = "barrier_";

static json_t *split_values(const char *text)
{
    g_auto(GStrv) items = g_strsplit(text, ";", 0);
    json_t *values = json_array();

    for (char **item = items; *item; item++) {
        char *end;
        const double number = g_ascii_strtod(g_strstrip(*item), &end);

        if (**item)
            json_array_append_new(values, *end ? json_string(*item) : json_real_or_null(number));
    }
    return values;
}

static bool holds_several(const char *key, const json_t *value)
{
    static const char *const numbers[] = {"weights", "past_fixings", NULL};

    return json_is_string(value) && (g_strv_contains(numbers, key) ||
                                     (strchr(json_string_value(value), ';') &&
                                      (g_str_equal(key, "fixings") || g_str_has_suffix(key, "dates"))));
}

/* A copy of a row without columns such as barrier_level, or values between semicolons; NULL if it has none.
 */
static json_t *nested_copy(const json_t *row, const char *pointer, Error *err)
{
    json_auto_t *copy = json_object();
    json_auto_t *barrier = json_object();
    bool is_flat = false;
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)row, key, value) {
        const bool is_nested = g_str_has_prefix(key, barrier_prefix);

        is_flat |= is_nested || holds_several(key, value);
        json_object_set_new(is_nested ? barrier : copy, key + (is_nested ? strlen(barrier_prefix) : 0),
                            holds_several(key, value) ? split_values(json_string_value(value))
                                                      : json_incref(value));
    }
    if (json_object_size(barrier) > 0 && json_object_get(row, "barrier"))
        refuse(err, pointer, "has both a barrier and fields that begin with barrier_; give one or the other");
    if (json_object_size(barrier) > 0)
        json_object_set(copy, "barrier", barrier);
    return is_flat ? json_incref(copy) : NULL;
}

/* The schema has already passed the rows that were written in the spec, unless they change here. */
static void conform(List *list, const json_t *rows, Error *err)
{
    const char *member = g_str_equal(list->field, "assets") ? "#/$defs/asset" : "#/$defs/instrument";
    json_auto_t *schema = json_pack("{s:s, s:O}", "$ref", member, "$defs",
                                    json_object_get(catalog_kind_schema("basket"), "$defs"));
    json_t *row;
    size_t i;

    json_array_foreach (rows, i, row) {
        g_autofree char *pointer = g_strdup_printf("/params/%s/%zu", list->field, i);
        json_auto_t *nested = nested_copy(row, pointer, err);

        row = nested ? nested : row;
        if ((nested || list->table) && schema_validate(schema, row, pointer, err))
            schema_resolve(schema, row);
        json_array_append(list->members, row);
    }
}

List list_read(Spec *spec, const char *field, guint32 today, Arrays *plan, Error *err)
{
    json_t *value = json_object_get(spec->params, field);
    List list = {field, json_array(), .rows = g_array_new(FALSE, FALSE, sizeof(size_t)),
                 .percentages = g_ptr_array_new()};
    json_auto_t *rows =
        json_is_array(value) ? json_incref(value) : list_table_read(spec, &list, today, plan, err);

    if (rows)
        conform(&list, rows, err);
    return list;
}

void list_clear(List *list)
{
    json_decref(list->members);
    table_free(list->table);
    g_free(list->columns);
    g_clear_pointer(&list->rows, g_array_unref);
    g_clear_pointer(&list->percentages, g_ptr_array_unref);
}

/* The column of a field such as barrier/level or weights/2. A whole barrier's is its level. */
static size_t column_of(const List *list, const char *field)
{
    g_autofree char *name =
        g_strdelimit(g_strdup(g_str_equal(field, "barrier") ? "barrier/level" : field), "/", '_');

    return list_table_column(list, name);
}

static bool locate_fault(const List *list, const json_t *fault)
{
    g_autofree char *prefix = g_strdup_printf("/params/%s/", list->field);
    const char *pointer = json_get_text(fault, "pointer");
    char *field;

    if (!pointer || !g_str_has_prefix(pointer, prefix))
        return false;

    const size_t member = g_ascii_strtoull(pointer + strlen(prefix), &field, 10);
    if (member >= list->rows->len)
        return false;
    table_refuse_at(list->table, g_array_index(list->rows, size_t, member),
                    *field ? column_of(list, field + 1) : TABLE_WHOLE_ROW, "%s",
                    json_get_text(fault, "detail"));
    return true;
}

void list_locate_faults(const List *list, Error *err)
{
    json_t *fault;
    size_t i;

    if (!list->table || error_count(err) == 0)
        return;

    json_auto_t *faults = json_copy(err->faults);
    json_array_clear(err->faults);
    json_array_foreach (faults, i, fault) {
        if (!locate_fault(list, fault))
            json_array_append(err->faults, fault);
    }
}
