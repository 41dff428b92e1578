#include "jobs/prepare.h"

#include <string.h>

#include "base/json.h"
#include "jobs/catalog.h"
#include "jobs/schema.h"

static bool nests_deeper(json_t *value, unsigned depth)
{
    const char *key;
    json_t *member;
    size_t index;

    if (!json_is_array(value) && !json_is_object(value))
        return false;
    if (depth == 0)
        return true;
    json_array_foreach (value, index, member) {
        if (nests_deeper(member, depth - 1))
            return true;
    }
    json_object_foreach (value, key, member) {
        if (nests_deeper(member, depth - 1))
            return true;
    }
    return false;
}

json_t *spec_parse(const char *text, size_t size, unsigned max_depth, Error *err)
{
    static const char mark[] = "\xEF\xBB\xBF";
    const size_t skip = size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    json_error_t fault;

    if (size == skip) {
        fail(err, ERROR_SYNTAX, "the spec is empty; send a JSON object such as {\"kind\": ...}");
        return NULL;
    }
    if (size >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0)) {
        fail(err, ERROR_SYNTAX, "the spec is UTF-16 text; save it as UTF-8");
        return NULL;
    }

    json_auto_t *spec =
        json_loadb(text + skip, size - skip, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    if (!spec) {
        fail(err, ERROR_SYNTAX, "the spec is not valid JSON: %s (line %d, column %d)", fault.text, fault.line,
             fault.column);
        error_locate(err, "line", json_integer(fault.line));
        error_locate(err, "column", json_integer(fault.column));
        return NULL;
    }
    if (nests_deeper(spec, max_depth)) {
        fail(err, ERROR_SYNTAX, "the spec nests more than %u deep", max_depth);
        return NULL;
    }
    return json_incref(spec);
}

Digest spec_fingerprint(const json_t *spec)
{
    g_autofree char *text = json_to_text(spec, JSON_STYLE_CANONICAL);
    return digest_of(text, strlen(text));
}

/* Checks the envelope and the params together, so that one answer names the faults of both. */
static bool conform(json_t *spec, Error *err)
{
    const bool envelope_valid = schema_validate(catalog_job_schema(), spec, "", err);
    const json_t *schema = catalog_kind_schema(json_get_text(spec, "kind"));

    if (!schema)
        return false;
    json_set_default(spec, "params", json_object());

    json_t *params = json_object_get(spec, "params");
    if (!json_is_object(params) || !schema_validate(schema, params, "/params", err) || !envelope_valid)
        return false;
    schema_resolve(catalog_job_schema(), spec);
    schema_resolve(schema, params);
    return true;
}

bool spec_prepare(json_t *spec, Files *files, Prepared *prepared, Error *err)
{
    *prepared = (Prepared){.spec = json_incref(spec), .tables = json_array(), .plan = arrays_new()};
    prepared->fingerprint = spec_fingerprint(spec);
    if (!conform(spec, err))
        return false;

    Spec view = {
        .params = json_object_get(spec, "params"),
        .seed = (uint64_t)json_get_integer(spec, "seed"),
        .single = json_text_is(spec, "precision", "f32"),
        .tables = prepared->tables,
        .files = files,
    };
    const Kind *kind = kind_find(json_get_text(spec, "kind"));
    return kind->prepare(&view, prepared->plan, &prepared->estimate, err) && error_count(err) == 0;
}

void prepared_clear(Prepared *prepared)
{
    json_decref(prepared->spec);
    json_decref(prepared->tables);
    arrays_free(prepared->plan);
    *prepared = (Prepared){0};
}
