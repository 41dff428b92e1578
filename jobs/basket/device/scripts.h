/* A book's scripted trades as the kernel needs them, for one vector of inputs. */
#pragma once

#include "jobs/basket/model.h"
#include "jobs/lib/compiler/payoff/evaluate.h"

/* How one of the kernel's sums for scripts adds to a Greek. */
typedef struct ScriptPartial {
    uint instrument;
    uint sum;
    uint input;
    double partial;
} ScriptPartial;

/* What the code before each trade's block has left for it. */
typedef struct ScriptHeaps {
    GArray *cells;    /* Value */
    GArray *origins;  /* int, for each cell */
    GArray *partials; /* ScriptPartial */
    uint sums;
} ScriptHeaps;

ScriptHeaps script_heaps_new(void);
void script_heaps_clear(ScriptHeaps *heaps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ScriptHeaps, script_heaps_clear)

/* Adds a trade, and sets the first four of its terms. Its Float inputs are the model's from `first_input`. */
MUST_CHECK bool script_heaps_add(ScriptHeaps *heaps, const Payoff *payoff, PayoffInputs inputs,
                                 ScriptPartial first, ScriptTerms *terms, Error *err);

typedef struct Scripts {
    const Model *model;
    GPtrArray *payoffs; /* by source */
    GPtrArray *checks;  /* likewise, a GArray of Check */
    GString *text;      /* OpenCL: each source's function, and run_script() */
    ScriptHeaps heaps;
    ScriptTerms *terms; /* [instrument] */
} Scripts;

/* NULL, with a fault, if a script fails on these inputs. A book without scripts has no text. */
Scripts *scripts_new(const Model *model, const double *inputs, bool with_adjoint, Error *err);
void scripts_free(Scripts *scripts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scripts, scripts_free)

/* Fails the job at the line of an instrument's check, which counts from 1. Returns false. */
bool scripts_fail(const Scripts *scripts, uint instrument, int check, const Value shown[2], Error *err);

/* Moves faults that point at a program's /params/source or /params/inputs to the instrument's, under its
 * name. Returns false. */
bool script_faults_move(Error *err, ErrorCode code, Error *faults, uint instrument, const char *name);
