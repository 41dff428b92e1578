/* The host's tape: every Float that depends on the gradient's inputs, with its partial derivatives by those
 * that it was made from. A whole pmean is one entry. Entries are numbered from 1, and 0 is any constant. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    BATCHES = 16,        /* of consecutive paths. The spread of their gradients gives the standard error */
    ALL_PATHS = BATCHES, /* where a batch is asked for */
    MAX_TAPE_CELLS = 1 << 27
};

typedef struct Tape Tape;

Tape *tape_new(void);
void tape_free(Tape *tape);

/* Each adds a partial to the entry that is being written. The second has one for each batch, then ALL_PATHS.
 */
void tape_add_partial(Tape *tape, uint32_t by, double partial);
void tape_add_estimate(Tape *tape, uint32_t by, const double partials[BATCHES + 1]);

/* Ends that entry, and gives its number. One without partials is an input. */
uint32_t tape_end_entry(Tape *tape);

size_t tape_length(const Tape *tape);
bool tape_is_full(const Tape *tape);
bool tape_has_estimates(const Tape *tape);

/* A pmean's partials, each as it was added, by the entry that it is by. They last until the tape grows. The
 * caller frees the table, which is empty for a constant. */
GHashTable *tape_estimates_of(const Tape *tape, uint32_t entry);

/* The derivative of one entry by every other, as that batch estimates it. The caller frees it. */
double *tape_sweep(const Tape *tape, uint32_t entry, int batch);
