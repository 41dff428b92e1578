/* Reads and writes of fields. Those of peach's element are private copies while its ticks last, and are
 * stored afterwards. */
#include "jobs/lib/compiler/emit/emitter.h"

static unsigned stride_of(const Emitter *e, const Class *class)
{
    return e->options.interleaved ? class->fields->len : 1;
}

/* In the field's column. It is the same for all of an object's fields, and so is worked out once. */
static Term field_place(Emitter *e, int use, Term object)
{
    const unsigned stride = stride_of(e, section_field(e->section, use)->field->owner);

    return (Term){text_from(e, "(%s & LOW_HALF) * %u", object.text, stride), TYPE_INTEGER, object.varies};
}

static Term field_address(Emitter *e, const char *base, int use, Term object)
{
    return (Term){text_from(e, "%s%d + %s", base, use, field_place(e, use, object).text), TYPE_INTEGER,
                  object.varies};
}

static Term field_value(Emitter *e, const char *base, int use, Term object)
{
    return loaded(e, text_from(e, "heap + %s%d", base, use), field_place(e, use, object),
                  field_kind(section_field(e->section, use)->field));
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
    const Term other = field_value(e, "snapshot", use, object);
    const char *is_itself = text_from(e, "%s == %s", wide(e, object), slot_term(e, e->section->element).text);

    if (own.kind == TYPE_FLOAT)
        guard_load(e, get->site, field_address(e, "column", use, object), "live");
    assign(e, get,
           may_follow_write(e->divergence, get) ? (Term){where(e, is_itself, own, other), own.kind, true}
                                                : other);
}

void emit_get_field(Emitter *e, const Statement *get)
{
    const int use = section_field_index(e->section, get->field);
    const Term object = slot_term(e, get->in[0]);

    if (e->is_scout && get == e->scouted) {
        line(e, "return fetch_ahead(heap + %s%d, %s, live);",
             section_field(e->section, use)->written ? "snapshot" : "column", use,
             field_place(e, use, object).text);
    } else if (e->section->kind == SECTION_EACH && get->in[0] == e->section->element) {
        assign(e, get, own_field(e, use));
    } else if (section_field(e->section, use)->written) {
        emit_snapshot_read(e, get, use);
    } else {
        assign(e, get, field_value(e, "column", use, object));
        follow_load(e, get, field_address(e, "column", use, object));
    }
}

/* Outside peach the object is one that the section has just made. */
void emit_set_field(Emitter *e, const Statement *set)
{
    const int use = section_field_index(e->section, set->field);
    const Term own = own_field(e, use);
    const Term value = slot_term(e, set->in[1]);

    if (value.kind != TYPE_NEVER && e->section->kind != SECTION_EACH)
        line(e, "store_rows(heap + column%d, rows_of(%s, live), %s);", use,
             wide(e, field_place(e, use, slot_term(e, set->in[0]))), to_cells(e, value));
    else if (value.kind != TYPE_NEVER)
        line(e, "%s = %s;", own.text, e->region ? where(e, "live", value, own) : wide(e, value));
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
            is_alone || is_apart ? "ALL_LANES" : text_from(e, "(%s >> 32 == %u)", element, id);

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
        line(e, "store_rows(heap + column%d, rows, %s);", use, to_cells(e, own_field(e, use)));
}

void load_own_fields(Emitter *e)
{
    for (int use = 0; use < (int)e->section->fields->len; use++) {
        if (section_field(e->section, use)->own)
            declare_changing(e, type_text(own_field(e, use)), own_field(e, use).text, "0");
    }
    move_own_fields(e, load_own_field);
}

void store_own_fields(Emitter *e)
{
    move_own_fields(e, store_own_field);
}

void emit_prefetch(Emitter *e, const Statement *prefetch, Term address)
{
    const Term object = {text_from(e, "heap[%s]", address.text), TYPE_OBJECT, false};

    for (int i = 0; i < (int)e->section->fields->len && !address.varies; i++) {
        const FieldUse *use = section_field(e->section, i);

        if (use->shared && (prefetch->classes & CLASS_BIT(use->field->owner->id)))
            line(e, "PREFETCH(heap + %s);",
                 field_address(e, use->written ? "snapshot" : "column", i, object).text);
    }
}
