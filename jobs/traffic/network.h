/* A street network, read from a GMNS table of links or from a TNTP file. */
#pragma once

#include "jobs/spec.h"

typedef struct Street {
    const char *link_id;
    guint from; /* nodes are numbered as they are first met */
    guint to;
    double miles;
    double mph;
    double lanes;
} Street;

typedef struct Network {
    GArray *streets;
    GPtrArray *node_ids;
    GHashTable *node_numbers;
    GStringChunk *texts;
} Network;

/* Reads params.links, in the spec's units. */
Network *network_read(Spec *spec, Error *err);

void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)
