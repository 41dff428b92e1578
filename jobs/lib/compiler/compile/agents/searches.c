/* What a search does with the members that it finds, and what else spaces and grids share. */
#include <math.h>

#include "jobs/lib/compiler/compile/agents/agents.h"

enum {
    KEPT_COUNT,
    KEPT_NEAREST = 0,
    KEPT_SQUARE,
    KEPT_POSITION
};

static void visit_with_block(Lowering *l, Search *search)
{
    const Operand arguments[] = {search->other, search->offsets[0], search->offsets[1]};
    const Node *block = search->call->node->body;

    lower_block(l, block, arguments, block->name ? 1 : 3, BLOCK_FOR_EFFECT, &search->done);
}

static Operand passes_test(Lowering *l, Search *search)
{
    const Node *block = search->call->node->body;

    return block ? truth_of(l, lower_block(l, block, &search->other, 1, BLOCK_FOR_TRUTH, &search->done))
                 : flag(l, true);
}

static void visit_to_count(Lowering *l, Search *search)
{
    const Operand more = either_of(l, passes_test(l, search), integer(l, 1), integer(l, 0));

    copy(l, &search->kept[KEPT_COUNT], plus(l, search->kept[KEPT_COUNT], more));
}

static void visit_for_nearest(Lowering *l, Search *search)
{
    Operand *kept = search->kept;
    const Operand passes = passes_test(l, search);
    const Operand square = shifted(l, search->square, kept[KEPT_SQUARE]);
    const Operand wins_tie = operate(l, OP_BOTH, is_equal(l, square, kept[KEPT_SQUARE]),
                                     is_less(l, search->position, kept[KEPT_POSITION]));
    const Operand is_nearer = operate(l, OP_EITHER, is_less(l, square, kept[KEPT_SQUARE]), wins_tie);
    Statement *branch = begin(l, DO_IF, operate(l, OP_BOTH, is_nearer, passes));

    copy(l, &kept[KEPT_NEAREST], search->other);
    kept[KEPT_NEAREST].type = search->other.type;
    copy(l, &kept[KEPT_SQUARE], search->square);
    copy(l, &kept[KEPT_POSITION], search->position);
    end(l, branch);
}

Operand lower_search_by(Lowering *l, const Call *call, void (*walk)(Lowering *l, Search *search))
{
    static void (*const visits[])(Lowering *, Search *) = {visit_with_block, visit_to_count,
                                                           visit_for_nearest};
    const SearchKind kind = call->builtin->variant;
    Search search = {call, .visit = visits[kind]};

    search.kept[0] = copy_of(l, kind == SEARCH_COUNT ? integer(l, 0) : NEVER);
    if (kind == SEARCH_NEAREST) {
        search.kept[KEPT_SQUARE] = copy_of(l, real(l, INFINITY));
        search.kept[KEPT_POSITION] = copy_of(l, integer(l, INT32_MAX));
    }
    target_begin(l, &search.done, false, NULL);
    walk(l, &search);
    target_end(l, &search.done);
    if (kind == SEARCH_EACH)
        return nil(l);
    if (search.done.broken)
        return complain(l, "`break` would make the value of %s nil; use `next false`", call->builtin->name);
    if (kind == SEARCH_COUNT)
        return search.kept[KEPT_COUNT];
    return perhaps(l, search.kept[KEPT_NEAREST],
                   is_equal(l, search.kept[KEPT_POSITION], integer(l, INT32_MAX)), "nothing is near");
}

static Operand is_symbol(Lowering *l, Operand symbol, const char *name)
{
    return is_equal(l, symbol,
                    constant(l, symbol.type, integer_value(symbol_number(&l->code->symbols, name))));
}

Operand is_torus(Lowering *l, Operand edges)
{
    if (!require_kind(l, edges, TYPE_SYMBOL, "the last argument, :torus or :box,"))
        return NEVER;

    const Operand wraps = is_symbol(l, edges, "torus");
    const Operand is_neither =
        operate_on(l, OP_NOT, operate(l, OP_EITHER, wraps, is_symbol(l, edges, "box")));
    if (known_value(l, is_neither) && known_value(l, is_neither)->integer)
        return complain(l, "the edges of a world are :torus or :box; write one of those");
    check(l, is_neither, "the edges of a world are :torus or :box, not :$a", edges, NEVER);
    return wraps;
}

bool lower_place(Lowering *l, Draft *draft, Operand place[2])
{
    const Operand pair = lower_stage(l, draft, draft->node, BLOCK_FOR_VALUE);

    if (is_never(pair) || (pair.type.kind == TYPE_ARRAY && item_type(pair.type).kind == TYPE_NEVER))
        return false;
    if (pair.type.kind != TYPE_ARRAY || !is_number(item_type(pair.type).kind)) {
        complain(l, "the block of %s gives %s; give two numbers, as in [x, y]", draft->node->name,
                 phrase_of(l, pair));
        return false;
    }

    const Operand span = span_of(l, pair);
    const Operand size = operate_on(l, OP_SPAN_SIZE, span);
    check(l, operate_on(l, OP_NOT, is_equal(l, size, integer(l, 2))),
          "a place is two numbers, and this has $a", size, NEVER);
    for (int axis = 0; axis < 2; axis++)
        place[axis] = item_at(l, pair, span, integer(l, axis));
    return true;
}

void check_inside(Lowering *l, const Operand place[2], const Operand sides[2], const char *what)
{
    const Operand is_inside =
        operate(l, OP_BOTH, is_within(l, place[0], sides[0]), is_within(l, place[1], sides[1]));

    check(l, operate_on(l, OP_NOT, is_inside),
          pool_text(l->pool,
                    "($a, $b) is outside the %s, whose places run from 0 up to but not including its sides; "
                    "wrap_x and wrap_y bring one back",
                    what),
          place[0], place[1]);
}
