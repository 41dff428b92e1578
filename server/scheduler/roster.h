/* The prepared jobs of a sweep, held in a temporary file until all are known to be good. */
#pragma once

#include "base/error.h"

typedef struct Roster Roster;

typedef struct RosterEntry {
    json_t *facts; /* as a Preparation's, with the job's "point" */
    char *spec;
    GArray *files;
} RosterEntry;

Roster *roster_new(Error *err);
void roster_free(Roster *roster);

MUST_CHECK bool roster_add(Roster *roster, const RosterEntry *entry, Error *err);
size_t roster_length(const Roster *roster);

/* The entry lasts until the next call. */
const RosterEntry *roster_read(Roster *roster, size_t index, Error *err);
