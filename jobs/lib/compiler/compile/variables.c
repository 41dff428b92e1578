/* Locals, constants and fields, and who may write them. */
#include <math.h>

#include "jobs/lib/compiler/compile/lowering.h"

static Operand *variable_in(Lowering *l, GHashTable *variables, const void *key, const char *name)
{
    Operand *variable = g_hash_table_lookup(variables, key);

    if (!variable) {
        variable = POOL_NEW(l->pool, Operand, 1);
        *variable = temporary(l, type_of(TYPE_NEVER));
        variable->is_variable = true;
        code_slot(l->code, variable->slot)->name = name;
        g_hash_table_insert(variables, (void *)key, variable);
    }
    return variable;
}

static Operand read_variable(Lowering *l, Operand *variable, Type type)
{
    append(l, DO_READ, *variable, NEVER);
    if (type.kind == TYPE_RANGE && !variable->last)
        variable->last = temporary(l, type_of(TYPE_INTEGER)).slot;
    variable->type = type;
    return *variable;
}

Operand lower_local(Lowering *l, const Node *node)
{
    Operand *variable = variable_in(l, l->frame->locals, node->local, node->name);

    if (!node->local->assigned)
        return *variable;
    return read_variable(l, variable, cell_for(l, node->local, 0)->type);
}

static void write_local(Lowering *l, const Local *local, Operand value)
{
    const Parallel *parallel = l->parallel;
    Operand *variable = variable_in(l, l->frame->locals, local, local->name);

    if (parallel && parallel->frame == l->frame && local->blocks < parallel->blocks)
        complain(l,
                 "%s is a variable from outside %s, so its elements would race to write it; give the value "
                 "from the block and combine it with psum or pmap, or use a new name",
                 local->name, parallel->name);
    else if (admit(l, cell_for(l, local, 0), value.type, local->name))
        copy(l, variable, fitted(l, value, cell_for(l, local, 0)->type));
}

/* A parameter that is never assigned is just another name for its argument. */
void bind_parameter(Lowering *l, const Node *parameter, Operand value)
{
    if (parameter->kind == NODE_MULTIPLE) {
        const Operand *parts = take_apart(l, value, parameter->count);

        for (size_t i = 0; i < parameter->count; i++)
            bind_parameter(l, parameter->items[i], parts[i]);
    } else if (parameter->local->assigned) {
        write_local(l, parameter->local, value);
    } else {
        g_hash_table_insert(l->frame->locals, parameter->local,
                            pool_keep(l->pool, g_memdup2(&value, sizeof value)));
    }
}

Operand lower_constant(Lowering *l, const Node *node)
{
    const Node *definition = constant_find(l->definitions, l->frame->scope, node->name);

    if (is_one_of(node->name, "Math::PI Float::INFINITY"))
        return real(l, g_str_equal(node->name, "Math::PI") ? M_PI : INFINITY);
    if (!definition)
        return complain(
            l, "%s is not a value; a class can be used with new and is_a?, and a type with input and table",
            node->name);

    Operand *variable = variable_in(l, l->constants, definition, definition->name);
    Operand value = read_variable(l, variable, variable->type);
    value.is_variable = false;
    return value;
}

/* A constant is set once, before any use, so it needs no cell. A literal one is folded into its uses. */
static void write_constant(Lowering *l, const Node *target, Operand value)
{
    Operand *variable = variable_in(l, l->constants, target, target->name);
    const Value *known = is_never(value) || value.type.kind == TYPE_RANGE ? NULL : known_value(l, value);

    if (known) {
        code_slot(l->code, variable->slot)->constant = *known;
        code_slot(l->code, variable->slot)->is_constant = true;
    }
    copy(l, variable, value);
    variable->type = value.type;
}

Operand packed(Lowering *l, Operand value, TypeCell *cell)
{
    check_copied_on_device(l, value.type);
    if (value.type.kind != TYPE_RANGE)
        return fitted(l, value, cell_root(cell)->type);

    const Operand first = range_first(value);
    const Operand last = range_last(value);
    const Operand reach = integer(l, (int64_t)1 << 31);
    check(l, operate(l, OP_EITHER, operate(l, OP_OUTSIDE, first, reach), operate(l, OP_OUTSIDE, last, reach)),
          "the Range $a..$b is kept in a field or an array, where its bounds must fit in 32 bits", first,
          last);
    return operate(l, OP_OR, operate(l, OP_SHIFT_LEFT, first, integer(l, 32)),
                   operate(l, OP_AND, last, integer(l, UINT32_MAX)));
}

Operand unpacked(Lowering *l, Statement *load, Type type)
{
    if (type.kind != TYPE_RANGE)
        return yielding(l, load, type);

    const Operand cell = yielding(l, load, type_of(TYPE_INTEGER));
    const Operand half = integer(l, 32);
    const Operand first = operate(l, OP_SHIFT_RIGHT, cell, half);
    const Operand last = operate(l, OP_SHIFT_RIGHT, operate(l, OP_SHIFT_LEFT, cell, half), half);
    return (Operand){.slot = first.slot, .last = last.slot, .type = type};
}

Operand read_field(Lowering *l, Operand object, Class *class, const char *name)
{
    Statement *load = append(l, DO_GET_FIELD, object, NEVER);

    load->field = class_field(l->code, class, name);
    return unpacked(l, load, load->field->cell.type);
}

void write_field(Lowering *l, Operand object, Class *class, const char *name, Operand value)
{
    Field *field = class_field(l->code, class, name);

    if (l->parallel && !object.is_element)
        complain(l,
                 "this write to @%s inside %s is a race: only peach may write, and only to its own element, "
                 "reached as the block's parameter or as self; let each element read what it needs and "
                 "update itself, and settle who gets what with pclaim",
                 name, l->parallel->name);
    else if (l->parallel && value.type.view)
        complain(l,
                 "inside %s, an array that is part of a grid, a network or a Hash cannot be stored in @%s; "
                 "store its place, and ask again",
                 l->parallel->name, name);
    else if (l->parallel && value.type.scratch)
        complain(
            l, "an array made inside %s is scratch, and cannot be stored in @%s; use a field for each number",
            l->parallel->name, name);
    else if (admit(l, &field->cell, value.type, pool_text(l->pool, "@%s", name)))
        append(l, DO_SET_FIELD, object, is_never(value) ? NEVER : packed(l, value, &field->cell))->field =
            field;
}

static bool has_fields(Lowering *l, const Node *node)
{
    const bool in_class = l->frame->method && l->frame->method->owner;

    if (!in_class)
        complain(l, "%s is outside the methods of a class; use a local or a constant", node->name);
    return in_class;
}

Operand lower_field(Lowering *l, const Node *node)
{
    return has_fields(l, node) ? read_field(l, l->frame->self, l->frame->class, node->name + 1) : NEVER;
}

void write_variable(Lowering *l, const Node *target, Operand value)
{
    if (target->kind == NODE_LOCAL)
        write_local(l, target->local, value);
    else if (target->kind == NODE_CONSTANT)
        write_constant(l, target, value);
    else if (has_fields(l, target))
        write_field(l, l->frame->self, l->frame->class, target->name + 1, value);
}
