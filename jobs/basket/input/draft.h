/* A plan while `prepare` writes it. The readers are called in the order of the kinds of input, and each
 * goes on past a fault, so that one answer names many. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/spec.h"

typedef struct Draft {
    Spec *spec;
    Error *err;
    Arrays *plan;
    Setup *setup;
    Asset *assets;
    GPtrArray *names; /* the assets', then the instruments'; the spec owns them */
    GArray *inputs;   /* double */
    GArray *labels;   /* Label */
    GArray *observed; /* double: the time of each fixing and barrier date */
    GString *pointer;
} Draft;

/* Formats a JSON pointer below /params, valid until the next call. */
const char *draft_pointer(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends an input with neither time nor spot, and gives its label, valid until the next call. */
Label *draft_input(Draft *draft, InputKind kind, int name, double value);

/* Names the members of the list `field` that have no name as NOUN_0, NOUN_1, ..., and refuses repeats. */
void draft_read_names(Draft *draft, const char *field, const char *noun);

/* Spots, curves and correlations. */
void draft_read_market(Draft *draft);

/* Strikes, barriers and weights. */
void draft_read_instruments(Draft *draft);

void draft_read_volatilities(Draft *draft);

/* Steps, events and periods. Needs a draft without faults. */
void draft_lay_steps(Draft *draft);
