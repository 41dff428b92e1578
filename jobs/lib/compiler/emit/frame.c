/* The frame of a section's function: its arguments, and its loops over elements and ticks. */
#include "jobs/lib/compiler/emit/emitter.h"
#include "kernels/program/launch.h"

enum {
    MAX_BRACES = 240, /* OpenCL compilers give up at 256 */
    MAX_SCRATCH_CELLS = 16384,
    MAX_CLASS_COPIES = 4
};

static void declare_constant(Emitter *e, const char *type, const char *name, const char *value)
{
    line(e, "const %s %s = %s;", type, name, value);
    offer(e, type, name);
}

static void offer_parameters(Emitter *e)
{
    offer(e, "global long *", "heap");
    offer(e, "global SectionFault *", "fault");
    offer(e, "SectionLaunch", "launch");
    if (e->options.gradient)
        offer(e, "global const int *", "origins");
}

static const char *argument_text(Emitter *e, guint index)
{
    return text_from(e, index < CARRIED_VALUES ? "launch.captured[%u]" : "heap[launch.arguments + %u]",
                     index);
}

static void declare_arguments(Emitter *e)
{
    const Section *section = e->section;
    guint cell = 0;

    for (; cell < section->captured->len; cell++) {
        const Term outer = slot_term(e, g_array_index(section->captured, int, cell));

        declare_constant(e, type_text(outer), outer.text,
                         from_cell(e, argument_text(e, cell), outer.kind, false).text);
    }
    for (guint birth = 0; birth < section->births->len; birth++, cell++)
        declare_constant(e, "long", text_from(e, "firstborn%u", birth), argument_text(e, cell));
    for (guint use = 0; use < section->fields->len; use++, cell += 2) {
        declare_constant(e, "long", text_from(e, "column%u", use),
                         text_from(e, "heap[launch.arguments + %u]", cell));
        if (needs_snapshot(section_field(section, use)))
            declare_constant(e, "long", text_from(e, "snapshot%u", use),
                             text_from(e, "heap[launch.arguments + %u]", cell + 1));
    }
}

static const char *truth_text(bool holds)
{
    return holds ? "true" : "false";
}

static void declare_member(Emitter *e, int slot, int side)
{
    const Term member = slot_term(e, slot);
    const char *cells =
        e->section->kind == SECTION_REDUCE
            ? text_from(e, "paired_items(heap, launch.source, %d, positions)", side)
            : text_from(e, "source_items(heap, launch, %s, place)", truth_text(e->section->over_range));

    declare_constant(e, type_text(member), member.text, from_cell(e, cells, member.kind, true).text);
}

bool is_built_by_class(const Section *section, EmitOptions options)
{
    const int classes = __builtin_popcountll(section->classes & ~NIL_CLASS);

    return takes_classes_apart(section, options) && section->procedures->len == 0 && classes > 1 &&
           classes <= MAX_CLASS_COPIES;
}

static void declare_element(Emitter *e)
{
    const Section *section = e->section;

    line(e, "const long place = first_place(launch, run);");
    declare_constant(
        e, "longs", "positions",
        text_from(e, "positions_of(heap, launch, place, %s)", truth_text(may_be_ordered(section))));
    if (e->sweep)
        declare_constant(e, "longs", "present", "present_lanes(launch, place)");
    declare_member(e, section->element, 0);
    if (section->kind == SECTION_REDUCE)
        declare_member(e, section->second, 1);
    const char *class = text_from(e, "first_lane(%s) >> 32", slot_term(e, section->element).text);
    if (is_built_by_class(section, e->options))
        line(e, "if (%s != only_class) continue;", class);

    if (takes_classes_apart(section, e->options))
        declare_constant(e, "long", "element_class",
                         is_built_by_class(section, e->options) ? "only_class" : class);
}

void declare_slots(Emitter *e, const Procedure *procedure)
{
    const Section *section = e->section;

    for (int slot = section->own_slots; slot < section->end_slots; slot++) {
        if (slot != section->element && slot != section->second &&
            slot_is_local(e->divergence, slot, procedure))
            line(e, "%s %s = 0;", type_text(slot_term(e, slot)), slot_term(e, slot).text);
        else if (!procedure && code_slot(e->code, slot)->is_passed && slot_is_used(e->divergence, slot))
            declare_changing(e, type_text(slot_term(e, slot)), slot_term(e, slot).text, "0");
    }
}

/* One element's pass. */
static void emit_pass(Emitter *e)
{
    offer(e, "long", "tick");
    line(e, "longs live = ALL_LANES;");
    declare_changing(e, "long", "@pass", "launch.pass + tick");
    declare_changing(e, "Turns", "@turns", "(Turns){0}");
    declare_changing(e, "longs", "@draws", "0");
    declare_changing(e, "Block", "@block", "(Block){0}");
    declare_slots(e, NULL);
    emit_list(e, e->section->body);
}

/* The test is at the loop's end, so that a field which is set before it is read is never loaded. */
static void emit_ticks(Emitter *e)
{
    load_own_fields(e);
    open_brace(e, "for (tick = launch.tick;; tick++)");
    line(e, "const long %s = tick;", slot_term(e, e->section->second).text);
    emit_pass(e);
    line(e, "if (%s) break;", ticks_may_fuse(e->section) ? "tick + 1 == launch.tick + launch.ticks" : "true");
    close_brace(e);
    store_own_fields(e);
}

static void emit_value(Emitter *e)
{
    const Section *section = e->section;

    tape_open_path(e);
    emit_pass(e);
    line(e, "const Rows results = result_rows(launch, place, positions, %s);",
         truth_text(may_be_ordered(section)));
    for (size_t i = 0; i <= section->extra_count; i++)
        line(e, "store_rows(heap + %zu * launch.elements, results, %s);", i,
             to_cells(e, slot_term(e, i == 0 ? section->value : section->extras[i - 1])));
    if (e->sweep)
        emit_sweep(e);
}

/* Its loop turns once, and is there for the `continue` that skips another class. The caller frees the text.
 */
static char *scout_text(Emitter *e)
{
    e->is_scout = true;
    declare_arguments(e);
    line(e, "const long tick = launch.tick;");
    open_brace(e, "for (bool is_done = false; !is_done; is_done = true)");
    declare_element(e);
    if (e->section->kind == SECTION_EACH) {
        load_own_fields(e);
        line(e, "const long %s = tick;", slot_term(e, e->section->second).text);
    }
    emit_pass(e);
    close_brace(e);
    e->is_scout = false;

    char *text = g_strdup_printf("INLINE bool scout_#(global long *heap, SectionLaunch launch, uint run, "
                                 "long only_class)\n{\n%s    return false;\n}\n\n",
                                 e->text->str);
    g_string_truncate(e->text, 0);
    return text;
}

static void emit_body(Emitter *e)
{
    offer_parameters(e);
    if (is_built_by_class(e->section, e->options))
        line(e, "if (!may_have_class(heap, launch, share, only_class)) return;");
    declare_arguments(e);
    line(e, "long tick = 0;");
    if (e->section->may_draw)
        line(e, "long drawn_pass = 0;");
    if (e->sweep) {
        declare_constant(e, "Adjoints", "adjoints", "adjoints_of(all_adjoints, launch, share.strand)");
        declare_changing(e, "Tape", "@tape", "tape_of(tapes, launch, share.strand)");
    }
    if (e->scouted)
        line(e, "int scouts = FIRST_SCOUTS;");
    open_brace(e, "for (uint run = share.first; run < share.end; run += share.step)");
    line(e, "if (has_failed(fault)) goto stopped;");
    if (e->scouted)
        line(e, "if (!ON_GPU && scouts > 0 && run + SCOUTS_LEAD < all_of(launch).end) "
                "scouts += scout_#(heap, launch, run + SCOUTS_LEAD, only_class) ? 1 : -1;");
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

/* These come first in the function, but are known only once the rest is written. */
static void prepend_sizes(Emitter *e)
{
    g_autofree char *rest = g_strdup(e->text->str);

    g_string_truncate(e->text, 0);
    if (e->section->procedures->len > 0)
        line(e, "#_State state[1];");
    if (e->scratch_cells > 0) {
        line(e, "longs scratch[%d];", e->scratch_cells);
        offer(e, "longs *", "scratch");
    }
    if (e->sweep)
        declare_constant(e, "long", "most_pushes", text_from(e, "%d", most_pushes(e->sweep)));
    g_string_append(e->text, rest);
}

static void plan_draws(Emitter *e, Kernels *kernels)
{
    const Section *section = e->section;

    e->draws = draws_in(section->body);
    e->makes_normals_ahead = should_make_normals_ahead(section, e->divergence);
    /* Not for peach, where it may turn on `reorder`: the width fixes the order of a gradient's sums. */
    kernels->prefers_wide |= e->makes_normals_ahead && section->kind != SECTION_EACH;
}

static bool check_limits(const Emitter *e, Error *err)
{
    if (e->deepest > MAX_BRACES)
        return site_fault(err, ERROR_INVALID, e->section->site,
                          "with its calls expanded, this section nests more than 240 conditions and loops; "
                          "look values up in an array instead");
    if (e->scratch_cells > MAX_SCRATCH_CELLS)
        return site_fault(err, ERROR_INVALID, e->section->site,
                          "this section keeps too many scratch arrays; make them outside its loops");
    return true;
}

static char *without_marks(const Emitter *e, const char *text)
{
    g_auto(GStrv) pieces = g_strsplit(text, "@", 0);

    return g_strjoinv(e->section->procedures->len > 0 ? "state->" : "", pieces);
}

bool write_section(const Code *code, const Section *section, EmitOptions options, Kernels *kernels,
                   SectionText *text, Error *err)
{
    g_autoptr(Divergence) divergence = divergence_find(code, section, takes_classes_apart(section, options));
    g_autoptr(Sweep) sweep =
        options.gradient && section->kind == SECTION_MEAN ? sweep_new(code, section) : NULL;
    g_autoptr(GPtrArray) pool = pool_new();
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GString) members = g_string_new(NULL);
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(Offer));
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(Function));
    Emitter e = {
        .code = code,
        .section = section,
        .options = options,
        .divergence = divergence,
        .pool = pool,
        .text = body,
        .indent = 1,
        .checks = kernels->by_section[section->index].checks,
        .sweep = sweep,
        .members = members,
        .offers = offers,
        .functions = functions,
    };

    plan_draws(&e, kernels);
    emit_procedures(&e);
    e.scouted = read_to_scout(&e);

    g_autofree char *scout = e.scouted ? scout_text(&e) : NULL;
    (section->is_payoff ? emit_payoff_body : emit_body)(&e);
    prepend_sizes(&e);
    if (!check_limits(&e, err))
        return false;

    g_autofree char *procedures = procedures_text(&e);
    *text = (SectionText){without_marks(&e, scout ? scout : procedures), without_marks(&e, body->str)};
    return true;
}
