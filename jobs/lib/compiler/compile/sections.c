/* Parallel sections. Each becomes a body that gives one value for one element; what is done with those
 * values, such as summing or grouping them, is the runtime's part. */
#include "jobs/lib/compiler/compile/sections.h"

static bool is_pnew(const Node *node)
{
    return g_str_equal(node->name, "pnew");
}

/* The pmap or pnew whose values go straight into this call, without an array between; else NULL. */
static const Node *fused_feeder(const Lowering *l, const Node *node)
{
    const Node *feeder = node->subject;

    if (!l->options.fuse_maps || g_hash_table_contains(l->unfused, node) ||
        !is_one_of(node->name, "pmap pmean psum pcount pmin pmax") || feeder->kind != NODE_CALL)
        return NULL;
    if (!feeder->subject || !feeder->body || !is_one_of(feeder->name, "pmap pnew") ||
        feeder->count != is_pnew(feeder))
        return NULL;

    const bool on_array_class =
        feeder->subject->kind == NODE_CONSTANT && g_str_equal(feeder->subject->name, "Array");
    return on_array_class == is_pnew(feeder) && !(feeder->count && feeder->items[0]->label) ? feeder : NULL;
}

Operand section_source(Lowering *l, const Node *node)
{
    if (fused_feeder(l, node))
        return section_source(l, fused_feeder(l, node));
    if (is_pnew(node)) {
        const Operand size = lower(l, node->items[0], true);
        return check_size(l, size) ? range_below(l, size) : NEVER;
    }

    const Operand source = held(l, lower(l, node->subject, true), node);
    if (source.type.kind != TYPE_ARRAY && source.type.kind != TYPE_RANGE && !is_never(source))
        return complain(l,
                        "%s is called on an Array or a Range, and this is %s; for a count write (0...n).%s",
                        node->name, phrase_of(l, source), node->name);
    return source;
}

void enter_stage(Lowering *l, const Node *node)
{
    l->parallel->name = node->name;
    l->parallel->blocks = node->body ? node->body->blocks : 0;
    l->parallel->may_draw = is_one_of(node->name, "peach pmap pnew pmean pclaim pjoin");
    l->place = node->place;
}

static Operand as_mapped(Lowering *l, const Node *node, Operand value)
{
    if (is_held_in_vector(value.type.kind) || value.type.kind == TYPE_RANGE)
        return complain(
            l,
            "the block of %s gives %s, and may give only a number, Boolean, Symbol or object; use one "
            "call for each value",
            node->name, phrase_of(l, value));
    check_copied_on_device(l, value.type);
    return value;
}

static bool always_draws(const Statement *list)
{
    while (list && list->kind != DO_DRAW && !(list->kind == DO_NEW && always_draws(list->body)))
        list = list->next;
    return list != NULL;
}

/* A block's pass depends on whether those before it drew. Where only running them tells, it must wait for
 * them, and the next walk does not fuse it. */
static void end_stage(Lowering *l, Section *section, const Node *node, Drawing drawing)
{
    if (drawing != NEVER_DRAWS && section->may_draw)
        l->changed |= g_hash_table_add(l->unfused, (Node *)node);
    section->passes += drawing == ALWAYS_DRAWS;
    section->may_draw |= drawing == MAY_DRAW;
    append(l, DO_END_STAGE, NEVER, NEVER)->drawing = drawing;
}

Operand lower_stage(Lowering *l, Draft *draft, const Node *node, BlockUse use)
{
    const Node *feeder = fused_feeder(l, node);
    const Operand member =
        feeder ? as_mapped(l, feeder, lower_stage(l, draft, feeder, BLOCK_FOR_VALUE)) : draft->element;
    Statement *const *first = l->tail;
    const size_t draws = l->parallel->draws;

    enter_stage(l, node);
    const Operand value = node->body ? lower_block(l, node->body, &member, 1, use, NULL) : member;
    if (l->parallel->may_draw && draft->section->kind != SECTION_CLAIM)
        end_stage(l, draft->section, node,
                  l->parallel->draws == draws ? NEVER_DRAWS
                  : always_draws(*first)      ? ALWAYS_DRAWS
                                              : MAY_DRAW);
    return value;
}

static Operand lower_each_body(Lowering *l, Draft *draft)
{
    Operand arguments[] = {draft->element, temporary(l, type_of(TYPE_INTEGER))};

    if (draft->element.type.kind != TYPE_OBJECT && !is_never(draft->element))
        return complain(l, "peach updates objects, and an element here is %s; use pmap",
                        phrase_of(l, draft->element));
    arguments[0].is_element = true;
    draft->section->second = arguments[1].slot;
    enter_stage(l, draft->node);
    lower_block(l, draft->node->body, arguments, 1 + draft->node->count, BLOCK_FOR_EFFECT, NULL);
    return NEVER;
}

/* The block's own values come back to it as arguments, so all three have one type. */
static Operand lower_reduce_body(Lowering *l, Draft *draft)
{
    static const char what[] = "a value of preduce";
    TypeCell *cell = cell_for(l, draft->node, 1);

    admit_as_is(l, cell, as_mapped(l, draft->node, draft->element).type, what);
    draft->element.type = cell->type;

    const Operand arguments[] = {draft->element, temporary(l, cell->type)};
    draft->section->second = arguments[1].slot;
    enter_stage(l, draft->node);

    Operand value = lower_block(l, draft->node->body, arguments, 2, BLOCK_FOR_VALUE, NULL);
    if (!admit(l, cell, value.type, what))
        return NEVER;
    value = is_never(value) ? draft->element : fitted(l, value, cell->type);
    value.type = cell->type;
    return value;
}

static Operand lower_key(Lowering *l, Draft *draft)
{
    const Operand key = lower_stage(l, draft, draft->node, BLOCK_FOR_VALUE);

    if (draft->section->kind == SECTION_GROUP_BY && key.type.kind == TYPE_SYMBOL)
        return key;
    if (!require_kind(l, key, TYPE_INTEGER, "a key"))
        return NEVER;
    if (draft->section->kind != SECTION_GROUP_BY) {
        const Operand is_negative = is_less(l, key, integer(l, 0));
        check(l, operate(l, OP_EITHER, is_negative, operate(l, OP_OUTSIDE, key, draft->argument)),
              "key $a outside 0...$b", key, draft->argument);
    }
    return key;
}

static Operand lower_test(Lowering *l, Draft *draft)
{
    const Operand holds = truth_of(l, lower_stage(l, draft, draft->node, BLOCK_FOR_TRUTH));

    return either_of(l, holds, integer(l, 1), integer(l, 0));
}

static Operand lower_number(Lowering *l, Draft *draft)
{
    const SectionKind kind = draft->section->kind;
    const Operand value = lower_stage(l, draft, draft->node, BLOCK_FOR_VALUE);

    if (kind == SECTION_MEAN)
        return require_kind(l, value, TYPE_FLOAT, "the value of pmean's block") ? value : NEVER;
    if (!is_number(value.type.kind) && !is_never(value))
        return complain(l, "%s needs numbers, and is given %s; give it a block that gives a number",
                        draft->node->name, phrase_of(l, value));
    if (kind != SECTION_SUM)
        check_ordered(l, value, value, draft->node->name);
    return value;
}

static Operand lower_body(Lowering *l, Draft *draft)
{
    switch (draft->section->kind) {
    case SECTION_EACH:
        return lower_each_body(l, draft);
    case SECTION_MAP:
        return as_mapped(l, draft->node, lower_stage(l, draft, draft->node, BLOCK_FOR_VALUE));
    case SECTION_REDUCE:
        return lower_reduce_body(l, draft);
    case SECTION_SELECT:
        return lower_test(l, draft);
    case SECTION_TALLY:
    case SECTION_GROUP:
    case SECTION_GROUP_BY:
        return lower_key(l, draft);
    default:
        return g_str_equal(draft->node->name, "pcount") ? lower_test(l, draft) : lower_number(l, draft);
    }
}

Draft section_draft(Lowering *l, const Node *node, SectionKind kind, Operand source)
{
    Section *section = POOL_NEW(l->pool, Section, 1);

    *section = (Section){
        .kind = kind,
        .name = node->name,
        .site = {node->place, l->frame->caller},
        .over_range = source.type.kind == TYPE_RANGE,
    };
    return (Draft){.node = node, .section = section, .source = source};
}

void section_lower(Lowering *l, Draft *draft, Operand (*body)(Lowering *l, Draft *draft))
{
    Section *section = draft->section;
    Statement **tail = l->tail;
    Target *returns = l->frame->returns;
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
    Parallel parallel = {cell_for(l, draft->node, draft->tag), section->name, l->frame, .reached = reached,
                         .callees = callees};

    l->parallel = &parallel;
    l->frame->returns = NULL;
    l->tail = &section->body;
    section->own_slots = (int)l->code->slots->len;

    Statement arrival = {0};
    draft->element = unpacked(l, &arrival, item_type(draft->source.type));
    section->element = arrival.to;
    section->classes = draft->element.type.classes;
    draft->value = body(l, draft);
    section->value = is_never(draft->value) ? NO_SLOT : draft->value.slot;

    section->end_slots = (int)l->code->slots->len;
    l->tail = tail;
    l->frame->returns = returns;
    l->parallel = NULL;
    l->place = draft->node->place;
}

Type array_of(Lowering *l, const Node *node, int tag, Type item)
{
    TypeCell *items = cell_for(l, node, tag);

    admit_as_is(l, items, item, "an item of this array");
    return array_type(items);
}

static Type result_type(Lowering *l, const Draft *draft)
{
    const Type member = item_type(draft->source.type);

    switch (draft->section->kind) {
    case SECTION_EACH:
        return object_type(NIL_CLASS);
    case SECTION_MAP:
        return array_of(l, draft->node, 0, draft->value.type);
    case SECTION_MEAN:
        return type_of(TYPE_FLOAT);
    case SECTION_SUM:
        return sum_type(l, draft->value);
    case SECTION_SELECT:
        return array_of(l, draft->node, 0, member);
    case SECTION_TALLY:
        return array_of(l, draft->node, 0, type_of(TYPE_INTEGER));
    case SECTION_GROUP:
    case SECTION_GROUP_BY:
        return array_of(l, draft->node, 1, array_of(l, draft->node, 0, member));
    default:
        return draft->value.type;
    }
}

static Operand as_estimate(Lowering *l, Section *section, Operand mean)
{
    Class *class = l->definitions->estimate;
    const Operand error = temporary(l, type_of(TYPE_FLOAT));
    Statement *creation = begin(l, DO_NEW, NEVER);
    const Operand estimate = yielding(l, creation, object_type(CLASS_BIT(class->id)));

    section->error = error.slot;
    creation->class = class;
    write_field(l, estimate, class, "mean", mean);
    write_field(l, estimate, class, "stderr", error);
    end(l, creation);
    return estimate;
}

static bool lower_argument(Lowering *l, Draft *draft)
{
    const Node *node = draft->node;
    const bool is_each = draft->section->kind == SECTION_EACH;

    draft->argument = is_each ? integer(l, 1) : NEVER;
    if (node->count == 0 || is_pnew(node))
        return true;
    draft->argument = lower(l, node->items[0], true);
    draft->section->has_ticks = is_each;
    if (!is_each)
        return check_size(l, draft->argument);
    return require_kind(l, draft->argument, TYPE_INTEGER, "the number of ticks");
}

Operand section_run(Lowering *l, const Draft *draft, Type type)
{
    Section *section = draft->section;
    Statement *run = append(l, DO_SECTION, draft->source, range_last(draft->source));
    const bool has_groups = section->kind == SECTION_GROUP || section->kind == SECTION_GROUP_BY;

    run->in[2] = draft->argument.slot;
    run->section = section;
    run->items = draft->source.type.element;
    for (int i = 0; i < SECTION_SETTINGS; i++)
        section->settings[i] = draft->settings[i].slot;
    if (is_held_in_vector(type.kind))
        section->items = items_of(item_type(has_groups ? item_type(type) : type));
    return yielding(l, run, type);
}

static Operand lower_section(Lowering *l, const Call *call)
{
    const Node *node = call->node;
    const SectionKind kind = call->builtin->variant;
    Draft draft = section_draft(l, node, kind == SECTION_GROUP && node->count == 0 ? SECTION_GROUP_BY : kind,
                                section_source(l, node));

    if (!lower_argument(l, &draft) || is_never(draft.source))
        return NEVER;
    section_lower(l, &draft, lower_body);

    const Operand result = section_run(l, &draft, result_type(l, &draft));
    return kind == SECTION_MEAN ? as_estimate(l, draft.section, result) : result;
}

const Builtin section_builtins[] = {
    {ON_SECTION, "peach", 0, 1, SECTION_WITH_BLOCK, lower_section, SECTION_EACH},
    {ON_SECTION, "pmap", 0, 0, SECTION_WITH_BLOCK, lower_section, SECTION_MAP},
    {ON_ARRAY_CLASS, "pnew", 1, 1, SECTION_WITH_BLOCK, lower_section, SECTION_MAP},
    {ON_SECTION, "pmean", 0, 0, SECTION_WITH_BLOCK, lower_section, SECTION_MEAN},
    {ON_SECTION, "pselect", 0, 0, SECTION_WITH_BLOCK, lower_section, SECTION_SELECT},
    {ON_SECTION, "pcount", 0, 0, SECTION_WITH_BLOCK, lower_section, SECTION_SUM},
    {ON_SECTION, "psum", 0, 0, SECTION_TRAITS, lower_section, SECTION_SUM},
    {ON_SECTION, "pmin", 0, 0, SECTION_TRAITS, lower_section, SECTION_MIN},
    {ON_SECTION, "pmax", 0, 0, SECTION_TRAITS, lower_section, SECTION_MAX},
    {ON_SECTION, "preduce", 0, 0, SECTION_WITH_BLOCK, lower_section, SECTION_REDUCE},
    {ON_SECTION, "pgroup", 0, 1, SECTION_WITH_BLOCK, lower_section, SECTION_GROUP},
    {ON_SECTION, "ptally", 1, 1, SECTION_WITH_BLOCK, lower_section, SECTION_TALLY},
    {0},
};
