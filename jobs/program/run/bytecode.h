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
} Opcode;

typedef struct Instruction {
    int opcode;
    int to; /* for a jump, the place of its target */
    int in[3];
    const Statement *statement;
} Instruction;

/* With `is_taped`, all but the jumps are RUN_STATEMENT. The caller frees the list, which ends with RUN_END.
 */
Instruction *bytecode_new(const Statement *body, bool is_taped);
