#include "jobs/basket/input/draft.h"

#include <math.h>

#include "base/json.h"

const char *draft_pointer(Draft *draft, const char *format, ...)
{
    va_list values;

    g_string_assign(draft->pointer, "/params/");
    va_start(values, format);
    g_string_append_vprintf(draft->pointer, format, values);
    va_end(values);
    return draft->pointer->str;
}

Label *draft_input(Draft *draft, InputKind kind, int name, double value)
{
    Span *span = &draft->setup->kinds[kind];

    if (span->count++ == 0)
        span->first = draft->inputs->len;
    g_array_append_val(draft->inputs, value);
    g_array_set_size(draft->labels, ++draft->setup->inputs);

    Label *label = &g_array_index(draft->labels, Label, draft->labels->len - 1);
    label->kind = kind;
    label->name = name;
    label->other = NO_NAME;
    label->time = label->spot = NAN;
    return label;
}

void draft_read_names(Draft *draft, const char *field, const char *noun)
{
    const json_t *list = json_object_get(draft->spec->params, field);
    json_t *member;
    size_t i;

    json_array_foreach (list, i, member) {
        json_set_default(member, "name", json_sprintf("%s_%zu", noun, i));

        const char *name = json_get_text(member, "name");
        size_t first = 0;
        while (!json_text_is(json_array_get(list, first), "name", name))
            first++;
        if (first < i)
            refuse(draft->err, draft_pointer(draft, "%s/%zu/name", field, i),
                   "\"%s\" is already the name of %s %zu", name, noun, first);
        g_ptr_array_add(draft->names, (char *)name);
    }
}
