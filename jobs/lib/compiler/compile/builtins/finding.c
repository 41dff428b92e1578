/* The methods that give one item, or nil when there is none. */
#include "jobs/lib/compiler/compile/builtins/walks.h"

/* A branch, since a gradient passes through a copy and not through a choice between bits. */
static Operand blank_if(Lowering *l, Operand value, Operand is_absent)
{
    Operand kept = copy_of(l, value);
    Statement *branch = begin(l, DO_IF, is_absent);

    copy(l, &kept, constant(l, value.type, integer_value(BLANK)));
    end(l, branch);
    return kept;
}

Operand perhaps(Lowering *l, Operand value, Operand is_absent, const char *absence)
{
    if (value.type.kind == TYPE_OBJECT)
        value.type.classes |= NIL_CLASS;
    if (value.type.kind == TYPE_OPTIONAL)
        return blank_if(l, value, is_absent);
    if (value.type.kind != TYPE_OBJECT) {
        value.absent = is_absent.slot;
        value.absence =
            pool_text(l->pool, "%s, so Ruby gives nil; test for that at once, with nil? or ||", absence);
    }
    return value;
}

/* The array's item at the index that `place` gives, which is asked only if it has any. */
static Operand item_unless_empty(Lowering *l, const Call *call,
                                 Operand (*place)(Lowering *l, const Call *call, Operand size))
{
    const Operand span = span_of(l, call->self);
    const Operand size = operate_on(l, OP_SPAN_SIZE, span);
    const Operand is_empty = is_equal(l, size, integer(l, 0));
    Operand item = accumulator(l);
    Statement *branch = begin(l, DO_IF, operate_on(l, OP_NOT, is_empty));

    accumulate(l, &item, item_at(l, call->self, span, place(l, call, size)));
    end(l, branch);
    return perhaps(l, item, is_empty, pool_text(l->pool, "%s of nothing: it is empty", call->builtin->name));
}

static Operand place_of_end(Lowering *l, const Call *call, Operand size G_GNUC_UNUSED)
{
    return integer(l, call->builtin->variant);
}

static Operand lower_end(Lowering *l, const Call *call)
{
    return call->self.type.kind == TYPE_RANGE ? range_first(call->self)
                                              : item_unless_empty(l, call, place_of_end);
}

static Operand place_of_last(Lowering *l, const Call *call, Operand size G_GNUC_UNUSED)
{
    append(l, DO_POP, call->self, NEVER);
    return integer(l, -1);
}

static Operand lower_pop(Lowering *l, const Call *call)
{
    return item_unless_empty(l, call, place_of_last);
}

static Operand place_by_chance(Lowering *l, const Call *call G_GNUC_UNUSED, Operand size)
{
    return operate(l, OP_SCALE_WORD, draw_word_here(l), size);
}

static Operand lower_sample(Lowering *l, const Call *call)
{
    return item_unless_empty(l, call, place_by_chance);
}

typedef enum Sought {
    WHETHER_FOUND,
    ITS_PLACE,
    ITSELF
} Sought;

static Operand is_wanted(Lowering *l, const Call *call, Walk *walk)
{
    if (call->node->body)
        return truth_of(l, walk_yield(l, walk, call->node->body, BLOCK_FOR_TRUTH));

    const Operand wanted = call->arguments[0];
    if (is_held_in_vector(wanted.type.kind) || wanted.type.kind == TYPE_RANGE ||
        wanted.type.kind == TYPE_OPTIONAL)
        return truth_of(l, complain(l,
                                    "%s looks for a number, Boolean, Symbol or object, and is given %s; use "
                                    "a block that compares the parts, with any? or index",
                                    call->builtin->name, phrase_of(l, wanted)));
    mark_fixed(l, walk->member, wanted);
    return truth_of(l, is_equal(l, walk->member, wanted));
}

static Operand lower_find(Lowering *l, const Call *call)
{
    const Sought sought = call->builtin->variant;
    Operand is_absent = copy_of(l, flag(l, true));
    Operand found = accumulator(l);
    Walk walk;

    if ((call->count > 0) == (call->node->body != NULL))
        return complain(l, "%s takes a value or a block; give it one of them", call->builtin->name);
    walk_begin(l, &walk, call->self);

    Statement *branch = begin(l, DO_IF, is_wanted(l, call, &walk));
    copy(l, &is_absent, flag(l, false));
    accumulate(l, &found, sought == ITSELF ? walk.member : walk.index);
    target_exit(l, &walk.done);
    end(l, branch);
    if (is_never(walk_end(l, &walk, call->used, is_absent)))
        return NEVER;
    if (sought == WHETHER_FOUND)
        return operate_on(l, OP_NOT, is_absent);
    return perhaps(l, found, is_absent, pool_text(l->pool, "%s finds nothing", call->builtin->name));
}

static Operand lower_range_include(Lowering *l, const Call *call)
{
    const Operand number = call->arguments[0];

    if (number.type.kind == TYPE_FLOAT)
        return complain(l, "a Range includes Integers here, and this is a Float; compare it with both ends");
    if (!require_kind(l, number, TYPE_INTEGER, "what a Range includes"))
        return NEVER;
    return operate_on(l, OP_NOT,
                      operate(l, OP_EITHER, is_less(l, number, range_first(call->self)),
                              is_less(l, range_last(call->self), number)));
}

const Builtin finding_builtins[] = {
    {ON_COLLECTION, "first", 0, 0, 0, lower_end, 0},
    {ON_ARRAY, "last", 0, 0, 0, lower_end, -1},
    {ON_ARRAY, "pop", 0, 0, SEQUENTIAL, lower_pop, 0},
    {ON_ARRAY, "sample", 0, 0, 0, lower_sample, 0},
    {ON_ARRAY, "include?", 1, 1, 0, lower_find, WHETHER_FOUND},
    {ON(TYPE_RANGE), "include?", 1, 1, 0, lower_range_include, 0},
    {ON_ARRAY, "index", 0, 1, TAKES_BLOCK, lower_find, ITS_PLACE},
    {ON_COLLECTION, "find", 0, 0, NEEDS_BLOCK, lower_find, ITSELF},
    {0},
};
