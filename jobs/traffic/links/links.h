/* A network's links as its file gives them, and the readers of the two formats. */
#pragma once

#include "base/arrays.h"
#include "jobs/lib/table/table.h"

#define LINKS_POINTER "/params/links"
#define MAX_LINK_MEASURE 1e12 /* of a length, a speed, a time or a number of lanes */

enum {
    MAX_LINKS = 2000000
};

typedef enum Uses {
    FOR_CARS = 1,
    FOR_PEDESTRIANS = 2,
    FOR_ALL = FOR_CARS | FOR_PEDESTRIANS,
} Uses;

typedef enum Direction {
    ONE_WAY,
    TWO_WAY,
    TWO_WAY_UNLESS_LISTED, /* the way back may be a link of its own */
    UNMARKED,              /* its cell under "oneway" is blank */
} Direction;

/* In the file's units. */
typedef struct Link {
    const char *id; /* NULL for its number */
    const char *from;
    const char *to;
    double length;
    double speed; /* 0 when it has none */
    double time;  /* at free flow; 0 when it has none */
    double lanes;
    Direction direction;
    unsigned uses; /* 0 when it is closed */
} Link;

typedef struct Links {
    GArray *rows;
    GStringChunk *texts;

    /* The units that the file states, as the spec would name them; NULL where it states none. */
    const char *length_unit;
    const char *speed_unit;
    const char *time_unit;
    bool length_is_headed;  /* a table's header states it, rather than its format */
    bool length_is_guessed; /* the format is, from no more than the names u and v */

    bool is_osm;         /* so `lanes` counts both directions of a two-way street */
    bool marks_one_ways; /* some link is flagged as one, so those with a blank are not */
} Links;

/* Copies the link's texts. */
void links_add(Links *links, Link link);

/* Leaves every link ONE_WAY or TWO_WAY, with the lanes of one direction. */
void links_settle_directions(Links *links);

/* The cell as a node's id, which the caller frees; NULL after a fault. */
char *node_id_read(Table *table, size_t column);

/* A copy of the id, in which "12.0" has become "12". */
char *node_id_plain(const char *id);

/* Gives whole numbers that were saved as floats their plain spelling. Refuses links whose two columns spell
 * one id differently. */
MUST_CHECK bool node_ids_settle(Links *links, Error *err);

/* Whether the first visible character of the UTF-8 text is `<`. */
bool is_tntp(GBytes *text);

MUST_CHECK bool tntp_read(GBytes *text, Links *links, Error *err);

/* Its warnings go to the plan. */
MUST_CHECK bool link_table_read(Spec *spec, Links *links, Arrays *plan, Error *err);
