#include "jobs/lib/compiler/payoff/evaluate.h"

#include <math.h>
#include <string.h>

#include "base/json.h"

enum {
    MAX_HEAP_CELLS = 1 << 22
};

/* A list of statements ends by giving NULL, the block that it exits, or this. */
static const Statement failure;

static Dual *cell_at(const Evaluator *e, int64_t address)
{
    return &g_array_index(e->heap, Dual, address);
}

static Dual plain(Value value)
{
    return (Dual){.value = value};
}

/* Gives the address of so many new cells, or 0 with a fault. */
static size_t allot(Evaluator *e, const Statement *statement, size_t count)
{
    const size_t first = e->heap->len;

    if (count > MAX_HEAP_CELLS - first)
        return site_fault(e->err, ERROR_INVALID, statement->site,
                          "the script's arrays hold more than 4 million items; use fewer or smaller ones");
    g_array_set_size(e->heap, (guint)(first + count));
    return first;
}

/* Arrays */

static size_t span_start(Value span)
{
    return (uint64_t)span.integer >> 32;
}

static size_t span_size(Value span)
{
    return (uint32_t)span.integer;
}

/* Room for items comes in powers of two, so a size tells whether one more fits. */
static size_t room_for(size_t size)
{
    return size <= 1 ? 1 : (size_t)1 << g_bit_storage(size - 1);
}

/* Gives the array, or 0 with a fault. */
static size_t new_array(Evaluator *e, const Statement *statement, size_t size, Dual item)
{
    const size_t array = allot(e, statement, 1 + room_for(MIN(size, MAX_HEAP_CELLS)));

    for (size_t i = 0; array && i <= size; i++)
        *cell_at(e, (int64_t)(array + i)) = i == 0 ? plain(span_value(array + 1, size)) : item;
    return array;
}

static bool push_item(Evaluator *e, const Statement *statement, Value array, Dual item)
{
    const Value span = cell_at(e, array.integer)->value;
    const size_t size = span_size(span);
    const size_t start = size < room_for(size) ? span_start(span) : allot(e, statement, 2 * size);

    if (!start)
        return false;
    if (start != span_start(span))
        memcpy(cell_at(e, (int64_t)start), cell_at(e, (int64_t)span_start(span)), size * sizeof item);
    *cell_at(e, (int64_t)(start + size)) = item;
    cell_at(e, array.integer)->value = span_value(start, size + 1);
    return true;
}

/* Inputs */

static bool refuse_input(const Evaluator *e, const Input *input, const char *problem)
{
    g_autofree char *pointer = json_pointer_to("/params/inputs", input->name);
    const char *item = input->kind == TYPE_SYMBOL  ? "a string"
                       : input->kind == TYPE_FLAG  ? "true or false"
                       : input->kind == TYPE_FLOAT ? "a number"
                                                   : "a whole number";

    return refuse(e->err, pointer, "%s; line %d of the source reads it as %s%s", problem, input->place.line,
                  input->depth > 0 ? "an array, each item " : "", item);
}

static bool read_scalar(Evaluator *e, const json_t *json, TypeKind kind, Dual *read)
{
    const double number = json_number_value(json);

    if (kind == TYPE_SYMBOL && json_is_string(json))
        *read = plain(integer_value(symbol_number(&e->payoff->code->symbols, json_string_value(json))));
    else if (kind == TYPE_FLAG && json_is_boolean(json))
        *read = plain(integer_value(json_is_true(json)));
    else if (kind == TYPE_FLOAT && json_is_number(json))
        *read = plain(real_value(number, e->payoff->single));
    else if (kind == TYPE_INTEGER && json_is_number(json) && number == trunc(number) &&
             fabs(number) <= 0x1p53)
        *read = plain(integer_value((int64_t)number));
    else
        return false;
    return true;
}

static bool read_given(Evaluator *e, const Statement *statement, const json_t *json, int depth, Dual *read)
{
    if (depth == 0 ? !read_scalar(e, json, statement->input->kind, read) : !json_is_array(json))
        return refuse_input(e, statement->input, "is of the wrong type");
    if (depth == 0)
        return true;

    const size_t array = new_array(e, statement, json_array_size(json), (Dual){0});
    for (size_t i = 0; array && i < json_array_size(json); i++) {
        if (!read_given(e, statement, json_array_get(json, i), depth - 1, read))
            return false;
        *cell_at(e, (int64_t)(array + 1 + i)) = *read;
    }
    *read = plain(integer_value((int64_t)array));
    return array != 0;
}

/* Makes *value a copy of the default, with its Integers as Floats if `converts`. */
static bool copy_default(Evaluator *e, const Statement *statement, bool converts, int depth, Dual *value)
{
    if (depth == 0) {
        *value = converts ? plain(real_value((double)value->value.integer, e->payoff->single)) : *value;
        return true;
    }

    const Value span = cell_at(e, value->value.integer)->value;
    const size_t array = new_array(e, statement, span_size(span), (Dual){0});
    for (size_t i = 0; array && i < span_size(span); i++) {
        Dual item = *cell_at(e, (int64_t)(span_start(span) + i));

        if (!copy_default(e, statement, converts, depth - 1, &item))
            return false;
        *cell_at(e, (int64_t)(array + 1 + i)) = item;
    }
    *value = plain(integer_value((int64_t)array));
    return array != 0;
}

static bool run_input(Evaluator *e, const Statement *statement)
{
    const Input *input = statement->input;
    const json_t *given = json_object_get(e->inputs.given, input->name);
    Dual *read = &e->slots[statement->to];
    guint number = 0;

    if (!given && !input->has_default)
        return refuse_input(e, input, "is missing");
    *read = e->slots[statement->in[0]];
    if (given ? !read_given(e, statement, given, input->depth, read)
              : !copy_default(e, statement, input->default_kind != input->kind, input->depth, read))
        return false;
    if (input->kind != TYPE_FLOAT || input->depth > 0)
        return true;

    g_ptr_array_find_with_equal_func(e->payoff->floats, input->name, g_str_equal, &number);
    if (e->inputs.read)
        e->inputs.read[number] = given ? json_number_value(given) : read->value.real;
    if (e->inputs.moves)
        read->value = real_value(read->value.real + e->inputs.moves[number], e->payoff->single);
    read->slope += (int)number == e->inputs.varied;
    return true;
}

/* Operations */

static double forced_outcome(const Evaluator *e, Decision decision)
{
    if (e->forcing->decision == e->decisions->len)
        return e->forcing->outcome;

    const Decision forced = g_array_index(e->decisions, Decision, e->forcing->decision);
    if (!forced.is_step || !decision.is_step || fabs(decision.gap) != fabs(forced.gap))
        return decision.outcome;
    return decision.gap == forced.gap ? forced.outcome : 1 - forced.outcome;
}

/* Notes it, and gives its outcome. */
static double decide(Evaluator *e, Decision decision)
{
    if (e->forcing && e->forcing->decision <= e->decisions->len)
        decision.outcome = forced_outcome(e, decision);
    g_array_append_val(e->decisions, decision);
    return decision.outcome;
}

/* The outcome of one that is not shifted changes wherever its equality, remainder or quotient may jump. */
static void pass_threshold(Evaluator *e, const Threshold *threshold, double a, double b)
{
    const double signs = (a < 0) + 2 * (b < 0) + 4 * (a == b);
    const double whole = threshold->kind == THRESHOLD_FIXED && b != 0 ? floor(a / b) : 0;

    if (threshold->kind == THRESHOLD_SHIFTED)
        e->pending = threshold;
    else
        decide(e, (Decision){.site = threshold->index, .outcome = signs + 8 * whole});
}

static double slope_of(Operation operation, const Dual *in[3], Value result)
{
    double partials[2];
    double slope = 0;

    if (operation == OP_REAL_SELECT)
        return in[in[0]->value.integer ? 1 : 2]->slope;
    operation_partials(operation, in[0]->value.real, in[1]->value.real, result.real, partials);
    for (int i = 0; i < 2; i++)
        slope += operation_rows[operation].partials[i] && in[i]->slope != 0 ? partials[i] * in[i]->slope : 0;
    return slope;
}

static Dual operate_on_host(Evaluator *e, const Statement *statement)
{
    const Operation operation = statement->operation;
    const Dual *in[] = {&e->slots[statement->in[0]], &e->slots[statement->in[1]],
                        &e->slots[statement->in[2]]};

    if (operation == OP_SHARP_ABOVE) {
        const double gap = in[0]->value.real - in[1]->value.real;

        return plain((Value){.real = decide(e, (Decision){true, true, e->step, gap, gap >= 0})});
    }

    Value result = operation_apply(operation, in[0]->value, in[1]->value, in[2]->value, e->payoff->single);
    if (e->pending && operation >= OP_REAL_EQUAL && operation < OP_REAL_ADD) {
        const double gap = in[0]->value.real - in[1]->value.real;

        result.integer =
            (int64_t)decide(e, (Decision){false, true, e->pending->index, gap, (double)result.integer});
        e->pending = NULL;
    }
    return (Dual){result, e->inputs.varied == NO_FLOAT ? 0 : slope_of(operation, in, result)};
}

static Value read_path(Evaluator *e, PathValue value, int64_t date, int64_t second)
{
    const HostPath *path = e->path;

    if (value >= PATH_DATES)
        return integer_value(value == PATH_DATES ? path->dates : path->assets);
    if (value == PATH_STEEPNESS) {
        e->step = (guint)second;
        return (Value){0};
    }
    return (Value){.real = value == PATH_SPOT   ? path->spots[date * path->assets + second]
                           : value == PATH_TIME ? path->times[date]
                                                : path->discounts[date]};
}

/* Statements */

static bool fail_check(const Evaluator *e, const Statement *statement)
{
    const Code *code = e->payoff->code;
    const int *in = statement->in;
    const Check check = {statement->site,
                         statement->text,
                         statement->kind == DO_CHECK,
                         {code_slot(code, in[1])->kind, code_slot(code, in[2])->kind}};

    return payoff_fault(&check, (Value[]){e->slots[in[1]].value, e->slots[in[2]].value}, ERROR_INVALID,
                        e->err);
}

/* For the statements that make, read or write arrays and objects. */
static bool run_access(Evaluator *e, const Statement *statement, Value a, Dual b)
{
    Dual *to = &e->slots[statement->to];
    size_t made = 0;

    switch (statement->kind) {
    case DO_GET_FIELD:
        *to = *cell_at(e, (int64_t)object_row(a) + statement->field->index);
        return true;
    case DO_SET_FIELD:
        *cell_at(e, (int64_t)object_row(a) + statement->field->index) = b;
        return true;
    case DO_STORE:
    case DO_STORE_SCRATCH:
        *cell_at(e, a.integer) = b;
        return true;
    case DO_POP:
        cell_at(e, a.integer)->value.integer--;
        return true;
    case DO_PUSH:
        return push_item(e, statement, a, b);
    case DO_NEW_ARRAY:
    case DO_SCRATCH:
        made = new_array(e, statement, (size_t)a.integer, b);
        *to =
            statement->kind == DO_SCRATCH ? *cell_at(e, (int64_t)made) : plain(integer_value((int64_t)made));
        return made != 0;
    case DO_NEW:
        made = allot(e, statement, MAX(statement->class->fields->len, 1));
        *to = plain(object_value(statement->class->id, made));
        return made != 0;
    default:
        *to = *cell_at(e, a.integer);
        return true;
    }
}

static bool run_simple(Evaluator *e, const Statement *statement)
{
    const Dual a = e->slots[statement->in[0]];
    const Dual b = e->slots[statement->in[1]];
    Dual *to = &e->slots[statement->to];

    switch (statement->kind) {
    case DO_COPY:
        *to = a;
        return true;
    case DO_OPERATION:
        *to = operate_on_host(e, statement);
        return true;
    case DO_PATH:
        *to = plain(read_path(e, statement->path_value, a.value.integer, b.value.integer));
        return true;
    case DO_THRESHOLD:
        pass_threshold(e, statement->threshold, a.value.real, b.value.real);
        return true;
    case DO_IS_A:
        *to = plain(integer_value((statement->classes & CLASS_BIT(object_class(a.value))) != 0));
        return true;
    case DO_TURN:
        return ++e->turns <= MAX_PAYOFF_TURNS || site_fault(e->err, ERROR_INVALID, statement->site,
                                                            "more than 10000000 loop turns; end the loop");
    case DO_CHECK:
        return !a.value.integer || fail_check(e, statement);
    case DO_FAIL:
        return fail_check(e, statement);
    case DO_INPUT:
        return run_input(e, statement);
    case DO_SECTION:
        return true;
    default:
        return run_access(e, statement, a.value, b);
    }
}

static const Statement *run_statements(Evaluator *e, const Statement *statement)
{
    const Statement *exit = NULL;

    for (; statement && !exit; statement = statement->next, e->statements++) {
        if (statement->kind == DO_IF) {
            exit = run_statements(e, e->slots[statement->in[0]].value.integer ? statement->body
                                                                              : statement->otherwise);
        } else if (statement->kind == DO_EXIT) {
            exit = statement->target;
        } else if (statement->kind == DO_BLOCK || statement->kind == DO_LOOP) {
            do
                exit = run_statements(e, statement->body);
            while (!exit && statement->kind == DO_LOOP);
            exit = exit == statement ? NULL : exit;
        } else {
            exit = run_simple(e, statement) ? run_statements(e, statement->body) : &failure;
        }
    }
    return exit;
}

bool evaluator_knows(StatementKind kind)
{
    static const StatementKind known[] = {
        DO_COPY,      DO_OPERATION, DO_IF,    DO_BLOCK,         DO_LOOP,    DO_EXIT,
        DO_TURN,      DO_CHECK,     DO_FAIL,  DO_THRESHOLD,     DO_IS_A,    DO_GET_FIELD,
        DO_SET_FIELD, DO_SPAN,      DO_LOAD,  DO_PATH,          DO_SCRATCH, DO_LOAD_SCRATCH,
        DO_NEW,       DO_NEW_ARRAY, DO_STORE, DO_STORE_SCRATCH, DO_INPUT,   DO_PUSH,
    };

    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (known[i] == kind)
            return true;
    }
    return false;
}

/* Address 0 is what a lane that is not live reads. */
Evaluator *evaluator_new(const Payoff *payoff, PayoffInputs inputs, Error *err)
{
    const Code *code = payoff->code;
    const GArray *captured = payoff->section->captured;
    g_autoptr(Evaluator) e = g_new(Evaluator, 1);

    *e = (Evaluator){.payoff = payoff,
                     .heap = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Dual)), 1),
                     .decisions = g_array_new(FALSE, FALSE, sizeof(Decision)),
                     .slots = g_new(Dual, code->slots->len),
                     .inputs = inputs,
                     .err = err};
    for (guint slot = 0; slot < code->slots->len; slot++)
        e->slots[slot] = plain(code_slot(code, (int)slot)->constant);
    if (run_statements(e, code->body))
        return NULL;
    e->arguments = e->heap->len;
    for (guint i = 0; i < captured->len; i++)
        g_array_append_val(e->heap, e->slots[g_array_index(captured, int, i)]);
    return g_steal_pointer(&e);
}

void evaluator_free(Evaluator *evaluator)
{
    if (!evaluator)
        return;
    g_array_unref(evaluator->heap);
    g_array_unref(evaluator->decisions);
    g_free(evaluator->slots);
    g_free(evaluator);
}

double evaluator_pay(Evaluator *evaluator, const HostPath *path, const Forcing *forcing, Error *err)
{
    const Section *section = evaluator->payoff->section;
    const guint lasting = evaluator->heap->len;

    g_array_set_size(evaluator->decisions, 0);
    evaluator->path = path;
    evaluator->forcing = forcing;
    evaluator->err = err;
    evaluator->turns = 0;
    evaluator->statements = 0;

    const bool has_failed = run_statements(evaluator, section->body) != NULL;
    g_array_set_size(evaluator->heap, lasting);
    return has_failed ? NAN : evaluator->slots[section->value].value.real;
}
