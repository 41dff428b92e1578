/* Proves that nothing is read before it is set, by following every path through the statements.
 *
 * A fact is "this slot is set" or "this field of the object being made is set". The facts that hold are kept
 * on a trail, so that leaving a branch costs only what the branch added. */
#include "jobs/lib/compiler/compile/compile.h"

/* Where paths meet: the facts, of those added since the trail had `start`, that hold on all of them. */
typedef struct Meeting Meeting;
struct Meeting {
    const Statement *block;
    Meeting *outer;
    guint start;
    GArray *common; /* NULL until a path arrives */
};

/* An object whose initialize is running. */
typedef struct Unfinished Unfinished;
struct Unfinished {
    const Statement *creation;
    Unfinished *outer;
    guint first_fact;
    bool escaped; /* there may be other references to it by now */
};

/* What following a procedure showed. */
typedef struct Outcome {
    bool returns;
    guint escapes;
} Outcome;

typedef struct Prover {
    Code *code;
    GArray *holds; /* a bool for each fact */
    GArray *trail;
    GPtrArray *field_reads; /* of finished objects, checked once all initializers have been seen */
    GHashTable *outcomes;   /* of the procedures that have been followed */
    Meeting *blocks;
    Unfinished *unfinished;
    guint escapes;
    const Statement *culprit;
} Prover;

static bool follow(Prover *prover, Statement **link);

static bool holds(const Prover *prover, guint fact)
{
    return g_array_index(prover->holds, bool, fact);
}

static void establish(Prover *prover, guint fact)
{
    if (!holds(prover, fact)) {
        g_array_index(prover->holds, bool, fact) = true;
        g_array_append_val(prover->trail, fact);
    }
}

static void undo(Prover *prover, guint start)
{
    for (guint i = start; i < prover->trail->len; i++)
        g_array_index(prover->holds, bool, g_array_index(prover->trail, guint, i)) = false;
    g_array_set_size(prover->trail, start);
}

static void arrive(Prover *prover, Meeting *meeting)
{
    if (!meeting->common) {
        meeting->common = g_array_new(FALSE, FALSE, sizeof(guint));
        for (guint i = meeting->start; i < prover->trail->len; i++)
            g_array_append_val(meeting->common, g_array_index(prover->trail, guint, i));
    }
    for (guint i = meeting->common->len; i-- > 0;) {
        if (!holds(prover, g_array_index(meeting->common, guint, i)))
            g_array_remove_index_fast(meeting->common, i);
    }
}

static void follow_to(Prover *prover, Statement **list, Meeting *meeting)
{
    if (follow(prover, list))
        arrive(prover, meeting);
    undo(prover, meeting->start);
}

/* For a DO_IF or a DO_BLOCK. Gives whether any path goes on. */
static bool follow_paths(Prover *prover, Statement *statement)
{
    Meeting meeting = {.block = statement, .outer = prover->blocks, .start = prover->trail->len};

    prover->blocks = &meeting;
    follow_to(prover, &statement->body, &meeting);
    if (statement->kind == DO_IF)
        follow_to(prover, &statement->otherwise, &meeting);
    prover->blocks = meeting.outer;

    g_autoptr(GArray) common = meeting.common;
    for (guint i = 0; common && i < common->len; i++)
        establish(prover, g_array_index(common, guint, i));
    return common != NULL;
}

static void follow_exit(Prover *prover, const Statement *exit)
{
    for (Meeting *meeting = prover->blocks; meeting; meeting = meeting->outer) {
        if (meeting->block == exit->target) {
            arrive(prover, meeting);
            return;
        }
    }
}

/* An object that escapes late in one turn has escaped at the start of the next. */
static void follow_loop(Prover *prover, Statement *loop)
{
    const guint start = prover->trail->len;
    const guint escapes = prover->escapes;

    follow(prover, &loop->body);
    if (prover->unfinished && prover->unfinished->escaped && prover->escapes != escapes) {
        undo(prover, start);
        follow(prover, &loop->body);
    }
}

static bool follow_creation(Prover *prover, Statement *creation)
{
    const Class *class = creation->class;
    Unfinished object = {.creation = creation, .outer = prover->unfinished, .first_fact = prover->holds->len};
    const guint escapes = prover->escapes;

    g_array_set_size(prover->holds, object.first_fact + class->fields->len);
    prover->unfinished = &object;
    const bool goes_on = follow(prover, &creation->body);
    prover->unfinished = object.outer;
    prover->escapes -= object.escaped && prover->escapes > escapes;

    for (guint i = 0; goes_on && i < class->fields->len; i++)
        class_field_at(class, i)->may_be_unset |= !holds(prover, object.first_fact + i);
    return goes_on;
}

static void blame(Prover *prover, const Statement *read)
{
    if (!prover->culprit)
        prover->culprit = read;
}

static void follow_field(Prover *prover, Statement *access)
{
    for (const Unfinished *object = prover->unfinished; object; object = object->outer) {
        const bool is_it = access->in[0] == object->creation->to;
        const guint fact = object->first_fact + access->field->index;

        if (object->creation->class != access->field->owner)
            continue;
        if (access->kind == DO_SET_FIELD && is_it)
            establish(prover, fact);
        if (access->kind == DO_GET_FIELD && (is_it || object->escaped) && !holds(prover, fact))
            blame(prover, access);
        if (is_it)
            return;
    }
    if (access->kind == DO_GET_FIELD)
        g_ptr_array_add(prover->field_reads, access);
}

static void note_escapes(Prover *prover, const Statement *statement)
{
    const int stored = statement->kind == DO_COPY ? statement->in[0] : statement->in[1];

    for (Unfinished *object = prover->unfinished; object; object = object->outer) {
        if (stored == object->creation->to && statement->kind != DO_OPERATION && !object->escaped) {
            object->escaped = true;
            prover->escapes++;
        }
    }
}

/* A procedure reads only its own locals and constants, so the first call proves all the others, until an
 * unfinished object escapes. Gives whether it can return. */
static bool follow_call(Prover *prover, Procedure *procedure)
{
    Outcome *outcome = g_hash_table_lookup(prover->outcomes, procedure);
    const guint start = prover->trail->len;

    if (!outcome || outcome->escapes != prover->escapes) {
        outcome = g_new(Outcome, 1);
        outcome->returns = follow(prover, &procedure->body);
        outcome->escapes = prover->escapes;
        undo(prover, start);
        g_hash_table_insert(prover->outcomes, procedure, outcome);
    }
    return outcome->returns;
}

/* Gives whether the next statement can be reached. */
static bool follow_one(Prover *prover, Statement *statement)
{
    const guint start = prover->trail->len;

    note_escapes(prover, statement);
    switch (statement->kind) {
    case DO_COPY:
        if (code_slot(prover->code, statement->to)->name)
            establish(prover, statement->to);
        return true;
    case DO_IF:
    case DO_BLOCK:
        return follow_paths(prover, statement);
    case DO_LOOP:
        follow_loop(prover, statement);
        return false;
    case DO_EXIT:
        follow_exit(prover, statement);
        return false;
    case DO_NEW:
        return follow_creation(prover, statement);
    case DO_GET_FIELD:
    case DO_SET_FIELD:
        follow_field(prover, statement);
        return true;
    case DO_CALL:
        return follow_call(prover, statement->procedure);
    case DO_SECTION:
        follow(prover, &statement->section->body);
        undo(prover, start);
        return true;
    default:
        return statement->kind != DO_FAIL;
    }
}

static bool follow(Prover *prover, Statement **link)
{
    while (*link) {
        Statement *statement = *link;

        if (statement->kind == DO_READ) {
            if (!holds(prover, statement->in[0]))
                blame(prover, statement);
            *link = statement->next;
        } else if (follow_one(prover, statement)) {
            link = &statement->next;
        } else {
            statement->next = NULL;
            return false;
        }
    }
    return true;
}

static bool refuse_read(Code *code, const Statement *read, Error *err)
{
    const char *detail;

    if (read->kind == DO_READ)
        detail =
            pool_text(code->lasting, "%s may be unset here; give it a value on every path that leads here",
                      code_slot(code, read->in[0])->name);
    else
        detail = pool_text(
            code->lasting,
            "@%s of %s may be unset here; set it in initialize, on every path and before it is read",
            read->field->name, read->field->owner->name);
    return site_fault(err, ERROR_INVALID, read->site, detail);
}

bool check_unset(Code *code, Error *err)
{
    g_autoptr(GArray) facts = g_array_new(FALSE, TRUE, sizeof(bool));
    g_autoptr(GArray) trail = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GPtrArray) field_reads = g_ptr_array_new();
    g_autoptr(GHashTable) outcomes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Prover prover = {
        .code = code, .holds = facts, .trail = trail, .field_reads = field_reads, .outcomes = outcomes};

    g_array_set_size(facts, code->slots->len);
    follow(&prover, &code->body);
    for (guint i = 0; i < field_reads->len; i++) {
        const Statement *read = g_ptr_array_index(field_reads, i);
        if (read->field->may_be_unset)
            blame(&prover, read);
    }
    return !prover.culprit || refuse_read(code, prover.culprit, err);
}
