/* What the files that write one kernel share. Texts that they give last as long as the emitter.
 *
 * A variable that a procedure may change is written with an @ before its name. In a section that has
 * procedures it becomes a member of `state`, and in any other a plain variable. */
#pragma once

#include "jobs/lib/compiler/emit/divergence.h"
#include "jobs/lib/compiler/emit/emit.h"

typedef struct Sweep Sweep;

/* A value of the section's function that procedures may read. */
typedef struct Offer {
    const char *type;
    const char *name;
} Offer;

typedef struct Function {
    const char *head;
    const char *body;
} Function;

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
    Sweep *sweep;             /* NULL unless the section keeps a tape */
    const Statement *scouted; /* or NULL */
    bool is_scout;            /* its scout is being written */

    GString *members; /* of `state` */
    GArray *offers;
    GArray *functions; /* of the procedures */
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

const char *slot_name(Emitter *e, int slot);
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

/* Whether the statement's store to its slot must spare the lanes that are not live. */
bool is_masked(const Emitter *e, const Statement *statement);

void assign(Emitter *e, const Statement *statement, Term value);

/* Reports a fault and returns when `bad` holds in one of those lanes. */
void stop_if(Emitter *e, const char *lanes, Term bad, Check check, const char *first, const char *second);

/* frame.c */

typedef struct SectionText {
    char *procedures; /* or its scout. In them # stands for the kernel's name, as it does in the body */
    char *body;       /* of the section's function */
} SectionText;

/* Its checks go into the section's entry of `kernels`. The caller frees both texts. */
MUST_CHECK bool write_section(const Code *code, const Section *section, EmitOptions options, Kernels *kernels,
                              SectionText *text, Error *err);

/* Whether the body is built once for each class of its elements, so that none carries the others' fields. It
 * then skips the elements that are not of `only_class`. */
bool is_built_by_class(const Section *section, EmitOptions options);

/* Declares the variables of the procedure or, with NULL, of the section's body. */
void declare_slots(Emitter *e, const Procedure *procedure);

/* ../payoff/emit.c */

void emit_payoff_body(Emitter *e);
void emit_path_value(Emitter *e, const Statement *statement);

/* procedures.c */

/* Declares and sets a variable whose name has an @. */
void declare_changing(Emitter *e, const char *type, const char *marked_name, const char *value);

/* Lets procedures read a variable that has just been set. */
void offer(Emitter *e, const char *type, const char *name);

const char *procedure_name(Emitter *e, const Procedure *procedure);
void emit_call(Emitter *e, const Statement *call);

/* Call the first before the section's body is written, and the second after. The caller frees the text. */
void emit_procedures(Emitter *e);
char *procedures_text(const Emitter *e);

/* flow.c */

void emit_list(Emitter *e, const Statement *list);

/* guards.c */

/* Whether the list must be skipped when no lane is live, or had better be. */
bool needs_guard(const Emitter *e, const Statement *list);

/* scout.c */

/* The first DO_GET_FIELD of an object that an element finds quickly, or NULL. */
const Statement *read_to_scout(const Emitter *e);

/* Whether a scout is being written, and stops short of the statement. */
bool is_past_scouting(const Emitter *e, const Statement *statement);

/* draws.c */

int draws_in(Statement *list);

/* It changes no value, only the time. */
bool should_make_normals_ahead(const Section *section, const Divergence *divergence);

void emit_draw(Emitter *e, const Statement *draw);
void emit_stage_end(Emitter *e, const Statement *end);

/* access.c */

/* For the statements that read or write fields, arrays and scratch. */
void emit_access(Emitter *e, const Statement *statement);

/* What the live lanes find at that place among the cells. */
Term loaded(Emitter *e, const char *cells, Term place, TypeKind kind);

/* In a job with a gradient, stops a section that keeps no tape if the Float there depends on the inputs. */
void guard_load(Emitter *e, Site site, Term address, const char *lanes);

/* For a statement that has just been given the cell at the address: its guard, or its entry on the tape. */
void follow_load(Emitter *e, const Statement *load, Term address);

/* fields.c */

void emit_get_field(Emitter *e, const Statement *get);
void emit_set_field(Emitter *e, const Statement *set);
void emit_prefetch(Emitter *e, const Statement *prefetch, Term address);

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
void tape_reading(Emitter *e, const Statement *statement, const char *credit_opening, Term index);
void tape_call(Emitter *e, const Statement *call);

/* Closes the tape's entry for the straight run of statements that ends here. */
void tape_close_entry(Emitter *e);

/* Call it before the first statement of a path or a procedure. It makes sure of room for all that comes
 * before a loop turns. */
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

/* The same for the part of the tape that one call wrote. */
void emit_procedure_sweep(Emitter *e, const Procedure *procedure);

/* How many cells of lanes the section may push between two tests for room. */
int most_pushes(const Sweep *sweep);
