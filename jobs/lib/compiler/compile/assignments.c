/* Assignments of every form, and values that are taken apart. */
#include "jobs/lib/compiler/compile/lowering.h"

/* What is assigned to, with the `a` and `i` of a[i] evaluated once. */
typedef struct Destination {
    const Node *node;
    Operand receiver;
    Operand *arguments;
} Destination;

static Destination destination_of(Lowering *l, const Node *target, const Node *assignment)
{
    Destination destination = {.node = target};

    if (target->kind != NODE_CALL)
        return destination;
    destination.receiver = held(l, lower(l, target->subject, true), assignment);
    destination.arguments = lower_items(l, target, 0);
    for (size_t i = 0; i < target->count; i++)
        destination.arguments[i] = held(l, destination.arguments[i], assignment);
    return destination;
}

/* It may be absent. */
static Operand read_destination(Lowering *l, const Destination *destination)
{
    const Node *target = destination->node;

    if (target->kind != NODE_CALL)
        return lower(l, target, true);
    return call_named(l, target, target->name, destination->receiver, destination->arguments, target->count);
}

static void write_destination(Lowering *l, const Destination *destination, Operand value)
{
    const Node *target = destination->node;

    if (target->kind != NODE_CALL) {
        write_variable(l, target, value);
        return;
    }
    destination->arguments[target->count] = value;
    l->place = target->place;
    send_message(l, destination->receiver,
                 &(Message){target, pool_text(l->pool, "%s=", target->name), destination->arguments,
                            target->count + 1, false});
}

static Operand assign_unless_set(Lowering *l, const Node *node, const Destination *destination, bool used)
{
    Result result = result_new(l, used, "the value of `||=`");
    Statement *branch = begin_unless_true(l, held(l, read_destination(l, destination), node), &result);
    const Operand value = lower(l, node->body, true);

    write_destination(l, destination, value);
    result_give(l, &result, value);
    end(l, branch);
    return result_take(l, &result);
}

Operand lower_assignment(Lowering *l, const Node *node, bool used)
{
    const Destination destination = destination_of(l, node->subject, node);

    if (node->name && g_str_equal(node->name, "||"))
        return assign_unless_set(l, node, &destination, used);

    const Operand old =
        node->name ? held(l, required(l, read_destination(l, &destination)), node->body) : NEVER;
    const Operand right = lower(l, node->body, true);
    Operand value = node->name ? call_named(l, node, node->name, old, &right, 1) : right;

    write_destination(l, &destination, value);
    value.is_element = false;
    return value;
}

Operand *take_apart(Lowering *l, Operand list, size_t count)
{
    Operand *parts = POOL_NEW(l->pool, Operand, count);

    if (list.type.kind != TYPE_ARRAY) {
        if (!is_never(list))
            complain(l, "%zu names are given %s, and only an Array can be taken apart; use one name", count,
                     phrase_of(l, list));
        return parts;
    }

    const Operand span = span_of(l, list);
    const Operand size = operate_on(l, OP_SPAN_SIZE, span);
    check(l, is_less(l, size, integer(l, (int64_t)count)), "an array of $a item(s) is taken apart into $b",
          size, integer(l, (int64_t)count));
    for (size_t i = 0; i < count; i++)
        parts[i] = item_at(l, list, span, integer(l, (int64_t)i));
    return parts;
}

static void give_parts(Lowering *l, Parts *parts, const Operand *values)
{
    for (size_t i = 0; i < parts->count; i++)
        result_give(l, &parts->results[i], values[i]);
}

Parts *parts_wanted_of(const Lowering *l, const Node *node)
{
    Parts *parts = node->ends == ENDS_NOTHING ? NULL : l->frame->parts[node->ends - 1];

    return parts && parts->parallel == l->parallel ? parts : NULL;
}

Operand lower_parts(Lowering *l, const Node *list, Parts *parts)
{
    const Operand *values = lower_items(l, list, 0);

    if (list->count < parts->count)
        return complain(l, "%zu names are given %zu value(s); give one for each", parts->count, list->count);
    give_parts(l, parts, values);
    target_exit(l, &parts->done);
    return NEVER;
}

/* A list that is written out never becomes an array, so its values may be of any types. */
static Operand *lower_right_side(Lowering *l, const Node *node)
{
    Parts parts = {POOL_NEW(l->pool, Result, node->count), node->count, .parallel = l->parallel};
    Parts **place = &l->frame->parts[ENDS_ASSIGNMENT - 1];
    Parts *outer = *place;
    Operand *values = POOL_NEW(l->pool, Operand, node->count);

    for (size_t i = 0; i < node->count; i++)
        parts.results[i] = result_new(l, true, pool_text(l->pool, "value %zu of this assignment", i + 1));
    target_begin(l, &parts.done, false, NULL);
    *place = &parts;
    if (node->body->kind == NODE_ARRAY && node->body->count >= node->count)
        give_parts(l, &parts, lower_items(l, node->body, 0));
    else
        give_parts(l, &parts, take_apart(l, lower(l, node->body, true), node->count));
    *place = outer;
    target_end(l, &parts.done);
    for (size_t i = 0; i < node->count; i++)
        values[i] = result_take(l, &parts.results[i]);
    return values;
}

/* Constants keep their literal values, which are folded into their uses. */
static bool sets_constants(const Node *node)
{
    return node->items[0]->kind == NODE_CONSTANT && node->body->kind == NODE_ARRAY &&
           node->body->count >= node->count && !node->assigns;
}

Operand lower_multiple_assignment(Lowering *l, const Node *node)
{
    Destination *destinations = POOL_NEW(l->pool, Destination, node->count);

    for (size_t i = 0; i < node->count; i++)
        destinations[i] = destination_of(l, node->items[i], node);

    const Operand *values = sets_constants(node) ? lower_items(l, node->body, 0) : lower_right_side(l, node);
    for (size_t i = 0; i < node->count; i++)
        write_destination(l, &destinations[i], values[i]);
    return nil(l);
}
