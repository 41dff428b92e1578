#include "jobs/program/gradient/tape.h"

typedef struct Partial {
    uint32_t by;
    uint32_t estimate; /* where its batches begin among the estimates, plus 1; 0 when it is exact */
    double exact;
} Partial;

struct Tape {
    GArray *ends; /* for each entry, how many partials there are up to its end */
    GArray *partials;
    GArray *estimates;
};

Tape *tape_new(void)
{
    Tape *tape = g_new(Tape, 1);

    tape->ends = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    tape->partials = g_array_new(FALSE, FALSE, sizeof(Partial));
    tape->estimates = g_array_new(FALSE, FALSE, sizeof(double));
    tape_end_entry(tape);
    return tape;
}

void tape_free(Tape *tape)
{
    if (!tape)
        return;
    g_array_unref(tape->ends);
    g_array_unref(tape->partials);
    g_array_unref(tape->estimates);
    g_free(tape);
}

void tape_add_partial(Tape *tape, uint32_t by, double partial)
{
    g_array_append_val(tape->partials, ((Partial){.by = by, .exact = partial}));
}

void tape_add_estimate(Tape *tape, uint32_t by, const double partials[BATCHES + 1])
{
    g_array_append_val(tape->partials, ((Partial){.by = by, .estimate = tape->estimates->len + 1}));
    g_array_append_vals(tape->estimates, partials, BATCHES + 1);
}

uint32_t tape_end_entry(Tape *tape)
{
    const uint32_t end = tape->partials->len;

    g_array_append_val(tape->ends, end);
    return tape->ends->len - 1;
}

size_t tape_length(const Tape *tape)
{
    return tape->ends->len;
}

bool tape_is_full(const Tape *tape)
{
    return (size_t)tape->ends->len + 2 * (size_t)tape->partials->len + tape->estimates->len > MAX_TAPE_CELLS;
}

bool tape_has_estimates(const Tape *tape)
{
    return tape->estimates->len > 0;
}

GHashTable *tape_estimates_of(const Tape *tape, uint32_t entry)
{
    GHashTable *estimates = g_hash_table_new(NULL, NULL);
    const uint32_t first = entry > 0 ? g_array_index(tape->ends, uint32_t, entry - 1) : 0;

    for (uint32_t i = first; i < g_array_index(tape->ends, uint32_t, entry); i++) {
        const Partial *partial = &g_array_index(tape->partials, Partial, i);

        g_hash_table_insert(estimates, GUINT_TO_POINTER(partial->by),
                            &g_array_index(tape->estimates, double, partial->estimate - 1));
    }
    return estimates;
}

double *tape_sweep(const Tape *tape, uint32_t entry, int batch)
{
    double *adjoints = g_new0(double, tape->ends->len);

    for (adjoints[entry] = 1; entry > 0; entry--) {
        const uint32_t end = g_array_index(tape->ends, uint32_t, entry);

        /* A partial that nothing depends on may well be infinite. */
        for (uint32_t i = g_array_index(tape->ends, uint32_t, entry - 1); i < end && adjoints[entry] != 0;
             i++) {
            const Partial *partial = &g_array_index(tape->partials, Partial, i);
            const double slope = partial->estimate
                                     ? g_array_index(tape->estimates, double, partial->estimate - 1 + batch)
                                     : partial->exact;

            adjoints[partial->by] += slope == 0 ? 0 : adjoints[entry] * slope;
        }
    }
    return adjoints;
}
