/* Sequential code as a flat list of instructions, which is several times faster to run than its tree. */
#pragma once

#include "jobs/lib/compiler/code.h"

/* An opcode below these is an Operation. */
typedef enum Opcode {
    RUN_STATEMENT = OPERATION_COUNT, /* any statement without a body, by run_statement() */
    RUN_COPY,
    RUN_CHECK,
    RUN_GET_FIELD,
    RUN_SET_FIELD,
    RUN_SPAN,
    RUN_LOAD,
    RUN_TURN,
    RUN_JUMP,
    RUN_JUMP_IF,
    RUN_JUMP_UNLESS,
    RUN_END,

    /* Runs of instructions that often come together. Each is done at once, without its inner results. */
    PHRASE_SUM,
    PHRASE_DIFFERENCE,
    PHRASE_PRODUCT,
    PHRASE_REMAINDER,
    PHRASE_NIL_CHECK,
    PHRASE_ORDER_CHECK,
    PHRASE_ITEM,
    PHRASE_LOOP_TEST,
    PHRASE_LOOP_STEP,
} Opcode;

typedef struct Instruction {
    short opcode;
    short phrase; /* that begins here, or else the opcode */
    int to;       /* for a jump, the place of its target */
    int in[3];
    int class; /* of a field, with its index */
    int field;
    const Statement *statement;
} Instruction;

/* With `is_taped`, all but the jumps are RUN_STATEMENT. The caller frees the list, which ends with RUN_END.
 */
Instruction *bytecode_new(const Code *code, bool is_taped);

/* Marks where each phrase begins. Every instruction stays, so a phrase can also be run one step at a time. */
void find_phrases(const Code *code, Instruction *list);
