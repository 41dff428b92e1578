/* A payoff's block as an OpenCL function. kernels/basket/script.cl has what it calls besides kernels/program.
 */
#include "jobs/lib/compiler/emit/emitter.h"
#include "jobs/lib/compiler/payoff/payoff.h"

/* By PathValue. */
static const char *const readers[] = {"spot", "discount", "time", "steepness", "dates", "assets"};

/* A reader whose name ends in `_lanes` takes an index for each lane. */
void emit_path_value(Emitter *e, const Statement *statement)
{
    const PathValue value = statement->path_value;
    const Term second = slot_term(e, statement->in[1]);
    Term index = slot_term(e, statement->in[0]);

    if (value == PATH_SPOT)
        index = (Term){text_from(e, "(%s * ASSETS + %s)", index.text, second.text), TYPE_INTEGER,
                       index.varies || second.varies};
    if (index.varies)
        index.text = text_from(e, "(live ? %s : 0)", index.text);

    const char *name = text_from(e, "%s%s", readers[value], index.varies ? "_lanes" : "");
    const char *step = value == PATH_STEEPNESS ? text_from(e, ", %s", second.text) : "";
    const char *text = value >= PATH_DATES ? text_from(e, "path_%s(path)", name)
                                           : text_from(e, "path_%s(path, %s%s)", name, index.text, step);

    assign(e, statement,
           (Term){text, code_slot(e->code, statement->to)->kind, statement_varies(e->divergence, statement)});
    tape_reading(e, statement, text_from(e, "credit_path_%s(path", name), index);
}

/* All of a trade's captured values lie in its heap, and a field's column is its place in an object. */
void emit_payoff_body(Emitter *e)
{
    const Section *section = e->section;

    line(e, "OPEN_SCRIPT(path, %d)", MAX_PAYOFF_TURNS);
    for (guint i = 0; i < section->captured->len; i++) {
        const Term outer = slot_term(e, g_array_index(section->captured, int, i));

        line(e, "const %s %s = %s;", type_text(outer), outer.text,
             from_cell(e, text_from(e, "heap[launch.arguments + %u]", i), outer.kind, false).text);
    }
    for (guint use = 0; use < section->fields->len; use++)
        line(e, "const long column%u = %d;", use, section_field(section, use)->field->index);
    declare_slots(e, NULL);
    tape_open_path(e);
    emit_list(e, section->body);
    line(e, "paid = real_where(present, %s, 0);", wide(e, slot_term(e, section->value)));
    if (e->sweep)
        emit_sweep(e);
    line(e, "stopped:");
    line(e, "return paid;");
}

GArray *payoff_emit(const Payoff *payoff, const char *name, bool with_adjoint, GString *text, Error *err)
{
    g_autoptr(GArray) checks = g_array_new(FALSE, FALSE, sizeof(Check));
    Kernels kernels = {.by_section = &(Kernel){.checks = checks}};
    SectionText written;

    if (!write_section(payoff->code, payoff->section, (EmitOptions){.gradient = with_adjoint}, &kernels,
                       &written, err))
        return NULL;
    g_string_append_printf(text, "SECTION real %s(Script *path)\n{\n%s}\n\n", name, written.body);
    g_free(written.procedures);
    g_free(written.body);
    return g_steal_pointer(&checks);
}
