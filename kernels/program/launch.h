/* What the host and a program's kernels tell each other. Both compile this file; `long` has 64 bits in both.
 *
 * An address counts 8-byte cells from the start of the heap. */
#ifndef KERNELS_PROGRAM_LAUNCH_H
#define KERNELS_PROGRAM_LAUNCH_H

#ifndef __OPENCL_VERSION__
#include "kernels/lib/sort.h"
#endif

enum {
    CARRIED_VALUES = 24,
    SPARE_CELLS = 16 /* how far past the end of an array a kernel may look, and so past the end of the heap */
};

/* A span has an array's address in its high half, and its size under this mask. In the directory it may also
 * have the bit that says that the items are objects of one class, in the order of their rows and without a
 * gap. */
#define SIZE_BITS 0x7FFFFFFFL
#define IN_ROW_ORDER 0x80000000L

/* A cell of the heap's directory, and what it is to hold. */
typedef struct Entry {
    long address; /* 0 for none */
    long span;
} Entry;

/* One launch runs `count` elements, from the `first`, for `ticks` ticks. */
typedef struct SectionLaunch {
    long section;
    long serial; /* of this run, among those of all sections, from 1 */
    Source source;
    long elements; /* in all. The values that a section gives besides lie this far apart */
    long first;
    long count;
    long order;           /* when the source is sorted, the address of its positions; else 0 */
    long is_in_row_order; /* the source, as IN_ROW_ORDER says */
    long results;         /* where the value of position 0 goes, were it in this launch */
    long arguments; /* the captured values, the first object of each `new`, and two addresses for each field:
                       its column and its snapshot */
    long directory; /* each array's span, by handle */
    long seed;
    long pass; /* of tick 0 */
    long tick;
    long ticks;
    long max_turns;

    /* What changes from one run of a section to the next comes with the launch, which spares a transfer. */
    long captured[CARRIED_VALUES]; /* the first of the arguments */
    Entry result;                  /* of the array that the section gives */
    long tally; /* of a brief ptally: the span of the bins in which its values are counted; else 0 */

    /* For a gradient. A strand is a work-item with a tape and a copy of the inputs' adjoints. */
    long strands;
    long tape_cells;
    long inputs;
    long batches; /* if over 1, the launch takes the same piece of each batch of the paths, on its own strands
                   */

    /* For its thresholds: the address of their settings, and of their samples of gaps and of sides, or 0. Of
     * the runs of neighbouring paths, one in 2 ** gap_spacing has its gaps sampled. */
    long thresholds;
    long gaps;
    long gap_spacing;
    long sides;
} SectionLaunch;

enum {
    GAP_SAMPLES = 4096, /* of each threshold */
    GAP_RUN_BITS = 4,
    SIDE_SAMPLES = 256 /* of the paths below each threshold, and then as many of those that are not */
};

/* A side's sample has a path's position in its high half, and the bits of a float in the low: the least
 * distance from the level at which that path was on that side. Paths take the cells in turn, and the least
 * entry wins. */
#define NO_PATH 0x7FFFFFFFFFFFFFFFL

enum {
    NO_FAULT = 0,
    TAPE_FULL = -1,
    NIL_ELEMENT = -2,
    ELEMENT_TWICE = -3,
    KEY_TWICE = -4
};

/* The first fault of a job's kernels. Sections that are queued behind it do nothing. */
typedef struct SectionFault {
    int number; /* of the kernel's checks, from 1, or one of the above */
    int position;
    long section;
    long serial;
    long tick;
    long shown[2];

    /* No fault, but read with it: the last pass in which a section that need not draw did. */
    long drawn_pass;
    int items_finished; /* nor this: it counts those of a launch that a tally follows */
} SectionFault;

/* Whose fault a fixed kernel reports. */
typedef struct SectionId {
    long section;
    long serial;
} SectionId;

/* A pclaim whose block has run. */
typedef struct Contest {
    long claimants;
    long targets;
    long drawn; /* how many words each claimant has, or 0 if the block never draws */
    long count;
    long holders; /* the spans of each class's table of them, by row */
    long prizes;  /* likewise */
    long seed;
    long pass;
} Contest;

enum {
    STRIP_BITS = 5,
    STRIP_CELLS = 1 << STRIP_BITS
};

/* The sorted entries of a grid's members, and where its lists go. */
typedef struct GridLists {
    long entries;
    long count;
    long members;
    long strips; /* 0 for none */
    long spans;
} GridLists;

/* How a space is cut up, along x and along y. */
typedef struct Binning {
    double per_unit[2];
    long count[2];
    long mask[2];
    long row_buckets;
} Binning;

/* 2^64 over the golden ratio. The high half of a key's product with it is the key's hash. */
#define KEY_MIXER (-0x61C8864680B583EBL)

enum {
    BLOCK = 512 /* the values that reduce_blocks makes one of; a power of two */
};

typedef enum Reduction {
    SUM_INTEGERS,
    LEAST_INTEGER,
    GREATEST_INTEGER,
    SUM_REALS,
    LEAST_REAL,
    GREATEST_REAL,
    MEAN_OF_REALS,
} Reduction;

#endif
