#include "jobs/lib/compiler/source_file.h"

#include <string.h>

#include "jobs/lib/compiler/source.h"
#include "jobs/lib/table/cells.h"

static const char source_pointer[] = "/params/source";

static char *checked_source(const char *text, size_t size, Error *err)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t skipped = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;

    if (size > MAX_SOURCE_BYTES)
        source_fault(err, ERROR_INVALID, (Place){1, 1},
                     "the source is over 256 KiB; move its data into inputs and tables");
    else if (size > 0 && memchr(text, '\0', size))
        source_fault(err, ERROR_INVALID, (Place){1, 1}, "the source is not text; save it as UTF-8");
    else
        return size > 0 ? g_strndup(text + skipped, size - skipped) : g_strdup("");
    return NULL;
}

char *source_read(Spec *spec, const json_t *value, Error *err)
{
    if (json_is_string(value))
        return checked_source(json_string_value(value), json_string_length(value), err);

    g_autoptr(GBytes) file = spec_read_file(spec, value, source_pointer, err);
    g_autoptr(GBytes) bytes = file ? cells_as_utf8(file, source_pointer, err) : NULL;
    return bytes ? checked_source(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), err) : NULL;
}
