/* Reads of the heap, and scratch. */
#include "jobs/lib/compiler/emit/emitter.h"

/* A gradient must never be a silent zero, so only a section with a tape may read what depends on its inputs.
 */
void guard_load(Emitter *e, Site site, Term address, const char *lanes)
{
    const char *depends = text_from(e, "depends_on_inputs(origins, %s, %s)", wide(e, address), lanes);

    if (e->options.gradient && !e->sweep)
        stop_if(e, lanes, (Term){depends, TYPE_FLAG, true}, (Check){.site = site}, "(longs)0", "(longs)0");
}

/* Where lanes have parted, their places are seldom neighbours. */
Term loaded(Emitter *e, const char *cells, Term place, TypeKind kind)
{
    const char *load = e->region ? "gather_cells" : "load_cells";
    const char *cell = place.varies ? text_from(e, "%s(%s, %s, live)", load, cells, place.text)
                                    : text_from(e, "(%s)[%s]", cells, place.text);

    return from_cell(e, cell, kind, place.varies);
}

void follow_load(Emitter *e, const Statement *load, Term address)
{
    if (code_slot(e->code, load->to)->kind == TYPE_FLOAT) {
        guard_load(e, load->site, address, "live");
        tape_load(e, load, address);
    }
}

static void emit_load(Emitter *e, const Statement *load, Term address)
{
    assign(e, load, loaded(e, "heap", address, code_slot(e->code, load->to)->kind));
    follow_load(e, load, address);
}

static void emit_item(Emitter *e, const Statement *load, Term address)
{
    const Term span = slot_term(e, load->in[1]);

    if (load->in[1] == NO_SLOT || span.varies || !address.varies)
        emit_load(e, load, address);
    else
        assign(e, load,
               (Term){text_from(e, "load_objects(heap, %s, %s, live)", span.text, address.text), TYPE_OBJECT,
                      true});
}

static void store_in_scratch(Emitter *e, const Statement *store, Term address)
{
    const char *cells = to_cells(e, slot_term(e, store->in[1]));

    if (address.varies)
        line(e, "store_scratch(scratch, %s, %s, live);", address.text, cells);
    else if (e->region)
        line(e, "scratch[%s] = live ? %s : scratch[%s];", address.text, cells, address.text);
    else
        line(e, "scratch[%s] = %s;", address.text, cells);
    tape_scratch_store(e, store, address);
}

static void emit_load_scratch(Emitter *e, const Statement *load)
{
    const Term address = slot_term(e, load->in[0]);
    const char *cells = address.varies ? text_from(e, "load_scratch(scratch, %s, live)", address.text)
                                       : text_from(e, "scratch[%s]", address.text);

    assign(e, load, from_cell(e, cells, code_slot(e->code, load->to)->kind, true));
    tape_load(e, load, address);
}

/* In a loop, arrays made in earlier turns may still be held. There is a place for each that could be and one
 * more, and the new array takes the first that is free. */
static void avoid_rivals(Emitter *e, const Statement *creation, Term place, const GArray *rivals)
{
    open_brace(e, "for (int step = 0; step < %u; step++)", rivals->len);
    for (guint i = 0; i < rivals->len; i++) {
        const Term rival = slot_term(e, g_array_index(rivals, int, i));
        line(e, "%s = %s == %s >> 32 ? %s + %d : %s;", place.text, place.text, rival.text, place.text,
             creation->capacity, place.text);
    }
    close_brace(e);
}

static void emit_scratch(Emitter *e, const Statement *creation)
{
    const Layout *layout = layout_of(e->divergence, creation);
    const Term size = slot_term(e, creation->in[0]);
    const Term place = {text_from(e, "place%d", layout->number), TYPE_INTEGER,
                        layout->rivals->len > 0 && statement_varies(e->divergence, creation)};

    line(e, "%s %s = %d;", type_text(place), place.text, e->scratch_cells);
    e->scratch_cells += creation->capacity * ((int)layout->rivals->len + 1);
    if (layout->rivals->len > 0)
        avoid_rivals(e, creation, place, layout->rivals);
    assign(e, creation,
           (Term){text_from(e, "%s << 32 | %s", place.text, size.text), TYPE_ARRAY,
                  place.varies || size.varies});
    if (creation->in[1] == NO_SLOT)
        return;

    const TapeMark start = tape_open_loop(e);
    open_brace(e, "for (long item = 0; any_of(live & (item < %s)); item++)", wide(e, size));
    store_in_scratch(e, creation, (Term){text_from(e, "%s + item", place.text), TYPE_INTEGER, place.varies});
    tape_close_loop(e, start);
    close_brace(e);
}

void emit_access(Emitter *e, const Statement *statement)
{
    const Term first = slot_term(e, statement->in[0]);

    switch (statement->kind) {
    case DO_GET_FIELD:
        emit_get_field(e, statement);
        break;
    case DO_SET_FIELD:
        emit_set_field(e, statement);
        break;
    case DO_SPAN:
        emit_load(e, statement,
                  (Term){text_from(e, "launch.directory + %s", first.text), TYPE_INTEGER, first.varies});
        break;
    case DO_LOAD:
        emit_item(e, statement, first);
        break;
    case DO_BIRTH:
        assign(e, statement,
               (Term){text_from(e, "firstborn%d + positions", statement->birth), TYPE_OBJECT, true});
        break;
    case DO_TEST_WORD:
        assign(
            e, statement,
            (Term){fill_in(e, first.varies ? "test_words(heap, $a, live)" : "((global int *)heap)[$a] != 0",
                           statement, false),
                   TYPE_FLAG, first.varies});
        break;
    case DO_PREFETCH:
        emit_prefetch(e, statement, first);
        break;
    case DO_SCRATCH:
        emit_scratch(e, statement);
        break;
    case DO_LOAD_SCRATCH:
        emit_load_scratch(e, statement);
        break;
    default:
        store_in_scratch(e, statement, first);
    }
}
