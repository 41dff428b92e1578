/* The gradient through sequential code, and its report. paths.c has the part that runs on the device. */
#include <math.h>

#include "base/json.h"
#include "jobs/program/run/machine.h"

Gradient *gradient_new(const Code *code, const json_t *request)
{
    Gradient *gradient = g_new(Gradient, 1);

    *gradient = (Gradient){
        .request = request,
        .tape = tape_new(),
        .slot_origins = g_new0(uint32_t, code->slots->len),
        .leaves = json_object(),
        .inputs = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
    };
    return gradient;
}

void gradient_free(Gradient *gradient)
{
    if (!gradient)
        return;
    g_array_unref(gradient->inputs);
    json_decref(gradient->leaves);
    g_free(gradient->slot_origins);
    tape_free(gradient->tape);
    g_free(gradient);
}

uint32_t tape_operation(Machine *m, const Statement *statement, Value result)
{
    const OperationRow *row = &operation_rows[statement->operation];
    const int *in = statement->in;
    double partials[2];
    bool is_active = false;

    for (int i = 0; i < 3; i++)
        is_active |= row->partials[i] && slot_origin(m, in[i]);
    if (!is_active)
        return 0;
    if (statement->operation == OP_REAL_SELECT)
        return slot_origin(m, m->slots[in[0]].integer ? in[1] : in[2]);

    operation_partials(statement->operation, m->slots[in[0]].real, m->slots[in[1]].real, result.real,
                       partials);
    for (int i = 0; i < 2; i++) {
        if (row->partials[i] && slot_origin(m, in[i]))
            tape_add_partial(m->gradient->tape, slot_origin(m, in[i]), partials[i]);
    }
    return tape_end_entry(m->gradient->tape);
}

/* A default may itself be made of other inputs, and then passes its derivative on to them. */
static json_t *new_leaf(Machine *m, uint32_t made_from)
{
    if (made_from)
        tape_add_partial(m->gradient->tape, made_from, 1);
    return json_integer(tape_end_entry(m->gradient->tape));
}

/* Gives the array's Floats the entries of `leaves`, which gets those that it lacks. */
static void tape_array(Machine *m, Value array, json_t *leaves)
{
    const Vector *vector = heap_vector(&m->heap, array);
    Memory *memory = &m->heap.memory;

    for (size_t i = 0; i < vector->size; i++) {
        const bool is_nested = vector->kind == TYPE_ARRAY;

        if (i == json_array_size(leaves))
            json_array_append_new(
                leaves, is_nested ? json_array() : new_leaf(m, memory_origin(memory, vector->address + i)));
        if (is_nested)
            tape_array(m, heap_item(&m->heap, array, i), json_array_get(leaves, i));
        else
            memory_set_origin(memory, vector->address + i, json_integer_value(json_array_get(leaves, i)));
    }
}

static bool is_wanted(const Gradient *gradient, const char *name)
{
    const json_t *wanted;
    size_t index;

    json_array_foreach (json_object_get(gradient->request, "inputs"), index, wanted) {
        if (g_str_equal(json_string_value(wanted), name))
            return true;
    }
    return false;
}

void tape_input(Machine *m, const Statement *statement)
{
    const Input *input = statement->input;
    json_t *leaves = m->gradient->leaves;

    if (!is_wanted(m->gradient, input->name))
        return;
    if (!json_object_get(leaves, input->name))
        json_object_set_new(leaves, input->name,
                            input->depth > 0 ? json_array() : new_leaf(m, slot_origin(m, statement->to)));
    if (input->depth > 0)
        tape_array(m, m->slots[statement->to], json_object_get(leaves, input->name));
    else
        m->gradient->slot_origins[statement->to] = json_get_integer(leaves, input->name);
}

/* The leaves' numbers in their shape, or zeros without any. NULL when a number is not finite. */
static json_t *in_shape_of(const json_t *leaves, const double *numbers)
{
    const json_t *leaf;
    size_t index;

    if (!json_is_array(leaves))
        return json_real(numbers ? numbers[json_integer_value(leaves)] : 0);

    json_auto_t *shaped = json_array();
    json_array_foreach (leaves, index, leaf) {
        if (json_array_append_new(shaped, in_shape_of(leaf, numbers)) != 0)
            return NULL;
    }
    return json_incref(shaped);
}

/* For each entry, the standard error of its slope, from the spread of the batches' sweeps. */
static double *standard_errors(const Gradient *gradient, const double *slopes)
{
    const size_t entries = tape_length(gradient->tape);
    double *errors = g_new0(double, entries);

    for (int batch = 0; batch < BATCHES && tape_has_estimates(gradient->tape); batch++) {
        g_autofree double *own = tape_sweep(gradient->tape, gradient->output, batch);
        for (size_t i = 0; i < entries; i++)
            errors[i] += (own[i] - slopes[i]) * (own[i] - slopes[i]);
    }
    for (size_t i = 0; i < entries; i++)
        errors[i] = sqrt(errors[i] / (BATCHES - 1) / BATCHES);
    return errors;
}

static bool report_numbers(Machine *m, json_t *summary, const char *key, const double *numbers)
{
    json_t *by_input = json_object();
    const json_t *wanted;
    size_t index;

    json_object_set_new(summary, key, by_input);
    json_array_foreach (json_object_get(m->gradient->request, "inputs"), index, wanted) {
        const char *name = json_string_value(wanted);
        const json_t *leaves = json_object_get(m->gradient->leaves, name);
        json_t *shaped =
            leaves ? in_shape_of(leaves, numbers) : in_shape_of(json_object_get(m->inputs, name), NULL);

        if (json_object_set_new(by_input, name, shaped) != 0)
            return fail(
                m->err, ERROR_FAILED,
                "the derivative by %s is not finite, as that of Math.sqrt(x) is at 0; keep such values away "
                "from 0, as in [x, 1e-12].max",
                name);
    }
    return true;
}

bool gradient_report(Machine *m, json_t *summary)
{
    const Gradient *gradient = m->gradient;
    const char *output = json_get_text(gradient->request, "of");

    if (!json_object_get(m->outputs, output))
        return fail(m->err, ERROR_FAILED,
                    "the program ended without giving the output %s, so it has no gradient", output);

    g_autofree double *slopes = tape_sweep(gradient->tape, gradient->output, ALL_PATHS);
    g_autofree double *errors = standard_errors(gradient, slopes);
    return report_numbers(m, summary, "gradient", slopes) &&
           report_numbers(m, summary, "gradient_stderr", errors);
}
