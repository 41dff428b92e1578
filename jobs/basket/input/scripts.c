/* The sources and inputs of scripted instruments. */
#include "jobs/basket/device/scripts.h"
#include "base/json.h"
#include "jobs/basket/input/draft.h"
#include "jobs/lib/compiler/source_file.h"

typedef struct Sources {
    Draft *draft;
    GPtrArray *texts;
    GPtrArray *values; /* the first of the spec's that gave each */
    GPtrArray *given;  /* each instrument's inputs, as JSON */
    ScriptHeaps heaps;
} Sources;

/* The host compiles in f64 and marks the thresholds, for its trials. */
static Payoff *compile_checked(const char *source, Error *err)
{
    g_autoptr(Payoff) payoff = payoff_compile(source, (PayoffOptions){.marks_thresholds = true}, err);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) checks = payoff ? payoff_emit(payoff, "script", true, text, err) : NULL;

    return checks ? g_steal_pointer(&payoff) : NULL;
}

static gboolean is_same_json(const void *a, const void *b)
{
    return json_equal(a, b);
}

/* A source that does not compile is refused once, and its payoff is NULL. */
static bool find_source(Sources *sources, json_t *value, guint *number, Error *err)
{
    if (g_ptr_array_find_with_equal_func(sources->values, value, is_same_json, number))
        return true;

    g_autofree char *text = source_read(sources->draft->spec, value, err);
    if (!text || g_ptr_array_find_with_equal_func(sources->texts, text, g_str_equal, number))
        return text != NULL;
    if (sources->texts->len == MAX_SOURCES)
        return refuse(
            err, "/params/source",
            "is one more than the %d distinct sources that a book may have; let trades share a source, "
            "and differ in their inputs",
            MAX_SOURCES);
    *number = sources->texts->len;
    g_ptr_array_add(sources->draft->payoffs, compile_checked(text, err));
    g_ptr_array_add(sources->values, value);
    g_ptr_array_add(sources->texts, g_steal_pointer(&text));
    return true;
}

static void check_names(const Payoff *payoff, json_t *given, Error *err)
{
    const char *name;
    json_t *value;

    json_object_foreach (given, name, value) {
        g_autofree char *key = g_strconcat("inputs/", name, NULL);
        g_autofree char *pointer = json_pointer_to("/params/inputs", name);

        if (!g_hash_table_contains(payoff->code->named, key))
            refuse(err, pointer, "is never named in the source; remove it, or check its spelling");
    }
}

static void read_script(Sources *sources, uint m, const json_t *fields, Error *err)
{
    Draft *draft = sources->draft;
    json_t *given = json_object_get(fields, "inputs");
    guint number = 0;

    if (!find_source(sources, json_object_get(fields, "source"), &number, err) ||
        !draft->payoffs->pdata[number])
        return;

    const Payoff *payoff = draft->payoffs->pdata[number];
    g_autofree double *read = g_new0(double, payoff->floats->len);
    check_names(payoff, given, err);
    if (!script_heaps_add(&sources->heaps, payoff, (PayoffInputs){.given = given, .read = read},
                          (ScriptPartial){0}, &draft->trades[m].script, err))
        return;
    draft->contracts[m].script = number;
    draft->trades[m].floats = (Span){draft->inputs->len, payoff->floats->len};
    for (guint i = 0; i < payoff->floats->len; i++) {
        draft_input(draft, INPUT_SCRIPT, (int)(draft->setup->assets + m), read[i])->other =
            (int)draft->names->len;
        g_ptr_array_add(draft->names, payoff->floats->pdata[i]);
    }
}

void draft_read_scripts(Draft *draft)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(g_free);
    Sources sources = {draft, texts, values, given, script_heaps_new()};

    for (uint m = 0; draft->setup->has_scripts && m < draft->setup->instruments; m++) {
        const json_t *fields = json_array_get(draft->instrument_list.members, m);
        const json_t *inputs = json_object_get(fields, "inputs");
        g_auto(Error) faults = {0};

        g_ptr_array_add(given, inputs ? json_to_text(inputs, JSON_STYLE_CANONICAL) : g_strdup("{}"));
        if (draft->contracts[m].script != NO_SCRIPT && json_object_get(fields, "source"))
            read_script(&sources, m, fields, &faults);
        if (error_count(&faults) > 0)
            script_faults_move(draft->err, faults.code, &faults, m, draft_instrument_name(draft, m));
    }
    draft->setup->script_sums = sources.heaps.sums;
    arrays_add_texts(draft->plan, "sources", (const char *const *)texts->pdata, texts->len);
    arrays_add_texts(draft->plan, "script inputs", (const char *const *)given->pdata, given->len);
    script_heaps_clear(&sources.heaps);
}
