/* Hashes, in terms of arrays. A hash is four of them: its keys and its values in the order in which they
 * came, a table by open addressing, and its default if it has one. A cell of the table holds a key's place
 * plus one. */
#include "jobs/lib/compiler/compile/builtins/walks.h"
#include "kernels/program/launch.h"

typedef enum HashPart {
    KEYS,
    VALUES,
    TABLE,
    DEFAULTS,
    HASH_PARTS
} HashPart;

enum {
    FIRST_TABLE_CELLS = 8
};

/* The cell of the items of an array that only these functions see. */
static TypeCell *own_cell(Lowering *l, Type type)
{
    TypeCell *cell = POOL_NEW(l->pool, TypeCell, 1);

    cell->type = type;
    return cell;
}

static Operand as_parts(Lowering *l, Operand hash, HashPart part)
{
    TypeCell *items = part == KEYS    ? hash.type.keys
                      : part == TABLE ? own_cell(l, type_of(TYPE_INTEGER))
                                      : hash.type.element;

    hash.type = array_type(own_cell(l, array_type(items)));
    return hash;
}

static Operand part_of(Lowering *l, Operand hash, HashPart part)
{
    return item_at(l, as_parts(l, hash, part), span_of(l, hash), integer(l, part));
}

static void set_part(Lowering *l, Operand hash, HashPart part, Operand array)
{
    store_item(l, as_parts(l, hash, part), span_of(l, hash), integer(l, part), array);
}

Operand hash_keys(Lowering *l, Operand hash)
{
    return part_of(l, hash, KEYS);
}

Operand hash_values(Lowering *l, Operand hash)
{
    return part_of(l, hash, VALUES);
}

static Operand new_table(Lowering *l, Operand cells)
{
    return filled_array(l, own_cell(l, type_of(TYPE_INTEGER)), cells, integer(l, 0));
}

static Operand new_hash(Lowering *l, const Node *node)
{
    if (l->parallel)
        return complain(l, "a Hash cannot be made inside %s; make it before, and read it here",
                        l->parallel->name);

    Operand hash = filled_array(l, own_cell(l, type_of(TYPE_ARRAY)), integer(l, HASH_PARTS), NEVER);
    hash.type =
        (Type){.kind = TYPE_HASH, .element = cell_for(l, node, VALUES), .keys = cell_for(l, node, KEYS)};
    set_part(l, hash, KEYS, empty_array(l, node, KEYS));
    set_part(l, hash, VALUES, empty_array(l, node, VALUES));
    set_part(l, hash, TABLE, new_table(l, integer(l, FIRST_TABLE_CELLS)));
    set_part(l, hash, DEFAULTS, empty_array(l, node, VALUES));
    return hash;
}

static bool admit_key(Lowering *l, Operand hash, Operand key)
{
    if (key.type.kind == TYPE_INTEGER || key.type.kind == TYPE_SYMBOL)
        return admit(l, hash.type.keys, type_of(key.type.kind), "a key of this Hash");
    if (!is_never(key))
        complain(l,
                 "the keys of a Hash are Integers or Symbols, and this is %s; number it, as in row * width + "
                 "column",
                 phrase_of(l, key));
    return false;
}

/* Where a search of the table ends. */
typedef struct Probe {
    Operand cell;
    Operand place; /* of the key, or -1 */
} Probe;

static Probe probe_for(Lowering *l, Operand hash, Operand key)
{
    const Operand table = part_of(l, hash, TABLE);
    const Operand keys = hash_keys(l, hash);
    const Operand mask = operate(l, OP_GAP, size_of(l, table), integer(l, 1));
    const Operand mixed =
        operate(l, OP_SHIFT_RIGHT, operate(l, OP_MULTIPLY, key, integer(l, KEY_MIXER)), integer(l, 32));
    Probe probe = {copy_of(l, operate(l, OP_AND, mixed, mask)), accumulator(l)};
    Target done;

    target_begin(l, &done, false, NULL);

    Statement *loop = begin(l, DO_LOOP, NEVER);
    accumulate(l, &probe.place,
               operate(l, OP_GAP, item_at(l, table, span_of(l, table), probe.cell), integer(l, 1)));
    target_exit_if(l, &done, is_less(l, probe.place, integer(l, 0)));
    target_exit_if(l, &done, operate(l, OP_EQUAL, item_at(l, keys, span_of(l, keys), probe.place), key));
    copy(l, &probe.cell, operate(l, OP_AND, operate(l, OP_STEP, probe.cell, integer(l, 1)), mask));
    end(l, loop);
    target_end(l, &done);
    return probe;
}

static void enter_in_table(Lowering *l, Operand hash, Probe probe, Operand place)
{
    const Operand table = part_of(l, hash, TABLE);

    store_item(l, table, span_of(l, table), probe.cell, operate(l, OP_STEP, place, integer(l, 1)));
}

/* The table stays at most half full. */
static void grow_if_due(Lowering *l, Operand hash)
{
    const Operand keys = hash_keys(l, hash);
    const Operand cells = size_of(l, part_of(l, hash, TABLE));
    Statement *branch =
        begin(l, DO_IF, is_less(l, operate(l, OP_SHIFT_RIGHT, cells, integer(l, 1)), size_of(l, keys)));
    Walk walk;

    set_part(l, hash, TABLE, new_table(l, operate(l, OP_STEP, cells, cells)));
    walk_begin(l, &walk, keys);
    enter_in_table(l, hash, probe_for(l, hash, walk.member), walk.index);
    walk_end(l, &walk, false, NEVER);
    end(l, branch);
}

static void put(Lowering *l, Operand hash, Operand key, Operand value)
{
    if (!admit_key(l, hash, key) || !admit(l, hash.type.element, value.type, "a value of this Hash"))
        return;

    const Probe probe = probe_for(l, hash, key);
    const Operand keys = hash_keys(l, hash);
    const Operand values = hash_values(l, hash);
    Statement *branch = begin(l, DO_IF, is_less(l, probe.place, integer(l, 0)));

    enter_in_table(l, hash, probe, size_of(l, keys));
    push(l, keys, key);
    push(l, values, value);
    grow_if_due(l, hash);
    begin_else(l, branch);
    set_item(l, values, span_of(l, values), probe.place, value);
    end(l, branch);
}

/* The pairs go through two arrays, so that a long literal has the code of one entry. */
Operand lower_hash(Lowering *l, const Node *node)
{
    const Operand *items = lower_items(l, node, 0);
    const Operand hash = new_hash(l, node);
    const Operand lists[] = {empty_array(l, node, KEYS), empty_array(l, node, VALUES)};
    Walk walk;

    if (is_never(hash) || node->count == 0)
        return hash;
    for (size_t i = 0; i < node->count; i++) {
        l->place = node->items[i]->place;
        if (i % 2 ? admit(l, hash.type.element, items[i].type, "a value of this Hash")
                  : admit_key(l, hash, items[i]))
            push(l, lists[i % 2], items[i]);
    }
    l->place = node->place;
    walk_begin(l, &walk, lists[0]);
    put(l, hash, walk.member, item_at(l, lists[1], span_of(l, lists[1]), walk.index));
    return walk_end(l, &walk, false, hash);
}

static Operand lower_new_hash(Lowering *l, const Call *call)
{
    const Operand hash = new_hash(l, call->node);

    if (call->count > 0 && !is_never(hash))
        push(l, part_of(l, hash, DEFAULTS), call->arguments[0]);
    return hash;
}

static Operand lower_set(Lowering *l, const Call *call)
{
    if (l->parallel)
        return complain(l,
                        "this write to a Hash inside %s is a race; count with ptally or pgroup, or fill it "
                        "in sequential code",
                        l->parallel->name);
    put(l, call->self, call->arguments[0], call->arguments[1]);
    return call->arguments[1];
}

static Operand lower_get(Lowering *l, const Call *call)
{
    const Operand hash = call->self;

    if (!admit_key(l, hash, call->arguments[0]))
        return NEVER;

    const Operand place = probe_for(l, hash, call->arguments[0]).place;
    const Operand is_missing = is_less(l, place, integer(l, 0));
    const Operand list = either_of(l, is_missing, part_of(l, hash, DEFAULTS), hash_values(l, hash));
    const Operand is_absent = is_equal(l, size_of(l, list), integer(l, 0));
    Operand value = accumulator(l);
    Statement *branch = begin(l, DO_IF, operate_on(l, OP_NOT, is_absent));

    accumulate(l, &value, item_at(l, list, span_of(l, list), place));
    end(l, branch);
    return perhaps(l, value, is_absent, "the Hash has no such key");
}

static Operand lower_fetch(Lowering *l, const Call *call)
{
    const Operand key = call->arguments[0];

    if (!admit_key(l, call->self, key))
        return NEVER;

    const Operand place = probe_for(l, call->self, key).place;
    const Operand is_missing = is_less(l, place, integer(l, 0));
    const Operand values = hash_values(l, call->self);
    if (call->count == 1) {
        check(l, is_missing, "the Hash has no key $a", key, NEVER);
        return item_at(l, values, span_of(l, values), place);
    }

    Result result = result_new(l, true, "the value of fetch");
    Statement *branch = begin(l, DO_IF, is_missing);
    result_give(l, &result, call->arguments[1]);
    begin_else(l, branch);
    result_give(l, &result, item_at(l, values, span_of(l, values), place));
    end(l, branch);
    return result_take(l, &result);
}

static Operand lower_has_key(Lowering *l, const Call *call)
{
    if (!admit_key(l, call->self, call->arguments[0]))
        return NEVER;
    return is_less(l, integer(l, -1), probe_for(l, call->self, call->arguments[0]).place);
}

/* The variant is the part. A section cannot change it, so there a view of it will do. */
static Operand lower_list(Lowering *l, const Call *call)
{
    const Operand list = part_of(l, call->self, call->builtin->variant);

    if (!l->parallel)
        return map_over(l, call, list);

    Operand view = span_of(l, list);
    view.type = list.type;
    view.type.view = true;
    return view;
}

const Builtin hash_builtins[] = {
    {ON_HASH_CLASS, "new", 0, 1, 0, lower_new_hash, 0},
    {ON_HASH, "[]", 1, 1, 0, lower_get, 0},
    {ON_HASH, "[]=", 2, 2, 0, lower_set, 0},
    {ON_HASH, "fetch", 1, 2, 0, lower_fetch, 0},
    {ON_HASH, "key?", 1, 1, 0, lower_has_key, 0},
    {ON_HASH, "include?", 1, 1, 0, lower_has_key, 0},
    {ON_HASH, "keys", 0, 0, 0, lower_list, KEYS},
    {ON_HASH, "values", 0, 0, 0, lower_list, VALUES},
    {0},
};
