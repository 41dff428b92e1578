#include "server/cli/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/json.h"

/* {PATH: SHA-256}, with paths relative to the folder. */
static const char MANIFEST[] = ".throng-results.json";

enum {
    MAX_OPEN_FOLDERS = 8
};

bool folder_make(const char *folder, Error *err)
{
    if (g_mkdir_with_parents(folder, 0777) != 0 || access(folder, W_OK) != 0)
        return fail(err, ERROR_INVALID, "cannot write to the folder %s: %s", folder, g_strerror(errno));
    return true;
}

/* Earlier results */

static json_t *read_manifest(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST, NULL);

    return json_load_file(path, 0, NULL);
}

/* NULL for what is not a file that can be read. */
static json_t *digest_of_file(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;

    if (!file)
        return NULL;

    const Digest digest = digest_of(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return json_string(digest.hex);
}

/* The file's path below the folder once links are followed, or NULL. The caller frees it. */
static char *real_name(const char *folder, const char *path)
{
    g_autofree char *root = realpath(folder, NULL);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *prefix = root ? g_build_filename(root, "/", NULL) : NULL;

    return prefix && real && g_str_has_prefix(real, prefix) ? g_strdup(real + strlen(prefix)) : NULL;
}

/* A name that leads through a link or out of the folder is none that Throng wrote. */
static bool is_earlier_result(const char *folder, const json_t *manifest, const char *name)
{
    const json_t *listed = json_object_get(manifest, name);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *real = real_name(folder, path);

    if (!listed || g_strcmp0(real, name) != 0)
        return false;

    json_auto_t *digest = digest_of_file(path);
    return json_equal(digest, listed);
}

bool folder_lists(const char *folder, const char *path)
{
    json_auto_t *manifest = read_manifest(folder);
    g_autofree char *name = real_name(folder, path);

    return name && is_earlier_result(folder, manifest, name);
}

static bool exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 || errno != ENOENT;
}

bool folder_check(const char *folder, const char *name, Error *err)
{
    json_auto_t *manifest = read_manifest(folder);
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (!folder_make(folder, err))
        return false;
    if (exists(path) && !is_earlier_result(folder, manifest, name))
        return fail(err, ERROR_INVALID,
                    "%s is not a result that Throng knows it wrote, so it is not replaced; move it, or give "
                    "--out another folder",
                    path);
    return true;
}

/* With each subfolder that this empties. */
static bool remove_result(const char *folder, const char *name, Error *err)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    if (unlink(path) != 0)
        return fail(err, ERROR_FAILED, "cannot remove the earlier result %s: %s", path, g_strerror(errno));
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        *strrchr(path, '/') = '\0';
        rmdir(path);
    }
    return true;
}

bool folder_clear(const char *folder, Error *err)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST, NULL);
    json_auto_t *manifest = read_manifest(folder);
    const char *name;
    json_t *digest;

    json_object_foreach (manifest, name, digest) {
        if (is_earlier_result(folder, manifest, name) && !remove_result(folder, name, err))
            return false;
    }
    unlink(path);
    return true;
}

/* A new result */

bool staging_open(Staging *staging, const char *folder, Error *err)
{
    g_autofree char *path = g_build_filename(folder, "result-XXXXXX", NULL);

    if (!g_mkdtemp_full(path, 0777))
        return fail(err, ERROR_FAILED, "cannot write to the folder %s: %s", folder, g_strerror(errno));
    *staging = (Staging){folder, g_steal_pointer(&path)};
    return true;
}

/* Adds the files below `path` to a manifest, under names that start with the prefix. */
static void list_files(const char *path, const char *prefix, json_t *manifest)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);

    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *inner = g_build_filename(path, entry, NULL);
        g_autofree char *name = g_build_filename(prefix, entry, NULL);

        if (g_file_test(inner, G_FILE_TEST_IS_DIR))
            list_files(inner, name, manifest);
        else
            json_object_set_new(manifest, name, digest_of_file(inner));
    }
}

static bool write_manifest(const char *folder, const json_t *manifest, Error *err)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST, NULL);
    g_autofree char *text = json_to_text(manifest, JSON_STYLE_READABLE);
    g_autoptr(GError) cause = NULL;

    return g_file_set_contents(path, text, -1, &cause) || fail(err, ERROR_FAILED, "%s", cause->message);
}

/* The path of something that stands where one of the files would go, or NULL. The caller frees it. */
static char *find_obstacle(const char *folder, json_t *manifest)
{
    const char *name;
    json_t *digest;

    json_object_foreach (manifest, name, digest) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *parent = g_path_get_dirname(path);

        if (strchr(name, '/') && exists(parent) &&
            (g_file_test(parent, G_FILE_TEST_IS_SYMLINK) || !g_file_test(parent, G_FILE_TEST_IS_DIR)))
            return g_steal_pointer(&parent);
        if (exists(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* The subfolder becomes the folder's result, so that the next one replaces it. */
static bool keep_staged(Staging *staging, const char *obstacle, Error *err)
{
    g_autofree char *path = g_steal_pointer(&staging->path);
    g_autofree char *prefix = g_path_get_basename(path);
    json_auto_t *manifest = json_object();

    fail(err, ERROR_INVALID,
         "%s is not a result that Throng knows it wrote, so it is not replaced. The result is in %s instead.",
         obstacle, path);
    list_files(path, prefix, manifest);
    write_manifest(staging->folder, manifest, err);
    return false;
}

static bool move_up(const Staging *staging, const char *name, Error *err)
{
    g_autofree char *from = g_build_filename(staging->path, name, NULL);
    g_autofree char *to = g_build_filename(staging->folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(to);

    if (g_mkdir_with_parents(parent, 0777) != 0 || rename(from, to) != 0)
        return fail(err, ERROR_FAILED, "cannot write %s: %s", to, g_strerror(errno));
    return true;
}

bool staging_commit(Staging *staging, Error *err)
{
    json_auto_t *manifest = json_object();
    const char *name;
    json_t *digest;

    list_files(staging->path, "", manifest);
    if (!folder_clear(staging->folder, err))
        return false;

    g_autofree char *obstacle = find_obstacle(staging->folder, manifest);
    if (obstacle)
        return keep_staged(staging, obstacle, err);

    /* The manifest goes first, so that a kill leaves no file in the folder that it does not list. */
    if (!write_manifest(staging->folder, manifest, err))
        return false;
    json_object_foreach (manifest, name, digest) {
        if (!move_up(staging, name, err))
            return false;
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void staging_clear(Staging *staging)
{
    if (staging->path)
        nftw(staging->path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    g_free(staging->path);
}
