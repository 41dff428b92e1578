/* Iterators, each lowered to a counted loop around its block. */
#include "jobs/lib/compiler/compile/builtins/walks.h"

static Operand each_of(Lowering *l, const Node *block, Operand collection, bool used, Operand result)
{
    Walk walk;

    walk_begin(l, &walk, collection);
    walk_yield(l, &walk, block, BLOCK_FOR_EFFECT);
    return walk_end(l, &walk, used, result);
}

static Operand lower_each(Lowering *l, const Call *call)
{
    return each_of(l, call->node->body, call->self, call->used, call->self.partner ? nil(l) : call->self);
}

static Operand lower_each_with_index(Lowering *l, const Call *call)
{
    Walk walk;

    if (!call->node->body)
        return lower_pairs(l, call);
    walk_begin(l, &walk, call->self);
    lower_block(l, call->node->body, (Operand[]){walk.member, walk.index}, 2, BLOCK_FOR_EFFECT, &walk.done);
    return walk_end(l, &walk, call->used, call->self);
}

static Operand lower_each_with_object(Lowering *l, const Call *call)
{
    Walk walk;

    walk_begin(l, &walk, call->self);
    lower_block(l, call->node->body, (Operand[]){walk.member, call->arguments[0]}, 2, BLOCK_FOR_EFFECT,
                &walk.done);
    return walk_end(l, &walk, call->used, call->arguments[0]);
}

/* Without a block, as in n.times.map, it is the Range. */
static Operand lower_times(Lowering *l, const Call *call)
{
    const Operand range = range_below(l, call->self);

    return call->node->body ? each_of(l, call->node->body, range, call->used, call->self) : range;
}

/* With no first value, the first member is that, and the block begins at the second. */
static Operand lower_inject(Lowering *l, const Call *call)
{
    static const char what[] = "the value of inject";
    TypeCell *cell = cell_for(l, call->node, 0);
    Operand is_unset = copy_of(l, flag(l, call->count == 0));
    Operand total = accumulator(l);
    Walk walk;

    if (!admit(l, cell, call->count > 0 ? call->arguments[0].type : item_type(call->self.type), what))
        return NEVER;
    if (call->count > 0)
        copy(l, &total, fitted(l, call->arguments[0], cell->type));
    walk_begin(l, &walk, call->self);

    Statement *branch = begin(l, DO_IF, call->count > 0 ? flag(l, false) : is_unset);
    if (call->count == 0)
        copy(l, &total, fitted(l, walk.member, cell->type));
    copy(l, &is_unset, flag(l, false));
    begin_else(l, branch);
    total.type = cell->type;

    const Operand next =
        lower_block(l, call->node->body, (Operand[]){total, walk.member}, 2, BLOCK_FOR_VALUE, &walk.done);
    if (admit(l, cell, next.type, what))
        copy(l, &total, fitted(l, next, cell->type));
    end(l, branch);
    total = walk_end(l, &walk, call->used, total);
    return call->count > 0 ? total : perhaps(l, total, is_unset, "inject of nothing: it is empty");
}

Operand lower_for(Lowering *l, const Node *node, bool used)
{
    const Operand range = held(l, lower(l, node->subject, true), node);

    if (range.type.kind == TYPE_ARRAY)
        return complain(l, "`for` takes a Range, and this is an Array; use each");
    if (!require_kind(l, range, TYPE_RANGE, "what `for` walks"))
        return NEVER;
    return each_of(l, node->body, range, used, range);
}

Type sum_type(Lowering *l, Operand term)
{
    if (is_never(term))
        return type_of(l->settled ? TYPE_INTEGER : TYPE_NEVER);
    if (!is_number(term.type.kind))
        return complain(l, "a sum needs numbers, and is given %s; give it a block that gives a number",
                        phrase_of(l, term))
            .type;
    return term.type;
}

/* Half the size times the sum of the ends; the halving falls on whichever of the two is even. */
static Operand sum_of_range(Lowering *l, Operand range)
{
    const Operand size = size_of(l, range);
    const Operand zero = integer(l, 0);
    const Operand one = integer(l, 1);
    const Operand is_empty = is_equal(l, size, zero);
    const Operand ends = checked_add(l, either_of(l, is_empty, zero, range_first(range)), range_last(range));
    const Operand odd = operate(l, OP_AND, size, one);

    return checked_multiply(l, operate(l, OP_SHIFT_RIGHT, size, operate(l, OP_XOR, odd, one)),
                            operate(l, OP_SHIFT_RIGHT, ends, odd));
}

/* Like Ruby's, a sum of Floats adds up its rounding errors beside it, and puts them back at the end. */
static Operand lower_sum(Lowering *l, const Call *call)
{
    if (call->self.type.kind == TYPE_RANGE && !call->node->body)
        return sum_of_range(l, call->self);

    Operand total = accumulator(l);
    Operand errors = copy_of(l, real(l, 0));
    Walk walk;

    walk_begin(l, &walk, call->self);
    const Operand term = walk_yield(l, &walk, call->node->body, BLOCK_FOR_VALUE);
    total.type = sum_type(l, term);
    code_slot(l->code, total.slot)->kind = total.type.kind;
    if (term.type.kind == TYPE_FLOAT) {
        copy(l, &errors, operate(l, OP_REAL_ADD, errors, operate(l, OP_SUM_ERROR, total, term)));
        copy(l, &total, operate(l, OP_REAL_ADD, total, term));
    } else if (term.type.kind == TYPE_INTEGER) {
        copy(l, &total, checked_add(l, total, term));
    }

    const Operand sum = walk_end(l, &walk, call->used, total);
    return sum.type.kind == TYPE_FLOAT ? operate_on_three(l, OP_COMPENSATED, sum.type, sum, errors, NEVER)
                                       : sum;
}

static Operand lower_count(Lowering *l, const Call *call)
{
    if (!call->node->body)
        return size_of(l, call->self);

    Operand count = copy_of(l, integer(l, 0));
    Walk walk;

    walk_begin(l, &walk, call->self);
    Statement *branch = begin(l, DO_IF, walk_yield(l, &walk, call->node->body, BLOCK_FOR_TRUTH));
    copy(l, &count, operate(l, OP_STEP, count, integer(l, 1)));
    end(l, branch);
    return walk_end(l, &walk, call->used, count);
}

/* any? and all?. The variant is the answer that ends the search. */
static Operand lower_search(Lowering *l, const Call *call)
{
    const bool decisive = call->builtin->variant;
    Operand answer = copy_of(l, flag(l, !decisive));
    Walk walk;

    walk_begin(l, &walk, call->self);
    const Operand holds = truth_of(l, walk_yield(l, &walk, call->node->body, BLOCK_FOR_TRUTH));
    Statement *branch = begin(l, DO_IF, decisive ? holds : operate_on(l, OP_NOT, holds));
    copy(l, &answer, flag(l, decisive));
    target_exit(l, &walk.done);
    end(l, branch);
    return walk_end(l, &walk, call->used, answer);
}

static bool is_orderable(Lowering *l, Operand key, const char *method)
{
    if (!is_number(key.type.kind) && !is_never(key))
        complain(
            l, "%s compares numbers, and is given %s; use min_by or max_by with a block that gives a number",
            method, phrase_of(l, key));
    return is_number(key.type.kind);
}

/* Ties go to the first. */
static Operand improves_on(Lowering *l, const char *method, Operand key, Operand best)
{
    return g_str_has_prefix(method, "max") ? is_less(l, best, key) : is_less(l, key, best);
}

static Operand lower_extreme(Lowering *l, const Call *call)
{
    const char *method = call->builtin->name;
    Walk walk;

    check(l, is_equal(l, size_of(l, call->self), integer(l, 0)),
          pool_text(l->pool, "%s of nothing: it is empty", method), NEVER, NEVER);
    if (call->self.type.kind == TYPE_RANGE && !call->node->body)
        return copy_of(l, g_str_equal(method, "max") ? range_last(call->self) : range_first(call->self));

    Operand best_key = accumulator(l);
    Operand best = accumulator(l);
    walk_begin(l, &walk, call->self);
    const Operand key = walk_yield(l, &walk, call->node->body, BLOCK_FOR_VALUE);
    if (is_orderable(l, key, method)) {
        best_key.type = key.type;
        check_ordered(l, key, key, method);

        /* The least key is continuous, but the member that has it is not. */
        const Operand rival = call->node->body ? shifted(l, key, best_key) : key;
        const Operand is_first = is_equal(l, walk.index, integer(l, 0));
        Statement *branch =
            begin(l, DO_IF, operate(l, OP_EITHER, is_first, improves_on(l, method, rival, best_key)));
        accumulate(l, &best_key, key);
        accumulate(l, &best, walk.member);
        end(l, branch);
    }
    return walk_end(l, &walk, call->used, best);
}

Operand lower_extreme_of_list(Lowering *l, const Node *node)
{
    const Node *list = node->subject;
    Operand *values = lower_items(l, list, 0);

    widen_together(l, values, list->count);

    Operand best = values[0];
    for (size_t i = 0; i < list->count; i++) {
        l->place = list->items[i]->place;
        if (!is_orderable(l, values[i], node->name))
            return NEVER;
        l->place = node->place;
        if (i > 0 || list->count == 1) {
            check_ordered(l, best, values[i], node->name);
            best = either_of(l, improves_on(l, node->name, values[i], best), values[i], best);
        }
    }
    return best;
}

const Builtin iterator_builtins[] = {
    {ON_INTEGER, "times", 0, 0, TAKES_BLOCK, lower_times, 0},
    {ON_COLLECTION | ON_HASH, "each", 0, 0, NEEDS_BLOCK, lower_each, 0},
    {ON_COLLECTION, "each_with_index", 0, 0, TAKES_BLOCK, lower_each_with_index, 0},
    {ON_COLLECTION, "each_with_object", 1, 1, NEEDS_BLOCK, lower_each_with_object, 0},
    {ON_COLLECTION, "inject", 0, 1, NEEDS_BLOCK, lower_inject, 0},
    {ON_COLLECTION, "reduce", 0, 1, NEEDS_BLOCK, lower_inject, 0},
    {ON_COLLECTION | ON_HASH, "sum", 0, 0, TAKES_BLOCK, lower_sum, 0},
    {ON_COLLECTION | ON_HASH, "count", 0, 0, TAKES_BLOCK, lower_count, 0},
    {ON_COLLECTION | ON_HASH, "any?", 0, 0, NEEDS_BLOCK, lower_search, true},
    {ON_COLLECTION | ON_HASH, "all?", 0, 0, NEEDS_BLOCK, lower_search, false},
    {ON_COLLECTION, "min", 0, 0, 0, lower_extreme, 0},
    {ON_COLLECTION, "max", 0, 0, 0, lower_extreme, 0},
    {ON_COLLECTION, "min_by", 0, 0, NEEDS_BLOCK, lower_extreme, 0},
    {ON_COLLECTION, "max_by", 0, 0, NEEDS_BLOCK, lower_extreme, 0},
    {0},
};
