/* What the files that write one kernel share. Texts that they give last as long as the emitter. */
#pragma once

#include "jobs/program/emit/divergence.h"
#include "jobs/program/emit/emit.h"

typedef struct Sweep Sweep;

typedef struct Emitter {
    const Code *code;
    const Section *section;
    EmitOptions options;
    const Divergence *divergence;
    Pool *pool;

    GString *text;
    int indent;
    int deepest;
    const Stretch *region; /* the innermost; NULL where all the lanes are live */
    GArray *checks;
    int scratch_cells;
    int draws; /* in the section's text */
    bool makes_normals_ahead;
    bool normals_in_step; /* and all the lanes take every draw */
    GHashTable *openings;
    Sweep *sweep; /* NULL unless the section keeps a tape */
} Emitter;

/* An OpenCL expression, and whether it is LANES wide or a scalar. */
typedef struct Term {
    const char *text;
    TypeKind kind;
    bool varies;
} Term;

/* terms.c */

void line(Emitter *e, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Writes the head and a brace, and indents until close_brace(). */
void open_brace(Emitter *e, const char *format, ...) G_GNUC_PRINTF(2, 3);
void close_brace(Emitter *e);

const char *text_from(Emitter *e, const char *format, ...) G_GNUC_PRINTF(2, 3);

Term slot_term(Emitter *e, int slot);
const char *type_text(Term term);

/* The term's text at full width. */
const char *wide(Emitter *e, Term term);

/* Between a value and the cell that holds it. */
Term from_cell(Emitter *e, const char *cell, TypeKind kind, bool varies);
const char *to_cells(Emitter *e, Term term);

/* The slot that $a, $b, $c or $r stands for. */
int slot_named(const Statement *statement, char letter);

/* The text with $a, $b and $c replaced by the statement's operands, and $r by its result. */
const char *fill_in(Emitter *e, const char *text, const Statement *statement, bool at_full_width);

/* Whether a store to the slot here must spare the lanes that are not live. */
bool is_masked(const Emitter *e, int slot);

void assign(Emitter *e, int slot, Term value);

/* Reports a fault and returns when `bad` holds in one of those lanes. */
void stop_if(Emitter *e, const char *lanes, Term bad, Check check, const char *first, const char *second);

/* frame.c */

/* The body of the section's function, or NULL. Its checks go into the section's entry of `kernels`. */
char *section_text(const Code *code, const Section *section, EmitOptions options, Kernels *kernels,
                   Error *err);

/* flow.c */

void emit_list(Emitter *e, const Statement *list);

/* draws.c */

int draws_in(Statement *list);

/* Whether no draw lies where lanes have parted. */
bool draws_are_in_step(const Divergence *divergence, Statement *list);

/* It changes no value, only the time. */
bool should_make_normals_ahead(const Section *section, const Divergence *divergence);

/* The draws that are the first of a tick of peach for all the lanes. The caller frees the set. */
GHashTable *opening_draws(const Emitter *e);

void emit_draw(Emitter *e, const Statement *draw);
void emit_stage_end(Emitter *e, const Statement *end);

/* access.c */

/* For the statements that read or write fields, arrays and scratch. */
void emit_access(Emitter *e, const Statement *statement);

/* The private copies of the fields of peach's element, around its ticks. */
void load_own_fields(Emitter *e);
void store_own_fields(Emitter *e);

/* sweep.c. The functions that take a statement do nothing when the section keeps no tape. */

Sweep *sweep_new(const Code *code, const Section *section);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* Each is called once the statement's own text is written. */
void tape_assignment(Emitter *e, const Statement *statement);
void tape_load(Emitter *e, const Statement *statement, Term address);
void tape_scratch_store(Emitter *e, const Statement *statement, Term address);

/* Closes the tape's entry for the straight run of statements that ends here. */
void tape_close_entry(Emitter *e);

/* Call it before a path's first statement. It makes sure of room for all that comes before a loop turns. */
void tape_open_path(Emitter *e);

/* How much of the sweep is written. */
typedef struct TapeMark {
    int entries;
    size_t length;
} TapeMark;

/* Call the first before a loop's head, and the second at the end of its body. */
TapeMark tape_open_loop(Emitter *e);
void tape_close_loop(Emitter *e, TapeMark start);

/* Sweeps one path's tape back, from the section's value to the inputs. */
void emit_sweep(Emitter *e);
