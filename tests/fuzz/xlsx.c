/* Any workbook is rows of valid text, or is refused with a cause. */
#include <stdlib.h>

#include "jobs/lib/table/cells.h"
#include "tests/support/archive.h"
#include "tests/support/upload.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An archive's checksums would keep every mutation from the XML, so the input is the parts themselves, a line
 * each. The bytes of one more line, in threes, then say where to damage the archive and how. */
static GBytes *workbook_from(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", WORKBOOK_PARTS + 1);
    const char *parts[WORKBOOK_PARTS + 1] = {0};
    size_t length;

    memcpy(parts, lines, g_strv_length(lines) * sizeof *lines);

    guint8 *archive = g_bytes_unref_to_data(workbook_of(parts), &length);
    const guint8 *damage = (const guint8 *)parts[WORKBOOK_PARTS];
    for (; damage && damage[0] && damage[1] && damage[2]; damage += 3)
        archive[4 + (damage[0] * 256U + damage[1]) % (length - 4)] ^= damage[2];
    return g_bytes_new_take(archive, length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) content = workbook_from(data, size);
    json_auto_t *value = json_pack("{s:s, s:s*}", "file", "any", "sheet", size % 4 ? NULL : "B");
    Upload upload = {{fetch_upload}, content};
    Spec spec = {.files = &upload.files};
    g_auto(Error) err = {0};
    g_autoptr(CellReader) cells = cells_open(&spec, value, "/table", &err);
    const CellRow *row;

    if ((cells != NULL) != (error_count(&err) == 0))
        abort();
    while (cells && (row = cells_next(cells, &err))) {
        for (size_t i = 0; i < row->count; i++) {
            if (!g_utf8_validate(row->cells[i], -1, NULL))
                abort();
        }
    }

    /* The CSV is of our own making, so it cannot be at fault. */
    if (cells && error_count(&err) > 0)
        abort();
    return 0;
}
