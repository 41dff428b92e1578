/* Reads and writes of fields, arrays and scratch. */
#include "jobs/lib/compiler/emit/emitter.h"

/* A gradient must never be a silent zero, so only a section with a tape may read what depends on its inputs.
 */
static void guard_load(Emitter *e, Site site, Term address, const char *lanes)
{
    const char *depends = text_from(e, "depends_on_inputs(origins, %s, %s)", wide(e, address), lanes);

    if (e->options.gradient && !e->sweep)
        stop_if(e, lanes, (Term){depends, TYPE_FLAG, true}, (Check){.site = site}, "(longs)0", "(longs)0");
}

/* Where lanes have parted, their addresses are seldom neighbours. */
static Term loaded(Emitter *e, Term address, TypeKind kind, const char *lanes)
{
    const char *load = e->region ? "gather_cells" : "load_cells";
    const char *cell = address.varies ? text_from(e, "%s(heap, %s, %s)", load, address.text, lanes)
                                      : text_from(e, "heap[%s]", address.text);

    return from_cell(e, cell, kind, address.varies);
}

static void emit_load(Emitter *e, const Statement *load, Term address)
{
    const TypeKind kind = code_slot(e->code, load->to)->kind;

    assign(e, load, loaded(e, address, kind, "live"));
    if (kind == TYPE_FLOAT) {
        guard_load(e, load->site, address, "live");
        tape_load(e, load, address);
    }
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

static unsigned stride_of(const Emitter *e, const Class *class)
{
    return e->options.interleaved ? class->fields->len : 1;
}

static Term field_address(Emitter *e, const char *base, int use, Term object)
{
    const unsigned stride = stride_of(e, section_field(e->section, use)->field->owner);

    return (Term){text_from(e, "%s%d + (%s & LOW_HALF) * %u", base, use, object.text, stride), TYPE_INTEGER,
                  object.varies};
}

static Term own_field(Emitter *e, int use)
{
    const Field *field = section_field(e->section, use)->field;

    return (Term){text_from(e, "@own%d_%.32s", use, field->name), field_kind(field), true};
}

static const char *where(Emitter *e, const char *lanes, Term yes, Term no)
{
    if (no.kind == TYPE_FLOAT)
        return text_from(e, "real_where(%s, %s, %s)", lanes, wide(e, yes), wide(e, no));
    return text_from(e, "(%s ? %s : %s)", lanes, wide(e, yes), wide(e, no));
}

/* The element sees its own writes by any reference, and all others as the pass began. */
static void emit_snapshot_read(Emitter *e, const Statement *get, int use)
{
    const Term object = slot_term(e, get->in[0]);
    const Term own = own_field(e, use);
    const Term other = loaded(e, field_address(e, "snapshot", use, object), own.kind, "live");
    const char *is_itself = text_from(e, "%s == %s", wide(e, object), slot_term(e, e->section->element).text);

    if (own.kind == TYPE_FLOAT)
        guard_load(e, get->site, field_address(e, "column", use, object), "live");
    assign(e, get,
           may_follow_write(e->divergence, get) ? (Term){where(e, is_itself, own, other), own.kind, true}
                                                : other);
}

static void emit_get_field(Emitter *e, const Statement *get)
{
    const int use = section_field_index(e->section, get->field);

    if (e->section->kind == SECTION_EACH && get->in[0] == e->section->element)
        assign(e, get, own_field(e, use));
    else if (section_field(e->section, use)->written)
        emit_snapshot_read(e, get, use);
    else
        emit_load(e, get, field_address(e, "column", use, slot_term(e, get->in[0])));
}

/* Outside peach the object is one that the section has just made. */
static void emit_set_field(Emitter *e, const Statement *set)
{
    const int use = section_field_index(e->section, set->field);
    const Term own = own_field(e, use);
    const Term value = slot_term(e, set->in[1]);

    if (value.kind != TYPE_NEVER && e->section->kind != SECTION_EACH)
        line(e, "store_rows(heap, rows_of(%s, live), %s);",
             wide(e, field_address(e, "column", use, slot_term(e, set->in[0]))), to_cells(e, value));
    else if (value.kind != TYPE_NEVER)
        line(e, "%s = %s, @changed%d = true;", own.text,
             e->region ? where(e, "live", value, own) : wide(e, value), use);
}

typedef void (*OwnFieldMover)(Emitter *e, int use);

static bool has_own_fields(const Section *section, const Class *class)
{
    for (guint use = 0; use < section->fields->len; use++) {
        if (section_field(section, use)->own && section_field(section, use)->field->owner == class)
            return true;
    }
    return false;
}

/* A class at a time, skipping those of which the work-item has no element. */
static void move_own_fields(Emitter *e, OwnFieldMover move)
{
    for (guint id = 1; id < e->code->classes->len; id++) {
        const Class *class = code_class(e->code, (int)id);
        if (!has_own_fields(e->section, class))
            continue;

        const char *element = slot_term(e, e->section->element).text;
        const bool is_alone = !(e->section->classes & ~NIL_CLASS & ~CLASS_BIT(id));
        const bool is_apart = takes_classes_apart(e->section, e->options);
        const char *lanes =
            is_alone || is_apart ? "present" : text_from(e, "(present & (%s >> 32 == %u))", element, id);

        if (is_apart && !is_alone)
            open_brace(e, "if (element_class == %u)", id);
        else
            open_brace(e, "if (any_of(%s))", lanes);

        line(e, "const Rows rows = rows_of((%s & LOW_HALF) * %u, %s);", element, stride_of(e, class), lanes);
        for (int use = 0; use < (int)e->section->fields->len; use++) {
            if (section_field(e->section, use)->own && section_field(e->section, use)->field->owner == class)
                move(e, use);
        }
        close_brace(e);
    }
}

static void load_own_field(Emitter *e, int use)
{
    const Term own = own_field(e, use);
    const char *cells = text_from(e, "load_rows(heap + column%d, rows)", use);

    line(e, "%s = %s;", own.text, from_cell(e, cells, own.kind, true).text);
    if (own.kind == TYPE_FLOAT)
        guard_load(e, e->section->site, field_address(e, "column", use, slot_term(e, e->section->element)),
                   "rows.live");
}

static void store_own_field(Emitter *e, int use)
{
    if (section_field(e->section, use)->written)
        line(e, "if (@changed%d) store_rows(heap + column%d, rows, %s);", use, use,
             to_cells(e, own_field(e, use)));
}

void load_own_fields(Emitter *e)
{
    for (int use = 0; use < (int)e->section->fields->len; use++) {
        if (section_field(e->section, use)->own)
            declare_changing(e, type_text(own_field(e, use)), own_field(e, use).text, "0");
        if (section_field(e->section, use)->written)
            declare_changing(e, "bool", text_from(e, "@changed%d", use), "false");
    }
    move_own_fields(e, load_own_field);
}

void store_own_fields(Emitter *e)
{
    move_own_fields(e, store_own_field);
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

static void emit_prefetch(Emitter *e, const Statement *prefetch, Term address)
{
    const Term object = {text_from(e, "heap[%s]", address.text), TYPE_OBJECT, false};

    for (int i = 0; i < (int)e->section->fields->len && !address.varies; i++) {
        const FieldUse *use = section_field(e->section, i);

        if (use->shared && (prefetch->classes & CLASS_BIT(use->field->owner->id)))
            line(e, "PREFETCH(heap + %s);",
                 field_address(e, use->written ? "snapshot" : "column", i, object).text);
    }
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
        emit_load(e, statement,
                  (Term){text_from(e, "launch.births + %d * launch.elements + positions", statement->birth),
                         TYPE_INTEGER, true});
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
