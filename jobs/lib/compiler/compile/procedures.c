/* Procedures: the calls that a large section shares.
 *
 * Expanding every call makes the fastest kernel, but methods that call one another multiply. So once a
 * section has outgrown its source, each method, and each choice among classes, is lowered once for each
 * signature. */
#include "jobs/lib/compiler/compile/lowering.h"

enum {
    MAX_CALL_STATEMENTS = 1000000,
    MAX_EXPANDED_STATEMENTS = 1000,
    MAX_STATEMENTS_PER_NODE = 5 /* of the source that the section reaches */
};

/* A procedure as this walk has it. */
typedef struct Callee {
    Procedure procedure;
    Operand self;
    Operand *parameters;
    Operand value;
    size_t draws;
    bool is_whole;
} Callee;

bool shares_calls(Lowering *l)
{
    const Parallel *parallel = l->parallel;

    /* A payoff's payments are variables of its block, and a `new` has one row for each element. */
    if (!parallel || parallel->payoff || g_hash_table_contains(l->birth_sections, parallel->identity))
        return false;
    if (parallel->statements >
        MAX(MAX_EXPANDED_STATEMENTS, MAX_STATEMENTS_PER_NODE * g_hash_table_size(parallel->reached)))
        l->changed |= g_hash_table_add(l->large_sections, (void *)parallel->identity);
    return g_hash_table_contains(l->large_sections, parallel->identity);
}

static void describe(GString *signature, Type type, bool with_classes)
{
    g_string_append_printf(signature, " %d.%d.%d.%d.%p.%" G_GINT64_MODIFIER "x", type.kind, type.wholes,
                           type.present, type.scratch + 2 * type.view,
                           type.element ? (void *)cell_root(type.element) : NULL,
                           with_classes ? type.classes : 0);
}

/* The cells of the parameters, which last from walk to walk. Their address names the procedure. */
static TypeCell *signature_of(Lowering *l, const Method *method, Operand self, const Message *message)
{
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%p %s %p %s %d %d", l->parallel->identity, l->parallel->name, (const void *)method,
                    message->name, message->used, self.is_element);
    describe(text, self.type, true);
    for (size_t i = 0; i < message->count; i++)
        describe(text, message->arguments[i].type, !l->options.widens_arguments);

    TypeCell *cells = g_hash_table_lookup(l->signatures, text->str);
    if (!cells) {
        cells = POOL_NEW(l->code->lasting, TypeCell, message->count + 1);
        g_hash_table_insert(l->signatures, g_strdup(text->str), cells);
    }
    return cells;
}

static int passed_slot(Lowering *l, Type type)
{
    const int slot = temporary(l, type).slot;

    code_slot(l->code, slot)->is_passed = true;
    return slot;
}

static Operand passed(Lowering *l, Type type)
{
    if (type.kind == TYPE_NEVER)
        return NEVER;

    Operand operand = {.slot = passed_slot(l, type), .type = type};
    if (type.kind == TYPE_RANGE)
        operand.last = passed_slot(l, type_of(TYPE_INTEGER));
    return operand;
}

static void pass(Lowering *l, Operand *to, Operand from)
{
    if (!is_never(*to) && to->slot != from.slot)
        copy(l, to, from);
}

/* The element of peach is not passed, so that its fields are still known to be its own. */
static void declare_parameters(Lowering *l, Callee *callee, const TypeCell *cells, Operand self,
                               const Message *message)
{
    callee->self = self.is_element ? self : passed(l, self.type);
    callee->parameters = POOL_NEW(l->pool, Operand, message->count + 1);
    for (size_t i = 0; i < message->count; i++) {
        const Type type = message->arguments[i].type;

        callee->parameters[i] = passed(l, type.kind == TYPE_OBJECT ? cells[i].type : type);
    }
}

static size_t longest_run(const Statement *list)
{
    size_t count = 0;

    for (const Statement *statement = list; statement; statement = statement->next) {
        const size_t body =
            statement->kind == DO_CALL ? statement->procedure->longest : longest_run(statement->body);
        const size_t otherwise = longest_run(statement->otherwise);

        count += 1 + MAX(body, otherwise);
    }
    return count;
}

/* Only loops count towards max_iterations, so calls alone must not be able to keep a device busy for hours.
 */
static void check_length(Lowering *l, Procedure *procedure)
{
    procedure->longest = MIN(longest_run(procedure->body), MAX_CALL_STATEMENTS + 1);
    if (procedure->longest > MAX_CALL_STATEMENTS)
        complain(
            l, "one call of %s takes more than %d steps outside any loop; replace repeated calls with a loop",
            procedure->name, MAX_CALL_STATEMENTS);
}

static void lower_callee(Lowering *l, Callee *callee, const Method *method, const Message *message,
                         const void *context)
{
    const size_t draws = l->parallel->draws;
    Statement **tail = l->tail;
    Message inner = *message;

    inner.arguments = callee->parameters;
    l->tail = &callee->procedure.body;
    const Operand value = method ? expand(l, method, callee->self, &inner, context)
                                 : dispatch_by_class(l, callee->self, &inner);
    callee->value = message->used ? passed(l, value.type) : NEVER;
    pass(l, &callee->value, value);
    l->tail = tail;

    callee->procedure.name = message->name;
    check_length(l, &callee->procedure);
    callee->draws = l->parallel->draws - draws;
    callee->is_whole = true;
}

static Operand call_callee(Lowering *l, Callee *callee, Operand self, const Message *message)
{
    pass(l, &callee->self, self);
    for (size_t i = 0; i < message->count; i++)
        pass(l, &callee->parameters[i], message->arguments[i]);
    append(l, DO_CALL, NEVER, NEVER)->procedure = &callee->procedure;
    l->parallel->draws += callee->draws > 0;
    if (!message->used)
        return nil(l);
    return is_never(callee->value) ? NEVER : copy_of(l, callee->value);
}

Operand call_shared(Lowering *l, const Method *method, Operand self, const Message *message)
{
    TypeCell *cells = signature_of(l, method, self, message);
    Callee *callee = g_hash_table_lookup(l->parallel->callees, cells);

    for (size_t i = 0; i < message->count; i++) {
        if (message->arguments[i].type.kind == TYPE_OBJECT)
            admit(l, &cells[i], message->arguments[i].type, "an argument");
    }
    if (!callee) {
        callee = POOL_NEW(l->pool, Callee, 1);
        g_hash_table_insert(l->parallel->callees, cells, callee);
        declare_parameters(l, callee, cells, self, message);
        lower_callee(l, callee, method, message, cells);
    }
    return callee->is_whole ? call_callee(l, callee, self, message) : refuse_recursion(l, message->name);
}
