/* Walks a value beside its schema. The rules for one value are in schema_rules.c. */
#include "jobs/schema.h"

#include <string.h>

#include "base/json.h"
#include "base/pointer.h"
#include "base/spelling.h"
#include "jobs/paths.h"
#include "jobs/schema_rules.h"

static bool validate(const json_t *root, const json_t *schema, const json_t *value, const char *pointer,
                     Error *err);

/* The schema that "$ref" names, or NULL when there is no "$ref". */
static const json_t *referent(const json_t *root, const json_t *schema)
{
    const char *reference = json_get_text(schema, "$ref");

    if (!reference)
        return NULL;

    const json_t *found = pointer_get(root, reference + strlen("#"));
    if (!found)
        g_error("a schema refers to %s, which it does not have", reference);
    return found;
}

/* Of the alternatives that a schema comes to once its references and anyOfs are opened. Their types are
 * added to `names`, unless that is NULL. */
static bool admits_type(const json_t *root, const json_t *schema, const json_t *value, GString *names)
{
    const json_t *branches = json_object_get(schema, "anyOf");
    const json_t *target = referent(root, schema);

    if (!target && !branches) {
        if (names)
            rules_name_types(schema, names);
        return rules_admit_type(schema, value);
    }

    bool admitted = target && admits_type(root, target, value, names);
    for (size_t i = 0; i < json_array_size(branches); i++)
        admitted |= admits_type(root, json_array_get(branches, i), value, names);
    return admitted;
}

static void refuse_type(const json_t *root, const json_t *branches, const json_t *value, const char *pointer,
                        Error *err)
{
    g_autoptr(GString) names = g_string_new(NULL);

    for (size_t i = 0; i < json_array_size(branches); i++)
        admits_type(root, json_array_get(branches, i), value, names);
    rules_refuse_type(names->str, value, pointer, err);
}

/* Whether the first failure got further into the value than the second, or as far with fewer faults. */
static bool came_closer(const Error *a, const Error *b)
{
    const size_t reach_a = strlen(json_get_text(json_array_get(a->faults, 0), "pointer"));
    const size_t reach_b = strlen(json_get_text(json_array_get(b->faults, 0), "pointer"));

    return error_count(a) != error_count(b) ? error_count(a) < error_count(b) : reach_a > reach_b;
}

/* The first branch that the value meets. Failing that NULL, with the faults of the one it came closest to. */
static const json_t *choose_branch(const json_t *root, const json_t *branches, const json_t *value,
                                   const char *pointer, Error *err)
{
    g_auto(Error) closest = {0};

    for (size_t i = 0; i < json_array_size(branches); i++) {
        const json_t *branch = json_array_get(branches, i);
        g_auto(Error) faults = {0};

        if (!admits_type(root, branch, value, NULL))
            continue;
        if (validate(root, branch, value, pointer, &faults))
            return branch;
        if (!closest.faults || came_closer(&faults, &closest)) {
            error_clear(&closest);
            error_move(&closest, &faults);
        }
    }
    if (closest.faults)
        error_move(err, &closest);
    else
        refuse_type(root, branches, value, pointer, err);
    return NULL;
}

static bool validate_items(const json_t *root, const json_t *schema, const json_t *array, const char *pointer,
                           Error *err)
{
    const json_t *items = json_object_get(schema, "items");
    bool valid = true;

    for (size_t i = 0; items && i < json_array_size(array); i++) {
        g_autofree char *place = g_strdup_printf("%s/%zu", pointer, i);

        valid &= validate(root, items, json_array_get(array, i), place, err);
        if (!valid && error_count(err) == MAX_FAULTS)
            break;
    }
    return valid;
}

static bool refuse_unknown(const json_t *schema, const char *key, const char *pointer, Error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *name;
    json_t *member;

    json_object_foreach (json_object_get(schema, "properties"), name, member)
        g_ptr_array_add(names, (char *)name);
    g_ptr_array_add(names, NULL);

    const char *nearest = spelling_nearest(key, (const char *const *)names->pdata);
    if (!nearest)
        return refuse(err, pointer, "is not a known field");
    return refuse(err, pointer, "is not a known field; the nearest is \"%s\"", nearest);
}

static const json_t *member_schema(const json_t *schema, const char *key)
{
    const json_t *declared = json_object_get(json_object_get(schema, "properties"), key);
    return declared ? declared : json_object_get(schema, "additionalProperties");
}

static bool validate_members(const json_t *root, const json_t *schema, const json_t *object,
                             const char *pointer, Error *err)
{
    const char *key;
    json_t *member;
    size_t index;
    bool valid = true;

    json_object_foreach ((json_t *)object, key, member) {
        const json_t *rule = member_schema(schema, key);
        g_autofree char *place = json_pointer_to(pointer, key);

        if (json_is_false(rule))
            valid = refuse_unknown(schema, key, place, err);
        else if (rule)
            valid &= validate(root, rule, member, place, err);
        if (!valid && error_count(err) == MAX_FAULTS)
            return false;
    }
    json_array_foreach (json_object_get(schema, "required"), index, member) {
        if (!json_object_get(object, json_string_value(member))) {
            g_autofree char *place = json_pointer_to(pointer, json_string_value(member));
            valid = refuse(err, place, "is required");
        }
    }
    return valid;
}

static bool validate(const json_t *root, const json_t *schema, const json_t *value, const char *pointer,
                     Error *err)
{
    const json_t *target = referent(root, schema);
    const json_t *branches = json_object_get(schema, "anyOf");

    if (json_is_false(schema))
        return refuse(err, pointer, "is not allowed");
    if (json_get_flag(schema, "x-file") && path_named_by(value))
        return refuse(err, pointer,
                      "names a path, which the daemon never reads; upload the file to /v1/files and give "
                      "{\"file\": ID}, or run the spec with `throng run`");
    if (target && !validate(root, target, value, pointer, err))
        return false;
    if (!rules_check(schema, value, pointer, err))
        return false;
    if (branches && !choose_branch(root, branches, value, pointer, err))
        return false;
    if (json_is_object(value))
        return validate_members(root, schema, value, pointer, err);
    return validate_items(root, schema, value, pointer, err);
}

bool schema_validate(const json_t *schema, const json_t *value, const char *pointer, Error *err)
{
    return validate(schema, schema, value, pointer, err);
}

static json_t *resolve(const json_t *root, const json_t *schema, json_t *value);

static void resolve_members(const json_t *root, const json_t *schema, json_t *object)
{
    const char *key;
    json_t *member;

    json_object_foreach (json_object_get(schema, "properties"), key, member) {
        const json_t *fallback = json_object_get(member, "default");
        if (fallback)
            json_set_default(object, key, json_deep_copy(fallback));
    }
    json_object_foreach (object, key, member)
        json_object_iter_set_new(object, json_object_key_to_iter(key),
                                 resolve(root, member_schema(schema, key), json_incref(member)));
}

/* Takes the value, and gives it or what replaces it. */
static json_t *resolve(const json_t *root, const json_t *schema, json_t *value)
{
    const json_t *target = referent(root, schema);
    const json_t *branches = json_object_get(schema, "anyOf");
    g_auto(Error) unused = {0};
    json_t *item;
    size_t index;

    if (!schema)
        return value;
    if (target)
        value = resolve(root, target, value);
    if (branches)
        value = resolve(root, choose_branch(root, branches, value, "", &unused), value);
    if (json_is_object(value))
        resolve_members(root, schema, value);
    json_array_foreach (value, index, item)
        json_array_set_new(value, index, resolve(root, json_object_get(schema, "items"), json_incref(item)));
    if (!json_is_real(value) || !json_text_is(schema, "type", "integer"))
        return value;

    json_t *whole = json_integer((json_int_t)json_real_value(value));
    json_decref(value);
    return whole;
}

void schema_resolve(const json_t *schema, json_t *object)
{
    resolve(schema, schema, object);
}
