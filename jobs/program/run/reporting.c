/* output(), progress() and puts(). */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/lib/remarks.h"
#include "jobs/program/run/machine.h"

enum {
    MAX_OUTPUT_BYTES = 1 << 20,
    MAX_PRINTED_LINES = 10000,
    MAX_SHOWN_BYTES = 4096, /* of a line, past which its arrays are cut short */
    MAX_PROGRESS_ENTRIES = 1000000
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
        if (json_array_append_new(items,
                                  to_json(m, heap_item(&m->heap, value, i), vector->items.kind, room)) != 0)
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

static void print_line(Machine *m, const char *text)
{
    if (++m->printed <= MAX_PRINTED_LINES)
        sink_log(m->out, "print", m->printed, NAN, json_pack("{s:o}", "text", json_valid_string(text)));
}

/* As in Ruby, an array gives a line for each item. */
static void print_value(Machine *m, Value value, TypeKind kind)
{
    if (kind != TYPE_ARRAY && m->printed >= MAX_PRINTED_LINES) {
        m->printed++;
        return;
    }
    if (kind != TYPE_ARRAY) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_value(m, text, value, kind);
        print_line(m, text->str);
        return;
    }

    const Vector *vector = heap_vector(&m->heap, value);
    if (vector->items.kind != TYPE_ARRAY && m->printed >= MAX_PRINTED_LINES) {
        m->printed += (int64_t)vector->size;
        return;
    }
    for (size_t i = 0; i < vector->size; i++)
        print_value(m, heap_item(&m->heap, value, i), vector->items.kind);
}

/* As Ruby puts a value into text. */
static void write_value(Machine *m, Value value, TypeKind kind, bool is_item)
{
    if (kind != TYPE_ARRAY) {
        g_string_append(m->line, kind == TYPE_SYMBOL && is_item ? ":" : "");
        append_value(m, m->line, value, kind);
        return;
    }

    const Vector *vector = heap_vector(&m->heap, value);
    g_string_append_c(m->line, '[');
    for (size_t i = 0; i < vector->size; i++) {
        g_string_append(m->line, i > 0 ? ", " : "");
        if (m->line->len > MAX_SHOWN_BYTES) {
            g_string_append(m->line, "...");
            break;
        }
        write_value(m, heap_item(&m->heap, value, i), vector->items.kind, true);
    }
    g_string_append_c(m->line, ']');
}

void run_write(Machine *m, const Statement *statement)
{
    if (statement->text)
        g_string_append(m->line, statement->text);
    else
        write_value(m, m->slots[statement->in[0]], slot_kind(m, statement->in[0]), false);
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
    else if (in[0] == NO_SLOT)
        print_line(m, m->line->str);
    else
        print_value(m, m->slots[in[0]], slot_kind(m, in[0]));
    g_string_truncate(m->line, 0);
    return sink_heartbeat(m->out, m->err);
}

static void report_dropped(Machine *m, int64_t count, int64_t limit, const char *what, const char *remedy)
{
    if (count <= limit)
        return;

    g_autofree char *text = g_strdup_printf("The log keeps %" G_GINT64_FORMAT
                                            " %s, so the last %" G_GINT64_FORMAT " were dropped. %s",
                                            limit, what, count - limit, remedy);
    sink_log(m->out, "print", MIN(m->printed, MAX_PRINTED_LINES) + 1, NAN, json_pack("{s:s}", "text", text));
    summary_warn(m->summary, "%s", text);
}

void report_dropped_entries(Machine *m)
{
    report_dropped(m, m->printed, MAX_PRINTED_LINES, "lines of `puts`", "Use `record` for long results.");
    report_dropped(m, m->progress_entries, MAX_PROGRESS_ENTRIES, "entries of `progress`",
                   "Call it less often.");
}
