/* Checks a job's inputs and its gradient against its program. */
#include <math.h>

#include "base/json.h"
#include "jobs/program/plan.h"

static bool suits(const json_t *value, TypeKind kind)
{
    const double number = json_number_value(value);

    if (kind == TYPE_SYMBOL)
        return json_is_string(value);
    if (kind == TYPE_FLAG)
        return json_is_boolean(value);
    if (kind == TYPE_FLOAT)
        return json_is_number(value);
    return json_is_integer(value) ||
           (json_is_real(value) && number == trunc(number) && fabs(number) <= 0x1p53);
}

static bool check_value(const json_t *value, const Input *input, int depth, const char *pointer, Error *err)
{
    const char *wanted = input->kind == TYPE_SYMBOL  ? "a string"
                         : input->kind == TYPE_FLAG  ? "true or false"
                         : input->kind == TYPE_FLOAT ? "a number"
                                                     : "a whole number";
    const json_t *item;
    size_t index;

    if (depth > 0 ? !json_is_array(value) : !suits(value, input->kind))
        return refuse(err, pointer, "must be %s, as line %d of the source reads it",
                      depth > 0 ? "an array" : wanted, input->place.line);
    json_array_foreach (value, index, item) {
        if (depth == 1 && suits(item, input->kind))
            continue;

        g_autofree char *inner = g_strdup_printf("%s/%zu", pointer, index);
        if (!check_value(item, input, depth - 1, inner, err))
            return false;
    }
    return true;
}

static void check_input(const Input *input, const json_t *inputs, GHashTable *refused, Error *err)
{
    g_autofree char *pointer = json_pointer_to("/params/inputs", input->name);
    const json_t *value = json_object_get(inputs, input->name);

    if (g_hash_table_contains(refused, input->name) || (!value && input->has_default))
        return;
    if (!value)
        refuse(err, pointer, "is missing; line %d of the source reads it, with no default",
               input->place.line);
    if (!value || !check_value(value, input, input->depth, pointer, err))
        g_hash_table_add(refused, (char *)input->name);
}

bool check_all_named(const Code *code, const json_t *params, const char *group, Error *err)
{
    g_autofree char *parent = json_pointer_to("/params", group);
    bool all_named = true;
    const char *name;
    json_t *value;

    json_object_foreach (json_object_get(params, group), name, value) {
        g_autofree char *key = g_strconcat(group, "/", name, NULL);
        g_autofree char *pointer = json_pointer_to(parent, name);

        if (!g_hash_table_contains(code->named, key))
            all_named =
                refuse(err, pointer, "is never named in the source; remove it, or check its spelling");
    }
    return all_named;
}

static void check_gradient_input(const Code *code, const char *name, const char *pointer, Error *err)
{
    const Input *first = NULL;

    for (guint i = 0; i < code->inputs->len; i++) {
        const Input *input = g_ptr_array_index(code->inputs, i);
        if (!g_str_equal(input->name, name))
            continue;
        if (input->kind != TYPE_FLOAT) {
            refuse(err, pointer,
                   "must be a Float or an array of Floats, and line %d reads %s as another type",
                   input->place.line, name);
            return;
        }
        if (first && (first->has_default || input->has_default)) {
            refuse(err, pointer,
                   "line %d reads %s a second time, with a default; read it once, into a constant",
                   input->place.line, name);
            return;
        }
        first = input;
    }
    if (!first)
        refuse(err, pointer, "the program reads no input called %s", name);
}

static void check_gradient(const Code *code, const json_t *gradient, Error *err)
{
    const char *output = json_get_text(gradient, "of");
    const unsigned kinds = GPOINTER_TO_UINT(g_hash_table_lookup(code->outputs, output));
    const json_t *name;
    size_t index;

    if (kinds == 0)
        refuse(err, "/params/gradient/of", "the program has no output called %s", output);
    else if (kinds != 1U << TYPE_FLOAT)
        refuse(err, "/params/gradient/of", "must be a single Float, and the output %s is not", output);
    json_array_foreach (json_object_get(gradient, "inputs"), index, name) {
        g_autofree char *pointer = g_strdup_printf("/params/gradient/inputs/%zu", index);
        check_gradient_input(code, json_string_value(name), pointer, err);
    }
}

bool inputs_check(const Code *code, const json_t *params, Error *err)
{
    g_autoptr(GHashTable) refused = g_hash_table_new(g_str_hash, g_str_equal);
    const size_t faults = error_count(err);

    for (guint i = 0; i < code->inputs->len; i++)
        check_input(g_ptr_array_index(code->inputs, i), json_object_get(params, "inputs"), refused, err);
    if (json_object_get(params, "gradient"))
        check_gradient(code, json_object_get(params, "gradient"), err);
    return check_all_named(code, params, "inputs", err) && error_count(err) == faults;
}
