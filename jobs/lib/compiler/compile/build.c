/* Writes slots and statements, folding what is constant. */
#include "jobs/lib/compiler/compile/lowering.h"

Operand complain(Lowering *l, const char *format, ...)
{
    va_list arguments;

    for (size_t i = 0; i < l->refusal_count; i++) {
        if (l->refusals[i].site.place.line == l->place.line)
            return NEVER;
    }
    if (l->refusal_count == MAX_REFUSALS)
        return NEVER;
    va_start(arguments, format);
    l->refusals[l->refusal_count++] =
        (Refusal){pool_keep(l->pool, g_strdup_vprintf(format, arguments)), {l->place, l->frame->caller}};
    va_end(arguments);
    return NEVER;
}

const char *phrase_of(Lowering *l, Operand operand)
{
    return type_phrase(l->pool, operand.type);
}

static guint cell_hash(const void *key)
{
    const KeyedCell *cell = key;

    return (g_direct_hash(cell->context) * 31 + g_direct_hash(cell->owner)) * 31 + cell->tag;
}

static gboolean cell_equal(const void *left, const void *right)
{
    const KeyedCell *a = left;
    const KeyedCell *b = right;

    return a->context == b->context && a->owner == b->owner && a->tag == b->tag;
}

GHashTable *cells_new(void)
{
    return g_hash_table_new(cell_hash, cell_equal);
}

TypeCell *cell_for(Lowering *l, const void *owner, int tag)
{
    const KeyedCell key = {.context = l->frame->context, .owner = owner, .tag = tag};
    KeyedCell *found = g_hash_table_lookup(l->cells, &key);

    if (!found) {
        found = pool_keep(l->code->lasting, g_memdup2(&key, sizeof key));
        g_hash_table_add(l->cells, found);
    }
    return &found->cell;
}

bool admit(Lowering *l, TypeCell *cell, Type type, const char *what)
{
    if (cell_admit(cell, type, l->place, &l->changed)) {
        l->has_mixed |= present_kind(cell_root(cell)->type) == TYPE_FLOAT && cell_root(cell)->type.wholes;
        return true;
    }

    const TypeCell *root = cell_root(cell);
    if (root->type.kind == TYPE_NEVER)
        complain(l, "%s would hold itself, or arrays more than %d deep; use objects instead", what,
                 MAX_ARRAY_DEPTH);
    else
        complain(l, "%s is %s (line %d) but is given %s; %s", what, type_name(l->pool, root->type),
                 root->place.line, type_phrase(l->pool, type), conflict_remedy(root->type, type));
    return false;
}

void admit_as_is(Lowering *l, TypeCell *cell, Type type, const char *what)
{
    if (!admit(l, cell, type, what))
        return;
    if (is_nil(type) && cell_root(cell)->type.kind == TYPE_OPTIONAL)
        complain(l,
                 "%s is nil here, and elsewhere is given a value that is no object; make the array with "
                 "Array.new or map",
                 what);
    if (present_kind(type) == TYPE_INTEGER && present_kind(cell_root(cell)->type) == TYPE_FLOAT)
        complain(l,
                 "%s is an Integer here, and elsewhere is given a Float; make them Floats from the start, "
                 "with to_f",
                 what);
}

static Operand refuse_optional(Lowering *l, Type type)
{
    return complain(l, "this is %s, and inside %s only an object may be nil; give a value in every case",
                    type_phrase(l->pool, type), l->parallel->name);
}

void check_copied_on_device(Lowering *l, Type type)
{
    if (l->parallel && l->options.gradient && type.kind == TYPE_OPTIONAL && type.present == TYPE_FLOAT)
        complain(l,
                 "this is %s, which a gradient cannot follow through %s; use sequential code, or give a "
                 "value in every case",
                 type_phrase(l->pool, type), l->parallel->name);
}

static Operand widened_optional(Lowering *l, Operand value, Type type)
{
    if (l->parallel)
        return refuse_optional(l, type);

    const Operand is_blank = operate(l, OP_EQUAL, value, integer(l, BLANK));
    Operand wide = widened(l, either_of(l, is_blank, integer(l, 0), value));

    wide.type = type;
    return either_of(l, is_blank, constant(l, type, integer_value(BLANK)), wide);
}

Operand fitted(Lowering *l, Operand value, Type type)
{
    if (present_kind(type) == TYPE_FLOAT && present_kind(value.type) == TYPE_INTEGER)
        value = value.type.kind == TYPE_OPTIONAL ? widened_optional(l, value, type) : widened(l, value);
    if (type.kind != TYPE_OPTIONAL || value.type.kind == TYPE_OPTIONAL || is_never(value))
        return value;
    if (l->parallel)
        return refuse_optional(l, type);
    if (is_nil(value.type))
        return constant(l, type, integer_value(BLANK));
    value.type = type;
    return value;
}

Operand temporary(Lowering *l, Type type)
{
    const Slot slot = {.kind = type.kind, .is_scratch = type.scratch};

    g_array_append_val(l->code->slots, slot);
    return (Operand){.slot = (int)l->code->slots->len - 1, .type = type};
}

Operand constant(Lowering *l, Type type, Value value)
{
    const Operand operand = temporary(l, type);
    Slot *slot = code_slot(l->code, operand.slot);

    slot->is_constant = true;
    slot->constant = value;
    return operand;
}

Operand integer(Lowering *l, int64_t value)
{
    return constant(l, type_of(TYPE_INTEGER), integer_value(value));
}

Operand real(Lowering *l, double value)
{
    return constant(l, type_of(TYPE_FLOAT), real_value(value, l->options.single));
}

Operand flag(Lowering *l, bool value)
{
    return constant(l, type_of(TYPE_FLAG), integer_value(value));
}

Operand nil(Lowering *l)
{
    return constant(l, object_type(NIL_CLASS), integer_value(0));
}

const Value *known_value(const Lowering *l, Operand operand)
{
    const Slot *slot = code_slot(l->code, operand.slot);

    return slot->is_constant ? &slot->constant : NULL;
}

Statement *append(Lowering *l, StatementKind kind, Operand a, Operand b)
{
    Statement *statement = POOL_NEW(l->pool, Statement, 1);

    *statement = (Statement){.kind = kind, .in = {a.slot, b.slot}, .site = {l->place, l->frame->caller}};
    if (l->parallel)
        l->parallel->statements++;
    *l->tail = statement;
    l->tail = &statement->next;
    return statement;
}

Operand yielding(Lowering *l, Statement *statement, Type type)
{
    const Operand result = temporary(l, type);

    statement->to = result.slot;
    return result;
}

void copy(Lowering *l, Operand *to, Operand from)
{
    const bool is_range = from.type.kind == TYPE_RANGE;

    append(l, DO_COPY, is_never(from) ? NEVER : from, NEVER)->to = to->slot;
    if (is_never(from))
        return;
    code_slot(l->code, to->slot)->kind = is_range ? TYPE_INTEGER : from.type.kind;
    code_slot(l->code, to->slot)->is_scratch = from.type.scratch;

    if (is_range && !to->last)
        to->last = temporary(l, type_of(TYPE_INTEGER)).slot;
    if (is_range)
        append(l, DO_COPY, (Operand){.slot = from.last}, NEVER)->to = to->last;
}

Operand copy_of(Lowering *l, Operand from)
{
    Operand to = temporary(l, from.type);

    copy(l, &to, from);
    return to;
}

Operand operate_on_three(Lowering *l, Operation operation, Type type, Operand a, Operand b, Operand c)
{
    const Value *first = known_value(l, a);
    const Value *second = known_value(l, b);
    const Value *third = known_value(l, c);

    if (first && second && third)
        return constant(l, type, operation_apply(operation, *first, *second, *third, l->options.single));

    Statement *statement = append(l, DO_OPERATION, a, b);
    statement->operation = operation;
    statement->in[2] = c.slot;
    return yielding(l, statement, type);
}

Operand operate(Lowering *l, Operation operation, Operand a, Operand b)
{
    const Value *second = known_value(l, b);

    if (second && (operation == OP_BOTH || operation == OP_EITHER))
        return (second->integer != 0) == (operation == OP_BOTH) ? a : b;
    return operate_on_three(l, operation, type_of(operation_rows[operation].result), a, b, NEVER);
}

Operand operate_on(Lowering *l, Operation operation, Operand a)
{
    return operate(l, operation, a, NEVER);
}

Operand either_of(Lowering *l, Operand condition, Operand yes, Operand no)
{
    Type type = yes.type;

    type.wholes = MAX(yes.type.wholes, no.type.wholes);
    return operate_on_three(l, type.kind == TYPE_FLOAT ? OP_REAL_SELECT : OP_SELECT, type, condition, yes,
                            no);
}

void check(Lowering *l, Operand bad, const char *text, Operand a, Operand b)
{
    const Value *known = known_value(l, bad);

    if (known && !known->integer)
        return;

    Statement *statement = append(l, DO_CHECK, bad, a);
    statement->in[2] = b.slot;
    statement->text = text;
}

Operand fail_here(Lowering *l, const char *text)
{
    append(l, DO_FAIL, NEVER, NEVER)->text = text;
    return NEVER;
}

Statement *begin(Lowering *l, StatementKind kind, Operand condition)
{
    Statement *statement = append(l, kind, condition, NEVER);

    if (l->parallel)
        l->parallel->loops += kind == DO_LOOP;
    l->tail = &statement->body;
    return statement;
}

void begin_else(Lowering *l, Statement *branch)
{
    l->tail = &branch->otherwise;
}

void end(Lowering *l, Statement *statement)
{
    if (l->parallel)
        l->parallel->loops -= statement->kind == DO_LOOP;
    l->tail = &statement->next;
}

Result result_new(Lowering *l, bool used, const char *what)
{
    return (Result){.operand = used ? temporary(l, type_of(TYPE_NEVER)) : NEVER, .used = used, .what = what};
}

/* The result's own cell is new in every walk, so filling it is no news. */
static bool result_admit(Lowering *l, Result *result, Type type)
{
    const Type both = scalar_union(result->cell.type, type, l->place);

    if (result->cell.type.kind == TYPE_NEVER)
        result->cell = (TypeCell){.type = type, .place = l->place};
    else if (type.kind == TYPE_OBJECT && result->cell.type.kind == TYPE_OBJECT)
        result->cell.type.classes |= type.classes;
    else if (both.kind != TYPE_NEVER)
        result->cell.type = both;
    else
        return admit(l, &result->cell, type, result->what);
    if (both.kind == TYPE_OPTIONAL && l->parallel)
        refuse_optional(l, both);
    return true;
}

void result_give(Lowering *l, Result *result, Operand value)
{
    if (!result->used || is_never(value) || !result_admit(l, result, value.type))
        return;
    if (is_nil(value.type) && is_never(result->nil))
        result->nil = nil(l);

    Statement *const *link = l->tail;
    copy(l, &result->operand, is_nil(value.type) ? result->nil : value);
    if (present_kind(value.type) == TYPE_INTEGER) {
        GSList *entry = POOL_NEW(l->pool, GSList, 1);

        *entry = (GSList){*link, result->whole_copies};
        result->whole_copies = entry;
    }
}

/* The statement was written before it was known to widen, and others may follow it by now. */
static void check_widening_after(Lowering *l, Statement *widening)
{
    Statement **tail = l->tail;
    Statement *rest = widening->next;

    l->tail = &widening->next;
    check_widening(l, (Operand){.slot = widening->in[0], .type = type_of(TYPE_INTEGER)});
    *l->tail = rest;
    if (tail != &widening->next)
        l->tail = tail;
}

static void convert_whole_copies(Lowering *l, const Result *result)
{
    for (const GSList *entry = result->whole_copies; entry; entry = entry->next) {
        Statement *copying = entry->data;

        if (code_slot(l->code, copying->in[0])->kind == TYPE_OPTIONAL)
            complain(l, "%s may be an Integer, a Float or nil; use to_f on the Integer", result->what);
        copying->kind = DO_OPERATION;
        copying->operation = OP_TO_REAL;
        check_widening_after(l, copying);
        l->has_mixed = true;
    }
}

Operand result_take(Lowering *l, const Result *result)
{
    if (!result->used)
        return nil(l);

    Operand operand = result->operand;
    operand.type = result->cell.type;
    if (present_kind(operand.type) == TYPE_FLOAT)
        convert_whole_copies(l, result);
    if (operand.type.kind == TYPE_OPTIONAL || operand.type.kind == TYPE_FLOAT)
        code_slot(l->code, operand.slot)->kind = operand.type.kind;
    if (operand.type.kind == TYPE_OPTIONAL && !is_never(result->nil))
        *code_slot(l->code, result->nil.slot) =
            (Slot){.kind = TYPE_OPTIONAL, .is_constant = true, .constant = integer_value(BLANK)};
    return operand;
}

void target_begin(Lowering *l, Target *target, bool used, const char *what)
{
    *target = (Target){.link = l->tail, .result = result_new(l, used, what)};
    target->block = begin(l, DO_BLOCK, NEVER);
}

void target_exit(Lowering *l, Target *target)
{
    append(l, DO_EXIT, NEVER, NEVER)->target = target->block;
    target->taken = true;
}

void target_exit_if(Lowering *l, Target *target, Operand condition)
{
    const Value *known = known_value(l, condition);

    if (known && !known->integer)
        return;

    Statement *branch = begin(l, DO_IF, condition);
    target_exit(l, target);
    end(l, branch);
}

Operand target_end(Lowering *l, Target *target)
{
    if (target->taken) {
        end(l, target->block);
    } else {
        *target->link = target->block->body;
        l->tail = target->block->body ? l->tail : target->link;
    }
    return result_take(l, &target->result);
}
