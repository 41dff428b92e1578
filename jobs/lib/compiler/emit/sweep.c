/* Reverse mode within one path of a pmean.
 *
 * Going forward, each statement on Floats pushes its partials, and each straight run of statements then
 * pushes its number: an entry. The sweep has the runs' adjoint statements from last to first, each under a
 * test for its number, and a loop wherever the path has one. So it retraces any branch or exit without
 * knowing of it. One switch in one loop would too, but every adjoint would be merged from every case, which
 * is slow to build. */
#include <string.h>

#include "jobs/lib/compiler/emit/emitter.h"

struct Sweep {
    const Code *code;
    const Section *section;
    bool *is_active; /* for each own slot, whether it may depend on the inputs */
    bool changed;

    GString *text;
    int entries;
    int pushes; /* in the section's text */

    /* The present run */
    GString *backward;
    GArray *assigned;
    Extent extent;
    int statements;
};

static bool is_active(const Sweep *sweep, int slot)
{
    const Slot *facts = code_slot(sweep->code, slot);
    const int own = slot - sweep->section->own_slots;

    return facts->kind == TYPE_FLOAT && !facts->is_constant && (own < 0 || sweep->is_active[own]);
}

static void spread_activity(Statement *statement, void *context)
{
    Sweep *sweep = context;
    bool activates = statement->kind == DO_LOAD || statement->kind == DO_GET_FIELD ||
                     statement->kind == DO_LOAD_SCRATCH ||
                     (statement->kind == DO_PATH && statement->path_value <= PATH_DISCOUNT);

    for (size_t i = 0; i < G_N_ELEMENTS(statement->in); i++) {
        const bool carries = statement->kind == DO_COPY || (statement->kind == DO_OPERATION &&
                                                            operation_rows[statement->operation].partials[i]);
        activates |= carries && is_active(sweep, statement->in[i]);
    }
    if (activates && !sweep->is_active[statement->to - sweep->section->own_slots])
        sweep->changed = sweep->is_active[statement->to - sweep->section->own_slots] = true;
}

Sweep *sweep_new(const Code *code, const Section *section)
{
    Sweep *sweep = g_new(Sweep, 1);

    *sweep = (Sweep){
        .code = code,
        .section = section,
        .is_active = g_new0(bool, section->end_slots - section->own_slots),
        .text = g_string_new(NULL),
        .backward = g_string_new(NULL),
        .assigned = g_array_new(FALSE, FALSE, sizeof(int)),
    };
    sweep->is_active[section->element - section->own_slots] = true;
    do {
        sweep->changed = false;
        section_visit(section, spread_activity, sweep);
    } while (sweep->changed);
    return sweep;
}

void sweep_free(Sweep *sweep)
{
    if (!sweep)
        return;
    g_array_unref(sweep->assigned);
    g_string_free(sweep->backward, TRUE);
    g_string_free(sweep->text, TRUE);
    g_free(sweep->is_active);
    g_free(sweep);
}

static const char *adjoint_of(Emitter *e, int slot)
{
    const bool is_shared = slot < e->section->own_slots || code_slot(e->code, slot)->is_passed;

    return text_from(e, "%sd_%s", is_shared ? "@" : "", slot_name(e, slot));
}

/* Lines are added in the order of the pushes that they pop, so each goes before those that are there. */
static void undo_with(Emitter *e, const char *text)
{
    g_string_prepend(e->sweep->backward, text_from(e, "%12s%s\n", "", text));
}

/* Pushes the value, and gives the text that pops it. */
static const char *pushed(Emitter *e, Term term)
{
    e->sweep->pushes++;
    if (term.varies) {
        line(e, "push_lanes(&@tape, %s);", term.kind == TYPE_FLOAT ? to_cells(e, term) : term.text);
        return term.kind == TYPE_FLOAT ? "cell_to_real(pop_lanes(&@tape))" : "pop_lanes(&@tape)";
    }
    line(e, "push_shared(&@tape, %s);",
         term.kind == TYPE_FLOAT ? text_from(e, "as_long((double)%s)", term.text) : term.text);
    return term.kind == TYPE_FLOAT ? "(real1)as_double(pop_shared(&@tape))" : "pop_shared(&@tape)";
}

static void begin_statement(Emitter *e, const Statement *statement)
{
    Sweep *sweep = e->sweep;
    const int number = layout_of(e->divergence, statement)->number;

    if (sweep->statements++ == 0)
        sweep->extent.first = number;
    sweep->extent.end = number + 1;
}

/* The statement overwrote its slot, so going back it takes that slot's adjoint, as `seed`, and clears it. */
static void end_statement(Emitter *e, const Statement *statement)
{
    const char *adjoint = adjoint_of(e, statement->to);

    g_array_append_val(e->sweep->assigned, statement->to);
    if (is_masked(e, statement))
        undo_with(e, text_from(e, "seed = take_adjoint(&%s, %s);", adjoint,
                               pushed(e, (Term){"live", TYPE_INTEGER, true})));
    else
        undo_with(e, text_from(e, "seed = %s, %s = 0;", adjoint, adjoint));
}

static bool is_of_constants(const Emitter *e, const Statement *statement, const char *partial)
{
    for (const char *mark = strchr(partial, '$'); mark; mark = strchr(mark + 1, '$')) {
        if (!code_slot(e->code, slot_named(statement, mark[1]))->is_constant)
            return false;
    }
    return true;
}

static bool names_varying(const Emitter *e, const Statement *statement, const char *partial)
{
    for (const char *mark = strchr(partial, '$'); mark; mark = strchr(mark + 1, '$')) {
        if (slot_varies(e->divergence, slot_named(statement, mark[1])))
            return true;
    }
    return false;
}

/* The text that gives a partial during the sweep. One that cannot change along the path needs no tape. */
static const char *kept_partial(Emitter *e, const Statement *statement, const char *partial)
{
    const char *text = fill_in(e, partial, statement, true);

    if (is_of_constants(e, statement, partial))
        return text;
    if (strlen(partial) == strlen("$a") && partial[0] == '$') {
        const int slot = slot_named(statement, partial[1]);

        return slot < e->section->own_slots ? slot_term(e, slot).text : pushed(e, slot_term(e, slot));
    }
    if (names_varying(e, statement, partial))
        return pushed(e, (Term){text, TYPE_FLOAT, true});
    return pushed(e, (Term){text_from(e, "first_lane(%s)", text), TYPE_FLOAT, false});
}

void tape_assignment(Emitter *e, const Statement *statement)
{
    if (!e->sweep || !is_active(e->sweep, statement->to))
        return;
    begin_statement(e, statement);
    for (size_t i = 0; i < G_N_ELEMENTS(statement->in); i++) {
        const char *partial =
            statement->kind == DO_COPY ? "1" : operation_rows[statement->operation].partials[i];
        if (!partial || !is_active(e->sweep, statement->in[i]))
            continue;

        const char *adjoint = adjoint_of(e, statement->in[i]);
        if (is_one_of(partial, "1 -1"))
            undo_with(e, text_from(e, "%s %c= seed;", adjoint, *partial == '-' ? '-' : '+'));
        else
            undo_with(e,
                      text_from(e, "%s += chained(seed, %s);", adjoint, kept_partial(e, statement, partial)));
    }
    end_statement(e, statement);
}

static const char *pushed_address(Emitter *e, Term address, int where_not_live)
{
    return pushed(
        e, (Term){text_from(e, "live ? %s : %d", wide(e, address), where_not_live), TYPE_INTEGER, true});
}

void tape_load(Emitter *e, const Statement *statement, Term address)
{
    if (!e->sweep || !is_active(e->sweep, statement->to))
        return;
    begin_statement(e, statement);
    if (statement->kind == DO_LOAD_SCRATCH)
        undo_with(e, text_from(e, "credit_scratch(scratch, %s, seed);", pushed_address(e, address, -1)));
    else if (address.varies)
        undo_with(e,
                  text_from(e, "credit_lanes(adjoints, origins, %s, seed);", pushed_address(e, address, 0)));
    else
        undo_with(e, text_from(e, "credit_shared(adjoints, origins, %s, seed);", pushed(e, address)));
    end_statement(e, statement);
}

void tape_reading(Emitter *e, const Statement *statement, const char *credit_opening, Term index)
{
    if (!e->sweep || !is_active(e->sweep, statement->to))
        return;
    begin_statement(e, statement);
    undo_with(e, text_from(e, "%s, %s, seed);", credit_opening, pushed(e, index)));
    end_statement(e, statement);
}

void tape_scratch_store(Emitter *e, const Statement *statement, Term address)
{
    const int value = statement->in[1];

    if (!e->sweep || code_slot(e->code, value)->kind != TYPE_FLOAT)
        return;
    begin_statement(e, statement);
    if (is_active(e->sweep, value))
        undo_with(e, text_from(e, "%s += seed;", adjoint_of(e, value)));
    undo_with(e, text_from(e, "seed = take_scratch(scratch, %s);", pushed_address(e, address, -1)));
}

/* An adjoint that lives and dies within one run is declared there, so that it holds no register elsewhere. */
static void declare_passing_adjoints(Emitter *e)
{
    Sweep *sweep = e->sweep;
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < sweep->assigned->len; i++) {
        const int slot = g_array_index(sweep->assigned, int, i);
        if (!code_slot(e->code, slot)->is_passed && slot_is_confined(e->divergence, slot, sweep->extent) &&
            g_hash_table_add(declared, GINT_TO_POINTER(slot)))
            undo_with(e, text_from(e, "real %s = 0;", adjoint_of(e, slot)));
    }
}

void tape_close_entry(Emitter *e)
{
    Sweep *sweep = e->sweep;

    if (!sweep || sweep->statements == 0)
        return;
    line(e, "push_shared(&@tape, %d);", ++sweep->entries);
    sweep->pushes++;

    declare_passing_adjoints(e);
    g_string_prepend(sweep->text,
                     text_from(e, "%8sif (entry == %d) {\n%s%12sentry = pop_shared(&@tape);\n%8s}\n", "",
                               sweep->entries, sweep->backward->str, "", ""));
    g_string_truncate(sweep->backward, 0);
    g_array_set_size(sweep->assigned, 0);
    sweep->statements = 0;
}

/* Between two of these tests no push runs twice. */
static void test_for_room(Emitter *e)
{
    line(e, "if (!has_room(&@tape, most_pushes)) STOP(TAPE_FULL, present, (longs)0, (longs)0)");
}

void tape_open_path(Emitter *e)
{
    if (!e->sweep)
        return;
    test_for_room(e);
    line(e, "push_shared(&@tape, 0);");
    e->sweep->pushes++;
}

/* The procedure has pushed a tape of its own, from a 0 up, and the call is an entry above that. */
void tape_call(Emitter *e, const Statement *call)
{
    if (!e->sweep)
        return;
    test_for_room(e);
    begin_statement(e, call);
    undo_with(e, text_from(e, "%s_back(state);", procedure_name(e, call->procedure)));
}

TapeMark tape_open_loop(Emitter *e)
{
    tape_close_entry(e);
    return e->sweep ? (TapeMark){e->sweep->entries, e->sweep->text->len} : (TapeMark){0};
}

void tape_close_loop(Emitter *e, TapeMark start)
{
    Sweep *sweep = e->sweep;

    tape_close_entry(e);
    if (!sweep || sweep->entries == start.entries)
        return;
    test_for_room(e);
    g_string_insert(sweep->text, (gssize)(sweep->text->len - start.length), text_from(e, "%8s}\n", ""));
    g_string_prepend(sweep->text, text_from(e, "%8swhile (entry > %d && entry <= %d) {\n", "", start.entries,
                                            sweep->entries));
}

static void declare_local_adjoints(Emitter *e, const Procedure *procedure)
{
    line(e, "real seed;");
    for (int slot = e->section->own_slots; slot < e->section->end_slots; slot++) {
        if (is_active(e->sweep, slot) && slot_is_local(e->divergence, slot, procedure))
            line(e, "real %s = 0;", adjoint_of(e, slot));
    }
}

static void declare_shared_adjoints(Emitter *e)
{
    const Section *section = e->section;

    for (guint i = 0; i < section->captured->len; i++) {
        if (is_active(e->sweep, g_array_index(section->captured, int, i)))
            declare_changing(e, "real", adjoint_of(e, g_array_index(section->captured, int, i)), "0");
    }
    for (int slot = section->own_slots; slot < section->end_slots; slot++) {
        if (is_active(e->sweep, slot) && code_slot(e->code, slot)->is_passed)
            declare_changing(e, "real", adjoint_of(e, slot), "0");
    }
    /* The path is over, so its scratch can hold the adjoints of scratch. */
    if (e->scratch_cells > 0)
        line(e, "for (int cell = 0; cell < %d; cell++) scratch[cell] = 0;", e->scratch_cells);
}

static void emit_entries(Emitter *e)
{
    line(e, "long entry = pop_shared(&@tape);");
    g_string_append(e->text, e->sweep->text->str);
    g_string_truncate(e->sweep->text, 0);
}

void emit_procedure_sweep(Emitter *e, const Procedure *procedure)
{
    declare_local_adjoints(e, procedure);
    emit_entries(e);
}

int most_pushes(const Sweep *sweep)
{
    return sweep->pushes;
}

void emit_sweep(Emitter *e)
{
    const Section *section = e->section;

    declare_local_adjoints(e, NULL);
    declare_shared_adjoints(e);
    if (is_active(e->sweep, section->value))
        line(e, "%s = real_where(present, 1, 0);", adjoint_of(e, section->value));
    emit_entries(e);
    for (guint i = 0; i < section->captured->len; i++) {
        const int slot = g_array_index(section->captured, int, i);
        if (is_active(e->sweep, slot))
            line(e, "credit_shared(adjoints, origins, launch.arguments + %u, %s);", i, adjoint_of(e, slot));
    }
    if (is_active(e->sweep, section->element))
        line(e, "credit_lanes(adjoints, origins, present ? launch.source.start + positions : 0, %s);",
             adjoint_of(e, section->element));
}
