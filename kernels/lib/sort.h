/* What the host tells the kernels of scan.cl and sort.cl. Both compile this file.
 *
 * They work in one buffer of 8-byte cells, and an address counts cells from its start. */
#ifndef KERNELS_LIB_SORT_H
#define KERNELS_LIB_SORT_H

/* A list of items: an array, or a range of integers. */
typedef struct Source {
    long is_range;
    long start; /* the range's first member, or the array's address */
} Source;

enum {
    CPU_DIGIT_BITS = 11, /* so that a work-item's bins stay in the nearest cache */
    GPU_DIGIT_BITS = 8
};

/* One pass of a radix sort. An entry is a key in the high half of a cell, and its position in the low. */
typedef struct SortPass {
    long from; /* the entries or, in the pass with no shift, the bare keys */
    long to;
    long count;
    long limit; /* a key past it, which is rubbish, is taken as one less than it */
    long bins;  /* [digit][team] */
    long shift;
    long digits; /* a power of two */
} SortPass;

#endif
