/* Results that the host does not wait for.
 *
 * A reduction leaves a promise in its slot. Arithmetic on a promise, a check of it, and a record or an output
 * of single values are put off in turn, with the values that they were given. Any other use of a promise
 * waits for the device, and every wait runs what was put off. */
#include "jobs/program/run/machine.h"

typedef struct Given {
    int slot;
    guint promise; /* the number, from 1, of the entry that will give the value; or 0 */
    Value value;
} Given;

typedef struct Deferred {
    const Statement *statement;
    int64_t sections_before;
    Reduced *reduced; /* of a section, and else NULL */
    GArray *given;
    Value value;
} Deferred;

static void deferred_clear(void *pointer)
{
    Deferred *entry = pointer;

    reduced_free(entry->reduced);
    g_clear_pointer(&entry->given, g_array_unref);
}

GArray *deferred_new(void)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Deferred));

    g_array_set_clear_func(entries, deferred_clear);
    return entries;
}

static void add_entry(Machine *m, Deferred entry)
{
    entry.sections_before = m->sections_run;
    g_array_append_val(m->deferred, entry);
    if (entry.statement->to != NO_SLOT)
        m->promises[entry.statement->to] = m->deferred->len;
}

void defer_reduction(Machine *m, const Statement *statement, Reduced *reduced)
{
    add_entry(m, (Deferred){statement, .reduced = reduced});
}

typedef struct Giving {
    const Machine *m;
    GArray *given;
} Giving;

static void add_given(int slot, void *context)
{
    const Giving *giving = context;

    g_array_append_val(giving->given, ((Given){slot, giving->m->promises[slot], giving->m->slots[slot]}));
}

static GArray *given_to(const Machine *m, const Statement *statement)
{
    Giving giving = {m, g_array_new(FALSE, FALSE, sizeof(Given))};

    operands_visit(statement, add_given, &giving);
    return giving.given;
}

/* A result waits its turn even without a promise, so that rows and outputs keep their order. */
bool defer_statement(Machine *m, const Statement *statement)
{
    if (m->deferred->len == 0)
        return false;

    const StatementKind kind = statement->kind;
    g_autoptr(GArray) given = given_to(m, statement);
    bool must_follow = kind == DO_RECORD || kind == DO_OUTPUT;
    bool can_wait = must_follow || kind == DO_COPY || kind == DO_OPERATION || kind == DO_CHECK;

    for (guint i = 0; i < given->len; i++) {
        must_follow |= g_array_index(given, Given, i).promise != 0;
        can_wait &= slot_kind(m, g_array_index(given, Given, i).slot) < TYPE_ARRAY;
    }
    if (must_follow && can_wait) {
        add_entry(m, (Deferred){statement, .given = g_steal_pointer(&given)});
        return true;
    }
    if (!must_follow || await_kernels(m))
        m->promises[statement->to] = 0;
    return false;
}

/* Lends the statement's slots the values that they had then. */
static bool replay(Machine *m, Deferred *entry, const GArray *entries)
{
    const int to = entry->statement->to;
    const Value present = m->slots[to];
    g_autofree Value *kept = g_new(Value, entry->given->len);

    for (guint i = 0; i < entry->given->len; i++)
        kept[i] = m->slots[g_array_index(entry->given, Given, i).slot];
    for (guint i = 0; i < entry->given->len; i++) {
        const Given *given = &g_array_index(entry->given, Given, i);

        m->slots[given->slot] =
            given->promise ? g_array_index(entries, Deferred, given->promise - 1).value : given->value;
    }

    const bool has_run = run_statement(m, entry->statement);
    entry->value = m->slots[to];
    m->slots[to] = present;
    for (guint i = 0; i < entry->given->len; i++)
        m->slots[g_array_index(entry->given, Given, i).slot] = kept[i];
    return has_run;
}

bool run_deferred(Machine *m, int64_t faulty_section)
{
    if (m->deferred->len == 0)
        return true;

    g_autoptr(GArray) entries = m->deferred;
    m->deferred = deferred_new();
    for (guint i = 0; i < entries->len; i++) {
        Deferred *entry = &g_array_index(entries, Deferred, i);
        const int to = entry->statement->to;

        if (entry->sections_before >= faulty_section)
            break;
        if (entry->reduced ? !reduced_value(m, entry->reduced, &entry->value) : !replay(m, entry, entries))
            return false;
        if (m->promises[to] == i + 1) {
            m->slots[to] = entry->value;
            m->promises[to] = 0;
        }
    }
    return true;
}
