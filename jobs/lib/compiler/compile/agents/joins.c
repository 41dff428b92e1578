/* pjoin, as three sections: one makes a hash table of the right side's keys, one selects the elements of the
 * left that are found there, and a peach visits those. */
#include "jobs/lib/compiler/compile/agents/agents.h"
#include "kernels/program/launch.h"

enum {
    INDEX_TAG = 2,
    SELECTION_TAG = 4
};

typedef struct Join {
    Operand right;
    Operand index; /* the right side's keys and then the table, as kernels/program/agents.cl makes it */
    Type key;
} Join;

static Operand key_of(Lowering *l, Draft *draft)
{
    const Node *name = draft->node->items[1];

    enter_stage(l, draft->node);
    l->parallel->may_draw = false;

    const Operand key = call_named(l, name, name->name, draft->element, NULL, 0);
    if (key.type.kind != TYPE_INTEGER && key.type.kind != TYPE_SYMBOL && !is_never(key))
        return complain(l,
                        "the key of pjoin is an Integer or a Symbol, and %s gives %s; join on one of those",
                        name->name, phrase_of(l, key));
    return key;
}

/* The position on the right of the element's key, or -1. */
static Operand find_partner(Lowering *l, Draft *draft)
{
    const Join *join = draft->context;
    const Operand key = key_of(l, draft);
    const Operand keys = parts_of(l, join->index);
    const Operand count = size_of(l, join->right);
    const Operand mask = minus(l, minus(l, size_of(l, join->index), count), integer(l, 1));
    const Operand mixed = operate(l, OP_MULTIPLY, key, integer(l, KEY_MIXER));
    Operand place = copy_of(l, operate(l, OP_SHIFT_RIGHT, mixed, integer(l, 32)));
    Operand partner = copy_of(l, integer(l, -1));
    Target found;

    if (!is_never(key) && join->key.kind != TYPE_NEVER && key.type.kind != join->key.kind)
        complain(l, "the key of pjoin is %s on the left and %s on the right; give both one type",
                 phrase_of(l, key), type_phrase(l->pool, join->key));
    target_begin(l, &found, false, NULL);

    Statement *loop = begin(l, DO_LOOP, NEVER);
    const Operand entry =
        cell_at(l, plus(l, keys, count), operate(l, OP_AND, place, mask), type_of(TYPE_INTEGER));
    copy(l, &partner, minus(l, entry, integer(l, 1)));
    target_exit_if(l, &found, is_less(l, partner, integer(l, 0)));
    target_exit_if(l, &found, operate(l, OP_EQUAL, cell_at(l, keys, partner, type_of(TYPE_INTEGER)), key));
    copy(l, &place, plus(l, place, integer(l, 1)));
    end(l, loop);
    target_end(l, &found);
    return partner;
}

static Operand lower_has_partner(Lowering *l, Draft *draft)
{
    return either_of(l, is_less(l, find_partner(l, draft), integer(l, 0)), integer(l, 0), integer(l, 1));
}

static Operand lower_pair(Lowering *l, Draft *draft)
{
    const Join *join = draft->context;
    const Operand partner = find_partner(l, draft);
    Operand pair[] = {draft->element, item_at(l, join->right, span_of(l, join->right), partner)};

    pair[0].is_element = true;
    draft->section->second = temporary(l, type_of(TYPE_INTEGER)).slot;
    enter_stage(l, draft->node);
    lower_block(l, draft->node->body, pair, 2, BLOCK_FOR_EFFECT, NULL);
    return NEVER;
}

static bool holds_objects(Lowering *l, Operand side)
{
    const TypeKind kind = side.type.kind == TYPE_ARRAY ? item_type(side.type).kind : side.type.kind;

    if (kind != TYPE_NEVER && (side.type.kind != TYPE_ARRAY || kind != TYPE_OBJECT))
        complain(l, "pjoin joins two arrays of objects, and one side is %s; give it those",
                 phrase_of(l, side));
    return side.type.kind == TYPE_ARRAY && (kind == TYPE_OBJECT || kind == TYPE_NEVER);
}

static Operand lower_pjoin(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    const Operand left = section_source(l, node);
    Join join = {.right = held(l, lower(l, node->items[0], true), node)};

    if (node->items[1]->kind != NODE_SYMBOL)
        return complain(
            l, "the key of pjoin is a method's name written out as a symbol; write pjoin(right, :key)");
    if (!holds_objects(l, left) || !holds_objects(l, join.right))
        return NEVER;

    Draft index = section_draft(l, node, SECTION_INDEX, join.right);
    index.tag = INDEX_TAG;
    section_lower(l, &index, key_of);
    join.key = index.value.type;
    join.index = section_run(l, &index, array_of(l, node, INDEX_TAG, type_of(TYPE_INTEGER)));

    Draft selection = section_draft(l, node, SECTION_SELECT, left);
    selection.tag = SELECTION_TAG;
    selection.context = &join;
    section_lower(l, &selection, lower_has_partner);

    const Operand matched =
        section_run(l, &selection, array_of(l, node, SELECTION_TAG, item_type(left.type)));
    Draft each = section_draft(l, node, SECTION_EACH, matched);
    each.argument = integer(l, 1);
    each.context = &join;
    section_lower(l, &each, lower_pair);
    return section_run(l, &each, object_type(NIL_CLASS));
}

const Builtin join_builtins[] = {
    {ON_SECTION, "pjoin", 2, 2, SECTION_WITH_BLOCK | OVERRIDABLE, lower_pjoin, 0},
    {0},
};
