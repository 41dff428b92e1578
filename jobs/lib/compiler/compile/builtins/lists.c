/* The methods that make one array from others. */
#include "jobs/lib/compiler/compile/builtins/walks.h"

Operand map_over(Lowering *l, const Call *call, Operand collection)
{
    Filling results = filling_new(l, call->node, 0);
    Walk walk;

    walk_begin(l, &walk, collection);
    filling_add(l, &results, walk_yield(l, &walk, call->node->body, BLOCK_FOR_VALUE));
    return is_never(walk_end(l, &walk, call->used, results.array)) ? NEVER : filling_end(l, &results);
}

static Operand lower_map(Lowering *l, const Call *call)
{
    return map_over(l, call, call->self);
}

static Operand lower_to_a(Lowering *l, const Call *call)
{
    return call->self.type.kind == TYPE_ARRAY ? call->self : lower_map(l, call);
}

static Operand lower_shuffle(Lowering *l, const Call *call)
{
    const Operand results = map_over(l, call, call->self);

    append(l, DO_SHUFFLE, results, NEVER);
    return results;
}

/* The variant is what the block gives for a member that is kept. */
static Operand lower_select(Lowering *l, const Call *call)
{
    Filling results = filling_new(l, call->node, 0);
    Walk walk;

    walk_begin(l, &walk, call->self);

    const Operand holds = truth_of(l, walk_yield(l, &walk, call->node->body, BLOCK_FOR_TRUTH));
    Statement *branch = begin(l, DO_IF, call->builtin->variant ? holds : operate_on(l, OP_NOT, holds));
    filling_add(l, &results, walk.member);
    end(l, branch);
    return is_never(walk_end(l, &walk, call->used, results.array)) ? NEVER : filling_end(l, &results);
}

static Operand lower_sort(Lowering *l, const Call *call)
{
    const char *name = call->builtin->name;
    const Operand results = empty_array(l, call->node, 0);
    const Operand keys = empty_array(l, call->node, 1);
    Walk walk;

    walk_begin(l, &walk, call->self);
    const Operand key = walk_yield(l, &walk, call->node->body, BLOCK_FOR_VALUE);
    if (!is_number(key.type.kind) && key.type.kind != TYPE_SYMBOL && !is_never(key))
        complain(l,
                 "%s orders numbers and Symbols, and is given %s; use sort_by with a block that gives one of "
                 "those",
                 name, phrase_of(l, key));
    check_ordered(l, key, key, name);
    if (call->node->body)
        mark_fixed(l, key, integer(l, 0));
    push(l, keys, key);
    push(l, results, walk.member);

    const Operand sorted = walk_end(l, &walk, call->used, results);
    append(l, DO_SORT, results, keys);
    return sorted;
}

static Operand lower_reverse(Lowering *l, const Call *call)
{
    Filling results = filling_new(l, call->node, 0);
    const Operand span = span_of(l, call->self);
    Walk walk;

    walk_begin(l, &walk, call->self);
    filling_add(l, &results, item_at(l, call->self, span, operate(l, OP_GAP, integer(l, -1), walk.index)));
    walk_end(l, &walk, false, NEVER);
    return filling_end(l, &results);
}

/* Whether the heap can join the two as they lie. Items that a gradient may follow, or that must change their
 * form, go one at a time. */
static bool are_alike(const Lowering *l, const Operand sides[2], Type joint)
{
    for (int i = 0; i < 2; i++) {
        const Type item = item_type(sides[i].type);

        if (item.kind != TYPE_NEVER && (item.kind != joint.kind || item.present != joint.present))
            return false;
    }
    return !l->parallel && !l->options.is_payoff &&
           !(present_kind(joint) == TYPE_FLOAT && l->options.gradient);
}

static Operand lower_concatenation(Lowering *l, const Call *call)
{
    const Operand sides[] = {call->self, call->arguments[0]};
    TypeCell *items = cell_for(l, call->node, 0);

    if (!require_kind(l, sides[1], TYPE_ARRAY, "what is added to an Array"))
        return NEVER;
    for (int i = 0; i < 2; i++)
        admit(l, items, item_type(sides[i].type), "an item of this array");
    if (are_alike(l, sides, cell_root(items)->type)) {
        Statement *statement = append(l, DO_CONCAT, sides[0], sides[1]);

        statement->items = items;
        return yielding(l, statement, array_type(items));
    }

    Filling both = filling_new(l, call->node, 0);
    filling_add_all(l, &both, sides[0]);
    filling_add_all(l, &both, sides[1]);
    return filling_end(l, &both);
}

static Operand lower_repetition(Lowering *l, const Call *call)
{
    Filling results = filling_new(l, call->node, 0);
    Walk walk;

    if (!check_size(l, call->arguments[0]))
        return NEVER;
    walk_begin(l, &walk, range_below(l, call->arguments[0]));
    filling_add_all(l, &results, call->self);
    walk_end(l, &walk, false, NEVER);
    return filling_end(l, &results);
}

Operand partner_at(Lowering *l, Operand partner, Operand index)
{
    const Operand size = size_of(l, partner);

    check(l, operate_on(l, OP_NOT, is_less(l, index, size)),
          "zip is given only $a items, and Ruby would pair the rest with nil", size, NEVER);
    if (partner.type.kind == TYPE_RANGE)
        return operate(l, OP_STEP, range_first(partner), index);
    return item_at(l, partner, span_of(l, partner), index);
}

/* The collection as it is now, whatever a block then does to it. A section can write only to scratch. */
static Operand snapshot(Lowering *l, const Node *node, int tag, Operand collection)
{
    if (collection.type.kind == TYPE_RANGE || (l->parallel && !collection.type.scratch))
        return copy_of(l, collection);

    Filling items = filling_new(l, node, tag);
    filling_add_all(l, &items, collection);
    return filling_end(l, &items);
}

/* The variant says whether the partner is an argument, or else the index. Pairs that are taken apart at once
 * are never made. */
Operand lower_pairs(Lowering *l, const Call *call)
{
    Operand partner = call->builtin->variant ? call->arguments[0] : NEVER;
    Operand collection = call->self;
    Walk walk;

    if (call->builtin->variant && partner.type.kind != TYPE_RANGE &&
        !require_kind(l, partner, TYPE_ARRAY, "the argument of zip"))
        return NEVER;
    if (!call->builtin->variant && !call->node->is_seen_as_pairs)
        return complain(
            l,
            "each_with_index gives an Enumerator, of which Ruby may pass on only the items; follow it with "
            "to_a, or with a method whose block has two parameters");
    if (call->builtin->variant && call->node->is_taken_apart) {
        collection = snapshot(l, call->node, 0, collection);
        partner = snapshot(l, call->node, 1, partner);
    }
    collection.partner = pool_keep(l->pool, g_memdup2(&partner, sizeof partner));
    if (call->node->is_taken_apart)
        return collection;
    if (l->parallel)
        return complain(l,
                        "inside %s pairs must be taken apart at once; follow %s with each, map, sum or "
                        "count, and a block of two parameters",
                        l->parallel->name, call->builtin->name);

    const Operand pairs = empty_array(l, call->node, 0);
    walk_begin(l, &walk, collection);

    const Operand pair = empty_array(l, call->node, 1);
    push(l, pair, walk.member);
    push(l, pair, walk.second);
    push(l, pairs, pair);
    return walk_end(l, &walk, false, pairs);
}

const Builtin list_builtins[] = {
    {ON_COLLECTION | ON_HASH, "map", 0, 0, NEEDS_BLOCK, lower_map, 0},
    {ON_ARRAY, "dup", 0, 0, 0, lower_map, 0},
    {ON_COLLECTION, "to_a", 0, 0, 0, lower_to_a, 0},
    {ON_COLLECTION, "select", 0, 0, NEEDS_BLOCK, lower_select, true},
    {ON_COLLECTION, "reject", 0, 0, NEEDS_BLOCK, lower_select, false},
    {ON_COLLECTION, "sort", 0, 0, SEQUENTIAL, lower_sort, 0},
    {ON_COLLECTION, "sort_by", 0, 0, NEEDS_BLOCK | SEQUENTIAL, lower_sort, 0},
    {ON_COLLECTION, "shuffle", 0, 0, SEQUENTIAL, lower_shuffle, 0},
    {ON_COLLECTION, "zip", 1, 1, 0, lower_pairs, true},
    {ON_ARRAY, "reverse", 0, 0, 0, lower_reverse, 0},
    {ON_ARRAY, "+", 1, 1, 0, lower_concatenation, 0},
    {ON_ARRAY, "*", 1, 1, 0, lower_repetition, 0},
    {0},
};
