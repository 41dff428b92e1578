/* What the iterators are built from: a loop over a collection, and a list that such a loop fills. */
#pragma once

#include "jobs/lib/compiler/compile/builtins/builtins.h"

/* A loop over an array, a range or a hash that is being written. */
typedef struct Walk {
    Target done;
    Statement *loop;
    Operand index;
    Operand member;
    bool is_paired;
    Operand second; /* of a pair: a key's value, or what `zip` or `each_with_index` gives beside the member */
} Walk;

void walk_begin(Lowering *l, Walk *walk, Operand collection);

/* What the block gives for the present member; the member itself when there is no block. */
Operand walk_yield(Lowering *l, Walk *walk, const Node *block, BlockUse use);

/* Gives the iterator's result, which a `break` would turn into nil. */
Operand walk_end(Lowering *l, Walk *walk, bool used, Operand result);

/* A slot that holds zero until the loop gives it a value, and with it a type. */
Operand accumulator(Lowering *l);
void accumulate(Lowering *l, Operand *accumulator, Operand value);

/* An array that is being filled: in the heap or, in a section, as scratch. */
typedef struct Filling {
    Operand array;
    Operand count; /* of scratch */
} Filling;

Filling filling_new(Lowering *l, const Node *node, int tag);
void filling_add(Lowering *l, Filling *filling, Operand item);
void filling_add_all(Lowering *l, Filling *filling, Operand collection);
Operand filling_end(Lowering *l, const Filling *filling);

/* hashes.c */

/* The hash's own arrays, in the order in which its keys came. */
Operand hash_keys(Lowering *l, Operand hash);
Operand hash_values(Lowering *l, Operand hash);
