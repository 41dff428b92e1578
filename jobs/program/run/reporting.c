/* output(), record(), progress() and puts(). */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/program/run/machine.h"

enum {
    MAX_OUTPUT_BYTES = 1 << 20,
    MAX_SERIES_ROWS = 10000000,
    MAX_PRINTED_LINES = 10000,
    MAX_PROGRESS_ENTRIES = 1000000,
    ROWS_AT_ONCE = 4096
};

/* NULL when a Float is not finite, or when there are more values than *room. */
static json_t *to_json(Machine *m, Value value, TypeKind kind, int64_t *room)
{
    if (--*room < 0)
        return NULL;
    if (kind == TYPE_FLOAT)
        return json_real(value.real);
    if (kind == TYPE_FLAG)
        return json_boolean(value.integer);
    if (kind == TYPE_SYMBOL)
        return json_valid_string(symbol_name(&m->code->symbols, value.integer));
    if (kind != TYPE_ARRAY)
        return json_integer(value.integer);

    const Vector *vector = heap_vector(&m->heap, value);
    json_auto_t *items = json_array();
    for (size_t i = 0; i < vector->size; i++) {
        if (json_array_append_new(items, to_json(m, heap_item(&m->heap, value, i), vector->kind, room)) != 0)
            return NULL;
    }
    return json_incref(items);
}

bool run_output(Machine *m, const Statement *statement)
{
    const char *name = statement->text;
    const int slot = statement->in[0];
    int64_t room = MAX_OUTPUT_BYTES / 2;
    json_auto_t *json = to_json(m, m->slots[slot], slot_kind(m, slot), &room);

    if (!json && room >= 0)
        return fail_at(m, statement->site, "the output %s is not finite: it is or holds Infinity or NaN",
                       name);

    g_autofree char *text = json ? json_to_text(json, JSON_STYLE_COMPACT) : NULL;
    const size_t bytes = text ? strlen(text) : MAX_OUTPUT_BYTES + 1;
    m->all_output_bytes += bytes - json_get_integer(m->output_bytes, name);
    if (m->all_output_bytes > MAX_OUTPUT_BYTES)
        return fail_at(m, statement->site,
                       "with %s the outputs are over 1 MiB; give long arrays to record instead", name);

    json_object_set_new(m->output_bytes, name, json_integer((json_int_t)bytes));
    json_object_set(m->outputs, name, json);
    if (m->gradient && json_text_is(m->gradient->request, "of", name))
        m->gradient->output = slot_origin(m, slot);
    return true;
}

/* How many rows a call of record appends: the size of its arrays, or one. */
static bool count_rows(Machine *m, const Statement *statement, size_t *rows)
{
    const Record *record = statement->record;
    const char *first = NULL;

    *rows = 1;
    for (size_t i = 0; i < record->series->count; i++) {
        if (slot_kind(m, record->slots[i]) != TYPE_ARRAY)
            continue;

        const size_t size = heap_vector(&m->heap, m->slots[record->slots[i]])->size;
        if (first && size != *rows)
            return fail_at(
                m, statement->site,
                "the column %s has %zu values, and %s has %zu; arrays in one record must be of equal size",
                first, *rows, record->series->columns[i], size);
        first = record->series->columns[i];
        *rows = size;
    }
    return true;
}

/* Fills a column with those rows. `cells` has 8 bytes for each, which is enough for any type. */
static bool fill_column(Machine *m, const Statement *statement, size_t index, Range rows, Column *column,
                        void *cells)
{
    const Series *series = statement->record->series;
    const int slot = statement->record->slots[index];
    const TypeKind kind = series->cells[index].type.kind;
    const ColumnType type = kind == TYPE_FLOAT    ? COLUMN_REAL
                            : kind == TYPE_FLAG   ? COLUMN_FLAG
                            : kind == TYPE_SYMBOL ? COLUMN_TEXT
                                                  : COLUMN_INTEGER;

    *column = (Column){.name = series->columns[index], .type = type, .values = cells};
    for (size_t i = 0; i < rows.count; i++) {
        const Value value = slot_kind(m, slot) == TYPE_ARRAY
                                ? heap_item(&m->heap, m->slots[slot], rows.first + i)
                                : m->slots[slot];

        if (type == COLUMN_REAL && !isfinite(value.real))
            return fail_at(m, statement->site, "the column %s of %s is given %g, which is not finite",
                           column->name, series->name, value.real);
        if (type == COLUMN_FLAG)
            ((bool *)cells)[i] = value.integer;
        else if (type == COLUMN_TEXT)
            ((const char **)cells)[i] = symbol_name(&m->code->symbols, value.integer);
        else
            ((Value *)cells)[i] = value;
    }
    return true;
}

static bool record_rows(Machine *m, const Statement *statement, Range rows)
{
    const Series *series = statement->record->series;
    g_autofree Column *columns = g_new(Column, series->count);
    g_autofree Value *cells = g_new(Value, series->count * rows.count + 1);

    for (size_t i = 0; i < series->count; i++) {
        if (!fill_column(m, statement, i, rows, &columns[i], cells + i * rows.count))
            return false;
    }
    return sink_series(m->out, series->name, columns, series->count, rows.count, m->err);
}

bool run_record(Machine *m, const Statement *statement)
{
    const Series *series = statement->record->series;
    size_t rows;

    if (!count_rows(m, statement, &rows))
        return false;

    const size_t total = GPOINTER_TO_SIZE(g_hash_table_lookup(m->series_rows, series)) + rows;
    if (total > MAX_SERIES_ROWS)
        return fail_at(m, statement->site, "the series %s would have more than %d rows; record less often",
                       series->name, MAX_SERIES_ROWS);
    g_hash_table_insert(m->series_rows, (Series *)series, GSIZE_TO_POINTER(total));

    /* Even no rows declare the series. */
    for (size_t first = 0; first == 0 || first < rows; first += ROWS_AT_ONCE) {
        if (!record_rows(m, statement, (Range){first, MIN(rows - first, ROWS_AT_ONCE)}))
            return false;
    }
    return true;
}

static void print_line(Machine *m, const char *text)
{
    if (m->printed < MAX_PRINTED_LINES)
        sink_log(m->out, "print", ++m->printed, NAN, json_pack("{s:o}", "text", json_valid_string(text)));
}

/* As in Ruby, an array gives a line for each item. */
static void print_value(Machine *m, Value value, TypeKind kind)
{
    if (kind != TYPE_ARRAY) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_value(m, text, value, kind);
        print_line(m, text->str);
        return;
    }

    const Vector *vector = heap_vector(&m->heap, value);
    for (size_t i = 0; i < vector->size && m->printed < MAX_PRINTED_LINES; i++)
        print_value(m, heap_item(&m->heap, value, i), vector->kind);
}

/* Without a limit, an endless loop would fill the daemon's disk before it timed out. */
static void log_progress(Machine *m, const char *stage, int64_t iteration, double residual)
{
    if (m->progress_entries++ < MAX_PROGRESS_ENTRIES)
        sink_log(m->out, stage, iteration, residual, NULL);
}

bool run_log(Machine *m, const Statement *statement)
{
    const int *in = statement->in;

    if (statement->kind == DO_PROGRESS)
        log_progress(m, statement->text, m->slots[in[0]].integer, m->slots[in[1]].real);
    else if (statement->text)
        print_line(m, statement->text);
    else
        print_value(m, m->slots[in[0]], slot_kind(m, in[0]));
    return sink_heartbeat(m->out, m->err);
}
