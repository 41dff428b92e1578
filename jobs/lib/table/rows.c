#include "jobs/lib/table/rows.h"

#include "base/json.h"

enum {
    MAX_INLINE_COLUMNS = 1024
};

struct Rows {
    CellReader *file; /* NULL for inline rows, which use the rest */
    const json_t *objects;
    GPtrArray *keys; /* the objects' own */
    size_t next;
    GStringChunk *text;
    CellRow row;
};

static Rows *file_rows(CellReader *file)
{
    Rows *rows = file ? g_new0(Rows, 1) : NULL;

    if (rows)
        rows->file = file;
    return rows;
}

static Rows *inline_rows(const json_t *objects, GPtrArray *keys)
{
    Rows *rows = g_new0(Rows, 1);

    rows->objects = objects;
    rows->keys = g_ptr_array_ref(keys);
    rows->text = g_string_chunk_new(1024);
    rows->row = (CellRow){.count = keys->len, .width = keys->len, .cells = g_new0(char *, keys->len)};
    return rows;
}

static GPtrArray *all_keys(const json_t *objects)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *keys = g_ptr_array_new();

    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *object = json_array_get(objects, i);
        const char *key;
        json_t *member;

        json_object_foreach (object, key, member) {
            if (g_hash_table_add(seen, (char *)key))
                g_ptr_array_add(keys, (char *)key);
        }
    }
    return keys;
}

Rows *rows_open(Spec *spec, const json_t *value, const char *pointer, Error *err)
{
    if (json_object_get(value, "part")) {
        refuse(err, pointer,
               "has a `part`, which is for a download that holds several tables; a workbook's "
               "table is chosen by `sheet`");
        return NULL;
    }
    if (spec_is_file(value))
        return file_rows(cells_open(spec, value, pointer, err));

    g_autoptr(GPtrArray) keys = all_keys(value);
    if (keys->len > MAX_INLINE_COLUMNS) {
        refuse(err, pointer, "has %u columns; inline rows may have %d", keys->len, MAX_INLINE_COLUMNS);
        return NULL;
    }
    return inline_rows(value, keys);
}

Rows *rows_reopen(const Rows *rows)
{
    return rows->file ? file_rows(cells_reopen(rows->file)) : inline_rows(rows->objects, rows->keys);
}

static char *member_text(Rows *rows, const json_t *member)
{
    if (json_is_string(member))
        return g_string_chunk_insert(rows->text, json_string_value(member));
    if (!member || json_is_null(member))
        return g_string_chunk_insert(rows->text, "");

    g_autofree char *text = json_to_text(member, JSON_STYLE_CANONICAL);
    return g_string_chunk_insert(rows->text, text);
}

const CellRow *rows_next(Rows *rows, Error *err)
{
    if (rows->file)
        return cells_next(rows->file, err);
    if (rows->next > json_array_size(rows->objects))
        return NULL;

    const size_t number = rows->next++;
    g_string_chunk_clear(rows->text);
    for (size_t i = 0; i < rows->keys->len; i++) {
        const char *key = rows->keys->pdata[i];
        char *text = number
                         ? member_text(rows, json_object_get(json_array_get(rows->objects, number - 1), key))
                         : g_string_chunk_insert(rows->text, key);

        rows->row.cells[i] = cell_trim(text);
    }
    rows->row.number = number;
    return &rows->row;
}

bool rows_are_inline(const Rows *rows)
{
    return !rows->file;
}

bool rows_are_of_sheet(const Rows *rows)
{
    return rows->file && cells_are_of_sheet(rows->file);
}

const char *rows_next_sheet(const Rows *rows)
{
    return rows->file ? cells_next_sheet(rows->file) : NULL;
}

bool rows_may_have_decimal_commas(const Rows *rows)
{
    return rows->file && cells_may_hold(rows->file, ',');
}

char rows_delimiter(const Rows *rows)
{
    return rows->file ? cells_delimiter(rows->file) : ',';
}

void rows_free(Rows *rows)
{
    if (!rows)
        return;
    if (rows->file) {
        cells_free(rows->file);
    } else {
        g_ptr_array_unref(rows->keys);
        g_string_chunk_free(rows->text);
        g_free(rows->row.cells);
    }
    g_free(rows);
}
