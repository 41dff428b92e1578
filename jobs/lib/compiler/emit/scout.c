/* Scouting: fetching another object's field some elements before it is read.
 *
 * Where an agent finds that object among many, such as the patch that it stands on, a CPU would wait for
 * memory in every run of lanes. So a work-item first runs the start of the body for a later run, as far as
 * that read. The scout stores nothing and reports no fault. */
#include "jobs/lib/compiler/emit/emitter.h"

enum {
    MAX_SCOUTED_STATEMENTS = 64,
    DRAW_WEIGHT = 32
};

typedef struct Approach {
    const Emitter *e;
    int weight; /* of the statements so far */
    const Statement *read;
} Approach;

static int weight_of(const Statement *statement)
{
    switch (statement->kind) {
    case DO_COPY:
    case DO_BLOCK:
    case DO_EXIT:
        return 0;
    case DO_OPERATION:
        return statement->operation < OP_NORMAL ? 1 : MAX_SCOUTED_STATEMENTS;
    case DO_IF:
    case DO_CHECK:
    case DO_IS_A:
    case DO_GET_FIELD:
    case DO_SET_FIELD:
    case DO_SPAN:
    case DO_LOAD:
    case DO_TEST_WORD:
        return 1;
    case DO_DRAW:
        return DRAW_WEIGHT;
    default:
        return MAX_SCOUTED_STATEMENTS;
    }
}

static void approach(Statement *statement, void *context)
{
    Approach *found = context;
    const int object = statement->in[0];

    if (found->read || found->weight >= MAX_SCOUTED_STATEMENTS)
        return;
    found->weight += weight_of(statement);
    if (statement->kind == DO_GET_FIELD && object != found->e->section->element &&
        slot_varies(found->e->divergence, object))
        found->read = statement;
}

const Statement *read_to_scout(const Emitter *e)
{
    Approach found = {.e = e};

    if (!e->options.gradient && !e->section->is_payoff && e->section->procedures->len == 0)
        statements_visit(e->section->body, approach, &found);
    return found.read;
}

bool is_past_scouting(const Emitter *e, const Statement *statement)
{
    return e->is_scout &&
           layout_of(e->divergence, statement)->number > layout_of(e->divergence, e->scouted)->number;
}
