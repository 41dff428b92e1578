/* What every pass of the compiler shares: places in the user's text, and memory that is freed all at once. */
#pragma once

#include "base/error.h"

enum {
    MAX_SOURCE_BYTES = 256 << 10,
    MAX_REFUSALS = 50
};

/* Both count from 1, and the column counts characters. */
typedef struct Place {
    int line;
    int column;
} Place;

/* Adds a fault at /params/source with the place's line and column. Returns false. */
bool source_fault(Error *err, ErrorCode code, Place place, const char *detail);

bool has_fault_on_line(const Error *err, int line);

typedef GPtrArray Pool;

Pool *pool_new(void);

/* Takes memory from g_malloc(), and frees it with the pool. */
void *pool_keep(Pool *pool, void *memory);

#define POOL_NEW(pool, Type, count) ((Type *)pool_keep(pool, g_new0(Type, count)))

char *pool_text(Pool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether the word is in a list of words with a space between each. */
bool is_one_of(const char *word, const char *list);
