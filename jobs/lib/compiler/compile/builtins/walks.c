#include "jobs/lib/compiler/compile/builtins/walks.h"

static void begin_over(Lowering *l, Walk *walk, Operand collection)
{
    const bool is_range = collection.type.kind == TYPE_RANGE;
    /* Sequential code may grow an array as it walks it, and Ruby then walks on. */
    const bool may_grow = !is_range && !l->parallel;
    Operand span = is_range || may_grow ? NEVER : span_of(l, collection);
    Operand size = is_range ? size_of(l, collection) : may_grow ? NEVER : operate_on(l, OP_SPAN_SIZE, span);

    target_begin(l, &walk->done, false, NULL);
    walk->index = copy_of(l, integer(l, 0));
    walk->index.type = type_of(TYPE_INTEGER);
    walk->loop = begin(l, DO_LOOP, NEVER);
    if (may_grow) {
        span = span_of(l, collection);
        size = operate_on(l, OP_SPAN_SIZE, span);
    }
    target_exit_if(l, &walk->done, operate_on(l, OP_NOT, is_less(l, walk->index, size)));
    append(l, DO_TURN, NEVER, NEVER);
    walk->member = is_range ? operate(l, OP_STEP, range_first(collection), walk->index)
                            : item_at(l, collection, span, walk->index);
}

static void begin_over_hash(Lowering *l, Walk *walk, Operand hash)
{
    const Operand keys = hash_keys(l, hash);
    const Operand size = size_of(l, keys);

    begin_over(l, walk, keys);
    check(l, is_less(l, size, size_of(l, keys)), "a key was added to a Hash while it was being walked", NEVER,
          NEVER);

    const Operand values = hash_values(l, hash);
    walk->second = item_at(l, values, span_of(l, values), walk->index);
}

void walk_begin(Lowering *l, Walk *walk, Operand collection)
{
    const Operand *partner = collection.partner;

    walk->is_paired = partner || collection.type.kind == TYPE_HASH;
    if (collection.type.kind == TYPE_HASH) {
        begin_over_hash(l, walk, collection);
        return;
    }
    begin_over(l, walk, collection);
    if (partner)
        walk->second = is_never(*partner) ? walk->index : partner_at(l, *partner, walk->index);
}

Operand walk_yield(Lowering *l, Walk *walk, const Node *block, BlockUse use)
{
    if (walk->is_paired && (!block || block->count == 1))
        return complain(
            l, "this walks pairs, which must be taken apart; give it a block such as { |key, value| ... }");
    if (!block)
        return walk->member;
    return lower_block(l, block, (Operand[]){walk->member, walk->is_paired ? walk->second : NEVER},
                       1 + walk->is_paired, use, &walk->done);
}

Operand walk_end(Lowering *l, Walk *walk, bool used, Operand result)
{
    copy(l, &walk->index, operate(l, OP_STEP, walk->index, integer(l, 1)));
    end(l, walk->loop);
    target_end(l, &walk->done);
    if (used && walk->done.broken)
        return complain(
            l, "the value of this loop is used, but `break` would make it nil; keep the result in a local");
    result.partner = NULL;
    return result;
}

Operand accumulator(Lowering *l)
{
    return copy_of(l, NEVER);
}

void accumulate(Lowering *l, Operand *accumulator, Operand value)
{
    copy(l, accumulator, value);
    accumulator->type = value.type;
}

Filling filling_new(Lowering *l, const Node *node, int tag)
{
    if (!l->parallel)
        return (Filling){.array = empty_array(l, node, tag)};

    const Operand room = filled_array(l, cell_for(l, node, tag), integer(l, MAX_SCRATCH_ITEMS), NEVER);
    return (Filling){room, copy_of(l, integer(l, 0))};
}

void filling_add(Lowering *l, Filling *filling, Operand item)
{
    if (!l->parallel) {
        push(l, filling->array, item);
        return;
    }
    if (is_never(filling->array))
        return;
    check(l, is_equal(l, filling->count, integer(l, MAX_SCRATCH_ITEMS)),
          "an array made inside a parallel section may have at most 64 items; use sum, count or each, which "
          "make "
          "none",
          NEVER, NEVER);
    set_item(l, filling->array, filling->array, filling->count, item);
    copy(l, &filling->count, operate(l, OP_STEP, filling->count, integer(l, 1)));
}

void filling_add_all(Lowering *l, Filling *filling, Operand collection)
{
    Walk walk;

    walk_begin(l, &walk, collection);
    filling_add(l, filling, walk.member);
    walk_end(l, &walk, false, NEVER);
}

/* Scratch is its span, whose low half is its size. The first copy tells the emitter whose cells it has. */
Operand filling_end(Lowering *l, const Filling *filling)
{
    if (!l->parallel || is_never(filling->array))
        return filling->array;

    Operand array = copy_of(l, filling->array);
    Operand span =
        operate(l, OP_STEP, operate(l, OP_GAP, array, integer(l, MAX_SCRATCH_ITEMS)), filling->count);

    span.type = array.type;
    copy(l, &array, span);
    return array;
}
