/* Lowering: one walk over the tree that infers types and writes statements, expanding each call.
 *
 * What it learns of a variable, a field or an array goes into a cell that outlasts the walk, and the walk is
 * repeated until no cell changes. A fault does not stop it: the expression gets TYPE_NEVER, and the
 * faults of the last walk are the ones reported. */
#pragma once

#include "jobs/lib/compiler/compile/compile.h"
#include "jobs/lib/compiler/compile/definitions.h"

/* A value while compiling: where it will be, and what it may be. */
typedef struct Operand Operand;
struct Operand {
    int slot;
    int last; /* a Range has a second slot, for its last member */
    Type type;
    bool is_variable; /* so a later assignment may change it */
    bool is_element;  /* peach's own or a newborn, through which a section may write fields */
    /* Where Ruby would give nil in place of a number or the like: the slot that says so, and the fault of
     * using it. */
    int absent;
    const char *absence;

    const Operand
        *partner; /* of a collection that is walked in pairs: what `zip` was given, or NEVER for the index */
};

#define NEVER ((Operand){0})

/* Where several paths meet with a value, as after an `if`. */
typedef struct Result {
    Operand operand;
    TypeCell cell;
    bool used;
    const char *what;
    Operand nil; /* the constant that its paths give for nil, which is BLANK if the value proves optional */
    GSList *whole_copies; /* of the Integers that its paths give, which are converted if it proves a Float */
} Result;

/* A DO_BLOCK that is being written. */
typedef struct Target {
    Statement *block;
    Statement **link; /* what points at the block */
    Result result;
    bool wants_truth; /* of the value that `next` gives */
    bool taken;
    bool broken; /* left by `break`, so that an iterator gives nil */
} Target;

typedef struct Parallel Parallel;

/* The values of an assignment to several names, while its right side is lowered. */
typedef struct Parts {
    Result *results;
    size_t count;
    Target done;
    const Parallel *parallel;
} Parts;

/* The expansion of one call, or the top level. */
typedef struct Frame Frame;
struct Frame {
    const Frame *outer;
    const void *context; /* names this expansion in every walk */
    const Caller *caller;
    const Method *method;
    const Class *scope; /* whose constants it sees */
    Class *class;       /* of self */
    Operand self;
    GHashTable *locals;
    Target *returns;
    Target *breaks;
    Target *nexts;
    Parts *parts[2]; /* where the lists that end its method, and its present assignment, go; or NULL */
};

/* A call of one of the program's own methods. */
typedef struct Message {
    const Node *node;
    const char *name;
    const Operand *arguments;
    size_t count;
    bool used;
} Message;

typedef struct PayoffDraft PayoffDraft;

/* The section that is being written. */
struct Parallel {
    const void *identity; /* the same in every walk */
    const char *name;     /* of the present stage, when maps are fused */
    const Frame *frame;
    int blocks; /* a local of that frame with fewer is outside the section */
    bool may_draw;
    size_t draws; /* in its text so far */
    size_t nodes;
    size_t statements;
    GHashTable *reached; /* the nodes of the source, however often each is expanded */
    GHashTable *callees; /* its procedures, by their signatures */
    int scratch_items;
    int loops;           /* around the present statement */
    PayoffDraft *payoff; /* NULL unless it is one */
};

typedef struct Refusal {
    const char *text;
    Site site;
} Refusal;

typedef struct KeyedCell {
    const void *context;
    const void *owner;
    int tag;
    TypeCell cell;
} KeyedCell;

typedef struct Lowering {
    Code *code;
    const Definitions *definitions;
    CompileOptions options;

    /* What lasts from walk to walk */
    GHashTable *cells;
    GHashTable *series;
    GHashTable *unfused;        /* the calls that may not be fused with the map that feeds them */
    GHashTable *large_sections; /* the identities of those that share their calls */
    GHashTable *birth_sections; /* and of those that make objects */
    GHashTable *signatures;
    Class *path; /* of what a payoff's block is given */
    bool changed;
    bool settled; /* nothing more will be learnt, so a sum of nothing known is an Integer */

    Pool *pool;
    GHashTable *constants;
    Frame *frame;
    Parallel *parallel;
    Statement **tail;
    Place place;
    size_t order; /* of the present statement of the program */
    size_t nodes;
    int depth;

    Refusal refusals[MAX_REFUSALS];
    size_t refusal_count;
    bool has_mixed; /* an Integer has met a Float */
    bool gave_up;   /* past a limit, so that nothing more is lowered */
} Lowering;

/* build.c: slots and statements */

/* Notes a fault at l->place, unless its line has one, from which it may only follow. Gives NEVER. */
Operand complain(Lowering *l, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *phrase_of(Lowering *l, Operand operand);

static inline bool is_never(Operand operand)
{
    return operand.type.kind == TYPE_NEVER;
}

/* The cell that `owner`, such as a node, has in the present expansion. The tag tells its cells apart. */
TypeCell *cell_for(Lowering *l, const void *owner, int tag);
GHashTable *cells_new(void);

/* Widens the cell, or complains of `what`. */
bool admit(Lowering *l, TypeCell *cell, Type type, const char *what);

/* The same for values that the runtime stores, which cannot be converted. */
void admit_as_is(Lowering *l, TypeCell *cell, Type type, const char *what);

/* For a value that is stored or given back. Refuses one whose derivative a section would drop unnoticed. */
void check_copied_on_device(Lowering *l, Type type);

/* The value as a cell of that type, which admits it, holds it. */
Operand fitted(Lowering *l, Operand value, Type type);

Operand temporary(Lowering *l, Type type);
Operand constant(Lowering *l, Type type, Value value);
Operand integer(Lowering *l, int64_t value);
Operand real(Lowering *l, double value);
Operand flag(Lowering *l, bool value);
Operand nil(Lowering *l);

/* The operand's value when it is known while compiling; else NULL. Valid until a slot is added. */
const Value *known_value(const Lowering *l, Operand operand);

Statement *append(Lowering *l, StatementKind kind, Operand a, Operand b);

/* Gives the statement a new slot as its `to`. */
Operand yielding(Lowering *l, Statement *statement, Type type);

void copy(Lowering *l, Operand *to, Operand from);
Operand copy_of(Lowering *l, Operand from);

Operand operate(Lowering *l, Operation operation, Operand a, Operand b);
Operand operate_on_three(Lowering *l, Operation operation, Type type, Operand a, Operand b, Operand c);
Operand operate_on(Lowering *l, Operation operation, Operand a);
Operand either_of(Lowering *l, Operand condition, Operand yes, Operand no);

/* Fails the job when `bad` holds. $a and $b in the text show the two values. */
void check(Lowering *l, Operand bad, const char *text, Operand a, Operand b);

/* Fails the job. Gives NEVER. */
Operand fail_here(Lowering *l, const char *text);

/* Statements go into the body of what is begun, until it is ended. */
Statement *begin(Lowering *l, StatementKind kind, Operand condition);
void begin_else(Lowering *l, Statement *branch);
void end(Lowering *l, Statement *statement);

Result result_new(Lowering *l, bool used, const char *what);
void result_give(Lowering *l, Result *result, Operand value);

/* The value; nil when it is not used. */
Operand result_take(Lowering *l, const Result *result);

void target_begin(Lowering *l, Target *target, bool used, const char *what);
void target_exit(Lowering *l, Target *target);
void target_exit_if(Lowering *l, Target *target, Operand condition);
Operand target_end(Lowering *l, Target *target);

/* lower.c */

/* When the value is not `used`, the arms of a conditional need not agree on a type. */
Operand lower(Lowering *l, const Node *node, bool used);

/* The same, but the value may be absent. */
Operand lower_perhaps(Lowering *l, const Node *node, bool used);

/* The value, which fails the job if it is absent. */
Operand required(Lowering *l, Operand value);

/* The operand as it is now, copied if the later nodes, which may be NULL, could assign to it. */
Operand held(Lowering *l, Operand operand, const Node *later);

/* Evaluates the node's items in order, and gives them in memory of the pool. */
Operand *lower_items(Lowering *l, const Node *node, size_t first);

/* variables.c */

Operand lower_local(Lowering *l, const Node *node);
Operand lower_constant(Lowering *l, const Node *node);
Operand lower_field(Lowering *l, const Node *node);
/* To a local, a constant or a field of self. */
void write_variable(Lowering *l, const Node *target, Operand value);
void bind_parameter(Lowering *l, const Node *parameter, Operand value);
Operand read_field(Lowering *l, Operand object, Class *class, const char *name);
void write_field(Lowering *l, Operand object, Class *class, const char *name, Operand value);

/* A value as a field or an array of that type holds it, in 64 bits, and back. */
Operand packed(Lowering *l, Operand value, TypeCell *cell);
Operand unpacked(Lowering *l, Statement *load, Type type);

/* assignments.c */

Operand lower_assignment(Lowering *l, const Node *node, bool used);
Operand lower_multiple_assignment(Lowering *l, const Node *node);

/* The first few items of an array, in memory of the pool. */
Operand *take_apart(Lowering *l, Operand list, size_t count);

/* Where the value of the list or the call is to be taken apart to, or NULL. */
Parts *parts_wanted_of(const Lowering *l, const Node *node);
Operand lower_parts(Lowering *l, const Node *list, Parts *parts);

/* widening.c */

/* Fails the job on an Integer that no Float can stand for. In f32 it is rounded instead. */
void check_widening(Lowering *l, Operand number);

/* The number as a Float that remembers which Integers it may be. */
Operand widened(Lowering *l, Operand number);

/* Gives them all one type. */
void widen_together(Lowering *l, Operand *numbers, size_t count);

/* For a Float that is to be made an Integer. Fails the job if it may stand for one that it cannot hold. */
void check_last_digits(Lowering *l, Operand number);

/* For an operation on Floats. Refuses a division that Ruby might round, and fails a remainder of lost digits.
 */
Wholes wholes_of_arithmetic(Lowering *l, Operation operation, Operand a, Operand b);

/* For a Float that was negated or scaled. If it may stand for the Integer 0, which has no sign, -0.0 becomes
 * 0.0. */
Operand without_negative_zero(Lowering *l, Operand number);

/* Clears the wholes in every cell, to be learnt again. */
void forget_wholes(Lowering *l);

/* control.c */

/* Gives the value to the result where it is true, and begins what runs where it is not. */
Statement *begin_unless_true(Lowering *l, Operand value, Result *result);

/* A Boolean that says whether the node's value is true, in Ruby's sense. */
Operand lower_condition(Lowering *l, const Node *node);
Operand truth_of(Lowering *l, Operand value);
Operand lower_logic(Lowering *l, const Node *node, bool used);

/* Lowers the node, and gives its value to the result. */
void lower_arm(Lowering *l, const Node *arm, Result *result);

Operand lower_if(Lowering *l, const Node *node, bool used);
Operand lower_case(Lowering *l, const Node *node, bool used);
Operand lower_while(Lowering *l, const Node *node);
Operand lower_jump(Lowering *l, const Node *node);

typedef enum BlockUse {
    BLOCK_FOR_EFFECT,
    BLOCK_FOR_VALUE,
    BLOCK_FOR_TRUTH,
} BlockUse;

/* Expands a block with those arguments. `breaks` is NULL where it may not break. */
Operand lower_block(Lowering *l, const Node *block, const Operand *arguments, size_t count, BlockUse use,
                    Target *breaks);

/* calls.c */

Operand lower_call(Lowering *l, const Node *node, bool used);
Operand lower_super(Lowering *l, const Node *node, bool used);

Operand send_message(Lowering *l, Operand receiver, const Message *message);

/* Calls the method of that name, for an assignment such as `a[i] += 1`. */
Operand call_named(Lowering *l, const Node *node, const char *name, Operand receiver,
                   const Operand *arguments, size_t count);

/* Lowers the method's body in place. `context` names a procedure's cells, and is NULL for any other call. */
Operand expand(Lowering *l, const Method *method, Operand self, const Message *message, const void *context);

/* Calls the method of whichever class the receiver has. It is not nil. */
Operand dispatch_by_class(Lowering *l, Operand receiver, const Message *message);

Operand refuse_recursion(Lowering *l, const char *name);

/* procedures.c */

/* Whether a call here goes to a procedure. */
bool shares_calls(Lowering *l);

/* As expand() or, with no method, as dispatch_by_class(). */
Operand call_shared(Lowering *l, const Method *method, Operand self, const Message *message);

/* thresholds.c */

/* Marks where a Float meets a level, and gives the threshold's setting; NEVER where no gradient can pass. */
Operand threshold(Lowering *l, ThresholdKind kind, Operand value, Operand level);

/* The number that is to be compared with the level or rounded, after a threshold if it is a Float. */
Operand shifted(Lowering *l, Operand value, Operand level);

/* numbers.c */

/* What to do about a number that is or may be nil. */
extern const char nil_remedy[];

Operand as_real(Lowering *l, Operand number);

/* Marks a threshold that no shift can test, if either number is a Float. */
void mark_fixed(Lowering *l, Operand a, Operand b);

Operand checked_add(Lowering *l, Operand a, Operand b);
Operand checked_subtract(Lowering *l, Operand a, Operand b);
Operand checked_multiply(Lowering *l, Operand a, Operand b);
Operand is_equal(Lowering *l, Operand a, Operand b);
Operand is_less(Lowering *l, Operand a, Operand b);
void check_ordered(Lowering *l, Operand a, Operand b, const char *method);

/* arrays.c */

static inline Operand range_first(Operand range)
{
    return (Operand){.slot = range.slot, .type = type_of(TYPE_INTEGER)};
}

static inline Operand range_last(Operand range)
{
    return (Operand){.slot = range.last, .type = type_of(TYPE_INTEGER)};
}

/* Whether the operand is an Integer, which is then checked not to be negative. */
bool check_size(Lowering *l, Operand size);

Operand lower_array(Lowering *l, const Node *node);
Operand lower_range(Lowering *l, const Node *node);
Operand range_between(Lowering *l, const Node *node, const Operand bounds[2]);
Operand filled_array(Lowering *l, TypeCell *items, Operand size, Operand fill);
Operand range_below(Lowering *l, Operand end);
Operand empty_array(Lowering *l, const Node *node, int tag);
void push(Lowering *l, Operand array, Operand value);
Operand span_of(Lowering *l, Operand array);
Operand size_of(Lowering *l, Operand collection);

/* The item at an index that is known to be inside the span. */
Operand item_at(Lowering *l, Operand array, Operand span, Operand index);

/* Likewise. set_item() first widens the array's items to admit the value. */
void store_item(Lowering *l, Operand array, Operand span, Operand index, Operand value);
void set_item(Lowering *l, Operand array, Operand span, Operand index, Operand value);

/* hashes.c */

Operand lower_hash(Lowering *l, const Node *node);

/* iterators.c */

Operand lower_for(Lowering *l, const Node *node, bool used);

/* [a, b].min and the like, which need no array. */
Operand lower_extreme_of_list(Lowering *l, const Node *node);

/* The type of a sum of such values. */
Type sum_type(Lowering *l, Operand term);
