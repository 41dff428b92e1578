/* Iterators, each lowered to a counted loop around its block. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"

/* A loop over an array or a range that is being written. */
typedef struct Walk {
    Target done;
    Statement *loop;
    Operand index;
    Operand member;
} Walk;

static void walk_begin(Lowering *l, Walk *walk, Operand collection)
{
    const bool is_range = collection.type.kind == TYPE_RANGE;
    /* Sequential code may grow an array as it walks it, and Ruby then walks on. */
    const bool may_grow = !is_range && !l->parallel;
    Operand span = is_range || may_grow ? NEVER : span_of(l, collection);
    Operand size = is_range ? size_of(l, collection) : may_grow ? NEVER : operate_on(l, OP_SPAN_SIZE, span);

    target_begin(l, &walk->done, false, NULL);
    walk->index = copy_of(l, integer(l, 0));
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

/* Gives the iterator's result, which a `break` would turn into nil. */
static Operand walk_end(Lowering *l, Walk *walk, bool used, Operand result)
{
    copy(l, &walk->index, operate(l, OP_STEP, walk->index, integer(l, 1)));
    end(l, walk->loop);
    target_end(l, &walk->done);
    if (used && walk->done.broken)
        return complain(
            l, "the value of this loop is used, but `break` would make it nil; keep the result in a local");
    return result;
}

/* What the call's block gives for the present member; the member itself when there is no block. */
static Operand walk_yield(Lowering *l, Walk *walk, const Node *block, BlockUse use)
{
    return block ? lower_block(l, block, &walk->member, 1, use, &walk->done) : walk->member;
}

/* A slot that holds zero until the loop gives it a value, and with it a type. */
static Operand accumulator(Lowering *l)
{
    return copy_of(l, NEVER);
}

static void accumulate(Lowering *l, Operand *accumulator, Operand value)
{
    copy(l, accumulator, value);
    accumulator->type = value.type;
}

static Operand each_of(Lowering *l, const Node *block, Operand collection, size_t arguments, bool used,
                       Operand result)
{
    Walk walk;

    walk_begin(l, &walk, collection);
    lower_block(l, block, (Operand[]){walk.member, walk.index}, arguments, BLOCK_FOR_EFFECT, &walk.done);
    return walk_end(l, &walk, used, result);
}

/* The variant is how many values the block is given. */
static Operand lower_each(Lowering *l, const Call *call)
{
    return each_of(l, call->node->body, call->self, call->builtin->variant, call->used, call->self);
}

static Operand lower_times(Lowering *l, const Call *call)
{
    return each_of(l, call->node->body, range_below(l, call->self), 1, call->used, call->self);
}

Operand lower_for(Lowering *l, const Node *node, bool used)
{
    const Operand range = held(l, lower(l, node->subject, true), node);

    if (range.type.kind == TYPE_ARRAY)
        return complain(l, "`for` takes a Range, and this is an Array; use each");
    if (!require_kind(l, range, TYPE_RANGE, "what `for` walks"))
        return NEVER;
    return each_of(l, node->body, range, 1, used, range);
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
    return sum.type.kind == TYPE_FLOAT ? operate(l, OP_COMPENSATED, sum, errors) : sum;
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
        complain(l, "%s compares numbers, and is given %s; use min_by with a block that gives a number",
                 method, phrase_of(l, key));
    return is_number(key.type.kind);
}

/* Ties go to the first. */
static Operand improves_on(Lowering *l, const char *method, Operand key, Operand best)
{
    return g_str_equal(method, "max") ? is_less(l, best, key) : is_less(l, key, best);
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
    const Operand *values = lower_items(l, list, 0);
    Operand best = values[0];

    for (size_t i = 0; i < list->count; i++) {
        l->place = list->items[i]->place;
        if (!admit(l, cell_for(l, list, 0), values[i].type, "an item of this array") ||
            !is_orderable(l, values[i], node->name))
            return NEVER;
        l->place = node->place;
        if (i > 0 || list->count == 1) {
            check_ordered(l, best, values[i], node->name);
            best = either_of(l, improves_on(l, node->name, values[i], best), values[i], best);
        }
    }
    return best;
}

Operand map_over(Lowering *l, const Call *call, Operand collection)
{
    const Operand results = empty_array(l, call->node, 0);
    Walk walk;

    walk_begin(l, &walk, collection);
    push(l, results, walk_yield(l, &walk, call->node->body, BLOCK_FOR_VALUE));
    return walk_end(l, &walk, call->used, results);
}

void push_all(Lowering *l, Operand array, Operand collection)
{
    Walk walk;

    walk_begin(l, &walk, collection);
    push(l, array, walk.member);
    walk_end(l, &walk, false, NEVER);
}

static Operand lower_map(Lowering *l, const Call *call)
{
    return map_over(l, call, call->self);
}

static Operand lower_shuffle(Lowering *l, const Call *call)
{
    const Operand results = map_over(l, call, call->self);

    append(l, DO_SHUFFLE, results, NEVER);
    return results;
}

static Operand lower_select(Lowering *l, const Call *call)
{
    const Operand results = empty_array(l, call->node, 0);
    Walk walk;

    walk_begin(l, &walk, call->self);
    Statement *branch = begin(l, DO_IF, walk_yield(l, &walk, call->node->body, BLOCK_FOR_TRUTH));
    push(l, results, walk.member);
    end(l, branch);
    return walk_end(l, &walk, call->used, results);
}

static Operand lower_sort_by(Lowering *l, const Call *call)
{
    const Operand results = empty_array(l, call->node, 0);
    const Operand keys = empty_array(l, call->node, 1);
    Walk walk;

    walk_begin(l, &walk, call->self);
    const Operand key = walk_yield(l, &walk, call->node->body, BLOCK_FOR_VALUE);
    if (!is_number(key.type.kind) && key.type.kind != TYPE_SYMBOL && !is_never(key))
        complain(l, "sort_by orders numbers and Symbols, and its block gives %s; give one of those",
                 phrase_of(l, key));
    check_ordered(l, key, key, "sort_by");
    mark_fixed(l, key, integer(l, 0));
    push(l, keys, key);
    push(l, results, walk.member);

    const Operand sorted = walk_end(l, &walk, call->used, results);
    append(l, DO_SORT, results, keys);
    return sorted;
}

const Builtin iterator_builtins[] = {
    {ON_INTEGER, "times", 0, 0, NEEDS_BLOCK, lower_times, 0},
    {ON_COLLECTION, "each", 0, 0, NEEDS_BLOCK, lower_each, 1},
    {ON_COLLECTION, "each_with_index", 0, 0, NEEDS_BLOCK, lower_each, 2},
    {ON_COLLECTION, "sum", 0, 0, TAKES_BLOCK, lower_sum, 0},
    {ON_COLLECTION, "count", 0, 0, TAKES_BLOCK, lower_count, 0},
    {ON_COLLECTION, "any?", 0, 0, NEEDS_BLOCK, lower_search, true},
    {ON_COLLECTION, "all?", 0, 0, NEEDS_BLOCK, lower_search, false},
    {ON_COLLECTION, "min", 0, 0, 0, lower_extreme, 0},
    {ON_COLLECTION, "max", 0, 0, 0, lower_extreme, 0},
    {ON_COLLECTION, "min_by", 0, 0, NEEDS_BLOCK, lower_extreme, 0},
    {ON_COLLECTION, "map", 0, 0, NEEDS_BLOCK | SEQUENTIAL, lower_map, 0},
    {ON_COLLECTION, "select", 0, 0, NEEDS_BLOCK | SEQUENTIAL, lower_select, 0},
    {ON_COLLECTION, "sort_by", 0, 0, NEEDS_BLOCK | SEQUENTIAL, lower_sort_by, 0},
    {ON_COLLECTION, "shuffle", 0, 0, SEQUENTIAL, lower_shuffle, 0},
    {0},
};
