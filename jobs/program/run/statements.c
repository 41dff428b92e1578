/* What each statement of sequential code does. */
#include "jobs/program/run/machine.h"

uint32_t draw_word(Machine *m)
{
    if (m->draws % 4 == 0)
        m->words = random_words((uint32_t)(m->draws / 4), 0, 0, 0, m->settings->seed);
    return m->words.v[m->draws++ % 4];
}

static bool fail_check(Machine *m, const Statement *statement)
{
    const int *in = statement->in;
    const Check check = {statement->site,
                         statement->text ? statement->text : m->line->str,
                         statement->kind == DO_CHECK,
                         {slot_kind(m, in[1]), slot_kind(m, in[2])}};
    g_autofree char *text = check_text(m, &check, (Value[]){m->slots[in[1]], m->slots[in[2]]});

    return fail_at(m, statement->site, "%s", text);
}

static bool run_turn(Machine *m, const Statement *turn)
{
    heap_tidy(&m->heap, m->slots, turn);
    if (++m->turns % TURNS_PER_POLL != 0)
        return true;
    if (m->gradient && tape_is_full(m->gradient->tape))
        return fail_at(m, turn->site,
                       "the gradient's tape for sequential code is over 1 GiB; move the paths into pmean");
    return await_kernels(m) && sink_heartbeat(m->out, m->err);
}

static void run_load(Machine *m, int to, size_t address)
{
    set_slot(m, to, memory_get(&m->heap.memory, address), memory_origin(&m->heap.memory, address));
}

static void run_store(Machine *m, size_t address, int from)
{
    memory_set(&m->heap.memory, address, m->slots[from], slot_origin(m, from));
}

static bool run_new(Machine *m, const Statement *statement)
{
    m->slots[statement->to] = heap_new_object(&m->heap, statement->class);
    return m->slots[statement->to].integer != 0 || fail_heap_full(m, statement->site);
}

static bool run_operation(Machine *m, const Statement *statement)
{
    const int *in = statement->in;
    const Value result = operation_apply(statement->operation, m->slots[in[0]], m->slots[in[1]],
                                         m->slots[in[2]], m->settings->single);

    set_slot(m, statement->to, result, m->gradient ? tape_operation(m, statement, result) : 0);
    return true;
}

/* The log outlives a failure, so nothing goes there until the kernels before it have succeeded. */
static bool run_service(Machine *m, const Statement *statement)
{
    switch (statement->kind) {
    case DO_NEW:
        return run_new(m, statement);
    case DO_NEW_ARRAY:
        return run_new_array(m, statement);
    case DO_CONCAT:
        return run_concatenation(m, statement);
    case DO_NETWORK:
        return run_network(m, statement);
    case DO_DISTANCES:
        return run_distances(m, statement);
    case DO_SHUFFLE:
        run_shuffle(m, statement);
        return true;
    case DO_SORT:
        run_sort(m, statement);
        return true;
    case DO_SECTION:
        return run_section(m, statement);
    case DO_INPUT:
        return run_input(m, statement);
    case DO_TABLE:
        return run_table(m, statement);
    case DO_OUTPUT:
        return run_output(m, statement);
    case DO_RECORD:
        return run_record(m, statement);
    case DO_WRITE:
        run_write(m, statement);
        return true;
    case DO_POP:
        heap_pop(&m->heap, m->slots[statement->in[0]]);
        return true;
    case DO_PROGRESS:
    case DO_PRINT:
        return await_kernels(m) && run_log(m, statement);
    default:
        return fail_check(m, statement);
    }
}

bool run_statement(Machine *m, const Statement *statement)
{
    const int *in = statement->in;
    const Value a = m->slots[in[0]];
    Heap *heap = &m->heap;

    switch (statement->kind) {
    case DO_COPY:
        set_slot(m, statement->to, a, slot_origin(m, in[0]));
        return true;
    case DO_OPERATION:
        return run_operation(m, statement);
    case DO_CHECK:
        return !a.integer || fail_check(m, statement);
    case DO_TURN:
        return run_turn(m, statement);
    case DO_DRAW:
        m->slots[statement->to].integer = draw_word(m);
        return true;
    case DO_THRESHOLD:
        set_slot(m, statement->to, real_value(pass_threshold(m, statement), m->settings->single), 0);
        return true;
    case DO_IS_A:
        m->slots[statement->to].integer = (statement->classes & CLASS_BIT(object_class(a))) != 0;
        return true;
    case DO_GET_FIELD:
        run_load(m, statement->to, field_address(heap, statement->field, object_row(a)));
        return true;
    case DO_SET_FIELD:
        run_store(m, field_address(heap, statement->field, object_row(a)), in[1]);
        return true;
    case DO_SPAN:
        m->slots[statement->to] = heap_span(heap, a);
        return true;
    case DO_LOAD:
        run_load(m, statement->to, a.integer);
        return true;
    case DO_TEST_WORD:
        set_slot(m, statement->to, integer_value(memory_get_word(&heap->memory, a.integer) != 0), 0);
        return true;
    case DO_STORE:
        run_store(m, a.integer, in[1]);
        heap_note_change(heap, m->slots[in[2]]);
        return true;
    case DO_PUSH:
        return heap_push(heap, a, m->slots[in[1]], slot_origin(m, in[1])) ||
               fail_heap_full(m, statement->site);
    default:
        return run_service(m, statement);
    }
}
