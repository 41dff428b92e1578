#include "base/text_file.h"

#include <string.h>

char *text_file_read(const char *path, Error *err)
{
    static const char mark[] = "\xEF\xBB\xBF";
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    size_t size = 0;

    if (!g_file_get_contents(path, &text, &size, &cause))
        fail(err, ERROR_INVALID, "%s", cause->message);
    else if (!g_utf8_validate_len(text, size, NULL))
        fail(err, ERROR_INVALID, "%s is not UTF-8 text; save it as UTF-8", path);
    else
        return g_strdup(g_str_has_prefix(text, mark) ? text + strlen(mark) : text);
    return NULL;
}
