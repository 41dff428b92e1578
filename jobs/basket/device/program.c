#include "jobs/basket/device/program.h"

#include "jobs/lib/compiler/emit/emit.h"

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

Program *basket_program(const Simulation *simulation, Device *device, uint lanes, uint width)
{
    const Setup *setup = simulation->market->model->setup;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    g_strv_builder_addv(names, (const char **)own_files);
    if (setup->has_scripts) {
        g_strv_builder_addv(names, (const char **)emit_runtime_files);
        g_strv_builder_add(names, "kernels/basket/script.cl");
    }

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
