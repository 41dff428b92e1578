/* What each section reads and writes. Lowering has refused every write that could race. */
#include "jobs/lib/compiler/compile/compile.h"

enum {
    MAX_COPIES_FOLLOWED = 16
};

typedef struct Survey {
    const Code *code;
    Section *section;
    GHashTable *captured;
} Survey;

static void note_slot(Survey *survey, int slot)
{
    const bool is_outer = slot < survey->section->own_slots && !code_slot(survey->code, slot)->is_constant;

    if (is_outer && g_hash_table_add(survey->captured, GINT_TO_POINTER(slot)))
        g_array_append_val(survey->section->captured, slot);
}

static void note_field(Section *section, const Statement *access)
{
    const int found = section_field_index(section, access->field);

    if (found < 0)
        g_array_append_val(section->fields, ((FieldUse){.field = access->field}));

    FieldUse *use = section_field(section, found < 0 ? section->fields->len - 1 : (guint)found);
    const bool is_own = section->kind == SECTION_EACH && access->in[0] == section->element;
    use->own |= is_own;
    use->shared |= !is_own;
    use->written |= access->kind == DO_SET_FIELD && is_own;
    use->born |= access->kind == DO_SET_FIELD && !is_own;
}

/* Its initialize comes to follow it, so that later passes need not look inside. */
static void note_birth(Section *section, Statement *creation)
{
    Statement **end = &creation->body;

    while (*end)
        end = &(*end)->next;
    *end = creation->next;
    creation->next = g_steal_pointer(&creation->body);
    g_ptr_array_add(section->births, creation->class);
    creation->kind = DO_BIRTH;
    creation->birth = (int)section->births->len - 1;
}

static void survey_statement(Statement *statement, void *context)
{
    Survey *survey = context;

    if (statement->kind == DO_NEW)
        note_birth(survey->section, statement);
    survey->section->searches |= statement->kind == DO_LEAST;
    survey->section->has_loops |= statement->kind == DO_LOOP;

    for (size_t i = 0; i < G_N_ELEMENTS(statement->in); i++)
        note_slot(survey, statement->in[i]);
    if (statement->kind == DO_GET_FIELD || statement->kind == DO_SET_FIELD)
        note_field(survey->section, statement);
}

static void list_procedures(Statement *statement, void *procedures)
{
    if (statement->kind != DO_CALL || statement->procedure->callers++ > 0)
        return;
    statements_visit(statement->procedure->body, list_procedures, procedures);
    statement->procedure->index = (int)((GPtrArray *)procedures)->len;
    g_ptr_array_add(procedures, statement->procedure);
}

typedef struct Writers {
    int slot;
    int count;
    const Statement *last;
} Writers;

static void note_writer(Statement *statement, void *context)
{
    Writers *writers = context;

    if (statement->to == writers->slot)
        *writers = (Writers){writers->slot, writers->count + 1, statement};
}

static int given_birth(const Section *section)
{
    Writers writers = {.slot = section->value};

    for (int copies = 0; section->births->len > 0 && copies < MAX_COPIES_FOLLOWED; copies++) {
        section_visit(section, note_writer, &writers);
        if (writers.count != 1 || writers.last->kind != DO_COPY)
            break;
        writers = (Writers){.slot = writers.last->in[0]};
    }
    return writers.count == 1 && writers.last->kind == DO_BIRTH ? writers.last->birth : -1;
}

static void survey_section(Statement *statement, void *context)
{
    Code *code = context;

    if (statement->kind != DO_SECTION)
        return;

    g_autoptr(GHashTable) captured = g_hash_table_new(NULL, NULL);
    Section *section = statement->section;
    Survey survey = {code, section, captured};

    section->index = (int)code->sections->len;
    section->captured = g_array_new(FALSE, FALSE, sizeof(int));
    section->fields = g_array_new(FALSE, FALSE, sizeof(FieldUse));
    section->procedures = g_ptr_array_new();
    section->births = g_ptr_array_new();
    g_ptr_array_add(code->sections, section);
    statements_visit(section->body, list_procedures, section->procedures);
    section_visit(section, survey_statement, &survey);
    section->given_birth = given_birth(section);
    note_slot(&survey, section->value);
    for (size_t i = 0; i < section->extra_count; i++)
        note_slot(&survey, section->extras[i]);
}

void find_effects(Code *code)
{
    statements_visit(code->body, survey_section, code);
}
