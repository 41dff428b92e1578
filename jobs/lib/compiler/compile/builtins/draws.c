/* rand and randn. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"

Operand draw_word_here(Lowering *l)
{
    if (l->options.is_payoff)
        complain(l, "a payoff may not draw; its path is its only source of chance");
    else if (l->parallel && !l->parallel->may_draw)
        complain(l,
                 "%s takes no random numbers, so that watching a run never changes it; draw in pmap or peach",
                 l->parallel->name);
    if (l->parallel)
        l->parallel->draws++;
    return yielding(l, append(l, DO_DRAW, NEVER, NEVER), type_of(TYPE_INTEGER));
}

static Operand draw_below(Lowering *l, Operand bound, const char *text)
{
    const Operand is_small = is_less(l, bound, integer(l, 1));

    check(l, operate(l, OP_EITHER, is_small, is_less(l, integer(l, UINT32_MAX), bound)), text, bound, NEVER);
    return operate(l, OP_SCALE_WORD, draw_word_here(l), bound);
}

static Operand draw_in_range(Lowering *l, Operand range)
{
    const Operand offset =
        draw_below(l, size_of(l, range), "rand needs a Range of 1 to 4294967295 members, and this has $a");

    return operate(l, OP_STEP, range_first(range), offset);
}

static Operand draw_between(Lowering *l, const Operand bounds[2])
{
    const Operand low = as_real(l, bounds[0]);
    const Operand high = as_real(l, bounds[1]);

    if (!require_kind(l, low, TYPE_FLOAT, "the start of a Range") ||
        !require_kind(l, high, TYPE_FLOAT, "the end of a Range"))
        return NEVER;
    if (bounds[0].type.wholes && bounds[1].type.wholes)
        return complain(
            l, "these bounds may both be Integers, from which Ruby would draw an Integer, though one is "
               "a Float at other times; use to_f on one");
    check(l, operate_on(l, OP_NOT, operate(l, OP_REAL_AT_MOST, low, high)),
          "rand is given the empty Range $a..$b", low, high);

    const Operand share = operate_on(l, OP_UNIFORM, draw_word_here(l));
    return operate(l, OP_REAL_ADD, low,
                   operate(l, OP_REAL_MULTIPLY, share, operate(l, OP_REAL_SUBTRACT, high, low)));
}

/* A Range of Floats is no value, so it must be written in the call. */
static Operand lower_rand(Lowering *l, const Call *call)
{
    if (call->count == 0)
        return operate_on(l, OP_UNIFORM, draw_word_here(l));

    const Node *written = node_without_parentheses(call->node->items[0]);
    if (written->kind == NODE_RANGE) {
        const Operand *bounds = lower_items(l, written, 0);

        if (bounds[0].type.kind == TYPE_FLOAT || bounds[1].type.kind == TYPE_FLOAT)
            return draw_between(l, bounds);

        const Operand range = range_between(l, written, bounds);
        return is_never(range) ? NEVER : draw_in_range(l, range);
    }

    const Operand bound = lower(l, written, true);
    if (bound.type.kind == TYPE_RANGE)
        return draw_in_range(l, bound);
    if (bound.type.kind == TYPE_FLOAT)
        return complain(
            l, "the bound of rand must be an Integer, and is a Float; for a Float below x write x * rand");
    if (!require_kind(l, bound, TYPE_INTEGER, "the bound of rand"))
        return NEVER;
    return draw_below(l, bound, "rand bound $a outside 1...4294967296");
}

static Operand lower_randn(Lowering *l, const Call *call G_GNUC_UNUSED)
{
    return operate_on(l, OP_NORMAL, draw_word_here(l));
}

const Builtin draw_builtins[] = {
    {ON_NOTHING, "rand", 0, 1, READS_NODES, lower_rand, 0},
    {ON_NOTHING, "randn", 0, 0, 0, lower_randn, 0},
    {0},
};
