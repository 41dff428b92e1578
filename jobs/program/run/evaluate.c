/* Runs sequential code on the host. The commonest instructions are done here, and all else is left to
 * run_statement(). */
#include "jobs/lib/compiler/apply.h"
#include "jobs/program/run/bytecode.h"
#include "jobs/program/run/machine.h"

/* With the operation known, the C compiler keeps only its own arithmetic. */
#define OPERATION(operation)                                                                \
    case operation:                                                                         \
        slots[at->to] = apply(operation, a, slots[at->in[1]], slots[at->in[2]], is_single); \
        continue

/* A test that is nearly always followed by its check, which then needs no turn of the loop. */
#define TEST(operation)                                                                     \
    case operation:                                                                         \
        slots[at->to] = apply(operation, a, slots[at->in[1]], slots[at->in[2]], is_single); \
        next += next->opcode == RUN_CHECK && !slots[next->in[0]].integer;                   \
        continue

/* Runs instructions up to one that needs more than this, and gives that. */
static const Instruction *run_plain(Machine *m, const Instruction *code, const Instruction *next)
{
    Value *const slots = m->slots;
    Heap *const heap = &m->heap;
    Memory *const memory = &heap->memory;
    const bool is_single = m->settings->single;

    for (;;) {
        const Instruction *at = next++;
        const Value a = slots[at->in[0]];
        size_t address;

        switch (at->opcode) {
            OPERATION(OP_ADD);
            OPERATION(OP_SUBTRACT);
            OPERATION(OP_MULTIPLY);
            OPERATION(OP_DIVIDE);
            OPERATION(OP_MODULO);
            OPERATION(OP_SELECT);
            OPERATION(OP_STEP);
            OPERATION(OP_SPAN_SIZE);
            OPERATION(OP_ADDRESS);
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
            TEST(OP_EQUAL);
            TEST(OP_SUM_OVERFLOWS);
            TEST(OP_DIFFERENCE_OVERFLOWS);
            TEST(OP_PRODUCT_OVERFLOWS);
            TEST(OP_OUTSIDE);
            TEST(OP_UNORDERED);
        default:
            slots[at->to] = operation_apply(at->opcode, a, slots[at->in[1]], slots[at->in[2]], is_single);
            continue;
        case RUN_COPY:
            slots[at->to] = a;
            continue;
        case RUN_CHECK:
            if (a.integer)
                return at;
            continue;
        case RUN_GET_FIELD:
        case RUN_LOAD:
            address = at->opcode == RUN_LOAD ? (size_t)a.integer
                                             : field_address(heap, at->statement->field, object_row(a));
            if (memory_is_on_device(memory, address))
                return at;
            slots[at->to] = memory->cells[address];
            continue;
        case RUN_SET_FIELD:
            address = field_address(heap, at->statement->field, object_row(a));
            if (memory_is_on_device(memory, address))
                return at;
            memory_set(memory, address, slots[at->in[1]], 0);
            continue;
        case RUN_SPAN:
            slots[at->to] = heap_span(heap, a);
            continue;
        case RUN_TURN:
            if ((m->turns + 1) % TURNS_PER_POLL == 0 || heap_is_due(heap))
                return at;
            m->turns++;
            continue;
        case RUN_JUMP:
            next = code + at->to;
            continue;
        case RUN_JUMP_IF:
            next = a.integer ? code + at->to : next;
            continue;
        case RUN_JUMP_UNLESS:
            next = a.integer ? next : code + at->to;
            continue;
        case RUN_STATEMENT:
        case RUN_END:
            return at;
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
