/* A street network, read from a table of links or from a TNTP file. */
#pragma once

#include "jobs/traffic/links/links.h"

typedef struct Street {
    const char *link_id;
    guint from; /* nodes are numbered as they are first met */
    guint to;
    double miles;
    double mph;
    double lanes;
    unsigned uses;
} Street;

typedef struct Network {
    GArray *streets;
    GPtrArray *node_ids;
    GHashTable *node_numbers;
    GStringChunk *texts;
    bool assumes_miles; /* neither the spec nor the file gives the lengths' unit */
} Network;

/* Reads params.links. Its warnings, and the units that it chose, go to the plan. */
Network *network_read(Spec *spec, Arrays *plan, Error *err);

void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)
