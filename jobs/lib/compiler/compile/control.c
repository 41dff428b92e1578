/* Conditions, loops, jumps and blocks. */
#include "jobs/lib/compiler/compile/lowering.h"

static const char conditional[] = "the value of this conditional";

Operand truth_of(Lowering *l, Operand value)
{
    if (value.absent) {
        const Operand is_there = operate_on(l, OP_NOT, (Operand){.slot = value.absent});

        return value.type.kind == TYPE_FLAG ? operate(l, OP_BOTH, is_there, value) : is_there;
    }
    /* An optional Boolean is 0 or 1 as in a cell, and never a mask of lanes. */
    if (value.type.kind == TYPE_OPTIONAL)
        return value.type.present == TYPE_FLAG
                   ? operate(l, OP_EQUAL, value, integer(l, 1))
                   : operate_on(l, OP_NOT, operate(l, OP_EQUAL, value, integer(l, BLANK)));
    if (value.type.kind == TYPE_FLAG)
        return value;
    if (value.type.kind == TYPE_OBJECT)
        return operate_on(l, OP_NOT, operate(l, OP_EQUAL, value, nil(l)));
    if (!is_never(value))
        complain(
            l,
            "a condition must be a Boolean or an object, and this is %s, which Ruby takes as always true; "
            "compare it, as in x != 0",
            phrase_of(l, value));
    return copy_of(l, flag(l, false));
}

/* Begins the part of `a && b` or `a || b` that runs only when the left side does not decide. */
static Statement *begin_right_side(Lowering *l, const Node *node, Operand left)
{
    Statement *branch = begin(l, DO_IF, left);

    if (node->kind == NODE_OR)
        begin_else(l, branch);
    return branch;
}

static Operand condition_of(Lowering *l, const Node *node)
{
    if (node->kind == NODE_SEQUENCE && node->count > 0) {
        for (size_t i = 0; i + 1 < node->count; i++)
            lower(l, node->items[i], false);
        return lower_condition(l, node->items[node->count - 1]);
    }
    if (node->kind != NODE_AND && node->kind != NODE_OR)
        return truth_of(l, lower_perhaps(l, node, true));

    const Operand left = lower_condition(l, node->subject);
    Operand result = copy_of(l, left);
    Statement *branch = begin_right_side(l, node, left);
    copy(l, &result, lower_condition(l, node->body));
    end(l, branch);
    return result;
}

Operand lower_condition(Lowering *l, const Node *node)
{
    const Place outer = l->place;

    l->place = node->place;
    l->depth++;
    const Operand result = condition_of(l, node);
    l->depth--;
    l->place = outer;
    return result;
}

static Operand lower_boolean(Lowering *l, const Node *logic, const Node *side)
{
    const Operand value = lower(l, side, true);

    if (value.type.kind != TYPE_FLAG && !is_never(value))
        complain(
            l, "outside a condition `%s` takes Booleans, and one side is %s; compare it, or write c ? a : b",
            logic->name, phrase_of(l, value));
    return truth_of(l, value);
}

/* The value once it is known not to be nil. */
static Operand without_nil(Lowering *l, Operand value)
{
    value.absent = NO_SLOT;
    value.type.classes &= ~NIL_CLASS;
    if (value.type.kind == TYPE_OBJECT && !value.type.classes)
        return NEVER;
    if (value.type.kind != TYPE_OPTIONAL)
        return value;
    if (l->parallel)
        return complain(l, "this is %s, and inside %s only an object may be nil; give a value in every case",
                        phrase_of(l, value), l->parallel->name);
    value.type = (Type){value.type.present, .wholes = value.type.wholes};
    return copy_of(l, value);
}

Statement *begin_unless_true(Lowering *l, Operand value, Result *result)
{
    const TypeKind kind = value.type.kind;
    const bool may_be_false =
        value.absent || kind == TYPE_FLAG || kind == TYPE_OBJECT || kind == TYPE_OPTIONAL;
    Statement *branch = begin(l, DO_IF, may_be_false ? truth_of(l, value) : copy_of(l, flag(l, true)));

    result_give(l, result, without_nil(l, value));
    begin_else(l, branch);
    return branch;
}

static Operand lower_either(Lowering *l, const Node *node)
{
    Result result = result_new(l, true, "the value of `||`");
    Statement *branch = begin_unless_true(l, lower_perhaps(l, node->subject, true), &result);

    lower_arm(l, node->body, &result);
    end(l, branch);
    return result_take(l, &result);
}

Operand lower_logic(Lowering *l, const Node *node, bool used)
{
    if (used && node->kind == NODE_OR)
        return lower_either(l, node);

    const Operand left = used ? lower_boolean(l, node, node->subject) : lower_condition(l, node->subject);
    Operand result = copy_of(l, left);
    Statement *branch = begin_right_side(l, node, left);

    if (used)
        copy(l, &result, lower_boolean(l, node, node->body));
    else
        lower(l, node->body, false);
    end(l, branch);
    return result;
}

void lower_arm(Lowering *l, const Node *arm, Result *result)
{
    const Operand value = lower(l, arm, result->used);
    const Place outer = l->place;

    if (arm->kind != NODE_NIL)
        l->place =
            arm->kind == NODE_SEQUENCE && arm->count > 0 ? arm->items[arm->count - 1]->place : arm->place;
    result_give(l, result, value);
    l->place = outer;
}

Operand lower_if(Lowering *l, const Node *node, bool used)
{
    Result result = result_new(l, used, conditional);
    Statement *branch = begin(l, DO_IF, lower_condition(l, node->subject));

    lower_arm(l, node->body, &result);
    begin_else(l, branch);
    lower_arm(l, node->otherwise, &result);
    end(l, branch);
    return result_take(l, &result);
}

static Operand matches(Lowering *l, Operand subject, const Node *choice)
{
    const Operand value = lower(l, choice, true);
    const Place outer = l->place;

    l->place = choice->place;
    if (!is_number(value.type.kind) && value.type.kind != TYPE_SYMBOL && !is_never(value))
        complain(l, "`when` takes numbers and Symbols, and this is %s; use `if` and `elsif`",
                 phrase_of(l, value));

    mark_fixed(l, value, subject);

    const Operand result = truth_of(l, is_equal(l, value, subject));
    l->place = outer;
    return result;
}

static void lower_when(Lowering *l, const Node *node, Operand subject, Result *result)
{
    if (node->kind != NODE_WHEN) {
        lower_arm(l, node, result);
        return;
    }

    Operand found = copy_of(l, matches(l, subject, node->items[0]));
    for (size_t i = 1; i < node->count; i++) {
        Statement *unless_found = begin(l, DO_IF, operate_on(l, OP_NOT, found));
        copy(l, &found, matches(l, subject, node->items[i]));
        end(l, unless_found);
    }

    Statement *branch = begin(l, DO_IF, found);
    l->depth++;
    lower_arm(l, node->body, result);
    begin_else(l, branch);
    lower_when(l, node->otherwise, subject, result);
    l->depth--;
    end(l, branch);
}

Operand lower_case(Lowering *l, const Node *node, bool used)
{
    Result result = result_new(l, used, conditional);

    lower_when(l, node->body, held(l, lower(l, node->subject, true), node->body), &result);
    return result_take(l, &result);
}

Operand lower_while(Lowering *l, const Node *node)
{
    Frame *frame = l->frame;
    Target *outer_breaks = frame->breaks;
    Target *outer_nexts = frame->nexts;
    Target done;
    Target turn;

    target_begin(l, &done, false, NULL);
    Statement *loop = begin(l, DO_LOOP, NEVER);
    frame->breaks = &done;
    frame->nexts = NULL;
    target_exit_if(l, &done, operate_on(l, OP_NOT, lower_condition(l, node->subject)));
    append(l, DO_TURN, NEVER, NEVER);

    target_begin(l, &turn, false, NULL);
    frame->nexts = &turn;
    lower(l, node->body, false);
    target_end(l, &turn);

    frame->breaks = outer_breaks;
    frame->nexts = outer_nexts;
    end(l, loop);

    /* A `while true` with no `break` never gives its nil, so a method may end in one that returns a number.
     */
    const Operand value = target_end(l, &done);
    return done.taken ? value : NEVER;
}

static Operand refuse_jump(Lowering *l, const Node *node)
{
    if (l->parallel && l->parallel->frame == l->frame)
        return complain(l, "`%s` cannot leave %s, whose elements run side by side; write `next`", node->name,
                        l->parallel->name);
    return complain(l, "`%s` has no loop or block to act on here; use `return` or `if`", node->name);
}

Operand lower_jump(Lowering *l, const Node *node)
{
    const Frame *frame = l->frame;
    Target *target = node->kind == NODE_RETURN  ? frame->returns
                     : node->kind == NODE_BREAK ? frame->breaks
                                                : frame->nexts;

    if (!target)
        return refuse_jump(l, node);
    if (target->wants_truth)
        result_give(l, &target->result, node->subject ? lower_condition(l, node->subject) : flag(l, false));
    else if (node->kind != NODE_BREAK)
        result_give(l, &target->result,
                    node->subject ? lower(l, node->subject, target->result.used) : nil(l));
    target->broken |= node->kind == NODE_BREAK;
    target_exit(l, target);
    return NEVER;
}

Operand lower_block(Lowering *l, const Node *block, const Operand *arguments, size_t count, BlockUse use,
                    Target *breaks)
{
    Frame *frame = l->frame;
    Target *outer_breaks = frame->breaks;
    Target *outer_nexts = frame->nexts;
    Target turn;

    if (count == 1 && block->count > 1 && (arguments[0].type.kind == TYPE_ARRAY || is_never(arguments[0]))) {
        arguments = take_apart(l, arguments[0], block->count);
        count = block->count;
    }
    if (block->count > count)
        return complain(l, "this block is given %zu value(s) but has %zu parameters; remove the rest", count,
                        block->count);
    if (block->name && count > 1 && !arguments[0].is_element)
        return complain(l, "&:%s cannot take the two values that this block is given; write the block out",
                        block->name);
    for (size_t i = 0; i < block->count; i++)
        bind_parameter(l, block->items[i], arguments[i]);

    target_begin(l, &turn, use != BLOCK_FOR_EFFECT, "the value of this block");
    turn.wants_truth = use == BLOCK_FOR_TRUTH;
    frame->breaks = breaks;
    frame->nexts = &turn;
    if (turn.wants_truth)
        result_give(l, &turn.result, lower_condition(l, block->body));
    else
        lower_arm(l, block->body, &turn.result);
    frame->breaks = outer_breaks;
    frame->nexts = outer_nexts;
    return target_end(l, &turn);
}
