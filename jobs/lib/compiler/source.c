#include "jobs/lib/compiler/source.h"

#include <string.h>

bool source_fault(Error *err, ErrorCode code, Place place, const char *detail)
{
    if (error_count(err) >= MAX_FAULTS)
        return false;
    fail(err, code, "line %d, column %d: %s", place.line, place.column, detail);
    error_locate(err, "pointer", json_string("/params/source"));
    error_locate(err, "line", json_integer(place.line));
    error_locate(err, "column", json_integer(place.column));
    return false;
}

Pool *pool_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void *pool_keep(Pool *pool, void *memory)
{
    g_ptr_array_add(pool, memory);
    return memory;
}

char *pool_text(Pool *pool, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pool_keep(pool, text);
}

bool is_one_of(const char *word, const char *list)
{
    const size_t length = strlen(word);

    while (*list) {
        const size_t listed = strcspn(list, " ");
        if (listed == length && memcmp(list, word, length) == 0)
            return true;
        list += listed + (list[listed] == ' ');
    }
    return false;
}

bool has_fault_on_line(const Error *err, int line)
{
    for (size_t i = 0; i < json_array_size(err->faults); i++) {
        if (json_integer_value(json_object_get(json_array_get(err->faults, i), "line")) == line)
            return true;
    }
    return false;
}
