/* Puts a section's kernel on the device's queue.
 *
 * On a CPU a launch takes longer than a brief tally. So each is held back until the device is next asked for
 * anything, and such a tally goes with it. */
#include "jobs/program/sections/section.h"

enum {
    MAX_INLINED_CALLS = 32
};

static Program *generated_kernels(Machine *m)
{
    if (!m->generated) {
        const char *defines = m->kernels->long_calls > MAX_INLINED_CALLS ? "#define IS_LARGE" : NULL;

        m->generated =
            device_program(m->device, &(ProgramSource){emit_runtime_files, m->kernels->text->str, defines,
                                                       m->settings->single, .lanes = m->lanes});
    }
    return m->generated;
}

static void send_held(void *machine)
{
    Machine *m = machine;
    HeldLaunch *held = &m->held;
    const Arg args[] = {
        arg_buffer(held->heap),
        arg_buffer(m->fault),
        arg_record(&held->launch, sizeof held->launch),
        arg_buffer(held->origins),
        arg_buffer(held->tapes),
        arg_buffer(held->adjoints),
        arg_record(&held->tally, sizeof held->tally),
    };

    device_launch(m->device, generated_kernels(m), g_steal_pointer(&held->kernel), held->grid, args,
                  G_N_ELEMENTS(args) - device_size(m->device, 0, 1));
}

static void hold(const SectionRun *run, Grid grid, SectionLaunch launch)
{
    Machine *m = run->m;

    fault_buffer(m);
    device_before_next(m->device, send_held, m);
    m->held = (HeldLaunch){
        .kernel =
            device_info(m->device)->is_wide ? m->kernels->by_section[launch.section].name : JOINT_KERNEL,
        .grid = grid,
        .heap = run->heap,
        .origins = m->gradient ? m->gradient->origins : NULL,
        .tapes = run->strands.tapes,
        .adjoints = run->strands.adjoints,
        .launch = launch,
    };
}

static void send_now(const Machine *m)
{
    device_before_next(m->device, NULL, NULL);
}

/* The first goes at once, so that its build is not timed as work. So do a gradient's, whose buffers come and
 * go. */
void send_launch(const SectionRun *run, Grid grid)
{
    Machine *m = run->m;
    const bool is_first = program_is_new(generated_kernels(m));

    hold(run, grid, run->launch);
    if (is_first || m->gradient || device_info(m->device)->is_wide)
        send_now(m);
}

void send_brief_tally(const SectionRun *run)
{
    Machine *m = run->m;

    if (!m->held.kernel)
        hold(run, (Grid){1, 1}, (SectionLaunch){.section = -1});
    m->held.tally = run->launch;
    send_now(m);
}
