#include "jobs/annuity/input/draft.h"

#include <math.h>

#include "base/json.h"
#include "base/spelling.h"

double draft_continuous(const Draft *draft, double rate)
{
    return json_text_is(draft->spec->params, "compounding", "annual") ? log1p(rate) : rate;
}

bool draft_has(const Draft *draft, const char *name)
{
    return json_object_get(draft->spec->params, name) != NULL;
}

Table *draft_open(Draft *draft, const char *name, TableLayout layout)
{
    g_autofree char *pointer = json_pointer_to("/params", name);

    /* A file with no rows has lost them, while [] says that there are none. */
    layout.may_be_empty &= !spec_is_file(json_object_get(draft->spec->params, name));
    layout.ignored = json_object_get(draft->spec->params, "ignore_columns");
    layout.ignore_setting = "ignore_columns";
    return table_open(draft->spec, json_object_get(draft->spec->params, name), pointer, &layout, draft->err);
}

bool draft_check_mapping(Draft *draft, json_t *mapping, const char *pointer, const char *const *names)
{
    const char *name;
    json_t *header;
    bool valid = true;

    json_object_foreach (mapping, name, header) {
        g_autofree char *place = json_pointer_to(pointer, name);

        if (name_index(names, name) < 0)
            valid = refuse(draft->err, place,
                           "is not a column of ours, of which the nearest is \"%s\"; write {\"our name\": "
                           "\"the file's header\"}",
                           spelling_nearest(name, names));
    }
    return valid;
}

bool draft_check_fund_names(Draft *draft, const char *const *keys, const char *place)
{
    g_autofree const char **names = arrays_get_texts(draft->job, "fund_names");

    for (int fund = 0; names[fund]; fund++) {
        g_autofree char *key = table_name_key(names[fund]);

        if (name_index(keys, key) >= 0)
            return refuse(draft->err, "/params/funds", "a fund cannot be called \"%s\" in %s", key, place);
    }
    return true;
}

char *read_fund_name(Table *table, size_t column, GHashTable *keys)
{
    const char *name = "";

    if (table_text(table, column, &name) && !g_hash_table_add(keys, table_name_key(name)))
        table_refuse(table, column, "\"%.80s\" is the name of an earlier fund", name);
    return g_strdup(name);
}

bool cell_is_number(const char *cell, const void *context G_GNUC_UNUSED)
{
    return !isnan(number_reading(cell));
}

bool read_int(Table *table, size_t column, int min, int max, int *value)
{
    int64_t wide = *value;
    const bool read = table_integer(table, column, min, max, &wide);

    *value = (int)wide;
    return read;
}

void *draft_take(Draft *draft, const char *name, GArray *array)
{
    const size_t element_size = g_array_get_element_size(array);
    const size_t count = array->len;

    return arrays_take(draft->job, name, g_array_free(array, FALSE), element_size, count);
}
