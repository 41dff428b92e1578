#include "jobs/lib/compiler/emit/divergence.h"

typedef struct SlotFacts {
    Extent uses;
    bool varies;
    int kin; /* a slot that may hold the same scratch array; following these leads to the family's head */
} SlotFacts;

struct Divergence {
    const Code *code;
    const Section *section;
    bool one_class;
    SlotFacts *slots; /* the section's own */
    GHashTable *layouts;
    Extent body;
    Stretch *procedures;
    int *first_writes; /* for each field, the number of the first statement that one may come before, or 0 */
    int numbered;
    bool changed;
};

typedef struct Enclosure Enclosure;
struct Enclosure {
    Stretch *region;
    const Enclosure *outer;
};

/* NULL for a constant or a slot of sequential code. */
static SlotFacts *facts_of(const Divergence *divergence, int slot)
{
    const int own = slot - divergence->section->own_slots;

    return own < 0 || code_slot(divergence->code, slot)->is_constant ? NULL : &divergence->slots[own];
}

static Layout *layout_at(const Divergence *divergence, const Statement *statement)
{
    return g_hash_table_lookup(divergence->layouts, statement);
}

const Layout *layout_of(const Divergence *divergence, const Statement *statement)
{
    return layout_at(divergence, statement);
}

bool slot_is_used(const Divergence *divergence, int slot)
{
    return facts_of(divergence, slot) && facts_of(divergence, slot)->uses.end > 0;
}

const Stretch *stretch_of(const Divergence *divergence, const Procedure *procedure)
{
    return &divergence->procedures[procedure->index];
}

bool slot_is_local(const Divergence *divergence, int slot, const Procedure *procedure)
{
    const Extent extent = procedure ? stretch_of(divergence, procedure)->extent : divergence->body;

    return slot_is_used(divergence, slot) && !code_slot(divergence->code, slot)->is_passed &&
           facts_of(divergence, slot)->uses.first >= extent.first &&
           facts_of(divergence, slot)->uses.first < extent.end;
}

bool slot_varies(const Divergence *divergence, int slot)
{
    return facts_of(divergence, slot) && facts_of(divergence, slot)->varies;
}

/* A passed slot is read only by the lanes that have just set it. */
bool slot_is_confined(const Divergence *divergence, int slot, Extent extent)
{
    const SlotFacts *facts = facts_of(divergence, slot);

    if (code_slot(divergence->code, slot)->is_passed)
        return true;
    return facts && facts->uses.first >= extent.first && facts->uses.end <= extent.end;
}

bool fills_empty_slot(const Divergence *divergence, const Statement *statement)
{
    const Layout *layout = layout_of(divergence, statement);

    return facts_of(divergence, statement->to)->uses.first == layout->number &&
           (!layout->loop ||
            slot_is_confined(divergence, statement->to, layout_of(divergence, layout->loop)->body.extent));
}

bool may_follow_write(const Divergence *divergence, const Statement *get)
{
    const Section *section = divergence->section;
    const int use = section_field_index(section, get->field);

    return section_field(section, use)->written &&
           (section->procedures->len > 0 ||
            layout_of(divergence, get)->number > divergence->first_writes[use]);
}

/* A write in a loop comes before all of that loop's later turns. */
static void note_write(Divergence *divergence, const Statement *set)
{
    int *first = &divergence->first_writes[section_field_index(divergence->section, set->field)];
    const Layout *layout = layout_of(divergence, set);

    while (layout->loop)
        layout = layout_of(divergence, layout->loop);
    *first = *first ? *first : layout->number;
}

static void note_use(Divergence *divergence, int slot)
{
    SlotFacts *facts = facts_of(divergence, slot);

    if (facts)
        facts->uses = (Extent){facts->uses.end > 0 ? facts->uses.first : divergence->numbered,
                               divergence->numbered + 1};
}

static int family_of(const Divergence *divergence, int slot)
{
    while (facts_of(divergence, slot)->kin)
        slot = facts_of(divergence, slot)->kin;
    return slot;
}

static void note_scratch_copy(Divergence *divergence, const Statement *copy)
{
    const int to = family_of(divergence, copy->to);
    const int from = family_of(divergence, copy->in[0]);

    if (to != from)
        facts_of(divergence, to)->kin = from;
}

static Extent number_list(Divergence *divergence, const Statement *list, const Stretch *home,
                          const Statement *loop)
{
    const int first = ++divergence->numbered;

    for (const Statement *statement = list; statement; statement = statement->next) {
        Layout *layout = g_new0(Layout, 1);

        *layout = (Layout){++divergence->numbered, .home = home, .loop = loop};
        g_hash_table_insert(divergence->layouts, (Statement *)statement, layout);
        note_use(divergence, statement->to);
        for (size_t i = 0; i < G_N_ELEMENTS(statement->in); i++)
            note_use(divergence, statement->in[i]);
        if (statement->kind == DO_COPY && code_slot(divergence->code, statement->in[0])->is_scratch &&
            !code_slot(divergence->code, statement->to)->is_passed)
            note_scratch_copy(divergence, statement);
        if (statement->kind == DO_SET_FIELD)
            note_write(divergence, statement);
        if (statement->kind == DO_IF || statement->kind == DO_BLOCK || statement->kind == DO_LOOP) {
            layout->body.extent = number_list(divergence, statement->body, &layout->body,
                                              statement->kind == DO_LOOP ? statement : loop);
            layout->otherwise.extent =
                number_list(divergence, statement->otherwise, &layout->otherwise, loop);
        }
    }
    return (Extent){first, divergence->numbered + 1};
}

/* A slot that is used only inside the loop is set afresh in each turn, and so holds nothing older. */
static void find_rivals(Statement *creation, void *context)
{
    const Divergence *divergence = context;
    const Section *section = divergence->section;
    Layout *layout = layout_at(divergence, creation);

    if (creation->kind != DO_SCRATCH)
        return;
    layout->rivals = g_array_new(FALSE, FALSE, sizeof(int));
    for (int slot = section->own_slots; layout->loop && slot < section->end_slots; slot++) {
        if (code_slot(divergence->code, slot)->is_scratch && slot_is_used(divergence, slot) &&
            family_of(divergence, slot) == family_of(divergence, creation->to) &&
            !slot_is_confined(divergence, slot, layout_of(divergence, layout->loop)->body.extent))
            g_array_append_val(layout->rivals, slot);
    }
}

static bool any_rival_varies(const Divergence *divergence, const Statement *creation)
{
    const GArray *rivals = layout_of(divergence, creation)->rivals;

    for (guint i = 0; i < rivals->len; i++) {
        if (slot_varies(divergence, g_array_index(rivals, int, i)))
            return true;
    }
    return false;
}

bool statement_varies(const Divergence *divergence, const Statement *statement)
{
    const Section *section = divergence->section;
    const bool first_varies = slot_varies(divergence, statement->in[0]);

    switch (statement->kind) {
    case DO_DRAW:
    case DO_COUNT_DRAWS:
    case DO_BIRTH:
    case DO_LOAD_SCRATCH:
        return true;
    case DO_PATH:
        return first_varies || statement->path_value == PATH_SPOT;
    case DO_THRESHOLD:
    case DO_LEAST:
        return false;
    case DO_IS_A:
        return first_varies && !(divergence->one_class && statement->in[0] == section->element);
    case DO_GET_FIELD:
        return first_varies || may_follow_write(divergence, statement);
    case DO_SCRATCH:
        return first_varies || any_rival_varies(divergence, statement);
    default:
        return first_varies || slot_varies(divergence, statement->in[1]) ||
               slot_varies(divergence, statement->in[2]);
    }
}

static void raise_flag(Divergence *divergence, bool *flag)
{
    divergence->changed |= !*flag;
    *flag = true;
}

static void spread_exit(Divergence *divergence, const Statement *exit, const Enclosure *enclosure)
{
    Stretch *target = &layout_at(divergence, exit->target)->body;

    for (; enclosure && enclosure->region->extent.first > target->extent.first;
         enclosure = enclosure->outer) {
        raise_flag(divergence, &enclosure->region->leaks);
        raise_flag(divergence, &target->is_region);
    }
}

static void spread_list(Divergence *divergence, const Statement *list, const Enclosure *enclosure);

static void spread_into(Divergence *divergence, const Statement *list, Stretch *stretch,
                        const Enclosure *outer)
{
    spread_list(divergence, list, stretch->is_region ? &(Enclosure){stretch, outer} : outer);
}

static void spread_list(Divergence *divergence, const Statement *list, const Enclosure *enclosure)
{
    for (const Statement *statement = list; statement; statement = statement->next) {
        const int to = statement->to;

        if (to && !slot_varies(divergence, to) &&
            (statement_varies(divergence, statement) ||
             (enclosure && !slot_is_confined(divergence, to, enclosure->region->extent))))
            raise_flag(divergence, &facts_of(divergence, to)->varies);
        if (statement->kind == DO_EXIT)
            spread_exit(divergence, statement, enclosure);
        if (!statement->body && !statement->otherwise)
            continue;

        Layout *layout = layout_at(divergence, statement);
        if (statement->kind == DO_IF && slot_varies(divergence, statement->in[0]))
            layout->body.is_region = layout->otherwise.is_region = true;
        spread_into(divergence, statement->body, &layout->body, enclosure);
        spread_into(divergence, statement->otherwise, &layout->otherwise, enclosure);
    }
}

static void layout_free(void *pointer)
{
    Layout *layout = pointer;

    g_clear_pointer(&layout->rivals, g_array_unref);
    g_free(layout);
}

static void number_section(Divergence *divergence)
{
    const Section *section = divergence->section;

    note_use(divergence, section->element);
    note_use(divergence, section->second);
    number_list(divergence, section->body, NULL, NULL);
    divergence->numbered += 2;
    note_use(divergence, section->value);
    for (size_t i = 0; i < section->extra_count; i++)
        note_use(divergence, section->extras[i]);
    divergence->body = (Extent){0, divergence->numbered + 1};
    for (guint i = 0; i < section->procedures->len; i++)
        divergence->procedures[i] = (Stretch){
            number_list(divergence, section_procedure(section, i)->body, NULL, NULL), .is_region = true};

    section_visit(section, find_rivals, divergence);
}

Divergence *divergence_find(const Code *code, const Section *section, bool one_class)
{
    Divergence *divergence = g_new(Divergence, 1);

    *divergence = (Divergence){
        .code = code,
        .section = section,
        .one_class = one_class,
        .slots = g_new0(SlotFacts, section->end_slots - section->own_slots),
        .layouts = g_hash_table_new_full(NULL, NULL, NULL, layout_free),
        .procedures = g_new(Stretch, section->procedures->len),
        .first_writes = g_new0(int, section->fields->len),
    };
    number_section(divergence);
    facts_of(divergence, section->element)->varies = true;
    if (section->kind == SECTION_REDUCE)
        facts_of(divergence, section->second)->varies = true;
    do {
        divergence->changed = false;
        spread_list(divergence, section->body, NULL);
        for (guint i = section->procedures->len; i-- > 0;)
            spread_into(divergence, section_procedure(section, i)->body, &divergence->procedures[i], NULL);
    } while (divergence->changed);
    return divergence;
}

void divergence_free(Divergence *divergence)
{
    if (!divergence)
        return;
    g_hash_table_unref(divergence->layouts);
    g_free(divergence->first_writes);
    g_free(divergence->procedures);
    g_free(divergence->slots);
    g_free(divergence);
}
