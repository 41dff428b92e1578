/* What the files that read a table of links share. */
#pragma once

#include "jobs/traffic/links/links.h"

enum {
    FROM,
    TO,
    LENGTH,
    ID,
    SPEED,
    LANES,
    DIRECTED,
    USES,
    DECLARED_COLUMNS
};

#define ABSENT SIZE_MAX

typedef struct LinkReader {
    Table *table;
    Links *links;
    size_t id; /* each a column or ABSENT */
    size_t time;
    size_t two_way;
    size_t oneway;
    size_t highway;
    size_t maxspeed;
    size_t junction;
    size_t length_unit; /* these two until a cell has named it */
    size_t speed_unit;
    size_t way_start; /* where a way begins, in an undirected graph of OSMnx's */
    const char *given_speed_unit;
    bool has_bare_maxspeed;
    char *unknown_use; /* the first that may have been meant to admit somebody */
    size_t unknown_use_row;
} LinkReader;

static inline bool is_among(const char *word, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

#define IS_AMONG(word, ...) is_among(word, (const char *const[]){__VA_ARGS__, NULL})

static inline bool has_osm_tags(const LinkReader *reader)
{
    return reader->highway != ABSENT || reader->links->is_osm;
}

static inline const char *text_in(const LinkReader *reader, size_t column)
{
    const char *text = "";

    if (column != ABSENT)
        table_text(reader->table, column, &text);
    return text;
}

/* The items of "['2', '3']", "[np.int64(2)]" or "walk, bike", and perhaps some empty ones. */
static inline char **items_of(const char *cell)
{
    char **items = g_strsplit_set(cell, "[]()'\",;|", 0);

    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

/* header.c */

/* Finds the undeclared columns that are read, and the units that the headers name. */
void link_read_header(LinkReader *reader, const json_t *params);

/* Reads the columns length_unit and speed_unit. The first cell of each stands for all, since a rule refuses
 * any that differ. */
void link_read_unit_cells(LinkReader *reader);

/* measures.c. Each gives false after a fault. */

/* A number of at least `least`. Where OSMnx has merged several ways into one link, a cell has a list of their
 * values, and the least counts. */
bool link_read_measure(const LinkReader *reader, size_t column, double least, double *value);

/* Or the link's time, in a table that has no speeds. */
bool link_read_speed(LinkReader *reader, Link *link);
