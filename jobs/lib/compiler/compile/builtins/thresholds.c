/* Thresholds: the places at which a result may jump as the gradient's inputs move.
 *
 * Lowering marks every comparison and rounding of a Float. Those whose operands cannot depend on the inputs
 * are then unmarked, by following copies, arithmetic, fields and arrays in whatever order they run. */
#include "jobs/lib/compiler/compile/lowering.h"

Operand threshold(Lowering *l, ThresholdKind kind, Operand value, Operand level)
{
    const bool is_differentiated = !l->parallel || g_str_equal(l->parallel->name, "pmean");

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

typedef struct Dependence {
    Code *code;
    const json_t *gradient;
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

/* An array's default is copied, and may have been made of other inputs. */
static void spread_from_input(Dependence *dependence, const Statement *statement)
{
    const Input *input = statement->input;
    const bool is_named = gradient_names(dependence->gradient, input->name);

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
        spread_to_slot(dependence, statement->to, operands_depend(dependence, statement));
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
    if (dependence->slots[statement->in[0]] || dependence->slots[statement->in[1]]) {
        statement->threshold->index = thresholds->len;
        g_ptr_array_add(thresholds, statement->threshold);
    } else {
        *statement = (Statement){.kind = DO_COPY, .to = statement->to, .next = statement->next};
    }
}

void find_thresholds(Code *code, const json_t *gradient)
{
    g_autofree bool *slots = g_new0(bool, code->slots->len);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    Dependence dependence = {.code = code, .gradient = gradient, .slots = slots, .places = places};

    do {
        dependence.changed = false;
        statements_visit(code->body, spread, &dependence);
    } while (dependence.changed);
    statements_visit(code->body, list_threshold, &dependence);
}
