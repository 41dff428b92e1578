/* pclaim, and what its claims tell. */
#include "jobs/lib/compiler/compile/agents/agents.h"

static Operand lower_bid(Lowering *l, Draft *draft)
{
    if (draft->element.type.kind != TYPE_OBJECT && !is_never(draft->element))
        return complain(l, "claimants are objects, and an element here is %s; make a class for them",
                        phrase_of(l, draft->element));

    const Operand target = lower_stage(l, draft, draft->node, BLOCK_FOR_VALUE);
    if (target.type.kind != TYPE_OBJECT && !is_never(target))
        return complain(l, "the block of pclaim gives %s; give the object that is claimed, or nil",
                        phrase_of(l, target));

    if (l->parallel->draws == 0)
        return target;

    const Operand drawn = yielding(l, append(l, DO_COUNT_DRAWS, NEVER, NEVER), type_of(TYPE_INTEGER));
    draft->section->extras[draft->section->extra_count++] = drawn.slot;
    return target;
}

static Operand lower_pclaim(Lowering *l, const Call *call)
{
    Draft draft = section_draft(l, call->node, SECTION_CLAIM, section_source(l, call->node));

    if (is_never(draft.source))
        return NEVER;
    section_lower(l, &draft, lower_bid);
    draft.section->targets = draft.value.type.classes;
    return section_run(
        l, &draft,
        holder_type(l, TYPE_CLAIMS, call->node, object_type(draft.value.type.classes | NIL_CLASS)));
}

/* The address of the object's entry in one of the tables, counted in entries, of which so many fill a cell.
 * An object that has none reads the heap's first cell, which is always 0. */
static Operand entry_of(Lowering *l, const Call *call, int tables, int entries_per_cell)
{
    const Operand object = call->arguments[0];
    const ClassSet classes = object.type.classes;

    if (!require_kind(l, object, TYPE_OBJECT, pool_text(l->pool, "the argument of %s", call->builtin->name)))
        return NEVER;

    const Operand class = classes & (classes - 1) ? operate(l, OP_SHIFT_RIGHT, object, integer(l, 32))
                                                  : integer(l, first_class(classes));
    const Operand span =
        cell_at(l, parts_of(l, call->self), plus(l, class, integer(l, tables)), type_of(TYPE_INTEGER));
    const Operand per_cell = integer(l, entries_per_cell);
    const Operand first = product_of(l, operate(l, OP_SHIFT_RIGHT, span, integer(l, 32)), per_cell);
    const Operand row = operate_on(l, OP_SPAN_SIZE, object);
    const Operand is_listed = is_less(l, row, product_of(l, operate_on(l, OP_SPAN_SIZE, span), per_cell));
    return either_of(l, is_listed, plus(l, first, row), integer(l, 0));
}

static Operand lower_prize(Lowering *l, const Call *call)
{
    const Operand entry = entry_of(l, call, PART_PRIZES, 1);

    return is_never(entry) ? NEVER : cell_at(l, entry, integer(l, 0), item_type(call->self.type));
}

static Operand lower_is_taken(Lowering *l, const Call *call)
{
    const Operand entry = entry_of(l, call, PART_HOLDERS, 2);

    return is_never(entry) ? NEVER : yielding(l, append(l, DO_TEST_WORD, entry, NEVER), type_of(TYPE_FLAG));
}

const Builtin claim_builtins[] = {
    {ON_SECTION, "pclaim", 0, 0, SECTION_WITH_BLOCK | OVERRIDABLE, lower_pclaim, 0},
    {ON(TYPE_CLAIMS), "prize", 1, 1, 0, lower_prize, 0},
    {ON(TYPE_CLAIMS), "taken?", 1, 1, 0, lower_is_taken, 0},
    {0},
};
