#include "server/scheduler/roster.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"

/* Bounds the one transaction that stores them. */
enum {
    MAX_ROSTER_BYTES = 256 << 20
};

/* Where an entry's facts, spec and files lie, in that order. The texts have their final 0. */
typedef struct Extent {
    long offset;
    size_t facts_bytes;
    size_t spec_bytes;
    guint files;
} Extent;

struct Roster {
    FILE *file;
    GArray *extents;
    RosterEntry last_read;
};

static bool fail_for_file(Error *err)
{
    return fail(err, errno == ENOSPC ? ERROR_DISK_FULL : ERROR_INTERNAL,
                "cannot hold the sweep in a temporary file: %s", g_strerror(errno));
}

Roster *roster_new(Error *err)
{
    FILE *file = tmpfile();

    if (!file) {
        fail_for_file(err);
        return NULL;
    }

    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){file, g_array_new(FALSE, FALSE, sizeof(Extent)),
                       .last_read.files = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    return roster;
}

void roster_free(Roster *roster)
{
    if (!roster)
        return;
    fclose(roster->file);
    g_array_unref(roster->extents);
    json_decref(roster->last_read.facts);
    g_free(roster->last_read.spec);
    g_array_unref(roster->last_read.files);
    g_free(roster);
}

size_t roster_length(const Roster *roster)
{
    return roster->extents->len;
}

static bool put(Roster *roster, const void *bytes, size_t size)
{
    return size == 0 || fwrite(bytes, size, 1, roster->file) == 1;
}

static bool get(Roster *roster, void *bytes, size_t size)
{
    return size == 0 || fread(bytes, size, 1, roster->file) == 1;
}

bool roster_add(Roster *roster, const RosterEntry *entry, Error *err)
{
    g_autofree char *facts = json_to_text(entry->facts, JSON_STYLE_COMPACT);
    const Extent extent = {ftell(roster->file), strlen(facts) + 1, strlen(entry->spec) + 1,
                           entry->files->len};

    if (extent.offset > MAX_ROSTER_BYTES)
        return fail(err, ERROR_TOO_LARGE,
                    "a sweep's specs may have %d MiB in all; POST its tables to /v1/files, and name them as "
                    "{\"file\": ID}",
                    MAX_ROSTER_BYTES >> 20);
    g_array_append_val(roster->extents, extent);
    return (put(roster, facts, extent.facts_bytes) && put(roster, entry->spec, extent.spec_bytes) &&
            put(roster, entry->files->data, extent.files * sizeof(int64_t))) ||
           fail_for_file(err);
}

const RosterEntry *roster_read(Roster *roster, size_t index, Error *err)
{
    const Extent *extent = &g_array_index(roster->extents, Extent, index);
    g_autofree char *facts = g_malloc(extent->facts_bytes);
    RosterEntry *entry = &roster->last_read;

    entry->spec = g_realloc(entry->spec, extent->spec_bytes);
    g_array_set_size(entry->files, extent->files);
    if (fseek(roster->file, extent->offset, SEEK_SET) != 0 || !get(roster, facts, extent->facts_bytes) ||
        !get(roster, entry->spec, extent->spec_bytes) ||
        !get(roster, entry->files->data, extent->files * sizeof(int64_t))) {
        fail_for_file(err);
        return NULL;
    }
    json_decref(entry->facts);
    entry->facts = json_loads(facts, 0, NULL);
    return entry;
}
