#include "server/cli/spec_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/pointer.h"
#include "jobs/paths.h"
#include "jobs/prepare.h"
#include "server/settings.h"

/* A spec on the command line crosses no network, so it may be larger than a daemon allows. */
enum {
    MAX_SPEC_BYTES = 64 << 20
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

/* A value that is not JSON is a string, so that --set /precision=f32 needs no quotes. */
static bool apply_change(json_t *spec, const char *change, Error *err)
{
    const char *equals = strchr(change, '=');

    if (!equals || change[0] != '/')
        return fail(err, ERROR_SYNTAX, "--set takes POINTER=VALUE, such as /params/paths=1e6; got \"%s\"",
                    change);

    g_autofree char *pointer = g_strndup(change, (size_t)(equals - change));
    json_t *value = json_loads(equals + 1, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
    return pointer_set(spec, pointer, value ? value : json_valid_string(equals + 1), err);
}

bool spec_file_load(SpecFile *file, const char *path, char **changes, Error *err)
{
    g_autoptr(GString) text = read_spec(path, err);

    file->folder = g_path_get_dirname(path);
    file->spec = text ? spec_parse(text->str, text->len, (unsigned)default_settings.max_nesting, err) : NULL;
    for (char **change = changes; file->spec && change && *change; change++) {
        if (!apply_change(file->spec, *change, err))
            return false;
    }
    return file->spec != NULL;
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
