/* The spec's assets and instruments, each a list of objects whether it was written as one or as a table. */
#pragma once

#include "jobs/lib/table/table.h"

typedef struct List {
    const char *field;
    json_t *members; /* valid by the schema, with its defaults */
    Table *table;    /* NULL unless they came from a file */
    TableColumn *columns;
    GArray *rows;           /* size_t: each member's row in that */
    GPtrArray *percentages; /* for each row, a column that gives a price with a % sign, or NULL */
} List;

/* `field` is "assets" or "instruments". After a fault the members are not to be read. */
List list_read(Spec *spec, const char *field, guint32 today, Arrays *plan, Error *err);
void list_clear(List *list);

/* Words each fault at a member of a file's list again, by its row and column. */
void list_locate_faults(const List *list, Error *err);
