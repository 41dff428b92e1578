/* Run-time failures, in the user's terms. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/program/run/machine.h"

bool fail_at(Machine *m, Site site, const char *format, ...)
{
    va_list arguments;

    if (!await_kernels(m))
        return false;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return site_fault(m->err, ERROR_FAILED, site, detail);
}

bool fail_heap_full(Machine *m, Site site)
{
    return fail_at(m, site,
                   "the program needs more than its 4 GiB of heap; use fewer or smaller arrays and objects");
}

bool fail_element(Machine *m, const Section *section, const SectionFault *fault)
{
    g_autoptr(GString) key = g_string_new(NULL);

    if (fault->number == NIL_ELEMENT)
        return fail_at(m, section->site, "element %d of %s is nil; select the others first", fault->position,
                       section->name);
    if (fault->number == ELEMENT_TWICE)
        return fail_at(
            m, section->site,
            "element %d of %s is a duplicate: the same object occurs twice, and would race with itself",
            fault->position, section->name);
    append_value(m, key, integer_value(fault->shown[0]), slot_kind(m, section->value));
    return fail_at(m, section->site,
                   "the key %s occurs twice on the right of pjoin, once at element %d; group that side first",
                   key->str, fault->position);
}

static void append_real(GString *text, double real)
{
    const size_t start = text->len;

    if (!isfinite(real)) {
        g_string_append(text, isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
        return;
    }
    json_write_number(text, real);
    if (!strpbrk(text->str + start, ".e"))
        g_string_append(text, ".0");
}

void append_value(const Machine *m, GString *text, Value value, TypeKind kind)
{
    if (kind == TYPE_FLOAT)
        append_real(text, value.real);
    else if (kind == TYPE_FLAG)
        g_string_append(text, value.integer ? "true" : "false");
    else if (kind == TYPE_SYMBOL)
        g_string_append(text, symbol_name(&m->code->symbols, value.integer));
    else
        g_string_append_printf(text, "%" PRId64, value.integer);
}

char *check_text(const Machine *m, const Check *check, const Value shown[2])
{
    GString *text = g_string_new(NULL);

    for (const char *at = check->text; *at; at++) {
        if (*at == '$' && check->shows_values) {
            if (*++at == '$')
                g_string_append_c(text, '$');
            else
                append_value(m, text, shown[*at - 'a'], check->shown[*at - 'a']);
        } else {
            g_string_append_c(text, *at);
        }
    }
    return g_string_free(text, FALSE);
}
