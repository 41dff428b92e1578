/* Reads a job's tables into its plan, as each call of table() asks. */
#include "base/json.h"
#include "jobs/lib/table/table.h"
#include "jobs/program/plan.h"

enum {
    MAX_TABLE_ROWS = 10000000
};

static Value read_cell(Table *table, size_t column, TypeKind kind, Symbols *symbols)
{
    Value value = {0};
    const char *text = "";
    bool holds = false;

    if (kind == TYPE_FLOAT)
        table_number(table, column, &value.real);
    else if (kind == TYPE_INTEGER)
        table_integer(table, column, INT64_MIN, INT64_MAX, &value.integer);
    else if (kind == TYPE_FLAG)
        value.integer = table_flag(table, column, &holds) && holds;
    else if (table_text(table, column, &text))
        value.integer = symbol_number(symbols, text);
    return value;
}

static bool read_rows(Table *table, Code *code, const Class *rows, Arrays *plan)
{
    const guint width = rows->fields->len;
    g_autofree GArray **columns = g_new(GArray *, width);

    for (guint i = 0; i < width; i++)
        columns[i] = g_array_new(FALSE, FALSE, sizeof(Value));
    while (table_next(table)) {
        for (guint i = 0; i < width; i++) {
            const Value value = read_cell(table, i, field_kind(class_field_at(rows, i)), &code->symbols);
            g_array_append_val(columns[i], value);
        }
    }
    for (guint i = 0; i < width; i++) {
        g_autofree char *name = plan_column_name(rows, class_field_at(rows, i)->name);
        const size_t count = columns[i]->len;
        arrays_take(plan, name, g_array_free(columns[i], FALSE), sizeof(Value), count);
    }
    return table_finish(table);
}

static bool read_table(Spec *spec, Code *code, const TableRead *read, Arrays *plan, Error *err)
{
    g_autofree char *pointer = json_pointer_to("/params/tables", read->name);
    const json_t *value = json_object_get(json_object_get(spec->params, "tables"), read->name);
    const Class *rows = read->rows;

    if (!value)
        return refuse(err, pointer, "is missing; line %d of the source reads it", read->place.line);

    g_autofree TableColumn *columns = g_new(TableColumn, rows->fields->len);
    for (guint i = 0; i < rows->fields->len; i++)
        columns[i] = (TableColumn){.name = class_field_at(rows, i)->name, .required = true};

    const TableLayout layout = {
        .columns = columns, .count = rows->fields->len, .max_rows = MAX_TABLE_ROWS, .may_be_empty = true};
    g_autoptr(Table) table = table_open(spec, value, pointer, &layout, err);
    return table && read_rows(table, code, rows, plan);
}

bool tables_read(Spec *spec, Code *code, Arrays *plan, Error *err)
{
    bool all_read = check_all_named(code, spec->params, "tables", err);
    ClassSet seen = 0;

    for (guint i = 0; i < code->tables->len; i++) {
        const TableRead *read = g_ptr_array_index(code->tables, i);

        if (!(seen & CLASS_BIT(read->rows->id)))
            all_read &= read_table(spec, code, read, plan, err);
        seen |= CLASS_BIT(read->rows->id);
    }
    return all_read;
}
