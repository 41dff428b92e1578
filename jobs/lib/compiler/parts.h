/* What a space, a grid, claims and a network are made of. Each is a vector of these parts, which the runtime
 * fills and the compiled code reads. A part that names a list holds its address. */
#pragma once

#include "jobs/lib/compiler/types.h"

/* A space is cut into cells as high as its reach and a quarter as wide. A large one has more cells than is
 * worth listing, so their rows and columns are folded, modulo a power of two, onto fewer buckets. Its members
 * are sorted by bucket. */
typedef enum SpacePart {
    PART_COLUMNS,
    PART_ROWS,
    PART_IS_TORUS,
    PART_STARTS, /* of each bucket's members */
    PART_MEMBERS,
    PART_POSITIONS, /* of the members in their array */
    PART_XS,
    PART_YS,
    PART_COLUMN_MASK,
    PART_ROW_MASK,
    PART_ROW_BUCKETS,
    PART_IS_TIGHT, /* a torus so small that a member may be within reach both ways round */

    /* Floats. Each for y follows that for x. */
    PART_WIDTH,
    PART_HEIGHT,
    PART_LAST_X, /* the largest inside */
    PART_LAST_Y,
    PART_COLUMNS_PER_UNIT,
    PART_ROWS_PER_UNIT,
    PART_REACH,
    SPACE_PARTS
} SpacePart;

/* A grid has the span of each cell's members. A sparse one leaves out those of the empty cells, and is cut
 * into strips of STRIP_CELLS. The low half of a strip has a bit for each cell that has members, and the high
 * half says where their spans start. */
typedef enum GridPart {
    PART_STRIPS = PART_IS_TORUS + 1, /* 0 unless it is sparse */
    PART_SPANS,
    GRID_PARTS
} GridPart;

enum {
    COLUMNS_PER_REACH = 4,
    MOST_CELL_BITS = 20, /* of a row's or a column's number */
    LEAST_FOLD_BITS = 6, /* so that no search meets a bucket twice */
    SHARED_COLUMNS = 24  /* askers this close search together. It must stay well under 2 ** LEAST_FOLD_BITS */
};

/* For each class, the span of a table by row. */
enum {
    PART_HOLDERS = 0,              /* a 32-bit word for each target, which is 0 unless it was won */
    PART_PRIZES = MAX_CLASSES + 1, /* a cell for each claimant */
    CLAIMS_PARTS = 2 * (MAX_CLASSES + 1)
};

/* The edges are sorted by the node that they leave. */
typedef enum NetworkPart {
    PART_NODES,
    PART_IDS, /* an array's handle */
    PART_FIRST_EDGES,
    PART_NEIGHBORS,
    PART_WEIGHTS,
    NETWORK_PARTS
} NetworkPart;
