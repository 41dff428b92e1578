/* Thresholds: the places at which a result may jump as the gradient's inputs move.
 *
 * Lowering marks every comparison and rounding of a Float. Those whose operands cannot depend on the inputs
 * are then unmarked, by following copies, arithmetic, fields and arrays in whatever order they run.
 *
 * A division makes a jump of a kink, as in `x / x.abs`. It stays marked only if both its sides depend on the
 * inputs, and one of them through a kink. */
#include "jobs/lib/compiler/compile/lowering.h"

Operand threshold(Lowering *l, ThresholdKind kind, Operand value, Operand level)
{
    const bool is_differentiated = !l->parallel || is_one_of(l->parallel->name, "pmean payoff");

    if (!l->options.gradient || !is_differentiated || (known_value(l, value) && known_value(l, level)))
        return NEVER;

    Statement *statement = append(l, DO_THRESHOLD, value, level);
    statement->threshold = POOL_NEW(l->pool, Threshold, 1);
    *statement->threshold = (Threshold){.kind = kind, .site = statement->site};
    return yielding(l, statement, type_of(TYPE_FLOAT));
}

Operand shifted(Lowering *l, Operand value, Operand level)
{
    if (value.type.kind != TYPE_FLOAT || !l->options.gradient)
        return value;

    const Operand shift = threshold(l, THRESHOLD_SHIFTED, value, as_real(l, level));
    return is_never(shift) ? value : operate(l, OP_REAL_ADD, value, shift);
}

/* What depends on the inputs or, with `on_inputs`, on a kink in something that does. */
typedef struct Dependence {
    Code *code;
    const json_t *gradient;
    const struct Dependence *on_inputs;
    bool *slots;
    GHashTable *places; /* the fields, and the cells of arrays' items, that depend on the inputs */
    bool changed;
} Dependence;

static void spread_to_slot(Dependence *dependence, int slot, bool depends)
{
    dependence->changed |= depends && !dependence->slots[slot];
    dependence->slots[slot] |= depends;
}

static void spread_to_place(Dependence *dependence, const void *place, bool depends)
{
    if (depends)
        dependence->changed |= g_hash_table_add(dependence->places, (void *)place);
}

static bool items_depend(const Dependence *dependence, const Statement *statement)
{
    return statement->items && g_hash_table_contains(dependence->places, cell_root(statement->items));
}

static bool operands_depend(const Dependence *dependence, const Statement *statement)
{
    bool depends = false;

    for (size_t i = 0; i < G_N_ELEMENTS(statement->in); i++)
        depends |= operation_rows[statement->operation].partials[i] && dependence->slots[statement->in[i]];
    return depends;
}

static bool makes_kink(const Dependence *dependence, const Statement *statement)
{
    return dependence->on_inputs && dependence->on_inputs->slots[statement->to] &&
           (statement->operation == OP_REAL_ABS || statement->operation == OP_REAL_SELECT);
}

/* An array's default is copied, and may have been made of other inputs. */
static void spread_from_input(Dependence *dependence, const Statement *statement)
{
    const Input *input = statement->input;
    const bool is_named = !dependence->on_inputs && gradient_names(dependence->gradient, input->name);

    if (input->depth > 0)
        spread_to_place(dependence, cell_root(statement->items), is_named || input->has_default);
    else
        spread_to_slot(dependence, statement->to, is_named || dependence->slots[statement->in[0]]);
}

static void spread(Statement *statement, void *context);

static void spread_through_mean(Dependence *dependence, const Statement *statement)
{
    const Section *section = statement->section;

    spread_to_slot(dependence, section->element, items_depend(dependence, statement));
    section_visit(section, spread, dependence);
    spread_to_slot(dependence, statement->to, dependence->slots[section->value]);
    spread_to_slot(dependence, section->error, dependence->slots[section->value]);
}

static void spread(Statement *statement, void *context)
{
    Dependence *dependence = context;
    const bool second_depends = dependence->slots[statement->in[1]];

    switch (statement->kind) {
    case DO_COPY:
        spread_to_slot(dependence, statement->to, dependence->slots[statement->in[0]]);
        break;
    case DO_OPERATION:
        spread_to_slot(dependence, statement->to,
                       operands_depend(dependence, statement) || makes_kink(dependence, statement));
        break;
    case DO_GET_FIELD:
        spread_to_slot(dependence, statement->to,
                       g_hash_table_contains(dependence->places, statement->field));
        break;
    case DO_SET_FIELD:
        spread_to_place(dependence, statement->field, second_depends);
        break;
    case DO_LOAD:
    case DO_LOAD_SCRATCH:
        spread_to_slot(dependence, statement->to, items_depend(dependence, statement));
        break;
    case DO_PATH:
        spread_to_slot(dependence, statement->to, statement->path_value == PATH_SPOT);
        break;
    case DO_INPUT:
        spread_from_input(dependence, statement);
        break;
    case DO_SECTION:
        if (statement->section->kind == SECTION_MEAN)
            spread_through_mean(dependence, statement);
        break;
    default:
        if (statement->items)
            spread_to_place(dependence, cell_root(statement->items), second_depends);
    }
}

static bool may_jump(const Dependence *on_kinks, const Statement *statement)
{
    const bool *moves = on_kinks->on_inputs->slots;
    const int a = statement->in[0];
    const int b = statement->in[1];

    if (statement->threshold->kind == THRESHOLD_QUOTIENT)
        return moves[a] && moves[b] && (on_kinks->slots[a] || on_kinks->slots[b]);
    return moves[a] || moves[b];
}

static void list_threshold(Statement *statement, void *context)
{
    Dependence *dependence = context;
    GPtrArray *thresholds = dependence->code->thresholds;

    if (statement->kind == DO_SECTION) {
        statement->section->first_threshold = thresholds->len;
        section_visit(statement->section, list_threshold, dependence);
        statement->section->thresholds = thresholds->len - statement->section->first_threshold;
    }
    if (statement->kind != DO_THRESHOLD)
        return;
    if (may_jump(dependence, statement)) {
        statement->threshold->index = thresholds->len;
        g_ptr_array_add(thresholds, statement->threshold);
    } else {
        *statement = (Statement){.kind = DO_COPY, .to = statement->to, .next = statement->next};
    }
}

/* The caller clears it. */
static Dependence find_dependence(Code *code, const json_t *gradient, const Dependence *on_inputs)
{
    Dependence dependence = {code, gradient, on_inputs, g_new0(bool, code->slots->len),
                             .places = g_hash_table_new(NULL, NULL)};

    do {
        dependence.changed = false;
        statements_visit(code->body, spread, &dependence);
    } while (dependence.changed);
    return dependence;
}

static void dependence_clear(Dependence *dependence)
{
    g_free(dependence->slots);
    g_hash_table_unref(dependence->places);
}

void find_thresholds(Code *code, const json_t *gradient)
{
    Dependence on_inputs = find_dependence(code, gradient, NULL);
    Dependence on_kinks = find_dependence(code, gradient, &on_inputs);

    statements_visit(code->body, list_threshold, &on_kinks);
    dependence_clear(&on_kinks);
    dependence_clear(&on_inputs);
}
