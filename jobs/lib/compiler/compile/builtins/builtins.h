/* The built-in methods: one row each, in a table beside the functions that lower them. */
#pragma once

#include "jobs/lib/compiler/compile/lowering.h"

/* What a method is called on: a bit for each TypeKind, and these. */
#define ON(kind) (1U << (kind))
enum {
    ON_INTEGER = ON(TYPE_INTEGER),
    ON_NUMBER = ON(TYPE_INTEGER) | ON(TYPE_FLOAT),
    ON_ARRAY = ON(TYPE_ARRAY),
    ON_COLLECTION = ON(TYPE_ARRAY) | ON(TYPE_RANGE),
    ON_HASH = ON(TYPE_HASH),
    ON_OBJECT = ON(TYPE_OBJECT),
    ON_SCALAR = ON_NUMBER | ON(TYPE_FLAG) | ON(TYPE_SYMBOL) | ON_OBJECT,
    ON_NOTHING = 1 << 24,
    ON_PATH = 1 << 28,
    ON_HASH_CLASS = 1 << 29,
    ON_MATH = 1 << 25,
    ON_ARRAY_CLASS = 1 << 26,
    ON_SECTION = 1 << 27, /* an array or a range, which the section evaluates itself so that it can fuse */
};

typedef enum Trait {
    TAKES_BLOCK = 1 << 0,
    NEEDS_BLOCK = 1 << 1 | TAKES_BLOCK,
    SEQUENTIAL = 1 << 2,
    READS_NODES = 1 << 3, /* its arguments are literals, or have keys, so it lowers them itself */
    OVERRIDABLE = 1 << 4, /* a program may define a method of its name, which then wins */
} Trait;

enum {
    ANY_NUMBER = 1024
};

typedef struct Builtin Builtin;

typedef struct Call {
    const Builtin *builtin;
    const Node *node; /* whose body is the block */
    Operand self;
    const Operand *arguments;
    size_t count;
    bool used;
} Call;

struct Builtin {
    unsigned receivers;
    const char *name;
    size_t least; /* arguments */
    size_t most;
    unsigned traits;
    Operand (*lower)(Lowering *l, const Call *call);
    int variant; /* for a function that serves several rows */
};

/* Each ends with a row that has no name. */
extern const Builtin number_builtins[];
extern const Builtin object_builtins[];
extern const Builtin array_builtins[];
extern const Builtin iterator_builtins[];
extern const Builtin math_builtins[];
extern const Builtin draw_builtins[];
extern const Builtin list_builtins[];
extern const Builtin finding_builtins[];
extern const Builtin hash_builtins[];
extern const Builtin text_builtins[];
extern const Builtin section_builtins[];
extern const Builtin data_builtins[];
extern const Builtin payoff_builtins[];

/* Which of the above a method of the operand must be called on. */
unsigned receiver_bit(const Lowering *l, Operand receiver);

/* `above` in a payoff's block. */
Operand lower_payoff_step(Lowering *l, Operand x, Operand level);

/* NULL when there is none. */
const Builtin *builtin_find(unsigned receiver, const char *name);

/* Adds every name to the set. */
void builtins_list(GHashTable *names);

/* Whether the call's arguments, block and place suit the built-in. Complains if not. */
bool builtin_suits(Lowering *l, const Builtin *builtin, const Node *node, size_t count);

/* Whether the operand is of that kind. Complains of `what` if it is of another. */
bool require_kind(Lowering *l, Operand operand, TypeKind kind, const char *what);

/* A new array of what the call's block gives for each member of the collection. */
Operand map_over(Lowering *l, const Call *call, Operand collection);

/* Whether all the call's arguments are numbers. Complains if not. */
bool has_numbers(Lowering *l, const Call *call);

/* Whether the value is a number, Boolean or Symbol, in arrays at most that deep. A record may also have nil.
 */
bool is_reportable(Lowering *l, const Call *call, Operand value, int depth);

/* The value, which is 0 where it is absent, as one that Ruby gives nil for there. `absence` says why. */
Operand perhaps(Lowering *l, Operand value, Operand is_absent, const char *absence);

Operand draw_word_here(Lowering *l);

/* `zip`, and `each_with_index` without a block; and the second of one of their pairs. */
Operand lower_pairs(Lowering *l, const Call *call);
Operand partner_at(Lowering *l, Operand partner, Operand index);
