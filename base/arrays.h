/* Named arrays: the one shape of a plan, a state and a partial.
 *
 * They hold no pointers, so they cross a pipe or a restart as they are. Elements may be plain structs:
 * arrays are only ever read by the build that wrote them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "base/digest.h"

typedef struct Array {
    char *name;
    size_t element_size;
    size_t count;
    void *data;
    Digest digest; /* empty until array_digest() is called */
} Array;

typedef struct Arrays Arrays;

Arrays *arrays_new(void);
void arrays_free(Arrays *arrays);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arrays, arrays_free)

/* Adds a zeroed array, replacing any of that name. The data stays put until it is replaced or removed. */
void *arrays_add(Arrays *arrays, const char *name, size_t element_size, size_t count);
#define ARRAYS_ADD(arrays, name, Type, count) ((Type *)arrays_add(arrays, name, sizeof(Type), count))

/* Adds a copy of `count` elements. */
void *arrays_copy(Arrays *arrays, const char *name, const void *data, size_t element_size, size_t count);
#define ARRAYS_COPY(arrays, name, data, count) arrays_copy(arrays, name, data, sizeof *(data), count)

/* Adds memory from g_malloc() without copying it, and owns it from then on. */
void *arrays_take(Arrays *arrays, const char *name, void *data, size_t element_size, size_t count);

void arrays_remove(Arrays *arrays, const char *name);

/* NULL when there is none of that name. */
const Array *arrays_find(const Arrays *arrays, const char *name);

/* The data of an array that must exist with elements of that size; anything else is a bug, and aborts. */
void *arrays_get(const Arrays *arrays, const char *name, size_t element_size);
#define ARRAYS_GET(arrays, name, Type) ((Type *)arrays_get(arrays, name, sizeof(Type)))

/* The number of elements; 0 when there is no such array. */
size_t arrays_count(const Arrays *arrays, const char *name);

/* Lists of strings, kept end to end. Free the list that comes back with g_free(); its strings are the
 * array's own. It has a final NULL. */
void arrays_add_texts(Arrays *arrays, const char *name, const char *const *texts, size_t count);
const char **arrays_get_texts(const Arrays *arrays, const char *name);

/* The arrays in the order they were added. */
size_t arrays_length(const Arrays *arrays);
const Array *arrays_at(const Arrays *arrays, size_t index);

size_t array_bytes(const Array *array);

/* The hash of the content, worked out once: the array must not change afterwards. */
const Digest *array_digest(const Array *array);
