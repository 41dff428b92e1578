/* Sends each node to what lowers its kind, and keeps the expanded program within its limits. */
#include "jobs/lib/compiler/compile/lowering.h"

enum {
    MAX_SECTION_NODES = 200000,
    MAX_PROGRAM_NODES = 500000,
    MAX_DEPTH = 2000
};

Operand held(Lowering *l, Operand operand, const Node *later)
{
    if (!operand.is_variable || !later || !later->assigns)
        return operand;

    const Operand kept = copy_of(l, operand);
    operand.slot = kept.slot;
    operand.last = kept.last;
    operand.is_variable = false;
    return operand;
}

Operand *lower_items(Lowering *l, const Node *node, size_t first)
{
    Operand *operands = POOL_NEW(l->pool, Operand, node->count + 1);

    for (size_t i = first; i < node->count; i++)
        operands[i] = held(l, lower(l, node->items[i], true), node);
    return operands;
}

static Operand lower_sequence(Lowering *l, const Node *node, bool used)
{
    if (node->count == 0)
        return nil(l);
    for (size_t i = 0; i + 1 < node->count; i++)
        lower(l, node->items[i], false);
    return lower_perhaps(l, node->items[node->count - 1], used);
}

/* All that runs of a class's definition is the setting of its constants. */
static Operand lower_class(Lowering *l, const Node *node)
{
    l->frame->scope = g_hash_table_lookup(l->definitions->classes, node->name);
    lower(l, node->body, false);
    l->frame->scope = NULL;
    return NEVER;
}

static Operand lower_self(Lowering *l)
{
    if (!l->frame->method || !l->frame->method->owner)
        return complain(l, "there is no self outside the methods of a class; pass the object as an argument");
    return l->frame->self;
}

static Operand lower_leaf(Lowering *l, const Node *node)
{
    switch (node->kind) {
    case NODE_REFUSED:
        return NEVER;
    case NODE_FLAG:
        return flag(l, node->integer);
    case NODE_INTEGER:
        return constant(l, (Type){TYPE_INTEGER, .wholes = node->integer ? ANY_WHOLE : ONLY_ZERO},
                        integer_value(node->integer));
    case NODE_FLOAT:
        return real(l, node->real);
    case NODE_SYMBOL:
        return constant(l, type_of(TYPE_SYMBOL), integer_value(symbol_number(&l->code->symbols, node->name)));
    case NODE_TEXT:
        return complain(l, "text can go only to puts and raise; use a :symbol as a value");
    case NODE_SELF:
        return lower_self(l);
    case NODE_LOCAL:
        return lower_local(l, node);
    case NODE_FIELD:
        return lower_field(l, node);
    case NODE_CONSTANT:
        return lower_constant(l, node);
    default:
        return nil(l);
    }
}

static Operand lower_node(Lowering *l, const Node *node, bool used)
{
    switch (node->kind) {
    case NODE_ARRAY:
        return parts_wanted_of(l, node) ? lower_parts(l, node, parts_wanted_of(l, node))
                                        : lower_array(l, node);
    case NODE_HASH:
        return lower_hash(l, node);
    case NODE_RANGE:
        return lower_range(l, node);
    case NODE_ASSIGN:
        return lower_assignment(l, node, used);
    case NODE_MULTIPLE:
        return lower_multiple_assignment(l, node);
    case NODE_AND:
    case NODE_OR:
        return lower_logic(l, node, used);
    case NODE_NOT:
        return operate_on(l, OP_NOT, lower_condition(l, node->subject));
    case NODE_IF:
        return lower_if(l, node, used);
    case NODE_CASE:
        return lower_case(l, node, used);
    case NODE_WHILE:
        return lower_while(l, node);
    case NODE_FOR:
        return lower_for(l, node, used);
    case NODE_BREAK:
    case NODE_NEXT:
    case NODE_RETURN:
        return lower_jump(l, node);
    case NODE_SEQUENCE:
        return lower_sequence(l, node, used);
    case NODE_CALL:
        return lower_call(l, node, used);
    case NODE_SUPER:
        return lower_super(l, node, used);
    case NODE_CLASS:
        return lower_class(l, node);
    default:
        return lower_leaf(l, node);
    }
}

static bool within_limits(Lowering *l)
{
    const bool section_is_full = l->parallel && ++l->parallel->nodes > MAX_SECTION_NODES;

    if (++l->nodes <= MAX_PROGRAM_NODES && !section_is_full && l->depth <= MAX_DEPTH)
        return true;
    l->refusal_count = 0;
    l->gave_up = true;
    if (l->depth > MAX_DEPTH)
        complain(l, "with its calls expanded, the program nests more than %d deep; call less deeply",
                 MAX_DEPTH);
    else
        complain(l, "with its calls expanded, %s has more than %d nodes; replace repeated calls with a loop",
                 section_is_full ? "this parallel section" : "the program",
                 section_is_full ? MAX_SECTION_NODES : MAX_PROGRAM_NODES);
    return false;
}

Operand lower_perhaps(Lowering *l, const Node *node, bool used)
{
    const Place outer = l->place;

    l->place = node->place;
    l->depth++;
    if (l->parallel)
        g_hash_table_add(l->parallel->reached, (Node *)node);

    const Operand result = !l->gave_up && within_limits(l) ? lower_node(l, node, used) : NEVER;
    l->depth--;
    l->place = outer;
    return result;
}

Operand required(Lowering *l, Operand value)
{
    if (value.absent)
        check(l, (Operand){.slot = value.absent}, value.absence, NEVER, NEVER);
    value.absent = NO_SLOT;
    return value;
}

Operand lower(Lowering *l, const Node *node, bool used)
{
    const Place outer = l->place;
    Operand value = lower_perhaps(l, node, used);

    value.absent = used ? value.absent : NO_SLOT;
    l->place = node->place;
    value = required(l, value);
    l->place = outer;
    return value;
}
