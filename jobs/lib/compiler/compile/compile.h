/* The compiler's front end: from a program's text to its Code. See docs/internals/compiler.md. */
#pragma once

#include "jobs/lib/compiler/code.h"

typedef struct CompileOptions {
    bool single;            /* Floats have 32 bits */
    bool fuse_maps;         /* a pmap and the map or reduction that it feeds become one section */
    bool is_payoff;         /* it is a basket's script */
    const json_t *gradient; /* params.gradient, or NULL */

    /* Gives the type of the ids of the network that is read at that place. NULL where there are no tables. */
    TypeKind (*network_ids)(const char *name, Place place, void *context);
    void *context;

    /* compile() sets this. A procedure serves all the classes of its arguments, instead of one set of them.
     */
    bool widens_arguments;
} CompileOptions;

/* NULL, with one fault at /params/source, when the text is not a program of the subset. */
Code *compile(const char *source, CompileOptions options, Error *err);

/* Refuses a local, a constant or a field that may be read before it is set. Removes every DO_READ, and the
 * statements that cannot be reached. */
MUST_CHECK bool check_unset(Code *code, Error *err);

/* Lists the sections, and fills in what each reads and writes. */
void find_effects(Code *code);

/* Lists the thresholds that depend on the inputs of params.gradient, and removes the others. */
void find_thresholds(Code *code, const json_t *gradient);
