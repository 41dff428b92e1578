/* Which statements are run even when no lane is live. The test that would skip them is a branch that the
 * processor often guesses wrong, at the cost of a few dozen operations. */
#include "jobs/lib/compiler/emit/emitter.h"

enum {
    CONVERSION_COST = 6,
    DIVISION_COST = 16,
    MAX_UNGUARDED = 32,
    NEEDS_A_LANE = MAX_UNGUARDED + 1
};

static int cost_of_operation(Operation operation)
{
    switch (operation) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_SUM_OVERFLOWS:
    case OP_DIFFERENCE_OVERFLOWS:
    case OP_REAL_SELECT:
        return 1;
    case OP_TO_REAL:
        return CONVERSION_COST;
    case OP_REAL_DIVIDE:
        return DIVISION_COST;
    case OP_SQRT:
        return NEEDS_A_LANE;
    default:
        return operation_rows[operation].any_width ? 1 : NEEDS_A_LANE;
    }
}

/* Any object that the lanes share has a row to read, even nil. */
static bool is_cheap_access(const Emitter *e, const Statement *access)
{
    if (e->section->kind == SECTION_EACH && access->in[0] == e->section->element)
        return true;
    return access->kind == DO_GET_FIELD && !slot_varies(e->divergence, access->in[0]) && !e->options.gradient;
}

static int cost_of_list(const Emitter *e, const Statement *list);

static int cost_of(const Emitter *e, const Statement *statement)
{
    switch (statement->kind) {
    case DO_COPY:
    case DO_EXIT:
        return 0;
    case DO_OPERATION:
        return cost_of_operation(statement->operation);
    case DO_CHECK:
        return slot_varies(e->divergence, statement->in[0]) ? 1 : NEEDS_A_LANE;
    case DO_GET_FIELD:
    case DO_SET_FIELD:
        return is_cheap_access(e, statement) ? 1 : NEEDS_A_LANE;
    case DO_IF:
    case DO_BLOCK:
        return 1 + cost_of_list(e, statement->body) + cost_of_list(e, statement->otherwise);
    default:
        return NEEDS_A_LANE;
    }
}

static int cost_of_list(const Emitter *e, const Statement *list)
{
    int cost = 0;

    for (; list && cost <= MAX_UNGUARDED; list = list->next)
        cost += cost_of(e, list);
    return cost;
}

bool needs_guard(const Emitter *e, const Statement *list)
{
    return cost_of_list(e, list) > MAX_UNGUARDED;
}
