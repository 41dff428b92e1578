/* Runs sequential code on the host. The commonest instructions are done here, and all else is left to
 * run_statement(). */
#include "jobs/lib/compiler/apply.h"
#include "jobs/program/run/bytecode.h"
#include "jobs/program/run/machine.h"

/* Each of these does the instruction or the phrase `at` and moves on, or leaves run_plain() with it undone.
 */

#define IN(operand) slots[at->in[operand]]

#define GIVE(value) (slots[at->to] = (value), at++)

/* With the operation known, the C compiler keeps only its own arithmetic. */
#define RESULT_OF(operation) apply(operation, IN(0), IN(1), IN(2), is_single)

#define FIELD_ADDRESS herd_address(&heap->herds[at->class], at->field, object_row(IN(0)))

#define LEAVE_IF(condition)    \
    if (G_UNLIKELY(condition)) \
    return at

#define LEAVE_IF_ON_DEVICE(place) \
    address = (place);            \
    LEAVE_IF(memory_is_on_device(&memory, address))

/* A true branch, which the processor guesses, and not a choice of address that it would wait for. */
#define JUMP_IF(condition, length)     \
    if (condition) {                   \
        __asm__ volatile("");          \
        at = code + at[(length)-1].to; \
    } else {                           \
        at += (length);                \
    }

#define OPERATION(operation)        \
    case operation:                 \
        GIVE(RESULT_OF(operation)); \
        break

#define CHECK(phrase, test)                \
    case phrase:                           \
        LEAVE_IF(RESULT_OF(test).integer); \
        at += 2;                           \
        break

#define CHECKED(phrase, overflows)                                         \
    case phrase:                                                           \
        LEAVE_IF(overflows(IN(0).integer, IN(1).integer, &value.integer)); \
        at += 2;                                                           \
        GIVE(value);                                                       \
        break

/* Runs instructions up to one that needs more than this, and gives that. */
/* NOLINTNEXTLINE(readability-function-size): a second switch would cost a second dispatch. */
static const Instruction *run_plain(Machine *m, const Instruction *code, const Instruction *at)
{
    Value *const slots = m->slots;
    const Heap *const heap = &m->heap;
    const Memory memory = heap->memory; /* a copy, so that its pointers stay in registers */
    const bool is_single = m->settings->single;
    const bool is_due = heap_is_due(heap);
    const Vector *vector;
    size_t address;
    Value value;

    for (;;) {
        switch (at->phrase) {
            OPERATION(OP_ADD);
            OPERATION(OP_SUBTRACT);
            OPERATION(OP_MODULO);
            OPERATION(OP_SELECT);
            OPERATION(OP_STEP);
            OPERATION(OP_SPAN_SIZE);
            OPERATION(OP_ADDRESS);
            OPERATION(OP_EQUAL);
            OPERATION(OP_LESS);
            OPERATION(OP_NOT);
            OPERATION(OP_REAL_LESS);
            OPERATION(OP_REAL_AT_MOST);
            OPERATION(OP_REAL_ADD);
            OPERATION(OP_REAL_SUBTRACT);
            OPERATION(OP_REAL_MULTIPLY);
            OPERATION(OP_REAL_DIVIDE);
            OPERATION(OP_REAL_SELECT);
            OPERATION(OP_TO_REAL);
            CHECK(PHRASE_NIL_CHECK, OP_EQUAL);
            CHECK(PHRASE_ORDER_CHECK, OP_UNORDERED);
            CHECKED(PHRASE_SUM, __builtin_add_overflow);
            CHECKED(PHRASE_DIFFERENCE, __builtin_sub_overflow);
            CHECKED(PHRASE_PRODUCT, __builtin_mul_overflow);
        case PHRASE_REMAINDER:
            LEAVE_IF(RESULT_OF(OP_EQUAL).integer);
            at += 2;
            GIVE(RESULT_OF(OP_MODULO));
            break;
        case PHRASE_ITEM:
            vector = heap_vector(heap, IN(0));
            value = slots[at[2].in[0]];
            value.integer += value.integer < 0 ? vector->size : 0;
            LEAVE_IF((uint64_t)value.integer >= vector->size);
            LEAVE_IF_ON_DEVICE(vector->address + value.integer);
            at += 5;
            GIVE(memory.cells[address]);
            break;
        case PHRASE_LOOP_TEST:
            JUMP_IF(IN(0).integer >= IN(1).integer, 3)
            break;
        case PHRASE_LOOP_STEP:
            GIVE(RESULT_OF(OP_STEP));
            at = code + at->to;
            break;
        case RUN_COPY:
            GIVE(IN(0));
            break;
        case RUN_CHECK:
            LEAVE_IF(IN(0).integer);
            at++;
            break;
        case RUN_SPAN:
            GIVE(heap_span(heap, IN(0)));
            break;
        case RUN_LOAD:
            LEAVE_IF_ON_DEVICE(IN(0).integer);
            GIVE(memory.cells[address]);
            break;
        case RUN_GET_FIELD:
            LEAVE_IF_ON_DEVICE(FIELD_ADDRESS);
            GIVE(memory.cells[address]);
            break;
        case RUN_SET_FIELD:
            LEAVE_IF_ON_DEVICE(FIELD_ADDRESS);
            memory_put(&memory, address, IN(1));
            at++;
            break;
        case RUN_TURN:
            LEAVE_IF((m->turns + 1) % TURNS_PER_POLL == 0 || is_due);
            m->turns++;
            at++;
            break;
        case RUN_JUMP:
            at = code + at->to;
            break;
        case RUN_JUMP_IF:
            JUMP_IF(IN(0).integer, 1)
            break;
        case RUN_JUMP_UNLESS:
            JUMP_IF(!IN(0).integer, 1)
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
    g_autofree Instruction *code = bytecode_new(m->code, m->gradient != NULL);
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
