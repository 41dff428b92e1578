/* Input and output: the built-in functions whose names and types are literals. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"
#include "jobs/sink.h"

/* The literal :name that a call begins with, or NULL. */
static const char *literal_name(Lowering *l, const Call *call)
{
    const Node *first = call->node->items[0];

    if (first->kind == NODE_SYMBOL && !first->label)
        return first->name;
    complain(l, "%s begins with a name written out as a symbol; write %s(:name, ...)", call->builtin->name,
             call->builtin->name);
    return NULL;
}

static bool has_columns(Lowering *l, const Node *node)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t i = 1; i < node->count; i++) {
        const char *label = node->items[i]->label;
        if (!label || !g_hash_table_add(seen, (char *)label)) {
            complain(l, "each column of %s needs a name of its own; write %s(:name, column: ..., ...)",
                     node->name, node->name);
            return false;
        }
    }
    return true;
}

static TypeKind named_kind(const Node *node)
{
    if (node->kind != NODE_CONSTANT || !is_one_of(node->name, "Integer Float Symbol Boolean"))
        return TYPE_NEVER;
    return *node->name == 'B'   ? TYPE_FLAG
           : *node->name == 'I' ? TYPE_INTEGER
           : *node->name == 'F' ? TYPE_FLOAT
                                : TYPE_SYMBOL;
}

/* Whether a default of this type can be read as the input's, where an Integer will do for a Float. */
static bool suits_input(Type type, const Input *input)
{
    int depth = 0;

    for (; type.kind == TYPE_ARRAY && depth < input->depth; depth++)
        type = item_type(type);
    if (type.kind == TYPE_NEVER)
        return true;
    return depth == input->depth &&
           (type.kind == input->kind || (type.kind == TYPE_INTEGER && input->kind == TYPE_FLOAT));
}

static Operand lower_input(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    const Node *written = node->items[1];
    Input *input = POOL_NEW(l->pool, Input, 1);

    *input = (Input){.name = literal_name(l, call), .has_default = node->count > 2, .place = node->place};
    for (; written->kind == NODE_ARRAY && written->count == 1; written = written->items[0])
        input->depth++;
    input->kind = named_kind(written);
    if (!input->name || input->kind == TYPE_NEVER || input->depth > MAX_ARRAY_DEPTH)
        return complain(l,
                        "this is not the type of an input; write Integer, Float, Boolean, Symbol, or one in "
                        "brackets, as in [Float]");

    Type type = type_of(input->kind);
    for (int depth = 0; depth < input->depth; depth++) {
        admit_as_is(l, cell_for(l, node, depth), type, "an item of this input");
        type = array_type(cell_for(l, node, depth));
    }

    const Operand fallback = input->has_default ? lower(l, node->items[2], true) : NEVER;
    if (!suits_input(fallback.type, input))
        return complain(l, "the input %s is %s, and its default is %s; give a default of that type",
                        input->name, type_phrase(l->pool, type), phrase_of(l, fallback));

    Type innermost = fallback.type;
    while (innermost.kind == TYPE_ARRAY)
        innermost = item_type(innermost);
    input->default_kind = innermost.kind;

    Statement *statement = append(l, DO_INPUT, fallback, NEVER);
    statement->input = input;
    statement->items = input->depth > 0 ? cell_for(l, node, 0) : NULL;
    g_ptr_array_add(l->code->inputs, input);
    return yielding(l, statement, type);
}

static Operand lower_table(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    TableRead *table = POOL_NEW(l->pool, TableRead, 1);

    *table = (TableRead){literal_name(l, call), g_hash_table_lookup(l->definitions->made, node), node->place};
    if (!table->name || !has_columns(l, node))
        return NEVER;
    for (size_t i = 1; i < node->count; i++) {
        const Node *column = node->items[i];
        if (named_kind(column) == TYPE_NEVER)
            return complain(l, "the column %s has no type; write Integer, Float, Boolean or Symbol",
                            column->label);
        admit(l, &class_field(l->code, table->rows, column->label)->cell, type_of(named_kind(column)),
              column->label);
    }

    TypeCell *rows = cell_for(l, node, 0);
    admit(l, rows, object_type(CLASS_BIT(table->rows->id)), "a row of this table");
    Statement *statement = append(l, DO_TABLE, NEVER, NEVER);
    statement->table = table;
    g_ptr_array_add(l->code->tables, table);
    return yielding(l, statement, array_type(rows));
}

bool is_reportable(Lowering *l, const Call *call, Operand value, int depth)
{
    Type type = value.type;

    for (; type.kind == TYPE_ARRAY && depth > 0; depth--)
        type = item_type(type);
    if (type.kind == TYPE_OPTIONAL || is_nil(type)) {
        if (node_calls(call->node, "record"))
            return true;
        complain(l, "%s is given %s; %s", call->builtin->name, phrase_of(l, value), nil_remedy);
        return false;
    }
    if (is_held_in_vector(type.kind) || type.kind == TYPE_RANGE || type.kind == TYPE_OBJECT) {
        const Class *estimate = l->definitions->estimate;
        const bool is_estimate = estimate && type.classes == CLASS_BIT(estimate->id);

        complain(l, "%s takes numbers, Booleans, Symbols and arrays of them, and is given %s; %s",
                 call->builtin->name, phrase_of(l, value),
                 is_estimate              ? "of what pmean gives, take .mean or .stderr"
                 : type.kind == TYPE_HASH ? "give its keys and its values"
                                          : "map it to those");
        return false;
    }
    return !is_never(value);
}

static Operand lower_output(Lowering *l, const Call *call)
{
    const char *name = literal_name(l, call);
    const Operand value = lower(l, call->node->items[1], true);

    if (name && is_reportable(l, call, value, MAX_ARRAY_DEPTH + 1)) {
        const unsigned kinds = GPOINTER_TO_UINT(g_hash_table_lookup(l->code->outputs, name));
        g_hash_table_insert(l->code->outputs, (char *)name, GUINT_TO_POINTER(kinds | ON(value.type.kind)));
        append(l, DO_OUTPUT, value, NEVER)->text = name;
    }
    return nil(l);
}

static Series *series_for(Lowering *l, const char *name, const Node *node)
{
    Series *series = g_hash_table_lookup(l->series, name);
    Pool *pool = l->code->lasting;

    if (!series) {
        series = POOL_NEW(pool, Series, 1);
        *series = (Series){.name = name, .count = node->count - 1, .place = node->place};
        series->columns = POOL_NEW(pool, const char *, node->count);
        series->cells = POOL_NEW(pool, TypeCell, node->count);
        for (size_t i = 0; i < series->count; i++)
            series->columns[i] = node->items[i + 1]->label;
        g_hash_table_insert(l->series, (char *)name, series);
    }
    return series;
}

/* The place of the argument with that label, or 0. */
static size_t labelled(const Node *node, const char *label)
{
    for (size_t i = 1; i < node->count; i++) {
        if (g_str_equal(node->items[i]->label, label))
            return i;
    }
    return 0;
}

static Operand lower_record(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    const char *name = literal_name(l, call);

    if (!name || !has_columns(l, node))
        return NEVER;
    if (g_str_equal(name, "kernels"))
        return complain(l, "the series kernels is Throng's own; choose another name");

    const Operand *values = lower_items(l, node, 1);
    Series *series = series_for(l, name, node);
    Record *record = POOL_NEW(l->pool, Record, 1);
    *record = (Record){series, POOL_NEW(l->pool, int, series->count)};
    if (g_hash_table_size(l->series) >= MAX_SERIES)
        return complain(l, "a program may record at most %d series; merge some", MAX_SERIES - 1);

    for (size_t i = 0; i < series->count; i++) {
        const size_t item = labelled(node, series->columns[i]);
        const Operand value = values[item];
        const Type column = value.type.kind == TYPE_ARRAY ? item_type(value.type) : value.type;

        if (item == 0 || node->count - 1 != series->count)
            return complain(l, "the series %s has other columns at line %d; give it the same ones", name,
                            series->place.line);
        if (!is_reportable(l, call, value, 1) ||
            !admit(l, &series->cells[i], column, pool_text(l->pool, "the column %s", series->columns[i])))
            return nil(l);
        if (column.kind == TYPE_OPTIONAL && column.present != present_kind(series->cells[i].type))
            return complain(l, "the column %s has Floats, and here an Integer or nil; use to_f",
                            series->columns[i]);
        record->slots[i] = value.slot;
    }
    append(l, DO_RECORD, NEVER, NEVER)->record = record;
    return nil(l);
}

static Operand lower_progress(Lowering *l, const Call *call)
{
    const char *stage = literal_name(l, call);
    const Operand *values = lower_items(l, call->node, 1);
    const Operand residual = as_real(l, values[2]);

    if (stage && require_kind(l, values[1], TYPE_INTEGER, "the iteration") &&
        require_kind(l, residual, TYPE_FLOAT, "the residual"))
        append(l, DO_PROGRESS, values[1], residual)->text = stage;
    return nil(l);
}

const Builtin data_builtins[] = {
    {ON_NOTHING, "input", 2, 3, SEQUENTIAL | READS_NODES, lower_input, 0},
    {ON_NOTHING, "table", 2, ANY_NUMBER, SEQUENTIAL | READS_NODES, lower_table, 0},
    {ON_NOTHING, "output", 2, 2, SEQUENTIAL | READS_NODES, lower_output, 0},
    {ON_NOTHING, "record", 2, ANY_NUMBER, SEQUENTIAL | READS_NODES, lower_record, 0},
    {ON_NOTHING, "progress", 3, 3, SEQUENTIAL | READS_NODES, lower_progress, 0},
    {0},
};
