/* `payoff`, the methods of its path, and its `above`. */
#include "jobs/lib/compiler/compile/builtins/builtins.h"

/* The block that is being written. */
struct PayoffDraft {
    Operand paid;
    Statement **opening; /* the end of the statements that come before the block's own */
    int64_t steps;
};

static Operand path_value(Lowering *l, PathValue value, Operand a, Operand b)
{
    Statement *statement = append(l, DO_PATH, a, b);

    statement->path_value = value;
    return yielding(l, statement, type_of(value >= PATH_DATES ? TYPE_INTEGER : TYPE_FLOAT));
}

/* Unlike an array's, it does not count from the end: the date before the first is a mistake. */
static bool check_index(Lowering *l, Operand index, PathValue count)
{
    if (!require_kind(l, index, TYPE_INTEGER, count == PATH_DATES ? "a date" : "an asset"))
        return false;

    const Operand size = path_value(l, count, NEVER, NEVER);
    check(l, operate(l, OP_EITHER, is_less(l, index, integer(l, 0)), operate(l, OP_OUTSIDE, index, size)),
          count == PATH_DATES ? "date $a outside 0...$b" : "asset $a outside 0...$b", index, size);
    return true;
}

/* The variant is the PathValue. */
static Operand lower_reading(Lowering *l, const Call *call)
{
    const Operand date = call->count > 0 ? call->arguments[0] : NEVER;
    const Operand asset = call->count > 1 ? call->arguments[1] : NEVER;

    if ((call->count > 0 && !check_index(l, date, PATH_DATES)) ||
        (call->count > 1 && !check_index(l, asset, PATH_ASSETS)))
        return NEVER;
    return path_value(l, call->builtin->variant, date, asset);
}

static Operand lower_pay(Lowering *l, const Call *call)
{
    const Operand date = call->arguments[0];
    const Operand amount = as_real(l, call->arguments[1]);
    Operand *paid = &l->parallel->payoff->paid;

    if (!check_index(l, date, PATH_DATES) || !require_kind(l, amount, TYPE_FLOAT, "a payment"))
        return NEVER;

    const Operand excess = operate(l, OP_REAL_SUBTRACT, amount, amount);
    check(l, operate(l, OP_UNORDERED, excess, excess), "the payment is $a, which is not finite", amount,
          NEVER);

    const Operand worth = operate(l, OP_REAL_MULTIPLY, amount, path_value(l, PATH_DISCOUNT, date, NEVER));
    copy(l, paid, operate(l, OP_REAL_ADD, *paid, worth));
    return nil(l);
}

/* A variable that each path sets before the block begins. */
static Operand opening_variable(Lowering *l, PayoffDraft *draft, Operand value)
{
    Statement **tail = l->tail;

    l->tail = draft->opening;
    const Operand variable = copy_of(l, value);
    draft->opening = l->tail;
    l->tail = tail;
    return variable;
}

/* Each path counts its own turns at a step, since every turn has a width of its own. */
Operand lower_payoff_step(Lowering *l, Operand x, Operand level)
{
    PayoffDraft *draft = l->parallel->payoff;
    Operand turn = opening_variable(l, draft, integer(l, 0));
    const Operand steepness = path_value(l, PATH_STEEPNESS, turn, integer(l, draft->steps++));

    copy(l, &turn, operate(l, OP_STEP, turn, integer(l, 1)));
    return operate_on_three(l, OP_SHARP_ABOVE, type_of(TYPE_FLOAT), x, level, steepness);
}

/* The path has a class of its own, with no fields, so that methods can be given it. */
static Operand path_object(Lowering *l)
{
    if (!l->path && l->code->classes->len > MAX_CLASSES)
        return complain(l, "a payoff script may have %d classes; merge some", MAX_CLASSES - 1);
    if (!l->path) {
        l->path = POOL_NEW(l->code->lasting, Class, 1);
        *l->path = (Class){.name = "the path",
                           .id = (int)l->code->classes->len,
                           .ancestors = g_ptr_array_new(),
                           .fields = g_ptr_array_new(),
                           .methods = g_hash_table_new(g_str_hash, g_str_equal)};
        g_ptr_array_add(l->code->classes, l->path);
    }
    return constant(l, object_type(CLASS_BIT(l->path->id)), object_value(l->path->id, 0));
}

static void lower_body(Lowering *l, const Node *node, Section *section)
{
    const Operand path = path_object(l);
    PayoffDraft draft = {.opening = &section->body};
    Statement *rest = NULL;

    l->parallel->payoff = &draft;
    l->tail = &rest;
    section->own_slots = (int)l->code->slots->len;
    section->element = temporary(l, type_of(TYPE_INTEGER)).slot;
    draft.paid = opening_variable(l, &draft, real(l, 0));
    lower_block(l, node->body, &path, 1, BLOCK_FOR_EFFECT, NULL);
    *draft.opening = rest;
    section->value = draft.paid.slot;
    section->end_slots = (int)l->code->slots->len;
    l->parallel->payoff = NULL;
}

static Operand lower_payoff(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    Statement **tail = l->tail;

    if (!l->options.is_payoff)
        return complain(l, "payoff belongs in an instrument of a basket job; in a program use pmean");
    if (l->frame->method)
        return complain(l, "payoff belongs at the top level of its script; move it out of this method");

    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    Section *section = POOL_NEW(l->pool, Section, 1);
    Parallel parallel = {cell_for(l, node, 0), node->name, l->frame, node->body->blocks, .reached = reached};

    *section = (Section){
        .kind = SECTION_MEAN, .is_payoff = true, .name = node->name, .site = {node->place, l->frame->caller}};
    l->parallel = &parallel;
    lower_body(l, node, section);
    l->parallel = NULL;
    l->tail = tail;
    l->place = node->place;

    Statement *run = append(l, DO_SECTION, NEVER, NEVER);
    run->section = section;
    section->error = yielding(l, run, type_of(TYPE_FLOAT)).slot;
    return nil(l);
}

unsigned receiver_bit(const Lowering *l, Operand receiver)
{
    const bool is_path = l->path && l->parallel && receiver.type.kind == TYPE_OBJECT &&
                         receiver.type.classes == CLASS_BIT(l->path->id);

    return is_path ? ON_PATH : ON(receiver.type.kind);
}

const Builtin payoff_builtins[] = {
    {ON_NOTHING, "payoff", 0, 0, NEEDS_BLOCK | SEQUENTIAL | READS_NODES | OVERRIDABLE, lower_payoff, 0},
    {ON_PATH, "dates", 0, 0, 0, lower_reading, PATH_DATES},
    {ON_PATH, "assets", 0, 0, 0, lower_reading, PATH_ASSETS},
    {ON_PATH, "time", 1, 1, 0, lower_reading, PATH_TIME},
    {ON_PATH, "spot", 2, 2, 0, lower_reading, PATH_SPOT},
    {ON_PATH, "pay", 2, 2, 0, lower_pay, 0},
    {0},
};
