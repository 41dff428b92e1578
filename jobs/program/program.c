#include "jobs/program/program.h"

#include "base/json.h"
#include "jobs/lib/compiler/source_file.h"
#include "jobs/program/plan.h"

static bool prepare(Spec *spec, Arrays *plan, Estimate *estimate, Error *err)
{
    json_t *gradient = json_object_get(spec->params, "gradient");
    ProgramSettings settings = program_settings(spec);

    settings.max_turns = json_get_integer(spec->params, "max_iterations");
    settings.emit.gradient = gradient != NULL;

    g_autofree char *source = source_read(spec, json_object_get(spec->params, "source"), err);
    g_autoptr(Code) code = source ? program_compile(source, &settings, gradient, spec, plan, err) : NULL;
    g_autoptr(Kernels) kernels = code ? emit_kernels(code, settings.emit, err) : NULL;
    if (!kernels)
        return false;

    const bool has_inputs = inputs_check(code, spec->params, err);
    if (!tables_read(spec, code, plan, err) || !has_inputs)
        return false;

    json_auto_t *data =
        json_pack("{s:O, s:O*}", "inputs", json_object_get(spec->params, "inputs"), "gradient", gradient);
    plan_write(plan, source, &settings, data, &code->symbols);
    *estimate = plan_estimate(plan, 0);
    return true;
}

static bool run(const Arrays *plan, const Round *round G_GNUC_UNUSED, Range shards G_GNUC_UNUSED,
                Device *device, Sink *out, Error *err)
{
    return program_run(plan, device, out, err);
}

const Kind program_kind = {.name = "program", .prepare = prepare, .run = run};
