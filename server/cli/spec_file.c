#include "server/cli/spec_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/pointer.h"
#include "jobs/catalog.h"
#include "jobs/paths.h"
#include "jobs/sweep.h"
#include "server/cli/example.h"
#include "server/settings.h"

/* A spec on the command line crosses no network, so it may be larger than a daemon allows. */
enum {
    MAX_SPEC_BYTES = 64 << 20
};

static struct {
    char **changes;
    char **variations;
} options;

const GOptionEntry spec_file_flags[] = {
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.changes, "Change the spec; may be repeated",
     "FIELD=VALUE"},
    {"vary", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.variations, "Sweep over these values; may be repeated",
     "FIELD=A,B,C"},
    {0},
};

static GString *read_stream(FILE *stream, const char *path, Error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char piece[1 << 16];

    while (!feof(stream) && !ferror(stream) && text->len <= MAX_SPEC_BYTES)
        g_string_append_len(text, piece, (gssize)fread(piece, 1, sizeof piece, stream));
    if (ferror(stream))
        fail(err, ERROR_INVALID, "cannot read %s: %s", path, g_strerror(errno));
    else if (text->len > MAX_SPEC_BYTES)
        fail(err, ERROR_TOO_LARGE, "a spec may have at most %d MiB; name a large table as {\"path\": FILE}",
             MAX_SPEC_BYTES >> 20);
    else
        return g_steal_pointer(&text);
    return NULL;
}

static GString *read_spec(const char *path, Error *err)
{
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");

    if (!stream) {
        fail(err, ERROR_INVALID, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }

    GString *text = read_stream(stream, path, err);
    fclose(stream);
    return text;
}

/* Such as "economy/aiyagari". A file of that name comes first. */
static bool names_example(const char *path)
{
    g_autofree char *kind = g_path_get_dirname(path);

    return catalog_kind_schema(kind) && !strchr(path, '.') && !g_file_test(path, G_FILE_TEST_EXISTS);
}

static json_t *load_spec(const char *path, Error *err)
{
    if (names_example(path)) {
        const char *name = example_find(path, err);
        return name ? json_deep_copy(json_object_get(catalog_examples(), name)) : NULL;
    }

    g_autoptr(GString) text = read_spec(path, err);
    return text ? spec_parse(text->str, text->len, (unsigned)default_settings.max_nesting, err) : NULL;
}

/* JSON, or a fraction typed as ".5". Anything else is a string, so that --set /precision=f32 needs no quotes.
 */
static json_t *parse_value(const char *text)
{
    if (g_regex_match_simple("^-?\\.[0-9]+$", text, 0, 0))
        return json_real(g_ascii_strtod(text, NULL));

    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    return value ? value : json_valid_string(text);
}

/* A JSON array, with or without its brackets, or else values between commas. */
static json_t *parse_values(const char *text)
{
    g_autofree char *bracketed = g_strconcat("[", text, "]", NULL);
    json_auto_t *values = parse_value(bracketed);
    json_t *first = json_array_get(values, 0);

    if (json_is_array(values))
        return json_incref(json_array_size(values) == 1 && json_is_array(first) ? first : values);

    g_auto(GStrv) items = g_strsplit(text, ",", 0);
    json_t *list = json_array();
    for (char **item = items; *item; item++)
        json_array_append_new(list, parse_value(g_strstrip(*item)));
    return list;
}

/* The field before the "=" as a pointer, which the caller frees; NULL when the text is not of that form. A
 * dotted name, such as "income.std", lies under params unless it is one of the job's own, such as "seed". */
static char *pointer_of(const char *assignment)
{
    const size_t length = strcspn(assignment, "=");
    const json_t *own_fields = json_object_get(catalog_job_schema(), "properties");

    if (length == 0 || !assignment[length])
        return NULL;

    g_autofree char *field = g_strndup(assignment, length);
    if (field[0] == '/')
        return g_steal_pointer(&field);

    const bool is_own = json_object_getn(own_fields, field, strcspn(field, "./")) != NULL;
    return g_strconcat(is_own ? "/" : "/params/", g_strdelimit(field, ".", '/'), NULL);
}

/* A shell completes a path from the working folder, but a spec's paths start from its own. */
static bool check_typed_path(json_t *reference G_GNUC_UNUSED, const char *path, void *folder, Error *err)
{
    g_autofree char *beside_spec = g_build_filename(folder, path, NULL);
    struct stat here;
    struct stat there;

    if (g_path_is_absolute(path) || stat(path, &here) != 0 || stat(beside_spec, &there) != 0 ||
        (here.st_dev == there.st_dev && here.st_ino == there.st_ino))
        return true;
    return fail(err, ERROR_INVALID, "\"%s\" is a file both here and beside the spec; give its whole path",
                path);
}

static bool check_typed_paths(const SpecFile *file, const char *pointer, const json_t *value, Error *err)
{
    if (g_str_has_suffix(pointer, "/path") && json_is_string(value))
        return check_typed_path(NULL, json_string_value(value), file->folder, err);

    /* paths_replace() removes the paths that it visits. */
    json_auto_t *copy = json_deep_copy(value);
    return paths_replace(copy, check_typed_path, file->folder, err);
}

static bool apply_change(SpecFile *file, const char *change, Error *err)
{
    g_autofree char *pointer = pointer_of(change);
    json_t *job = is_sweep(file->spec) ? json_object_get(file->spec, "job") : file->spec;

    if (!pointer)
        return fail(err, ERROR_SYNTAX, "--set takes FIELD=VALUE, such as paths=1e6; got \"%s\"", change);

    json_auto_t *value = parse_value(strchr(change, '=') + 1);
    return check_typed_paths(file, pointer, value, err) && pointer_set(job, pointer, json_incref(value), err);
}

/* `changes` is a sweep's `vary`, or one of its cases. */
static bool replaces(json_t *changes, const char *pointer)
{
    const char *changed;
    json_t *value;

    json_object_foreach (changes, changed, value) {
        if (pointer_is_under(pointer, changed))
            return true;
    }
    return false;
}

static bool check_change_is_kept(const json_t *sweep, const char *change, Error *err)
{
    g_autofree char *pointer = pointer_of(change);
    json_t *cases = json_object_get(sweep, "cases");
    bool is_replaced = json_object_size(cases) > 0;
    const char *name;
    json_t *changes;

    json_object_foreach (cases, name, changes)
        is_replaced &= replaces(changes, pointer);
    if (is_replaced || replaces(json_object_get(sweep, "vary"), pointer))
        return fail(err, ERROR_SYNTAX,
                    "--set %s would change nothing, since the sweep gives %s its own value in every job",
                    change, pointer);
    return true;
}

/* A daemon sees files and no paths, so varying a table's path is varying the table. Shortens the pointer. */
static void vary_table_for_path(const json_t *job, char *pointer, json_t *values)
{
    char *last = strrchr(pointer, '/');
    g_autofree char *parent = g_strndup(pointer, (size_t)(last - pointer));
    const json_t *table = pointer_get(job, parent);

    if (!g_str_equal(last, "/path") || !path_named_by(table))
        return;
    *last = '\0';
    for (size_t i = 0; i < json_array_size(values); i++) {
        json_t *other = json_deep_copy(table);

        json_object_set(other, "path", json_array_get(values, i));
        json_array_set_new(values, i, other);
    }
}

/* It may replace the values that a sweep's file gives, but not those of an earlier flag, which `varied`
 * holds. */
static bool apply_variation(SpecFile *file, const char *variation, json_t *varied, Error *err)
{
    g_autofree char *pointer = pointer_of(variation);

    if (!pointer)
        return fail(err, ERROR_SYNTAX, "--vary takes FIELD=A,B,C, such as seed=1,2,3; got \"%s\"", variation);
    if (!is_sweep(file->spec))
        file->spec = json_pack("{s:o}", "job", file->spec);

    json_auto_t *values = parse_values(strchr(variation, '=') + 1);
    vary_table_for_path(json_object_get(file->spec, "job"), pointer, values);
    if (json_object_get(varied, pointer))
        return fail(err, ERROR_SYNTAX, "%s is varied twice; give all its values to one --vary", pointer);
    json_object_set_new(varied, pointer, json_true());

    g_autofree char *place = json_pointer_to("/vary", pointer);
    return check_typed_paths(file, pointer, values, err) &&
           pointer_set(file->spec, place, json_incref(values), err);
}

bool spec_file_load(SpecFile *file, const char *path, Error *err)
{
    json_auto_t *varied = json_object();

    file->folder = g_path_get_dirname(path);
    file->spec = load_spec(path, err);
    if (!file->spec)
        return false;
    for (char **change = options.changes; change && *change; change++) {
        if (!apply_change(file, *change, err))
            return false;
    }
    for (char **variation = options.variations; variation && *variation; variation++) {
        if (!apply_variation(file, *variation, varied, err))
            return false;
    }
    for (char **change = options.changes; change && *change; change++) {
        if (!check_change_is_kept(file->spec, *change, err))
            return false;
    }
    return true;
}

GBytes *spec_file_text(const SpecFile *file)
{
    char *text = json_to_text(file->spec, JSON_STYLE_COMPACT);

    return g_bytes_new_take(text, strlen(text));
}

void spec_file_clear(SpecFile *file)
{
    json_decref(file->spec);
    g_free(file->folder);
}

typedef struct Uploading {
    const char *folder;
    Uploader upload;
    void *context;
} Uploading;

static bool upload_path(json_t *reference, const char *path, void *context, Error *err)
{
    const Uploading *uploading = context;
    g_autofree char *whole = g_canonicalize_filename(path, uploading->folder);
    g_autoptr(GError) cause = NULL;

    if (!g_file_test(whole, G_FILE_TEST_IS_REGULAR))
        return fail(err, ERROR_INVALID, "the spec names \"%s\", but there is no file %s", path, whole);

    g_autoptr(GMappedFile) mapped = g_mapped_file_new(whole, FALSE, &cause);
    if (!mapped)
        return fail(err, ERROR_INVALID, "%s", cause->message);
    if (g_mapped_file_get_length(mapped) > (size_t)default_settings.max_file_bytes)
        return fail(err, ERROR_TOO_LARGE, "%s is larger than the %d GiB that a file may be", whole,
                    (int)(default_settings.max_file_bytes >> 30));

    g_autoptr(GBytes) content = g_mapped_file_get_bytes(mapped);
    const Digest id = digest_of(g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    json_object_set_new(reference, "file", json_string(id.hex));
    return uploading->upload(id.hex, content, uploading->context, err);
}

bool spec_file_upload(SpecFile *file, Uploader upload, void *context, Error *err)
{
    g_autofree char *folder = g_canonicalize_filename(file->folder, NULL);
    Uploading uploading = {folder, upload, context};

    return paths_replace(file->spec, upload_path, &uploading, err);
}
