/* Making, reading and writing arrays and ranges. An array made inside a section is private scratch. */
#include "jobs/lib/compiler/compile/builtins/walks.h"

enum {
    MAX_SECTION_SCRATCH = 4096
};

static const char an_item[] = "an item of this array";

static Operand range_of(Operand first, Operand last)
{
    return (Operand){.slot = first.slot,
                     .last = last.slot,
                     .type = type_of(TYPE_RANGE),
                     .is_variable = first.is_variable || last.is_variable};
}

Operand range_below(Lowering *l, Operand end)
{
    const Operand count = either_of(l, is_less(l, end, integer(l, 0)), integer(l, 0), end);

    return range_of(integer(l, 0), operate(l, OP_STEP, count, integer(l, -1)));
}

Operand range_between(Lowering *l, const Node *node, const Operand bounds[2])
{

    if (!require_kind(l, bounds[0], TYPE_INTEGER, "the start of a Range") ||
        !require_kind(l, bounds[1], TYPE_INTEGER, "the end of a Range"))
        return NEVER;
    return range_of(bounds[0], g_str_equal(node->name, "..") ? bounds[1]
                                                             : checked_subtract(l, bounds[1], integer(l, 1)));
}

Operand lower_range(Lowering *l, const Node *node)
{
    return range_between(l, node, lower_items(l, node, 0));
}

Operand span_of(Lowering *l, Operand array)
{
    return array.type.scratch || array.type.view
               ? array
               : yielding(l, append(l, DO_SPAN, array, NEVER), type_of(TYPE_INTEGER));
}

Operand size_of(Lowering *l, Operand collection)
{
    if (collection.type.kind == TYPE_HASH)
        return size_of(l, hash_keys(l, collection));
    if (collection.type.kind == TYPE_ARRAY)
        return operate_on(l, OP_SPAN_SIZE, span_of(l, collection));

    const Operand first = range_first(collection);
    const Operand last = range_last(collection);
    const Operand is_empty = is_less(l, last, first);
    const Operand distance = checked_subtract(l, either_of(l, is_empty, first, last), first);
    return either_of(l, is_empty, integer(l, 0), checked_add(l, distance, integer(l, 1)));
}

Operand item_at(Lowering *l, Operand array, Operand span, Operand index)
{
    const Operand address = operate(l, OP_ADDRESS, span, index);
    const bool is_shared_object =
        l->parallel && !array.type.scratch && item_type(array.type).kind == TYPE_OBJECT;
    Statement *load =
        append(l, array.type.scratch ? DO_LOAD_SCRATCH : DO_LOAD, address, is_shared_object ? span : NEVER);

    load->items = array.type.element;
    return unpacked(l, load, item_type(array.type));
}

static bool admit_item(Lowering *l, TypeCell *items, Operand value)
{
    if (value.type.scratch || value.type.view) {
        complain(l, "an array made inside %s cannot hold another; make it in sequential code",
                 l->parallel->name);
        return false;
    }
    return admit(l, items, value.type, an_item) && !is_never(value);
}

void store_item(Lowering *l, Operand array, Operand span, Operand index, Operand value)
{
    const Operand cell = packed(l, value, array.type.element);
    const Operand address = operate(l, OP_ADDRESS, span, index);
    Statement *store = append(l, array.type.scratch ? DO_STORE_SCRATCH : DO_STORE, address, cell);

    store->in[2] = array.slot;
    store->items = array.type.element;
}

void set_item(Lowering *l, Operand array, Operand span, Operand index, Operand value)
{
    if (admit_item(l, array.type.element, value))
        store_item(l, array, span, index, value);
}

static Operand filled_scratch(Lowering *l, TypeCell *items, Operand size, Operand fill)
{
    const Value *known = known_value(l, size);
    const int capacity = known ? (int)CLAMP(known->integer, 1, MAX_SCRATCH_ITEMS) : MAX_SCRATCH_ITEMS;

    l->parallel->scratch_items += capacity;
    if (l->parallel->scratch_items > MAX_SECTION_SCRATCH)
        return complain(l,
                        "the arrays made inside %s hold more than %d items in all; make one and pass it on",
                        l->parallel->name, MAX_SECTION_SCRATCH);
    check(l, is_less(l, integer(l, MAX_SCRATCH_ITEMS), size),
          "an array made inside a parallel section may have at most 64 items, and this has $a", size, NEVER);

    Statement *creation = append(l, DO_SCRATCH, size, fill);
    creation->capacity = capacity;
    creation->items = items;
    return yielding(l, creation, (Type){.kind = TYPE_ARRAY, .scratch = true, .element = items});
}

Operand filled_array(Lowering *l, TypeCell *items, Operand size, Operand fill)
{
    if (l->parallel)
        return filled_scratch(l, items, size, fill);

    Statement *creation = append(l, DO_NEW_ARRAY, size, fill);
    creation->items = items;
    return yielding(l, creation, array_type(items));
}

Operand empty_array(Lowering *l, const Node *node, int tag)
{
    return filled_array(l, cell_for(l, node, tag), integer(l, 0), NEVER);
}

Operand lower_array(Lowering *l, const Node *node)
{
    const Operand *values = lower_items(l, node, 0);

    if (l->parallel && node->count > MAX_SCRATCH_ITEMS)
        return complain(l, "an array made inside %s may have at most %d items; make it a constant outside",
                        l->parallel->name, MAX_SCRATCH_ITEMS);

    const Operand array = filled_array(l, cell_for(l, node, 0), integer(l, (int64_t)node->count), NEVER);
    if (is_never(array))
        return NEVER;

    const Operand span = span_of(l, array);
    for (size_t i = 0; i < node->count; i++) {
        l->place = node->items[i]->place;
        set_item(l, array, span, integer(l, (int64_t)i), values[i]);
    }
    return array;
}

void push(Lowering *l, Operand array, Operand value)
{
    if (admit_item(l, array.type.element, value))
        append(l, DO_PUSH, array, packed(l, value, array.type.element))->items = array.type.element;
}

bool check_size(Lowering *l, Operand size)
{
    if (!require_kind(l, size, TYPE_INTEGER, "the size of an array"))
        return false;
    check(l, is_less(l, size, integer(l, 0)), "negative array size $a", size, NEVER);
    return true;
}

static Operand lower_new_array(Lowering *l, const Call *call)
{
    const Operand size = call->arguments[0];
    TypeCell *items = cell_for(l, call->node, 0);

    if ((call->count == 2) == (call->node->body != NULL))
        return complain(
            l, "Array.new takes a value or a block; write Array.new(n, 0) or Array.new(n) { |i| ... }");
    if (!check_size(l, size))
        return NEVER;
    if (call->node->body) {
        check(l, is_less(l, integer(l, INT32_MAX), size),
              "an array may have at most 2147483647 items, not $a", size, NEVER);
        return map_over(l, call, range_below(l, size));
    }
    if (!admit_item(l, items, call->arguments[1]))
        return NEVER;
    return filled_array(l, items, size, packed(l, call->arguments[1], items));
}

/* The array's span, once the index is checked against it. */
static Operand checked_span(Lowering *l, Operand array, Operand index)
{
    const Operand span = span_of(l, array);
    const Operand size = operate_on(l, OP_SPAN_SIZE, span);

    check(l, operate(l, OP_OUTSIDE, index, size), "index $a outside 0...$b", index, size);
    return span;
}

static Operand lower_get_item(Lowering *l, const Call *call)
{
    const Operand index = call->arguments[0];

    if (!require_kind(l, index, TYPE_INTEGER, "an index"))
        return NEVER;
    return item_at(l, call->self, checked_span(l, call->self, index), index);
}

static Operand lower_set_item(Lowering *l, const Call *call)
{
    const Operand array = call->self;
    const Operand index = call->arguments[0];
    const Operand value = call->arguments[1];

    if (l->parallel && !array.type.scratch)
        return complain(l,
                        "this write to an array made outside %s is a race, even if a field holds the array; "
                        "give each element's value from pmap, or give peach's element a field for each "
                        "number",
                        l->parallel->name);
    if (require_kind(l, index, TYPE_INTEGER, "an index") && admit_item(l, array.type.element, value))
        store_item(l, array, checked_span(l, array, index), index, value);
    return value;
}

static Operand lower_push(Lowering *l, const Call *call)
{
    for (size_t i = 0; i < call->count; i++)
        push(l, call->self, call->arguments[i]);
    return call->self;
}

static Operand lower_size(Lowering *l, const Call *call)
{
    return size_of(l, call->self);
}

static Operand lower_is_empty(Lowering *l, const Call *call)
{
    return is_equal(l, size_of(l, call->self), integer(l, 0));
}

const Builtin array_builtins[] = {
    {ON_ARRAY_CLASS, "new", 1, 2, TAKES_BLOCK, lower_new_array, 0},
    {ON_ARRAY, "[]", 1, 1, 0, lower_get_item, 0},
    {ON_ARRAY, "[]=", 2, 2, 0, lower_set_item, 0},
    {ON_ARRAY, "<<", 1, 1, SEQUENTIAL, lower_push, 0},
    {ON_ARRAY, "push", 1, MAX_SCRATCH_ITEMS, SEQUENTIAL, lower_push, 0},
    {ON_ARRAY | ON_HASH, "empty?", 0, 0, 0, lower_is_empty, 0},
    {ON_COLLECTION | ON_HASH, "size", 0, 0, 0, lower_size, 0},
    {ON_ARRAY | ON_HASH, "length", 0, 0, 0, lower_size, 0},
    {0},
};
