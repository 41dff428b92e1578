/* The gradient through sequential code, and its report. */
#include <math.h>

#include "base/json.h"
#include "jobs/lib/moments.h"
#include "jobs/lib/remarks.h"
#include "jobs/program/sections/section.h"

Gradient *gradient_new(const Code *code, const json_t *request, const Trial *trial)
{
    Gradient *gradient = g_new(Gradient, 1);

    *gradient = (Gradient){
        .request = request,
        .tape = tape_new(),
        .slot_origins = g_new0(uint32_t, code->slots->len),
        .trial = trial,
        .leaves = g_array_new(FALSE, FALSE, sizeof(Leaf)),
        .shapes = json_object(),
        .errors = g_array_new(FALSE, FALSE, sizeof(TapedError)),
        .widths = g_array_new(FALSE, FALSE, sizeof(double)),
        .tails = g_new0(Tail, code->thresholds->len),
        .inputs = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
    };
    return gradient;
}

void gradient_free(Gradient *gradient)
{
    if (!gradient)
        return;
    g_array_unref(gradient->inputs);
    g_array_unref(gradient->widths);
    g_free(gradient->tails);
    g_array_unref(gradient->errors);
    g_array_unref(gradient->leaves);
    json_decref(gradient->shapes);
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

uint32_t tape_standard_error(Machine *m, Site site)
{
    const TapedError error = {tape_end_entry(m->gradient->tape), site};

    g_array_append_val(m->gradient->errors, error);
    return error.entry;
}

/* Leaves */

static Leaf *leaf_numbered(const Gradient *gradient, const json_t *number)
{
    return &g_array_index(gradient->leaves, Leaf, json_integer_value(number));
}

/* Gives its number. A default may itself be made of other inputs, and then passes its derivative on to them.
 */
static json_t *new_leaf(Gradient *gradient, Value value, uint32_t made_from)
{
    if (made_from)
        tape_add_partial(gradient->tape, made_from, 1);

    const Leaf leaf = {.entry = tape_end_entry(gradient->tape), .value = value.real};
    g_array_append_val(gradient->leaves, leaf);
    return json_integer(gradient->leaves->len - 1);
}

static Value moved(const Machine *m, Value value, const json_t *number)
{
    const GArray *offsets = m->gradient->trial ? m->gradient->trial->offsets : NULL;
    const json_int_t leaf = json_integer_value(number);

    if (!offsets || leaf >= offsets->len)
        return value;
    return real_value(value.real + g_array_index(offsets, double, leaf), m->settings->single);
}

/* Makes the array's Floats the leaves of `shape`, which gets those that it lacks. */
static void tape_array(Machine *m, Value array, json_t *shape)
{
    const Vector *vector = heap_vector(&m->heap, array);
    Memory *memory = &m->heap.memory;

    for (size_t i = 0; i < vector->size; i++) {
        const Value item = heap_item(&m->heap, array, i);
        const bool is_nested = vector->items.kind == TYPE_ARRAY;
        const size_t address = vector->address + i;

        if (i == json_array_size(shape))
            json_array_append_new(shape, is_nested
                                             ? json_array()
                                             : new_leaf(m->gradient, item, memory_origin(memory, address)));

        json_t *inner = json_array_get(shape, i);
        if (is_nested)
            tape_array(m, item, inner);
        else
            memory_set(memory, address, moved(m, item, inner), leaf_numbered(m->gradient, inner)->entry);
    }
}

void tape_input(Machine *m, const Statement *statement)
{
    Gradient *gradient = m->gradient;
    const Input *input = statement->input;
    const Value value = m->slots[statement->to];

    if (!gradient_names(gradient->request, input->name))
        return;
    if (!json_object_get(gradient->shapes, input->name))
        json_object_set_new(gradient->shapes, input->name,
                            input->depth > 0 ? json_array()
                                             : new_leaf(gradient, value, slot_origin(m, statement->to)));

    json_t *shape = json_object_get(gradient->shapes, input->name);
    if (input->depth > 0)
        tape_array(m, value, shape);
    else
        set_slot(m, statement->to, moved(m, value, shape), leaf_numbered(gradient, shape)->entry);
}

/* The sweep */

double slope_error(const double slopes[BATCHES + 1])
{
    double squares = 0;

    for (int batch = 0; batch < BATCHES; batch++)
        squares += (slopes[batch] - slopes[ALL_PATHS]) * (slopes[batch] - slopes[ALL_PATHS]);
    return moments_stderr((Moments){slopes[ALL_PATHS], squares}, BATCHES);
}

static void keep_slopes(Gradient *gradient, const double *adjoints, int batch)
{
    for (guint i = 0; i < gradient->leaves->len; i++) {
        Leaf *leaf = &g_array_index(gradient->leaves, Leaf, i);
        leaf->slopes[batch] = adjoints[leaf->entry];
    }
}

static bool check_no_error_matters(Machine *m, const double *adjoints)
{
    for (guint i = 0; i < m->gradient->errors->len; i++) {
        const TapedError *error = &g_array_index(m->gradient->errors, TapedError, i);

        if (adjoints[error->entry] != 0)
            return fail_at(
                m, error->site,
                "%s depends on the stderr of this pmean, which is not differentiated; work the spread "
                "out from a pmean of the squares",
                json_get_text(m->gradient->request, "of"));
    }
    return true;
}

bool gradient_sweep(Machine *m)
{
    Gradient *gradient = m->gradient;
    const char *output = json_get_text(gradient->request, "of");

    if (!json_object_get(m->outputs, output))
        return fail(m->err, ERROR_FAILED,
                    "the program ended without giving the output %s, so it has no gradient", output);
    gradient->value = json_get_number(m->outputs, output);

    g_autofree double *adjoints = tape_sweep(gradient->tape, gradient->output, ALL_PATHS);
    keep_slopes(gradient, adjoints, ALL_PATHS);
    for (int batch = 0; batch < BATCHES; batch++) {
        g_autofree double *own =
            tape_has_estimates(gradient->tape) ? tape_sweep(gradient->tape, gradient->output, batch) : NULL;
        keep_slopes(gradient, own ? own : adjoints, batch);
    }
    return check_no_error_matters(m, adjoints);
}

/* The report */

static double slope_of(const double slopes[BATCHES + 1])
{
    return slopes[ALL_PATHS];
}

typedef double (*Figure)(const double slopes[BATCHES + 1]);

/* The leaves' figures in their shape, or with no gradient, zeros. NULL when one is not finite. */
static json_t *in_shape_of(const json_t *shape, const Gradient *gradient, Figure figure)
{
    const json_t *inner;
    size_t index;

    if (!json_is_array(shape))
        return json_real(gradient ? figure(leaf_numbered(gradient, shape)->slopes) : 0);

    json_auto_t *shaped = json_array();
    json_array_foreach (shape, index, inner) {
        if (json_array_append_new(shaped, in_shape_of(inner, gradient, figure)) != 0)
            return NULL;
    }
    return json_incref(shaped);
}

static bool report_figures(Machine *m, const char *key, Figure figure)
{
    json_t *by_input = json_object();
    const json_t *wanted;
    size_t index;

    json_object_set_new(m->summary, key, by_input);
    json_array_foreach (json_object_get(m->gradient->request, "inputs"), index, wanted) {
        const char *name = json_string_value(wanted);
        const json_t *shape = json_object_get(m->gradient->shapes, name);
        json_t *shaped = shape ? in_shape_of(shape, m->gradient, figure)
                               : in_shape_of(json_object_get(m->inputs, name), NULL, figure);

        if (json_object_set_new(by_input, name, shaped) != 0)
            return fail(
                m->err, ERROR_FAILED,
                "the derivative by %s is not finite, as that of Math.sqrt(x) is at 0; keep such values away "
                "from 0, as in [x, 1e-12].max",
                name);
    }
    return true;
}

bool gradient_report(Machine *m)
{
    if (m->gradient->output && !tape_has_estimates(m->gradient->tape) && (m->draws > 0 || m->passes > 0))
        summary_warn(
            m->summary,
            "`gradient_stderr` is 0 though the program draws random numbers, since it measures only the "
            "noise of `pmean`. Take the mean with `pmean` to get it.");
    return report_figures(m, "gradient", slope_of) && report_figures(m, "gradient_stderr", slope_error);
}
