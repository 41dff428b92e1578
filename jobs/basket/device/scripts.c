#include "jobs/basket/device/scripts.h"

#include <string.h>

#include "base/json.h"

enum {
    MAX_BOOK_CELLS = 1 << 25
};

ScriptHeaps script_heaps_new(void)
{
    return (ScriptHeaps){g_array_new(FALSE, FALSE, sizeof(Value)), g_array_new(FALSE, TRUE, sizeof(int)),
                         .partials = g_array_new(FALSE, FALSE, sizeof(ScriptPartial))};
}

void script_heaps_clear(ScriptHeaps *heaps)
{
    g_array_unref(heaps->cells);
    g_array_unref(heaps->origins);
    g_array_unref(heaps->partials);
}

/* Each cell that an input moves gets a sum of its own. Sum 0 takes the adjoints of all the others. */
static void note_slopes(ScriptHeaps *heaps, const GArray *heap, ScriptPartial partial, ScriptTerms *terms)
{
    int *origins = &g_array_index(heaps->origins, int, terms->first_cell);

    for (guint cell = 0; cell < heap->len; cell++) {
        partial.partial = g_array_index(heap, Dual, cell).slope;
        if (partial.partial == 0)
            continue;
        if (origins[cell] == 0)
            origins[cell] = (int)terms->sums++;
        partial.sum = terms->first_sum + (uint)origins[cell];
        g_array_append_val(heaps->partials, partial);
    }
}

/* The code runs once more for each Float input, carrying the derivatives by that one. */
bool script_heaps_add(ScriptHeaps *heaps, const Payoff *payoff, PayoffInputs inputs, ScriptPartial first,
                      ScriptTerms *terms, Error *err)
{
    inputs.varied = NO_FLOAT;

    g_autoptr(Evaluator) plain = evaluator_new(payoff, inputs, err);
    if (!plain)
        return false;
    if (heaps->cells->len + plain->heap->len > MAX_BOOK_CELLS)
        return refuse(err, "/params/source", "takes the book's scripts past %d items of data in all",
                      MAX_BOOK_CELLS);

    terms->first_cell = heaps->cells->len;
    terms->arguments = (uint)plain->arguments;
    terms->first_sum = heaps->sums;
    terms->sums = 1;
    for (guint cell = 0; cell < plain->heap->len; cell++)
        g_array_append_val(heaps->cells, g_array_index(plain->heap, Dual, cell).value);
    g_array_set_size(heaps->origins, heaps->cells->len);

    for (inputs.varied = 0; inputs.varied < (int)payoff->floats->len; inputs.varied++, first.input++) {
        g_autoptr(Evaluator) varied = evaluator_new(payoff, inputs, err);

        note_slopes(heaps, varied->heap, first, terms);
    }
    heaps->sums += terms->sums;
    return true;
}

static bool add_sources(Scripts *scripts, bool with_adjoint, Error *err)
{
    g_autofree const char **sources = arrays_get_texts(scripts->model->plan, "sources");
    g_autoptr(GString) choice = g_string_new("INLINE real run_script(uint script, Script *path)\n{\n");

    for (uint i = 0; sources[i]; i++) {
        g_autofree char *name = g_strdup_printf("script_%u", i);
        Payoff *payoff =
            payoff_compile(sources[i], (PayoffOptions){.single = scripts->model->setup->single}, err);
        GArray *checks = payoff ? payoff_emit(payoff, name, with_adjoint, scripts->text, err) : NULL;

        g_ptr_array_add(scripts->payoffs, payoff);
        if (!checks)
            return false;
        g_ptr_array_add(scripts->checks, checks);
        if (sources[i + 1])
            g_string_append_printf(choice, "    if (script == %u)\n    ", i);
        g_string_append_printf(choice, "    return %s(path);\n", name);
    }
    g_string_append_printf(scripts->text, "%s}\n", choice->str);
    return true;
}

static bool add_trade(Scripts *scripts, const double *inputs, uint m, const char *given_text, Error *err)
{
    const Model *model = scripts->model;
    const Span floats = model->trades[m].floats;
    json_auto_t *given = json_loads(given_text, 0, NULL);
    g_autofree double *moves = g_new(double, floats.count);

    for (uint i = 0; i < floats.count; i++)
        moves[i] = inputs[floats.first + i] - model->inputs[floats.first + i];
    scripts->terms[m] = model->trades[m].script;
    return script_heaps_add(&scripts->heaps, g_ptr_array_index(scripts->payoffs, model->contracts[m].script),
                            (PayoffInputs){.given = given, .moves = moves},
                            (ScriptPartial){.instrument = m, .input = floats.first}, &scripts->terms[m], err);
}

static bool fail_trade(const Model *model, uint instrument, Error *faults, Error *err)
{
    g_autofree const char **names = arrays_get_texts(model->plan, "names");

    return script_faults_move(err, ERROR_FAILED, faults, instrument,
                              names[model->setup->assets + instrument]);
}

Scripts *scripts_new(const Model *model, const double *inputs, bool with_adjoint, Error *err)
{
    g_autoptr(Scripts) scripts = g_new(Scripts, 1);
    g_auto(Error) faults = {0};

    *scripts = (Scripts){model,
                         g_ptr_array_new_with_free_func((GDestroyNotify)payoff_free),
                         g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                         g_string_new(NULL),
                         script_heaps_new(),
                         g_new0(ScriptTerms, model->setup->instruments)};
    if (!model->setup->has_scripts)
        return g_steal_pointer(&scripts);
    if (!add_sources(scripts, with_adjoint, err))
        return NULL;

    g_autofree const char **given = arrays_get_texts(model->plan, "script inputs");
    for (uint m = 0; m < model->setup->instruments; m++) {
        if (model->contracts[m].script != NO_SCRIPT && !add_trade(scripts, inputs, m, given[m], &faults)) {
            fail_trade(model, m, &faults, err);
            return NULL;
        }
    }
    if (with_adjoint && scripts->heaps.sums > model->setup->script_sums) {
        fail(err, ERROR_INTERNAL, "the scripts need more sums than were planned, which is a bug in Throng");
        return NULL;
    }
    return g_steal_pointer(&scripts);
}

void scripts_free(Scripts *scripts)
{
    if (!scripts)
        return;
    g_ptr_array_unref(scripts->checks);
    g_ptr_array_unref(scripts->payoffs);
    g_string_free(scripts->text, TRUE);
    script_heaps_clear(&scripts->heaps);
    g_free(scripts->terms);
    g_free(scripts);
}

bool scripts_fail(const Scripts *scripts, uint instrument, int check, const Value shown[2], Error *err)
{
    const GArray *checks = g_ptr_array_index(scripts->checks, scripts->model->contracts[instrument].script);
    g_auto(Error) faults = {0};

    payoff_fault(&g_array_index(checks, Check, check - 1), shown, ERROR_FAILED, &faults);
    return fail_trade(scripts->model, instrument, &faults, err);
}

bool script_faults_move(Error *err, ErrorCode code, Error *faults, uint instrument, const char *name)
{
    json_t *fault;
    size_t i;

    json_array_foreach (faults->faults, i, fault) {
        const char *field = json_get_text(fault, "pointer") + strlen("/params/");

        json_object_set_new(fault, "pointer", json_sprintf("/params/instruments/%u/%s", instrument, field));
        json_object_set_new(fault, "detail", json_sprintf("%s: %s", name, json_get_text(fault, "detail")));
    }
    faults->code = code;
    return error_move(err, faults);
}
