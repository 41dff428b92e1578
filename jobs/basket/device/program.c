#include "jobs/basket/device/program.h"

/* The basket's own come first, since those for scripts turn fused multiply-adds off. */
static const char *const own_files[] = {
    "kernels/basket/layout.h",
    "kernels/basket/paths.cl",
    "kernels/basket/draws.cl",
    "kernels/basket/volatility.cl",
    "kernels/basket/scheme.cl",
    "kernels/basket/tangents.cl",
    "kernels/basket/payoff.cl",
    "kernels/basket/bridge.cl",
    "kernels/basket/settle.cl",
    "kernels/basket/simulate.cl",
    NULL,
};
static const char *const script_files[] = {
    "kernels/lib/sort.h",
    "kernels/program/launch.h",
    "kernels/program/inlining.cl",
    "kernels/program/cells.cl",
    "kernels/program/arithmetic.cl",
    "kernels/program/functions.cl",
    "kernels/program/section.cl",
    "kernels/program/tape.cl",
    "kernels/basket/script.cl",
    NULL,
};

Program *basket_program(const Simulation *simulation, Device *device, uint lanes, uint width)
{
    const Setup *setup = simulation->market->model->setup;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    g_strv_builder_addv(names, (const char **)own_files);
    if (setup->has_scripts)
        g_strv_builder_addv(names, (const char **)script_files);

    g_auto(GStrv) files = g_strv_builder_end(names);
    g_autofree char *defines =
        g_strdup_printf("#define ASSETS %u\n#define POWERS %u\n#define WIDTH %u\n"
                        "#define CASH %d\n#define BRIDGES %d\n#define REBATES %d\n#define SCRIPTS %d",
                        setup->assets, setup->powers, width, setup->has_cash, setup->has_bridges,
                        setup->has_rebates, setup->has_scripts);
    const ProgramSource source = {.files = (const char *const *)files,
                                  .text = simulation->scripts->text->str,
                                  .defines = defines,
                                  .single = setup->single,
                                  .lanes = lanes};

    return device_program(device, &source);
}
