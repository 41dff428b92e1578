/* The steps of lowering a parallel section: draft it, lower its body, and run it. */
#pragma once

#include "jobs/lib/compiler/compile/builtins/builtins.h"

enum {
    SECTION_TRAITS = TAKES_BLOCK | SEQUENTIAL | READS_NODES,
    SECTION_WITH_BLOCK = SECTION_TRAITS | NEEDS_BLOCK
};

typedef struct Draft {
    const Node *node;
    int tag; /* of its cell, where one call makes several sections */
    Section *section;
    Operand source;
    Operand argument; /* the ticks, or the number of groups */
    Operand settings[SECTION_SETTINGS];
    Operand element;
    Operand value;
    const void *context; /* for its body */
} Draft;

/* The array or range that the call is made on. */
Operand section_source(Lowering *l, const Node *node);

Draft section_draft(Lowering *l, const Node *node, SectionKind kind, Operand source);

/* `body` writes what one element does, and gives its value. */
void section_lower(Lowering *l, Draft *draft, Operand (*body)(Lowering *l, Draft *draft));

/* Gives the section's result, which is of that type. */
Operand section_run(Lowering *l, const Draft *draft, Type type);

/* Sets the rules for the block of one call. */
void enter_stage(Lowering *l, const Node *node);

/* Does that, and lowers the block for the element, after any maps that are fused into it. */
Operand lower_stage(Lowering *l, Draft *draft, const Node *node, BlockUse use);

/* The type of an array that the call makes. */
Type array_of(Lowering *l, const Node *node, int tag, Type item);
