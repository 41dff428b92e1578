/* Finds what all the lanes of a work-item share, which is kept in scalars, and where they part ways.
 *
 * A region is code that only some lanes may run: an arm of an `if` on a value that varies, or a block that
 * lanes leave at different times. A store there must spare the other lanes, unless every use of its slot lies
 * inside the region. That is why a loop's counter stays a scalar even while lanes break out of the loop. */
#pragma once

#include "jobs/lib/compiler/code.h"

/* Statements are numbered in the order of the text. This is from `first` up to but not including `end`. */
typedef struct Extent {
    int first;
    int end;
} Extent;

/* A list of statements: an arm of an `if`, or the body of a block or a loop. */
typedef struct Stretch {
    Extent extent;
    bool is_region;
    bool leaks; /* lanes may exit from it to a block further out */
} Stretch;

typedef struct Layout {
    int number;
    const Stretch *home;   /* whose list has it; NULL at the top of the section or of a procedure */
    const Statement *loop; /* the innermost around it, or NULL */
    Stretch body;
    Stretch otherwise;
    GArray *rivals; /* for DO_SCRATCH: the slots that may still hold what it made in an earlier turn */
} Layout;

typedef struct Divergence Divergence;

/* With `one_class`, the class of peach's element is among what the lanes share. */
Divergence *divergence_find(const Code *code, const Section *section, bool one_class);
void divergence_free(Divergence *divergence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Divergence, divergence_free)

const Layout *layout_of(const Divergence *divergence, const Statement *statement);

/* A procedure's body is a region, since any of the lanes may call it. */
const Stretch *stretch_of(const Divergence *divergence, const Procedure *procedure);

/* Whether the slot is a variable of that procedure alone or, with NULL, of the section's body. */
bool slot_is_local(const Divergence *divergence, int slot, const Procedure *procedure);

bool slot_is_used(const Divergence *divergence, int slot);
bool slot_varies(const Divergence *divergence, int slot);
bool slot_is_confined(const Divergence *divergence, int slot, Extent extent);

/* Whether the value that the statement computes varies, wherever it is stored. */
bool statement_varies(const Divergence *divergence, const Statement *statement);

/* Whether no lane can still need what the statement's slot holds before it. */
bool fills_empty_slot(const Divergence *divergence, const Statement *statement);

/* Whether the element may have written the field, in this pass, before that DO_GET_FIELD. */
bool may_follow_write(const Divergence *divergence, const Statement *get);
