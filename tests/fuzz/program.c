/* Any text is either compiled to kernels or refused with its line and column. */
#include <stdlib.h>

#include "base/json.h"
#include "jobs/program/plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The size picks the settings, so that a seed is a plain program. */
    const ProgramSettings settings = {
        .single = size & 1,
        .fuse = size & 2,
        .emit = {.interleaved = size & 4, .reordered = size & 8, .gradient = size & 16},
    };
    g_autofree char *source = g_strndup((const char *)data, size);
    g_auto(Error) err = {0};
    g_autoptr(Arrays) plan = arrays_new();
    g_autoptr(Code) code = program_compile(source ? source : "", &settings, NULL, NULL, plan, &err);
    g_autoptr(Kernels) kernels = code ? emit_kernels(code, settings.emit, &err) : NULL;
    const json_t *fault = json_array_get(err.faults, 0);

    if (kernels ? fault != NULL
                : json_get_integer(fault, "line") < 1 || json_get_integer(fault, "column") < 1)
        abort();
    return 0;
}
