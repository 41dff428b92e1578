/* input() and table(). What they read was checked at submission. */
#include "jobs/program/run/machine.h"

static Value scalar_from_json(Machine *m, const json_t *json, TypeKind kind)
{
    if (kind == TYPE_SYMBOL)
        return integer_value(symbol_number(&m->code->symbols, json_string_value(json)));
    if (kind == TYPE_FLAG)
        return integer_value(json_is_true(json));
    if (kind == TYPE_FLOAT)
        return real_value(json_number_value(json), m->settings->single);
    return integer_value(json_is_integer(json) ? json_integer_value(json) : (int64_t)json_real_value(json));
}

static bool from_json(Machine *m, const json_t *json, TypeKind kind, int depth, Value *value)
{
    if (depth == 0) {
        *value = scalar_from_json(m, json, kind);
        return true;
    }
    *value = heap_new_array(&m->heap, (Items){.kind = depth > 1 ? TYPE_ARRAY : kind}, json_array_size(json));
    for (size_t i = 0; value->integer && i < json_array_size(json); i++) {
        Value item;
        if (!from_json(m, json_array_get(json, i), kind, depth - 1, &item))
            return false;
        memory_set(&m->heap.memory, heap_vector(&m->heap, *value)->address + i, item, 0);
    }
    return value->integer != 0;
}

/* Makes *value, which is of the kind `given`, a copy in which Integers have become the Floats asked for. */
static bool from_default(Machine *m, TypeKind given, TypeKind kind, int depth, Value *value)
{
    if (depth == 0) {
        *value = given == kind ? *value : real_value((double)value->integer, m->settings->single);
        return true;
    }

    const Vector original = *heap_vector(&m->heap, *value);
    *value = heap_new_array(&m->heap, (Items){.kind = depth > 1 ? TYPE_ARRAY : kind}, original.size);
    for (size_t i = 0; value->integer && i < original.size; i++) {
        Value item = memory_get(&m->heap.memory, original.address + i);
        if (!from_default(m, original.items.kind, kind, depth - 1, &item))
            return false;
        memory_set(&m->heap.memory, heap_vector(&m->heap, *value)->address + i, item,
                   memory_origin(&m->heap.memory, original.address + i));
    }
    return value->integer != 0;
}

bool run_input(Machine *m, const Statement *statement)
{
    const Input *input = statement->input;
    const json_t *json = json_object_get(m->inputs, input->name);
    const int fallback = statement->in[0];
    Value value = m->slots[fallback];

    if (json ? !from_json(m, json, input->kind, input->depth, &value)
             : !from_default(m, slot_kind(m, fallback), input->kind, input->depth, &value))
        return fail_heap_full(m, statement->site);
    set_slot(m, statement->to, value, json ? 0 : slot_origin(m, fallback));
    if (m->gradient)
        tape_input(m, statement);
    return true;
}

static const Array *planned_column(const Machine *m, const Field *field)
{
    g_autofree char *name = plan_column_name(field->owner, field->name);

    return arrays_find(m->plan, name);
}

bool run_table(Machine *m, const Statement *statement)
{
    const Class *class = statement->table->rows;
    const size_t count = planned_column(m, class_field_at(class, 0))->count;
    Heap *heap = &m->heap;
    const Value rows = heap_new_array(heap, (Items){TYPE_OBJECT, class->id}, count);

    for (size_t i = 0; i < count; i++) {
        const Value row = heap_new_object(heap, class);
        if (!rows.integer || !row.integer)
            return fail_heap_full(m, statement->site);
        memory_set(&heap->memory, heap_vector(heap, rows)->address + i, row, 0);
    }
    for (guint index = 0; index < class->fields->len; index++) {
        const Field *field = class_field_at(class, index);
        const Value *cells = planned_column(m, field)->data;

        for (size_t i = 0; i < count; i++) {
            const Value cell =
                field_kind(field) == TYPE_FLOAT ? real_value(cells[i].real, m->settings->single) : cells[i];
            memory_set(&heap->memory, field_address(heap, field, object_row(heap_item(heap, rows, i))), cell,
                       0);
        }
    }
    m->slots[statement->to] = rows;
    return true;
}
