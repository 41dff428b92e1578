#include "base/arrays.h"

#include <string.h>

struct Arrays {
    GPtrArray *list;
};

static void array_free(void *pointer)
{
    Array *array = pointer;

    g_free(array->name);
    g_free(array->data);
    g_free(array);
}

Arrays *arrays_new(void)
{
    Arrays *arrays = g_new(Arrays, 1);

    arrays->list = g_ptr_array_new_with_free_func(array_free);
    return arrays;
}

void arrays_free(Arrays *arrays)
{
    if (!arrays)
        return;
    g_ptr_array_unref(arrays->list);
    g_free(arrays);
}

void *arrays_take(Arrays *arrays, const char *name, void *data, size_t element_size, size_t count)
{
    Array *array = g_new(Array, 1);

    *array = (Array){.name = g_strdup(name), .element_size = element_size, .count = count, .data = data};
    arrays_remove(arrays, name);
    g_ptr_array_add(arrays->list, array);
    return data;
}

void *arrays_add(Arrays *arrays, const char *name, size_t element_size, size_t count)
{
    return arrays_take(arrays, name, g_malloc0_n(MAX(count, 1), element_size), element_size, count);
}

void *arrays_copy(Arrays *arrays, const char *name, const void *data, size_t element_size, size_t count)
{
    if (count == 0)
        return arrays_add(arrays, name, element_size, 0);
    return arrays_take(arrays, name, g_memdup2(data, element_size * count), element_size, count);
}

void arrays_remove(Arrays *arrays, const char *name)
{
    g_ptr_array_remove(arrays->list, (Array *)arrays_find(arrays, name));
}

const Array *arrays_find(const Arrays *arrays, const char *name)
{
    for (size_t i = 0; i < arrays_length(arrays); i++) {
        if (strcmp(arrays_at(arrays, i)->name, name) == 0)
            return arrays_at(arrays, i);
    }
    return NULL;
}

void *arrays_get(const Arrays *arrays, const char *name, size_t element_size)
{
    const Array *array = arrays_find(arrays, name);

    if (!array || array->element_size != element_size)
        g_error("no array \"%s\" with elements of %zu bytes", name, element_size);
    return array->data;
}

size_t arrays_count(const Arrays *arrays, const char *name)
{
    const Array *array = arrays_find(arrays, name);
    return array ? array->count : 0;
}

void arrays_add_texts(Arrays *arrays, const char *name, const char *const *texts, size_t count)
{
    GString *joined = g_string_new(NULL);

    for (size_t i = 0; i < count; i++)
        g_string_append_len(joined, texts[i], (gssize)strlen(texts[i]) + 1);

    const size_t size = joined->len;
    arrays_take(arrays, name, g_string_free(joined, FALSE), 1, size);
}

const char **arrays_get_texts(const Arrays *arrays, const char *name)
{
    char *text = ARRAYS_GET(arrays, name, char);
    const char *end = text + arrays_count(arrays, name);
    GPtrArray *texts = g_ptr_array_new();

    for (; text < end; text += strlen(text) + 1)
        g_ptr_array_add(texts, text);
    g_ptr_array_add(texts, NULL);
    return (const char **)g_ptr_array_free(texts, FALSE);
}

size_t arrays_length(const Arrays *arrays)
{
    return arrays->list->len;
}

const Array *arrays_at(const Arrays *arrays, size_t index)
{
    return g_ptr_array_index(arrays->list, index);
}

size_t array_bytes(const Array *array)
{
    return array->element_size * array->count;
}

const Digest *array_digest(const Array *array)
{
    if (!array->digest.hex[0])
        ((Array *)array)->digest = digest_of(array->data, array_bytes(array));
    return &array->digest;
}
