/* A section's procedures, each a function of its own, and the state that they share with the section.
 *
 * A function gives false when the work-item is to stop. In the texts, # stands for the kernel's name. */
#include <string.h>

#include "jobs/lib/compiler/emit/emitter.h"

enum {
    MAX_ADDED_STATEMENTS = 64
};

static bool has_procedures(const Emitter *e)
{
    return e->section->procedures->len > 0;
}

static void add_member(Emitter *e, const char *type, const char *name)
{
    g_string_append_printf(e->members, "    %s %s;\n", type, name);
}

void declare_changing(Emitter *e, const char *type, const char *marked_name, const char *value)
{
    if (has_procedures(e))
        add_member(e, type, marked_name + 1);
    line(e, "%s%s%s = %s;", has_procedures(e) ? "" : type, has_procedures(e) ? "" : " ", marked_name, value);
}

void offer(Emitter *e, const char *type, const char *name)
{
    if (!has_procedures(e))
        return;
    add_member(e, type, name);
    line(e, "state->%s = %s;", name, name);
    g_array_append_val(e->offers, ((Offer){type, name}));
}

const char *procedure_name(Emitter *e, const Procedure *procedure)
{
    char *name = pool_keep(e->pool, g_strndup(procedure->name, 32));

    return text_from(e, "#_%d_%s", procedure->index + 1,
                     g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
}

void emit_call(Emitter *e, const Statement *call)
{
    tape_close_entry(e);
    line(e, "if (!%s(state, live)) goto stopped;", procedure_name(e, call->procedure));
    tape_call(e, call);
}

/* Inlining may add only so much to a kernel. But it is worth doing where it is cheap, since PoCL 3.1's time
 * doubles with each level of functions that remain. */
static bool is_inlined(const Procedure *procedure, size_t size)
{
    return (size_t)(procedure->callers - 1) * size <= MAX_ADDED_STATEMENTS;
}

typedef struct Weighing {
    const size_t *sizes; /* of the procedures before this one */
    size_t size;
} Weighing;

static void weigh(Statement *statement, void *context)
{
    Weighing *weighing = context;
    const size_t callee = statement->kind == DO_CALL ? weighing->sizes[statement->procedure->index] : 0;

    weighing->size += callee > 0 && is_inlined(statement->procedure, callee) ? callee : 1;
}

static void emit_forward(Emitter *e, const Procedure *procedure)
{
    e->region = stretch_of(e->divergence, procedure);
    line(e, "bool is_sound = false;");
    declare_slots(e, procedure);
    tape_open_path(e);
    emit_list(e, procedure->body);
    line(e, "is_sound = true;");
    line(e, "stopped:");
    line(e, "return is_sound;");
    e->region = NULL;
}

static void add_function(Emitter *e, const Procedure *procedure, const char *head,
                         void (*emit)(Emitter *e, const Procedure *procedure))
{
    emit(e, procedure);

    const Function function = {head, text_from(e, "%s", e->text->str)};
    g_array_append_val(e->functions, function);
    g_string_truncate(e->text, 0);
}

void emit_procedures(Emitter *e)
{
    g_autofree size_t *sizes = g_new(size_t, e->section->procedures->len);

    for (guint i = 0; i < e->section->procedures->len; i++) {
        const Procedure *procedure = section_procedure(e->section, i);
        Weighing weighing = {sizes, 1};

        statements_visit(procedure->body, weigh, &weighing);
        sizes[i] = weighing.size;

        const char *linkage = is_inlined(procedure, sizes[i]) ? "INLINE" : "OUT_OF_LINE";
        const char *name = procedure_name(e, procedure);
        add_function(e, procedure, text_from(e, "%s bool %s(#_State *state, longs live)", linkage, name),
                     emit_forward);
        if (e->sweep)
            add_function(e, procedure, text_from(e, "%s void %s_back(#_State *state)", linkage, name),
                         emit_procedure_sweep);
    }
}

/* STOP() names some that its text does not show. */
static bool needs(const Function *function, const Offer *offered)
{
    return strstr(function->body, offered->name) ||
           (is_one_of(offered->name, "fault launch positions tick") && strstr(function->body, "STOP("));
}

char *procedures_text(const Emitter *e)
{
    GString *text = g_string_new(NULL);

    if (has_procedures(e))
        g_string_printf(text, "typedef struct {\n%s} #_State;\n\n", e->members->str);
    for (guint i = 0; i < e->functions->len; i++) {
        const Function *function = &g_array_index(e->functions, Function, i);

        g_string_append_printf(text, "%s\n{\n", function->head);
        for (guint j = 0; j < e->offers->len; j++) {
            const Offer *offered = &g_array_index(e->offers, Offer, j);

            if (needs(function, offered))
                g_string_append_printf(text, "    %s %s = state->%s;\n", offered->type, offered->name,
                                       offered->name);
        }
        g_string_append_printf(text, "%s}\n\n", function->body);
    }
    return g_string_free(text, FALSE);
}
