/* A running program: what the evaluator of sequential code and the parallel sections share.
 *
 * A function that gives false has put a fault in machine->err, and the job ends. */
#pragma once

#include "jobs/lib/random.h"
#include "jobs/program/gradient/gradient.h"
#include "jobs/program/heap/heap.h"
#include "jobs/program/plan.h"
#include "kernels/program/launch.h"

enum {
    TURNS_PER_POLL = 1024
};

/* What is kept of a section from one run of it to the next. */
typedef struct SectionState {
    size_t arguments;
    double budget; /* how many elements' passes the device is thought to manage between two waits */
    double queued; /* passes, since the last wait */
    int64_t launches;
    size_t tape_cells;
    bool tape_overflowed; /* a path outgrew it, so the section must start again */
} SectionState;

/* The sections' launches since their faults were last read. */
typedef struct Queued {
    bool may_have_fault;
    double load; /* in budgets */
    double since;
} Queued;

/* A launch of a section's kernel that is yet to be queued. */
typedef struct HeldLaunch {
    const char *kernel; /* NULL when none is held */
    Grid grid;
    Buffer *heap;
    Buffer *origins;
    Buffer *tapes;
    Buffer *adjoints;
    SectionLaunch launch;
    SectionLaunch tally;
} HeldLaunch;

/* What every run of one job starts from. A job has one run, and trials if its gradient must be checked. */
typedef struct Setup {
    const Arrays *plan;
    const ProgramSettings *settings;
    const json_t *data;
    Code *code;
    const Kernels *kernels;
    Device *device;
    Sink *out;
} Setup;

typedef struct Machine {
    const Arrays *plan;
    const ProgramSettings *settings;
    const json_t *inputs;
    Code *code;
    const Kernels *kernels;
    Sink *out;
    Error *err;

    Value *slots;
    Heap heap;
    uint64_t draws;
    philox4x32_ctr_t words;
    uint64_t passes;
    uint64_t drawn_pass; /* as the kernels last reported it */
    uint32_t turns;
    uint32_t steps; /* of shuffles and sorts */

    json_t *summary;
    json_t *outputs;
    json_t *output_bytes; /* by name */
    size_t all_output_bytes;
    GHashTable *series_rows;
    GHashTable *warned_columns;
    GString *line;   /* that puts or raise is putting together */
    int64_t printed; /* lines, with those that were dropped */
    int64_t progress_entries;

    Device *device;
    unsigned lanes; /* of the generated kernels */
    Program *generated;
    Program *fixed;
    Buffer *fault;
    SectionState *sections;
    Queued queued;
    HeldLaunch held;
    int64_t sections_run;
    GArray *deferred;
    guint
        *promises; /* for each slot, the number from 1 of the deferred entry that will give its value, or 0 */

    Gradient *gradient; /* NULL when the job has none */
} Machine;

static inline uint32_t slot_origin(const Machine *m, int slot)
{
    return m->gradient ? m->gradient->slot_origins[slot] : 0;
}

static inline void set_slot(Machine *m, int slot, Value value, uint32_t origin)
{
    m->slots[slot] = value;
    if (m->gradient)
        m->gradient->slot_origins[slot] = origin;
}

static inline TypeKind slot_kind(const Machine *m, int slot)
{
    return code_slot(m->code, slot)->kind;
}

/* faults.c. Those that give a bool give false, and let a queued kernel's fault come first. */

bool fail_at(Machine *m, Site site, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool fail_heap_full(Machine *m, Site site);

/* A number, Boolean or Symbol as Ruby prints it. */
void append_value(const Machine *m, GString *text, Value value, TypeKind kind);

/* The check's text with the two values put in. The caller frees it. */
char *check_text(const Machine *m, const Check *check, const Value shown[2]);

/* For a NIL_ELEMENT, an ELEMENT_TWICE or a KEY_TWICE. */
bool fail_element(Machine *m, const Section *section, const SectionFault *fault);

/* backlog.c */

/* The buffer in which kernels report a fault, for a launch that is about to be queued. */
Buffer *fault_buffer(Machine *m);

/* Counts a launch that has just been queued. */
void backlog_add(Machine *m, SectionState *state, double passes);

/* Waits for the device, runs what was deferred, and reports the first fault. A full tape gives false with no
 * fault. It waits even after a failure, so that no read is left under way. */
MUST_CHECK bool await_kernels(Machine *m);

/* deferred.c */

/* A reduction whose last partial results are on their way from the device. */
typedef struct Reduced Reduced;

GArray *deferred_new(void);

/* Takes it. */
void defer_reduction(Machine *m, const Statement *statement, Reduced *reduced);

/* Call it before each statement while anything is deferred. Gives whether that is deferred too. If not, its
 * operands are ready, unless the wait for them failed. */
bool defer_statement(Machine *m, const Statement *statement);

/* After a wait, runs what came before the run of a section with that serial number. */
MUST_CHECK bool run_deferred(Machine *m, int64_t faulty_section);

/* evaluate.c and statements.c */

MUST_CHECK bool evaluate(Machine *m);

/* For any statement but a DO_IF, DO_BLOCK, DO_LOOP or DO_EXIT. It leaves out the body of a DO_NEW. */
MUST_CHECK bool run_statement(Machine *m, const Statement *statement);

uint32_t draw_word(Machine *m);

/* arrays.c */

MUST_CHECK bool run_new_array(Machine *m, const Statement *statement);
MUST_CHECK bool run_concatenation(Machine *m, const Statement *statement);
void run_shuffle(Machine *m, const Statement *statement);
void run_sort(Machine *m, const Statement *statement);

/* Counts a step of long work on the host, and now and then tells the daemon that the worker lives. */
bool keep_going(Machine *m);

/* Orders two keys of that kind, as sort_by and pgroup do. Once the job is stopped, all are equal. */
int compare_keys(Machine *m, TypeKind kind, Value a, Value b);

/* reading.c, networks.c, recording.c and reporting.c */

MUST_CHECK bool run_input(Machine *m, const Statement *statement);
MUST_CHECK bool run_table(Machine *m, const Statement *statement);
MUST_CHECK bool run_network(Machine *m, const Statement *statement);
MUST_CHECK bool run_distances(Machine *m, const Statement *statement);
MUST_CHECK bool run_output(Machine *m, const Statement *statement);
MUST_CHECK bool run_record(Machine *m, const Statement *statement);
void run_write(Machine *m, const Statement *statement);
MUST_CHECK bool run_log(Machine *m, const Statement *statement);

/* Ends the log with how much of it was dropped, if any, and warns of that. */
void report_dropped_entries(Machine *m);

/* The folder sections */

MUST_CHECK bool run_section(Machine *m, const Statement *statement);

/* After a wait. */
MUST_CHECK bool reduced_value(Machine *m, Reduced *reduced, Value *value);
void reduced_free(Reduced *reduced);

/* run.c */

/* Runs the program again, reporting nothing. Gives its gradient, or NULL. */
Gradient *run_trial(const Setup *setup, const Trial *trial, Error *err);

/* The folder gradient */

/* The entry for the statement's result, from those of its operands; 0 if none is on the tape. */
uint32_t tape_operation(Machine *m, const Statement *statement, Value result);

/* Puts an input that has just been read on the tape, if the gradient names it. */
void tape_input(Machine *m, const Statement *statement);

/* Gives the setting of a threshold in sequential code. */
double pass_threshold(Machine *m, const Statement *statement);

/* Once the program has ended, sets the output's value and the leaves' slopes. */
MUST_CHECK bool gradient_sweep(Machine *m);

/* Adds "gradient" and "gradient_stderr" to the summary. */
MUST_CHECK bool gradient_report(Machine *m);

/* Fails, naming the line, if the output jumps as the inputs move. It may add a warning to the summary. */
MUST_CHECK bool check_for_jumps(const Setup *setup, const Gradient *gradient, json_t *summary, Error *err);
