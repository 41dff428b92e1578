/* A compiled program: typed statements over numbered slots, which the host evaluates and the emitter turns
 * into kernels.
 *
 * There is no recursion, so every call is expanded in place, for the class of its receiver and the types of
 * its arguments there. What remains has no blocks and no iterators, and no calls but those of a section that
 * would grow too large. */
#pragma once

#include "jobs/lib/compiler/operations.h"

enum {
    MAX_SCRATCH_ITEMS = 64,
    SECTION_SETTINGS = 4,
    NO_SLOT = 0 /* the constant zero, of no type */
};

typedef struct Slot {
    TypeKind kind;
    bool is_scratch;
    bool is_constant;
    bool is_passed; /* carries an argument into a procedure, or its value out */
    Value constant;
    const char *name; /* of a variable; else NULL */
} Slot;

typedef struct Class Class;

/* Each class has its own column for a field, whichever ancestor's method sets it. */
typedef struct Field {
    const char *name; /* without the @ */
    Class *owner;
    int index;
    TypeCell cell;
    bool may_be_unset;
} Field;

struct Class {
    const char *name;
    int id;
    bool is_module;
    GPtrArray
        *ancestors; /* itself, its modules and its parents, in the order in which Ruby looks for a method */
    GPtrArray *fields;
    GHashTable *methods; /* its own, by name */
    size_t order;        /* the place of its definition among the program's statements */
};

/* A call that was expanded, for the chain that a fault shows. */
typedef struct Caller Caller;
struct Caller {
    const char *method;
    Place place; /* line 0 for a procedure, which may be called from anywhere */
    const Caller *outer;
};

typedef struct Site {
    Place place;
    const Caller *caller;
} Site;

/* Beside each kind: what it does with `to` and with a, b and c, the three of `in`. */
typedef enum StatementKind {
    DO_COPY,      /* to = a */
    DO_OPERATION, /* to = operation(a, b, c) */
    DO_IF,        /* a ? body : otherwise */
    DO_BLOCK,     /* body, which a DO_EXIT may leave */
    DO_LOOP,      /* body, for ever */
    DO_EXIT,      /* leave the target */
    DO_TURN,      /* count a turn of a loop */
    DO_CHECK,     /* if a, fail with the text, in which $a and $b show the values of b and c, and $$ is $ */
    DO_FAIL,      /* fail with the text or, if it has none, with the line that has been written */
    DO_READ,      /* the variable a must be set here. None remains in a compiled program */
    DO_DRAW,      /* to = the next random word */
    DO_THRESHOLD, /* to = the setting of the threshold at which a meets b */
    DO_IS_A,      /* to = whether a is of one of the classes */
    DO_GET_FIELD, /* to = a.field */
    DO_SET_FIELD, /* a.field = b */
    DO_SPAN,      /* to = the address and size of the array a */
    DO_LOAD,      /* to = the cell at address a. For an object in a section, b is its array's span */
    DO_TEST_WORD, /* to = whether the heap's 32-bit word number a is not 0 */

    /* In a section only */
    DO_SCRATCH,       /* to = the span of a items of private memory, each b */
    DO_LOAD_SCRATCH,  /* to = the private cell at address a */
    DO_STORE_SCRATCH, /* the private cell at address a = b */
    DO_PATH,          /* to = a payoff's path_value at the date a, for the asset b */
    DO_COUNT_DRAWS,   /* to = the words that the element has drawn in this pass */
    DO_LEAST,         /* to = the least a of the lanes that are here */
    DO_PREFETCH,      /* the fields of the object at address a, which may be rubbish, will soon be read */
    DO_BIRTH,         /* to = the element's object for the section's `new` of that number */
    DO_CALL,          /* run the procedure */
    DO_END_STAGE, /* the block of a map is over, and has drawn as `drawing` says. Fused maps have several */

    /* In sequential code only */
    DO_NEW,       /* to = a new object of the class, whose initialize is the body */
    DO_NEW_ARRAY, /* to = an array of a items, each b */
    DO_STORE,     /* the cell at address a, of the array c, = b */
    DO_PUSH,      /* a << b */
    DO_POP,       /* the array a loses its last item */
    DO_CONCAT,    /* to = an array of the items of a, and then those of b */
    DO_SHUFFLE,   /* shuffle the array a in place */
    DO_SORT,      /* sort the array a in place, by the keys in the array b */
    DO_SECTION,   /* to = the section over the array a or the range a..b, with the argument c */
    DO_INPUT,     /* to = the input, or else a copy of a */
    DO_TABLE,     /* to = the table's rows */
    DO_NETWORK,   /* to = the network that the text names, directed if a */
    DO_DISTANCES, /* to = the distances in the network a from the node b */
    DO_OUTPUT,    /* the output of the text = a */
    DO_RECORD,    /* append the listed slots to the series */
    DO_PROGRESS,  /* log a and b under the stage of the text */
    DO_WRITE,     /* add the text, or else a, to the line that is being written */
    DO_PRINT,     /* log a or, if there is none, that line */
} StatementKind;

/* What a payoff's block reads of its path. Only the first two have adjoints, and the last two are Integers.
 */
typedef enum PathValue {
    PATH_SPOT,
    PATH_DISCOUNT,
    PATH_TIME,
    PATH_STEEPNESS, /* 1 over the width of the `above` numbered b, at its turn a */
    PATH_DATES,
    PATH_ASSETS,
} PathValue;

typedef struct Section Section;

/* Whether an element draws in a block of pmap, pnew or pmean. The block takes a pass only if one does. */
typedef enum Drawing {
    NEVER_DRAWS,
    MAY_DRAW,
    ALWAYS_DRAWS,
} Drawing;

/* One call of input(). */
typedef struct Input {
    const char *name;
    TypeKind kind; /* of the innermost items */
    int depth;     /* 0 for a single value, 1 for an array, and so on */
    bool has_default;
    TypeKind default_kind; /* of the default's innermost items */
    Place place;
} Input;

/* One call of table(). Its columns are the fields of its rows. */
typedef struct TableRead {
    const char *name;
    Class *rows;
    Place place;
} TableRead;

typedef struct Series {
    const char *name;
    size_t count;
    const char **columns;
    TypeCell *cells;
    Place place;
} Series;

typedef struct Record {
    const Series *series;
    int *slots; /* one for each column */
} Record;

/* Beside each kind: what its setting does. That is 0 except while a gradient is smoothed or checked. */
typedef enum ThresholdKind {
    THRESHOLD_SHIFTED,  /* is added to what is compared or rounded */
    THRESHOLD_FIXED,    /* nothing: `==`, `%`, atan2 and the keys of sort_by */
    THRESHOLD_QUOTIENT, /* nothing: a division, which jumps in `x / x.abs` */
    THRESHOLD_STEP,     /* is the half width of `above` */
} ThresholdKind;

/* A place at which a result may jump as the gradient's inputs move. */
typedef struct Threshold {
    ThresholdKind kind;
    Site site;
    guint index; /* among the program's */
} Threshold;

typedef struct Statement Statement;

/* Statements that a section runs from several places. Its callers copy to and from its passed slots. */
typedef struct Procedure {
    const char *name;
    Statement *body;
    size_t longest; /* the most statements that one call runs, with each loop turning once */
    int index;      /* among its section's */
    int callers;
} Procedure;

struct Statement {
    StatementKind kind;
    int to;
    int in[3];
    Statement *next;
    Statement *body;
    Statement *otherwise;
    union {
        Operation operation;
        Statement *target;
        const char *text;
        ClassSet classes;
        Field *field;
        Class *class;
        int capacity; /* of DO_SCRATCH */
        int birth;
        bool is_seldom_taken; /* of a DO_IF */
        Drawing drawing;
        PathValue path_value;
        Threshold *threshold;
        Procedure *procedure;
        Section *section;
        const Input *input;
        const TableRead *table;
        Record *record;
    };
    TypeCell *items; /* of the array that it fills or reads, or of an input's innermost arrays; else NULL */
    Site site;
};

typedef enum SectionKind {
    SECTION_EACH,
    SECTION_MAP,
    SECTION_MEAN,
    SECTION_SUM, /* pcount too */
    SECTION_MIN,
    SECTION_MAX,
    SECTION_REDUCE,
    SECTION_SELECT, /* its block gives 1 to keep an element, and 0 to drop it */
    SECTION_TALLY,
    SECTION_GROUP,
    SECTION_GROUP_BY, /* pgroup without a number of groups */
    SECTION_SPACE, /* gives x, and y besides. Its settings are the width, height, reach and whether it wraps
                    */
    SECTION_GRID,  /* gives the cell's number, and has the same settings but for the reach */
    SECTION_CLAIM, /* gives the target, and its count of draws besides */
    SECTION_INDEX, /* gives a key of pjoin's right side */
} SectionKind;

/* How a section uses one field. */
typedef struct FieldUse {
    const Field *field;
    bool own;     /* read or written as a field of peach's element */
    bool written; /* which only the element can be */
    bool shared;  /* read through any other reference */
    bool born;    /* set in an object that the section makes */
} FieldUse;

struct Section {
    SectionKind kind;
    const char *name;
    Site site;
    int index;
    bool over_range;
    bool is_payoff;
    bool has_ticks;   /* a peach that is given their number */
    ClassSet classes; /* of its elements */
    ClassSet targets; /* of pclaim */
    Items items;      /* of the array that it gives, or of each group */
    int passes;       /* of its blocks that always draw; peach takes one for each tick instead */
    bool may_draw;    /* a block takes one more pass if it draws, and no later block can draw */

    Statement *body;
    int element;
    int second;    /* peach's tick, or the right-hand value of preduce */
    int value;     /* what the block gives */
    int extras[2]; /* what it gives besides, for a space or a claim */
    size_t extra_count;
    int settings[SECTION_SETTINGS]; /* slots of sequential code, for the runtime */
    int error;                      /* where pmean puts its standard error */
    int own_slots;                  /* the first slot of the body. Those below it belong to sequential code */
    int end_slots;

    /* Its effects */
    GArray *captured;      /* the slots of sequential code that it reads */
    GArray *fields;        /* FieldUse */
    GPtrArray *procedures; /* each after those that it calls */
    GPtrArray *births;     /* the class of each `new` */
    int given_birth;       /* the `new` whose object is always the block's value, or -1 */
    bool searches;         /* a space */
    bool has_loops;
    guint first_threshold;
    guint thresholds;
};

typedef struct Symbols {
    GPtrArray *names;
    GHashTable *numbers;
} Symbols;

typedef struct Code {
    Statement *body;
    GArray *slots;
    GPtrArray *classes;  /* by id; the first, nil's, is NULL */
    GPtrArray *sections; /* in the order of the text */
    GPtrArray *thresholds;
    GPtrArray *inputs;
    GPtrArray *tables;
    GHashTable *outputs; /* the names that are given to output(), each with the kinds given there as bits */
    GHashTable *named;   /* "inputs/NAME" and "tables/NAME" for all in the text, even where it never runs */
    Symbols symbols;

    Pool *lasting;    /* the tree, the classes and the cells */
    Pool *statements; /* what one round of inference makes */
} Code;

Code *code_new(void);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

static inline Slot *code_slot(const Code *code, int slot)
{
    return &g_array_index(code->slots, Slot, slot);
}

static inline Class *code_class(const Code *code, int id)
{
    return g_ptr_array_index(code->classes, id);
}

static inline Field *class_field_at(const Class *class, guint index)
{
    return g_ptr_array_index(class->fields, index);
}

static inline TypeKind field_kind(const Field *field)
{
    return field->cell.type.kind;
}

static inline FieldUse *section_field(const Section *section, guint index)
{
    return &g_array_index(section->fields, FieldUse, index);
}

static inline const Procedure *section_procedure(const Section *section, guint index)
{
    return g_ptr_array_index(section->procedures, index);
}

/* Its place among the section's fields, or -1. */
int section_field_index(const Section *section, const Field *field);

/* Others must see such a field as it was when the pass began, so they read it from a copy. */
static inline bool needs_snapshot(const FieldUse *use)
{
    return use->written && use->shared;
}

/* Whether no element of peach reads what another writes, so that one launch can run many ticks. */
bool ticks_may_fuse(const Section *section);

/* Whether the section's values are just the items of its array, so that it needs no kernel. */
static inline bool section_is_identity(const Section *section)
{
    return !section->body && section->value == section->element && !section->over_range &&
           section->kind != SECTION_EACH && section->kind != SECTION_REDUCE && section->kind != SECTION_INDEX;
}

/* Whether params.gradient, which may be NULL, asks for the derivative by that input. */
bool gradient_names(const json_t *gradient, const char *input);

/* Adds the symbol if it is new. */
int64_t symbol_number(Symbols *symbols, const char *name);
const char *symbol_name(const Symbols *symbols, int64_t number);

/* Calls `visit` on each statement of the list and on all within them, but not on the bodies of sections. */
void statements_visit(Statement *list, void (*visit)(Statement *statement, void *context), void *context);

/* The same for a section's body and its procedures. */
void section_visit(const Section *section, void (*visit)(Statement *statement, void *context), void *context);

/* The same for each slot that a statement of sequential code reads, or hands to a section. */
void operands_visit(const Statement *statement, void (*visit)(int slot, void *context), void *context);

/* For each slot, how many times that happens in the whole program. The caller frees it. */
guint *sequential_reads(const Code *code);

/* Adds a fault at the site, with the chain of calls that leads there. Returns false. */
bool site_fault(Error *err, ErrorCode code, Site site, const char *detail);
