#include "jobs/catalog.h"
#include "jobs/schema.h"
#include "tests/support/testing.h"

static const char *const keywords[] = {
    "type",
    "enum",
    "const",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "pattern",
    "items",
    "minItems",
    "maxItems",
    "uniqueItems",
    "properties",
    "required",
    "additionalProperties",
    "minProperties",
    "maxProperties",
    "anyOf",
    "default",
    NULL,
};
static const char *const annotations[] = {"$schema", "$ref", "$defs", "title", "description", NULL};

/* The first keyword of the schema, or of one within it, that the validator does not know. */
static const char *unknown_keyword(json_t *schema, bool allow_annotations)
{
    const char *found = json_is_array(json_object_get(schema, "items")) ? "items as a list" : NULL;
    const char *key;
    json_t *value;

    json_object_foreach (schema, key, value) {
        const char *name;
        json_t *inner;
        size_t i;

        if (!g_strv_contains(keywords, key) &&
            !(allow_annotations && (g_strv_contains(annotations, key) || g_str_has_prefix(key, "x-"))))
            return key;
        if (g_str_equal(key, "items") || g_str_equal(key, "additionalProperties"))
            found = found ? found : unknown_keyword(value, allow_annotations);
        json_array_foreach (g_str_equal(key, "anyOf") ? value : NULL, i, inner)
            found = found ? found : unknown_keyword(inner, allow_annotations);
        json_object_foreach (g_str_equal(key, "properties") || g_str_equal(key, "$defs") ? value : NULL, name,
                             inner)
            found = found ? found : unknown_keyword(inner, allow_annotations);
    }
    return found;
}

static size_t check_group(const json_t *group)
{
    json_t *test;
    size_t i;

    json_array_foreach (at(group, "/tests"), i, test) {
        g_auto(Error) err = {0};

        if (schema_validate(at(group, "/schema"), at(test, "/data"), "", &err) !=
            json_get_flag(test, "valid"))
            fail_test("%s: %s", text_at(group, "/description"), text_at(test, "/description"));
    }
    return i;
}

TEST(agrees_with_the_official_suite)
{
    size_t checked = 0;

    for (const char *const *keyword = keywords; *keyword; keyword++) {
        const char *path = text_of("/usr/share/json-schema-test-suite/tests/draft7/%s.json", *keyword);
        json_t *groups = kept_json(json_load_file(path, JSON_ALLOW_NUL, NULL));
        json_t *group;
        size_t i;

        assert_non_null(groups);
        json_array_foreach (groups, i, group)
            checked += unknown_keyword(at(group, "/schema"), false) ? 0 : check_group(group);
    }
    assert_true(checked > 150);
}

TEST(our_schemas_use_only_keywords_that_it_knows)
{
    const char *name;
    json_t *schema;

    assert_null(unknown_keyword((json_t *)catalog_job_schema(), true));
    json_object_foreach ((json_t *)catalog_kind_schemas(), name, schema) {
        if (unknown_keyword(schema, true))
            fail_test("the schema of %s uses %s", name, unknown_keyword(schema, true));
    }
}

TEST(names_every_fault_with_its_pointer)
{
    const json_t *schema = json_of("{'additionalProperties': false, 'properties': {'paths': {'minimum': 1},"
                                   " 'a/b': {'items': {'type': 'string'}}}}");
    g_auto(Error) err = {0};

    assert_false(
        schema_validate(schema, json_of("{'paths': 0, 'a/b': ['x', 2], 'ptahs': 1}"), "/params", &err));
    assert_int_equal(error_count(&err), 3);
    assert_json_equal(at(err.faults, "/0"),
                      json_of("{'pointer': '/params/paths', 'detail': 'must be at least 1, got 0'}"));
    assert_string_equal(text_at(err.faults, "/1/pointer"), "/params/a~1b/1");
    assert_contains(text_at(err.faults, "/2/detail"), "\"paths\"");
}

TEST(fills_defaults_and_makes_whole_numbers_integers)
{
    const json_t *schema = json_of("{'properties': {'count': {'type': 'integer'},"
                                   " 'grid': {'default': {}, 'properties': {'points': {'default': 5}}}}}");
    json_t *value = json_of("{'count': 1e6}");

    schema_resolve(schema, value);
    assert_string_equal(dumped(value), "{\"count\":1000000,\"grid\":{\"points\":5}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_official_suite),
        cmocka_unit_test(our_schemas_use_only_keywords_that_it_knows),
        cmocka_unit_test(names_every_fault_with_its_pointer),
        cmocka_unit_test(fills_defaults_and_makes_whole_numbers_integers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
