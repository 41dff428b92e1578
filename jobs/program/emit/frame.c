/* The frame of a section's function: its arguments, and its loops over elements and ticks. */
#include "jobs/program/emit/emitter.h"
#include "kernels/program/launch.h"

enum {
    MAX_BRACES = 240, /* OpenCL compilers give up at 256 */
    MAX_SCRATCH_CELLS = 16384
};

static void declare_arguments(Emitter *e)
{
    const Section *section = e->section;
    guint cell = 0;

    for (; cell < section->captured->len; cell++) {
        const Term outer = slot_term(e, g_array_index(section->captured, int, cell));
        const char *value = cell < CARRIED_VALUES ? text_from(e, "launch.captured[%u]", cell)
                                                  : text_from(e, "heap[launch.arguments + %u]", cell);

        line(e, "const %s %s = %s;", type_text(outer), outer.text,
             from_cell(e, value, outer.kind, false).text);
    }
    for (guint use = 0; use < section->fields->len; use++, cell += 2) {
        line(e, "const long column%u = heap[launch.arguments + %u];", use, cell);
        if (needs_snapshot(section_field(section, use)))
            line(e, "const long snapshot%u = heap[launch.arguments + %u];", use, cell + 1);
    }
}

/* preduce reads its source at the first level, and then its own results. */
static const char *is_range_text(const Section *section)
{
    if (!section->over_range)
        return "false";
    return section->kind == SECTION_REDUCE ? "launch.source.is_range" : "true";
}

static void declare_member(Emitter *e, int slot, const char *places)
{
    const Term member = slot_term(e, slot);
    const char *cells = text_from(e, "source_items(heap, launch.source.start, %s, %s, present)",
                                  is_range_text(e->section), places);

    line(e, "const %s %s = %s;", type_text(member), member.text, from_cell(e, cells, member.kind, true).text);
}

static void declare_element(Emitter *e)
{
    const Section *section = e->section;

    line(e, "const longs places = places_of(launch, run);");
    line(e, "const longs positions = %s;",
         section->kind == SECTION_EACH ? "ordered_positions(heap, launch, places)"
                                       : "positions_of(launch, places)");
    line(e, "const longs present = positions >= 0;");
    declare_member(e, section->element, section->kind == SECTION_REDUCE ? "2 * places" : "places");
    if (section->kind == SECTION_REDUCE)
        declare_member(e, section->second, "2 * places + 1");
    if (section->kind == SECTION_EACH && e->options.reordered)
        line(e, "const long element_class = first_lane(%s) >> 32;", slot_term(e, section->element).text);
}

/* One element's pass. */
static void emit_pass(Emitter *e)
{
    const Section *section = e->section;

    line(e, "longs live = present;");
    line(e, "long pass = launch.pass + tick;");
    line(e, "longs turns = 0;");
    line(e, "Draws draws = {0};");
    line(e, "Block block = {0};");
    for (int slot = section->own_slots; slot < section->end_slots; slot++) {
        if (slot != section->element && slot != section->second && slot_is_used(e->divergence, slot))
            line(e, "%s %s = 0;", type_text(slot_term(e, slot)), slot_term(e, slot).text);
    }
    emit_list(e, section->body);
}

static void emit_ticks(Emitter *e)
{
    load_own_fields(e);
    if (g_hash_table_size(e->openings) > 0) {
        line(e, "Openings openings;");
        line(e, "openings.end_pass = 0;");
    }
    open_brace(e, "for (tick = launch.tick; tick < launch.tick + launch.ticks; tick++)");
    line(e, "const long %s = tick;", slot_term(e, e->section->second).text);
    emit_pass(e);
    close_brace(e);
    store_own_fields(e);
}

static void emit_value(Emitter *e)
{
    tape_open_path(e);
    emit_pass(e);
    line(e, "store_rows(heap, rows_of(launch.results + places, present), %s);",
         to_cells(e, slot_term(e, e->section->value)));
    if (e->sweep)
        emit_sweep(e);
}

static void emit_body(Emitter *e)
{
    declare_arguments(e);
    line(e, "long tick = 0;");
    if (e->section->may_draw)
        line(e, "long drawn_pass = 0;");
    if (e->sweep) {
        line(e, "const Adjoints adjoints = adjoints_of(all_adjoints, launch, share.first);");
        line(e, "Tape tape = tape_of(tapes, launch, share.first);");
    }
    open_brace(e, "for (uint run = share.first; run < share.end; run += share.step)");
    line(e, "if (has_failed(fault)) goto stopped;");
    declare_element(e);
    if (e->section->kind == SECTION_EACH)
        emit_ticks(e);
    else
        emit_value(e);
    close_brace(e);
    if (e->section->may_draw)
        line(e, "if (drawn_pass) fault->drawn_pass = drawn_pass;");
    line(e, "stopped:;");
}

char *section_text(const Code *code, const Section *section, EmitOptions options, Kernels *kernels,
                   Error *err)
{
    GArray *checks = kernels->by_section[section->index].checks;
    g_autoptr(Divergence) divergence =
        divergence_find(code, section, options.reordered && section->kind == SECTION_EACH);
    g_autoptr(Sweep) sweep =
        options.gradient && section->kind == SECTION_MEAN ? sweep_new(code, section) : NULL;
    g_autoptr(GPtrArray) pool = pool_new();
    g_autoptr(GString) body = g_string_new(NULL);
    Emitter e = {code, section,     options,          divergence,    pool,
                 body, .indent = 1, .checks = checks, .sweep = sweep};

    e.draws = draws_in(section->body);
    e.makes_normals_ahead = should_make_normals_ahead(section, divergence);
    e.normals_in_step = e.makes_normals_ahead && draws_are_in_step(divergence, section->body);
    /* Not for peach, where it may turn on `reorder`: the width fixes the order of a gradient's sums. */
    kernels->prefers_wide |= e.makes_normals_ahead && section->kind != SECTION_EACH;

    g_autoptr(GHashTable) openings = e.openings = opening_draws(&e);
    emit_body(&e);
    if (e.deepest > MAX_BRACES || e.scratch_cells > MAX_SCRATCH_CELLS) {
        site_fault(err, ERROR_INVALID, section->site,
                   e.deepest > MAX_BRACES
                       ? "with its calls expanded, this section nests more than 240 conditions and "
                         "loops; look values up in an array instead"
                       : "this section keeps too many scratch arrays; make them outside its loops");
        return NULL;
    }
    return g_strconcat(e.scratch_cells > 0 ? text_from(&e, "    longs scratch[%d];\n", e.scratch_cells) : "",
                       body->str, NULL);
}
