/* A network's list of edges, from its file to the plan. */
#pragma once

#include "jobs/kind.h"
#include "jobs/lib/compiler/types.h"

/* Nodes are numbered as they first appear. */
typedef struct Edge {
    uint32_t from;
    uint32_t to;
    double weight;
} Edge;

/* The name of one of a network's arrays in the plan, which the caller frees. It has "edges", in the file's
 * order, and either "integers" or "symbols" for its ids. */
char *edges_array_name(const char *network, const char *array);

/* Reads params.tables.NAME, which the source reads at that place, unless the plan has it already. */
MUST_CHECK bool edges_read(Spec *spec, const char *name, Place place, Arrays *plan, Error *err);

/* The type of the ids of a network that the plan has. */
TypeKind edges_id_kind(const Arrays *plan, const char *name);
