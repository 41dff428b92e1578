/* Payoff scripts: programs that end in `payoff do |path| ... end`, for the kind `basket`.
 *
 * The block is a section whose value is the sum of its discounted payments. The code before it runs on the
 * host, once for each trade, and leaves a small heap for the block to read. So trades that share a source
 * share its OpenCL text.
 *
 *   lower.c     `payoff`, the methods of its path, and its `above`
 *   evaluate.c  runs a script on the host
 *   emit.c      the block and its adjoint as an OpenCL function, for kernels/basket/script.cl */
#pragma once

#include "jobs/lib/compiler/emit/emit.h"

enum {
    MAX_PAYOFF_TURNS = 10000000 /* of all loops, on one path */
};

typedef struct Payoff {
    Code *code;
    const Section *section;
    bool single;
    GPtrArray *floats; /* the names of the inputs that are one Float, in the source's order */
    GArray *steps;     /* the Site of each `above` */
} Payoff;

typedef struct PayoffOptions {
    bool single;
    bool marks_thresholds; /* so that the host can look for jumps */
} PayoffOptions;

/* NULL, with one fault at /params/source, when the text is not a payoff script. */
Payoff *payoff_compile(const char *source, PayoffOptions options, Error *err);
void payoff_free(Payoff *payoff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Payoff, payoff_free)

/* Adds the fault of a check that has failed on those values. Returns false. */
bool payoff_fault(const Check *check, const Value shown[2], ErrorCode code, Error *err);

/* Appends the function `real NAME(Script *path)` to the text. Gives the Checks that its fault numbers
 * stand for, which the caller unrefs; or NULL, with a fault. */
GArray *payoff_emit(const Payoff *payoff, const char *name, bool with_adjoint, GString *text, Error *err);
