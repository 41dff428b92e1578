#include "jobs/lib/table/xlsx/package.h"

#include <string.h>
#include <zip.h>

enum {
    PIECE_BYTES = 1 << 18
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

struct Package {
    zip_t *archive;
    uint64_t room;     /* what is left of MAX_UNPACKED_BYTES */
    zip_stat_t latest; /* the part that was last read, which may be read again and count once */
    const char *pointer;
    Error *err;
};

static bool refuse_damaged(const Package *package, const char *cause)
{
    return refuse(package->err, package->pointer, "is a damaged workbook (%s); save it again", cause);
}

Package *package_open(GBytes *content, const char *pointer, Error *err)
{
    Package package = {.room = MAX_UNPACKED_BYTES, .pointer = pointer, .err = err};
    zip_error_t cause;

    zip_error_init(&cause);
    zip_source_t *source =
        zip_source_buffer_create(g_bytes_get_data(content, NULL), g_bytes_get_size(content), 0, &cause);
    package.archive = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!package.archive) {
        refuse_damaged(&package, zip_error_strerror(&cause));
        zip_source_free(source);
    }
    zip_error_fini(&cause);
    return package.archive ? g_memdup2(&package, sizeof package) : NULL;
}

void package_free(Package *package)
{
    if (package)
        zip_discard(package->archive);
    g_free(package);
}

/* `size` is the archive's own word, which the limit has taken on trust. */
static bool feed_part(Package *package, zip_file_t *file, uint64_t size, Xml *xml)
{
    g_autofree char *piece = g_malloc(PIECE_BYTES);
    zip_int64_t count;

    do {
        count = zip_fread(file, piece, PIECE_BYTES);
        if (count < 0)
            return refuse_damaged(package, zip_file_strerror(file));
        if ((uint64_t)count > size)
            return refuse_damaged(package, "a part is larger than it claims");
        size -= (uint64_t)count;
        if (!xml_feed(xml, piece, (size_t)count, count == 0))
            return refuse(package->err, package->pointer, "the workbook cannot be read: %s", xml_fault(xml));
    } while (count > 0);
    return true;
}

bool package_parse(Package *package, const char *part, XmlHandlers handlers, void *context)
{
    zip_stat_t entry;

    if (zip_stat(package->archive, part + 1, ZIP_FL_NOCASE, &entry) != 0)
        return refuse(package->err, package->pointer,
                      "is an archive with no %.80s, so not a workbook that can be read; save the table as "
                      ".xlsx or CSV",
                      part + 1);
    if (entry.index == package->latest.index)
        package->room += package->latest.size;
    if (entry.size > package->room)
        return refuse(package->err, package->pointer,
                      "unpacks to more than the %d GiB that a workbook may; save the sheet as CSV",
                      MAX_UNPACKED_BYTES >> 30);
    package->room -= entry.size;
    package->latest = entry;

    g_autoptr(zip_file_t) file = zip_fopen_index(package->archive, entry.index, 0);
    g_autoptr(Xml) xml = xml_new(handlers, context);
    return file ? feed_part(package, file, entry.size, xml)
                : refuse_damaged(package, zip_strerror(package->archive));
}

typedef struct Relationships {
    const char *folder;
    GHashTable *paths;
} Relationships;

static void add_relationship(Xml *xml, const char *name, void *context)
{
    const Relationships *found = context;
    const char *type = strrchr(xml_attribute(xml, "Type"), '/');

    if (strcmp(name, "Relationship") != 0 || !type)
        return;

    const char *key = strcmp(type, "/worksheet") == 0 ? xml_attribute(xml, "Id") : type + 1;
    g_hash_table_insert(found->paths, g_strdup(key),
                        g_canonicalize_filename(xml_attribute(xml, "Target"), found->folder));
}

GHashTable *package_relationships(Package *package, const char *part)
{
    g_autofree char *folder = g_path_get_dirname(part);
    g_autofree char *name = g_strconcat(strrchr(part, '/') + 1, ".rels", NULL);
    g_autofree char *list = g_build_filename(folder, "_rels", name, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Relationships found = {folder, paths};

    return package_parse(package, list, (XmlHandlers){.open = add_relationship}, &found)
               ? g_steal_pointer(&paths)
               : NULL;
}
