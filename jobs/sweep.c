#include "jobs/sweep.h"

#include <string.h>

#include "base/json.h"
#include "base/pointer.h"
#include "jobs/catalog.h"
#include "jobs/schema.h"

enum {
    MAX_SHOWN_BYTES = 200
};

/* One job of the sweep. */
typedef struct Variant {
    json_t *spec;
    json_t *point;
    json_t *origins; /* each pointer that was set, to the place in the sweep that its value came from */
} Variant;

static void variant_clear(Variant *variant)
{
    json_decref(variant->spec);
    json_decref(variant->point);
    json_decref(variant->origins);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Variant, variant_clear)

bool is_sweep(const json_t *document)
{
    return json_object_get(document, "job") && !json_object_get(document, "kind");
}

/* A double, since a product of lengths can pass any integer. */
static double count_combinations(json_t *vary)
{
    const char *pointer;
    json_t *values;
    double count = 1;

    json_object_foreach (vary, pointer, values)
        count *= (double)json_array_size(values);
    return count;
}

/* A long value, such as a table, is shown by its label. */
static json_t *shown(json_t *value, const char *label)
{
    g_autofree char *text = json_to_text(value, JSON_STYLE_COMPACT);

    return strlen(text) > MAX_SHOWN_BYTES ? json_string(label) : json_incref(value);
}

static bool change(Variant *variant, const char *pointer, json_t *value, const char *origin, Error *err)
{
    const char *earlier;
    json_t *earlier_origin;

    json_object_foreach (variant->origins, earlier, earlier_origin) {
        if (pointer_is_under(earlier, pointer))
            return refuse(err, origin, "would undo the change that %s makes",
                          json_string_value(earlier_origin));
    }
    if (!pointer_set(variant->spec, pointer, json_deep_copy(value), err)) {
        error_locate(err, "pointer", json_string(origin));
        return false;
    }
    json_object_set_new(variant->origins, pointer, json_string(origin));
    return true;
}

static bool apply_case(Variant *variant, const char *name, json_t *changes, Error *err)
{
    g_autofree char *place = json_pointer_to("/cases", name);
    const char *pointer;
    json_t *value;

    json_object_set_new(variant->point, "case", json_string(name));
    json_object_foreach (changes, pointer, value) {
        g_autofree char *origin = json_pointer_to(place, pointer);

        if (!change(variant, pointer, value, origin, err))
            return false;
    }
    return true;
}

static bool apply_combination(Variant *variant, json_t *vary, size_t combination, Error *err)
{
    size_t stride = (size_t)count_combinations(vary);
    const char *pointer;
    json_t *values;

    json_object_foreach (vary, pointer, values) {
        stride /= json_array_size(values);

        const size_t index = combination / stride % json_array_size(values);
        g_autofree char *place = json_pointer_to("/vary", pointer);
        g_autofree char *origin = g_strdup_printf("%s/%zu", place, index);
        g_autofree char *label = g_strdup_printf("#%zu", index);

        if (!change(variant, pointer, json_array_get(values, index), origin, err))
            return false;
        json_object_set_new(variant->point, pointer, shown(json_array_get(values, index), label));
    }
    return true;
}

/* Where in the sweep a place in the variant's spec came from. A later change lies within an earlier. */
static json_t *trace_to_sweep(const Variant *variant, const char *place)
{
    const char *changed = "";
    const char *origin = "/job";
    const char *pointer;
    json_t *value;

    json_object_foreach (variant->origins, pointer, value) {
        if (pointer_is_under(place, pointer)) {
            changed = pointer;
            origin = json_string_value(value);
        }
    }
    return json_sprintf("%s%s", origin, place + strlen(changed));
}

static void blame_variant(const Variant *variant, Error *err)
{
    g_autofree char *point = json_to_text(variant->point, JSON_STYLE_COMPACT);
    json_t *fault;
    size_t i;

    json_array_foreach (err->faults, i, fault) {
        const char *place = json_get_text(fault, "pointer");

        json_object_set_new(fault, "pointer", trace_to_sweep(variant, place ? place : ""));
        if (json_object_size(variant->point) > 0)
            json_object_set_new(
                fault, "detail",
                json_sprintf("%s (in the job with %s)", json_get_text(fault, "detail"), point));
    }
}

typedef struct Walk {
    const json_t *sweep;
    Files *files;
    SweepVisitor visit;
    void *context;
} Walk;

/* With no `case_name`, the sweep has no cases. */
static bool visit_case(const Walk *walk, const char *case_name, json_t *changes, Error *err)
{
    json_t *vary = json_object_get(walk->sweep, "vary");
    const size_t combinations = (size_t)count_combinations(vary);

    for (size_t combination = 0; combination < combinations; combination++) {
        g_auto(Variant) variant = {json_deep_copy(json_object_get(walk->sweep, "job")), json_object(),
                                   json_object()};
        g_auto(Prepared) prepared = {0};

        if ((case_name && !apply_case(&variant, case_name, changes, err)) ||
            !apply_combination(&variant, vary, combination, err))
            return false;
        if (!spec_prepare(variant.spec, walk->files, &prepared, err)) {
            blame_variant(&variant, err);
            return false;
        }
        if (!walk->visit(&prepared, variant.point, walk->context, err))
            return false;
    }
    return true;
}

bool sweep_prepare_each(const json_t *sweep, uint64_t max_jobs, Files *files, SweepVisitor visit,
                        void *context, Error *err)
{
    const Walk walk = {sweep, files, visit, context};
    json_t *cases = json_object_get(sweep, "cases");
    const char *name;
    json_t *changes;

    if (!schema_validate(catalog_sweep_schema(), sweep, "", err))
        return false;

    const double jobs =
        count_combinations(json_object_get(sweep, "vary")) * (double)MAX(json_object_size(cases), 1);
    if (jobs > (double)max_jobs)
        return refuse(err, json_object_get(sweep, "vary") ? "/vary" : "/cases",
                      "the sweep has %.15g jobs, and may have %" G_GUINT64_FORMAT " (--max-sweep-jobs)", jobs,
                      max_jobs);

    json_object_foreach (cases, name, changes) {
        if (!visit_case(&walk, name, changes, err))
            return false;
    }
    return cases || visit_case(&walk, NULL, NULL, err);
}
