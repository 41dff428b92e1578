/* Runs sequential code on the host. The commonest instructions are done here, and all else is left to
 * run_statement(). */
#include "jobs/lib/compiler/apply.h"
#include "jobs/program/run/bytecode.h"
#include "jobs/program/run/machine.h"

/* Each of these does the instruction `at` and moves on, or leaves run_plain() with it undone. */

#define IN(operand) slots[at->in[operand]]

/* With the operation known, the C compiler keeps only its own arithmetic. */
#define OPERATE(operation) (slots[at->to] = apply(operation, IN(0), IN(1), IN(2), is_single), at++)

#define GIVE(value) (slots[at->to] = (value), at++)

#define FIELD_ADDRESS herd_address(&heap->herds[at->class], at->field, object_row(IN(0)))

#define LEAVE_IF(condition)    \
    if (G_UNLIKELY(condition)) \
    return at

#define CHECK()              \
    LEAVE_IF(IN(0).integer); \
    at++

#define LOAD(place)                                 \
    address = (place);                              \
    LEAVE_IF(memory_is_on_device(memory, address)); \
    GIVE(memory->cells[address])

/* A true branch, which the processor guesses, and not a choice of address that it would wait for. */
#define JUMP_IF(condition)    \
    if (condition) {          \
        __asm__ volatile(""); \
        at = code + at->to;   \
    } else {                  \
        at++;                 \
    }

#define OPERATION(operation) \
    case operation:          \
        OPERATE(operation);  \
        break

#define CHECKED(phrase, test, operation) \
    case phrase:                         \
        OPERATE(test);                   \
        CHECK();                         \
        OPERATE(operation);              \
        break

/* Runs instructions up to one that needs more than this, and gives that. */
/* NOLINTNEXTLINE(readability-function-size): a second switch would cost a second dispatch. */
static const Instruction *run_plain(Machine *m, const Instruction *code, const Instruction *at)
{
    Value *const slots = m->slots;
    Heap *const heap = &m->heap;
    Memory *const memory = &heap->memory;
    const bool is_single = m->settings->single;
    size_t address;

    for (;;) {
        switch (at->phrase) {
            OPERATION(OP_SELECT);
            OPERATION(OP_STEP);
            OPERATION(OP_SPAN_SIZE);
            OPERATION(OP_ADDRESS);
            OPERATION(OP_EQUAL);
            OPERATION(OP_LESS);
            OPERATION(OP_NOT);
            OPERATION(OP_UNORDERED);
            OPERATION(OP_REAL_LESS);
            OPERATION(OP_REAL_AT_MOST);
            OPERATION(OP_REAL_ADD);
            OPERATION(OP_REAL_SUBTRACT);
            OPERATION(OP_REAL_MULTIPLY);
            OPERATION(OP_REAL_DIVIDE);
            OPERATION(OP_REAL_SELECT);
            OPERATION(OP_TO_REAL);
            CHECKED(PHRASE_SUM, OP_SUM_OVERFLOWS, OP_ADD);
            CHECKED(PHRASE_DIFFERENCE, OP_DIFFERENCE_OVERFLOWS, OP_SUBTRACT);
            CHECKED(PHRASE_PRODUCT, OP_PRODUCT_OVERFLOWS, OP_MULTIPLY);
            CHECKED(PHRASE_REMAINDER, OP_EQUAL, OP_MODULO);
        case PHRASE_NIL_CHECK:
            OPERATE(OP_EQUAL);
            CHECK();
            break;
        case PHRASE_READER:
            LOAD(FIELD_ADDRESS);
            GIVE(IN(0));
            break;
        case PHRASE_COPIED_TEST:
            GIVE(IN(0));
            JUMP_IF(!IN(0).integer)
            break;
        case PHRASE_ITEM:
            GIVE(heap_span(heap, IN(0)));
            OPERATE(OP_SPAN_SIZE);
            OPERATE(OP_OUTSIDE);
            CHECK();
            OPERATE(OP_ADDRESS);
            LOAD(IN(0).integer);
            break;
        case PHRASE_LOOP_TEST:
            OPERATE(OP_LESS);
            OPERATE(OP_NOT);
            JUMP_IF(IN(0).integer)
            break;
        case PHRASE_LOOP_STEP:
            OPERATE(OP_STEP);
            GIVE(IN(0));
            at = code + at->to;
            break;
        case RUN_COPY:
            GIVE(IN(0));
            break;
        case RUN_CHECK:
            CHECK();
            break;
        case RUN_SPAN:
            GIVE(heap_span(heap, IN(0)));
            break;
        case RUN_LOAD:
            LOAD(IN(0).integer);
            break;
        case RUN_GET_FIELD:
            LOAD(FIELD_ADDRESS);
            break;
        case RUN_SET_FIELD:
            address = FIELD_ADDRESS;
            LEAVE_IF(memory_is_on_device(memory, address));
            memory_set(memory, address, IN(1), 0);
            at++;
            break;
        case RUN_TURN:
            LEAVE_IF((m->turns + 1) % TURNS_PER_POLL == 0 || heap_is_due(heap));
            m->turns++;
            at++;
            break;
        case RUN_JUMP:
            at = code + at->to;
            break;
        case RUN_JUMP_IF:
            JUMP_IF(IN(0).integer)
            break;
        case RUN_JUMP_UNLESS:
            JUMP_IF(!IN(0).integer)
            break;
        case RUN_STATEMENT:
        case RUN_END:
            return at;
        default:
            GIVE(operation_apply(at->opcode, IN(0), IN(1), IN(2), is_single));
        }
    }
}

/* Runs one instruction of any kind but the last. Gives the next, or NULL after a failure. */
static const Instruction *step(Machine *m, const Instruction *code, const Instruction *at)
{
    const bool is_deferred = at->opcode != RUN_JUMP && defer_statement(m, at->statement);
    const bool holds = m->slots[at->in[0]].integer;

    if (m->err->code)
        return NULL;
    if (at->opcode >= RUN_JUMP)
        return at->opcode == RUN_JUMP || holds == (at->opcode == RUN_JUMP_IF) ? code + at->to : at + 1;
    return is_deferred || (run_statement(m, at->statement) && !m->err->code) ? at + 1 : NULL;
}

bool evaluate(Machine *m)
{
    g_autofree Instruction *code = bytecode_new(m->code->body, m->gradient != NULL);
    const Instruction *next = code;

    for (guint slot = 0; slot < m->code->slots->len; slot++)
        m->slots[slot] = code_slot(m->code, (int)slot)->constant;
    while (next) {
        if (m->deferred->len == 0)
            next = run_plain(m, code, next);
        if (next->opcode == RUN_END)
            return true;
        next = step(m, code, next);
    }
    return false;
}
