#include "server/export/selection.h"

#include <string.h>

#include "base/json.h"

Cursor selection_cursor(const Selection *selection, size_t place)
{
    const json_t *column = json_array_get(selection->series.columns, place);
    Cursor cursor = {.store = selection->store,
                     .series = selection->series.id,
                     .place = place,
                     .name = json_get_text(column, "name")};

    column_type_parse(json_get_text(column, "type"), &cursor.type);
    return cursor;
}

bool selection_find(const Selection *selection, const char *column, Cursor *cursor, Error *err)
{
    for (size_t place = 0; place < json_array_size(selection->series.columns); place++) {
        if (json_text_is(json_array_get(selection->series.columns, place), "name", column)) {
            *cursor = selection_cursor(selection, place);
            return true;
        }
    }
    return fail(err, ERROR_SYNTAX, "series %s has no column \"%s\"; the job's result lists those it has",
                selection->name, column);
}

static bool could_hold(const Cursor *cursor, const json_t *value)
{
    if (json_is_null(value))
        return true;
    if (cursor_is_numeric(cursor))
        return json_is_number(value);
    return cursor->type == COLUMN_TEXT ? json_is_string(value) : json_is_boolean(value);
}

static bool read_where(Selection *selection, const char *text, Error *err)
{
    json_auto_t *where = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    const char *column;
    json_t *value;

    if (!json_is_object(where))
        return fail(err, ERROR_SYNTAX, "where must be a JSON object such as {\"period\":0}, got %.100s",
                    text);
    json_object_foreach (where, column, value) {
        Cursor cursor = {0};

        if (!selection_find(selection, column, &cursor, err))
            return false;
        if (!could_hold(&cursor, value))
            return fail(err, ERROR_SYNTAX, "where must give column \"%s\" a value of its type, %s", column,
                        column_type_name(cursor.type));
        g_array_append_val(selection->tested, cursor);
        json_array_append(selection->where, value);
    }
    return true;
}

bool selection_open(Selection *selection, Store *store, const Caller *caller, const char *id,
                    const char *name, const char *where, Error *err)
{
    *selection = (Selection){store, g_strdup(name), .where = json_array(), .tested = cursors_new()};
    return store_find_series(store, caller, id, name, &selection->series, err) &&
           (!where || read_where(selection, where, err));
}

void selection_clear(Selection *selection)
{
    g_clear_pointer(&selection->tested, g_array_unref);
    json_decref(selection->where);
    json_decref(selection->series.columns);
    g_free(selection->name);
}

static bool has_value(Cell cell, const json_t *value)
{
    if (cell.missing || json_is_null(value))
        return cell.missing && json_is_null(value);
    if (cell.type == COLUMN_TEXT)
        return strcmp(cell.text, json_string_value(value)) == 0;
    if (cell.type == COLUMN_FLAG)
        return cell.flag == json_is_true(value);
    if (cell.type == COLUMN_INTEGER && json_is_integer(value))
        return cell.integer == json_integer_value(value);
    return cell_number(cell) == json_number_value(value);
}

bool selection_seek(Selection *selection, int64_t *row, Error *err)
{
    guint passed = 0;

    while (passed < selection->tested->len && *row < selection->series.rows) {
        Cell cell;

        if (!cursor_read(&g_array_index(selection->tested, Cursor, passed), *row, &cell, err))
            return false;
        if (has_value(cell, json_array_get(selection->where, passed))) {
            passed++;
        } else {
            passed = 0;
            ++*row;
        }
    }
    return true;
}

bool selection_window(Selection *selection, int64_t offset, int64_t limit, Window *window, Error *err)
{
    const int64_t rows = selection->series.rows;

    if (selection->tested->len == 0) {
        window->first = MIN(offset, rows);
        window->count = MIN(limit, rows - window->first);
        return true;
    }

    *window = (Window){0};
    for (int64_t row = 0, picked = 0; window->count < limit; row++, picked++) {
        if (!selection_seek(selection, &row, err))
            return false;
        if (row >= rows)
            break;
        if (picked == offset)
            window->first = row;
        window->count += picked >= offset;
    }
    return true;
}
