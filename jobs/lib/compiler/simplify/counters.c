/* A counter is an Integer that starts within 32 bits and then moves by one at a time. It would take centuries
 * to overflow, and in a short loop the check costs as much as the work.
 *
 * A field that a section steps is one only if each pass begins by resetting it. An OpenCL compiler may turn a
 * loop of steps into a single sum, and the field would add those up over any number of ticks. */
#include "jobs/lib/compiler/simplify/simplify.h"

enum {
    MAX_PASSES = 32 /* a program that needs more keeps all its checks */
};

typedef struct Counters {
    const Code *code;
    bool *large_slots;        /* those that may hold something else */
    GHashTable *large_fields; /* likewise */
    const Section *section;   /* that is being followed */
    bool changed;
} Counters;

static bool is_counter(const Counters *counters, int slot)
{
    const Slot *facts = code_slot(counters->code, slot);

    if (facts->is_constant)
        return facts->constant.integer >= INT32_MIN && facts->constant.integer <= INT32_MAX;
    return !counters->large_slots[slot];
}

static bool steps_counter(const Counters *counters, const Statement *sum)
{
    const Slot *step = code_slot(counters->code, sum->in[1]);

    return is_counter(counters, sum->in[0]) && step->is_constant && step->constant.integer == 1;
}

static bool operation_gives_counter(const Counters *counters, const Statement *statement)
{
    switch (statement->operation) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_STEP:
        return steps_counter(counters, statement);
    case OP_SELECT:
        return is_counter(counters, statement->in[1]) && is_counter(counters, statement->in[2]);
    default:
        return statement->operation == OP_SPAN_SIZE || statement->operation == OP_SCALE_WORD;
    }
}

static bool gives_counter(const Counters *counters, const Statement *statement)
{
    switch (statement->kind) {
    case DO_COPY:
        return is_counter(counters, statement->in[0]);
    case DO_OPERATION:
        return operation_gives_counter(counters, statement);
    case DO_GET_FIELD:
        return !g_hash_table_contains(counters->large_fields, statement->field);
    default:
        return false;
    }
}

static void mark_large(Counters *counters, int slot)
{
    counters->changed |= !counters->large_slots[slot];
    counters->large_slots[slot] = true;
}

static void mark_large_field(Counters *counters, Field *field)
{
    counters->changed |= g_hash_table_add(counters->large_fields, field);
}

static bool resets(const Counters *counters, const Field *field)
{
    const Statement *first = counters->section->body;

    while (first && (first->kind == DO_COPY || first->kind == DO_SET_FIELD)) {
        if (first->kind == DO_SET_FIELD && first->field == field)
            return code_slot(counters->code, first->in[1])->is_constant;
        first = first->next;
    }
    return false;
}

static void spread_in_section(Statement *statement, void *counters)
{
    if (statement->kind == DO_SET_FIELD &&
        !(is_counter(counters, statement->in[1]) && resets(counters, statement->field)))
        mark_large_field(counters, statement->field);
    if (!gives_counter(counters, statement))
        mark_large(counters, statement->to);
}

static void spread(Statement *statement, void *context)
{
    Counters *counters = context;

    if (statement->kind == DO_SECTION) {
        mark_large(counters, statement->section->element);
        mark_large(counters, statement->section->second);
        counters->section = statement->section;
        section_visit(statement->section, spread_in_section, counters);
    }
    if (statement->kind == DO_SET_FIELD && !is_counter(counters, statement->in[1]))
        mark_large_field(counters, statement->field);
    for (guint i = 0; statement->kind == DO_TABLE && i < statement->table->rows->fields->len; i++)
        mark_large_field(counters, class_field_at(statement->table->rows, i));
    if (!gives_counter(counters, statement))
        mark_large(counters, statement->to);
}

static bool tests_counter(const Counters *counters, const Statement *test)
{
    return test->kind == DO_OPERATION &&
           (test->operation == OP_SUM_OVERFLOWS || test->operation == OP_DIFFERENCE_OVERFLOWS) &&
           steps_counter(counters, test);
}

/* A test is followed by its check and then by the sum, which takes their place. */
static void drop_check(Statement *statement, void *context)
{
    const Statement *check = statement->next;

    if (statement->kind == DO_SECTION)
        section_visit(statement->section, drop_check, context);
    if (tests_counter(context, statement) && check && check->kind == DO_CHECK &&
        check->in[0] == statement->to && check->next && check->next->kind == DO_OPERATION)
        *statement = *check->next;
}

void trust_counters(Code *code)
{
    g_autofree bool *large_slots = g_new0(bool, code->slots->len);
    g_autoptr(GHashTable) large_fields = g_hash_table_new(NULL, NULL);
    Counters counters = {code, large_slots, large_fields, .changed = true};

    for (int pass = 0; counters.changed && pass < MAX_PASSES; pass++) {
        counters.changed = false;
        statements_visit(code->body, spread, &counters);
    }
    if (!counters.changed)
        statements_visit(code->body, drop_check, &counters);
}
