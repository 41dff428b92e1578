/* Lines, and the values in them. */
#include <inttypes.h>
#include <math.h>

#include "jobs/lib/compiler/emit/emitter.h"

G_GNUC_PRINTF(2, 0)
static void write_line(Emitter *e, const char *format, va_list arguments, const char *ending)
{
    g_string_append_printf(e->text, "%*s", 4 * e->indent, "");
    g_string_append_vprintf(e->text, format, arguments);
    g_string_append(e->text, ending);
}

void line(Emitter *e, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_line(e, format, arguments, "\n");
    va_end(arguments);
}

void open_brace(Emitter *e, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_line(e, format, arguments, " {\n");
    va_end(arguments);
    e->indent++;
    e->deepest = MAX(e->deepest, e->indent);
}

void close_brace(Emitter *e)
{
    e->indent--;
    line(e, "}");
}

const char *text_from(Emitter *e, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pool_keep(e->pool, text);
}

static const char *constant_text(Emitter *e, const Slot *slot)
{
    const double real = slot->constant.real;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (slot->kind != TYPE_FLOAT && slot->constant.integer == INT64_MIN)
        return "LONG_MIN";
    if (slot->kind != TYPE_FLOAT)
        return text_from(e, slot->constant.integer < 0 ? "(%" PRId64 "L)" : "%" PRId64 "L",
                         slot->constant.integer);
    if (!isfinite(real))
        return isnan(real) ? "REAL(NAN)" : real > 0 ? "REAL(INFINITY)" : "REAL(-INFINITY)";
    return text_from(e, "REAL(%s)", g_ascii_formatd(digits, sizeof digits, "%.16e", real));
}

static guint captured_index(const Section *section, int slot)
{
    guint index = 0;

    while (g_array_index(section->captured, int, index) != slot)
        index++;
    return index;
}

/* Slots are numbered within their section, so that two sections that do the same have the same text. */
const char *slot_name(Emitter *e, int slot)
{
    const Slot *facts = code_slot(e->code, slot);
    const char *name = facts->name ? text_from(e, "_%.32s", facts->name) : "";

    if (slot < e->section->own_slots)
        return text_from(e, "outer%u%s", captured_index(e->section, slot), name);
    return text_from(e, "v%d%s", slot - e->section->own_slots, name);
}

Term slot_term(Emitter *e, int slot)
{
    const Slot *facts = code_slot(e->code, slot);
    const char *text = facts->is_constant ? constant_text(e, facts) : slot_name(e, slot);

    return (Term){facts->is_passed ? text_from(e, "@%s", text) : text, facts->kind,
                  slot_varies(e->divergence, slot)};
}

const char *type_text(Term term)
{
    if (term.kind == TYPE_FLOAT)
        return term.varies ? "real" : "real1";
    return term.varies ? "longs" : "long";
}

const char *wide(Emitter *e, Term term)
{
    if (term.varies)
        return term.text;
    return text_from(e, "%s(%s)",
                     term.kind == TYPE_FLOAT  ? "(real)"
                     : term.kind == TYPE_FLAG ? "spread_flag"
                                              : "(longs)",
                     term.text);
}

Term from_cell(Emitter *e, const char *cell, TypeKind kind, bool varies)
{
    if (kind == TYPE_FLOAT)
        cell = text_from(e, "%s(%s)", varies ? "cell_to_real" : "(real1)as_double", cell);
    if (kind == TYPE_FLAG && varies)
        cell = text_from(e, "(%s != 0)", cell);
    return (Term){cell, kind, varies};
}

const char *to_cells(Emitter *e, Term term)
{
    if (term.kind == TYPE_FLOAT)
        return text_from(e, "real_to_cell(%s)", wide(e, term));
    return term.kind == TYPE_FLAG ? text_from(e, "(%s & 1)", wide(e, term)) : wide(e, term);
}

int slot_named(const Statement *statement, char letter)
{
    return letter == 'r' ? statement->to : statement->in[letter - 'a'];
}

const char *fill_in(Emitter *e, const char *text, const Statement *statement, bool at_full_width)
{
    GString *filled = g_string_new(NULL);

    for (; *text; text++) {
        if (*text != '$') {
            g_string_append_c(filled, *text);
            continue;
        }
        text++;
        const Term term = slot_term(e, slot_named(statement, *text));
        g_string_append(filled, at_full_width ? wide(e, term) : term.text);
    }
    return pool_keep(e->pool, g_string_free(filled, FALSE));
}

bool is_masked(const Emitter *e, const Statement *statement)
{
    return e->region && !slot_is_confined(e->divergence, statement->to, e->region->extent) &&
           !fills_empty_slot(e->divergence, statement);
}

void assign(Emitter *e, const Statement *statement, Term value)
{
    const Term to = slot_term(e, statement->to);

    if (value.kind == TYPE_NEVER)
        value = (Term){"0", to.kind, false};
    if (!is_masked(e, statement))
        line(e, "%s = %s;", to.text, to.varies ? wide(e, value) : value.text);
    else if (to.kind == TYPE_FLOAT)
        line(e, "%s = real_where(live, %s, %s);", to.text, wide(e, value), to.text);
    else
        line(e, "%s = live ? %s : %s;", to.text, wide(e, value), to.text);
}

void stop_if(Emitter *e, const char *lanes, Term bad, Check check, const char *first, const char *second)
{
    if (e->is_scout) {
        line(e, "if (any_in(%s, %s)) return false;", lanes, wide(e, bad));
        return;
    }
    g_array_append_val(e->checks, check);
    if (bad.varies)
        line(e, "if (any_in(%s, %s)) STOP(%u, %s & %s, %s, %s)", lanes, bad.text, e->checks->len, lanes,
             bad.text, first, second);
    else
        line(e, "if (%s) STOP(%u, %s, %s, %s)", bad.text, e->checks->len, lanes, first, second);
}
