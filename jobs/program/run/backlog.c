/* Kernels that are queued but not yet waited for.
 *
 * A wait costs as much as a small section, so the host runs ahead of the device. It waits when about 50 ms of
 * work is queued, when it needs a kernel's result, and before it writes to the log. A
 * kernel's fault is therefore reported as though nothing had run after it. */
#include "base/clock.h"
#include "jobs/program/run/machine.h"

enum {
    MAX_GROWTH = 16 /* of a budget, from one wait to the next */
};
static const double SECONDS_PER_WAIT = 0.05;

Buffer *fault_buffer(Machine *m)
{
    if (!m->fault)
        m->fault = device_buffer(m->device, sizeof(SectionFault));
    m->queued.may_have_fault = true;
    return m->fault;
}

void backlog_add(Machine *m, SectionState *state, double passes)
{
    /* The clock starts after the first launch, so that it leaves out the program's build. */
    if (m->queued.load == 0)
        m->queued.since = clock_seconds();
    m->queued.load += passes / MAX(state->budget, 1);
    state->queued += passes;
    state->launches++;
}

/* Only the whole backlog is timed, so all its sections' budgets are corrected by one factor. */
static void revise_budgets(Machine *m, Queued done)
{
    const double factor = done.load * SECONDS_PER_WAIT / MAX(clock_seconds() - done.since, 1e-6);

    for (guint i = 0; i < m->code->sections->len; i++) {
        SectionState *state = &m->sections[i];

        if (state->queued > 0)
            state->budget =
                MIN(MAX(state->budget, 1) * factor, MAX(state->budget, MAX_GROWTH * state->queued));
        state->queued = 0;
    }
}

static bool report_fault(Machine *m, const SectionFault *fault)
{
    const Section *section = g_ptr_array_index(m->code->sections, fault->section);

    if (fault->number < 0)
        return fail_element(m, section, fault);

    const Check *check =
        &g_array_index(m->kernels->by_section[section->index].checks, Check, fault->number - 1);
    const Value shown[] = {integer_value(fault->shown[0]), integer_value(fault->shown[1])};
    g_autofree char *text = check->text ? check_text(m, check, shown) : undifferentiable_text(section);

    if (section->kind == SECTION_EACH)
        return fail_at(m, check->site, "%s, at element %d of %s, tick %ld", text, fault->position,
                       section->name, fault->tick);
    return fail_at(m, check->site, "%s, at %s %d of %s", text,
                   section->kind == SECTION_REDUCE ? "pair" : "element", fault->position, section->name);
}

bool await_kernels(Machine *m)
{
    const Queued done = m->queued;
    g_auto(Error) failure = {0};
    SectionFault fault = {0};

    m->queued = (Queued){0};
    if (done.may_have_fault)
        device_read_later(m->device, m->fault, 0, &fault, sizeof fault);
    if (!device_finish(m->device, m->err->code ? &failure : m->err) || m->err->code)
        return false;
    if (fault.number == TAPE_FULL) {
        device_zero(m->device, m->fault, 0, sizeof fault);
        m->sections[fault.section].queued = 0;
        m->sections[fault.section].tape_overflowed = true;
        return false;
    }
    if (!run_deferred(m, fault.number == NO_FAULT ? INT64_MAX : fault.serial))
        return false;
    if (fault.number != NO_FAULT)
        return report_fault(m, &fault);
    if (!done.may_have_fault)
        return true;
    m->drawn_pass = (uint64_t)fault.drawn_pass;
    revise_budgets(m, done);
    return sink_heartbeat(m->out, m->err);
}
