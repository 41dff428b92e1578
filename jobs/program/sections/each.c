/* peach: ticks over objects that each update themselves. */
#include "jobs/program/sections/section.h"

static void take_snapshots(SectionRun *run, const size_t *snapshots)
{
    const Heap *heap = &run->m->heap;

    for (guint i = 0; i < run->section->fields->len; i++) {
        const Field *field = section_field(run->section, i)->field;
        if (snapshots[i])
            device_copy(run->m->device, run->heap, snapshots[i] * sizeof(Value), run->heap,
                        field_address(heap, field, 0) * sizeof(Value),
                        field_span(heap, field) * sizeof(Value));
    }
}

/* Where a launch runs many ticks, the loops over ticks and elements are inverted. */
static bool run_ticks(SectionRun *run, size_t places, const size_t *snapshots)
{
    const bool may_fuse = run->m->settings->fuse && ticks_may_fuse(run->section);

    share_heap(run);
    expect_field_writes(run);
    for (SectionLaunch *launch = &run->launch; launch->tick < run->argument; launch->tick += launch->ticks) {
        const double affordable = may_fuse ? MAX(run->state->budget / (double)places, 1) : 1;

        launch->ticks = affordable < (double)(run->argument - launch->tick) ? (long)affordable
                                                                            : run->argument - launch->tick;
        take_snapshots(run, snapshots);
        if (!queue_elements(run, (Range){0, places}))
            return false;
    }
    return true;
}

bool run_each(SectionRun *run)
{
    Heap *heap = &run->m->heap;
    const Section *section = run->section;
    g_autofree size_t *snapshots = g_new0(size_t, section->fields->len + 1);

    if (run->count == 0)
        return true;

    const size_t places = arrange_elements(run);
    if (places == 0)
        return false;
    for (guint i = 0; i < section->fields->len; i++) {
        const FieldUse *use = section_field(section, i);
        if (needs_snapshot(use) &&
            !(snapshots[i] = memory_allocate(&heap->memory, field_span(heap, use->field))))
            return fail_heap_full(run->m, section->site);
    }
    if (!pass_arguments(run, snapshots) || !run_ticks(run, places, snapshots))
        return false;
    for (guint i = 0; i < section->fields->len; i++) {
        if (snapshots[i])
            memory_release(&heap->memory, snapshots[i], field_span(heap, section_field(section, i)->field));
    }
    return true;
}
